package preflight

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"kube-aws/core/shared/vpccni"
	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
)

// podGroup is a group whose nodes take addresses of the VPC for their pods, on one side of a deployment.
type podGroup struct {
	stack.Group
	settings         vpccni.Settings
	minSize, maxSize int
	// spread has logical ids, or the ids of existing subnets.
	spread        vpccni.Spread
	instanceTypes []string
	// limits lacks the types that the region does not offer.
	limits map[string]vpccni.Limits
}

// podGroups are by name.
type podGroups map[string]podGroup

func (all podGroups) sorted() []podGroup {
	byName := func(a, b podGroup) int { return cmp.Compare(a.Name, b.Name) }
	return slices.SortedFunc(maps.Values(all), byName)
}

// podGroups returns none unless the plugin is amazon-vpc. Their limits are yet to be read.
func (all resources) podGroups(meta *stack.Metadata) podGroups {
	groups := podGroups{}
	if meta == nil || meta.AmazonVPC == nil {
		return groups
	}
	purchases := all.purchases(meta, nil)
	for _, described := range meta.Groups {
		properties := all[described.Resource].Properties
		g := podGroup{
			Group: described, settings: meta.AmazonVPC.Settings(), spread: vpccni.Spread{},
			instanceTypes: purchases[described.Name].instanceTypes, limits: map[string]vpccni.Limits{},
		}
		g.minSize, _ = cfn.Int(properties["MinSize"])
		g.maxSize, _ = cfn.Int(properties["MaxSize"])
		for _, subnet := range cfn.IDs(properties["VPCZoneIdentifier"]) {
			zone := cmp.Or(meta.ExistingSubnets[subnet], literal(all[subnet].Properties["AvailabilityZone"]))
			g.spread.Add(zone, cmp.Or(meta.AmazonVPC.PodSubnets[zone], subnet))
		}
		if g.Role != stack.Etcd && g.maxSize > 0 && len(g.spread) > 0 {
			groups[g.Name] = g
		}
	}
	return groups
}

// readLimits fills in the limits of the groups' instance types.
func (c *checker) readLimits(ctx context.Context, groups []podGroup) error {
	var names []string
	for _, g := range groups {
		names = append(names, g.instanceTypes...)
	}
	infos, err := describeInstanceTypes(ctx, c.ec2, distinct(names))
	for _, info := range infos {
		for _, g := range groups {
			if name := string(info.InstanceType); slices.Contains(g.instanceTypes, name) && info.NetworkInfo != nil {
				g.limits[name] = limitsOf(info)
			}
		}
	}
	return err
}

// limitsOf needs the type's NetworkInfo.
func limitsOf(info types.InstanceTypeInfo) vpccni.Limits {
	network := info.NetworkInfo
	limits := vpccni.Limits{
		Interfaces:            int(aws.ToInt32(network.MaximumNetworkInterfaces)),
		AddressesPerInterface: int(aws.ToInt32(network.Ipv4AddressesPerInterface)),
		Nitro:                 info.Hypervisor == types.InstanceTypeHypervisorNitro || aws.ToBool(info.BareMetal),
	}
	for _, card := range network.NetworkCards {
		if aws.ToInt32(card.NetworkCardIndex) == aws.ToInt32(network.DefaultNetworkCardIndex) {
			limits.Interfaces = int(aws.ToInt32(card.MaximumNetworkInterfaces))
		}
	}
	if info.VCpuInfo != nil {
		limits.VCPUs = int(aws.ToInt32(info.VCpuInfo.DefaultVCpus))
	}
	return limits
}

func (g podGroup) hostPods() int {
	if g.Role == stack.Controller {
		return vpccni.ControllerHostPods
	}
	return vpccni.WorkerHostPods
}

// takes returns the least and the most that a node with so many pods takes, among the group's instance types.
func (g podGroup) takes(pods int, amount func(vpccni.Use) int) (least, most int) {
	var amounts []int
	for _, limits := range g.limits {
		maxPods := cmp.Or(g.MaxPods, g.settings.MaxPods(limits, g.hostPods()))
		amounts = append(amounts, amount(g.settings.Takes(limits, pods, maxPods)))
	}
	if amounts == nil {
		return 0, 0
	}
	return slices.Min(amounts), slices.Max(amounts)
}

// launchesLike reports whether the group's nodes are of the same kind as another's.
func (g podGroup) launchesLike(other podGroup) bool {
	return g.settings == other.settings && g.MaxPods == other.MaxPods &&
		slices.Equal(g.instanceTypes, other.instanceTypes)
}

// takesLike reports whether the group can take just what another can, and from the same subnets.
func (g podGroup) takesLike(other podGroup) bool {
	return g.launchesLike(other) && g.minSize == other.minSize && g.maxSize == other.maxSize &&
		maps.EqualFunc(g.spread, other.spread, slices.Equal)
}
