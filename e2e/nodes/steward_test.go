//go:build linux

package nodes_test

import (
	"maps"
	"slices"
	"testing"

	"kube-aws/e2e/nodes/internal/rig"
)

func TestOnlyTheNodesOfDepartedInstancesAreDeleted(t *testing.T) {
	t.Parallel()
	c := rig.New(t, rig.Options{Pool: "count: 4"})
	workers, controller := c.Instances("pool-general"), c.Node("controller")
	crashed, drained, sick, cordoned := workers[0].ID, workers[1].ID, workers[2].ID, workers[3].ID
	for _, name := range []string{crashed, sick, "not-an-instance"} {
		c.Kubernetes.Register(name, "worker").SetReady(false)
	}
	for _, name := range []string{drained, cordoned} {
		c.Kubernetes.Register(name, "worker").Spec.Unschedulable = true
	}
	const foreign = "i-0ffffffffffffffff" // joined by other means, so without our label
	c.Kubernetes.Nodes[foreign] = &rig.KubeNode{Meta: rig.Meta{Name: foreign}}
	for name, node := range map[string]string{"gone-daemon": drained, "live-daemon": sick} {
		pod := c.Kubernetes.AddPod(name, node, "DaemonSet")
		pod.Namespace, pod.Labels = "kube-system", map[string]string{"pod-template-generation": "1"}
	}
	c.Kubernetes.AddPod("job", crashed, "Job").Namespace = "kube-system"
	c.Kill(crashed)
	c.Kill(drained)
	startSteward(c)

	controller.Throttle("DescribeInstances", -1)
	c.Pass(stewardPass)
	equal(t, "Nodes while EC2 does not answer", len(c.Kubernetes.Nodes), 7)

	controller.Throttle("DescribeInstances", 0)
	c.Pass(stewardPass)
	want := []string{controller.ID, sick, cordoned, foreign, "not-an-instance"}
	equal(t, "Nodes", slices.Sorted(maps.Keys(c.Kubernetes.Nodes)), slices.Sorted(slices.Values(want)))
	equal(t, "pods", slices.Sorted(maps.Keys(c.Kubernetes.Pods)), []string{"job", "live-daemon"})
}

func TestEC2IsNotAskedAboutNodesThatHaveAHeartbeat(t *testing.T) {
	t.Parallel()
	c := rig.New(t, rig.Options{Pool: "count: 2"})
	var nodes []*rig.KubeNode
	for _, instance := range c.Instances("pool-general") {
		node := c.Kubernetes.Register(instance.ID, "worker")
		node.Spec.Unschedulable, node.Heartbeat = true, true
		nodes = append(nodes, node)
	}
	startSteward(c)
	c.Pass(stewardPass)
	equal(t, "calls while both are alive", c.Node("controller").Calls("DescribeInstances"), 0)

	for _, node := range nodes {
		node.Heartbeat = false
		c.Kill(node.Name)
	}
	c.Pass(stewardPass)
	equal(t, "calls once both are gone", c.Node("controller").Calls("DescribeInstances"), 1)
	equal(t, "Nodes", len(c.Kubernetes.Nodes), 1)
}

func TestAControllerLabelsItselfAndFollowsARestore(t *testing.T) {
	t.Parallel()
	const label = "node-role.kubernetes.io/control-plane"
	c := rig.New(t, threeMembers)
	n := c.Node("controller")
	node := n.Join()
	delete(node.Labels, label)
	n.Write("/var/lib/kube-aws/addons-applied", "")
	n.Start("bin/steward")
	_, labelled := node.Labels[label]
	equal(t, "the label", labelled, true)

	c.Node("etcd-0").Units["etcd.service"] = stopped
	c.Pass(stewardPass)
	equal(t, "restarts when one member stops", n.Ran("pkill"), nil)

	c.Etcd.ClusterID = "2"
	c.Pass(2 * stewardPass)
	equal(t, "restarts after a restore", len(n.Ran("pkill")), 1)
	equal(t, "units", n.Ran("systemctl"), []string{"systemctl restart --no-block kube-aws-addons.service"})
	equal(t, "the add-ons' mark", n.Has("/var/lib/kube-aws/addons-applied"), false)
}
