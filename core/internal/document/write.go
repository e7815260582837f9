package document

import (
	"errors"
	"strings"

	"gopkg.in/yaml.v3"
)

// Write encodes a document that was read from original and then edited. Each
// comment and blank line of original goes back beside the setting that it stood
// by, or the next one that is left. The YAML encoder would lose some, and move
// others. Notes are more comment lines, to stand before a line of original.
func Write(doc *yaml.Node, original []byte, notes map[int][]string) ([]byte, error) {
	source, err := parse(original)
	if err != nil {
		return nil, err
	}
	bare, err := Encode(doc.Content[0])
	if err != nil {
		return nil, err
	}
	written, err := parse(bare)
	if err != nil {
		return nil, err
	}
	// A setting that has moved under new keys takes several lines: from starts to moved.
	moved, starts := map[int]int{}, map[int]int{}
	traceLines(doc.Content[0], written.Content[0], moved, false)
	traceLines(doc.Content[0], written.Content[0], moved, true)
	traceLines(doc.Content[0], written.Content[0], starts, true)

	lines := strings.Split(string(bare), "\n")
	above := make([][]string, len(lines))
	var waiting []string
	inBlock := blockScalarLines(source, original)
	for i, line := range strings.Split(string(original), "\n") {
		number, comment := i+1, commentOf(line)
		waiting = append(waiting, notes[number]...)
		target, kept := moved[number]
		switch blank := strings.TrimSpace(line) == ""; {
		case inBlock[number]:
		case kept:
			own := len(waiting) // where the paragraph about this setting starts
			for own > 0 && waiting[own-1] != "" {
				own--
			}
			above[starts[number]-1] = append(above[starts[number]-1], waiting[:own]...)
			above[target-1], waiting = append(above[target-1], waiting[own:]...), nil
			if comment != "" {
				lines[target-1] += " " + comment
			}
		case comment != "", blank && (len(waiting) == 0 || waiting[len(waiting)-1] != ""):
			waiting = append(waiting, comment)
		}
	}
	above[len(lines)-1] = waiting

	var out strings.Builder
	for i, line := range lines {
		// At the next setting's depth, a comment cannot be taken for the end of a block scalar.
		margin := line[:len(line)-len(strings.TrimLeft(line, " "))]
		for _, comment := range above[i] {
			out.WriteString(strings.TrimRight(margin+comment, " ") + "\n")
		}
		out.WriteString(line + "\n")
	}
	text := []byte(strings.Trim(out.String(), "\n") + "\n")
	if check, err := parse(text); err != nil || !Equal(check.Content[0], written.Content[0]) {
		return nil, errors.New("the file's comments cannot be kept without changing its settings")
	}
	return text, nil
}

// Encode writes a tree without its comments.
func Encode(node *yaml.Node) ([]byte, error) { return encode(withoutComments(node)) }

func withoutComments(node *yaml.Node) *yaml.Node {
	out := *node
	out.HeadComment, out.LineComment, out.FootComment, out.Content = "", "", "", nil
	for _, child := range node.Content {
		out.Content = append(out.Content, withoutComments(child))
	}
	// Text keeps to one line, or to a literal block that the lines around it cannot become part of.
	if text := out.Value; strings.Contains(text, "\n") {
		out.Tag, out.Style = "!!str", yaml.LiteralStyle
		if strings.HasSuffix(text, "\n\n") || strings.TrimLeft(text, " \t\n") != text {
			out.Style = yaml.DoubleQuotedStyle
		}
	} else if out.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		out.Style = yaml.DoubleQuotedStyle
	}
	return &out
}

// traceLines notes on which line the first value, or key, of each old line now stands.
func traceLines(old, written *yaml.Node, moved map[int]int, keys bool) {
	if _, known := moved[old.Line]; !known && old.Kind == yaml.ScalarNode {
		moved[old.Line] = written.Line
	}
	for i := range min(len(old.Content), len(written.Content)) {
		if keys || old.Kind != yaml.MappingNode || i%2 == 1 {
			traceLines(old.Content[i], written.Content[i], moved, keys)
		}
	}
}

// blockScalarLines finds the lines on which # is text.
func blockScalarLines(doc *yaml.Node, text []byte) map[int]bool {
	lines, inside := strings.Split(string(text), "\n"), map[int]bool{}
	for pending := []*yaml.Node{doc}; len(pending) > 0; pending = pending[1:] {
		node := pending[0]
		pending = append(pending, node.Content...)
		if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 || strings.TrimSpace(node.Value) == "" {
			continue
		}
		margin, end := -1, node.Line
		for i := node.Line; i < len(lines); i++ {
			content := strings.TrimLeft(lines[i], " ")
			if content == "" {
				continue
			}
			depth := len(lines[i]) - len(content)
			if margin < 0 {
				margin = depth
			}
			if depth < margin {
				break
			}
			for ; end <= i; end++ {
				inside[end+1] = true
			}
		}
	}
	return inside
}

// commentOf returns a line's comment, from its #.
func commentOf(line string) string {
	var quote byte
	for i := 0; i < len(line); i++ {
		startsWord := i == 0 || strings.IndexByte(" \t[{,", line[i-1]) >= 0
		switch c := line[i]; {
		case quote == '"' && c == '\\', quote == '\'' && strings.HasPrefix(line[i:], "''"):
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && startsWord && (c == '"' || c == '\'') && strings.IndexByte(line[i+1:], c) >= 0:
			quote = c
		case quote == 0 && c == '#' && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t'):
			return strings.TrimRight(line[i:], " \t")
		}
	}
	return ""
}
