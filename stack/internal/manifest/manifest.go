// Package manifest defines the add-ons' asset: Kubernetes manifests, and the objects that each holds.
package manifest

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Asset is what controllers fetch. They apply its files in the order of their names.
type Asset struct {
	Files []File `json:"files"`
	// Late means that some objects may apply only once pods run on workers.
	Late     bool       `json:"late,omitempty"`
	Releases []Release  `json:"releases,omitempty"`
	Webhooks []Webhooks `json:"webhooks,omitempty"`
	// AppRequests is a CEL condition for the requests that a webhook may block while its server starts.
	AppRequests string `json:"appRequests,omitempty"`
}

// File is one manifest.
type File struct {
	Name string `json:"name"`
	// Source names the user's file behind it, and is empty for one of kube-aws's own.
	Source  string   `json:"source,omitempty"`
	Objects []Object `json:"objects"`
	Text    string   `json:"text"`
	// Ordinary is Text without the hooks and Jobs, if it has any. A decoded asset lacks it.
	Ordinary *string `json:"-"`
	// Whole is set only while the asset is encoded. It then has the Text, and Text has only what is Ordinary, so that
	// a controller of an earlier kube-aws applies no hook.
	Whole string `json:"whole,omitempty"`
	// Secrets are the values of its Secrets, which controllers mask in kubectl's errors.
	Secrets []string `json:"secrets,omitempty"`
}

// Object is what controllers and plans know of a Kubernetes object.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	// Builtin means that it has the label of kube-aws's own objects.
	Builtin bool `json:"builtin,omitempty"`
	// Keep means that it is not deleted when it leaves the manifests.
	Keep bool `json:"keep,omitempty"`
	// PodNetwork marks a DaemonSet that sets up the nodes' CNI.
	PodNetwork bool `json:"podNetwork,omitempty"`
	// Hook is the annotation helm.sh/hook, which lists the events of a hook.
	Hook string `json:"hook,omitempty"`
	// Transient marks a hook that is deleted once it has run.
	Transient bool `json:"transient,omitempty"`
	// Confidential marks a Secret that comes with its content.
	Confidential bool `json:"-"`
	// Node is the whole object. A decoded asset lacks it.
	Node *yaml.Node `json:"-"`
}

// Group returns the object's API group, which is empty for the core one.
func (o Object) Group() string {
	group, _, _ := strings.Cut(o.APIVersion, "/")
	if group == o.APIVersion {
		return ""
	}
	return group
}

// IsManifest reports whether kubectl, given a folder, reads a file of that name.
func IsManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

// Encode returns the asset as it is uploaded.
func (a Asset) Encode() ([]byte, error) {
	a.Files = slices.Clone(a.Files)
	for i, file := range a.Files {
		if file.Ordinary != nil {
			a.Files[i].Text, a.Files[i].Whole = *file.Ordinary, file.Text
		}
	}
	data, err := json.Marshal(a)
	return append(data, '\n'), err
}

// Decode reads what Encode wrote.
func Decode(data []byte) (Asset, error) {
	var asset Asset
	err := json.Unmarshal(data, &asset)
	for i, file := range asset.Files {
		if file.Whole != "" {
			asset.Files[i].Text, asset.Files[i].Whole = file.Whole, ""
		}
	}
	return asset, err
}
