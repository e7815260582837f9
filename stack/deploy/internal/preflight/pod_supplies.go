package preflight

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"kube-aws/core/shared/vpccni"
	"kube-aws/stack/deploy/internal/awsapi"
)

// interfaceQuota is "Network interfaces per Region", which AWS enforces in each zone by itself.
const interfaceQuota = "L-DF5E4CA3"

// supply is something in one zone that the nodes of amazon-vpc use up.
type supply struct {
	// name, unit and remedy are those of a plan.Limit.
	name, unit, remedy string
	free               int
	serves             func(podGroup) bool
	// best and worst return how much of it a node uses, if EC2 places its addresses well and badly.
	best, worst func(vpccni.Use) int
}

// subnetSupplies returns the prefixes and the addresses of each zone's subnets, where some node takes them.
func (c *checker) subnetSupplies(ctx context.Context, n *podNetwork) (supplies []supply, err error) {
	var spreads []vpccni.Spread
	for _, g := range n.after {
		spreads = append(spreads, g.spread)
	}
	sets := vpccni.SubnetSets(spreads)
	rooms, err := c.readRooms(ctx, n, distinct(slices.Concat(sets...)))
	if err != nil {
		return nil, err
	}
	remedy := "give the pods larger subnets with kubernetes.networking.podSubnets"
	for _, set := range sets {
		var room vpccni.Room
		for _, subnet := range set {
			room = room.Plus(rooms[subnet])
		}
		if slices.ContainsFunc(set, func(subnet string) bool { _, known := rooms[subnet]; return !known }) {
			continue // the check of the subnets reports one that is missing
		}
		name := nameSubnets(set, c.Metadata.Subnets)
		serves := func(g podGroup) bool { return g.spread.Needs(set) }
		supplies = append(supplies, supply{
			name: name, unit: "prefixes", free: room.Prefixes, serves: serves,
			remedy: fragmentation(room) + remedy,
			best:   func(use vpccni.Use) int { return use.Prefixes }, worst: vpccni.Use.Blocks,
		})
		// Whatever has room for its prefixes has room for its addresses.
		if slices.ContainsFunc(n.after.sorted(), func(g podGroup) bool { return serves(g) && takesSingles(g) }) {
			supplies = append(supplies, supply{
				name: name, unit: "addresses", free: room.Addresses, serves: serves, remedy: remedy,
				best: vpccni.Use.Addresses, worst: vpccni.Use.Addresses,
			})
		}
	}
	return supplies, nil
}

func takesSingles(g podGroup) bool {
	prefixes, _ := g.takes(0, vpccni.Use.Blocks)
	return prefixes == 0
}

// fragmentation explains a subnet that has most of its free addresses outside whole prefixes.
func fragmentation(room vpccni.Room) string {
	if room.Addresses < 2*vpccni.PrefixSize*max(room.Prefixes, 1) {
		return ""
	}
	return fmt.Sprintf("%d addresses are free there, but a prefix needs a whole /28, so ", room.Addresses)
}

// readRooms returns what is free in each subnet. It leaves out one that is missing, or whose range is not known.
func (c *checker) readRooms(ctx context.Context, n *podNetwork, subnets []string) (map[string]vpccni.Room, error) {
	rooms, existing := map[string]vpccni.Room{}, map[string]string{}
	for _, subnet := range subnets {
		made, isOwn := c.template.resources[subnet]
		if id := n.physicalIDs[subnet]; id != "" || !isOwn {
			existing[cmp.Or(id, subnet)] = subnet
		} else if block, err := netip.ParsePrefix(literal(made.Properties["CidrBlock"])); err == nil {
			rooms[subnet] = vpccni.RoomIn(block, nil)
		}
	}
	if len(existing) == 0 {
		return rooms, nil
	}
	found, err := describeSubnets(ctx, c.ec2, awsapi.Filter("subnet-id", slices.Sorted(maps.Keys(existing))...))
	for _, subnet := range found {
		id := aws.ToString(subnet.SubnetId)
		if block, err := netip.ParsePrefix(aws.ToString(subnet.CidrBlock)); err == nil {
			// EC2's count includes other accounts' interfaces in a shared subnet, which it does not list.
			free := int(aws.ToInt32(subnet.AvailableIpAddressCount))
			prefixes := vpccni.RoomIn(block, takenIn(id, n.interfaces)).Prefixes
			rooms[existing[id]] = vpccni.Room{Prefixes: min(prefixes, free/vpccni.PrefixSize), Addresses: free}
		}
	}
	return rooms, err
}

// takenIn lists the addresses and prefixes that interfaces have in a subnet.
func takenIn(subnet string, interfaces []types.NetworkInterface) (taken []netip.Prefix) {
	add := func(text string) {
		if block, err := netip.ParsePrefix(text); err == nil {
			taken = append(taken, block)
		}
	}
	for _, eni := range interfaces {
		if aws.ToString(eni.SubnetId) != subnet {
			continue
		}
		for _, address := range eni.PrivateIpAddresses {
			add(aws.ToString(address.PrivateIpAddress) + "/32")
		}
		for _, prefix := range eni.Ipv4Prefixes {
			add(aws.ToString(prefix.Ipv4Prefix))
		}
	}
	return taken
}

// quotaSupplies returns the network interfaces that the account may still make in each of the groups' zones.
func (c *checker) quotaSupplies(ctx context.Context, n *podNetwork) (supplies []supply) {
	quota, err := c.readQuota(ctx, "vpc", interfaceQuota)
	if err != nil {
		c.warn("could not check the quota of network interfaces: %s", awsapi.Brief(err))
		return nil
	}
	var zones []string
	for _, g := range n.after {
		zones = slices.AppendSeq(zones, maps.Keys(g.spread))
	}
	used := map[string]int{}
	for _, eni := range n.interfaces {
		used[aws.ToString(eni.AvailabilityZone)]++
	}
	interfaces := func(use vpccni.Use) int { return use.Interfaces }
	for _, zone := range distinct(zones) {
		if used[zone] > quota { // AWS evidently enforces another quota than it reports
			continue
		}
		supplies = append(supplies, supply{
			name: fmt.Sprintf("the quota of %d for %s", quota, zone), unit: "interfaces", free: quota - used[zone],
			remedy: "raise the VPC's quota " + interfaceQuota + " in Service Quotas",
			serves: func(g podGroup) bool { return g.spread[zone] != nil }, best: interfaces, worst: interfaces,
		})
	}
	return supplies
}
