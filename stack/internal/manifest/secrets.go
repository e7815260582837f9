package manifest

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// SecretEntry is one key of a Secret, or a text that quotes a whole Secret.
type SecretEntry struct {
	// Secret is its name, with its namespace if it has one. Both it and Key are empty for a quotation.
	Secret, Key string
	// Values are the scalars that make its value, wherever their anchors are.
	Values []*yaml.Node
}

var (
	secretKind = regexp.MustCompile(`\bkind[\\"']*\s*:[\s\\"']*Secret\b`)
	secretData = regexp.MustCompile(`\b(data|stringData)[\\"']*\s*:`)
)

// QuotesSecret reports whether a text seems to hold a Secret with its content, as an annotation or a script may.
func QuotesSecret(text string) bool {
	return strings.Contains(text, "Secret") && secretKind.MatchString(text) && secretData.MatchString(text)
}

// SecretEntries finds the Secrets' entries at any depth of what yamltree.Documents returned.
func SecretEntries(nodes []*yaml.Node) (entries []SecretEntry) {
	for _, node := range nodes {
		if node.Kind == yaml.ScalarNode && QuotesSecret(node.Value) {
			entries = append(entries, SecretEntry{Values: []*yaml.Node{node}})
		}
		if node.Kind == yaml.MappingNode && strings.EqualFold(Value(node, "kind"), "Secret") {
			entries = append(entries, entriesOf(node)...)
		}
		entries = append(entries, SecretEntries(node.Content)...)
	}
	return entries
}

// SecretValues lists, sorted, the values of all those entries.
func SecretValues(documents []*yaml.Node) (values []string) {
	for _, entry := range SecretEntries(documents) {
		for _, node := range entry.Values {
			if entry.Key != "" {
				values = append(values, node.Value)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

func entriesOf(secret *yaml.Node) (entries []SecretEntry) {
	name := strings.TrimPrefix(Value(secret, "metadata", "namespace")+"/"+Value(secret, "metadata", "name"), "/")
	for _, section := range Fields(secret) {
		// A misspelt stringData is as secret as the right one.
		if word := strings.ToLower(section.Key); word == "metadata" || !strings.HasSuffix(word, "data") {
			continue
		}
		keys := Fields(section.Value)
		if section.Value.Kind != yaml.MappingNode {
			keys = []Pair{section}
		}
		for _, key := range keys {
			entries = append(entries, SecretEntry{name, key.Key, scalars(key.Value)})
		}
	}
	return entries
}

func scalars(node *yaml.Node) (found []*yaml.Node) {
	if node = resolved(node); node.Kind == yaml.ScalarNode && node.Value != "" {
		return []*yaml.Node{node}
	}
	for _, child := range node.Content {
		found = append(found, scalars(child)...)
	}
	return found
}
