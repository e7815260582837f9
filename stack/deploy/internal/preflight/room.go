package preflight

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"kube-aws/core/shared/words"
	"kube-aws/stack"
	"kube-aws/stack/deploy/internal/awsapi"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan"
)

// Roll is an update that replaces nodes.
type Roll struct {
	Subject
	// Sizes are the desired capacities of the running groups, by name.
	Sizes map[string]int
	// Leaving lists each group's instances that are on their way out. What they use counts as free.
	Leaving map[string][]string
}

// Room reads what limits a roll's extra instances. A figure that cannot be read is a warning, and no limit.
func Room(ctx context.Context, session *awsapi.Session, r Roll) (limits []plan.Limit, warnings []string, err error) {
	var quotas, subnets, pods []plan.Limit
	_, warnings, err = run(ctx, session, r.Subject, checks{
		"that the batches fit the vCPU quota": func(c *checker, ctx context.Context) (err error) {
			quotas, err = c.vcpuLimits(ctx, r)
			return err
		},
		"that the batches fit the subnets": func(c *checker, ctx context.Context) (err error) {
			subnets, err = c.subnetLimits(ctx, r)
			return err
		},
		"that the batches fit the addresses for pods": func(c *checker, ctx context.Context) (err error) {
			pods, err = c.podLimits(ctx)
			return err
		},
	})
	return slices.Concat(quotas, subnets, pods), warnings, err
}

// subnetsOf returns each group's subnets by name, sorted. A subnet that does not exist yet is "".
func (all resources) subnetsOf(meta *stack.Metadata, physicalIDs map[string]string) map[string][]string {
	subnets := map[string][]string{}
	for _, group := range meta.Groups {
		for _, subnet := range cfn.List(all[group.Resource].Properties["VPCZoneIdentifier"]) {
			id := literal(subnet)
			for _, reference := range cfn.References(subnet) {
				id = physicalIDs[reference.Resource]
			}
			subnets[group.Name] = distinct(append(subnets[group.Name], id))
		}
	}
	return subnets
}

// subnetLimits returns a limit for each group's set of subnets, and one for all subnets together.
// A single subnet has none, since Auto Scaling turns to another when one is full.
func (c *checker) subnetLimits(ctx context.Context, r Roll) ([]plan.Limit, error) {
	physicalIDs, err := r.PhysicalIDs(ctx)
	if err != nil {
		return nil, err
	}
	before := c.template.deployed.subnetsOf(c.Deployed.Metadata, physicalIDs)
	after := c.template.resources.subnetsOf(c.Metadata, physicalIDs)
	sets := slices.DeleteFunc(slices.Collect(maps.Values(after)), func(set []string) bool { return set[0] == "" })
	if len(sets) == 0 {
		return nil, nil
	}
	all := distinct(slices.Concat(sets...))
	free, err := freeAddresses(ctx, c.ec2, all)
	if err != nil {
		return nil, err
	}
	names := map[string]string{}
	for logicalID, name := range c.Metadata.Subnets {
		names[physicalIDs[logicalID]] = name
	}
	sets = append(sets, all)
	slices.SortFunc(sets, slices.Compare)
	var limits []plan.Limit
	for _, set := range slices.CompactFunc(sets, slices.Equal) {
		if slices.ContainsFunc(set, func(id string) bool { _, exists := free[id]; return !exists }) {
			continue // the check of the subnets reports it
		}
		limit := subnetUse(set, before, after)
		limit.Name = nameSubnets(set, names)
		for _, id := range set {
			limit.Free += free[id]
		}
		for group, share := range limit.Before {
			limit.Free += int(share * float64(len(r.Leaving[group])))
		}
		limits = append(limits, limit)
	}
	return limits, nil
}

// freeAddresses leaves out a subnet that does not exist.
func freeAddresses(ctx context.Context, client *ec2.Client, ids []string) (map[string]int, error) {
	found, err := describeSubnets(ctx, client, awsapi.Filter("subnet-id", ids...))
	free := map[string]int{}
	for _, subnet := range found {
		free[aws.ToString(subnet.SubnetId)] = int(aws.ToInt32(subnet.AvailableIpAddressCount))
	}
	return free, err
}

func nameSubnets(ids []string, names map[string]string) string {
	var shown []string
	for _, id := range ids {
		shown = append(shown, cmp.Or(names[id], id))
	}
	if len(shown) == 1 {
		return "the subnet " + shown[0]
	}
	return "the subnets " + words.Commas(distinct(shown))
}

// subnetUse returns a limit that holds for the groups that have no subnet outside the set.
func subnetUse(set []string, before, after map[string][]string) plan.Limit {
	limit := plan.Limit{
		Unit: "addresses", Before: map[string]float64{}, After: map[string]float64{},
		Remedy: "give the groups there another subnet",
	}
	// within is the part of a group's nodes that lies in the set.
	within := func(subnets []string) float64 {
		inside := slices.DeleteFunc(slices.Clone(subnets), func(id string) bool { return !slices.Contains(set, id) })
		return float64(len(inside)) / float64(max(len(subnets), 1))
	}
	for group, subnets := range after {
		if within(subnets) == 1 {
			limit.Before[group], limit.After[group] = within(before[group]), 1
		}
	}
	return limit
}
