package leftovers

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"kube-aws/stack/deploy/internal/awsapi"
)

// occupant is something in the VPC, with the ids of the subnets and security groups that it uses.
type occupant struct {
	kind, id, name string
	uses           []string
}

// Holders describes the endpoints, security groups and subnets that would keep one of the stack's own resources
// from being deleted, and that neither the stack nor Kubernetes made. own has the ids of those resources.
func (c Cluster) Holders(ctx context.Context, own map[string]bool) ([]string, error) {
	return c.holding(ctx, own, c.endpoints, c.otherSecurityGroups, c.subnets)
}

// Interfaces is Holders for network interfaces. Those of the cluster's nodes and balancers count too, while they last.
func (c Cluster) Interfaces(ctx context.Context, own map[string]bool) ([]string, error) {
	return c.holding(ctx, own, c.interfaces)
}

func (c Cluster) holding(
	ctx context.Context, own map[string]bool, finders ...func(context.Context) ([]occupant, error),
) (lines []string, err error) {
	if c.VPC == "" {
		return nil, nil
	}
	for _, find := range finders {
		found, err := find(ctx)
		if err != nil {
			return lines, fmt.Errorf("could not list what else is in %s: %w", c.VPC, err)
		}
		for _, o := range found {
			if !own[o.id] && (own[c.VPC] || slices.ContainsFunc(o.uses, func(id string) bool { return own[id] })) {
				lines = append(lines, fmt.Sprintf("%s %s (%s)", o.kind, o.id, o.name))
			}
		}
	}
	return lines, nil
}

func (c Cluster) inVPC() []types.Filter { return []types.Filter{awsapi.Filter("vpc-id", c.VPC)} }

func (c Cluster) endpoints(ctx context.Context) (found []occupant, err error) {
	all, err := awsapi.AllEC2(ctx, ec2.NewFromConfig(c.Session.Config).DescribeVpcEndpoints,
		func(token *string) *ec2.DescribeVpcEndpointsInput {
			return &ec2.DescribeVpcEndpointsInput{Filters: c.inVPC(), NextToken: token}
		},
		func(out *ec2.DescribeVpcEndpointsOutput) ([]types.VpcEndpoint, *string) {
			return out.VpcEndpoints, out.NextToken
		})
	for _, endpoint := range all {
		uses := endpoint.SubnetIds
		for _, group := range endpoint.Groups {
			uses = append(uses, aws.ToString(group.GroupId))
		}
		// EC2 lists a deleted one for a while, and spells its states in lower case.
		if endpoint.State != "deleted" {
			id, service := aws.ToString(endpoint.VpcEndpointId), aws.ToString(endpoint.ServiceName)
			found = append(found, occupant{"VPC endpoint", id, service, uses})
		}
	}
	return found, err
}

func (c Cluster) otherSecurityGroups(ctx context.Context) (found []occupant, err error) {
	all, err := c.allSecurityGroups(ctx)
	for _, group := range all {
		var uses []string
		for _, rule := range slices.Concat(group.IpPermissions, group.IpPermissionsEgress) {
			for _, pair := range rule.UserIdGroupPairs {
				uses = append(uses, aws.ToString(pair.GroupId))
			}
		}
		if name := aws.ToString(group.GroupName); name != "default" && !c.made(group) {
			found = append(found, occupant{"security group", aws.ToString(group.GroupId), name, uses})
		}
	}
	return found, err
}

func (c Cluster) subnets(ctx context.Context) (found []occupant, err error) {
	all, err := awsapi.AllEC2(ctx, ec2.NewFromConfig(c.Session.Config).DescribeSubnets,
		func(token *string) *ec2.DescribeSubnetsInput {
			return &ec2.DescribeSubnetsInput{Filters: c.inVPC(), NextToken: token}
		},
		func(out *ec2.DescribeSubnetsOutput) ([]types.Subnet, *string) { return out.Subnets, out.NextToken })
	for _, subnet := range all {
		found = append(found, occupant{"subnet", aws.ToString(subnet.SubnetId), aws.ToString(subnet.CidrBlock), nil})
	}
	return found, err
}

// interfaces leaves out those of endpoints, which Holders names.
func (c Cluster) interfaces(ctx context.Context) (found []occupant, err error) {
	all, err := awsapi.NetworkInterfaces(ctx, ec2.NewFromConfig(c.Session.Config), c.inVPC()...)
	for _, eni := range all {
		name, uses := aws.ToString(eni.Description), []string{aws.ToString(eni.SubnetId)}
		if eni.Attachment != nil && eni.Attachment.InstanceId != nil {
			name = "of " + *eni.Attachment.InstanceId
		}
		for _, group := range eni.Groups {
			uses = append(uses, aws.ToString(group.GroupId))
		}
		if eni.InterfaceType != types.NetworkInterfaceTypeVpcEndpoint {
			found = append(found, occupant{"network interface", aws.ToString(eni.NetworkInterfaceId), name, uses})
		}
	}
	return found, err
}
