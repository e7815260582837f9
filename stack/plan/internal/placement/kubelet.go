package placement

import (
	"cmp"
	"strconv"
	"strings"

	"kube-aws/core/shared/vpccni"
	"kube-aws/stack/internal/inventory"
	"kube-aws/stack/internal/nodepath"
	"kube-aws/stack/plan/internal/machine"
	"kube-aws/stack/plan/internal/model"
)

// kubelet is what a group's kubelets say of their Nodes.
type kubelet struct {
	Labels map[string]string
	// Taints leaves out those that only express a preference.
	Taints []inventory.Taint

	reserved inventory.Resources
	// scales means that lib/reservations.sh reserves more, by the machine's size.
	scales bool
	// maxPods is 0 if a node of amazon-vpc works it out, from its instance type and the two fields below.
	maxPods    int
	Addressing vpccni.Settings
	hostPods   int
}

const defaultMaxPods = 110

func readKubelet(g *model.Group) kubelet {
	program := g.Programs[machine.Kubelet]
	k := kubelet{Labels: g.Labels(), Taints: g.Taints(), reserved: inventory.Resources{}}
	k.maxPods, _ = strconv.Atoi(cmp.Or(program.Flag("max-pods"), program.Flag("maxPods")))
	k.Addressing = vpccni.Settings{
		Prefixes: g.Env[nodepath.PrefixesVar] == "true", PodSubnets: g.Env[nodepath.PodSubnetsVar] == "true",
	}
	if k.hostPods, _ = strconv.Atoi(g.Env[nodepath.HostPodsVar]); k.hostPods == 0 {
		k.maxPods = cmp.Or(k.maxPods, defaultMaxPods)
	}
	for flag, key := range map[string]string{"kube-reserved": "kubeReserved", "system-reserved": "systemReserved"} {
		amounts := pairs(program.List(flag))
		for _, resource := range []string{inventory.CPU, inventory.Memory} {
			amount, _ := inventory.ParseQuantity(cmp.Or(amounts[resource], program.Flag(key+"."+resource)))
			k.reserved[resource] += amount
		}
	}
	k.scales = g.Env[nodepath.ReservationsVar] == "scaled"
	return k
}

func pairs(entries []string) map[string]string {
	values := map[string]string{}
	for _, entry := range entries {
		key, value, _ := strings.Cut(entry, "=")
		values[key] = value
	}
	return values
}

// reserves returns what the kubelet keeps from pods on a machine of that size.
func (k kubelet) reserves(capacity inventory.Resources) inventory.Resources {
	reserved := inventory.Resources{}
	if k.scales {
		const mebibyte = 1 << 20
		memory := capacity[inventory.Memory]
		first := min(memory, 65536*mebibyte)
		reserved[inventory.CPU] = 0.1 + 0.005*capacity[inventory.CPU]
		reserved[inventory.Memory] = 300*mebibyte + first*4/100 + (memory-first)/100
	}
	reserved.Add(k.reserved)
	return reserved
}

func (k kubelet) narrowing(before kubelet) Cause {
	if !containsAll(before.Taints, k.Taints) {
		return NewTaint
	}
	if !inventory.HasAll(k.Labels, before.Labels) {
		return OtherLabels
	}
	for resource, amount := range k.reserved {
		if amount > before.reserved[resource] {
			return LargerReservations
		}
	}
	if k.scales && !before.scales {
		return LargerReservations
	}
	return k.fewerPods(before)
}

// fewerPods returns why the kubelet may run fewer pods than before, or None.
func (k kubelet) fewerPods(before kubelet) Cause {
	switch {
	case k.maxPods < before.maxPods, k.maxPods > 0 && before.maxPods == 0:
		return LargerReservations
	case k.maxPods == 0 && k.Addressing.GivesFewerThan(before.Addressing):
		return FewerAddresses
	}
	return None
}

// podLimit returns how many pods a node may run, given what EC2 says of its type. It is false if that is not known.
func (k kubelet) podLimit(machine inventory.Resources) (inventory.Quantity, bool) {
	if k.maxPods > 0 {
		return inventory.Quantity(k.maxPods), true
	}
	ofWorker, known := machine[inventory.Pods]
	return ofWorker + inventory.Quantity(k.hostPods-vpccni.WorkerHostPods), known
}
