package overrides

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/xrash/smetrics"
	"gopkg.in/yaml.v3"
)

// pairs yields a mapping's keys and values. Any other node, or nil, has none.
func pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if mapping == nil || mapping.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i], mapping.Content[i+1]) {
				return
			}
		}
	}
}

// child follows keys down from a node, and is nil if one is missing.
func child(node *yaml.Node, path ...string) *yaml.Node {
	if len(path) == 0 {
		return node
	}
	for key, value := range pairs(node) {
		if key.Value == path[0] {
			return child(value, path[1:]...)
		}
	}
	return nil
}

func keys(mapping *yaml.Node) []string {
	var names []string
	for key := range pairs(mapping) {
		names = append(names, key.Value)
	}
	return names
}

// put sets, adds or, with a nil value, removes a key of a mapping.
func put(mapping, key, value *yaml.Node) {
	i := 2 * slices.Index(keys(mapping), key.Value)
	switch {
	case i >= 0 && value == nil:
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	case i >= 0:
		mapping.Content[i+1] = value
	case value != nil:
		mapping.Content = append(mapping.Content, key, value)
	}
}

func clone(node *yaml.Node) *yaml.Node {
	twin := *node
	twin.Content = make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		twin.Content[i] = clone(item)
	}
	return &twin
}

// suggest gives "; did you mean ...?" if a candidate is close to the word.
func suggest(word string, candidates []string) string {
	best, bestScore := "", 0.8
	for _, candidate := range candidates {
		if score := smetrics.JaroWinkler(strings.ToLower(word), strings.ToLower(candidate), 0.7, 4); score > bestScore {
			best, bestScore = candidate, score
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
