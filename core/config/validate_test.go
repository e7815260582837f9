package config

import (
	"strings"
	"testing"
	"time"
)

var busyCluster = twoZones + `externalDNSName: z.example.com
apiEndpoints: [{name: z, loadBalancer: {hostedZone: {id: /hostedzone/Z1}}}, {name: a}]
kubelet: {flags: {v: 2}, config: {maxPods: 50}}
controller: {iam: {role: {managedPolicies: [{arn: "arn:aws:iam::aws:policy/A"}]}}}
` + onePool("count: 2, customFiles: [{path: /etc/a, permissions: 0000}]")

func TestValidateFindsFaultsMadeByHand(t *testing.T) {
	for want, change := range map[string]func(*Cluster, *NodePool){
		"clusterName: missing":                    func(c *Cluster, _ *NodePool) { *c = Cluster{} },
		"clusterName: expected letters":           func(c *Cluster, _ *NodePool) { c.ClusterName = "a b" },
		"apiEndpoints: missing":                   func(c *Cluster, _ *NodePool) { c.APIEndpoints = nil },
		"etcd.subnets: missing":                   func(c *Cluster, _ *NodePool) { c.Etcd.Subnets = nil },
		"etcd.count: missing":                     func(c *Cluster, _ *NodePool) { c.Etcd.Count = 0 },
		"etcd.count: -1 is out of range":          func(c *Cluster, _ *NodePool) { c.Etcd.Count = -1 },
		"etcd.count: 2 is even":                   func(c *Cluster, _ *NodePool) { c.Etcd.Count = 2 },
		`write "3.6.1" as "v3.6.1"`:               func(c *Cluster, _ *NodePool) { c.Etcd.Version = "3.6.1" },
		"overlaps vpcCIDR":                        func(c *Cluster, _ *NodePool) { c.PodCIDR = c.VPCCIDR },
		"networking.plugin: missing":              func(c *Cluster, _ *NodePool) { c.Kubernetes.Networking.Plugin = "" },
		"controllers run the top-level":           func(c *Cluster, _ *NodePool) { c.KubernetesVersion = "v1.36.4" },
		"expected a policy's ARN":                 func(c *Cluster, _ *NodePool) { c.Controller.IAM.Role.ManagedPolicies[0].ARN = "a" },
		`duplicate name "a"`:                      func(c *Cluster, p *NodePool) { c.Worker.NodePools = append(c.Worker.NodePools, *p) },
		"nodePools[0].instanceType: missing":      func(_ *Cluster, p *NodePool) { *p = NodePool{Name: "new"} },
		`no subnet is named "privat-a"`:           func(_ *Cluster, p *NodePool) { p.Subnets = []SubnetRef{{"privat-a"}} },
		"an entry is repeated":                    func(_ *Cluster, p *NodePool) { p.Subnets = append(p.Subnets, p.Subnets[0]) },
		"differs from autoScalingGroup.minSize":   func(_ *Cluster, p *NodePool) { p.Count = new(5) },
		`did you mean "flatcar"?`:                 func(_ *Cluster, p *NodePool) { p.OS = "flatcr" },
		"not a whole number of seconds":           func(_ *Cluster, p *NodePool) { p.Rolling.Pause = time.Millisecond },
		"expected an octal mode":                  func(_ *Cluster, p *NodePool) { p.CustomFiles[0].Permissions = 644 },
		"must not contain ..":                     func(_ *Cluster, p *NodePool) { p.CustomFiles[0].Path = "/../a" },
		"line break":                              func(_ *Cluster, p *NodePool) { p.Kubelet.Flags["v"] = "2\nExecStart=a" },
		"maxPods: this cannot be written to a no": func(_ *Cluster, p *NodePool) { p.Kubelet.Config["maxPods"] = func() {} },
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
		c.S3URI, c.Etcd.Snapshot, c.Kubernetes.AuditLog = "s3://bucket/folder/", Snapshot{}, AuditLog{}
		c.Subnets[0].Egress, c.Etcd.Tenancy = "", ""
		c.Etcd.IAM.Role.Statements = []Statement{{Actions: []string{"s3:GetObject"}, Resources: []string{"*"}}}
		pool := c.Worker.NodePools[0]
		pool.Name, pool.MixedInstances = "0-sorts-first", MixedInstances{}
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
		"": "", "a": "a", "\ufeffé\r\n": "é\r\n", "\xff\xfe\xe9\x00": "é", "\xfe\xff\x00\xe9": "é", "\ufeff\xe9": "\xe9", "0\x00\xe9": "0\x00\xe9",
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
