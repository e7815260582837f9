package prerequisite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"kube-aws/stack/internal/kinds"
	"kube-aws/stack/internal/manifest"
)

// namespacesFile is a name that the controllers' addons-apply.sh knows.
const namespacesFile = "00-missing-namespaces.yaml"

func namespaceOf(o manifest.Object) string { return cmp.Or(o.Namespace, "default") }

// WithNamespaces adds a file with the namespaces that the user's objects are in and no manifest defines, as
// `helm install --create-namespace` would. The file lists no objects, so the controllers never record or delete them.
func WithNamespaces(asset manifest.Asset) manifest.Asset {
	all, own := objectsOf(asset)
	defined, missing := kinds.In(all), map[string]bool{}
	for _, o := range own {
		if !defined.IsClusterWide(o.Object) {
			missing[namespaceOf(o.Object)] = true
		}
	}
	for _, name := range []string{"default", "kube-node-lease", "kube-public", "kube-system"} {
		delete(missing, name)
	}
	for _, o := range all {
		if o.APIVersion == "v1" && o.Kind == "Namespace" {
			delete(missing, o.Name)
		}
	}
	if len(missing) == 0 {
		return asset
	}
	file := manifest.File{
		Name: namespacesFile, Objects: []manifest.Object{},
		Text: "# Your manifests use these namespaces and do not define them. One that exists is left as it is.\n",
	}
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		file.Text += fmt.Sprintf("---\napiVersion: v1\nkind: Namespace\nmetadata: {name: %q}\n", name)
	}
	asset.Files = append([]manifest.File{file}, asset.Files...)
	return asset
}

// subjects finds a chart that was expanded for a namespace, and whose objects do not name it.
func (c *checker) subjects(o object) {
	if o.Kind != "RoleBinding" && o.Kind != "ClusterRoleBinding" {
		return
	}
	for _, subject := range manifest.Items(o.Node, "subjects") {
		namespace, name := manifest.Value(subject, "namespace"), manifest.Value(subject, "name")
		stray, exists := c.find("ServiceAccount", "default", name)
		if !exists || stray.Namespace != "" || namespace == "" {
			continue
		}
		if _, found := c.find("ServiceAccount", namespace, name); !found {
			c.warn(o, "the ServiceAccount %s names no namespace and goes into default, but its roles are bound in %s; "+
				"start its file with the line \"# kube-aws/namespace: %[2]s\"", name, namespace)
		}
	}
}
