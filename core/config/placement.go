package config

import (
	"slices"
	"strings"
)

// Placement names the subnets of a part of the stack.
type Placement struct {
	Subnets []SubnetRef `yaml:"subnets" doc:"At most one subnet per zone."`
}

// NATGatewaySubnet returns the public subnet that holds a zone's NAT gateway, if the zone has a public subnet.
func (c *Cluster) NATGatewaySubnet(zone string) (Subnet, bool) {
	all := subnetsWhere(c, func(Subnet) bool { return true })
	for _, ref := range slices.Concat(c.NATGateways.Subnets, generalSubnets(c), all) {
		if subnet, ok := c.Subnet(ref.Name); ok && !subnet.Private && subnet.AvailabilityZone == zone {
			return subnet, true
		}
	}
	return Subnet{}, false
}

// natGatewaySubnets lists the subnets in which the stack makes NAT gateways.
func natGatewaySubnets(c *Cluster) []SubnetRef {
	var refs []SubnetRef
	for _, subnet := range c.Subnets {
		if !subnet.hasEgress() || subnet.Egress != "nat" || subnet.NATGateway.ID != "" {
			continue
		}
		if public, ok := c.NATGatewaySubnet(subnet.AvailabilityZone); ok {
			refs = append(refs, SubnetRef{public.Name})
		}
	}
	return sortedRefs(refs)
}

// InternalLoadBalancerSubnets lists, sorted, the subnets of the load balancer by which nodes reach the API.
func (c *Cluster) InternalLoadBalancerSubnets() []SubnetRef {
	if named := c.InternalLoadBalancer.Subnets; len(named) > 0 {
		return sortedRefs(slices.Clone(named))
	}
	return onePerZone(c, c.Controller.Subnets)
}

// inLocalZone reports whether a subnet is in a zone such as us-west-2-lax-1a, which has no network load balancers.
func (c *Cluster) inLocalZone(ref SubnetRef) bool {
	subnet, _ := c.Subnet(ref.Name)
	return strings.HasPrefix(subnet.AvailabilityZone, c.Region+"-")
}

// onePerZone keeps the first subnet of each zone.
func onePerZone(c *Cluster, refs []SubnetRef) []SubnetRef {
	var kept []SubnetRef
	seen := map[string]bool{}
	for _, ref := range refs {
		if subnet, _ := c.Subnet(ref.Name); !seen[subnet.AvailabilityZone] {
			seen[subnet.AvailabilityZone] = true
			kept = append(kept, ref)
		}
	}
	return kept
}

func subnetsWhere(c *Cluster, wanted func(Subnet) bool) []SubnetRef {
	var refs []SubnetRef
	for _, subnet := range c.Subnets {
		if wanted(subnet) {
			refs = append(refs, SubnetRef{subnet.Name})
		}
	}
	return sortedRefs(refs)
}

// generalSubnets lists the subnets that a default may choose: all but the pods', unless there are no others.
func generalSubnets(c *Cluster) []SubnetRef {
	if general := subnetsWhere(c, func(s Subnet) bool { return !c.isPodSubnet(SubnetRef{s.Name}) }); len(general) > 0 {
		return general
	}
	return subnetsWhere(c, func(Subnet) bool { return true })
}

// preferredSubnets lists the private or the public general subnets, or all of them if there is none of that kind.
func preferredSubnets(c *Cluster, private bool) []SubnetRef {
	general := generalSubnets(c)
	isPreferred := func(s Subnet) bool { return s.Private == private && slices.Contains(general, SubnetRef{s.Name}) }
	if preferred := subnetsWhere(c, isPreferred); len(preferred) > 0 {
		return preferred
	}
	return general
}

// regionalSubnets is like preferredSubnets, but avoids local zones.
func regionalSubnets(c *Cluster, private bool) []SubnetRef {
	for _, refs := range [][]SubnetRef{preferredSubnets(c, private), preferredSubnets(c, !private)} {
		if refs = slices.DeleteFunc(refs, c.inLocalZone); len(refs) > 0 {
			return refs
		}
	}
	return preferredSubnets(c, private)
}

// completePlacement chooses the default subnets of etcd and the controllers. It must precede completeEndpoints.
func completePlacement(c *Cluster) {
	if len(c.Etcd.Subnets) == 0 && neverRanInLocalZone(c) {
		c.Etcd.Subnets = regionalSubnets(c, true)
	}
	if len(c.Controller.Subnets) == 0 {
		c.Controller.Subnets = regionalSubnets(c, true)
	}
}

// neverRanInLocalZone reports whether etcd's default can safely avoid local zones. Earlier releases put etcd there
// too, and a running member must not move. But if they also put a load balancer there, AWS refused the stack.
func neverRanInLocalZone(c *Cluster) bool {
	defaultedToLocalZone := func(named []SubnetRef, private bool) bool {
		return len(named) == 0 && slices.ContainsFunc(preferredSubnets(c, private), c.inLocalZone)
	}
	if defaultedToLocalZone(c.Controller.Subnets, true) {
		return true
	}
	if len(c.APIEndpoints) == 0 {
		return defaultedToLocalZone(nil, false)
	}
	return slices.ContainsFunc(c.APIEndpoints, func(e APIEndpoint) bool {
		return e.LoadBalancer.Managed && defaultedToLocalZone(e.LoadBalancer.Subnets, e.LoadBalancer.Private)
	})
}

func (p *Placement) complete(_ *Cluster, _ *source, _ string) { p.Subnets = sortedRefs(p.Subnets) }

func checkPlacement(c *Cluster, s *source) {
	checkNATGateways(c, s)
	checkInternalLoadBalancer(c, s)
}

func checkNATGateways(c *Cluster, s *source) {
	const at = "natGateways.subnets"
	named := c.NATGateways.Subnets
	if len(named) == 0 {
		return
	}
	checkOnePerZone(c, s, at, "the list", named)
	used := natGatewaySubnets(c)
	for _, ref := range named {
		switch subnet, ok := c.Subnet(ref.Name); {
		case subnet.Private:
			s.errorf(at, "%q is private, and a NAT gateway needs a public subnet; name one in %s",
				ref.Name, subnet.AvailabilityZone)
		case ok && !slices.Contains(used, ref):
			s.warnf(at, "%q has no effect, since no private subnet in %s needs a new NAT gateway; remove it",
				ref.Name, subnet.AvailabilityZone)
		}
	}
	for _, ref := range used {
		if subnet, _ := c.Subnet(ref.Name); !slices.Contains(named, ref) {
			s.warnf(at, "none is in %s, so that zone's gateway is in %q for now; "+
				"add it here, so that a later subnet cannot move the gateway", subnet.AvailabilityZone, ref.Name)
		}
	}
}

func checkInternalLoadBalancer(c *Cluster, s *source) {
	const at = "internalLoadBalancer.subnets"
	named := c.InternalLoadBalancer.Subnets
	if len(named) == 0 {
		warnOfLocalZone(c, s, "controller.subnets", c.Controller.Subnets)
		return
	}
	warnOfLocalZone(c, s, at, named)
	zones := checkOnePerZone(c, s, at, "a load balancer", named)
	for _, ref := range named {
		if _, ok := c.Subnet(ref.Name); !ok {
			return // the misspelt name has its own error
		}
	}
	for _, ref := range c.Controller.Subnets {
		if subnet, ok := c.Subnet(ref.Name); ok && zones[subnet.AvailabilityZone] == "" {
			s.errorf(at, "none is in %s, so a controller there would get no traffic and never become healthy; "+
				"add {name: %s}, or take that subnet out of controller.subnets", subnet.AvailabilityZone, ref.Name)
		}
	}
}

func warnOfLocalZone(c *Cluster, s *source, at string, refs []SubnetRef) {
	if i := slices.IndexFunc(refs, c.inLocalZone); i >= 0 {
		s.warnf(at, "%q is in a local zone, where AWS does not put the API's network load balancers; "+
			"use subnets in the region's own zones", refs[i].Name)
	}
}
