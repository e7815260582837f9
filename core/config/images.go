package config

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"kube-aws/core/internal/releases"
	"kube-aws/core/shared/vpccni"
	"kube-aws/core/shared/words"
)

// Images says where nodes get container images.
type Images struct {
	Mirror     string            `yaml:"mirror" format:"repository" doc:"A registry that replaces the host of every built-in image. The image's path is kept."`
	Kubernetes string            `yaml:"kubernetes" format:"repository" doc:"The repository prefix of kube-apiserver, kube-controller-manager, kube-scheduler and kube-proxy."`
	Overrides  map[string]string `yaml:"overrides" format:"image" doc:"A whole image reference to use for a built-in image, by its short name, such as coredns or pause. It wins over images.kubernetes, which wins over images.mirror."`
}

// image is a built-in image. A nil tag means that it is released with Kubernetes, and has the same version.
type image struct {
	name       string
	repository string
	tag        func(releases.Release) string
}

func always(tag string) func(releases.Release) string {
	return func(releases.Release) string { return tag }
}

func cloudControllerTag(r releases.Release) string { return r.CloudController }
func autoscalerTag(r releases.Release) string      { return r.Autoscaler }

// Each comment says where in the upstream repository the version comes from.
var images = []image{
	{"kube-apiserver", "registry.k8s.io/kube-apiserver", nil},
	{"kube-controller-manager", "registry.k8s.io/kube-controller-manager", nil},
	{"kube-scheduler", "registry.k8s.io/kube-scheduler", nil},
	{"kube-proxy", "registry.k8s.io/kube-proxy", nil},

	// containerd/containerd at v2.2.7: DefaultSandboxImage.
	{"pause", "registry.k8s.io/pause", always("3.10.1")},

	// coredns/coredns: a tag.
	{"coredns", "registry.k8s.io/coredns/coredns", always("v1.14.2")},

	// flannel-io/flannel: Documentation/kube-flannel.yml.
	{"flannel", "ghcr.io/flannel-io/flannel", always("v0.28.9")},
	{"flannel-cni-plugin", "ghcr.io/flannel-io/flannel-cni-plugin", always("v1.9.1-flannel3")},

	// aws/amazon-vpc-cni-k8s: config/master/aws-k8s-cni.yaml. Nodes pull from their own region's copy.
	{vpcAgentImage, vpccni.DefaultRegistry + "/amazon-k8s-cni", always("v1.23.0")},
	{vpcInitImage, vpccni.DefaultRegistry + "/amazon-k8s-cni-init", always("v1.23.0")},

	// kubernetes-sigs/kube-network-policies: install.yaml.
	{"kube-network-policies", "registry.k8s.io/networking/kube-network-policies", always("v1.1.1")},

	{"cloud-controller-manager", "registry.k8s.io/provider-aws/cloud-controller-manager", cloudControllerTag},
	{"cluster-autoscaler", "registry.k8s.io/autoscaling/cluster-autoscaler", autoscalerTag},

	// kubernetes-sigs/metrics-server: its chart. 0.9 needs Kubernetes 1.34.
	{"metrics-server", "registry.k8s.io/metrics-server/metrics-server", always("v0.8.1")},

	// kubernetes-sigs/aws-ebs-csi-driver at v1.64.0: deploy/kubernetes/base.
	{"aws-ebs-csi-driver", "public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver", always("v1.63.1")},
	{"csi-provisioner", "public.ecr.aws/csi-components/csi-provisioner", always("v6.3.0-eksbuild.4")},
	{"csi-attacher", "public.ecr.aws/csi-components/csi-attacher", always("v4.12.0-eksbuild.5")},
	{"csi-resizer", "public.ecr.aws/csi-components/csi-resizer", always("v2.2.1-eksbuild.3")},
	{"csi-node-driver-registrar", "public.ecr.aws/csi-components/csi-node-driver-registrar",
		always("v2.17.0-eksbuild.5")},
	{"livenessprobe", "public.ecr.aws/csi-components/livenessprobe", always("v2.19.0-eksbuild.5")},
}

// imageNames lists the keys that Images.Overrides may have.
func imageNames() []string {
	names := make([]string, len(images))
	for i, known := range images {
		names[i] = known.name
	}
	return names
}

// Image returns the reference of a built-in image for a Kubernetes version. An
// override wins over Images.Kubernetes, and that over Images.Mirror. It panics
// on an unknown name.
func (c *Cluster) Image(name, kubernetesVersion string) string {
	index := slices.Index(imageNames(), name)
	if index < 0 {
		panic(fmt.Sprintf("no image is named %q", name))
	}
	if reference := c.Images.Overrides[name]; reference != "" {
		return reference
	}
	known := images[index]
	repository := strings.Replace(known.repository, vpccni.DefaultRegistry, c.vpcAgentRegistry(), 1)
	if known.tag == nil && c.Images.Kubernetes != "" {
		repository = c.Images.Kubernetes + "/" + name
	} else if c.Images.Mirror != "" {
		_, below, _ := strings.Cut(repository, "/")
		repository = c.Images.Mirror + "/" + below
	}
	if known.tag == nil {
		// A tag cannot hold a plus, so Kubernetes builds write an underscore.
		return repository + ":" + strings.ReplaceAll(kubernetesVersion, "+", "_")
	}
	release, _ := releases.For(kubernetesVersion)
	return repository + ":" + known.tag(release)
}

// PublishedImage returns the reference that Image would return without the settings under images.
func (c *Cluster) PublishedImage(name, kubernetesVersion string) string {
	return (&Cluster{Region: c.Region}).Image(name, kubernetesVersion)
}

// ImageOrigin returns the name of the built-in image that nodes pull by a reference, and the publisher's
// reference for the same image. An override with another tag is not a copy of the publisher's image, so its
// origin is the reference itself. The same holds for an image that is not built in, whose name is "".
func (c *Cluster) ImageOrigin(reference string) (name, origin string) {
	tag := func(reference string) string {
		tagged, _, _ := strings.Cut(reference, "@")
		_, tag, _ := strings.Cut(path.Base(tagged), ":")
		return tag
	}
	for _, g := range c.nodeGroups() {
		for _, known := range images {
			if c.Image(known.name, g.KubernetesVersion) != reference {
				continue
			}
			name = known.name
			if published := c.PublishedImage(name, g.KubernetesVersion); tag(published) == tag(reference) {
				_, digest, pinned := strings.Cut(reference, "@")
				if pinned {
					published += "@" + digest
				}
				return name, published
			}
		}
	}
	return name, reference
}

func (i *Images) check(_ *Cluster, s *source, at string) {
	for name := range i.Overrides {
		if !slices.Contains(imageNames(), name) {
			s.errorf(at+".overrides."+name, "no image has this name; %s", words.Choice(name, imageNames()))
		}
	}
}
