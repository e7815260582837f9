package parts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"
)

type program struct{ name, source string }

// module is a folder of e2e/tools, and what is built from it into a folder of the cache.
type module struct {
	dir, into   string
	programs    []program
	linkerFlags string
	cgo         bool
	finish      func(ctx context.Context, module, dir string) error
}

const (
	kubernetesModule = "k8s.io/kubernetes"
	ignition         = "github.com/coreos/ignition/v2/internal"
	containerd       = "github.com/containerd/containerd/v2/cmd/"
)

// modules are what every cluster needs.
func modules() []module {
	newest := kubernetes(NewKubernetes)
	return []module{
		newest,
		kubernetes(OldKubernetes),
		{dir: ".", into: "tools", cgo: true, programs: []program{
			{"etcd", "go.etcd.io/etcd/server/v3"},
			{"etcdctl", "go.etcd.io/etcd/etcdctl/v3"},
			{"etcdutl", "go.etcd.io/etcd/etcdutl/v3"},
			{"ignition", ignition},
		}, linkerFlags: "-X " + ignition + "/distro.selinuxRelabel=false -X " + ignition +
			"/distro.writeAuthorizedKeysFragment=false"},
		{dir: "containerd", into: "containerd", programs: []program{
			{"containerd", containerd + "containerd"},
			{"containerd-shim-runc-v2", containerd + "containerd-shim-runc-v2"},
			{"ctr", containerd + "ctr"},
		}},
		{dir: "addons", into: "addons", programs: []program{
			{"aws-cloud-controller-manager", "k8s.io/cloud-provider-aws/cmd/aws-cloud-controller-manager"},
			{"coredns", "./coredns"},
		}},
		{dir: newest.dir, into: "pause", finish: buildPause},
	}
}

// longModules are the optional add-ons and Kubernetes' own tests.
func longModules() []module {
	newest := kubernetes(NewKubernetes)
	return []module{
		{dir: "addons", into: "optional-addons", programs: []program{
			{"netpol", "sigs.k8s.io/kube-network-policies/cmd/kube-network-policies/standard"},
			{"aws-ebs-csi-driver", "github.com/kubernetes-sigs/aws-ebs-csi-driver/cmd"},
			{"csi-provisioner", "github.com/kubernetes-csi/external-provisioner/v6/cmd/csi-provisioner"},
			{"csi-attacher", "github.com/kubernetes-csi/external-attacher/v4/cmd/csi-attacher"},
			{"csi-node-driver-registrar", "./registrar"},
			{"livenessprobe", "./probe"},
		}},
		{
			dir:      "metrics-server",
			into:     "metrics-server",
			programs: []program{{"metrics-server", "sigs.k8s.io/metrics-server/cmd/metrics-server"}},
		},
		{dir: newest.dir, into: "conformance", linkerFlags: newest.linkerFlags,
			finish: addTestFiles, programs: []program{
				{"e2e.test", "k8s.io/kubernetes/test/e2e"},
				{"ginkgo", "github.com/onsi/ginkgo/v2/ginkgo"},
				{"agnhost", "k8s.io/kubernetes/test/images/agnhost"},
				{"sample-apiserver", "k8s.io/sample-apiserver"},
				{"nnp", "k8s.io/kubernetes/test/images/nonewprivs"},
			}},
	}
}

func kubernetes(version string) module {
	minor := strings.TrimPrefix(semver.MajorMinor(version), "v1.")
	m := module{dir: "kubernetes-1." + minor, into: "kubernetes-" + version + "/bin"}
	for _, stamped := range []string{"k8s.io/component-base/version", "k8s.io/client-go/pkg/version"} {
		m.linkerFlags += fmt.Sprintf(" -X %[1]s.gitVersion=%s -X %[1]s.gitMajor=1 -X %[1]s.gitMinor=%[3]s",
			stamped, version, minor)
	}
	for name := range strings.FieldsSeq("kube-apiserver kube-controller-manager kube-scheduler " +
		"kubelet kube-proxy kubectl") {
		m.programs = append(m.programs, program{name, "k8s.io/kubernetes/cmd/" + name})
	}
	return m
}

func (c Cache) buildPrograms(ctx context.Context, tools string, long bool) error {
	wanted := modules()
	if long {
		wanted = append(wanted, longModules()...)
	}
	for _, m := range wanted {
		if err := c.buildModule(ctx, tools, m); err != nil {
			return err
		}
	}
	return nil
}

func (c Cache) buildModule(ctx context.Context, tools string, m module) error {
	m.dir = filepath.Join(tools, m.dir)
	recipe, err := m.recipe()
	if err != nil {
		return err
	}
	return c.once(m.into, recipe, func(dir string) error { return m.build(ctx, dir) })
}

// recipe is all that the module's programs are made from.
func (m module) recipe() (string, error) {
	recipe, files := fmt.Sprint(m.programs, m.linkerFlags), []string{"go.mod"}
	for _, p := range m.programs {
		if strings.HasPrefix(p.source, "./") {
			files = append(files, p.source+"/main.go")
		}
	}
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(m.dir, file))
		if err != nil {
			return "", err
		}
		recipe += string(content)
	}
	return recipe, nil
}

func (m module) build(ctx context.Context, dir string) error {
	for _, p := range m.programs {
		arguments := []string{"build"}
		if filepath.Ext(p.name) == ".test" {
			arguments = []string{"test", "-c", "-vet=off"}
		}
		// No debug information and a lazier collector save a third of the time.
		build := exec.CommandContext(ctx, "go", append(arguments, "-gcflags=all=-dwarf=false", "-ldflags",
			"-s -w "+m.linkerFlags, "-o", filepath.Join(dir, p.name), p.source)...)
		build.Dir, build.Env = m.dir, append(os.Environ(), "GOGC=400")
		if !m.cgo {
			build.Env = append(build.Env, "CGO_ENABLED=0")
		}
		if err := Run(build); err != nil {
			return err
		}
	}
	if m.finish == nil {
		return nil
	}
	return m.finish(ctx, m.dir, dir)
}

func buildPause(ctx context.Context, module, dir string) error {
	return inSource(ctx, kubernetesModule, module, dir, `gcc -Os -static -s -o "$0/pause" build/pause/linux/pause.c`)
}

// addTestFiles adds what Kubernetes' test images hold besides Go programs.
func addTestFiles(ctx context.Context, module, dir string) error {
	return inSource(ctx, kubernetesModule, module, filepath.Join(dir, "files"),
		`cd test/images &&
			cp --parents --no-preserve=mode agnhost/porter/localhost.* kitten/html/* nautilus/html/* "$0"`)
}

// inSource runs a script in the source of one of a module's dependencies. The script fills the folder $0.
func inSource(ctx context.Context, dependency, module, dir, script string) error {
	output, err := exec.CommandContext(ctx, "go", "mod", "download", "-C", module, "-json", dependency).Output()
	if err != nil {
		return err
	}
	var source struct{ Dir string }
	if err := errors.Join(json.Unmarshal(output, &source), os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	command := exec.CommandContext(ctx, "sh", "-ec", script, dir)
	command.Dir = source.Dir
	return Run(command)
}
