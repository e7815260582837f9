package plan

import (
	"io/fs"
	"path"
	"slices"

	"kube-aws/builtin"
	"kube-aws/stack/plan/internal/nodefile"
)

// isShipped says whether a node's file is, byte for byte, one that this kube-aws has for that path.
func isShipped(name string, file nodefile.File) bool {
	layers, _ := fs.ReadDir(builtin.Files(), "nodes") // embedded
	return slices.ContainsFunc(layers, func(layer fs.DirEntry) bool {
		content, err := fs.ReadFile(builtin.Files(), path.Join("nodes", layer.Name(), name))
		return err == nil && string(content) == file.Text()
	})
}

// noteOwnFiles tells a roll that comes with a newer kube-aws from one that the user asked for.
func (p *Plan) noteOwnFiles() {
	before, after := p.before.meta.BuiltinFiles, p.after.meta.BuiltinFiles
	if before == after {
		return
	}
	var own, names, others []string
	verdicts := map[[2]nodefile.File]bool{}
	for _, g := range p.Groups {
		if !g.replacesNodes() {
			continue
		}
		old, now := p.before.nodeFiles(g.Name), p.after.nodeFiles(g.Name)
		for i, cause := range g.Causes {
			if cause.Kind != FileCause {
				continue
			}
			pair := [2]nodefile.File{old[cause.Name], now[cause.Name]}
			if _, judged := verdicts[pair]; !judged {
				verdicts[pair] = pair[0].Size() > 0 && isShipped(cause.Name, pair[1]) && !isShipped(cause.Name, pair[0])
			}
			if g.Causes[i].Builtin = verdicts[pair]; verdicts[pair] {
				own, names = append(own, g.Name), append(names, path.Base(cause.Name))
			}
			others = append(others, g.Name)
		}
	}
	others = slices.DeleteFunc(slices.Compact(others), func(name string) bool { return slices.Contains(own, name) })
	if slices.Sort(names); len(own) > 0 {
		p.warn("the nodes of %s roll because kube-aws's own files changed (%s); that comes with another version of kube-aws, and from no edit of yours",
			listed(slices.Compact(own), "and"), listed(slices.Compact(names), "and"))
	}
	// What a template of kube-aws's gives cannot be told from what a setting gives.
	if len(others) > 0 {
		p.warn("another version of kube-aws made the earlier render: the nodes of %s roll because kube-aws's own files changed, unless edits of yours explain all that differs",
			listed(others, "and"))
	}
}
