package prerequisite

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
	"gopkg.in/yaml.v3"

	"kube-aws/core/shared/words"
	"kube-aws/stack/internal/kinds"
	"kube-aws/stack/internal/manifest"
)

var prerelease = regexp.MustCompile(`/v\d+(alpha|beta)\d+$`)

// api checks that something serves an object's kind in its API version.
func (c *checker) api(o object) {
	definition, defined := c.defined[o.Group()][o.Kind]
	switch {
	case slices.Contains(definition.Versions, o.APIVersion), c.isAggregated(o):
	case defined && len(definition.Versions) > 0:
		c.refuse(o, o.Node, "the CRD of %s does not serve %s; write apiVersion: %s",
			o.Kind, o.APIVersion, words.Series(definition.Versions, "or"))
	case kinds.IsBuiltinGroup(o.Group()):
		c.builtinAPI(o)
	case !defined && !c.hasOperatorOf(o.Group()):
		c.warn(o, "no manifest has a CRD for %s of %s, so a new cluster could not be built from this folder; "+
			"add the chart or manifest that defines it%s", o.Kind, o.Group(),
			words.Hint(o.Kind, slices.Sorted(maps.Keys(c.defined[o.Group()]))))
	}
}

func (c *checker) builtinAPI(o object) {
	version := c.cluster.Controller.KubernetesVersion
	minor, _ := strconv.Atoi(strings.TrimPrefix(semver.MajorMinor(version), "v1."))
	isStable, since := slices.Contains(kinds.Of(o.APIVersion), o.Kind), kinds.StableSince(o.Kind)
	switch {
	case isStable && since <= minor:
	case isStable:
		c.refuse(o, o.Node, "Kubernetes %s does not serve %s in %s, which came with 1.%d; upgrade the cluster first",
			version, o.Kind, o.APIVersion, since)
	case prerelease.MatchString(o.APIVersion) && kinds.HasPrerelease(o.Kind):
		if c.cluster.Kubernetes.APIServer.Flags["runtime-config"] == "" {
			c.warn(o, "Kubernetes %s does not serve %s in %s by default; use a stable version, "+
				"or set runtime-config in kubernetes.apiServer.flags", version, o.Kind, o.APIVersion)
		}
	case minor > kinds.NewestMinor && len(kinds.VersionsOf(o.Kind)) == 0:
		// A newer Kubernetes may have a kind that this kube-aws does not know.
	default:
		c.refuse(o, o.Node, "Kubernetes %s does not serve %s in %s%s", version, o.Kind, o.APIVersion, advice(o))
	}
}

func advice(o object) string {
	if versions := kinds.VersionsOf(o.Kind); len(versions) > 0 {
		// Without a cluster to ask, many charts fall back to an old version.
		return fmt.Sprintf("; move it to %s, or expand its chart with --api-versions %[1]s,%[1]s/%s",
			versions[len(versions)-1], o.Kind)
	}
	if hint := words.Hint(o.Kind, kinds.Of(o.APIVersion)); hint != "" {
		return hint
	}
	return "; remove the object"
}

// isAggregated reports whether an APIService hands the object's API version to another server.
func (c *checker) isAggregated(o object) bool {
	return slices.ContainsFunc(c.all, func(api manifest.Object) bool {
		return api.Kind == "APIService" &&
			manifest.Value(api.Node, "spec", "group")+"/"+manifest.Value(api.Node, "spec", "version") == o.APIVersion
	})
}

// hasOperatorOf reports whether a ClusterRole names an API group and may create CRDs. Cilium's operator has such a
// role, and makes its CRDs as it starts.
func (c *checker) hasOperatorOf(group string) bool {
	createsCRDs := func(rule *yaml.Node) bool {
		return lists(rule, "apiGroups", "apiextensions.k8s.io") && lists(rule, "verbs", "create", "*")
	}
	namesGroup := func(rule *yaml.Node) bool { return lists(rule, "apiGroups", group) }
	return slices.ContainsFunc(c.all, func(role manifest.Object) bool {
		rules := manifest.Items(role.Node, "rules")
		return role.Kind == "ClusterRole" && slices.ContainsFunc(rules, createsCRDs) &&
			slices.ContainsFunc(rules, namesGroup)
	})
}

// lists reports whether a rule's list has one of the values.
func lists(rule *yaml.Node, key string, values ...string) bool {
	return slices.ContainsFunc(manifest.Items(rule, key), func(item *yaml.Node) bool {
		return slices.Contains(values, manifest.Value(item))
	})
}
