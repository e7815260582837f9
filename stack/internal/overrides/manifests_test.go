package overrides

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// listed reads a manifest, and then what would be applied of it. It returns that text and its objects.
func listed(t *testing.T, text string) (applied, objects string) {
	t.Helper()
	read, err := ReadManifest("a.yaml", []byte(text))
	if err == nil {
		read, err = parseManifest("a.yaml", read.Text)
	}
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	var names []string
	for _, o := range read.Objects {
		names = append(names, fmt.Sprintf("%s %s/%s", o.Kind, o.Namespace, o.Name))
	}
	return read.Text, strings.Join(names, ", ")
}

func TestHelmsMessagesBecomeComments(t *testing.T) {
	const (
		pulled = "Pulled: registry.example.com/charts/shop:1.0.0\nDigest: sha256:0123\n"
		update = "Hang tight while we grab the latest from your chart repositories...\n" +
			"...Successfully got an update from the \"a\" chart repository\nUpdate Complete. ⎈Happy Helming!⎈\n" +
			"Saving 1 charts\nDownloading db from repo oci://registry.example.com/charts\n" + pulled +
			"Deleting outdated charts\n"
		chart = "---\n# Source: shop/templates/a.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n" +
			"data:\n  a: |\n    Pulled: pork\n"
	)
	for _, messages := range []string{pulled, update} {
		comments := regexp.MustCompile(`(?m)^.`).ReplaceAllString(messages, "# $0")
		// The second chart's messages follow the first one's last object.
		if applied, _ := listed(t, messages+chart+messages+chart); applied != comments+chart+comments+chart {
			t.Errorf("got:\n%s", applied)
		}
	}
	if _, objects := listed(t, strings.ReplaceAll(pulled+chart, "\n", "\r\n")); objects != "ConfigMap /a" {
		t.Errorf("with CRLF, got %s", objects)
	}
}

func TestListsAreReadAsKubectlReadsThem(t *testing.T) {
	for text, want := range map[string]string{
		"{apiVersion: v1, kind: List, metadata: {name: a}, items: null}":                              "",
		"{apiVersion: v1, kind: SecretList, items: [{metadata: {name: a}}]}":                          "Secret /a",
		"{apiVersion: v1, kind: PodList, metadata: {name: all}, items: [{metadata: {name: a}}]}":      "Pod /a",
		"{apiVersion: example.com/v1, kind: AllowList, metadata: {name: a}, spec: {items: [a]}}":      "AllowList /a",
		"{apiVersion: v1, kind: Pod, metadata: {<<: {name: merged, namespace: b}, name: a, name: c}}": "Pod b/c",
	} {
		if _, objects := listed(t, text); objects != want {
			t.Errorf("%s has %q, want %q", text, objects, want)
		}
	}
}

func TestACommentNamesTheNamespaceOfObjectsThatNameNone(t *testing.T) {
	const objects = `---
apiVersion: v1
kind: ConfigMap
data: {a: "é` + "\u2028" + `"}
metadata:
    # a comment
    name: block
---
apiVersion: v1
kind: Secret
metadata:
  name: blank
  namespace: ""
---
{apiVersion: v1, kind: List, items: [{é: é, apiVersion: v1, kind: Pod, metadata: &shared {name: a}},
  {apiVersion: v1, kind: Service, metadata: {name: b}}, {apiVersion: v1, kind: Secret, metadata: *shared}]}
---
{apiVersion: v1, kind: Service, metadata: {name: own, namespace: default}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: wide}}
`
	const want = "ConfigMap shop/block, Secret shop/blank, Pod shop/a, Service shop/b, Secret shop/a, " +
		"Service default/own, StorageClass /wide"
	for _, end := range []string{"\n", "\r\n"} {
		text := strings.ReplaceAll("# The shop.\n\n# kube-aws/namespace: shop\n"+objects, "\n", end)
		if _, got := listed(t, text); got != want {
			t.Errorf("got %s", got)
		}
	}
	const pod = "---\n{apiVersion: v1, kind: Pod, metadata: {name: a}}\n"
	several := pod + "# kube-aws/namespace: b\n" + pod + "#kube-aws/namespace: 'c'\n" + pod
	if _, got := listed(t, several); got != "Pod /a, Pod b/a, Pod c/a" {
		t.Errorf("with several comments, got %s", got)
	}
}

func TestHooksWithGenerateNameGetNamesThatLast(t *testing.T) {
	const hook = "---\napiVersion: batch/v1\nkind: Job\nmetadata:\n  generateName: migrate-\n" +
		"  annotations: {helm.sh/hook: pre-install}\n"
	_, objects := listed(t, hook+hook)
	names := regexp.MustCompile(`^Job /migrate-(\w{5}), Job /migrate-(\w{5})$`).FindStringSubmatch(objects)
	if _, again := listed(t, hook+"spec: {}\n"+hook); names == nil || names[1] == names[2] || again != objects {
		t.Errorf("got %s, and then %s", objects, again)
	}
}
