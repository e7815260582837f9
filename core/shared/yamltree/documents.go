package yamltree

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"

	"gopkg.in/yaml.v3"
)

// Documents parses YAML or JSON, and returns the root of each document that is not empty.
// Their aliases are safe to follow. The error is the parser's, or an AliasError.
func Documents(text []byte) ([]*yaml.Node, error) {
	if json.Valid(text) {
		text = JSONAsYAML(text)
	}
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content[0])
	}
	if err := checkAliases(roots); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(roots, func(root *yaml.Node) bool { return root.Tag == "!!null" }), nil
}

// JSONAsYAML respells the few things that JSON has and the YAML parser lacks, and keeps each line where it is.
func JSONAsYAML(text []byte) []byte {
	differences := regexp.MustCompile(`\t|(?i:\\ud[89ab]..\\ud[c-f]..)|\\.`)
	return differences.ReplaceAllFunc(text, func(found []byte) []byte {
		var character string
		switch {
		case found[0] == '\t':
			return []byte(" ")
		case found[1] == '/':
			return found[1:]
		case len(found) > 2 && json.Unmarshal([]byte(`"`+string(found)+`"`), &character) == nil:
			return []byte(character)
		}
		return found
	})
}
