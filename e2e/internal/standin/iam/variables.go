package iam

import (
	"regexp"
	"strings"
)

// variablesSince is the version of the grammar that has policy variables. In any other, ${...} is plain text.
const variablesSince = "2012-10-17"

var variable = regexp.MustCompile(`\$\{[^}]+\}`)

// escapeMark makes the next byte of a pattern literal. No policy can hold it.
const escapeMark = "\x01"

var escape = strings.NewReplacer("*", escapeMark+"*", "?", escapeMark+"?").Replace

func unescape(pattern string) string { return strings.ReplaceAll(pattern, escapeMark, "") }

// valueOf reads what is inside a variable's braces: a special character, a key, or a key and its 'default'.
func valueOf(name string, keys map[string]string) (value string, present bool) {
	if name == "*" || name == "?" || name == "$" {
		return name, true
	}
	key, fallback, hasFallback := strings.Cut(name, ", '")
	if value, present = lookUp(keys, key); present {
		return value, true
	}
	return strings.TrimSuffix(fallback, "'"), hasFallback
}

// fillIn replaces the policy variables in patterns. A pattern with a variable that the request lacks matches nothing.
func (s statement) fillIn(patterns []scalar, keys map[string]string) []scalar {
	if !s.hasVariables || patterns == nil {
		return patterns
	}
	filled := []scalar{}
	for _, pattern := range patterns {
		complete := true
		text := variable.ReplaceAllStringFunc(string(pattern), func(reference string) string {
			value, present := valueOf(reference[2:len(reference)-1], keys)
			complete = complete && present
			return escape(value)
		})
		if complete {
			filled = append(filled, scalar(text))
		}
	}
	return filled
}
