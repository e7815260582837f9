//go:build lab && linux

package lab_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"kube-aws/e2e/internal/standin"
	"kube-aws/e2e/lab/internal/lab"
	"kube-aws/e2e/lab/internal/lab/parts"
)

const podSubnets = `
secondaryVpcCIDRs: [100.65.0.0/16]
subnets:
  - {name: public-a, availabilityZone: us-west-2a, instanceCIDR: 10.0.0.0/24}
  - {name: public-b, availabilityZone: us-west-2b, instanceCIDR: 10.0.1.0/24}
  - {name: public-c, availabilityZone: us-west-2c, instanceCIDR: 10.0.2.0/24}
  - {name: private-a, availabilityZone: us-west-2a, instanceCIDR: 10.0.32.0/24, private: true}
  - {name: private-b, availabilityZone: us-west-2b, instanceCIDR: 10.0.64.0/24, private: true}
  - {name: private-c, availabilityZone: us-west-2c, instanceCIDR: 10.0.96.0/24, private: true}
  - {name: pods-a, availabilityZone: us-west-2a, instanceCIDR: 100.65.0.0/20, private: true, egress: none}
  - {name: pods-b, availabilityZone: us-west-2b, instanceCIDR: 100.65.16.0/20, private: true, egress: none}
  - {name: pods-c, availabilityZone: us-west-2c, instanceCIDR: 100.65.32.0/20, private: true, egress: none}
kubernetes:
  networking:
    prefixDelegation: false
    podSubnets: [{name: pods-a}, {name: pods-b}, {name: pods-c}]`

// Amazon's own agent and plugin make the pod network, on one controller and two workers in different zones.
func TestPodsHaveVPCAddresses(t *testing.T) {
	long(t)
	t.Run("with prefixes", storyOfPrefixes)
	t.Run("in pod subnets", storyOfPodSubnets)
}

func amazonVPCSettings(instanceType string) lab.Settings {
	settings := small.settings()
	settings.InitFlags, settings.More["etcd"] = "--network amazon-vpc", "etcd: {count: 1}"
	settings.Pools["general"] = lab.Pool{Count: 2, More: "instanceType: " + instanceType}
	return settings
}

func storyOfPrefixes(t *testing.T) {
	// A t3.micro has two interfaces with room for one prefix each, so its first pods bring the second interface.
	settings := amazonVPCSettings("t3.micro")
	settings.Kubernetes, settings.RealBalancers = parts.OldKubernetes, true
	settings.More["policies"] = "kubernetes: {networking: {networkPolicy: true}}"
	c := create(t, unshared, settings)
	expectReadySystemPods(c)
	workers := c.Nodes("pool")
	expectMaxPods(c, workers[0], 2*16+2)
	expectMaxPods(c, c.Nodes("controller")[0], 110)
	expectPodsToTalk(c, 0, 1)
	expectPolicyToBlock(c, workers[0])

	t.Log("an upgrade under traffic")
	c.Settings.Kubernetes = ""
	underTraffic(c, func() {
		start := time.Now()
		expectGroups(c, launchedBy(c, c.Update), "controller", "pool-general", "pool-general")
		t.Logf("the upgrade took %s", time.Since(start).Round(time.Second))
		expectOnlyReadyNodes(c)
	})
	expectContains(c, c.Run("kubectl get --raw /version"), parts.NewKubernetes)
	expectAppToServe(c)
	expectNoRefusedCall(c)
	for _, eni := range c.AWS.Interfaces() {
		if eni.InstanceID == "" {
			t.Errorf("the upgrade leaked %s", eni.ID)
		}
	}
	expectOnlyOwnInterfaces(c)
	expectDestroyToLeaveNothing(c)
}

func storyOfPodSubnets(t *testing.T) {
	settings := amazonVPCSettings("t3.medium")
	settings.More["pod subnets"] = podSubnets
	c := create(t, unshared, settings)
	expectReadySystemPods(c)
	// A t3.medium has three interfaces with room for five addresses each, and the first one stays in the node's subnet.
	worker := c.Nodes("pool")[0]
	expectMaxPods(c, worker, 2*5+2)
	for _, pod := range expectPodsToTalk(c, 1, 2) {
		if !netip.MustParsePrefix("100.65.0.0/16").Contains(pod.address) {
			t.Errorf("%s has the address %s, which is not in a pod subnet", pod.name, pod.address)
		}
	}
	expectSourcesToBeChecked(c, worker)

	t.Log("a worker reboots with its further interfaces attached")
	c.Check(worker.Stop(time.Minute))
	c.Check(worker.Boot())
	expectToBeBack(c, worker)
	expectAppToServe(c)
	expectNoRefusedCall(c)
	expectDestroyToLeaveNothing(c)
}

// expectSourcesToBeChecked shows that the lab would notice if the agent sent a pod's packets by the wrong interface.
func expectSourcesToBeChecked(c *lab.Cluster, node lab.Node) {
	c.T.Helper()
	second := c.AWS.InterfacesOf(node.ID)[1].Addresses[0]
	ask := fmt.Sprintf("curl --silent --max-time 3 --output /dev/null --interface %s http://%s:2381/health; echo $?",
		second, c.Nodes("etcd")[0].IP)
	got := c.On(node, fmt.Sprintf("set +e; %s; ip rule add pref 1 from %s lookup main; %[1]s; ip rule del pref 1",
		ask, second))
	if got != "0\n28" {
		c.T.Errorf("by its own interface and then by the primary one, curl ended with:\n%s", got)
	}
}

func expectMaxPods(c *lab.Cluster, node lab.Node, want int) {
	c.T.Helper()
	if got := c.Run("kubectl get node %s --output jsonpath={.status.capacity.pods}", node.ID); got != fmt.Sprint(want) {
		c.T.Errorf("%s takes %s pods, want %d", node.Group, got, want)
	}
}

func expectNoRefusedCall(c *lab.Cluster) {
	c.T.Helper()
	for _, call := range c.AWS.Calls() {
		if call.Service == "ec2" && (call.Error == "UnauthorizedOperation" || call.Error == "InvalidAction") {
			c.T.Errorf("%s called %s on %s: %s", call.Caller, call.Action, call.Resource, call.Error)
		}
	}
}

// expectOnlyOwnInterfaces has a worker change interfaces. It leaves one behind, as an agent that dies at work does.
func expectOnlyOwnInterfaces(c *lab.Cluster) {
	c.T.Helper()
	const clusterTag, neighbours = "cluster.k8s.amazonaws.com/name", "eni-0bbbbbbbbbbbbbbbb"
	worker := c.Nodes("pool")[0]
	primary := func(node lab.Node) standin.Interface { return c.AWS.InterfacesOf(node.ID)[0] }
	ec2 := func(call string) string {
		return c.On(worker, "source /opt/kube-aws/lib/common.sh; source /opt/kube-aws/lib/aws.sh; "+
			"aws_call ec2 "+call+" || true")
	}
	c.AWS.Add("AWS::EC2::NetworkInterface", neighbours, map[string]any{
		"SubnetId": primary(worker).SubnetID, "Tags": []map[string]string{{"Key": clusterTag, "Value": "neighbour"}},
	})
	defer c.AWS.Remove(neighbours)
	for _, id := range []string{neighbours, primary(c.Nodes("etcd")[0]).ID, primary(c.Nodes("controller")[0]).ID} {
		expectContains(c, ec2("AssignPrivateIpAddresses SecondaryPrivateIpAddressCount=1 NetworkInterfaceId="+id),
			"UnauthorizedOperation")
	}
	create := func(like lab.Node, cluster string) string {
		return ec2(fmt.Sprintf("CreateNetworkInterface SubnetId=%s SecurityGroupId.1=%s Description=aws-K8S-%s "+
			"TagSpecification.1.{ResourceType=network-interface,Tag.1.Key=%s,Tag.1.Value=%s}",
			primary(worker).SubnetID, primary(like).SecurityGroups[0], worker.ID, clusterTag, cluster))
	}
	expectContains(c, create(worker, "neighbour"), "UnauthorizedOperation")
	expectContains(c, create(c.Nodes("controller")[0], lab.StackName), "UnauthorizedOperation")
	expectContains(c, create(worker, lab.StackName), "<status>available</status>")
}

func expectDestroyToLeaveNothing(c *lab.Cluster) {
	c.T.Helper()
	c.Run("kube-aws destroy --yes")
	for kind := range strings.FieldsSeq("NetworkInterface SecurityGroup Subnet VPC") {
		if left := c.AWS.IDs("AWS::EC2::" + kind); left != nil {
			c.T.Errorf("destroy left %v", left)
		}
	}
}
