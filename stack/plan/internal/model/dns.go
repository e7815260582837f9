package model

import (
	"slices"
	"strings"

	"kube-aws/stack/internal/cfn"
)

const (
	recordType = "AWS::Route53::RecordSet"
	zoneType   = "AWS::Route53::HostedZone"
)

// record is a name with an IPv4 address, or one that stands for another name.
type record struct {
	id, zone, name string
	// target is the load balancer or network interface that the record follows, if it follows one.
	target string
}

func dnsName(value any) string { return strings.TrimSuffix(strings.ToLower(cfn.Text(value)), ".") }

func (n *network) readDNS() {
	n.zones = map[string]string{}
	n.each(zoneType, func(id string, zone map[string]any) {
		if slices.ContainsFunc(cfn.List(zone["VPCs"]), func(vpc any) bool {
			return idOf(cfn.At(vpc, "VPCId")) == n.vpc && !differs(cfn.At(vpc, "VPCRegion"), n.Meta.Region)
		}) {
			n.zones[dnsName(zone["Name"])] = id
		}
	})
	n.each(recordType, func(id string, properties map[string]any) { n.readRecord(id, properties, properties) })
	n.each(recordType+"Group", func(id string, group map[string]any) {
		for _, properties := range cfn.List(group["RecordSets"]) {
			n.readRecord(id, group, cfn.Map(properties))
		}
	})
}

func (n *network) readRecord(id string, owner, properties map[string]any) {
	if differs(properties["Type"], "A", "CNAME") {
		return
	}
	r := record{id: id, zone: idOf(owner["HostedZoneId"]), name: dnsName(properties["Name"])}
	if named := dnsName(owner["HostedZoneName"]); named != "" {
		if r.zone = n.zones[named]; r.zone == "" {
			r.zone = named
		}
	}
	alias, values := cfn.Map(properties["AliasTarget"]), cfn.List(properties["ResourceRecords"])
	switch {
	case alias != nil && alias["HostedZoneId"] != nil && (len(cfn.References(alias)) < 2 || cfn.References(alias)[0].Resource == cfn.References(alias)[1].Resource):
		values = []any{alias["DNSName"]}
	case alias != nil || properties["TTL"] == nil:
		values = nil // Route 53 refuses the record
	}
	if len(values) == 1 {
		if used := cfn.References(values[0]); len(used) == 1 && (used[0].Attribute == "PrimaryPrivateIpAddress") == (alias == nil && properties["Type"] == "A") {
			r.target = used[0].Resource
		}
	}
	if r.zone != "" {
		n.records = append(n.records, r)
	}
}

// resolve looks a name up as a node would. A name that the stack has no say in gives neither a record nor an obstacle.
func (n *network) resolve(name string) (record, obstacle) {
	vpc := n.properties(n.vpc, cfn.VPC)
	if vpc != nil && differs(vpc["EnableDnsSupport"], "true") {
		return record{}, because(n.vpc, "%s does not have EnableDnsSupport: true, which nodes need to look up any name", n.vpc)
	}
	suffix := name
	for n.zones[suffix] == "" {
		var more bool
		if _, suffix, more = strings.Cut(suffix, "."); more {
			continue
		}
		if own := strings.ToLower(n.Meta.ClusterName) + ".internal"; strings.HasSuffix(name, "."+own) {
			return record{}, because("", "the VPC has no private hosted zone named %s", own)
		}
		return record{}, obstacle{}
	}
	zone := n.zones[suffix]
	if vpc != nil && differs(vpc["EnableDnsHostnames"], "true") {
		return record{}, because(n.vpc, "%s does not have EnableDnsHostnames: true, which a private hosted zone needs", n.vpc)
	}
	_, parent, _ := strings.Cut(name, ".")
	for _, wanted := range []string{name, "*." + parent} {
		for _, r := range slices.Backward(n.records) {
			if r.zone == zone && r.name == wanted {
				return r, obstacle{}
			}
		}
	}
	return record{}, because(zone, "%s has no address record for %s", zone, name)
}

// foreignResolvers finds DHCP options that take the VPC's own resolver away.
func (n *network) foreignResolvers() (o obstacle) {
	n.each("AWS::EC2::VPCDHCPOptionsAssociation", func(_ string, association map[string]any) {
		id := idOf(association["DhcpOptionsId"])
		options := n.properties(id, "AWS::EC2::DHCPOptions")
		if servers := idsOf(options["DomainNameServers"]); options != nil && idOf(association["VpcId"]) == n.vpc && !slices.Contains(servers, "AmazonProvidedDNS") {
			o = because(id, "%s gives nodes the resolvers [%s] in place of AmazonProvidedDNS, and only that knows the private hosted zone", id, strings.Join(servers, ", "))
		}
	})
	return o
}
