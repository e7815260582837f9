package feature

import (
	"fmt"
	"strings"

	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/internal/nodepath"
)

// registries gives containerd the mirrors, CAs and logins of image registries.
func registries(c *config.Cluster) Feature {
	node := Node{Settings: []string{"registries"}, Files: map[string]string{}}
	for host, registry := range c.Registries {
		if registry.CA != "" {
			node.Files[registryCAPath(host)] = registry.CA
		}
		if len(c.RegistryMirrors(host)) > 0 {
			node.Files[registryFolder(host)+nodepath.RegistryHosts] = hostsTOML(c, host)
		}
	}
	logins := c.RegistryLogins()
	if len(logins) > 0 {
		node.Layers = []string{"registry-logins"}
		node.Variables = map[string]string{nodepath.RegistryLoginsVar: strings.Join(logins, " ")}
	}
	return Feature{
		Node:     onRoles(node, stack.Controller, stack.Worker),
		Describe: func(meta *stack.Metadata) { meta.RegistryLogins = logins },
	}
}

// registryFolder returns where containerd looks for a host's settings. It accepts both host:port and host_port_, and
// only the second can be a folder on Windows.
func registryFolder(host string) string {
	if host == config.DefaultRegistry {
		host = nodepath.DefaultRegistry
	} else if name, port, hasPort := strings.Cut(host, ":"); hasPort {
		host = name + "_" + port + "_"
	}
	return nodepath.Registries + host + "/"
}

// registryCAPath is where containerd finds a CA even without a hosts.toml. Version 1.7 refuses a hosts.toml that
// lists no mirror.
func registryCAPath(host string) string { return registryFolder(host) + "ca.crt" }

func hostsTOML(c *config.Cluster, host string) string {
	var text strings.Builder
	trust := func(host string) {
		if c.Registries[host].CA != "" {
			fmt.Fprintf(&text, "ca = %q\n", registryCAPath(host))
		}
	}
	text.WriteString("# The mirrors are tried in order, and then the registry itself.\n")
	trust(host)
	for _, mirror := range c.RegistryMirrors(host) {
		fmt.Fprintf(&text, "\n[host.%q]\ncapabilities = [\"pull\", \"resolve\"]\n", mirror.URL)
		if _, path, _ := strings.Cut(strings.Replace(mirror.URL, "://", "", 1), "/"); strings.HasPrefix(path, "v2/") {
			text.WriteString("override_path = true\n")
		}
		trust(mirror.CAHost)
	}
	return text.String()
}
