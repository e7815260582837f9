package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"kube-aws/core/shared/words"
	"kube-aws/stack"
	"kube-aws/stack/plan/internal/guard"
)

var roomRule = guard.Allowable("room", "a roll whose new nodes the account's quotas, the subnets or the pod range "+
	"cannot take, even one at a time. It needs the account, so a plan made offline leaves it out.").
	If("you are sure that the new nodes can launch")

// Limit is something that nodes use up, such as a quota of vCPUs or the addresses of some subnets.
type Limit struct {
	// Name is a noun phrase, and Unit a plural noun.
	Name, Unit string
	// Free is what is left now.
	Free int
	// Before and After hold what one node of each group uses, by the group's name, before and after the update.
	Before, After map[string]float64
	// ZonesBefore and ZonesAfter are set for a limit that holds in one zone. They count each group's zones.
	ZonesBefore, ZonesAfter map[string]int
	// Remedy says how to get more.
	Remedy string
}

// nodes returns the most of a group's nodes that the limit holds for, before and after the update.
func (l Limit) nodes(g *Group) (before, after int) {
	running := 0
	if g.Live {
		running = g.Nodes
	}
	zones := max(l.ZonesAfter[g.Name], 1)
	before = divideUp(running, cmp.Or(l.ZonesBefore[g.Name], zones))
	after = divideUp(g.running(running), zones)
	if growth := g.running(running) - running; growth > 0 { // this zone may be the one with the fewest nodes
		after = max(after, before+divideUp(growth, zones))
	}
	return before, after
}

// extra returns what extra instances of a group use. If the nodes get larger, the growth counts as lasting.
// CloudFormation chooses which nodes go, so a whole batch may be in one zone.
func (l Limit) extra(g *Group, instances int) float64 {
	if here, _ := l.nodes(g); l.ZonesAfter != nil {
		instances = min(instances, here)
	}
	return min(l.Before[g.Name], l.After[g.Name]) * float64(instances)
}

// lasting returns how much more a group uses after the update than now.
func (l Limit) lasting(g *Group) float64 {
	before, after := l.nodes(g)
	return max(l.After[g.Name]*float64(after)-l.Before[g.Name]*float64(before), 0)
}

// FitBatches shrinks batches until the update's extra instances fit the limits and the pod range, and refuses an
// update in which no new node could launch. It returns the parameters that change. Call it after AddLiveSizes.
func (p *Plan) FitBatches(limits []Limit) map[string]string {
	limits = slices.Concat(limits, podRange(p))
	free := make([]float64, len(limits))
	for i, limit := range limits {
		free[i] = float64(limit.Free)
	}
	parameters := map[string]string{}
	for _, wave := range p.waves() {
		f := fitting{plan: p, limits: limits, free: free}
		for _, g := range wave {
			for i, limit := range limits {
				free[i] -= limit.lasting(g)
			}
			if g.Batches > 0 {
				f.shares = append(f.shares, &share{Group: g, pace: paceOf(p, *g), batch: g.BatchSize})
			}
		}
		for _, shrunk := range f.fit() {
			shrunk.FullBatchSize, shrunk.maxBatch = shrunk.BatchSize, shrunk.batch
			parameters[p.surging[shrunk.Name].BatchParameter] = strconv.Itoa(shrunk.batch)
		}
	}
	estimate(p)
	return parameters
}

// podRange returns the limit that podCIDR sets, if the cluster gives each node a part of it.
func podRange(p *Plan) []Limit {
	room, known := p.after.Cluster.NodesInPodRange()
	if !known {
		return nil
	}
	each := map[string]float64{}
	for _, g := range p.Groups {
		if g.Role != stack.Controller && g.Role != stack.Worker {
			continue
		}
		if each[g.Name] = 1; g.Live {
			room -= g.Nodes
		}
	}
	return []Limit{{
		Name: "podCIDR " + p.after.Meta.PodCIDR, Unit: "node ranges", Free: max(room, 0),
		Before: each, After: each, Remedy: "run fewer nodes",
	}}
}

// share is one group's entry in a fitting. Group.BatchSize is the batch size that the group asks for, and batch is the
// size that it gets.
type share struct {
	*Group
	pace  pace
	batch int
}

// fitting divides what the limits have left among groups that roll at the same time.
type fitting struct {
	plan   *Plan
	limits []Limit
	// free is what each limit has left for extra instances.
	free   []float64
	shares []*share
}

// need returns how much of a limit the extra instances use at the peak.
func (f *fitting) need(limit Limit) (sum float64) {
	for _, s := range f.shares {
		sum += limit.extra(s.Group, s.pace.with(s.batch).extra)
	}
	return sum
}

// exceeded lists the limits that the current batches exceed, among those that any of the shares uses.
func (f *fitting) exceeded(shares ...*share) (indexes []int) {
	for i, limit := range f.limits {
		uses := func(s *share) bool { return limit.After[s.Name] > 0 }
		if slices.ContainsFunc(shares, uses) && f.need(limit) > f.free[i] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// fit returns the shares that it has shrunk. Each starts from one node, and the next node
// always goes to the group that has the smallest part of its full batch.
func (f *fitting) fit() (shrunk []*share) {
	if f.exceeded(f.shares...) == nil {
		return nil
	}
	var growing []*share
	for _, s := range f.shares {
		if s.batch > 1 && f.plan.surging[s.Name].BatchParameter != "" {
			s.batch, growing = 1, append(growing, s)
		}
	}
	for _, i := range f.exceeded(f.shares...) {
		f.reportShortage(i)
	}
	stopped := make([][]string, len(f.limits))
	for len(growing) > 0 {
		next := slices.MinFunc(growing, func(a, b *share) int { return a.batch*b.BatchSize - b.batch*a.BatchSize })
		next.batch++
		over := f.exceeded(next)
		if over != nil {
			next.batch--
			shrunk = append(shrunk, next)
			shrinkage := fmt.Sprintf("from %d to %d in %s", next.BatchSize, next.batch, next.Name)
			stopped[over[0]] = append(stopped[over[0]], shrinkage)
		}
		if over != nil || next.batch == next.BatchSize {
			growing = slices.DeleteFunc(growing, func(s *share) bool { return s == next })
		}
	}
	for i, groups := range stopped {
		if groups != nil && !f.plan.Refused() {
			f.plan.warn("batches shrink %s, because %s; to roll faster, %s",
				words.Series(groups, "and"), f.room(i), f.limits[i].Remedy)
		}
	}
	return shrunk
}

// room describes what a limit has left.
func (f *fitting) room(i int) string {
	limit := f.limits[i]
	text := fmt.Sprintf("only %d %s are free in %s", limit.Free, limit.Unit, limit.Name)
	if kept := math.Ceil(float64(limit.Free) - f.free[i]); kept > 0 {
		text += fmt.Sprintf(", and more or larger nodes will take %.0f permanently", kept)
	}
	return text
}

// reportShortage reports a limit that even the smallest batches exceed. A roll still finishes if one new node can
// launch at a time.
func (f *fitting) reportShortage(i int) {
	limit, remedy := f.limits[i], f.limits[i].Remedy
	var stuck []string
	for _, s := range f.shares {
		first := limit.extra(s.Group, min(s.pace.with(s.batch).surge, 1))
		if limit.After[s.Name] > 0 && first > f.free[i] {
			stuck = append(stuck, s.Name)
		}
	}
	if stuck == nil {
		if len(f.shares) > 1 {
			remedy += ", or set worker.nodePoolRollingStrategy to Sequential"
		}
		f.plan.warn("%s, and the smallest batches need %.0f, so new nodes will wait for old ones to end "+
			"and may pass rolling.signalTimeout; %s", f.room(i), math.Ceil(f.need(limit)), remedy)
		return
	}
	if f.free[i] >= 0 {
		remedy += ", or set rolling.surge to 0, so that old nodes go first"
	}
	f.plan.record(guard.Finding{
		Rule: roomRule, Subject: stuck[0] + "/" + limit.Unit, Remedy: remedy,
		Problem: words.Series(stuck, "and") + " could not get the new nodes that the roll needs: " + f.room(i),
	})
}
