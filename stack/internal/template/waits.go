package template

import (
	"time"

	"github.com/awslabs/goformation/v7/cloudformation/ec2"
	"github.com/awslabs/goformation/v7/cloudformation/policies"

	"kube-aws/stack"
	"kube-aws/stack/internal/fn"
)

// waitTimeout ends a wait if no controller signals. A controller gives up sooner.
const waitTimeout = 15 * time.Minute

// wait has no properties, as CloudFormation asks of one with a CreationPolicy.
type wait struct {
	AWSCloudFormationDependsOn      []string                 `json:"-"`
	AWSCloudFormationCreationPolicy *policies.CreationPolicy `json:"-"`
}

func (*wait) AWSCloudFormationType() string { return stack.WaitType }

func newWait(timeout time.Duration, after ...string) *wait {
	return &wait{
		AWSCloudFormationDependsOn: after,
		AWSCloudFormationCreationPolicy: &policies.CreationPolicy{
			ResourceSignal: &policies.ResourceSignal{Count: 1, Timeout: isoDuration(timeout)},
		},
	}
}

// AddWait adds a wait condition that follows the controllers, and a gate that follows the wait under a fixed id.
func (b *builder) AddWait(id, gate, comment string) { b.addGatedWait(id, gate, waitTimeout, comment) }

func (b *builder) addGatedWait(id, gate string, timeout time.Duration, comment string) {
	controllers, _ := b.meta.Group(string(stack.Controller))
	b.Add(id, comment, newWait(timeout, controllers.Resource))
	// CloudFormation sometimes rejects a DependsOn that goes from one wait to the next (its coverage roadmap, 2220).
	b.Add(gate, "This launches nothing. It changes with the wait.", &ec2.LaunchTemplate{
		AWSCloudFormationMetadata: map[string]any{"After": fn.Ref(id)},
		LaunchTemplateData:        launchNothing(),
	})
}

func launchNothing() *ec2.LaunchTemplate_LaunchTemplateData {
	return &ec2.LaunchTemplate_LaunchTemplateData{
		MetadataOptions: &ec2.LaunchTemplate_MetadataOptions{HttpTokens: new("required")},
	}
}
