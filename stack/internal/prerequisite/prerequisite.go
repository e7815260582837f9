// Package prerequisite finds what keeps the user's manifests from being applied to a new cluster. It is pure.
//
// What no cluster could accept is an error. What the manifests merely lack is a warning, since a running cluster may
// have got it by hand or from an operator.
package prerequisite

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/config"
	"kube-aws/stack/internal/kinds"
	"kube-aws/stack/internal/manifest"
)

// object is an object of the user's, with the file that holds it.
type object struct {
	manifest.Object

	source string
}

func (o object) String() string {
	return o.Kind + " " + strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
}

type checker struct {
	cluster *config.Cluster
	// all includes the built-in add-ons' objects.
	all     []manifest.Object
	defined kinds.Defined

	warnings []string
	errs     []error
}

// Check returns the warnings, or every error at once. The asset must come from the manifests, and not from Decode.
func Check(c *config.Cluster, asset manifest.Asset) ([]string, error) {
	all, own := objectsOf(asset)
	check := &checker{cluster: c, all: all, defined: kinds.In(all)}
	type use struct{ source, apiVersion, kind string }
	seen := map[use]bool{}
	for _, o := range own {
		if u := (use{o.source, o.APIVersion, o.Kind}); !seen[u] {
			seen[u] = true
			check.api(o)
		}
		check.names(o)
		check.texts(o)
		check.servers(o)
		check.subjects(o)
	}
	return check.warnings, errors.Join(check.errs...)
}

func objectsOf(asset manifest.Asset) (all []manifest.Object, own []object) {
	for _, file := range asset.Files {
		all = append(all, file.Objects...)
		for _, o := range file.Objects {
			if file.Source != "" {
				own = append(own, object{o, file.Source})
			}
		}
	}
	return all, own
}

func (c *checker) refuse(o object, at *yaml.Node, format string, args ...any) {
	c.errs = append(c.errs, fmt.Errorf("%s:%d:%d: %s", o.source, at.Line, at.Column, fmt.Sprintf(format, args...)))
}

func (c *checker) warn(o object, format string, args ...any) {
	if warning := o.source + ": " + fmt.Sprintf(format, args...); !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}

// find returns the copy of an object that is in force, which is the last.
func (c *checker) find(kind, namespace, name string) (manifest.Object, bool) {
	for _, o := range slices.Backward(c.all) {
		if o.Kind == kind && o.Name == name && namespaceOf(o) == namespace && kinds.IsBuiltinGroup(o.Group()) {
			return o, true
		}
	}
	return manifest.Object{}, false
}
