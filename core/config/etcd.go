package config

import "time"

// Etcd is the etcd cluster. Version starts with v.
type Etcd struct {
	Machine `yaml:",inline"`

	Count      int               `yaml:"count" default:"1" range:"1,9" doc:"An odd number of members. Fixed once the cluster exists."`
	Version    string            `yaml:"version" default:"v3.6.12" format:"version" doc:"An etcd release, v3.5.11 or later."`
	DataVolume Volume            `yaml:"dataVolume" doc:"Each member's data disk, which outlives its instances."`
	KMSKeyARN  string            `yaml:"kmsKeyArn" format:"kmsKey" doc:"The KMS key of the data disks. By default the account's EBS key."`
	Snapshot   Snapshot          `yaml:"snapshot" doc:"Scheduled snapshots to S3."`
	Flags      map[string]string `yaml:"flags" keys:"flag" doc:"More flags for etcd, named without dashes."`
}

// Snapshot schedules etcd snapshots to S3.
type Snapshot struct {
	Automated bool          `yaml:"automated" default:"true" doc:"Take snapshots on a schedule."`
	Interval  time.Duration `yaml:"interval" default:"1h" range:"1s,720h" doc:"The time between them."`
	Keep      int           `yaml:"keep" default:"48" range:"1,900" doc:"How many scheduled snapshots stay."`
}

// EtcdSubnet is the subnet of member i. Members take turns over the zones of
// etcd's subnets, in the order of the subnets' names.
func (c *Cluster) EtcdSubnet(i int) Subnet {
	refs := c.onePerZone(c.Etcd.Subnets)
	subnet, _ := c.Subnet(refs[i%len(refs)].Name)
	return subnet
}
