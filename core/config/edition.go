package config

import (
	"reflect"
	"strconv"

	"kube-aws/core/config/internal/format"
	"kube-aws/core/internal/layers"
)

// Edition numbers the sets of defaults that releases have had. It is the only number on which the reading of
// cluster.yaml depends. A render records its edition in the manifest, so that a later release can tell an edit
// of the file from a change of its own defaults. cluster.yaml itself has no number: the package legacy
// recognises an older key by its name.
//
// A release needs a new edition if it changes a default, or adds a key whose default is not zero. Raise CurrentEdition
// once for that release. Then put a changed default in editionDefaults, with its old and new values, and give a new key
// the tag since, with the new edition's number.
type Edition int

// CurrentEdition is the one that Load and Parse use.
const CurrentEdition Edition = 1

// editionDefaults are the defaults that differ between editions.
type editionDefaults struct {
	poolStrategy               string
	controllerSurge, poolSurge Amount
	// dropsFinalDots is about the domains in httpProxy.noProxy.
	dropsFinalDots bool
}

func (e Edition) defaults() editionDefaults {
	if e < 1 {
		return editionDefaults{poolStrategy: "Sequential", controllerSurge: 1, poolSurge: 1, dropsFinalDots: true}
	}
	return editionDefaults{poolStrategy: "Parallel", controllerSurge: Percent(100), poolSurge: Percent(20)}
}

// Load reads the file at path as the releases of this edition did: with their
// defaults, and with zero for each later key that the file leaves at its default.
// The result of an earlier edition can be compared, but not rendered.
func (e Edition) Load(path string, read func(path string) ([]byte, error)) (*Cluster, error) {
	data, err := read(path)
	if err != nil {
		return nil, err
	}
	cluster, _, err := parse(layers.Merge(path, data, read), e)
	if err == nil && e < CurrentEdition {
		e.clearLaterKeys(reflect.ValueOf(cluster).Elem())
	}
	return cluster, err
}

func (e Edition) clearLaterKeys(value reflect.Value) {
	if value.Kind() == reflect.Slice {
		for i := range value.Len() {
			e.clearLaterKeys(value.Index(i))
		}
	}
	if value.Kind() != reflect.Struct {
		return
	}
	defaults := reflect.New(value.Type()).Elem()
	applyDefaults(defaults)
	for _, field := range format.Fields(value.Type()) {
		inner, standard := value.FieldByIndex(field.Index), defaults.FieldByIndex(field.Index)
		since, _ := strconv.Atoi(field.Tag.Get("since"))
		if Edition(since) > e && reflect.DeepEqual(inner.Interface(), standard.Interface()) {
			inner.SetZero()
		}
		e.clearLaterKeys(inner)
	}
}
