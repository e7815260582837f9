package model

import (
	"net/netip"
	"slices"

	"kube-aws/stack/internal/cfn"
)

type aclEntry struct {
	number        int
	egress, allow bool
	protocol      string
	from, to      string
	addresses     netip.Prefix
}

func (n *network) readACLs() {
	n.each("AWS::EC2::SubnetNetworkAclAssociation", func(_ string, association map[string]any) {
		n.acls[idOf(association["SubnetId"])] = idOf(association["NetworkAclId"])
	})
	n.entries = map[string][]aclEntry{}
	n.each("AWS::EC2::NetworkAclEntry", func(id string, properties map[string]any) {
		if n.retired[id] && properties["RuleAction"] == "deny" {
			return // what it stops is stopped today as well
		}
		entry := aclEntry{
			egress: properties["Egress"] == "true", allow: properties["RuleAction"] != "deny", protocol: protocolName(properties["Protocol"]),
			from: cfn.Text(cfn.At(properties, "PortRange", "From")), to: cfn.Text(cfn.At(properties, "PortRange", "To")),
		}
		entry.number, _ = cfn.Int(properties["RuleNumber"])
		entry.addresses, _ = netip.ParsePrefix(cfn.Text(properties["CidrBlock"]))
		if block := properties["CidrBlock"]; block != nil && !cfn.Known(block) && entry.allow {
			entry.addresses = netip.MustParsePrefix(anywhere)
		}
		acl := idOf(properties["NetworkAclId"])
		n.entries[acl] = append(n.entries[acl], entry)
	})
	for _, entries := range n.entries {
		slices.SortStableFunc(entries, func(a, b aclEntry) int { return a.number - b.number })
	}
}

func (n *network) filteredOut(subnet string, to host, t traffic) obstacle {
	return n.filtered(subnet, true, to, t)
}

func (n *network) filteredIn(subnet string, from host, t traffic) obstacle {
	return n.filtered(subnet, false, from, t)
}

// filtered judges the replies too, as a network ACL keeps no state.
func (n *network) filtered(subnet string, egress bool, peer host, t traffic) obstacle {
	acl, associated := n.acls[subnet]
	if !associated || peer.subnet == subnet || t == (traffic{}) {
		return obstacle{}
	}
	way := map[bool]string{true: "out of", false: "into"}
	if !n.aclAllows(acl, egress, peer, t) {
		return because(acl, "%s does not let %s %s the subnet %s", acl, t, way[egress], n.SubnetName(subnet))
	}
	// The ends of Linux's range of ports for clients.
	for _, port := range []int{32768, 60999} {
		if t.protocol == "tcp" && !n.aclAllows(acl, !egress, peer, traffic{"tcp", port}) {
			return because(acl, "%s does not let replies to ports 32768-60999 %s the subnet %s", acl, way[!egress], n.SubnetName(subnet))
		}
	}
	return obstacle{}
}

func (n *network) aclAllows(acl string, egress bool, peer host, t traffic) bool {
	for _, entry := range n.entries[acl] {
		applies := peer.mayBeIn(entry.addresses) && (entry.allow || peer.address.IsValid() || entry.addresses.Bits() == 0)
		if entry.egress == egress && applies && t.within(entry.protocol, entry.from, entry.to) {
			return entry.allow
		}
	}
	return n.properties(acl, "AWS::EC2::NetworkAcl") == nil
}
