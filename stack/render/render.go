// Package render turns a cluster's config into its template, stack policy and
// node configs. It is pure: the same inputs give the same bytes on any machine.
package render

import (
	"fmt"
	"slices"

	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/internal/feature"
	"kube-aws/stack/internal/group"
	"kube-aws/stack/internal/node"
	"kube-aws/stack/internal/overrides"
	"kube-aws/stack/internal/policy"
	"kube-aws/stack/internal/prerequisite"
	"kube-aws/stack/internal/release"
	"kube-aws/stack/internal/template"
)

// Stack renders a cluster, and returns its files and warnings. overrideFiles maps slash-separated paths under
// overrides/ to their contents. The cluster must come from the loader, or have passed Validate.
func Stack(c *config.Cluster, overrideFiles map[string][]byte) (stack.Rendered, []string, error) {
	features := feature.All(c)
	if err := features.Err(); err != nil {
		return nil, nil, err
	}
	custom, err := overrides.Load(c, overrideFiles)
	if err != nil {
		return nil, nil, err
	}
	r := &renderer{
		cluster: c, groups: group.All(c), features: features, overrides: custom,
		files: stack.Rendered{}, hashes: template.Hashes{Configs: map[string]string{}},
	}
	for _, step := range []func() error{r.addNodes, r.addTemplate, r.addStackPolicy, r.addProfilePolicies} {
		if err := step(); err != nil {
			return nil, nil, err
		}
	}
	return r.files, slices.Concat(r.profileWarnings, osWarnings(r.groups), features.Warnings(),
		r.nodeWarnings.list(), custom.Hidden(), exposedSecrets(custom), r.manifestWarnings), nil
}

type renderer struct {
	cluster   *config.Cluster
	groups    []group.Group
	features  feature.List
	overrides *overrides.Set

	files            stack.Rendered
	hashes           template.Hashes
	nodeWarnings     groupWarnings
	profileWarnings  []string
	manifestWarnings []string
}

func (r *renderer) addNodes() error {
	builder, err := node.NewBuilder(r.cluster, r.features, r.overrides)
	if err != nil {
		return err
	}
	r.hashes.BuiltinFiles = builder.BuiltinDigest()
	for _, g := range r.groups {
		built, err := builder.Build(g)
		if err != nil {
			return err
		}
		for path, content := range built.Files {
			r.files[stack.NodeTree(g.Name)+path] = content
		}
		r.files[stack.NodeSettingsFile(g.Name)] = built.Settings
		r.files[stack.NodeConfigFile(g.Name)] = built.Ignition
		r.hashes.Configs[g.Name] = stack.Hash(built.Ignition)
		r.nodeWarnings.add(g, built.Warnings...)
		if g.Role == stack.Controller {
			if err := r.addAddons(builder, g); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *renderer) addAddons(builder *node.Builder, controllers group.Group) error {
	asset, err := builder.Addons(controllers)
	if err != nil {
		return err
	}
	if r.manifestWarnings, err = prerequisite.Check(r.cluster, asset); err != nil {
		return err
	}
	if asset, err = release.Arrange(asset, r.cluster.Kubernetes.Networking.Plugin == "none"); err != nil {
		return err
	}
	asset = prerequisite.WithNamespaces(asset)
	for _, file := range asset.Files {
		r.files[stack.AddonsTree+file.Name] = []byte(file.Text)
	}
	r.files[stack.AddonsFile], err = asset.Encode()
	r.hashes.Addons, r.hashes.LateAddons = stack.Hash(r.files[stack.AddonsFile]), asset.Late
	return err
}

func (r *renderer) addTemplate() error {
	built, err := template.Build(r.cluster, r.features, r.hashes)
	if err != nil {
		return err
	}
	if err := r.overrides.Patch(built.Root); err != nil {
		return err
	}
	r.files[stack.TemplateFile], err = built.Finish()
	return err
}

func (r *renderer) addStackPolicy() (err error) {
	r.files[stack.PolicyFile], err = template.StackPolicy()
	return err
}

// addProfilePolicies writes what the instance profiles that the stack does not make must allow.
func (r *renderer) addProfilePolicies() (err error) {
	for _, g := range r.groups {
		profile := g.IAM.InstanceProfile.ARN
		if profile == "" {
			continue
		}
		path := "iam/" + string(g.Role) + ".json"
		if r.files[path], err = policy.ForReading(r.features.Statements(g.Role)...); err != nil {
			return err
		}
		r.profileWarnings = append(r.profileWarnings,
			fmt.Sprintf("the role of %s must allow what rendered/%s lists, or its nodes will not start", profile, path))
	}
	r.profileWarnings = slices.Compact(r.profileWarnings)
	return nil
}
