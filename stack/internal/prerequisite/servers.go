package prerequisite

import (
	"slices"

	"gopkg.in/yaml.v3"

	"kube-aws/stack/internal/manifest"
)

// servers checks that pods answer where an object makes the API server call them.
func (c *checker) servers(o object) {
	const outcome = "so in a new cluster every request that needs it would fail"
	for _, reference := range calledServices(o) {
		namespace, name := manifest.Value(reference, "namespace"), manifest.Value(reference, "name")
		if name == "" {
			continue
		}
		if service, found := c.find("Service", namespace, name); !found {
			c.warn(o, "%s calls the Service %s/%s, which is in no manifest, %s; add that Service and its workload",
				o, namespace, name, outcome)
		} else if !c.hasPods(service) {
			c.warn(o, "%s calls the Service %s/%s, whose pods are in no manifest, %s; "+
				"add their workload, or correct the Service's selector", o, namespace, name, outcome)
		}
	}
}

// calledServices leaves out the webhooks whose failure is ignored.
func calledServices(o object) (references []*yaml.Node) {
	switch o.Kind {
	case "APIService":
		return []*yaml.Node{manifest.Field(o.Node, "spec", "service")}
	case "CustomResourceDefinition":
		// With one version there is nothing to convert.
		if len(manifest.Items(o.Node, "spec", "versions")) > 1 {
			return []*yaml.Node{manifest.Field(o.Node, "spec", "conversion", "webhook", "clientConfig", "service")}
		}
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		for _, webhook := range manifest.Items(o.Node, "webhooks") {
			if manifest.Value(webhook, "failurePolicy") != "Ignore" {
				references = append(references, manifest.Field(webhook, "clientConfig", "service"))
			}
		}
	}
	return references
}

// hasPods is also true of a Service with no selector, whose addresses come from elsewhere.
func (c *checker) hasPods(service manifest.Object) bool {
	selector := manifest.Fields(manifest.Field(service.Node, "spec", "selector"))
	return len(selector) == 0 || slices.ContainsFunc(c.all, func(workload manifest.Object) bool {
		if namespaceOf(workload) != namespaceOf(service) || manifest.Value(workload.Node, "spec", "replicas") == "0" {
			return false
		}
		return !slices.ContainsFunc(selector, func(label manifest.Pair) bool {
			return manifest.Value(podOf(workload), "metadata", "labels", label.Key) != label.Value.Value
		})
	})
}
