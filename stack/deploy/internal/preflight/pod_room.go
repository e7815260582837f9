package preflight

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"

	"kube-aws/core/shared/vpccni"
	"kube-aws/core/shared/words"
	"kube-aws/stack"
)

// fullNode is more pods than any node runs.
const fullNode = 10_000

// podRoom checks that the nodes which a deployment adds can get addresses for their pods; podLimits deals with those
// that it replaces. It looks only at what changes, since a subnet that is full already must not block an update.
func (c *checker) podRoom(ctx context.Context) error {
	n := c.newPodNetwork()
	changed := slices.DeleteFunc(n.after.sorted(), func(g podGroup) bool { return g.takesLike(n.before[g.Name]) })
	if len(changed) == 0 && (len(n.after) == 0 || len(c.template.removedSubnets()) == 0) {
		return nil
	}
	if err := c.readLimits(ctx, slices.Concat(n.before.sorted(), n.after.sorted())); err != nil {
		return err
	}
	for _, g := range changed {
		if !g.launchesLike(n.before[g.Name]) {
			c.checkPodTypes(g)
		}
	}
	err := c.survey(ctx, n)
	for _, s := range n.supplies {
		if slices.ContainsFunc(changed, s.serves) {
			c.checkSupply(n, s, slices.DeleteFunc(slices.Clone(changed), func(g podGroup) bool { return !s.serves(g) }))
		}
	}
	c.checkRemovedSubnets(n)
	return err
}

// checkSupply takes the changed groups that the supply serves.
func (c *checker) checkSupply(n *podNetwork, s supply, changed []podGroup) {
	var growing []string
	certain, one, likely := 0, 0, 0
	for _, g := range changed {
		if added := g.minSize - len(n.nodes[g.Name]); added > 0 {
			least, _ := g.takes(0, s.best)
			_, usual := g.takes(n.pods[g.Name], s.worst)
			certain += added / len(g.spread) * least
			one = max(one, least)
			likely += vpccni.DivideUp(added, len(g.spread)) * usual
			growing = append(growing, g.Name)
		}
	}
	certain = max(certain, one) // with fewer new nodes than zones, any zone may get one
	free := fmt.Sprintf("only %d %s are free in %s", s.free, s.unit, s.name)
	switch who, most := words.Series(growing, "and"), n.mostGrowth(s); {
	case certain > s.free:
		c.problem("%s, and the new nodes of %s need %d before they run any pod; %s", free, who, certain, s.remedy)
	case likely > s.free:
		c.warn("%s, and the new nodes of %s may need %d; %s", free, who, likely, s.remedy)
	case most > s.free:
		c.warn("%s, and the groups there can take %d more with full nodes at their largest size, counting a roll's "+
			"extra nodes; %s", free, most, s.remedy)
	}
}

// mostGrowth returns how much more of a supply the groups can take than they have. Controllers run few pods.
func (n *podNetwork) mostGrowth(s supply) (sum int) {
	for name, g := range n.after {
		pods := fullNode
		if g.Role == stack.Controller {
			pods = n.pods[name]
		}
		if _, most := g.takes(pods, s.worst); s.serves(g) {
			sum += most * vpccni.DivideUp(g.maxSize, len(g.spread))
		}
	}
	each, zones := n.usual(s, n.before)
	for name := range each {
		if _, stays := n.after[name]; stays {
			sum -= int(each[name]) * len(n.nodes[name]) / zones[name]
		}
	}
	return sum
}

// removedSubnets returns the logical ids of the subnets that the deployment deletes.
func (t template) removedSubnets() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.deployed)), func(id string) bool {
		_, stays := t.resources[id]
		return stays || t.deployed[id].Type != subnetType
	})
}

// checkRemovedSubnets finds nodes that still have interfaces in a subnet which was the pods' before an earlier update.
func (c *checker) checkRemovedSubnets(n *podNetwork) {
	for _, subnet := range c.template.removedSubnets() {
		for _, eni := range n.interfaces {
			if aws.ToString(eni.SubnetId) != n.physicalIDs[subnet] {
				continue
			}
			for group, nodes := range n.nodes {
				if slices.Contains(nodes, instanceOf(eni)) {
					c.problem("subnets: nodes of %s still have addresses for their pods in %s, so it cannot go yet; "+
						"first replace them with `kube-aws roll %s`", group,
						nameSubnets([]string{subnet}, c.Deployed.Metadata.Subnets), group)
				}
			}
		}
	}
}
