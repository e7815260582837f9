package prerequisite

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"

	"kube-aws/stack/internal/manifest"
)

// events warns of a hook whose event may be misspelt. Helm 2's test-failure is a test like any other.
func (c *checker) events(file manifest.File) {
	for _, listed := range file.Objects {
		if o := (object{Object: listed, source: file.Source}); o.HasUnknownEvent() && o.Hook != "test-failure" {
			c.warn(o, "%s is never applied, since Helm has no hook %q; correct its annotation helm.sh/hook", o, o.Hook)
		}
	}
}

// hook warns of a hook that Helm would not get past either. A cluster that has the chart already may not notice.
func (c *checker) hook(o object) {
	if o.Hook == "" || !o.Ends() {
		return
	}
	pod := podSpec(o.Object)
	if !o.IsJob() && cmp.Or(manifest.Value(pod, "restartPolicy"), "Always") == "Always" {
		c.warn(o, "the hook %s would never end, and the update would roll back; give it restartPolicy: Never", o)
	}
	if !o.RunsAt(manifest.PreInstall) {
		return
	}
	needs := needsOf(pod)
	for _, later := range o.siblings {
		isNeeded := slices.Contains(needs, need{later.Kind, later.Name}) && namespaceOf(later) == namespaceOf(o.Object)
		if isNeeded && later.Hook == "" && !slices.ContainsFunc(o.siblings, isEarlyCopyOf(later)) {
			c.warn(o, "the pre-install hook %s needs the %s %s, which is applied only after it, so a new cluster "+
				"could not be built from this folder; make that a pre-install hook too", o, later.Kind, later.Name)
		}
	}
}

func isEarlyCopyOf(o manifest.Object) func(manifest.Object) bool {
	return func(other manifest.Object) bool {
		return other.Kind == o.Kind && other.Name == o.Name && other.RunsAt(manifest.PreInstall)
	}
}

// podSpec returns the spec of a Pod, or of a workload's pods.
func podSpec(o manifest.Object) *yaml.Node { return manifest.Field(podOf(o), "spec") }

func podOf(o manifest.Object) *yaml.Node {
	if o.Kind == "Pod" {
		return o.Node
	}
	return manifest.Field(o.Node, "spec", "template")
}

// need is an object in a pod's namespace, without which the pod does not start.
type need struct{ kind, name string }

// referredKinds has the keys under which a pod's spec names another object.
var referredKinds = map[string]string{
	"configMap": "ConfigMap", "configMapRef": "ConfigMap", "configMapKeyRef": "ConfigMap",
	"secret": "Secret", "secretRef": "Secret", "secretKeyRef": "Secret",
	"persistentVolumeClaim": "PersistentVolumeClaim",
}

func needsOf(node *yaml.Node) (needs []need) {
	for _, item := range manifest.Items(node) {
		needs = append(needs, needsOf(item)...)
	}
	for _, field := range manifest.Fields(node) {
		value := func(key string) string { return manifest.Value(field.Value, key) }
		switch kind := referredKinds[field.Key]; {
		case field.Key == "serviceAccountName" && field.Value.Value != "default":
			needs = append(needs, need{"ServiceAccount", field.Value.Value})
		case kind == "":
			needs = append(needs, needsOf(field.Value)...)
		case value("optional") != "true":
			needs = append(needs, need{kind, cmp.Or(value("name"), value("secretName"), value("claimName"))})
		}
	}
	return needs
}
