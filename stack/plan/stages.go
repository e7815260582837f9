package plan

import (
	"fmt"
	"slices"

	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan/internal/guard"
	"kube-aws/stack/plan/internal/state"
)

// Later names the groups of the second change set, if the update has two.
func (p *Plan) Later() []string {
	if len(p.Stages) < 2 {
		return nil
	}
	return p.Stages[1]
}

// stager divides the plan of an update into change sets.
type stager struct{ *Plan }

// inStages takes the plan of the whole update. It holds the groups that Options.Only leaves out,
// and gives the pools a stage after that of the control plane.
func inStages(whole *Plan) (*Plan, error) {
	s := stager{whole}
	if left := s.leftOut(); len(left) > 0 {
		part := s.holding(left)
		for _, g := range s.Groups {
			if why := s.whyNotHeld(g, part); why != "" && slices.Contains(left, g.Name) {
				return nil, fmt.Errorf("--only cannot leave %s for later, because %s; add --only %[1]s", g.Name, why)
			}
		}
		s = stager{part}
		s.adoptRefusals(whole)
	}
	if !s.Refused() && s.names(func(g Group) bool { return inControlPlane(g) && g.Action.GetsNodes() }) != nil {
		s.stagePools()
	}
	for _, finding := range guard.JudgeUpgrade(s.update) {
		s.record(finding)
	}
	return s.Plan, nil
}

func inControlPlane(g Group) bool { return g.Role == stack.Etcd || g.Role == stack.Controller }

func (s stager) names(matches func(Group) bool) (names []string) {
	for _, g := range s.Groups {
		if matches(g) {
			names = append(names, g.Name)
		}
	}
	return names
}

// changesNodes reports whether a group gets or loses nodes, or would launch its next node differently.
func (s stager) changesNodes(g Group) bool {
	described, exists := s.after.Meta.Group(g.Name)
	return g.Action.GetsNodes() || g.Action == Remove || exists && s.relaunches(described)
}

// leftOut lists the changed groups that Options.Only does not name,
// except those of the control plane that roll before a named one.
func (s stager) leftOut() (left []string) {
	if len(s.options.Only) == 0 {
		return nil
	}
	precedesNamed := false
	for _, g := range slices.Backward(s.Groups) {
		if slices.Contains(s.options.Only, g.Name) {
			precedesNamed = true
		} else if g.Role != "" && s.changesNodes(g) && (!inControlPlane(g) || !precedesNamed) {
			left = append(left, g.Name)
		}
	}
	slices.Reverse(left)
	return left
}

// holding plans the same update with the named groups held. The guard then judges
// their old nodes among the new resources, with the old resources deleted.
func (s stager) holding(names []string) *Plan {
	part := newPlan(s.before, s.after.Holding(names, s.before), s.options)
	part.Held, part.compared = names, s.compared
	part.fill(true)
	return part
}

func (s stager) adoptRefusals(other *Plan) {
	for _, refusal := range slices.Concat(other.Refusals, other.Allowed) {
		if !guard.IsErasure(refusal.Rule) { // data is lost only in the update that erases it
			s.refuse(refusal)
		}
	}
}

// whyNotHeld returns the reason why a group cannot be held, or "". trial is the plan in which it is held.
func (s stager) whyNotHeld(g Group, trial *Plan) string {
	described, _ := s.after.Meta.Group(g.Name)
	running, _ := s.before.Meta.Group(g.Name)
	switch {
	case g.Action == Create:
		return "it is new"
	case g.Action == Remove:
		return "it is removed"
	case s.isOlderRender():
		return "an older kube-aws rendered this template, which can hold no group"
	case !s.after.CanHold(described):
		return "a patch sets its launch template's version"
	case g.Role == stack.Controller:
		if why := s.whyControllersGoFirst(running, described); why != "" {
			return why
		}
	}
	return s.whyHoldFails(running, groupNamed(trial, g.Name))
}

func (s stager) whyControllersGoFirst(running, described stack.Group) string {
	switch {
	case s.before.Credentials(running) != s.after.Credentials(described):
		return "its credentials change, and the other groups' credentials depend on them"
	case s.before.Meta.KubernetesVersion != s.after.Meta.KubernetesVersion:
		return "the add-ons wait for its new Kubernetes version"
	case s.before.Meta.AlertsWait == "" && s.after.Meta.AlertsWait != "":
		return "the new alarms wait for measures, which its running nodes may be too old to send"
	case !appliesInSteps(s.before) && appliesInSteps(s.after):
		return "the manifests are applied in steps, which its running nodes may be too old to take"
	}
	return ""
}

func appliesInSteps(side *state.Side) bool {
	asset, _ := side.Addons()
	return asset.Late || len(asset.Releases) > 0
}

func groupNamed(p *Plan, name string) Group {
	return p.Groups[slices.IndexFunc(p.Groups, func(g Group) bool { return g.Name == name })]
}

// whyHoldFails returns the reason why a held group would get new nodes anyway or could launch none, or "".
func (s stager) whyHoldFails(running stack.Group, held Group) string {
	for _, resource := range s.Resources {
		if resource.LogicalID == running.LaunchTemplate && resource.Action != Update {
			return "its launch template is replaced"
		}
	}
	for _, used := range cfn.References(s.before.LaunchOf(running)) {
		if _, stays := s.after.Resources[used.Resource]; !stays {
			return "its nodes use " + used.Resource + ", which is removed"
		}
	}
	switch image := s.before.ImageOf(running); {
	case held.Action.ReplacesNodes() && held.Causes[0].Because != "":
		return "its nodes use " + held.Causes[0].Because + ", which is replaced"
	case held.Action.ReplacesNodes():
		return beyondVersion(held.Causes[0].Property())
	case held.Action == Update && slices.Contains(s.before.LostImages, image):
		return "its image " + image + " is gone, and Auto Scaling takes no change to a group that has none"
	}
	return ""
}

func beyondVersion(property string) string {
	return "its " + property + " changes, which a launch template's version does not hold"
}

func (s stager) isOlderRender() bool { return s.after.Meta.Revision < stack.PacedRevision }

// stagePools moves the pools that can be held into a second change set.
func (s stager) stagePools() {
	removed := s.names(func(g Group) bool { return g.Role == stack.Worker && g.Action == Remove })
	if removed != nil && !upgrades(s.before, s.after) {
		// The pods of a removed pool may need the other pools' new nodes. In a single change set, it is removed last.
		return
	}
	s.checkPoolAttachments()
	later, trial := s.holdablePools()
	if len(later) == 0 {
		return
	}
	if trial.Refused() {
		s.refuseUpgrade(groupNamed(s.Plan, later[0]), "meanwhile "+trial.Refusals[0].Problem)
		return
	}
	s.adoptRefusals(trial)
	first := s.names(func(g Group) bool {
		return (g.Action.GetsNodes() || g.Action == Remove) && !slices.Contains(later, g.Name)
	})
	s.Stages = [][]string{first, later}
}

// holdablePools returns the pools that get nodes and can be held, and the plan in which they are held.
// It refuses an upgrade for each of the other pools.
func (s stager) holdablePools() (holdable []string, trial *Plan) {
	pools := s.names(func(g Group) bool { return g.Role == stack.Worker && g.Action.GetsNodes() })
	if len(pools) == 0 {
		return nil, nil
	}
	trial = s.holding(pools)
	for _, name := range pools {
		g := groupNamed(s.Plan, name)
		if why := s.whyNotHeld(g, trial); why != "" {
			s.refuseUpgrade(g, why)
		} else {
			holdable = append(holdable, name)
		}
	}
	if len(holdable) > 0 && len(holdable) < len(pools) {
		trial = s.holding(holdable)
	}
	return holdable, trial
}

// checkPoolAttachments checks changes to a pool's load balancers and to its mix of instances. Holding the pool does not
// delay those, and AWS may reject them.
func (s stager) checkPoolAttachments() {
	for _, g := range s.Groups {
		if g.Role != stack.Worker || g.Action == Create || g.Action == Remove {
			continue
		}
		before, after := s.before.Resources[g.Resource].Properties, s.after.Resources[g.Resource].Properties
		for _, name := range []string{"TargetGroupARNs", "LoadBalancerNames", "MixedInstancesPolicy"} {
			if len(cfn.Without(cfn.List(after[name]), cfn.List(before[name]))) > 0 {
				s.refuseUpgrade(g, beyondVersion(name))
			}
		}
	}
}

// refuseUpgrade refuses a new Kubernetes minor if a pool would have to share the control plane's change set.
func (s stager) refuseUpgrade(g Group, why string) {
	if !upgrades(s.before, s.after) {
		return
	}
	old := s.before.Cluster.API().Version
	f := guard.Finding{
		Rule: guard.UpgradeStages, Subject: g.Name, Resource: g.Resource,
		Problem: fmt.Sprintf("if %s failed, the control plane would go back to %s: "+
			"it cannot wait for a stage of its own, because %s", g.Name, old, why),
	}
	switch described, _ := s.after.Meta.Group(g.Name); {
	case s.isOlderRender():
		f = guard.Finding{
			Rule: guard.UpgradeStages, Subject: "older-render",
			Remedy:  "run `kube-aws render stack` with this kube-aws, and update again",
			Problem: fmt.Sprintf("if a pool failed, the control plane would go back to %s: %s", old, why),
		}
	case g.Action != Create && !s.after.CanHold(described):
		f = s.sides().PostponeUpgradeOf(g.Name, f)
	default:
		f = s.sides().PostponeUpgrade(f)
	}
	s.record(f)
}
