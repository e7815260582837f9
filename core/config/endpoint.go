package config

import (
	"net/netip"
	"slices"
	"strings"
)

// APIEndpoint is a way to the API for people. Nodes have a load balancer of their own.
type APIEndpoint struct {
	Name         string       `yaml:"name" required:"true" format:"name" doc:"The endpoint's name. Renaming it replaces its load balancer."`
	DNSName      string       `yaml:"dnsName" format:"host" doc:"A name or IP address for the certificate and the kubeconfig. Without it the load balancer's own name is used."`
	LoadBalancer LoadBalancer `yaml:"loadBalancer" doc:"Its network load balancer."`
	RecordOf     string       `yaml:"recordOf" format:"name" doc:"The name of an earlier endpoint whose record in hostedZone this one takes over. Keep it from then on."`
}

// LoadBalancer is an endpoint's network load balancer. Subnets is sorted and has one per zone.
type LoadBalancer struct {
	Managed                     bool        `yaml:"managed" default:"true" doc:"With false the stack makes none, and dnsName only enters the certificate."`
	Private                     bool        `yaml:"private" doc:"Reachable only from inside the VPC. By default true if all its subnets are private."`
	Subnets                     []SubnetRef `yaml:"subnets" doc:"One per zone. By default the public subnets, or the private ones if it is private."`
	APIAccessAllowedSourceCIDRs []string    `yaml:"apiAccessAllowedSourceCIDRs" format:"cidr" doc:"Networks that may connect. By default 0.0.0.0/0; [] leaves it to securityGroupIds. The key with no value means the default."`
	SecurityGroupIDs            []string    `yaml:"securityGroupIds" format:"id:sg" doc:"Up to four existing security groups, besides the stack's own."`
	HostedZone                  ID          `yaml:"hostedZone" doc:"A Route 53 zone in which the stack keeps an alias record for dnsName."`
}

// APIServerSettings adds names to the API server's certificate.
type APIServerSettings struct {
	AdditionalDNSSANs       []string `yaml:"additionalDnsSans" format:"san" doc:"DNS names."`
	AdditionalIPAddressSANs []string `yaml:"additionalIPAddressSans" format:"ip" doc:"IP addresses."`
}

// AdminEndpoint is the endpoint that the kubeconfig uses.
func (c *Cluster) AdminEndpoint() APIEndpoint {
	for _, endpoint := range c.APIEndpoints {
		if endpoint.Name == c.AdminAPIEndpointName {
			return endpoint
		}
	}
	return APIEndpoint{}
}

// APINames lists, sorted, all that the API server's certificate must name.
func (c *Cluster) APINames() (dns []string, ips []netip.Addr) {
	names := slices.Concat([]string{
		"kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local",
		"localhost", "127.0.0.1", c.InternalAPIName(),
	}, c.CustomAPIServerSettings.AdditionalDNSSANs, c.CustomAPIServerSettings.AdditionalIPAddressSANs)
	for _, endpoint := range c.APIEndpoints {
		names = append(names, endpoint.DNSName)
	}
	if services, err := netip.ParsePrefix(c.ServiceCIDR); err == nil {
		ips = append(ips, services.Addr().Next())
	}
	for _, name := range names {
		if ip, err := netip.ParseAddr(name); err == nil {
			ips = append(ips, ip)
		} else if name != "" {
			dns = append(dns, strings.ToLower(name))
		}
	}
	slices.Sort(dns)
	slices.SortFunc(ips, netip.Addr.Compare)
	return slices.Compact(dns), slices.Compact(ips)
}
