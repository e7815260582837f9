// Package vpccni knows how Amazon's VPC CNI gives addresses to a node's pods. It is not part of the Go API.
package vpccni

const (
	// Plugin is its name in kubernetes.networking.plugin.
	Plugin = "amazon-vpc"
	// ClusterTag holds the cluster's name on each network interface that the agent manages.
	ClusterTag = "cluster.k8s.amazonaws.com/name"
	// PrefixSize is the number of addresses in a delegated prefix, which is a /28.
	PrefixSize = 16
)

// Every node runs some pods on the host's network, which count towards its limit but need no address.
const (
	// WorkerHostPods are the agent and kube-proxy.
	WorkerHostPods = 2
	// ControllerHostPods adds the control plane's three and the cloud controller.
	ControllerHostPods = 6
)

// Settings are a cluster's choices.
type Settings struct {
	// Prefixes means that an interface takes a prefix wherever it could take one address.
	Prefixes bool
	// PodSubnets means that pods have subnets of their own, so the primary interface serves no pod.
	PodSubnets bool
}

// Limits are an instance type's, as EC2's DescribeInstanceTypes gives them.
type Limits struct {
	// Interfaces counts those of the default network card, since the agent uses no other.
	Interfaces int
	// AddressesPerInterface includes the interface's own address, which no pod gets.
	AddressesPerInterface int
	VCPUs                 int
	// Nitro is also true for bare metal. No other type can take prefixes.
	Nitro bool
}

// WarmAddresses is how many unused addresses the agent keeps. It tops them up every five seconds, so this is also how
// many pods a node can start in that time.
func (s Settings) WarmAddresses() int {
	if s.Prefixes {
		return PrefixSize
	}
	return 8
}

// UsesPrefixes reports whether a node takes prefixes. The agent falls back to single addresses by itself.
func (s Settings) UsesPrefixes(l Limits) bool { return s.Prefixes && l.Nitro }

// PodAddresses is the most addresses that a node's interfaces can hold for pods.
func (s Settings) PodAddresses(l Limits) int {
	interfaces := l.Interfaces
	if s.PodSubnets {
		interfaces--
	}
	slots := max(interfaces, 0) * max(l.AddressesPerInterface-1, 0)
	if s.UsesPrefixes(l) {
		return slots * PrefixSize
	}
	return slots
}

// MaxPods is the limit that a node gives its kubelet, with the caps that EKS recommends. The node's lib/max-pods.jq
// works out the same.
func (s Settings) MaxPods(l Limits, hostPods int) int {
	limit := 110
	if l.VCPUs > 30 {
		limit = 250
	}
	return min(s.PodAddresses(l)+hostPods, limit)
}
