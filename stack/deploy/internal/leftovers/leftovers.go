// Package leftovers finds and deletes what Kubernetes made in AWS for one cluster.
package leftovers

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"kube-aws/stack"
	"kube-aws/stack/deploy/internal/awsapi"
)

const clusterTag = "kubernetes.io/cluster/"

// Cluster is where to look. Its name alone is not enough: a cluster
// that another tool made may have the same one in another VPC.
type Cluster struct {
	Session *awsapi.Session
	Name    string
	VPC     string
	// Plugin is the value of kubernetes.networking.plugin.
	Plugin string
}

// OfStack returns the Cluster of a stack, given its resources by logical id.
func OfStack(session *awsapi.Session, meta *stack.Metadata, resources map[string]types.StackResourceSummary) Cluster {
	vpc := cmp.Or(meta.ExistingVPC, aws.ToString(resources[stack.VPCResource].PhysicalResourceId))
	return Cluster{Session: session, Name: meta.ClusterName, VPC: vpc, Plugin: meta.NetworkPlugin}
}

// Item is one thing that Kubernetes made.
type Item struct {
	Kind, Name string
	remove     func(context.Context) error
}

func (i Item) String() string { return i.Kind + " " + i.Name }

// Delete removes the item. One that is gone already is no error.
func (i Item) Delete(ctx context.Context) error {
	if err := awsapi.IgnoreNotFound(i.remove(ctx)); err != nil {
		return fmt.Errorf("could not delete %s: %w", i, err)
	}
	return nil
}

// Network lists the load balancers, target groups and security groups, in the order in which they can go.
func (c Cluster) Network(ctx context.Context) ([]Item, error) {
	if c.VPC == "" {
		return nil, nil
	}
	var all []Item
	for _, find := range []func(context.Context) ([]Item, error){c.classicBalancers, c.balancers, c.securityGroups} {
		items, err := find(ctx)
		if err != nil {
			return nil, fmt.Errorf("could not list what Kubernetes made in %s: %w", c.VPC, err)
		}
		all = append(all, items...)
	}
	return all, nil
}

// owns reports whether tags say that this cluster alone made a resource, and not through a stack.
func (c Cluster) owns(tags map[string]string) bool {
	return !c.isShared(tags) && (tags[clusterTag+c.Name] == "owned" || tags["elbv2.k8s.aws/cluster"] == c.Name)
}

// isShared reports whether tags give another cluster, or a stack, a claim to a resource.
func (c Cluster) isShared(tags map[string]string) bool {
	for key := range tags {
		otherCluster := strings.HasPrefix(key, clusterTag) && key != clusterTag+c.Name
		if otherCluster || strings.HasPrefix(key, "aws:cloudformation:") {
			return true
		}
	}
	return false
}
