package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
)

const (
	listenerType    = "AWS::ElasticLoadBalancingV2::Listener"
	targetGroupType = "AWS::ElasticLoadBalancingV2::TargetGroup"
)

func (c *Cluster) balancerSubnets(id string) []string {
	balancer := c.properties(id, cfn.LoadBalancer)
	subnets := idsOf(balancer["Subnets"])
	for _, mapping := range cfn.List(balancer["SubnetMappings"]) {
		subnets = append(subnets, idOf(cfn.At(mapping, "SubnetId")))
	}
	return subnets
}

func (c *Cluster) balancerHosts(id string) []host {
	var hosts []host
	for _, subnet := range c.balancerSubnets(id) {
		hosts = append(hosts, c.hostIn(subnet, idsOf(c.properties(id, cfn.LoadBalancer)["SecurityGroups"])))
	}
	return hosts
}

// controllerHosts are where controllers run, the old ones too.
func (c *Cluster) controllerHosts() []host {
	var hosts []host
	for _, g := range c.OfRole(stack.Controller) {
		hosts = append(hosts, g.hosts...)
	}
	return hosts
}

// unservedZones are those with controllers to which a balancer sends nothing, having no subnet there.
func (c *Cluster) unservedZones(balancer string) []string {
	var served, unserved []string
	for _, subnet := range c.balancerSubnets(balancer) {
		served = append(served, c.Zone(subnet))
	}
	for _, h := range c.controllerHosts() {
		if zone := c.Zone(h.subnet); zone != "" && !slices.Contains(served, "") && !slices.Contains(served, zone) {
			unserved = append(unserved, zone)
		}
	}
	slices.Sort(unserved)
	return slices.Compact(unserved)
}

const lacksZone = "has no subnet in"

func lacksZones(balancer string, zones []string) obstacle {
	return because(balancer, "%s %s %s, and sends nothing to controllers there", balancer, lacksZone, strings.Join(zones, " or "))
}

func targetGroupOf(listener map[string]any) string {
	for _, action := range cfn.List(listener["DefaultActions"]) {
		if differs(cfn.At(action, "Type"), "forward") {
			continue
		}
		for _, target := range cfn.List(cfn.At(action, "ForwardConfig", "TargetGroups")) {
			return idOf(cfn.At(target, "TargetGroupArn"))
		}
		return idOf(cfn.At(action, "TargetGroupArn"))
	}
	return ""
}

// forwards follows a connection from a balancer's listener to the API servers.
func (n *network) forwards(balancer string, t traffic) obstacle {
	key := balancer + " " + t.String()
	if _, followed := n.forwarded[key]; !followed {
		n.forwarded[key] = n.followListener(balancer, t)
	}
	return n.forwarded[key]
}

func (n *network) followListener(balancer string, t traffic) obstacle {
	if properties := n.properties(balancer, cfn.LoadBalancer); differs(properties["Type"], "network") || len(n.balancerSubnets(balancer)) == 0 {
		return because(balancer, "%s is not a network load balancer with subnets", balancer)
	}
	var listener, id string
	n.each(listenerType, func(candidate string, properties map[string]any) {
		if idOf(properties["LoadBalancerArn"]) == balancer && !differs(properties["Port"], strconv.Itoa(t.port)) {
			listener, id = candidate, targetGroupOf(properties)
		}
	})
	targets, controllers := n.properties(id, targetGroupType), n.controllers()
	port := strconv.Itoa(n.apiPort())
	switch {
	case listener == "":
		return because(balancer, "%s has no listener on port %d", balancer, t.port)
	case differs(n.template.Resources[listener].Properties["Protocol"], "TCP"):
		return because(listener, "%s is not plain TCP, so clients' certificates would not get to the API server", listener)
	case !slices.Contains(idsOf(controllers.properties["TargetGroupARNs"]), id):
		return because(listener, "%s does not forward to a target group that %s joins", listener, controllers.Resource)
	case targets == nil:
		return obstacle{}
	case differs(targets["Port"], port) || differs(targets["Protocol"], "TCP"):
		return because(id, "%s sends to %s %s, and the API server listens on TCP %s", id, cfn.Text(targets["Protocol"]), cfn.Text(targets["Port"]), port)
	case differs(targets["TargetType"], "", "instance") || idOf(targets["VpcId"]) != n.vpc:
		return because(id, "%s does not take the instances of this VPC", id)
	case keyed(targets["TargetGroupAttributes"])["proxy_protocol_v2.enabled"] == "true":
		return because(id, "%s uses the proxy protocol, which the API server does not speak", id)
	}
	checked, _ := cfn.Int(targets["HealthCheckPort"])
	for _, from := range n.balancerHosts(balancer) {
		for _, to := range n.controllerHosts() {
			if o := cmp.Or(n.blocked(from, to, traffic{"tcp", n.apiPort()}), n.blocked(from, to, traffic{"tcp", cmp.Or(checked, n.apiPort())})); o.exists() {
				return o
			}
		}
	}
	if checked != 0 && checked != n.apiPort() {
		return obstacle{} // something else on the node may answer there
	}
	return healthCheck(id, targets, controllers.programs[apiServer])
}

func healthCheck(id string, targets map[string]any, api *Program) obstacle {
	protocol, codes := targets["HealthCheckProtocol"], cfn.Text(cfn.At(targets, "Matcher", "HttpCode"))
	path, _, _ := strings.Cut(cfn.Text(targets["HealthCheckPath"]), "?")
	switch {
	case !differs(protocol, "", "TCP") && path != "":
		return because(id, "%s has a path for a health check over TCP, which AWS refuses", id)
	case !differs(protocol, "", "TCP") || strings.Contains(codes, "40"):
	case differs(protocol, "HTTPS") || !slices.Contains([]string{"/readyz", "/livez", "/healthz", "/version"}, path) || codes != "" && !strings.Contains(codes, "200"):
		return because(id, "the health check of %s would never pass, as the API server answers it only over HTTPS, with 200, at /readyz", id)
	case api.flag("tls-min-version") == "VersionTLS13":
		return because(id, "the health check of %s does not speak TLS 1.3, which kube-apiserver's --tls-min-version demands", id)
	}
	return obstacle{}
}

// checkEndpoints follows an operator's connection through each endpoint.
func (n *network) checkEndpoints(found *faults) {
	for _, endpoint := range n.Meta.Endpoints {
		id, clients := endpoint.LoadBalancer, &Group{Group: stack.Group{Name: "clients"}}
		need := "reach the API through the endpoint " + endpoint.Name
		balancer := n.properties(id, cfn.LoadBalancer)
		if _, exists := n.template.Resources[id]; !exists {
			found.add(APIAccess, clients, need, because(id, "%s is gone", id))
		}
		if balancer == nil {
			continue
		}
		o := n.forwards(id, https)
		for _, h := range n.balancerHosts(id) {
			if balancer["Scheme"] != "internal" {
				o = cmp.Or(o, n.facesInternet(h.subnet))
			}
			// Any client will do: narrowing the sources is the operator's business.
			o = cmp.Or(o, n.filteredIn(h.subnet, host{}, https))
			if !n.passes(h, false, host{}, https) && !n.admitsSomeGroup(h) {
				o = cmp.Or(o, because(h.firewalls[0], "%s lets in %s from nowhere", h.firewalls[0], https))
			}
		}
		found.add(APIAccess, clients, need, o)

		// Auto Scaling spreads controllers over their zones, so more of them than such zones leave one in reach.
		zones, rule := n.unservedZones(id), APIAccess
		if least, _ := cfn.Int(n.controllers().properties["MinSize"]); least > len(zones) && len(zones) < len(n.controllers().hosts) {
			rule = Doubt
		}
		if len(zones) > 0 {
			found.addIn(strings.Join(zones, " "), rule, clients, "reach every controller through the endpoint "+endpoint.Name, lacksZones(id, zones))
		}
	}
}

func (n *network) admitsSomeGroup(h host) bool {
	return slices.ContainsFunc(h.firewalls, func(group string) bool {
		return slices.ContainsFunc(n.rules[group], func(rule Opening) bool {
			return !rule.Egress && rule.Peer != "" && https.within(rule.Protocol, rule.From, rule.To)
		})
	})
}

// openToAll says whether a balancer takes connections from the whole internet.
func (n *network) openToAll(id string) bool {
	balancer := n.properties(id, cfn.LoadBalancer)
	groups := idsOf(balancer["SecurityGroups"])
	return balancer != nil && balancer["Scheme"] != "internal" && (len(groups) == 0 || slices.ContainsFunc(groups, func(group string) bool {
		return slices.ContainsFunc(n.rules[group], func(rule Opening) bool {
			return !rule.Egress && rule.Peer == anywhere && https.within(rule.Protocol, rule.From, rule.To)
		})
	}))
}
