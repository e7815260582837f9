package reference

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kube-aws/core/config"
	"kube-aws/core/config/internal/format"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/")

const root = "../../../.."

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func checkFresh(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if read(t, path) != want {
		t.Errorf("%s is stale; run make generate", filepath.Base(path))
	}
}

func TestSchemaIsFresh(t *testing.T) {
	schema, err := Schema()
	if err != nil {
		t.Fatal(err)
	}
	checkFresh(t, root+"/docs/cluster.schema.json", string(schema))
}

func TestPagesAreFresh(t *testing.T) {
	const notice = "<!-- Generated from core/config by \"make generate\". -->\n"
	for page, text := range map[string]string{"keys.md": Settings(), "older-keys.md": OlderSettings(),
		"versions.md": Versions()} {
		checkFresh(t, filepath.Join(root, "docs", "reference", page), notice+strings.TrimSpace(text)+"\n")
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	var visit func(of reflect.Type)
	visit = func(of reflect.Type) {
		if of.Kind() == reflect.Slice {
			of = of.Elem()
		}
		if of.Kind() != reflect.Struct {
			return
		}
		for _, field := range format.Fields(of) {
			if !strings.HasSuffix(field.Tag.Get("doc"), ".") {
				t.Errorf("%s.%s needs a doc tag of whole sentences", of.Name(), field.Name)
			}
			visit(field.Type)
		}
	}
	visit(reflect.TypeFor[config.Cluster]())
}

// withAnyPolicyFile reads a config's text, and one policy for each JSON file that it names.
func withAnyPolicyFile(text string) func(path string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		if filepath.Ext(path) == ".json" {
			return []byte(`{"Statement": {"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}}`), nil
		}
		return []byte(text), nil
	}
}

// An example is a YAML block that starts with one of cluster.yaml's keys.
func TestExamplesInTheDocsAreValid(t *testing.T) {
	pages, err := filepath.Glob(root + "/docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	readme, _ := filepath.Glob(root + "/README.md")
	block := regexp.MustCompile("(?ms)^```ya?ml\n((?:#[^\n]*\n)*(\\w+):.*?)^```")
	examples := 0
	for _, page := range append(pages, readme...) {
		for _, match := range block.FindAllStringSubmatch(read(t, page), -1) {
			if !slices.ContainsFunc(format.Fields(reflect.TypeFor[config.Cluster]()),
				func(f format.Field) bool { return f.Key == match[2] }) {
				continue
			}
			examples++
			text := match[1]
			for key, value := range map[string]string{"clusterName": "demo", "region": "us-west-2",
				"kubernetesVersion": config.DefaultKubernetesVersion} {
				if !strings.Contains("\n"+text, "\n"+key+":") {
					text += fmt.Sprintf("%s: %s\n", key, value)
				}
			}
			if _, _, err := config.LoadWith(filepath.Base(page), withAnyPolicyFile(text)); err != nil {
				t.Errorf("%v\nin:\n%s", err, match[1])
			}
		}
	}
	if examples == 0 {
		t.Error("found no example")
	}
}
