//go:build linux

package nodes_test

import (
	"strings"
	"testing"
	"time"

	"kube-aws/e2e/nodes/internal/pacing"
)

// failStatusCheck hangs a node, which Auto Scaling then terminates for its health.
func failStatusCheck(w *pacing.World, node *pacing.Node) {
	node.SetReady(false, w.Now.Add(-5*time.Minute))
	node.Unhealthy = true
	pacing.Condemn(node)
}

func TestAutoScalingsHealthCheckErasesNoData(t *testing.T) {
	t.Parallel()
	w, pool := pacing.New(t, 2)
	pool.Data, pool.Rolling.Force = true, true
	node := pool.Nodes[0]
	app := w.Deploy(&pacing.App{Name: "db"}, node)
	failStatusCheck(w, node)
	w.Pass(time.Minute)
	const command = "kubectl annotate node i-001 kube-aws/erase-data=true"
	if held := w.Report.Leaving[0]; !held.Blocked || !held.Kept || !strings.Contains(held.Why, command) {
		t.Errorf("the report does not call a person: %+v", held)
	}

	// It is rebooted, and an update and a day go by.
	node.SetReady(true, w.Now)
	w.StackStatus = "UPDATE_IN_PROGRESS"
	w.Pass(time.Minute)
	w.StackStatus = "UPDATE_COMPLETE"
	w.Jump(24 * time.Hour)
	w.Pass(time.Minute)
	equal(t, "its state", node.Lifecycle, "Terminating:Retained")
	equal(t, "moves", app.Moves, 0)

	node.Meta.Annotations["kube-aws/erase-data"] = "true"
	w.Until("the node to go", node.Gone)
	equal(t, "moves", app.Moves, 1)
}

func TestWhichFailedNodesAreKeptForTheirData(t *testing.T) {
	t.Parallel()
	type cluster struct {
		*pacing.World
		pool *pacing.Group
		node *pacing.Node
	}
	for name, test := range map[string]struct {
		change func(cluster)
		kept   bool
	}{
		"a disk":  {change: func(cluster) {}, kept: true},
		"no data": {change: func(c cluster) { c.pool.Data = false }},
		"a local volume": {kept: true, change: func(c cluster) {
			c.pool.Data, c.node.Meta.Annotations = false, map[string]string{"kube-aws/holds-data": "true"}
		}},
		"eraseData":            {change: func(c cluster) { c.pool.Erase = true }},
		"a spot notice":        {change: func(c cluster) { c.node.Meta.Labels["kube-aws/waiting"] = "spot" }},
		"a scale-in":           {change: func(c cluster) { c.node.Unhealthy = false }},
		"a node that is well":  {change: func(c cluster) { c.node.SetReady(true, c.Now) }},
		"another group's roll": {change: func(c cluster) { c.StackStatus = "UPDATE_IN_PROGRESS" }, kept: true},
		"its own roll": {change: func(c cluster) {
			c.StackStatus, c.node.Current = "UPDATE_IN_PROGRESS", false
		}},
		"destroy": {change: func(c cluster) { c.StackStatus = "DELETE_IN_PROGRESS" }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, pool := pacing.New(t, 2)
			pool.Data = true
			failStatusCheck(w, pool.Nodes[0])
			test.change(cluster{w, pool, pool.Nodes[0]})
			w.Pass(2 * time.Minute)
			equal(t, "kept", !pool.Nodes[0].Gone(), test.kept)
		})
	}
}
