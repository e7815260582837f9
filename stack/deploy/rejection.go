package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"kube-aws/stack/deploy/internal/awsapi"
)

// rejection explains a change set that failed. What early validation found is only
// in the change set's events, so they are read before it is deleted.
func (c *Client) rejection(ctx context.Context, set *changeSet, reason string) error {
	var causes []string
	if strings.Contains(reason, "EarlyValidation") {
		pages := cloudformation.NewDescribeEventsPaginator(c.cfn, &cloudformation.DescribeEventsInput{StackName: &set.stackID, ChangeSetName: &set.id})
		events, err := awsapi.All(ctx, pages, func(page *cloudformation.DescribeEventsOutput) []types.OperationEvent { return page.OperationEvents })
		if err != nil {
			c.warn("could not read why the change set failed, which needs cloudformation:DescribeEvents: %s", awsapi.Brief(err))
		}
		for _, event := range events {
			if event.EventType == types.EventTypeValidationError && event.ValidationFailureMode != types.HookFailureModeWarn {
				where := cmp.Or(aws.ToString(event.ValidationPath), aws.ToString(event.LogicalResourceId))
				causes = append(causes, where+": "+aws.ToString(event.ValidationStatusReason))
			}
		}
	}
	if causes == nil {
		return fmt.Errorf("CloudFormation rejected the change set: %s", reason)
	}
	slices.Sort(causes)
	return fmt.Errorf("CloudFormation rejected the change set, so nothing was changed:\n  %s", strings.Join(slices.Compact(causes), "\n  "))
}
