package deploy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"kube-aws/core/shared/words"
	"kube-aws/stack/deploy/internal/lists"
)

// Remedy is the way out of a stack's failed or busy state.
type Remedy struct {
	// Explanation says what the state means, and Failed which resources are stuck, and why.
	Explanation string
	Failed      []string
	// Action says what Start would do. It is "" if there is nothing to do but, perhaps, wait.
	Action string

	client *Client
	stack  *Stack
	goal   types.StackStatus
	call   func(ctx context.Context, token *string) error
}

// Diagnose finds the Remedy for a stack. skip has the logical ids of failed resources that a continued rollback should
// pass over, or that a repeated delete should leave behind.
func (c *Client) Diagnose(ctx context.Context, s *Stack, skip []string) (*Remedy, error) {
	r := &Remedy{client: c, stack: s}
	stuck, err := r.findFailed(ctx)
	if err != nil {
		return nil, err
	}
	for _, id := range skip {
		if !slices.Contains(stuck, id) {
			return nil, fmt.Errorf("--skip %s: only a resource that holds up a rollback or a delete can be skipped; "+
				"in this stack (%s) those are: %s", id, s.Status, cmp.Or(words.Commas(stuck), "none"))
		}
	}
	if s.Status == string(types.StackStatusUpdateRollbackFailed) {
		skip = slices.Concat(skip, lists.Without(s.providersWithoutThumbprints(stuck), skip))
	}
	r.choose(skip)
	if len(skip) > 0 {
		r.Action += ", without " + words.Commas(skip)
	}
	return r, nil
}

func (r *Remedy) findFailed(ctx context.Context) (skippable []string, err error) {
	resources, err := r.client.Stacks.Resources(ctx, r.stack.ID)
	blocking := map[string]types.ResourceStatus{
		string(types.StackStatusUpdateRollbackFailed): types.ResourceStatusUpdateFailed,
		string(types.StackStatusDeleteFailed):         types.ResourceStatusDeleteFailed,
	}[r.stack.Status]
	for _, id := range slices.Sorted(maps.Keys(resources)) {
		resource := resources[id]
		if strings.HasSuffix(string(resource.ResourceStatus), "_FAILED") {
			reason := aws.ToString(resource.ResourceStatusReason)
			r.Failed = append(r.Failed, fmt.Sprintf("%s is %s: %s", id, resource.ResourceStatus, reason))
			if resource.ResourceStatus == blocking {
				skippable = append(skippable, id)
			}
		}
	}
	return skippable, err
}

func (r *Remedy) choose(skip []string) {
	cfn, id := r.client.Stacks.API, &r.stack.ID
	remove := func(ctx context.Context, token *string) error {
		r.client.ClearLeaks(ctx)
		return r.client.Stacks.Delete(ctx, &r.stack.Described, token, skip)
	}
	r.goal = types.StackStatusUpdateRollbackComplete
	switch types.StackStatus(r.stack.Status) {
	case types.StackStatusUpdateInProgress:
		r.Explanation = "An update is running; `kube-aws update stack` shows its progress. " +
			"Cancelling rolls it back, which replaces the nodes that were already updated."
		r.Action = "Cancel the update"
		r.call = func(ctx context.Context, token *string) error {
			_, err := cfn.CancelUpdateStack(ctx, &cloudformation.CancelUpdateStackInput{
				StackName: id, ClientRequestToken: token,
			})
			return err
		}
	case types.StackStatusUpdateRollbackFailed:
		r.Explanation = "An update failed, and so did its rollback. " +
			"No update can start until the rollback has finished. " +
			"Fix the cause first, or skip the failed resource with --skip; " +
			"a skipped resource no longer matches the template."
		r.Action = "Continue the rollback"
		r.call = func(ctx context.Context, token *string) error {
			_, err := cfn.ContinueUpdateRollback(ctx, &cloudformation.ContinueUpdateRollbackInput{
				StackName: id, ClientRequestToken: token, ResourcesToSkip: skip,
			})
			return err
		}
	case types.StackStatusUpdateFailed:
		r.Explanation = "An update that ran with rollback disabled has failed."
		r.Action = "Roll back to the previous configuration"
		r.call = func(ctx context.Context, token *string) error {
			_, err := cfn.RollbackStack(ctx, &cloudformation.RollbackStackInput{
				StackName: id, ClientRequestToken: token,
			})
			return err
		}
	case types.StackStatusRollbackComplete, types.StackStatusRollbackFailed, types.StackStatusCreateFailed:
		r.Explanation = "The first create failed. Such a stack cannot be updated; " +
			"once it is deleted, `kube-aws up` can try again. Nodes' logs stay in the bucket."
		r.Action, r.call = "Delete the failed stack", remove
	case types.StackStatusDeleteFailed:
		r.Explanation = "The stack could not be deleted. " +
			"`kube-aws destroy` deletes what Kubernetes made in the VPC and tries again; " +
			"--skip leaves a resource behind in the account."
		r.Action, r.call = "Delete the stack again", remove
	case types.StackStatusUpdateRollbackComplete:
		r.Explanation = "The last update failed and was rolled back. " +
			"The stack is usable: fix the cause and run `kube-aws update stack`."
	case types.StackStatusCreateInProgress:
		r.Explanation = "The cluster is being created. That cannot be cancelled, but `kube-aws destroy` deletes it."
	default:
		r.Explanation = "The stack is in order; there is nothing to recover."
		if r.stack.Busy() {
			r.Explanation = "CloudFormation is still at work, and this step cannot be cancelled. " +
				"Wait until it has finished."
		}
	}
}

// Start carries out the Action. Without one, it attaches to the operation that is running.
func (r *Remedy) Start(ctx context.Context) (operation *Operation, err error) {
	c, s := r.client, r.stack
	if r.call == nil {
		operation, err = c.Attach(ctx, s)
	} else if operation, err = c.Expect(ctx, s.ID, s.Metadata.Groups); err == nil {
		err = c.StartFrom(ctx, operation, s.Status, r.call)
	}
	if err != nil {
		return nil, err
	}
	operation.goal = r.goal
	return operation, nil
}

// StartFrom starts an operation that is only right while the stack has the status that the user was shown.
func (c *Client) StartFrom(
	ctx context.Context, operation *Operation, status string, call func(context.Context, *string) error,
) error {
	if now, err := c.Stacks.Status(ctx, operation.stackID); err != nil {
		return err
	} else if now != status {
		return fmt.Errorf("the stack went from %s to %s in the meantime, so nothing was done to it; "+
			"run the command again", status, now)
	}
	return operation.Start(func(token *string) error { return call(ctx, token) }, func() (bool, error) {
		now, err := c.Stacks.Status(ctx, operation.stackID)
		isUndoing := strings.Contains(now, "ROLLBACK") || strings.HasPrefix(now, "DELETE")
		return err == nil && now != status && isUndoing, err
	})
}
