package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"kube-aws/stack"
	"kube-aws/stack/deploy/internal/awsapi"
)

// Group is an Auto Scaling group as it runs.
type Group struct {
	stack.Group
	Min, Max, Desired int
	// InService counts instances, and Current those of them that run the group's present launch template.
	InService, Current int

	Live types.AutoScalingGroup
	// Behind means that the group itself has yet to get the stack's launch template. Only nodes.TakeSurvey sets it.
	Behind bool
}

// Groups reads those of the stack's groups that exist, in the order in which they roll.
func (c *Client) Groups(ctx context.Context, s *Stack) ([]Group, error) {
	resources, err := c.Stacks.Resources(ctx, s.ID)
	if err != nil {
		return nil, err
	}
	var groups []Group
	for _, group := range s.Metadata.Groups {
		if name := resources[group.Resource].PhysicalResourceId; aws.ToString(name) != "" {
			groups = append(groups, Group{Group: group, Live: types.AutoScalingGroup{AutoScalingGroupName: name}})
		}
	}
	return c.rereadAll(ctx, groups)
}

// rereadAll refreshes groups from Auto Scaling, and leaves out those that are gone.
func (c *Client) rereadAll(ctx context.Context, known []Group) ([]Group, error) {
	byName := map[string]types.AutoScalingGroup{}
	for batch := range slices.Chunk(known, 50) {
		request := &autoscaling.DescribeAutoScalingGroupsInput{}
		for _, group := range batch {
			request.AutoScalingGroupNames = append(request.AutoScalingGroupNames, *group.Live.AutoScalingGroupName)
		}
		pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(c.AutoScaling(), request)
		found, err := awsapi.All(ctx, pages, groupsOfPage)
		if err != nil {
			return nil, fmt.Errorf("could not read the Auto Scaling groups: %w", err)
		}
		for _, live := range found {
			byName[aws.ToString(live.AutoScalingGroupName)] = live
		}
	}
	var groups []Group
	for _, group := range known {
		if live, ok := byName[*group.Live.AutoScalingGroupName]; ok {
			groups = append(groups, newGroup(group.Group, live))
		}
	}
	return groups, nil
}

func groupsOfPage(page *autoscaling.DescribeAutoScalingGroupsOutput) []types.AutoScalingGroup {
	return page.AutoScalingGroups
}

// AutoScaling returns a client for Auto Scaling.
func (c *Client) AutoScaling() *autoscaling.Client {
	return autoscaling.NewFromConfig(c.AWS.Config)
}

func newGroup(declared stack.Group, live types.AutoScalingGroup) Group {
	group := Group{
		Group: declared, Live: live,
		Min: int(aws.ToInt32(live.MinSize)), Max: int(aws.ToInt32(live.MaxSize)),
		Desired: int(aws.ToInt32(live.DesiredCapacity)),
	}
	for _, instance := range live.Instances {
		if !strings.HasPrefix(string(instance.LifecycleState), "InService") {
			continue
		}
		group.InService++
		if group.IsCurrent(instance) {
			group.Current++
		}
	}
	return group
}

// IsCurrent reports whether an instance runs the group's present launch template.
func (g Group) IsCurrent(instance types.Instance) bool {
	have, want := instance.LaunchTemplate, g.LaunchTemplate()
	return !g.Behind && have != nil && aws.ToString(have.Version) == aws.ToString(want.Version) &&
		aws.ToString(have.LaunchTemplateId) == aws.ToString(want.LaunchTemplateId)
}

// LaunchTemplate returns the version that the group launches. It is never nil.
func (g Group) LaunchTemplate() *types.LaunchTemplateSpecification {
	spec := g.Live.LaunchTemplate
	if mixed := g.Live.MixedInstancesPolicy; mixed != nil && mixed.LaunchTemplate != nil {
		spec = mixed.LaunchTemplate.LaunchTemplateSpecification
	}
	if spec == nil {
		return &types.LaunchTemplateSpecification{}
	}
	return spec
}

// Oversized reports whether the group has a count and runs more than that. CloudFormation alone never shrinks a group:
// the template sets no DesiredCapacity, because that would reset an autoscaler's.
func (g Group) Oversized() bool { return g.FixedSize && g.Desired > g.Min }

// GroupNamed reads one of the stack's groups.
func (c *Client) GroupNamed(ctx context.Context, s *Stack, name string) (Group, error) {
	groups, err := c.Groups(ctx, s)
	if i := slices.IndexFunc(groups, func(g Group) bool { return g.Name == name }); i >= 0 {
		return groups[i], nil
	}
	return Group{}, cmp.Or(err, fmt.Errorf("the Auto Scaling group of %s is gone", name))
}

// RereadGroup refreshes a group. It costs one call, where Groups costs several.
func (c *Client) RereadGroup(ctx context.Context, g Group) (Group, error) {
	groups, err := c.rereadAll(ctx, []Group{g})
	if len(groups) == 0 {
		return Group{}, cmp.Or(err, fmt.Errorf("the Auto Scaling group of %s is gone", g.Name))
	}
	return groups[0], nil
}

// InstanceIDs lists all of the group's instances.
func (g Group) InstanceIDs() (ids []string) {
	for _, instance := range g.Live.Instances {
		ids = append(ids, aws.ToString(instance.InstanceId))
	}
	return ids
}

// State returns an instance's lifecycle state, or "" if the group does not have it.
func (g Group) State(id string) string {
	if i := slices.Index(g.InstanceIDs(), id); i >= 0 {
		return string(g.Live.Instances[i].LifecycleState)
	}
	return ""
}

// Leaving lists the instances that are being terminated.
func (g Group) Leaving() []string { return g.instances(true) }

// Staying lists the group's other instances.
func (g Group) Staying() []string { return g.instances(false) }

func (g Group) instances(leaving bool) (ids []string) {
	for _, instance := range g.Live.Instances {
		if isLeaving(instance) == leaving {
			ids = append(ids, aws.ToString(instance.InstanceId))
		}
	}
	return ids
}

func isLeaving(instance types.Instance) bool {
	return strings.HasPrefix(string(instance.LifecycleState), "Terminat")
}

// LosesOldNodes reports whether outdated instances are leaving, as at the end of a roll and unlike in a scale-in.
func (g Group) LosesOldNodes() bool {
	return slices.ContainsFunc(g.Live.Instances, func(i types.Instance) bool { return isLeaving(i) && !g.IsCurrent(i) })
}

// scalesIn reports whether Auto Scaling has yet to act on a smaller size, which takes it some seconds.
func (g Group) scalesIn() bool {
	return g.InService > g.Desired && slices.ContainsFunc(g.Live.Instances, func(i types.Instance) bool {
		return i.LifecycleState == types.LifecycleStateInService && !aws.ToBool(i.ProtectedFromScaleIn)
	})
}

// InServiceIDs lists the instances that are in service.
func (g Group) InServiceIDs() (ids []string) {
	for _, instance := range g.Live.Instances {
		if instance.LifecycleState == types.LifecycleStateInService {
			ids = append(ids, aws.ToString(instance.InstanceId))
		}
	}
	return ids
}

// Watched reports whether controllers report on the group, which those of an older render do not.
func (g Group) Watched() bool {
	return slices.ContainsFunc(g.Live.Tags, func(tag types.TagDescription) bool {
		return aws.ToString(tag.Key) == stack.HealingTag
	})
}

// Resize sets a group's desired capacity. The group's hooks drain the nodes that go.
func (c *Client) Resize(ctx context.Context, g Group, size int) error {
	_, err := c.AutoScaling().SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{
		AutoScalingGroupName: g.Live.AutoScalingGroupName, DesiredCapacity: new(int32(size)),
	})
	return err
}
