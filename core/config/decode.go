package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"kube-aws/core/config/internal/format"
	"kube-aws/core/config/internal/legacy"
	"kube-aws/core/config/redact"
	"kube-aws/core/internal/document"
	"kube-aws/core/internal/layers"
	"kube-aws/core/shared/words"
	"kube-aws/core/shared/yamltree"
)

// decodeCluster translates older keys in place, and decodes the result over the defaults that tags give.
func (s *source) decodeCluster(root *yaml.Node) *Cluster {
	for _, change := range legacy.Translate(root, currentVersions()) {
		switch change.Kind {
		case legacy.Lost:
			s.report.Warn(change.Key, change.Path, change.Text)
		case legacy.Blocked:
			s.report.Error(change.Key, change.Path, change.Text)
		}
	}
	c := new(Cluster)
	applyDefaults(reflect.ValueOf(c).Elem())
	s.decode(root, reflect.ValueOf(c).Elem(), "", "")
	return c
}

// decode fills out from node as the field's tag says, and records its position.
func (s *source) decode(node *yaml.Node, out reflect.Value, tag reflect.StructTag, path string) {
	if s.report.Full() {
		return
	}
	s.nodes[path] = node
	if out.Type() == reflect.TypeFor[ConditionValues]() {
		s.decodeConditionValues(node, out, path)
		return
	}
	switch out.Kind() {
	case reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		s.decode(node, out.Elem(), tag, path)
	case reflect.Interface:
		if value := document.Plain(node); value != nil {
			out.Set(reflect.ValueOf(value))
		}
	case reflect.Struct:
		s.decodeStruct(node, out, path)
	case reflect.Map:
		s.decodeMap(node, out, tag, path)
	case reflect.Slice:
		s.decodeList(node, out, tag, path)
	default:
		if node.Kind != yaml.ScalarNode {
			s.errorf(path, "expected a single value, found %s", document.Describe(node))
		} else if err := setScalar(node.Value, out, tag); err != nil {
			s.errorf(path, "%v", err)
		}
	}
}

func (s *source) decodeStruct(node *yaml.Node, out reflect.Value, path string) {
	if node.Kind != yaml.MappingNode {
		s.errorf(path, "expected a mapping, such as {%s: ...}, found %s",
			likelyKey(out.Type()), document.Describe(node))
		return
	}
	fields := format.Fields(out.Type())
	for key, value := range yamltree.Pairs(node) {
		at := document.Join(path, key.Value)
		i := slices.IndexFunc(fields, func(field format.Field) bool { return field.Key == key.Value })
		switch {
		case i < 0:
			s.unknownKey(key, value, fields, path)
		case yamltree.IsBlank(value):
			s.blank[at] = key
		default:
			s.decode(value, out.FieldByIndex(fields[i].Index), fields[i].Tag, at)
			s.keys[at] = key
		}
	}
	for _, field := range fields {
		if field.Required && isEmpty(out.FieldByIndex(field.Index)) {
			s.reportMissing(path, field)
		}
	}
}

func (s *source) reportMissing(section string, field format.Field) {
	s.errorf(document.Join(section, field.Key), "missing; this setting is required. %s", field.Tag.Get("doc"))
}

func (s *source) decodeMap(node *yaml.Node, out reflect.Value, tag reflect.StructTag, path string) {
	if node.Kind != yaml.MappingNode {
		s.errorf(path, "expected a mapping of NAME: VALUE, found %s", document.Describe(node))
		return
	}
	out.Set(reflect.MakeMap(out.Type()))
	for key, value := range yamltree.Pairs(node) {
		entry := document.Join(path, key.Value)
		s.keys[entry] = key
		name, err := format.Clean(tag.Get("keys"), key.Value)
		if err != nil {
			s.report.Error(key, path, err.Error())
			continue
		}
		if out.MapIndex(reflect.ValueOf(name)).IsValid() {
			s.report.Error(key, path, fmt.Sprintf("duplicate key %q; keep one", name))
		}
		element := reflect.New(out.Type().Elem()).Elem()
		applyDefaults(element)
		if !yamltree.IsNull(value) || element.Kind() != reflect.String {
			s.decode(value, element, tag, entry)
		}
		out.SetMapIndex(reflect.ValueOf(name), element)
	}
}

func (s *source) decodeList(node *yaml.Node, out reflect.Value, tag reflect.StructTag, path string) {
	if node.Kind != yaml.SequenceNode {
		s.errorf(path, `expected a list, found %s; start each entry with "- "`, document.Describe(node))
		return
	}
	items := slices.DeleteFunc(slices.Clone(node.Content), yamltree.IsBlank)
	out.Set(reflect.MakeSlice(out.Type(), len(items), len(items)))
	for i, item := range items {
		applyDefaults(out.Index(i))
		s.decode(item, out.Index(i), tag, document.Index(path, i))
	}
}

// holdsAnchors reports whether a top-level key may be there only to define anchors.
func holdsAnchors(key, value *yaml.Node) bool {
	anchored := func(node *yaml.Node) bool { return node.Anchor != "" }
	return strings.HasPrefix(key.Value, "x-") || anchored(value) || slices.ContainsFunc(value.Content, anchored)
}

func (s *source) unknownKey(key, value *yaml.Node, fields []format.Field, path string) {
	if s.report.Full() {
		return
	}
	var keys []string
	hint := "docs/reference/keys.md lists the keys"
	for _, field := range fields {
		keys = append(keys, field.Key)
		if field.Type.Kind() == reflect.Struct && hasKey(field.Type, key.Value) {
			hint = fmt.Sprintf("does it belong under %q?", field.Key)
		}
	}
	if path != "" && hasKey(reflect.TypeFor[Cluster](), key.Value) {
		hint = "it belongs at the top level, so check its indentation"
	}
	if path == "" && !holdsAnchors(key, value) {
		keys = append(keys, layers.Key)
	} else if key.Value == layers.Key {
		hint = "only a whole file can extend a base, at its top level"
	}
	if closest := words.Closest(key.Value, keys); closest != "" {
		hint = fmt.Sprintf("did you mean %q?", closest)
		s.failed[document.Join(path, closest)] = true // not also "missing"
	} else if path == "" && holdsAnchors(key, value) {
		return
	}
	s.report.Error(key, path, fmt.Sprintf("unknown key %s; %s", document.Describe(key), hint))
	s.unknown = append(s.unknown, legacy.Change{
		Kind: legacy.Lost,
		Key:  key,
		Path: document.Join(path, key.Value),
		Text: "unknown key, which has no effect; " + hint,
	})
}

func hasKey(of reflect.Type, key string) bool {
	return slices.ContainsFunc(format.Fields(of), func(field format.Field) bool { return field.Key == key })
}

// likelyKey returns the key to suggest to someone who wrote a single value in place of a mapping.
func likelyKey(of reflect.Type) string {
	if hasKey(of, "count") && !hasKey(of, "name") {
		return "count"
	}
	return format.Fields(of)[0].Key
}

func isEmpty(value reflect.Value) bool {
	return value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0
}

// applyDefaults sets the fields of a zero struct to the defaults in their tags.
func applyDefaults(out reflect.Value) {
	if out.Kind() != reflect.Struct {
		return
	}
	for _, field := range format.Fields(out.Type()) {
		value := out.FieldByIndex(field.Index)
		applyDefaults(value)
		if field.HasDefault {
			if err := setScalar(field.Tag.Get("default"), value, field.Tag); err != nil {
				panic(fmt.Sprintf("the default of %s: %v", field.Key, err))
			}
		}
	}
}

// setScalar parses text into out. On an error it leaves out unchanged.
func setScalar(text string, out reflect.Value, tag reflect.StructTag) error {
	switch out.Kind() {
	case reflect.Bool:
		value, ok := document.Bool(text)
		if !ok {
			return fmt.Errorf("expected true or false, found %.80q", redact.Value(text))
		}
		out.SetBool(value)
	case reflect.String:
		value, err := format.Clean(tag.Get("format"), text)
		if err != nil {
			return err
		}
		if err := checkEnum(value, tag); err != nil {
			return err
		}
		out.SetString(value)
	default:
		value, err := parseNumber(text, out.Type(), tag)
		if err != nil {
			return err
		}
		if from, to, ok := inRange(value, out.Type(), tag); !ok {
			return fmt.Errorf(outOfRange, text, from, to)
		}
		out.SetInt(value)
	}
	return nil
}

func checkEnum(value string, tag reflect.StructTag) error {
	if choices := strings.Split(tag.Get("enum"), ","); choices[0] != "" && !slices.Contains(choices, value) {
		return fmt.Errorf("unknown value %.80q; %s", redact.Value(value), words.Choice(value, choices))
	}
	return nil
}

const outOfRange = "%v is out of range; choose from %s to %s"

func inRange(value int64, of reflect.Type, tag reflect.StructTag) (from, to string, ok bool) {
	from, to, limited := strings.Cut(tag.Get("range"), ",")
	if !limited {
		return "", "", true
	}
	if of == reflect.TypeFor[Amount]() { // the range holds for a percentage too
		number, _ := Amount(value).split()
		value = int64(number)
	}
	least, _ := parseNumber(from, of, tag)
	most, _ := parseNumber(to, of, tag)
	return from, to, least <= value && value <= most
}

func parseNumber(text string, of reflect.Type, tag reflect.StructTag) (int64, error) {
	if of == reflect.TypeFor[time.Duration]() {
		duration, err := format.Duration(text)
		return int64(duration), err
	}
	if of == reflect.TypeFor[Amount]() {
		amount, err := ParseAmount(text)
		return int64(amount), err
	}
	parse := format.Int
	if tag.Get("format") == "mode" {
		parse = format.Mode
	}
	number, err := parse(text)
	return int64(number), err
}
