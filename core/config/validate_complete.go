package config

import "kube-aws/core/internal/document"

// checkComplete finds what complete would have filled in or tidied, and a render relies on.
func (c *Cluster) checkComplete(s *source) {
	s.require("", "kubernetesVersion", "dnsServiceIP", "subnets", "apiEndpoints", "adminAPIEndpointName", "kubernetes.networking.plugin", "etcd.dataVolume.type")
	checkNoRepeats(s, "sshAccessAllowedSourceCIDRs", c.SSHAccessAllowedSourceCIDRs)
	for i := range c.Subnets {
		s.clean(document.Index("subnets", i)+".routeTable.id", "id:rtb", &c.Subnets[i].RouteTable.ID)
	}
	for i := range c.APIEndpoints {
		balancer, at := &c.APIEndpoints[i].LoadBalancer, document.Index("apiEndpoints", i)+".loadBalancer"
		if balancer.Managed {
			s.require(at, "subnets")
			s.clean(at+".hostedZone.id", "hostedZone", &balancer.HostedZone.ID)
			checkNoRepeats(s, at+".apiAccessAllowedSourceCIDRs", balancer.APIAccessAllowedSourceCIDRs)
			checkNoRepeats(s, at+".securityGroupIds", balancer.SecurityGroupIDs)
		}
	}
	c.Etcd.checkFilledIn(s, "etcd")
	c.Controller.checkSized(s, "controller")
	for i := range c.Worker.NodePools {
		pool, at := &c.Worker.NodePools[i], poolPath(i)
		pool.checkSized(s, at)
		checkNoRepeats(s, at+".targetGroupArns", pool.TargetGroupARNs)
		checkNoRepeats(s, at+".loadBalancerNames", pool.LoadBalancers)
		if pool.SpotPrice != "" && !pool.Spot {
			s.errorf(at+".spot", "must be true beside spotPrice")
		}
		if pool.MixedInstances.Enabled {
			s.require(at, "mixedInstances.instanceTypes")
			checkNoRepeats(s, at+".mixedInstances.instanceTypes", pool.MixedInstances.InstanceTypes)
		}
	}
}

func (m *Machine) checkFilledIn(s *source, at string) {
	s.require(at, "os", "releaseChannel", "architecture", "instanceType", "subnets", "rootVolume.type")
	checkNoRepeats(s, at+".subnets", m.Subnets)
	checkNoRepeats(s, at+".sshAuthorizedKeys", m.SSHAuthorizedKeys)
	checkNoRepeats(s, at+".securityGroupIds", m.SecurityGroupIDs)
	checkNoRepeats(s, at+".iam.role.managedPolicies", m.IAM.Role.ManagedPolicies)
}

func (g *NodeGroup) checkSized(s *source, at string) {
	g.checkFilledIn(s, at)
	s.require(at, "kubernetesVersion", "autoScalingGroup.maxSize", "rolling.batchSize")
	if g.Count != nil && *g.Count != g.AutoScalingGroup.MinSize {
		s.errorf(at+".count", "%d differs from autoScalingGroup.minSize (%d); set both, with room for the surge in maxSize", *g.Count, g.AutoScalingGroup.MinSize)
	}
}

func (s *source) require(at string, keys ...string) {
	for _, key := range keys {
		if path := document.Join(at, key); !s.has(path) {
			s.errorf(path, notFilledIn)
		}
	}
}

func checkNoRepeats[T comparable](s *source, at string, values []T) {
	if len(values) > 1 && len(unique(values)) < len(values) {
		s.errorf(at, "an entry is repeated; list each once")
	}
}
