// Package condition lists all that can be wrong with a running cluster. The template's alarms, `status --check` and
// the manual's table come from this one list. The package is pure, and is not part of the Go API.
package condition

import "time"

// The controllers send each measure to CloudWatch under its condition's name, in this namespace,
// with the cluster's name as its only dimension.
const (
	Namespace = "kube-aws"
	Dimension = "Cluster"
)

// Condition is one kind of problem that needs a person.
type Condition struct {
	// Name is also the name of the metric, and part of the alarm's name and logical id, so it never changes.
	Name string
	// Wrong says what is wrong, and Remedy what to do, in whole sentences.
	Wrong, Remedy string

	// The measure is unhealthy once it is past Threshold, in Direction.
	Direction Direction
	Threshold float64
	// For is how long every controller's measure must stay unhealthy before the alarm fires.
	For time.Duration
	// SilenceFires makes a missing measure count as unhealthy. Otherwise the alarm keeps its state.
	SilenceFires bool

	// NoAlarm says why the controllers cannot measure the condition. It is empty if they do.
	NoAlarm string
}

// Direction is the side of a threshold on which a measure is unhealthy. The threshold itself is healthy.
type Direction string

// The directions.
const (
	Above Direction = "above"
	Below Direction = "below"
)

// Breached reports whether a measure is unhealthy.
func (c Condition) Breached(measure float64) bool {
	if c.Direction == Below {
		return measure < c.Threshold
	}
	return measure > c.Threshold
}

// Period is the length of the spans into which the alarm divides For. A long wait has
// long spans, so that a few minutes without a measure leave no span empty.
func (c Condition) Period() time.Duration {
	switch {
	case c.For <= 10*time.Minute:
		return time.Minute
	case c.For <= time.Hour:
		return 5 * time.Minute
	}
	return time.Hour
}

// AlarmName returns the name of the condition's alarm in a cluster.
func (c Condition) AlarmName(cluster string) string { return Namespace + "/" + cluster + "/" + c.Name }

// Alarmed lists the conditions that the controllers measure, and that have an alarm.
func Alarmed() (alarmed []Condition) {
	for _, c := range All() {
		if c.NoAlarm == "" {
			alarmed = append(alarmed, c)
		}
	}
	return alarmed
}

// BlockedDrainRemedy is the part of DrainsBlocked's remedy that is for a node whose pods cannot move.
const BlockedDrainRemedy = "Fix the budget or the app, or set rolling.forceDrain for the group and update the stack."
