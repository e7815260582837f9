package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan/internal/model"
)

// existence is the key of Metadata.Settings for a resource as a whole.
const existence = "Resource"

func restore(setting, old string) string {
	if old == "" {
		return fmt.Sprintf("remove %s from cluster.yaml", setting)
	}
	return fmt.Sprintf("restore %s to %s in cluster.yaml", setting, old)
}

// restoring completes a refusal with the setting behind a resource's property, and its old value.
func (p *Plan) restoring(refusal Refusal, property string) Refusal {
	id, property := p.origin(refusal.Resource, property)
	properties := p.before.Resources[id].Properties
	refusal.Setting = cmp.Or(p.before.setting(id, property), p.after.setting(id, property))
	switch {
	case refusal.Setting == "etcd.count":
		refusal.Old = fmt.Sprint(p.before.etcdMembers())
	case refusal.Setting == "etcd.subnets":
		refusal.Old = p.before.etcdSubnets()
	case refusal.Setting == "vpc.id":
		refusal.Old = cfn.Text(p.before.own("ExistingVpc"))
	case property == existence:
		refusal.Old = joinWords(", ", cfn.Text(properties["AvailabilityZone"]), cfn.Text(properties["CidrBlock"]))
	default:
		refusal.Old = cfn.Text(properties[property])
	}
	switch {
	case refusal.Setting == "":
		refusal.Remedy = model.UndoPatch
		return refusal
	case refusal.Setting == "etcd.subnets":
		refusal.Remedy = "keep the members where they are: set etcd.subnets in cluster.yaml to " + refusal.Old
	case property == existence && p.before.Resources[id].Type == cfn.Subnet:
		refusal.Remedy = "restore " + refusal.Setting + " in cluster.yaml" + strings.TrimSuffix(" (it was "+refusal.Old+")", " (it was )")
	default:
		refusal.Remedy = restore(refusal.Setting, refusal.Old)
	}
	if bytes.Contains(p.after.files[stack.ManifestFile], []byte("overrides/patches/")) {
		refusal.Remedy += ", unless a patch in overrides/ made the change"
	}
	return refusal
}

// origin passes the blame for a member's move to its subnet, if that is what moves or goes.
func (p *Plan) origin(id, property string) (string, string) {
	if p.before.setting(id, property) != "etcd.subnets" {
		return id, property
	}
	memberInterface := p.before.Resources[id]
	for _, member := range p.before.meta.Members {
		if member.Volume == id {
			memberInterface = p.before.Resources[member.Interface]
		}
	}
	for _, subnet := range cfn.References(memberInterface.Properties["SubnetId"]) {
		after, stays := p.after.Resources[subnet.Resource]
		if !stays {
			return subnet.Resource, existence
		}
		if !cfn.Equal(p.before.Resources[subnet.Resource].Properties["AvailabilityZone"], after.Properties["AvailabilityZone"]) {
			return subnet.Resource, "AvailabilityZone"
		}
	}
	return id, property
}

func (s *side) setting(id, property string) string {
	if s.meta == nil {
		return ""
	}
	return s.meta.Settings[id][property]
}

// etcdSubnets says where the members are, since etcd.subnets is often left to its default.
func (s *side) etcdSubnets() string {
	var places []string
	for _, member := range s.meta.Members {
		subnet := s.Resources[member.Interface].Properties["SubnetId"]
		place := cfn.Text(subnet)
		for _, reference := range cfn.References(subnet) {
			zone := cfn.Text(s.Resources[reference.Resource].Properties["AvailabilityZone"])
			place = s.cluster.SubnetName(reference.Resource) + " in " + zone
		}
		places = append(places, place)
	}
	slices.Sort(places)
	return strings.Join(slices.Compact(places), ", ")
}
