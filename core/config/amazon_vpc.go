package config

import (
	"cmp"
	"net/netip"
	"slices"

	"kube-aws/core/shared/regions"
	"kube-aws/core/shared/vpccni"
)

// The images of the plugin amazon-vpc.
const (
	vpcAgentImage = "amazon-k8s-cni"
	vpcInitImage  = "amazon-k8s-cni-init"
)

// UsesAmazonVPC reports whether pods get addresses of the VPC.
func (n *Networking) UsesAmazonVPC() bool { return n.Plugin == vpccni.Plugin }

// AmazonVPC returns that plugin's settings, which are zero with any other.
func (n *Networking) AmazonVPC() vpccni.Settings {
	if !n.UsesAmazonVPC() {
		return vpccni.Settings{}
	}
	return vpccni.Settings{
		Prefixes:   n.PrefixDelegation == nil || *n.PrefixDelegation,
		PodSubnets: len(n.PodSubnets) > 0,
	}
}

// PodRange returns podCIDR, or "" if the plugin does not use it.
func (c *Cluster) PodRange() string {
	if c.Kubernetes.Networking.UsesAmazonVPC() {
		return ""
	}
	return c.PodCIDR
}

func (c *Cluster) isPodSubnet(ref SubnetRef) bool {
	n := &c.Kubernetes.Networking
	return n.UsesAmazonVPC() && slices.Contains(n.PodSubnets, ref)
}

// PodSubnet returns a zone's entry of podSubnets, if it has one.
func (c *Cluster) PodSubnet(zone string) (Subnet, bool) {
	for _, subnet := range c.Subnets {
		if subnet.AvailabilityZone == zone && c.isPodSubnet(SubnetRef{subnet.Name}) {
			return subnet, true
		}
	}
	return Subnet{}, false
}

// IsOnlyForPods reports whether a subnet is in podSubnets, and has no controllers or workers.
func (c *Cluster) IsOnlyForPods(subnet Subnet) bool {
	ref := SubnetRef{subnet.Name}
	runsThere := func(g nodeGroup) bool { return slices.Contains(g.Subnets, ref) }
	return c.isPodSubnet(ref) && !slices.ContainsFunc(c.nodeGroups(), runsThere)
}

func (c *Cluster) vpcAgentRegistry() string {
	return vpccni.Registry(c.Region, regions.Domain(c.Region))
}

// PodNetworkImagesInECR lists the plugin's images for which nodes need a login to ECR.
func (c *Cluster) PodNetworkImagesInECR() (references []string) {
	for _, name := range []string{vpcAgentImage, vpcInitImage} {
		reference := c.Image(name, c.KubernetesVersion)
		if c.Kubernetes.Networking.UsesAmazonVPC() && ecrHost.MatchString(reference) {
			references = append(references, reference)
		}
	}
	return references
}

func (n *Networking) checkAmazonVPC(c *Cluster, s *source, at string) {
	if !n.UsesAmazonVPC() {
		if !s.failed[at+".plugin"] {
			s.ignored(at, "without plugin: amazon-vpc", "prefixDelegation", "podSubnets")
		}
		return
	}
	s.ignored("", "with amazon-vpc, whose pods get addresses from the subnets", "podCIDR")
	if len(n.PodSubnets) > 0 {
		n.checkPodSubnets(c, s, at+".podSubnets")
	}
	warnOfSSHFromPods(c, s)
	isPublished := c.Image(vpcAgentImage, c.KubernetesVersion) == c.PublishedImage(vpcAgentImage, c.KubernetesVersion)
	if isPublished && c.vpcAgentRegistry() == vpccni.DefaultRegistry && regions.Partition(c.Region) != "aws" {
		s.warnf(at+".plugin", "kube-aws knows no registry with this plugin's images that nodes in %s can log in to; "+
			"copy the images, and set images.mirror or images.overrides", c.Region)
	}
}

func (n *Networking) checkPodSubnets(c *Cluster, s *source, at string) {
	zones := checkOnePerZone(c, s, at, "the plugin", n.PodSubnets)
	for _, ref := range n.PodSubnets {
		if _, ok := c.Subnet(ref.Name); !ok {
			return // the misspelt name has its own error
		}
	}
	for _, g := range c.nodeGroups() {
		for _, ref := range g.Subnets {
			if subnet, ok := c.Subnet(ref.Name); ok && zones[subnet.AvailabilityZone] == "" {
				s.errorf(at, "none is in %s, so the pods of %s would get no addresses there; add a subnet of that zone",
					subnet.AvailabilityZone, g.name)
			}
		}
	}
}

// warnOfSSHFromPods finds a range that admits pods to SSH although it does not admit their nodes.
func warnOfSSHFromPods(c *Cluster, s *source) {
	for _, g := range c.nodeGroups() {
		for _, ref := range g.Subnets {
			subnet, _ := c.Subnet(ref.Name)
			own, _ := c.PodSubnet(subnet.AvailabilityZone)
			podSubnet := cmp.Or(own, subnet)
			nodes, _ := netip.ParsePrefix(subnet.InstanceCIDR) // an unknown range overlaps nothing
			pods, _ := netip.ParsePrefix(podSubnet.InstanceCIDR)
			for _, cidr := range c.SSHAccessAllowedSourceCIDRs {
				if allowed, _ := netip.ParsePrefix(cidr); allowed.Overlaps(pods) && !covers(allowed, nodes) {
					s.warnf("sshAccessAllowedSourceCIDRs",
						"%s overlaps the subnet %q, where pods get their addresses, so a pod could reach port 22 of "+
							"every instance; choose a range outside it", cidr, podSubnet.Name)
					return
				}
			}
		}
	}
}
