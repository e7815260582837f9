// Package manual_test checks the manual's links, and writes the reference pages that come from comments in the source.
package manual_test

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

//go:generate go test -run Fresh -update

var update = flag.Bool("update", false, "rewrite the generated pages")

const repository = "../../.."

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func checkFresh(t *testing.T, page, text string) {
	t.Helper()
	path := filepath.Join(repository, "docs", "reference", page)
	text = "<!-- Generated from comments in the source by \"make generate\". -->\n" + text
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if read(t, path) != text {
		t.Errorf("%s is out of date; run `make generate`", page)
	}
}

// constant is a constant whose value is a string literal.
type constant struct{ name, kind, value, comment string }

// source holds a package's declarations.
type source struct {
	structs   map[string]*ast.StructType
	constants []constant
}

func parsePackage(t *testing.T, dir string) source {
	t.Helper()
	found := source{structs: map[string]*ast.StructType{}}
	paths, _ := filepath.Glob(filepath.Join(repository, dir, "*.go"))
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if general, ok := declaration.(*ast.GenDecl); ok {
				for _, spec := range general.Specs {
					found.add(spec)
				}
			}
		}
	}
	return found
}

func (s *source) add(spec ast.Spec) {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		if fields, ok := spec.Type.(*ast.StructType); ok {
			s.structs[spec.Name.Name] = fields
		}
	case *ast.ValueSpec:
		if len(spec.Values) != 1 {
			return
		}
		if literal, ok := spec.Values[0].(*ast.BasicLit); ok && literal.Kind == token.STRING {
			c := constant{name: spec.Names[0].Name, comment: oneLine(spec.Doc)}
			c.value, _ = strconv.Unquote(literal.Value)
			if kind, ok := spec.Type.(*ast.Ident); ok {
				c.kind = kind.Name
			}
			s.constants = append(s.constants, c)
		}
	}
}

func oneLine(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}
