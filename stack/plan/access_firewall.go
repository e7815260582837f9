package plan

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"kube-aws/stack/internal/cfn"
)

// opening is one rule of a security group, whether inline or a resource of its own.
type opening struct {
	direction string // Ingress or Egress
	protocol  string
	from, to  string
	peer      string
}

const anyProtocol = "-1"

func (p *Plan) compareFirewalls() {
	before, after := p.before.openings(), p.after.openings()
	for _, group := range sortedKeys(after, nil) {
		for _, o := range after[group] {
			_, err := netip.ParsePrefix(o.peer)
			switch {
			case slices.ContainsFunc(before[group], func(old opening) bool { return old.covers(o) }):
			case o.direction == "Egress" && before[group] == nil: // a new group's way out is no news
			case p.Create && err != nil:
			default:
				p.widen(networkAccess, group, "%s", o)
			}
		}
	}
}

// openings gives the rules of each security group, by its logical or its real id.
func (s *side) openings() map[string][]opening {
	rules := map[string][]opening{}
	ids := sortedKeys(s.Resources, nil)
	for _, id := range ids {
		resource := s.Resources[id]
		for _, direction := range []string{"Ingress", "Egress"} {
			switch resource.Type {
			case cfn.SecurityGroup:
				for _, rule := range cfn.List(resource.Properties["SecurityGroup"+direction]) {
					rules[id] = append(rules[id], readOpening(direction, rule))
				}
			case cfn.SecurityGroup + direction:
				group := groupName(cmp.Or(resource.Properties["GroupId"], resource.Properties["GroupName"]))
				rules[group] = append(rules[group], readOpening(direction, resource.Properties))
			}
		}
	}
	for _, id := range ids {
		// EC2 lets everything out of a group that has no egress rule.
		if s.Resources[id].Type == cfn.SecurityGroup && !slices.ContainsFunc(rules[id], func(o opening) bool { return o.direction == "Egress" }) {
			rules[id] = append(rules[id], opening{direction: "Egress", protocol: anyProtocol, peer: "0.0.0.0/0"})
		}
	}
	return rules
}

// groupName is the same for Ref and for GetAtt GroupId.
func groupName(value any) string {
	if references := cfn.References(value); len(references) == 1 && strings.Count(cfn.Text(value), "${") == 1 {
		return references[0].Resource
	}
	return cfn.Text(value)
}

func readOpening(direction string, rule any) opening {
	if cfn.Map(rule) == nil {
		return opening{direction: direction, protocol: "traffic", peer: cfn.Text(rule)}
	}
	o := opening{direction: direction, protocol: strings.ToLower(firstOf(rule, "IpProtocol")), from: firstOf(rule, "FromPort"), to: firstOf(rule, "ToPort")}
	o.protocol = cmp.Or(map[string]string{"1": "icmp", "6": "tcp", "17": "udp"}[o.protocol], o.protocol)
	o.peer = cmp.Or(
		firstOf(rule, "CidrIp", "CidrIpv6", "SourcePrefixListId", "DestinationPrefixListId", "SourceSecurityGroupName", cfn.AllProperties),
		groupName(cfn.At(rule, "SourceSecurityGroupId")), groupName(cfn.At(rule, "DestinationSecurityGroupId")))
	return o
}

func (o opening) covers(other opening) bool {
	wide, _ := netip.ParsePrefix(o.peer)
	narrow, _ := netip.ParsePrefix(other.peer)
	return o.direction == other.direction &&
		(o.peer == other.peer || wide.Overlaps(narrow) && wide.Bits() <= narrow.Bits()) &&
		(o.protocol == anyProtocol || o.protocol == other.protocol && o.coversPorts(other))
}

func (o opening) coversPorts(other opening) bool {
	if o.from == other.from && o.to == other.to {
		return true
	}
	if !o.hasPorts() {
		return o.from == "-1" // every ICMP type
	}
	atMost := func(a, b string) bool {
		low, lowKnown := cfn.Int(a)
		high, highKnown := cfn.Int(b)
		return lowKnown && highKnown && low <= high
	}
	return atMost(o.from, other.from) && atMost(other.to, o.to)
}

func (o opening) hasPorts() bool { return o.protocol == "tcp" || o.protocol == "udp" }

func (o opening) String() string {
	what := o.protocol
	switch {
	case o.protocol == anyProtocol:
		what = "all traffic"
	case o.hasPorts() && o.from == o.to:
		what += " " + o.from
	case o.hasPorts():
		what += " " + o.from + "-" + o.to
	}
	if o.direction == "Egress" {
		return fmt.Sprintf("lets out %s to %s", what, o.peer)
	}
	return fmt.Sprintf("lets in %s from %s", what, o.peer)
}
