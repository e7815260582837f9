package config

// Controller is the control plane's group.
type Controller struct {
	NodeGroup `yaml:",inline"`
}

func (g *Controller) complete(c *Cluster, s *source, at string) {
	g.completeNodes(c, s, at, s.edition.defaults().controllerSurge)
}

func (g *Controller) check(c *Cluster, s *source, at string) {
	g.NodeGroup.check(c, s, at)
	s.ignored(at+".rolling", "on controllers, which are in no Service's load balancer", "loadBalancerDelay")
	checkInstanceStore(s, at, &g.NodeGroup, []string{g.InstanceType})
	g.checkManagedPolicies(c, s, at+".iam.role.managedPolicies")
	if g.KubernetesVersion != c.KubernetesVersion {
		s.errorf(at+".kubernetesVersion", "controllers run the top-level kubernetesVersion (%s); remove this, "+
			"and set kubernetesVersion on a pool that should stay on an older version", c.KubernetesVersion)
	}
	switch size := g.AutoScalingGroup; {
	case size.MinSize == 0 && g.Count != nil:
		s.errorf(at+".count", "a cluster needs at least 1 controller")
	case size.MinSize == 0:
		s.errorf(at+".autoScalingGroup.minSize", "a cluster needs at least 1 controller")
	case size.MinInstancesInService == 0:
		s.warnf(at+".rolling", "no controller stays in service during a roll, so the API will be down; "+
			"set rolling.surge to 1 or more, and leave room for it in maxSize")
	}
}

// checkManagedPolicies counts the stack's own policies too. A list that is too long by itself has its own warning.
func (g *Controller) checkManagedPolicies(c *Cluster, s *source, at string) {
	count := len(g.IAM.Role.ManagedPolicies)
	if count > managedPoliciesQuota.limit {
		return
	}
	for _, addsOne := range []bool{c.Alerts.On(), c.Kubernetes.Networking.UsesAmazonVPC()} {
		if addsOne {
			count++
		}
	}
	managedPoliciesQuota.warnAbove(s, at, count)
}
