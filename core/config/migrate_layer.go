package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/config/internal/legacy"
	"kube-aws/core/internal/document"
	"kube-aws/core/internal/layers"
)

// MigrateLayer is Migrate for the cluster.yaml at path, which may extend bases. It returns the
// new text of layer, which is that file or one of its bases, and changes nothing on disk.
// Decisions name the other bases that have older settings.
func MigrateLayer(path, layer string) (Migration, error) {
	before, err := layers.Load(path)
	if err != nil {
		return Migration{}, err
	}
	data, err := layers.ReadFile(layer)
	own := layers.Same(path, layer)
	switch {
	case err != nil:
		return Migration{}, err
	case before.Root == nil:
		return Migration{}, before.Report.Err()
	case !own && !slices.ContainsFunc(before.Bases, func(base string) bool { return layers.Same(base, layer) }):
		return Migration{}, fmt.Errorf("%s does not extend %s", path, layer)
	case len(before.Bases) == 0:
		return Migrate(path, data)
	}
	migration, err := translatePart(layer, data)
	if err != nil {
		return Migration{}, err
	}
	if migration.File != nil && !keepsMeaning(path, before, layers.Substitute(layer, migration.File)) {
		settings := strings.Join(slices.Concat(migration.Changes, migration.Decisions), "\n  ")
		return Migration{}, fmt.Errorf("%s has older settings that interact with those of another file, "+
			"so rewriting it alone would change the cluster; migrate the other file first, "+
			"or edit these as docs/reference/older-keys.md says:\n  %s", layer, settings)
	}
	migration.Decisions = append(migration.Decisions, otherOlderBases(before.Bases, layer)...)
	if !own {
		return migration, nil // the subnets that suit this cluster need not suit the others
	}
	return migration.withChoices(path, data)
}

// otherOlderBases returns a note for each base, except layer, that has older settings.
func otherOlderBases(bases []string, layer string) []string {
	var notes []string
	for _, base := range bases {
		text, err := layers.ReadFile(base)
		if err != nil || layers.Same(base, layer) {
			continue
		}
		if other, _ := translatePart(base, text); other.File != nil {
			notes = append(notes, fmt.Sprintf(
				"%s has older settings, and was left as it is; `kube-aws migrate --base %[1]s` rewrites it", base))
		}
	}
	return notes
}

func translatePart(name string, data []byte) (Migration, error) {
	if document.IsEmpty(data) {
		return Migration{}, nil
	}
	return translate(name, data, func(root *yaml.Node) []legacy.Change {
		return legacy.MigratePart(root, currentVersions())
	})
}

// keepsMeaning reports whether the cluster is the same after a rewrite. A cluster that
// did not load is meant to change, but must keep its pools, subnets and endpoints.
func keepsMeaning(path string, before *layers.Merged, read func(path string) ([]byte, error)) bool {
	data, err := read(path)
	after := layers.Merge(path, data, read)
	if err != nil || after.Root == nil {
		return false
	}
	was, is := build(before, CurrentEdition), build(after, CurrentEdition)
	if before.Report.Err() == nil || was == nil || is == nil {
		return reflect.DeepEqual(was, is)
	}
	samePool := func(a, b NodePool) bool { return a.Name == b.Name }
	return slices.EqualFunc(was.Worker.NodePools, is.Worker.NodePools, samePool) &&
		slices.EqualFunc(was.Subnets, is.Subnets, func(a, b Subnet) bool { return a.Name == b.Name }) &&
		slices.EqualFunc(was.APIEndpoints, is.APIEndpoints, func(a, b APIEndpoint) bool { return a.Name == b.Name })
}
