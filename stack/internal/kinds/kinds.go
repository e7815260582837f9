// Package kinds knows the kinds of object that Kubernetes serves, and those that manifests define.
package kinds

import (
	"strings"

	"kube-aws/stack/internal/manifest"
)

// Defined has the kinds that CRDs define, by their group and then by their name.
type Defined map[string]map[string]Definition

// Definition is what a CRD says of its kind.
type Definition struct {
	// Versions are the API versions that it serves, such as example.com/v1.
	Versions    []string
	clusterWide bool
}

// In reads the CRDs among objects. Of two copies, the later one counts.
func In(objects []manifest.Object) Defined {
	defined := Defined{}
	for _, o := range objects {
		if o.Kind != "CustomResourceDefinition" {
			continue
		}
		spec := manifest.Field(o.Node, "spec")
		group := manifest.Value(spec, "group")
		definition := Definition{clusterWide: manifest.Value(spec, "scope") == "Cluster"}
		for _, version := range manifest.Items(spec, "versions") {
			if !strings.EqualFold(manifest.Value(version, "served"), "false") {
				definition.Versions = append(definition.Versions, group+"/"+manifest.Value(version, "name"))
			}
		}
		if defined[group] == nil {
			defined[group] = map[string]Definition{}
		}
		defined[group][manifest.Value(spec, "names", "kind")] = definition
	}
	return defined
}

// IsClusterWide reports whether an object is in no namespace. An unknown kind is judged by its name.
func (d Defined) IsClusterWide(o manifest.Object) bool {
	if definition, defined := d[o.Group()][o.Kind]; defined {
		return definition.clusterWide
	}
	return isClusterWide(o.Group(), o.Kind) || strings.HasPrefix(o.Kind, "Cluster") && o.Kind != "Cluster"
}
