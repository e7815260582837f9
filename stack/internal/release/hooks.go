package release

import (
	"cmp"
	"slices"
	"strconv"

	"kube-aws/stack/internal/kinds"
	"kube-aws/stack/internal/manifest"
)

// chart is the manifests that one `helm template` wrote.
type chart struct {
	name    string
	files   []string
	objects []manifest.Object
	hooks   []manifest.Task
}

func (c *chart) release(ownNetwork bool) manifest.Release {
	var digests []string
	for _, o := range c.objects {
		digests = append(digests, digest(o.Node))
	}
	slices.Sort(digests)
	slices.SortStableFunc(c.hooks, inHelmsOrder)
	apply := []manifest.Step{{Action: manifest.Apply}}
	return manifest.Release{
		Name: c.name, Digest: shortHash(digests...), Files: c.files, Tasks: c.hooks,
		Steps: manifest.Steps{
			Install: slices.Concat(c.untilInstalled(ownNetwork), c.steps(manifest.PostInstall)),
			Upgrade: slices.Concat(c.steps(manifest.PreUpgrade), apply, c.steps(manifest.PostUpgrade)),
		},
	}
}

// untilInstalled returns the steps before the post-install hooks.
func (c *chart) untilInstalled(ownNetwork bool) []manifest.Step {
	steps := c.steps(manifest.PreInstall)
	if len(steps) > 0 {
		steps = append(c.preparations(), steps...)
	}
	// The pod network cannot wait for a hook that needs it.
	place := slices.IndexFunc(steps, func(step manifest.Step) bool {
		return step.Action == manifest.Start && !usesHostNetwork(c.hooks[step.Task].Object)
	})
	isNetwork := ownNetwork && c.has(func(o manifest.Object) bool { return o.PodNetwork })
	if place < 0 || !isNetwork {
		place = len(steps)
	}
	return slices.Insert(steps, place, manifest.Step{Action: manifest.Apply})
}

// preparations come before the pre-install hooks. Webhooks come with the CRDs, unless they would block such a hook.
func (c *chart) preparations() (steps []manifest.Step) {
	defines := c.has(func(o manifest.Object) bool { return o.Kind == "CustomResourceDefinition" })
	hasCustomHook := slices.ContainsFunc(c.hooks, func(hook manifest.Task) bool {
		return hook.RunsAt(manifest.PreInstall) && !kinds.IsBuiltinGroup(hook.Group())
	})
	if defines && c.has(isWebhooks) && !hasCustomHook {
		steps = append(steps, manifest.Step{Action: manifest.Intercept})
	}
	if defines || c.has(func(o manifest.Object) bool { return o.Kind == "Namespace" }) {
		steps = append(steps, manifest.Step{Action: manifest.Prepare})
	}
	return steps
}

// has reports whether one of the chart's ordinary objects matches.
func (c *chart) has(matches func(manifest.Object) bool) bool {
	return slices.ContainsFunc(c.objects, func(o manifest.Object) bool { return o.Hook == "" && matches(o) })
}

// steps runs an event's hooks one by one. Those with the policy hook-succeeded are deleted once all have succeeded.
func (c *chart) steps(event string) (steps []manifest.Step) {
	var cleanup []manifest.Step
	for i, hook := range c.hooks {
		if !hook.RunsAt(event) {
			continue
		}
		for _, action := range actionsOf(hook.Object) {
			steps = append(steps, manifest.Step{Action: action, Task: i})
		}
		if hook.Transient {
			cleanup = slices.Insert(cleanup, 0, manifest.Step{Action: manifest.Delete, Task: i})
		}
	}
	return append(steps, cleanup...)
}

// actionsOf differs from Helm where Helm would fail because a hook exists: a Job or a Pod is always replaced, and
// anything else is updated.
func actionsOf(hook manifest.Object) []manifest.Action {
	switch {
	case hook.Ends() && manifest.Value(hook.Node, "spec", "ttlSecondsAfterFinished") != "":
		return []manifest.Action{manifest.Delete, manifest.Start, manifest.Await, manifest.Create}
	case hook.Ends():
		return []manifest.Action{manifest.Delete, manifest.Start, manifest.Await}
	case hook.IsReplaceable() && hook.HasDeletePolicy("before-hook-creation"):
		return []manifest.Action{manifest.Delete, manifest.Create}
	}
	return []manifest.Action{manifest.Create}
}

func usesHostNetwork(o manifest.Object) bool {
	return manifest.Value(o.Node, "spec", "hostNetwork") == "true" ||
		manifest.Value(o.Node, "spec", "template", "spec", "hostNetwork") == "true"
}

// inHelmsOrder compares by weight, then name, then kind. Helm's manual puts the kind second, but its code does not.
func inHelmsOrder(a, b manifest.Task) int {
	return cmp.Or(
		cmp.Compare(weight(a.Object), weight(b.Object)),
		cmp.Compare(a.Name, b.Name),
		cmp.Compare(kindRank(a.Object), kindRank(b.Object)),
	)
}

func weight(o manifest.Object) int {
	// Helm takes anything but a whole number for 0.
	number, _ := strconv.Atoi(manifest.Value(o.Node, "metadata", "annotations", "helm.sh/hook-weight"))
	return number
}

// kindRank keeps what matters of Helm's order of kinds.
func kindRank(o manifest.Object) int {
	switch {
	case o.Kind == "Namespace":
		return 0
	case o.Ends():
		return 2
	case isWebhooks(o) || !kinds.IsBuiltinGroup(o.Group()):
		return 3
	}
	return 1
}
