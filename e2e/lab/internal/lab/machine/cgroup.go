//go:build linux

package machine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const cgroupRoot = "/sys/fs/cgroup"

// hierarchy is one of the machine's cgroup trees.
type hierarchy struct {
	folder      string // under cgroupRoot
	controllers string // as mount takes them; empty for the version 2 tree
	own         string // this process's cgroup in it
}

func hierarchies() ([]hierarchy, error) {
	text, err := os.ReadFile("/proc/self/cgroup")
	var all []hierarchy
	for line := range strings.FieldsSeq(string(text)) {
		fields := strings.SplitN(line, ":", 3)
		folder := strings.TrimPrefix(fields[1], "name=")
		if folder == "" {
			folder = "unified"
		}
		all = append(all, hierarchy{folder, fields[1], fields[2]})
	}
	if err == nil && len(all) == 1 {
		err = errors.New("the lab needs the controllers on cgroup v1, and this machine has only v2; boot it with " +
			"systemd.unified_cgroup_hierarchy=0")
	}
	return all, err
}

// Cgroup is a control group's folder in each hierarchy.
type Cgroup []string

// OwnCgroup is the one that this process is in.
func OwnCgroup() (Cgroup, error) {
	all, err := hierarchies()
	var own Cgroup
	for _, hierarchy := range all {
		folder := filepath.Join(cgroupRoot, hierarchy.folder, hierarchy.own)
		if _, err := os.Stat(folder); err == nil {
			own = append(own, folder)
		}
	}
	return own, err
}

// Child names a group below this one.
func (c Cgroup) Child(name string) Cgroup {
	child := make(Cgroup, len(c))
	for i, folder := range c {
		child[i] = filepath.Join(folder, name)
	}
	return child
}

// Create makes the group.
func (c Cgroup) Create() error {
	for _, folder := range c {
		if err := os.Mkdir(folder, 0o755); err != nil {
			return err
		}
		// A new cpuset is empty, and so takes no process.
		for _, name := range []string{"cpuset.cpus", "cpuset.mems"} {
			inherited, err := os.ReadFile(filepath.Join(folder, "..", name))
			if err != nil {
				continue
			}
			if err := os.WriteFile(filepath.Join(folder, name), inherited, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// Prefer gives the group the processors before other work. A starved node boots slowly and misses its time limits.
func (c Cgroup) Prefer() error {
	for _, folder := range c {
		shares := filepath.Join(folder, "cpu.shares")
		if _, err := os.Stat(shares); err == nil {
			return os.WriteFile(shares, []byte("16384"), 0) // the default is 1024
		}
	}
	return nil
}

// Add moves a process into the group.
func (c Cgroup) Add(pid int) error {
	for _, folder := range c {
		if err := os.WriteFile(filepath.Join(folder, "cgroup.procs"), []byte(strconv.Itoa(pid)), 0); err != nil {
			return err
		}
	}
	return nil
}

// Remove deletes the group and all below it, waiting for killed processes to leave.
func (c Cgroup) Remove() error {
	var folders []string
	for _, top := range c {
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				folders = append(folders, path)
			}
			return nil
		})
	}
	deadline := time.Now().Add(30 * time.Second)
	for _, folder := range slices.Backward(folders) {
		err := os.Remove(folder)
		for errors.Is(err, unix.EBUSY) && time.Now().Before(deadline) {
			time.Sleep(50 * time.Millisecond)
			err = os.Remove(folder)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
