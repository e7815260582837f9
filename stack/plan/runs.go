package plan

import (
	"slices"
	"strings"

	"kube-aws/stack"
	"kube-aws/stack/internal/manifest"
	"kube-aws/stack/plan/internal/diff"
)

// Run is a hook that the controllers will run, or a Job that they will start.
type Run struct {
	// Event is pre-install, post-install, pre-upgrade or post-upgrade for a hook, and new or changed for another Job.
	Event  string `json:"event"`
	Object Object `json:"object"`
	// Awaited means that the update waits for it to end, and fails if it does.
	Awaited bool `json:"awaited"`
}

// dueRuns decides from two assets what the controllers' addons-runs.jq decides from their record.
func dueRuns(before, after manifest.Asset) (runs []Run) {
	for _, release := range after.Releases {
		if hasRun(release, before, after) {
			continue
		}
		events := []string{"new", manifest.PreInstall, manifest.PostInstall}
		if isKnown(release, before, after) {
			events = []string{"changed", manifest.PreUpgrade, manifest.PostUpgrade}
		}
		for i, event := range events {
			for _, task := range release.Tasks {
				if release.Job && i == 0 || task.RunsAt(event) {
					object := diff.Identify(task.Object)
					object.Manifest = stack.AddonsTree + task.File
					runs = append(runs, Run{Event: event, Object: object, Awaited: !release.Job && task.Ends()})
				}
			}
		}
	}
	return runs
}

// hasRun also compares texts, since the asset of an earlier kube-aws lists no releases.
func hasRun(release manifest.Release, before, after manifest.Asset) bool {
	if slices.ContainsFunc(before.Releases, func(r manifest.Release) bool { return r.Digest == release.Digest }) {
		return true
	}
	if release.Job {
		return slices.ContainsFunc(before.Files, func(old manifest.File) bool {
			return strings.Contains(old.Text+"---", release.Tasks[0].Text+"---")
		})
	}
	return !slices.ContainsFunc(filesOf(release, after), func(file manifest.File) bool {
		return !slices.ContainsFunc(before.Files, func(old manifest.File) bool { return old.Text == file.Text })
	})
}

// isKnown reports whether the cluster has some version of a release.
// A chart may take over a namespace or a definition, and still be new.
func isKnown(release manifest.Release, before, after manifest.Asset) bool {
	had := map[Object]bool{}
	for _, file := range before.Files {
		for _, o := range file.Objects {
			had[diff.Identify(o)] = o.Kind != "Namespace" && o.Kind != "CustomResourceDefinition"
		}
	}
	if release.Job {
		return had[diff.Identify(release.Tasks[0].Object)]
	}
	return slices.ContainsFunc(before.Releases, func(r manifest.Release) bool { return r.Name == release.Name }) ||
		slices.ContainsFunc(filesOf(release, after), func(file manifest.File) bool {
			return slices.ContainsFunc(file.Objects, func(o manifest.Object) bool { return had[diff.Identify(o)] })
		})
}

func filesOf(release manifest.Release, asset manifest.Asset) []manifest.File {
	return slices.DeleteFunc(slices.Clone(asset.Files), func(file manifest.File) bool {
		return !slices.Contains(release.Files, file.Name)
	})
}
