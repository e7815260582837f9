package deploy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"kube-aws/e2e/internal/standin"
)

const goneNode = "i-0dddddddddddddddd"

// vpcCluster has a subnet for the nodes and their pods, and one that nothing uses.
const vpcCluster = `clusterName: demo
region: REGION
kubernetesVersion: v1.34.3
amiId: ami-0123456789abcdef0
kubernetes: {networking: {plugin: amazon-vpc}}
subnets:
  - {name: default, availabilityZone: REGIONa, instanceCIDR: 10.0.0.0/23}
  - {name: spare, availabilityZone: REGIONa, instanceCIDR: 10.0.16.0/20, private: true, egress: none}
etcd: {count: 1, subnets: [{name: default}]}
internalLoadBalancer: {subnets: [{name: default}]}
controller: {count: 1, subnets: [{name: default}]}
worker: {nodePools: [{name: general, count: 1, instanceType: t3.medium, subnets: [{name: default}]}]}
`

func newVPCCluster(t *testing.T, edits ...string) *cluster {
	t.Parallel()
	return newCluster(t, strings.NewReplacer(edits...).Replace(vpcCluster), standin.Options{})
}

func (c *cluster) ec2() *ec2.Client {
	settings, err := config.LoadDefaultConfig(c.t.Context(), config.WithRegion(c.region))
	if err != nil {
		c.t.Fatal(err)
	}
	return ec2.NewFromConfig(settings)
}

// agentsInterface makes a detached interface as the VPC CNI does for a node of the named cluster. It has the workers'
// security group if that is this cluster.
func (c *cluster) agentsInterface(cluster, node, subnet string) string {
	id := fmt.Sprintf("eni-0e%015x", len(c.Interfaces()))
	made := properties{"SubnetId": subnet, "Description": "aws-K8S-" + node, "Tags": []properties{
		{"Key": "cluster.k8s.amazonaws.com/name", "Value": cluster},
		{"Key": "node.k8s.amazonaws.com/instance_id", "Value": node},
	}}
	if cluster == "demo" {
		made["GroupSet"] = []string{c.PhysicalID("demo", "WorkerSecurityGroup")}
	}
	c.Add("AWS::EC2::NetworkInterface", id, made)
	return id
}

// attachForGood gives a node an interface that will outlive it, as when the agent stops between two of its calls.
func (c *cluster) attachForGood(node, subnet string) string {
	id := c.agentsInterface("demo", node, c.PhysicalID("demo", subnet))
	_, err := c.ec2().AttachNetworkInterface(c.t.Context(), &ec2.AttachNetworkInterfaceInput{
		NetworkInterfaceId: &id, InstanceId: &node, DeviceIndex: new(int32(1)),
	})
	if err != nil {
		c.t.Error(err)
	}
	return id
}

func (c *cluster) expectInterfaces(want ...string) {
	c.t.Helper()
	c.Settle()
	if got := c.IDs("AWS::EC2::NetworkInterface"); !slices.Equal(got, want) {
		c.t.Errorf("the account has the interfaces %v, want %v", got, want)
	}
}

// retryUntilCleared has the stack's deletion of some resources last until an interface is deleted. CloudFormation tries
// for many minutes, while the stand-in would give up at once.
func (c *cluster) retryUntilCleared(resources ...string) {
	var releases []func()
	for _, resource := range resources {
		releases = append(releases, c.Hold(resource))
	}
	c.before("DescribeStackEvents", "DeleteNetworkInterface", func() {
		for _, release := range releases {
			release()
		}
	})
}

func TestDestroyClearsOnlyItsOwnLeakedInterfaces(t *testing.T) {
	c := newVPCCluster(t, "subnets:\n", "vpc: {id: "+ownVPC+", internetGatewayId: igw-0123456789abcdef0}\nsubnets:\n")
	c.Add("AWS::EC2::VPC", ownVPC, properties{"CidrBlock": "10.0.0.0/16", "EnableDnsHostnames": true})
	c.Add("AWS::EC2::InternetGateway", "igw-0123456789abcdef0", nil)
	c.Add("AWS::EC2::Subnet", ownSubnet,
		properties{"VpcId": ownVPC, "AvailabilityZone": c.region + "a", "CidrBlock": "10.0.99.0/24"})
	c.must("up --yes")
	neighbours := c.agentsInterface("demo-2", goneNode, ownSubnet)
	const byHand = "eni-0ffffffffffffffff"
	c.Add("AWS::EC2::NetworkInterface", byHand, properties{
		"SubnetId": ownSubnet, "Description": "a spare",
		"Tags": []properties{{"Key": "cluster.k8s.amazonaws.com/name", "Value": "demo"}},
	})
	leaked := c.agentsInterface("demo", goneNode, ownSubnet)
	attached := c.attachForGood(c.members(poolGroup)[0], "SubnetDefault")
	aboutToBe := c.agentsInterface("demo", c.members(poolGroup)[0], ownSubnet)

	// The question comes first, and there is nobody to answer it.
	shown := c.check(c.run(t.Context(), "destroy"), 1, "network interface "+leaked)
	if strings.Count(shown, "eni-") != 1 {
		t.Errorf("the list has other interfaces:\n%s", shown)
	}
	c.check(c.run(t.Context(), "destroy --yes"), 0,
		"Deleting network interface "+attached, "Deleting network interface "+aboutToBe)
	c.expectInterfaces(neighbours, byHand)
}

func TestAnInterfaceThatLeaksDuringTheDeletionDoesNotFailIt(t *testing.T) {
	c := newVPCCluster(t)
	c.must("up --yes")
	c.attachForGood(c.members(poolGroup)[0], "SubnetDefault")
	c.retryUntilCleared("WorkerSecurityGroup", "SubnetDefault")
	c.must("destroy --yes")
	if n := c.count("DeleteStack"); n != 1 {
		t.Errorf("it took %d attempts", n)
	}
	c.expectInterfaces()
}

func TestAFailedCreateIsClearedOfLeaks(t *testing.T) {
	c := newVPCCluster(t)
	release := c.Hold(poolGroup)
	c.FailResource(poolGroup, "Quota exceeded", 0, 1)
	c.must("up --yes --skip-wait")
	for c.PhysicalID("demo", "WorkerSecurityGroup") == "" || c.PhysicalID("demo", "SubnetDefault") == "" {
		time.Sleep(time.Millisecond)
	}
	c.agentsInterface("demo", goneNode, c.PhysicalID("demo", "SubnetDefault"))
	release()
	if c.Settle(); c.StackStatus("demo") != "ROLLBACK_FAILED" {
		t.Fatalf("the stack is %s", c.StackStatus("demo"))
	}
	c.check(c.run(t.Context(), "recover --yes"), 0, "Deleting network interface")
	c.expectInterfaces()
}

func TestASubnetCanGoOnceItsNodesHave(t *testing.T) {
	c := newVPCCluster(t)
	c.must("up --yes")
	spare := c.PhysicalID("demo", "SubnetSpare")
	c.attachForGood(c.members(poolGroup)[0], "SubnetSpare")
	c.edit("  - {name: spare", "# - {name: spare")
	c.check(c.run(t.Context(), "update stack --yes --remove-subnet spare"), 1,
		"nodes of pool-general still have addresses for their pods in the subnet spare")
	c.must("roll pool-general --yes")
	c.Settle()
	c.check(c.run(t.Context(), "update stack --yes --remove-subnet spare"), 0, "Deleting network interface")
	if slices.Contains(c.IDs("AWS::EC2::Subnet"), spare) {
		t.Error("the subnet is still there")
	}
}

func TestDestroyGoesOnWithoutTheRightToListInterfaces(t *testing.T) {
	c := newVPCCluster(t)
	c.must("up --yes")
	c.addControllersBalancer(c.PhysicalID("demo", "Vpc"), c.PhysicalID("demo", "SubnetDefault"))
	c.Deny("ec2:DescribeNetworkInterfaces")
	c.check(c.run(t.Context(), "destroy --yes"), 0, "could not list the network interfaces", "Deleting load balancer")
}
