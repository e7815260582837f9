package policy

import (
	"slices"
	"strings"

	"kube-aws/stack/internal/cfn"
)

// Grant is what a statement says about one action on one resource for one principal.
type Grant struct {
	Deny   bool
	Action Pattern
	Scope
	// tests is the statement's Condition, of which Scope has the text.
	tests any
}

// Scope is a Grant without its action and effect.
type Scope struct {
	Resource, Principal Pattern
	Condition           string
}

// Pattern is one value of an element, or the whole of a negated element. It is empty for an absent element.
type Pattern struct {
	text    string
	negated bool
}

func (p Pattern) String() string {
	if p.negated {
		return "all but " + p.text
	}
	return p.text
}

// Grants splits statements into grants. An undecided statement counts as an Allow of its own text.
func Grants(statements []Parsed) []Grant {
	var grants []Grant
	for _, s := range statements {
		if s.Undecided != "" {
			grants = append(grants, Grant{Action: Pattern{text: s.Undecided}})
			continue
		}
		condition := cfn.Text(s.Condition)
		for _, action := range s.Action.patterns() {
			for _, resource := range s.Resource.patterns() {
				for _, principal := range s.Principal.patterns() {
					scope := Scope{resource, principal, condition}
					grants = append(grants, Grant{s.Effect == "Deny", action, scope, s.Condition})
				}
			}
		}
	}
	return grants
}

func (e Element) patterns() []Pattern {
	if e.Negated {
		return []Pattern{{e.written, true}}
	}
	patterns := make([]Pattern, max(len(e.Values), 1))
	for i, value := range e.Values {
		patterns[i].text = value
	}
	return patterns
}

// CoveredBy reports whether one of the others has the same effect on at least the same requests.
// In doubt it returns false.
func (g Grant) CoveredBy(others []Grant) bool {
	action := g.Action.lower()
	return slices.ContainsFunc(others, func(other Grant) bool {
		return other.Deny == g.Deny &&
			(other.Principal == everything || other.Principal == g.Principal) &&
			other.Resource.covers(g.Resource) &&
			other.Action.lower().covers(action) &&
			(other.Condition == "" || other.Condition == g.Condition || implies(g.tests, other.tests))
	})
}

// implies reports whether every request that meets the strict Condition meets the loose one.
func implies(strict, loose any) bool {
	for operator, tests := range cfn.Map(loose) {
		for key, values := range cfn.Map(tests) {
			fewer, more := cfn.List(cfn.At(strict, operator, key)), cfn.List(values)
			if strings.Contains(operator, "Not") { // each further value then excludes more
				fewer, more = more, fewer
			}
			if len(fewer) == 0 || len(cfn.Without(fewer, more)) > 0 {
				return false
			}
		}
		if cfn.Map(tests) == nil {
			return false
		}
	}
	return cfn.Map(loose) != nil
}

var everything = Pattern{text: "*"}

func (p Pattern) lower() Pattern { return Pattern{strings.ToLower(p.text), p.negated} }

func (p Pattern) covers(other Pattern) bool {
	if p == other || p == everything {
		return true
	}
	return !p.negated && !other.negated && !strings.Contains(p.text, "${If ") && matches(p.text, other.text)
}
