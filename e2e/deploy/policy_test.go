package deploy_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"kube-aws/e2e/internal/standin"
)

// notCalledHere are the documented permissions that this test's calls do not show.
var notCalledHere = []string{
	// AWS needs them on the caller's behalf.
	"iam:PassRole", "kms:Decrypt", "kms:GenerateDataKey", "cloudformation:DetectStackResourceDrift",
	"cloudformation:BatchDescribeTypeConfigurations",
	// Only an update that someone else started with rollback disabled leads to it.
	"cloudformation:RollbackStack",
}

const (
	keyARN     = "arn:aws:kms:REGION:123456789012:key/11111111-2222-3333-4444-555555555555"
	ownVPC     = "vpc-0123456789abcdef0"
	ownSubnet  = "subnet-0123456789abcdef0"
	everyCheck = `clusterName: demo
region: REGION
kubernetesVersion: v1.36.3
amiId: ami-0123456789abcdef0
keyName: ops
accountId: "123456789012"
kubernetes:
  networking: {plugin: amazon-vpc}
  iamLogin: {enabled: true, issuerUrl: "https://sts.example.com",
    roles: [{arn: "arn:aws:iam::123456789012:role/ops", groups: [ops]}]}
  podRoles: [{namespace: shop, serviceAccount: web, role: {name: shop-web}}]
kmsKeyArn: ` + keyARN + `
vpc: {id: ` + ownVPC + `}
vpcEndpoints: {enabled: true}
alerts: {emails: [ops@example.com]}
subnets:
  - {name: own, availabilityZone: REGIONa, id: ` + ownSubnet + `}
  - {name: private, availabilityZone: REGIONa, instanceCIDR: 10.0.1.0/24, private: true}
apiEndpoints: [{name: default, dnsName: k8s.example.com, loadBalancer: {hostedZone: {id: Z0123456789}}}]
etcd: {count: 1}
controller: {count: 3, rolling: {surge: 0},
  iam: {instanceProfile: {arn: "arn:aws:iam::123456789012:instance-profile/own"}}}
worker: {nodePools: [{name: general, count: 2}]}
`
)

type properties = map[string]any

func TestTheDocumentedPolicyIsEnoughAndHasNothingSpare(t *testing.T) {
	t.Parallel()
	c := newCluster(t, everyCheck, standin.Options{Second: 2 * time.Millisecond})
	document, err := os.ReadFile("../../docs/operator-policy.json")
	if err == nil {
		err = c.SetOperatorPolicy([]byte(strings.ReplaceAll(string(document), "us-west-2", c.region)))
	}
	var policy struct{ Statement []struct{ Action []string } }
	if err != nil || json.Unmarshal(document, &policy) != nil {
		t.Fatal("cannot read the policy: ", err)
	}
	const mostInAManagedPolicy = 6144
	if size := len(strings.Join(strings.Fields(string(document)), "")); size > mostInAManagedPolicy {
		t.Errorf("the policy has %d characters, which is more than IAM takes", size)
	}
	c.furnish()
	c.useEveryCommand()
	c.useTheDefaultKey()

	used := map[string]bool{}
	for _, call := range c.Calls() {
		if call.Caller != "operator" {
			continue
		}
		used[call.Permission] = true
		if strings.Contains(call.Error, "AccessDenied") || call.Error == "UnauthorizedOperation" {
			t.Errorf("the policy does not allow %s on %s", call.Permission, call.Resource)
		}
	}
	for _, statement := range policy.Statement {
		for _, action := range statement.Action {
			if !used[action] && !slices.Contains(notCalledHere, action) {
				t.Errorf("the policy allows %s, which no command used", action)
			}
		}
	}
}

// furnish adds what the config names, and one of each thing that Kubernetes makes.
func (c *cluster) furnish() {
	c.Configure(standin.Settings{Issuer: "https://sts.example.com"})
	c.Add("AWS::EC2::KeyPair", "ops", nil)
	c.Add("AWS::KMS::Key", strings.ReplaceAll(keyARN, "REGION", c.region), nil)
	c.Add("AWS::Route53::HostedZone", "Z0123456789", properties{"Name": "example.com."})
	c.Add("AWS::EC2::VPC", ownVPC, properties{"CidrBlock": "10.0.0.0/16", "EnableDnsHostnames": true})
	c.Add("AWS::EC2::Subnet", ownSubnet, properties{
		"VpcId":            ownVPC,
		"AvailabilityZone": c.region + "a",
		"CidrBlock":        "10.0.0.0/24",
	})
	c.setNameServers("AmazonProvidedDNS")
	c.addControllersBalancer(ownVPC, ownSubnet)
	c.Add("AWS::IAM::Role", "taken", properties{"RoleName": "taken"})
	tags := []properties{
		{"Key": "kubernetes.io/cluster/demo", "Value": "owned"},
		{"Key": "kubernetes.io/created-for/pvc/name", "Value": "data"},
	}
	c.Add("AWS::EC2::SecurityGroup", "sg-0aaaaaaaaaaaaaaaa", properties{
		"GroupName": "k8s-elb-web", "GroupDescription": "web", "VpcId": ownVPC, "Tags": tags,
		"SecurityGroupIngress": []properties{{"IpProtocol": "-1", "SourceSecurityGroupId": "sg-0aaaaaaaaaaaaaaaa"}},
	})
	c.Add("AWS::ElasticLoadBalancing::LoadBalancer", "web", properties{"Subnets": []string{ownSubnet}, "Tags": tags})
	c.Add("AWS::ElasticLoadBalancingV2::TargetGroup", "arn:aws:elasticloadbalancing:"+c.region+
		":123456789012:targetgroup/api/1", properties{"VpcId": ownVPC, "Tags": tags})
	c.Add("AWS::EC2::Volume", "vol-0aaaaaaaaaaaaaaaa",
		properties{"AvailabilityZone": c.region + "a", "Size": 1, "Tags": tags})
}

// useTheDefaultKey also has a snapshot moved under it, with its earlier version.
func (c *cluster) useTheDefaultKey() {
	c.write(strings.ReplaceAll(smallCluster, "REGION", c.region))
	c.must("render")
	for range 2 {
		c.PutObject(c.bucket(), "kube-aws/"+c.region+"/demo/etcd/snapshots/older.db", nil)
	}
	c.must("up --yes")
	c.expectNoOpenSecret()
	c.must("etcd restore --yes " + c.snapshot())
	c.editPool()
	c.must("update stack --yes")
}

func (c *cluster) useEveryCommand() {
	ctx := c.t.Context()
	c.must("validate --aws")
	c.must("up --yes --role-arn arn:aws:iam::123456789012:role/demo-cloudformation")
	c.edit("count: 2", "count: 1")
	c.check(c.run(ctx, "diff"), 2)
	c.must("update stack --no-execute --change-set smaller")
	c.must("update stack --change-set smaller --yes")

	c.edit("nodePools: [", "nodePools: [{name: named, iam: {role: {name: taken}}}, ")
	c.check(c.run(ctx, "update stack --yes"), 1, "'taken' already exists")
	c.edit("{name: named, iam: {role: {name: taken}}}, ", "")

	c.editPool()
	c.SilenceBoot("PoolGeneralGroup", 1)
	c.check(c.run(ctx, "update stack --yes"), 1, "rolled back")
	c.FailResource("PoolGeneralGroup", "Quota exceeded", 0, 2)
	c.check(c.run(ctx, "update stack --yes"), 1, "UPDATE_ROLLBACK_FAILED")
	c.must("recover --yes")
	c.before("DescribeStackEvents", "CancelUpdateStack", c.Hold("PoolGeneralGroup"))
	c.must("update stack --yes --skip-wait")
	c.must("recover --yes")

	c.must("render credentials --renew")
	c.SetEtcdVerdict("etcd-0", "failed")
	c.check(c.run(ctx, "update credentials --yes"), 1, "no snapshot")
	c.SetEtcdVerdict("etcd-0", "")
	c.must("update credentials --yes")
	saved := strings.Fields(c.must("etcd snapshot"))
	c.must("etcd restore --yes " + saved[len(saved)-1])
	c.must("nodes logs --console " + c.members(poolGroup)[0])
	c.must("nodes replace --yes " + c.members(controllerGroup)[0])
	c.must("roll general --yes")
	c.must("status --drift")
	c.must("prune --yes")
	c.agentsInterface("demo", goneNode, ownSubnet)
	const stranger = "eni-0aaaaaaaaaaaaaaaa"
	c.Add("AWS::EC2::NetworkInterface", stranger, properties{"SubnetId": c.PhysicalID("demo", "SubnetPrivate")})
	c.check(c.run(ctx, "destroy --yes"), 1, "held by: network interface "+stranger)
	c.Remove(stranger)
	c.must("destroy --yes --delete-volumes --delete-snapshots")
}
