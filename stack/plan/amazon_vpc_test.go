package plan_test

import (
	"testing"

	"kube-aws/stack/internal/inventory"
	"kube-aws/stack/plan"
)

const allPodSubnets = "podSubnets: [{name: pods-a}, {name: pods-b}, {name: pods-c}]"

var (
	vpcPlugin = topLevel("kubernetes: {networking: {plugin: amazon-vpc}}")
	// podRanges adds subnets that nothing uses yet.
	podRanges = newSubnet("name: pods-a, availabilityZone: us-west-2a, instanceCIDR: 10.0.128.0/19, private: true").
			and(newSubnet("name: pods-b, availabilityZone: us-west-2b, instanceCIDR: 10.0.160.0/19, private: true")).
			and(newSubnet("name: pods-c, availabilityZone: us-west-2c, instanceCIDR: 10.0.192.0/19, private: true"))
	getsPodSubnets = podRanges.and(inNetworking(allPodSubnets))
	withPodSubnets = vpcPlugin.and(getsPodSubnets)
	noPrefixes     = inNetworking("prefixDelegation: false")
	movesZoneA     = inText("{name: pods-a}", "{name: pods-z}").
			and(newSubnet("name: pods-z, availabilityZone: us-west-2a, instanceCIDR: 10.0.224.0/19, private: true"))
	farRange = topLevel("secondaryVpcCIDRs: [100.64.0.0/17]").
			and(newSubnet("name: far, availabilityZone: us-west-2a, instanceCIDR: 100.64.0.0/18, private: true"))
	dropsPodsA = inText("  - {name: pods-a, ", "# - {name: pods-a, ")
)

func inNetworking(field string) edit {
	return inText("plugin: amazon-vpc", "plugin: amazon-vpc, "+field)
}

// podsACL puts pods-a behind a network ACL that lets everything out, and only one kind of traffic in.
func podsACL(inbound string) edit {
	const entry = "{Type: AWS::EC2::NetworkAclEntry, Properties: {NetworkAclId: !Ref Acl, RuleNumber: 1, " +
		"RuleAction: allow, "
	return patch("Acl: {Type: AWS::EC2::NetworkAcl, Properties: {VpcId: !Ref Vpc}}",
		"AclUse: {Type: AWS::EC2::SubnetNetworkAclAssociation, Properties: {NetworkAclId: !Ref Acl, "+
			"SubnetId: !Ref SubnetPodsA}}",
		"AclOut: "+entry+"Egress: true, Protocol: -1, CidrBlock: 0.0.0.0/0}}", "AclIn: "+entry+inbound+"}}")
}

func TestWhatMayChangeWithAmazonVPC(t *testing.T) {
	const fewer = "pod-addresses: the change to kubernetes.networking."
	run(t, map[string]update{
		"to the plugin": refused(vpcPlugin, "fixed-setting: kubernetes.networking.plugin cannot change from flannel"),
		"from it": refused(inText("plugin: amazon-vpc", "plugin: flannel"),
			"fixed-setting: ...restore kubernetes.networking.plugin to amazon-vpc",
			"warning: ...eniconfigs").from(vpcPlugin),
		"prefixes on":  passes(inText("Delegation: false", "Delegation: true")).from(vpcPlugin.and(noPrefixes)),
		"prefixes off": refused(noPrefixes, fewer+"prefixDelegation...restore").from(vpcPlugin),
		"pod subnets":  passes(getsPodSubnets).from(vpcPlugin),
		"pod subnets without prefixes": refused(getsPodSubnets, fewer+"podSubnets...remove").
			from(vpcPlugin.and(noPrefixes)),
		"another pod subnet": refused(movesZoneA.and(inPool("subnets: [{name: private-a}, {name: private-b}, "+
			"{name: private-c}]")), "warning: running nodes go on giving their pods addresses from pods-a").
			from(withPodSubnets.and(inController("subnets: [{name: private-a}, {name: private-b}]"))),
		"a larger pod subnet": refused(inText("10.0.192.0/19", "10.0.192.0/18"),
			"replace-protected: SubnetPodsC...restore subnets[pods-c].instanceCIDR").from(withPodSubnets),
		"a wider range around a subnet": refused(inText("100.64.0.0/17]", "100.64.0.0/16]"),
			"fixed-setting: the VPC's range 100.64.0.0/17 cannot change while it holds the subnet far").from(farRange),
		"a further range": passes(inText("100.64.0.0/17]", "100.64.0.0/17, 100.65.0.0/16]")).
			from(farRange),
		"a firewall that lets the VPC in": passes(podsACL("Protocol: -1, CidrBlock: 10.0.0.0/16")).from(withPodSubnets),
		"one that lets in only the nodes": refused(podsACL("Protocol: -1, CidrBlock: 10.0.0.0/17"),
			"node-network: ...could not reach pods on controllers...Acl does not let",
			"node-network: ...Acl does not let").from(withPodSubnets),
		"no way to learn a zone's subnet": refused(patch("Addons: {Metadata: {PodSubnets: {us-west-2b: null}}}"),
			"node-start: controller and pool-web could not get addresses for pods...pods-b").from(withPodSubnets),
		"a denial": refused(denying("WorkerRole", "Action: 'ec2:AssignPrivateIpAddresses', Resource: '*'"),
			"node-permissions: pool-web could not get addresses for pods").from(vpcPlugin),
		"no limit on pods": refused(inPool("customSystemdUnits: [{name: kube-aws-max-pods.service, mask: true}]"),
			"node-start: pool-web could not run kube-aws-max-pods").from(vpcPlugin),
	})
}

func TestAllowingFewerAddressesHidesNothingElse(t *testing.T) {
	after := vpcPlugin.and(noPrefixes).and(patch("EtcdAllowsPeerFromEtcd: null"))
	expect(t, refusals(allowing(t, vpcPlugin.side(t), after.side(t), "pod-addresses")), "etcd-quorum: ")
}

func TestThePodsSubnetCannotGoInTheUpdateThatVacatesIt(t *testing.T) {
	options := plan.Options{RemoveSubnets: []string{"pods-a"}}
	p, err := plan.Compare(withPodSubnets.side(t), withPodSubnets.and(movesZoneA).and(dropsPodsA).side(t), options)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, refusals(p), "subnet-in-use: SubnetPodsA...is still used by pods")
}

func TestPodsNeedAddressesOnTheNewNodes(t *testing.T) {
	t.Parallel()
	deployed := vpcPlugin.and(webIsLarge)
	before := deployed.side(t)
	for name, test := range map[string]struct {
		change edit
		// limit is what the preflight would say of the new nodes' type.
		limit inventory.Quantity
		want  []string
	}{
		"single addresses": {noPrefixes, 29, []string{"no-place: ...pods...restore ...prefixDelegation"}},
		"enough of them":   {noPrefixes, 30, nil},
		"a smaller type":   {webType("t3.small"), 11, []string{"no-place: ...instanceType to m6i.large"}},
		"an unknown type":  {webType("m9.large"), 11, nil},
	} {
		r := newRunning(t)
		for range 90 {
			r.pod("web-a", "")
		}
		p := compare(t, before, deployed.and(test.change).side(t))
		offline := len(p.Refusals)
		p.AddInventory(p.Inquire(r.sizes), &r.Inventory, map[string]inventory.Resources{
			"m6i.large": {"pods": test.limit}, "t3.small": {"pods": test.limit},
		})
		t.Log(name)
		expect(t, refusals(p)[offline:], test.want...)
	}
}
