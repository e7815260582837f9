//go:build e2e

package external_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kube-aws/stack"
)

// The recipes' own shell function takes a chart through its life.
func TestAChartAsTheRecipesSay(t *testing.T) {
	t.Parallel()
	s, account := onStandIn(t)
	page, err := os.ReadFile(filepath.Join(repository, "docs/recipes.md"))
	s.check(err)
	s.env = append(s.env, "KUBERNETES=v1.37.2", "CHART="+filepath.Join(repository, "e2e/external/testdata/chart"))
	chart := string(regexp.MustCompile("(?s)```sh\n(.*?)```").FindSubmatch(page)[1]) +
		`chart reports "$CHART" --namespace shop`

	s.initCluster("--availability-zone us-west-2a --ami-id ami-0123456789abcdef0")
	s.edit("\nclusterName:", "\n"+chartRole+"clusterName:")
	s.run(chart + "; kube-aws render stack; kube-aws up --yes")
	if manifest := s.read("rendered/addons/zz-custom/reports.yaml"); !strings.Contains(manifest, "{{ .Date }}") ||
		!strings.Contains(manifest, "helm.sh/hook") {
		t.Errorf("the manifest lacks the CRD's text or the test's hook:\n%s", manifest)
	}
	if strings.Contains(s.read("rendered/"+stack.AddonsFile), `"name":"hook"`) {
		t.Error("the test's hook is among the objects to apply")
	}
	s.run("kube-aws export artifacts", "image - registry.example.com/reports:1.0.0 ")
	expectChartsPodsToGetTheirRole(s, account)

	s.exits(1, chart+" --values missing.yaml")
	s.run("kube-aws render stack --check")

	s.run(chart+" --set schedule=weekly; kube-aws render stack; kube-aws update stack --yes",
		"Report shop/daily", "Updated demo")
	s.run("rm overrides/manifests/reports.yaml; kube-aws render stack; kube-aws update stack --yes",
		"ServiceAccount shop/reports",
		"no manifest has CustomResourceDefinition reports.example.com and Namespace shop")
	if rolled := account.Rolled("demo"); rolled != nil {
		t.Errorf("rolled %v", rolled)
	}
}
