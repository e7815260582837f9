package guard

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"kube-aws/stack"
	"kube-aws/stack/internal/podnetwork"
	"kube-aws/stack/plan/internal/machine"
	"kube-aws/stack/plan/internal/model"
	"kube-aws/stack/plan/internal/network"
)

var nodeNetwork = Allowable("node-network",
	"a change of routes, firewalls, DNS or load balancers that cuts a group off from something that it needs.")

var (
	toLookUpNames    = newNeed("look up the API and etcd")
	toReachAPI       = newNeed("reach the API")
	toReachEtcd      = newNeed("reach etcd")
	toReachKubelets  = newNeed("reach the kubelets on %ss")
	toReachPods      = newNeed("reach pods on %ss")
	toReachAPIServer = newNeed("reach the API server on controllers")
)

const kubeletPort = 10250

// networkFaults follows each connection that the cluster depends on.
func networkFaults(n *network.Network) faults {
	var found faults
	for _, from := range n.Places {
		egressFaults(&found, n, from)
		if from.Role == stack.Etcd {
			peerFaults(&found, n, from)
			continue
		}
		nodeAPIFaults(&found, n, from)
		if from.Role == stack.Controller {
			controllerFaults(&found, n, from)
		}
		for _, to := range n.Places {
			nodeToNodeFaults(&found, n, from, to)
		}
	}
	endpointFaults(&found, n)

	servers, o := n.ForeignResolvers()
	rule := nodeNetwork
	if slices.ContainsFunc(servers, mayBePrivate) {
		rule = onlyWarn // the user's own resolver may forward these names to the VPC's
	}
	found.add(rule, named("nodes", ""), toLookUpNames, o)
	return found
}

// publicResolver finds a resolv.conf whose first server cannot know the private zone.
func publicResolver(g *model.Group) model.Obstacle {
	for line := range strings.Lines(g.Text("/etc/resolv.conf")) {
		fields := strings.Fields(line)
		if len(fields) < 2 || fields[0] != "nameserver" {
			continue
		}
		if mayBePrivate(fields[1]) {
			break
		}
		return because("", "/etc/resolv.conf asks %s, which does not know the VPC's private names", fields[1]).
			InFile("/etc/resolv.conf")
	}
	return model.Obstacle{}
}

func mayBePrivate(server string) bool {
	address, err := netip.ParseAddr(server)
	return err != nil || address.IsPrivate() || !address.IsGlobalUnicast() || strings.HasPrefix(server, "100.")
}

func hostOf(address string) string {
	host, _ := network.HostAndPort(address)
	return host
}

func nodeAPIFaults(found *faults, n *network.Network, from *network.Place) {
	checked := map[string]model.Obstacle{}
	for _, g := range from.Groups {
		servers := g.APIServers()
		if g.Files == nil && g.Role == stack.Worker {
			servers = []string{n.InternalAPI()}
		}
		for _, server := range servers {
			if _, done := checked[server]; !done {
				checked[server] = n.ToAPI(from, server)
			}
			found.addIn(from.Subnet, nodeNetwork, g, toReachAPI, checked[server])
		}
	}
}

func controllerFaults(found *faults, n *network.Network, from *network.Place) {
	// A controller's own programs use loopback, but it is healthy only once the internal load balancer says so.
	// For that, the balancer need not admit the controller as a client.
	o, rule := n.ToAPI(from, n.InternalAPI()), nodeNetwork
	if o.Kind == model.NotLetIn && o.Port == network.HTTPS.Port {
		rule = onlyWarn
	}
	found.addAt(from, rule, toReachAPI, o)

	for _, g := range from.Groups {
		for _, address := range g.Programs[machine.APIServer].List("etcd-servers") {
			found.addIn(from.Subnet, nodeNetwork, g, toReachEtcd,
				n.ToMember(from.Host, g, address, "listen-client-urls"))
		}
	}
}

// nodeToNodeFaults follows the traffic between nodes that have a kubelet.
func nodeToNodeFaults(found *faults, n *network.Network, from, to *network.Place) {
	if to.Role == stack.Etcd {
		return
	}
	role := string(to.Role)
	found.addAt(from, nodeNetwork, toReachKubelets.of(role), n.Blocked(from.Host, to.Host, network.TCP(kubeletPort)))
	if port := podnetwork.Named(n.Meta.NetworkPlugin).VXLANPort; port != 0 {
		vxlan := network.Traffic{Protocol: "udp", Port: port}
		found.addAt(from, nodeNetwork, toReachPods.of(role), n.Blocked(from.Host, to.Host, vxlan))
	}
	if n.Meta.AmazonVPC != nil {
		podFaults(found, n, from, to)
	}
	if to.Role == stack.Controller {
		// The Service named kubernetes sends pods straight to a controller.
		o := n.ToAPIServer(from.Host, to.Host)
		if pod := n.PodOn(from.Host); pod.Subnet != from.Subnet {
			o = cmp.Or(o, n.ToAPIServer(pod, to.Host))
		}
		found.addAt(from, nodeNetwork, toReachAPIServer, o)
	}
}
