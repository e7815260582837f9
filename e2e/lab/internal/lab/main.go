//go:build linux

// Package lab runs the clusters that kube-aws renders, on one machine. See docs/development/lab.md.
//
// A test binary becomes three processes. The outer one installs what is
// missing. The inner one runs the tests as the first process of new network,
// mount and process namespaces, so that all it starts ends with it. The
// janitor outlives both and removes what the kernel does not: cgroups, and a folder.
package lab

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"kube-aws/e2e/internal/release"
	"kube-aws/e2e/lab/internal/lab/machine"
	"kube-aws/e2e/lab/internal/lab/parts"
)

const (
	innerName   = "lab-inner"
	janitorName = "lab-janitor"
	// scratchVariable tells both of them the run's folder. Its name is also the run's cgroup's.
	scratchVariable = "KUBE_AWS_LAB_SCRATCH"
)

// Main is the TestMain of a package of stories. It runs finish after the last one.
func Main(m *testing.M, finish func()) {
	var err error
	switch os.Args[0] {
	case machine.InitName:
		err = machine.Init()
	case janitorName:
		err = cleanUp()
	case innerName:
		flag.Parse()
		if err = enterWorld(); err == nil {
			code := m.Run()
			finish()
			os.Exit(code)
		}
	default:
		err = supervise()
	}
	if err != nil {
		log.Fatal("lab: ", err)
	}
}

func supervise() error {
	flag.Parse()
	if os.Geteuid() != 0 || runtime.GOARCH != "amd64" {
		return errors.New("the lab needs root on an x86-64 machine")
	}
	if _, err := machine.OwnCgroup(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, unix.SIGTERM, unix.SIGHUP)
	defer stop()
	module, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "kube-aws").Output()
	if err != nil {
		return fmt.Errorf("find the repository: %w", err)
	}
	repository := strings.TrimSpace(string(module))
	cache, err := parts.UserCache()
	if err != nil {
		return err
	}
	if err := cache.Install(ctx, repository, !testing.Short()); err != nil {
		return err
	}
	if err := installForStories(ctx, cache, repository); err != nil {
		return err
	}

	scratch, err := os.MkdirTemp("", "kube-aws-lab-")
	if err != nil {
		return err
	}
	janitor := again(context.Background(), janitorName, scratch)
	lifeline, err := janitor.StdinPipe()
	if err = errors.Join(err, janitor.Start()); err != nil {
		return err
	}
	if err = buildPrograms(ctx, repository, scratch); err == nil {
		err = runInner(ctx, scratch)
	}
	return errors.Join(err, lifeline.Close(), janitor.Wait())
}

// installForStories adds the parts that only one story needs, if this run includes it.
func installForStories(ctx context.Context, cache parts.Cache, repository string) (err error) {
	if isSelected("TestAChartComesUpWithTheCluster") {
		err = cache.InstallCertManager(ctx, repository)
	}
	if isSelected("TestPrometheusScrapesEveryTarget") {
		err = errors.Join(err, cache.InstallPrometheus(ctx))
	}
	if isSelected("TestPodsHaveVPCAddresses") {
		err = errors.Join(err, cache.InstallAmazonVPC(ctx, repository))
	}
	return err
}

// isSelected reports whether this run includes a long story. A story cannot fetch anything, since it has no network.
func isSelected(story string) bool {
	pattern, _, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	matches, _ := regexp.MatchString(pattern, story)
	return matches && !testing.Short()
}

// buildPrograms puts the repository's own programs in the run's folder, which is on the operator's PATH.
func buildPrograms(ctx context.Context, repository, scratch string) error {
	if !testing.Short() {
		if err := linkReleases(scratch); err != nil {
			return err
		}
	}
	return errors.Join(
		parts.Run(exec.CommandContext(ctx, "go", "build", "-C", repository, "-ldflags", "-s -w", "-o", scratch+"/", ".",
			"./e2e/internal/s3cat")),
		parts.Run(exec.CommandContext(ctx, "go", "build", "-C", repository+"/e2e/lab", "-ldflags", "-s -w", "-o",
			scratch+"/", "./internal/lab/flanneld")),
	)
}

func linkReleases(scratch string) error {
	for name, commit := range map[string]release.Commit{FirstRelease: release.First, LatestRelease: release.Latest} {
		program, err := commit.Program()
		if errors.Is(err, release.ErrNoHistory) && os.Getenv("CI") == "" {
			continue // its stories are skipped
		} else if err != nil {
			return err
		}
		if err := os.Symlink(program, filepath.Join(scratch, name)); err != nil {
			return err
		}
	}
	return nil
}

// again starts this program under another name, out of the terminal's reach.
func again(ctx context.Context, name, scratch string) *exec.Cmd {
	command := exec.CommandContext(ctx, "/proc/self/exe", os.Args[1:]...)
	command.Args[0] = name
	command.Env = append(os.Environ(), scratchVariable+"="+scratch)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return command
}

func runInner(ctx context.Context, scratch string) error {
	runtime.LockOSThread() // the death signal follows the thread that forked
	inner := again(ctx, innerName, scratch)
	inner.SysProcAttr.Cloneflags = unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID
	inner.SysProcAttr.Pdeathsig = unix.SIGKILL
	if err := inner.Start(); err != nil {
		return err
	}
	// For e2e/lab/enter.
	err := os.WriteFile(filepath.Join(scratch, "pid"), []byte(strconv.Itoa(inner.Process.Pid)), 0o644)
	return errors.Join(err, inner.Wait())
}

// cleanUp waits for the outer process to end, in whatever way.
func cleanUp() error {
	_, _ = io.Copy(io.Discard, os.Stdin)
	cgroup, err := runCgroup()
	return errors.Join(err, cgroup.Remove(), os.RemoveAll(os.Getenv(scratchVariable)))
}

func runCgroup() (machine.Cgroup, error) {
	own, err := machine.OwnCgroup()
	return own.Child(filepath.Base(os.Getenv(scratchVariable))), err
}
