package deploy_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"kube-aws/e2e/internal/standin"
	"kube-aws/stack/plan"
)

const standardOnDemand, standardSpot = "L-1216C47A", "L-34B43A08"

// mostInService runs a step, and returns the most instances that a group had in service at any call to AWS.
func (c *cluster) mostInService(group string, step func()) int {
	most := make(chan int, 1)
	most <- 0
	c.OnCall(func(standin.Call) {
		serving := slices.DeleteFunc(c.Instances(), func(i standin.Instance) bool {
			return i.Group != group || i.LifecycleState != "InService"
		})
		most <- max(<-most, len(serving))
	})
	step()
	c.Settle()
	c.OnCall(func(standin.Call) {})
	peak := <-most
	most <- peak
	return peak
}

func (c *cluster) setQuota(code string, vcpus int) {
	c.Configure(standin.Settings{Quotas: map[string]int{code: vcpus}})
}

func TestARollStaysWithinTheVCPUQuota(t *testing.T) {
	c := runningCluster(t, "general, count: 1", "general, count: 12, rolling: {surge: 25%}") // 14 instances of 2 vCPUs
	c.editPool()
	c.check(c.run(t.Context(), "diff"), 2, "Time: about 16 minutes, with up to 9 extra instances", "4 batches of 3")

	c.setQuota(standardOnDemand, 28)
	c.check(c.run(t.Context(), "update stack --yes"), 3, "pool-general could not get the new nodes", standardOnDemand)
	if n := c.count("ExecuteChangeSet"); n != 1 {
		t.Fatalf("%d change sets were executed, and only the first should have been", n)
	}
	allowed := c.run(t.Context(), "update stack --no-execute --allow room")
	if c.check(allowed, 0, "could not get the new nodes"); strings.Contains(allowed.output, "has no effect") {
		t.Error(allowed.output)
	}

	c.setQuota(standardOnDemand, 28+12)
	var shown plan.Plan
	output := c.check(c.run(t.Context(), "diff --output json"), 2)
	if err := json.NewDecoder(strings.NewReader(output)).Decode(&shown); err != nil {
		t.Fatal(err)
	}
	if g := shown.Groups[2]; g.BatchSize != 2 || g.FullBatchSize != 3 || g.Batches != 6 || shown.ExtraInstances != 6 {
		t.Errorf("got %+v", shown)
	}
	peak := c.mostInService(poolGroup, func() {
		c.check(c.run(t.Context(), "update stack --yes"), 0, "batches shrink from 3 to 2 in pool-general")
	})
	if peak != 14 {
		t.Errorf("the pool rose to %d nodes", peak)
	}
	c.expectRolled(poolGroup)
	c.must("diff") // the smaller batch is no change
}

func TestSpotPoolsHaveAQuotaOfTheirOwn(t *testing.T) {
	c := runningCluster(t, "general, count: 1", "general, count: 10, spot: true")
	c.editPool()
	c.setQuota(standardOnDemand, 4)
	c.check(c.run(t.Context(), "diff"), 2, "5 batches of 2")
	c.setQuota(standardSpot, 26)
	c.check(c.run(t.Context(), "diff"), 2, "10 batches of 1",
		"only 6 vCPUs are free in the quota of 26 for Standard Spot")
}

func TestARollStaysWithinItsSubnet(t *testing.T) {
	c := runningCluster(t, "general, count: 1", "general, count: 18", "etcd:", "instanceCIDR: 10.0.0.0/27\netcd:")
	c.editPool()
	c.check(c.run(t.Context(), "diff --output markdown"), 2,
		"| pool general | 9 batches of 2 |", "only 7 addresses are free in the subnet default")
}

func TestARollGoesOnWithoutTheRightToReadTheQuota(t *testing.T) {
	c := runningCluster(t, "general, count: 1", "general, count: 6")
	policy, err := os.ReadFile("../../docs/operator-policy.json")
	if err != nil {
		t.Fatal(err)
	}
	stored := strings.NewReplacer("us-west-2", c.region, "servicequotas:GetServiceQuota", "ec2:DescribeVpcs")
	if err := c.SetOperatorPolicy([]byte(stored.Replace(string(policy)))); err != nil {
		t.Fatal(err)
	}
	c.editPool()
	c.check(c.run(t.Context(), "update stack --yes"), 0,
		"could not check that the batches fit the vCPU quota", "3 batches of 2")
	c.expectRolled(poolGroup)
}
