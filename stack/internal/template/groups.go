package template

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/awslabs/goformation/v7/cloudformation/autoscaling"
	"github.com/awslabs/goformation/v7/cloudformation/policies"
	"github.com/awslabs/goformation/v7/cloudformation/tags"

	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/internal/fn"
	"kube-aws/stack/internal/group"
)

const (
	// pauseWithoutSignal is how long a batch is given when nobody waits for its signal.
	pauseWithoutSignal = 5 * time.Minute
	maxGroupTags       = 50
)

// addGroups chains the groups with DependsOn, which is what orders a roll.
func (b *builder) addGroups() {
	predecessor := b.vpcEndpointIDs()
	for i, g := range b.groups {
		b.begin(g.Name)
		if g.Role == stack.Etcd {
			b.addEtcdState(g)
		}
		b.addLaunchTemplate(g, b.meta.Groups[i])
		b.addGroup(g, b.meta.Groups[i], predecessor)
		if g.Role != stack.Worker || !b.cluster.Worker.RollsTogether() {
			predecessor = []string{g.Resource()}
		}
		if g.Role == stack.Controller {
			b.addAddons()
			predecessor = append(predecessor, addonsApplied)
		}
	}
	b.addLastWait()
}

func (b *builder) addGroup(g group.Group, described stack.Group, after []string) {
	size := config.AutoScalingGroup{MinSize: 1, MaxSize: 1}
	if g.Nodes != nil {
		size = g.Nodes.AutoScalingGroup
	}
	asg := &autoscaling.AutoScalingGroup{
		MinSize: strconv.Itoa(size.MinSize), MaxSize: strconv.Itoa(size.MaxSize),
		LaunchTemplate: &autoscaling.AutoScalingGroup_LaunchTemplateSpecification{
			LaunchTemplateId: new(fn.Ref(described.LaunchTemplate)),
			Version:          fn.GetAtt(described.LaunchTemplate, "LatestVersionNumber"),
		},
		Tags: b.autoScalingTags(g),

		AWSCloudFormationUpdatePolicy: updatePolicy(g, size),
	}
	if g.Rolling.WaitForSignal && size.MinSize > 0 {
		asg.AWSCloudFormationCreationPolicy = &policies.CreationPolicy{
			ResourceSignal: &policies.ResourceSignal{
				Count: float64(size.MinSize), Timeout: isoDuration(g.CreateTimeout),
			},
		}
	}
	if g.Drains() {
		asg.LifecycleHookSpecificationList = drainHooks(g)
	}
	asg.AWSCloudFormationDependsOn = slices.Concat(after, b.place(asg, g))
	if g.Pool != nil {
		addPoolOptions(asg, g.Pool)
	}

	b.Add(g.Resource(), "No DesiredCapacity: an update must not reset the live size.", asg)
	b.addRollParameters(g, described)
	b.retainBlockedNodes(g)
	b.Output(described.NameOutput(), "The Auto Scaling group of "+g.Name, fn.Ref(g.Resource()))
}

// place puts a group on the network, and returns what must exist before its instances boot.
func (b *builder) place(asg *autoscaling.AutoScalingGroup, g group.Group) (needs []string) {
	if g.Role == stack.Etcd {
		// The launch template's interface decides the subnet.
		subnet := b.cluster.EtcdSubnet(g.Member)
		asg.AvailabilityZones = []string{b.zone(subnet)}
		// Resolvers remember a missing name for minutes, so all names precede the first member.
		for _, member := range b.groups {
			if g.Member == 0 && member.Role == stack.Etcd {
				needs = append(needs, member.ID+"Record")
			}
		}
		return append(needs, b.egressOf(subnet)...)
	}

	subnets := b.subnets(g.Subnets)
	for _, subnet := range subnets {
		asg.VPCZoneIdentifier = append(asg.VPCZoneIdentifier, subnetRef(subnet))
	}
	if g.Role == stack.Controller {
		asg.TargetGroupARNs = b.apiTargetGroups()
		needs = []string{internalAPI + "Listener", internalAPI + "Record", stack.AddonsResource}
		for _, f := range b.features {
			needs = append(needs, f.BeforeControllers...)
			if hasOwnPolicy(f, g) {
				needs = append(needs, ownPolicyID(f))
			}
		}
	}
	return append(needs, b.egressOf(subnets...)...)
}

func updatePolicy(g group.Group, size config.AutoScalingGroup) *policies.UpdatePolicy {
	rolling := &policies.AutoScalingRollingUpdate{
		MaxBatchSize:          float64(defaultBatch(g)),
		MinInstancesInService: float64(size.MinInstancesInService),
		WaitOnResourceSignals: g.Rolling.WaitForSignal,
		PauseTime:             isoDuration(g.Rolling.SignalTimeout),
		SuspendProcesses: []string{
			"HealthCheck", "ReplaceUnhealthy", "AZRebalance", "AlarmNotification", "ScheduledActions",
		},
	}
	if !g.Rolling.WaitForSignal {
		rolling.PauseTime = isoDuration(cmp.Or(g.Rolling.Pause, pauseWithoutSignal))
		if g.Rolling.NoPause && g.Rolling.Pause == 0 {
			rolling.PauseTime = "PT0S"
		}
	}
	return &policies.UpdatePolicy{AutoScalingRollingUpdate: rolling}
}

func addPoolOptions(asg *autoscaling.AutoScalingGroup, pool *config.NodePool) {
	asg.TargetGroupARNs, asg.LoadBalancerNames = sorted(pool.TargetGroupARNs), sorted(pool.LoadBalancers)
	mixed := pool.MixedInstances
	if !mixed.Enabled {
		return
	}
	launch := &autoscaling.AutoScalingGroup_LaunchTemplate{LaunchTemplateSpecification: asg.LaunchTemplate}
	for _, instanceType := range mixed.InstanceTypes {
		override := autoscaling.AutoScalingGroup_LaunchTemplateOverrides{InstanceType: &instanceType}
		launch.Overrides = append(launch.Overrides, override)
	}
	asg.LaunchTemplate = nil
	asg.MixedInstancesPolicy = &autoscaling.AutoScalingGroup_MixedInstancesPolicy{
		LaunchTemplate: launch,
		InstancesDistribution: &autoscaling.AutoScalingGroup_InstancesDistribution{
			OnDemandAllocationStrategy:          optional(mixed.OnDemandAllocationStrategy),
			OnDemandBaseCapacity:                &mixed.OnDemandBaseCapacity,
			OnDemandPercentageAboveBaseCapacity: &mixed.OnDemandPercentageAboveBaseCapacity,
			SpotAllocationStrategy:              optional(mixed.SpotAllocationStrategy),
			SpotInstancePools:                   optional(mixed.SpotInstancePools),
			SpotMaxPrice:                        optional(cmp.Or(mixed.SpotMaxPrice, pool.SpotPrice)),
		},
	}
}

func (b *builder) groupTags(g group.Group) []tags.Tag {
	return []tags.Tag{
		{Key: stack.ClusterTag, Value: b.cluster.ClusterName},
		{Key: stack.RoleTag, Value: string(g.Role)},
		{Key: stack.GroupTag, Value: g.Name},
	}
}

func (b *builder) autoScalingTags(g group.Group) []autoscaling.AutoScalingGroup_TagProperty {
	var list []autoscaling.AutoScalingGroup_TagProperty
	add := func(propagate bool, all ...tags.Tag) {
		for _, tag := range all {
			list = append(list, autoscaling.AutoScalingGroup_TagProperty{
				Key: tag.Key, Value: tag.Value, PropagateAtLaunch: propagate,
			})
		}
	}
	add(true, b.groupTags(g)...)
	if g.Nodes != nil {
		add(true, b.ownedTag())
	}
	if isAutoscaled(g) {
		add(false, tagList(b.autoscalerTags(g))...)
	}
	var settings []tags.Tag
	for _, f := range b.features {
		if f.GroupTags != nil {
			settings = append(settings, f.GroupTags(g)...)
		}
	}
	// CloudFormation adds the stack's tags. Instances also get instanceTags and a Name, but not the settings.
	total := len(list) + len(b.cluster.StackTags) + max(len(g.InstanceTags)+1, len(settings))
	if total > maxGroupTags {
		b.errorf("%s would have %d tags and AWS allows %d; "+
			"use fewer stackTags, instanceTags or, with the autoscaler, labels and taints", g.Name, total, maxGroupTags)
	}
	add(false, settings...)
	return list
}

// autoscalerTags let cluster-autoscaler find a pool, and know its nodes while it has none.
func (b *builder) autoscalerTags(g group.Group) map[string]string {
	const prefix = "k8s.io/cluster-autoscaler/"
	found := map[string]string{
		prefix + "enabled":                                   "true",
		prefix + b.cluster.ClusterName:                       "owned",
		prefix + "node-template/resources/ephemeral-storage": strconv.Itoa(g.RootVolume.Size) + "Gi",
	}
	for key, value := range g.Labels() {
		found[prefix+"node-template/label/"+key] = value
	}
	for _, taint := range g.Taints() {
		found[prefix+"node-template/taint/"+taint.Key] = taint.Value + ":" + taint.Effect
	}
	for _, tag := range tagList(found) {
		if len(tag.Key) > 128 {
			b.errorf("%s: the autoscaler's tag %s is longer than the 128 characters that AWS allows; "+
				"shorten that label or taint", g.Name, tag.Key)
		}
	}
	return found
}

func isoDuration(d time.Duration) string {
	if d%time.Minute == 0 {
		return fmt.Sprintf("PT%dM", d/time.Minute)
	}
	return fmt.Sprintf("PT%dS", d/time.Second)
}
