//go:build linux

package lab

import (
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"time"

	"gopkg.in/yaml.v3"

	"kube-aws/core/config"
	"kube-aws/e2e/lab/internal/lab/mirror"
)

const (
	// StackName is the cluster's name.
	StackName = "lab"
	// FirstRelease is the oldest kube-aws whose clusters must still update. Only the long stories have it.
	FirstRelease = "kube-aws-first"
	// LatestRelease is the newest such kube-aws.
	LatestRelease = "kube-aws-latest"
	region        = "us-west-2"
	clusterDir    = stateDir + "/cluster"
)

//go:embed cluster.yaml.tmpl
var labYAML string

// Settings are how a story's cluster.yaml differs from the one that init wrote. A zero value changes nothing.
type Settings struct {
	Program     string // the kube-aws that runs
	InitFlags   string // further flags of init
	Kubernetes  string
	Controllers int
	Pools       map[string]Pool // a new pool starts as a copy of init's
	// RealBalancers leaves rolling.loadBalancerDelay at its default, for a client that is as slow as AWS's balancers.
	RealBalancers bool
	More          map[string]string // YAML to merge in, under names by which a story can take it out again
}

// Pool is a pool of workers.
type Pool struct {
	Count int
	More  string // YAML to merge in
}

// Default is the cluster that init describes.
func Default() Settings {
	return Settings{Program: "kube-aws", Pools: map[string]Pool{}, More: map[string]string{}}
}

// BalancerLag is how long the stories' client goes on asking a node that has been taken out of its load balancer.
func (s Settings) BalancerLag() time.Duration {
	if s.RealBalancers {
		return 100 * time.Second
	}
	return 5 * time.Second
}

// Path names a file of the cluster's folder.
func (c *Cluster) Path(name string) string { return filepath.Join(clusterDir, name) }

// Write puts a file in the cluster's folder.
func (c *Cluster) Write(name, content string) {
	c.T.Helper()
	c.Check(os.MkdirAll(filepath.Dir(c.Path(name)), 0o755))
	c.Check(os.WriteFile(c.Path(name), []byte(content), 0o600))
}

// Read gets a file from the cluster's folder.
func (c *Cluster) Read(name string) string {
	c.T.Helper()
	content, err := os.ReadFile(c.Path(name))
	c.Check(err)
	return string(content)
}

// writeSettings writes cluster.yaml, and the overrides that point nodes at the mocks.
func (c *Cluster) writeSettings() {
	c.T.Helper()
	var text strings.Builder
	c.Check(template.Must(template.New("").Parse(labYAML)).Execute(&text, struct {
		Settings
		Registry  string
		Downloads config.Downloads
	}{c.Settings, Registry, mirror.Downloads("https://" + Registry)}))
	document := c.merged(c.parse(c.starter), text.String())

	worker := document["worker"].(tree)
	first := worker["nodePools"].([]any)[0].(tree)
	pools := map[string]Pool{first["name"].(string): {Count: first["count"].(int)}}
	maps.Copy(pools, c.Settings.Pools)
	var list []tree
	for _, name := range slices.Sorted(maps.Keys(pools)) {
		pool := c.merged(first, fmt.Sprintf("name: %s\ncount: %d\ncreateTimeout: 8m", name, pools[name].Count))
		if c.Settings.Program == "kube-aws" && !c.Settings.RealBalancers {
			pool = c.merged(pool, "rolling: {loadBalancerDelay: 10s}")
		}
		list = append(list, c.merged(pool, pools[name].More))
	}
	worker["nodePools"] = list
	for _, name := range slices.Sorted(maps.Keys(c.Settings.More)) {
		document = c.merged(document, c.Settings.More[name])
	}
	encoded, err := yaml.Marshal(document)
	c.Check(err)
	c.Write("cluster.yaml", string(encoded))
	c.Write("overrides/nodes/all/etc/kube-aws/local.env", strings.Join(nodeEnvironment, "\n")+"\n")
	c.Write("overrides/nodes/all/etc/ssl/certs/ca-certificates.crt", string(world.mirrorCertificate))
}

type tree = map[string]any

func (c *Cluster) parse(text string) (document tree) {
	c.T.Helper()
	c.Check(yaml.Unmarshal([]byte(text), &document))
	return document
}

func (c *Cluster) merged(base tree, overlay string) tree { return merge(base, c.parse(overlay)) }

func merge(base, overlay tree) tree {
	result := maps.Clone(base)
	for key, value := range overlay {
		below, inBase := base[key].(tree)
		if above, inOverlay := value.(tree); inBase && inOverlay {
			value = merge(below, above)
		}
		result[key] = value
	}
	return result
}
