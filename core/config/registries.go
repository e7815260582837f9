package config

import (
	"maps"
	"regexp"
	"slices"

	"kube-aws/core/config/internal/format"
	"kube-aws/core/shared/yamltree"
)

// DefaultRegistry is the key in Cluster.Registries whose mirrors serve every registry that names none.
const DefaultRegistry = "default"

// Registries maps a registry's host, or DefaultRegistry, to its settings.
type Registries map[string]Registry

// Registry says how containerd pulls from one host.
type Registry struct {
	Mirrors []string `yaml:"mirrors" format:"baseURL" doc:"URLs to try in order, before the registry itself. A path that starts with /v2/ is used as it is, which a Harbor project needs. Set a mirror's CA and login under the mirror's own host, with its port unless that is the default one."`
	CA      string   `yaml:"ca" format:"certificates" doc:"CA certificates in PEM to trust for this host, besides the public ones."`
	Login   bool     `yaml:"login" doc:"Pull with the login that kube-aws credentials registry-login stored. It serves the pause image, and any pod with no pull secret."`
}

// RegistryHost checks a registry's name, and returns its key in Cluster.Registries.
func RegistryHost(name string) (string, error) { return format.Clean("registry", name) }

// RegistryLogins lists, sorted, the hosts whose logins nodes need among their credentials.
func (c *Cluster) RegistryLogins() []string {
	hosts := slices.Sorted(maps.Keys(c.Registries))
	return slices.DeleteFunc(hosts, func(host string) bool { return !c.Registries[host].Login })
}

// ecrHost matches the registries for which the kubelet asks the credential provider.
var ecrHost = regexp.MustCompile(`^[^./]+\.dkr\.ecr(-fips)?\.[^./]+\.amazonaws\.com(\.cn)?(/|$)`)

// LogsInToECR reports whether kubelets get the credential provider for ECR.
func (c *Cluster) LogsInToECR() bool {
	return c.Addons.ECR.Enabled || len(c.PodNetworkImagesInECR()) > 0
}

// PullsPauseFromECR reports whether containerd needs its own login for ECR.
// It pulls the pause image without the kubelet, and so without the kubelet's credential provider.
func (c *Cluster) PullsPauseFromECR() bool {
	return c.Addons.ECR.Enabled && ecrHost.MatchString(c.Image("pause", c.KubernetesVersion))
}

func (r Registries) check(c *Cluster, s *source, section string) {
	for _, host := range slices.Sorted(maps.Keys(r)) {
		at, registry := registryPath(s, section, host), r[host]
		switch {
		case host == DefaultRegistry && (registry.Login || registry.CA != ""):
			s.errorf(at, "a login or a CA belongs to one host; move it under the mirror's host, "+
				"as in registries: {mirror.example.com: {login: true}}")
		case registry.Login && ecrHost.MatchString(host):
			s.errorf(at+".login", "ECR's logins expire within 12 hours; "+
				"remove this, and switch on addons.ecr, which gets them with the nodes' role")
		case len(registry.Mirrors) == 0 && registry.CA == "" && !registry.Login:
			s.warnf(at, "has no effect without mirrors, ca or login: true")
		}
		r.checkMirrors(s, at+".mirrors", registry.Mirrors)
	}
	r.checkImageHosts(s, c.Images)
}

// registryPath returns the path of a host's entry, however the file spells its key.
func registryPath(s *source, section, host string) string {
	for _, key := range yamltree.Keys(s.nodes[section]) {
		if name, _ := RegistryHost(key); name == host {
			return section + "." + key
		}
	}
	return section + "." + host
}
