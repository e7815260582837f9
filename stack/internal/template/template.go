// Package template builds a cluster's CloudFormation template. Logical ids
// come from names, never positions, and deployed stacks depend on them.
package template

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/awslabs/goformation/v7/cloudformation/tags"
	"gopkg.in/yaml.v3"

	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/internal/feature"
	"kube-aws/stack/internal/fn"
	"kube-aws/stack/internal/group"
)

// Hashes are those of the rendered files that a template refers to.
type Hashes struct {
	// Configs maps each group's name to the hash of its Ignition config.
	Configs map[string]string
	// Addons is the hash of the add-ons' asset.
	Addons string
	// LateAddons means that some of them may need a worker.
	LateAddons bool
	// BuiltinFiles is the digest of all that kube-aws itself gives nodes.
	BuiltinFiles string
}

// Template is a template that the user's patches may still change.
type Template struct {
	// Root is its top mapping.
	Root   *yaml.Node
	groups []stack.Group
}

type builder struct {
	sections

	cluster  *config.Cluster
	features feature.List
	groups   []group.Group
	meta     *stack.Metadata
	hashes   Hashes
}

// Build returns a cluster's template.
func Build(c *config.Cluster, features feature.List, hashes Hashes) (*Template, error) {
	built, err := build(c, features, hashes)
	if err != nil || controllersRoleFits(built.Root) {
		return built, err
	}
	// Not every stack has these policies, since they need more rights to create, and a role takes only ten.
	features = slices.Clone(features)
	for i, f := range features {
		features[i].OwnPolicy = cmp.Or(f.OwnPolicy, f.SparePolicy)
	}
	return build(c, features, hashes)
}

func build(c *config.Cluster, features feature.List, hashes Hashes) (*Template, error) {
	b := &builder{cluster: c, features: features, groups: group.All(c), hashes: hashes}
	b.meta = describe(c, b.groups, hashes)
	for _, f := range features {
		if f.Describe != nil {
			f.Describe(b.meta)
		}
	}

	b.addParameters()
	b.addNetwork()
	b.addSecurityGroups()
	b.addVPCEndpoints()
	b.addRoles()
	for _, f := range features {
		if f.Resources != nil {
			f.Resources(b)
		}
	}
	b.addAPI()
	b.addGroups()
	b.addLiveSizesOutput()

	first := text("AWSTemplateFormatVersion")
	first.HeadComment = "Rendered by kube-aws from cluster.yaml and overrides/. Edit those, not this file."
	root := mapping(
		first, text("2010-09-09"),
		text("Description"), text("Kubernetes cluster "+c.ClusterName+", managed by kube-aws"),
		text("Parameters"), mapping(b.parameters.entries...),
		text("Resources"), mapping(b.resources.entries...),
		text("Outputs"), mapping(b.outputs.entries...),
		text("Metadata"), mapping(text("KubeAws"), toTree(b.meta)),
	)
	return &Template{Root: root, groups: b.meta.Groups}, errors.Join(b.errs...)
}

// Finish adds what must come after the patches, checks AWS's limits, and returns the template's text.
func (t *Template) Finish() ([]byte, error) {
	if err := t.describeMixes(); err != nil {
		return nil, err
	}
	t.addHolds()
	if err := checkCounts(t.Root); err != nil {
		return nil, err
	}
	encoded, err := encode(t.Root)
	if err != nil {
		return nil, err
	}
	return encoded, checkSize(encoded)
}

func (b *builder) addParameters() {
	b.parameter(stack.AssetBucketParameter, parameter{
		Type: "String", Description: "The S3 bucket with the node configs and credentials",
	})
	for _, role := range stack.Roles() {
		b.parameter(stack.CredentialsParameter(role), parameter{
			Type: "String", AllowedPattern: "^[0-9a-f]{64}$",
			Description: "The SHA-256 of the " + string(role) + " credentials object",
		})
	}
	if len(b.cluster.Worker.NodePools) == 0 {
		// This output keeps the parameter in use while there is no pool, so that adding the first pool needs no private
		// key.
		b.Output("WorkerCredentials", "The credentials that a first pool will get",
			fn.Ref(stack.CredentialsParameter(stack.Worker)))
	}
	images := map[string]string{}
	for _, g := range b.meta.Groups {
		if g.ImageParameter != "" {
			images[g.ImageParameter] = fmt.Sprintf("An AMI of %s %s for %s", g.OS, g.Channel, g.Architecture)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(images)) {
		b.parameter(name, parameter{Type: "AWS::EC2::Image::Id", Description: images[name]})
	}
}

// protect records which settings lie behind a resource that the guard protects.
func (b *builder) protect(id string, settings map[string]string) { b.meta.Settings[id] = settings }

func (b *builder) name(suffix string) string { return b.cluster.ClusterName + "-" + suffix }

func (b *builder) nameTag(suffix string, more ...tags.Tag) []tags.Tag {
	return append([]tags.Tag{{Key: "Name", Value: b.name(suffix)}}, more...)
}

// ownedTag is how Kubernetes' AWS controllers recognise the resources that they may use.
func (b *builder) ownedTag() tags.Tag {
	return tags.Tag{Key: "kubernetes.io/cluster/" + b.cluster.ClusterName, Value: "owned"}
}

func tagList(values map[string]string) []tags.Tag {
	var list []tags.Tag
	for _, key := range slices.Sorted(maps.Keys(values)) {
		list = append(list, tags.Tag{Key: key, Value: values[key]})
	}
	return list
}

func sorted(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }
