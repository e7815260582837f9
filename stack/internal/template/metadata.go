package template

import (
	"slices"
	"strings"

	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/internal/group"
)

// describe returns the Metadata, without the features' parts.
func describe(c *config.Cluster, groups []group.Group, hashes Hashes) *stack.Metadata {
	meta := &stack.Metadata{
		FormatVersion:     stack.FormatVersion,
		Revision:          stack.CurrentRevision,
		ClusterName:       c.ClusterName,
		Region:            c.Region,
		AccountID:         c.AccountID,
		KubernetesVersion: c.Controller.KubernetesVersion,
		EtcdVersion:       c.Etcd.Version,
		PodCIDR:           c.PodRange(),
		ServiceCIDR:       c.ServiceCIDR,
		DNSServiceIP:      c.DNSServiceIP,
		NetworkPlugin:     c.Kubernetes.Networking.Plugin,
		AmazonVPC:         describeAmazonVPC(c),
		KMSKeyARN:         c.KMSKeyARN,
		DefaultKey:        stack.DefaultAssetKey,
		StackTags:         c.StackTags,
		ExistingVPC:       c.VPC.ID,
		ExistingSubnets:   map[string]string{},
		Subnets:           map[string]string{},
		Pools:             map[string]string{},
		BuiltinFiles:      hashes.BuiltinFiles,
		Addons:            describeAddons(hashes, c.StackTags, groups),
		Settings:          map[string]map[string]string{},
	}
	meta.AssetBucket, meta.AssetPrefix = c.AssetLocation()

	names, addresses := c.APINames()
	for _, address := range addresses {
		names = append(names, address.String())
	}
	meta.APINames = sorted(names)

	for _, subnet := range c.Subnets {
		if subnet.ID != "" {
			meta.ExistingSubnets[subnet.ID] = subnet.AvailabilityZone
		} else {
			meta.Subnets[subnetID(subnet)] = subnet.Name
		}
	}
	for _, g := range groups {
		described := describeGroup(g, hashes.Configs[g.Name])
		if g.Role != stack.Etcd && meta.AmazonVPC != nil {
			if limit, isSet := g.Kubelet.MaxPods(); isSet {
				described.MaxPods = limit
			}
		}
		meta.Groups = append(meta.Groups, described)
		if g.Pool != nil {
			meta.Pools[g.Name] = g.Pool.Name
		} else if g.Role == stack.Etcd {
			meta.Members = append(meta.Members, stack.Member{
				Group: g.Name, Volume: g.ID + "Volume", Interface: g.ID + "Interface",
				Joining: g.Member >= c.Etcd.Established(),
			})
		}
	}
	nameRollParameters(groups, meta.Groups)
	for _, endpoint := range c.APIEndpoints {
		if endpoint.LoadBalancer.Managed {
			meta.Endpoints = append(meta.Endpoints, stack.Endpoint{
				Name: endpoint.Name, DNSName: endpoint.DNSName, LoadBalancer: endpointID(endpoint) + "LoadBalancer",
			})
		}
	}
	slices.SortFunc(meta.Endpoints, func(a, b stack.Endpoint) int { return strings.Compare(a.Name, b.Name) })
	return meta
}

func describeGroup(g group.Group, configHash string) stack.Group {
	described := stack.Group{
		Name:           g.Name,
		Role:           g.Role,
		Resource:       g.Resource(),
		LaunchTemplate: g.ID + "LaunchTemplate",
		OS:             g.OS,
		Channel:        g.ReleaseChannel,
		Architecture:   g.Architecture,
		FixedSize:      g.Nodes == nil || g.Nodes.Count != nil && !isAutoscaled(g),
		ConfigHash:     configHash,
		PauseSeconds:   int(g.Rolling.Pause.Seconds()),
	}
	if g.Pool != nil && g.Drains() {
		described.BalancerSeconds = int(g.Rolling.BalancerDelay().Seconds())
	}
	if g.Nodes != nil {
		described.KubernetesVersion = g.KubernetesVersion
	}
	if g.AMIID == "" {
		described.ImageParameter = config.LogicalName(g.OS + " " + g.ReleaseChannel + " " + g.Architecture + " image")
	}
	return described
}

func isAutoscaled(g group.Group) bool {
	return g.Pool != nil && g.Pool.Autoscaling.ClusterAutoscaler.Enabled
}
