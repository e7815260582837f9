//go:build linux

package nodes_test

import (
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"kube-aws/e2e/nodes/internal/rig"
)

func dnsZone(text string) string {
	return configMap("coredns-custom", "namespace: kube-system") + "data: {corp.server: " + text + "}\n"
}

func ownNetwork(name, setting string) string {
	return configMap("cni", "namespace: net") + "data: {setting: " + setting + "}\n" +
		manifestOf("apps/v1", "DaemonSet", name+", namespace: net", `spec:
  selector: {matchLabels: {app: cni}}
  template:
    spec:
      containers: [{envFrom: [{configMapRef: {name: cni}}]}]
      volumes: [{hostPath: {path: /etc/cni/net.d}}]
`)
}

// startPod gives a workload of two pods a new one that is not ready, with those fields in its container's status.
// An older pod is crashing, which must not matter.
func (a addOns) startPod(workload, selector, container string) {
	a.t.Helper()
	a.Objects[workload].Status = map[string]any{"replicas": 2, "updatedReplicas": 1, "availableReplicas": 1}
	pod := func(name, container string, age time.Duration) *rig.Object {
		pod := &rig.Object{Metadata: rig.ObjectMeta{Name: name, Created: a.Now().Add(-age)}}
		check(a.t, yaml.Unmarshal([]byte("containerStatuses: [{ready: false, "+container+"}]"), &pod.Status))
		return pod
	}
	a.Pods[selector] = []*rig.Object{pod("new", container, 0), pod("old", crashing, time.Hour)}
}

const crashing = `restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}},
  lastState: {terminated: {message: "old\nstarting\nUnknown directive 'nope'\n2 CPUs\n"}}`

func TestPodsRestartOnlyWhenTheirConfigurationChanges(t *testing.T) {
	a, _ := following(t, ownNetwork("cni", "a"))
	restarts := func() (counts []int) {
		for _, key := range []string{"Deployment coredns", "DaemonSet flannel", "DaemonSet cni"} {
			counts = append(counts, a.Objects[key].Restarts)
		}
		return counts
	}
	equal(t, "restarts of new workloads", restarts(), []int{0, 0, 0})
	a.deploy(ownNetwork("cni", "b") + configMap("other", ""))
	equal(t, "restarts for the network's ConfigMap", restarts(), []int{0, 0, 1})
	a.deploy(ownNetwork("cni", "b") + dnsZone("corp"))
	equal(t, "restarts for a new zone", restarts(), []int{1, 0, 1})
	a.deploy(ownNetwork("cni", "b"))
	equal(t, "restarts for its deletion", restarts(), []int{2, 0, 1})

	a.put(dnsZone("by-hand"))
	a.Jump(time.Minute)
	a.Jump(time.Minute)
	equal(t, "restarts for a zone from another tool", restarts(), []int{3, 0, 1})
}

func TestAConfigurationWhosePodsDoNotGetReadyRollsBack(t *testing.T) {
	for name, c := range map[string]struct {
		container, why string
		after          time.Duration
	}{
		"crashing":    {crashing, "CrashLoopBackOff: starting | Unknown directive 'nope' | 2 CPUs", 0},
		"never ready": {"restartCount: 0, state: {running: {}}", "it is not ready", 3 * time.Minute},
		"never made": {
			"restartCount: 0, state: {waiting: {reason: ContainerCreating}}", "ContainerCreating", 8 * time.Minute,
		},
	} {
		t.Run(name, func(t *testing.T) {
			a, _ := following(t, configMap("earlier", ""))
			a.startPod("Deployment coredns", "k8s-app=kube-dns", c.container)
			a.update(dnsZone("nope"))
			a.Until("new pods", func() bool { return a.Objects["Deployment coredns"].Restarts == 1 })
			if c.after > 0 {
				a.Jump(c.after - time.Minute)
				equal(t, "the stack a minute early", a.AWS.StackStatus(rig.Stack), "UPDATE_IN_PROGRESS")
				a.Jump(time.Minute)
			}
			a.expectStatus("UPDATE_ROLLBACK_COMPLETE")
			n := a.controllers[0]
			equal(t, "the report", n.Object("logs/addons/"+n.Objects("logs/addons")[0]), n.ID+
				"\nrendered/addons/coredns.yaml: the pod new does not start: "+c.why+
				"\noverrides/manifests/team.yaml: that pod is configured by the ConfigMap coredns-custom\n")
			a.settle()
			equal(t, "objects", a.names("ConfigMap"), []string{"earlier"})
			equal(t, "restarts", a.Objects["Deployment coredns"].Restarts, 2)
		})
	}
}

func TestARenamedPodNetworkIsNotJudgedBesideItsOldCopy(t *testing.T) {
	a, _ := following(t, ownNetwork("old", "a"))
	a.put(ownNetwork("renamed", "a"))
	a.startPod("DaemonSet renamed", "app=cni", crashing)
	a.deploy(ownNetwork("renamed", "a"))
	equal(t, "the old copy", a.Objects["DaemonSet old"], nil)

	a.update(ownNetwork("renamed", "b"))
	a.expectStatus("UPDATE_ROLLBACK_COMPLETE")
}
