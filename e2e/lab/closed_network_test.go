//go:build lab && linux

package lab_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"kube-aws/e2e/lab/internal/lab"
	"kube-aws/e2e/lab/internal/lab/machine"
	"kube-aws/e2e/lab/internal/lab/parts"
	"kube-aws/stack/condition"
)

// The images keep their publishers' names, so each one, pause included, must come by way of the mirror.
const closedSettings = `httpProxy: {url: "` + lab.ProxyURL + `"}
etcd: {count: 1}
images: {mirror: null}
registries:
  default: {mirrors: ["https://` + lab.PrivateRegistry + `/v2/project"]}
  "` + lab.PrivateRegistry + `": {login: true, ca: %q}
`

func TestClosedNetwork(t *testing.T) {
	long(t)
	const first, second = `it's "$1" \ and é`, "the second password"
	settings := small.settings()
	settings.Kubernetes = parts.OldKubernetes
	c := folder(t, settings)
	c.Settings.More["alerts"] = alertsTo(oncall)
	requests := c.CloseNetwork()
	var revoked atomic.Bool
	c.Settings.More["closed"] = fmt.Sprintf(closedSettings,
		c.ServePrivateRegistry(func(username, password string) bool {
			return username == "nodes" && (password == second || password == first && !revoked.Load())
		}))
	storeLogin := func(password string) {
		t.Helper()
		c.Write("password", password+"\n")
		if output, code := c.TryWords("sh", "-c",
			"kube-aws credentials registry-login "+lab.PrivateRegistry+" --username nodes <password"); code != 0 {
			t.Fatal(output)
		}
	}
	c.Run("kube-aws render credentials --generate-ca")
	storeLogin(first)
	up(c)
	expectReadySystemPods(c)

	t.Log("nodes have no other way out, and the password is in no log")
	worker := c.Nodes("pool")[0]
	c.On(worker, "! curl --silent --noproxy '*' --max-time 2 --insecure https://"+lab.Registry)
	if journal := c.On(worker, "journalctl --output cat"); strings.Contains(journal, "and é") {
		t.Error("the journal has the password")
	}
	expectContains(c, c.On(worker, "stat --format %a /etc/containerd/config.toml"), "600")
	expectContains(c, c.Run("kubectl logs deployment/app"), "started")

	t.Log("the cluster upgrades")
	c.Settings.Kubernetes = ""
	start := time.Now()
	expectGroups(c, launchedBy(c, c.Update), "controller", "pool-general")
	t.Logf("the upgrade took %s", time.Since(start).Round(time.Second))
	expectOnlyReadyNodes(c)
	expectContains(c, c.Run("kubectl get --raw /version"), parts.NewKubernetes)

	if !testing.Short() {
		t.Log("a new password reaches new nodes, and etcd stays")
		storeLogin(second)
		revoked.Store(true)
		expectGroups(c, launchedBy(c, func() { c.Run("kube-aws update credentials --yes") }),
			"controller", "pool-general")
		expectOnlyReadyNodes(c)
	}

	t.Log("the measures reached CloudWatch through the proxy")
	expectNoAlarm(c, time.Time{}, condition.WorkUnfinished)

	log := requests()
	expectContains(c, log, "CONNECT "+lab.Registry, "CONNECT "+lab.PrivateRegistry, "POST http://")
	for line := range strings.Lines(log) {
		_, request, found := strings.Cut(line, "Request (file descriptor")
		if found && !strings.Contains(request, machine.Gateway+":") {
			t.Fatalf("this should have stayed in the cluster: %s", line)
		}
	}
}
