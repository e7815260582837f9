package command

import (
	"github.com/urfave/cli/v2"

	"kube-aws/core/internal/starter"
	"kube-aws/core/internal/workflow/edit"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:  "init",
		Usage: "write a cluster.yaml for a new cluster",
		Description: `Writes a short file for a highly available cluster: three zones, private nodes, three etcd
members and two controllers. It never overwrites a file, and does not use the network.

With --base, cluster.yaml holds only the cluster's name, and extends the base. If the base does
not exist yet, init writes the other settings there. Otherwise the flags must agree with it.

Example:
  kube-aws init --cluster-name demo --region us-west-2 --alert-email ops@example.com
  kube-aws init --cluster-name dev --region us-west-2 --dir dev --base base.yaml`,
		Flags: []cli.Flag{
			textFlag("cluster-name", "the `NAME` of the cluster and its stack (required)"),
			textFlag("region", "the AWS `REGION` (required, unless the base has it)"),
			textFlag("availability-zone", "make a small cluster in this one `ZONE`"),
			textFlag("network", "the pod network's `PLUGIN`: flannel, which is the default, amazon-vpc or none"),
			textFlag("external-dns-name", "your DNS `NAME` for the API"),
			textFlag("hosted-zone-id", "the `ID` of the Route 53 zone in which the stack keeps that name"),
			textFlag("ami-id", "the `ID` of a Flatcar image"),
			textFlag("key-name", "the `NAME` of an EC2 key pair"),
			textFlag("kms-key-arn", "the `ARN` of the KMS key that encrypts credentials in S3"),
			textFlag("s3-uri", "where assets go, as `s3://BUCKET/FOLDER`; without it, up makes a bucket"),
			listFlag("alert-email", "an `ADDRESS` to tell when the cluster needs a person; this switches alerts on"),
			dirFlag(),
			baseFlag("share the settings with other clusters in this `FILE`"),
			switchFlag("no-record-set", "manage the DNS record yourself, as is the default without --hosted-zone-id"),
		},
		Action: func(c *cli.Context) error { return edit.Init(c.Context, newSession(c), initOptions(c)) },
	}
}

func initOptions(c *cli.Context) edit.InitOptions {
	return edit.InitOptions{
		Options: starter.Options{
			ClusterName:      c.String("cluster-name"),
			Region:           c.String("region"),
			AvailabilityZone: c.String("availability-zone"),
			Network:          c.String("network"),
			ExternalDNSName:  c.String("external-dns-name"),
			HostedZoneID:     c.String("hosted-zone-id"),
			AMIID:            c.String("ami-id"),
			KeyName:          c.String("key-name"),
			KMSKeyARN:        c.String("kms-key-arn"),
			S3URI:            c.String("s3-uri"),
			AlertEmails:      c.StringSlice("alert-email"),
		},
		Base:        c.String("base"),
		NoRecordSet: c.Bool("no-record-set"),
	}
}
