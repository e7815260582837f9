package deploy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"time"

	"kube-aws/stack/deploy/internal/awsapi"
)

// Deletions says what has become of the Kubernetes objects that the deployed manifests no longer have.
type Deletions struct {
	// Pending names those that the controllers have yet to delete or to leave.
	Pending []string `json:"pending"`
	// Left lists those that they have left in the cluster since the manifests last changed.
	Left []LeftObject `json:"left"`
	// ApplyFails means that the controllers keep failing to apply the manifests, though the stack has accepted them.
	ApplyFails bool `json:"-"`
	// Unapplied then names the manifests that are not in, and NeedsWorker means that only a worker is missing.
	Unapplied   []string `json:"-"`
	NeedsWorker bool     `json:"-"`
}

// failureLife is how long a failure to apply counts. The controllers try again, and report again, within minutes.
const failureLife = 10 * time.Minute

// LeftObject is an object that no manifest has, and that the controllers will not delete.
type LeftObject struct {
	Object string `json:"object"`
	Why    string `json:"why"`
}

// deletionsReport is the file that the controllers' lib/addons-apply.sh writes.
type deletionsReport struct {
	Hash    string
	Pending []clusterText
	Left    []struct{ Object, Why clusterText }
	// FailedAt is in Unix seconds.
	FailedAt    int64
	Unapplied   []clusterText
	NeedsWorker bool
}

// Deletions returns nil if the controllers have not reported on the stack's present add-ons.
func (s *Stack) Deletions(ctx context.Context) (*Deletions, error) {
	if s.Metadata.Addons == nil {
		return nil, nil
	}
	key := s.Metadata.DeletionsKey(path.Base(s.ID))
	content, err := s.Bucket.Get(ctx, key)
	if content == nil {
		return nil, err
	}
	var report deletionsReport
	if err := json.Unmarshal(content, &report); err != nil {
		return nil, fmt.Errorf("%s %w: %w", s.Bucket.URI(key), errBadReport, err)
	}
	if report.Hash != s.Metadata.Addons.Hash {
		return nil, nil
	}
	deletions := &Deletions{Pending: []string{}, Left: []LeftObject{}}
	deletions.ApplyFails = time.Since(unixTime(report.FailedAt)) < failureLife
	deletions.NeedsWorker = deletions.ApplyFails && report.NeedsWorker
	for _, name := range report.Unapplied {
		deletions.Unapplied = append(deletions.Unapplied, string(name))
	}
	for _, object := range report.Pending {
		deletions.Pending = append(deletions.Pending, string(object))
	}
	for _, left := range report.Left {
		deletions.Left = append(deletions.Left, LeftObject{string(left.Object), string(left.Why)})
	}
	return deletions, nil
}

// AwaitDeletions is Deletions once nothing is pending, or once the time is up.
func (s *Stack) AwaitDeletions(ctx context.Context, limit time.Duration) (deletions *Deletions, err error) {
	err = awsapi.Poll(ctx, limit, func() (done bool, err error) {
		deletions, err = s.Deletions(ctx)
		return deletions == nil || len(deletions.Pending) == 0, err
	})
	if errors.Is(err, awsapi.ErrTimeout) {
		return deletions, nil
	}
	return deletions, err
}
