package overrides

import (
	"fmt"
	"path"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/stack/internal/yamltree"
)

// Manifests maps file names, which are flat and end in .yaml, to Kubernetes manifests.
func (s *Set) Manifests() map[string][]byte { return s.manifests }

func (s *Set) addManifest(file source) error {
	if err := file.expect(".yaml", ".yml", ".json"); err != nil {
		return err
	}
	documents, err := file.documents()
	if err != nil {
		return err
	}
	if len(documents) == 0 {
		return fmt.Errorf("%s: the file holds no Kubernetes object; add one, or remove the file", file.path)
	}
	for _, document := range documents {
		if document.Kind != yaml.MappingNode || yamltree.Child(document, "apiVersion") == nil || yamltree.Child(document, "kind") == nil {
			return file.errorAt(document, "a Kubernetes object needs apiVersion and kind")
		}
	}
	name := strings.TrimLeft(strings.ReplaceAll(strings.TrimSuffix(file.name, path.Ext(file.name)), "/", "-")+".yaml", ".")
	if _, taken := s.manifests[name]; taken || path.Ext(name) != ".yaml" {
		return fmt.Errorf("%s: controllers keep all manifests in one folder, where this one would be %s, and that name is taken or not usable; rename the file", file.path, name)
	}
	s.manifests[name] = file.content
	return nil
}
