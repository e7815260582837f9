package config

import (
	"net/netip"
	"slices"

	"kube-aws/core/internal/document"
)

const secondaryRangesKey = "secondaryVpcCIDRs"

// SecondaryRangeOf returns the entry of secondaryVpcCIDRs that holds a subnet, or "" if none does.
func (c *Cluster) SecondaryRangeOf(subnet Subnet) string {
	addresses, _ := netip.ParsePrefix(subnet.InstanceCIDR) // an unknown range lies in none
	for _, cidr := range c.SecondaryVPCCIDRs {
		if secondary, _ := netip.ParsePrefix(cidr); c.VPC.ID == "" && covers(secondary, addresses) {
			return cidr
		}
	}
	return ""
}

// covers reports whether all of inner lies in outer.
func covers(outer, inner netip.Prefix) bool {
	return outer.Contains(inner.Addr()) && outer.Bits() <= inner.Bits()
}

// checkSecondaryRanges checks that AWS would add each range to the VPC, and that it overlaps none of the taken ones.
func checkSecondaryRanges(c *Cluster, s *source, vpc addressRange, taken []addressRange) {
	if c.VPC.ID != "" {
		s.ignored("", "beside vpc.id, since the stack does not change an existing VPC", secondaryRangesKey)
		return
	}
	vpcRangesQuota.warnAbove(s, secondaryRangesKey, len(c.SecondaryVPCCIDRs)+1)
	taken = slices.Concat(taken, []addressRange{vpc})
	for i, cidr := range c.SecondaryVPCCIDRs {
		secondary := rangeAt(s, document.Index(secondaryRangesKey, i), cidr)
		secondary.checkSize(s, 16, 28, "AWS allows a VPC no range of another size")
		if secondary.Addr().IsPrivate() && vpc.IsValid() && !inSamePrivateBlock(secondary.Addr(), vpc.Addr()) {
			s.errorf(secondary.at, "AWS does not add %s to a VPC whose first range is %s, since it is from another "+
				"private block; choose a part of 100.64.0.0/10, such as 100.64.0.0/16", secondary.Prefix, vpc.Prefix)
		}
		for _, other := range taken {
			checkApart(s, other, secondary)
		}
		taken = append(taken, secondary)
	}
}

// inSamePrivateBlock reports whether both are in 10.0.0.0/8, in 172.16.0.0/12 or in 192.168.0.0/16.
func inSamePrivateBlock(a, b netip.Addr) bool {
	return a.IsPrivate() && b.IsPrivate() && a.AsSlice()[0] == b.AsSlice()[0]
}
