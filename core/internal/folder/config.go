package folder

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"kube-aws/core/config"
	"kube-aws/core/internal/layers"
)

// ErrNoConfig means that the folder has no cluster.yaml.
var ErrNoConfig = errors.New("no " + ConfigFile)

// ConfigName is the name of the folder's config: cluster.yaml or cluster.yml.
func (f *Folder) ConfigName() (string, error) {
	const short = "cluster.yml"
	switch hasLong, hasShort := f.Has(ConfigFile), f.Has(short); {
	case hasLong && hasShort:
		return "", fmt.Errorf("both %s and %s exist; keep one", f.Path(ConfigFile), f.Path(short))
	case hasLong:
		return ConfigFile, nil
	case hasShort:
		return short, nil
	}
	return "", missingError{ErrNoConfig, f, "run `kube-aws init`, or name the cluster's folder with --dir"}
}

// Config loads the folder's config.
func (f *Folder) Config() (cluster *config.Cluster, warnings []string, err error) {
	name, err := f.ConfigName()
	if err != nil {
		return nil, nil, err
	}
	return config.LoadWith(f.Path(name), f.readConfigFile)
}

// Layers merges the folder's config with its bases, without checking the settings.
func (f *Folder) Layers() (*layers.Merged, error) {
	name, err := f.ConfigName()
	if err != nil {
		return nil, err
	}
	data, err := f.readConfigFile(f.Path(name))
	if err != nil {
		return nil, err
	}
	return layers.Merge(f.Path(name), data, f.readConfigFile), nil
}

// configSources names the config, and then the bases and policy files that were read for it.
func (f *Folder) configSources(name string) []string {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(f.configFiles)), func(path string) bool {
		return path == f.Path(name)
	})
	return append([]string{name}, others...)
}

// readConfigFile reads cluster.yaml or a file that it names only once. An editor takes
// no lock, so a second read could see other settings than the first.
func (f *Folder) readConfigFile(path string) ([]byte, error) {
	if data, ok := f.configFiles[path]; ok {
		return data, nil
	}
	data, err := layers.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if f.configFiles == nil {
		f.configFiles = map[string][]byte{}
	}
	f.configFiles[path] = data
	return data, nil
}
