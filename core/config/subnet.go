package config

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"kube-aws/core/internal/document"
	"kube-aws/core/shared/regions"
	"kube-aws/core/shared/words"
)

// Subnet is a subnet that the stack makes or, with an ID, an existing one. Egress
// is empty unless the subnet is private and the stack makes its routes.
type Subnet struct {
	Name             string     `yaml:"name" required:"true" format:"name" doc:"The name by which groups and endpoints refer to the subnet. It cannot change once the subnet exists."`
	AvailabilityZone string     `yaml:"availabilityZone" required:"true" doc:"The subnet's availability zone."`
	InstanceCIDR     string     `yaml:"instanceCIDR" format:"cidr" doc:"The subnet's address range, inside vpcCIDR, secondaryVpcCIDRs or another range of an existing VPC. With id it is optional, and is only checked for overlaps."`
	Private          bool       `yaml:"private" doc:"Instances here get no public address."`
	ID               string     `yaml:"id" format:"id:subnet" doc:"The ID of an existing subnet of vpc.id, which the stack does not change."`
	RouteTable       ID         `yaml:"routeTable" doc:"An existing route table, to which the stack adds no routes."`
	NATGateway       NATGateway `yaml:"natGateway" doc:"A private subnet's NAT gateway. By default the stack makes one per zone."`
	Egress           string     `yaml:"egress" enum:"nat,transit-gateway,none" doc:"How a private subnet reaches the internet. By default nat."`
	TransitGatewayID string     `yaml:"transitGatewayId" format:"id:tgw" doc:"A transit gateway that is attached to vpc.id. Setting it implies egress: transit-gateway."`
}

// NATGateway is an existing gateway, or the address for a new one. A new one
// serves a zone and lives in that zone's NATGatewaySubnet.
type NATGateway struct {
	ID              string `yaml:"id" format:"id:nat" doc:"The ID of an existing NAT gateway."`
	EIPAllocationID string `yaml:"eipAllocationId" format:"id:eipalloc" doc:"The allocation ID of an existing Elastic IP, for the zone's new gateway."`
}

// SubnetRef refers to an entry of the top-level subnets.
type SubnetRef struct {
	Name string `yaml:"name" required:"true" doc:"The name of an entry of the top-level subnets."`
}

// Subnet returns the subnet of that name. Every SubnetRef of a loaded Cluster names one.
func (c *Cluster) Subnet(name string) (Subnet, bool) {
	for _, subnet := range c.Subnets {
		if subnet.Name == name {
			return subnet, true
		}
	}
	return Subnet{}, false
}

// completeSubnets adds the single subnet of a file that lists none.
func completeSubnets(c *Cluster) {
	if len(c.Subnets) > 0 {
		return
	}
	if vpc, err := netip.ParsePrefix(c.VPCCIDR); err == nil && c.InstanceCIDR == "" {
		c.InstanceCIDR = netip.PrefixFrom(vpc.Addr(), max(vpc.Bits(), 24)).String()
	}
	c.AvailabilityZone = cmp.Or(c.AvailabilityZone, regions.Zones(c.Region)[0])
	c.Subnets = []Subnet{{Name: defaultName, AvailabilityZone: c.AvailabilityZone, InstanceCIDR: c.InstanceCIDR}}
}

// hasEgress reports whether the subnet is private and the stack makes its routes.
func (subnet *Subnet) hasEgress() bool {
	return subnet.Private && subnet.ID == "" && subnet.RouteTable.ID == ""
}

func (subnet *Subnet) complete(_ *Cluster, _ *source, _ string) {
	subnet.RouteTable.ID = respell("id:rtb", subnet.RouteTable.ID)
	switch {
	case !subnet.hasEgress():
		subnet.Egress, subnet.TransitGatewayID, subnet.NATGateway = "", "", NATGateway{}
	case subnet.TransitGatewayID != "":
		subnet.Egress = cmp.Or(subnet.Egress, "transit-gateway")
	default:
		subnet.Egress = cmp.Or(subnet.Egress, "nat")
	}
}

func (subnet *Subnet) checkCompleted(s *source, at string) {
	if subnet.hasEgress() {
		s.require(at, "egress")
	}
}

// subnetPath returns where a subnet is written. The keys of a file's single subnet are at the top level.
func subnetPath(s *source, index int) string {
	if s.has("subnets[0]") {
		return document.Index("subnets", index)
	}
	return ""
}

// checkSubnets also checks that no subnet overlaps another, or one of the taken ranges.
func checkSubnets(c *Cluster, s *source, vpc addressRange, taken []addressRange) {
	if s.has("subnets[0]") {
		s.ignored("", "beside subnets", "availabilityZone", "instanceCIDR")
	} else if !s.has("availabilityZone") && c.Region != "" {
		s.warnf("availabilityZone",
			"neither this nor subnets is set, so the whole cluster is in %s; write that zone here", c.AvailabilityZone)
	}
	names := distinctNames{}
	for i, subnet := range c.Subnets {
		at := subnetPath(s, i)
		names.add(s, at, subnet.Name)
		checkZone(s, document.Join(at, "availabilityZone"), subnet.AvailabilityZone, c.Region)
		addresses := rangeAt(s, document.Join(at, "instanceCIDR"), subnet.InstanceCIDR)
		if subnet.ID == "" {
			if c.SecondaryRangeOf(subnet) == "" {
				addresses.checkInside(s, vpc)
			}
			addresses.checkSize(s, 16, 28, "AWS allows subnets of no other size")
		}
		for _, other := range taken {
			if s.has(addresses.at) && !s.failed[other.at] {
				checkApart(s, other, addresses)
			}
		}
		taken = append(taken, addresses)
		checkSubnet(c, s, at, subnet)
	}
}

func checkSubnet(c *Cluster, s *source, at string, subnet Subnet) {
	if table := subnet.RouteTable.ID; table != "" {
		s.checkFormat(at+".routeTable.id", "id:rtb", table)
	}
	if subnet.ID != "" {
		s.ignored(at, "on an existing subnet", "routeTable", "natGateway", "egress", "transitGatewayId")
		if !s.has("vpc.id") {
			s.errorf(at+".id", "an existing subnet belongs to an existing VPC; set vpc.id")
		}
		return
	}
	if subnet.InstanceCIDR == "" && !s.has(at+".id") { // a malformed id has its own error
		s.errorf(document.Join(at, "instanceCIDR"),
			"missing; give a range inside vpcCIDR, or the id of an existing subnet")
	}
	checkRouting(c, s, at, subnet)
}

func checkZone(s *source, at, zone, region string) {
	if region == "" || zone == "" {
		return
	}
	suffix, inRegion := strings.CutPrefix(zone, region)
	letter := zone[len(zone)-1]
	if letter < 'a' || letter > 'z' {
		letter, inRegion = 'a', false
	}
	// A local zone, such as us-west-2-lax-1a, has more than a letter after the region.
	isLocal := strings.HasPrefix(suffix, "-") && strings.Trim(suffix, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
	if !inRegion || len(suffix) != 1 && !isLocal {
		s.errorf(at, "%q is not a zone of the region %s; did you mean \"%[2]s%c\"?", zone, region, letter)
	}
}

// checkRouting checks a subnet that the stack makes.
func checkRouting(c *Cluster, s *source, at string, subnet Subnet) {
	egressKeys := []string{"natGateway", "egress", "transitGatewayId"}
	switch {
	case subnet.RouteTable.ID != "":
		needsExistingVPC(s, at+".routeTable.id")
		s.ignored(at, "beside routeTable", egressKeys...)
	case !subnet.Private:
		s.ignored(at, "without private: true", egressKeys...)
		if c.VPC.ID != "" && c.VPC.InternetGatewayID == "" {
			s.warnf("vpc.id", "without vpc.internetGatewayId or a routeTable, public subnet %q uses "+
				"the VPC's main route table, which must lead to the internet", subnet.Name)
		}
	case subnet.Egress == "nat":
		s.ignored(at, "with egress: nat", "transitGatewayId")
		checkNAT(c, s, at, subnet)
	case subnet.Egress == "transit-gateway":
		s.ignored(at, "with a transit gateway", "natGateway")
		needsExistingVPC(s, at+".transitGatewayId")
		if subnet.TransitGatewayID == "" {
			s.errorf(at+".transitGatewayId",
				"missing; give the id of the transit gateway that carries this subnet's outgoing traffic")
		}
	default:
		s.ignored(at, "with egress: none", "natGateway", "transitGatewayId")
	}
}

func checkNAT(c *Cluster, s *source, at string, subnet Subnet) {
	if subnet.NATGateway.ID != "" {
		needsExistingVPC(s, at+".natGateway.id")
		s.ignored(at+".natGateway", "on an existing gateway", "eipAllocationId")
		return
	}
	hasPublic := false
	for _, other := range c.Subnets {
		sameZone := other.AvailabilityZone == subnet.AvailabilityZone
		hasPublic = hasPublic || sameZone && !other.Private
		mine, theirs := subnet.NATGateway.EIPAllocationID, other.NATGateway.EIPAllocationID
		if mine != "" && theirs != "" && sameZone != (mine == theirs) {
			s.errorf(at+".natGateway.eipAllocationId",
				"this clashes with the address of subnet %q; each zone has one NAT gateway, "+
					"so give subnets of one zone the same address, and other zones different ones", other.Name)
		}
	}
	if !hasPublic && !s.failed[at+".availabilityZone"] && !s.failed[at+".natGateway.id"] {
		s.errorf(at+".private",
			"its NAT gateway needs a public subnet in %s; add one, or set natGateway.id, routeTable.id or egress",
			subnet.AvailabilityZone)
	}
}

// checkSubnetRefs checks that a list names existing subnets. It reads the file's list, since the Cluster's is sorted.
func checkSubnetRefs(c *Cluster, s *source, at string) {
	for i := 0; s.has(document.Index(at, i)); i++ {
		key := document.Index(at, i) + ".name"
		if !s.has(key) {
			continue
		}
		name := s.nodes[key].Value
		if _, ok := c.Subnet(name); ok || s.report.Full() {
			continue
		}
		var names []string
		for _, subnet := range c.Subnets {
			names = append(names, subnet.Name)
		}
		if !slices.Contains(names, "") { // a subnet with a malformed name has its own error
			s.errorf(key, "no subnet is named %q; %s", name, words.Choice(name, names))
		}
	}
}

// checkOnePerZone refuses two subnets of one zone in the list of an owner such as "a load balancer".
// It returns the name of the list's subnet in each zone.
func checkOnePerZone(c *Cluster, s *source, at, owner string, refs []SubnetRef) map[string]string {
	checkSubnetRefs(c, s, at)
	zones := map[string]string{}
	for _, ref := range refs {
		subnet, ok := c.Subnet(ref.Name)
		if !ok {
			continue
		}
		if other, taken := zones[subnet.AvailabilityZone]; taken {
			s.errorf(at, "%q and %q are both in %s; %s takes one subnet per zone",
				other, subnet.Name, subnet.AvailabilityZone, owner)
		}
		zones[subnet.AvailabilityZone] = subnet.Name
	}
	return zones
}

func sortedRefs(refs []SubnetRef) []SubnetRef {
	slices.SortFunc(refs, func(a, b SubnetRef) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(refs)
}

func refNames(refs []SubnetRef) []string {
	var names []string
	for _, ref := range refs {
		names = append(names, ref.Name)
	}
	return names
}
