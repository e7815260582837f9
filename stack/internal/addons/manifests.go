// Package addons renders the built-in manifests: what runs on a cluster besides Kubernetes itself.
package addons

import (
	"slices"
	"strconv"

	"kube-aws/builtin"
	"kube-aws/core/config"
	"kube-aws/stack/internal/feature"
)

// Manifest is a rendered add-on.
type Manifest struct {
	Text []byte
	// Settings are the keys of cluster.yaml that shaped it.
	Settings []string
}

// Manifests renders the features' add-ons, by file name.
func Manifests(c *config.Cluster, features feature.List) (map[string]Manifest, error) {
	manifests := map[string]Manifest{}
	for _, f := range features {
		for _, manifest := range f.Manifests {
			data := &templateData{Cluster: c, settings: slices.Clone(manifest.Settings)}
			text, err := builtin.Render("addons/"+manifest.Name+".tmpl", data)
			if err != nil {
				return nil, err
			}
			manifests[manifest.Name] = Manifest{Text: text, Settings: data.settings}
		}
	}
	return manifests, nil
}

// templateData is what a manifest's template sees. Its methods record the settings that they use.
type templateData struct {
	*config.Cluster

	settings []string
}

// QuotedImage returns an image for the control plane's version, as a YAML string.
func (d *templateData) QuotedImage(name string) string {
	d.settings = append(d.settings, ImageSettings(d.Cluster, name)...)
	return strconv.Quote(d.Image(name, d.Controller.KubernetesVersion))
}

// ProxyVariables returns the variables that point a pod at httpProxy, if there is one.
func (d *templateData) ProxyVariables() []config.Variable {
	variables := d.Cluster.ProxyVariables()
	if len(variables) > 0 {
		d.settings = append(d.settings, "httpProxy")
	}
	return variables
}

// ImageSettings returns the setting images if it changes a built-in image's reference, and otherwise nothing.
func ImageSettings(c *config.Cluster, name string) []string {
	published := c.PublishedImage(name, c.KubernetesVersion)
	if c.Images.Overrides[name] == "" && c.Image(name, c.KubernetesVersion) == published {
		return nil
	}
	return []string{"images"}
}
