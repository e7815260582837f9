package manifest

import (
	"cmp"

	"gopkg.in/yaml.v3"

	"kube-aws/core/shared/yamltree"
)

// Pair is one key of a mapping, with its value.
type Pair struct {
	Key   string
	Value *yaml.Node

	merged bool
}

func resolved(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

// Fields lists a mapping's own pairs and then those that it merges, with aliases followed.
func Fields(mapping *yaml.Node) []Pair {
	var own, merged []Pair
	for key, value := range yamltree.Pairs(resolved(mapping)) {
		switch value = resolved(value); {
		case key.Tag != "!!merge":
			own = append(own, Pair{Key: resolved(key).Value, Value: value})
		case value.Kind == yaml.SequenceNode:
			for _, parent := range value.Content {
				merged = append(merged, Fields(parent)...)
			}
		default:
			merged = append(merged, Fields(value)...)
		}
	}
	for i := range merged {
		merged[i].merged = true
	}
	return append(own, merged...)
}

// Field follows keys down from a node as kubectl would: through aliases and merges, and to the last value of a
// repeated key. It returns an empty node if a key is missing.
func Field(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		found := &yaml.Node{}
		for _, candidate := range Fields(node) {
			if candidate.Key == key && (found.IsZero() || !candidate.merged) {
				found = candidate.Value
			}
		}
		node = found
	}
	return node
}

// Value returns the text of such a field, or "" if it is missing, null or no scalar.
func Value(node *yaml.Node, keys ...string) string {
	if node = resolved(Field(node, keys...)); yamltree.IsNull(node) {
		return ""
	}
	return node.Value
}

// Items returns the elements of such a field, if it is a list.
func Items(node *yaml.Node, keys ...string) []*yaml.Node { return yamltree.Items(Field(node, keys...)) }
