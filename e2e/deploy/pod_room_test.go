package deploy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

const (
	interfaceQuota = "L-DF5E4CA3"
	zoneB          = "  - {name: b, availabilityZone: REGIONb, instanceCIDR: 10.0.32.0/19}\n"
)

// fragment puts a stranger's address into each /28 of 10.0.0.0/23, but for the first and the last, and for so many
// before the last.
func (c *cluster) fragment(subnet string, leave int) {
	for block := 1; block < 31-leave; block++ {
		c.Add("AWS::EC2::NetworkInterface", fmt.Sprintf("eni-0f%015x", block), properties{
			"SubnetId": subnet, "PrivateIpAddress": fmt.Sprintf("10.0.%d.%d", block/16, block%16*16+15),
		})
	}
}

// fill gives each of the pool's nodes prefixes, as its agent would.
func (c *cluster) fill(prefixes int32) {
	for _, node := range c.members(poolGroup) {
		_, err := c.ec2().AssignPrivateIpAddresses(c.t.Context(), &ec2.AssignPrivateIpAddressesInput{
			NetworkInterfaceId: &c.InterfacesOf(node)[0].ID, Ipv4PrefixCount: &prefixes,
		})
		if err != nil {
			c.t.Fatal(err)
		}
	}
}

func TestAFragmentedSubnetStopsACreate(t *testing.T) {
	c := newVPCCluster(t, "subnets:\n", "vpc: {id: "+ownVPC+"}\nsubnets:\n",
		"instanceCIDR: 10.0.0.0/23", "id: "+ownSubnet)
	c.Add("AWS::EC2::VPC", ownVPC, properties{"CidrBlock": "10.0.0.0/16", "EnableDnsHostnames": true})
	c.Add("AWS::EC2::Subnet", ownSubnet,
		properties{"VpcId": ownVPC, "AvailabilityZone": c.region + "a", "CidrBlock": "10.0.0.0/23"})
	if shown := c.must("validate --aws"); strings.Contains(shown, "prefixes") {
		t.Errorf("an empty subnet has room:\n%s", shown)
	}
	c.fragment(ownSubnet, 1)
	c.check(c.run(t.Context(), "up --yes"), 1, "only 1 prefixes are free in the subnet "+ownSubnet,
		"controller and pool-general need 2", "478 addresses are free there, but a prefix needs a whole /28")
	if n := c.count("CreateChangeSet"); n != 0 {
		t.Errorf("%d change sets were made", n)
	}
	c.edit("amazon-vpc", "amazon-vpc, prefixDelegation: false")
	if shown := c.must("validate --aws"); strings.Contains(shown, "are free") {
		t.Errorf("single addresses fit anywhere:\n%s", shown)
	}
}

func TestARollLeavesRoomForThePods(t *testing.T) {
	c := newVPCCluster(t, "general, count: 1", "general, count: 4, rolling: {surge: 2}")
	c.must("up --yes")
	c.editPool()
	// The subnet has 30 prefixes. Batches of 2 mean 4 extra nodes, and each node's own address may break one more.
	c.fill(3)
	c.check(c.run(t.Context(), "diff"), 2, "2 batches of 2")
	c.fill(1)
	c.check(c.run(t.Context(), "diff"), 2, "4 batches of 1", "prefixes are free in the subnet default")
	c.edit("t3.medium", "m5.large")
	c.must("update stack --yes")
	c.Settle()
	c.fill(7)
	c.check(c.run(t.Context(), "roll general --yes"), 3,
		"pool-general could not get the new nodes that the roll needs: only 2 prefixes are free")

	// A full subnet stops neither another update, nor its own remedy.
	c.edit("region:", "sshAccessAllowedSourceCIDRs: [203.0.113.0/24]\nregion:")
	c.must("update stack --yes")
	c.edit("count: 4", "count: 7")
	c.check(c.run(t.Context(), "update stack --yes"), 1, "the new nodes of pool-general need 3 before they run any pod")
	c.edit("amazon-vpc", "amazon-vpc, podSubnets: [{name: spare}]")
	c.must("update stack --yes")
	c.expectRolled(poolGroup) // in the second stage
}

func TestEachZoneNeedsRoomForAWholeNode(t *testing.T) {
	c := newVPCCluster(t, "subnets:\n", "subnets:\n"+zoneB,
		"count: 1, instanceType: t3.medium, subnets: [", "count: 2, subnets: [{name: b}, ")
	c.must("up --yes")
	c.fragment(c.PhysicalID("demo", "SubnetDefault"), 2)
	c.check(c.run(t.Context(), "roll general --yes"), 3, "only 2 prefixes are free in the subnet default")
	c.fragment(c.PhysicalID("demo", "SubnetDefault"), 0)
	c.edit("count: 2", "count: 3")
	c.check(c.run(t.Context(), "update stack --yes"), 1, "the new nodes of pool-general need 1")
}

func TestARollStaysWithinTheQuotaOfInterfaces(t *testing.T) {
	c := newVPCCluster(t)
	c.must("up --yes")
	c.setQuota(interfaceQuota, len(c.Interfaces()))
	c.check(c.run(t.Context(), "roll general --yes"), 3, "only 0 interfaces are free", interfaceQuota)
	c.setQuota(interfaceQuota, len(c.Interfaces())+1)
	c.must("roll general --yes")
}

func TestInstanceTypesThatGivePodsFewAddressesAreNamed(t *testing.T) {
	c := newVPCCluster(t, "nodePools: [", `nodePools: [
  {name: old, subnets: [{name: default}], instanceType: m4.large},
  {name: tiny, subnets: [{name: default}], instanceType: t3.nano, kubelet: {config: {maxPods: 50}}},`)
	shown := c.check(c.run(t.Context(), "validate --aws"), 0,
		"m4.large (pool-old) is from before Nitro and takes no prefixes, so it has addresses for only 18 pods",
		"t3.nano (pool-tiny) has addresses for 32 pods, and its maxPods is 50")
	if strings.Contains(shown, "t3.medium") {
		t.Errorf("a type with enough is named:\n%s", shown)
	}
}
