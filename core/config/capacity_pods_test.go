package config

import (
	"strings"
	"testing"
)

func TestSubnetsHoldThePodsAddresses(t *testing.T) {
	const (
		prefixes = "kubernetes: {networking: {plugin: amazon-vpc}}\n"
		singles  = "kubernetes: {networking: {plugin: amazon-vpc, prefixDelegation: false}}\n"
		ownInA   = "kubernetes: {networking: {plugin: amazon-vpc, podSubnets: [{name: pods-a}, {name: pods-b}]}}\n"
		bigB     = "- {name: pods-b, availabilityZone: us-west-2b, instanceCIDR: 10.0.64.0/18, private: true}\n"
	)
	in := func(size string) string { return head + "instanceCIDR: 10.0.0.0/" + size + "\n" }
	zoneA := func(size string) string {
		return twoZones + bigB + "- {name: pods-a, availabilityZone: us-west-2a, private: true, " +
			"instanceCIDR: 10.0.128.0/" + size + "}\n"
	}
	for name, test := range map[string]struct{ text, refusal, warning string }{
		"more nodes than podCIDR would hold": {text: in("16") + prefixes + onePool("count: 300")},
		"no prefix at all": {
			text:    in("27") + prefixes,
			refusal: "subnet default has 0 prefixes of 16 addresses, and the nodes there need 1",
		},
		"a prefix short": {text: in("24") + prefixes + onePool("count: 14"), refusal: "has 14 prefixes"},
		"idle nodes just fit": {
			text: in("24") + prefixes + onePool("count: 13"), warning: "can need 115 for their pods",
		},
		"only the range is too large": {
			text:    in("22") + prefixes + onePool("autoScalingGroup: {minSize: 1, maxSize: 100}"),
			warning: "has 62 prefixes",
		},
		"full nodes and a surge fit": {text: in("22") + prefixes + onePool("count: 6, rolling: {surge: 1}")},
		"the surge does not": {
			text:    in("22") + prefixes + onePool("count: 6, rolling: {surge: 2}"),
			warning: "a roll can need 67; kube-aws",
		},
		"fewer pods on a node": {text: in("22") + prefixes + onePool("count: 12, kubelet: {config: {maxPods: 30}}")},
		"single addresses":     {text: in("24") + singles + onePool("count: 10")},
		"too few of those":     {text: in("27") + singles + onePool("count: 10"), refusal: "has 27 addresses"},
		"and a known limit": {
			text: in("24") + singles + onePool("count: 10, kubelet: {flags: {max-pods: 29}}"), warning: "can need 340",
		},
		"the nodes' subnets do not count": {text: zoneA("18") + ownInA + onePool("count: 100")},
		"one zone is short": {
			text:    zoneA("24") + ownInA + onePool("count: 30"),
			refusal: "subnets[5].instanceCIDR: subnet pods-a has 14 prefixes",
		},
		"a pool outside that zone": {text: zoneA("24") + ownInA + onePool("count: 30, subnets: [{name: private-b}]")},
		"two subnets of a zone add up": {
			text: zoneA("18") + prefixes + "controller: {subnets: [{name: pods-b}]}\n" +
				onePool("count: 30, subnets: [{name: private-a}, {name: pods-a}]"),
		},
	} {
		_, warnings, err := Parse("cluster.yaml", []byte(test.text))
		warned := strings.Join(warnings, "\n")
		switch {
		case (err == nil) != (test.refusal == "") || err != nil && !strings.Contains(err.Error(), test.refusal):
			t.Errorf("%s: got the error %v", name, err)
		case err == nil && ((warned == "") != (test.warning == "") || !strings.Contains(warned, test.warning)):
			t.Errorf("%s: got the warnings %q", name, warnings)
		}
	}
}
