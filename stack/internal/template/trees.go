package template

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// trees turns structs into YAML trees by their json or yaml tags, and remembers each type's fields.
// Encoding them and parsing that text would be a seventh of a render's work.
type trees map[reflect.Type][]treeField

type treeField struct {
	index     int
	key       *yaml.Node
	omitEmpty bool
}

// of gives nil for a nil value, which CloudFormation would refuse as null.
func (t trees) of(value reflect.Value) *yaml.Node {
	switch value.Kind() {
	case reflect.String:
		return intrinsicOrText(value.String())
	case reflect.Bool:
		return scalar("!!bool", strconv.FormatBool(value.Bool()))
	case reflect.Int, reflect.Int64:
		return scalar("!!int", strconv.FormatInt(value.Int(), 10))
	case reflect.Float64: // goformation's type for counts
		return scalar("!!int", strconv.FormatInt(int64(value.Float()), 10))
	case reflect.Struct:
		return t.ofStruct(value)
	}
	if value.IsNil() {
		return nil
	}
	switch value.Kind() {
	case reflect.Slice:
		list := &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Content: make([]*yaml.Node, value.Len())}
		for i := range list.Content {
			list.Content[i] = t.of(value.Index(i))
		}
		return list
	case reflect.Map:
		keys, node := value.MapKeys(), mapping()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			if item := t.of(value.MapIndex(key)); item != nil {
				node.Content = append(node.Content, text(key.String()), item)
			}
		}
		return node
	case reflect.Pointer, reflect.Interface:
		return t.of(value.Elem())
	}
	panic(fmt.Sprintf("a template cannot hold a %s", value.Type()))
}

func (t trees) ofStruct(value reflect.Value) *yaml.Node {
	node := mapping(make([]*yaml.Node, 0, 6)...)
	for _, field := range t.fields(value.Type()) {
		if inner := value.Field(field.index); !field.omitEmpty || !isEmpty(inner) {
			if item := t.of(inner); item != nil {
				node.Content = append(node.Content, field.key, item)
			}
		}
	}
	restoreTagValue(node)
	return node
}

func (t trees) fields(of reflect.Type) []treeField {
	fields, known := t[of]
	if known {
		return fields
	}
	for i := range of.NumField() {
		field := of.Field(i)
		name, options, _ := strings.Cut(cmp.Or(field.Tag.Get("yaml"), field.Tag.Get("json")), ",")
		if name != "-" && field.IsExported() {
			fields = append(fields, treeField{i, text(cmp.Or(name, field.Name)), strings.Contains(options, "omitempty")})
		}
	}
	t[of] = fields
	return fields
}

func isEmpty(value reflect.Value) bool {
	if kind := value.Kind(); kind == reflect.Slice || kind == reflect.Map {
		return value.Len() == 0
	}
	return value.IsZero()
}
