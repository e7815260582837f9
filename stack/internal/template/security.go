package template

import (
	"github.com/awslabs/goformation/v7/cloudformation/ec2"

	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/internal/feature"
	"kube-aws/stack/internal/fn"
	"kube-aws/stack/internal/podnetwork"
)

// traffic is a protocol and a range of ports.
type traffic struct {
	name, protocol string
	from, to       int
}

var (
	everything = traffic{"All", "-1", 0, 0}
	ssh        = traffic{"Ssh", "tcp", 22, 22}
	https      = traffic{"Https", "tcp", 443, 443}
	etcdClient = traffic{"Client", "tcp", 2379, 2379}
	etcdPeer   = traffic{"Peer", "tcp", 2379, 2380}
	api        = traffic{"Api", "tcp", 6443, 6443}
	kubelet    = traffic{"Kubelet", "tcp", 10250, 10250}
)

func roleID(role stack.Role) string { return config.LogicalName(string(role)) }

// securityGroup refers to an owner's security group. It uses Ref, because with GetAtt a change set would list every
// user of a group whose rules change.
func securityGroup(owner string) string { return fn.Ref(owner + "SecurityGroup") }

func (b *builder) addSecurityGroups() {
	b.begin("Security groups")
	for _, role := range stack.Roles() {
		group := &ec2.SecurityGroup{
			GroupDescription: "kube-aws " + string(role) + " nodes", VpcId: new(b.vpc()),
			SecurityGroupIngress: fromCIDRs(ssh, b.cluster.SSHAccessAllowedSourceCIDRs),
			Tags:                 b.nameTag(string(role), b.agentGroupTags(role)...),
		}
		if role != stack.Etcd {
			// The cloud controller opens this group to Services' load balancers.
			group.Tags = append(group.Tags, b.ownedTag())
		}
		b.Add(roleID(role)+"SecurityGroup", "", group)
		b.Output(roleID(role)+"SecurityGroupId", "The security group of the "+string(role)+" nodes",
			securityGroup(roleID(role)))
	}

	b.allow("Etcd", "Etcd", etcdPeer)
	b.allow("Controller", "Etcd", etcdClient)
	b.allow("Controller", "Controller", everything)
	if port := b.vxlanPort(); port != 0 {
		b.allow("Worker", "Controller", api, kubelet, traffic{"Vxlan", "udp", port, port})
	} else {
		b.allow("Worker", "Controller", everything) // the ports of pods, or of another plugin, are not known
	}
	b.allow("Controller", "Worker", everything)
	b.allow("Worker", "Worker", everything)
	for _, f := range b.features {
		for _, ports := range f.Ports {
			b.openToPods(ports)
		}
	}
}

func (b *builder) vxlanPort() int {
	return podnetwork.Named(b.cluster.Kubernetes.Networking.Plugin).VXLANPort
}

// openToPods adds the rules that a feature's ports need, beyond those which admit everything.
func (b *builder) openToPods(ports feature.Ports) {
	kind := traffic{ports.Name, "tcp", ports.First, ports.Last}
	switch {
	case ports.Role == stack.Etcd:
		b.allow("Controller", "Etcd", kind)
		b.allow("Worker", "Etcd", kind)
	case ports.Role == stack.Controller && b.vxlanPort() != 0:
		b.allow("Worker", "Controller", kind)
	}
}

// allow adds rules as resources of their own, since groups refer to each other.
func (b *builder) allow(from, to string, kinds ...traffic) {
	for _, kind := range kinds {
		b.Add(to+"Allows"+kind.name+"From"+from, "", &ec2.SecurityGroupIngress{
			GroupId: new(securityGroup(to)), SourceSecurityGroupId: new(securityGroup(from)),
			IpProtocol: kind.protocol, FromPort: optional(kind.from), ToPort: optional(kind.to),
		})
	}
}

func fromCIDRs(kind traffic, cidrs []string) []ec2.SecurityGroup_Ingress {
	var rules []ec2.SecurityGroup_Ingress
	for _, cidr := range sorted(cidrs) {
		rules = append(rules, ec2.SecurityGroup_Ingress{
			CidrIp: &cidr, IpProtocol: kind.protocol, FromPort: &kind.from, ToPort: &kind.to,
		})
	}
	return rules
}
