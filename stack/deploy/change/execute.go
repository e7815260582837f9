package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"kube-aws/core/shared/words"
	"kube-aws/stack/deploy"
	"kube-aws/stack/deploy/etcd"
	"kube-aws/stack/deploy/internal/awsapi"
	"kube-aws/stack/deploy/internal/stacks"
	"kube-aws/stack/plan"
)

// Execute starts the staged change set, if the guard allows it and the stack is as the plan found it.
func (ch *Change) Execute(ctx context.Context) (*deploy.Operation, error) {
	if ch.Plan.Refused() || ch.changeSet == nil {
		return nil, errRefused
	}
	if err := ch.followScaleIn(ctx); err != nil {
		return nil, err
	}
	c, set := ch.client, ch.changeSet
	groups := ch.meta.Groups
	if ch.stack != nil {
		groups = slices.Concat(groups, ch.stack.Metadata.Groups)
	}
	// The newest event is noted first, so that the operation is seen from its beginning.
	operation, err := c.Expect(ctx, set.StackID, groups)
	if err == nil {
		err = ch.prepare(ctx)
	}
	if err == nil {
		err = ch.record(ctx)
	}
	if err == nil {
		err = executeChangeSet(ctx, c, set, operation)
	}
	if err == nil || errors.Is(err, deploy.ErrDetached) {
		ch.changeSet, ch.executed = nil, cmp.Or(ch.follows, set.Name)
		return operation, err
	}
	if len(ch.Plan.RemovedSubnets) > 0 {
		if _, restoreErr := c.Stacks.RestorePolicy(context.WithoutCancel(ctx), set.StackID); restoreErr != nil {
			c.Log.Warnf("the stack policy may still let subnets be deleted, "+
				"until the next `kube-aws update stack`: %s", awsapi.Brief(restoreErr))
		}
	}
	return nil, err
}

func executeChangeSet(ctx context.Context, c *deploy.Client, set *stacks.ChangeSet, operation *deploy.Operation) error {
	cfn := c.Stacks.API
	return operation.Start(func(token *string) error {
		_, err := cfn.ExecuteChangeSet(ctx, &cloudformation.ExecuteChangeSetInput{
			StackName: &set.StackID, ChangeSetName: &set.ID,
			ClientRequestToken: token, DisableRollback: aws.Bool(false),
		})
		if awsapi.Is(err, "InvalidChangeSetStatus") || awsapi.NotFound(err) {
			return fmt.Errorf("%w (%s)", deploy.ErrOvertaken, awsapi.Brief(err))
		}
		return err
	}, func() (bool, error) {
		// An executed change set leaves the stack's list, and is found by its id alone.
		described, err := cfn.DescribeChangeSet(ctx, &cloudformation.DescribeChangeSetInput{ChangeSetName: &set.ID})
		if err != nil {
			return false, awsapi.IgnoreNotFound(err)
		}
		return strings.HasPrefix(string(described.ExecutionStatus), "EXECUTE_"), nil
	})
}

// prepareCreate protects the empty stack if CloudFormation lets it. If not, Operation.Wait does so later.
func prepareCreate(ctx context.Context, c *deploy.Client, id string) error {
	if status, err := c.Stacks.Status(ctx, id); err != nil {
		return err
	} else if status != string(types.StackStatusReviewInProgress) {
		return deploy.ErrOvertaken
	}
	_, _ = c.Stacks.RestorePolicy(ctx, id)
	_ = c.Stacks.SetTerminationProtection(ctx, id, true)
	return nil
}

// prepare does all that must come right before the change set is executed.
func (ch *Change) prepare(ctx context.Context) error {
	if ch.stack == nil {
		return prepareCreate(ctx, ch.client, ch.changeSet.StackID)
	}
	if err := ch.client.CheckUnchanged(ctx, ch.stack); err != nil {
		return err
	}
	if err := ch.restoreMissing(ctx); err != nil {
		return err
	}
	if err := etcd.CheckQuorumOfRoll(ctx, ch.stack, ch.request.Roll); err != nil {
		return err
	}
	if err := ch.rewriteSecrets(ctx); err != nil {
		return err
	}
	if ch.Plan.NeedsSnapshot() && !ch.request.SkipSnapshot {
		if err := takeSnapshot(ctx, ch.client, ch.stack); err != nil {
			return err
		}
		if err := ch.client.CheckUnchanged(ctx, ch.stack); err != nil {
			return err
		}
	}
	return ch.prepareRemovals(ctx)
}

// prepareRemovals lets CloudFormation delete the subnets and security groups that the update drops.
func (ch *Change) prepareRemovals(ctx context.Context) error {
	if slices.ContainsFunc(ch.Plan.Resources, func(r plan.Resource) bool {
		return r.Action != plan.Create && r.Action != plan.Update && deploy.HeldByInterfaces(r.Type)
	}) {
		ch.client.ClearLeaks(ctx)
	}
	if len(ch.Plan.RemovedSubnets) == 0 {
		return nil
	}
	return allowSubnetRemoval(ctx, ch.client, ch.stack, ch.Plan.RemovedSubnets)
}

func takeSnapshot(ctx context.Context, c *deploy.Client, s *deploy.Stack) error {
	name, err := etcd.TakeSnapshot(ctx, c, s)
	switch {
	case errors.Is(err, etcd.ErrNeverRan):
		c.Log.Warnf("going on without a snapshot: %v", err)
	case err != nil:
		return fmt.Errorf("the update did not start, because etcd took no snapshot "+
			"(pass --skip-snapshot to update without one):\n%w", err)
	default:
		c.Log.Notef("Saved snapshot %s", name)
	}
	return nil
}

func allowSubnetRemoval(ctx context.Context, c *deploy.Client, s *deploy.Stack, removed []string) error {
	resources, err := c.Stacks.Resources(ctx, s.ID)
	if err != nil {
		return err
	}
	keep := slices.DeleteFunc(slices.Sorted(maps.Keys(resources)), func(id string) bool {
		isSubnet := aws.ToString(resources[id].ResourceType) == "AWS::EC2::Subnet"
		return !isSubnet || slices.Contains(removed, id)
	})
	c.Log.Notef("Changing the stack policy so that this update, and no later one, may remove %s", words.Commas(removed))
	return c.Stacks.LiftPolicy(ctx, s.ID, keep)
}

// Shrink brings oversized groups down to their count, for a stack with nothing to change.
func (ch *Change) Shrink(ctx context.Context) error {
	if err := ch.client.CheckUnchanged(ctx, ch.stack); err != nil {
		return err
	}
	return ch.client.Shrink(ctx, ch.Groups)
}

// AwaitNodes waits until the stack's leaving nodes have gone and their pods are back. It fails if one is blocked.
func (ch *Change) AwaitNodes(ctx context.Context) error {
	return ch.client.AwaitNodes(ctx, ch.stack, ch.Groups)
}

// Maintain repairs a stack with nothing to change: it restores the stack's protection and missing assets,
// and encrypts what the last update did not get to.
func (ch *Change) Maintain(ctx context.Context) error {
	if err := ch.restoreMissing(ctx); err != nil {
		return err
	}
	return ch.client.EncryptStored(ctx, ch.stack)
}

func (ch *Change) restoreMissing(ctx context.Context) error {
	restored, err := ch.client.Protect(ctx, ch.stack)
	if err != nil {
		return err
	}
	if restored {
		ch.client.Log.Notef("Restored the stack policy, which was missing or incomplete")
	}
	return ch.upload(ctx)
}
