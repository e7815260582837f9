package config

import (
	"slices"
	"strings"
	"testing"

	"kube-aws/core/shared/vpccni"
)

func amazonVPC(settings string) string {
	return "kubernetes: {networking: {plugin: amazon-vpc, " + settings + "}}\n"
}

const (
	podSubnets = `
- {name: a-pods, availabilityZone: us-west-2a, instanceCIDR: 100.64.0.0/18, private: true, egress: none}
- {name: b-pods, availabilityZone: us-west-2b, instanceCIDR: 100.64.64.0/18}
`
	secondRange = "secondaryVpcCIDRs: [100.64.0.0/16]\n"
	bothZones   = "podSubnets: [{name: b-pods}, {name: a-pods}]"
)

func TestAmazonVPCsSettings(t *testing.T) {
	for text, want := range map[string]vpccni.Settings{
		head:                 {},
		head + amazonVPC(""): {Prefixes: true},
		head + amazonVPC("prefixDelegation: false"):       {},
		head + amazonVPC("podSubnets: [{name: default}]"): {Prefixes: true, PodSubnets: true},
		// This is podCIDR's default, which the plugin leaves free.
		head + amazonVPC("") + "vpcCIDR: 10.2.0.0/16": {Prefixes: true},
	} {
		expect(t, text, parseCleanly(t, text).Kubernetes.Networking.AmazonVPC(), want)
	}
}

func TestNoDefaultChoosesAPodSubnet(t *testing.T) {
	pool := onePool("count: 1")
	without := parseCleanly(t, twoZones+pool)
	with := parseCleanly(t, twoZones+podSubnets+secondRange+amazonVPC(bothZones)+pool)
	placed := func(c *Cluster) [][]SubnetRef {
		return [][]SubnetRef{
			c.Etcd.Subnets, c.Controller.Subnets, c.Worker.NodePools[0].Subnets, c.InternalLoadBalancerSubnets(),
			c.APIEndpoints[0].LoadBalancer.Subnets, natGatewaySubnets(c),
		}
	}
	expect(t, "the subnets", placed(with), placed(without))
}

func TestFaultsOfThePodNetwork(t *testing.T) {
	ranged := twoZones + podSubnets + secondRange
	for _, fault := range []expectation{
		{ranged + amazonVPC("podSubnets: [{name: a-pods}]") + "controller: {subnets: [{name: private-b}]}",
			"none is in us-west-2b, so the pods of controller"},
		{ranged + amazonVPC("podSubnets: [{name: a-pods}, {name: b-pod}]"), `did you mean "b-pods"`},
		{ranged + amazonVPC("podSubnets: [{name: a-pods}, {name: b-pods}, {name: private-a}]"), "one subnet per zone"},
		{twoZones + podSubnets + "secondaryVpcCIDRs: [100.64.0.0/18]", "or add a range to secondaryVpcCIDRs"},
		{head + "secondaryVpcCIDRs: [100.64.0.0/10]", "from /16 to /28"},
		{head + "secondaryVpcCIDRs: [192.168.0.0/16]", "another private block"},
		{head + "secondaryVpcCIDRs: [10.3.0.0/16]", "overlaps serviceCIDR"},
		{head + "secondaryVpcCIDRs: [10.0.128.0/17]", "overlaps vpcCIDR"},
		{head + "secondaryVpcCIDRs: [100.64.0.0/16, 100.64.0.0/17]", "overlaps secondaryVpcCIDRs[0]"},
		{head + amazonVPC("kubeProxy: none"), "amazon-vpc does not route Services"},
	} {
		_, _, err := parseAny(t, fault.text)
		if err == nil || !strings.Contains(err.Error(), fault.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v\nwant %s\nin:\n%s", err, fault.want, fault.text)
		}
	}
}

func TestWarningsOfThePodNetwork(t *testing.T) {
	for _, c := range []expectation{
		{head + amazonVPC("") + "podCIDR: 10.0.0.0/16", "podCIDR: has no effect with amazon-vpc"},
		{head + "kubernetes: {networking: {prefixDelegation: false}}", "no effect without plugin: amazon-vpc"},
		{head + "kubernetes: {networking: {podSubnets: [{name: default}]}}", "no effect without plugin: amazon-vpc"},
		{head + secondRange + "vpc: {id: vpc-1, internetGatewayId: igw-1}", "does not change an existing VPC"},
		{twoZones + podSubnets + secondRange + amazonVPC(bothZones) + "sshAccessAllowedSourceCIDRs: [100.64.0.0/10]",
			`overlaps the subnet "a-pods"`},
		{head + amazonVPC("") + "controller: {iam: {role: {managedPolicies: " +
			numbered(10, "{arn: 'arn:aws:iam::aws:policy/p%d'}") + "}}}", `needs 11 of AWS's quota "Managed policies`},
		{strings.ReplaceAll(head, "us-west-2", "eusc-de-east-1") + amazonVPC(""), "knows no registry"},
	} {
		if _, warnings := parseWithWarnings(t, c.text); len(warnings) != 1 || !strings.Contains(warnings[0], c.want) {
			t.Errorf("got %q, want %s", warnings, c.want)
		}
	}
	parseCleanly(t, head+amazonVPC("")+"sshAccessAllowedSourceCIDRs: [10.0.0.0/8, 192.0.2.0/24]")
}

func TestThePluginsImagesComeFromTheRegionsRegistry(t *testing.T) {
	for region, want := range map[string]string{
		"eu-west-1":     "602401143452.dkr.ecr.eu-west-1.amazonaws.com",
		"cn-north-1":    "918309763551.dkr.ecr.cn-north-1.amazonaws.com.cn",
		"us-gov-west-1": "013241004608.dkr.ecr.us-gov-west-1.amazonaws.com",
		"mx-central-1":  vpccni.DefaultRegistry,
	} {
		c := parseCleanly(t, strings.ReplaceAll(head, "us-west-2", region)+amazonVPC(""))
		expect(t, region, c.PodNetworkImagesInECR(),
			[]string{want + "/amazon-k8s-cni:v1.23.0", want + "/amazon-k8s-cni-init:v1.23.0"})
	}
}

func TestNodesLogInToECROnlyIfThePluginsImagesAreThere(t *testing.T) {
	for settings, want := range map[string]bool{"": true, "images: {mirror: mirror.example.com}": false} {
		c := parseCleanly(t, head+amazonVPC("")+"vpcEndpoints: {enabled: true}\n"+settings)
		isProvider := func(a Artifact) bool { return a.Name == "ecr-credential-provider" }
		expect(t, "the provider with "+settings, slices.ContainsFunc(c.Artifacts(), isProvider), want)
		expect(t, "the endpoint with "+settings, slices.Contains(c.calledServices(), "ecr.dkr"), want)
	}
}
