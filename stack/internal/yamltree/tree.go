// Package yamltree walks and edits YAML trees.
package yamltree

import (
	"iter"
	"slices"

	"gopkg.in/yaml.v3"
)

// Pairs yields a mapping's keys and values. Any other node, or nil, has none.
func Pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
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

// Child follows keys down from a node, and is nil if one is missing.
func Child(node *yaml.Node, path ...string) *yaml.Node {
	if len(path) == 0 {
		return node
	}
	for key, value := range Pairs(node) {
		if key.Value == path[0] {
			return Child(value, path[1:]...)
		}
	}
	return nil
}

// Keys lists a mapping's keys in order.
func Keys(mapping *yaml.Node) []string {
	var names []string
	for key := range Pairs(mapping) {
		names = append(names, key.Value)
	}
	return names
}

// Put sets, adds or, with a nil value, removes a key of a mapping.
func Put(mapping, key, value *yaml.Node) {
	i := 2 * slices.Index(Keys(mapping), key.Value)
	switch {
	case i >= 0 && value == nil:
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	case i >= 0:
		mapping.Content[i+1] = value
	case value != nil:
		mapping.Content = append(mapping.Content, key, value)
	}
}

// Clone copies a tree.
func Clone(node *yaml.Node) *yaml.Node {
	twin := *node
	twin.Content = make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		twin.Content[i] = Clone(item)
	}
	return &twin
}
