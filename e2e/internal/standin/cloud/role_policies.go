package cloud

import (
	"bytes"
	"encoding/json"

	"kube-aws/e2e/internal/standin/iam"
	"kube-aws/e2e/internal/standin/template"
	"kube-aws/e2e/internal/standin/wire"
)

// maxRolePolicies is the most characters that a role's inline policies may have together, without white space.
const maxRolePolicies = 10_240

// policyDocuments returns the policies of a role, or the document of a policy resource.
func policyDocuments(properties template.Tree) (documents [][]byte) {
	for _, holder := range append(properties.Trees("Policies"), properties) {
		if holder["PolicyDocument"] != nil {
			document, _ := json.Marshal(holder["PolicyDocument"]) // it came from a template
			documents = append(documents, document)
		}
	}
	return documents
}

func checkRolePolicies(role template.Tree, partition string) error {
	size := 0
	for _, document := range policyDocuments(role) {
		policy, err := iam.Parse(document)
		if err == nil {
			err = policy.CheckForRole(partition)
		}
		if err != nil {
			return wire.Errorf("MalformedPolicyDocument", "%v", err)
		}
		size += len(document) - bytes.Count(document, []byte(" "))
	}
	if size > maxRolePolicies {
		return wire.Errorf("LimitExceeded", "Maximum policy size of %d bytes exceeded for the role", maxRolePolicies)
	}
	return nil
}
