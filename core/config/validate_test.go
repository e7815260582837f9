package config

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"kube-aws/core/config/internal/format"
	"kube-aws/core/internal/document"
	"kube-aws/core/internal/layers"
)

var busyCluster = twoZones + `externalDNSName: z.example.com
apiEndpoints: [{name: z, loadBalancer: {hostedZone: {id: /hostedzone/Z1}}}, {name: a}]
kubelet: {flags: {v: 2}, config: {maxPods: 50}}
controller: {iam: {role: {managedPolicies: [{arn: "arn:aws:iam::aws:policy/A"}]}}}
` + onePool("count: 2, customFiles: [{path: /etc/a, permissions: 0000}]")

// parseAny is Parse for a text that may be faulty. If a Cluster can hold the fault, Validate must refuse it too.
func parseAny(t *testing.T, text string) (*Cluster, []string, error) {
	t.Helper()
	c, warnings, err := Parse("cluster.yaml", []byte(text))
	if err != nil {
		if faulty := clusterWithFaults(text); faulty != nil && faulty.Validate() == nil {
			t.Errorf("Validate accepts what Parse refuses: %v\nin:\n%s", err, text)
		}
	}
	return c, warnings, err
}

// clusterWithFaults completes a file without checking it, and puts in the values that the decoder refused.
// It returns nil for a fault that only a file can have, such as an unknown key or a word in place of a number.
func clusterWithFaults(text string) *Cluster {
	merged := layers.Merge("cluster.yaml", []byte(text), noFiles)
	if merged.Root == nil {
		return nil
	}
	s := newSource(merged.Report, CurrentEdition)
	c := s.decodeCluster(merged.Root)
	completeSections(c, s)
	if planted := plantRefused(s, reflect.ValueOf(c).Elem(), "", ""); planted == 0 && s.report.Err() != nil {
		return nil
	}
	for path := range s.failed {
		if s.nodes[path] != nil && s.nodes[path].Kind != yaml.ScalarNode {
			return nil
		}
	}
	return c
}

// plantRefused sets the texts and numbers that the decoder refused, and counts them.
func plantRefused(s *source, value reflect.Value, tag reflect.StructTag, at string) (planted int) {
	switch value.Kind() {
	case reflect.Struct:
		for _, field := range format.Fields(value.Type()) {
			planted += plantRefused(s, value.FieldByIndex(field.Index), field.Tag, document.Join(at, field.Key))
		}
	case reflect.Slice:
		for i := range value.Len() {
			planted += plantRefused(s, value.Index(i), tag, document.Index(at, i))
		}
	case reflect.Map:
		for key, old := range value.Seq2() {
			entry := reflect.New(value.Type().Elem()).Elem()
			entry.Set(old)
			planted += plantRefused(s, entry, tag, document.Join(at, key.String()))
			value.SetMapIndex(key, entry)
		}
	default:
		node := s.nodes[at]
		if node != nil && value.Kind() != reflect.Pointer && s.failed[at] && plantScalar(value, tag, node.Value) {
			planted++
		}
	}
	return planted
}

// plantScalar leaves out zero values, which in a Cluster mean that a key is not set.
func plantScalar(value reflect.Value, tag reflect.StructTag, text string) bool {
	if setScalar(text, reflect.New(value.Type()).Elem(), tag) == nil {
		return false // the error at this path is about a misspelt key next to it
	}
	if value.Kind() == reflect.String && text != "" {
		value.SetString(text)
		return true
	}
	number, err := parseNumber(text, value.Type(), tag)
	if !value.CanInt() || err != nil || number == 0 {
		return false
	}
	value.SetInt(number)
	return true
}

// Without this, parseAny could pass by finding no fault that a Cluster can hold.
func TestAClusterCanHoldMostFaults(t *testing.T) {
	held := 0
	for _, fault := range faults() {
		if clusterWithFaults(fault.text) != nil {
			held++
		}
	}
	if held < len(faults())*2/3 {
		t.Errorf("only %d of %d", held, len(faults()))
	}
}

func TestValidateAppliesTheRulesThatPrecedeDecoding(t *testing.T) {
	err := clusterWithFaults(manyPools(maxEntries + 1)).Validate()
	if !strings.Contains(fmt.Sprint(err), "500 resources") {
		t.Errorf("got %v", err)
	}
	c := parseCleanly(t, head+"etcd: {rolling: {waitForSignal: false}}")
	c.Etcd.Version = "v3.4.37"
	if err := c.Validate(); !strings.Contains(fmt.Sprint(err), "etcd.version: v3.4.37 is too old") {
		t.Errorf("got %v", err)
	}
}

func TestValidateFindsFaultsMadeByHand(t *testing.T) {
	for want, change := range map[string]func(*Cluster, *NodePool){
		"clusterName: missing":           func(c *Cluster, _ *NodePool) { *c = Cluster{} },
		"clusterName: expected letters":  func(c *Cluster, _ *NodePool) { c.ClusterName = "a b" },
		"apiEndpoints: missing":          func(c *Cluster, _ *NodePool) { c.APIEndpoints = nil },
		"etcd.subnets: missing":          func(c *Cluster, _ *NodePool) { c.Etcd.Subnets = nil },
		"etcd.count: missing":            func(c *Cluster, _ *NodePool) { c.Etcd.Count = 0 },
		"etcd.count: -1 is out of range": func(c *Cluster, _ *NodePool) { c.Etcd.Count = -1 },
		"etcd.count: 2 is even":          func(c *Cluster, _ *NodePool) { c.Etcd.Count = 2 },
		`write "3.6.1" as "v3.6.1"`:      func(c *Cluster, _ *NodePool) { c.Etcd.Version = "3.6.1" },
		"overlaps vpcCIDR":               func(c *Cluster, _ *NodePool) { c.PodCIDR = c.VPCCIDR },
		"networking.plugin: missing": func(c *Cluster, _ *NodePool) {
			c.Kubernetes.Networking.Plugin = ""
		},
		"controllers run the top-level": func(c *Cluster, _ *NodePool) { c.KubernetesVersion = "v1.36.4" },
		"expected a policy's ARN": func(c *Cluster, _ *NodePool) {
			c.Controller.IAM.Role.ManagedPolicies[0].ARN = "a"
		},
		`duplicate name "a"`: func(c *Cluster, p *NodePool) {
			c.Worker.NodePools = append(c.Worker.NodePools, *p)
		},
		"nodePools[0].instanceType: missing": func(_ *Cluster, p *NodePool) { *p = NodePool{Name: "new"} },
		`no subnet is named "privat-a"`: func(_ *Cluster, p *NodePool) {
			p.Subnets = []SubnetRef{{"privat-a"}}
		},
		"does not route Services": func(c *Cluster, _ *NodePool) {
			c.Kubernetes.Networking.KubeProxy = "none"
		},
		"maxSize: 20000 is out":      func(_ *Cluster, p *NodePool) { p.AutoScalingGroup.MaxSize = 20000 },
		"healing.after: missing":     func(_ *Cluster, p *NodePool) { p.Healing = Healing{} },
		"subnets[0].egress: missing": func(c *Cluster, _ *NodePool) { c.Subnets[0].Egress = "" },
		"an entry is repeated": func(_ *Cluster, p *NodePool) {
			p.Subnets = append(p.Subnets, p.Subnets[0])
		},
		"differs from autoScalingGroup.minSize": func(_ *Cluster, p *NodePool) { p.Count = new(5) },
		`did you mean "flatcar"?`:               func(_ *Cluster, p *NodePool) { p.OS = "flatcr" },
		"not a whole number of seconds":         func(_ *Cluster, p *NodePool) { p.Rolling.Pause = time.Millisecond },
		"expected an octal mode":                func(_ *Cluster, p *NodePool) { p.CustomFiles[0].Permissions = 644 },
		"must not contain ..":                   func(_ *Cluster, p *NodePool) { p.CustomFiles[0].Path = "/../a" },
		"line break": func(_ *Cluster, p *NodePool) {
			p.Kubelet.Flags["v"] = "2\nExecStart=a"
		},
		"maxPods: this cannot be written to a no": func(_ *Cluster, p *NodePool) {
			p.Kubelet.Config["maxPods"] = func() {}
		},
	} {
		c, _ := parseWithWarnings(t, busyCluster)
		change(c, &c.Worker.NodePools[0])
		if err := c.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if (*Cluster)(nil).Validate() == nil {
		t.Error("nil is valid")
	}
}

func TestValidateAcceptsSoundChangesAndMakesNone(t *testing.T) {
	changed := func() *Cluster {
		c, _, _ := Parse("cluster.yaml", []byte(busyCluster))
		c.S3URI, c.Etcd.Snapshot.Automated, c.Kubernetes.AuditLog.Enabled = "s3://bucket/folder", false, true
		c.Etcd.IAM.Role.Statements = []Statement{
			{Effect: "Allow", Actions: []string{"s3:GetObject"}, Resources: []string{"*"}},
		}
		pool := c.Worker.NodePools[0]
		pool.Name, pool.InstanceType = "0-sorts-first", "m6i.xlarge"
		c.Worker.NodePools = append(c.Worker.NodePools, pool)
		return c
	}
	c := changed()
	if err := c.Validate(); err != nil {
		t.Error(err)
	}
	expect(t, "the cluster afterwards", c, changed())
	parseWithWarnings(t, head+onePool("count: 10000"))
}

func TestText(t *testing.T) {
	for data, want := range map[string]string{
		"": "", "a": "a", "\ufeffé\r\n": "é\r\n", "\xff\xfe\xe9\x00": "é", "\xfe\xff\x00\xe9": "é",
		"\ufeff\xe9": "\xe9", "0\x00\xe9": "0\x00\xe9",
	} {
		expect(t, data, string(Text([]byte(data))), want)
	}
}

func BenchmarkValidate(b *testing.B) {
	c, _, err := Parse("cluster.yaml", []byte(manyPools(100)))
	for b.Loop() {
		if err != nil || c.Validate() != nil {
			b.Fatal(err, c.Validate())
		}
	}
}
