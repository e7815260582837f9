package objects

import (
	"cmp"
	"encoding/json"
	"regexp"
)

// PodRoles is the table of the built-in admission policy.
type PodRoles struct {
	// ARNs maps NAMESPACE/ACCOUNT to a role. A namespace may be a pattern.
	ARNs     map[string]string
	patterns []accountPattern
}

type accountPattern struct {
	Account    string
	Expression *regexp.Regexp
}

// Of returns the role that the policy gives to the pods of NAMESPACE/ACCOUNT, or "".
func (r PodRoles) Of(account string) string {
	if arn, listed := r.ARNs[account]; listed {
		return arn
	}
	for _, pattern := range r.patterns {
		if pattern.Expression != nil && pattern.Expression.MatchString(account) {
			return r.ARNs[pattern.Account]
		}
	}
	return ""
}

// PodRoles reads the table. It leaves out a part that an override has made more than a literal.
func (s *Set) PodRoles() (roles PodRoles) {
	id := ID{Group: admissionGroup, Kind: "MutatingAdmissionPolicy", Name: "kube-aws-pod-roles"}
	if policy := find[admissionPolicy](s, id); policy != nil {
		for _, v := range policy.Spec.Variables {
			switch v.Name {
			case "roles":
				_ = json.Unmarshal([]byte(v.Expression), &roles.ARNs)
			case "patterns":
				_ = json.Unmarshal([]byte(v.Expression), &roles.patterns)
			}
		}
	}
	return roles
}

// LostPodRoles returns the workloads that stay, and whose service accounts lose their IAM roles.
func (c Change) LostPodRoles() (found []*Object) {
	before, after := c.Before.PodRoles(), c.After.PodRoles()
	for _, p := range c.After.pods {
		account := cmp.Or(p.owner.Namespace, "default") + "/" + p.account().Name
		_, ownRole := p.variable("AWS_ROLE_ARN")
		_, ownKey := p.variable("AWS_ACCESS_KEY_ID")
		if before.Of(account) != "" && after.Of(account) == "" && !ownRole && !ownKey {
			found = append(found, p.owner)
		}
	}
	return found
}
