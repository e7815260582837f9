package template

import "kube-aws/stack/internal/cfn"

type stackPolicyStatement struct {
	Effect    string
	Action    []string
	Principal string
	// A Deny without a Resource does nothing.
	Resource  string
	Condition *typeCondition `json:",omitempty"`
}

type typeCondition struct {
	StringEquals struct{ ResourceType []string }
}

// StackPolicy lets an update do anything but replace or delete the network and etcd's state.
func StackPolicy() ([]byte, error) {
	var protected typeCondition
	protected.StringEquals.ResourceType = cfn.ProtectedTypes()
	return indentedJSON(struct{ Statement []stackPolicyStatement }{[]stackPolicyStatement{
		{Effect: "Allow", Action: []string{"Update:*"}, Principal: "*", Resource: "*"},
		{Effect: "Deny", Action: []string{"Update:Replace", "Update:Delete"}, Principal: "*", Resource: "*", Condition: &protected},
	}})
}
