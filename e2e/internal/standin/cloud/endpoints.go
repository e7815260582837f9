package cloud

import (
	"slices"
	"strings"

	"kube-aws/e2e/internal/standin/wire"
)

func describeEndpoint(r *Resource) (map[string]string, wire.Doc) {
	p := r.Properties
	return map[string]string{"vpc-id": p.Text("VpcId"), "vpc-endpoint-state": "available"}, wire.Doc{
		"vpcEndpointId": r.ID, "vpcId": p.Text("VpcId"), "serviceName": p.Text("ServiceName"), "state": "available",
		"privateDnsEnabled": p.Text("PrivateDnsEnabled") == "true", "subnetIdSet": p.Texts("SubnetIds"),
		"groupSet": groupSet(p.Texts("SecurityGroupIds")),
	}
}

func groupSet(ids []string) []wire.Doc {
	return wire.Docs(ids, func(id string) wire.Doc { return wire.Doc{"groupId": id} })
}

// serviceEntries offers every service that is asked for.
// Remove takes one away by its name, or out of one zone as an Offering.
func (c *Cloud) serviceEntries(r *wire.Request) (entries []entry) {
	for _, name := range filterValues(r, "service-name") {
		var zones []string
		for _, zone := range c.zoneEntries(r) {
			zones = append(zones, zone.id)
		}
		zones = slices.DeleteFunc(zones, func(zone string) bool { return c.removed[Offering(name, zone)] })
		if !c.removed[name] {
			entries = append(entries, entry{
				facts: map[string]string{"service-name": name},
				doc:   wire.Doc{"serviceName": name, "availabilityZoneSet": zones},
			})
		}
	}
	return entries
}

// dnsEntries returns an interface endpoint's regional name and its first zonal one, as a list of ZONE:NAME.
func dnsEntries(r *Resource) string {
	_, service, _ := strings.Cut(r.Properties.Text("ServiceName"), "."+r.Region+".")
	domain := "." + service + "." + r.Region + ".vpce." + wire.URLSuffix(r.Region)
	return "ZSTANDINVPCE:" + r.ID + domain + ",ZSTANDINVPCE:" + r.ID + "-" + r.Region + "a" + domain
}
