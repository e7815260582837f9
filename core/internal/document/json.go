package document

import (
	"bytes"
	"encoding/json"
	"errors"

	"gopkg.in/yaml.v3"

	"kube-aws/core/shared/yamltree"
)

// IncludeJSON is like Include, for a file that must hold a JSON object. It returns that object.
func (r *Report) IncludeJSON(name string, data []byte) *yaml.Node {
	text, _, err := Text(data)
	if err == nil {
		err = checkJSON(text)
	}
	if err != nil {
		fault, ok := errors.AsType[*lineError](err)
		if !ok {
			fault = &lineError{1, "the file is larger than 4 MiB"}
		}
		r.included = append(r.included, name)
		r.Error(&yaml.Node{Line: len(r.included)*linesPerFile + fault.line, Column: 1}, "", fault.message)
		return nil
	}
	if doc := r.Include(name, yamltree.JSONAsYAML(text)); doc != nil {
		return doc.Content[0]
	}
	return nil
}

func checkJSON(text []byte) error {
	switch trimmed := bytes.TrimSpace(text); {
	case len(trimmed) == 0:
		return &lineError{1, "the file is empty; if it is a download, that failed"}
	case trimmed[0] == '<':
		return &lineError{1, "this is a web page, not JSON; download the raw file"}
	case trimmed[0] != '{':
		line, _, _ := bytes.Cut(trimmed, []byte("\n"))
		found := &yaml.Node{Kind: yaml.ScalarNode, Value: string(line)}
		return &lineError{1, "expected a JSON object, found " + Describe(found)}
	}
	if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		before := text[:max(fault.Offset-1, 0)]
		return &lineError{1 + bytes.Count(before, []byte("\n")), "invalid JSON: " + fault.Error()}
	}
	return nil
}
