package plan

import (
	"slices"
	"strings"

	"kube-aws/stack/internal/cfn"
)

// grant is one action on one resource for one principal, from any policy document.
type grant struct {
	deny   bool
	action string
	scope
}

// scope is all of a grant but its action. Words that IAM negates begin with except.
type scope struct {
	resource, principal, condition string
}

const except = "all but "

// compareStatements reports Allows that no earlier one covers, and Denys that no later one does.
func (p *Plan) compareStatements(id string, before cfn.Resource) {
	after, exists := p.after.Resources[id]
	if !exists && (before.Type == cfn.Role || before.Type == "AWS::IAM::User") {
		return // its Denys go with the identity that they bound
	}
	oldGrants, newGrants := grantsIn(before.Properties), grantsIn(after.Properties)
	p.reportGrants(id, "allows", uncovered(newGrants, oldGrants, false))
	p.reportGrants(id, "no longer denies", uncovered(oldGrants, newGrants, true))
}

func uncovered(grants, others []grant, deny bool) []grant {
	return slices.DeleteFunc(slices.Clone(grants), func(g grant) bool {
		return g.deny != deny || slices.ContainsFunc(others, func(other grant) bool { return other.covers(g) })
	})
}

func (p *Plan) reportGrants(id, verb string, grants []grant) {
	var scopes []scope
	actions := map[scope][]string{}
	for _, g := range grants {
		if actions[g.scope] == nil {
			scopes = append(scopes, g.scope)
		}
		if !slices.Contains(actions[g.scope], g.action) {
			actions[g.scope] = append(actions[g.scope], g.action)
		}
	}
	for _, s := range scopes {
		p.widen(iamAccess, id, "%s", joinWords(" ", verb, strings.Join(actions[s], ", "),
			prefixed("on ", s.resource), prefixed("for ", s.principal), prefixed("if ", s.condition)))
	}
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// grantsIn finds statements at any depth, so that trust, bucket, key and endpoint policies count too.
func grantsIn(value any) []grant {
	var grants []grant
	if list, ok := value.([]any); ok {
		for _, item := range list {
			grants = append(grants, grantsIn(item)...)
		}
	}
	for _, key := range sortedKeys(cfn.Map(value), nil) {
		item := cfn.At(value, key)
		switch {
		case key == "Statement":
			for _, statement := range cfn.List(item) {
				grants = append(grants, grantsOf(statement)...)
			}
		case key == "Policies" || strings.HasSuffix(key, "PolicyDocument") || key == "KeyPolicy":
			for _, document := range cfn.List(cfn.Document(item)) {
				if cfn.Map(document) == nil {
					grants = append(grants, grantsOf(document)...)
				}
				grants = append(grants, grantsIn(document)...)
			}
		default:
			grants = append(grants, grantsIn(item)...)
		}
	}
	return grants
}

func grantsOf(statement any) []grant {
	if cfn.Map(statement) == nil {
		// Chosen at deploy time, so it may allow anything.
		return []grant{{action: cfn.Text(statement)}}
	}
	var grants []grant
	deny, condition := cfn.At(statement, "Effect") == "Deny", cfn.Text(cfn.At(statement, "Condition"))
	for _, action := range element(statement, "Action") {
		for _, resource := range element(statement, "Resource") {
			for _, principal := range element(statement, "Principal") {
				grants = append(grants, grant{deny, action, scope{resource, principal, condition}})
			}
		}
	}
	return grants
}

// element lists the values of a statement's element; an absent one has a single, empty value.
func element(statement any, name string) []string {
	if excluded := cfn.At(statement, "Not"+name); excluded != nil {
		return []string{except + cfn.Text(excluded)}
	}
	var values []string
	for _, item := range cfn.List(cfn.At(statement, name)) {
		if cfn.Map(item) == nil {
			values = append(values, cfn.Text(item))
		}
		for _, kind := range sortedKeys(cfn.Map(item), nil) {
			for _, principal := range cfn.List(cfn.At(item, kind)) {
				values = append(values, cfn.Text(principal))
			}
		}
	}
	if len(values) == 0 {
		return []string{""}
	}
	return values
}

func (g grant) covers(other grant) bool {
	return g.deny == other.deny &&
		(g.condition == "" || g.condition == other.condition) &&
		(g.principal == "*" || g.principal == other.principal) &&
		patternCovers(g.resource, other.resource) &&
		patternCovers(strings.ToLower(g.action), strings.ToLower(other.action))
}

// patternCovers says whether all that one IAM pattern matches, another does. Where in doubt, it says no.
func patternCovers(pattern, other string) bool {
	if pattern == other || pattern == "*" {
		return true
	}
	if strings.HasPrefix(pattern, except) || strings.HasPrefix(other, except) || strings.Contains(pattern, "${If ") {
		return false
	}
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(other, parts[0])
	if !ok || len(parts) == 1 {
		return false
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
