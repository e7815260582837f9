package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// Filter makes a filter for EC2's Describe calls.
func Filter(name string, values ...string) types.Filter {
	return types.Filter{Name: &name, Values: values}
}

// AllEC2 collects every page of an EC2 call. The SDK's paginators take the client as an
// interface, which makes the linker keep all of its some 800 operations; a method value does not.
func AllEC2[In, Out, Item any](ctx context.Context,
	call func(context.Context, *In, ...func(*ec2.Options)) (*Out, error),
	request func(token *string) *In, read func(*Out) (items []Item, next *string)) ([]Item, error) {
	var all []Item
	var token *string
	for {
		page, err := call(ctx, request(token))
		if err != nil {
			return nil, err
		}
		items, next := read(page)
		all = append(all, items...)
		if next == nil || *next == "" {
			return all, nil
		}
		token = next
	}
}

// largestPage is the most results that EC2 returns at once.
const largestPage int32 = 1000

// NetworkInterfaces lists the region's network interfaces that pass the filters.
func NetworkInterfaces(
	ctx context.Context, client *ec2.Client, filters ...types.Filter,
) ([]types.NetworkInterface, error) {
	return AllEC2(ctx, client.DescribeNetworkInterfaces,
		func(token *string) *ec2.DescribeNetworkInterfacesInput {
			return &ec2.DescribeNetworkInterfacesInput{Filters: filters, MaxResults: new(largestPage), NextToken: token}
		},
		func(out *ec2.DescribeNetworkInterfacesOutput) ([]types.NetworkInterface, *string) {
			return out.NetworkInterfaces, out.NextToken
		})
}

// RunningInstances lists the region's pending and running instances that pass the filters.
func RunningInstances(ctx context.Context, client *ec2.Client, filters ...types.Filter) ([]types.Instance, error) {
	filters = append([]types.Filter{Filter("instance-state-name", "pending", "running")}, filters...)
	return AllEC2(ctx, client.DescribeInstances,
		func(token *string) *ec2.DescribeInstancesInput {
			return &ec2.DescribeInstancesInput{Filters: filters, MaxResults: new(largestPage), NextToken: token}
		},
		func(out *ec2.DescribeInstancesOutput) (instances []types.Instance, next *string) {
			for _, reservation := range out.Reservations {
				instances = append(instances, reservation.Instances...)
			}
			return instances, out.NextToken
		})
}
