package template

// What the plugin amazon-vpc needs of resources that every cluster has. The rest is in its feature.

import (
	"cmp"

	"github.com/awslabs/goformation/v7/cloudformation/ec2"
	"github.com/awslabs/goformation/v7/cloudformation/tags"

	"kube-aws/core/config"
	"kube-aws/core/shared/vpccni"
	"kube-aws/stack"
)

func describeAmazonVPC(c *config.Cluster) *stack.AmazonVPC {
	networking := &c.Kubernetes.Networking
	if !networking.UsesAmazonVPC() {
		return nil
	}
	return &stack.AmazonVPC{
		PrefixDelegation: networking.AmazonVPC().Prefixes,
		PodSubnets:       podSubnets(c, func(s config.Subnet) string { return cmp.Or(s.ID, subnetID(s)) }),
	}
}

// podSubnets maps each zone that has a subnet for pods to what describe returns for that subnet.
func podSubnets(c *config.Cluster, describe func(config.Subnet) string) map[string]string {
	zones := map[string]string{}
	for _, subnet := range c.Subnets {
		if own, ok := c.PodSubnet(subnet.AvailabilityZone); ok {
			zones[own.AvailabilityZone] = describe(own)
		}
	}
	return zones
}

func (b *builder) runsVPCAgent(role stack.Role) bool {
	return role != stack.Etcd && b.cluster.Kubernetes.Networking.UsesAmazonVPC()
}

// agentGroupTags let a role give its own security group to the interfaces that it makes.
func (b *builder) agentGroupTags(role stack.Role) []tags.Tag {
	if !b.runsVPCAgent(role) {
		return nil
	}
	return []tags.Tag{{Key: stack.ClusterTag, Value: b.cluster.ClusterName}, {Key: stack.RoleTag, Value: string(role)}}
}

// primaryInterfaceTags let the agent use the interface that a node is launched with. The agent would add its tag
// itself, but a role that may do that could claim any interface.
func (b *builder) primaryInterfaceTags(role stack.Role) []ec2.LaunchTemplate_TagSpecification {
	if !b.runsVPCAgent(role) {
		return nil
	}
	return []ec2.LaunchTemplate_TagSpecification{{
		ResourceType: new("network-interface"),
		Tags:         tagList(map[string]string{vpccni.ClusterTag: b.cluster.ClusterName, stack.RoleTag: string(role)}),
	}}
}
