package config

import (
	"slices"
	"strings"
)

// quota is one of AWS's quotas, with its name in Service Quotas and its default.
// Exceeding it draws only a warning, since the account's quota may have been raised.
type quota struct {
	name  string
	limit int
}

var (
	securityGroupRulesQuota = quota{"Inbound or outbound rules per security group", 60}
	vpcRangesQuota          = quota{"IPv4 CIDR blocks per VPC", 5}
	managedPoliciesQuota    = quota{"Managed policies per role", 10}
	targetGroupsQuota       = quota{"Target groups per Auto Scaling group", 50}
	classicBalancersQuota   = quota{"Classic Load Balancers per Auto Scaling group", 50}
)

func (q quota) warnAbove(s *source, at string, needed int) {
	if needed > q.limit {
		s.warnf(at, "this needs %d of AWS's quota %q, which can be as low as %d; "+
			"check it in Service Quotas, or list fewer", needed, q.name, q.limit)
	}
}

func checkRoleQuotas(s *source, at string, role Role) {
	managedPoliciesQuota.warnAbove(s, at+".managedPolicies", len(role.ManagedPolicies))
	const emptyStatement = `{"Effect":"Allow","Action":[],"Resource":[]},`
	length := 0
	for _, statement := range role.Statements {
		listed := slices.Concat(statement.Actions, statement.NotActions, statement.Resources, statement.NotResources)
		length += len(emptyStatement + strings.Join(listed, `","`))
	}
	if length > 10_240 {
		s.warnf(at+".statements", "these take about %d characters, and IAM allows a role 10,240 characters "+
			"of inline policy, kube-aws's own included; move some to a managed policy", length)
	}
}
