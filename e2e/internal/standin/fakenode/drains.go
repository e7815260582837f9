package fakenode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"kube-aws/e2e/internal/standin/cloud"
)

// Drains is what fake controllers do about terminating nodes, and report. The zero value holds none.
type Drains struct {
	// Held keeps the terminating nodes of groups, named as in pool-general, and says what is reported of each.
	Held   map[string]Leaving
	Moving []Moving
	// Stopped is reported as the reason why they failed an update.
	Stopped *Stopped
	// Age backdates the report, as if they had stopped writing it.
	Age time.Duration
}

// Leaving is a report's entry for a node. Without a Since, it gets the time of the report.
type Leaving struct {
	Instance string `json:"instance"`
	Group    string `json:"group"`
	Since    int64  `json:"since"`
	State    string `json:"state"`
	Pods     int    `json:"pods"`
	Why      string `json:"why"`
	Blocked  bool   `json:"blocked"`
	Kept     bool   `json:"kept"`
}

// Moving is a report's entry for an app.
type Moving struct {
	App     string `json:"app"`
	Group   string `json:"group"`
	Since   int64  `json:"since"`
	Why     string `json:"why"`
	Blocked bool   `json:"blocked"`
}

// Stopped is a report's entry for a failed update. Without an At, it gets the time of the report.
type Stopped struct {
	At    int64  `json:"at"`
	Group string `json:"group"`
	Why   string `json:"why"`
}

// SetDrains replaces the arrangement, and releases the nodes that it no longer holds.
func (f *Fleet) SetDrains(ctx context.Context, drains Drains) {
	f.mu.Lock()
	f.drains = &drains
	f.mu.Unlock()
	for _, instance := range f.account.Instances() {
		if instance.LifecycleState == "Terminating:Wait" {
			_ = f.Drain(ctx, instance) // releasing a hook twice fails
		}
	}
}

func (f *Fleet) arrangedDrains() (drains Drains, arranged bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.drains == nil {
		return Drains{}, false
	}
	return *f.drains, true
}

// Drain releases the termination hooks of a node that is not held. On a real cluster, a controller releases the second.
func (f *Fleet) Drain(ctx context.Context, instance cloud.Instance) error {
	drains, _ := f.arrangedDrains()
	if _, held := drains.Held[instance.Tags["kube-aws:group"]]; held {
		return nil
	}
	err := f.releaseHooks(ctx, instance, instance)
	if err == nil {
		return nil
	}
	// An update's cleanup may have deleted the node's role. Its own hook would then time out, which no test waits for.
	serving := slices.DeleteFunc(f.account.Instances(), func(other cloud.Instance) bool {
		return other.Stack != instance.Stack || other.LifecycleState != "InService"
	})
	inUse := slices.ContainsFunc(serving, func(other cloud.Instance) bool { return other.Role == instance.Role })
	i := slices.IndexFunc(serving, func(other cloud.Instance) bool {
		return other.Tags["kube-aws:role"] == "controller"
	})
	if inUse || i < 0 {
		return err
	}
	return f.releaseHooks(ctx, serving[i], instance)
}

func (f *Fleet) releaseHooks(ctx context.Context, caller, leaving cloud.Instance) error {
	release := func(hook string) error {
		return f.query(ctx, caller, "autoscaling", "CompleteLifecycleAction", "AutoScalingGroupName", leaving.GroupName,
			"LifecycleHookName", hook, "InstanceId", leaving.ID, "LifecycleActionResult", "CONTINUE")
	}
	return errors.Join(release("drain"), release("hold"))
}

// ReportDrains makes a controller write the report at /BUCKET/KEY, if that is a report's key and SetDrains was called.
// It is called just before each read, so that no test has to wait for the next report.
func (f *Fleet) ReportDrains(ctx context.Context, reportPath string) {
	drains, arranged := f.arrangedDrains()
	if !arranged {
		return
	}
	f.report(ctx, reportPath, "-roll.json", drains.report)
}

// report has the newest controller of a stack write what content makes of the stack's instances, if the path is that
// of the stack's report with that suffix.
func (f *Fleet) report(
	ctx context.Context, reportPath, suffix string, content func(controller string, all []cloud.Instance) []byte,
) {
	instances := slices.DeleteFunc(f.account.Instances(), func(instance cloud.Instance) bool {
		return !strings.HasSuffix(reportPath, "/health/"+stackUUID(instance)+suffix)
	})
	for _, instance := range slices.Backward(instances) {
		if instance.Tags["kube-aws:role"] == "controller" {
			// A controller whose role may not write stays silent, as a real one would.
			_, _ = f.call(ctx, instance, "s3", http.MethodPut, reportPath, content(instance.ID, instances))
			return
		}
	}
}

func (d Drains) report(controller string, instances []cloud.Instance) []byte {
	report := struct {
		At         int64     `json:"at"`
		Controller string    `json:"controller"`
		Leaving    []Leaving `json:"leaving"`
		Moving     []Moving  `json:"moving"`
		Stopped    *Stopped  `json:"stopped"`
	}{At: time.Now().Add(-d.Age).Unix(), Controller: controller, Moving: d.Moving}
	for _, instance := range instances {
		group := instance.Tags["kube-aws:group"]
		if entry, held := d.Held[group]; held && strings.HasPrefix(instance.LifecycleState, "Terminating") {
			entry.Instance, entry.Group, entry.Since = instance.ID, group, cmp.Or(entry.Since, report.At)
			report.Leaving = append(report.Leaving, entry)
		}
	}
	if d.Stopped != nil {
		report.Stopped = &Stopped{At: cmp.Or(d.Stopped.At, report.At), Group: d.Stopped.Group, Why: d.Stopped.Why}
	}
	text, _ := json.Marshal(report) // it holds only plain values
	return text
}
