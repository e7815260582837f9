//go:build linux

package nodes_test

import (
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"kube-aws/e2e/nodes/internal/rig"
)

const ownLabel = "labels: {app.kubernetes.io/managed-by: kube-aws}"

func configMap(name, more string) string {
	return "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + ", " + more + "}\n"
}

// addOns is a cluster whose controllers have a fake kubectl.
type addOns struct {
	*rig.Cluster
	*rig.Applied
	t           *testing.T
	controllers []*rig.Node
}

func withAddOns(t *testing.T, options rig.Options) addOns {
	t.Parallel()
	a := addOns{Cluster: rig.New(t, options), t: t}
	for _, instance := range a.Instances("controller") {
		n := a.NodeOf(instance)
		n.Join()
		a.controllers = append(a.controllers, n)
	}
	a.Applied = a.FakeKubectl(a.controllers...)
	return a
}

// render sets the user's one manifest, or removes it if the text is empty, and renders the stack.
func (a addOns) render(manifest string) {
	a.t.Helper()
	a.WriteInput("overrides/manifests/team.yaml", manifest)
	_, err := a.Ask("render stack")
	check(a.t, err)
}

// update renders the manifest and starts the stack's update. The controllers see it once the clock moves.
func (a addOns) update(manifest string) {
	a.t.Helper()
	a.render(manifest)
	a.StartAddonsUpdate()
}

func (a addOns) expectStatus(want string) {
	a.t.Helper()
	a.Until("the end of the update", func() bool {
		return !strings.HasSuffix(a.AWS.StackStatus(rig.Stack), "_IN_PROGRESS")
	})
	equal(a.t, "the stack", a.AWS.StackStatus(rig.Stack), want)
}

// names lists the objects of a kind that are not kube-aws's own.
func (a addOns) names(kind string) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(a.Objects)) {
		if object := a.Objects[key]; object.Kind == kind && object.Metadata.Labels == nil {
			names = append(names, object.Metadata.Name)
		}
	}
	return names
}

func (a addOns) put(manifest string) {
	a.t.Helper()
	_, err := a.Put(manifest)
	check(a.t, err)
}

func TestTheFirstRecordTakesOnlyLabelledObjectsForOurs(t *testing.T) {
	a := withAddOns(t, rig.Options{})
	n := a.controllers[0]
	a.put(configMap("retired", ownLabel) + configMap("unmarked", "") +
		"---\napiVersion: v1\nkind: Secret\nmetadata: {name: bootstrap-token-dropped, " + ownLabel + "}")
	n.Write("/etc/kubernetes/addons/local.yaml", configMap("local", ""))
	n.Throttle("DescribeStackResource", 2)
	a.update(configMap("first", ""))
	n.Run("bin/apply-addons", 0, "applied the add-ons")
	n.Start("bin/follow-addons")
	a.expectStatus("UPDATE_COMPLETE")
	a.settle()

	tokenID, _, _ := strings.Cut(n.Read("/etc/kubernetes/pki/bootstrap-tokens"), ".")
	for key, want := range map[string]bool{
		"Deployment coredns":                true,
		"ConfigMap kubelet-ca":              true,
		"Secret bootstrap-token-" + tokenID: true,
		"ConfigMap local":                   true,
		"ConfigMap unmarked":                true,
		"ConfigMap retired":                 false,
		"Secret bootstrap-token-dropped":    false,
	} {
		equal(t, key, a.Objects[key] != nil, want)
	}
	equal(t, "the mark", n.Has("/var/lib/kube-aws/addons-applied"), true)
}

func TestControllersTakeTurnsAndDeleteWhatLeaves(t *testing.T) {
	a := withAddOns(t, rig.Options{Controller: "count: 2"})
	for _, n := range a.controllers {
		n.Start("bin/follow-addons")
	}
	const namespace = "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: team}\n"
	a.Record.Data["holder"] = "i-gone/follow-addons"
	a.Record.Data["until"] = strconv.FormatInt(a.Now().Add(time.Hour).Unix(), 10)
	a.update(namespace + configMap("gone", "") + configMap("kept", `annotations: {kube-aws/keep: "true"}`) +
		configMap("moved", "namespace: a"))
	a.Jump(time.Minute)
	equal(t, "objects while it is another controller's turn", a.names("ConfigMap"), nil)
	a.Jump(time.Hour)
	a.expectStatus("UPDATE_COMPLETE")
	equal(t, "objects", a.names("ConfigMap"), []string{"gone", "kept", "moved"})

	// The fake has no namespaces, so "moved" acts like a cluster-wide object whose manifest names a namespace.
	a.deploy(configMap("moved", "namespace: b"))
	equal(t, "objects", append(a.names("ConfigMap"), a.names("Namespace")...),
		[]string{"kept", "moved", "a", "b", "team"})
	applies := strings.Join(append(a.controllers[0].Ran("kubectl apply"), a.controllers[1].Ran("kubectl apply")...), "")
	equal(t, "applications", strings.Count(applies, "--recursive"), 3)
}

func TestTheLockOutlastsTwoSlowApplies(t *testing.T) {
	a := withAddOns(t, withPodRoles)
	a.Kubernetes.Version = withPodRoles.Version
	n := a.controllers[0]
	// Each apply ends just within its limit of 150 s.
	n.WriteProgram("/opt/bin/kubectl", "#!/bin/bash\n[[ $1 != apply ]] || sleep 145\nrig_call kubectl \"$@\"\n")
	following := n.Start("bin/follow-addons")
	a.Pass(290 * time.Second)
	equal(t, "finished applies", len(n.Ran("kubectl apply")), 1)
	until, err := strconv.ParseInt(a.Record.Data["until"], 10, 64)
	check(t, err)
	equal(t, "the lock is held near the end of the second apply", until > a.Now().Unix(), true)

	a.Pass(5 * time.Second)
	following.Said("applied the add-ons")
}

func TestABrokenManifestIsNamedAndUndone(t *testing.T) {
	a := withAddOns(t, rig.Options{})
	n := a.controllers[0]
	a.put(configMap("adopted", ""))
	n.Start("bin/follow-addons")
	a.update(configMap("earlier", ""))
	a.expectStatus("UPDATE_COMPLETE")

	a.Refusals["broken"] = `The ConfigMap "broken" is invalid`
	a.render(configMap("adopted", "") + configMap("brought", "") + configMap("broken", ""))
	updating := a.Background("update stack --yes")
	a.Await("the update", func() bool { return a.AWS.StackStatus(rig.Stack) == "UPDATE_IN_PROGRESS" })
	a.expectStatus("UPDATE_ROLLBACK_COMPLETE")
	equal(t, "deletions after a failed apply", a.Objects["ConfigMap earlier"] != nil, true)
	equal(t, "the report", n.Object("logs/addons/"+n.Objects("logs/addons")[0]),
		n.ID+"\noverrides/manifests/team.yaml: The ConfigMap \"broken\" is invalid\n")
	a.settle()
	equal(t, "objects", a.names("ConfigMap"), []string{"adopted", "earlier"})

	output, _ := updating()
	contains(t, "the command's output", output,
		`add-ons: overrides/manifests/team.yaml: The ConfigMap "broken" is invalid`)
}

func TestErrorsAboutASecretQuoteNoValue(t *testing.T) {
	a := withAddOns(t, rig.Options{})
	n := a.controllers[0]
	following := n.Start("bin/follow-addons")
	_, token, _ := strings.Cut(strings.TrimSpace(n.Read("/etc/kubernetes/pki/bootstrap-tokens")), ".")
	a.Refusals["db"] = `The Secret "db" is invalid: hunter1 aHVudGVyMQ== hunter2 "hunter\"3" ` + token + "\n" +
		".stringData.pin: expected string, got &value.valueUnstructured{Value:83}"
	a.update("apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata: {encoded: aHVudGVyMg==}\n" +
		`stringData: {plain: hunter1, lines: "a\nhunter\"3", pin: "0123"}`)
	a.expectStatus("UPDATE_ROLLBACK_COMPLETE")
	const want = `The Secret "db" is invalid: *** *** *** "***" ***` + "\n.stringData.pin: expected string, got ***\n"
	contains(t, "the report", n.Object("logs/addons/"+n.Objects("logs/addons")[0]), want)
	contains(t, "the journal", following.Output(), want)
	equal(t, "a value in the journal", strings.Contains(following.Output(), "hunter"), false)
}

func TestAControllerThatBootsDuringARollbackAppliesNothingThatFailed(t *testing.T) {
	a := withAddOns(t, rig.Options{Controller: "count: 2"})
	follower, booting := a.controllers[0].Start("bin/follow-addons"), a.controllers[1]
	a.update(configMap("earlier", ""))
	a.expectStatus("UPDATE_COMPLETE")

	a.Refusals["broken"] = `The ConfigMap "broken" is invalid`
	a.update(configMap("brought", "") + configMap("broken", ""))
	a.Until("the first attempt", func() bool { return a.Objects["ConfigMap brought"] != nil })
	release := a.AWS.Hold("Addons")
	a.Until("the rollback", func() bool { return a.AWS.StackStatus(rig.Stack) == "UPDATE_ROLLBACK_IN_PROGRESS" })
	follower.Kill()
	a.Jump(time.Hour)
	booting.Run("bin/apply-addons", 0)
	equal(t, "the new controller's attempts at the broken manifest",
		strings.Contains(strings.Join(booting.Ran("kubectl apply"), ""), "--recursive"), false)

	booting.Start("bin/follow-addons")
	release()
	a.expectStatus("UPDATE_ROLLBACK_COMPLETE")
	a.settle()
	equal(t, "objects", a.names("ConfigMap"), []string{"earlier"})
}

func TestNoAddOnRunsAheadOfAnAPIServer(t *testing.T) {
	a := withAddOns(t, rig.Options{})
	n, old := a.controllers[0], a.Kubernetes.Register("i-old", "controller")
	old.Status.NodeInfo.KubeletVersion = "v1.33.9"
	n.Run("bin/apply-addons", 0, "until every controller runs "+rig.KubernetesVersion)
	n.Start("bin/follow-addons")
	equal(t, "add-ons beside an older controller", a.Objects["Deployment coredns"], nil)

	old.Spec.Unschedulable, a.Kubernetes.Version = true, "v1.33.9"
	a.Jump(time.Minute)
	equal(t, "add-ons from an older controller", a.Objects["Deployment coredns"], nil)

	a.Kubernetes.Version = rig.KubernetesVersion
	a.Jump(time.Minute)
	equal(t, "add-ons once the older one is leaving", a.Objects["Deployment coredns"] != nil, true)
}

func TestANewControllerFailsOnlyOnAddOnsThatTheStackHasNotAccepted(t *testing.T) {
	for booting, want := range map[string]int{"controller": 1, "": 0} {
		t.Run("booting "+booting, func(t *testing.T) {
			a := withAddOns(t, rig.Options{Booting: booting})
			a.Refusals["kube-dns"] = "failed calling webhook"
			applying := a.controllers[0].Start("bin/apply-addons")
			a.Jump(3 * time.Minute)
			applying.Wait(want, "failed calling webhook")
			equal(t, "a report",
				strings.Contains(applying.Output(), "rendered/addons/coredns.yaml: failed calling webhook"), want == 1)
		})
	}
}

func TestARestoredClusterGetsTodaysAddOnsAndLosesNone(t *testing.T) {
	a := withAddOns(t, rig.Options{})
	a.controllers[0].Start("bin/follow-addons")
	a.update(configMap("old", ""))
	a.expectStatus("UPDATE_COMPLETE")
	objects, record := maps.Clone(a.Objects), a.Record
	a.update(configMap("new", ""))
	a.expectStatus("UPDATE_COMPLETE")
	a.Jump(time.Minute)

	a.Objects, a.Record, a.Etcd.ClusterID = objects, record, "2"
	a.settle()
	equal(t, "objects", a.names("ConfigMap"), []string{"new", "old"})
}

func TestWithoutKubeProxyANewClusterDoesNotWaitForItsNetwork(t *testing.T) {
	t.Parallel()
	c := rig.New(t, rig.Options{Booting: "pool-general"})
	n := c.Node("pool-general")
	n.Write("/etc/kube-aws/local.env", "NETWORK_PLUGIN=none\n")
	n.Join().SetReady(false)
	c.Kubernetes.Fail = func(r *http.Request) bool { return r.URL.Path == "/version" }
	n.Run("health.d/50-node", 1, "route Services")
	check(t, os.Remove(n.Path("/etc/kubernetes/manifests/kube-proxy.yaml")))
	n.Run("health.d/50-node", 0)
}

func TestAddOnsThatFailAtRestAreReportedUntilTheyApply(t *testing.T) {
	a := withAddOns(t, rig.Options{})
	const problem = "keep failing to apply"
	a.Refusals["kube-dns"] = "failed calling webhook"
	a.controllers[0].Start("bin/follow-addons")
	status, err := a.Ask("status")
	check(t, err)
	equal(t, "a problem at the first failure", strings.Contains(status, problem), false)

	a.Jump(3 * time.Minute)
	status, err = a.Ask("status")
	check(t, err)
	contains(t, "the status", status, problem)

	clear(a.Refusals)
	a.settle()
	status, err = a.Ask("status")
	check(t, err)
	equal(t, "a problem once they apply", strings.Contains(status, problem), false)
}
