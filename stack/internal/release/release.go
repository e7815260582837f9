// Package release works out in which order the controllers apply the manifests: when Helm's hooks and Jobs run, and
// what may have to wait for a worker. It is pure.
package release

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kube-aws/stack"
	"kube-aws/stack/internal/kinds"
	"kube-aws/stack/internal/manifest"
)

// Arrange takes the hooks and Jobs out of a rendered asset's manifests, and adds the steps that run them.
// ownNetwork means that the pod network comes from the user's manifests.
func Arrange(asset manifest.Asset, ownNetwork bool) (manifest.Asset, error) {
	var charts []*chart
	asset.Files = slices.Clone(asset.Files)
	for i := range asset.Files {
		file := &asset.Files[i]
		tasks, err := takeTasks(file)
		if err != nil {
			return asset, fmt.Errorf("%s: %w", file.Source, err)
		}
		name := releaseName(*file)
		place := slices.IndexFunc(charts, func(c *chart) bool { return c.name == name })
		if place < 0 {
			place, charts = len(charts), append(charts, &chart{name: name})
		}
		c := charts[place]
		c.files, c.objects = append(c.files, file.Name), append(c.objects, file.Objects...)
		for _, task := range tasks {
			if task.Hook != "" {
				c.hooks = append(c.hooks, task)
			} else {
				asset.Releases = withJob(asset.Releases, task)
			}
		}
		asset.Late = asset.Late || slices.ContainsFunc(file.Objects, mayNeedPod)
	}
	// Charts follow the Jobs, so that a chart's Jobs are created before its post- hooks.
	for _, c := range charts {
		if len(c.hooks) > 0 {
			asset.Releases = append(asset.Releases, c.release(ownNetwork))
		}
	}
	addWebhooks(&asset)
	return asset, nil
}

// mayNeedPod is also true for every custom resource, since an operator may define, convert or check it.
func mayNeedPod(o manifest.Object) bool {
	return !o.Builtin && (o.Hook != "" || isWebhooks(o) || o.Kind == "APIService" || !kinds.IsBuiltinGroup(o.Group()))
}

var helmSource = regexp.MustCompile(`(?m)^# Source: (([^/\s]+)/\S+)$`)

// releaseName returns the file's own name, or its chart's folder if `helm template --output-dir` wrote it.
func releaseName(file manifest.File) string {
	if match := helmSource.FindStringSubmatch(file.Text); match != nil {
		if folder, inTree := strings.CutSuffix(file.Source, "/"+match[1]); inTree {
			return folder + "/" + match[2]
		}
	}
	return cmp.Or(file.Source, file.Name)
}

// withJob replaces an earlier copy of the Job, as a later apply would.
func withJob(releases []manifest.Release, job manifest.Task) []manifest.Release {
	name := "Job " + namespaceOf(job.Object) + "/" + job.Name
	releases = slices.DeleteFunc(releases, func(r manifest.Release) bool { return r.Name == name })
	return append(releases, manifest.Release{
		Name: name, Digest: job.Digest, Job: true, Files: []string{job.File}, Tasks: []manifest.Task{job},
		Steps: manifest.Steps{
			Install: []manifest.Step{{Action: manifest.Create}},
			Upgrade: []manifest.Step{{Action: manifest.Delete}, {Action: manifest.Create}},
		},
	})
}

func namespaceOf(o manifest.Object) string { return cmp.Or(o.Namespace, "default") }

// shortHash keeps the controllers' record small.
func shortHash(parts ...string) string { return stack.Hash(fmt.Appendf(nil, "%q", parts))[:32] }
