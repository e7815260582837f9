package node

import (
	"maps"
	"slices"
	"strings"

	"kube-aws/core/config"
	"kube-aws/stack/internal/feature"
	"kube-aws/stack/internal/nodepath"
)

const clusterIssuer = "https://kubernetes.default.svc.cluster.local"

func (n *generator) addControlPlane() error {
	c := n.cluster
	for _, pod := range []staticPod{kubeAPIServer(c, n.parts), controllerManager(c, n.parts), scheduler(c, n.parts)} {
		for _, part := range n.parts {
			if len(part.ControlPlaneEnv) > 0 {
				pod.Env = append(pod.Env, part.ControlPlaneEnv...)
				pod.settings = append(pod.settings, part.Settings...)
			}
		}
		if err := n.addStaticPod(pod); err != nil {
			return err
		}
	}
	return n.addKubeconfig("addon-manager")
}

func kubeAPIServer(c *config.Cluster, parts []feature.Node) staticPod {
	accepted := c.Kubernetes.AcceptedServiceAccountIssuers
	pod := staticPod{
		Name: feature.APIServer, CPU: "250m",
		// etcd's health is left out, since restarting the API server would not fix it.
		Liveness: &probe{6443, "/livez?exclude=etcd"},
		settings: feature.InUse(map[string]bool{
			"etcd.count": c.Etcd.Count > 1,
			"kubernetes.acceptedServiceAccountIssuers": len(accepted) > 0,
		}),
	}
	f := pod.withFeatures(apiServerFlags(c), parts)
	user := c.Kubernetes.APIServer
	user.Flags = maps.Clone(user.Flags)
	for _, part := range parts {
		if len(part.APIServerMounts) > 0 {
			pod.Mounts = append(pod.Mounts, part.APIServerMounts...)
			pod.settings = append(pod.settings, part.Settings...)
		}
		for _, name := range part.ReplacedAPIServerFlags {
			delete(user.Flags, name)
		}
	}
	// By default this names the controller's own address, which the certificate lacks.
	f["service-account-jwks-uri"] = strings.TrimSuffix(f["service-account-issuer"], "/") + "/openid/v1/jwks"
	keepNeededEntries(user.Flags, f, accepted)
	pod.setFlags(f, "apiServer", user)

	// The first issuer signs; the others keep earlier tokens valid. Without api-audiences, all are audiences too.
	for _, other := range slices.Compact(slices.Sorted(slices.Values(append([]string{clusterIssuer}, accepted...)))) {
		if literal(other) != f["service-account-issuer"] {
			pod.Flags = append(pod.Flags, "--service-account-issuer="+literal(other))
		}
	}
	return pod
}

func apiServerFlags(c *config.Cluster) flags {
	return flags{
		"advertise-address":        "$(NODE_IP)",
		"secure-port":              "6443",
		"allow-privileged":         "true",
		"authorization-mode":       "Node,RBAC",
		"enable-admission-plugins": "NodeRestriction",
		"profiling":                "false",
		"service-cluster-ip-range": c.ServiceCIDR,

		"tls-cert-file":               pki("apiserver.pem"),
		"tls-private-key-file":        pki("apiserver-key.pem"),
		"client-ca-file":              pki("client-ca.pem"),
		"enable-bootstrap-token-auth": "true",

		"etcd-servers":               etcdEndpoints(c),
		"etcd-cafile":                pki("etcd-ca.pem"),
		"etcd-certfile":              pki("etcd-client.pem"),
		"etcd-keyfile":               pki("etcd-client-key.pem"),
		"encryption-provider-config": pki("encryption-config.yaml"),

		"kubelet-certificate-authority":   pki("node-ca.pem"),
		"kubelet-client-certificate":      pki("apiserver-kubelet-client.pem"),
		"kubelet-client-key":              pki("apiserver-kubelet-client-key.pem"),
		"kubelet-preferred-address-types": "InternalIP",

		"proxy-client-cert-file":             pki("apiserver-aggregator.pem"),
		"proxy-client-key-file":              pki("apiserver-aggregator-key.pem"),
		"requestheader-allowed-names":        "aggregator",
		"requestheader-client-ca-file":       pki("front-proxy-ca.pem"),
		"requestheader-extra-headers-prefix": "X-Remote-Extra-",
		"requestheader-group-headers":        "X-Remote-Group",
		"requestheader-username-headers":     "X-Remote-User",

		"service-account-issuer":           clusterIssuer,
		"service-account-key-file":         pki("service-account-public.pem"),
		"service-account-signing-key-file": pki("service-account-key.pem"),

		// Long enough for the load balancer's health check to notice.
		"shutdown-delay-duration":                 "20s",
		"shutdown-send-retry-after":               "true",
		"shutdown-watch-termination-grace-period": "5s",
	}
}

// keepNeededEntries adds what the cluster needs to those of the user's flags that are lists. An empty list stays empty.
func keepNeededEntries(user, builtIn flags, audiences []string) {
	disabled := strings.Split(user["disable-admission-plugins"], ",")
	for name, needed := range map[string][]string{
		"enable-admission-plugins":    strings.Split(builtIn["enable-admission-plugins"], ","),
		"requestheader-allowed-names": {builtIn["requestheader-allowed-names"]},
		"api-audiences":               audiences,
	} {
		for _, entry := range needed {
			isListed := slices.Contains(strings.Split(user[name], ","), entry)
			if user[name] != "" && !isListed && !slices.Contains(disabled, entry) {
				user[name] += "," + entry
			}
		}
	}
	// The API server does not start with a plugin in both lists.
	if slices.Contains(disabled, builtIn["enable-admission-plugins"]) {
		delete(builtIn, "enable-admission-plugins")
	}
}

// leaderFlags are shared by the components that elect a leader.
func leaderFlags(component string) flags {
	return flags{
		"kubeconfig":                nodepath.Kubeconfig(component),
		"authentication-kubeconfig": nodepath.Kubeconfig(component),
		"authorization-kubeconfig":  nodepath.Kubeconfig(component),
		// Fetching the CAs from the API server would crash a component that starts before the API server does.
		"authentication-skip-lookup": "true",
		"client-ca-file":             pki("client-ca.pem"),
		"bind-address":               "127.0.0.1",
		"profiling":                  "false",
	}
}

func controllerManager(c *config.Cluster, parts []feature.Node) staticPod {
	const name = feature.ControllerManager
	f := leaderFlags(name).with(flags{
		"cloud-provider":                   "external",
		"cluster-name":                     c.ClusterName,
		"cluster-signing-cert-file":        pki("node-signer.pem"),
		"cluster-signing-key-file":         pki("node-signer-key.pem"),
		"root-ca-file":                     pki("server-chain.pem"),
		"service-account-private-key-file": pki("service-account-key.pem"),
		"service-cluster-ip-range":         c.ServiceCIDR,
		"use-service-account-credentials":  "true",
	}, nil)
	if !c.Kubernetes.Networking.UsesAmazonVPC() {
		f["allocate-node-cidrs"], f["cluster-cidr"] = "true", c.PodCIDR
	}
	pod := staticPod{Name: name, CPU: "200m", Liveness: &probe{config.ControllerManagerPort, "/healthz"}}
	pod.setFlags(pod.withFeatures(f, parts), "controllerManager", c.Kubernetes.ControllerManager)
	return pod
}

func scheduler(c *config.Cluster, parts []feature.Node) staticPod {
	const name = feature.Scheduler
	pod := staticPod{Name: name, CPU: "100m", Liveness: &probe{config.SchedulerPort, "/healthz"}}
	pod.setFlags(pod.withFeatures(leaderFlags(name), parts), "scheduler", c.Kubernetes.Scheduler)
	return pod
}
