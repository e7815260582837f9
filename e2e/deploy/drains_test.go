package deploy_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"kube-aws/core"
	"kube-aws/e2e/internal/standin"
	"kube-aws/stack/deploy"
)

const budgetCause = "pod shop/web-1: The disruption budget web needs 2 healthy pods and has 2 currently"

var (
	drainingNode = standin.Leaving{State: "draining", Pods: 3, Why: budgetCause}
	blockedNode  = standin.Leaving{State: "draining", Pods: 1, Why: budgetCause, Blocked: true}
	startingApp  = standin.Moving{App: "Deployment shop/web", Group: "pool-general", Why: "pod shop/web-9 is not Ready"}
)

func holding(group string, node standin.Leaving) standin.Drains {
	return standin.Drains{Held: map[string]standin.Leaving{group: node}}
}

// terminating lists the instances that a hook holds.
func (c *cluster) terminating() (ids []string) {
	for _, instance := range c.Instances() {
		if instance.LifecycleState == "Terminating:Wait" {
			ids = append(ids, instance.ID)
		}
	}
	return ids
}

// whileWaiting takes a step at every third look at the report, once the stack is at rest and has ever held a node.
// It returns a function that fails the test unless all were taken.
func (c *cluster) whileWaiting(steps ...func()) (expectAll func()) {
	var looks atomic.Int32
	c.OnCall(func(call standin.Call) {
		if call.Action != "GetObject" || !strings.HasSuffix(call.Resource, "-roll.json") ||
			strings.HasSuffix(c.StackStatus("demo"), "_IN_PROGRESS") || looks.Load() == 0 && len(c.terminating()) == 0 {
			return
		}
		if n := int(looks.Add(1)); n%3 == 0 && n/3 <= len(steps) {
			steps[n/3-1]()
		}
	})
	return func() {
		c.t.Helper()
		c.OnCall(func(standin.Call) {})
		if taken := int(looks.Load()) / 3; taken < len(steps) {
			c.t.Fatalf("the command ended after %d of %d steps", taken, len(steps))
		}
	}
}

func (c *cluster) thenDrains(drains standin.Drains) func() { return func() { c.SetDrains(drains) } }

func TestACommandEndsOnlyWhenTheOldNodesAreGoneAndTheirPodsBack(t *testing.T) {
	c := runningCluster(t, "general, count: 1", "general, count: 2")
	for _, story := range []struct {
		line    string
		prepare func() (argument string)
	}{
		{"update stack --yes", func() string { c.editPool(); return "" }},
		{"roll --yes general", func() string { return "" }},
		{"update credentials --yes", func() string { c.must("render credentials --renew"); return "" }},
		{"nodes replace --yes ", func() string { return c.members(poolGroup)[0] }},
		{"update stack --yes", func() string { c.edit("count: 2", "count: 1"); return "" }},
	} {
		line := story.line + story.prepare()
		c.SetDrains(holding("pool-general", drainingNode))
		expectAll := c.whileWaiting(
			c.thenDrains(standin.Drains{Moving: []standin.Moving{startingApp}}), c.thenDrains(standin.Drains{}))
		c.check(c.run(t.Context(), line), 0,
			"pods to move; waiting: node i-", budgetCause, "pool-general: the old nodes are gone")
		expectAll()
		if left := c.terminating(); len(left) > 0 {
			t.Errorf("%s ended while %v were leaving", line, left)
		}
	}
}

func TestABlockedNodeFailsEveryRunUntilItCanLeave(t *testing.T) {
	c := runningCluster(t)
	old := c.members(poolGroup)[0]
	blocked := []string{
		"node " + old + " of pool-general is blocked by " + budgetCause, "leaves by itself", "rolling.forceDrain",
	}
	c.SetDrains(holding("pool-general", blockedNode))
	c.editPool()
	for _, line := range []string{"update stack --yes", "update stack --yes", "nodes replace --yes " + old} {
		output := c.check(c.run(t.Context(), line), 1, blocked...)
		if strings.Contains(output, "No changes") || strings.Contains(output, "Updated") {
			t.Errorf("%s claims success:\n%s", line, output)
		}
	}

	// The update that mends the cause starts all the same.
	c.edit("name: general,", "name: general, rolling: {forceDrain: true},")
	c.before("ExecuteChangeSet", "", c.thenDrains(standin.Drains{}))
	c.check(c.run(t.Context(), "update stack --yes"), 0, "Updated")
	if _, found := c.Instance(old); !found || slices.Contains(c.members(poolGroup), old) {
		t.Errorf("%s stays", old)
	}
}

func TestMovedPodsThatDoNotRunFailTheUpdate(t *testing.T) {
	c := runningCluster(t)
	app := startingApp
	app.Blocked, app.Why = true, "pod shop/web-9 is not Ready:\n\x1b[2J\u202e0/5 nodes are available"
	c.SetDrains(standin.Drains{Moving: []standin.Moving{app}})
	c.editPool()
	c.check(c.run(t.Context(), "update stack --yes"), 1, "their pods are not back",
		"Deployment shop/web, moved from pool-general, does not run again: pod shop/web-9 is not Ready: [2J 0/5 nodes")
}

func TestCtrlCDetachesAndTheSameCommandWaitsAgain(t *testing.T) {
	c := runningCluster(t)
	c.editPool()
	for _, line := range []string{"update stack --yes", "roll --yes general"} {
		c.SetDrains(holding("pool-general", drainingNode))
		ctx, interrupt := context.WithCancel(t.Context())
		c.whileWaiting(interrupt)
		c.check(c.run(ctx, line), 1, "Detached", "The old nodes go on leaving")

		c.ResetCalls()
		expectAll := c.whileWaiting(c.thenDrains(standin.Drains{}))
		c.check(c.run(t.Context(), line), 0, "pool-general: the old nodes are gone")
		expectAll()
		if c.count("ExecuteChangeSet") > 0 {
			t.Errorf("%s started another update", line)
		}
	}
}

func TestAReportThatGoesStaleEndsTheWait(t *testing.T) {
	c := runningCluster(t)
	old := c.members(poolGroup)[0]
	drains := holding("pool-general", drainingNode)
	c.SetDrains(drains)
	drains.Age = time.Hour
	c.whileWaiting(c.thenDrains(drains))
	c.editPool()
	c.check(c.run(t.Context(), "update stack --yes"), 1, "No controller has reported on the drains since", old)
}

func TestARemovedPoolThatIsBlockedDoesNotKeepTheCommand(t *testing.T) {
	c := runningCluster(t, "nodePools: [", "nodePools: [{name: old, count: 1}, ")
	old := c.members("PoolOldGroup")[0]
	c.SetDrains(holding("pool-old", blockedNode))
	c.edit("{name: old, count: 1}, ", "")
	for range 2 {
		c.check(c.run(t.Context(), "update stack --yes"), 1,
			"UPDATE_COMPLETE_CLEANUP_IN_PROGRESS, because a removed pool's",
			"node "+old+" of pool-old is blocked by "+budgetCause, "use kubectl")
	}
	c.SetDrains(standin.Drains{})
	c.must("update stack --yes")
}

func TestAStoppedRollLeadsWithTheControllersReason(t *testing.T) {
	c := runningCluster(t)
	c.editPool()
	const why = "pod shop/web-9 is not Ready: 2 node(s) had untolerated taint"
	drains := holding("pool-general", drainingNode)
	drains.Stopped = &standin.Stopped{Group: "pool-general", Why: why}
	c.SetDrains(drains)
	c.FailBoot(poolGroup, 1)
	expectAll := c.whileWaiting(c.thenDrains(standin.Drains{}))
	output := c.check(c.run(t.Context(), "update stack --yes"), 1, "rolled back",
		"cause: the roll of pool-general was stopped: "+why, "the old nodes are gone")
	expectAll()
	if strings.Contains(output, "nodes logs") || strings.Contains(output, "nodes stay") {
		t.Errorf("a node is blamed:\n%s", output)
	}

	// An earlier update's reason is not this one's, and the blocked spare node is named.
	drains = holding("pool-general", blockedNode)
	drains.Stopped = &standin.Stopped{At: time.Now().Add(-time.Hour).Unix(), Group: "pool-general", Why: why}
	c.SetDrains(drains)
	c.FailBoot(poolGroup, 1)
	output = c.check(c.run(t.Context(), "update stack --yes"), 1, "FAILURE signal", "nodes logs", "Old nodes stay")
	if strings.Contains(output, why) || !strings.Contains(output, "node "+c.terminating()[0]) {
		t.Error(output)
	}
}

func TestALargeRollHasAShortLog(t *testing.T) {
	c := runningCluster(t, "general, count: 1", "general, count: 60")
	c.SetDrains(holding("pool-general", drainingNode))
	c.whileWaiting(c.thenDrains(standin.Drains{}))
	output := c.check(c.run(t.Context(), "roll --yes general"), 0, "60 of 60 replaced", "draining")
	if lines := strings.Count(output, "pool-general: "); lines > 20 {
		t.Errorf("%d lines on one group:\n%s", lines, output)
	}
}

// drainLog is an Operator that keeps the news of the drains.
type drainLog struct {
	core.Unattended
	drains []deploy.Drain
}

func (l *drainLog) Progress(step deploy.Progress) {
	if step.Drain != nil && step.Group == "pool-general" {
		l.drains = append(l.drains, *step.Drain)
	}
}

func TestAProgramIsToldOfABlockedNode(t *testing.T) {
	c := runningCluster(t)
	c.SetDrains(holding("pool-general", blockedNode))
	c.editPool()
	log := &drainLog{}
	result, err := core.Folder{Dir: c.dir, Operator: log}.UpdateStack(t.Context(), core.DeployOptions{Yes: true})
	if result.Done || err == nil || !strings.Contains(err.Error(), budgetCause) || errors.Is(err, deploy.ErrDetached) {
		t.Errorf("got %+v and %v", result, err)
	}
	want := deploy.Drain{Draining: 1, Pods: 1, Why: budgetCause, Blocked: true}
	if !slices.Contains(log.drains, want) {
		t.Errorf("got %+v, want %+v", log.drains, want)
	}
}

func TestANodeThatAnEarlierUpdateLeftStopsNoStage(t *testing.T) {
	c := runningCluster(t)
	old := c.members(poolGroup)[0]
	c.SetDrains(holding("pool-general", blockedNode))
	c.check(c.run(t.Context(), "roll general --yes"), 1, "Old nodes stay")

	c.edit("v1.34.3", "v1.34.4")
	c.ResetCalls()
	output := c.check(c.run(t.Context(), "update stack --yes"), 1, "node "+old+" of pool-general is blocked")
	stages := c.count("ExecuteChangeSet")
	if stages != 2 || strings.Contains(output, "pool-general: the old nodes are gone") {
		t.Errorf("after %d stages:\n%s", stages, output)
	}
}

func TestANodeThatIsKeptForItsDataGetsItsOwnAdvice(t *testing.T) {
	c := runningCluster(t)
	worker := c.members(poolGroup)[0]
	c.SetDrains(holding("pool-general", standin.Leaving{State: "draining", Why: "its data", Blocked: true, Kept: true}))
	for _, step := range []struct {
		line, heading string
		code          int
	}{
		{"nodes replace --yes " + worker, "Old nodes stay, because they hold data", 1},
		{"status --check", "A failed node is kept: node " + worker, 2},
	} {
		output := c.check(c.run(t.Context(), step.line), step.code, step.heading, "never leaves by itself")
		for _, wrong := range []string{"once they can move", "Fix the budget", "A roll is blocked"} {
			if strings.Contains(output, wrong) {
				t.Errorf("%s says %q:\n%s", step.line, wrong, output)
			}
		}
	}
}
