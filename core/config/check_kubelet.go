package config

import (
	"slices"
	"strings"

	"kube-aws/core/internal/document"
)

// checkTaints reads the flag that adds to a group's taints. The kubelet would not start with a faulty one.
func (k Kubelet) checkTaints(s *source, at string) {
	key := document.Join(at, "kubelet.flags.register-with-taints")
	for taint := range strings.SplitSeq(k.Flags["register-with-taints"], ",") {
		_, effect, _ := strings.Cut(taint, ":")
		if taint != "" && s.has(key) && !slices.Contains([]string{"NoSchedule", "PreferNoSchedule", "NoExecute"}, effect) {
			s.errorf(key, "%q is not a taint; write KEY=VALUE:EFFECT, where the effect is NoSchedule, PreferNoSchedule or NoExecute", taint)
		}
	}
}
