package placement

import (
	"cmp"
	"slices"
	"strings"

	"kube-aws/stack/internal/inventory"
)

// site is a group with its running nodes.
type site struct {
	Change
	nodes []*inventory.Node
	// labelValues counts the nodes that have each value of each label.
	labelValues map[string]map[string]int
	// daemons is the least that the pods which stay with a node take on any of the nodes.
	daemons inventory.Resources
	// before and after are the kinds of node that it launches.
	before, after []*place
	displaced     bool
}

// cluster is the inventory, sorted into the groups of an update.
type cluster struct {
	conventions
	machines map[string]inventory.Resources
	sites    []*site
	// running has every node by name, and before and after have all the places on each side of the update.
	running       map[string]*place
	before, after []*place
	// named has the running nodes by the key and value of each of their nameLabels.
	named map[[2]string][]*place
	// buckets is how many have been handed out. A bucket is one zone of one group on one side.
	buckets int
}

func newCluster(u Update) *cluster {
	c := &cluster{machines: u.Machines, running: map[string]*place{}}
	byIdentity := map[[2]string]*site{}
	for _, change := range u.Changes {
		s := &site{Change: change, labelValues: map[string]map[string]int{}, displaced: change.displaces()}
		c.sites = append(c.sites, s)
		if s.Before != nil && s.Before.Labels[inventory.RoleLabel] != "" {
			byIdentity[identity(s.Before.Labels)] = s
		}
	}
	daemons := daemonRequests(u.Pods)
	var everywhere inventory.Resources
	for i := range u.Nodes {
		node := &u.Nodes[i]
		p := runningPlace(node, byIdentity[identity(node.Metadata.Labels)])
		c.running[p.name] = p
		if p.site != nil {
			p.site.add(node, daemons[p.name])
			everywhere = least(everywhere, daemons[p.name])
		} else if !node.Spec.Unschedulable {
			c.before, c.after = append(c.before, p), append(c.after, p)
		}
	}
	c.conventions = learnConventions(c.sites, u.Nodes)
	c.indexNames()
	for _, s := range c.sites {
		if len(s.nodes) == 0 {
			s.daemons = everywhere
		}
		s.before, s.after = c.kindsOf(s, s.Before), c.kindsOf(s, s.After)
		s.markEmptyZones()
		c.before, c.after = append(c.before, s.before...), append(c.after, s.after...)
	}
	return c
}

func (c *cluster) indexNames() {
	c.named = map[[2]string][]*place{}
	for _, node := range c.running {
		for key, value := range node.labels {
			if label := [2]string{key, value}; c.nameLabels[key] {
				c.named[label] = append(c.named[label], node)
			}
		}
	}
}

// identity tells the Nodes of one group from those of the others.
func identity(labels map[string]string) [2]string {
	return [2]string{labels[inventory.RoleLabel], labels[inventory.PoolLabel]}
}

// runningPlace leaves out the taints with which Kubernetes marks a node's passing troubles.
func runningPlace(node *inventory.Node, s *site) *place {
	return &place{
		site: s, name: node.Metadata.Name, labels: node.Metadata.Labels, room: room{node.Status.Allocatable, true},
		taints: filter(node.Spec.Taints, func(t inventory.Taint) bool {
			return t.Repels() && !strings.HasPrefix(t.Key, "node.kubernetes.io/")
		}),
	}
}

func (s *site) add(node *inventory.Node, daemons inventory.Resources) {
	s.nodes, s.daemons = append(s.nodes, node), least(s.daemons, daemons)
	for key, value := range node.Metadata.Labels {
		if s.labelValues[key] == nil {
			s.labelValues[key] = map[string]int{}
		}
		s.labelValues[key][value]++
	}
}

// kindsOf returns a place for each zone and instance type of a pool that can have nodes.
func (c *cluster) kindsOf(s *site, pool *Pool) (kinds []*place) {
	if pool == nil || pool.Most() == 0 {
		return nil
	}
	taints := filter(pool.Taints, func(t inventory.Taint) bool { return !c.lifted[t.Key] })
	unsure := c.otherLabels(s, pool)
	for _, instanceType := range pool.InstanceTypes {
		architecture, space := pool.Architecture, c.roomByCatalogue(pool, instanceType)
		if node := s.sample(instanceType); node != nil {
			architecture = cmp.Or(node.Metadata.Labels[architectureLabels[0]], architecture)
			space = s.roomBySample(pool, node, c.machines[instanceType])
		}
		subtract(space.amounts, s.daemons)
		for i, zone := range pool.Zones {
			kinds = append(kinds, &place{
				site: s, labels: c.labelsOf(pool, zone, instanceType, architecture), taints: taints, unsure: unsure,
				room: space, bucket: c.buckets + i,
			})
		}
	}
	c.buckets += len(pool.Zones)
	return kinds
}

// markEmptyZones deals with a group that has fewer nodes than zones. If it keeps its nodes, they stay where they are.
// If it only replaces them, the update is no worse than any other roll.
func (s *site) markEmptyZones() {
	switch {
	case s.After == nil || !s.After.skipsZones():
	case s.newlySkipsZones():
		for _, p := range s.after {
			p.byChance = true
		}
	case !s.Replaced && s.After.Nodes == s.Before.Nodes && len(s.nodes) >= s.After.Nodes:
		isEmpty := func(p *place) bool {
			zone := zoneOf(p.labels)
			return zone != "" && s.labelValues[zoneLabels[0]][zone] == 0
		}
		s.before, s.after = slices.DeleteFunc(s.before, isEmpty), slices.DeleteFunc(s.after, isEmpty)
	}
}
