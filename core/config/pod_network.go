package config

// Networking chooses the pod network.
type Networking struct {
	Plugin        string `yaml:"plugin" default:"flannel" enum:"flannel,amazon-vpc,none" doc:"The network plugin. flannel uses VXLAN on UDP port 8472. amazon-vpc is Amazon's VPC CNI, which gives pods addresses of the VPC. With none, put your own CNI in overrides/manifests; nodes have the standard plugins in /opt/cni/bin. It cannot change once the cluster exists."`
	NetworkPolicy bool   `yaml:"networkPolicy" doc:"Enforce NetworkPolicy objects with kube-network-policies. While its pod on a node restarts, that node lets all traffic through."`
	KubeProxy     string `yaml:"kubeProxy" enum:"iptables,nftables,none" doc:"How kube-proxy routes Services. By default iptables. With nftables, node ports answer only on a node's primary address. With none, kube-proxy does not run, and your own network plugin must route Services."`

	PrefixDelegation *bool       `yaml:"prefixDelegation" doc:"With amazon-vpc, nodes take addresses in blocks of 16, so that small instances can run many pods. By default true. Instance types from before Nitro take single addresses either way. A change replaces the controllers and the workers."`
	PodSubnets       []SubnetRef `yaml:"podSubnets" doc:"With amazon-vpc, the subnets from which pods get their addresses: one in each zone that has controllers or workers. Nothing else goes into them by default. Without any, pods share their node's subnet."`
}

func (n *Networking) complete(_ *Cluster, _ *source, _ string) {
	n.PodSubnets = sortedRefs(n.PodSubnets)
}

func (n *Networking) check(c *Cluster, s *source, at string) {
	n.checkAmazonVPC(c, s, at)
	key, proxy := at+".kubeProxy", c.Kubernetes.KubeProxy
	switch mode := proxy.Flags["proxy-mode"]; {
	case n.KubeProxy == "none" && n.Plugin != "none":
		s.errorf(key, "%s does not route Services, so no node would become healthy; "+
			"keep kube-proxy, or bring your own network with plugin: none", n.Plugin)
	case n.KubeProxy == "none" && len(proxy.Flags)+len(proxy.FeatureGates) > 0:
		s.warnf(key, "kube-proxy does not run, so kubernetes.kubeProxy has no effect; remove it")
	case n.KubeProxy != "" && mode != "" && mode != n.KubeProxy:
		s.warnf(key, "this has no effect, since the flag proxy-mode in kubernetes.kubeProxy says %s; keep one of them",
			mode)
	}
}
