// Package objects reads the manifests as one set of Kubernetes objects, and says how those bear on each other.
// It is pure, and knows nothing of objects that reach the cluster in another way.
package objects

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"gopkg.in/yaml.v3"

	"kube-aws/stack"
	"kube-aws/stack/plan/internal/diff"
)

const (
	systemNamespace = "kube-system"
	rbacGroup       = "rbac.authorization.k8s.io"
	admissionGroup  = "admissionregistration.k8s.io"
	storageGroup    = "storage.k8s.io"
)

// ID identifies an object. Its Manifest is empty.
type ID = diff.Object

// named returns the ID of an object of the core group.
func named(kind, namespace, name string) ID {
	if namespace == "default" {
		namespace = ""
	}
	return ID{Kind: kind, Namespace: namespace, Name: name}
}

// Object is one copy of an object in the manifests.
type Object struct {
	ID
	// File is the name of its manifest, and Source is the user's file behind that, if there is one.
	File, Source string
	// Builtin means that it has the label of kube-aws's own objects.
	Builtin bool
	// Kept means that it has left the manifests, and stays in the cluster.
	Kept bool

	metadata
	hook bool
	tree *yaml.Node
	// body is a pointer to the type that bodies has for its kind, or nil.
	body any
}

type metadata struct {
	Labels, Annotations map[string]string
	Finalizers          []string
}

// Origin returns the file in which the user finds the object.
func (o *Object) Origin() string { return origin(o.File, o.Source) }

func origin(file, source string) string { return cmp.Or(source, "rendered/"+stack.AddonsTree+file) }

// Set is the objects that one side of an update gives the cluster.
type Set struct {
	// Flawed maps each document that could not be read in full to its file.
	Flawed map[string]string

	// all has the last copy of each object, which is the one in force. overwritten has the others.
	all, overwritten []*Object
	byID             map[ID]*Object
	pods             []*pod
	podsIn           map[string][]*pod
}

func newSet() *Set { return &Set{Flawed: map[string]string{}, byID: map[ID]*Object{}} }

func (s *Set) add(o *Object) {
	switch earlier := s.byID[o.ID]; {
	case earlier == nil, earlier.hook:
	case o.hook:
		return // a chart may make an object early for its hooks, and again as an ordinary one
	default:
		s.overwritten = append(s.overwritten, earlier)
	}
	s.all, s.byID[o.ID] = append(s.all, o), o
}

// index must follow the last call of add.
func (s *Set) index() {
	s.all = slices.DeleteFunc(s.all, func(o *Object) bool { return s.byID[o.ID] != o })
	s.pods, s.podsIn = nil, map[string][]*pod{}
	for _, o := range s.all {
		if p := podOf(o); p != nil {
			s.pods, s.podsIn[o.Namespace] = append(s.pods, p), append(s.podsIn[o.Namespace], p)
		}
	}
}

// each yields the objects whose body is a T.
func each[T any](s *Set) iter.Seq2[*Object, *T] {
	return func(yield func(*Object, *T) bool) {
		for _, o := range s.all {
			if body, is := o.body.(*T); is && !yield(o, body) {
				return
			}
		}
	}
}

// find returns the body of an object, or nil if the set has no such object with a T.
func find[T any](s *Set, id ID) *T {
	if o := s.byID[id]; o != nil {
		body, _ := o.body.(*T)
		return body
	}
	return nil
}

// namespaceLabels includes the label that the API server gives every namespace.
func (s *Set) namespaceLabels(namespace string) map[string]string {
	name := cmp.Or(namespace, "default")
	labels := map[string]string{"kubernetes.io/metadata.name": name}
	if o := s.byID[named("Namespace", "", name)]; o != nil {
		maps.Copy(labels, o.Labels)
	}
	return labels
}

// Change is the two sides of an update. After also has the objects that leave the manifests and stay in the cluster.
type Change struct {
	Before, After *Set
	// Deletions has the objects of Before that the controllers delete.
	Deletions []*Object
}

// Compare completes the later set with the objects that are kept.
func Compare(before, after *Set, departures []diff.Departure) Change {
	deleted := map[ID]bool{}
	for _, d := range departures {
		id := diff.Identify(d.Was)
		deleted[id] = d.Fate == diff.Deleted
		if deleted[id] && before.byID[id] == nil {
			// Its document could not be read, and its deletion must be listed all the same.
			before.add(&Object{ID: id, File: d.File})
		}
	}
	c := Change{Before: before, After: after}
	for _, o := range before.all {
		switch {
		case deleted[o.ID]:
			c.Deletions = append(c.Deletions, o)
		case after.byID[o.ID] == nil:
			kept := *o
			kept.Kept = true
			after.add(&kept)
		}
	}
	after.index()
	return c
}

// Deleted returns the object as it was if the update deletes it, and otherwise nil.
func (c Change) Deleted(id ID) *Object {
	if c.After.byID[id] != nil {
		return nil
	}
	return c.Before.byID[id]
}

// Has reports whether the set has an object.
func (s *Set) Has(id ID) bool { return s.byID[id] != nil }
