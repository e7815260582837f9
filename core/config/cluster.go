// Package config reads, completes and checks cluster.yaml.
//
// A Cluster that Load or Parse returns is valid and complete: defaults are
// filled in, older spellings are translated, groups have inherited what they
// did not set, and subnets, pools and endpoints are sorted by name.
//
// Each concept has one file, with its type, its defaults and its checks.
// The fields' tags drive the decoder, Validate, the JSON Schema and the reference
// page alike: doc, default, required, enum, range, format (of a string, or of each
// value in a list or map), keys (the format of a map's keys) and since (see Edition).
// For what a tag cannot say, a type has the methods that sections.go describes.
package config

import (
	"slices"

	"kube-aws/core/shared/regions"
	"kube-aws/core/shared/words"
)

// Cluster is cluster.yaml.
type Cluster struct {
	ClusterName string            `yaml:"clusterName" required:"true" format:"clusterName" doc:"The name of the cluster and of its CloudFormation stack."`
	Region      string            `yaml:"region" required:"true" format:"region" doc:"The AWS region."`
	AccountID   string            `yaml:"accountId" format:"account" doc:"The ID of the cluster's AWS account. If set, every command that calls AWS refuses to run in any other account."`
	S3URI       string            `yaml:"s3URI" format:"s3URI" doc:"The S3 bucket and folder for templates, node configs, credentials and etcd snapshots. If it is not set, kube-aws up makes a bucket."`
	KMSKeyARN   string            `yaml:"kmsKeyArn" format:"kmsKey" doc:"The KMS key that encrypts credentials, snapshots and other secrets in S3. By default the key alias/kube-aws, which kube-aws makes."`
	StackTags   map[string]string `yaml:"stackTags" keys:"tagKey" format:"tagValue" doc:"Tags of the stack, which CloudFormation passes on to its resources."`
	AMIReleases map[string]string `yaml:"amiReleases" keys:"id:ami" doc:"Written by kube-aws pin: the OS, channel, architecture, version and build date of each pinned AMI. Commands warn when a Flatcar image is seven months old."`

	// Inherited holds the defaults of every group.
	Inherited `yaml:",inline"`

	SSHAccessAllowedSourceCIDRs []string `yaml:"sshAccessAllowedSourceCIDRs" format:"cidr" doc:"Networks that may reach the instances over SSH, on port 22. By default none may."`
	PermissionsBoundary         string   `yaml:"permissionsBoundary" format:"policy" doc:"The ARN of an IAM policy to set as the permissions boundary of every role that the stack makes."`

	ExternalDNSName         string            `yaml:"externalDNSName" format:"host" doc:"A shorthand for the dnsName of the first entry of apiEndpoints."`
	APIEndpoints            []APIEndpoint     `yaml:"apiEndpoints" doc:"The addresses at which people reach the Kubernetes API. By default there is one, a load balancer that is reached by its AWS name."`
	AdminAPIEndpointName    string            `yaml:"adminAPIEndpointName" doc:"The name of the endpoint that the kubeconfig uses. By default the first entry of apiEndpoints."`
	CustomAPIServerSettings APIServerSettings `yaml:"customApiServerSettings" doc:"More names for the API server's certificate."`

	VPC              VPC      `yaml:"vpc" doc:"An existing VPC. Without one the stack makes its own."`
	VPCCIDR          string   `yaml:"vpcCIDR" default:"10.0.0.0/16" format:"cidr" doc:"The VPC's address range. Set it for an existing VPC too."`
	PodCIDR          string   `yaml:"podCIDR" default:"10.2.0.0/16" format:"cidr" doc:"The address range of pods. Each node takes a /24 of it. The plugin amazon-vpc does not use it. It cannot change once the cluster exists."`
	ServiceCIDR      string   `yaml:"serviceCIDR" default:"10.3.0.0/24" format:"cidr" doc:"The address range of Services. It cannot change once the cluster exists."`
	DNSServiceIP     string   `yaml:"dnsServiceIP" format:"ip" doc:"The address of the cluster's DNS Service. By default the tenth address in serviceCIDR."`
	AvailabilityZone string   `yaml:"availabilityZone" doc:"A shorthand for a single public subnet, named default, in this zone. Use it in place of subnets."`
	InstanceCIDR     string   `yaml:"instanceCIDR" format:"cidr" doc:"The address range of the single subnet that availabilityZone makes. By default the first /24 of vpcCIDR."`
	Subnets          []Subnet `yaml:"subnets" doc:"The subnets to make, or existing ones to use. They are identified by name, so their order does not matter."`

	SecondaryVPCCIDRs []string `yaml:"secondaryVpcCIDRs" format:"cidr" doc:"More address ranges for the VPC that the stack makes, such as 100.64.0.0/16 for the pods' subnets. You can add one later."`

	Controller Controller `yaml:"controller" doc:"The control plane's nodes."`
	Etcd       Etcd       `yaml:"etcd" doc:"The etcd members."`
	Worker     Worker     `yaml:"worker" doc:"The nodes that run workloads."`

	TLSCADurationDays   int    `yaml:"tlsCADurationDays" default:"3650" range:"1,36500" doc:"The lifetime of new certificate authorities, in days."`
	TLSCertDurationDays int    `yaml:"tlsCertDurationDays" default:"365" range:"1,36500" doc:"The lifetime of new certificates, in days."`
	TLSKeyAlgorithm     string `yaml:"tlsKeyAlgorithm" default:"ecdsa" enum:"ecdsa,rsa" doc:"The algorithm of new private keys."`

	Kubernetes Kubernetes `yaml:"kubernetes" doc:"Settings of the control plane and the pod network."`
	Addons     Addons     `yaml:"addons" doc:"Optional parts of the cluster."`
	Monitoring Monitoring `yaml:"monitoring" doc:"Metrics for a Prometheus that runs in the cluster."`
	Downloads  Downloads  `yaml:"downloads" doc:"Where nodes download programs. Each URL is the base of a mirror, below which the files have the same paths as at the publisher."`
	Images     Images     `yaml:"images" doc:"Where nodes get container images."`

	NATGateways          Placement `yaml:"natGateways" doc:"The public subnets that hold the stack's NAT gateways. A zone with none listed here uses its first public subnet in the order of names."`
	InternalLoadBalancer Placement `yaml:"internalLoadBalancer" doc:"The subnets of the load balancer through which nodes reach the API. It needs one in each of the controllers' zones. By default it takes the controllers' first subnet in each zone."`
	APIHealthCheck       string    `yaml:"apiHealthCheck" enum:"https,tcp,tcp-always" doc:"How the load balancers check controllers. By default https, which requests /readyz. A TCP check sees only that the API server listens, so tcp takes effect only if the API server's flags could make the HTTPS check fail. tcp-always forces the TCP check, for a cause outside cluster.yaml."`
	InstanceMetadataTags string    `yaml:"instanceMetadataTags" enum:"disabled,account-default" doc:"Whether instances' tags appear in instance metadata, where EC2 refuses keys with a slash. kube-aws init writes disabled. By default the account's setting applies. A change replaces every instance."`

	Alerts Alerts `yaml:"alerts" doc:"Who is told when the cluster needs a person. With either key, the stack has CloudWatch alarms, for which AWS charges. A change replaces no node."`

	VPCEndpoints VPCEndpoints `yaml:"vpcEndpoints" doc:"Interface endpoints, through which nodes with no internet access reach AWS. AWS charges for each by the hour in each zone."`
	HTTPProxy    HTTPProxy    `yaml:"httpProxy" doc:"A proxy for the connections that nodes, the control plane and the add-ons make to hosts outside the cluster. A change replaces every instance."`
	Registries   Registries   `yaml:"registries" keys:"registry" doc:"How containerd pulls from each image registry, by the registry's host. The mirrors under the name default serve every registry that has none of its own."`
}

// Toggle switches a feature on or off.
type Toggle struct {
	Enabled bool `yaml:"enabled" doc:"Switches it on."`
}

// ID refers to an AWS resource that exists already.
type ID struct {
	ID string `yaml:"id" doc:"Its id."`
}

// defaultName names the subnet and the endpoint of a file that lists none.
const defaultName = "default"

func (c *Cluster) complete(_ *Cluster, _ *source, _ string) {
	completeNetwork(c)
	completeSubnets(c)
	completePlacement(c)
	completeEndpoints(c)
	completeInherited(c)
}

func (c *Cluster) checkCompleted(s *source, at string) {
	s.require(at, "kubernetesVersion", "dnsServiceIP", "subnets", "apiEndpoints", "adminAPIEndpointName")
	checkNoRepeats(s, "sshAccessAllowedSourceCIDRs", c.SSHAccessAllowedSourceCIDRs)
}

// check covers the top level's own keys, and the rules that span several sections.
func (c *Cluster) check(_ *Cluster, s *source, at string) {
	checkIdentity(c, s)
	checkStackTags(c, s)
	c.checkInherited(s, at)
	checkNetwork(c, s)
	checkEndpoints(c, s)
	checkPlacement(c, s)
	checkHealthCheck(c, s)
	checkComponents(c, s)
	checkCapacity(c, s)
	c.checkReach(s)
}

// checkIdentity checks the cluster's name and region, and the settings of its keys and certificates.
func checkIdentity(c *Cluster, s *source) {
	if known := regions.Known(); c.Region != "" && !slices.Contains(known, c.Region) {
		s.warnf("region", "%q is not a region that this kube-aws knows; unless it is new, %s",
			c.Region, words.Choice(c.Region, known))
	}
	if zone := c.InternalZone(); zone == "ec2.internal" || zone == "compute.internal" {
		s.errorf("clusterName",
			"the cluster's private zone, %s, would hide the names that AWS gives instances; choose another", zone)
	}
	if c.TLSCertDurationDays > c.TLSCADurationDays {
		s.warnf("tlsCertDurationDays",
			"certificates expire with their CA, which lasts only %d days; lower this, or raise tlsCADurationDays",
			c.TLSCADurationDays)
	}
	checkARN(c, s, "kmsKeyArn", c.KMSKeyARN)
	checkARN(c, s, "permissionsBoundary", c.PermissionsBoundary)
}
