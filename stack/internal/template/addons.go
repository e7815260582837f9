package template

import (
	"fmt"

	"github.com/awslabs/goformation/v7/cloudformation/ec2"

	"kube-aws/stack"
)

// addonsApplied gives pools an id to depend on that never changes.
const addonsApplied = "AddonsApplied"

// milestone is a resource that creates nothing. Depending on it means depending on everything that it depends on.
type milestone struct {
	AWSCloudFormationDependsOn []string `json:"-"`
}

func (*milestone) AWSCloudFormationType() string { return "AWS::CloudFormation::WaitConditionHandle" }

// describeAddons derives the wait condition's id from everything that would update it, since CloudFormation cannot
// update a wait condition. A change thus creates a new one.
func describeAddons(hash string, stackTags map[string]string) *stack.Addons {
	return &stack.Addons{Hash: hash, Wait: "AddonsWait" + stack.Hash(fmt.Append(nil, hash, stackTags))[:12]}
}

// addAddons adds the resource that names the add-ons, and the wait for them. That resource precedes the controllers,
// because the first controller needs add-ons to start and a rollback must undo them first. The wait follows the
// controllers.
func (b *builder) addAddons() {
	addons := b.meta.Addons
	b.begin("add-ons")
	// A launch template is free, its Metadata can be updated and rolled back, and operators may already create one.
	comment := "This launches nothing. Controllers follow its Metadata, and apply the manifests that it names."
	order := map[string]any{"Hash": addons.Hash, "Wait": addons.Wait, "Kubernetes": b.meta.KubernetesVersion}
	if zones := podSubnets(b.cluster, subnetRef); len(zones) > 0 {
		order["PodSubnets"] = zones
	}
	b.Add(stack.AddonsResource, comment, &ec2.LaunchTemplate{
		AWSCloudFormationMetadata: order, LaunchTemplateData: launchNothing(),
	})
	b.AddWait(addons.Wait, stack.AddonsGateResource,
		"A controller signals this once they apply. It waits only when created, so its id changes with them.")
	b.Add(addonsApplied, "Depend on this to come after the add-ons.",
		&milestone{AWSCloudFormationDependsOn: []string{stack.AddonsGateResource}})
}
