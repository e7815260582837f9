package edit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kube-aws/core/config"
	"kube-aws/core/internal/document"
	"kube-aws/core/internal/folder"
	"kube-aws/core/internal/starter"
	"kube-aws/core/internal/workflow/session"
	"kube-aws/core/shared/regions"
)

// InitOptions are the flags of `kube-aws init`.
type InitOptions struct {
	starter.Options
	// Base names a file for the settings that several clusters share.
	Base        string
	NoRecordSet bool
}

const networkSetting = "kubernetes.networking.plugin"

// initFlag is a flag of init, the setting that it fills, and its value.
type initFlag struct{ name, setting, value string }

func (o InitOptions) flags() []initFlag {
	return []initFlag{
		{"--cluster-name", "clusterName", o.ClusterName},
		{"--region", "region", o.Region},
		{"--availability-zone", "availabilityZone", o.AvailabilityZone},
		{"--network", networkSetting, o.Network},
		{"--external-dns-name", "apiEndpoints[0].dnsName", o.ExternalDNSName},
		{"--hosted-zone-id", "apiEndpoints[0].loadBalancer.hostedZone.id", o.HostedZoneID},
		{"--ami-id", "amiId", o.AMIID},
		{"--key-name", "keyName", o.KeyName},
		{"--kms-key-arn", "kmsKeyArn", o.KMSKeyARN},
		{"--s3-uri", "s3URI", o.S3URI},
	}
}

// Init writes the cluster.yaml of a new cluster, and its base if that is wanted and does not exist.
func Init(ctx context.Context, s *session.Session, o InitOptions) error {
	if err := o.check(); err != nil {
		return err
	}
	write := initAlone
	if o.Base != "" {
		write = initOnBase
	}
	if err := write(ctx, s, o); err != nil {
		return err
	}
	s.Notef("Wrote %s. Look it over, then in its folder run:\n\n"+
		"  kube-aws pin\n  kube-aws render credentials --generate-ca\n  kube-aws render stack\n  kube-aws up\n\n"+
		"So that the keys are not on this machine alone, seal them for git with "+
		"`kube-aws credentials seal --kms-key-arn ARN`.", filepath.Join(s.Dir, folder.ConfigFile))
	return nil
}

func (o InitOptions) check() error {
	_, noBase := os.Stat(o.Base)
	needsRegion := o.Region == "" && noBase != nil
	switch {
	case o.ClusterName == "" && needsRegion:
		return errors.New("init needs --cluster-name and --region")
	case o.ClusterName == "":
		return errors.New("init needs --cluster-name")
	case needsRegion:
		return errors.New("init needs --region, such as --region us-west-2")
	case slices.Contains(o.AlertEmails, ""):
		return errors.New("--alert-email needs an address, such as ops@example.com")
	case o.HostedZoneID != "" && o.NoRecordSet:
		return errors.New("--hosted-zone-id asks for a DNS record and --no-record-set for none; keep one")
	case o.HostedZoneID != "" && o.ExternalDNSName == "":
		return errors.New("--hosted-zone-id needs --external-dns-name, the name to put in that zone")
	}
	return nil
}

func initAlone(ctx context.Context, s *session.Session, o InitOptions) error {
	text, err := checkedStarter(s, o)
	if err != nil {
		return err
	}
	return writeConfig(ctx, s, text)
}

// checkedStarter returns the text of a whole cluster.yaml, if the flags make a valid one.
func checkedStarter(s *session.Session, o InitOptions) ([]byte, error) {
	text, err := starter.File(o.Options)
	if err != nil {
		return nil, err
	}
	checked := config.Check(folder.ConfigFile, text)
	faults, warnings := checked.Problems()
	if blamed := o.blameFlags(faults); len(blamed) > 0 {
		return nil, errors.New(strings.Join(blamed, "\n"))
	} else if err := checked.Err(); err != nil {
		return nil, err
	}
	if blamed := o.blameFlags(warnings); len(blamed) > 0 {
		s.WarnAll(blamed)
	} else {
		s.WarnAll(checked.Warnings())
	}
	if zones := regions.Zones(o.Region); len(zones) < 3 && o.AvailabilityZone == "" {
		s.Warnf("an account has two zones in %s, so losing one can stop etcd; check that yours are %s",
			o.Region, strings.Join(zones, " and "))
	}
	return text, nil
}

func writeConfig(ctx context.Context, s *session.Session, text []byte) error {
	return s.WithFolderAt(ctx, s.Dir, func(f *session.Folder) error {
		name, err := f.ConfigName()
		if err == nil {
			return fmt.Errorf("%s already exists, and init never overwrites; "+
				"edit it, or choose another folder with --dir", f.Path(name))
		}
		if errors.Is(err, folder.ErrNoConfig) {
			_, err = f.Write(folder.File{Name: folder.ConfigFile, Content: text})
		}
		return err
	})
}

// blameFlags names the flag behind each problem, since the file is not written yet.
// It leaves out problems with other settings, which only follow from a wrong flag.
func (o InitOptions) blameFlags(problems []document.Problem) (messages []string) {
	for _, problem := range problems {
		for _, given := range o.flags() {
			if given.setting == problem.Path {
				messages = append(messages, given.name+": "+problem.Message)
			}
		}
		if strings.HasPrefix(problem.Path, "alerts.emails") {
			messages = append(messages, "--alert-email: "+problem.Message)
		}
	}
	return messages
}
