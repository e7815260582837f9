package config

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/config/internal/format"
	"kube-aws/core/config/internal/legacy"
	"kube-aws/core/internal/document"
)

// source remembers where in the file each setting stands, by a path such as
// worker.nodePools[0].count, so that later checks can point at it.
type source struct {
	report      *document.Report
	nodes, keys map[string]*yaml.Node
	// blank holds the keys that are written with no value.
	blank map[string]*yaml.Node
	// failed holds the paths that have an error. One each is enough.
	failed map[string]bool
	// unknown lists the keys that mean nothing, for Migrate.
	unknown []legacy.Change
	// byHand says that there is no file: the Cluster is only read, and draws no warnings.
	byHand bool
}

func newSource(report *document.Report) *source {
	return &source{report: report, nodes: map[string]*yaml.Node{}, keys: map[string]*yaml.Node{}, blank: map[string]*yaml.Node{}, failed: map[string]bool{}}
}

// has says whether the file sets path.
func (s *source) has(path string) bool { return s.nodes[path] != nil }

// nearest is the path of a setting that a group either has itself or takes from the top level.
func (s *source) nearest(group, key string) string {
	if own := document.Join(group, key); s.has(own) {
		return own
	}
	return key
}

// position finds path, or else the nearest setting around it.
func (s *source) position(path string) *yaml.Node {
	for {
		node, key := s.nodes[path], s.keys[path]
		if key != nil && (node == nil || node.Kind != yaml.ScalarNode) {
			return key
		}
		if node != nil || path == "" {
			return node
		}
		path = parentOf(path)
	}
}

func parentOf(path string) string { return path[:max(strings.LastIndexAny(path, ".["), 0)] }

func (s *source) errorf(path, message string, args ...any) {
	for around := path; around != ""; around = parentOf(around) {
		if s.failed[around] {
			return
		}
	}
	s.failed[path] = true
	s.report.Error(s.position(path), path, fmt.Sprintf(message, args...))
}

func (s *source) warnf(path, message string, args ...any) {
	if s.byHand {
		return
	}
	s.report.Warn(s.position(path), path, fmt.Sprintf(message, args...))
}

// ignored warns of each of the keys under path that the file sets to no effect.
func (s *source) ignored(path, why string, keys ...string) {
	if s.byHand {
		return
	}
	for _, key := range keys {
		if setting := document.Join(path, key); s.has(setting) {
			s.warnf(setting, "has no effect %s; remove it", why)
		}
	}
}

// clean applies a format that depends on where a shared type is used.
func (s *source) clean(path, name string, value *string) {
	if *value == "" {
		return
	}
	if s.byHand {
		s.validateText(path, name, *value)
		return
	}
	cleaned, err := format.Clean(name, *value)
	if err != nil {
		s.errorf(path, "%v", err)
		return
	}
	*value = cleaned
}
