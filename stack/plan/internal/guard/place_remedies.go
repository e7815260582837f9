package guard

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"kube-aws/core/shared/words"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan/internal/machine"
	"kube-aws/stack/plan/internal/model"
	"kube-aws/stack/plan/internal/placement"
)

// changedGroup words the findings about one group.
type changedGroup struct {
	r *review
	placement.Change
	// latest is the group after the update or, if that removes it, before.
	latest *model.Group
	// setting is the part of cluster.yaml that describes the group.
	setting string
}

func newChangedGroup(r *review, change placement.Change) changedGroup {
	cluster := r.After.Cluster
	if change.After == nil {
		cluster = r.Before.Cluster
	}
	g := cluster.Group(change.Name)
	return changedGroup{r, change, g, cluster.Setting(g)}
}

// undo returns a finding whose remedy takes back the cause.
func (g changedGroup) undo(cause placement.Cause) Finding {
	switch cause {
	case placement.Removal:
		return g.remedy("", "put %s back in %s")
	case placement.FewerNodes:
		return g.resize(max(g.Before.Nodes, 1))
	case placement.SkippedZones:
		return g.resize(len(g.After.Zones))
	case placement.OtherMachines:
		return g.undoMachines()
	case placement.LostZone:
		before := g.r.Before.Cluster
		return g.restore(".subnets", before.SubnetList(before.Group(g.Name).Subnets))
	case placement.NewTaint:
		f := Finding{Rule: noPlace, Resource: g.latest.Resource}
		f.Setting, f.Remedy = g.r.undoTaint(g.Before, g.After, g.latest)
		return f
	case placement.OtherLabels:
		return g.remedy(".nodeLabels", "undo the change to %s in %s")
	case placement.LargerReservations:
		return g.remedy(".kubelet", "undo the change to the reservations or maxPods of %s in %s")
	case placement.FewerAddresses:
		f := g.r.undoFewerAddresses(g.Before.Addressing, g.After.Addressing)
		f.Rule, f.Resource = noPlace, g.latest.Resource
		return f
	}
	return Finding{Rule: noPlace, Resource: g.latest.Resource, Remedy: "first stop tying the pods to a node's name"}
}

// undoTaint names each key through which the user taints the group, since two renders do not show which one changed.
func (r *review) undoTaint(before, after *placement.Pool, g *model.Group) (setting, remedy string) {
	const gpuLabel = "nvidia.com/gpu.present"
	group := r.After.Cluster.Setting(g)
	if after.Labels[gpuLabel] != before.Labels[gpuLabel] {
		return group + ".gpu", "undo the change to " + r.keyInFile(group+".gpu")
	}
	var settings, places []string
	if _, isWritten := r.written(group + ".taints"); isWritten {
		settings = append(settings, group+".taints")
	}
	if g.Programs[machine.Kubelet].Flag("register-with-taints") != "" {
		settings = append(settings, group+".kubelet.flags.register-with-taints")
	}
	const inConfig = ".kubelet.config.registerWithTaints"
	if _, isWritten := r.written(r.placeOf(group + inConfig).Key); isWritten {
		settings = append(settings, group+inConfig)
	}
	if len(settings) == 0 {
		settings = append(settings, group+".taints")
	}
	for _, setting := range settings {
		places = append(places, r.keyInFile(setting))
	}
	return settings[0], "take the new taint out of " + strings.Join(places, ", or of ")
}

// blameSizePatch redirects a remedy about a group's size if a patch sets that, since cluster.yaml then has no say.
func (r *review) blameSizePatch(f Finding, g *model.Group) Finding {
	for _, property := range []string{"MinSize", "MaxSize", "DesiredCapacity"} {
		changes := !cfn.Equal(r.Before.Resources[g.Resource].Properties[property], g.Properties[property])
		if patch, exists := r.undoPatchOf(g.Resource, property); exists && changes {
			f.File, f.Setting, f.Old, f.Remedy = patch.File, "", "", patch.remedy
		}
	}
	return f
}

func (g changedGroup) undoMachines() Finding {
	f := g.restore(".instanceType", g.Before.InstanceTypes[0])
	if len(g.Before.InstanceTypes) > 1 || g.latest.Properties["MixedInstancesPolicy"] != nil {
		f = g.set(".mixedInstances.instanceTypes", "["+words.Commas(g.Before.InstanceTypes)+"]")
	}
	if g.Before.Architecture != g.After.Architecture {
		f.Remedy += ", with an image for " + g.Before.Architecture
	}
	return f
}

func (g changedGroup) undoLabel(key string) Finding {
	if value, had := g.Before.Labels[key]; had {
		return g.set(".nodeLabels."+key, strconv.Quote(value))
	}
	return g.undo(placement.OtherLabels)
}

// resize names the key that holds the group's size after the update.
func (g changedGroup) resize(nodes int) Finding {
	return g.r.blameSizePatch(g.setSize(nodes), g.latest)
}

func (g changedGroup) setSize(nodes int) Finding {
	switch before := cmp.Or(g.Before, g.After); {
	case before.Autoscaled && !g.After.Autoscaled:
		return g.restore(".autoscaling.clusterAutoscaler.enabled", "true")
	case g.latest.FixedSize:
		return g.set(".count", strconv.Itoa(nodes))
	case g.After.Nodes < before.Nodes:
		return g.set(".autoScalingGroup.maxSize", strconv.Itoa(nodes+1))
	}
	return g.set(".autoScalingGroup.minSize", strconv.Itoa(nodes))
}

// remedy takes a key of the group, and a format with places for the setting and for its file.
func (g changedGroup) remedy(key, format string) Finding {
	setting := g.setting + key
	place := g.r.placeOf(setting)
	return Finding{
		Rule: noPlace, Resource: g.latest.Resource, Setting: setting,
		Remedy: fmt.Sprintf(format, place.Key, place.File),
	}
}

func (g changedGroup) set(key, value string) Finding {
	return g.remedy(key, "set %s to "+strings.ReplaceAll(value, "%", "%%")+" in %s")
}

func (g changedGroup) restore(key, old string) Finding {
	f := g.set(key, old)
	f.Old, f.Remedy = old, g.r.restore(f.Setting, old)
	return f
}
