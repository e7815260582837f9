package plan

import (
	"fmt"
	"slices"
	"strings"

	"kube-aws/stack/plan/internal/model"
)

// The rules that nothing lifts, as the JSON report names them.
const (
	ruleReplace      = "replace-protected"
	ruleRemove       = "remove-protected"
	ruleSubnetInUse  = "subnet-in-use"
	ruleShrink       = "shrink-volume"
	ruleEtcdData     = model.EtcdData
	ruleEtcdMembers  = "etcd-members"
	ruleEtcdVersion  = "etcd-version"
	ruleKubernetes   = "kubernetes-version"
	ruleFixedSetting = model.FixedSetting
	ruleForeign      = "foreign-stack"
	ruleTransform    = "transform"
)

// The rules about availability, besides the model's.
const (
	ruleKubeletSkew   = "kubelet-skew"
	ruleComponentSkew = "component-skew"
	ruleVolumeGrowth  = "volume-growth"
)

// AllowableRules lists the rules that Options.Allow can lift: those about availability.
func AllowableRules() []string {
	return []string{
		model.APIAccess, model.APIExposure, model.APIName, ruleComponentSkew, model.EtcdQuorum, ruleKubeletSkew,
		model.Network, model.Permissions, model.Start, model.Conflict, model.Trust, ruleVolumeGrowth,
	}
}

func firmRules() []string {
	return []string{
		ruleReplace, ruleRemove, ruleSubnetInUse, ruleShrink, ruleEtcdData, ruleEtcdMembers,
		ruleEtcdVersion, ruleKubernetes, ruleFixedSetting, ruleForeign, ruleTransform,
	}
}

// CheckRules fails on a name that is no rule of the guard. Naming a rule that
// cannot be lifted is no error: its refusals stand, and the plan says so.
func CheckRules(names []string) error {
	for _, name := range names {
		if !slices.Contains(AllowableRules(), name) && !slices.Contains(firmRules(), name) {
			return fmt.Errorf("--allow %s: the guard has no such rule; these can be allowed: %s", name, strings.Join(AllowableRules(), ", "))
		}
	}
	return nil
}

func (p *Plan) refuse(refusal Refusal) {
	refusal.Allowable = slices.Contains(AllowableRules(), refusal.Rule)
	list := &p.Refusals
	if refusal.Allowable && slices.Contains(p.allow, refusal.Rule) {
		list = &p.Allowed
	}
	if !slices.Contains(*list, refusal) {
		*list = append(*list, refusal)
	}
}

func (p *Plan) warnOfIdleAllowances() {
	for _, rule := range slices.Compact(slices.Sorted(slices.Values(p.allow))) {
		switch {
		case slices.Contains(firmRules(), rule):
			p.warn("--allow %s has no effect: only rules about availability can be allowed, and none that guards the network or etcd's data", rule)
		case !slices.ContainsFunc(p.Allowed, func(r Refusal) bool { return r.Rule == rule }):
			p.warn("--allow %s has no effect: that rule refuses nothing in this update", rule)
		}
	}
}
