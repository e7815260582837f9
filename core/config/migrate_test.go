package config

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kube-aws/core/config/internal/legacy"
)

var roundsPerKey = flag.Int("rounds", 2, "values to try for each older key")

// translations pairs older settings with today's for the same cluster.
func translations() [][2]string {
	return [][2]string{
		{"controllerCount: 2\ncontrollerRootVolumeSize: 40\netcdCount: 3\netcdDataVolumeIOPS: 4000",
			"controller: {count: 2, rootVolume: {size: 40}}\netcd: {count: 3, dataVolume: {iops: 4000}}"},
		{"workerCount: 6\nworkerSpotPrice: 0.05\nexperimental: {nodeLabels: {a: b}}",
			"worker: {nodePools: [{name: default, count: 6, spotPrice: 0.05, nodeLabels: {a: b}}]}"},
		{"workerInstanceType: c5.large\nworker: {nodePools: [{name: a}, {name: b, instanceType: m5.large}]}",
			"worker: {nodePools: [{name: a, instanceType: c5.large}, {name: b, instanceType: m5.large}]}"},
		{"worker: {autoScalingGroup: {minSize: 1, maxSize: 4}}",
			"worker: {nodePools: [{name: default, autoScalingGroup: {minSize: 1, maxSize: 4}}]}"},
		{"vpc: {id: vpc-1, internetGatewayId: igw-1, vpcCIDR: 172.20.0.0/16}",
			"vpc: {id: vpc-1, internetGatewayId: igw-1}\nvpcCIDR: 172.20.0.0/16"},
		{"vpcId: vpc-1\ninternetGateway: {id: igw-1}", "vpc: {id: vpc-1, internetGatewayId: igw-1}"},
		{"externalDNSName: a.example.com\ncreateRecordSet: false\nhostedZoneId: Z1", "externalDNSName: a.example.com"},
		{"apiEndpoints: [{name: a, dnsName: a.b, loadBalancer: {type: classic, recordSetManaged: true, hostedZone: " +
			"{id: /hostedzone/Z1}}}]", "apiEndpoints: [{name: a, dnsName: a.b, loadBalancer: {hostedZone: {id: Z1}}}]"},
		{"waitSignal: {enabled: true, maxBatchSize: 2}\n" + onePool("waitSignal: {enabled: false}"),
			"controller: {rolling: {batchSize: 2}}\n" + onePool("rolling: {batchSize: 2, waitForSignal: false}")},
		{"experimental: {nodeDrainer: {enabled: true, drainTimeout: 5}}\n" + onePool("nodeDrainer: {enabled: false}"),
			"controller: {rolling: {drainTimeout: 5m}}\n" + onePool("rolling: {drain: false, drainTimeout: 5m}")},
		{"controller: {createTimeout: PT30M}", "controller: {createTimeout: 30m, rolling: {signalTimeout: 30m}}"},
		{onePool("autoScalingGroup: {mixedInstances: {enabled: true, spotInstancePools: 2}}"),
			onePool("mixedInstances: {enabled: true, spotInstancePools: 2, spotAllocationStrategy: lowest-price}")},
		{onePool("kubeletOpts: --v 2 --fail-swap-on --kube-reserved='b=c', featureGates: {AllBeta: 'true'}"),
			onePool("kubelet: {flags: {v: 2, fail-swap-on: true, kube-reserved: b=c}, featureGates: {AllBeta: true}}")},
		{onePool("loadBalancer: {enabled: true, names: [web]}, targetGroup: {enabled: false, arns: [a]}"),
			onePool("loadBalancerNames: [web]")},
		{onePool("iam: {role: {name: r, strictName: false}}"), onePool("iam: {role: {name: demo-us-west-2-r}}")},
		{
			"etcd: {customSystemdUnits: [{name: a.service, command: start, enable: false, runtime: true, drop-ins: " +
				"[{name: b.conf, content: c}]}, {name: d.timer, command: stop}]}",
			"etcd: {customSystemdUnits: [{name: a.service, enable: true, dropIns: [{name: b.conf, content: c}]}, " +
				"{name: d.timer, mask: true}]}",
		},
		{"kubernetes: {kubeScheduler: {flags: [{name: v, value: '4'}]}, networking: {selfHosting: {type: canal, " +
			"typha: false}}}", "kubernetes: {scheduler: {flags: {v: 4}}, networking: {networkPolicy: true}}"},
		{"experimental: {auditLog: {enabled: true, maxage: 7, logpath: /dev/stdout}}",
			"kubernetes: {auditLog: {enabled: true, maxAge: 7, logPath: '-'}}"},
		{"experimental: {admission: {alwaysPullImages: {enabled: true}}}",
			"kubernetes: {apiServer: {flags: {enable-admission-plugins: 'NodeRestriction,AlwaysPullImages'}}}"},
		{"useCalico: false\nkubelet: {RotateCerts: {enabled: true}}\n" +
			"experimental: {kiamSupport: {enabled: false}, awsEnvironment: {enabled: no, environment: {A: b}}}\n" +
			"hostOS:", ""},
	}
}

func migrated(t *testing.T, text string) Migration {
	t.Helper()
	migration, err := Migrate("cluster.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if migration.File == nil {
		migration.File = []byte(text)
	} else if again, err := Migrate("cluster.yaml", migration.File); err != nil || again.File != nil {
		t.Errorf("a second migration gives %v, %q", err, append(again.Changes, again.Decisions...))
	}
	return migration
}

func TestOlderSettingsMeanTheSame(t *testing.T) {
	for _, pair := range translations() {
		old, today := head+pair[0], head+pair[1]
		want := parseCleanly(t, today)
		expect(t, "reading "+pair[0], parseCleanly(t, old), want)
		expect(t, "migrating "+pair[0], parseCleanly(t, string(migrated(t, old).File)),
			parseCleanly(t, string(migrated(t, today).File)))
		expect(t, "migrating today's form", migrated(t, today).OnlySubnets, true)
	}
}

func TestMigrateTranslatesAmazonVPC(t *testing.T) {
	const (
		on    = "kubernetes: {networking: {amazonVPC: {enabled: true}}}\n"
		today = "kubernetes: {networking: {plugin: amazon-vpc, prefixDelegation: false}}\n"
	)
	own := func(networking string) string {
		return "podCIDR: 10.4.0.0/16\nkubernetes: {networking: {" + networking + "}}\n"
	}
	for _, pair := range [][2]string{
		{on, today},
		{on + "vpcCIDR: 10.0.0.0/16\npodCIDR: 10.0.0.0/16\nuseCalico: true\n", today},
		{own("selfHosting: {type: canal, typha: true}, amazonVpc: {enabled: yes}"), today},
		{own("amazonVPC: {enabled: false}"), own("plugin: flannel")},
		{own("plugin: none, amazonVPC: {enabled: true}"), own("plugin: none")},
	} {
		old, want := pair[0], pair[1]
		expect(t, old, parseCleanly(t, string(migrated(t, head+old).File)),
			parseCleanly(t, string(migrated(t, head+want).File)))
	}

	// A cluster may be running flannel from such a file, and must go on doing so.
	c, warnings := parseWithWarnings(t, head+on)
	if c.Kubernetes.Networking.Plugin != "flannel" || len(warnings) != 1 || !strings.Contains(warnings[0], "migrate") {
		t.Errorf("reading it gives %s and %q", c.Kubernetes.Networking.Plugin, warnings)
	}
}

const commentedOldFile = `# Our cluster.
clusterName: demo # not prod
region: us-west-2
kubernetesVersion: v1.9.3
amiId: ami-1

# Three is enough.
etcdCount: 3
vpcId: vpc-1
routeTableId: rtb-1
availabilityZone: us-west-2a
cloudWatchLogging:
  enabled: true # for audits
worker:
  nodePools:
  - # The only pool.
    name: a
    nodeLabels:
      node-role.kubernetes.io/web: "" # see "a # b"
    customFiles:
    - path: /opt/a
      content: |
        # part of the file
        echo a # this too
#  - name: b
`

func TestMigrateKeepsComments(t *testing.T) {
	migration := migrated(t, strings.ReplaceAll(commentedOldFile, "\n", "\r\n"))
	expect(t, "file", string(migration.File), strings.ReplaceAll(`# Our cluster.
clusterName: demo # not prod
region: us-west-2
kubernetesVersion: v1.36.3
# TODO amiId: an image of that time cannot run today's nodes; up takes the current Flatcar, `+
		`the successor of Container Linux, and kube-aws pin writes it here
# amiId: ami-1

etcd:
  # Three is enough.
  count: 3
  subnets: [{name: default}]
vpc:
  id: vpc-1
subnets:
  - name: default
    availabilityZone: us-west-2a
    instanceCIDR: 10.0.0.0/24
    routeTable:
      id: rtb-1
# TODO cloudWatchLogging: retired, and has no effect; run a log shipper, such as Fluent Bit, as a DaemonSet
# cloudWatchLogging:
#   enabled: true
# for audits
worker:
  nodePools:
    # The only pool.
    - name: a
      nodeLabels:
        node.kubernetes.io/web: "" # see "a # b"
      customFiles:
        - path: /opt/a
          content: |
            # part of the file
            echo a # this too
  subnets: [{name: default}]
apiEndpoints:
  - name: default
    loadBalancer:
      subnets: [{name: default}]
controller:
  subnets: [{name: default}]
internalLoadBalancer:
  subnets: [{name: default}]
#  - name: b
`, "\n", "\r\n"))
	decisions := strings.Join(migration.Decisions, "\n")
	for _, want := range []string{"line 5: amiId", "line 12: cloudWatchLogging", "change the selectors"} {
		if !strings.Contains(decisions, want) {
			t.Errorf("no %q in:\n%s", want, decisions)
		}
	}
	parseCleanly(t, string(migration.File))
}

func TestMigrateLeavesWhatItCannotTranslate(t *testing.T) {
	file := string(migrated(t,
		"clusterName: demo\nregion: us-west-2\nkubernetesVersion: v1.9.3\nvpc: {idFromStackOutput: infra-Vpc}\n").File)
	_, _, err := Parse("cluster.yaml", []byte(file))
	if err == nil || !strings.Contains(err.Error(), "vpc.idFromStackOutput") {
		t.Errorf("got %v for:\n%s", err, file)
	}
}

func TestMigrateSetsAsideWhatOnlyTheOriginalLetPass(t *testing.T) {
	const settings = `loadBalancer: {private: false}
worker:
  nodePools:
    - &first
      name: a
      subnet: [default]
      customFiles:
        - path: /sys/module/nf_conntrack/parameters/hashsize
          content: "131072"
        - {path: /etc/kept, content: a}
    - <<: *first
      name: b
`
	const cluster = "clusterName: demo\nregion: us-west-2\navailabilityZone: us-west-2a\n"
	migration := migrated(t, cluster+"kubernetesVersion: v1.9.3\n"+settings)
	for _, pool := range parseCleanly(t, string(migration.File)).Worker.NodePools {
		if len(pool.CustomFiles) != 1 || pool.CustomFiles[0].Path != "/etc/kept" {
			t.Errorf("pool %s has the files %v", pool.Name, pool.CustomFiles)
		}
	}
	for _, want := range []string{"loadBalancer: unknown key", `did you mean "subnets"?`,
		"hashsize does not exist yet"} {
		if !strings.Contains(strings.Join(migration.Decisions, "\n"), want) ||
			!strings.Contains(string(migration.File), want) {
			t.Errorf("%q is not both listed and kept as a comment:\n%s\n%s", want, migration.Decisions, migration.File)
		}
	}
	if !strings.Contains(string(migration.File), "131072") {
		t.Errorf("the file's content is lost:\n%s", migration.File)
	}

	// In a file for a supported version they are mistakes, for their author to fix.
	today := migrated(t, cluster+"kubernetesVersion: v1.34.3\netcdCount: 3\n"+settings)
	_, _, err := Parse("cluster.yaml", today.File)
	if err == nil || !strings.Contains(err.Error(), `unknown key "subnet"`) {
		t.Errorf("got %v", err)
	}
}

// The files have the shapes of those that users of the original kube-aws have published.
func TestOriginalFilesMigrate(t *testing.T) {
	paths, _ := filepath.Glob("testdata/original/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			old, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			text := string(migrated(t, string(old)).File)
			if !strings.Contains(text, "clusterName:") {
				text += "clusterName: demo\n"
			}
			if c, _ := parseWithWarnings(t, text); len(c.Worker.NodePools) == 0 || c.AMIID != "" {
				t.Errorf("no workers, or an old image, in:\n%s", text)
			}
		})
	}
}

func TestSetNeedsAPoolThatIsWrittenOut(t *testing.T) {
	_, err := Set([]byte(head+"workerCount: 2\n"), []string{"worker", "nodePools", "default", "amiId"}, "ami-1")
	if err == nil || !strings.Contains(err.Error(), "migrate") {
		t.Errorf("got %v", err)
	}
}

// A byte-level fuzzer seldom spells an older key, so this pairs them with values of every shape.
func TestOlderKeysWithAnyValue(t *testing.T) {
	values := []string{
		"", "true", "false", "3", "a", "[]", "[a]", "[{name: a}]", "{}", "{a: b}", "{enabled: true}",
		"{enabled: [a], names: a, type: {}}",
	}
	wrappers := map[string]string{
		"top level":  "%s",
		"controller": "controller: {%s}", "etcd": "etcd: {%s}", "pool": "worker: {nodePools: [{name: a, %s}]}",
		"subnet":      "subnets: [{name: a, availabilityZone: us-west-2a, instanceCIDR: 10.0.0.0/24, %s}]",
		"endpoint":    "apiEndpoints: [{name: a, dnsName: a.b, %s}]",
		"custom file": "etcd: {customFiles: [{path: /etc/a, %s}]}",
		"custom unit": "etcd: {customSystemdUnits: [{name: a.service, %s}]}",
	}
	neighbours := []string{
		"", "", "", "worker: a", "worker: {nodePools: [a]}", "controller: [a]", "subnets: [a]", "apiEndpoints: {a: b}",
		"kubernetes: a", "workerCount: 2",
	}
	random := rand.New(rand.NewPCG(3, 4))
	for _, entry := range legacy.Entries() {
		for _, key := range entry.Keys {
			for range *roundsPerKey {
				nested := strings.ReplaceAll(key, ".", ": {") + ": " + values[random.IntN(len(values))] +
					strings.Repeat("}", strings.Count(key, "."))
				text := head + fmt.Sprintf(wrappers[entry.Under[random.IntN(len(entry.Under))]], nested) + "\n" +
					neighbours[random.IntN(len(neighbours))]
				migration, migrateErr := Migrate("cluster.yaml", []byte(text))
				if _, _, err := parseAny(t, text); err != nil {
					continue
				}
				parseWithWarnings(t, text)
				if migrateErr == nil && migration.File != nil {
					_, _, migrateErr = Parse("migrated", migration.File)
				}
				if migrateErr != nil {
					t.Errorf("%v\nafter migrating:\n%s", migrateErr, text)
				}
			}
		}
	}
}

func TestMigrateKeepsWhatAnEmptyListOfSourcesMeant(t *testing.T) {
	const endpoint = `apiEndpoints:
- name: a
  loadBalancer:
    apiAccessAllowedSourceCIDRs:
    # - 192.0.2.0/24
    private: false
`
	for version, want := range map[string]int{"v1.9.3": 0, "v1.36.3": 1} {
		file := string(migrated(t, strings.Replace(head, "v1.36.3", version, 1)+endpoint).File)
		c, _ := parseWithWarnings(t, file)
		sources := c.AdminEndpoint().LoadBalancer.APIAccessAllowedSourceCIDRs
		if len(sources) != want || !strings.Contains(file, "# - 192.0.2.0/24") {
			t.Errorf("%s allows %v:\n%s", version, sources, file)
		}
	}
}

func TestMigrateRenamesReservedLabelsInAFlag(t *testing.T) {
	c := parseCleanly(t,
		string(migrated(t, head+onePool("kubeletOpts: '--node-labels=a=b,kubernetes.io/role=web'")).File))
	expect(t, "labels", c.Worker.NodePools[0].Kubelet.Flags["node-labels"], "a=b,node.kubernetes.io/role=web")
}
