package cloud

import (
	"cmp"
	"strconv"
	"strings"

	"kube-aws/e2e/internal/standin/wire"
)

// defaultQuota is more than any test launches.
const defaultQuota = 100_000

// ServiceQuotas is the Service Quotas API, for EC2's quotas of vCPUs and the VPC's of network interfaces.
func (c *Cloud) ServiceQuotas() wire.Service {
	return wire.Service{Protocol: wire.JSON, Actions: map[string]wire.Handler{"GetServiceQuota": c.getServiceQuota}}
}

func (c *Cloud) getServiceQuota(r *wire.Request) (wire.Doc, error) {
	code := r.Get("QuotaCode")
	service := cmp.Or(map[string]string{"L-DF5E4CA3": "vpc"}[code], "ec2")
	if r.Get("ServiceCode") != service || !strings.HasPrefix(code, "L-") {
		return nil, wire.Errorf("NoSuchResourceException", "The specified quota does not exist.")
	}
	value, set := c.Settings.Quotas[code]
	if !set {
		value = defaultQuota
	}
	return wire.Doc{"Quota": wire.Doc{"ServiceCode": service, "QuotaCode": code, "Value": value}}, nil
}

// vcpusOf counts vCPUs from an instance type's size: 2 up to large, and 4 for each xlarge.
func vcpusOf(instanceType string) int {
	_, size, _ := strings.Cut(instanceType, ".")
	times, isLarger := strings.CutSuffix(size, "xlarge")
	if !isLarger {
		return 2
	}
	count, _ := strconv.Atoi(times)
	return 4 * max(count, 1)
}

// isSpot reports whether a mixed group is spot, which it is if it has no on-demand part at all.
func (c *Cloud) isSpot(i *instance) bool {
	mixed := i.group.Properties.Tree("MixedInstancesPolicy", "InstancesDistribution")
	if mixed != nil {
		return mixed.Int("OnDemandBaseCapacity", 0)+mixed.Int("OnDemandPercentageAboveBaseCapacity", 100) == 0
	}
	return c.launchData(i.group.Properties).Tree("InstanceMarketOptions").Text("MarketType") == "spot"
}
