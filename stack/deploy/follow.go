package deploy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"kube-aws/stack"
	"kube-aws/stack/deploy/internal/awsapi"
	"kube-aws/stack/deploy/internal/events"
)

// ErrDetached means that an operation may still be running, with an outcome that is not known.
var ErrDetached = errors.New("stopped following the stack")

// Progress is one step of an operation.
type Progress struct {
	// Resource is a logical id, or "" for the stack itself. Group is the group's name, for a group of nodes.
	Resource, Group string
	Status, Reason  string
	// Rolling means that Done of Total instances are replaced or, with a Total of 0, that Done are ready.
	Rolling     bool
	Done, Total int
	// Drain, if set, is news of Group's old nodes and their pods. The other fields are then empty.
	Drain *Drain
}

// Operation is a create, update, rollback or delete that CloudFormation is running.
type Operation struct {
	client  *Client
	stackID string
	tail    *events.Tail
	groups  []stack.Group
	goal    types.StackStatus // a status besides the usual ones that counts as success
	quiet   bool              // its steps are not shown

	leaks     leakWatch
	reporter  *drainReporter
	stack     *Stack // as it was at stackRead, once an update is followed
	stackRead time.Time
}

// eventLag is how long events may lag behind a stack's status.
const eventLag = 30 * time.Second

// Attach finds the operation that a busy stack is in.
func (c *Client) Attach(ctx context.Context, s *Stack) (*Operation, error) {
	return c.AttachTo(ctx, s.ID, slices.Concat(s.Metadata.Groups, c.local.Groups))
}

// AttachTo is Attach for a stack that is known only by its id and groups.
func (c *Client) AttachTo(ctx context.Context, stackID string, groups []stack.Group) (*Operation, error) {
	tail, err := events.FromLatestOperation(ctx, c.Stacks.API, stackID, func() (bool, error) {
		status, err := c.Stacks.Status(ctx, stackID)
		return events.Busy(status), err
	})
	if err != nil {
		return nil, fmt.Errorf("could not read the stack's events: %w", err)
	}
	return &Operation{client: c, stackID: stackID, tail: tail, groups: groups, reporter: newDrainReporter(c)}, nil
}

// Expect prepares to follow an operation that is about to be started.
func (c *Client) Expect(ctx context.Context, stackID string, groups []stack.Group) (*Operation, error) {
	tail, err := events.FromNow(ctx, c.Stacks.API, stackID)
	if err != nil {
		return nil, fmt.Errorf("could not read the stack's events: %w", err)
	}
	return &Operation{client: c, stackID: stackID, tail: tail, groups: groups, reporter: newDrainReporter(c)}, nil
}

// Start makes the call that begins the operation, with a token so that a retry cannot begin a second.
// A call whose reply was lost fails when retried, so after an error Start calls began to see if it worked.
func (o *Operation) Start(call func(token *string) error, began func() (bool, error)) error {
	token := "kube-aws-" + rand.Text()
	err := call(&token)
	if err == nil || awsapi.Is(err, "TokenAlreadyExistsException") {
		return nil
	}
	running, unknown := began()
	switch {
	case running:
		return nil
	case unknown != nil:
		return fmt.Errorf("%w, and cannot tell whether the operation began: %w", ErrDetached, err)
	}
	return err
}

// Wait follows the operation to its end, then restores the stack's policy and corrects the groups' sizes.
// After an update it lasts until the old nodes are gone and their pods are back, and fails if they are blocked.
func (o *Operation) Wait(ctx context.Context) error { return o.wait(ctx, false) }

// WaitForStage is Wait for an update that another is to follow. Of the old nodes, it awaits only the etcd members and
// controllers that this one took away. The rest may need the next update in order to leave.
func (o *Operation) WaitForStage(ctx context.Context) error { return o.wait(ctx, true) }

// WaitQuietly follows an update that changes no node. It shows no steps, and does nothing afterwards.
func (o *Operation) WaitQuietly(ctx context.Context) error {
	o.quiet = true
	story, err := o.follow(ctx)
	if err != nil {
		return err
	}
	return o.verdict(ctx, story)
}

func (o *Operation) wait(ctx context.Context, stage bool) error {
	story, err := o.follow(ctx)
	if _, stuck := errors.AsType[stuckError](err); stuck {
		if story.Status == string(types.StackStatusUpdateRollbackCompleteCleanupInProgress) {
			return errors.Join(o.explain(ctx, story), err)
		}
		return err
	} else if err != nil {
		return fmt.Errorf("%w: %w", ErrDetached, err)
	}
	failure := o.verdict(ctx, story)
	if strings.HasPrefix(story.Ended, "DELETE") {
		return failure
	}
	s, groups, err := tidy(ctx, o.client, story)
	if err != nil {
		return errors.Join(failure, fmt.Errorf("the stack reached %s, but a follow-up step failed. "+
			"Run `kube-aws update stack` to repeat it: %w", story.Ended, err))
	}
	if s == nil || !strings.HasPrefix(story.Ended, "UPDATE") {
		return failure
	}
	if s.Stuck() {
		return errors.Join(failure, blockedNodes(ctx, o.client, s))
	}
	nodes := nodeWait{client: o.client, stack: s, groups: groups, reporter: o.reporter}
	if story.Ended == string(types.StackStatusUpdateRollbackComplete) {
		return o.afterRollback(ctx, nodes, failure)
	}
	if stage {
		nodes.concerns = ownControlPlane(groups, story.Begun)
	}
	return errors.Join(failure, nodes.run(ctx))
}

// verdict returns nil for an operation that has succeeded.
func (o *Operation) verdict(ctx context.Context, story *events.Story) error {
	switch types.StackStatus(story.Ended) {
	case types.StackStatusDeleteComplete:
	case types.StackStatusCreateComplete, types.StackStatusUpdateComplete, o.goal:
		for _, leftover := range story.Failures {
			if leftover.Status == string(types.ResourceStatusDeleteFailed) {
				o.client.Log.Warnf("%s (%s) is no longer part of the stack, but could not be deleted. "+
					"Delete it yourself: %s", leftover.Resource, leftover.PhysicalID, leftover.Reason)
			}
		}
	default:
		return o.explain(ctx, story)
	}
	return nil
}

// afterRollback waits for the nodes that can go, and reports the rest. It never hides the update's failure.
func (o *Operation) afterRollback(ctx context.Context, nodes nodeWait, failure error) error {
	nodes.patient = true
	err := nodes.run(ctx)
	if errors.Is(err, ErrStillLeaving) {
		err = errors.New("old nodes may still be leaving; `kube-aws nodes` shows them")
	}
	if err != nil && failure == nil { // the rollback was asked for, and has worked
		o.client.Log.Warnf("%v", err)
		return nil
	}
	return errors.Join(failure, err)
}

// ownControlPlane returns a filter for the departures from the etcd and controller groups since an operation began.
func ownControlPlane(groups []Group, begun time.Time) func(string, time.Time) bool {
	return func(name string, since time.Time) bool {
		controlPlane := func(g Group) bool { return g.Name == name && g.Role != stack.Worker }
		return slices.ContainsFunc(groups, controlPlane) && !precedes(since, begun)
	}
}

func (o *Operation) follow(ctx context.Context) (*events.Story, error) {
	story := &events.Story{}
	lastSign := time.Now()
	err := awsapi.Poll(ctx, 0, func() (bool, error) {
		fresh, err := o.tail.Next(ctx)
		if err != nil {
			return false, err
		}
		for _, event := range fresh {
			lastSign = time.Now()
			if step, ours := story.Add(event); ours {
				o.report(step)
				o.leaks.note(event)
			}
		}
		if story.Ended != "" {
			if o.skipProviders(ctx, story) {
				story.Ended = ""
			}
			return story.Ended != "", nil
		}
		o.leaks.poll(ctx, o.client)
		if err := o.watchDrains(ctx, story); err != nil || time.Since(lastSign) < eventLag {
			return false, err
		}
		return false, o.checkStillRunning(ctx, &lastSign)
	})
	return story, err
}

// checkStillRunning fails if the stack has come to rest and its last event never came, or the wait would never end.
func (o *Operation) checkStillRunning(ctx context.Context, lastSign *time.Time) error {
	status, err := o.client.Stacks.Status(ctx, o.stackID)
	switch {
	case err != nil:
		return err
	case events.Busy(status):
		*lastSign = time.Now()
	case time.Since(*lastSign) > 3*eventLag:
		return fmt.Errorf("the stack is %s, but its events do not show how the operation ended", status)
	}
	return nil
}

func (o *Operation) report(step events.Step) {
	progress := Progress{
		Resource: step.Resource, Status: step.Status, Reason: step.Reason, Group: o.group(step.Resource).Name,
	}
	if step.Roll != nil {
		progress.Rolling, progress.Done, progress.Total = true, step.Roll.Done(), step.Roll.Total
	}
	if show := o.client.progress; show != nil && !o.quiet {
		show(progress)
	}
}

// group returns the zero Group for a resource that is not a group.
func (o *Operation) group(resource string) stack.Group {
	if i := slices.IndexFunc(o.groups, func(g stack.Group) bool { return g.Resource == resource }); i >= 0 {
		return o.groups[i]
	}
	return stack.Group{}
}
