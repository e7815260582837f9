package config

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/internal/document"
	"kube-aws/core/shared/words"
	"kube-aws/core/shared/yamltree"
)

// Conditions maps an operator, and then a key, to the values that it is compared with.
type Conditions map[string]map[string]ConditionValues

// ConditionValues are texts, as IAM also reads booleans and numbers. A file may give a single one without a list.
type ConditionValues []string

// decodeConditionValues differs from decodeList in that it keeps an empty text, which is a value to IAM.
func (s *source) decodeConditionValues(node *yaml.Node, out reflect.Value, path string) {
	items := slices.DeleteFunc(slices.Clone(asList(node).Content), yamltree.IsNull)
	out.Set(reflect.ValueOf(make(ConditionValues, len(items))))
	for i, item := range items {
		s.decode(item, out.Index(i), "", document.Index(path, i))
	}
}

// asList wraps a single value, for the places where IAM takes one in place of a list.
func asList(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node
	}
	return &yaml.Node{Kind: yaml.SequenceNode, Line: node.Line, Column: node.Column, Content: []*yaml.Node{node}}
}

// conditionOperators lists every operator, with and without its qualifier for sets and its suffix IfExists.
func conditionOperators() []string {
	operators := []string{"Null"}
	for plain := range strings.FieldsSeq(`
		StringEquals StringNotEquals StringEqualsIgnoreCase StringNotEqualsIgnoreCase StringLike StringNotLike
		NumericEquals NumericNotEquals NumericLessThan NumericLessThanEquals NumericGreaterThan NumericGreaterThanEquals
		DateEquals DateNotEquals DateLessThan DateLessThanEquals DateGreaterThan DateGreaterThanEquals
		ArnEquals ArnNotEquals ArnLike ArnNotLike IpAddress NotIpAddress Bool BinaryEquals`) {
		for _, qualifier := range []string{"", "ForAllValues:", "ForAnyValue:"} {
			operators = append(operators, qualifier+plain, qualifier+plain+"IfExists")
		}
	}
	return operators
}

// conditionKey needs a single colon, which also keeps a key from passing for one of CloudFormation's functions.
var conditionKey = regexp.MustCompile(`^[!-9;-~]+:[ -9;-\xff][ -\xff]*$`)

func (c statementCheck) condition(at, operator string, tests map[string]ConditionValues) {
	if operators := conditionOperators(); !slices.Contains(operators, operator) {
		c.errorf(at, "expected one of IAM's operators, such as StringEquals%s", words.Hint(operator, operators))
	}
	if len(tests) == 0 {
		c.errorf(at, `this tests nothing; give it a key and a value, as in {"aws:RequestedRegion": us-west-2}`)
	}
	takesBoolean := operator == "Null" || strings.Contains(operator, "Bool")
	for _, key := range slices.Sorted(maps.Keys(tests)) {
		path := at + "." + key
		switch {
		case !conditionKey.MatchString(key):
			c.errorf(path, "expected a condition key with its prefix, such as aws:RequestedRegion")
		case len(tests[key]) == 0:
			c.errorf(path, "missing; give a value, or a list of values")
		}
		for i, value := range tests[key] {
			c.text(document.Index(path, i), value)
			if takesBoolean && !isConditionBoolean(value) {
				c.errorf(document.Index(path, i), "%s takes true or false, found %.80q", operator, value)
			}
		}
	}
}

func isConditionBoolean(value string) bool {
	return strings.EqualFold(value, "true") || strings.EqualFold(value, "false") || policyVariable.MatchString(value)
}
