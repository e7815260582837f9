package template

import (
	"fmt"
	"slices"
	"time"

	"github.com/awslabs/goformation/v7/cloudformation/ec2"

	"kube-aws/stack"
	"kube-aws/stack/internal/group"
)

// addonsApplied gives pools an id to depend on that never changes.
const addonsApplied = "AddonsApplied"

// lateTimeout leaves time for several hooks and webhooks in turn. A controller gives each of them 15 minutes.
const lateTimeout = time.Hour

// milestone is a resource that creates nothing. Depending on it means depending on everything that it depends on.
type milestone struct {
	AWSCloudFormationDependsOn []string `json:"-"`
}

func (*milestone) AWSCloudFormationType() string { return "AWS::CloudFormation::WaitConditionHandle" }

// describeAddons derives a wait condition's id from everything that would update it, since CloudFormation cannot
// update a wait condition. A change thus creates a new one.
func describeAddons(hashes Hashes, stackTags map[string]string, groups []group.Group) *stack.Addons {
	waitID := func(parts ...any) string { return "AddonsWait" + stack.Hash(fmt.Append(nil, parts...))[:12] }
	addons := &stack.Addons{Hash: hashes.Addons, Wait: waitID(hashes.Addons, stackTags)}
	if hashes.LateAddons && slices.ContainsFunc(groups, bringsWorkers) {
		addons.LastWait = waitID(hashes.Addons, stackTags, poolIDs(groups))
	}
	return addons
}

func bringsWorkers(g group.Group) bool {
	return g.Pool != nil && (g.Nodes.AutoScalingGroup.MinSize > 0 || isAutoscaled(g))
}

func poolIDs(groups []group.Group) (ids []string) {
	for _, g := range groups {
		if g.Pool != nil {
			ids = append(ids, g.Resource())
		}
	}
	return sorted(ids)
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
	if addons.LastWait != "" {
		order["LastWait"] = addons.LastWait
	}
	b.Add(stack.AddonsResource, comment,
		&ec2.LaunchTemplate{AWSCloudFormationMetadata: order, LaunchTemplateData: launchNothing()})
	timeout := waitTimeout
	if b.hashes.LateAddons {
		timeout = lateTimeout
	}
	b.addGatedWait(addons.Wait, stack.AddonsGateResource, timeout,
		"A controller signals this once they apply. It waits only when created, so its id changes with them.")
	b.Add(addonsApplied, "Depend on this to come after the add-ons.",
		&milestone{AWSCloudFormationDependsOn: []string{stack.AddonsGateResource}})
}

// addLastWait needs no gate, because nothing depends on it.
func (b *builder) addLastWait() {
	if id := b.meta.Addons.LastWait; id != "" {
		b.begin("add-ons that need a worker")
		b.Add(id, "A controller signals this once the hooks have run and all the manifests apply.",
			newWait(lateTimeout, poolIDs(b.groups)...))
	}
}
