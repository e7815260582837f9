package config

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Mirror is an entry of a registry's mirrors, as containerd is given it.
type Mirror struct {
	URL string
	// CAHost is the key in Cluster.Registries that has the mirror's CA, or "".
	CAHost string
}

// RegistryMirrors lists the mirrors that containerd tries for a host.
func (c *Cluster) RegistryMirrors(host string) (mirrors []Mirror) {
	written := c.Registries[host].Mirrors
	if len(written) == 0 {
		written = c.Registries[DefaultRegistry].Mirrors
	}
	for _, address := range written {
		mirror := c.Registries.mirror(address)
		if !slices.ContainsFunc(mirrors, func(earlier Mirror) bool { return earlier.URL == mirror.URL }) {
			mirrors = append(mirrors, mirror)
		}
	}
	return mirrors
}

// mirror finds a mirror's CA and login under any spelling of its host. containerd looks a login up by the URL's host
// exactly as it is written, so the URL takes the spelling that has the login.
func (r Registries) mirror(address string) Mirror {
	mirror := Mirror{URL: address}
	scheme, host, path := splitMirror(address)
	for _, spelling := range slices.Backward(hostSpellings(scheme, host)) {
		if r[spelling].Login {
			mirror.URL = scheme + "://" + spelling + path
		}
		if r[spelling].CA != "" {
			mirror.CAHost = spelling
		}
	}
	return mirror
}

func splitMirror(address string) (scheme, host, path string) {
	scheme, rest, _ := strings.Cut(address, "://")
	host, _, _ = strings.Cut(rest, "/")
	return scheme, host, strings.TrimPrefix(rest, host)
}

// hostSpellings returns the keys in Cluster.Registries that can stand for a host, the closest first.
func hostSpellings(scheme, host string) []string {
	name, port, _ := strings.Cut(strings.ToLower(host), ":")
	name = strings.TrimSuffix(name, ".")
	switch defaultPort := map[string]string{"http": "80", "https": "443"}[scheme]; port {
	case "":
		return []string{name, name + ":" + defaultPort}
	case defaultPort:
		return []string{name + ":" + port, name}
	}
	return []string{name + ":" + port}
}

func (r Registries) checkMirrors(s *source, at string, mirrors []string) {
	for i, mirror := range mirrors {
		scheme, host, _ := splitMirror(mirror)
		spellings := hostSpellings(scheme, host)
		switch _, err := url.Parse(mirror); {
		case err != nil:
			s.errorf(at, "containerd cannot read this URL: %v", err)
		case slices.Contains(mirrors[:i], mirror):
			s.errorf(at, "%s is listed twice; keep one", mirror)
		case slices.ContainsFunc(spellings, ecrHost.MatchString):
			s.errorf(at, "containerd gets no login for a mirror in ECR; "+
				"name it in images.mirror and in your pods' images, and switch on addons.ecr")
		case scheme == "http" && slices.ContainsFunc(spellings, func(host string) bool { return r[host].Login }):
			s.warnf(at, "%s gets its password in the clear; use https", mirror)
		default:
			r.warnOfOtherPort(s, at, spellings...)
		}
	}
}

// checkImageHosts allows no second spelling of a host, since containerd takes an image's host as it is written.
func (r Registries) checkImageHosts(s *source, images Images) {
	references := map[string]string{"images.mirror": images.Mirror, "images.kubernetes": images.Kubernetes}
	for name, image := range images.Overrides {
		references["images.overrides."+name] = image
	}
	for at, reference := range references {
		host, _, _ := strings.Cut(strings.ToLower(reference), "/")
		r.warnOfOtherPort(s, at, host)
	}
}

// warnOfOtherPort warns about a host that has no entry, while the same name with another port has a CA or a login.
func (r Registries) warnOfOtherPort(s *source, at string, spellings ...string) {
	name, _, _ := strings.Cut(spellings[0], ":")
	hosts := slices.Sorted(maps.Keys(r))
	if slices.ContainsFunc(hosts, func(host string) bool { return slices.Contains(spellings, host) }) {
		return
	}
	for _, host := range hosts {
		if other, _, _ := strings.Cut(host, ":"); other == name && (r[host].Login || r[host].CA != "") {
			s.warnf(at, "%s gets neither the CA nor the login of %s, since a port is part of a registry's name; "+
				"if it needs them, put them under registries: {%[1]q: ...}", spellings[0], host)
		}
	}
}
