package config

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"

	"kube-aws/core/shared/vpccni"
	"kube-aws/core/shared/words"
)

// checkCapacity checks that the nodes have enough addresses. It mostly warns, since a pool may never reach maxSize.
func checkCapacity(c *Cluster, s *source) {
	checkPodRange(c, s)
	checkSubnetSizes(c, s)
	checkPodAddresses(c, s)
}

// fullBatchesAdvice is for a limit that only a roll with full batches exceeds.
const fullBatchesAdvice = "kube-aws shrinks its batches to fit, but the AWS CLI alone would not, so lower rolling.surge"

// mostNodes counts the groups' nodes at their largest size, plus the surge of the groups that can roll at once.
// It counts a surge of at most mostSurge for each group.
func mostNodes(c *Cluster, groups []nodeGroup, mostSurge int) int {
	return mostUse(c, groups, mostSurge, func(_ nodeGroup, nodes int) int { return nodes })
}

// mostUse is mostNodes for anything that a number of a group's nodes use.
func mostUse(c *Cluster, groups []nodeGroup, mostSurge int, useOf func(g nodeGroup, nodes int) int) int {
	steady, surge, poolsSurge := 0, 0, 0
	for _, g := range groups {
		if g.Count == nil {
			steady += useOf(g, g.AutoScalingGroup.MaxSize)
		} else if *g.Count > 0 {
			own := useOf(g, min(g.Rolling.Surge.Of(*g.Count), *g.Count, mostSurge))
			steady, surge = steady+useOf(g, *g.Count), max(surge, own)
			if g.at != "controller" && c.Worker.RollsTogether() {
				poolsSurge += own
			}
		}
	}
	return steady + max(surge, poolsSurge)
}

func checkPodRange(c *Cluster, s *source) {
	const at = "podCIDR"
	pods := rangeAt(s, at, c.PodRange())
	// Another plugin may hand out addresses in its own way.
	if !pods.IsValid() || c.Kubernetes.Networking.Plugin == "none" {
		return
	}
	flags := c.Kubernetes.ControllerManager.Flags
	perNode, err := strconv.Atoi(cmp.Or(flags["node-cidr-mask-size"], flags["node-cidr-mask-size-ipv4"], "24"))
	if err != nil || perNode < pods.Bits() || perNode > 32 {
		return
	}
	groups, fewest := c.nodeGroups(), 0
	for _, g := range groups {
		fewest += g.AutoScalingGroup.MinSize
	}
	const message = "%s holds %d nodes, since each takes a /%d, and the cluster %s; " +
		"further nodes never become ready, so run fewer, or choose a larger range before you create the cluster"
	room := 1 << (perNode - pods.Bits())
	switch most, full := mostNodes(c, groups, 1), mostNodes(c, groups, MaxBatchSize); {
	case fewest > room:
		s.warnf(at, message, pods.Prefix, room, perNode, fmt.Sprintf("starts with %d", fewest))
	case most > room:
		growth := fmt.Sprintf("can grow to %d, counting a roll's extra nodes", most)
		s.warnf(at, message, pods.Prefix, room, perNode, growth)
	case full > room:
		s.warnf(at, "%s holds %d nodes, and a roll needs %d; %s", pods.Prefix, room, full, fullBatchesAdvice)
	}
}

// checkSubnetSizes adds up the groups that have the same subnets.
func checkSubnetSizes(c *Cluster, s *source) {
	etcd := nodeGroup{"etcd", "etcd", &NodeGroup{Machine: c.Etcd.Machine, Count: &c.Etcd.Count}}
	sharing := map[string][]nodeGroup{}
	for _, g := range append(c.nodeGroups(), etcd) {
		names := words.Commas(refNames(g.Subnets))
		sharing[names] = append(sharing[names], g)
	}
	for _, names := range slices.Sorted(maps.Keys(sharing)) {
		groups := sharing[names]
		space, known := roomIn(c, refNames(groups[0].Subnets))
		room, at, subject := space.Addresses, groups[0].at+".subnets", subnetsHave(refNames(groups[0].Subnets))
		switch most, full := mostNodes(c, groups, 1), mostNodes(c, groups, MaxBatchSize); {
		case !known:
		case most > room:
			s.warnf(at, "%s %d addresses, and the groups there can need %d; run fewer nodes, or give them more subnets",
				subject, room, most)
		case full > room:
			s.warnf(at, "%s %d addresses, and a roll needs %d; %s", subject, room, full, fullBatchesAdvice)
		}
	}
}

func subnetsHave(names []string) string {
	if len(names) > 1 {
		return "subnets " + words.Commas(names) + " have"
	}
	return "subnet " + words.Commas(names) + " has"
}

// roomIn returns what the subnets hold when empty. That is unknown if an existing subnet has no instanceCIDR.
func roomIn(c *Cluster, names []string) (room vpccni.Room, known bool) {
	for _, name := range names {
		subnet, _ := c.Subnet(name)
		addresses, err := netip.ParsePrefix(subnet.InstanceCIDR)
		if err != nil || !addresses.Addr().Is4() {
			return vpccni.Room{}, false
		}
		room = room.Plus(vpccni.RoomIn(addresses, nil))
	}
	return room, true
}
