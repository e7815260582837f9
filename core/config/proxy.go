package config

import (
	"net/netip"
	"slices"
	"strings"

	"kube-aws/core/shared/noproxy"
	"kube-aws/core/shared/regions"
)

// HTTPProxy is the proxy through which nodes reach hosts outside the cluster.
type HTTPProxy struct {
	URL     string   `yaml:"url" format:"proxyURL" doc:"The proxy, which must ask for no login and leave TLS as it is."`
	NoProxy []string `yaml:"noProxy" format:"noProxy" doc:"More domains, addresses and networks to reach directly. A domain covers those below it. End it with a dot to cover names that are written with one too. The cluster's own are added, but not the range of an existing subnet that has no instanceCIDR and lies outside vpcCIDR."`
}

// Variable is an environment variable.
type Variable struct{ Name, Value string }

// ProxyVariables returns the variables that point a program at the proxy, if there is one.
// They are in lower case, which both curl and Go read.
func (c *Cluster) ProxyVariables() []Variable {
	if c.HTTPProxy.URL == "" {
		return nil
	}
	return []Variable{
		{"http_proxy", c.HTTPProxy.URL},
		{"https_proxy", c.HTTPProxy.URL},
		{"no_proxy", strings.Join(c.NoProxy(), ",")},
	}
}

// NoProxy lists, sorted, all that nodes reach without the proxy.
func (c *Cluster) NoProxy() []string {
	const instanceMetadata = "169.254.169.254"
	// etcd's HTTP API dials its own server at the address that the server listens on.
	const etcdItself = "0.0.0.0"
	direct := []string{
		"localhost", "127.0.0.1", etcdItself, instanceMetadata,
		c.VPCCIDR, c.ServiceCIDR, "svc", "cluster.local.", c.InternalZone(),
	}
	if pods := c.PodRange(); pods != "" {
		direct = append(direct, pods)
	}
	vpc, _ := netip.ParsePrefix(c.VPCCIDR)
	for _, subnet := range c.Subnets {
		if addresses, err := netip.ParsePrefix(subnet.InstanceCIDR); err == nil && !vpc.Contains(addresses.Addr()) {
			direct = append(direct, subnet.InstanceCIDR)
		}
	}
	// Alerts replace no node, so their endpoint is left to AlertsEndpointHost.
	withoutAlerts := *c
	withoutAlerts.Alerts = Alerts{}
	for _, endpoint := range withoutAlerts.InterfaceEndpoints() {
		direct = append(direct, endpoint.Host)
	}
	// Only in its own VPC does the stack know that every subnet has the gateway endpoint.
	if c.VPC.ID == "" {
		direct = append(direct, c.s3Hosts()...)
	}
	direct = append(direct, c.HTTPProxy.NoProxy...)
	// To Go, a name with a dot at its end and the same name without are two, and each needs its entry.
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(direct, withoutFinalDots(direct)))))
}

func withoutFinalDots(domains []string) (trimmed []string) {
	for _, domain := range domains {
		trimmed = append(trimmed, strings.TrimSuffix(domain, "."))
	}
	return trimmed
}

// AlertsEndpointHost returns CloudWatch's host if alerts, once they are on, reach it by a VPC endpoint, and else "".
func (c *Cluster) AlertsEndpointHost() string {
	if !c.VPCEndpoints.Enabled {
		return ""
	}
	return c.vpcEndpoint("monitoring").Host
}

func (c *Cluster) s3Hosts() []string {
	region := c.Region + "." + regions.Domain(c.Region)
	return []string{"s3." + region, "s3.dualstack." + region}
}

// maxNoProxy is a quarter of what EC2 takes as user data, which holds the list.
const maxNoProxy = 4000

func (proxy *HTTPProxy) complete(_ *Cluster, s *source, _ string) {
	if s.edition.defaults().dropsFinalDots && len(proxy.NoProxy) > 0 {
		proxy.NoProxy = withoutFinalDots(proxy.NoProxy)
	}
}

func (proxy *HTTPProxy) check(c *Cluster, s *source, _ string) {
	if proxy.URL == "" {
		if len(proxy.NoProxy) > 0 && !s.failed["httpProxy.url"] {
			s.warnf("httpProxy.noProxy", "has no effect without httpProxy.url")
		}
		return
	}
	if length := len(strings.Join(proxy.NoProxy, ",")); length > maxNoProxy {
		s.errorf("httpProxy.noProxy",
			"%d characters are too many for the user data; keep to %d, by naming whole domains and networks",
			length, maxNoProxy)
	}
	hasLTS := c.anyMachine(func(m *Machine) bool { return m.OS == flatcar && m.ReleaseChannel == "lts" })
	if hasLTS && !noproxy.Covers(c.NoProxy(), c.s3Hosts()[0]) {
		s.warnf("httpProxy.url", "Flatcar LTS fetches its config from S3 without the proxy; "+
			"give its subnets a gateway endpoint for S3, and add %s to noProxy", strings.Join(c.s3Hosts(), " and "))
	}
}
