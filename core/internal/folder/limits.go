package folder

import (
	"fmt"
	"strings"

	"kube-aws/core/config"
	"kube-aws/stack"
)

// The limits of overrides/.
const (
	mostOverrides      = 10_000   // files and folders
	mostOverridesBytes = 64 << 20 // as they lie on disk
	mostRenderedBytes  = 1 << 30  // counted once for each group that gets them
)

// scale weighs overrides/ by its listing, before any of it is read.
type scale struct {
	folder  *Folder
	cluster *config.Cluster

	entries        int
	stored, copied weight
}

// weight is a sum, and the file that adds most to it.
type weight struct {
	total, most int64
	heaviest    string
}

func (w *weight) add(name string, size int64) int64 {
	if size > w.most {
		w.most, w.heaviest = size, name
	}
	w.total += size
	return w.total
}

func (s *scale) admit(name string, size int64) error {
	const advice = "have the nodes download large files, through an Ignition fragment with a URL and a hash"
	path := func(name string) string { return s.folder.Path(OverridesDir + "/" + name) }
	s.entries++
	switch {
	case s.entries > mostOverrides:
		return fmt.Errorf("%s: overrides/ may hold %d files and folders, and this is one more; pack many small files into an archive", path(name), mostOverrides)
	case s.stored.add(name, size) > mostOverridesBytes:
		return fmt.Errorf("%s is %s, and takes overrides/ past its limit of %d MiB; %s", path(s.stored.heaviest), inMiB(s.stored.most), mostOverridesBytes>>20, advice)
	case s.copied.add(name, size*int64(s.groupsGetting(name))) > mostRenderedBytes:
		return fmt.Errorf("%s comes to %s over the %d groups that get it, and takes overrides/ past its limit of %d MiB for all groups together; give it to fewer groups, or %s",
			path(s.copied.heaviest), inMiB(s.copied.most), s.groupsGetting(s.copied.heaviest), mostRenderedBytes>>20, advice)
	}
	return nil
}

// groupsGetting reads the TARGET in nodes/TARGET/PATH or ignition/TARGET/NAME.
func (s *scale) groupsGetting(name string) int {
	_, rest, _ := strings.Cut(name, "/")
	members, pools := s.cluster.Etcd.Count, len(s.cluster.Worker.NodePools)
	switch target, _, _ := strings.Cut(rest, "/"); stack.Role(target) {
	case "all":
		return members + 1 + pools
	case stack.Etcd:
		return members
	case stack.Worker:
		return pools
	}
	return 1
}

func inMiB(size int64) string { return fmt.Sprintf("%.1f MiB", float64(size)/(1<<20)) }
