package cloud

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"kube-aws/e2e/internal/standin/wire"
)

// networkLimits are an instance type's. An address and a prefix each take one of an interface's slots.
type networkLimits struct{ interfaces, slots int }

// unusualLimits are those that a type's size does not tell.
var unusualLimits = map[string]networkLimits{
	"t2.xlarge": {3, 15}, "t2.2xlarge": {3, 15}, "t3a.small": {2, 4}, "m4.large": {2, 10}, "m4.16xlarge": {8, 30},
}

// limitsOf is right for the t, c, m and r families, which mostly go by size.
func limitsOf(instanceType string) networkLimits {
	_, size, _ := strings.Cut(instanceType, ".")
	small := map[string]networkLimits{
		"nano": {2, 2}, "micro": {2, 2}, "small": {3, 4}, "medium": {2, 4}, "large": {3, 10},
	}
	if strings.HasPrefix(instanceType, "t") {
		small["medium"], small["large"] = networkLimits{3, 6}, networkLimits{3, 12}
	}
	large := networkLimits{4, 15}
	switch vcpus := vcpusOf(instanceType); {
	case vcpus >= 64 || isMetal(instanceType):
		large = networkLimits{15, 50}
	case vcpus >= 16:
		large = networkLimits{8, 30}
	}
	return cmp.Or(unusualLimits[instanceType], small[size], large)
}

func isMetal(instanceType string) bool { return strings.Contains(instanceType, ".metal") }

func hypervisorOf(instanceType string) string {
	family, _, _ := strings.Cut(instanceType, ".")
	switch {
	case isMetal(instanceType):
		return ""
	case slices.Contains(strings.Fields("t2 c3 c4 m3 m4 r3 r4 d2 i3 p3 x1"), family):
		return "xen"
	}
	return "nitro"
}

func networkInfo(instanceType string) wire.Doc {
	limits := limitsOf(instanceType)
	return wire.Doc{
		"maximumNetworkInterfaces": limits.interfaces, "ipv4AddressesPerInterface": limits.slots,
		"maximumNetworkCards": 1, "defaultNetworkCardIndex": 0,
		"networkCards": []wire.Doc{{"networkCardIndex": 0, "maximumNetworkInterfaces": limits.interfaces}},
	}
}

// checkRanges refuses addresses and prefixes that one interface of an instance type cannot have.
func checkRanges(instanceType string, ranges []netip.Prefix) error {
	if len(ranges) > limitsOf(instanceType).slots {
		return wire.Errorf("PrivateIpAddressLimitExceeded", "Number of private addresses will exceed limit.")
	}
	if _, prefixes := split(ranges); prefixes != nil && hypervisorOf(instanceType) == "xen" {
		return wire.Errorf("InvalidParameterValue", "The instance type %s does not support prefixes.", instanceType)
	}
	return nil
}
