package overrides

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/shared/yamltree"
	"kube-aws/stack"
	"kube-aws/stack/internal/kinds"
	"kube-aws/stack/internal/manifest"
)

// gap is a value that an object lacks in `helm template`'s output, and that `helm install` would give it.
type gap struct {
	metadata *yaml.Node
	value    string
}

var namespaceComment = regexp.MustCompile(`^(?:[ \t]*(?:#.*)?\r?\n)*?#[ \t]*kube-aws/namespace:(.*)`)

// missingNamespaces gives the namespace that a comment at the top of the file names to the objects that name none.
func missingNamespaces(file manifest.File) (gaps []gap) {
	comment := namespaceComment.FindStringSubmatch(file.Text)
	if comment == nil {
		return nil
	}
	namespace, defined := strings.Trim(comment[1], " \t\r\"'"), kinds.In(file.Objects)
	if namespace == "" || namespace == "default" {
		return nil
	}
	for _, o := range file.Objects {
		if o.Namespace == "" && !defined.IsClusterWide(o) {
			gaps = append(gaps, gap{manifest.Field(o.Node, "metadata"), namespace})
		}
	}
	return gaps
}

// missingNames completes each hook's generateName as the API server would, but in the same way at every render.
func missingNames(file manifest.File) (gaps []gap) {
	const longestPrefix, suffixLength = 58, 5
	for _, o := range file.Objects {
		if o.Name == "" {
			metadata := manifest.Field(o.Node, "metadata")
			prefix := manifest.Value(metadata, "generateName")
			suffix := stack.Hash(fmt.Append(nil, file.Source, len(gaps)))[:suffixLength]
			gaps = append(gaps, gap{metadata, prefix[:min(len(prefix), longestPrefix)] + suffix})
		}
	}
	return gaps
}

// yamlLine ends where the parser counts a line.
var yamlLine = regexp.MustCompile(`[^\r\n\x{85}\x{2028}\x{2029}]*(\r\n|(?s:.)|$)`)

// fill writes a key into the metadata that lack it. It edits the text, so that all else stays as it was written.
func fill(file manifest.File, key string, find func(manifest.File) []gap) (manifest.File, error) {
	gaps := find(file)
	if len(gaps) == 0 {
		return file, nil
	}
	// From the end, so that no edit moves the place of the next. Objects may share their metadata through an alias.
	slices.SortFunc(gaps, func(a, b gap) int {
		return cmp.Or(b.metadata.Line-a.metadata.Line, b.metadata.Column-a.metadata.Column)
	})
	lines := yamlLine.FindAllString(file.Text, -1)
	for _, g := range slices.CompactFunc(gaps, func(a, b gap) bool { return a.metadata == b.metadata }) {
		before, text := g.entry(key)
		line := []rune(lines[before.Line-1])
		lines[before.Line-1] = string(line[:before.Column-1]) + text + string(line[before.Column-1:])
	}
	filled, err := parseManifest(file.Source, strings.Join(lines, ""))
	if err != nil || len(find(filled)) > 0 {
		return file, fmt.Errorf("%s: cannot give a %s to the objects that lack one; write metadata.%[2]s in each",
			file.Source, key)
	}
	return filled, nil
}

// entry returns a key of the metadata, and the text to put before it.
func (g gap) entry(key string) (before *yaml.Node, text string) {
	entry, first := fmt.Sprintf("%s: %q", key, g.value), g.metadata.Content[0]
	if g.metadata.Style&yaml.FlowStyle != 0 {
		return first, entry + ", "
	}
	if blank, _ := yamltree.Entry(g.metadata, key); blank != nil {
		return blank, entry + " # "
	}
	return first, entry + "\n" + strings.Repeat(" ", first.Column-1)
}
