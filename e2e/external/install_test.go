//go:build e2e

package external_test

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"testing"
)

// inClone starts a shell whose folder holds the last commit, cloned from a git URL, in ./clone.
// The kube-aws on its PATH is the one that it installs, in ./bin.
func inClone(t *testing.T) *shell {
	t.Parallel()
	s, _ := onStandIn(t)
	s.putOnPath(filepath.Join(s.dir, "bin"))
	// As `make dist` builds, so that all clones share the packages that Go has compiled.
	s.env = append(s.env, "GOBIN="+filepath.Join(s.dir, "bin"), "GOFLAGS=-trimpath", "CGO_ENABLED=0")
	s.run("git clone --quiet 'file://" + repository + "' clone")
	return s
}

// doMainJob uses the installed program once the checkout is gone.
func doMainJob(s *shell, wantVersion string) {
	s.run(`rm -rf clone; [ "$(command -v kube-aws)" = "$GOBIN/kube-aws" ]; kube-aws version`, wantVersion)
	s.initCluster("--ami-id ami-0123456789abcdef0")
	s.run("kube-aws render stack; kube-aws up --yes", "Created demo")
	s.edit("t3.large", "m5.xlarge")
	s.run("kube-aws render stack; kube-aws update stack --yes", "Updated demo")
}

func TestMakeInstall(t *testing.T) {
	s := inClone(t)
	s.run("cd clone; git tag v0.99.0; make install")
	doMainJob(s, "version v0.99.0 ")
}

func TestGoInstall(t *testing.T) {
	s := inClone(t)
	doMainJob(s, s.run("cd clone; go install .; git rev-parse --short=12 HEAD"))
}

// One platform stands for all here, since each compiles the AWS SDK anew.
func TestMakeDist(t *testing.T) {
	s := inClone(t)
	s.run(`unset CGO_ENABLED; cd clone; make dist VERSION=v0.99.0 PLATFORMS=linux/$(go env GOARCH)
		cd dist; sha256sum --check SHA256SUMS
		mkdir "$GOBIN"; tar -xzf kube-aws-v0.99.0-linux-*.tar.gz --strip-components 1 -C "$GOBIN"; ls "$GOBIN"`,
		"README.md", "docs")
	program, err := elf.Open(filepath.Join(s.dir, "bin/kube-aws"))
	s.check(err)
	if slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		t.Error("the program is not static")
	}
	s.check(program.Close())
	doMainJob(s, "version v0.99.0 ")
}

func TestMakeDemo(t *testing.T) {
	s := inClone(t)
	s.run("cd clone; AWS_PROFILE=production make demo", "stand-in", "+        InstanceType: m7i.large",
		"Updated demo", "(exit code 3)")
	s.run(`cd clone; [ -z "$(git status --porcelain)" ]; cd demo; ../bin/kube-aws render stack --check`)
	s.exits(2, "cd clone; rm demo/.kube-aws-demo; make demo", "no demo made")
	s.read("clone/demo/cluster.yaml")
}
