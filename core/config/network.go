package config

import "net/netip"

// VPC names an existing VPC.
type VPC struct {
	ID                string `yaml:"id" format:"id:vpc" doc:"The ID of the VPC, which must have DNS support and DNS hostnames switched on."`
	InternetGatewayID string `yaml:"internetGatewayId" format:"id:igw" doc:"The VPC's internet gateway, for public subnets that the stack makes. Without it they use the VPC's main route table."`
}

func completeNetwork(c *Cluster) {
	if services, err := netip.ParsePrefix(c.ServiceCIDR); err == nil && c.DNSServiceIP == "" {
		ip := services.Addr()
		for range 10 {
			ip = ip.Next()
		}
		c.DNSServiceIP = ip.String()
	}
	c.SSHAccessAllowedSourceCIDRs = unique(c.SSHAccessAllowedSourceCIDRs)
}

func checkNetwork(c *Cluster, s *source) {
	vpc := rangeAt(s, "vpcCIDR", c.VPCCIDR)
	pods := rangeAt(s, "podCIDR", c.PodRange())
	services := rangeAt(s, "serviceCIDR", c.ServiceCIDR)
	checkApart(s, vpc, pods)
	checkApart(s, vpc, services)
	checkApart(s, pods, services)
	if c.VPC.ID == "" {
		vpc.checkSize(s, 16, 28, "AWS allows VPCs of no other size")
		if c.VPC.InternetGatewayID != "" && !s.has("vpc.id") {
			s.errorf("vpc.internetGatewayId", "an existing gateway needs its VPC; set vpc.id")
		}
	}
	pods.checkSize(s, 8, 22, "each node takes a /24")
	services.checkSize(s, 12, 28, "the API server needs room for Services and refuses a larger range")
	checkDNSServiceIP(s, c.DNSServiceIP, services)
	checkSecondaryRanges(c, s, vpc, []addressRange{pods, services})
	checkSubnets(c, s, vpc, []addressRange{pods, services})

	const controllersOwnRules = 5
	rules := len(c.SSHAccessAllowedSourceCIDRs) + controllersOwnRules
	securityGroupRulesQuota.warnAbove(s, "sshAccessAllowedSourceCIDRs", rules)
}

func checkDNSServiceIP(s *source, address string, services addressRange) {
	const at = "dnsServiceIP"
	dns, err := netip.ParseAddr(address)
	if err != nil || !services.IsValid() || !s.has(at) {
		return
	}
	api := services.Addr().Next()
	if !services.Contains(dns) || !services.Contains(dns.Next()) || dns.Compare(api) <= 0 {
		s.errorf(at, "%s is not a free address of serviceCIDR (%s); choose one inside it that is neither the first, "+
			"which the API has, nor the last, or remove this for the default", dns, services.Prefix)
	}
}

func checkSecurityGroups(s *source, at string, ids []string) {
	if len(ids) > 4 {
		s.errorf(at,
			"%d security groups are too many; AWS allows five and one is the stack's own, so list at most four",
			len(ids))
	} else if len(ids) > 0 {
		needsExistingVPC(s, at)
	}
}

// needsExistingVPC is for a setting that names something inside a VPC.
// It only warns, since the stack's own VPC may exist by now.
func needsExistingVPC(s *source, at string) {
	if s.has(at) && !s.has("vpc.id") {
		s.warnf(at, "without vpc.id the stack makes its own VPC, so this works only if you made it in that VPC "+
			"after kube-aws up; for an existing VPC, set vpc.id")
	}
}

// addressRange is a CIDR setting with its path.
type addressRange struct {
	at string
	netip.Prefix
}

// rangeAt parses a setting. If the setting has an error already, the range is invalid, and so overlaps nothing.
func rangeAt(s *source, at, cidr string) addressRange {
	prefix, _ := netip.ParsePrefix(cidr)
	if s.failed[at] {
		prefix = netip.Prefix{}
	}
	return addressRange{at, prefix}
}

func (r addressRange) checkSize(s *source, largest, smallest int, why string) {
	if r.IsValid() && (r.Bits() < largest || r.Bits() > smallest) {
		s.errorf(r.at, "the size of %s must be from /%d to /%d, since %s", r.Prefix, largest, smallest, why)
	}
}

// checkInside checks a subnet's range. An existing VPC may have more ranges than vpcCIDR; the preflight reads those.
func (r addressRange) checkInside(s *source, vpc addressRange) {
	if !s.has("vpc.id") && r.IsValid() && vpc.IsValid() && !covers(vpc.Prefix, r.Prefix) {
		s.errorf(r.at, "%s is outside vpcCIDR (%s); change one of them, or add a range to secondaryVpcCIDRs",
			r.Prefix, vpc.Prefix)
	}
}

// checkApart reports an error if two ranges overlap. The error points at the later range, unless the file does not set
// that one.
func checkApart(s *source, earlier, later addressRange) {
	if !later.Overlaps(earlier.Prefix) {
		return
	}
	if !s.has(later.at) {
		earlier, later = later, earlier
	}
	s.errorf(later.at, "%s overlaps %s (%s); choose ranges that are apart", later.Prefix, earlier.at, earlier.Prefix)
}
