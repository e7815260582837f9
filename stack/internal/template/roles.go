package template

import (
	"cmp"
	"slices"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation/iam"

	"kube-aws/core/config"
	"kube-aws/core/shared/regions"
	"kube-aws/stack"
	"kube-aws/stack/internal/feature"
	"kube-aws/stack/internal/fn"
	"kube-aws/stack/internal/group"
	"kube-aws/stack/internal/policy"
)

// identity starts the logical ids of a group's role and profile. Pools share one unless they add to it.
func identity(g group.Group) string {
	role := g.IAM.Role
	if g.Pool != nil && (role.Name != "" || len(role.ManagedPolicies) > 0 || len(role.Statements) > 0) {
		return g.ID
	}
	return roleID(g.Role)
}

func instanceProfile(g group.Group) string {
	return cmp.Or(g.IAM.InstanceProfile.ARN, fn.GetAtt(identity(g)+"Profile", "Arn"))
}

func (b *builder) addRoles() {
	b.begin("IAM: each role reads only its own credentials")
	for _, g := range b.groups {
		if g.IAM.InstanceProfile.ARN == "" && !b.resources.ids[identity(g)+"Role"] {
			b.addRole(identity(g), g)
		}
	}
}

func (b *builder) addRole(id string, g group.Group) {
	ec2 := policy.Principal{Kind: "Service", Name: ec2Principal(b.cluster.Region)}
	role := b.NewRole(g.IAM.Role)
	role.AssumeRolePolicyDocument = policy.ForTemplate(policy.AllowPrincipal(ec2, "sts:AssumeRole"))
	inline := slices.DeleteFunc(slices.Clone(b.features), func(f feature.Feature) bool { return hasOwnPolicy(f, g) })
	role.Policies = slices.Insert(role.Policies, 0, inlinePolicy(stack.RolePolicyName, inline.Statements(g.Role)))

	b.Add(id+"Role", "", role)
	b.Add(id+"Profile", "", &iam.InstanceProfile{Roles: []string{fn.Ref(id + "Role")}})
	b.Output(id+"RoleArn", "An IAM role of the "+string(g.Role)+" nodes", fn.GetAtt(id+"Role", "Arn"))
	for _, f := range b.features {
		if hasOwnPolicy(f, g) {
			const comment = "It is apart from the role, whose size IAM limits, and an update removes it last."
			b.Add(ownPolicyID(f), comment, &iam.ManagedPolicy{
				Roles: []string{fn.Ref(id + "Role")}, PolicyDocument: policy.ForTemplate(f.Statements[g.Role]...),
			})
		}
	}
}

// hasOwnPolicy reports whether the stack gives a group a feature's statements in a policy of their own.
func hasOwnPolicy(f feature.Feature, g group.Group) bool {
	return f.OwnPolicy != "" && g.Role == stack.Controller && g.IAM.InstanceProfile.ARN == ""
}

func ownPolicyID(f feature.Feature) string { return "Controller" + f.OwnPolicy + "Policy" }

// NewRole returns a role with the user's policies and permissions boundary, and no trust policy.
func (b *builder) NewRole(given config.Role) *iam.Role {
	role := &iam.Role{RoleName: optional(given.Name), PermissionsBoundary: optional(b.cluster.PermissionsBoundary)}
	if extra := extraStatements(given.Statements); len(extra) > 0 {
		role.Policies = append(role.Policies, inlinePolicy("extra", extra))
	}
	for _, managed := range given.ManagedPolicies {
		role.ManagedPolicyArns = append(role.ManagedPolicyArns, managed.ARN)
	}
	role.ManagedPolicyArns = sorted(role.ManagedPolicyArns)
	return role
}

// ec2Principal is ec2.amazonaws.com in every partition. China and the two oldest isolated
// ones also take a name in their own domain, which their stacks' roles have always had.
func ec2Principal(region string) string {
	partition := regions.Partition(region)
	isOldestIsolated := strings.HasPrefix(region, "us-iso-") || strings.HasPrefix(region, "us-isob-")
	if partition == "aws-eusc" || partition == "" && !isOldestIsolated {
		return "ec2.amazonaws.com"
	}
	return fn.Sub("ec2.${AWS::URLSuffix}")
}

// extraStatements leaves out a Sid that an earlier statement has, as when two policy files use the same one. IAM
// would refuse the repeat, and gives a Sid no meaning.
func extraStatements(statements []config.Statement) []policy.Statement {
	var extra []policy.Statement
	for _, s := range statements {
		statement := policy.Statement{
			Effect: cmp.Or(s.Effect, "Allow"), Action: s.Actions, NotAction: s.NotActions,
			Resource: literal(s.Resources), NotResource: literal(s.NotResources), Condition: policy.Condition{},
		}
		if !slices.ContainsFunc(extra, func(earlier policy.Statement) bool { return earlier.Sid == s.Sid }) {
			statement.Sid = s.Sid
		}
		for operator, tests := range s.Conditions {
			statement.Condition[operator] = map[string][]string{}
			for key, values := range tests {
				statement.Condition[operator][key] = literal(values)
			}
		}
		extra = append(extra, statement)
	}
	return extra
}

// literal keeps policy variables such as ${aws:username} from CloudFormation.
func literal(texts []string) (escaped []string) {
	for _, text := range texts {
		escaped = append(escaped, fn.Escape(text))
	}
	return escaped
}

func inlinePolicy(name string, statements []policy.Statement) iam.Role_Policy {
	return iam.Role_Policy{PolicyName: name, PolicyDocument: policy.ForTemplate(statements...)}
}
