package model

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/stack"
)

// The programs that the model knows.
const (
	etcd              = "etcd"
	kubelet           = "kubelet"
	apiServer         = "kube-apiserver"
	controllerManager = "kube-controller-manager"
	scheduler         = "kube-scheduler"
	proxy             = "kube-proxy"
)

// Program is one of them, as a node starts it.
type Program struct {
	name string
	// file holds a service's flags. A static pod has none, and has pod instead.
	file string
	pod  *pod
	// source is an image, or the URL of a download.
	source string
	flags  map[string][]string
}

type pod struct {
	hostNetwork bool
	// mounts maps a path in the container to the node's.
	mounts    map[string]string
	probePort string
}

// flag gives a flag's last value, which is the one that counts. A nil Program has no flags.
func (p *Program) flag(name string) string {
	if p == nil || len(p.flags[name]) == 0 {
		return ""
	}
	return p.flags[name][len(p.flags[name])-1]
}

// list gives the values of a flag that may be repeated or hold commas.
func (p *Program) list(name string) []string {
	if p == nil {
		return nil
	}
	return strings.FieldsFunc(strings.Join(p.flags[name], ","), func(r rune) bool { return r == ',' || r == ' ' })
}

// port is where a component serves.
func (p *Program) port() string {
	return cmp.Or(p.flag("secure-port"), map[string]string{apiServer: "6443", controllerManager: "10257", scheduler: "10259"}[p.name])
}

// readFlags takes --name=value, --name value and --name, with underscores for dashes as Kubernetes does.
func readFlags(words []string) map[string][]string {
	flags := make(map[string][]string, len(words))
	for i, word := range words {
		if !strings.HasPrefix(word, "-") {
			continue
		}
		name, value, joined := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if !joined {
			if value = "true"; i+1 < len(words) && words[i+1] != "" && !strings.HasPrefix(words[i+1], "-") {
				value = words[i+1]
			}
		}
		name = strings.ReplaceAll(name, "_", "-")
		flags[name] = append(flags[name], value)
	}
	return flags
}

// readPod finds the known programs in a static pod. A manifest that the kubelet could not read has none.
func readPod(text string) []*Program {
	var manifest struct {
		Kind string
		Spec struct {
			HostNetwork bool `yaml:"hostNetwork"`
			Containers  []struct {
				Name, Image   string
				Command, Args []string
				VolumeMounts  []struct {
					Name      string
					MountPath string `yaml:"mountPath"`
				} `yaml:"volumeMounts"`
				LivenessProbe struct {
					HTTPGet struct{ Port string } `yaml:"httpGet"`
				} `yaml:"livenessProbe"`
			}
			Volumes []struct {
				Name     string
				HostPath struct{ Path string } `yaml:"hostPath"`
			}
		}
	}
	if yaml.Unmarshal([]byte(text), &manifest) != nil || manifest.Kind != "Pod" {
		return nil
	}
	var programs []*Program
	for _, container := range manifest.Spec.Containers {
		words := slices.Concat(container.Command, container.Args)
		if len(words) > 2 && strings.HasSuffix(words[0], "sh") {
			words = unquoted(strings.Join(words[2:], " "))
		}
		for _, name := range []string{apiServer, controllerManager, scheduler, proxy} {
			if container.Name != name && !slices.ContainsFunc(words, func(word string) bool { return word == name || strings.HasSuffix(word, "bin/"+name) }) {
				continue
			}
			p := &pod{hostNetwork: manifest.Spec.HostNetwork, mounts: map[string]string{}, probePort: container.LivenessProbe.HTTPGet.Port}
			for _, mount := range container.VolumeMounts {
				for _, volume := range manifest.Spec.Volumes {
					if volume.Name == mount.Name {
						p.mounts[path.Clean(mount.MountPath)] = volume.HostPath.Path
					}
				}
			}
			programs = append(programs, &Program{name: name, pod: p, source: container.Image, flags: readFlags(words)})
		}
	}
	return programs
}

// onNode gives the node's path for one that the program opens, or "" if the node's files are not mounted there.
func (p *Program) onNode(name string) string {
	if p.pod == nil {
		return name
	}
	for folder := path.Clean(name); len(folder) > 1; folder = path.Dir(folder) {
		if source, mounted := p.pod.mounts[folder]; mounted {
			return path.Join(source, strings.TrimPrefix(path.Clean(name), folder))
		}
	}
	return ""
}

func flatten(flat map[string][]string, key string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			flatten(flat, strings.TrimPrefix(key+"."+name, "."), inner)
		}
	case []any:
		for _, item := range value {
			flatten(flat, key, item)
		}
	case nil:
	default:
		flat[key] = append(flat[key], fmt.Sprint(value))
	}
}

// Component is a program with the version that a group's nodes really get.
type Component struct {
	Name, Version string
	// Overridden says that an image or a file has taken the place of the version in cluster.yaml.
	Overridden bool
}

var release = regexp.MustCompile(`\bv?([13]\.\d+\.\d+)`)

// component falls back on the declared version where an image or URL does not tell one.
func (g *Group) component(name, declared string) Component {
	var source string
	if p := g.programs[name]; p != nil && p.pod == nil {
		_, source, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(p.source, "https://"), "http://"), "/")
	} else if p != nil {
		image, _, _ := strings.Cut(p.source, "@")
		_, source, _ = strings.Cut(path.Base(image), ":")
	}
	// A mirror's path may hold other numbers, ahead of the release's own.
	matches := release.FindAllStringSubmatch(source, -1)
	if len(matches) == 0 {
		return Component{Name: name, Version: declared}
	}
	found := matches[len(matches)-1][1]
	if g.programs[name].pod != nil {
		found = matches[0][1]
	}
	if own := release.FindStringSubmatch(declared); own != nil && own[1] == found {
		return Component{Name: name, Version: declared}
	}
	return Component{name, "v" + found, true}
}

// API is the API server's version.
func (c *Cluster) API() Component {
	g := c.controllers()
	return g.component(apiServer, cmp.Or(g.KubernetesVersion, c.Meta.KubernetesVersion))
}

// Etcd is a member's version.
func (c *Cluster) Etcd(member *Group) Component { return member.component(etcd, c.Meta.EtcdVersion) }

// Components lists the API server's clients on a group's nodes, the kubelet first.
func (g *Group) Components() []Component {
	if g.Role == stack.Etcd || g.KubernetesVersion == "" {
		return nil
	}
	components := []Component{g.component(kubelet, g.KubernetesVersion)}
	for _, name := range []string{proxy, controllerManager, scheduler} {
		if g.programs[name] != nil {
			components = append(components, g.component(name, g.KubernetesVersion))
		}
	}
	return components
}

// MaxLag is how many minor versions the skew policy lets a component be behind the API server.
func (c Component) MaxLag() int {
	if c.Name == kubelet || c.Name == proxy {
		return 3
	}
	return 1
}

// Override is the setting or file in which a component's version can be overridden.
func (c Component) Override() string {
	if c.Name == kubelet || c.Name == etcd {
		return "the file under overrides/ that replaces /etc/kube-aws/downloads"
	}
	return "images.overrides." + c.Name + ", or in the custom file that replaces " + c.Name + ".yaml"
}
