package render_test

import (
	"fmt"
	"strings"
	"testing"

	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/render"
)

// object returns one document of a manifest.
func object(apiVersion, kind, metadata string, rest ...string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {%s}\n%s\n",
		apiVersion, kind, metadata, strings.Join(rest, "\n"))
}

func renderManifest(t *testing.T, settings, text string) (stack.Rendered, []string, error) {
	t.Helper()
	cluster, _, err := config.Parse("cluster.yaml", []byte(smallCluster+settings))
	if err != nil {
		t.Fatal(err)
	}
	return render.Stack(cluster, map[string][]byte{"manifests/a.yaml": []byte(text)})
}

const rbac = "rbac.authorization.k8s.io/v1"

var (
	configMap = object("v1", "ConfigMap", "name: settings")
	reportCRD = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: reports.example.com",
		"spec: {group: example.com, scope: Cluster, names: {kind: Report},",
		"  versions: [{name: v1, served: true}, {name: v1beta1, served: false}]}")
	judgeService = object("v1", "Service", "name: judge, namespace: court", "spec: {selector: {app: judge}}")
	judgeAPI     = object("apiregistration.k8s.io/v1", "APIService", "name: v1.example.com",
		"spec: {group: example.com, version: v1, service: {namespace: court, name: judge}}")
)

func judgeWebhook(failurePolicy string) string {
	return object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "name: judge",
		"webhooks: [{failurePolicy: "+failurePolicy+", clientConfig: {service: {namespace: court, name: judge}}}]")
}

func judgePods(namespace, app string, replicas int) string {
	return object("apps/v1", "Deployment", "name: judge, namespace: "+namespace,
		fmt.Sprintf("spec: {replicas: %d, template: {metadata: {labels: {app: %s, tier: one}}}}", replicas, app))
}

func hookJob(event, pod string) string {
	return object("batch/v1", "Job", "name: a, annotations: {helm.sh/hook: "+event+"}",
		"spec: {template: {spec: {"+pod+"}}}")
}

func TestWhatNoClusterCouldApplyIsRefused(t *testing.T) {
	const takenForAList = "has a top-level key items, so kubectl and Helm take it for a list"
	for _, c := range [][2]string{
		{object("policy/v1beta1", "PodDisruptionBudget", "name: a"), "in policy/v1beta1; move it to policy/v1"},
		{object("extensions/v1beta1", "Ingress", "name: a"), "v1,networking.k8s.io/v1/Ingress"},
		{object("policy/v1beta1", "PodSecurityPolicy", "name: a"), "remove the object"},
		{object("v1", "Deployment", "name: a"), ":2:1: Kubernetes v1.34.3 does not serve Deployment in v1"},
		{object("apps/v1", "Deploymnt", "name: a"), `did you mean "Deployment"?`},
		{object("certificates.k8s.io/v1", "ClusterTrustBundle", "name: a"), "which came with 1.37"},
		{reportCRD + object("example.com/v1beta1", "Report", "name: a"), "write apiVersion: example.com/v1"},
		{object("batch/v1", "Job", "generateName: a-"), "write name in place of generateName"},
		{object("example.com/v1", "Menu", "name: a", "items: [{dish: soup}]"), "the Menu a " + takenForAList},
		{object("example.com/v1", "Menu", "name: a", "items: {soup: 1}"), takenForAList},
		{object("example.com/v1", "Menu", "name: a", "items: []") + configMap, takenForAList},
		{object("example.com/v1", "AllowList", "name: a", "items: [10.0.0.0/8]"), takenForAList},
		{object("v1", "List", "", "items: soup"), "must be a list of Kubernetes objects"},
		{"apiVersion: v1\nkind: ConfigMap\nmetadata: settings\n", "needs a metadata.name"},
		{"apiVersion: [v1]\nkind: ConfigMap\n", "needs apiVersion and kind"},
		{configMap + strings.TrimPrefix(configMap, "---"), "put a line of --- between two objects"},
		{"Digest: of the week\nname: a\n---\n" + configMap, "needs apiVersion and kind"},
		{object("v1", "ConfigMap", "name: a, namespace: Prod"), `refuses the namespace "Prod"`},
		{object("v1", "Service", "name: a.b"), `refuses the name "a.b"`},
		{object("batch/v1", "CronJob", "name: "+strings.Repeat("a", 53)), "use up to 52"},
		{reportCRD + object("example.com/v1", "Report", "name: a_b"), `refuses the name "a_b"`},
		{object("v1", "ConfigMap", "name: a, labels: {version: 1.0}"), ":4:39: version of ConfigMap a must be text"},
		{object("v1", "ConfigMap", "name: a", "data: {debug: off}"), "debug of ConfigMap a must be text"},
		{object("v1", "ConfigMap", "name: a", "data: {a: "+strings.Repeat("a", 1<<20+1)+"}"), "more than 1 MiB"},
		{
			object("batch/v1", "Job", "name: a",
				"spec: {template: {spec: {containers: [{env: [{name: N, value: 1}]}]}}}"),
			"the variable N of Job a must be text",
		},
	} {
		_, _, err := renderManifest(t, "", c[0])
		got := fmt.Sprint(err)
		if !strings.Contains(got, c[1]) || !strings.Contains(got, "overrides/manifests/a.yaml:") {
			t.Errorf("%.300s\ngave %v, want %q", c[0], err, c[1])
		}
	}
}

func TestWhatANewClusterWouldLackDrawsOneWarning(t *testing.T) {
	const noPods = "calls the Service court/judge, whose pods are in no manifest"
	report := object("example.com/v1", "Report", "name: a")
	beta := object("resource.k8s.io/v1beta2", "DeviceClass", "name: a")
	operator := func(group string) string {
		return object(rbac, "ClusterRole", "name: 'system:Operator'",
			"rules: [{apiGroups: [apiextensions.k8s.io], verbs: [create]}, {apiGroups: ["+group+"], verbs: [get]}]")
	}
	account := object("v1", "ServiceAccount", "name: a")
	binding := object(rbac, "RoleBinding", "name: a", "subjects: [{kind: ServiceAccount, name: a, namespace: shop}]")
	for _, c := range []struct{ settings, manifest, want string }{
		{manifest: report + object("example.com/v1", "Report", "name: b"), want: "no manifest has a CRD for Report"},
		{manifest: report + operator("example.org"), want: "a new cluster could not be built from this folder"},
		{manifest: reportCRD + object("example.com/v1", "Reprot", "name: a"), want: `did you mean "Report"?`},
		{manifest: report + reportCRD},
		{manifest: report + operator("example.com")},
		{manifest: report + judgeAPI + judgeService + judgePods("court", "judge", 1)},
		{manifest: judgeAPI, want: "APIService v1.example.com calls the Service court/judge, which is in no manifest"},
		{manifest: judgeWebhook("Fail"), want: "court/judge, which is in no manifest"},
		{manifest: judgeWebhook("Ignore")},
		{manifest: judgeWebhook("Fail") + judgeService + judgePods("court", "clerk", 1), want: noPods},
		{manifest: judgeWebhook("Fail") + judgeService + judgePods("shop", "judge", 1), want: noPods},
		{manifest: judgeWebhook("Fail") + judgeService + judgePods("court", "judge", 0), want: noPods},
		{manifest: judgeWebhook("Fail") + object("v1", "Service", "name: judge, namespace: court")},
		{manifest: hookJob("pre-instal", ""), want: `Helm has no hook "pre-instal"`},
		{manifest: hookJob("pre-install", "serviceAccountName: a") + account, want: "needs the ServiceAccount a"},
		{manifest: hookJob("post-install", "serviceAccountName: a") + account},
		{
			manifest: hookJob("pre-install", "volumes: [{configMap: {name: settings}}]") + configMap,
			want:     "needs the ConfigMap settings",
		},
		{manifest: hookJob("pre-install", "volumes: [{configMap: {name: settings, optional: true}}]") + configMap},
		{manifest: object("v1", "Pod", "name: a, annotations: {helm.sh/hook: post-install}"), want: "would never end"},
		{manifest: object("policy/v1beta1", "PodSecurityPolicy", "name: a, annotations: {helm.sh/hook: test}")},
		{manifest: beta, want: "set runtime-config"},
		{manifest: beta, settings: "kubernetes: {apiServer: {flags: {runtime-config: api/beta=true}}}\n"},
		{manifest: binding + account, want: `"# kube-aws/namespace: shop"`},
		{manifest: "# kube-aws/namespace: shop\n" + binding + account},
		{manifest: object("v1", "ConfigMap", "name: a, labels: {a: 1, a: 'on', b: null, c: 2027-01-04}")},
	} {
		_, warnings, err := renderManifest(t, c.settings, c.manifest)
		if err != nil || len(warnings) != min(len(c.want), 1) || !strings.Contains(fmt.Sprint(warnings), c.want) {
			t.Errorf("%s\ngave %q and %v, want %q", c.manifest, warnings, err, c.want)
		}
	}
}

func TestNamespacesThatNoManifestDefinesAreMade(t *testing.T) {
	const file = "addons/00-missing-namespaces.yaml"
	satisfied := configMap + reportCRD + object("v1", "Namespace", "name: own") +
		object("v1", "ConfigMap", "name: a, namespace: own") +
		object("v1", "ConfigMap", "name: a, namespace: kube-system") +
		object(rbac, "ClusterRole", "name: a, namespace: idle") +
		object("example.com/v1", "Report", "name: a, namespace: idle")
	if rendered, _, err := renderManifest(t, "", satisfied); err != nil || rendered[file] != nil {
		t.Errorf("got %v and:\n%s", err, rendered[file])
	}
	homeless := judgeService + judgePods("'123'", "a", 1) + judgePods("court", "a", 1)
	rendered, warnings, err := renderManifest(t, "", satisfied+homeless)
	want := object("v1", "Namespace", `name: "123"`) + object("v1", "Namespace", `name: "court"`)
	_, got, _ := strings.Cut(string(rendered[file]), "\n")
	if err != nil || len(warnings) > 0 || got != strings.ReplaceAll(want, "\n\n", "\n") {
		t.Errorf("got %v, %q and:\n%s", err, warnings, got)
	}
}
