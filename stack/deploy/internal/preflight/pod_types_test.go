package preflight

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"kube-aws/core/shared/vpccni"
)

func TestATypeWithOneInterfaceOnItsDefaultCardCannotUsePodSubnets(t *testing.T) {
	card := func(index, interfaces int32) types.NetworkCardInfo {
		return types.NetworkCardInfo{NetworkCardIndex: &index, MaximumNetworkInterfaces: &interfaces}
	}
	limits := limitsOf(types.InstanceTypeInfo{BareMetal: new(true), NetworkInfo: &types.NetworkInfo{
		MaximumNetworkInterfaces: new(int32(9)), Ipv4AddressesPerInterface: new(int32(50)),
		DefaultNetworkCardIndex: new(int32(0)), NetworkCards: []types.NetworkCardInfo{card(0, 1), card(1, 8)},
	}})
	for podSubnets, want := range map[bool]string{false: "", true: "can have only 1 network interface,"} {
		var c checker
		c.checkPodTypes(podGroup{
			settings: vpccni.Settings{Prefixes: true, PodSubnets: podSubnets},
			limits:   map[string]vpccni.Limits{"x9.metal": limits},
		})
		got := strings.Join(c.problems, "\n")
		if (got == "") != (want == "") || !strings.Contains(got, want) || c.warnings != nil {
			t.Errorf("with pod subnets %t: got %q and %q", podSubnets, c.problems, c.warnings)
		}
	}
}
