package model

import (
	"maps"
	"slices"
	"strings"

	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
)

// CompleteOlder fills in the Metadata of a template from before it had Subnets,
// Pools, Members and Endpoints. Nothing else may read meaning into a logical id.
func CompleteOlder(meta *stack.Metadata, template *cfn.Template) {
	if meta.Members != nil {
		return
	}
	meta.Subnets, meta.Pools = map[string]string{}, map[string]string{}
	for id, settings := range meta.Settings {
		if name, listed := strings.CutPrefix(settings["Resource"], "subnets["); listed {
			meta.Subnets[id] = strings.TrimSuffix(name, "]")
		} else if settings["Resource"] == "availabilityZone" {
			meta.Subnets[id] = "default"
		}
	}
	for _, g := range meta.Groups {
		if id := strings.TrimSuffix(g.Resource, "Group"); g.Role == stack.Etcd {
			meta.Members = append(meta.Members, stack.Member{Group: g.Name, Volume: id + "Volume", Interface: id + "Interface"})
		} else if g.Role == stack.Worker {
			meta.Pools[g.Name] = strings.TrimPrefix(g.Name, "pool-")
		}
	}
	for _, id := range slices.Sorted(maps.Keys(template.Resources)) {
		resource := template.Resources[id]
		name, ours := strings.CutPrefix(cfn.Text(keyed(resource.Properties["Tags"])["Name"]), meta.ClusterName+"-api-")
		if resource.Type == cfn.LoadBalancer && ours && strings.HasPrefix(id, "Api") {
			record := template.Resources[strings.TrimSuffix(id, "LoadBalancer")+"Record"]
			meta.Endpoints = append(meta.Endpoints, stack.Endpoint{Name: name, DNSName: cfn.Text(record.Properties["Name"]), LoadBalancer: id})
		}
	}
}
