package workflow

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"strings"
	"time"

	"kube-aws/core/config"
	"kube-aws/core/internal/folder"
	"kube-aws/credentials"
)

// loadCredentials reads the folder's bundle without verifying it.
func loadCredentials(f *folder.Folder) (*credentials.Bundle, error) {
	files, err := f.Credentials()
	if err != nil {
		return nil, err
	}
	return loadBundle(f, files)
}

// LoadCertificates reads the bundle's public half, which is quicker and is all that a report needs.
func LoadCertificates(f *folder.Folder) (*credentials.Bundle, error) {
	files, err := f.CredentialsExcept(credentials.Secret)
	if err != nil {
		return nil, err
	}
	return loadBundle(f, files)
}

// loadBundle does not advise a new CA for a vendored folder, whose cluster has one elsewhere.
func loadBundle(f *folder.Folder, files credentials.Files) (*credentials.Bundle, error) {
	bundle, err := credentials.Load(files)
	if errors.Is(err, credentials.ErrNoBundle) && f.Vendored() {
		return nil, errors.New("this is a vendored folder, with no credentials/; run this in the cluster's own folder")
	}
	return bundle, err
}

// VerifiedCredentials loads and verifies the bundle, and warns of what expires soon.
func (s *Session) VerifiedCredentials(f *folder.Folder, names credentials.Names) (*credentials.Bundle, error) {
	bundle, err := loadCredentials(f)
	if err != nil {
		return nil, err
	}
	if err := bundle.Verify(names, time.Now()); err != nil {
		return nil, err
	}
	s.WarnOfExpiry(bundle)
	return bundle, nil
}

// WarnOfExpiry warns of the certificates that expire soon.
func (s *Session) WarnOfExpiry(bundle *credentials.Bundle) {
	s.warnAll(credentials.ExpiryWarnings(bundle.Certificates(), time.Now()))
}

// RenderCredentials makes, completes, renews or rotates the folder's credentials.
func (s *Session) RenderCredentials(ctx context.Context, options credentials.Options) (*credentials.Result, error) {
	f, cluster, err := s.openToRender(ctx, true)
	if err != nil {
		return nil, Explain(err)
	}
	defer f.Close()
	return s.writeCredentials(f, cluster, options)
}

func (s *Session) writeCredentials(f *folder.Folder, cluster *config.Cluster, options credentials.Options) (*credentials.Result, error) {
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	existing, err := f.Credentials()
	if err != nil {
		return nil, err
	}
	result, err := credentials.Render(cluster, existing, options)
	if err != nil {
		return nil, err
	}
	var files []folder.File
	if result.Bundle != nil {
		if files, err = kubeconfigFiles(f, cluster, result.Bundle); err != nil {
			return nil, err
		}
	}
	for name, content := range result.Write {
		file := folder.File{Name: credentials.Dir + "/" + name, Content: content}
		if credentials.Secret(name) {
			file.Mode = 0o600
		}
		files = append(files, file)
	}
	for _, name := range result.Remove {
		files = append(files, folder.File{Name: credentials.Dir + "/" + name, Remove: true})
	}
	if result.Created {
		files = append(files, identity{cluster.ClusterName, cluster.Region}.asOwner())
	}
	changed, err := f.Write(files...)
	if err != nil {
		return nil, err
	}
	s.warnAll(result.Warnings)
	if result.Bundle != nil {
		s.WarnOfExpiry(result.Bundle)
	}
	s.reportCredentials(result, changed)
	return result, nil
}

// kubeconfigFiles returns the kubeconfig, if it has to change, and the rule that hides it from git.
func kubeconfigFiles(f *folder.Folder, cluster *config.Cluster, bundle *credentials.Bundle) ([]folder.File, error) {
	const ignoreFile = ".gitignore"
	old := map[string][]byte{}
	for _, name := range []string{credentials.KubeconfigFile, ignoreFile} {
		var err error
		if old[name], err = f.ReadFile(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	kubeconfig, err := bundle.Kubeconfig(cluster, old[credentials.KubeconfigFile])
	if err != nil || len(kubeconfig) == 0 {
		return nil, err
	}
	var files []folder.File
	if rules := credentials.IgnoreKubeconfig(old[ignoreFile]); !bytes.Equal(rules, old[ignoreFile]) {
		files = append(files, folder.File{Name: ignoreFile, Content: rules})
	}
	if !bytes.Equal(kubeconfig, old[credentials.KubeconfigFile]) {
		files = append(files, folder.File{Name: credentials.KubeconfigFile, Content: kubeconfig, Mode: 0o600})
	}
	return files, nil
}

func (s *Session) reportCredentials(result *credentials.Result, changed []string) {
	var names []string
	for _, name := range changed {
		if !strings.HasPrefix(name, credentials.Dir+"/backup/") && name != ownerFile {
			names = append(names, name)
		}
	}
	switch {
	case len(names) > 4:
		s.notef("Wrote %s/ (%d files changed).", credentials.Dir, len(names))
	case len(names) > 0:
		s.notef("Wrote %s.", strings.Join(names, ", "))
	case len(result.Requests) == 0:
		s.notef("%s/ is unchanged.", credentials.Dir)
	}
	if result.Created {
		s.notef("Git ignores the keys and the kubeconfig. Keep a safe copy of %s/: a running cluster cannot be given new credentials without it.", credentials.Dir)
	}
	if result.Backup != "" {
		s.notef("The old files are in %s", result.Backup)
	}
	if len(result.Requests) > 0 {
		s.notef("Have your CA sign these requests. REQUESTS.md in the same folder says what to ask for and where to save each certificate:\n  %s", strings.Join(result.Requests, "\n  "))
		s.notef("Then run `kube-aws render credentials` again.")
	}
	if len(result.Roles) > 0 {
		s.notef("Next: `kube-aws update credentials`, which replaces the nodes of: %s.", strings.Join(result.Roles, ", "))
	}
	if result.Bundle != nil {
		for _, step := range result.Bundle.NextSteps() {
			s.Note(step)
		}
	}
}
