package vpccni

import "math"

// Use is what one node takes for itself and its pods.
type Use struct {
	// Prefixes and Singles come from the subnet of the node's pods. Singles are addresses outside any prefix.
	Prefixes, Singles int
	// Interfaces counts the primary one too.
	Interfaces int
}

// Addresses counts those in prefixes too.
func (u Use) Addresses() int { return u.Prefixes*PrefixSize + u.Singles }

// Blocks is the most free prefixes that a node with prefixes uses up. EC2 may put an interface's own address anywhere,
// and the prefix around it is then lost.
func (u Use) Blocks() int {
	if u.Prefixes == 0 {
		return 0
	}
	return u.Prefixes + u.Singles
}

// Takes returns what a node takes while that many of its pods have an address. The agent keeps spare ones, until it has
// as many as the node may run pods. A maxPods of 0 stands for no such limit.
func (s Settings) Takes(l Limits, pods, maxPods int) Use {
	if maxPods == 0 {
		maxPods = math.MaxInt
	}
	slots := min(pods+s.WarmAddresses(), maxPods, s.PodAddresses(l))
	use := Use{Singles: slots}
	if s.UsesPrefixes(l) {
		slots = DivideUp(slots, PrefixSize)
		use = Use{Prefixes: slots}
	}
	use.Interfaces = max(DivideUp(slots, max(l.AddressesPerInterface-1, 1)), 1)
	use.Singles += use.Interfaces
	if s.PodSubnets {
		use.Interfaces++
	}
	return use
}

// PodsBehind returns the most pods for which an agent would hold that many addresses. It is at least one, since every
// new node runs a pod to check its network.
func (s Settings) PodsBehind(addresses int) int { return max(addresses-s.WarmAddresses(), 1) }

// DivideUp divides and rounds up.
func DivideUp(a, b int) int { return (a + b - 1) / b }

// GivesFewerThan reports whether a node may have fewer addresses for pods than with other settings.
func (s Settings) GivesFewerThan(other Settings) bool {
	if s.Prefixes != other.Prefixes {
		return other.Prefixes
	}
	return s.PodSubnets && !other.PodSubnets
}
