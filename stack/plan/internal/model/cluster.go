// Package model describes the cluster that a template and its node configs make: its groups, their roles and
// their versions. It judges nothing; package guard does that.
package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan/internal/machine"
)

// Cluster is one state of a cluster: as deployed, as rendered, or in between.
type Cluster struct {
	Meta     *stack.Metadata
	Template *cfn.Template
	Groups   []*Group
	// AddonImages, if set, lists the images of the add-ons that the cluster cannot do without.
	AddonImages func() []string

	// byType lists logical ids. Retired resources come first, so that their successors win.
	byType  map[string][]string
	retired map[string]bool
	waits   map[[2]string]bool
}

// New builds the model. nodes has each group's config, by the group's name.
func New(meta *stack.Metadata, template *cfn.Template, nodes map[string]*machine.Node) *Cluster {
	c := &Cluster{Meta: meta, Template: template}
	c.index()
	for _, described := range meta.Groups {
		g := &Group{Group: described, Node: cmp.Or(nodes[described.Name], &machine.Node{})}
		c.Groups = append(c.Groups, g)
		if g.Properties = c.Properties(g.Resource, cfn.Group); g.Properties != nil {
			g.Attributes = template.Resources[g.Resource].Attributes
			launchTemplate := c.Properties(cfn.ID(g.LaunchSpec()["LaunchTemplateId"]), cfn.LaunchTemplate)
			g.Launch = cfn.Map(launchTemplate["LaunchTemplateData"])
			c.place(g)
		}
	}
	return c
}

func (c *Cluster) index() {
	c.byType, c.waits = map[string][]string{}, map[[2]string]bool{}
	ids := slices.Sorted(maps.Keys(c.Template.Resources))
	for _, retired := range []bool{true, false} {
		for _, id := range ids {
			if kind := c.Template.Resources[id].Type; c.retired[id] == retired && c.Properties(id, kind) != nil {
				c.byType[kind] = append(c.byType[kind], id)
			}
		}
	}
}

// Properties returns nil unless the stack has that resource, with that type and with known properties.
func (c *Cluster) Properties(id, kind string) map[string]any {
	resource := c.Template.Resources[id]
	switch {
	case resource.Type != kind || resource.Properties[cfn.AllProperties] != nil:
		return nil
	case resource.Properties == nil:
		return map[string]any{}
	}
	return resource.Properties
}

// IDs lists the resources of one type.
func (c *Cluster) IDs(kind string) []string { return c.byType[kind] }

// Each visits the resources of one type.
func (c *Cluster) Each(kind string, visit func(id string, properties map[string]any)) {
	for _, id := range c.byType[kind] {
		visit(id, c.Properties(id, kind))
	}
}

// Zone returns a subnet's availability zone, or "" if it is not known.
func (c *Cluster) Zone(subnet string) string {
	if zone := c.Properties(subnet, cfn.Subnet)["AvailabilityZone"]; cfn.Known(zone) {
		return cfn.Text(zone)
	}
	return c.Meta.ExistingSubnets[subnet]
}

// IsPodSubnet reports whether a subnet is one of kubernetes.networking.podSubnets.
func (c *Cluster) IsPodSubnet(subnet string) bool {
	return c.Meta.AmazonVPC != nil && c.Meta.AmazonVPC.PodSubnets[c.Zone(subnet)] == subnet
}

// SubnetName returns a subnet's name in cluster.yaml, or else its id.
func (c *Cluster) SubnetName(subnet string) string { return cmp.Or(c.Meta.Subnets[subnet], subnet) }

// SubnetList writes subnets as a list in cluster.yaml.
func (c *Cluster) SubnetList(subnets []string) string {
	entries := make([]string, len(subnets))
	for i, subnet := range subnets {
		entries[i] = "{name: " + c.SubnetName(subnet) + "}"
	}
	slices.Sort(entries)
	return "[" + strings.Join(slices.Compact(entries), ", ") + "]"
}

// OfRole lists the groups of one role.
func (c *Cluster) OfRole(role stack.Role) []*Group {
	return slices.DeleteFunc(slices.Clone(c.Groups), func(g *Group) bool { return g.Role != role })
}

// Group finds a group by name. It returns nil if there is none.
func (c *Cluster) Group(name string) *Group {
	if c == nil { // the stack does not exist yet
		return nil
	}
	if i := slices.IndexFunc(c.Groups, func(g *Group) bool { return g.Name == name }); i >= 0 {
		return c.Groups[i]
	}
	return nil
}

// Controllers returns an empty Group if there are none.
func (c *Cluster) Controllers() *Group {
	if groups := c.OfRole(stack.Controller); len(groups) > 0 {
		return groups[0]
	}
	return &Group{Node: &machine.Node{}}
}

// Setting returns the part of cluster.yaml that describes a group.
func (c *Cluster) Setting(g *Group) string {
	if g.Role == stack.Worker {
		return "worker.nodePools[" + c.Meta.Pools[g.Name] + "]"
	}
	return string(g.Role)
}

// WaitsFor reports whether CloudFormation finishes the earlier resource before it starts on the other.
func (c *Cluster) WaitsFor(id, earlier string) bool {
	pair := [2]string{id, earlier}
	if waits, known := c.waits[pair]; known {
		return waits
	}
	c.waits[pair] = false // a circle ends here
	leads := func(next string) bool { return next == earlier || c.WaitsFor(next, earlier) }
	resource := c.Template.Resources[id]
	named := cfn.IDs(resource.Attributes["DependsOn"])
	references := cfn.References([]any{resource.Properties, resource.Attributes["Metadata"]})
	c.waits[pair] = slices.Contains(named, earlier) || slices.ContainsFunc(named, leads) ||
		slices.ContainsFunc(references, func(used cfn.Reference) bool { return leads(used.Resource) })
	return c.waits[pair]
}
