package overrides

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"kube-aws/core/config"
)

const noBreakSpace = "\u00a0"

// documents parses a file and gives the root of each document that is not empty.
func (s source) documents() ([]*yaml.Node, error) {
	text := config.Text(s.content)
	if json.Valid(text) {
		text = jsonAsYAML(text)
	}
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, s.syntaxError(string(text), strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			roots = append(roots, root)
		}
	}
}

// jsonAsYAML respells the few things that JSON has and the YAML parser lacks, and keeps each line where it is.
func jsonAsYAML(text []byte) []byte {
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

// syntaxError looks for a usual cause from just before the parser's line on.
func (s source) syntaxError(text, message string) error {
	from := 0
	if rest, has := strings.CutPrefix(message, "line "); has {
		number, _, _ := strings.Cut(rest, ":")
		from, _ = strconv.Atoi(number)
	}
	for i, line := range strings.Split(text, "\n") {
		var cause string
		switch unindented := strings.TrimLeft(line, " "); {
		case i+1 < from-1:
		case !utf8.ValidString(line):
			cause = "this line is not UTF-8; save the file as UTF-8"
		case strings.HasPrefix(unindented, "\t"):
			cause = "indent with spaces, not tabs"
		case hasNoBreakSpace(unindented):
			cause = replaceNoBreakSpace
		case strings.HasPrefix(line, "```"):
			cause = "remove the Markdown fence"
		case strings.HasPrefix(line, "<<<<<<<"), strings.HasPrefix(line, "======="):
			cause = "resolve the merge conflict"
		}
		if cause != "" {
			return fmt.Errorf("%s:%d: invalid YAML: %s", s.path, i+1, cause)
		}
	}
	return fmt.Errorf("%s: %s; check the YAML's indentation and quotes from there on", s.path, message)
}

const replaceNoBreakSpace = "replace the no-break space (U+00A0) with a plain one"

// hasNoBreakSpace finds one where YAML needs a plain space.
func hasNoBreakSpace(text string) bool {
	return strings.HasPrefix(strings.TrimPrefix(text, "-"), noBreakSpace) || strings.Contains(text, ":"+noBreakSpace)
}

// checkSpaces finds a no-break space that the parser took for part of a key or value.
func (s source) checkSpaces(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode && node.Style == 0 && hasNoBreakSpace(node.Value) {
		return s.errorAt(node, "%s, or quote the text if it is meant", replaceNoBreakSpace)
	}
	for _, inner := range node.Content {
		if err := s.checkSpaces(inner); err != nil {
			return err
		}
	}
	return nil
}

func (s source) errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d:%d: %s", s.path, node.Line, node.Column, fmt.Sprintf(format, args...))
}
