package manifest

import (
	"cmp"
	"slices"
	"strings"
)

// The events at which Helm's hooks run here.
const (
	PreInstall  = "pre-install"
	PostInstall = "post-install"
	PreUpgrade  = "pre-upgrade"
	PostUpgrade = "post-upgrade"
)

var (
	runEvents   = []string{PreInstall, PostInstall, PreUpgrade, PostUpgrade}
	otherEvents = []string{"pre-delete", "post-delete", "pre-rollback", "post-rollback", "test", "test-success"}
)

// splitWords splits one of Helm's annotations, as Helm does.
func splitWords(annotation string) (words []string) {
	for word := range strings.SplitSeq(annotation, ",") {
		words = append(words, strings.ToLower(strings.TrimSpace(word)))
	}
	return words
}

// HasUnknownEvent reports whether the object is a hook that Helm would skip.
func (o Object) HasUnknownEvent() bool {
	return o.Hook != "" && slices.ContainsFunc(splitWords(o.Hook), func(event string) bool {
		return !slices.Contains(runEvents, event) && !slices.Contains(otherEvents, event)
	})
}

// RunsAt reports whether the object is a hook of that event.
func (o Object) RunsAt(event string) bool {
	return slices.Contains(splitWords(o.Hook), event) && !o.HasUnknownEvent()
}

// NeverRuns reports whether the object is a hook of no install and no upgrade, and so is never applied.
func (o Object) NeverRuns() bool { return o.Hook != "" && !slices.ContainsFunc(runEvents, o.RunsAt) }

// HasDeletePolicy reports whether the object is a hook with that policy, which may be Helm's default.
func (o Object) HasDeletePolicy(policy string) bool {
	policies := Value(o.Node, "metadata", "annotations", "helm.sh/hook-delete-policy")
	return o.Hook != "" && slices.Contains(splitWords(cmp.Or(policies, "before-hook-creation")), policy)
}

// IsReplaceable reports whether a delete policy may delete the object.
func (o Object) IsReplaceable() bool { return !o.Keep && !o.HoldsData() }

// IsJob reports whether the object is a Job.
func (o Object) IsJob() bool { return o.Kind == "Job" && o.Group() == "batch" }

// Ends reports whether the object runs to an end, for which a hook is waited.
func (o Object) Ends() bool { return o.IsJob() || o.Kind == "Pod" && o.Group() == "" }

// HoldsData reports whether the object is of a kind that the controllers never delete.
func (o Object) HoldsData() bool {
	switch o.Kind {
	case "Namespace", "PersistentVolume", "PersistentVolumeClaim":
		return o.Group() == ""
	case "CustomResourceDefinition":
		return o.Group() == "apiextensions.k8s.io"
	}
	return false
}
