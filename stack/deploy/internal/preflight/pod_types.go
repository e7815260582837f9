package preflight

import "kube-aws/core/shared/words"

// fewAddresses is too few for a node's usual DaemonSets and some pods besides.
const fewAddresses = 8

// checkPodTypes names the instance types that amazon-vpc cannot use as it is configured.
func (c *checker) checkPodTypes(g podGroup) {
	for name, limits := range g.limits {
		addresses := g.settings.PodAddresses(limits)
		subject := "instanceType: " + name + " (" + g.Name + ")"
		switch {
		case addresses == 0:
			c.problem("%s can have only %s, so its pods would get no addresses from podSubnets; choose a larger type",
				subject, words.Count(limits.Interfaces, "network interface"))
		case g.MaxPods > addresses+g.hostPods():
			c.warn("%s has addresses for %s, and its maxPods is %d, so further pods would be placed there and never "+
				"start; remove maxPods, or choose a larger type", subject, words.Count(addresses, "pod"), g.MaxPods)
		case g.settings.Prefixes && !limits.Nitro:
			c.warn("%s is from before Nitro and takes no prefixes, so it has addresses for only %s; "+
				"choose a current type", subject, words.Count(addresses, "pod"))
		case addresses < fewAddresses:
			c.warn("%s has addresses for only %s; choose a larger type, or switch on prefixDelegation",
				subject, words.Count(addresses, "pod"))
		}
	}
}
