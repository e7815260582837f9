package deploy

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"kube-aws/stack"
	"kube-aws/stack/deploy/internal/events"
)

// watchDrains shows the controllers' report while CloudFormation updates the stack. Its only error is a stuckError:
// the operation can be followed without the report.
func (o *Operation) watchDrains(ctx context.Context, story *events.Story) error {
	if !strings.HasPrefix(story.Status, "UPDATE") {
		return nil
	}
	if o.stack == nil || o.stack.Status != story.Status { // a rollback brings the earlier template back
		s, err := o.client.Stack(ctx)
		if err != nil {
			return nil
		}
		o.stack, o.stackRead = s, time.Now().Truncate(time.Second)
	}
	report, err := o.stack.rollReport(ctx)
	d := newDepartures(report, nil)
	if err != nil || d.stale() {
		return nil
	}
	o.reporter.report(d, time.Now())
	if !story.CleaningUp() || d.Reported.Before(o.stackRead) {
		return nil
	}
	removed := func(group string) bool {
		return !slices.ContainsFunc(o.stack.Metadata.Groups, func(g stack.Group) bool { return g.Name == group })
	}
	d = d.only(func(n Departure) bool { return removed(n.Group) }, func(m Move) bool { return removed(m.Group) })
	if len(d.Leaving) == 0 || d.blocked().Empty() {
		return nil
	}
	const remedy = "No update can start until then, so use kubectl to fix the budget or the app, or to delete the pod."
	heading := "The stack is " + story.Status + ", because a removed pool's nodes cannot leave:"
	return stuckError(d.listed(heading, d.adviceWith(remedy), waitAgain))
}

// stopCause returns why the controllers failed this operation, or "".
func (o *Operation) stopCause(ctx context.Context, story *events.Story) string {
	if !strings.HasPrefix(story.Status, "UPDATE") {
		return ""
	}
	s, err := o.client.Stack(ctx)
	if err != nil {
		return ""
	}
	report, _ := s.rollReport(ctx) // without it, CloudFormation's reason is shown
	stopped := report.Stopped
	if stopped == nil || precedes(unixTime(stopped.At), story.Begun) {
		return ""
	}
	return "the roll of " + string(stopped.Group) + " was stopped: " + string(stopped.Why)
}

// blockedNodes returns an error that names the nodes which are still blocked after a failed rollback, if it can.
func blockedNodes(ctx context.Context, c *Client, s *Stack) error {
	groups, _ := c.Groups(ctx, s) // the stack's failure is reported in any case
	d, _ := c.Departures(ctx, s, groups)
	if d.blocked().Empty() {
		return nil
	}
	return errors.New(d.listed(d.heading(), d.advice()))
}
