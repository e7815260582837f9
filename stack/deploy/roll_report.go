package deploy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"time"

	"kube-aws/stack/deploy/internal/notes"
)

// rollReportLife is when a report turns stale. Reports come every half minute, with a gap when their writer changes.
const rollReportLife = 5 * time.Minute

// moveLife is how long the controllers remember a move. A stale report must not fail updates for longer.
const moveLife = time.Hour

var errBadReport = errors.New("is not a report of the controllers'")

// rollReport is the controllers' report on the drains. Its times are Unix seconds.
type rollReport struct {
	At      int64
	Leaving []struct {
		Instance, Group, State, Why clusterText
		Since                       int64
		Pods                        int
		Blocked, Kept               bool
	}
	Moving []struct {
		App, Group, Why clusterText
		Since           int64
		Blocked         bool
	}
	Gates []struct{ Group, Why clusterText }
	// Stopped is why the controllers failed an update.
	Stopped *struct {
		At         int64
		Group, Why clusterText
	}
}

// clusterText is text that anyone who can run a pod may have chosen. It is read as one short printable line.
type clusterText string

func (t *clusterText) UnmarshalText(text []byte) error {
	*t = clusterText(notes.OneLine(string(text)))
	return nil
}

// rollReport returns an empty report if there is none.
func (s *Stack) rollReport(ctx context.Context) (rollReport, error) {
	var report rollReport
	key := s.Metadata.RollKey(path.Base(s.ID))
	content, err := s.Bucket.Get(ctx, key)
	if content == nil {
		return report, err
	}
	if err := json.Unmarshal(content, &report); err != nil {
		return rollReport{}, fmt.Errorf("%s %w: %w", s.Bucket.URI(key), errBadReport, err)
	}
	return report, nil
}

// unixTime returns the zero time for 0.
func unixTime(seconds int64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}
