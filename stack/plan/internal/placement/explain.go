package placement

import (
	"maps"
	"slices"

	"kube-aws/stack/internal/inventory"
)

// Stranding is a workload, or a claim that no pod uses now, that has no place after the update.
type Stranding struct {
	Workload inventory.Workload
	// Group is where it has a place today, or might get one by chance. Cause is why it cannot count on one there.
	Group string
	Cause Cause
	// Of the rest, only what explains the Cause is set.
	Taint       inventory.Taint
	Requirement *inventory.Requirement
	// Claim is the NAMESPACE/NAME of the claim whose volume has the Requirement, unless that is the pod's own.
	Claim string
	Lack  *Lack
}

// Lack is too little of a resource.
type Lack struct {
	Resource      string
	Wanted, There inventory.Quantity
}

// explain finds out why a group's new nodes do not suit a need. claims are those of the need's volumes.
func (c *cluster) explain(workload inventory.Workload, n *need, claims []string, s *site) Stranding {
	found := Stranding{Workload: workload, Group: s.Name, Cause: s.Narrowing()}
	kinds := s.after
	if len(kinds) == 0 {
		return found
	}
	if taint := n.Tolerations.Obstacle(kinds[0].taints); taint != nil {
		found.Cause, found.Taint = NewTaint, *taint
		return found
	}
	owners := append(make([]string, len(n.Selectors)), claims...)
	for i, selector := range slices.Concat(n.Selectors, n.Volumes) {
		picked := filter(kinds, func(p *place) bool { return p.isPickedBy(selector) })
		if len(certain(picked)) == 0 {
			found.Requirement, found.Claim = unmet(selector, kinds, s.before), owners[i]
			if found.Cause = c.causeOf(found.Requirement); len(picked) > 0 {
				found.Cause = SkippedZones
			}
			return found
		}
		kinds = picked
	}
	found.Lack = lackOf(n.Requests, kinds)
	found.Cause = OtherMachines
	if s.Before == nil { // a new group explains a stranding only if some of its kinds fit, but are left to chance
		found.Cause, found.Lack = SkippedZones, nil
	} else if containsAll(s.After.InstanceTypes, s.Before.InstanceTypes) {
		found.Cause = LargerReservations
		if s.Narrowing() == FewerAddresses {
			found.Cause = FewerAddresses
		}
	}
	return found
}

// unmet returns the requirement that the fewest of the kinds meet, from a term that was met before if there is one.
func unmet(selector inventory.Selector, kinds, before []*place) *inventory.Requirement {
	wasMet := func(term inventory.Term) bool {
		return slices.ContainsFunc(before, func(p *place) bool { return p.meetsTerm(term) })
	}
	term := selector.NodeSelectorTerms[max(slices.IndexFunc(selector.NodeSelectorTerms, wasMet), 0)]
	if len(term.MatchFields) > 0 {
		return &inventory.Requirement{Key: hostnameLabel, Operator: "In", Values: term.MatchFields[0].Values}
	}
	if len(term.MatchExpressions) == 0 {
		return nil
	}
	meeting := func(r inventory.Requirement) int {
		return len(filter(kinds, func(p *place) bool { return p.meets(r) }))
	}
	return new(slices.MinFunc(term.MatchExpressions, func(a, b inventory.Requirement) int {
		return meeting(a) - meeting(b)
	}))
}

func (c *cluster) causeOf(r *inventory.Requirement) Cause {
	switch {
	case r == nil || c.nameLabels[r.Key]:
		return NewNodes
	case slices.Contains(zoneLabels, r.Key) || r.Key == zoneIDLabel:
		return LostZone
	case slices.Contains(typeLabels, r.Key) || slices.Contains(architectureLabels, r.Key):
		return OtherMachines
	}
	return OtherLabels
}

// lackOf returns a resource of which the largest of the kinds has too little.
func lackOf(requests inventory.Resources, kinds []*place) (lack *Lack) {
	for _, resource := range slices.Sorted(maps.Keys(requests)) {
		most := mostOf(resource, kinds)
		if exceeds(requests[resource], most) {
			return &Lack{resource, requests[resource], most}
		}
		// Each resource may fit some kind, and yet no kind has them all.
		kinds = filter(kinds, func(p *place) bool { return !exceeds(requests[resource], p.room.of(resource)) })
	}
	return nil
}

func mostOf(resource string, kinds []*place) (most inventory.Quantity) {
	for _, p := range kinds {
		most = max(most, p.room.of(resource))
	}
	return most
}
