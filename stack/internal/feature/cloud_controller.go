package feature

import (
	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/internal/policy"
)

// cloudController runs AWS's cloud controller. It gets no permission for routes or for instances' tags, since those
// parts of it are switched off.
func cloudController(c *config.Cluster) Feature {
	const elb = "elasticloadbalancing"
	var (
		requestTag     = "aws:RequestTag/kubernetes.io/cluster/" + c.ClusterName
		resourceTag    = "aws:ResourceTag/kubernetes.io/cluster/" + c.ClusterName
		anyVPC         = "arn:${AWS::Partition}:ec2:${AWS::Region}:*:vpc/*"
		securityGroups = regionalARN("ec2", "security-group/*")
		loadBalancing  = regionalARN(elb, "*")
	)
	statements := []policy.Statement{
		policy.Allow("CloudRead", append(actions("ec2",
			"DescribeAccountAttributes", "DescribeAddresses", "DescribeAvailabilityZones", "DescribeInstanceTopology",
			"DescribeInstances", "DescribeInternetGateways", "DescribeRouteTables", "DescribeSecurityGroups",
			"DescribeSubnets", "DescribeVpcs",
		), elb+":Describe*"), "*"),

		policy.Allow("CloudCreateGroupInVpc", actions("ec2", "CreateSecurityGroup"), anyVPC),
		policy.Allow("CloudCreateGroup", actions("ec2", "CreateSecurityGroup"), securityGroups).
			When("StringEquals", requestTag, "owned"),
		policy.Allow("CloudTagNewGroup", actions("ec2", "CreateTags"), securityGroups).
			When("StringEquals", "ec2:CreateAction", "CreateSecurityGroup"),
		policy.Allow("CloudChangeGroup", actions("ec2",
			"AuthorizeSecurityGroupIngress", "CreateTags", "DeleteSecurityGroup", "RevokeSecurityGroupIngress",
		), securityGroups).When("StringEquals", resourceTag, "owned"),

		policy.Allow("CloudCreateBalancer", actions(elb, "CreateLoadBalancer", "CreateTargetGroup"), "*").
			When("StringEquals", requestTag, "owned"),
		policy.Allow("CloudTagNewBalancer", actions(elb, "AddTags"), loadBalancing).
			When("StringEquals", requestTag, "owned").When("StringLike", elb+":CreateAction", "Create*"),
		policy.Allow("CloudChangeBalancer", actions(elb,
			"AddTags", "ApplySecurityGroupsToLoadBalancer", "AttachLoadBalancerToSubnets", "ConfigureHealthCheck",
			"CreateListener", "CreateLoadBalancerListeners", "CreateLoadBalancerPolicy",
			"DeleteListener", "DeleteLoadBalancer", "DeleteLoadBalancerListeners", "DeleteTargetGroup",
			"DeregisterInstancesFromLoadBalancer", "DeregisterTargets", "DetachLoadBalancerFromSubnets",
			"ModifyListener", "ModifyLoadBalancerAttributes", "ModifyTargetGroup", "ModifyTargetGroupAttributes",
			"RegisterInstancesWithLoadBalancer", "RegisterTargets",
			"SetLoadBalancerPoliciesForBackendServer", "SetLoadBalancerPoliciesOfListener", "SetSecurityGroups",
		), loadBalancing).When("StringEquals", resourceTag, "owned"),
	}
	settings := InUse(map[string]bool{"kubernetesVersion": true, "monitoring": c.Monitoring.Enabled})
	return Feature{
		Manifests:   []Manifest{{Name: "cloud-controller.yaml", Settings: settings}},
		Statements:  Statements{stack.Controller: statements},
		SparePolicy: "Cloud",
	}
}
