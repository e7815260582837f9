package node

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kube-aws/core/config"
	"kube-aws/stack/internal/addons"
	"kube-aws/stack/internal/feature"
	"kube-aws/stack/internal/nodepath"
)

// staticPod is what static-pod.yaml.tmpl needs.
type staticPod struct {
	Name, Image, CPU string
	Flags            []string
	Env              []config.Variable
	Privileged       bool
	Liveness         *probe
	Mounts           []feature.Mount

	// settings are the keys of cluster.yaml that shaped it.
	settings []string
}

type probe struct {
	Port int
	Path string
}

func (n *generator) addStaticPod(pod staticPod) error {
	pod.Image = n.cluster.Image(pod.Name, n.group.KubernetesVersion)
	pod.Mounts = append([]feature.Mount{{Name: "config", Path: path.Clean(nodepath.Kubernetes)}}, pod.Mounts...)
	if pod.Name != feature.APIServer {
		if err := n.addKubeconfig(pod.Name); err != nil {
			return err
		}
	}
	settings := slices.Concat(pod.settings, addons.ImageSettings(n.cluster, pod.Name), []string{"kubernetesVersion"})
	return n.disk.expand(nodepath.StaticPod(pod.Name), "static-pod.yaml.tmpl", pod, settings...)
}

// withFeatures lays the features' flags for the pod's program over the built-in ones.
func (p *staticPod) withFeatures(builtIn flags, parts []feature.Node) flags {
	added, settings := featureFlags(parts, p.Name)
	p.settings = append(p.settings, settings...)
	return builtIn.with(literals(added), nil)
}

// setFlags lays the user's flags for a component, under kubernetes.KEY, over the built-in ones.
func (p *staticPod) setFlags(builtIn flags, key string, component config.Component) {
	p.Flags = builtIn.with(literals(component.Flags), component.FeatureGates).list()
	p.settings = append(p.settings, feature.InUse(map[string]bool{
		"kubernetes." + key + ".flags":        len(component.Flags) > 0,
		"kubernetes." + key + ".featureGates": len(component.FeatureGates) > 0,
	})...)
}

// literal keeps the kubelet from expanding $(NAME) in a container's argument.
func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

func literals(values map[string]string) flags {
	escaped := flags{}
	for name, value := range values {
		escaped[name] = literal(value)
	}
	return escaped
}

// kubeProxy is a static pod so that its version follows its node's.
func kubeProxy(c *config.Cluster, parts []feature.Node) staticPod {
	mode := c.Kubernetes.Networking.KubeProxy
	pod := staticPod{
		Name: feature.KubeProxy, CPU: "50m", Privileged: true,
		Mounts: []feature.Mount{
			{Name: "modules", Path: "/lib/modules"},
			{Name: "xtables-lock", Path: "/run/xtables.lock", Create: "FileOrCreate", Writable: true},
		},
		settings: feature.InUse(map[string]bool{"kubernetes.networking.kubeProxy": mode != ""}),
	}
	f := flags{
		"bind-address":      "$(NODE_IP)", // otherwise it takes loopback if the Node registers late
		"hostname-override": "$(NODE_NAME)",
		"kubeconfig":        nodepath.Kubeconfig("kube-proxy"),
		"proxy-mode":        cmp.Or(mode, "iptables"),
	}
	if !c.Kubernetes.Networking.UsesAmazonVPC() {
		f["cluster-cidr"] = c.PodCIDR
	}
	pod.setFlags(pod.withFeatures(f, parts), "kubeProxy", c.Kubernetes.KubeProxy)
	return pod
}
