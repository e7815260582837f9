package deploy

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"kube-aws/stack/deploy/internal/awsapi"
	"kube-aws/stack/deploy/internal/leftovers"
	"kube-aws/stack/deploy/internal/lists"
	"kube-aws/stack/internal/cfn"
)

// HeldByInterfaces reports whether a network interface can keep a resource of that type from being deleted.
func HeldByInterfaces(resourceType string) bool {
	return resourceType == cfn.SecurityGroup || resourceType == cfn.Subnet
}

// DeleteLeftovers deletes things that Kubernetes made, and says so.
func (c *Client) DeleteLeftovers(ctx context.Context, items []leftovers.Item) error {
	for _, item := range items {
		c.Log.Notef("Deleting %s", item)
		if err := item.Delete(ctx); err != nil {
			return err
		}
	}
	return nil
}

// ClearLeaks deletes the network interfaces that the VPC CNI has leaked, before an operation that deletes subnets or
// security groups. The operation may not need that, so a failure is only a warning.
func (c *Client) ClearLeaks(ctx context.Context) { new(leakWatch).clear(ctx, c) }

// ClearedLeaks reports whether leaked interfaces were deleted during the operation, and so perhaps too late for it.
func (o *Operation) ClearedLeaks() bool { return o.leaks.cleared }

// leakWatch clears leaks while CloudFormation tries to delete a subnet or a security group, which it does for many
// minutes. An interface leaks as its node ends, and so perhaps in that same operation.
type leakWatch struct {
	// deleting has the logical ids of the subnets and security groups that CloudFormation is deleting now.
	deleting        []string
	cleared, failed bool
}

func (w *leakWatch) note(event types.StackEvent) {
	id := aws.ToString(event.LogicalResourceId)
	w.deleting = lists.Without(w.deleting, []string{id})
	isDeleting := event.ResourceStatus == types.ResourceStatusDeleteInProgress
	if isDeleting && HeldByInterfaces(aws.ToString(event.ResourceType)) {
		w.deleting = append(w.deleting, id)
	}
}

// poll gives up after one failure, so that the warning is not repeated.
func (w *leakWatch) poll(ctx context.Context, c *Client) {
	if len(w.deleting) > 0 && !w.failed {
		w.clear(ctx, c)
	}
}

func (w *leakWatch) clear(ctx context.Context, c *Client) {
	leaked, err := findLeaks(ctx, c)
	if len(leaked) > 0 {
		err = c.DeleteLeftovers(ctx, leaked)
		w.cleared = w.cleared || err == nil
	}
	if err != nil && ctx.Err() == nil && !awsapi.Transient(err) {
		w.failed = true
		c.Log.Warnf("a leaked network interface may keep a subnet or security group from being deleted: %v", err)
	}
}

func findLeaks(ctx context.Context, c *Client) ([]leftovers.Item, error) {
	s, err := c.Stack(ctx)
	if errors.Is(err, ErrNoStack) { // it has just gone
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	resources, err := c.Stacks.Resources(ctx, s.ID)
	if err != nil {
		return nil, err
	}
	return leftovers.OfStack(c.AWS, s.Metadata, resources).LeakedInterfaces(ctx)
}
