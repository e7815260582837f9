// Package iam evaluates IAM policies and stack policies, which share a grammar.
package iam

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Policy is the statements of one or more documents. What none allows is denied.
type Policy []statement

type statement struct {
	Sid, Effect           string
	Principal             principals
	Action, NotAction     oneOrMany[scalar]
	Resource, NotResource oneOrMany[scalar]
	Condition             map[string]map[string]oneOrMany[scalar]

	hasVariables bool
}

// Parse reads a JSON policy document.
func Parse(document []byte) (Policy, error) {
	var parsed struct {
		Version   string
		Statement oneOrMany[statement]
	}
	if err := json.Unmarshal(document, &parsed); err != nil {
		return nil, fmt.Errorf("malformed policy: %w", err)
	}
	for i, s := range parsed.Statement {
		parsed.Statement[i].hasVariables = parsed.Version == variablesSince
		if s.Effect != "Allow" && s.Effect != "Deny" {
			return nil, fmt.Errorf("malformed policy: effect %q", s.Effect)
		}
		for operator := range s.Condition {
			if _, _, known := comparison(operator); !known {
				return nil, fmt.Errorf("the stand-in does not know the condition operator %s", operator)
			}
		}
	}
	return Policy(parsed.Statement), nil
}

// Everything returns a policy with one effect for some actions on all resources.
func Everything(effect string, actions ...string) Policy {
	s := statement{Effect: effect, Resource: oneOrMany[scalar]{"*"}}
	for _, action := range actions {
		s.Action = append(s.Action, scalar(action))
	}
	return Policy{s}
}

// Allows reports whether a statement allows the action and none denies it.
// A statement without a Resource applies to nothing.
func (p Policy) Allows(action, resource string, keys map[string]string) bool {
	allowed := false
	for _, s := range p {
		if s.covers(action, resource, keys) && s.holds(keys) {
			if s.Effect == "Deny" {
				return false
			}
			allowed = true
		}
	}
	return allowed
}

// MissingKeys lists the condition keys that the statements about a request test, and that it lacks.
func (p Policy) MissingKeys(action, resource string, keys map[string]string) (missing []string) {
	for _, s := range p {
		for _, tests := range s.Condition {
			for key := range tests {
				if _, present := lookUp(keys, key); !present && s.covers(action, resource, keys) {
					missing = append(missing, key)
				}
			}
		}
	}
	return missing
}

func (s statement) covers(action, resource string, keys map[string]string) bool {
	return selects(s.Action, s.NotAction, action, matchFold) &&
		selects(s.fillIn(s.Resource, keys), s.fillIn(s.NotResource, keys), resource, Match)
}

type matcher func(pattern, text string) bool

func selects(patterns, exceptions []scalar, text string, match matcher) bool {
	if exceptions != nil {
		return !matchesAny(exceptions, text, match)
	}
	return matchesAny(patterns, text, match)
}

func matchesAny(patterns []scalar, text string, match matcher) bool {
	return slices.ContainsFunc(patterns, func(pattern scalar) bool { return match(string(pattern), text) })
}

// Match reports whether text fits a pattern in which * is any run and ? any one byte.
func Match(pattern, text string) bool {
	if pattern == "" {
		return text == ""
	}
	if literal, isEscaped := strings.CutPrefix(pattern, escapeMark); isEscaped && literal != "" {
		return text != "" && literal[0] == text[0] && Match(literal[1:], text[1:])
	}
	if pattern[0] == '*' {
		return Match(pattern[1:], text) || text != "" && Match(pattern, text[1:])
	}
	return text != "" && (pattern[0] == '?' || pattern[0] == text[0]) && Match(pattern[1:], text[1:])
}

func matchFold(pattern, text string) bool {
	return Match(strings.ToLower(pattern), strings.ToLower(text))
}

// oneOrMany is a list that may be written as its only element.
type oneOrMany[T any] []T

func (list *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]T)(list))
}

// scalar is a string that may be written as a number or a boolean.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		*s = scalar(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}
