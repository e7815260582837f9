//go:build lab && linux

package lab_test

import (
	"fmt"
	"os"
	"strings"

	"kube-aws/e2e/lab/internal/lab"
)

// expectRenderToKnowEveryKind compares the render's table with the API server's discovery. It puts an object of each
// kind into a namespace of its own, which the render must make only if that kind has namespaces.
func expectRenderToKnowEveryKind(c *lab.Cluster) {
	c.T.Helper()
	const file = "overrides/manifests/kinds.yaml"
	var manifest strings.Builder
	isNamespaced := map[string]bool{}
	for line := range strings.Lines(c.Run("kubectl api-resources --no-headers")) {
		columns := strings.Fields(line)
		apiVersion, namespaced, kind := columns[len(columns)-3], columns[len(columns)-2], columns[len(columns)-1]
		if strings.Contains(apiVersion, "cert-manager") {
			continue
		}
		namespace := strings.ToLower(kind)
		isNamespaced[namespace] = namespaced == "true"
		fmt.Fprintf(&manifest, "---\n{apiVersion: %s, kind: %s, metadata: {name: a, namespace: %s}}\n",
			apiVersion, kind, namespace)
	}
	c.Write(file, manifest.String())
	c.Render()
	made := c.Read("rendered/addons/00-missing-namespaces.yaml")
	for namespace, want := range isNamespaced {
		if strings.Contains(made, `"`+namespace+`"`) != want {
			c.T.Errorf("the render has the wrong scope for the kind %s", namespace)
		}
	}
	c.Check(os.Remove(c.Path(file)))
}
