package config

import (
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"kube-aws/core/internal/document"
	"kube-aws/core/shared/noproxy"
	"kube-aws/core/shared/words"
)

const awsAPIs = "AWS's APIs"

// unreachable maps each outside host that nodes cannot reach to what they could use in its place.
type unreachable map[string]string

// checkReach says what the groups in a subnet with egress: none cannot reach. It only warns,
// since a patch or an existing VPC may have endpoints, or a route.
func (c *Cluster) checkReach(s *source) {
	for i, subnet := range c.Subnets {
		if subnet.Egress != "none" {
			continue
		}
		groups, hosts := c.outsideHosts(SubnetRef{subnet.Name})
		if len(groups) == 0 {
			continue
		}
		if c.VPC.ID == "" && !c.VPCEndpoints.Enabled {
			hosts[awsAPIs] = "vpcEndpoints"
		}
		otherwise := "httpProxy or egress: nat"
		if c.HTTPProxy.URL != "" {
			c.applyProxy(hosts)
			otherwise = "egress: nat"
		}
		if len(hosts) > 0 {
			needs := slices.Compact(slices.Sorted(maps.Values(hosts)))
			s.warnf(document.Index("subnets", i)+".egress",
				"with no way out, the nodes of %s cannot reach %s; they need %s, or else %s", words.Commas(groups),
				words.Commas(slices.Sorted(maps.Keys(hosts))), strings.Join(needs, " and "), otherwise)
		}
	}
}

// outsideHosts returns the groups in a subnet, and the public hosts from which they get programs and images.
func (c *Cluster) outsideHosts(subnet SubnetRef) (groups []string, hosts unreachable) {
	hosts = unreachable{}
	if slices.Contains(c.Etcd.Subnets, subnet) {
		groups = append(groups, "etcd")
		c.addPublishers(hosts, c.EtcdArtifacts())
	}
	for _, g := range c.nodeGroups() {
		if slices.Contains(g.Subnets, subnet) {
			groups = append(groups, g.name)
			c.addPublishers(hosts, c.NodeArtifacts(&g.Machine, g.at == "controller"))
			c.addRegistries(hosts, g)
		}
	}
	return groups, hosts
}

// applyProxy removes the hosts that nodes reach through the proxy, and adds the proxy if they have no route to it.
func (c *Cluster) applyProxy(hosts unreachable) {
	maps.DeleteFunc(hosts, func(host, _ string) bool {
		if host == awsAPIs {
			host = c.vpcEndpoint("ec2").Host
		}
		return !noproxy.Covers(c.NoProxy(), host)
	})
	proxy, err := url.Parse(c.HTTPProxy.URL)
	if err != nil || c.VPC.ID != "" {
		return
	}
	vpc, _ := netip.ParsePrefix(c.VPCCIDR)
	address, err := netip.ParseAddr(proxy.Hostname())
	if err == nil && address.IsGlobalUnicast() && !vpc.Contains(address) {
		hosts["the proxy, which is outside vpcCIDR"] = "a patch that adds a route to it"
	}
}

// addPublishers adds the hosts of the downloads that nodes get from their publishers.
func (c *Cluster) addPublishers(hosts unreachable, artifacts []Artifact) {
	for _, artifact := range artifacts {
		mine, _ := url.Parse(artifact.URL)
		publishers, _ := url.Parse(new(Cluster).Artifact(artifact.Name, "v0.0.0", amd64).URL)
		if mine != nil && mine.Host == publishers.Host && !c.Downloads.FromAssetBucket {
			hosts[mine.Host] = "downloads.fromAssetBucket"
		}
	}
}

// addRegistries adds the hosts of the images that a group cannot do without, and that have no mirror.
func (c *Cluster) addRegistries(hosts unreachable, g nodeGroup) {
	for name, pulled := range map[string]bool{
		"pause":              true,
		"coredns":            true,
		"kube-apiserver":     g.at == "controller",
		"kube-proxy":         c.Kubernetes.Networking.KubeProxy != "none",
		"flannel":            c.Kubernetes.Networking.Plugin == "flannel",
		vpcAgentImage:        c.Kubernetes.Networking.UsesAmazonVPC(),
		"aws-ebs-csi-driver": c.Addons.EBSCSIDriver.Enabled,
	} {
		host, _, _ := strings.Cut(c.Image(name, g.KubernetesVersion), "/")
		switch publisher, _, _ := strings.Cut(c.PublishedImage(name, g.KubernetesVersion), "/"); {
		case !pulled || len(c.RegistryMirrors(host)) > 0:
		case strings.Contains(host, ".dkr.ecr."+c.Region+"."): // it has a VPC endpoint
		case host == publisher:
			hosts[host] = "a mirror in images or registries"
		case strings.Contains(host, ".dkr.ecr."):
			hosts[host] = "ECR in " + c.Region
		}
	}
}
