package template

import (
	"errors"
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"

	"kube-aws/core/shared/yamltree"
	"kube-aws/stack"
)

const (
	maxTemplateBytes = 1_000_000
	// 16 KB, less room for the values that Fn::Sub fills in.
	maxUserDataBytes = 16_000
	maxRolePolicy    = 10_240
)

// checkCounts checks a template against CloudFormation's and EC2's limits.
func checkCounts(root *yaml.Node) error {
	var errs []error
	for _, limit := range []struct {
		section string
		most    int
	}{{"Resources", 500}, {"Parameters", 200}, {"Outputs", 200}, {"Mappings", 200}} {
		if count := len(yamltree.Keys(yamltree.Child(root, limit.section))); count > limit.most {
			errs = append(errs, fmt.Errorf("the template has %d %s and a stack holds %d at most; "+
				"use fewer pools or subnets, or split the cluster", count, limit.section, limit.most))
		}
	}
	attached := attachedPolicySizes(yamltree.Child(root, "Resources"))
	for pair := range slices.Chunk(yamltree.Child(root, "Resources").Content, 2) {
		id, properties := pair[0].Value, yamltree.Child(pair[1], "Properties")
		if size := textSize(yamltree.Child(properties, "LaunchTemplateData", "UserData")); size > maxUserDataBytes {
			errs = append(errs,
				fmt.Errorf("%s has %d bytes of user data and EC2 takes 16 KB; put large files under overrides/nodes/",
					id, size))
		}
		if size := textSize(yamltree.Child(properties, "Policies")) + attached[id]; size > maxRolePolicy {
			errs = append(errs, fmt.Errorf("%s has about %d characters of inline policy and IAM takes %d; move some "+
				"of its statements or policyFiles to a managed policy, and name that in managedPolicies",
				id, size, maxRolePolicy))
		}
	}
	return errors.Join(errs...)
}

func controllersRoleFits(root *yaml.Node) bool {
	role := yamltree.Child(root, "Resources", roleID(stack.Controller)+"Role")
	return textSize(yamltree.Child(role, "Properties", "Policies")) <= maxRolePolicy
}

// attachedPolicySizes sums, for each role's logical id, the inline policies that are resources of their own.
func attachedPolicySizes(resources *yaml.Node) map[string]int {
	sizes := map[string]int{}
	for _, resource := range yamltree.Pairs(resources) {
		if yamltree.Value(resource, "Type") != "AWS::IAM::Policy" {
			continue
		}
		for _, role := range yamltree.Items(yamltree.Child(resource, "Properties", "Roles")) {
			if role.Tag == "!Ref" {
				sizes[role.Value] += textSize(yamltree.Child(resource, "Properties", "PolicyDocument"))
			}
		}
	}
	return sizes
}

// checkSize checks an encoded template against the most that CloudFormation reads from S3.
func checkSize(template []byte) error {
	if len(template) > maxTemplateBytes {
		return fmt.Errorf("the template has %d bytes and CloudFormation takes %d at most; "+
			"use fewer pools or smaller patches", len(template), maxTemplateBytes)
	}
	return nil
}

// textSize is about the length of a tree as compact JSON.
func textSize(node *yaml.Node) int {
	if node == nil {
		return 0
	}
	size := len(node.Value) + len(`"",`)
	for _, inner := range node.Content {
		size += textSize(inner)
	}
	return size
}
