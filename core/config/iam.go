package config

import (
	"strings"

	"kube-aws/core/internal/document"
	"kube-aws/core/shared/regions"
)

// IAM is a group's identity: a role that the stack makes, or an existing instance profile.
type IAM struct {
	Role            Role `yaml:"role" doc:"Additions to the IAM role that the stack makes for the group."`
	InstanceProfile ARN  `yaml:"instanceProfile" doc:"An existing instance profile to use, so that the stack makes no role. rendered/iam/ lists the statements that its role needs. A worker with an existing profile also calls STS."`
}

// Role adds to the role that the stack makes.
type Role struct {
	Name            string      `yaml:"name" format:"roleName" doc:"The role's exact name, which must be unique in the account. By default CloudFormation generates one."`
	ManagedPolicies []ARN       `yaml:"managedPolicies" doc:"The ARNs of managed policies to attach."`
	Statements      []Statement `yaml:"statements" doc:"Statements to add to the role's inline policy."`
	// PolicyFiles is empty after Load, which adds the files' statements to Statements.
	PolicyFiles []string `yaml:"policyFiles" doc:"The paths of IAM policies in JSON, whose statements are added too. A path starts from the folder of the file that has it."`
}

// ARN refers to something by its ARN.
type ARN struct {
	ARN string `yaml:"arn" doc:"Its ARN."`
}

func (iam *IAM) complete(_ *Cluster, _ *source, _ string) {
	iam.InstanceProfile.ARN = respell("instanceProfile", iam.InstanceProfile.ARN)
}

func (iam *IAM) check(c *Cluster, s *source, at string) {
	if profile := iam.InstanceProfile.ARN; profile != "" {
		s.checkFormat(at+".instanceProfile.arn", "instanceProfile", profile)
		checkARN(c, s, at+".instanceProfile.arn", profile)
		if !iam.Role.isEmpty() {
			s.errorf(at+".role", "the stack makes no role for an existing instanceProfile; keep one of the two")
		}
	}
	checkRoleQuotas(s, at+".role", iam.Role)
}

func (r *Role) isEmpty() bool {
	return r.Name == "" && len(r.ManagedPolicies) == 0 && len(r.Statements) == 0 && len(r.PolicyFiles) == 0
}

func (r *Role) complete(_ *Cluster, _ *source, _ string) {
	for i, policy := range r.ManagedPolicies {
		r.ManagedPolicies[i].ARN = respell("policy", policy.ARN)
	}
	r.ManagedPolicies = unique(r.ManagedPolicies)
}

func (r *Role) checkCompleted(s *source, at string) {
	checkNoRepeats(s, at+".managedPolicies", r.ManagedPolicies)
	if len(r.PolicyFiles) > 0 {
		s.errorf(at+".policyFiles", "only config.Load reads these files; put their statements into Statements")
	}
}

func (r *Role) check(c *Cluster, s *source, at string) {
	checkStatements(c, s, at+".statements", r.Statements)
	for i, policy := range r.ManagedPolicies {
		key := document.Index(at+".managedPolicies", i) + ".arn"
		if policy.ARN == "" {
			s.errorf(key, "missing; give the policy's ARN")
		}
		s.checkFormat(key, "policy", policy.ARN)
		checkARN(c, s, key, policy.ARN)
	}
	if name := strings.ToLower(r.Name); name != "" {
		if other, taken := s.roleNames[name]; taken {
			s.errorf(at+".name", "%s has this name too, and each role needs its own; rename one", other)
		}
		s.roleNames[name] = at
	}
}

// checkARN catches an ARN that was copied from another region or partition.
func checkARN(c *Cluster, s *source, at, arn string) {
	parts := strings.Split(arn, ":")
	if len(parts) < 6 || c.Region == "" || s.failed[at] {
		return
	}
	partition, region, account := parts[1], parts[3], parts[4]
	switch expected := regions.Partition(c.Region); {
	case expected != "" && partition != expected:
		s.errorf(at, "this ARN is from another partition; in %s, ARNs start with arn:%s:", c.Region, expected)
	case region != "" && region != c.Region:
		s.errorf(at, "this is in %s, and the cluster is in %s; use an ARN from the cluster's region", region, c.Region)
	case account != "aws" && (len(account) != 12 || strings.Trim(account, "0123456789") != ""):
		s.warnf(at, "%q is not an account id of 12 digits, so AWS will refuse this", account)
	}
}
