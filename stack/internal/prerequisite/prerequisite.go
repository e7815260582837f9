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
	// siblings are all the objects of that file.
	siblings []manifest.Object
}

func (o object) String() string {
	return o.Kind + " " + strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
}

type checker struct {
	cluster *config.Cluster
	// all includes the built-in add-ons' objects.
	all     []manifest.Object
	defined kinds.Defined

	seen     map[[2]string]bool
	warnings []string
	errs     []error
}

// Check returns the warnings, or every error at once. The asset must come from the manifests, and not from Decode.
func Check(c *config.Cluster, asset manifest.Asset) ([]string, error) {
	all, own := objectsOf(asset)
	check := &checker{cluster: c, all: all, defined: kinds.In(all), seen: map[[2]string]bool{}}
	for _, o := range own {
		if check.isFirst(o.source, o.APIVersion+" "+o.Kind) {
			check.api(o)
		}
		check.names(o)
		check.texts(o)
		check.servers(o)
		check.subjects(o)
		check.hook(o)
	}
	for _, file := range asset.Files {
		check.events(file)
	}
	return check.warnings, errors.Join(check.errs...)
}

// objectsOf leaves out the hooks that are never applied.
func objectsOf(asset manifest.Asset) (all []manifest.Object, own []object) {
	for _, file := range asset.Files {
		applied := slices.DeleteFunc(slices.Clone(file.Objects), manifest.Object.NeverRuns)
		all = append(all, applied...)
		for _, o := range applied {
			if file.Source != "" {
				own = append(own, object{o, file.Source, applied})
			}
		}
	}
	return all, own
}

func (c *checker) refuse(o object, at *yaml.Node, format string, args ...any) {
	if problem := fmt.Sprintf(format, args...); c.isFirst(o.source, problem) {
		c.errs = append(c.errs, fmt.Errorf("%s:%d:%d: %s", o.source, at.Line, at.Column, problem))
	}
}

func (c *checker) warn(o object, format string, args ...any) {
	if problem := fmt.Sprintf(format, args...); c.isFirst(o.source, problem) {
		c.warnings = append(c.warnings, o.source+": "+problem)
	}
}

// isFirst reports whether a file has not had that topic yet.
func (c *checker) isFirst(source, topic string) bool {
	key := [2]string{source, topic}
	first := !c.seen[key]
	c.seen[key] = true
	return first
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
