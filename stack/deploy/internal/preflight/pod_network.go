package preflight

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"kube-aws/core/shared/vpccni"
	"kube-aws/stack/deploy/internal/awsapi"
	"kube-aws/stack/plan"
)

// podNetwork is what the nodes of amazon-vpc have now, and what is left for more.
type podNetwork struct {
	before, after podGroups
	// physicalIDs and nodes are those of the Subject.
	physicalIDs map[string]string
	nodes       map[string][]string
	// interfaces are all of the account's in the region.
	interfaces []types.NetworkInterface
	// pods is how many pods each group's nodes hold addresses for, on average.
	pods     map[string]int
	supplies []supply
}

func (c *checker) newPodNetwork() *podNetwork {
	return &podNetwork{
		before: c.template.deployed.podGroups(c.Deployed.Metadata), after: c.template.resources.podGroups(c.Metadata),
	}
}

// survey fills in all but the groups, which come from the templates.
func (c *checker) survey(ctx context.Context, n *podNetwork) (err error) {
	if c.template.deployed != nil {
		if n.physicalIDs, err = c.PhysicalIDs(ctx); err != nil {
			return err
		}
		if n.nodes, err = c.Nodes(ctx); err != nil {
			return err
		}
	}
	if n.interfaces, err = awsapi.NetworkInterfaces(ctx, c.ec2); err != nil {
		return err
	}
	n.readHoldings()
	n.supplies, err = c.subnetSupplies(ctx, n)
	n.supplies = append(n.supplies, c.quotaSupplies(ctx, n)...)
	return err
}

// readHoldings counts the nodes' pods by their addresses. It also notes the subnets that those are from, since a node
// keeps what it has when podSubnets changes.
func (n *podNetwork) readHoldings() {
	groupOf, logicalIDs, held := map[string]string{}, map[string]string{}, map[string]int{}
	for name := range n.before {
		for _, node := range n.nodes[name] {
			groupOf[node] = name
		}
	}
	for logicalID, id := range n.physicalIDs {
		logicalIDs[id] = logicalID
	}
	for _, eni := range n.interfaces {
		addresses := max(len(eni.PrivateIpAddresses)-1, 0) + len(eni.Ipv4Prefixes)*vpccni.PrefixSize
		if name := groupOf[instanceOf(eni)]; name != "" && addresses > 0 {
			held[name] += addresses
			subnet := aws.ToString(eni.SubnetId)
			n.before[name].spread.Add(aws.ToString(eni.AvailabilityZone), cmp.Or(logicalIDs[subnet], subnet))
		}
	}
	n.pods = map[string]int{}
	for name := range n.after {
		n.pods[name] = n.before[name].settings.PodsBehind(vpccni.DivideUp(held[name], max(len(n.nodes[name]), 1)))
	}
}

// instanceOf returns "" for an interface that no instance has.
func instanceOf(eni types.NetworkInterface) string {
	if eni.Attachment == nil {
		return ""
	}
	return aws.ToString(eni.Attachment.InstanceId)
}

// podLimits returns what limits a roll with amazon-vpc. A new node takes over an old one's pods, and so counts as
// taking what that holds. A node that is leaving keeps its addresses until it is gone.
func (c *checker) podLimits(ctx context.Context) (limits []plan.Limit, err error) {
	n := c.newPodNetwork()
	if len(n.after) == 0 {
		return nil, nil
	}
	if err := c.readLimits(ctx, slices.Concat(n.before.sorted(), n.after.sorted())); err != nil {
		return nil, err
	}
	err = c.survey(ctx, n)
	for _, s := range n.supplies {
		limit := plan.Limit{Name: s.name, Unit: s.unit, Free: s.free, Remedy: s.remedy}
		limit.Before, limit.ZonesBefore = n.usual(s, n.before)
		limit.After, limit.ZonesAfter = n.usual(s, n.after)
		limits = append(limits, limit)
	}
	return limits, err
}

// usual returns what a node of each group uses of a supply with today's pods, and how many zones the group has.
func (n *podNetwork) usual(s supply, groups podGroups) (each map[string]float64, zones map[string]int) {
	each, zones = map[string]float64{}, map[string]int{}
	for name, g := range groups {
		if s.serves(g) {
			_, most := g.takes(n.pods[name], s.worst)
			each[name], zones[name] = float64(most), len(g.spread)
		}
	}
	return each, zones
}
