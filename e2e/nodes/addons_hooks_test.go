//go:build linux

package nodes_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"kube-aws/e2e/nodes/internal/rig"
	"kube-aws/stack"
)

func hookJob(name, events string) string {
	return fmt.Sprintf("---\napiVersion: batch/v1\nkind: Job\nmetadata: {name: %s, annotations: {helm.sh/hook: %q}}\n"+
		"spec: {ttlSecondsAfterFinished: 0}\n", name, events)
}

func plainJob(image string) string {
	return manifestOf("batch/v1", "Job", "migrate", "spec: {template: {spec: {containers: [{image: "+image+"}]}}}\n")
}

func app(version string) string { return configMap("app", "") + "data: {version: " + version + "}\n" }

// fromJSON makes a fake object or status.
func fromJSON[T any](t *testing.T, text string) (value T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &value))
	return value
}

// running waits until a hook's Job has started.
func (a addOns) running(name string) *rig.Object {
	a.t.Helper()
	key := "Job " + name
	a.Until(key, func() bool { return a.Objects[key] != nil && a.Objects[key].Status == nil })
	return a.Objects[key]
}

func (a addOns) end(name, condition string) {
	a.t.Helper()
	a.running(name).Status = fromJSON[map[string]any](a.t,
		`{"conditions": [{"type": "`+condition+`", "status": "True", "message": "it gave up"}]}`)
}

// history returns, and forgets, what has happened to the objects whose key has one of those words.
func (a addOns) history(words ...string) string {
	events := slices.DeleteFunc(a.History, func(event string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(event, word) })
	})
	a.History = nil
	return strings.Join(events, ", ")
}

// overtake writes the record just before a script does, as another controller may.
func (a addOns) overtake(r *http.Request) (fails bool) {
	if r.Method == http.MethodPut {
		a.Record.Metadata.ResourceVersion += "0"
	}
	return false
}

func (a addOns) report() string {
	n := a.controllers[0]
	return n.Object("logs/addons/" + n.Objects("logs/addons")[0])
}

func TestHooksRunAroundTheirChartAndOnlyWhenItChanges(t *testing.T) {
	hooks := hookJob("setup", "pre-install") + hookJob("check", "post-install, post-upgrade") +
		hookJob("uninstall", "pre-delete") + hookJob("undo", "pre-rollback") + hookJob("probe", "test") +
		manifestOf("v1", "Namespace", "team", "")
	a := withAddOns(t, rig.Options{})
	n := a.controllers[0]
	n.Start("bin/follow-addons")
	a.WriteInput("overrides/manifests/other.yaml", configMap("newer", ""))
	a.Refusals["newer"] = "newer is invalid" // until the chart brings its CRD
	a.update(app("one") + hooks)
	equal(t, "the time to live of a running hook", a.running("setup").Spec["ttlSecondsAfterFinished"], nil)
	a.Jump(time.Minute)
	a.Kubernetes.Fail = a.overtake
	a.Jump(time.Minute)
	a.Jump(3 * time.Minute)
	equal(t, "the app while its hook runs", a.Objects["ConfigMap app"], nil)
	a.Kubernetes.Fail = nil
	clear(a.Refusals)
	a.end("setup", "Complete")
	a.end("check", "Complete")
	a.expectStatus("UPDATE_COMPLETE")
	a.settle()
	equal(t, "the install", a.history("Job", " app", "team"), "+Namespace team, +Job setup, +ConfigMap app, +Job check")
	equal(t, "the time to live of a finished hook", a.Objects["Job setup"].Spec["ttlSecondsAfterFinished"], any(0))

	n.Run("bin/apply-addons", 0, "applied the add-ons")
	equal(t, "a controller's boot", a.history("Job"), "")

	finish := a.AWS.Hold("AddonsGate")
	a.update(app("two") + hooks)
	a.end("check", "Complete")
	a.Until("the new add-ons", func() bool { return a.Record.Data["applied"] != "" })
	a.Jump(time.Minute)
	a.rollBack(finish)
	equal(t, "an upgrade and its rollback", a.history("Job"), "-Job check, +Job check")
	equal(t, "the app", a.Objects["ConfigMap app"].Data["version"], any("one"))
}

func TestAFailedHookFailsTheUpdateWithItsLastWords(t *testing.T) {
	a, _ := following(t, app("one"))
	a.update(app("two") + hookJob("migrate", "pre-upgrade") + hookJob("setup", "pre-install") +
		manifestOf("v1", "Secret", "db", "stringData: {password: hunter22}\n"))
	pods := "batch.kubernetes.io/controller-uid=" + a.running("migrate").Metadata.UID
	a.Logs["migrate-x"] = "connecting\nhunter22 is refused\n"
	a.Pods[pods] = fromJSON[[]*rig.Object](t, `[{"metadata": {"name": "migrate-x"}, "status": {"containerStatuses":
		[{"name": "main", "restartCount": 1, "lastState": {"terminated": {"exitCode": 1}}}]}}]`)
	a.Jump(time.Minute)
	clear(a.Pods) // as a Job with restartPolicy OnFailure does
	a.end("migrate", "Failed")
	a.expectStatus("UPDATE_ROLLBACK_COMPLETE")
	contains(t, "the report", a.report(), "overrides/manifests/team.yaml: the hook Job default/migrate failed: "+
		"it gave up\n  connecting\n  *** is refused\n")
	equal(t, "the app", a.Objects["ConfigMap app"].Data["version"], any("one"))
	a.settle()

	a.StartAddonsUpdate()
	a.end("migrate", "Complete")
	a.expectStatus("UPDATE_COMPLETE")
	equal(t, "the two tries", a.history("Job"), "+Job migrate, -Job migrate, +Job migrate")
}

func TestAJobRunsOnceForEachVersion(t *testing.T) {
	a, _ := following(t, plainJob("one"))
	delete(a.Objects, "Job migrate") // its time to live is over
	a.deploy("# a comment\n" + plainJob("one") + app("one"))
	equal(t, "an unchanged Job", a.history("Job"), "+Job migrate")

	a.deploy(plainJob("two"))
	a.rollBack(a.updateHalfway(plainJob("three")))
	equal(t, "two changes and a rollback", a.history("Job"), "+Job migrate, -Job migrate, +Job migrate, -Job migrate")
}

func TestWhatAnEarlierReleaseAppliedDoesNotRunAgain(t *testing.T) {
	text := app("one") + plainJob("one") + hookJob("setup", "pre-install,pre-upgrade") +
		hookJob("uninstall", "pre-delete")
	a := withAddOns(t, rig.Options{})
	a.put(text)
	asset, err := json.Marshal(map[string][]map[string]string{"files": {{"text": text}}})
	check(t, err)
	a.controllers[0].PutObject("addons/"+stack.Hash(asset)+".json", string(asset))
	var entries []string
	for _, name := range []string{"migrate", "setup", "uninstall"} {
		entries = append(entries, `{"apiVersion": "batch/v1", "kind": "Job", "name": "`+name+`"}`)
	}
	a.Record = &rig.Record{Data: map[string]string{
		"applied": stack.Hash(asset), "objects": "[" + strings.Join(entries, ",") + "]",
	}}
	a.Record.Metadata.ResourceVersion, a.History = "1", nil

	a.update(text)
	a.controllers[0].Start("bin/follow-addons")
	a.expectStatus("UPDATE_COMPLETE")
	a.settle()
	equal(t, "the Jobs", a.history("Job"), "-Job uninstall")
}
