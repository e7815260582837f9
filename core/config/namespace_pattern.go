package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"kube-aws/core/internal/document"
)

// ServesPattern reports whether the role's namespace is a pattern, in which * stands for any run of characters.
func (p *PodRole) ServesPattern() bool { return strings.Contains(p.Namespace, "*") }

// specificity counts the characters of a namespace that are not wildcards.
func (p *PodRole) specificity() int { return len(strings.ReplaceAll(p.Namespace, "*", "")) }

// PodRolePattern is a NAMESPACE/ACCOUNT with wildcards, and the regular expression for all that it matches.
type PodRolePattern struct {
	Account    string `json:"account"`
	Expression string `json:"expression"`
}

// Patterns lists the entries with patterns, the most specific first. A pod with no entry of its own gets the role of
// the first that matches.
func (roles PodRoles) Patterns() []PodRolePattern {
	sorted := slices.SortedFunc(slices.Values(roles), func(a, b PodRole) int {
		return cmp.Or(b.specificity()-a.specificity(), strings.Compare(a.account(), b.account()))
	})
	patterns := []PodRolePattern{}
	for _, p := range sorted {
		if p.ServesPattern() {
			expression := strings.ReplaceAll(regexp.QuoteMeta(p.account()), `\*`, "[^/]*")
			patterns = append(patterns, PodRolePattern{Account: p.account(), Expression: "^" + expression + "$"})
		}
	}
	return patterns
}

// checkPatterns refuses two patterns that match one service account, if neither is more specific.
func (roles PodRoles) checkPatterns(s *source, at string) {
	for i, p := range roles {
		for _, other := range roles[:i] {
			if p.ServiceAccount == other.ServiceAccount && p.specificity() == other.specificity() &&
				patternsOverlap(p.Namespace, other.Namespace) && p.Namespace != other.Namespace {
				s.errorf(document.Index(at, i)+".namespace", "a namespace can match both %s and %s, and a pod has one "+
					"role; make one pattern more specific, and it wins", other.Namespace, p.Namespace)
			}
		}
	}
}

// patternsOverlap compares only the two ends, since each pattern's wildcard can match the other's middle.
func patternsOverlap(a, b string) bool {
	first, second := strings.Split(a, "*"), strings.Split(b, "*")
	agree := func(has func(text, end string) bool, x, y string) bool { return has(x, y) || has(y, x) }
	return len(first) > 1 && len(second) > 1 && agree(strings.HasPrefix, first[0], second[0]) &&
		agree(strings.HasSuffix, first[len(first)-1], second[len(second)-1])
}
