package render_test

import (
	"bytes"
	"strings"
	"testing"

	"kube-aws/stack"
)

func amazonVPC(settings string) string {
	return "kubernetes: {networking: {plugin: amazon-vpc, " + settings + "}}\n"
}

func TestAmazonVPCFollowsTheOtherSettings(t *testing.T) {
	const (
		addon      = "addons/amazon-vpc.yaml"
		manifests  = "nodes/controller/etc/kubernetes/manifests/"
		autoscaled = "autoscaling: {clusterAutoscaler: {enabled: true}}, autoScalingGroup: {minSize: 0, maxSize: 3}"
		hint       = "node-template/resources/pods"
	)
	plain := amazonVPC("")
	for _, test := range []struct {
		pool, settings, file, text string
		times                      int
	}{
		{"", plain, manifests + "kube-controller-manager.yaml", "cidr", 0},
		{"", plain, manifests + "kube-proxy.yaml", "cidr", 0},
		{"", plain, manifests + "kube-proxy.yaml", "--detect-local-mode=InterfaceNamePrefix", 1},
		{"", plain + "httpProxy: {url: 'http://p.example.com:80'}", addon, "169.254.169.254", 1},
		{"", plain + "httpProxy: {url: 'http://p.example.com:80'}", stack.TemplateFile, "10.2.0.0", 0},
		{"", plain, addon, `ENABLE_PREFIX_DELEGATION, value: "true"`, 1},
		{"", amazonVPC("prefixDelegation: false"), addon, `ENABLE_PREFIX_DELEGATION, value: "false"`, 1},
		{"", plain, addon, "CUSTOM_NETWORK_CFG", 0},
		{"", amazonVPC("podSubnets: [{name: default}]"), addon, "CUSTOM_NETWORK_CFG", 1},
		{"", amazonVPC("podSubnets: [{name: default}]"), stack.TemplateFile, "kubernetes.io/role/elb", 1},
		{"", plain + "stackTags: {team: 'a: b'}", addon, `value: "{\"team\":\"a: b\"}"`, 1},
		{"", plain + "images: {mirror: mirror.example.com}", addon, `"mirror.example.com/amazon-k8s-cni`, 2},
		{"", plain + "images: {mirror: mirror.example.com}", stack.TemplateFile, "ecr:", 0},
		{"", plain, stack.TemplateFile, ":repository/*", 0},
		{"", plain, stack.TemplateFile, "us-west-2:602401143452:repository/amazon-k8s-cni-init", 2},
		{"", plain + "addons: {ecr: {enabled: true}}", stack.TemplateFile, "Sid: EcrPull", 2},
		{"securityGroupIds: [sg-1]", plain, stack.TemplateFile, "security-group/sg-1", 1},
		{"", plain + "etcd: {securityGroupIds: [sg-1]}", stack.TemplateFile, "security-group/sg-1", 0},
		{"", plain + "etcd: {count: 3}", stack.TemplateFile, "ResourceType: network-interface", 2},
		{"", plain + "etcd: {count: 5, growFrom: 3}", "nodes/controller/etc/kube-aws/node.env", "etcd-4", 1},
		{autoscaled, plain, stack.TemplateFile, hint, 0},
		{autoscaled, plain + "kubelet: {config: {maxPods: 50}}", stack.TemplateFile, hint, 1},
	} {
		text := string(mustRender(t, withPools(1, test.pool)+test.settings)[test.file])
		if got := strings.Count(text, test.text); got != test.times || text == "" {
			t.Errorf("%s has %q %d times, want %d, with %s", test.file, test.text, got, test.times, test.settings)
		}
	}
}

func TestAnotherPodSubnetReplacesNoNode(t *testing.T) {
	const existing = `clusterName: demo
region: us-west-2
vpc: {id: vpc-1}
subnets:
  - {name: nodes, availabilityZone: us-west-2a, id: subnet-1}
  - {name: pods, availabilityZone: us-west-2a, id: subnet-2}
worker: {nodePools: [{name: general}]}
`
	cluster := existing + amazonVPC("podSubnets: [{name: pods}]")
	before, after := mustRender(t, cluster), mustRender(t, strings.Replace(cluster, "subnet-2", "subnet-3", 1))
	if got := metadata(t, after).AmazonVPC.PodSubnets["us-west-2a"]; got != "subnet-3" {
		t.Errorf("the pods' subnet is %q", got)
	}
	for _, g := range metadata(t, after).Groups {
		if file := stack.NodeConfigFile(g.Name); !bytes.Equal(before[file], after[file]) {
			t.Errorf("%s differs, so the group would roll", file)
		}
	}
}

// The render fails if a role has more inline policy than IAM takes.
func TestTheControllersRoleHasRoomForEveryAddonAndAlerts(t *testing.T) {
	mustRender(t, `clusterName: production-europe
region: ap-southeast-2
availabilityZone: ap-southeast-2a
accountId: "123456789012"
alerts: {emails: [ops@example.com]}
addons: {ebsCsiDriver: {enabled: true}, clusterAutoscaler: {enabled: true}}
kubernetes:
  networking: {plugin: amazon-vpc}
  podRoles: [{namespace: a, serviceAccount: b, roleArn: "arn:aws:iam::123456789012:role/b"}]
worker: {nodePools: [{name: general}]}
`)
}
