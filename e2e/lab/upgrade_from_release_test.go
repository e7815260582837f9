//go:build lab && linux

package lab_test

import (
	"maps"
	"os/exec"
	"testing"

	"kube-aws/e2e/lab/internal/lab"
	"kube-aws/e2e/lab/internal/lab/parts"
)

func TestClusterOfTheLastRelease(t *testing.T) {
	if _, err := exec.LookPath(lab.ReleasedProgram); err != nil {
		t.Skip("this clone lacks the released commit")
	}
	settings := small.settings()
	settings.Program, settings.Kubernetes = lab.ReleasedProgram, parts.OldKubernetes
	settings.More["etcd"] = "etcd: {version: " + parts.Etcd + "}"
	c := folder(t, settings)
	c.Run("%s render credentials --generate-ca", lab.ReleasedProgram)
	up(c)
	c.Run("kubectl create secret generic before-snapshot --from-literal key=precious")
	snapshot, members := takeSnapshot(c), memberIDs(c)
	c.Run("kubectl delete secret before-snapshot")

	c.Settings.Program = "kube-aws"
	c.Render()
	plan, _ := c.Try("kube-aws diff")
	expectContains(c, plan, "kube-aws's own files")
	var launched []lab.Node
	seen := underTraffic(c, func() {
		launched = launchedBy(c, c.Update)
		expectOnlyReadyNodes(c)
	})
	t.Log(bootTimes(launched))
	if len(launched) == 0 || len(seen.writes.failures) > 0 {
		t.Errorf("want a roll in which no write fails; %d nodes were launched", len(launched))
	}
	if after := memberIDs(c); !maps.Equal(members, after) {
		t.Errorf("the members were %v and are %v", members, after)
	}

	c.Run("kube-aws etcd restore --yes %s", snapshot)
	expectEtcdToBeHealthy(c)
	eventuallyPrints(c, "precious", "kubectl get secret before-snapshot --template {{.data.key|base64decode}}")
	expectOnlyReadyNodes(c)
	expectAppToServe(c)
}
