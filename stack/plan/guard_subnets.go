package plan

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"kube-aws/core/config"
	"kube-aws/stack/internal/cfn"
)

// removableSubnets gives the logical ids of the named subnets that the update removes.
func (p *Plan) removableSubnets(names []string) map[string]bool {
	removable := map[string]bool{}
	for _, name := range names {
		id := name
		for subnet, known := range p.before.meta.Subnets {
			if config.LogicalName(known) == config.LogicalName(name) {
				id = subnet
			}
		}
		_, stays := p.after.Resources[id]
		switch {
		case p.before.Resources[id].Type != cfn.Subnet:
			p.warn("--remove-subnet %s: the stack has no such subnet", name)
		case stays:
			p.warn("--remove-subnet %s: the new template still has it, and the flag never allows a replacement", name)
		default:
			removable[id] = true
		}
	}
	return removable
}

// guardSubnetRemoval lets a named subnet go unless it is in use or comes back under another name.
func (p *Plan) guardSubnetRemoval(id string) {
	if successor := p.successorOf(id); successor != "" {
		p.refuse(p.restoring(Refusal{
			Rule: ruleReplace, Resource: id,
			Problem: fmt.Sprintf("%s (%s) would be replaced by %s, which takes its addresses", id, cfn.Subnet, successor),
		}, existence))
		return
	}
	// The update itself moves routes, gateways and load balancers out; instances must have left before.
	users := usersOf(id, p.after, func(string) bool { return true })
	users = append(users, usersOf(id, p.before, func(resourceType string) bool {
		return slices.Contains([]string{cfn.Group, cfn.LaunchTemplate, cfn.Interface, "AWS::EC2::Instance"}, resourceType)
	})...)
	if len(users) == 0 {
		p.RemovedSubnets = append(p.RemovedSubnets, id)
		return
	}
	slices.Sort(users)
	refusal := p.restoring(Refusal{
		Rule: ruleSubnetInUse, Resource: id,
		Problem: fmt.Sprintf("%s (%s) is still used by %s", id, cfn.Subnet, strings.Join(slices.Compact(users), ", ")),
	}, existence)
	refusal.Remedy += "; move those to other subnets in one update, and remove it in the next"
	p.refuse(refusal)
}

func (p *Plan) successorOf(id string) string {
	cidr := p.before.Resources[id].Properties["CidrBlock"]
	addresses, _ := netip.ParsePrefix(cfn.Text(cidr))
	for _, resource := range p.Resources {
		if resource.Action != Create || resource.Type != cfn.Subnet {
			continue
		}
		otherCIDR := p.after.Resources[resource.LogicalID].Properties["CidrBlock"]
		if other, _ := netip.ParsePrefix(cfn.Text(otherCIDR)); other.Overlaps(addresses) || cfn.Equal(cidr, otherCIDR) {
			return resource.LogicalID
		}
	}
	return ""
}

func usersOf(id string, s *side, counts func(resourceType string) bool) []string {
	var users []string
	for user, resource := range s.Resources {
		if counts(resource.Type) && slices.ContainsFunc(cfn.References(resource.Properties), func(r cfn.Reference) bool { return r.Resource == id }) {
			users = append(users, user)
		}
	}
	return users
}
