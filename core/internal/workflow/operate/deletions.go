package operate

import (
	"context"
	"time"

	"kube-aws/core/internal/workflow/session"
	"kube-aws/core/shared/words"
	"kube-aws/stack/condition"
	"kube-aws/stack/deploy"
)

const (
	// deletingTime is ample for a controller to notice that an update has ended, and to delete a chart's objects.
	deletingTime = 2 * time.Minute
	// overdueDeletion also covers a controller that died while it held the lock.
	overdueDeletion = 10 * time.Minute
	namedObjects    = 5
)

// NoteDeletions ends an update by waiting for the controllers, which delete objects only once the stack cannot roll
// back. planned means that the update's plan listed some.
func NoteDeletions(ctx context.Context, r *session.Remote, s *deploy.Stack, planned bool) {
	deletions, err := s.Deletions(ctx)
	waits := deletions != nil && len(deletions.Pending) > 0 && len(s.Held()) == 0 && !deletions.NeedsWorker
	if waits {
		r.Session.Notef("Waiting for the controllers to deal with %s that the manifests no longer have.",
			words.Count(len(deletions.Pending), "object"))
		deletions, err = s.AwaitDeletions(ctx, deletingTime)
	}
	switch {
	case err != nil:
		r.Session.Warnf("could not tell whether objects await deletion, so check `kube-aws status`: %v", err)
	case deletions != nil && deletions.NeedsWorker:
		r.Session.Warn(whyUnapplied(deletions))
	case deletions != nil:
		notePending(r.Session, s, deletions.Pending)
		if planned || waits {
			warnOfLeft(r.Session, deletions.Left)
		}
	case planned:
		r.Session.Note("The controllers delete the objects that the plan listed once every group is updated.")
	}
}

func whyUnapplied(d *deploy.Deletions) string {
	names := words.Some(d.Unapplied, namedObjects)
	switch {
	case d.NeedsWorker:
		return "The cluster has no worker, and the controllers cannot finish applying " + names + " until it has one."
	case len(d.Unapplied) > 0:
		return "The controllers keep failing to apply " + names + "."
	}
	return "The controllers keep failing to apply the deployed add-ons."
}

func notePending(s *session.Session, deployed *deploy.Stack, pending []string) {
	switch {
	case len(pending) == 0:
	case len(deployed.Held()) > 0:
		s.Notef("Not deleted until every group is updated: %s.", words.Some(pending, namedObjects))
	default:
		s.Warnf("the controllers have yet to delete %s. They keep trying, but something is wrong if "+
			"`kube-aws status` still lists these objects in a few minutes. %s",
			words.Some(pending, namedObjects), condition.AddonsNotApplied.Remedy)
	}
}

func warnOfLeft(s *session.Session, objects []deploy.LeftObject) {
	for _, left := range objects {
		s.Warnf("%s stays in the cluster, because %s; if it may go, use kubectl delete", left.Object, left.Why)
	}
}

func (r statusReader) addDeletions(ctx context.Context) error {
	deletions, err := r.deployed.Deletions(ctx)
	if err != nil { // the rest of the status is still useful
		r.remote.Session.Warn(err.Error())
	}
	if deletions != nil && deletions.ApplyFails && r.deployed.CheckUpdatable() == nil {
		r.status.problem(condition.AddonsNotApplied, "%s", whyUnapplied(deletions))
	}
	if deletions == nil || len(deletions.Pending)+len(deletions.Left) == 0 {
		return nil
	}
	r.status.Deletions = deletions
	atRest := r.deployed.CheckUpdatable() == nil && len(r.deployed.Held()) == 0
	if len(deletions.Pending) > 0 && atRest && time.Since(r.deployed.Changed()) > overdueDeletion {
		r.status.problem(condition.AddonsNotApplied, "The controllers have not deleted %s.",
			words.Some(deletions.Pending, namedObjects))
	}
	return nil
}
