package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/shared/yamltree"
)

// No error quotes the document, which may be a stray part of a Secret.
var errNoObject = errors.New("a Kubernetes object needs apiVersion and kind")

// Objects returns a document's object, or the items of a list.
func Objects(document *yaml.Node) ([]Object, error) { return objectsOf(document, Object{}) }

// objectsOf takes the API version and the kind from implied if the document names neither.
func objectsOf(document *yaml.Node, implied Object) ([]Object, error) {
	document = resolved(document)
	o := Object{
		APIVersion: Value(document, "apiVersion"), Kind: Value(document, "kind"), Node: document,
		Namespace: Value(document, "metadata", "namespace"), Name: Value(document, "metadata", "name"),
	}
	if o.APIVersion == "" && o.Kind == "" {
		o.APIVersion, o.Kind = implied.APIVersion, implied.Kind
	}
	if o.APIVersion == "" || o.Kind == "" {
		return nil, errNoObject
	}
	if err := checkKeys(o); err != nil {
		return nil, err
	}
	if items := Field(document, "items"); !items.IsZero() {
		return itemsOf(o, items)
	}
	if err := checkName(o); err != nil {
		return nil, err
	}
	return []Object{marked(o)}, nil
}

// checkKeys finds two objects that have run together, of which kubectl would apply only the second.
func checkKeys(o Object) error {
	lines := map[string]int{}
	for key := range yamltree.Pairs(o.Node) {
		if first, repeated := lines[key.Value]; repeated {
			return fmt.Errorf("this %s has the same key in lines %d and %d; "+
				"remove one, or put a line of --- between two objects", o.Kind, first, key.Line)
		}
		lines[key.Value] = key.Line
	}
	return nil
}

// checkName lets one of Helm's hooks have only a generateName, which the render completes.
func checkName(o Object) error {
	metadata := Field(o.Node, "metadata")
	isGenerated := Value(metadata, "generateName") != ""
	if o.Name != "" || isGenerated && Value(metadata, "annotations", "helm.sh/hook") != "" {
		return nil
	}
	problem := "this " + o.Kind + " needs a metadata.name, by which it is applied and deleted"
	if isGenerated {
		problem += "; write name in place of generateName"
	}
	return errors.New(problem)
}

func itemsOf(list Object, items *yaml.Node) ([]Object, error) {
	if !isList(list) {
		return nil, fmt.Errorf("the %s has a top-level key items, so kubectl and Helm take it for a list and cannot "+
			"apply it; create it through the Kubernetes API, or move items under spec if its CRD allows that",
			strings.TrimSpace(list.Kind+" "+list.Name))
	}
	if items.Kind != yaml.SequenceNode && !yamltree.IsNull(items) {
		return nil, fmt.Errorf("the items of this %s must be a list of Kubernetes objects", list.Kind)
	}
	var all []Object
	implied := Object{APIVersion: list.APIVersion, Kind: strings.TrimSuffix(list.Kind, "List")}
	for _, item := range items.Content {
		objects, err := objectsOf(item, implied)
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// isList tells a list, such as a ConfigMapList, from a custom resource, such as an AllowList.
func isList(o Object) bool {
	holdsObjects := slices.ContainsFunc(Items(o.Node, "items"), func(item *yaml.Node) bool {
		return Value(item, "metadata", "name") != ""
	})
	return o.Kind == "List" || strings.HasSuffix(o.Kind, "List") && (o.Name == "" || holdsObjects)
}

func marked(o Object) Object {
	annotations := Field(o.Node, "metadata", "annotations")
	o.Keep = Value(annotations, "helm.sh/resource-policy") == "keep" || Value(annotations, "kube-aws/keep") == "true"
	o.Hook = Value(annotations, "helm.sh/hook")
	o.Transient = o.IsReplaceable() && o.HasDeletePolicy("hook-succeeded")
	o.Builtin = Value(o.Node, "metadata", "labels", "app.kubernetes.io/managed-by") == "kube-aws"
	o.PodNetwork = o.Kind == "DaemonSet" && mountsCNIConfig(o.Node)
	hasData := len(Field(o.Node, "data").Content)+len(Field(o.Node, "stringData").Content) > 0
	o.Confidential = o.Kind == "Secret" && hasData
	return o
}

func mountsCNIConfig(workload *yaml.Node) bool {
	return slices.ContainsFunc(Items(workload, "spec", "template", "spec", "volumes"), func(volume *yaml.Node) bool {
		return strings.HasPrefix(Value(volume, "hostPath", "path"), "/etc/cni/net.d")
	})
}
