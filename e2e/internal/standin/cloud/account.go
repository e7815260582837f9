package cloud

import (
	"cmp"
	"slices"
	"strconv"

	"kube-aws/e2e/internal/standin/oidc"
	"kube-aws/e2e/internal/standin/wire"
)

// Settings are an account's own. The zero value is a new account's.
type Settings struct {
	AddressQuota int    // Elastic IPs in a region; default 5
	EBSKey       string // the default key for EBS; default AWS's own
	// Quotas are what Service Quotas reports, by quota code. They do not limit launches.
	Quotas map[string]int
	// MFADevice and MFACode, if set, are what it takes to assume a role.
	MFADevice, MFACode string
	// Issuer, if set, switches outbound identity federation on.
	Issuer oidc.Issuer
	// MixRolls lets any change of a MixedInstancesPolicy start a rolling update, which AWS's guide does not promise.
	MixRolls bool
}

func (c *Cloud) addressQuota() int { return cmp.Or(c.Settings.AddressQuota, 5) }

// addressesInUse leaves out those from a pool that the account brought.
func (c *Cloud) addressesInUse(region string) int {
	return len(slices.DeleteFunc(c.All(addressType, region), func(r *Resource) bool {
		return r.Properties["PublicIpv4Pool"] != nil
	}))
}

// withAccountCalls adds the EC2 calls that describe the account's settings and quotas.
func (c *Cloud) withAccountCalls(actions map[string]wire.Handler) map[string]wire.Handler {
	actions["DescribeAddresses"] = func(r *wire.Request) (wire.Doc, error) { // it has no pages
		return wire.Doc{"addressesSet": wire.Docs(c.All(addressType, r.Region), func(address *Resource) wire.Doc {
			return wire.Doc{
				"allocationId":   address.ID,
				"domain":         "vpc",
				"publicIpv4Pool": cmp.Or(address.Properties.Text("PublicIpv4Pool"), "amazon"),
			}
		})}, nil
	}
	actions["DescribeAccountAttributes"] = func(*wire.Request) (wire.Doc, error) {
		return wire.Doc{"accountAttributeSet": []wire.Doc{{
			"attributeName":     "vpc-max-elastic-ips",
			"attributeValueSet": []wire.Doc{{"attributeValue": strconv.Itoa(c.addressQuota())}},
		}}}, nil
	}
	actions["GetEbsDefaultKmsKeyId"] = func(*wire.Request) (wire.Doc, error) {
		return wire.Doc{"kmsKeyId": cmp.Or(c.Settings.EBSKey, "alias/aws/ebs")}, nil
	}
	return actions
}

// Offering is the id by which Remove takes an instance type out of one zone.
func Offering(instanceType, zone string) string { return instanceType + "@" + zone }

func (c *Cloud) offeringEntries(r *wire.Request) (entries []entry) {
	for _, kind := range c.instanceTypeEntries(r) {
		for _, zone := range c.zoneEntries(r) {
			if !c.removed[Offering(kind.id, zone.id)] {
				entries = append(entries, entry{
					facts: map[string]string{"instance-type": kind.id, "location": zone.id},
					doc:   wire.Doc{"instanceType": kind.id, "location": zone.id, "locationType": "availability-zone"},
				})
			}
		}
	}
	return entries
}

func describeDHCPOptions(r *Resource) (map[string]string, wire.Doc) {
	servers := wire.Docs(r.Properties.Texts("DomainNameServers"), func(server string) wire.Doc {
		return wire.Doc{"value": server}
	})
	return nil, wire.Doc{
		"dhcpOptionsId":        r.ID,
		"dhcpConfigurationSet": []wire.Doc{{"key": "domain-name-servers", "valueSet": servers}},
	}
}

func (c *Cloud) describeVPC(r *Resource) (map[string]string, wire.Doc) {
	options := "default"
	for _, association := range c.All("AWS::EC2::VPCDHCPOptionsAssociation", r.Region) {
		if association.Properties.Text("VpcId") == r.ID {
			options = association.Properties.Text("DhcpOptionsId")
		}
	}
	return map[string]string{"vpc-id": r.ID}, wire.Doc{
		"vpcId": r.ID, "ownerId": wire.Account, "cidrBlock": r.Properties.Text("CidrBlock"), "dhcpOptionsId": options,
		"cidrBlockAssociationSet": wire.Docs(c.rangesOf(r), func(block string) wire.Doc {
			return wire.Doc{"cidrBlock": block, "cidrBlockState": wire.Doc{"state": "associated"}}
		}),
	}
}
