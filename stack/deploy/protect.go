package deploy

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"kube-aws/stack"
	"kube-aws/stack/deploy/internal/awsapi"
	"kube-aws/stack/deploy/internal/stackpolicy"
)

// restorePolicy gives the stack whatever it lacks of the rendered policy.
func (c *Client) restorePolicy(ctx context.Context, stackID string) (changed bool, err error) {
	return c.editPolicy(ctx, stackID, stackpolicy.Restore)
}

// liftPolicy lets the next update delete subnets, except those in keep.
func (c *Client) liftPolicy(ctx context.Context, stackID string, keep []string) error {
	_, err := c.editPolicy(ctx, stackID, func(live string, rendered []byte) (string, error) {
		return stackpolicy.Lift(live, rendered, keep)
	})
	return err
}

func (c *Client) editPolicy(ctx context.Context, stackID string, edit func(live string, rendered []byte) (string, error)) (changed bool, err error) {
	live, err := c.cfn.GetStackPolicy(ctx, &cloudformation.GetStackPolicyInput{StackName: &stackID})
	if err != nil {
		return false, fmt.Errorf("could not read the stack policy: %w", err)
	}
	policy, err := edit(aws.ToString(live.StackPolicyBody), c.files[stack.PolicyFile])
	if policy == "" || err != nil {
		return false, err
	}
	if _, err := c.cfn.SetStackPolicy(ctx, &cloudformation.SetStackPolicyInput{StackName: &stackID, StackPolicyBody: &policy}); err != nil {
		return false, fmt.Errorf("could not set the stack policy: %w", err)
	}
	return true, nil
}

func (c *Client) setTerminationProtection(ctx context.Context, stackID string, on bool) error {
	_, err := c.cfn.UpdateTerminationProtection(ctx,
		&cloudformation.UpdateTerminationProtectionInput{StackName: &stackID, EnableTerminationProtection: &on},
		func(o *cloudformation.Options) { o.RetryMaxAttempts = 3 }) // emulators that lack the call answer 500 for ever
	return err
}

// protect gives a stack at rest its policy and termination protection back. Only the
// policy is a condition for updating: an update cannot delete the stack.
func (c *Client) protect(ctx context.Context, s *Stack) (policyChanged bool, err error) {
	if !aws.ToBool(s.described.EnableTerminationProtection) {
		if err := c.setTerminationProtection(ctx, s.id, true); err != nil {
			c.warn("could not turn on termination protection: %s", awsapi.Brief(err))
		}
	}
	return c.restorePolicy(ctx, s.id)
}
