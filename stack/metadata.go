package stack

import (
	"errors"
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"

	"kube-aws/core/config"
	"kube-aws/core/shared/vpccni"
)

// FormatVersion is the version of rendered/ and of the template's Metadata.
const FormatVersion = 1

// Role is what an instance is for. Each role has its own credentials.
type Role string

// The roles, in the order in which they roll.
const (
	Etcd       Role = config.EtcdRole
	Controller Role = config.ControllerRole
	Worker     Role = config.WorkerRole
)

// Roles lists the roles in the order in which they roll.
func Roles() []Role { return []Role{Etcd, Controller, Worker} }

// Metadata is the template's Metadata.KubeAws section: all that
// planning and deploying need to know without cluster.yaml.
type Metadata struct {
	FormatVersion     int      `yaml:"FormatVersion"`
	Revision          Revision `yaml:"Revision"`    // never zero once parsed
	ClusterName       string   `yaml:"ClusterName"` // also the stack's name
	Region            string   `yaml:"Region"`
	KubernetesVersion string   `yaml:"KubernetesVersion"`
	EtcdVersion       string   `yaml:"EtcdVersion"`
	PodCIDR           string   `yaml:"PodCIDR"`
	ServiceCIDR       string   `yaml:"ServiceCIDR"`
	DNSServiceIP      string   `yaml:"DnsServiceIP"`
	NetworkPlugin     string   `yaml:"NetworkPlugin"`
	// AssetBucket is s3URI's bucket. Without one, up makes a bucket.
	AssetBucket string `yaml:"AssetBucket,omitempty"`
	AssetPrefix string `yaml:"AssetPrefix"`
	KMSKeyARN   string `yaml:"KmsKeyArn,omitempty"`
	// APINames are the names and addresses that the API server's certificate must have.
	APINames  []string          `yaml:"ApiNames"`
	StackTags map[string]string `yaml:"StackTags,omitempty"`
	// ExistingVPC is the id of a VPC that the stack uses but does not own.
	ExistingVPC string `yaml:"ExistingVpc,omitempty"`
	// ExistingSubnets maps such subnets' ids to the zones that cluster.yaml gives them.
	ExistingSubnets map[string]string `yaml:"ExistingSubnets,omitempty"`
	// ExistingEndpoints names the services, such as ec2, that cluster.yaml lists under vpcEndpoints.existing.
	ExistingEndpoints []string `yaml:"ExistingEndpoints,omitempty"`
	// Groups are in the order in which they roll.
	Groups []Group `yaml:"Groups"`
	// Settings maps a protected resource's logical id, then a property, to the
	// cluster.yaml setting behind it. The property "Resource" is its existence.
	Settings map[string]map[string]string `yaml:"Settings"`

	// The rest ties the template to cluster.yaml's names. FirstRevision lacks it.

	// Subnets maps the logical id of each subnet that the stack makes to its name.
	Subnets map[string]string `yaml:"Subnets,omitempty"`
	// Pools maps each pool's group to the pool's name.
	Pools     map[string]string `yaml:"Pools,omitempty"`
	Members   []Member          `yaml:"Members,omitempty"`
	Endpoints []Endpoint        `yaml:"Endpoints,omitempty"`
	// AccountID, if set, is the only account in which the stack may be worked on.
	AccountID string `yaml:"AccountId,omitempty"`
	// IssuerBucket names the bucket, if any, that the stack makes for the issuer of service accounts' tokens.
	IssuerBucket string `yaml:"IssuerBucket,omitempty"`
	// IAMLogin is nil unless IAM roles may log in.
	IAMLogin *IAMLogin `yaml:"IamLogin,omitempty"`
	// Alerts is nil unless the stack has alarms.
	Alerts *Alerts `yaml:"Alerts,omitempty"`
	// AmazonVPC is nil unless that is the NetworkPlugin. PodCIDR is then empty.
	AmazonVPC *AmazonVPC `yaml:"AmazonVpc,omitempty"`
	// RegistryLogins are the hosts for which the controllers' and workers' credentials must have a login.
	RegistryLogins []string `yaml:"RegistryLogins,omitempty"`
	// BuiltinFiles is a digest of the files, templates and flags that kube-aws itself gives nodes.
	BuiltinFiles string `yaml:"BuiltinFiles,omitempty"`
	// Addons is nil where the add-ons are files of the controllers.
	Addons *Addons `yaml:"Addons,omitempty"`
	// AlertsWait is the logical id that a controller signals once it sends measures. It is empty without alerts.
	AlertsWait string `yaml:"AlertsWait,omitempty"`
	// DefaultKey is DefaultAssetKey where the nodes' roles may use that key.
	DefaultKey string `yaml:"DefaultKey,omitempty"`
	// Downloads is empty unless nodes get their programs from the asset bucket.
	Downloads []Download `yaml:"Downloads,omitempty"`
}

// AmazonVPC says how pods get addresses of the VPC.
type AmazonVPC struct {
	PrefixDelegation bool `yaml:"PrefixDelegation"`
	// PodSubnets maps each zone to the logical id of its pods' subnet, or to the id of an existing one.
	// Without any, pods share their node's subnet.
	PodSubnets map[string]string `yaml:"PodSubnets,omitempty"`
}

// Settings returns what decides how many addresses a node takes.
func (a *AmazonVPC) Settings() vpccni.Settings {
	return vpccni.Settings{Prefixes: a.PrefixDelegation, PodSubnets: len(a.PodSubnets) > 0}
}

// Member holds the logical ids of what outlives the instances of an etcd member's group.
type Member struct {
	Group     string `yaml:"Group"`
	Volume    string `yaml:"Volume"`
	Interface string `yaml:"Interface"`
	// Joining marks a member that etcd.growFrom adds.
	Joining bool `yaml:"Joining,omitempty"`
}

// Endpoint is an API endpoint whose load balancer the stack makes.
type Endpoint struct {
	Name         string `yaml:"Name"`
	DNSName      string `yaml:"DnsName,omitempty"`
	LoadBalancer string `yaml:"LoadBalancer"`
}

// Group describes one Auto Scaling group.
type Group struct {
	Name              string `yaml:"Name"` // etcd-0, controller or pool-NAME
	Role              Role   `yaml:"Role"`
	Resource          string `yaml:"Resource"`
	LaunchTemplate    string `yaml:"LaunchTemplate"`
	KubernetesVersion string `yaml:"KubernetesVersion,omitempty"`
	OS                string `yaml:"OS"`
	Channel           string `yaml:"Channel"`
	Architecture      string `yaml:"Architecture"`
	// ImageParameter names the parameter that holds the AMI, when none is pinned.
	ImageParameter string `yaml:"ImageParameter,omitempty"`
	// FixedSize means that the group should run exactly its MinSize.
	FixedSize  bool   `yaml:"FixedSize"`
	ConfigHash string `yaml:"ConfigHash"`

	// FirstRevision lacks the rest, and ReportingRevision all but the first two.

	// RollParameter names the parameter in the user data whose only effect is to replace the instances.
	RollParameter string `yaml:"RollParameter,omitempty"`
	// InServiceParameter names the parameter that holds MinInstancesInService, in a group whose size varies.
	InServiceParameter string `yaml:"InServiceParameter,omitempty"`
	// BatchParameter names the parameter that holds MaxBatchSize, in a group whose batch can be more than one node.
	BatchParameter string `yaml:"BatchParameter,omitempty"`
	// Surge and BatchSize are the settings of a group whose size varies, as config.ParseAmount reads them.
	Surge     string `yaml:"Surge,omitempty"`
	BatchSize string `yaml:"BatchSize,omitempty"`
	// Unavailable is how far below its live size such a group may go in a roll, if Surge and BatchSize allow less.
	Unavailable int `yaml:"Unavailable,omitempty"`
	// PauseSeconds and BalancerSeconds are rolling.pause and rolling.loadBalancerDelay, for the plan's estimate.
	PauseSeconds    int `yaml:"PauseSeconds,omitempty"`
	BalancerSeconds int `yaml:"BalancerSeconds,omitempty"`
	// MaxPods is the user's own limit on a node's pods. It is stated only with amazon-vpc, for the subnets' sake.
	MaxPods int `yaml:"MaxPods,omitempty"`
}

// LiveParameters names the group's parameters that follow its live size. A plan ignores their values.
func (g Group) LiveParameters() []string {
	names := []string{g.InServiceParameter, g.BatchParameter}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// RollPrefix comes before the count in the value of a RollParameter.
const RollPrefix = "ROLL="

// ErrForeignTemplate means that this tool did not render the template.
var ErrForeignTemplate = errors.New("the template has no Metadata.KubeAws section")

// ParseMetadata reads the Metadata of a template in YAML or JSON.
func ParseMetadata(template []byte) (*Metadata, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(template, &document); err != nil {
		return nil, fmt.Errorf("read the template: %w", err)
	}
	return DecodeMetadata(&document)
}

// DecodeMetadata reads the Metadata of a template that is already parsed.
func DecodeMetadata(template *yaml.Node) (*Metadata, error) {
	var sections struct {
		Metadata struct {
			KubeAws *Metadata `yaml:"KubeAws"`
		} `yaml:"Metadata"`
	}
	if err := template.Decode(&sections); err != nil {
		return nil, fmt.Errorf("read the template's Metadata: %w", err)
	}
	meta := sections.Metadata.KubeAws
	if meta == nil {
		return nil, ErrForeignTemplate
	}
	if meta.FormatVersion > FormatVersion {
		return nil, fmt.Errorf("the template has format %d and this kube-aws reads up to %d; upgrade kube-aws",
			meta.FormatVersion, FormatVersion)
	}
	meta.Revision = revisionOf(meta)
	return meta, nil
}
