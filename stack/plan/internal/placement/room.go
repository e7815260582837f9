package placement

import (
	"maps"
	"math"

	"kube-aws/stack/internal/inventory"
)

// room is what a node has for pods, beside those that every node runs.
type room struct {
	amounts inventory.Resources
	// complete means that the node has none of a resource that amounts lacks. Otherwise that is not known.
	complete bool
}

func (r room) of(resource string) inventory.Quantity {
	amount, listed := r.amounts[resource]
	// A node's space for files depends on how its disks are laid out, which this package does not follow.
	if !listed && !r.complete || resource == "ephemeral-storage" {
		return inventory.Quantity(math.Inf(1))
	}
	return max(amount, 0)
}

// exceeds allows for the rounding in sums of fractions.
func exceeds(wanted, there inventory.Quantity) bool { return wanted > there+1e-6 }

// daemonRequests returns, by node, what the pods that stay with it take.
func daemonRequests(pods []inventory.Pod) map[string]inventory.Resources {
	taken := map[string]inventory.Resources{}
	for i := range pods {
		if pod := &pods[i]; pod.Runs() && pod.Workload().StaysWithNode() {
			addTo(taken, pod.Spec.NodeName, pod.Spec.Requests())
		}
	}
	return taken
}

// least lowers each amount of sofar to the other's. A nil sofar stands for no amounts seen yet.
func least(sofar, other inventory.Resources) inventory.Resources {
	if sofar == nil {
		sofar = inventory.Resources{}
		sofar.Add(other)
	}
	for resource, amount := range sofar {
		sofar[resource] = min(amount, other[resource])
	}
	return sofar
}

// sample returns the group's running node of an instance type that offers the most kinds of resources, or nil.
func (s *site) sample(instanceType string) (best *inventory.Node) {
	for _, node := range s.nodes {
		offers := len(node.Status.Allocatable)
		if node.Metadata.Labels[typeLabels[0]] == instanceType && offers > 0 &&
			(best == nil || offers > len(best.Status.Allocatable)) {
			best = node
		}
	}
	return best
}

// roomBySample corrects what a running node offers by the change in its kubelet's settings.
func (s *site) roomBySample(pool *Pool, node *inventory.Node, machine inventory.Resources) room {
	amounts := maps.Clone(node.Status.Allocatable)
	amounts.Add(s.Before.reserves(node.Status.Capacity))
	subtract(amounts, pool.reserves(node.Status.Capacity))
	changes := pool.maxPods != s.Before.maxPods || pool.maxPods == 0 && pool.Addressing != s.Before.Addressing
	if limit, known := pool.podLimit(machine); known && changes {
		amounts[inventory.Pods] = limit
	}
	return room{amounts, true}
}

// roomByCatalogue goes by what EC2 says of an instance type. A real node has somewhat less memory.
func (c *cluster) roomByCatalogue(pool *Pool, instanceType string) room {
	amounts := inventory.Resources{}
	amounts.Add(c.machines[instanceType])
	if limit, known := pool.podLimit(c.machines[instanceType]); known {
		amounts[inventory.Pods] = limit
	}
	subtract(amounts, pool.reserves(amounts))
	return room{amounts: amounts}
}

// subtract lowers only the amounts that are listed, since the others are not known.
func subtract(amounts, taken inventory.Resources) {
	for resource := range amounts {
		amounts[resource] -= taken[resource]
	}
}
