//go:build lab && linux

package lab_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"kube-aws/e2e/lab/internal/lab"
	"kube-aws/e2e/lab/internal/lab/parts"
	"kube-aws/stack/condition"
)

// createOlder makes init's cluster, one minor version back.
func createOlder(t *testing.T) *lab.Cluster {
	settings := standard.settings()
	settings.Kubernetes = parts.OldKubernetes
	return create(t, standard, settings)
}

func TestCreate(t *testing.T) {
	c := createOlder(t)
	defer expectNoAlarm(c, time.Time{})
	if len(c.Nodes("etcd")) != 3 || len(c.Nodes("controller")) != 2 || len(c.Nodes("pool")) != workers {
		t.Fatalf("the instances are %v", c.History())
	}
	expectReadySystemPods(c)
	expectContains(c, c.Run("kubectl get nodes --label-columns topology.kubernetes.io/zone"), "us-west-2a",
		"us-west-2b", "us-west-2c")
	expectContains(c, c.Run("kubectl logs deployment/app"), "started")

	// The app never runs on a controller, so this crosses nodes: by CoreDNS, a Service and the pod network.
	runPodOn(c, c.Nodes("controller")[0], "client")
	expectContains(c, c.Run("kubectl exec client -- wget -q -O - http://app.default.svc.cluster.local"), "app-")
	c.Run("kubectl delete pod client --wait=false")
}

func TestUpgrade(t *testing.T) {
	if current.size != standard || current.Settings.Kubernetes != parts.OldKubernetes {
		createOlder(t)
	}
	c := use(t)
	// The update is unfinished in the moment between its two stages.
	defer expectNoAlarm(c, time.Now(), condition.WorkUnfinished)
	c.Settings.Kubernetes = "" // back to what init wrote
	c.Settings.RealBalancers = true
	var launched []lab.Node
	underTraffic(c, func() {
		start := time.Now()
		launched = launchedBy(c, c.Update)
		t.Logf("the upgrade took %s; %s", time.Since(start).Round(time.Second), bootTimes(launched))
		expectOnlyReadyNodes(c)
	})

	expectGroups(c, launched, "controller", "controller", "pool-general", "pool-general", "pool-general")
	if launched[2].Launched.Before(launched[1].Signalled) {
		t.Error("a worker was launched before the last controller was healthy")
	}
	nodes, err := c.API().List("/api/v1/nodes")
	c.Check(err)
	for _, node := range nodes {
		if version := node.Status.NodeInfo.KubeletVersion; !strings.HasPrefix(version, parts.NewKubernetes) {
			t.Errorf("%s runs kubelet %s", node.Metadata.Name, version)
		}
		expectContains(c, node.Status.NodeInfo.ContainerRuntimeVersion, "containerd://"+parts.Containerd[1:])
	}
	expectContains(c, c.Run("kubectl get --raw /version"), parts.NewKubernetes)

	// Deployed now, since a later story's rollback would bring the long delay back.
	c.Settings.RealBalancers = false
	expectGroups(c, launchedBy(c, c.Update))
}

func TestEveryAddOnPassesStrictValidation(t *testing.T) {
	c := running(t, standard)
	c.Write("everything/cluster.yaml", fmt.Sprintf(`
clusterName: everything
region: us-west-2
amiId: ami-0123456789abcdef0
kubernetesVersion: %s
kubernetes:
  networking: {networkPolicy: true}
addons:
  ebsCsiDriver: {enabled: true}
  metricsServer: {enabled: true}
  clusterAutoscaler: {enabled: true}
worker:
  nodePools:
    - name: scaled
      autoScalingGroup: {minSize: 1, maxSize: 3}
      autoscaling:
        clusterAutoscaler: {enabled: true}
`, parts.NewKubernetes))
	defer func() { c.Check(os.RemoveAll(c.Path("everything"))) }()
	c.Run("kube-aws render stack --dir everything")
	output := c.Run("kubectl apply --server-side --force-conflicts --dry-run=server --validate=strict "+
		"--warnings-as-errors --recursive --filename %s",
		"everything/rendered/addons")
	expectContains(c, output, "coredns", "flannel", "cloud-controller-manager", "network-policies", "ebs",
		"metrics-server", "cluster-autoscaler")
}

func expectContains(c *lab.Cluster, text string, wanted ...string) {
	c.T.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			c.T.Fatalf("%q is missing from:\n%s", want, text)
		}
	}
}
