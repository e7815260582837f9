package artifacts_test

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kube-aws/core/config"
	"kube-aws/core/internal/artifacts"
	"kube-aws/stack"
	"kube-aws/stack/render"
)

func list(
	t *testing.T, cluster *config.Cluster, overrides map[string][]byte,
) (artifacts.List, stack.Rendered, []string) {
	t.Helper()
	rendered, _, err := render.Stack(cluster, overrides)
	if err != nil {
		t.Fatal(err)
	}
	listed, warnings := artifacts.Of(cluster, rendered)
	return listed, rendered, warnings
}

// The rendered files are searched as plain text here, wherever they lie.
func TestTheListIsWhatEachGoldenClusterRenders(t *testing.T) {
	configs, _ := filepath.Glob("../../../stack/render/testdata/*/cluster.yaml")
	if len(configs) == 0 {
		t.Fatal("found no golden clusters")
	}
	image := regexp.MustCompile(`image(?::| =) "?([^"\s]+:[^"\s]+)`)
	for _, file := range configs {
		cluster, _, err := config.Load(file)
		if err != nil {
			t.Fatal(err)
		}
		listed, rendered, warnings := list(t, cluster, nil)
		used, got := map[string]bool{}, map[string]bool{}
		for name, content := range rendered {
			if name == stack.AddonsFile { // it repeats the tree, in JSON's escapes
				continue
			}
			for _, match := range image.FindAllSubmatch(content, -1) {
				used[string(match[1])] = true
			}
			for line := range strings.Lines(string(content)) {
				if strings.HasSuffix(name, "/etc/kube-aws/downloads") {
					used[strings.Join(strings.Fields(line)[1:], " ")] = true
				}
			}
		}
		for _, d := range listed.Downloads {
			if d.AssetKey != "" {
				d.Location = stack.FetchedURL + d.ID
			}
			got[d.Location+" "+cmp.Or(d.SHA256, d.ChecksumFileLocation)] = true
		}
		for _, image := range listed.Images {
			if got[image.Reference] = true; image.Name == "" {
				t.Errorf("%s: the built-in image %s has no name", file, image.Reference)
			}
		}
		if !maps.Equal(got, used) || len(warnings) > 0 {
			t.Errorf("%s: listed\n%q, and rendered\n%q; warnings: %q",
				file, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(used)), warnings)
		}
	}
}

func TestWhereImagesComeFrom(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	cluster, _, err := config.Parse("cluster.yaml", []byte(`clusterName: demo
region: us-west-2
availabilityZone: us-west-2a
kubernetesVersion: v1.34.3
worker: {nodePools: [{name: old, kubernetesVersion: v1.33.4}]}
registries:
  docker.io: {mirrors: ['https://harbor.test/v2/hub', 'https://second.test']}
  quay.io: {mirrors: ['https://cache.test:5000']}
images:
  mirror: mirror.test:5000
  overrides: {pause: 'open.test:5000/pause:3.10.1`+digest+`', coredns: 'own.test/dns:patched'}
`))
	if err != nil {
		t.Fatal(err)
	}
	const agent = "spec: {containers: [{image: 'own.test/agent:2'}]}"
	const broken = "spec: {containers: [{image: 'own.test/first:3'}]}\n---\nspec: ["
	listed, _, warnings := list(t, cluster, map[string][]byte{
		"manifests/jobs.yaml": []byte(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {image: logo.png}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: a, annotations: {image: &own 'own.test/job:1'}}
spec: {jobTemplate: {spec: {template: {spec: {
  initContainers: [{image: "busybox:1"}, {image: team/tool}, {image: quay.io/team/tool}],
  containers: [{image: *own}, {name: bare}, {image: 'a; b'}]}}}}}
`),
		"nodes/worker/etc/kubernetes/manifests/agent.yaml":  []byte(agent),
		"nodes/worker/etc/kubernetes/manifests/broken.yaml": []byte(broken),
	})
	var text strings.Builder
	if err := listed.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"kube-proxy registry.k8s.io/kube-proxy:v1.34.3 mirror.test:5000/kube-proxy:v1.34.3",
		"kube-proxy registry.k8s.io/kube-proxy:v1.33.4 mirror.test:5000/kube-proxy:v1.33.4",
		"pause registry.k8s.io/pause:3.10.1" + digest + " open.test:5000/pause:3.10.1" + digest,
		"coredns own.test/dns:patched own.test/dns:patched",
		"- busybox:1 harbor.test/hub/library/busybox:1", "- team/tool harbor.test/hub/team/tool",
		"- quay.io/team/tool cache.test:5000/team/tool",
		"- own.test/job:1 own.test/job:1", "- own.test/agent:2 own.test/agent:2",
		"- own.test/first:3 own.test/first:3",
	} {
		if !strings.Contains(text.String(), "\nimage "+want+" -\n") {
			t.Errorf("no line has %q:\n%s", want, &text)
		}
	}
	unwanted := regexp.MustCompile(`logo|a; b|metrics-server|kube-apiserver:v1.33`).FindString(text.String())
	if unwanted != "" {
		t.Errorf("%s is listed", unwanted)
	}
	if len(warnings) != 2 || !strings.Contains(warnings[0], `jobs.yaml names "a; b"`) ||
		!strings.Contains(warnings[1], "broken.yaml") {
		t.Errorf("the warnings are %q", warnings)
	}
}

const smallCluster = "clusterName: demo\nregion: us-west-2\navailabilityZone: us-west-2a\nkubernetesVersion: v1.34.3\n"

func listSmall(t *testing.T, overrides map[string][]byte) (artifacts.List, []string) {
	t.Helper()
	cluster, _, err := config.Parse("cluster.yaml", []byte(smallCluster))
	if err != nil {
		t.Fatal(err)
	}
	listed, _, warnings := list(t, cluster, overrides)
	return listed, warnings
}

func TestImagesOutsideContainers(t *testing.T) {
	listed, warnings := listSmall(t, map[string][]byte{
		"nodes/controller/etc/systemd/system/agent.service": []byte(
			"[Service]\n# own.test/old:1\nExecStart=/usr/bin/docker run own.test/unit:1\n"),
		"manifests/operator.yaml": []byte(`apiVersion: v1
kind: Pod
metadata: {name: operator}
spec:
  volumes: [{name: model, image: {reference: "own.test/volume:1"}}]
  containers:
    - image: own.test/operator:1
      command: [sh, -c, "run --sidecar own.test/script:1 --from https://own.test/page:1"]
      args: [--helper-image=busybox:1, --init-image, "team/init:edge", --reloader=own.test:5000/reloader:v1,
        --image-pull-policy=Always, --pull-image=true, --taint=own.test/gpu:NoSchedule, --listen=0.0.0.0:80]
      env:
        - {name: RELATED_IMAGE_DB, value: "postgres:17"}
        - {name: DATABASE, value: "db:5432"}
---
apiVersion: own.test/v1
kind: Database
metadata: {name: db}
spec:
  image: own.test/db:1
  backup: {imageName: "team/backup:2", baseImage: own.test/untagged}
  values: {image: {registry: own.test, repository: parts, tag: 3}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {pod: "image: own.test/embedded:1", image: a/logo.png}}
---
{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {image: "user:password"}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.own.test}
spec: {group: own.test, names: {kind: Database}, scope: Namespaced, versions: [{name: v1, served: true, schema:
  {openAPIV3Schema: {properties: {image: {description: "as own.test/example:1 is", default: "own.test/default:1"}}}}}]}
`)})
	var own []string
	for _, image := range listed.Images {
		if image.Name == "" {
			own = append(own, image.Reference)
		}
	}
	want := strings.Fields(`busybox:1 own.test/db:1 own.test/default:1 own.test/embedded:1 own.test/operator:1
		own.test/parts:3 own.test/script:1 own.test/unit:1 own.test/volume:1 own.test:5000/reloader:v1 postgres:17
		team/backup:2 team/init:edge`)
	if !slices.Equal(own, want) {
		t.Errorf("listed %q", own)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], `"own.test/untagged", which may be an image`) {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestWhatFragmentsDownload(t *testing.T) {
	sum := strings.Repeat("a", 64)
	listed, warnings := listSmall(t, map[string][]byte{"ignition/all/tools.json": []byte(`{
		"ignition": {"version": "3.4.0"},
		"storage": {"files": [
			{"path": "/opt/a", "contents": {"source": "https://own.test/a",
				"verification": {"hash": "sha256-` + sum + `"}}},
			{"path": "/opt/b", "contents": {"source": "data:,b"}, "append": [{"source": "s3://own/b"}]},
			{"path": "/opt/c", "contents": {"source": "https://own.test/c?token=secret"}}]}}`)})
	var text strings.Builder
	if err := listed.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	want := []string{"download - https://own.test/a https://own.test/a " + sum, "download - s3://own/b s3://own/b -"}
	if got := regexp.MustCompile(`(?m)^\w+ - .*`).FindAllString(text.String(), -1); !slices.Equal(got, want) {
		t.Errorf("listed %q", got)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "own.test/c with a login or a query") {
		t.Errorf("the warnings are %q", warnings)
	}
}
