package diff

import (
	"path"
	"slices"
	"strings"

	"kube-aws/stack"
	"kube-aws/stack/internal/manifest"
)

// Object is a Kubernetes object.
type Object struct {
	// Group is its API group, and empty for the core one.
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
	// Namespace is empty for the default one, and for an object that has none.
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Manifest is the file under rendered/ that had it.
	Manifest string `json:"manifest"`
}

// String is the object as people name it, such as "Deployment kube-system/coredns".
func (o Object) String() string { return o.Kind + " " + Join("/", o.Namespace, o.Name) }

// Departure is an object that an earlier manifest had, and that no manifest has now.
type Departure struct {
	Object
	// File is the name of the manifest that had the object, and Was is the object as that manifest had it.
	File string
	Was  manifest.Object
	Fate Fate
}

// Fate is what the controllers do with a Departure. They may also spare one that is Deleted, for what only the
// cluster shows: a claim that it owns, or an annotation that kubectl has added.
type Fate int

// An object is deleted unless it holds data, or the running controllers do not know that they applied it.
const (
	Deleted Fate = iota
	KeptForItsData
	KeptUnrecorded
)

// Departures leaves out objects that are annotated to be kept, and hooks that are gone already. If recorded is false,
// the running controllers kept no list of what they applied, and know only labelled objects as theirs.
func Departures(before, after manifest.Asset, recorded bool) []Departure {
	seen := map[Object]bool{}
	for _, file := range after.Files {
		for _, object := range file.Objects {
			seen[Identify(object)] = true
		}
	}
	var departures []Departure
	// Of two versions of an object, the later one was in force.
	for _, file := range slices.Backward(before.Files) {
		for _, object := range file.Objects {
			d := Departure{Object: Identify(object), File: file.Name, Was: object}
			if seen[d.Object] {
				continue
			}
			seen[d.Object], d.Manifest = true, stack.AddonsTree+file.Name
			switch {
			case object.Keep, object.Transient:
				continue
			case object.HoldsData():
				d.Fate = KeptForItsData
			case !recorded && !object.Builtin:
				d.Fate = KeptUnrecorded
			}
			departures = append(departures, d)
		}
	}
	return departures
}

// Identify leaves out what does not tell objects apart: the API's version, and a namespace that the API ignores.
func Identify(object manifest.Object) Object {
	group := strings.TrimSuffix(path.Dir(object.APIVersion), ".")
	id := Object{Group: group, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}
	if isClusterWide(id) || id.Namespace == "default" {
		id.Namespace = ""
	}
	return id
}

func isClusterWide(id Object) bool {
	switch id.Kind {
	case "APIService", "CSIDriver", "CustomResourceDefinition", "IngressClass", "Namespace", "PersistentVolume",
		"PriorityClass", "RuntimeClass", "StorageClass":
		return true
	}
	return strings.HasPrefix(id.Kind, "Cluster") && id.Kind != "Cluster" || id.Group == "admissionregistration.k8s.io"
}
