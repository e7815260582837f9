package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/internal/document"
	"kube-aws/core/internal/layers"
	"kube-aws/core/shared/yamltree"
)

// Load reads the file at path as Parse does, over the bases that it extends.
func Load(path string) (cluster *Cluster, warnings []string, err error) {
	return LoadWith(path, layers.ReadFile)
}

// LoadWith is like Load, but gets the file, its bases and its policy files from read.
func LoadWith(path string, read func(path string) ([]byte, error)) (cluster *Cluster, warnings []string, err error) {
	data, err := read(path)
	if err != nil {
		return nil, nil, err
	}
	return parse(layers.Merge(path, data, read), CurrentEdition)
}

// Parse reads a cluster.yaml written for any release of kube-aws. The error lists every fault, one a
// line, each starting with name and a position. Parse opens no file, so a
// cluster.yaml that extends a base or names a policy file needs Load or LoadWith.
func Parse(name string, data []byte) (cluster *Cluster, warnings []string, err error) {
	return parse(layers.Merge(name, data, noFiles), CurrentEdition)
}

// Check is Parse for a caller that needs to know which setting each problem is about.
func Check(name string, data []byte) *document.Report {
	merged := layers.Merge(name, data, noFiles)
	if merged.Root != nil {
		build(merged, CurrentEdition)
	}
	return merged.Report
}

// WarningsOfValues returns, sorted, the warnings about the values that are written. They name no file or line, and
// leave out older and missing keys, so that a comment or a migration changes none of them.
func WarningsOfValues(merged *layers.Merged) []string {
	s := newSource(merged.Report, CurrentEdition)
	if merged.Root != nil {
		s.build(merged)
	}
	return slices.Compact(slices.Sorted(slices.Values(s.ofValues)))
}

func noFiles(string) ([]byte, error) {
	return nil, errors.New("this program reads cluster.yaml alone; it has to use config.Load to read another file")
}

func parse(merged *layers.Merged, edition Edition) (cluster *Cluster, warnings []string, err error) {
	report := merged.Report
	if merged.Root != nil {
		cluster = build(merged, edition)
	}
	if err := report.Err(); err != nil {
		return nil, report.Warnings(), err
	}
	return cluster, report.Warnings(), nil
}

// build decodes, completes and checks. Lists keep the file's order until the
// end, so that messages can point into them.
func build(merged *layers.Merged, edition Edition) *Cluster {
	return newSource(merged.Report, edition).build(merged)
}

func (s *source) build(merged *layers.Merged) *Cluster {
	if !fitsInAStack(merged.Root, s.report) {
		return nil
	}
	c := s.decodeCluster(merged.Root)
	if s.report.Full() {
		return nil
	}
	completeSections(c, s)
	checkSections(c, s)
	includePolicyFiles(c, s, merged)
	slices.SortFunc(c.Subnets, func(a, b Subnet) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(c.APIEndpoints, func(a, b APIEndpoint) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(c.Worker.NodePools, func(a, b NodePool) int { return strings.Compare(a.Name, b.Name) })
	return c
}

// More than maxEntries subnets, pools or endpoints cannot fit in a stack. Rendering counts the resources exactly.
const (
	maxEntries     = 250
	tooManyEntries = "%d entries need more than the 500 resources that a CloudFormation stack holds; " +
		"use fewer, or split the cluster"
)

// fitsInAStack refuses lists that are too long, before any work is spent on them.
func fitsInAStack(root *yaml.Node, report *document.Report) bool {
	for _, path := range document.NamedLists {
		list := yamltree.Get(root, path)
		if entries := len(yamltree.Items(list)); entries > maxEntries {
			report.Error(list, path, fmt.Sprintf(tooManyEntries, entries))
			return false
		}
	}
	return true
}
