package config

import (
	"maps"
	"slices"
	"strings"

	"kube-aws/core/internal/document"
	"kube-aws/core/shared/regions"
)

// VPCEndpoints has the stack make interface endpoints for the AWS services that nodes call.
type VPCEndpoints struct {
	Enabled  bool        `yaml:"enabled" doc:"Makes endpoints for autoscaling, cloudformation, ec2 and elasticloadbalancing; for ssm and ssmmessages with Flatcar; for ecr.api and ecr.dkr with addons.ecr or the images of amazon-vpc; for monitoring with alerts; for sts with pod roles or a pool's own instance profile; and for sts-oidc with iamLogin, with a private zone for the issuer's name. They take over those services' names in the whole VPC."`
	Subnets  []SubnetRef `yaml:"subnets" doc:"At most one per zone, and nodes in any zone can use them. By default those of internalLoadBalancer."`
	Services []string    `yaml:"services" format:"awsService" doc:"More services, for your pods, such as logs. A whole name, such as cn.com.amazonaws.cn-north-1.sqs, is used as it is."`
	Existing []string    `yaml:"existing" format:"awsService" doc:"Services that have an endpoint with private DNS in the VPC already. AWS refuses a second, so the stack makes none, and yours must admit the nodes on port 443."`
}

// VPCEndpoint is an AWS service that nodes reach within the VPC.
type VPCEndpoint struct {
	// Service is the short name, such as ecr.api, and ServiceName is the whole one.
	Service, ServiceName string
	// Host is the name that the endpoint takes over. For ecr.dkr, each registry's name ends in it.
	// For sts-oidc with iamLogin, it is the issuer's.
	Host string
	// Existing reports whether the VPC has the endpoint already.
	Existing bool
}

// InterfaceEndpoints lists, by service, the endpoints that vpcEndpoints makes or relies on.
// S3's endpoint is a gateway, and is not listed.
func (c *Cluster) InterfaceEndpoints() []VPCEndpoint {
	settings := c.VPCEndpoints
	if !settings.Enabled {
		return nil
	}
	found := map[string]VPCEndpoint{}
	for _, name := range slices.Concat(c.calledServices(), settings.Services) {
		endpoint := c.vpcEndpoint(name)
		if _, known := found[endpoint.Service]; !known || name != endpoint.Service {
			found[endpoint.Service] = endpoint
		}
	}
	for _, name := range settings.Existing {
		endpoint := c.vpcEndpoint(name)
		endpoint.Existing = true
		found[endpoint.Service] = endpoint
	}
	byService := func(a, b VPCEndpoint) int { return strings.Compare(a.Service, b.Service) }
	return slices.SortedFunc(maps.Values(found), byService)
}

// VPCEndpointSubnets lists, sorted, the subnets of the stack's interface endpoints.
func (c *Cluster) VPCEndpointSubnets() []SubnetRef {
	if named := c.VPCEndpoints.Subnets; len(named) > 0 {
		return sortedRefs(slices.Clone(named))
	}
	return c.InternalLoadBalancerSubnets()
}

// calledServices lists the services other than S3 that the scripts, the OS and the add-ons call. KMS is not listed,
// since S3 and EC2 call it on a node's behalf. Tests in stack/render fail if a script or a feature needs another.
func (c *Cluster) calledServices() []string {
	services := []string{"autoscaling", "cloudformation", "ec2", "elasticloadbalancing"}
	if c.anyMachine(func(m *Machine) bool { return m.OS == flatcar }) {
		services = append(services, "ssm", "ssmmessages")
	}
	if c.LogsInToECR() {
		services = append(services, "ecr.api", "ecr.dkr")
	}
	hasOwnProfile := func(p NodePool) bool { return p.IAM.InstanceProfile.ARN != "" }
	if c.PublicIssuer() != "" || slices.ContainsFunc(c.Worker.NodePools, hasOwnProfile) {
		services = append(services, "sts")
	}
	if c.loginHost() != "" {
		services = append(services, "sts-oidc")
	}
	if c.Alerts.On() {
		services = append(services, "monitoring")
	}
	return services
}

// anyMachine reports whether test is true for etcd, the controllers or any pool.
func (c *Cluster) anyMachine(test func(*Machine) bool) bool {
	passes := func(g nodeGroup) bool { return test(&g.Machine) }
	return test(&c.Etcd.Machine) || slices.ContainsFunc(c.nodeGroups(), passes)
}

// loginHost returns the host with the keys of IAM login if an endpoint for sts-oidc can serve it, and otherwise "".
func (c *Cluster) loginHost() string {
	login := c.Kubernetes.IAMLogin
	host := strings.ToLower(strings.TrimPrefix(login.IssuerURL, "https://"))
	if login.Enabled && strings.HasSuffix(host, ".api.aws") {
		return host
	}
	return ""
}

// vpcEndpoint returns the endpoint of a service, given by its short name or its whole one.
func (c *Cluster) vpcEndpoint(name string) VPCEndpoint {
	_, service, whole := strings.Cut(name, "."+c.Region+".")
	if !whole {
		service, name = name, regions.EndpointService(c.Region, name)
	}
	if service == "sts-oidc" && c.loginHost() != "" {
		return VPCEndpoint{Service: service, ServiceName: name, Host: c.loginHost()}
	}
	labels := strings.Split(service, ".")
	slices.Reverse(labels)
	host := strings.Join(append(labels, c.Region, regions.Domain(c.Region)), ".")
	return VPCEndpoint{Service: service, ServiceName: name, Host: host}
}

func (settings *VPCEndpoints) complete(_ *Cluster, _ *source, _ string) {
	settings.Subnets = sortedRefs(settings.Subnets)
}

func (settings *VPCEndpoints) check(c *Cluster, s *source, at string) {
	s.needsEnabled(at)
	if !settings.Enabled {
		return
	}
	if regions.Partition(c.Region) == "" {
		s.errorf(at, "kube-aws does not know the services' names in %s; "+
			"remove this, and add the endpoints with a patch", c.Region)
	}
	checkOnePerZone(c, s, at+".subnets", "an endpoint", settings.Subnets)
	if i := slices.IndexFunc(settings.Subnets, c.inLocalZone); i >= 0 {
		s.warnf(at+".subnets",
			"%q is in a local zone, where AWS offers no interface endpoints; use subnets in the region's own zones",
			settings.Subnets[i].Name)
	}
	existing := c.checkServices(s, at+".existing", settings.Existing)
	for i, service := range c.checkServices(s, at+".services", settings.Services) {
		if slices.Contains(existing, service) {
			s.errorf(document.Index(at+".services", i),
				"%s is under existing too; keep it here for the stack to make its endpoint, or there to use the VPC's",
				service)
		}
	}
}

// checkServices checks a list of services, and returns their short names.
func (c *Cluster) checkServices(s *source, at string, names []string) (services []string) {
	for i, name := range names {
		entry, service := document.Index(at, i), c.vpcEndpoint(name).Service
		switch {
		case service == "s3":
			s.errorf(entry, "nodes reach S3 through a gateway endpoint, which the stack adds to each route table "+
				"that it makes; remove this")
		case service == "dynamodb":
			s.errorf(entry, "DynamoDB's interface endpoint has no private DNS; remove this, and add a gateway "+
				"endpoint with a patch")
		case strings.Contains(service, "amazonaws"):
			s.errorf(entry,
				"%q is not the name of a service in %s; write a short name, such as logs, or a whole one, such as %s",
				name, c.Region, regions.EndpointService(c.Region, "logs"))
		}
		services = append(services, service)
	}
	return services
}
