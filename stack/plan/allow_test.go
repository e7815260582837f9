package plan_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"kube-aws/stack/plan"
)

func allowing(t *testing.T, before, after plan.Side, rules ...string) *plan.Plan {
	t.Helper()
	p, err := plan.Compare(before, after, plan.Options{Allow: rules})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAllowingAnotherAPIPortHidesNothingElse(t *testing.T) {
	const closedEgress = "SecurityGroupEgress: [{IpProtocol: '-1', CidrIp: 10.0.0.0/16}]"
	const proxyProtocol = "TargetGroupAttributes: !append [{Key: proxy_protocol_v2.enabled, Value: 'true'}]"
	port443 := apiFlags("secure-port: '443'")
	for name, test := range map[string]struct {
		change edit
		want   []string
	}{
		"only the port": {port443, nil},
		"the same number on another connection": {
			port443.and(properties("WorkerSecurityGroup", closedEgress)),
			[]string{"node-network: pool-web could not reach S3...does not let out tcp 443"},
		},
		"further along the way to the API": {
			apiFlags("secure-port: '8443'").and(properties("InternalApiTargetGroup", proxyProtocol)),
			[]string{"node-network: ...could not reach the API...uses the proxy protocol"},
		},
		"another flag of the same program": {
			apiFlags("secure-port: '8443', admission-control-config-file: /etc/kubernetes/admission.yaml"),
			[]string{"node-start: controller could not run kube-apiserver...--admission-control-config-file"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, refusals(allowing(t, edit{}.side(t), test.change.side(t), "api-access")), test.want...)
		})
	}
}

func TestAllowingKubeletSkewLeavesComponentSkew(t *testing.T) {
	oldAPIServer := copied(t, apiServerPod)
	before, after := oldAPIServer.side(t), oldAPIServer.and(inText("v1.34.3", "v1.35.0")).side(t)
	expect(t, refusals(allowing(t, before, after, "kubelet-skew")), "component-skew: controller would run")
}

func TestAnEarlierFaultExcusesOnlyItsOwnRule(t *testing.T) {
	noRoom := patch("Etcd2Group: {UpdatePolicy: {AutoScalingRollingUpdate: {MinInstancesInService: 1}}}")
	secondGroup := patch("Etcd2Group: {UpdatePolicy: {AutoScalingReplacingUpdate: {WillReplace: true}}}")
	run(t, map[string]update{
		"a warning":       refused(resolver("8.8.8.8"), "node-network: ...[8.8.8.8]").from(resolver("10.9.0.2")),
		"an allowed rule": refused(secondGroup, "etcd-quorum: etcd-2 could not roll").from(noRoom),
	})
}

// independentCauses has an update for each allowable rule that two renders can break. No update depends on another.
// If a rule needs a setting in the deployed cluster, add that setting with from.
func independentCauses(t *testing.T) map[string]update {
	coreDNS := string(edit{}.side(t).Rendered["addons/coredns.yaml"])
	secondRoute := "Other: {Type: AWS::EC2::Route, Properties: {RouteTableId: !Ref SubnetPrivateARouteTable, " +
		"DestinationCidrBlock: 0.0.0.0/0, TransitGatewayId: tgw-1}}"
	return map[string]update{
		"api-access":    refused(apiFlags("secure-port: '443'")),
		"api-exposure":  refused(inText("- 203.0", "# - 203.0")),
		"api-name":      refused(inText("api.example", "k8s.example")),
		"blocked-addon": refused(file("manifests/blocked.yaml", systemNamespace("enforce: restricted"))),
		"broken-reference": refused(file("manifests/broken.yaml", app("", "serviceAccountName: app"))).
			from(file("manifests/broken.yaml", app("", "serviceAccountName: app")+appAccount)),
		"duplicate-object": refused(file("manifests/duplicate.yaml", otherCorefile)),
		"load-balancer": refused(file("manifests/balancer.yaml", balanced("name: new"))).
			from(file("manifests/balancer.yaml", balanced("name: old"))),
		"second-network": refused(file("manifests/network.yaml", cni("calico-node", "calico/node"))),
		"cluster-dns":    refused(inPool("kubelet: {config: {clusterDNS: [169.254.20.10]}}")),
		"component-skew": refused(copied(t, schedulerPod, "v1.34.3", "v1.35.0")),
		"etcd-quorum":    refused(patch("EtcdAllowsPeerFromEtcd: null")),
		"kubelet-skew":   refused(copied(t, "/etc/kube-aws/downloads", "v1.34.3", "v1.35.1")),
		"needed-addon": refused(file("nodes/controller/etc/kubernetes/addons/coredns.yaml",
			strings.Replace(coreDNS, "name: kube-dns\n", "name: other\n", 1))),
		"data-loss": refused(inEtcd("snapshot: {keep: 1}")),
		"no-place":  refused(inPool("taints: [{key: dedicated, effect: NoSchedule}]")),
		"node-network": refused(properties("WorkerSecurityGroup",
			"SecurityGroupEgress: [{IpProtocol: '-1', CidrIp: 10.0.0.0/16}]")),
		"node-permissions":  refused(denying("WorkerRole", "Action: 'cloudformation:Signal*', Resource: '*'")),
		"node-start":        refused(inPool("customSystemdUnits: [{name: kubelet.service, mask: true}]")),
		"resource-conflict": refused(patch(secondRoute)),
		"roll-outage":       refused(largerControllers).from(controllersTogether),
		"switched-off": refused(copied(t, "/etc/kubernetes/manifests/kube-controller-manager.yaml",
			"--profiling=false", "--controllers=*,-job")),
		"trust": refused(topLevel("kubelet: {config: {serverTLSBootstrap: false}}")),
		"volume-growth": refused(inText("{size: 50}", "{size: 100}").and(newImage)).
			from(inEtcd("dataVolume: {size: 50}")),
	}
}

// withAccount adds the refusals that need the account.
func withAccount(p *plan.Plan) *plan.Plan {
	p.RefuseBehind("template", "the folder is behind", "pull")
	goLive(p, map[string]int{"pool-web": 3})
	uses := map[string]float64{"pool-web": 1}
	p.FitBatches([]plan.Limit{{Name: "the quota", Unit: "vCPUs", Before: uses, After: uses}})
	return p
}

func ofRule(all []plan.Refusal, rule string) []plan.Refusal {
	return slices.DeleteFunc(slices.Clone(all), func(r plan.Refusal) bool { return r.Rule != rule })
}

func TestAllowingARuleLiftsOnlyThatRule(t *testing.T) {
	t.Parallel()
	causes := independentCauses(t)
	var deployed, everything edit
	for _, rule := range slices.Sorted(maps.Keys(causes)) {
		deployed, everything = deployed.and(causes[rule].deployed), everything.and(causes[rule].change)
	}
	before, after := deployed.side(t), deployed.and(everything).side(t)
	strict := withAccount(allowing(t, before, after))

	for _, rule := range plan.AllowableRules() {
		if rule == "upgrade-stages" || rule == "pod-addresses" {
			continue // see the next test, and TestAllowingFewerAddressesHidesNothingElse
		}
		if rule == "removed-api" {
			continue // see TestAnUpgradeMustNotRemoveAnAPIThatIsCalled
		}
		want := ofRule(strict.Refusals, rule)
		if len(want) == 0 {
			t.Errorf("%s refuses nothing here: another cause hides it, or independentCauses lacks it", rule)
		}
		if cause, ok := causes[rule]; ok {
			for _, alone := range ofRule(compare(t, before, deployed.and(cause.change).side(t)).Refusals, rule) {
				if !slices.ContainsFunc(want, func(r plan.Refusal) bool { return r.Name == alone.Name }) {
					t.Errorf("another cause hides %s: %s", rule, alone.Problem)
				}
			}
		}
		p := withAccount(allowing(t, before, after, rule))
		others := slices.DeleteFunc(slices.Clone(strict.Refusals), func(r plan.Refusal) bool { return r.Rule == rule })
		if !slices.Equal(p.Allowed, want) || !slices.Equal(p.Refusals, others) {
			t.Errorf("--allow %s allows %v, and leaves %q", rule, p.Allowed, refusals(p))
		}
	}
}

// Stages are planned only for an update that nothing else refuses.
func TestUpgradeStagesAndOtherRulesAreAllowedSeparately(t *testing.T) {
	t.Parallel()
	newPool := inText("  nodePools:\n", "  nodePools:\n    - {name: more}\n")
	before := edit{}.side(t)
	after := inText("v1.34.3", "v1.35.7").and(newPool).and(independentCauses(t)["trust"].change).side(t)
	expect(t, refusals(allowing(t, before, after, "upgrade-stages")), "trust: ")
	expect(t, refusals(allowing(t, before, after, "trust")), "upgrade-stages: ")
	p := allowing(t, before, after, "trust", "upgrade-stages")
	if p.Refused() || len(ofRule(p.Allowed, "trust")) != 1 || len(ofRule(p.Allowed, "upgrade-stages")) != 1 {
		t.Errorf("allowed %v, and refused %q", p.Allowed, refusals(p))
	}
}

func TestEachRuleIsDeclaredOnce(t *testing.T) {
	seen := map[string]bool{}
	for _, rule := range plan.Rules() {
		if seen[rule.Name] || !strings.HasSuffix(rule.Refuses, ".") {
			t.Errorf("%s is declared twice, or its description does not end a sentence", rule.Name)
		}
		seen[rule.Name] = true
	}
}
