package release_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"kube-aws/stack/internal/manifest"
	"kube-aws/stack/internal/overrides"
	"kube-aws/stack/internal/release"
)

var versions = map[string]string{
	"Job": "batch/v1", "DaemonSet": "apps/v1", "Issuer": "example.com/v1", "APIService": "apiregistration.k8s.io/v1",
	"CustomResourceDefinition":       "apiextensions.k8s.io/v1",
	"ValidatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
}

// object takes "KIND NAME", and the rest of its metadata's line.
func object(id, metadata, body string) string {
	kind, name, _ := strings.Cut(id, " ")
	version := cmp.Or(versions[kind], "v1")
	const format = "---\napiVersion: %s\nkind: %s\nmetadata: {name: %s, %s}\n%s\n"
	return fmt.Sprintf(format, version, kind, name, metadata, body)
}

func hook(id, events, more string) string {
	return object(id, fmt.Sprintf("annotations: {helm.sh/hook: %q, %s}", events, more), "")
}

// arrange takes pairs of a path and a text.
func arrange(t *testing.T, ownNetwork bool, files ...string) manifest.Asset {
	t.Helper()
	var asset manifest.Asset
	for pair := range slices.Chunk(files, 2) {
		file, err := overrides.ReadManifest("overrides/manifests/"+pair[0], []byte(pair[1]))
		if err != nil {
			t.Fatal(err)
		}
		file.Name = pair[0]
		asset.Files = append(asset.Files, file)
	}
	asset, err := release.Arrange(asset, ownNetwork)
	if err != nil {
		t.Fatal(err)
	}
	return asset
}

func spelled(r manifest.Release, steps []manifest.Step) string {
	var words []string
	for _, step := range steps {
		word := string(step.Action)
		if !slices.Contains([]manifest.Action{manifest.Intercept, manifest.Prepare, manifest.Apply}, step.Action) {
			word += " " + r.Tasks[step.Task].Kind + "/" + r.Tasks[step.Task].Name
		}
		words = append(words, word)
	}
	return strings.Join(words, ", ")
}

const (
	succeeded = "helm.sh/hook-delete-policy: hook-succeeded"
	network   = "spec: {template: {spec: {volumes: [{hostPath: {path: /etc/cni/net.d}}]}}}"
)

func TestTheStepsOfAnInstall(t *testing.T) {
	early := hook("Secret s", "pre-install", "helm.sh/hook-delete-policy: hook-failed")
	defining := object("CustomResourceDefinition d", "", "") + object("ValidatingWebhookConfiguration w", "", "")
	for name, c := range map[string]struct{ text, want string }{
		"by weight, name and kind": {
			hook("Job a", "pre-install", "") + hook("Secret a", " Pre-Install ", "") +
				hook("Secret z", "pre-install", `helm.sh/hook-weight: "-10"`) +
				hook("Secret b", "pre-install", "helm.sh/hook-weight: high"),
			"delete Secret/z, create Secret/z, delete Secret/a, create Secret/a, " +
				"delete Job/a, start Job/a, await Job/a, delete Secret/b, create Secret/b, apply",
		},
		"deleted once the event has succeeded": {
			hook("Secret a", "post-install", succeeded) + hook("Pod b", "post-install", succeeded),
			"apply, create Secret/a, delete Pod/b, start Pod/b, await Pod/b, delete Pod/b, delete Secret/a",
		},
		"data is never deleted": {
			hook("Namespace a", "pre-install", succeeded) + hook("PersistentVolumeClaim b", "pre-install", "") +
				hook("Secret c", "pre-install", "helm.sh/resource-policy: keep"),
			"create Namespace/a, create PersistentVolumeClaim/b, create Secret/c, apply",
		},
		"other events": {
			early + hook("Job a", "pre-upgrade,pre-delete", "") + hook("Job b", "pre-install,crd-install", ""),
			"create Secret/s, apply",
		},
		"webhooks come with the definitions": {defining + early, "intercept, prepare, create Secret/s, apply"},
		"unless they would block a hook": {
			defining + hook("Issuer i", "pre-install", ""), "prepare, delete Issuer/i, create Issuer/i, apply",
		},
		"the pod network": {
			object("DaemonSet cni", "", network) + early + hook("Job t", "pre-install", ""),
			"create Secret/s, delete Job/t, apply, start Job/t, await Job/t",
		},
	} {
		r := arrange(t, true, "chart.yaml", c.text).Releases[0]
		if got := spelled(r, r.Steps.Install); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestNoControllerFindsAHookAmongTheManifests(t *testing.T) {
	ordinary := "# as it is\n" + object("ConfigMap c", "", "data: {a: =}")
	const list = `---
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: listed, labels: &labels {a: "yes"}}}
  - {apiVersion: batch/v1, kind: Job, metadata: {name: seed, labels: *labels}}
`
	text := ordinary + hook("Job uninstall", "pre-delete", "") + hook("Pod probe", "test", "") + list
	asset := arrange(t, false, "chart.yaml", text)
	if got := *asset.Files[0].Ordinary; !strings.Contains(got, "data: {a: =}") || !strings.Contains(got, "listed") ||
		strings.Contains(got, "Job") || strings.Contains(got, "probe") {
		t.Errorf("controllers would apply:\n%s", got)
	}
	if len(asset.Releases) != 1 || !strings.Contains(asset.Releases[0].Tasks[0].Text, `a: "yes"`) || asset.Late {
		t.Errorf("late: %t, releases: %+v", asset.Late, asset.Releases)
	}
	encoded, err := asset.Encode()
	if decoded, _ := manifest.Decode(encoded); err != nil || decoded.Files[0].Text != text {
		t.Errorf("the text did not survive: %v\n%s", err, encoded)
	}
}

func TestOnlyAChangeOfMeaningIsANewVersion(t *testing.T) {
	setup, app := hook("Job setup", "pre-upgrade", ""), object("ConfigMap c", "", "data: {a: b, c: d}")
	digest := func(text string) string { return arrange(t, false, "chart.yaml", text).Releases[0].Digest }
	for text, changes := range map[string]bool{
		setup + "# a comment\n" + object("ConfigMap c", "", "data:\n  c: 'd'\n  a: b"): false,
		app + setup + hook("Pod random-x1", "test", ""):                                false,
		object("ConfigMap c", "", "data: {a: d, c: b}") + setup:                        true,
		app + hook("Job setup", "pre-upgrade", succeeded):                              true,
	} {
		if (digest(text) != digest(app+setup)) != changes {
			t.Errorf("want a change: %t\n%s", changes, text)
		}
	}
}

func TestAChartsFolderIsOneRelease(t *testing.T) {
	asset := arrange(t, false,
		"out/shop/charts/db/templates/a.yaml", "# Source: shop/charts/db/templates/a.yaml\n"+object("Secret a", "", ""),
		"out/shop/templates/b.yaml", "# Source: shop/templates/b.yaml\n"+hook("Job b", "pre-install", ""),
		"out/other.yaml", "# Source: shop/templates/c.yaml\n"+object("Secret c", "", ""))
	r := asset.Releases[0]
	if len(asset.Releases) != 1 || r.Name != "overrides/manifests/out/shop" || len(r.Files) != 2 {
		t.Errorf("got %+v", asset.Releases)
	}
}

func TestWhichWebhooksStartNarrowed(t *testing.T) {
	const served = "clientConfig: {service: {namespace: engine, name: server}}"
	asset := arrange(t, false, "engine.yaml", object("Service server", "namespace: engine", "")+
		object("ValidatingWebhookConfiguration w", "", `webhooks:
  - {name: services, `+served+`, rules: [{apiGroups: [""]}]}
  - {name: open, `+served+`, rules: [{apiGroups: ["*"]}], failurePolicy: Ignore}
  - {name: custom, `+served+`, rules: [{apiGroups: [example.com]}]}
  - {name: elsewhere, clientConfig: {service: {namespace: other, name: server}}, rules: [{apiGroups: ["*"]}]}`),
		"apps.yaml", object("Secret a", "namespace: shop", "")+object("Secret b", "namespace: kube-system", "")+
			object("DaemonSet c", "namespace: cni", "spec: {template: {spec: {hostNetwork: true}}}"))
	if servers := asset.Webhooks[0].Servers; len(servers) != 1 || servers["services"].Name != "server" {
		t.Errorf("narrowed: %v", servers)
	}
	if !strings.HasSuffix(asset.AppRequests, `in ["default", "shop"]`) {
		t.Errorf("the condition: %s", asset.AppRequests)
	}
}

func TestWhatMayNeedAWorker(t *testing.T) {
	for id, want := range map[string]bool{
		"Issuer a": true, "APIService a": true, "ValidatingWebhookConfiguration a": true,
		"Job a": false, "DaemonSet a": false, "CustomResourceDefinition a": false,
	} {
		if got := arrange(t, false, "a.yaml", object(id, "", "")).Late; got != want {
			t.Errorf("%s: got %t", id, got)
		}
	}
}
