package overrides

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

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

// missingNamespaces gives each object that names no namespace the one that the last such comment above it names.
func missingNamespaces(file manifest.File) (gaps []gap) {
	if !strings.Contains(file.Text, namespaceKey) {
		return nil
	}
	defined, namespaces := kinds.In(file.Objects), namespacesByLine(file.Text)
	for _, o := range file.Objects {
		namespace := namespaces[o.Node.Line-1]
		if o.Namespace == "" && namespace != "" && namespace != "default" && !defined.IsClusterWide(o) {
			gaps = append(gaps, gap{manifest.Field(o.Node, "metadata"), namespace})
		}
	}
	return gaps
}

const namespaceKey = "kube-aws/namespace:"

func namespacesByLine(text string) (namespaces []string) {
	namespace := ""
	for _, line := range linesOf(text) {
		comment, isComment := strings.CutPrefix(line, "#")
		if value, isSetting := strings.CutPrefix(strings.TrimSpace(comment), namespaceKey); isComment && isSetting {
			namespace = strings.Trim(value, " \t\"'")
		}
		namespaces = append(namespaces, namespace)
	}
	return namespaces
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

// linesOf cuts a text wherever the parser counts a line.
func linesOf(text string) (lines []string) {
	start := 0
	for i, character := range text {
		if strings.ContainsRune("\r\n\u0085\u2028\u2029", character) && !strings.HasPrefix(text[i:], "\r\n") {
			end := i + utf8.RuneLen(character)
			lines, start = append(lines, text[start:end]), end
		}
	}
	return append(lines, text[start:])
}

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
	lines := linesOf(file.Text)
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
