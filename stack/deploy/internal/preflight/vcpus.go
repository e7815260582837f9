package preflight

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"kube-aws/stack"
	"kube-aws/stack/deploy/internal/awsapi"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan"
)

// vcpuQuota is one of EC2's quotas. The zero value stands for a family that has none here.
type vcpuQuota struct{ code, name string }

// quotaOf finds the quota of an instance type by the letters that its name starts with.
func quotaOf(instanceType string, spot bool) vcpuQuota {
	for _, class := range []struct{ prefixes, name, onDemand, spot string }{
		{"mac", "", "", ""}, // these run on dedicated hosts
		{"dl", "DL", "L-6E869C2A", "L-85EED4F7"},
		{"hpc", "HPC", "L-F7808C92", ""},
		{"inf", "Inf", "L-1945791B", "L-B5D1601B"},
		{"trn", "Trn", "L-2C3B7624", "L-6B0D517C"},
		{"f", "F", "L-74FC7D96", "L-88CF9481"},
		{"g vt", "G and VT", "L-DB2E81BA", "L-3819A6DF"},
		{"p", "P", "L-417A185B", "L-7212CCBC"},
		{"u", "High Memory", "L-43DA4232", ""},
		{"x", "X", "L-7295265B", "L-E3A00192"},
		{"a c d h i m r t z", "Standard", "L-1216C47A", "L-34B43A08"},
	} {
		starts := func(prefix string) bool { return strings.HasPrefix(instanceType, prefix) }
		switch {
		case !slices.ContainsFunc(strings.Fields(class.prefixes), starts):
			continue
		case spot && class.spot != "":
			return vcpuQuota{class.spot, class.name + " Spot"}
		case !spot && class.onDemand != "":
			return vcpuQuota{class.onDemand, class.name + " On-Demand"}
		}
		break
	}
	return vcpuQuota{}
}

// purchase is how a group buys its instances.
type purchase struct {
	// instanceTypes are in order of preference.
	instanceTypes []string
	// spotShare is the part of the group that is spot, from 0 to 1.
	spotShare float64
}

func (all resources) purchases(meta *stack.Metadata, sizes map[string]int) map[string]purchase {
	found := map[string]purchase{}
	for _, group := range meta.Groups {
		launch := cfn.At(all[group.LaunchTemplate].Properties, "LaunchTemplateData")
		mixed := all[group.Resource].Properties["MixedInstancesPolicy"]
		var p purchase
		for _, override := range cfn.List(cfn.At(mixed, "LaunchTemplate", "Overrides")) {
			p.instanceTypes = append(p.instanceTypes, literals(override, "InstanceType")...)
		}
		if p.instanceTypes == nil {
			p.instanceTypes = literals(launch, "InstanceType")
		}
		if literal(cfn.At(launch, "InstanceMarketOptions", "MarketType")) == "spot" {
			p.spotShare = 1
		}
		distribution := cfn.At(mixed, "InstancesDistribution")
		if percent, set := cfn.Int(cfn.At(distribution, "OnDemandPercentageAboveBaseCapacity")); set {
			base, _ := cfn.Int(cfn.At(distribution, "OnDemandBaseCapacity"))
			size := max(sizes[group.Name], 1)
			p.spotShare = float64(max(size-base, 0)*(100-percent)) / float64(100*size)
		}
		if p.instanceTypes != nil {
			found[group.Name] = p
		}
	}
	return found
}

// uses returns what each group's nodes use of each quota, on average. A mixed group
// counts under its first type's quotas, with the largest of its types there.
func uses(purchases map[string]purchase, vcpus map[string]int) map[vcpuQuota]map[string]float64 {
	all := map[vcpuQuota]map[string]float64{}
	for group, p := range purchases {
		for spot, share := range map[bool]float64{true: p.spotShare, false: 1 - p.spotShare} {
			quota := quotaOf(p.instanceTypes[0], spot)
			if share == 0 || quota.code == "" {
				continue
			}
			if all[quota] == nil {
				all[quota] = map[string]float64{}
			}
			for _, instanceType := range p.instanceTypes {
				if quotaOf(instanceType, spot) == quota {
					all[quota][group] = max(all[quota][group], share*float64(vcpus[instanceType]))
				}
			}
		}
	}
	return all
}

func (c *checker) vcpuLimits(ctx context.Context, r Roll) ([]plan.Limit, error) {
	instances, err := runningInstances(ctx, c.ec2)
	if err != nil {
		return nil, err
	}
	leaving := slices.Concat(slices.Collect(maps.Values(r.Leaving))...)
	instances = slices.DeleteFunc(instances, func(instance types.Instance) bool {
		return slices.Contains(leaving, aws.ToString(instance.InstanceId))
	})
	deployed := c.template.deployed.purchases(c.Deployed.Metadata, r.Sizes)
	wanted := c.template.resources.purchases(c.Metadata, r.Sizes)
	var kinds []string
	for _, p := range slices.AppendSeq(slices.Collect(maps.Values(deployed)), maps.Values(wanted)) {
		kinds = append(kinds, p.instanceTypes...)
	}
	for _, instance := range instances {
		kinds = append(kinds, string(instance.InstanceType))
	}
	infos, err := describeInstanceTypes(ctx, c.ec2, distinct(kinds))
	if err != nil {
		return nil, err
	}
	vcpus, used := map[string]int{}, map[vcpuQuota]int{}
	for _, info := range infos {
		if info.VCpuInfo != nil {
			vcpus[string(info.InstanceType)] = int(aws.ToInt32(info.VCpuInfo.DefaultVCpus))
		}
	}
	for _, instance := range instances {
		kind := string(instance.InstanceType)
		used[quotaOf(kind, instance.InstanceLifecycle == types.InstanceLifecycleTypeSpot)] += vcpus[kind]
	}
	return c.readQuotas(ctx, used, uses(deployed, vcpus), uses(wanted, vcpus))
}

// readQuotas also returns the limits that it read before a failure.
func (c *checker) readQuotas(ctx context.Context, used map[vcpuQuota]int,
	before, after map[vcpuQuota]map[string]float64,
) (limits []plan.Limit, err error) {
	byCode := func(a, b vcpuQuota) int { return strings.Compare(a.code, b.code) }
	for _, quota := range slices.SortedFunc(maps.Keys(after), byCode) {
		most, err := c.readQuota(ctx, "ec2", quota.code)
		if err != nil {
			return limits, err
		}
		if used[quota] > most { // AWS evidently enforces another quota than it reports
			c.warn("this account runs %d vCPUs of %s instances against a quota of %d, so batches are not fitted to it",
				used[quota], quota.name, most)
			continue
		}
		limits = append(limits, plan.Limit{
			Name: fmt.Sprintf("the quota of %d for %s instances", most, quota.name), Unit: "vCPUs",
			Free: most - used[quota], Before: before[quota], After: after[quota],
			Remedy: fmt.Sprintf("raise EC2's quota %s in Service Quotas", quota.code),
		})
	}
	return limits, nil
}

// runningInstances lists the region's instances that count against a vCPU quota, whoever launched them.
func runningInstances(ctx context.Context, client *ec2.Client) ([]types.Instance, error) {
	all, err := awsapi.RunningInstances(ctx, client)
	return slices.DeleteFunc(all, func(instance types.Instance) bool {
		onHost := instance.Placement != nil && instance.Placement.Tenancy == types.TenancyHost
		return onHost || instance.InstanceLifecycle == types.InstanceLifecycleTypeCapacityBlock
	}), err
}
