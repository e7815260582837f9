//go:build lab && linux

package lab_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"kube-aws/e2e/internal/standin"
	"kube-aws/e2e/lab/internal/lab"
)

const podRoleSettings = `accountId: "` + standin.Account + `"
kubernetes:
  podRoles:
    - namespace: default
      serviceAccount: reports
      role: {name: reports, statements: [{actions: ["s3:GetObject"], resources: ["arn:aws:s3:::shop/reports/*"]}]}
    - {namespace: "def*", serviceAccount: preview, role: {name: preview, policyFiles: [preview.json]}}
    - {namespace: "d*", serviceAccount: preview, roleArn: "` + rolePrefix + `less-specific"}
    - {namespace: "default-*", serviceAccount: other, role: {name: other}}
`

const previewPolicy = `{"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Action": "s3:GetObject",
  "NotResource": "arn:aws:s3:::shop/salaries", "Condition": {"Null": {"aws:PrincipalTag/banned": true}}}}`

// reader is a pod that prints an object of the bucket shop, from an init container and from its main one.
func reader(name, account, key, moreEnv, moreContainer, moreSpec string) string {
	// The SDK's own client for assuming a role ignores AWS_ENDPOINT_URL.
	container := fmt.Sprintf(`image: %q, args: [shop, %s], env: [{name: AWS_ENDPOINT_URL_STS, value: %q}, `+
		`{name: AWS_EC2_METADATA_DISABLED, value: "true"}, %s], %s`,
		lab.Registry+"/s3cat:lab", key, os.Getenv("AWS_ENDPOINT_URL"), moreEnv, moreContainer)
	return fmt.Sprintf(`---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: %[2]s, namespace: default}}
---
{apiVersion: v1, kind: Pod, metadata: {name: %[1]s, namespace: default},
  spec: {serviceAccountName: %[2]s, restartPolicy: Never,
  initContainers: [{name: first, %[3]s}], containers: [{name: main, %[3]s}], %[4]s}}
`, name, account, container, moreSpec)
}

// expectEnd waits for a pod's phase, and for a container's output.
func expectEnd(c *lab.Cluster, pod, phase, want string) {
	c.T.Helper()
	container := map[string]string{"Succeeded": "main", "Failed": "first"}[phase]
	c.Eventually(2*time.Minute, func() error {
		now, _ := c.Try("kubectl get pod %s --output jsonpath={.status.phase}", pod)
		if output, _ := c.Try("kubectl logs %s --container %s", pod, container); now != phase ||
			!strings.Contains(output, want) {
			first, _ := c.Try("kubectl logs %s --container first", pod)
			return fmt.Errorf("pod %s is %s, and said %q and %q; want %s and %q", pod, now, first, output, phase, want)
		}
		return nil
	})
}

func TestPodRoles(t *testing.T) {
	long(t)
	settings := small.settings()
	settings.More["etcd"], settings.More["roles"] = "etcd: {count: 1}", podRoleSettings
	c := folder(t, settings)
	c.Write("preview.json", previewPolicy)
	c.AWS.PutObject("shop", "reports/june", []byte("sales rose"))
	c.AWS.PutObject("shop", "salaries", []byte("secret"))
	run := func(name, manifest, phase, want string) {
		t.Helper()
		c.Write("pod.yaml", manifest)
		c.Run("kubectl apply --filename pod.yaml")
		expectEnd(c, name, phase, want)
	}

	t.Log("a pod that comes with the cluster has its role from the start")
	c.Write("overrides/manifests/reports.yaml", reader("early", "reports", "reports/june", "", "", ""))
	c.Run("kube-aws render credentials --generate-ca")
	c.Render()
	c.Run("kube-aws up --yes")
	expectEnd(c, "early", "Succeeded", "sales rose")

	t.Log("a bare pod gets the same, and what a container sets itself stays")
	c.Write("pod.yaml",
		`{apiVersion: v1, kind: Pod, metadata: {name: bare},
  spec: {serviceAccountName: reports, automountServiceAccountToken: false,
  containers: [{name: a, image: a}, {name: b, image: b, env: [{name: AWS_DEFAULT_REGION, value: eu-west-1}]}]}}`)
	admitted := c.Run("kubectl create --filename pod.yaml --dry-run=server --output yaml")
	for text, times := range map[string]int{"value: " + rolePrefix + "reports": 2,
		"mountPath: /var/run/secrets/kube-aws": 2, "value: us-west-2": 2, "value: eu-west-1": 1,
		"value: regional": 2} {
		if strings.Count(admitted, text) != times {
			t.Errorf("want %q %d times in:\n%s", text, times, admitted)
		}
	}

	t.Log("a pattern gives its role, and a container with envFrom has the region in a file, which hides no variable")
	c.Run("kubectl create configmap settings --from-literal COLOUR=blue")
	importing := reader("imports", "preview", "reports/june", "", "envFrom: [{configMapRef: {name: settings}}]", "")
	run("imports", importing, "Succeeded", "sales rose")
	if pod := c.Run("kubectl get pod imports --output yaml"); strings.Contains(pod, "value: us-west-2") {
		t.Errorf("the cluster's region would win over that of envFrom:\n%s", pod)
	}

	t.Log("the role allows no more than its policy, and another service account cannot have it")
	run("curious", reader("curious", "reports", "salaries", "", "", ""), "Failed",
		"not authorized to perform: s3:GetObject")
	byHand := func(name, account string) string {
		return reader(name, account, "reports/june",
			`{name: AWS_REGION, value: us-west-2}, {name: AWS_ROLE_ARN, value: "`+rolePrefix+
				`reports"}, {name: AWS_WEB_IDENTITY_TOKEN_FILE, value: /aws/token}`,
			"volumeMounts: [{name: aws, mountPath: /aws}]", "volumes: [{name: aws, projected: {sources: "+
				"[{serviceAccountToken: {audience: sts.amazonaws.com, path: token}}]}}]")
	}
	run("manual", byHand("manual", "reports"), "Succeeded", "sales rose")
	run("other", byHand("other", "other"), "Failed", "Not authorized to perform sts:AssumeRoleWithWebIdentity")
	outside := strings.ReplaceAll(byHand("outside", "other"), rolePrefix+"reports", rolePrefix+"other")
	run("outside", outside, "Failed", "Not authorized to perform sts:AssumeRoleWithWebIdentity")

	t.Log("each stage of the key's rotation publishes the keys that are in use")
	for i, stage := range []string{"trust", "switch", "drop"} {
		c.Run("kube-aws render credentials --rotate service-account-key --stage %s", stage)
		c.Run("kube-aws update credentials --yes")
		run(stage, reader(stage, "reports", "reports/june", "", "", ""), "Succeeded", "sales rose")
		keys, _ := c.AWS.Object(c.AWS.PhysicalID(lab.StackName, "IssuerBucket"), "openid/v1/jwks")
		if want := []int{2, 2, 1}[i]; strings.Count(string(keys.Body), `"kid"`) != want {
			t.Errorf("at %s, want %d keys in %s", stage, want, keys.Body)
		}
	}
}
