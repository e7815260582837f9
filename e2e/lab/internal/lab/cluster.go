//go:build linux

package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"

	"kube-aws/e2e/internal/standin"
	"kube-aws/e2e/lab/internal/lab/machine"
	"kube-aws/e2e/lab/internal/lab/mirror"
	"kube-aws/e2e/lab/internal/lab/parts"
)

// Cluster is a cluster folder and an AWS account whose instances really boot.
// Only one can exist at a time.
type Cluster struct {
	// T is the story that is using the cluster.
	T        testing.TB
	Settings Settings
	AWS      *standin.Server
	Mirror   *mirror.Mirror

	starter   string // what init wrote
	fleet     *fleet
	balancers *balancers
	stop      context.CancelFunc
	awsServer *http.Server
	dnsSocket net.PacketConn
}

// New writes a cluster's folder and opens its empty account.
func New(t testing.TB, settings Settings) *Cluster {
	t.Helper()
	c := &Cluster{T: t, Settings: settings, Mirror: world.mirror, fleet: &fleet{disks: map[string]*machine.Disk{}}}
	c.AWS = standin.New(standin.Options{Launcher: c.fleet})
	c.fleet.aws = c.AWS
	c.AWS.OnCall(c.fleet.observe)
	listener, err := net.Listen("tcp", awsAddress)
	c.Check(err)
	c.awsServer = serve(listener, c.AWS)

	c.balancers = &balancers{aws: c.AWS, addresses: map[string]net.IP{}, healthy: map[route]bool{}}
	c.balancers.ctx, c.stop = context.WithCancel(context.Background())
	c.fleet.balancers = c.balancers
	c.balancers.running.Go(c.balancers.checkHealth)
	c.fleet.firewall = &firewall{aws: c.AWS, balancers: c.balancers}
	c.balancers.running.Go(func() {
		for ctx := c.balancers.ctx; ctx.Err() == nil; time.Sleep(500 * time.Millisecond) {
			_ = c.fleet.note(ctx, "apply the security groups", c.fleet.firewall.apply())
		}
	})
	c.dnsSocket, err = net.ListenPacket("udp", machine.Gateway+":53")
	c.Check(err)
	go func() { _ = dns.ActivateAndServe(nil, c.dnsSocket, resolver{c.AWS, c.balancers}) }()

	c.Check(os.MkdirAll(clusterDir, 0o755))
	c.Run("%s init --cluster-name %s --region %s --ami-id ami-0123456789abcdef0 %s",
		settings.Program, StackName, region, settings.InitFlags)
	c.starter = c.Read("cluster.yaml")
	c.writeSettings()
	return c
}

// Close cuts every node's power, saves its logs, and removes the folder.
func (c *Cluster) Close() error {
	c.fleet.locked(func() { c.fleet.closing = true })
	c.AWS.Close()
	c.stop()
	err := errors.Join(c.awsServer.Close(), c.dnsSocket.Close(), os.RemoveAll(clusterDir))
	c.balancers.running.Wait()
	for _, volume := range c.AWS.Volumes() {
		err = errors.Join(err, c.fleet.discardDisk(volume.ID))
	}
	return err
}

// LogDir holds the output of every command, and the logs of every terminated node.
func LogDir() string { return world.logs }

// ConformanceSuite is Kubernetes' own e2e.test.
func ConformanceSuite() string { return world.cache.Conformance("e2e.test") }

// Parts is the cache that holds the lab's programs.
func Parts() parts.Cache { return world.cache }

// Check ends the story on an error.
func (c *Cluster) Check(err error) {
	c.T.Helper()
	if err != nil {
		c.T.Fatal(err)
	}
}

// Try runs a command line of plain words in the cluster's folder, and returns its output and exit code.
func (c *Cluster) Try(format string, values ...any) (output string, code int) {
	c.T.Helper()
	return c.TryWords(strings.Fields(fmt.Sprintf(format, values...))...)
}

// TryWords is Try for arguments that hold spaces.
func (c *Cluster) TryWords(words ...string) (output string, code int) {
	c.T.Helper()
	transcript, err := os.OpenFile(filepath.Join(world.logs, "commands.log"),
		os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	c.Check(err)
	defer func() { _ = transcript.Close() }()
	_, _ = fmt.Fprintf(transcript, "\n%s %s$ %s\n",
		time.Now().Format(time.TimeOnly), c.T.Name(), strings.Join(words, " "))

	var captured bytes.Buffer
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Stdout = clusterDir, io.MultiWriter(&captured, transcript)
	command.Stderr = command.Stdout
	if err := command.Run(); command.ProcessState == nil {
		c.T.Fatal(err)
	}
	c.fleet.locked(func() { err = c.fleet.faults })
	c.Check(err)
	return strings.TrimSpace(captured.String()), command.ProcessState.ExitCode()
}

// Run is Try for a command that must succeed.
func (c *Cluster) Run(format string, values ...any) string {
	c.T.Helper()
	output, code := c.Try(format, values...)
	if code != 0 {
		c.T.Fatalf("%s: exit code %d\n%s", fmt.Sprintf(format, values...), code, output[max(0, len(output)-2000):])
	}
	return output
}

// Render renders the current Settings.
func (c *Cluster) Render() {
	c.T.Helper()
	c.writeSettings()
	c.Run("%s render stack", c.Settings.Program)
}

// Update deploys the current Settings, and waits until the instances that it retires are gone.
func (c *Cluster) Update() {
	c.T.Helper()
	c.Render()
	c.Run("%s update stack --yes", c.Settings.Program)
	c.AWS.Settle()
}

// Eventually waits for a check to pass.
func (c *Cluster) Eventually(limit time.Duration, check func() error) {
	c.T.Helper()
	deadline := time.Now().Add(limit)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			c.T.Fatalf("after %s: %v", limit, err)
		}
		time.Sleep(500 * time.Millisecond)
	}
}

// History lists every node that was ever launched, oldest first.
func (c *Cluster) History() []Node { return c.fleet.history() }

// Node is the present state of one of them.
func (c *Cluster) Node(id string) Node { return c.fleet.node(id) }

// Nodes lists those that are not terminated and whose group's name has the prefix.
func (c *Cluster) Nodes(prefix string) []Node {
	return slices.DeleteFunc(c.History(), func(node Node) bool {
		return !node.Terminated.IsZero() || !strings.HasPrefix(node.Group, prefix)
	})
}

// On runs a bash script on a node, where it must succeed.
func (c *Cluster) On(node Node, script string) string {
	c.T.Helper()
	output, err := node.Shell(c.T.Context(), script)
	if err != nil {
		c.T.Fatalf("on %s: %s: %v\n%s", node.Group, script, err, output)
	}
	return output
}

// CutOff drops every packet to and from the instances of a zone. With an empty name, all zones are back.
func (c *Cluster) CutOff(zone string) {
	c.T.Helper()
	c.Check(c.fleet.firewall.cutOff(zone))
}

// Outsider dials from an address that is in no security group, until the story ends.
func (c *Cluster) Outsider(ip string) *net.Dialer {
	c.T.Helper()
	remove, err := machine.AddHost(ip)
	c.Check(err)
	c.T.Cleanup(func() { c.Check(remove()) })
	return &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(ip)}, Timeout: 5 * time.Second}
}

// CutZone is the zone that is cut off, if any.
func (c *Cluster) CutZone() string { return c.fleet.firewall.cut() }

// LoseDisks ends etcd members at once. Their successors find blank volumes.
func (c *Cluster) LoseDisks(members ...Node) {
	c.T.Helper()
	for _, member := range members {
		c.Check(member.Stop(0))
		for _, volume := range c.AWS.Volumes() {
			if volume.InstanceID == member.ID {
				c.Check(c.fleet.discardDisk(volume.ID))
			}
		}
	}
	for _, member := range members {
		c.AWS.Kill(member.ID)
	}
}
