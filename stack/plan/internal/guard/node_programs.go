package guard

import (
	"cmp"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strings"

	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/internal/nodepath"
	"kube-aws/stack/plan/internal/machine"
	"kube-aws/stack/plan/internal/model"
	"kube-aws/stack/plan/internal/network"
)

var (
	toRun    = newNeed("run %s")
	toSignal = newNeed("report that it is healthy")
)

// essentialScripts must be executable on every node that has them.
var essentialScripts = []string{
	nodepath.DownloadScript, nodepath.DownloadAssetsScript, nodepath.SignalScript,
	nodepath.EtcdScript, nodepath.EtcdDiskScript, nodepath.KubeletScript,
}

// essentialUnits lists the units without which a group's node does not do its job.
func essentialUnits(c *model.Cluster, g *model.Group) []string {
	units := []string{nodepath.DownloadUnit, nodepath.SignalUnit}
	if g.Role == stack.Etcd {
		return append(units, nodepath.EtcdDiskUnit, nodepath.EtcdUnit, nodepath.EtcdAgentUnit)
	}
	units = append(units, nodepath.ContainerdUnit, nodepath.KubeletUnit)
	if c.Meta.AmazonVPC != nil {
		units = append(units, nodepath.InterfacesUnit, nodepath.MaxPodsUnit)
	}
	if g.Role != stack.Controller {
		return units
	}
	if c.Meta.AmazonVPC != nil {
		units = append(units, nodepath.ShieldEtcdUnit)
	}
	// In stack.FirstRevision, the steward's unit does the work of these two.
	if c.Meta.Revision > stack.FirstRevision {
		units = append(units, nodepath.ApproverUnit, nodepath.FollowAddonsUnit)
	}
	return append(units, nodepath.AddonsUnit, nodepath.StewardUnit)
}

func essentialPrograms(c *model.Cluster, g *model.Group) []string {
	if g.Role == stack.Etcd {
		return []string{machine.Etcd}
	}
	programs := []string{machine.Kubelet}
	if c.Meta.NetworkPlugin != "none" {
		programs = append(programs, machine.Proxy) // the user's own network may replace kube-proxy
	}
	if g.Role == stack.Controller {
		programs = append(programs, machine.APIServer, machine.ControllerManager, machine.Scheduler)
	}
	return programs
}

func unitFaults(found *faults, c *model.Cluster, g *model.Group) {
	for _, name := range essentialUnits(c, g) {
		found.add(nodeStart, g, toRun.of(strings.TrimSuffix(name, ".service")), unitObstacle(g, name))
	}
	if !slices.Contains(g.Calls, "cloudformation:SignalResource") {
		found.add(nodeStart, g, toSignal,
			because("", "no script under %s signals CloudFormation any more", nodepath.Scripts).
				InFile(nodepath.Scripts))
	}
	for _, script := range essentialScripts {
		if g.Files[script].NotExecutable {
			found.add(nodeStart, g, toRun.of(path.Base(script)),
				because("", "%s is not executable; begin it with #!, or give it permissions: 0755", script).
					InFile(script))
		}
	}
}

func unitObstacle(g *model.Group, name string) model.Obstacle {
	if err := g.UnitError(name); err != nil {
		return because("", "%s or one of its drop-ins is not a valid unit file: %v", name, err).
			InFile(nodepath.Units + name)
	}
	file := g.Files[nodepath.Units+name]
	// The OS has its own unit for containerd.
	startsNothing := name != nodepath.ContainerdUnit && g.ServiceLine(name, "ExecStart") == ""
	if file.Masked || file.Disabled || startsNothing {
		return because("", "%s is masked or disabled, or starts nothing", name).InFile(nodepath.Units + name)
	}
	return model.Obstacle{}
}

func programFaults(found *faults, n *network.Network, g *model.Group) {
	for _, name := range essentialPrograms(n.Cluster, g) {
		if p := g.Programs[name]; p == nil {
			found.add(nodeStart, g, toRun.of(name),
				because("", "the node has no file that starts it, or none that can be read"))
		} else if p.Source == "" && !g.Files[nodepath.Programs+name].Exists {
			found.add(nodeStart, g, toRun.of(name), because("", "it has no image or download"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.Programs)) {
		p := g.Programs[name]
		flag, o := podObstacle(n, p)
		if !o.Exists() {
			flag, o = flagObstacle(g, p)
		}
		found.put(fault{Obstacle: o, rule: nodeStart, who: g, need: toRun.of(name), tracer: inProgram(g, p, flag)})
		for _, flag := range slices.Sorted(maps.Keys(p.Repeated)) {
			found.put(fault{
				Obstacle: because("", "it refuses --%s together with the variable %s", flag, p.Repeated[flag]),
				rule:     nodeStart, who: g, need: toRun.of(name),
				remedy: "remove the variable from etcd.customSystemdUnits or overrides/nodes; " +
					"to keep its value, set " + flagSetting(p, flag) + " in cluster.yaml",
			})
		}
	}
}

// podObstacle finds why a static pod could not be reached, and the flag at fault if there is one.
func podObstacle(n *network.Network, p *machine.Program) (flag string, o model.Obstacle) {
	switch {
	case p.Pod != nil && !p.Pod.HostNetwork:
		return "", because("", "its pod is not on the host's network")
	case p.Pod == nil || p.Name == machine.Proxy:
		return "", model.Obstacle{}
	}
	if o := probeObstacle(n, p); o.Exists() {
		return "secure-port", o
	}
	bound, err := netip.ParseAddr(cmp.Or(p.Flag("bind-address"), "0.0.0.0"))
	if err != nil || !bound.IsUnspecified() && (p.Name == machine.APIServer || bound.String() != "127.0.0.1") {
		return "bind-address", because("", "with --bind-address=%s its clients and probes cannot reach it",
			p.Flag("bind-address"))
	}
	return "", model.Obstacle{}
}

func probeObstacle(n *network.Network, p *machine.Program) model.Obstacle {
	if _, isNumber := cfn.Int(p.Pod.ProbePort); !isNumber || p.Pod.ProbePort == p.Port() {
		return model.Obstacle{}
	}
	o := because("", "it listens on port %s, and its liveness probe asks port %s", p.Port(), p.Pod.ProbePort)
	if p.Name == machine.APIServer {
		return n.UnlessPortMoved(o.AtPort(n.APIPort()))
	}
	return o
}

// flagObstacle finds a flag with which a program does not start.
func flagObstacle(g *model.Group, p *machine.Program) (flag string, o model.Obstacle) {
	for _, pair := range [][2]string{
		{"authorization-config", "authorization-mode"},
		{machine.AuthenticationFlag, "oidc-issuer-url"},
	} {
		if p.Name == machine.APIServer && p.Flag(pair[0]) != "" && p.Flag(pair[1]) != "" {
			return pair[0], because("", "it refuses --%s together with --%s", pair[0], pair[1])
		}
	}
	var missing []string
	for flag := range p.Flags {
		if lacksFile(g, p, flag) {
			missing = append(missing, flag)
		}
	}
	if len(missing) == 0 {
		return "", model.Obstacle{}
	}
	flag = slices.Min(missing)
	return flag, because("", "--%s names %s, and no file of the node is there for it to read", flag, p.Flag(flag))
}

// lacksFile reports whether a flag names a file to read that neither the config nor the credentials provide.
func lacksFile(g *model.Group, p *machine.Program, flag string) bool {
	name := p.Flag(flag)
	reads := strings.HasSuffix(flag, "file") && flag != "log-file" || strings.HasSuffix(flag, "config")
	if !reads || !strings.HasPrefix(name, "/") || strings.HasPrefix(name, "/etc/ssl/") {
		return false
	}
	own := p.OnNode(name)
	inOurFolders := strings.HasPrefix(own, nodepath.Kubernetes) || strings.HasPrefix(own, nodepath.Etcd)
	switch {
	case own == "":
		return true
	case g.Files[own].Exists || strings.HasPrefix(own, nodepath.PKI) || !inOurFolders:
		return false
	}
	// One of the user's units may write the file at boot.
	return !g.Mentions(path.Base(own), p.File)
}
