//go:build lab && linux

package lab_test

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"kube-aws/e2e/lab/internal/lab"
	"kube-aws/e2e/lab/internal/lab/parts"
)

// This file's name comes before the chart's, and no manifest defines its namespace.
const certificate = `apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: own, namespace: shop}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: shop, namespace: shop}
spec: {secretName: shop-tls, dnsNames: [shop.example.com], issuerRef: {name: own}}
`

// expandChart calls the recipes' own shell function.
func expandChart(c *lab.Cluster, arguments string) {
	c.T.Helper()
	page, err := os.ReadFile("../../docs/recipes.md")
	c.Check(err)
	function := regexp.MustCompile("(?s)```sh\n(.*?)```").FindSubmatch(page)[1]
	script := fmt.Sprintf("PATH=$PATH:%s KUBERNETES=%s\n%schart %s",
		lab.Parts().HelmDir(), parts.NewKubernetes, function, arguments)
	if output, code := c.TryWords("sh", "-c", script); code != 0 {
		c.T.Fatal(output)
	}
}

func expandCertManager(c *lab.Cluster, values string) {
	c.T.Helper()
	images := "image=" + lab.Registry + "/cert-manager,shellImage=" + lab.AppImage
	expandChart(c, "cert-manager ./chart --namespace cert-manager --set "+images+","+values)
}

// expectNotes waits until the chart's Jobs have written exactly these words to a file, and removes that file.
func expectNotes(c *lab.Cluster, file, want string) {
	c.T.Helper()
	worker, path := c.Nodes("pool")[0], "/var/log/chart/"+file
	c.Eventually(time.Minute, func() error {
		if got := strings.Join(strings.Fields(c.On(worker, "touch "+path+"; cat "+path)), " "); got != want {
			return fmt.Errorf("the Jobs noted %q, want %q", got, want)
		}
		return nil
	})
	c.On(worker, "rm "+path)
}

func expectIssuedCertificate(c *lab.Cluster) {
	c.T.Helper()
	c.Run("kubectl wait --namespace shop certificate/shop --for condition=Ready --timeout 2m")
	read := func(key string) []byte {
		data, err := base64.StdEncoding.DecodeString(
			c.Run(`kubectl get --namespace shop secret/shop-tls --output jsonpath={.data.tls\.%s}`, key))
		c.Check(err)
		return data
	}
	pair, err := tls.X509KeyPair(read("crt"), read("key"))
	c.Check(err)
	c.Check(pair.Leaf.VerifyHostname("shop.example.com"))
}

// A hook's note is its name, its own edition, and the edition that the cluster had as it ran.
func TestAChartComesUpWithTheCluster(t *testing.T) {
	long(t)
	settings := small.settings()
	settings.More["etcd"] = "etcd: {count: 1}"
	c := folder(t, settings)
	c.Check(os.CopyFS(c.Path("chart"), os.DirFS("testdata/chart")))
	c.Check(os.CopyFS(c.Path("chart/crds"), os.DirFS(lab.Parts().CertManager("crds"))))
	expandCertManager(c, "edition=one")
	c.Write("overrides/manifests/a-certificate.yaml", certificate)
	if output := c.Run("kube-aws render stack"); strings.Contains(output, "overrides/manifests") {
		t.Errorf("the render warns of the chart:\n%s", output)
	}
	c.Run("kube-aws render credentials --generate-ca")
	up(c)
	expectIssuedCertificate(c)
	expectNotes(c, "hooks", "light/one/none middle/one/none heavy/one/none after/one/one installed/one/one")
	expectNotes(c, "ordinary", "one")
	refusal, _ := c.Try(`kubectl patch --namespace shop certificate/shop --type merge --patch {"spec":{"dnsNames":[]}}`)
	expectContains(c, refusal, `admission webhook "webhook.cert-manager.io" denied`)

	expandCertManager(c, "edition=two")
	timedUpdate(c, "an upgrade of the chart")
	expectNotes(c, "hooks", "light/two/one middle/two/one heavy/two/one after/two/two upgraded/two/two")
	expectNotes(c, "ordinary", "two")

	expandCertManager(c, "edition=three,failing=after")
	c.Render()
	expectContains(c, expectRollback(c), "Job cert-manager/after")
	awaitOutput(c, "two", "get --namespace cert-manager configmap/edition --output jsonpath={.data.edition}")
	awaitSettledRecord(c)
	expectNotes(c, "hooks", "light/three/two middle/three/two heavy/three/two")

	c.Check(os.Remove(c.Path("overrides/manifests/cert-manager.yaml")))
	c.Check(os.Remove(c.Path("overrides/manifests/a-certificate.yaml")))
	timedUpdate(c, "the removal of the chart")
	awaitOutput(c, "", "get --namespace cert-manager deployments,jobs --output name")
	expectNotes(c, "hooks", "")
	expectRenderToKnowEveryKind(c)
}
