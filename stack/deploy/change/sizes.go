package change

import (
	"context"
	"maps"

	"github.com/aws/aws-sdk-go-v2/aws"

	"kube-aws/stack/deploy"
	"kube-aws/stack/deploy/internal/preflight"
)

func liveSizes(groups []deploy.Group) map[string]int {
	sizes := map[string]int{}
	for _, group := range groups {
		sizes[group.Name] = group.Desired
	}
	return sizes
}

// addLiveSizes adds the groups' sizes to the plan and, unless the change set exists already, to the parameters.
func (ch *Change) addLiveSizes(ctx context.Context) error {
	sizes := liveSizes(ch.Groups)
	if ch.changeSet == nil {
		for _, group := range ch.meta.Groups {
			for _, name := range group.LiveParameters() {
				delete(ch.after.Parameters, name)
			}
		}
		maps.Copy(ch.after.Parameters, ch.Plan.SurgeParameters(sizes))
	}
	ch.Plan.AddSurge(ch.after.Parameters)
	ch.Plan.AddLiveSizes(sizes)
	if ch.changeSet != nil || !ch.Plan.ReplacesNodes() {
		return nil
	}
	return ch.fitBatches(ctx, sizes)
}

// fitBatches keeps the roll's extra instances within what the account has room for.
func (ch *Change) fitBatches(ctx context.Context, sizes map[string]int) error {
	subject := subjectOf(ch.client, ch.stack, ch.deployment())
	roll := preflight.Roll{Subject: subject, Sizes: sizes, Leaving: map[string][]string{}}
	for _, group := range ch.Groups {
		roll.Leaving[group.Name] = group.Leaving()
	}
	limits, warnings, err := preflight.Room(ctx, ch.client.AWS, roll)
	if err != nil {
		return err
	}
	ch.Plan.Warnings = append(ch.Plan.Warnings, warnings...)
	maps.Copy(ch.after.Parameters, ch.Plan.FitBatches(limits))
	return nil
}

// physicalIDs returns the ids of a stack's resources, by logical id.
func physicalIDs(ctx context.Context, c *deploy.Client, s *deploy.Stack) (map[string]string, error) {
	resources, err := c.Stacks.Resources(ctx, s.ID)
	ids := map[string]string{}
	for logicalID, resource := range resources {
		ids[logicalID] = aws.ToString(resource.PhysicalResourceId)
	}
	return ids, err
}
