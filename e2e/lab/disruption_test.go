//go:build lab && linux

package lab_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"kube-aws/e2e/lab/internal/lab"
)

// awaitSignal waits for the next node to be launched, and to signal.
func awaitSignal(c *lab.Cluster, launchedBefore int, want string) lab.Node {
	c.T.Helper()
	var node lab.Node
	c.Eventually(5*time.Minute, func() error {
		history := c.History()
		if len(history) == launchedBefore {
			return errors.New("no node was launched")
		}
		node = history[launchedBefore]
		if instance, _ := c.AWS.Instance(node.ID); instance.Signal != want {
			return fmt.Errorf("%s has signalled %q, want %s", node.ID, instance.Signal, want)
		}
		return nil
	})
	return node
}

// replace ends a node without warning, and waits until its successor calls itself healthy.
func replace(c *lab.Cluster, node lab.Node) {
	c.T.Helper()
	before := len(c.History())
	c.AWS.Kill(node.ID)
	awaitSignal(c, before, "SUCCESS")
}

func TestSpotNoticeDrains(t *testing.T) {
	long(t)
	c := running(t, standard)
	worker := c.Nodes("pool")[0]
	underTraffic(c, func() {
		expectDrained := witnessDrain(c, worker)
		c.AWS.SpotNotice(worker.ID)
		expectDrained(worker)
		c.Eventually(100*time.Second, func() error {
			_, err := worker.Shell(t.Context(), "journalctl --unit kube-aws-drain | grep ': drained$'")
			return err
		})
		replace(c, worker)
		expectOnlyReadyNodes(c)
	})
}

func TestEveryRoleSurvivesReboot(t *testing.T) {
	long(t)
	c := running(t, standard)
	const powerCut = 0
	for i, grace := range []time.Duration{time.Minute, powerCut} {
		member, nodes := c.Nodes("etcd")[i], []lab.Node{c.Nodes("controller")[i], c.Nodes("pool")[i]}
		for _, node := range append(nodes, member) {
			c.Check(node.Stop(grace))
			c.Check(node.Boot())
		}
		expectEtcdToBeHealthy(c)
		for _, node := range nodes {
			expectToBeBack(c, node)
		}
		expectOnlyReadyNodes(c)
		expectAppToServe(c)
	}
}

func TestWorkerLaunchedOutsideAnUpdate(t *testing.T) {
	long(t)
	c := running(t, standard)
	c.Mirror.Corrupt("kubelet")
	defer c.Mirror.Corrupt("")
	before := len(c.History())
	c.Check(c.AWS.SetDesiredCapacity("PoolGeneralGroup", workers+1))

	t.Log("a corrupted download is never run")
	node := awaitSignal(c, before, "FAILURE")
	expectContains(c, c.On(node, "journalctl --unit kube-aws-download"), "checksum mismatch")
	if found := c.On(node, "find /opt /var/lib/kube-aws -name 'kubelet*'; pgrep --exact kubelet || true"); found != "" {
		t.Errorf("the corrupted kubelet is there: %s", found)
	}

	t.Log("with a sound mirror, the next worker joins")
	c.Mirror.Corrupt("")
	replace(c, node)
	expectOnlyReadyNodes(c)
	expectAppToServe(c)

	c.Check(c.AWS.SetDesiredCapacity("PoolGeneralGroup", workers))
	c.AWS.Settle()
	expectOnlyReadyNodes(c)
}

// expectToBeBack waits until a node that has rebooted is healthy, and its Node says so.
func expectToBeBack(c *lab.Cluster, node lab.Node) {
	c.T.Helper()
	c.Eventually(5*time.Minute, func() error {
		bootID, err := node.Shell(c.T.Context(),
			`for check in /opt/kube-aws/health.d/*; do "$check"; done; cat /proc/sys/kernel/random/boot_id`)
		var object lab.Object
		err = errors.Join(err, c.API().Call(http.MethodGet, "/api/v1/nodes/"+node.ID, "", &object))
		if err != nil || object.Status.NodeInfo.BootID != bootID {
			return errors.Join(err, fmt.Errorf("%s has not come back: %s", node.Group, bootID))
		}
		return nil
	})
}
