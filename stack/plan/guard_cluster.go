package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
)

// guardCluster checks what CloudFormation would carry out but the cluster would not survive.
func (p *Plan) guardCluster() {
	before, after := p.before.meta, p.after.meta
	const assetsStay = "the credentials, etcd's snapshots and all that a rollback needs would be left behind"
	p.fix("clusterName", before.ClusterName, after.ClusterName, "that is another cluster")
	p.fix("region", before.Region, after.Region, "that is another cluster")
	p.fix("podCIDR", before.PodCIDR, after.PodCIDR, "nodes and pods keep addresses from the old range")
	p.fix("serviceCIDR", before.ServiceCIDR, after.ServiceCIDR, "Services keep addresses from the old range")
	if before.ServiceCIDR == after.ServiceCIDR {
		p.fix("dnsServiceIP", before.DNSServiceIP, after.DNSServiceIP, "a Service's address is immutable, and running pods use this one")
	}
	p.fix("kubernetes.networking.plugin", before.NetworkPlugin, after.NetworkPlugin, "pods on old and on new nodes could not reach each other")
	p.fix("vpc.id", before.ExistingVPC, after.ExistingVPC, "a cluster stays in its VPC")
	if before.KMSKeyARN != "" {
		p.fix("kmsKeyArn", before.KMSKeyARN, after.KMSKeyARN, "the credentials in S3 stay encrypted with the old key, so no new node could start")
	}
	p.fix("s3URI", s3URI(before), s3URI(after), assetsStay)
	oldBucket, newBucket := p.before.Parameters[stack.AssetBucketParameter], p.after.Parameters[stack.AssetBucketParameter]
	if before.AssetBucket == after.AssetBucket && cfn.Known(oldBucket) && cfn.Known(newBucket) {
		p.fix("s3URI", "s3://"+cfn.Text(oldBucket), "s3://"+cfn.Text(newBucket), assetsStay)
	}
	p.guardMinor(ruleKubernetes, "Kubernetes", "kubernetesVersion", p.before.apiVersion(), p.after.apiVersion())
	p.guardMinor(ruleEtcdVersion, "etcd", "etcd.version", before.EtcdVersion, after.EtcdVersion)
	p.guardEtcdUpgrade(before.EtcdVersion, after.EtcdVersion)
	p.guardEtcdMembers()
}

// guardEtcdUpgrade keeps a new minor version out of an update that could still fail, and roll back, once etcd is done.
func (p *Plan) guardEtcdUpgrade(before, after string) {
	i := slices.IndexFunc(p.Groups, func(g Group) bool { return g.Role != stack.Etcd && (g.replacesNodes() || g.Action == Create) })
	if i < 0 || minorOf(after).since(minorOf(before)) != 1 {
		return
	}
	p.refuse(Refusal{
		Rule: ruleEtcdVersion, Setting: "etcd.version", Old: before,
		Problem: fmt.Sprintf("etcd cannot go to %s while %s gets new nodes: if those failed, the rollback would start %s on data that it refuses",
			after, p.Groups[i].Name, before),
		Remedy: restore("etcd.version", before) + ", and upgrade etcd in an update of its own",
	})
}

// fix refuses any change to a setting.
func (p *Plan) fix(setting, before, after, reason string) {
	if before == after {
		return
	}
	p.refuse(Refusal{
		Rule: ruleFixedSetting, Setting: setting, Old: before, Remedy: restore(setting, before),
		Problem: fmt.Sprintf("%s cannot change from %s to %s: %s", setting, orNone(before), orNone(after), reason),
	})
}

// s3URI gives the setting from which an asset location came.
func s3URI(meta *stack.Metadata) string {
	path := strings.TrimSuffix(meta.AssetPrefix, "kube-aws/"+meta.Region+"/"+meta.ClusterName)
	if meta.AssetBucket+path == "" {
		return ""
	}
	return strings.TrimSuffix("s3://"+meta.AssetBucket+"/"+path, "/")
}

// minor is a version without its patch number. The zero value is an unreadable one.
type minor struct{ major, minor int }

func minorOf(version string) (m minor) {
	if _, err := fmt.Sscanf(strings.TrimPrefix(version, "v"), "%d.%d", &m.major, &m.minor); err != nil {
		return minor{}
	}
	return m
}

func (m minor) String() string { return fmt.Sprintf("v%d.%d", m.major, m.minor) }

// since counts the minor versions from an earlier one; another major version is far off.
func (m minor) since(earlier minor) int {
	return (m.major-earlier.major)*1000 + m.minor - earlier.minor
}

func (p *Plan) guardMinor(rule, program, setting, before, after string) {
	from, to := minorOf(before), minorOf(after)
	refusal := Refusal{Rule: rule, Setting: setting, Old: before, Remedy: restore(setting, before)}
	switch step := to.since(from); {
	case before == after:
		return
	case from == minor{} || to == minor{}:
		refusal.Problem = fmt.Sprintf("%s cannot go from %q to %q: the guard cannot read both as versions", program, before, after)
	case step < 0:
		refusal.Problem = fmt.Sprintf("%s cannot go back from %s to %s: an older minor version may not read the stored data", program, before, after)
	case step > 1:
		refusal.Problem = fmt.Sprintf("%s cannot go from %s to %s: that skips a minor version", program, before, after)
		refusal.Remedy += fmt.Sprintf(", or go to %s first", minor{from.major, from.minor + 1})
	default:
		return
	}
	p.refuse(refusal)
}

// apiVersion is the version of the control plane.
func (s *side) apiVersion() string {
	for _, group := range s.groups() {
		if group.Role == stack.Controller {
			return cmp.Or(group.KubernetesVersion, s.meta.KubernetesVersion)
		}
	}
	return s.meta.KubernetesVersion
}

// maxKubeletLag is how many minor versions a kubelet may be behind the API server.
const maxKubeletLag = 3

func (p *Plan) guardSkew() {
	api := p.after.apiVersion()
	running := map[string]string{}
	for _, group := range p.before.groups() {
		running[group.Name] = group.KubernetesVersion
	}
	for _, group := range p.after.groups() {
		if group.Role != stack.Worker || group.KubernetesVersion == "" {
			continue
		}
		setting := fmt.Sprintf("worker.nodePools[%s].kubernetesVersion", strings.TrimPrefix(group.Name, "pool-"))
		refusal := Refusal{Rule: ruleKubeletSkew, Resource: group.Resource, Setting: setting, Old: running[group.Name]}
		// Controllers roll first, so the pool's running kubelets meet the new API server too.
		oldest := group.KubernetesVersion
		if old := refusal.Old; old != "" && minorOf(old).since(minorOf(oldest)) < 0 {
			oldest = old
		}
		switch {
		case minorOf(group.KubernetesVersion).since(minorOf(api)) > 0:
			refusal.Problem = fmt.Sprintf("%s would run kubelet %s, newer than the API server's %s", group.Name, group.KubernetesVersion, api)
			refusal.Remedy = fmt.Sprintf("set %s to %s in cluster.yaml, or raise the cluster's kubernetesVersion first", setting, cmp.Or(refusal.Old, api))
		case minorOf(api).since(minorOf(oldest)) > maxKubeletLag && !p.skipsMinor():
			refusal.Problem = fmt.Sprintf("%s would run kubelet %s, more than %d minor versions behind the API server's %s", group.Name, oldest, maxKubeletLag, api)
			refusal.Remedy = fmt.Sprintf("raise %s in an update of its own first", setting)
		default:
			continue
		}
		p.refuse(refusal)
	}
}

func (p *Plan) skipsMinor() bool {
	return !p.Create && minorOf(p.after.apiVersion()).since(minorOf(p.before.apiVersion())) > 1
}

func (s *side) etcdMembers() int {
	members := 0
	for _, group := range s.groups() {
		if group.Role == stack.Etcd {
			members++
		}
	}
	return members
}

func (p *Plan) guardEtcdMembers() {
	if before, after := p.before.etcdMembers(), p.after.etcdMembers(); before != after {
		p.refuse(Refusal{
			Rule: ruleEtcdMembers, Setting: "etcd.count", Old: fmt.Sprint(before),
			Problem: fmt.Sprintf("etcd cannot go from %d to %d members: its membership is fixed when the cluster is made", before, after),
			Remedy:  restore("etcd.count", fmt.Sprint(before)),
		})
		return
	}
	for _, group := range p.Groups {
		if group.Role != stack.Etcd {
			continue
		}
		var problem string
		switch {
		case group.Action == Create || group.Action == Remove || group.Action == Replace:
			problem = fmt.Sprintf("the update would %s the group of %s", group.Action, group.Name)
		case *group.Size != *group.OldSize && *group.Size != Size{1, 1}:
			problem = fmt.Sprintf("%s would have %d to %d instances, and a member is exactly one", group.Name, group.Size.Min, group.Size.Max)
		default:
			for _, id := range p.before.holdings(group.Resource) {
				if stays := p.after.Resources[id].Type == p.before.Resources[id].Type; stays && !slices.Contains(p.after.holdings(group.Resource), id) {
					problem = fmt.Sprintf("%s would no longer use %s", group.Name, id)
				}
			}
		}
		if problem != "" {
			p.refuse(Refusal{Rule: ruleEtcdMembers, Resource: group.Resource, Problem: problem, Remedy: undoPatch})
		}
	}
}

// holdings lists the volumes and addresses that a group's launch template names.
func (s *side) holdings(group string) []string {
	var ids []string
	for _, launch := range cfn.References(s.Resources[group].Properties) {
		if template := s.Resources[launch.Resource]; template.Type == cfn.LaunchTemplate {
			for _, used := range cfn.References(template.Properties) {
				if kind := s.Resources[used.Resource].Type; kind == cfn.Volume || kind == cfn.Interface {
					ids = append(ids, used.Resource)
				}
			}
		}
	}
	return ids
}
