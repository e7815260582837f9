//go:build linux

package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"kube-aws/e2e/internal/standin"
	"kube-aws/e2e/lab/internal/lab/machine"
	"kube-aws/stack"
)

// shutdownGrace is how long a terminated instance has to shut down.
const shutdownGrace = time.Minute

// Node is an instance and its machine. Its times are zero until they happen.
type Node struct {
	*machine.Machine
	ID, Zone                        string
	Group                           string // the group as in rendered/nodes
	Role                            stack.Role
	Launched, Signalled, Terminated time.Time
}

// fleet launches the stand-in's instances.
type fleet struct {
	aws       *standin.Server
	balancers *balancers
	firewall  *firewall
	wiring    sync.Mutex // keeps an older list of interfaces from being applied after a newer one

	mutex     sync.Mutex
	nodes     []*Node
	disks     map[string]*machine.Disk // by volume id
	closing   bool
	hollow    bool              // instances get no machine
	simulated *SimulatedWorkers // nil while workers get machines
	faults    error             // of the lab itself
}

func (f *fleet) Launch(ctx context.Context, instance standin.Instance) error {
	var hollow bool
	if f.locked(func() { hollow = f.hollow }); hollow {
		return nil
	}
	if simulated := f.simulation(); simulated != nil && instance.Tags[stack.RoleTag] == string(stack.Worker) {
		return f.note(ctx, "launch "+instance.ID, simulated.launch(ctx, instance))
	}
	node := &Node{
		ID: instance.ID, Zone: instance.Zone, Group: instance.Tags[stack.GroupTag],
		Role: stack.Role(instance.Tags[stack.RoleTag]), Launched: time.Now(),
		Machine: &machine.Machine{
			Cache: world.cache, Dir: filepath.Join(stateDir, "nodes", instance.ID), IP: instance.PrivateIP,
			Cgroup: world.cgroup.Child(instance.ID), Metadata: f.aws.Metadata(instance.ID),
		},
	}
	config, err := resolveUserData(ctx, instance)
	if err == nil {
		err = node.Provision(ctx, config)
	}
	if err == nil {
		err = f.attachOwnDisks(node, instance)
	}
	if err == nil {
		f.locked(func() { f.nodes = append(f.nodes, node) })
		err = errors.Join(f.wire(*node), os.WriteFile(node.Dir+"/group", []byte(node.Group), 0o644), node.Boot())
	}
	return f.note(ctx, "launch "+instance.ID, err)
}

func (f *fleet) AttachVolume(ctx context.Context, instance standin.Instance, volume standin.Volume) (err error) {
	node := f.node(instance.ID)
	f.locked(func() {
		if f.disks[volume.ID] == nil {
			f.disks[volume.ID], err = machine.NewDisk(volume.ID)
		}
		if err == nil {
			err = node.Attach(f.disks[volume.ID])
		}
	})
	return f.note(ctx, "attach "+volume.ID, err)
}

func (f *fleet) DetachVolume(ctx context.Context, instance standin.Instance, volume standin.Volume) (err error) {
	node := f.node(instance.ID)
	f.locked(func() { err = node.Detach(f.disks[volume.ID]) })
	return f.note(ctx, "detach "+volume.ID, err)
}

func (f *fleet) simulation() (simulated *SimulatedWorkers) {
	f.locked(func() { simulated = f.simulated })
	return simulated
}

// Drain is for simulated workers. A machine finds out from its instance metadata.
func (f *fleet) Drain(_ context.Context, instance standin.Instance) error {
	if worker := f.simulation().worker(instance.ID); worker != nil {
		f.simulation().drain(worker)
	}
	return nil
}

func (f *fleet) Terminate(ctx context.Context, instance standin.Instance) error {
	if worker := f.simulation().worker(instance.ID); worker != nil {
		return f.note(ctx, "terminate "+instance.ID, worker.terminate())
	}
	node := f.node(instance.ID)
	if node.Machine == nil {
		return nil // it never booted
	}
	grace := shutdownGrace
	f.locked(func() {
		if f.closing {
			grace = 0
		}
	})
	err := errors.Join(node.Stop(grace), saveLogs(node), node.Discard())
	f.update(instance.ID, func(node *Node) { node.Terminated = time.Now() })
	return f.note(ctx, "terminate "+instance.ID, err)
}

// Healthy is the load balancers' verdict, for DescribeTargetHealth.
func (f *fleet) Healthy(_ context.Context, instance standin.Instance) (healthy bool) {
	f.balancers.eachTarget(func(balancer standin.LoadBalancer, _ standin.Listener, target string) {
		healthy = healthy ||
			strings.HasPrefix(target, instance.PrivateIP+":") && f.balancers.isHealthy(route{balancer.DNSName, target})
	})
	return healthy
}

// observe notes when instances signal.
func (f *fleet) observe(call standin.Call) {
	if call.Action == "SignalResource" {
		f.update(call.Caller, func(node *Node) {
			if node.Signalled.IsZero() { // a controller later signals for the add-ons too
				node.Signalled = time.Now()
			}
		})
	}
}

func (f *fleet) locked(work func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	work()
}

func (f *fleet) note(ctx context.Context, action string, err error) error {
	if err != nil && ctx.Err() == nil {
		f.locked(func() { f.faults = errors.Join(f.faults, fmt.Errorf("%s: %w", action, err)) })
	}
	return err
}

func (f *fleet) update(id string, change func(*Node)) {
	f.locked(func() {
		if i := slices.IndexFunc(f.nodes, func(node *Node) bool { return node.ID == id }); i >= 0 {
			change(f.nodes[i])
		}
	})
}

func (f *fleet) node(id string) (found Node) {
	f.update(id, func(node *Node) { found = *node })
	return found
}

func (f *fleet) history() (nodes []Node) {
	f.locked(func() {
		for _, node := range f.nodes {
			nodes = append(nodes, *node)
		}
	})
	return nodes
}

func (f *fleet) discardDisk(volumeID string) (err error) {
	f.locked(func() {
		if disk := f.disks[volumeID]; disk != nil {
			err = disk.Close()
		}
		delete(f.disks, volumeID)
	})
	return err
}

// LogFile is where a node's journal and its pods' logs go when it is terminated.
func (n Node) LogFile() string { return filepath.Join(world.logs, n.Group+"-"+n.ID+".log") }

func saveLogs(node Node) error {
	text, _ := node.Journal() // a machine stopped early has none
	pods, err := filepath.Glob(node.Path("var/log/pods/*/*/*.log"))
	for _, file := range pods {
		content, _ := os.ReadFile(file)
		text += fmt.Sprintf("\n==> %s <==\n%s", file[len(node.Path("")):], content)
	}
	return errors.Join(err, os.WriteFile(node.LogFile(), []byte(text), 0o644))
}
