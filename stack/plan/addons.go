package plan

import (
	"bytes"
	"slices"
	"strings"

	"kube-aws/stack"
	"kube-aws/stack/internal/manifest"
	"kube-aws/stack/plan/internal/diff"
	"kube-aws/stack/plan/internal/state"
)

// compareAddons lists the manifests that change and the objects that are deleted.
// It returns the new manifests and the objects that leave them, for the guard.
func compareAddons(p *Plan) (manifest.Asset, []diff.Departure) {
	was, is := p.before.Meta.Addons, p.after.Meta.Addons
	sameFile := bytes.Equal(p.before.Files[stack.AddonsFile], p.after.Files[stack.AddonsFile])
	if is == nil || was != nil && was.Hash == is.Hash && sameFile {
		return manifest.Asset{}, nil
	}
	before, hasBefore := p.before.Addons()
	after, hasAfter := p.after.Addons()
	if !hasBefore || !hasAfter {
		if was != nil && was.Hash != is.Hash {
			p.warn("the add-ons change, but their manifests are not available to compare, " +
				"so this plan cannot say which objects are deleted")
		}
		return manifest.Asset{}, nil
	}
	if was == nil {
		noteAddonsLeaveControllers(p)
	}
	p.Files = append(p.Files, compareManifests(before, after)...)
	sortFiles(p.Files)
	p.Runs = dueRuns(before, after)

	departures := diff.Departures(before, after, was != nil)
	for _, d := range departures {
		if d.Fate == diff.Deleted {
			p.Deletions = append(p.Deletions, d.Object)
		}
	}
	slices.SortStableFunc(p.Deletions, func(a, b Object) int { return strings.Compare(a.Manifest, b.Manifest) })
	return after, departures
}

// noteAddonsLeaveControllers explains the first update from a render in which the manifests were files on the
// controllers.
func noteAddonsLeaveControllers(p *Plan) {
	p.Files = slices.DeleteFunc(p.Files, func(f FileDiff) bool {
		return f.Action == Remove && state.IsAddonPath(f.Path)
	})
	if p.after.Files["iam/controller.json"] != nil {
		p.warn("controllers now fetch the add-ons themselves; first give their role the statements FollowAddons, " +
			"FetchAddons and ReportAddons of rendered/iam/controller.json, or the update will roll back")
	}
}

func compareManifests(before, after manifest.Asset) (diffs []FileDiff) {
	old, now := byName(before), byName(after)
	for _, name := range diff.SortedKeys(old, now) {
		if old[name].Text == now[name].Text {
			continue
		}
		d := textDiff(stack.AddonsTree+name, old[name].Text, now[name].Text)
		if old[name].Name == "" {
			d.Action = Create
		} else if now[name].Name == "" {
			d.Action = Remove
		}
		diffs = append(diffs, d)
	}
	return diffs
}

func byName(asset manifest.Asset) map[string]manifest.File {
	files := map[string]manifest.File{}
	for _, file := range asset.Files {
		files[file.Name] = file
	}
	return files
}
