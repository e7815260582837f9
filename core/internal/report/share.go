package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kube-aws/core/internal/workflow/fleet"
	"kube-aws/stack"
	"kube-aws/stack/plan"
)

// section holds the changes and messages that exactly one set of clusters has in common.
type section struct {
	title   string
	members []int
	plan.Plan
	rows                       []row
	errors, warnings, problems []string
}

// sharing sorts the parts of many clusters' reports into sections.
type sharing struct {
	outcomes []fleet.Outcome
	sections []*section
}

// share sorts the clusters' reports into sections, and returns those with the most clusters first.
func share(outcomes []fleet.Outcome, detail Detail) []*section {
	s := &sharing{outcomes: outcomes}
	s.addMessages()
	s.addRows(detail)
	s.addVerdicts()
	s.addDetails(detail)
	slices.SortFunc(s.sections, func(a, b *section) int {
		return cmp.Or(len(b.members)-len(a.members), slices.Compare(a.members, b.members))
	})
	return s.sections
}

func (s *sharing) addMessages() {
	warnings := func(o fleet.Outcome) []string { return o.Warnings }
	spreadIdentical(s, errorOf, func(to *section) *[]string { return &to.errors })
	spreadIdentical(s, warnings, func(to *section) *[]string { return &to.warnings })
	spreadIdentical(s, problemsOf, func(to *section) *[]string { return &to.problems })
}

func (s *sharing) addRows(detail Detail) {
	rows := ofPlan(func(p *plan.Plan) []row {
		if p.Create {
			return nil
		}
		return changedRows(p, detail)
	})
	spread(s, rows, rowKey, func(to *section, same []row) { to.rows = append(to.rows, mergeSizes(same)) })
	for i, o := range s.outcomes {
		if o.Plan != nil && o.Plan.Create { // a new cluster reads best in one piece
			s.section([]int{i}).rows = changedRows(o.Plan, detail)
		}
	}
}

func (s *sharing) addVerdicts() {
	spreadIdentical(s, planWarningsOf, func(to *section) *[]string { return &to.Warnings })
	spreadIdentical(s, ofPlan(func(p *plan.Plan) []plan.Refusal { return p.Refusals }),
		func(to *section) *[]plan.Refusal { return &to.Refusals })
	spreadIdentical(s, ofPlan(func(p *plan.Plan) []plan.Refusal { return p.Allowed }),
		func(to *section) *[]plan.Refusal { return &to.Allowed })
	spreadIdentical(s, ofPlan(func(p *plan.Plan) []plan.Widening { return p.Access }),
		func(to *section) *[]plan.Widening { return &to.Access })
	spreadIdentical(s, ofPlan(func(p *plan.Plan) []plan.Run { return p.Runs }),
		func(to *section) *[]plan.Run { return &to.Runs })
	spreadIdentical(s, ofPlan(func(p *plan.Plan) []plan.Loss { return p.Lost }),
		func(to *section) *[]plan.Loss { return &to.Lost })
}

func (s *sharing) addDetails(detail Detail) {
	resources := ofPlan(func(p *plan.Plan) []plan.Resource {
		return slices.DeleteFunc(slices.Clone(p.Resources), func(r plan.Resource) bool {
			// The add-ons' wait condition has a different id in each cluster, and adds nothing to the add-ons' row.
			return p.Create || r.Type == stack.WaitType || !worthListing(p, r, detail)
		})
	})
	spread(s, resources, resourceKey, func(to *section, same []plan.Resource) {
		to.Resources = append(to.Resources, same[0])
	})
	stackChanges := ofPlan(func(p *plan.Plan) []plan.Change {
		if detail == Short && len(p.Resources) > 0 {
			return nil
		}
		return p.Stack
	})
	spreadIdentical(s, stackChanges, func(to *section) *[]plan.Change { return &to.Stack })
	if detail == Full {
		editKey := func(e edit) string { return e.key }
		spread(s, ofPlan(edits), editKey, func(to *section, same []edit) { to.Files = appendEdit(to.Files, same) })
	}
}

// spreadIdentical is spread for parts that count as the same only if they are equal. They go into the given list.
func spreadIdentical[T any](s *sharing, partsOf func(fleet.Outcome) []T, listIn func(*section) *[]T) {
	spread(s, partsOf, identical, func(to *section, same []T) {
		list := listIn(to)
		*list = append(*list, same[0])
	})
}

// spread groups the clusters' parts by key, and adds each group to the section of the clusters that have it.
func spread[T any](
	s *sharing, partsOf func(fleet.Outcome) []T, keyOf func(T) string, add func(to *section, same []T),
) {
	var keys []string
	parts, members := map[string][]T{}, map[string][]int{}
	for i, o := range s.outcomes {
		for _, part := range partsOf(o) {
			key := keyOf(part)
			if parts[key] == nil {
				keys = append(keys, key)
			}
			parts[key], members[key] = append(parts[key], part), append(members[key], i)
		}
	}
	for _, key := range keys {
		add(s.section(slices.Compact(members[key])), parts[key])
	}
}

func (s *sharing) section(members []int) *section {
	for _, known := range s.sections {
		if slices.Equal(known.members, members) {
			return known
		}
	}
	added := &section{title: s.title(members), members: members}
	s.sections = append(s.sections, added)
	return added
}

// title lists the section's clusters, or those outside it if that is much shorter.
func (s *sharing) title(members []int) string {
	var in, out []string
	for i, o := range s.outcomes {
		name := o.Folder
		if name == "." {
			name = cmp.Or(o.Cluster, name)
		}
		if slices.Contains(members, i) {
			in = append(in, name)
		} else {
			out = append(out, name)
		}
	}
	switch {
	case len(out) == 0 && len(in) > 1:
		return fmt.Sprintf("all %d clusters", len(in))
	case len(in) > len(out)+3:
		return "all clusters but " + strings.Join(out, ", ")
	}
	return strings.Join(in, ", ")
}

func ofPlan[T any](partsOf func(*plan.Plan) []T) func(fleet.Outcome) []T {
	return func(o fleet.Outcome) []T {
		if o.Plan == nil {
			return nil
		}
		return partsOf(o.Plan)
	}
}

// planWarningsOf leaves out the warnings that the command has also reported by itself, as a render does.
func planWarningsOf(o fleet.Outcome) []string {
	if o.Plan == nil {
		return nil
	}
	isReported := func(warning string) bool { return slices.Contains(o.Warnings, warning) }
	return slices.DeleteFunc(slices.Clone(o.Plan.Warnings), isReported)
}

func errorOf(o fleet.Outcome) []string {
	if o.Error == "" {
		return nil
	}
	return []string{o.Error}
}

func problemsOf(o fleet.Outcome) []string {
	if o.Status == nil {
		return nil
	}
	problems := slices.Clone(o.Status.Problems)
	for _, drift := range o.Status.Drift {
		problem := drift.Resource + " has drifted: " + drift.Status
		if drift.Property != "" {
			problem = fmt.Sprintf("%s has drifted: %s is %s, not %s",
				drift.Resource, drift.Property, drift.Actual, drift.Expected)
		}
		problems = append(problems, problem)
	}
	return problems
}
