//go:build linux

// Package machine boots an operating system in namespaces, as a stand-in for an EC2 instance.
package machine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"kube-aws/e2e/lab/internal/lab/parts"
)

// powerOffSignal is SIGRTMIN+4, on which systemd shuts down.
const powerOffSignal = syscall.Signal(38)

// Machine is provisioned once, and can then be booted and stopped many times.
type Machine struct {
	Cache    parts.Cache
	Dir      string
	IP       string
	Cgroup   Cgroup
	Metadata http.Handler

	mutex      sync.Mutex
	running    *boot
	interfaces []Interface
	cables     cables
}

type boot struct {
	process *os.Process
	ended   chan struct{}
	release func() error
}

// Path is where the lab finds a file of the machine's root disk.
func (m *Machine) Path(path string) string { return filepath.Join(m.Dir, "root", path) }

func (m *Machine) hostname() string { return "ip-" + strings.ReplaceAll(m.IP, ".", "-") }

// Boot starts systemd and returns at once.
func (m *Machine) Boot() error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if err := m.Cgroup.Create(); err != nil {
		return err
	}
	first := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{InitName, m.Path(""), m.hostname()}, Stderr: os.Stderr,
		SysProcAttr: &syscall.SysProcAttr{
			Setsid: true,
			Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
				unix.CLONE_NEWUTS | unix.CLONE_NEWIPC,
		},
	}
	gate, err := first.StdinPipe()
	if err != nil {
		return err
	}
	if err := first.Start(); err != nil {
		return err
	}
	pid := first.Process.Pid
	listener, err := m.connect(pid)
	err = errors.Join(err, m.Cgroup.Add(pid), os.WriteFile(m.Dir+"/pid", []byte(strconv.Itoa(pid)), 0o644))
	if err != nil {
		return errors.Join(err, first.Process.Kill())
	}
	metadata := &http.Server{Handler: m.Metadata, ReadHeaderTimeout: time.Minute}
	go func() { _ = metadata.Serve(listener) }()

	ended := make(chan struct{})
	m.running = &boot{first.Process, ended, func() error {
		// Left to the kernel, the routes would outlast the machine, whose successor may need them.
		return errors.Join(m.cables.match(pid, nil), metadata.Close(), m.Cgroup.Remove(), os.Remove(m.Dir+"/pid"))
	}}
	err = gate.Close()
	go func() {
		_ = first.Wait()
		close(ended)
	}()
	return err
}

// Stop asks systemd to shut down, and cuts the power after the grace period.
func (m *Machine) Stop(grace time.Duration) error {
	m.mutex.Lock()
	running := m.running
	m.mutex.Unlock()
	if running == nil {
		return nil
	}
	if grace > 0 {
		_ = running.process.Signal(powerOffSignal)
	}
	select {
	case <-running.ended:
	case <-time.After(grace):
		_ = running.process.Kill()
		<-running.ended
	}

	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.running != running {
		return nil // another Stop came first
	}
	m.running = nil
	return running.release()
}

// Discard frees the root disk of a stopped machine.
func (m *Machine) Discard() error {
	return errors.Join(unix.Unmount(m.Path(""), unix.MNT_DETACH), os.RemoveAll(m.Dir))
}

// Shell runs a bash script on the machine, and returns all its output.
func (m *Machine) Shell(ctx context.Context, script string) (string, error) {
	pid, err := os.ReadFile(m.Dir + "/pid")
	if err != nil {
		return "", fmt.Errorf("the machine is off: %w", err)
	}
	command := exec.CommandContext(ctx, "nsenter", "--all", "--target", string(pid), "/bin/bash", "-euo",
		"pipefail", "-c", script)
	command.Env = []string{"PATH=/opt/bin:/usr/sbin:/usr/bin", "HOME=/root"}
	command.WaitDelay = time.Second
	output, err := command.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

// Journal reads the machine's journal, whether it runs or not.
func (m *Machine) Journal(arguments ...string) (string, error) {
	journalctl := []string{
		m.Path(""), "journalctl", "--directory", "/var/log/journal", "--output", "short-precise", "--no-hostname",
	}
	output, err := exec.Command("chroot", append(journalctl, arguments...)...).CombinedOutput()
	return string(output), err
}
