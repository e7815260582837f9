// Package standin imitates the parts of AWS that kube-aws and its nodes use,
// on one HTTP endpoint. It shares no code with the product that it tests.
package standin

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"kube-aws/e2e/internal/standin/cloud"
	"kube-aws/e2e/internal/standin/cloudformation"
	"kube-aws/e2e/internal/standin/cloudwatch"
	"kube-aws/e2e/internal/standin/fakenode"
	"kube-aws/e2e/internal/standin/iam"
	"kube-aws/e2e/internal/standin/s3"
	"kube-aws/e2e/internal/standin/wire"
	"kube-aws/e2e/internal/standin/world"
)

type (
	// Launcher supplies the machines behind instances.
	Launcher = cloud.Launcher
	// Instance is a view of an EC2 instance.
	Instance = cloud.Instance
	// Volume is a view of an EBS volume.
	Volume = cloud.Volume
	// Interface is a view of a network interface.
	Interface = cloud.Interface
	// Record is a view of a DNS record.
	Record = cloud.Record
	// LoadBalancer is a view of a network load balancer.
	LoadBalancer = cloud.LoadBalancer
	// Listener is a view of a load balancer's port.
	Listener = cloud.Listener
	// Settings are an account's quotas and defaults.
	Settings = cloud.Settings
	// Object is a view of an S3 object.
	Object = s3.Object
	// Version is a view of one version of an S3 object.
	Version = s3.Version
	// Credentials sign requests.
	Credentials = wire.Credentials
)

// Account is the operator's account.
const Account = wire.Account

// Options configure a Server. The zero value serves most tests.
type Options struct {
	Launcher Launcher      // default: fake instances that fetch their config, signal, and answer etcd's mailbox
	Second   time.Duration // how long a second of a signal timeout or hook lasts; default time.Second
	PageSize int           // items in a page of any listing; default 100
}

// Server answers for every service, in the region that each request is signed for.
type Server struct {
	world    *world.World
	cloud    *cloud.Cloud
	buckets  *s3.Store
	stacks   *cloudformation.Engine
	monitor  *cloudwatch.Monitor
	fakes    *fakenode.Fleet
	services map[string]wire.Service // by signing name
	options  Options

	operatorPolicy iam.Policy
	faults         []*Fault
	calls          []Call
	onCall         func(Call)
}

// New starts an empty account.
func New(options Options) *Server {
	s := &Server{
		world:          world.New(cmp.Or(options.Second, time.Second)),
		buckets:        s3.New(),
		options:        options,
		operatorPolicy: iam.Everything("Allow", "*"),
	}
	s.fakes = fakenode.New(s)
	s.cloud = cloud.New(s.world, cmp.Or[Launcher](options.Launcher, s.fakes))
	s.cloud.Buckets, s.buckets.Deleted, s.buckets.Key = s.buckets, s.cloud.Remove, s.cloud.KeyForS3
	s.monitor = cloudwatch.New(s.world, s.cloud)
	s.cloud.Monitor = s.monitor
	s.stacks = cloudformation.New(s.world, s.cloud, s.buckets)
	s.stacks.Waiter, _ = cmp.Or[Launcher](options.Launcher, s.fakes).(cloudformation.Waiter)
	s.services = map[string]wire.Service{
		"cloudformation": s.stacks.Service(), "s3": s.buckets.Service(), "sts": s.cloud.STS(),
		"ec2": s.cloud.EC2(), "autoscaling": s.cloud.AutoScaling(), "elasticloadbalancing": s.cloud.LoadBalancing(),
		"kms": s.cloud.KMS(), "route53": s.cloud.Route53(), "iam": s.cloud.IAM(),
		"servicequotas": s.cloud.ServiceQuotas(), "monitoring": s.monitor.Service(), "sns": s.cloud.SNS(),
	}
	return s
}

// Close stops all operations and terminates all instances.
func (s *Server) Close() {
	defer s.world.Lock()()
	s.world.End()
	for _, instance := range s.cloud.Instances() {
		s.cloud.Kill(instance.ID)
	}
	s.world.Settle()
}

// Settle waits until no stack operation runs and no instance is launching or terminating.
func (s *Server) Settle() {
	defer s.world.Lock()()
	s.world.Settle()
}

// Operator returns the credentials of the account's administrator.
func Operator() Credentials {
	return Credentials{AccessKeyID: "STANDINOPERATOR", SecretAccessKey: "standin-operator-secret"}
}

// Env returns the NAME=VALUE settings that point an SDK or the AWS CLI at the
// endpoint, as the operator, and away from the user's own AWS configuration.
func Env(endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint,
		"AWS_ACCESS_KEY_ID=" + Operator().AccessKeyID,
		"AWS_SECRET_ACCESS_KEY=" + Operator().SecretAccessKey,
		"AWS_SESSION_TOKEN=",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
}

// Isolate replaces all AWS settings in an environment with Env's. A profile or a
// service's own endpoint would otherwise take precedence, and lead to a real account.
func Isolate(environment []string, endpoint string) []string {
	others := slices.DeleteFunc(slices.Clone(environment), func(setting string) bool {
		return strings.HasPrefix(setting, "AWS_")
	})
	return append(others, Env(endpoint)...)
}
