package guard

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"kube-aws/stack"
	"kube-aws/stack/internal/manifest"
	"kube-aws/stack/internal/nodepath"
	"kube-aws/stack/plan/internal/diff"
	"kube-aws/stack/plan/internal/objects"
)

var (
	duplicateObject = Allowable("duplicate-object",
		"a second, different copy of an object in the manifests, which would replace the first.").
		If("the later copy is the one that you want")
	secondNetwork = Allowable("second-network", "a pod network beside the one that the cluster has, or in its place.")
	blockedAddon  = Allowable("blocked-addon", "a policy, quota, webhook or DNS configuration that would stop "+
		"the built-in add-ons, the pod network or new nodes.")
)

// checkManifests judges the manifests as one set of objects. It parses them only if they change, or if something
// changes that their effect depends on.
func checkManifests(r *review) {
	if r.Create {
		warnOfNewManifests(r)
		return
	}
	from, to := r.Before.Meta.NetworkPlugin, r.After.Meta.NetworkPlugin
	if from != to && from != "none" && to != "none" {
		return // fixed-setting refuses another built-in network, and names the key
	}
	was, is := objectsCluster(r.Before), objectsCluster(r.After)
	if len(r.Addons.Files) == 0 && !bearsOnManifests(r.After, was, is) {
		return
	}
	before, hasBefore := r.Before.Addons()
	after, hasAfter := r.After.Addons()
	if !hasBefore || !hasAfter {
		return // the plan says so if they change
	}
	reader := r.After.Objects
	change := objects.Compare(reader.Read(before), reader.Read(after), r.Departures)
	r.add(faultsOfManifests(change, was, is)...)
	checkReferences(r, change)
	checkClaimGrowth(r, change)
	listLostObjects(r, change)
	for _, o := range change.LostNetworks() {
		if r.Before.Meta.NetworkPlugin == "none" { // checkDeletion keeps a built-in one
			r.add(neededObject(o.ID, noPodNetwork, o.Origin()))
		}
	}
}

// warnOfNewManifests only warns, as the guard does of everything in a new cluster.
func warnOfNewManifests(r *review) {
	cluster := objectsCluster(r.After)
	asset, _ := r.After.Addons()
	hasOwn := slices.ContainsFunc(asset.Files, func(file manifest.File) bool { return file.Source != "" })
	if !hasOwn && cluster.PodSecurity.Level == "" {
		return
	}
	change := objects.Compare(r.After.Objects.Read(manifest.Asset{}), r.After.Objects.Read(asset), nil)
	for _, f := range faultsOfManifests(change, cluster, cluster) {
		r.warn("%s", diff.Join("; ", f.Problem, f.Remedy))
	}
}

// faultsOfManifests returns what is wrong with the new set itself, and is not wrong with the deployed one.
func faultsOfManifests(change objects.Change, was, is objects.Cluster) (found []Finding) {
	for _, conflict := range change.NewConflicts() {
		found = append(found, duplicate(conflict))
	}
	for _, rivals := range change.NewRivals() {
		found = append(found, rivalNetwork(rivals))
	}
	for _, o := range change.NewObstacles(was, is) {
		found = append(found, Finding{
			Rule: blockedAddon, Subject: objectSubject(o.Cause.ID), File: o.Cause.Source,
			Problem: o.Problem, Remedy: o.Remedy + " in " + o.Cause.Origin(),
		})
	}
	flawed := maps.Clone(change.After.Flawed)
	maps.DeleteFunc(flawed, func(text, _ string) bool { return change.Before.Flawed[text] != "" })
	for _, file := range slices.Compact(slices.Sorted(maps.Values(flawed))) {
		found = append(found, warning("%s has a value of the wrong type, such as a list in place of a mapping, "+
			"so the guard cannot judge all of it", file))
	}
	return found
}

func duplicate(c objects.Conflict) Finding {
	earlier, later := c.Earlier.Origin(), c.Later.Origin()
	f := Finding{
		Rule: duplicateObject, Subject: objectSubject(c.Later.ID), File: cmp.Or(c.Later.Source, c.Earlier.Source),
		Problem: fmt.Sprintf("%s in %s would replace the different one in %s", c.Later.ID, later, earlier),
		Remedy:  "remove it from " + later + ", or make the two copies the same",
	}
	if earlier == later {
		f.Problem = fmt.Sprintf("%s has two different copies of %s, and only the later one counts", later, c.Later.ID)
		f.Remedy = "remove one of them from " + later
	}
	for own, builtIn := range map[*objects.Object]*objects.Object{c.Later: c.Earlier, c.Earlier: c.Later} {
		if builtIn.Source == "" && own.Source != "" {
			f.Remedy = fmt.Sprintf("remove it from %s; to change the built-in one, copy %s to overrides/nodes/%s%s, "+
				"and edit that copy", own.Source, builtIn.Origin(), stack.Controller, nodepath.Addons)
		}
	}
	return f
}

func rivalNetwork(rivals objects.Rivals) Finding {
	first, second := rivals.First, rivals.Second
	if second.Source == "" {
		first, second = second, first
	}
	f := Finding{
		Rule: secondNetwork, Subject: objectSubject(second.ID), File: second.Source,
		Problem: fmt.Sprintf("%s would be a second pod network beside %s, and pods on one could not reach "+
			"those on the other", second.ID, first.ID),
		Remedy: "remove it from " + second.Origin() + "; choose the pod network when you create a cluster",
	}
	if rivals.Replaces {
		f.Problem = fmt.Sprintf("%s would replace the pod network %s, whose pods and routes would stay on the nodes",
			second.ID, first.ID)
		f.Remedy = fmt.Sprintf("remove it from %s, and put %s back into %s", second.Origin(), first.ID, first.Origin())
	}
	return f
}

// objectSubject returns a name such as Deployment/kube-system/coredns.
func objectSubject(id objects.ID) string { return diff.Join("/", id.Kind, id.Namespace, id.Name) }

// newManifest returns one of the update's manifests, if they change.
func (r *review) newManifest(name string) (file manifest.File, exists bool) {
	if i := slices.IndexFunc(r.Addons.Files, func(file manifest.File) bool { return file.Name == name }); i >= 0 {
		return r.Addons.Files[i], true
	}
	return file, false
}
