package guard

import (
	"cmp"
	"strings"

	"kube-aws/core/shared/vpccni"
	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/internal/policy"
	"kube-aws/stack/plan/internal/model"
	"kube-aws/stack/plan/internal/network"
)

var toAddressPods = newNeed("get addresses for pods")

var amazonVPC = feature{
	start: func(found *faults, c *model.Cluster, g *model.Group) {
		if c.Meta.AmazonVPC == nil || g.Role == stack.Etcd {
			return
		}
		for _, subnet := range g.Subnets {
			found.addIn(c.Zone(subnet), nodeStart, g, toAddressPods, podSubnetObstacle(c, c.Zone(subnet)))
		}
	},
	requests: func(c *model.Cluster, g *model.Group) []request {
		if c.Meta.AmazonVPC == nil || g.Role == stack.Etcd {
			return nil
		}
		return agentRequests(c, g)
	},
}

// podSubnetObstacle checks the Metadata from which the controllers learn of a zone's subnet for pods.
func podSubnetObstacle(c *model.Cluster, zone string) model.Obstacle {
	const id = stack.AddonsResource
	if zone == "" || !c.Meta.AmazonVPC.Settings().PodSubnets {
		return model.Obstacle{}
	}
	wanted := c.Meta.AmazonVPC.PodSubnets[zone]
	switch published := cfn.At(c.Template.Resources[id].Attributes["Metadata"], "PodSubnets", zone); {
	case wanted == "":
		return because(id, "%s has no subnet in %s", podSubnetsSetting, zone)
	case cfn.ID(published) != wanted:
		return because(id, "the Metadata of %s needs %s under PodSubnets, for %s", id, c.SubnetName(wanted), zone)
	case cmp.Or(c.Zone(wanted), zone) != zone:
		return because(wanted, "the subnet %s is not in %s", c.SubnetName(wanted), zone)
	}
	return model.Obstacle{}
}

// agentRequests lists the calls with which the agent gives a node addresses, once for each resource that they name.
func agentRequests(c *model.Cluster, g *model.Group) (all []request) {
	add := func(resource string, tags map[string]any, actions string) {
		for action := range strings.FieldsSeq(actions) {
			call := policy.Request{Action: "ec2:" + action, Resource: resource, Tags: tags}
			all = append(all, request{toAddressPods, call})
		}
	}
	const (
		assign = "AssignPrivateIpAddresses UnassignPrivateIpAddresses"
		attach = "AttachNetworkInterface DetachNetworkInterface ModifyNetworkInterfaceAttribute"
	)
	eni, agentsTags := c.ARN("ec2", "network-interface/eni-ID"), map[string]any{vpccni.ClusterTag: c.Meta.ClusterName}
	add("*", nil, "DescribeInstances DescribeNetworkInterfaces DescribeSubnets")
	add(eni, map[string]any{}, "CreateNetworkInterface")
	add(c.ARN("ec2", "subnet/subnet-ID"), nil, "CreateNetworkInterface")
	add(eni, agentsTags, assign+" "+attach+" CreateTags DeleteNetworkInterface")
	add(c.ARN("ec2", "instance/i-ID"), g.InstanceTags(), attach)
	// Even where the primary interface serves no pod, the agent tags it, and needs the same statement for that.
	add(eni, g.LaunchTags("network-interface"), assign)
	for _, host := range g.Hosts[:min(len(g.Hosts), 1)] { // all have the same security groups
		for _, firewall := range host.Firewalls {
			if own := c.Properties(firewall, cfn.SecurityGroup); own != nil {
				add(c.ARN("ec2", "security-group/sg-ID"), cfn.Keyed(own["Tags"]), "CreateNetworkInterface")
			} else if strings.HasPrefix(firewall, "sg-") {
				add(c.ARN("ec2", "security-group/"+firewall), nil, "CreateNetworkInterface")
			}
		}
	}
	return all
}

// podTraffic stands for all that pods serve: the cluster's DNS, and a port that many apps use.
var podTraffic = []network.Traffic{{Protocol: "udp", Port: 53}, network.TCP(8080)}

// podFaults follows the traffic of pods that have addresses of the VPC. What leaves the VPC takes the node's address.
func podFaults(found *faults, n *network.Network, from, to *network.Place) {
	source, target := n.PodOn(from.Host), n.PodOn(to.Host)
	var o model.Obstacle
	for _, traffic := range podTraffic {
		// A node reaches pods for the API server's webhooks, and for node ports.
		o = cmp.Or(o, n.Blocked(source, target, traffic), n.Blocked(from.Host, target, traffic))
	}
	found.addAt(from, nodeNetwork, toReachPods.of(string(to.Role)), o)
}
