package prerequisite

import (
	"cmp"
	"regexp"
	"slices"

	"gopkg.in/yaml.v3"

	"kube-aws/stack/internal/manifest"
)

const dnsLabel = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`

// nameRule is how the API server wants a name.
type nameRule struct {
	pattern     *regexp.Regexp
	punctuation string
	length      int
}

var (
	label     = nameRule{regexp.MustCompile(`^` + dnsLabel + `$`), "dashes", 63}
	subdomain = nameRule{regexp.MustCompile(`^` + dnsLabel + `(\.` + dnsLabel + `)*$`), "dots or dashes", 253}
	// nameRules has the usual kinds. Some others, such as roles, take almost any name.
	nameRules = map[string]nameRule{
		"v1 Namespace": label, "v1 Service": label,
		"v1 ConfigMap": subdomain, "v1 PersistentVolumeClaim": subdomain, "v1 Pod": subdomain, "v1 Secret": subdomain,
		"v1 ServiceAccount": subdomain, "apps/v1 DaemonSet": subdomain, "apps/v1 Deployment": subdomain,
		"apps/v1 StatefulSet": subdomain, "batch/v1 Job": subdomain, "networking.k8s.io/v1 Ingress": subdomain,
		"batch/v1 CronJob": {subdomain.pattern, subdomain.punctuation, 52},
	}
)

func (c *checker) names(o object) {
	check := func(key, name string, rule nameRule) {
		if len(name) > rule.length || !rule.pattern.MatchString(name) {
			c.refuse(o, o.Node, "Kubernetes refuses the %s %q of this %s; use up to %d lower-case letters and digits, "+
				"with %s between them", key, name, o.Kind, rule.length, rule.punctuation)
		}
	}
	if rule, known := nameRules[o.APIVersion+" "+o.Kind]; known {
		check("name", o.Name, rule)
	} else if _, custom := c.defined[o.Group()][o.Kind]; custom {
		check("name", o.Name, subdomain)
	}
	if o.Namespace != "" && !c.defined.IsClusterWide(o.Object) {
		check("namespace", o.Namespace, label)
	}
}

// maxData is the most that a ConfigMap holds.
const maxData = 1 << 20

// texts checks the values that must be strings, and that people write as numbers or booleans. It quotes none of them.
func (c *checker) texts(o object) {
	metadata := manifest.Field(o.Node, "metadata")
	values := slices.Concat(
		[]manifest.Pair{{Key: "name", Value: manifest.Field(metadata, "name")}},
		[]manifest.Pair{{Key: "namespace", Value: manifest.Field(metadata, "namespace")}},
		inForce(metadata, "labels"), inForce(metadata, "annotations"))
	switch cmp.Or(o.Group(), o.Kind) {
	case "ConfigMap":
		data, size := inForce(o.Node, "data"), 0
		for _, entry := range data {
			size += len(entry.Value.Value)
		}
		if values = append(values, data...); size > maxData {
			c.refuse(o, o.Node, "%s holds more than 1 MiB, which Kubernetes refuses; split it", o)
		}
	case "Secret":
		values = append(values, inForce(o.Node, "stringData")...)
	case "Pod", "apps", "batch":
		values = append(values, variables(podSpec(o.Object))...)
	}
	for _, entry := range values {
		if isNumberOrBoolean(entry.Value) {
			c.refuse(o, entry.Value, "%s of %s must be text; put its value in quotes", entry.Key, o)
		}
	}
}

// inForce lists the entries of a mapping, without those that another of the same key overrides.
func inForce(parent *yaml.Node, key string) []manifest.Pair {
	mapping := manifest.Field(parent, key)
	return slices.DeleteFunc(manifest.Fields(mapping), func(entry manifest.Pair) bool {
		return isNumberOrBoolean(entry.Value) && manifest.Field(mapping, entry.Key) != entry.Value
	})
}

func variables(pod *yaml.Node) (found []manifest.Pair) {
	for _, container := range slices.Concat(manifest.Items(pod, "initContainers"), manifest.Items(pod, "containers")) {
		for _, variable := range manifest.Items(container, "env") {
			name := "the variable " + manifest.Value(variable, "name")
			found = append(found, manifest.Pair{Key: name, Value: manifest.Field(variable, "value")})
		}
	}
	return found
}

// kubectl reads YAML 1.1, which has more booleans than our parser.
var olderBoolean = regexp.MustCompile(`^(y|Y|yes|Yes|YES|n|N|no|No|NO|on|On|ON|off|Off|OFF)$`)

func isNumberOrBoolean(node *yaml.Node) bool {
	return slices.Contains([]string{"!!int", "!!float", "!!bool"}, node.Tag) ||
		node.Style == 0 && olderBoolean.MatchString(node.Value)
}
