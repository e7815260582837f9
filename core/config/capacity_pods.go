package config

import (
	"cmp"
	"slices"

	"kube-aws/core/internal/document"
	"kube-aws/core/shared/vpccni"
)

// A render does not know an instance type's limits, so it goes by two kinds of instance.
var (
	// smallInstance takes the least of any. No subnet that is too small for it can work.
	smallInstance = vpccni.Limits{Interfaces: 2, AddressesPerInterface: 2, Nitro: true}
	// commonInstance has addresses for the 110 pods that a node usually may run.
	commonInstance = vpccni.Limits{Interfaces: 8, AddressesPerInterface: 30, Nitro: true}
)

// podSpace is the subnets from which some groups' pods get their addresses in one zone.
type podSpace struct {
	*Cluster
	settings vpccni.Settings
	names    []string
	groups   []nodeGroup
	// room is in the unit that runs out first: prefixes if nodes take those, and otherwise addresses.
	room int
	unit string
}

// checkPodAddresses checks that the subnets hold what the nodes of amazon-vpc take for their pods.
func checkPodAddresses(c *Cluster, s *source) {
	if !c.Kubernetes.Networking.UsesAmazonVPC() {
		return
	}
	var spreads []vpccni.Spread
	for _, g := range c.nodeGroups() {
		spreads = append(spreads, podSpread(c, g))
	}
	for _, subnets := range vpccni.SubnetSets(spreads) {
		room, known := roomIn(c, subnets)
		space := podSpace{Cluster: c, settings: c.Kubernetes.Networking.AmazonVPC(), names: subnets}
		space.room, space.unit = room.Addresses, "addresses"
		if space.settings.Prefixes {
			space.room, space.unit = room.Prefixes, "prefixes of 16 addresses"
		}
		space.groups = slices.DeleteFunc(c.nodeGroups(), func(g nodeGroup) bool {
			return g.AutoScalingGroup.MaxSize == 0 || !podSpread(c, g).Needs(subnets)
		})
		if known && len(space.groups) > 0 {
			space.check(s)
		}
	}
}

func podSpread(c *Cluster, g nodeGroup) vpccni.Spread {
	spread := vpccni.Spread{}
	for _, ref := range g.Subnets {
		subnet, exists := c.Subnet(ref.Name)
		own, hasOwn := c.PodSubnet(subnet.AvailabilityZone)
		// Other checks report a subnet that is missing.
		if exists && hasOwn == c.Kubernetes.Networking.AmazonVPC().PodSubnets {
			spread.Add(subnet.AvailabilityZone, cmp.Or(own.Name, subnet.Name))
		}
	}
	return spread
}

// check reports at the range of the first subnet.
func (p podSpace) check(s *source) {
	index := slices.IndexFunc(p.Subnets, func(subnet Subnet) bool { return subnet.Name == p.names[0] })
	at, has := document.Join(subnetPath(s, index), "instanceCIDR"), subnetsHave(p.names)
	const larger = "give the pods a larger subnet, which on a running cluster is a new one in " +
		"kubernetes.networking.podSubnets"
	most, full := mostUse(p.Cluster, p.groups, 1, p.mostFor), mostUse(p.Cluster, p.groups, MaxBatchSize, p.mostFor)
	switch least := p.least(); {
	case s.failed[at]:
	case least > p.room:
		s.errorf(at, "%s %d %s, and the nodes there need %d before they run any pod; run fewer nodes, or %s",
			has, p.room, p.unit, least, larger)
	case most > p.room:
		s.warnf(at, "%s %d %s, and the nodes there can need %d for their pods, counting a roll's extra nodes; "+
			"lower the pools' sizes or their kubelet.config.maxPods, or %s", has, p.room, p.unit, most, larger)
	case full > p.room:
		s.warnf(at, "%s %d %s, and a roll can need %d; %s", has, p.room, p.unit, full, fullBatchesAdvice)
	}
}

// least returns what the groups are certain to take here at their smallest. It counts at least one node.
func (p podSpace) least() int {
	nodes := 0
	for _, g := range p.groups {
		nodes += g.AutoScalingGroup.MinSize / len(podSpread(p.Cluster, g))
	}
	use := p.settings.Takes(smallInstance, 0, 0)
	return max(nodes, 1) * cmp.Or(use.Prefixes, use.Addresses())
}

// mostFor returns what a number of a group's nodes can take here. A worker counts as full, unless only its instance
// type says what that means, which is left to the preflight. Controllers run few pods.
func (p podSpace) mostFor(g nodeGroup, nodes int) int {
	own, hasOwn := g.Kubelet.MaxPods()
	maxPods, pods := cmp.Or(own, p.settings.MaxPods(commonInstance, 0)), 1
	if g.at != "controller" && (hasOwn || p.settings.Prefixes) {
		pods = maxPods
	}
	use := p.settings.Takes(commonInstance, pods, maxPods)
	return vpccni.DivideUp(nodes, len(podSpread(p.Cluster, g))) * cmp.Or(use.Blocks(), use.Addresses())
}
