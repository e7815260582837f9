package guard

import (
	"maps"
	"slices"

	"kube-aws/core/shared/vpccni"
	"kube-aws/core/shared/words"
)

var podAddresses = Allowable("pod-addresses",
	"a change of `amazon-vpc`'s settings after which running nodes would accept more pods than they have addresses "+
		"for: switching prefixDelegation off, or adding podSubnets while it is off.").
	If("the nodes run few enough pods")

const (
	prefixDelegationSetting = "kubernetes.networking.prefixDelegation"
	podSubnetsSetting       = "kubernetes.networking.podSubnets"
)

// checkPodAddresses judges a change of amazon-vpc's settings. Every node's agent takes those at once, but a node keeps
// its limit on pods, and the interfaces that it has, until it is replaced.
func checkPodAddresses(r *review) {
	before, after := r.Before.Meta.AmazonVPC, r.After.Meta.AmazonVPC
	if before == nil || after == nil {
		return
	}
	// With prefixes, nearly every node still has addresses for all the pods that it may run.
	if f := r.undoFewerAddresses(before.Settings(), after.Settings()); f.Setting != "" && !after.PrefixDelegation {
		f.Rule, f.Subject = podAddresses, f.Setting
		f.Problem = "the change to " + f.Setting + " leaves each node fewer addresses for pods at once, while a " +
			"running node accepts as many pods as before, so pods that the roll moves there may never start"
		r.add(f)
	}
	var moved []string
	for _, zone := range slices.Sorted(maps.Keys(before.PodSubnets)) {
		if now := after.PodSubnets[zone]; now != "" && now != before.PodSubnets[zone] {
			moved = append(moved, r.Before.Cluster.SubnetName(before.PodSubnets[zone]))
		}
	}
	if len(moved) > 0 {
		r.warn("running nodes go on giving their pods addresses from %s, until they are replaced; "+
			"`kube-aws roll` replaces them", words.Series(moved, "and"))
	}
}

// undoFewerAddresses returns a finding with the remedy for settings that leave a node fewer addresses.
// It has no Setting if they do not.
func (r *review) undoFewerAddresses(before, after vpccni.Settings) Finding {
	switch {
	case before.Prefixes && !after.Prefixes:
		const setting = prefixDelegationSetting
		return Finding{Setting: setting, Old: "true", Remedy: r.restore(setting, "true")}
	case !before.PodSubnets && after.PodSubnets:
		return Finding{Setting: podSubnetsSetting, Remedy: r.restore(podSubnetsSetting, "")}
	}
	return Finding{}
}
