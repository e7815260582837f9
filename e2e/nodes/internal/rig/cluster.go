//go:build linux

package rig

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"kube-aws/e2e/internal/standin"
)

// What every cluster has.
const (
	Stack             = "demo"
	KubernetesVersion = "v1.34.3"
	region            = "us-west-2"
	mirrorHost        = "mirror.test"
)

// Options shape a cluster.
// The zero value has one etcd member, one controller, and one worker in the group pool-general.
type Options struct {
	// Etcd, Controller, Pool and Downloads are entries of those mappings in cluster.yaml, such as "count: 3".
	Etcd, Controller, Pool, Downloads string
	// More is further lines of cluster.yaml.
	More string
	// Version and Mirror take the place of KubernetesVersion and of the address of Cluster.Mirror.
	Version, Mirror string
	// Booting names a group whose instances leave it to the test to signal. The stack stays in creation until it does.
	Booting string
	// Manifest is one of the user's. The stack then stays in creation until the scripts have answered for the add-ons.
	Manifest string
}

const configFormat = `clusterName: %s
region: %s
availabilityZone: %[2]sa
kubernetesVersion: %s
amiId: ami-0123456789abcdef0
etcd: {%s}
controller: {%s}
worker: {nodePools: [{name: general, %s}]}
downloads: {kubernetes: "%s/kubernetes", etcd: "%[7]s/etcd", cniPlugins: "%[7]s/cni", %s}
`

func (o Options) config() string {
	const one = "count: 1"
	return fmt.Sprintf(configFormat, Stack, region, cmp.Or(o.Version, KubernetesVersion),
		cmp.Or(o.Etcd, one), cmp.Or(o.Controller, one), cmp.Or(o.Pool, one),
		cmp.Or(o.Mirror, "http://"+mirrorHost), o.Downloads) + o.More
}

// OwnBucket exists in every Cluster's account, for an s3URI to name. It keeps no versions.
const OwnBucket = "own-bucket"

// Cluster is a stack that `kube-aws up` made in an account of its own.
type Cluster struct {
	AWS        *standin.Server
	Kubernetes *Kubernetes
	Etcd       *Etcd
	// Mirror answers the nodes' downloads.
	Mirror http.Handler

	*clock
	t        *testing.T
	dir      string
	endpoint string
	programs map[string]string
	nodes    map[string]*Node
	// asked receives a value whenever kube-aws has called AWS.
	asked chan struct{}
	// addonWaits counts the waits that were left to the scripts.
	addonWaits atomic.Int64
}

// New deploys a cluster. No script runs until the test starts it.
func New(t *testing.T, options Options) *Cluster {
	t.Helper()
	c := &Cluster{
		t: t, programs: findPrograms(t), clock: newClock(t), nodes: map[string]*Node{},
		Mirror: http.NotFoundHandler(), asked: make(chan struct{}, 1),
	}
	c.Kubernetes, c.Etcd = newKubernetes(c), &Etcd{c: c}
	launcher := &launcher{c: c, booting: options.Booting, booted: make(chan struct{}, 1)}
	launcher.leavesWaits = options.Manifest != ""
	c.AWS = standin.New(standin.Options{Launcher: launcher})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.AWS.ServeHTTP(w, r)
		poke(c.asked)
	}))
	c.endpoint, c.dir = server.URL, c.tempDir()
	t.Cleanup(func() {
		c.AWS.Close()
		server.Close()
		c.checkPermissions()
	})
	c.AWS.AddBucket(OwnBucket, "", "")
	c.render(options.config())
	if options.Manifest != "" {
		c.WriteInput("overrides/manifests/team.yaml", options.Manifest)
		c.check((<-c.startKubeAWS("render stack")).err)
	}
	select {
	case <-launcher.booted:
	case up := <-c.startKubeAWS("up --yes"):
		c.check(up.err)
	}
	c.Etcd.found()
	return c
}

// renders holds a folder for each cluster.yaml, since keys take time to make.
var renders sync.Map

func (c *Cluster) render(config string) {
	c.t.Helper()
	once, _ := renders.LoadOrStore(config, sync.OnceValues(func() (string, error) {
		if err := os.WriteFile(filepath.Join(c.dir, "cluster.yaml"), []byte(config), 0o644); err != nil {
			return "", err
		}
		if rendered := <-c.startKubeAWS("render"); rendered.err != nil {
			return "", rendered.err
		}
		return c.dir, os.Rename(c.dir, c.dir+".rendered")
	}))
	dir, err := once.(func() (string, error))()
	c.check(err)
	c.check(exec.Command(c.programs["cp"], "--archive", "--no-target-directory", dir+".rendered", c.dir).Run())
}

func (c *Cluster) tempDir() string {
	dir, err := os.MkdirTemp(scratch, "")
	c.check(err)
	return dir
}

type outcome struct {
	output string
	err    error
}

func (c *Cluster) startKubeAWS(line string) <-chan outcome {
	self, err := os.Executable()
	c.check(err)
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	command := exec.CommandContext(ctx, self, strings.Fields(line)...)
	command.Dir, command.Env = c.dir, append(standin.Env(c.endpoint), asKubeAWS+"=1", "HOME="+c.dir)
	command.Env = append(command.Env, "GOGC=600") // as in main.go
	ended := make(chan outcome, 1)
	go func() {
		defer cancel()
		output, err := command.CombinedOutput()
		if err != nil {
			err = fmt.Errorf("kube-aws %s: %w\n%s", line, err, output)
		}
		ended <- outcome{string(output), err}
	}()
	return ended
}

// KubeAWS runs a command in the cluster's folder. The clock advances whenever the command calls AWS, so that scripts
// can answer it. That costs a pass of each script, so use Ask if no answer is needed. The error includes the output.
func (c *Cluster) KubeAWS(line string) (string, error) {
	c.t.Helper()
	for ended := c.startKubeAWS(line); ; {
		select {
		case result := <-ended:
			return result.output, result.err
		case <-c.asked:
			c.step()
		}
	}
}

// Ask runs a command as KubeAWS does, but with the clock standing still.
func (c *Cluster) Ask(line string) (string, error) { return c.Background(line)() }

// Background starts a command, and leaves the clock to the test. Call wait once, for the result.
func (c *Cluster) Background(line string) (wait func() (string, error)) {
	ended := c.startKubeAWS(line)
	return func() (string, error) {
		result := <-ended
		return result.output, result.err
	}
}

// CloudFormation returns a client that acts as the operator.
func (c *Cluster) CloudFormation() *cloudformation.Client {
	keys := standin.Operator()
	return cloudformation.New(cloudformation.Options{
		Region: region, BaseEndpoint: &c.endpoint,
		Credentials: credentials.NewStaticCredentialsProvider(keys.AccessKeyID, keys.SecretAccessKey, ""),
	})
}

// Instances lists the instances of a group, such as etcd-0, controller or pool-general, oldest first.
func (c *Cluster) Instances(group string) []standin.Instance {
	return slices.DeleteFunc(c.AWS.Instances(), func(i standin.Instance) bool {
		return i.Tags["kube-aws:group"] != group
	})
}

// Kill ends an instance without its hook, and waits until it is gone. Its group launches another.
func (c *Cluster) Kill(instanceID string) {
	c.AWS.Kill(instanceID)
	c.AWS.Settle()
}

// Await waits in real time for the stand-in, which works in the background.
func (c *Cluster) Await(what string, condition func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("waited in vain for %s", what)
		}
	}
}

// checkPermissions fails a test whose scripts went beyond their role, even if they carried on.
// S3 also denies a key that is missing, so reads are left to the tests.
func (c *Cluster) checkPermissions() {
	for _, call := range c.AWS.Calls() {
		denied := slices.Contains([]string{"AccessDenied", "UnauthorizedOperation"}, call.Error) &&
			call.Action != "GetObject" && call.Action != "HeadObject"
		if denied || call.Error == "SignatureDoesNotMatch" {
			c.t.Errorf("%s got %s for %s on %s", call.Caller, call.Error, call.Action, call.Resource)
		}
	}
}

func (c *Cluster) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func poke(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}

// launcher signals for instances and does nothing else, so that all the rest is the scripts' work.
type launcher struct {
	c           *Cluster
	booting     string
	booted      chan struct{}
	leavesWaits bool
}

func (l *launcher) Launch(ctx context.Context, instance standin.Instance) error {
	if instance.Tags["kube-aws:group"] == l.booting {
		poke(l.booted)
		return nil
	}
	if !strings.HasSuffix(l.c.AWS.StackStatus(instance.Stack), "_IN_PROGRESS") {
		return nil
	}
	return l.signal(ctx, instance.Stack, instance.Group, instance.ID)
}

// Awaited signals that the add-ons are applied while the stack is created. In an update, that is left to the scripts.
func (l *launcher) Awaited(ctx context.Context, stack, logicalID string) error {
	if l.leavesWaits || l.c.AWS.StackStatus(stack) != "CREATE_IN_PROGRESS" {
		l.c.addonWaits.Add(1)
		poke(l.booted)
		return nil
	}
	return l.signal(ctx, stack, logicalID, "rig")
}

func (l *launcher) signal(ctx context.Context, stack, logicalID, uniqueID string) error {
	_, err := l.c.CloudFormation().SignalResource(ctx, &cloudformation.SignalResourceInput{
		StackName: &stack, LogicalResourceId: &logicalID, UniqueId: &uniqueID, Status: "SUCCESS",
	})
	return err
}

func (*launcher) AttachVolume(context.Context, standin.Instance, standin.Volume) error { return nil }

func (*launcher) Terminate(context.Context, standin.Instance) error { return nil }
