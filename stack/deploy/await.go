package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"kube-aws/core/shared/words"
	"kube-aws/stack"
	"kube-aws/stack/deploy/internal/awsapi"
)

// ErrStillLeaving is an ErrDetached after CloudFormation has finished: only old nodes may still be leaving.
var ErrStillLeaving = fmt.Errorf("%w while old nodes were leaving", ErrDetached)

const (
	// longestHook is the most that Auto Scaling allows as a hook's timeout.
	longestHook = 2 * time.Hour
	// endingTime covers the timeout of the hook `hold`, a target's deregistration and the machine's shutdown.
	endingTime = 20 * time.Minute
)

// nodeWait lasts until the nodes that were leaving at its start are gone and their pods are back.
// Later departures are left out, or a busy autoscaler could keep it from ever ending.
type nodeWait struct {
	client   *Client
	stack    *Stack
	groups   []Group
	reporter *drainReporter
	// concerns, if set, picks the departures to wait for, by group and start time. An unknown time is zero.
	concerns func(group string, since time.Time) bool
	// instance, if set, is the only one to wait for. It has just been terminated, which Auto Scaling may not show yet.
	instance string
	// patient keeps waiting despite a blocked node, until the empty nodes have gone.
	patient bool

	began       time.Time
	nodes, apps map[string]bool
	// settled means that Auto Scaling has chosen all the nodes that go; gone means that they have terminated.
	settled, gone bool
	// outline is a text that changes with any progress, and advanced is when it last changed.
	outline  string
	advanced time.Time
}

// AwaitNodes waits until the nodes that are leaving have gone and their pods are back. It fails if one is blocked.
// If groups is nil, it reads the stack's groups first.
func (c *Client) AwaitNodes(ctx context.Context, s *Stack, groups []Group) (err error) {
	if groups == nil {
		if groups, err = c.Groups(ctx, s); err != nil {
			return err
		}
	}
	wait := nodeWait{client: c, stack: s, groups: groups, reporter: newDrainReporter(c)}
	return wait.run(ctx)
}

// AwaitInstance waits for one terminated instance, and for the pods that have left its group since began.
func (c *Client) AwaitInstance(ctx context.Context, s *Stack, group Group, instance string, began time.Time) error {
	wait := nodeWait{
		client: c, stack: s, groups: []Group{group}, instance: instance, reporter: newDrainReporter(c),
		concerns: func(name string, since time.Time) bool { return name == group.Name && !precedes(since, began) },
	}
	return wait.run(ctx)
}

// stuckError ends a wait for nodes that will not leave without help.
type stuckError string

func (e stuckError) Error() string { return string(e) }

func (w *nodeWait) run(ctx context.Context) error {
	w.start(time.Now())
	var warned sync.Once
	err := awsapi.PollBriskly(ctx, func() (bool, error) {
		groups, err := w.client.rereadAll(ctx, w.groups)
		if err != nil {
			return false, err
		}
		report, err := w.stack.reportFor(ctx, groups)
		if errors.Is(err, errBadReport) {
			warned.Do(func() { w.client.Log.Warnf("only Auto Scaling is watched, because %v", err) })
		} else if err != nil {
			return false, err
		}
		return w.step(groups, report, time.Now())
	})
	if _, stuck := errors.AsType[stuckError](err); err == nil || stuck {
		return err
	}
	return fmt.Errorf("%w: %w", ErrStillLeaving, err)
}

func (w *nodeWait) start(now time.Time) {
	w.began, w.nodes, w.apps = now.Truncate(time.Second), map[string]bool{}, map[string]bool{}
}

// step takes one reading of the groups and the report, and decides whether the wait is over.
func (w *nodeWait) step(groups []Group, report rollReport, now time.Time) (done bool, err error) {
	oversized := w.oversized(groups)
	all := newDepartures(report, groups)
	d := w.awaited(all, len(oversized) > 0)
	if d.Empty() && w.settled {
		w.reporter.done(all)
		return true, nil
	}
	w.reporter.report(d, now)
	if outline := d.outline(); outline != w.outline || w.advanced.IsZero() {
		w.outline, w.advanced = outline, now
	}
	switch limit := patience(groups); {
	case d.unattended():
		return false, stuckError(d.listed("It is not known whether the old nodes' pods have moved:", d.silence()))
	case len(d.forgotten()) > 0:
		return false, stuckError(d.listed("Old nodes stay:", d.forgotten()[0].retention()))
	case w.isBlocked(d):
		return false, stuckError(d.listed(d.heading(), d.advice(), waitAgain))
	case now.Sub(w.advanced) <= limit:
		return false, nil
	case d.Empty():
		return false, stuckError(fmt.Sprintf("Auto Scaling has not begun to scale in %s after %s; "+
			"see whether its process Terminate is suspended.", words.Commas(oversized), limit))
	default:
		return false, stuckError(d.listed(fmt.Sprintf("The old nodes have made no progress for %s:", limit), waitAgain))
	}
}

func (d Departures) heading() string {
	if len(d.Leaving) == 0 {
		return "The old nodes are gone, but their pods are not back:"
	}
	if drains, _ := d.blocked().splitKept(); drains.Empty() {
		return "Old nodes stay, because they hold data:"
	}
	return "Old nodes stay, because their pods cannot move:"
}

// oversized names the groups in which Auto Scaling has yet to choose the instances that go.
func (w *nodeWait) oversized(groups []Group) (names []string) {
	for _, group := range groups {
		undecided := group.scalesIn()
		if w.instance != "" {
			undecided = slices.Contains(group.InServiceIDs(), w.instance)
		}
		if !w.settled && undecided && w.isConcerned(group.Name, time.Time{}) {
			names = append(names, group.Name)
		}
	}
	return names
}

func (w *nodeWait) isConcerned(group string, since time.Time) bool {
	return w.concerns == nil || w.concerns(group, since)
}

// precedes reports whether a time from the report is before an exact one. An unknown (zero) time is not.
func precedes(reported, exact time.Time) bool {
	return !reported.IsZero() && reported.Before(exact.Truncate(time.Second))
}

// awaited returns the departures that this wait covers.
// It accepts new nodes until the groups have settled, and new moves until those nodes are gone.
func (w *nodeWait) awaited(d Departures, oversized bool) Departures {
	d = d.only(func(n Departure) bool {
		if w.instance != "" {
			return n.Instance == w.instance
		}
		w.nodes[n.Instance] = w.nodes[n.Instance] || !w.settled
		return w.nodes[n.Instance] && w.isConcerned(n.Group, n.Since)
	}, func(m Move) bool {
		w.apps[m.App] = w.apps[m.App] || !w.gone
		return w.apps[m.App] && w.isConcerned(m.Group, m.Since)
	})
	w.settled = !oversized
	w.gone = w.settled && len(d.Leaving) == 0
	return d
}

// isBlocked reports whether a blocked drain should end the wait.
// It ignores a report from before the wait, since the cause may just have been fixed.
func (w *nodeWait) isBlocked(d Departures) bool {
	if d.blocked().Empty() || d.Reported.Before(w.began) {
		return false
	}
	isEmpty := func(n Departure) bool { return !n.Blocked && n.Pods == 0 }
	return !w.patient || !slices.ContainsFunc(d.Leaving, isEmpty)
}

// outline returns a text that changes whenever the departures advance.
func (d Departures) outline() string {
	var parts []string
	for _, node := range d.Leaving {
		parts = append(parts, fmt.Sprint(node.Instance, node.Step, node.Pods))
	}
	for _, move := range d.Moving {
		parts = append(parts, move.App+move.Why) // it names the next pod as each one gets Ready
	}
	slices.Sort(parts)
	return strings.Join(parts, "\n")
}

// patience returns a time that is longer than any step of a departure can take, unless something has failed.
func patience(groups []Group) time.Duration {
	var longest time.Duration
	for _, group := range groups {
		if settings, ok := group.DrainSettings(); ok {
			longest = max(longest, settings.timeout+settings.balancers)
		} else if group.Role != stack.Etcd && len(group.Leaving()) > 0 {
			longest = max(longest, longestHook)
		}
	}
	return longest + endingTime
}

// CheckNotStuck fails if a node of the group will not leave without help.
func (c *Client) CheckNotStuck(ctx context.Context, s *Stack, group Group) error {
	d, err := c.Departures(ctx, s, []Group{group})
	d = d.only(func(n Departure) bool { return n.Group == group.Name }, func(Move) bool { return false })
	if problems := d.Problems(); len(problems) > 0 {
		return stuckError(strings.Join(problems, "\n"))
	}
	return err
}
