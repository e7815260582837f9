package config

import (
	"golang.org/x/mod/semver"

	"kube-aws/core/internal/document"
	"kube-aws/core/internal/releases"
)

// maxKubeletLag is how many minors a kubelet may be behind the API server.
const maxKubeletLag = 3

// checkVersions looks at the versions that the top level or a group sets itself.
func (i *Inherited) checkVersions(s *source, at string) {
	version := i.KubernetesVersion
	switch key := document.Join(at, "kubernetesVersion"); {
	case !s.has(key):
	case !semver.IsValid(version) || semver.Major(version) != "v1":
		s.errorf(key, "%s is not a Kubernetes version; write one such as %s", version, releases.Newest().Patch)
	case releases.Minor(version) < releases.Minor(releases.Oldest().Patch):
		s.errorf(key, "%s is too old; the oldest supported Kubernetes is %s", version, releases.Oldest().Name())
	case releases.Minor(version) > releases.Minor(releases.Newest().Patch):
		s.warnf(key, "%s is newer than this kube-aws knows (%s), so its flags and add-ons may not fit; install a newer kube-aws", version, releases.Newest().Name())
	}
	if key := document.Join(at, "containerdVersion"); s.has(key) && i.ContainerdVersion != "" && semver.Compare(i.ContainerdVersion, releases.OldestContainerd) < 0 {
		s.errorf(key, "%s is too old for any supported Kubernetes; choose %s or later", i.ContainerdVersion, releases.Newest().Containerd[0])
	}
}

// checkContainerd compares what a group ends up with, whether it inherited it or not.
func (m *Machine) checkContainerd(s *source, at string) {
	if m.ContainerdVersion == "" {
		return
	}
	key := s.nearest(at, "containerdVersion")
	if release, _ := releases.For(m.KubernetesVersion); !release.Fits(m.ContainerdVersion) && !s.failed[key] {
		s.warnf(key, "containerd's makers do not support %s with Kubernetes %s; choose %s or later", m.ContainerdVersion, release.Name(), release.Containerd[len(release.Containerd)-1])
	}
}

func (c *Cluster) checkEtcdVersion(s *source) {
	release, _ := releases.For(c.KubernetesVersion)
	switch version := c.Etcd.Version; {
	case !semver.IsValid(version):
	case semver.Compare(version, releases.OldestEtcd) < 0:
		// Members that the stack does not wait for can start without the check.
		report := s.errorf
		if !c.Etcd.Rolling.WaitForSignal {
			report = s.warnf
		}
		report("etcd.version", "%s has no /readyz, so no member would ever report that it is healthy; choose %s or later", version, release.Etcd)
	case semver.Compare(version, release.Etcd) < 0:
		s.warnf("etcd.version", "%s is older than Kubernetes %s asks for; choose %s or later", version, release.Name(), release.Etcd)
	}
}

func (c *Cluster) checkPoolVersion(s *source, at string, pool *NodePool) {
	switch key, lag := at+".kubernetesVersion", releases.Minor(c.KubernetesVersion)-releases.Minor(pool.KubernetesVersion); {
	case s.failed["kubernetesVersion"]:
	case lag < 0:
		s.errorf(key, "%s is newer than the control plane (%s); upgrade the top-level kubernetesVersion first", pool.KubernetesVersion, c.KubernetesVersion)
	case lag > maxKubeletLag:
		s.errorf(key, "%s is more than %d minors behind the control plane (%s); upgrade this pool first", pool.KubernetesVersion, maxKubeletLag, c.KubernetesVersion)
	}
}

// EtcdUpgradeFloor is the oldest etcd from which etcd's upgrade guide lets a
// cluster go to the minor of version, such as v3.6 or v3.6.17. It is "" if unknown.
func EtcdUpgradeFloor(version string) string { return releases.EtcdUpgradeFloor(version) }
