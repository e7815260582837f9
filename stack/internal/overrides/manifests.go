package overrides

import (
	"fmt"
	"path"
	"strings"

	"kube-aws/core/config"
	"kube-aws/stack/internal/manifest"
)

// Manifests maps file names, which are flat and end in .yaml, to Kubernetes manifests.
func (s *Set) Manifests() map[string]manifest.File { return s.manifests }

// ReadManifest lists a manifest's objects. origin is the file as the user knows it.
func ReadManifest(origin string, content []byte) (manifest.File, error) {
	read, err := parseManifest(origin, hushHelm(string(config.Text(content))))
	if err == nil {
		read, err = fill(read, "name", missingNames)
	}
	if err == nil {
		read, err = fill(read, "namespace", missingNamespaces)
	}
	return read, err
}

func parseManifest(origin, text string) (manifest.File, error) {
	file := source{path: origin, content: []byte(text)}
	read := manifest.File{Source: origin, Objects: []manifest.Object{}, Text: text}
	documents, err := file.documents()
	for _, document := range documents {
		objects, err := manifest.Objects(document)
		if err != nil {
			return read, file.errorAt(document, "%v", err)
		}
		read.Objects = append(read.Objects, objects...)
	}
	read.Secrets = manifest.SecretValues(documents)
	return read, err
}

func (s *Set) addManifest(file source) error {
	if err := file.expect(".yaml", ".yml", ".json"); err != nil {
		return err
	}
	read, err := ReadManifest(file.path, file.content)
	if err != nil {
		return err
	}
	if len(read.Objects) == 0 {
		return file.emptied("Kubernetes object")
	}
	stem := strings.TrimSuffix(file.name, path.Ext(file.name))
	name := strings.TrimLeft(strings.ReplaceAll(stem, "/", "-")+".yaml", ".")
	if _, taken := s.manifests[name]; taken || path.Ext(name) != ".yaml" {
		return fmt.Errorf("%s: controllers keep all manifests in one folder, where this one would be %s, and that "+
			"name is taken or not usable; rename the file", file.path, name)
	}
	s.manifests[name] = read
	return nil
}
