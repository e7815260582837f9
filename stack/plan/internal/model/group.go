package model

import (
	"net/netip"
	"slices"

	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan/internal/machine"
)

// Group is an Auto Scaling group with its nodes' config.
type Group struct {
	stack.Group
	*machine.Node
	// Subnets are logical ids, or the ids of existing subnets. Hosts has one entry for each.
	Subnets []string
	Hosts   []Host
	// Credentials is the version that the nodes get. A held group may have an earlier one than its role.
	Credentials string
	// Properties and Attributes are those of the Auto Scaling group, and Launch is its launch template's data.
	Properties, Attributes, Launch map[string]any
}

// Host is a place on the network.
type Host struct {
	Subnet string
	// Address is one in the subnet, and invalid if the subnet's range is not known.
	Address   netip.Addr
	Firewalls []string
	Public    bool
}

// LaunchSpec returns the group's LaunchTemplateSpecification.
func (g *Group) LaunchSpec() map[string]any {
	mixed := cfn.At(g.Properties, "MixedInstancesPolicy", "LaunchTemplate", "LaunchTemplateSpecification")
	if mixed != nil {
		return cfn.Map(mixed)
	}
	return cfn.Map(g.Properties["LaunchTemplate"])
}

// RollingUpdate returns the group's AutoScalingRollingUpdate policy.
func (g *Group) RollingUpdate() map[string]any {
	return cfn.Map(cfn.At(g.Attributes, "UpdatePolicy", "AutoScalingRollingUpdate"))
}

// PrimaryInterface returns the launch template's entry for the first network interface.
func (g *Group) PrimaryInterface() map[string]any {
	for _, entry := range cfn.List(g.Launch["NetworkInterfaces"]) {
		if !cfn.Differs(cfn.At(entry, "DeviceIndex"), "0") {
			return cfn.Map(entry)
		}
	}
	return nil
}

// Interface returns the logical id of the network interface with which the group's node boots, if any.
func (g *Group) Interface() string { return cfn.ID(g.PrimaryInterface()["NetworkInterfaceId"]) }

// LaunchTags returns the tags that the launch template gives to one type of resource.
func (g *Group) LaunchTags(resourceType string) map[string]any {
	tags := map[string]any{}
	for _, specification := range cfn.List(g.Launch["TagSpecifications"]) {
		if cfn.At(specification, "ResourceType") == resourceType {
			tags = cfn.Keyed(cfn.At(specification, "Tags"))
		}
	}
	return tags
}

// InstanceTags returns the tags that the group's instances get.
func (g *Group) InstanceTags() map[string]any {
	tags := g.LaunchTags("instance")
	for _, tag := range cfn.List(g.Properties["Tags"]) {
		if !cfn.Differs(cfn.At(tag, "PropagateAtLaunch"), "true") {
			tags[cfn.Text(cfn.At(tag, "Key"))] = cfn.At(tag, "Value")
		}
	}
	return tags
}

// Volume returns the logical id of the volume that the group's node is told to mount, if any.
func (c *Cluster) Volume(g *Group) string {
	for _, used := range cfn.References(g.Launch["UserData"]) {
		if c.Template.Resources[used.Resource].Type == cfn.Volume {
			return used.Resource
		}
	}
	return ""
}

func (c *Cluster) place(g *Group) {
	primary := g.PrimaryInterface()
	g.Subnets = cfn.IDs(g.Properties["VPCZoneIdentifier"])
	firewalls := slices.Concat(cfn.IDs(g.Launch["SecurityGroupIds"]), cfn.IDs(primary["Groups"]))
	public := primary["AssociatePublicIpAddress"]
	if own := c.Properties(g.Interface(), cfn.Interface); own != nil {
		g.Subnets, firewalls = cfn.IDs(own["SubnetId"]), cfn.IDs(own["GroupSet"])
		c.Each("AWS::EC2::EIPAssociation", func(_ string, association map[string]any) {
			if cfn.ID(association["NetworkInterfaceId"]) == g.Interface() {
				public = "true"
			}
		})
	}
	if len(firewalls) == 0 {
		firewalls = []string{"the VPC's default security group"}
	}
	for _, subnet := range g.Subnets {
		h := c.HostIn(subnet, firewalls)
		if public != nil {
			h.Public = !cfn.Differs(public, "true")
		}
		g.Hosts = append(g.Hosts, h)
	}
}

// HostIn returns a typical host of a subnet.
func (c *Cluster) HostIn(subnet string, firewalls []string) Host {
	properties := c.Properties(subnet, cfn.Subnet)
	public := properties == nil || !cfn.Differs(properties["MapPublicIpOnLaunch"], "true")
	h := Host{Subnet: subnet, Firewalls: firewalls, Public: public}
	if addresses, err := netip.ParsePrefix(cfn.Text(properties["CidrBlock"])); err == nil && addresses.Addr().Is4() {
		// Take an address from the middle, so that a rule for the first address does not pass for the whole subnet.
		middle := addresses.Masked().Addr().As4()
		if bit := addresses.Bits(); bit < 31 {
			middle[bit/8] |= 0x80 >> (bit % 8)
		}
		h.Address = netip.AddrFrom4(middle).Next()
	}
	return h
}

// PodOn returns the host from which the VPC sees the packets of a node's pods come.
// That is the node itself, unless pods have subnets of their own.
func (c *Cluster) PodOn(node Host) Host {
	if c.Meta.AmazonVPC == nil || c.Meta.AmazonVPC.PodSubnets[c.Zone(node.Subnet)] == "" {
		return node
	}
	return c.HostIn(c.Meta.AmazonVPC.PodSubnets[c.Zone(node.Subnet)], node.Firewalls)
}
