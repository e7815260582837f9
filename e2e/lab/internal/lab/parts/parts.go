// Package parts installs what the lab's nodes are made of, once, in the user's cache.
package parts

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

// The versions that the lab can run. They follow the modules in e2e/tools.
const (
	OldKubernetes = "v1.36.3"
	NewKubernetes = "v1.37.2"
	Etcd          = "v3.6.17"
	Containerd    = "v2.2.10"
)

// Cache is the folder that holds the parts.
type Cache string

// InContainer is where nodes and their containers find the same folder.
const InContainer Cache = "/lab"

// UserCache is kube-aws/lab in the user's cache.
func UserCache() (Cache, error) {
	dir, err := os.UserCacheDir()
	return Cache(filepath.Join(dir, "kube-aws", "lab")), err
}

// Path names something in the cache.
func (c Cache) Path(elements ...string) string {
	return filepath.Join(string(c), filepath.Join(elements...))
}

// Root is a path in the operating system that nodes boot.
func (c Cache) Root(path string) string { return c.Path("root", path) }

// Kubernetes is a program of a Kubernetes release.
func (c Cache) Kubernetes(version, program string) string {
	return c.Path("kubernetes-"+version, "bin", program)
}

// AddOn is a program built from e2e/tools/addons.
func (c Cache) AddOn(name string) string { return c.Path("addons", name) }

// OptionalAddOn is one that only the long stories run.
func (c Cache) OptionalAddOn(name string) string { return c.Path("optional-addons", name) }

// Pause is the program that holds a pod's namespaces.
func (c Cache) Pause() string { return c.Path("pause", "pause") }

// Conformance is a program or a file of Kubernetes' own tests.
func (c Cache) Conformance(name string) string { return c.Path("conformance", name) }

// TestRoot is a path among the Debian packages that the images of those tests hold.
func (c Cache) TestRoot(path string) string { return c.Path("test-root", path) }

// Prometheus is a path among Debian's package of Prometheus and its dependencies.
func (c Cache) Prometheus(path string) string { return c.Path("prometheus", path) }

// Tool is a program built from e2e/tools.
func (c Cache) Tool(name string) string { return c.Path("tools", name) }

// Containerd is a program of the containerd release that nodes have, and that a cluster can pin.
func (c Cache) Containerd(name string) string { return c.Path("containerd", name) }

// Install adds what is missing or out of date. Unless long, it leaves out what only the long stories need.
func (c Cache) Install(ctx context.Context, repository string, long bool) error {
	return c.locked(ctx, func() error {
		if err := installHostPackages(ctx); err != nil {
			return err
		}
		var group errgroup.Group
		group.Go(func() error {
			return errors.Join(c.installFromConda(ctx, "jq", "jq=1.8"), c.installRoots(ctx, long))
		})
		group.Go(func() error { return c.buildPrograms(ctx, filepath.Join(repository, "e2e", "tools"), long) })
		return group.Wait()
	})
}

// locked keeps other runs from changing the cache meanwhile.
func (c Cache) locked(ctx context.Context, change func() error) error {
	if err := os.MkdirAll(string(c), 0o755); err != nil {
		return err
	}
	lock := flock.New(c.Path("lock"))
	if _, err := lock.TryLockContext(ctx, time.Second); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	return change()
}

// once fills a folder of the cache, unless the same recipe has already done so to the end.
func (c Cache) once(name, recipe string, fill func(dir string) error) error {
	dir, stamp := c.Path(name), c.Path(name+".done")
	want := fmt.Sprintf("%x", sha256.Sum256([]byte(recipe)))
	if have, _ := os.ReadFile(stamp); string(have) == want {
		return nil
	}
	for _, stale := range []string{stamp, dir} {
		if err := os.RemoveAll(stale); err != nil {
			return err
		}
	}
	log.Printf("lab: installing %s", dir)
	start := time.Now()
	if err := fill(dir); err != nil {
		return fmt.Errorf("install %s: %w", name, err)
	}
	log.Printf("lab: installed %s in %s", name, time.Since(start).Round(time.Second))
	return os.WriteFile(stamp, []byte(want), 0o644)
}

func (c Cache) installFromConda(ctx context.Context, name, spec string) error {
	return c.once(name, spec, func(dir string) error {
		return Run(exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", dir,
			"--override-channels", "--channel", "conda-forge", spec))
	})
}

// Run runs a command and puts its output in the error, if it fails.
func Run(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}
