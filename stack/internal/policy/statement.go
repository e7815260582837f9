// Package policy models IAM policy documents.
package policy

import (
	"encoding/json"
	"maps"

	"kube-aws/stack/internal/fn"
)

// Statement is one IAM statement. Its resources and condition values are
// Fn::Sub text, so they may use ${AWS::Partition} and the like.
type Statement struct {
	Sid    string
	Effect string
	// Principal is set only in a trust policy or a bucket policy.
	Principal Principal
	Action    []string
	Resource  []string
	// NotAction and NotResource take the places of Action and Resource.
	NotAction, NotResource []string
	Condition              Condition
}

// Principal says whom a statement is about.
type Principal struct {
	// Kind is Service or Federated. Without one, Name is "*".
	Kind string
	// Name is plain text, or a call from the package fn.
	Name string
}

// Condition maps an operator, then a key, to its values.
type Condition map[string]map[string][]string

// Allow permits actions on resources.
func Allow(sid string, actions []string, resources ...string) Statement {
	return Statement{Sid: sid, Effect: "Allow", Action: actions, Resource: resources}
}

// AllowPrincipal permits a principal one action. A trust policy names no resources.
func AllowPrincipal(principal Principal, action string, resources ...string) Statement {
	return Statement{Effect: "Allow", Principal: principal, Action: []string{action}, Resource: resources}
}

// When returns the statement with one more condition.
func (s Statement) When(operator, key, value string) Statement {
	tests := map[string][]string{key: {value}}
	maps.Copy(tests, s.Condition[operator])
	condition := Condition{}
	maps.Copy(condition, s.Condition)
	condition[operator] = tests
	s.Condition = condition
	return s
}

// ForTemplate returns a policy document, as the value of a goformation property.
func ForTemplate(statements ...Statement) any { return spell(statements, fn.Sub) }

// ForReading returns a policy document in JSON, with Fn::Sub's variables left in.
func ForReading(statements ...Statement) ([]byte, error) {
	encoded, err := json.MarshalIndent(spell(statements, fn.Unescape), "", "  ")
	return append(encoded, '\n'), err
}

// spelledDocument is IAM's own syntax, in which some elements are either a text or a list or mapping.
type spelledDocument struct {
	Version   string
	Statement []spelledStatement
}

type spelledStatement struct {
	Sid         string `json:",omitempty"`
	Effect      string
	Principal   any                       `json:",omitempty"`
	Action      any                       `json:",omitempty"`
	NotAction   []string                  `json:",omitempty"`
	Resource    []string                  `json:",omitempty"`
	NotResource []string                  `json:",omitempty"`
	Condition   map[string]map[string]any `json:",omitempty"`
}

func spell(statements []Statement, convert func(text string) string) spelledDocument {
	document := spelledDocument{Version: "2012-10-17"}
	for _, s := range statements {
		document.Statement = append(document.Statement, s.spell(convert))
	}
	return document
}

func (s Statement) spell(convert func(text string) string) spelledStatement {
	spelled := spelledStatement{
		Sid: s.Sid, Effect: s.Effect, NotAction: s.NotAction, Condition: map[string]map[string]any{},
		Resource: convertAll(s.Resource, convert), NotResource: convertAll(s.NotResource, convert),
	}
	switch {
	case s.Principal.Kind != "":
		spelled.Principal = map[string]string{s.Principal.Kind: s.Principal.Name}
	case s.Principal.Name != "":
		spelled.Principal = s.Principal.Name
	}
	// Deployed stacks have this action as a text, and a list would show as a change to them.
	if spelled.Principal != nil && len(s.Action) == 1 {
		spelled.Action = s.Action[0]
	} else if len(s.Action) > 0 {
		spelled.Action = s.Action
	}
	for operator, tests := range s.Condition {
		spelled.Condition[operator] = map[string]any{}
		for key, values := range tests {
			if len(values) == 1 {
				spelled.Condition[operator][key] = convert(values[0])
			} else {
				spelled.Condition[operator][key] = convertAll(values, convert)
			}
		}
	}
	return spelled
}

func convertAll(texts []string, convert func(text string) string) (converted []string) {
	for _, text := range texts {
		converted = append(converted, convert(text))
	}
	return converted
}
