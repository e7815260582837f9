//go:build linux

package nodes_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"kube-aws/e2e/nodes/internal/rig"
)

const (
	catchAll = `---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: engine}
webhooks:
  - name: all.example.com
    clientConfig: {service: {namespace: engine, name: server}, caBundle: Q0VSVA==}
    rules: [{apiGroups: ["*"]}]
---
apiVersion: v1
kind: Service
metadata: {name: server, namespace: engine}
`
	issuer      = "---\napiVersion: example.com/v1\nkind: Issuer\nmetadata: {name: own, namespace: shop}\n"
	unplacedPod = `[{"metadata": {"name": "server-x", "namespace": "engine"}, "status": {"phase": "Pending",
		"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no node"}]}}]`
	noAnswer = "failed calling webhook"
)

func TestANewClusterWaitsAfterItsPoolsForWhatNeedsAWebhook(t *testing.T) {
	a := withAddOns(t, rig.Options{Manifest: issuer + catchAll})
	n := a.controllers[0]
	a.Refusals["own"], a.Pods[""] = noAnswer, fromJSON[[]*rig.Object](t, unplacedPod)
	a.Pods[""] = slices.Repeat(a.Pods[""], 1000) // more than a pipe holds
	n.Run("bin/apply-addons", 0, "leaving what needs a running pod")
	equal(t, "the order", a.history(webhookKind, "Deployment coredns"), "+"+webhookKind+" engine, +Deployment coredns")
	contains(t, "the webhook's condition", a.hooksOf("engine")[0].Conditions[0]["expression"], `in ["default", "shop"]`)

	n.Start("bin/follow-addons")
	a.Until("a worker", func() bool { return len(a.Instances("pool-general")) > 0 })
	a.AwaitWaits(2)
	a.Jump(time.Minute)
	a.Jump(10 * time.Minute)
	equal(t, "the stack while an image is pulled", a.AWS.StackStatus(rig.Stack), "CREATE_IN_PROGRESS")

	clear(a.Pods)
	clear(a.Refusals)
	a.Jump(time.Minute)
	equal(t, "the stack while the webhook is narrowed", a.AWS.StackStatus(rig.Stack), "CREATE_IN_PROGRESS")
	a.Served = []string{"server"}
	a.expectStatus("CREATE_COMPLETE")
	equal(t, "the issuer", a.names("Issuer"), []string{"own"})
	equal(t, "the webhook's conditions", a.hooksOf("engine")[0].Conditions, nil)
}

func TestWhatStillFailsAfterThePoolsRollsTheUpdateBack(t *testing.T) {
	a, script := following(t, app("one"))
	a.Refusals["own"], a.Pods[""] = noAnswer, fromJSON[[]*rig.Object](t, unplacedPod)
	a.update(app("two") + issuer)
	a.Until("the first answer", func() bool { return strings.Contains(script.Output(), "waits for the pools") })
	a.AwaitWaits(3)
	a.Jump(time.Minute)
	a.Jump(15 * time.Minute)
	a.expectStatus("UPDATE_ROLLBACK_COMPLETE")
	contains(t, "the report", a.report(), "overrides/manifests/team.yaml: "+noAnswer+
		"\nmeanwhile, the pod engine/server-x does not run: no node")
	a.settle()
	equal(t, "the app", a.Objects["ConfigMap app"].Data["version"], any("one"))
}

func TestAClusterWithoutWorkersComesUpAndSaysWhatWaits(t *testing.T) {
	chart := app("one") + hookJob("setup", "pre-install") + webhook("check", "issuers") +
		manifestOf("apiextensions.k8s.io/v1", "CustomResourceDefinition", "issuers", "")
	a := withAddOns(t, rig.Options{Pool: "count: 0", Manifest: chart})
	a.Pods[""] = fromJSON[[]*rig.Object](t, unplacedPod)
	a.controllers[0].Start("bin/follow-addons")
	a.expectStatus("CREATE_COMPLETE")
	equal(t, "the order", a.history("check", "issuers", "Job", " app"),
		"+"+webhookKind+" check, +CustomResourceDefinition issuers, +Job setup")
	const problem = "cannot finish applying overrides/manifests/team.yaml until it has one"
	contains(t, "the status", a.status(), problem)

	clear(a.Pods)
	a.end("setup", "Complete")
	a.settle()
	equal(t, "objects", a.names("ConfigMap"), []string{"app"})
	equal(t, "a problem once the hook has run", strings.Contains(a.status(), problem), false)
}
