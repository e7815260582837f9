//go:build lab && linux

package lab_test

import (
	_ "embed"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"kube-aws/e2e/lab/internal/lab"
)

var (
	//go:embed testdata/store.yaml
	storeManifest string
	//go:embed testdata/policy.yaml
	policyManifest string
)

// eventuallyPrints waits until a command succeeds and prints a text.
func eventuallyPrints(c *lab.Cluster, want, format string, values ...any) {
	c.T.Helper()
	c.Eventually(4*time.Minute, func() error {
		if output, code := c.Try(format, values...); code != 0 || !strings.Contains(output, want) {
			time.Sleep(2 * time.Second)
			return fmt.Errorf("%s: want %q, got exit code %d and:\n%s",
				fmt.Sprintf(format, values...), want, code, output)
		}
		return nil
	})
}

// The optional add-ons run on a cluster of their own, so that their pods do not slow the other stories down.
func TestOptionalAddOns(t *testing.T) {
	long(t)
	settings := small.settings()
	settings.More["add-ons"] = `
etcd: {count: 1, subnets: [{name: private-a}]}
kubernetes: {networking: {networkPolicy: true}}
addons: {ebsCsiDriver: {enabled: true}, metricsServer: {enabled: true}}`
	// A volume stays in its zone, so its node's successor must start there.
	const oneZone = "subnets: [{name: private-a}]"
	settings.Pools["general"] = lab.Pool{Count: 1, More: oneZone}
	c := create(t, unshared, settings)
	c.Write("store.yaml", strings.Replace(storeManifest, "APP_IMAGE", lab.AppImage, 1))
	c.Run("kubectl apply --filename store.yaml")

	t.Log("kube-network-policies blocks what a policy does not allow")
	worker := c.Nodes("pool")[0]
	expectPolicyToBlock(c, worker)

	t.Log("metrics-server answers kubectl top")
	eventuallyPrints(c, "Mi", "kubectl top node %s", worker.ID)
	eventuallyPrints(c, "app-", "kubectl top pods")

	t.Log("a StatefulSet's data follows it through a roll")
	eventuallyPrints(c, worker.ID, "kubectl exec store-0 -- cat /data/nodes")
	c.Settings.Pools["general"] = lab.Pool{Count: 1, More: oneZone + "\nnodeLabels: {rolled: again}"}
	successor := launchedBy(c, c.Update)[0]
	eventuallyPrints(c, worker.ID+"\n"+successor.ID, "kubectl exec store-0 -- cat /data/nodes")
	expectReadySystemPods(c)
	for _, call := range c.AWS.Calls() {
		// the driver rehearses that call with other tags
		if call.Error == "UnauthorizedOperation" && call.Action != "CreateVolume" {
			t.Errorf("%s may not call %s", call.Caller, call.Action)
		}
	}
}

const askAppFrom = "kubectl exec %s -- timeout 5 wget -q -O - http://app.default.svc.cluster.local"

// expectPolicyToBlock asks the app from two pods on a worker, of which a policy admits one.
func expectPolicyToBlock(c *lab.Cluster, worker lab.Node) {
	c.T.Helper()
	runPodOn(c, worker, "friend")
	runPodOn(c, worker, "stranger")
	for _, node := range c.Nodes("pool") {
		feedPolicyQueue(c, node)
	}
	eventuallyPrints(c, "app-", askAppFrom, "stranger")
	c.Write("policy.yaml", policyManifest)
	c.Run("kubectl apply --filename policy.yaml")
	c.Eventually(time.Minute, func() error {
		if output, code := c.Try(askAppFrom, "stranger"); code != 128+int(syscall.SIGTERM) {
			return fmt.Errorf("the stranger got %q", output)
		}
		return nil
	})
	eventuallyPrints(c, "app-", askAppFrom, "friend")
	c.Run("kubectl delete --wait=false networkpolicy/app pod/friend pod/stranger")
}

// feedPolicyQueue does, where the kernel's nftables cannot queue packets, what the add-on's own rules do elsewhere.
func feedPolicyQueue(c *lab.Cluster, node lab.Node) {
	c.T.Helper()
	c.On(node, `nft --check 'table ip probe { chain probe { queue to 100; }; }' ||
		iptables --table mangle --append POSTROUTING --protocol tcp --syn --dport 8080 \
			--jump NFQUEUE --queue-num 100 --queue-bypass`)
}
