package iam

import (
	"fmt"
	"slices"
	"strings"
)

// CheckForRole applies IAM's rules for one document that says what a role may do.
func (p Policy) CheckForRole(partition string) error {
	seen := map[string]bool{}
	for _, s := range p {
		switch {
		case s.Sid != "" && seen[s.Sid]:
			return fmt.Errorf("the Sid %s is not unique", s.Sid)
		case (s.Action == nil) == (s.NotAction == nil):
			return fmt.Errorf("statement %q needs either Action or NotAction", s.Sid)
		case (s.Resource == nil) == (s.NotResource == nil):
			return fmt.Errorf("statement %q needs either Resource or NotResource", s.Sid)
		}
		seen[s.Sid] = true
		for _, arn := range slices.Concat(s.Resource, s.NotResource) {
			if parts := strings.Split(string(arn), ":"); len(parts) > 2 && !Match(parts[1], partition) {
				return fmt.Errorf("the partition %q is not valid for the resource %s", parts[1], arn)
			}
		}
	}
	return nil
}
