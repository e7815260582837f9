// Package reference generates the JSON Schema and the docs' tables of settings
// from the types and rules that read cluster.yaml. Its test writes them.
package reference

//go:generate go test . -run Fresh -update

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"

	"kube-aws/core/config"
	"kube-aws/core/config/internal/format"
	"kube-aws/core/internal/layers"
)

// schema is the part of JSON Schema, draft 7, that cluster.yaml needs.
type schema struct {
	Draft                string             `json:"$schema,omitempty"`
	Title                string             `json:"title,omitempty"`
	Description          string             `json:"description,omitempty"`
	Ref                  string             `json:"$ref,omitempty"`
	AllOf                []*schema          `json:"allOf,omitempty"`
	AnyOf                []*schema          `json:"anyOf,omitempty"`
	Type                 []string           `json:"type,omitempty"`
	Default              any                `json:"default,omitempty"`
	Enum                 []string           `json:"enum,omitempty"`
	Pattern              string             `json:"pattern,omitempty"`
	MaxLength            int                `json:"maxLength,omitempty"`
	Minimum              json.Number        `json:"minimum,omitempty"`
	Maximum              json.Number        `json:"maximum,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	Required             []string           `json:"required,omitempty"`
	Properties           map[string]*schema `json:"properties,omitempty"`
	PatternProperties    map[string]*schema `json:"patternProperties,omitempty"`
	PropertyNames        *schema            `json:"propertyNames,omitempty"`
	AdditionalProperties any                `json:"additionalProperties,omitempty"`
	Definitions          definitions        `json:"definitions,omitempty"`
}

type definitions map[string]*schema

var (
	durationType = reflect.TypeFor[time.Duration]()
	amountType   = reflect.TypeFor[config.Amount]()
)

// Schema describes today's form of cluster.yaml.
func Schema() ([]byte, error) {
	known := definitions{}
	root := known.object(reflect.TypeFor[config.Cluster]())
	root.Draft = "http://json-schema.org/draft-07/schema#"
	root.Title, root.Type = "kube-aws cluster.yaml", []string{"object"}
	root.PatternProperties = map[string]*schema{"^x-": {Description: "A place for YAML anchors."}}
	root.Properties[layers.Key] = &schema{
		Description: extendsDoc,
		Type:        []string{"string", "array", "null"},
		Items:       &schema{Type: []string{"string"}},
	}
	// A file that extends a base may leave required keys to it.
	root.AnyOf, root.Required = []*schema{{Required: root.Required}, {Required: []string{layers.Key}}}, nil
	known["Subnet"].Required = []string{"name"}
	root.Definitions = known
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

func (d definitions) object(of reflect.Type) *schema {
	object := &schema{Type: []string{"object", "null"}, Properties: map[string]*schema{}, AdditionalProperties: false}
	for _, field := range format.Fields(of) {
		property := d.value(field.Type, field.Tag)
		if property.Ref != "" {
			property = &schema{AllOf: []*schema{property}} // a $ref hides its siblings
		}
		property.Description, property.Default = field.Tag.Get("doc"), defaultOf(field)
		object.Properties[field.Key] = property
		if field.Tag.Get("required") != "" {
			object.Required = append(object.Required, field.Key)
		}
	}
	return object
}

func defaultOf(field format.Field) any {
	text, ok := field.Tag.Lookup("default")
	switch {
	case !ok:
		return nil
	case field.Type.Kind() == reflect.Bool:
		return text == "true"
	case field.Type.Kind() == reflect.Int && field.Tag.Get("format") == "":
		number, _ := strconv.Atoi(text)
		return number
	}
	return text
}

func (d definitions) value(of reflect.Type, tag reflect.StructTag) *schema {
	switch of.Kind() {
	case reflect.Pointer:
		return d.value(of.Elem(), tag)
	case reflect.Struct:
		d[of.Name()] = d.object(of)
		return &schema{Ref: "#/definitions/" + of.Name()}
	case reflect.Slice:
		if of == reflect.TypeFor[config.ConditionValues]() {
			single := []string{"string", "number", "boolean"}
			return &schema{Type: append([]string{"array"}, single...), Items: &schema{Type: single}}
		}
		return &schema{Type: []string{"array", "null"}, Items: d.value(of.Elem(), tag)}
	case reflect.Map:
		values := d.value(of.Elem(), tag)
		if of.Elem().Kind() == reflect.String {
			values.Type = append(values.Type, "boolean", "null")
		}
		mapping := &schema{Type: []string{"object", "null"}, AdditionalProperties: values}
		if keys := tag.Get("keys"); keys != "" {
			mapping.PropertyNames = text(keys)
			mapping.PropertyNames.Type = nil
		}
		return mapping
	}
	return scalar(of, tag)
}

func scalar(of reflect.Type, tag reflect.StructTag) *schema {
	switch kind := of.Kind(); {
	case of == durationType:
		return &schema{Type: []string{"string"}, Pattern: "^(" + format.DurationPattern + ")$"}
	case tag.Get("format") == "mode":
		return &schema{Type: []string{"integer", "string"}, Pattern: "^(0o?)?[0-7]{3}$"}
	case of == amountType:
		number, percentage := scalar(reflect.TypeFor[int](), tag), "100|[1-9][0-9]?"
		if number.Minimum == "0" {
			percentage += "|0"
		}
		number.Type, number.Pattern = append(number.Type, "string"), "^("+percentage+")%$"
		return number
	case kind == reflect.Int:
		least, most, _ := strings.Cut(tag.Get("range"), ",")
		return &schema{Type: []string{"integer"}, Minimum: json.Number(least), Maximum: json.Number(most)}
	case kind == reflect.Bool:
		return &schema{Type: []string{"boolean"}}
	case tag.Get("enum") != "":
		return &schema{Enum: strings.Split(tag.Get("enum"), ",")}
	case kind == reflect.String:
		return text(tag.Get("format"))
	}
	return &schema{}
}

// text allows a number too, since one is read as the text that it was written with.
func text(formatName string) *schema {
	named := format.Named(formatName)
	result := &schema{Type: []string{"string", "number"}, MaxLength: named.MaxLength}
	if named.Pattern != "" {
		result.Pattern = "^(" + named.Pattern + ")$"
	}
	return result
}
