package config

import (
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/config/internal/format"
	"kube-aws/core/internal/document"
	"kube-aws/core/internal/layers"
	"kube-aws/core/shared/words"
	"kube-aws/core/shared/yamltree"
)

// The versions of IAM's grammar. Only the current one has policy variables.
const currentPolicyVersion, firstPolicyVersion = "2012-10-17", "2008-10-17"

// includePolicyFiles moves the statements of each role's policyFiles into its Statements. A Cluster then holds no
// path, and the hash of its settings covers what the files mean.
func includePolicyFiles(c *Cluster, s *source, merged *layers.Merged) {
	eachSection(c, func(role *Role, at string) {
		var included []string
		for i := range role.PolicyFiles {
			key := document.Index(at+".policyFiles", i)
			if s.failed[key] {
				continue
			}
			path, data, err := merged.ReadNamed(s.nodes[key])
			if err != nil {
				s.errorf(key, "%v", err)
			} else if !slices.Contains(included, path) {
				included = append(included, path)
				file := newPolicyFile(c, s, key)
				role.Statements = append(role.Statements, file.statements(s.report.IncludeJSON(path, data))...)
			}
		}
		role.PolicyFiles = nil
	})
}

// policyFile reads the file that the setting at names.
type policyFile struct {
	statementCheck
	at string
}

func newPolicyFile(c *Cluster, s *source, at string) policyFile {
	spell := func(key string) string {
		fields := format.Fields(reflect.TypeFor[Statement]())
		i := slices.IndexFunc(fields, func(field format.Field) bool { return field.Key == key })
		return fields[i].Tag.Get("iam")
	}
	// A file for another partition has that fault in dozens of places, and the first says enough.
	refused := func(path, message string, args ...any) {
		s.errorf(path, message, args...)
		s.failed[at] = true
	}
	return policyFile{statementCheck{source: s, region: c.Region, spell: spell, refused: refused}, at}
}

// statements takes the file's root, which is nil if the file's fault has been reported.
func (f policyFile) statements(root *yaml.Node) (statements []Statement) {
	if root == nil {
		return nil
	}
	list := yamltree.Child(root, "Statement")
	if yamltree.IsBlank(list) || len(list.Content) == 0 {
		f.report.Error(root, f.at, `this has no statements; expected a policy, {"Version": ..., "Statement": [...]}`)
		return nil
	}
	f.checkHead(root)
	for i, node := range asList(list).Content {
		at := document.Index(f.at+".Statement", i)
		statement := f.decodeStatement(node, at)
		f.statement(at, statement)
		statements = append(statements, statement)
	}
	return statements
}

// checkHead accepts an Id, which has no meaning in a role's policy and is left out.
func (f policyFile) checkHead(root *yaml.Node) {
	known := []string{"Version", "Id", "Statement"}
	for key := range yamltree.Pairs(root) {
		if !slices.Contains(known, key.Value) {
			f.unknownElement(key, f.at, known)
		}
	}
	switch version := yamltree.Value(root, "Version"); {
	case version == currentPolicyVersion:
	case version != firstPolicyVersion && version != "":
		f.report.Error(yamltree.Child(root, "Version"), f.at+".Version",
			"IAM has no such version; write "+currentPolicyVersion)
	case hasVariable(root):
		f.report.Error(root, f.at, "IAM reads ${...} as plain text in this version of its grammar; "+
			"if these are policy variables, set Version to "+currentPolicyVersion)
	}
}

func hasVariable(node *yaml.Node) bool {
	return strings.Contains(node.Value, "${") || slices.ContainsFunc(node.Content, hasVariable)
}

func (f policyFile) decodeStatement(node *yaml.Node, at string) (statement Statement) {
	f.nodes[at] = node
	switch {
	case node.Kind != yaml.MappingNode:
		f.errorf(at, "expected a statement, found %s", document.Describe(node))
		return statement
	case yamltree.Child(node, "Principal") != nil, yamltree.Child(node, "NotPrincipal") != nil:
		f.errorf(at, "a statement with a principal belongs to a trust policy or a resource's policy; "+
			"name a file that says what the role may do")
		return statement
	}
	out := reflect.ValueOf(&statement).Elem()
	fields := format.Fields(out.Type())
	var known []string
	for _, field := range fields {
		known = append(known, field.Tag.Get("iam"))
	}
	for key, value := range yamltree.Pairs(node) {
		switch i := slices.Index(known, key.Value); {
		case i < 0:
			f.unknownElement(key, at, known)
		case fields[i].Type.Kind() == reflect.Slice:
			f.decode(asList(value), out.Field(i), fields[i].Tag, at+"."+key.Value)
		case !yamltree.IsBlank(value):
			f.decode(value, out.Field(i), fields[i].Tag, at+"."+key.Value)
		}
	}
	if statement.Effect == "" {
		f.errorf(at+".Effect", "missing; write Allow or Deny")
	}
	return statement
}

func (f policyFile) unknownElement(key *yaml.Node, at string, known []string) {
	f.report.Error(key, at, "unknown element "+document.Describe(key)+"; "+words.Choice(key.Value, known))
	f.failed[at+"."+words.Closest(key.Value, known)] = true // not also "missing"
}
