package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kube-aws/core/shared/yamltree"
)

// Kubelet tunes the kubelet.
type Kubelet struct {
	Flags        map[string]string `yaml:"flags" keys:"flag" doc:"More flags, named without dashes. node-labels and register-with-taints add to nodeLabels and taints."`
	FeatureGates map[string]bool   `yaml:"featureGates" keys:"gate" doc:"Feature gates, each set to true or false."`
	Config       map[string]any    `yaml:"config" doc:"Part of a KubeletConfiguration, which is merged over the defaults. Its registerWithTaints adds to the group's taints and to those that kube-aws sets. Set that to [] for no taints at all."`
	Reservations string            `yaml:"reservations" enum:"fixed,scaled" doc:"How much CPU and memory a node reserves for the system. fixed, the default, is 100m of CPU and 300Mi. scaled, which kube-aws init writes, adds 5m for each CPU, 4% of the first 64 GiB and 1% of the rest. Setting your own kubeReserved or reservedMemory turns scaling off."`
}

// MaxPods returns the limit on pods that the flags or the config set, if either does.
func (k Kubelet) MaxPods() (int, bool) {
	limit, err := strconv.Atoi(cmp.Or(k.Flags["max-pods"], fmt.Sprint(k.Config["maxPods"])))
	return limit, err == nil && limit > 0
}

// over returns a group's settings merged over the top level's. The result shares no map with either.
func (k Kubelet) over(top Kubelet) Kubelet {
	return Kubelet{
		Flags:        overlay(top.Flags, k.Flags),
		FeatureGates: overlay(top.FeatureGates, k.FeatureGates),
		Config:       yamltree.MergeMaps(top.Config, k.Config),
		Reservations: cmp.Or(k.Reservations, top.Reservations),
	}
}

// check reads --register-with-taints, since the kubelet would not start with a malformed taint.
func (k *Kubelet) check(_ *Cluster, s *source, at string) {
	key := s.entry("flags", "register-with-taints", at)
	if !s.has(key) || at == "etcd.kubelet" {
		return
	}
	for taint := range strings.SplitSeq(k.Flags["register-with-taints"], ",") {
		_, effect, _ := strings.Cut(taint, ":")
		if taint != "" && !slices.Contains([]string{"NoSchedule", "PreferNoSchedule", "NoExecute"}, effect) {
			s.errorf(key, "%q is not a taint; write KEY=VALUE:EFFECT, "+
				"where the effect is NoSchedule, PreferNoSchedule or NoExecute", taint)
		}
	}
}
