package node

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/coreos/ignition/v2/config/v3_4/types"
	"gopkg.in/yaml.v3"

	"kube-aws/stack"
)

const settingsHeading = "# All that this group's nodes get beside the files in its folder. It is for reading; edits have no effect.\n" +
	"# A file that is not listed belongs to root and has mode 0644.\n"

// settings shows as text what a config holds and the tree of its files cannot: modes, owners, units' states, users, disks.
func (s *shared) settings(compiled types.Config) ([]byte, error) {
	var modes, units []string
	rest := compiled
	rest.Storage.Files, rest.Systemd.Units, rest.Ignition.Version = nil, nil, ""
	for _, file := range compiled.Storage.Files {
		if source := file.Contents.Source; source != nil && strings.HasPrefix(*source, standIn) && !compressed(file.Contents) {
			file.Contents.Source = nil // the tree has it
			if isPlain(file) {
				if *file.Mode != 0o644 {
					modes = append(modes, fmt.Sprintf("  %q: \"%04o\"\n", file.Path, *file.Mode))
				}
				continue
			}
		}
		rest.Storage.Files = append(rest.Storage.Files, file)
	}
	for _, unit := range compiled.Systemd.Units {
		if states := slices.Concat(either(unit.Enabled, "enabled", "disabled"), either(unit.Mask, "masked", "unmasked")); len(states) > 0 {
			units = append(units, fmt.Sprintf("  %q: %s\n", unit.Name, strings.Join(states, ", ")))
		}
	}
	slices.Sort(modes)
	slices.Sort(units)
	others, err := s.asYAML(rest)
	return []byte(settingsHeading + "modes:\n" + strings.Join(modes, "") + "units:\n" + strings.Join(units, "") + others), err
}

func compressed(resource types.Resource) bool {
	return resource.Compression != nil && *resource.Compression != ""
}

// isPlain reports whether a mode is all there is to say of a file.
func isPlain(file types.File) bool {
	return file.Mode != nil && file.Overwrite != nil && *file.Overwrite && file.User == types.NodeUser{} && file.Group == types.NodeGroup{} &&
		len(file.Append)+len(file.Contents.HTTPHeaders) == 0 && file.Contents.Verification.Hash == nil
}

func either(value *bool, yes, no string) []string {
	switch {
	case value == nil:
		return nil
	case *value:
		return []string{yes}
	}
	return []string{no}
}

// asYAML gives nothing for an empty config.
func (s *shared) asYAML(config types.Config) (string, error) {
	if reflect.ValueOf(config).IsZero() {
		return "", nil
	}
	outline, err := json.Marshal(config)
	if text, known := s.shown[string(outline)]; known || err != nil {
		return text, err
	}
	var text strings.Builder
	if tree := s.readable(decodeJSON(s.fillIn(outline))); tree != nil {
		encoder := yaml.NewEncoder(&text)
		encoder.SetIndent(2)
		if err := encoder.Encode(tree); err != nil {
			return "", err
		}
	}
	s.shown[string(outline)] = text.String()
	return text.String(), nil
}

// decodeJSON gives nil for anything but an object.
func decodeJSON(text []byte) (tree map[string]any) {
	if json.Unmarshal(text, &tree) != nil {
		return nil
	}
	return tree
}

// readable drops a config's empty sections, and decodes each inline source, wherever it is.
func (s *shared) readable(tree any) any {
	switch tree := tree.(type) {
	case float64:
		return int64(tree) // Ignition has no fractions, and YAML would use exponents
	case []any:
		for i, item := range tree {
			tree[i] = s.readable(item)
		}
	case map[string]any:
		for key, value := range tree {
			tree[key] = s.readable(value)
		}
		maps.DeleteFunc(tree, func(key string, value any) bool { return value == nil || key == "version" && value == "" })
		if mode, ok := tree["mode"].(int64); ok {
			tree["mode"] = fmt.Sprintf("%04o", mode)
		}
		if source, _ := tree["source"].(string); s.inline(source) != nil {
			delete(tree, "source")
			tree["inline"] = s.content(s.inline(source).Data, tree["compression"] == "gzip")
		}
		if len(tree) == 0 {
			return nil
		}
	}
	return tree
}

// content gives text as it is, a config within a config as a tree, and of anything else its hash.
func (s *shared) content(data []byte, gzipped bool) any {
	const mostShown = 4 << 20
	text := data
	if gzipped {
		reader, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			text, err = io.ReadAll(io.LimitReader(reader, mostShown+1))
		}
		if err != nil {
			return fmt.Sprintf("(%d bytes that are not gzip, SHA-256 %s)", len(data), stack.Hash(data))
		}
	}
	if len(text) > mostShown || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return fmt.Sprintf("(binary or too long to show: %d bytes, SHA-256 %s)", len(data), stack.Hash(data))
	}
	if config := decodeJSON(text); config["ignition"] != nil {
		return s.readable(config)
	}
	return string(text)
}
