//go:build linux

package nodes_test

import (
	"net/http"
	"testing"

	"kube-aws/e2e/nodes/internal/rig"
)

func TestTheKubeletGetsTheInstancesIdentity(t *testing.T) {
	t.Parallel()
	n := rig.New(t, rig.Options{}).Node("pool-general")
	n.Fake("kubelet", rig.Prints(""))
	n.Run("bin/run-kubelet", 0)
	contains(t, "the kubelet's flags", n.Ran("kubelet")[0], "--hostname-override="+n.ID, "--provider-id=aws:///us-west-2a/"+n.ID,
		"--node-ip="+n.Instance().PrivateIP, "--config=/etc/kubernetes/kubelet.yaml")
}

func TestTheKubeletIsRestartedOnlyWhenItsNodeIsGone(t *testing.T) {
	t.Parallel()
	c := rig.New(t, rig.Options{})
	n := c.Node("pool-general")
	n.Join()
	n.Run("bin/rejoin", 0)
	delete(c.Kubernetes.Nodes, n.ID)
	c.Kubernetes.Fail = func(*http.Request) bool { return true }
	n.Run("bin/rejoin", 0)
	equal(t, "restarts", n.Ran("systemctl"), nil)

	c.Kubernetes.Fail = nil
	n.Run("bin/rejoin", 0, "not registered")
	equal(t, "restarts", n.Ran("systemctl"), []string{"systemctl restart kubelet.service"})
}
