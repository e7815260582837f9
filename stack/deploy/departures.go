package deploy

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// Departures are the nodes that are leaving the cluster, and the apps whose pods have not all come back.
type Departures struct {
	// Reported is when the controllers last wrote of them.
	Reported time.Time   `json:"reported,omitzero"`
	Leaving  []Departure `json:"leaving"`
	Moving   []Move      `json:"moving"`
	Gates    []Gate      `json:"gates,omitempty"`
}

// Gate is what a group's healthy new nodes wait for before they let the roll go on.
type Gate struct {
	Group string `json:"group"`
	Why   string `json:"why"`
}

// Departure is an instance that is being emptied or terminated.
type Departure struct {
	Instance string    `json:"instance"`
	Group    string    `json:"group"`
	Since    time.Time `json:"since,omitzero"`
	// Step is `unreported` while a hook holds an instance of which the controllers say nothing.
	Step    DepartureStep `json:"step"`
	Pods    int           `json:"pods"`          // those that have yet to move
	Why     string        `json:"why,omitempty"` // what its drain waits for
	Blocked bool          `json:"blocked"`       // its drain has made no progress for rolling.drainTimeout
	// Kept means that it failed and holds data. It counts as blocked, and stays until someone lets the data go.
	Kept bool `json:"kept,omitempty"`
	// Retained means that its hooks have ended, and Auto Scaling keeps it until someone terminates it.
	Retained bool `json:"retained,omitempty"`
}

// DepartureStep is how far a node has come in leaving.
type DepartureStep string

// The steps, in order. The controllers report only queued, draining and balancers.
const (
	StepUnreported DepartureStep = "unreported"
	StepQueued     DepartureStep = "queued"
	StepDraining   DepartureStep = "draining"
	StepBalancers  DepartureStep = "balancers"
	StepEnding     DepartureStep = "ending"
)

// Move is an app whose evicted pods do not all have Ready successors.
type Move struct {
	App     string    `json:"app"`
	Group   string    `json:"group"` // the one that its pods left
	Since   time.Time `json:"since,omitzero"`
	Why     string    `json:"why,omitempty"`
	Blocked bool      `json:"blocked"` // it has made no progress for rolling.drainTimeout
}

// Departures combines the controllers' report with groups that were read just before.
// A move is reported before its node is released, so reading in that order misses none.
func (c *Client) Departures(ctx context.Context, s *Stack, groups []Group) (Departures, error) {
	report, err := s.reportFor(ctx, groups)
	if errors.Is(err, errBadReport) {
		c.Log.Warnf("the drains are left out, because %v", err)
		err = nil
	}
	return newDepartures(report, groups), err
}

// reportFor returns an empty report for a stack of an older release, whose nodes drain themselves.
func (s *Stack) reportFor(ctx context.Context, groups []Group) (rollReport, error) {
	if !slices.ContainsFunc(groups, Group.paced) {
		return rollReport{}, nil
	}
	return s.rollReport(ctx)
}

// newDepartures takes the leaving instances of the given groups from Auto Scaling, and the rest from the report.
func newDepartures(report rollReport, groups []Group) Departures {
	d := Departures{Reported: unixTime(report.At), Leaving: []Departure{}, Moving: []Move{}}
	reported := map[string]Departure{}
	for _, node := range report.Leaving {
		departure := Departure{
			Instance: string(node.Instance), Group: string(node.Group), Since: unixTime(node.Since),
			Step: DepartureStep(node.State), Pods: node.Pods, Why: string(node.Why), Blocked: node.Blocked,
			Kept: node.Kept,
		}
		reported[departure.Instance] = departure
		// The last old nodes of a roll are emptied while they are still in service.
		i := slices.IndexFunc(groups, func(g Group) bool { return g.Name == departure.Group })
		if !d.stale() && (i < 0 || groups[i].State(departure.Instance) == string(types.LifecycleStateInService)) {
			d.Leaving = append(d.Leaving, departure)
		}
	}
	for _, gate := range report.Gates {
		if !d.stale() {
			d.Gates = append(d.Gates, Gate{string(gate.Group), string(gate.Why)})
		}
	}
	for _, group := range groups {
		for _, id := range group.Leaving() {
			state := types.LifecycleState(group.State(id))
			departure, known := reported[id]
			switch {
			case state != types.LifecycleStateTerminatingWait && state != types.LifecycleStateTerminatingRetained:
				departure = Departure{Instance: id, Group: group.Name, Since: departure.Since, Step: StepEnding}
			case !known:
				departure = Departure{Instance: id, Group: group.Name, Step: StepUnreported}
			}
			departure.Retained = state == types.LifecycleStateTerminatingRetained
			d.Leaving = append(d.Leaving, departure)
		}
	}
	if time.Since(d.Reported) > moveLife {
		return d
	}
	for _, move := range report.Moving {
		d.Moving = append(d.Moving, Move{
			App: string(move.App), Group: string(move.Group), Since: unixTime(move.Since),
			Why: string(move.Why), Blocked: move.Blocked,
		})
	}
	return d
}

// Empty reports whether nothing leaves or moves.
func (d Departures) Empty() bool { return len(d.Leaving)+len(d.Moving) == 0 }

// stale reports whether the report is old. That is normal for an empty report, which is not written again.
func (d Departures) stale() bool { return time.Since(d.Reported) > rollReportLife }

// only keeps the nodes and moves that the functions accept, and no gate.
func (d Departures) only(node func(Departure) bool, move func(Move) bool) Departures {
	d.Gates = nil
	d.Leaving = slices.DeleteFunc(slices.Clone(d.Leaving), func(n Departure) bool { return !node(n) })
	d.Moving = slices.DeleteFunc(slices.Clone(d.Moving), func(m Move) bool { return !move(m) })
	return d
}

func (d Departures) blocked() Departures {
	return d.only(func(n Departure) bool { return n.Blocked }, func(m Move) bool { return m.Blocked })
}

// unattended reports whether the controllers fell silent in the middle of a drain or a move.
func (d Departures) unattended() bool {
	return d.stale() && (len(d.Moving) > 0 || slices.ContainsFunc(d.Leaving, Departure.reported))
}

func (n Departure) reported() bool { return n.Step != StepUnreported && n.Step != StepEnding }

// forgotten lists the retained instances that no controller is going to terminate.
func (d Departures) forgotten() []Departure {
	return slices.DeleteFunc(slices.Clone(d.Leaving), func(n Departure) bool {
		return !n.Retained || n.reported() || !d.stale()
	})
}
