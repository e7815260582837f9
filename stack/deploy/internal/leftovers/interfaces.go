package leftovers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"kube-aws/core/shared/vpccni"
	"kube-aws/stack/deploy/internal/awsapi"
)

// The agent of Amazon's VPC CNI marks each network interface that it makes with these, and with vpccni.ClusterTag.
const (
	agentsInstanceTag = "node.k8s.amazonaws.com/instance_id"
	agentsDescription = "aws-K8S-"
)

// LeakedInterfaces lists the network interfaces that the VPC CNI made for nodes which are gone. While its node runs, a
// detached interface may be about to be attached, perhaps by another tool's cluster of the same name.
func (c Cluster) LeakedInterfaces(ctx context.Context) ([]Item, error) {
	if c.VPC == "" || c.Plugin == "flannel" { // with none, the user may have installed the VPC CNI
		return nil, nil
	}
	client := ec2.NewFromConfig(c.Session.Config)
	detached, err := awsapi.NetworkInterfaces(ctx, client, awsapi.Filter("vpc-id", c.VPC),
		awsapi.Filter("status", "available"), awsapi.Filter("tag:"+vpccni.ClusterTag, c.Name))
	if err != nil {
		return nil, fmt.Errorf("could not list the network interfaces in %s: %w", c.VPC, err)
	}
	detached = slices.DeleteFunc(detached, func(eni types.NetworkInterface) bool {
		return !strings.HasPrefix(aws.ToString(eni.Description), agentsDescription) || c.isShared(tagMap(eni.TagSet))
	})
	if len(detached) == 0 {
		return nil, nil
	}
	running, err := awsapi.RunningInstances(ctx, client, c.inVPC()...)
	if err != nil {
		return nil, fmt.Errorf("could not list the instances in %s: %w", c.VPC, err)
	}
	var items []Item
	for _, eni := range detached {
		node := tagMap(eni.TagSet)[agentsInstanceTag]
		if !slices.ContainsFunc(running, func(i types.Instance) bool { return aws.ToString(i.InstanceId) == node }) {
			items = append(items, interfaceItem(client, eni))
		}
	}
	return items, nil
}

func interfaceItem(client *ec2.Client, eni types.NetworkInterface) Item {
	id := eni.NetworkInterfaceId
	remove := func(ctx context.Context) error {
		_, err := client.DeleteNetworkInterface(ctx, &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: id})
		return err
	}
	return Item{"network interface", aws.ToString(id) + " (" + aws.ToString(eni.Description) + ")", remove}
}
