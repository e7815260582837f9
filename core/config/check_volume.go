package config

import "cmp"

// volumeType holds EBS's bounds, from the reference of EC2's CreateVolume and the EBS user guide.
type volumeType struct {
	minSize, maxSize int // in GiB
	// They are 0 for a type whose IOPS cannot be set.
	minIOPS, maxIOPS, iopsPerGiB int
}

var volumeTypes = map[string]volumeType{
	"gp3":      {1, 65536, 3000, 80_000, 500},
	"gp2":      {minSize: 1, maxSize: 16384},
	"io1":      {4, 16384, 100, 64_000, 50},
	"io2":      {4, 65536, 100, 256_000, 1000},
	"standard": {minSize: 1, maxSize: 1024},
}

// Of gp3, the one type with a throughput of its own, in MiB/s.
const (
	minThroughput     = 125
	iopsPerThroughput = 4
)

func (v Volume) check(s *source, at string) {
	if s.failed[at+".type"] {
		return
	}
	bounds, iops := volumeTypes[v.Type], v.IOPS
	if v.Type == "gp3" {
		iops = cmp.Or(iops, bounds.minIOPS)
	}
	// Any gp3 volume has its least IOPS, however small it is.
	switch most := max(bounds.iopsPerGiB*v.Size, bounds.minIOPS); {
	case v.Size < bounds.minSize || v.Size > bounds.maxSize:
		s.errorf(at+".size", "a volume of type %s has from %d to %d GiB; change the size or the type", v.Type, bounds.minSize, bounds.maxSize)
	case bounds.maxIOPS == 0 && iops != 0:
		s.errorf(at+".iops", "a volume of type %s has no iops setting; remove it, or use gp3", v.Type)
	case iops < bounds.minIOPS:
		s.errorf(at+".iops", "a volume of type %s needs iops of at least %d", v.Type, bounds.minIOPS)
	case iops > bounds.maxIOPS:
		s.errorf(at+".iops", "a volume of type %s has at most %d IOPS; lower it", v.Type, bounds.maxIOPS)
	case iops > most && !s.failed[at+".size"]:
		s.errorf(at+".iops", "%s allows %d per GiB, so at most %d at this size; lower it, or raise the size", v.Type, bounds.iopsPerGiB, most)
	}
	switch {
	case v.Throughput == 0:
	case v.Type != "gp3":
		s.errorf(at+".throughput", "a volume of type %s has no throughput setting; remove it, or use gp3", v.Type)
	case v.Throughput < minThroughput:
		s.errorf(at+".throughput", "gp3 starts at %d MiB/s; raise or remove it", minThroughput)
	case v.Throughput*iopsPerThroughput > iops && !s.failed[at+".iops"]:
		s.errorf(at+".throughput", "%d IOPS allow at most %d MiB/s; lower it, or set iops to %d", iops, iops/iopsPerThroughput, v.Throughput*iopsPerThroughput)
	}
}

// The sizes of images, in GiB. Flatcar's is from disk_layout.json in flatcar/scripts.
const (
	smallestImage = 8
	flatcarImage  = 13
	fedoraImage   = 10
)

// checkRootVolume only warns where an older or a custom image may be smaller. The preflight reads the real size.
func (m *Machine) checkRootVolume(s *source, at string) {
	m.RootVolume.check(s, at)
	name, needed := "Flatcar", flatcarImage
	if m.OS != flatcar {
		name, needed = "Fedora CoreOS", fedoraImage
	}
	switch size := m.RootVolume.Size; {
	case size < smallestImage:
		s.errorf(at+".size", "%d GiB cannot hold the OS image; give it at least %d", size, needed)
	case size < needed && m.ReleaseChannel != "lts":
		s.warnf(at+".size", "%s's current image takes %d GiB, and no instance launches on a smaller volume than its image; raise it", name, needed)
	}
}
