package feature

import (
	"strconv"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation/tags"

	"kube-aws/core/config"
	"kube-aws/core/shared/vpccni"
	"kube-aws/stack"
	"kube-aws/stack/internal/group"
	"kube-aws/stack/internal/nodepath"
)

const (
	prefixDelegationKey = "kubernetes.networking.prefixDelegation"
	podSubnetsKey       = "kubernetes.networking.podSubnets"
)

// amazonVPC runs Amazon's VPC CNI. The template's pod_network.go tags what its statements refer to.
func amazonVPC(c *config.Cluster) Feature {
	networking := &c.Kubernetes.Networking
	if !networking.UsesAmazonVPC() {
		return Feature{}
	}
	return Feature{
		Node: func(target Target) (Node, error) { return amazonVPCNode(c, target.Group), nil },
		Manifests: []Manifest{{Name: "amazon-vpc.yaml", Settings: InUse(map[string]bool{
			prefixDelegationKey: networking.PrefixDelegation != nil,
			podSubnetsKey:       len(networking.PodSubnets) > 0,
			"monitoring":        c.Monitoring.Enabled,
			"stackTags":         len(c.StackTags) > 0,
		})}},
		Statements: Statements{
			stack.Controller: interfaceStatements(c, stack.Controller),
			stack.Worker:     interfaceStatements(c, stack.Worker),
		},
		OwnPolicy: "Interfaces",
		GroupTags: podLimitHint,
	}
}

func amazonVPCNode(c *config.Cluster, g group.Group) Node {
	if g.Role == stack.Etcd {
		return Node{}
	}
	settings := c.Kubernetes.Networking.AmazonVPC()
	node := Node{
		Settings: []string{"kubernetes.networking"},
		Layers:   []string{"amazon-vpc", "amazon-vpc-" + g.OS},
		Variables: map[string]string{
			nodepath.PrefixesVar:   strconv.FormatBool(settings.Prefixes),
			nodepath.PodSubnetsVar: strconv.FormatBool(settings.PodSubnets),
			nodepath.HostPodsVar:   strconv.Itoa(vpccni.WorkerHostPods),
		},
		WatchedUnits: []string{nodepath.InterfacesUnit, nodepath.MaxPodsUnit},
		Flags: ProgramFlags{
			Kubelet: {"config-dir": nodepath.Kubernetes + "kubelet.conf.d"},
			// No range tells a pod's address from a node's, but the plugin names each pod's link.
			KubeProxy: {"detect-local-mode": "InterfaceNamePrefix", "pod-interface-name-prefix": "eni"},
		},
	}
	if g.Role != stack.Controller {
		return node
	}
	var members []string
	for member := range c.Etcd.Count {
		members = append(members, c.EtcdHost(member))
	}
	node.Variables["ETCD_HOSTS"] = strings.Join(members, " ")
	node.Variables[nodepath.HostPodsVar] = strconv.Itoa(vpccni.ControllerHostPods)
	node.WatchedUnits = append(node.WatchedUnits, nodepath.ShieldEtcdUnit)
	node.Layers = append(node.Layers, "amazon-vpc-controller")
	return node
}

// podLimitHint tells cluster-autoscaler the user's limit on pods, for a pool that has no node to ask. A render does not
// know the limit that a node works out.
func podLimitHint(g group.Group) []tags.Tag {
	limit, isSet := g.Kubelet.MaxPods()
	if !isSet || g.Pool == nil || !g.Pool.Autoscaling.ClusterAutoscaler.Enabled {
		return nil
	}
	return []tags.Tag{{Key: "k8s.io/cluster-autoscaler/node-template/resources/pods", Value: strconv.Itoa(limit)}}
}
