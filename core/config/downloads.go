package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Downloads says where nodes get programs. Each URL is a base, without a
// trailing slash, under which the files have the publisher's paths.
// Checksums maps Artifact.ID to a SHA-256 in lower-case hex.
type Downloads struct {
	Kubernetes string            `yaml:"kubernetes" format:"baseURL" doc:"The base URL of kubelet and kubectl."`
	Etcd       string            `yaml:"etcd" format:"baseURL" doc:"The base URL of etcd."`
	CNIPlugins string            `yaml:"cniPlugins" format:"baseURL" doc:"The base URL of the CNI plugins."`
	Containerd string            `yaml:"containerd" format:"baseURL" doc:"The base URL of containerd, which is downloaded only with containerdVersion."`
	ECR        string            `yaml:"ecrCredentialProvider" format:"baseURL" doc:"The base URL of the ECR credential provider."`
	Checksums  map[string]string `yaml:"checksums" format:"sha256" doc:"Each download's SHA-256, which kube-aws pin fills in."`

	FromAssetBucket bool `yaml:"fromAssetBucket" doc:"Nodes download their programs from the cluster's S3 bucket, and from no other host. It needs every checksum, so run kube-aws pin first. up and update stack copy missing files to the bucket from the publisher or your mirror, and verify them. Images still come from a registry. A change replaces every node."`
}

const (
	// A tag of github.com/containernetworking/plugins.
	cniPluginsVersion = "v1.9.1"
	// The version that kOps downloads. Many tags of cloud-provider-aws were never published.
	// One version serves every kubelet, since the credential provider protocol is stable.
	ecrProviderVersion = "v1.37.0"
	// The earlier default. A file that has pinned its checksum keeps it, since a mirror may hold only this version.
	earlierECRProviderVersion = "v1.36.2"
)

// Artifact is a program, or a .tar.gz or .tgz of programs, that a node downloads.
type Artifact struct {
	Name string
	// ID is NAME-VERSION-ARCH, its key in Downloads.Checksums.
	ID  string
	URL string
	// ChecksumURL holds a bare SHA-256, or sha256sum's lines, one of which
	// names the last segment of URL.
	ChecksumURL string
	// SHA256 is the pinned checksum, or empty.
	SHA256 string
}

// Artifact returns where to download a program. The version is etcd's or containerd's own, and
// for the other names the group's Kubernetes version. It panics on an unknown name.
//
//	kubelet, kubectl, ecr-credential-provider   the program itself
//	etcd          etcd-VERSION-linux-ARCH/{etcd,etcdctl,etcdutl}
//	cni-plugins   ./{bridge,host-local,loopback,portmap,...}
//	containerd    bin/{containerd,containerd-shim-runc-v2,ctr}, linked statically
func (c *Cluster) Artifact(name, version, arch string) Artifact {
	var url, checksumURL string
	switch name {
	case "kubelet", "kubectl":
		base := cmp.Or(c.Downloads.Kubernetes, "https://dl.k8s.io/release")
		url = fmt.Sprintf("%s/%s/bin/linux/%s/%s", base, version, arch, name)
	case "etcd":
		base := cmp.Or(c.Downloads.Etcd, "https://github.com/etcd-io/etcd/releases/download")
		url = fmt.Sprintf("%s/%s/etcd-%[2]s-linux-%s.tar.gz", base, version, arch)
		checksumURL = fmt.Sprintf("%s/%s/SHA256SUMS", base, version)
	case "cni-plugins":
		version = cniPluginsVersion
		base := cmp.Or(c.Downloads.CNIPlugins, "https://github.com/containernetworking/plugins/releases/download")
		url = fmt.Sprintf("%s/%s/cni-plugins-linux-%s-%[2]s.tgz", base, version, arch)
	case "containerd":
		base := cmp.Or(c.Downloads.Containerd, "https://github.com/containerd/containerd/releases/download")
		number := strings.TrimPrefix(version, "v")
		url = fmt.Sprintf("%s/%s/containerd-static-%s-linux-%s.tar.gz", base, version, number, arch)
		checksumURL = url + ".sha256sum"
	case "ecr-credential-provider":
		version = ecrProviderVersion
		if c.Downloads.Checksums[name+"-"+earlierECRProviderVersion+"-"+arch] != "" {
			version = earlierECRProviderVersion
		}
		base := cmp.Or(c.Downloads.ECR, "https://artifacts.k8s.io/binaries/cloud-provider-aws")
		url = fmt.Sprintf("%s/%s/linux/%s/ecr-credential-provider-linux-%[3]s", base, version, arch)
	default:
		panic(fmt.Sprintf("no download is named %q", name))
	}
	id := name + "-" + version + "-" + arch
	checksumURL = cmp.Or(checksumURL, url+".sha256")
	return Artifact{Name: name, ID: id, URL: url, ChecksumURL: checksumURL, SHA256: c.Downloads.Checksums[id]}
}

// EtcdArtifacts lists what etcd's members download.
func (c *Cluster) EtcdArtifacts() []Artifact {
	return []Artifact{c.Artifact("etcd", c.Etcd.Version, c.Etcd.Architecture)}
}

// NodeArtifacts lists what the controllers or a pool download, sorted by name.
func (c *Cluster) NodeArtifacts(m *Machine, controller bool) []Artifact {
	var artifacts []Artifact
	add := func(wanted bool, name, version string) {
		if wanted {
			artifacts = append(artifacts, c.Artifact(name, version, m.Architecture))
		}
	}
	add(true, "cni-plugins", m.KubernetesVersion)
	add(m.ContainerdVersion != "", "containerd", m.ContainerdVersion)
	add(c.LogsInToECR(), "ecr-credential-provider", m.KubernetesVersion)
	add(controller, "kubectl", m.KubernetesVersion)
	add(true, "kubelet", m.KubernetesVersion)
	return artifacts
}

// Artifacts lists every download of the cluster once, sorted by ID.
func (c *Cluster) Artifacts() []Artifact {
	all := append(c.EtcdArtifacts(), c.NodeArtifacts(&c.Controller.Machine, true)...)
	for i := range c.Worker.NodePools {
		all = append(all, c.NodeArtifacts(&c.Worker.NodePools[i].Machine, false)...)
	}
	slices.SortFunc(all, func(a, b Artifact) int { return strings.Compare(a.ID, b.ID) })
	return slices.Compact(all)
}
