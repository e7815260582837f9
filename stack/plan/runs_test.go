package plan_test

import (
	"strings"
	"testing"

	"kube-aws/stack"
	"kube-aws/stack/plan"
)

func hook(apiVersion, kind, name, events string) string {
	return object(apiVersion, kind, "name: "+name+", annotations: {helm.sh/hook: '"+events+"', "+
		"helm.sh/hook-delete-policy: hook-succeeded}")
}

func TestThePlanListsTheHooksAndJobsThatRun(t *testing.T) {
	app, changedApp := object("v1", "ConfigMap", "name: app"), object("v1", "ConfigMap", "name: app, labels: {a: b}")
	job, changedJob := object("batch/v1", "Job", "name: seed"), object("batch/v1", "Job", "name: seed, labels: {a: b}")
	hooks := hook("batch/v1", "Job", "setup", "pre-install") + hook("batch/v1", "Job", "check", "post-upgrade") +
		hook("batch/v1", "Job", "uninstall", "pre-delete") + hook("v1", "ConfigMap", "app", "pre-rollback")
	deployed := manifests(app, job, hooks)
	for name, c := range map[string]struct {
		before, after   edit
		runs, deletions string
	}{
		"new":           {edit{}, deployed, "new Job seed, pre-install Job setup", ""},
		"changed":       {deployed, manifests(changedApp, job, hooks), "post-upgrade Job check", ""},
		"a changed Job": {deployed, manifests(app, changedJob, hooks), "changed Job seed, post-upgrade Job check", ""},
		"renamed":       {deployed, file("manifests/other.yaml", "# moved\n"+hooks+app+job), "", ""},
		"gains hooks":   {manifests(app, job), deployed, "post-upgrade Job check", ""},
		"removed":       {deployed, edit{}, "", "ConfigMap app, Job seed"},
	} {
		p := compare(t, c.before.side(t), c.after.side(t))
		var runs []string
		for _, run := range p.Runs {
			runs = append(runs, run.Event+" "+run.Object.String())
		}
		if strings.Join(runs, ", ") != c.runs || strings.Join(deletions(p), ", ") != c.deletions || p.Refused() {
			t.Errorf("%s: runs %q, deletes %q, and says %q", name, runs, deletions(p), verdict(p))
		}
	}
}

func TestTheLastWaitFollowsThePoolsAndNeedsCurrentControllers(t *testing.T) {
	late := manifests(hook("batch/v1", "Job", "setup", "pre-install"))
	side := late.side(t)
	meta, err := stack.ParseMetadata(side.Rendered[stack.TemplateFile])
	if err != nil {
		t.Fatal(err)
	}
	wait := meta.Addons.LastWait
	run(t, map[string]update{
		"two signals": refused(late.and(patch(wait+": {CreationPolicy: {ResourceSignal: {Count: 2}}}")),
			"node-start: ..."+wait+" does not wait for exactly one signal"),
		"not in the order": refused(late.and(patch("Addons: {Metadata: {LastWait: null}}")),
			"node-start: ...needs LastWait"),
	})

	after := late.and(inController("instanceType: m5.4xlarge")).side(t)
	_, err = plan.Compare(edit{}.side(t), after, plan.Options{Only: []string{"etcd-0"}})
	if err == nil || !strings.Contains(err.Error(), "applied in steps") {
		t.Errorf("holding the controllers gave %v", err)
	}
}
