package deploy_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kube-aws/e2e/internal/standin"
)

const profileCluster = `clusterName: demo
region: REGION
availabilityZone: REGIONa
kubernetesVersion: v1.34.3
amiId: ami-0123456789abcdef0
etcd: {count: 1}
controller: {count: 1, iam: {instanceProfile: {arn: "arn:aws:iam::123456789012:instance-profile/team/own-controller"}}}
worker: {nodePools: [{name: general, count: 1,
  iam: {instanceProfile: {arn: "arn:aws:iam::123456789012:instance-profile/own-worker"}}}]}
`

// grant gives a role what rendered/iam lists, as a user would, with the statement of that Sid left out and with more.
func (c *cluster) grant(role, without string, more ...properties) {
	c.t.Helper()
	text, err := os.ReadFile(filepath.Join(c.dir, "rendered", "iam", role+".json"))
	var document struct {
		Version   string
		Statement []properties
	}
	filled := strings.NewReplacer("${AWS::Partition}", "aws", "${AWS::Region}", c.region,
		"${AWS::AccountId}", standin.Account,
		"${AWS::StackName}", "demo", "${AssetBucket}", "kube-aws-"+standin.Account+"-"+c.region).Replace(string(text))
	if err != nil || json.Unmarshal([]byte(filled), &document) != nil {
		c.t.Fatal("cannot read the policy: ", err)
	}
	document.Statement = append(slices.DeleteFunc(document.Statement,
		func(s properties) bool { return s["Sid"] == without }), more...)
	c.Add("AWS::IAM::Role", "own-"+role, properties{
		"Policies": []properties{{"PolicyName": "own", "PolicyDocument": document}},
	})
}

func TestAnOwnProfileIsCheckedBeforeTheRoll(t *testing.T) {
	t.Parallel()
	c := newCluster(t, profileCluster, standin.Options{})
	ctx := t.Context()
	c.grant("controller", "")
	c.grant("worker", "")
	output := c.must("up --yes")
	if strings.Contains(output, "iam.instanceProfile") || strings.Contains(output, "could not check") {
		t.Errorf("the rendered policies are not enough:\n%s", output)
	}

	c.grant("controller", "ReadProofs")
	c.grant("worker", "ProveIdentity")
	c.editPool()
	executed := c.count("ExecuteChangeSet")
	c.check(c.run(ctx, "update stack --yes"), 1, "own-worker does not allow s3:PutObject",
		"/demo/identities/${aws:userid}",
		"ProveIdentity of rendered/iam/worker.json", "own-controller does not allow s3:GetObject",
		"ReadProofs of rendered/iam/controller.json")
	if c.count("ExecuteChangeSet") != executed {
		t.Error("the update began")
	}

	c.grant("controller", "ReadProofs", properties{
		"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*",
		"Condition": properties{"StringEquals": properties{"aws:SourceVpce": "vpce-1"}},
	})
	c.grant("worker", "ProveIdentity", properties{"Effect": "Allow", "Action": "s3:*", "Resource": "*"})
	c.check(c.run(ctx, "validate --aws"), 0, "own-controller may do depends on aws:SourceVpce",
		"own-worker lets a worker write other workers' proofs")

	c.Remove("own-worker")
	c.check(c.run(ctx, "validate --aws"), 1, "own-worker does not exist")
	c.Deny("iam:*")
	c.check(c.run(ctx, "validate --aws"), 0, "could not check arn:aws:iam::123456789012:instance-profile/own-worker",
		"has the statement ProveIdentity")
}

func TestAFailedWorkersLogIsFoundByItsRolesID(t *testing.T) {
	t.Parallel()
	c := newCluster(t, smallCluster, standin.Options{})
	c.must("up --yes")
	folder := "kube-aws/" + c.region + "/demo/logs/worker/"
	c.editPool()
	c.FailBoot("PoolGeneralGroup", 1)
	output := c.check(c.run(t.Context(), "update stack --yes"), 1, "rolled back")
	c.check(c.run(t.Context(), suggestedLogs(output)), 0, folder+"AROA")
}

func TestAnOwnProfileMustLetTheVPCAgentWork(t *testing.T) {
	t.Parallel()
	c := newCluster(t, profileCluster+"kubernetes: {networking: {plugin: amazon-vpc}}\n", standin.Options{})
	c.grant("controller", "")
	c.grant("worker", "")
	if output := c.must("validate --aws"); strings.Contains(output, "iam.instanceProfile") {
		t.Errorf("the rendered policies are not enough:\n%s", output)
	}
	for _, statement := range []string{"InterfaceRead", "InterfaceCreate", "InterfaceChange", "InterfaceOnNode"} {
		c.grant("worker", statement)
		c.check(c.run(t.Context(), "validate --aws"), 1, "own-worker does not allow ec2:",
			statement+" of rendered/iam/worker.json")
	}
}
