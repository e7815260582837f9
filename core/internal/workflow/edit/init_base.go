package edit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kube-aws/core/config"
	"kube-aws/core/internal/folder"
	"kube-aws/core/internal/layers"
	"kube-aws/core/internal/starter"
	"kube-aws/core/internal/workflow/session"
	"kube-aws/core/shared/yamltree"
)

// initOnBase writes a cluster.yaml that extends a base, and that base if it does not exist.
func initOnBase(ctx context.Context, s *session.Session, o InitOptions) error {
	if o.ExternalDNSName != "" {
		return errors.New("a base is for several clusters, which cannot share --external-dns-name; " +
			"leave it out, and set apiEndpoints[0].dnsName in each cluster.yaml")
	}
	// Like extends, the path starts from the real folder and not from a link to it.
	reference, err := filepath.Rel(folder.RealPath(s.Dir), folder.RealPath(o.Base))
	isYAML := slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(o.Base))
	if err != nil || !isYAML || reference == folder.ConfigFile {
		return fmt.Errorf("--base %q: name a YAML file of its own for the shared settings, such as base.yaml", o.Base)
	}
	text := starter.OnBase(o.ClusterName, filepath.ToSlash(reference))
	if _, err := os.Stat(o.Base); errors.Is(err, fs.ErrNotExist) {
		return writeWithNewBase(ctx, s, o, text)
	}
	if err := checkBase(o); err != nil {
		return err
	}
	return writeConfig(ctx, s, text)
}

// checkBase fails unless an existing base makes a valid cluster, and has whatever the flags ask for.
func checkBase(o InitOptions) error {
	const path = "the new cluster.yaml" // as if in the current folder, from which the base's path starts
	read := layers.Substitute(path, starter.OnBase(o.ClusterName, filepath.ToSlash(o.Base)))
	cluster, _, err := config.LoadWith(path, read)
	if err != nil {
		return fmt.Errorf("nothing was written, because %s and this name do not make a valid cluster:\n%w", o.Base, err)
	}
	merged, err := layers.Load(o.Base)
	if err != nil {
		return err
	}
	for _, given := range o.flags() {
		shared := given.value != "" && given.setting != "clusterName"
		inBase := yamltree.Value(merged.Root, given.setting)
		if given.setting == networkSetting {
			inBase = cluster.Kubernetes.Networking.Plugin // it has a default
		}
		if shared && inBase != given.value {
			return notInBase(given, o.Base)
		}
	}
	for _, email := range o.AlertEmails {
		matches := func(told string) bool { return strings.EqualFold(told, email) }
		if !slices.ContainsFunc(cluster.Alerts.Emails, matches) {
			return notInBase(initFlag{name: "--alert-email", setting: "alerts.emails"}, o.Base)
		}
	}
	return nil
}

func notInBase(given initFlag, base string) error {
	return fmt.Errorf("%s: %s exists and does not say that, and init never edits it; "+
		"leave the flag out, and set %s in the new cluster.yaml", given.name, base, given.setting)
}

// writeWithNewBase writes cluster.yaml and then its base, and removes cluster.yaml again if that fails.
func writeWithNewBase(ctx context.Context, s *session.Session, o InitOptions, text []byte) error {
	if _, err := checkedStarter(s, o); err != nil {
		return err
	}
	o.ClusterName = ""
	shared, err := starter.File(o.Options)
	if err != nil {
		return err
	}
	if err := writeConfig(ctx, s, text); err != nil {
		return err
	}
	err = s.WithFolderAt(ctx, filepath.Dir(o.Base), func(f *session.Folder) error {
		_, err := f.Write(folder.File{Name: filepath.Base(o.Base), Content: shared})
		return err
	})
	if err != nil {
		return errors.Join(err, os.Remove(filepath.Join(s.Dir, folder.ConfigFile)))
	}
	s.Notef("Wrote %s, for the settings that the clusters share.", o.Base)
	return nil
}
