package guard

import (
	"maps"
	"slices"

	"kube-aws/core/shared/words"
	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan/internal/diff"
)

const manifestsChange = "a change to the manifests"

// step is a part of an update that a rollback cannot undo.
type step struct {
	// first is the resource with which the step begins. What that waits for can fail only before the step.
	first string
	// owns reports whether a resource's change belongs to the step, or cannot outlast its start.
	owns func(id string) bool
}

// companions describes whatever else in the update could fail once the step has begun, and so start a rollback.
// A removal cannot, because CloudFormation deletes only after the update has succeeded.
func (r *review) companions(s step) (found []string) {
	// These follow their waits.
	told := map[string]bool{stack.AddonsResource: true, stack.AddonsGateResource: true, stack.AlertsGateResource: true}
	shares := func(id string) bool { return !told[id] && !s.owns(id) && !r.After.Cluster.WaitsFor(s.first, id) }
	var rolled []string
	for _, g := range r.Groups {
		if g.Action.GetsNodes() && shares(g.Resource) {
			described, _ := r.After.Meta.Group(g.Name)
			told[g.Resource], told[described.LaunchTemplate] = true, true
			rolled = append(rolled, g.Name)
		}
	}
	if len(rolled) > 0 {
		found = append(found, "new nodes for "+words.Some(rolled, 2))
	}
	for _, id := range diff.SortedKeys(r.Outcomes, nil) {
		switch o := r.Outcomes[id]; {
		case o.Action != diff.Create && len(o.Properties) == 0, !shares(id):
		case id == r.After.Meta.AlertsWait:
			found = append(found, "the wait for the alarms' first measures")
		case !r.isAddonsWait(id):
			found = append(found, describeChange(id, o.Action != diff.Create))
		case r.addonsChange() && !slices.Contains(found, manifestsChange):
			found = append(found, manifestsChange)
		}
	}
	if !maps.Equal(r.Before.Meta.StackTags, r.After.Meta.StackTags) {
		found = append(found, "new tags on every resource")
	}
	return found
}

func describeChange(name string, existed bool) string {
	if existed {
		return "a change to " + name
	}
	return "the new " + name
}

func (r *review) addonsChange() bool {
	before, after := r.Before.Meta.Addons, r.After.Meta.Addons
	return after != nil && (before == nil || before.Hash != after.Hash)
}

func (r *review) isAddonsWait(id string) bool {
	return slices.Contains(r.After.Meta.Addons.Waits(), id)
}

// ofGroups returns a test for the groups of these roles, and their launch templates.
func (r *review) ofGroups(roles ...stack.Role) func(id string) bool {
	ids := map[string]bool{}
	for _, g := range r.After.Meta.Groups {
		if slices.Contains(roles, g.Role) {
			ids[g.Resource], ids[g.LaunchTemplate] = true, true
		}
	}
	return func(id string) bool { return ids[id] }
}

func (r *review) isVolume(id string) bool { return r.After.Resources[id].Type == cfn.Volume }

// togetherWith completes "X cannot ...", and ends where the result of a failure follows.
func togetherWith(companions []string) string {
	return "in the same update as " + words.Series(companions, "and") + ": if that failed, "
}
