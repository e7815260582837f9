package mirror

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kube-aws/e2e/lab/internal/lab/parts"
)

//go:embed flannel-plugin
var flannelPlugin string

// image has its program where its publisher's image does.
type image struct {
	name             string // with a tag, if the lab has more than one version
	base             []entry
	program          entry
	entrypoint, cmd  []string
	user, workingDir string
}

func (m *Mirror) addImages(cache parts.Cache, flanneld string, environment []string, publicCA []byte) error {
	shell, err := busybox(cache)
	if err != nil {
		return err
	}
	firewall, err := firewallTools(cache)
	if err != nil {
		return err
	}
	firewall = slices.Concat(firewall, shell)

	installConf := entry{name: "opt/bin/install-conf", text: "#!/bin/sh\nexec cp \"$1\" \"$2\"\n"}
	images := []image{
		{name: "busybox:lab", base: shell},
		{name: "pause", program: entry{name: "pause", file: cache.Pause()}, user: "65535:65535"},
		{name: "flannel-cni-plugin", base: shell, program: entry{name: "flannel", text: flannelPlugin}},
		{
			name:    "flannel",
			base:    append(slices.Clip(firewall), installConf),
			program: entry{name: "opt/bin/flanneld", file: flanneld},
		},
		{
			name:    "s3cat:lab",
			base:    firewall,
			program: entry{name: "s3cat", file: filepath.Join(filepath.Dir(flanneld), "s3cat")},
		},
		{name: "coredns", program: entry{name: "coredns", link: parts.InContainer.AddOn("coredns")}},
		{name: "cloud-controller-manager", program: entry{
			name: "bin/aws-cloud-controller-manager", link: parts.InContainer.AddOn("aws-cloud-controller-manager"),
		}},
		{
			name:    "metrics-server",
			program: entry{name: "metrics-server", link: parts.InContainer.Path("metrics-server", "metrics-server")},
		},
		{
			name:    "cert-manager",
			program: entry{name: "cert-manager", link: parts.InContainer.CertManager("cert-manager")},
		},
		optionalAddOn("kube-network-policies", "bin/netpol"),
		optionalAddOn("aws-ebs-csi-driver", "bin/aws-ebs-csi-driver", diskTools...),
		optionalAddOn("csi-provisioner", "csi-provisioner"),
		optionalAddOn("csi-attacher", "csi-attacher"),
		optionalAddOn("csi-node-driver-registrar", "csi-node-driver-registrar"),
		optionalAddOn("livenessprobe", "livenessprobe"),
		{
			name:    "prometheus",
			base:    borrowed(parts.InContainer.Prometheus("usr")),
			program: entry{name: "prometheus", link: "usr/bin/prometheus"},
		},
		// The lab cannot build the resizer, and no story grows a volume.
		{name: "csi-resizer", program: entry{name: "pause", file: cache.Pause()}},
	}
	images = append(images, amazonVPCImages(firewall)...)
	if !testing.Short() {
		images = append(images, testImages(cache, shell)...)
	}
	roots := []entry{{name: "etc/ssl/certs/ca-certificates.crt", text: string(publicCA)}}
	for _, version := range []string{parts.OldKubernetes, parts.NewKubernetes} {
		for name, base := range map[string][]entry{"kube-apiserver": roots, "kube-controller-manager": nil,
			"kube-scheduler": nil, "kube-proxy": firewall} {
			images = append(images, image{
				name:    name + ":" + version,
				base:    base,
				program: entry{name: "usr/local/bin/" + name, link: parts.InContainer.Kubernetes(version, name)},
			})
		}
	}
	for _, image := range images {
		if err := m.push(image, environment); err != nil {
			return fmt.Errorf("image %s: %w", image.name, err)
		}
	}
	return nil
}

func optionalAddOn(name, program string, base ...entry) image {
	return image{
		name:    name,
		base:    base,
		program: entry{name: program, link: parts.InContainer.OptionalAddOn(path.Base(program))},
	}
}

// diskTools lends an image the node's own mount, blkid and e2fsprogs.
var diskTools = borrowed(parts.InContainer.Root("usr"))

// borrowed gives an image the programs and libraries of a Debian /usr in the cache.
func borrowed(usr string) []entry {
	return []entry{{name: "usr", link: usr}, {name: "lib", link: "usr/lib"}, {name: "lib64", link: "usr/lib64"}}
}

func busybox(cache parts.Cache) ([]entry, error) {
	program := cache.Root("usr/bin/busybox")
	applets, err := exec.Command(program, "--list").Output()
	entries := []entry{{name: "bin/busybox", link: parts.InContainer.Root("usr/bin/busybox")}}
	for applet := range strings.FieldsSeq(string(applets)) {
		if applet != "busybox" {
			entries = append(entries, entry{name: "bin/" + applet, link: "busybox"})
		}
	}
	return entries, err
}

func firewallTools(cache parts.Cache) ([]entry, error) {
	extensions, err := filepath.Glob(cache.Root("usr/lib/x86_64-linux-gnu/xtables/*.so"))
	if err != nil {
		return nil, err
	}
	entries, err := withLibraries(cache, "/usr/sbin/xtables-nft-multi", "/usr/sbin/nft", "/usr/sbin/conntrack",
		"/lib/x86_64-linux-gnu/libresolv.so.2", "/lib/x86_64-linux-gnu/libm.so.6")
	// Without it nft lists "tcp" as 6, and kube-proxy's second full sync deletes every Service as a stranger.
	entries = append(entries, entry{name: "etc/protocols", file: cache.Root("etc/protocols")})
	for _, extension := range extensions {
		entries = append(entries, entry{
			name: "usr/lib/x86_64-linux-gnu/xtables/" + filepath.Base(extension),
			file: extension,
		})
	}
	for name := range strings.FieldsSeq("iptables iptables-save iptables-restore " +
		"ip6tables ip6tables-save ip6tables-restore") {
		entries = append(entries, entry{name: "usr/sbin/" + name, link: "xtables-nft-multi"})
	}
	return entries, err
}

// withLibraries lists files of the nodes' operating system and all that they link to.
func withLibraries(cache parts.Cache, files ...string) ([]entry, error) {
	output, err := exec.Command("chroot", append([]string{cache.Root(""), "ldd"}, files...)...).Output()
	if err != nil {
		return nil, fmt.Errorf("ldd %s: %w", files, err)
	}
	for word := range strings.FieldsSeq(string(output)) {
		if strings.HasPrefix(word, "/lib/") && !strings.HasSuffix(word, ":") {
			files = append(files, word)
		}
	}
	slices.Sort(files)
	const loader = "ld-linux-x86-64.so.2"
	entries := []entry{{name: "lib64/" + loader, file: cache.Root("lib/x86_64-linux-gnu/" + loader)}}
	for _, file := range slices.Compact(files) {
		entries = append(entries, entry{name: file[1:], file: cache.Root(file)})
	}
	return entries, nil
}
