package feature

import (
	"slices"

	"kube-aws/core/config"
	"kube-aws/core/shared/vpccni"
	"kube-aws/stack"
	"kube-aws/stack/internal/group"
	"kube-aws/stack/internal/policy"
)

// sharedVPCPrefix starts the ARN of a subnet or a security group, which in a shared VPC is another account's.
const sharedVPCPrefix = "arn:${AWS::Partition}:ec2:${AWS::Region}:*:"

// interfaceStatements let a node pull the VPC CNI's agent, and permit its calls. EC2 checks each resource of a call by
// itself.
//
// etcd's interfaces lack the agent's tag, and no statement can add it. A role may give an interface only its own nodes'
// security groups, so a worker cannot make one that etcd admits.
func interfaceStatements(c *config.Cluster, role stack.Role) []policy.Statement {
	interfaces := regionalARN("ec2", "network-interface/*")
	create := actions("ec2", "CreateNetworkInterface")
	change := policy.Allow("InterfaceChange", actions("ec2",
		"AssignPrivateIpAddresses", "AttachNetworkInterface", "CreateTags", "DeleteNetworkInterface",
		"DetachNetworkInterface", "ModifyNetworkInterfaceAttribute", "UnassignPrivateIpAddresses",
	), interfaces).When("StringEquals", "aws:ResourceTag/"+vpccni.ClusterTag, c.ClusterName)
	if role == stack.Worker {
		// Only a primary interface has this tag.
		change = change.When("StringNotEquals", "aws:ResourceTag/"+stack.RoleTag, string(stack.Controller))
	}
	attach := actions("ec2", "AttachNetworkInterface", "DetachNetworkInterface", "ModifyNetworkInterfaceAttribute")
	useGroups := actions("ec2", "CreateNetworkInterface", "ModifyNetworkInterfaceAttribute")

	statements := []policy.Statement{
		policy.Allow("InterfaceRead", actions("ec2",
			"DescribeInstanceTypes", "DescribeInstances", "DescribeNetworkInterfaces", "DescribeSubnets"), "*"),
		policy.Allow("InterfaceCreate", create, interfaces).
			When("StringEquals", "aws:RequestTag/"+vpccni.ClusterTag, c.ClusterName),
		policy.Allow("InterfaceTagNew", actions("ec2", "CreateTags"), interfaces).
			When("StringEquals", "ec2:CreateAction", "CreateNetworkInterface"),
		// The security groups keep it to the cluster's VPC.
		policy.Allow("InterfaceInSubnet", create, sharedVPCPrefix+"subnet/*"),
		inRole(policy.Allow("InterfaceInGroup", useGroups, regionalARN("ec2", "security-group/*")), "aws", c, role),
		change,
		inRole(policy.Allow("InterfaceOnNode", attach, regionalARN("ec2", "instance/*")), "aws", c, role),
	}
	if own := usersSecurityGroups(c, role); len(own) > 0 {
		statements = append(statements, policy.Allow("InterfaceInUsersGroups", useGroups, own...))
	}
	if images := c.PodNetworkImagesInECR(); len(images) > 0 && !c.Addons.ECR.Enabled {
		statements = append(statements, pullStatements(repositoryARNs(images)...)...)
	}
	return statements
}

// usersSecurityGroups returns the ARNs of the securityGroupIds of a role's groups.
func usersSecurityGroups(c *config.Cluster, role stack.Role) (arns []string) {
	for _, g := range group.All(c) {
		for _, id := range g.SecurityGroupIDs {
			if g.Role == role {
				arns = append(arns, sharedVPCPrefix+"security-group/"+id)
			}
		}
	}
	slices.Sort(arns)
	return slices.Compact(arns)
}
