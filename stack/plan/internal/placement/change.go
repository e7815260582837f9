package placement

import (
	"maps"
	"slices"
)

// Change is what an update does to a group. A new group has no Before, and a removed one has no After.
type Change struct {
	Name          string
	Before, After *Pool
	// Replaced means that all its nodes are replaced.
	Replaced bool
}

// WithoutAutoscaler returns the changes as they are in a cluster in which no autoscaler runs.
func WithoutAutoscaler(changes []Change) []Change {
	changes = slices.Clone(changes)
	for i, c := range changes {
		changes[i].Before, changes[i].After = c.Before.unscaled(), c.After.unscaled()
	}
	return changes
}

func (p *Pool) unscaled() *Pool {
	if p == nil {
		return nil
	}
	twin := *p
	twin.Autoscaled = false
	return &twin
}

// Cause is a way in which a group comes to offer pods less than it did.
type Cause int

// The causes.
const (
	None Cause = iota
	Removal
	FewerNodes
	OtherMachines
	LostZone
	NewTaint
	OtherLabels
	LargerReservations
	FewerAddresses // amazon-vpc's settings leave a node fewer for its pods
	SkippedZones   // it has fewer nodes than zones
	NewNodes       // a pod asks for a node by name
)

// Narrowing returns the first way in which the group may offer less after the update, or None.
func (c Change) Narrowing() Cause {
	before, after := c.Before, c.After
	switch {
	case before == nil || before.Most() == 0:
		return None
	case after == nil:
		return Removal
	case c.shrinks() || after.Most() == 0:
		return FewerNodes
	case !containsAll(after.InstanceTypes, before.InstanceTypes):
		return OtherMachines
	case !containsAll(after.Zones, before.Zones):
		return LostZone
	case c.newlySkipsZones():
		return SkippedZones
	}
	return after.narrowing(before.kubelet)
}

func (c Change) shrinks() bool { return c.After.Most() < c.Before.Nodes }

// newlySkipsZones reports whether the update leaves it to Auto Scaling which of the group's zones get a node.
func (c Change) newlySkipsZones() bool {
	return c.After.skipsZones() && (c.Before == nil || c.shrinks() || !containsAll(c.Before.Zones, c.After.Zones))
}

// displaces reports whether the group's pods may need another kind of node. A new label can repel a pod too.
func (c Change) displaces() bool {
	return c.Narrowing() != None || c.EndsNodes() && !maps.Equal(c.Before.Labels, c.After.Labels)
}

// EndsNodes reports whether the update takes running nodes away.
func (c Change) EndsNodes() bool {
	return c.Before != nil && c.Before.Nodes > 0 && (c.After == nil || c.Replaced || c.shrinks())
}
