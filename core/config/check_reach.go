package config

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"kube-aws/core/internal/document"
)

// checkReach says what groups lack in a subnet with no way out. It only warns,
// since a patch or an existing VPC may have endpoints, or a proxy.
func (c *Cluster) checkReach(s *source) {
	for i, subnet := range c.Subnets {
		if subnet.Egress != "none" {
			continue
		}
		var groups []string
		hosts := map[string]bool{}
		if slices.Contains(c.Etcd.Subnets, SubnetRef{subnet.Name}) {
			groups = append(groups, "etcd")
			addPublishers(hosts, c.EtcdArtifacts())
		}
		for _, g := range c.nodeGroups() {
			if slices.Contains(g.Subnets, SubnetRef{subnet.Name}) {
				groups = append(groups, g.name)
				addPublishers(hosts, c.NodeArtifacts(&g.Machine, g.at == "controller"))
				c.addRegistries(hosts, g.KubernetesVersion)
			}
		}
		lacking, advice := slices.Sorted(maps.Keys(hosts)), "name mirrors in downloads and images"
		if c.VPC.ID == "" && len(groups) > 0 {
			// The stack's own VPC has an endpoint for S3 alone.
			if len(lacking) == 0 {
				advice = "add VPC endpoints with a patch"
			} else {
				advice = "add VPC endpoints with a patch and " + advice
			}
			lacking = slices.Insert(lacking, 0, "AWS's APIs for EC2, Auto Scaling and CloudFormation")
		}
		if len(lacking) > 0 {
			s.warnf(document.Index("subnets", i)+".egress", "with no way out, the nodes of %s cannot reach %s; use egress: nat, put those groups in other subnets, or %s",
				strings.Join(groups, ", "), strings.Join(lacking, ", "), advice)
		}
	}
}

// addPublishers adds the hosts of the downloads that have no mirror.
func addPublishers(hosts map[string]bool, artifacts []Artifact) {
	for _, artifact := range artifacts {
		mine, _ := url.Parse(artifact.URL)
		publishers, _ := url.Parse(new(Cluster).Artifact(artifact.Name, "v0.0.0", amd64).URL)
		if mine != nil && mine.Host == publishers.Host {
			hosts[mine.Host] = true
		}
	}
}

// addRegistries adds the hosts of the images that every node pulls, and that have no mirror.
func (c *Cluster) addRegistries(hosts map[string]bool, version string) {
	names := []string{"pause", "kube-proxy"}
	if c.Kubernetes.Networking.Plugin != "none" {
		names = append(names, "flannel")
	}
	for _, name := range names {
		publisher, _, _ := strings.Cut(new(Cluster).Image(name, version), "/")
		if strings.HasPrefix(c.Image(name, version), publisher+"/") {
			hosts[publisher] = true
		}
	}
}
