package render_test

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/render"
)

const smallCluster = "clusterName: demo\nregion: us-west-2\navailabilityZone: us-west-2a\nkubernetesVersion: v1.34.3\n"

func tryRender(tb testing.TB, clusterYAML string, overrides map[string][]byte) (stack.Rendered, error) {
	tb.Helper()
	cluster, _, err := config.Parse("cluster.yaml", []byte(clusterYAML))
	if err != nil {
		tb.Fatal(err)
	}
	rendered, _, err := render.Stack(cluster, overrides)
	return rendered, err
}

func mustRender(tb testing.TB, clusterYAML string) stack.Rendered {
	tb.Helper()
	rendered, err := tryRender(tb, clusterYAML, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return rendered
}

func withPools(count int, settings string) string {
	var pools strings.Builder
	for i := range count {
		fmt.Fprintf(&pools, "    - {name: p%d, %s}\n", i, settings)
	}
	return smallCluster + "worker:\n  nodePools:\n" + pools.String()
}

type templateResource struct {
	Type       string         `yaml:"Type"`
	DependsOn  []string       `yaml:"DependsOn"`
	Properties map[string]any `yaml:"Properties"`
}

func resources(t *testing.T, rendered stack.Rendered) map[string]templateResource {
	t.Helper()
	var template struct {
		Resources map[string]templateResource `yaml:"Resources"`
	}
	if err := yaml.Unmarshal(rendered[stack.TemplateFile], &template); err != nil {
		t.Fatal(err)
	}
	return template.Resources
}

func metadata(t *testing.T, rendered stack.Rendered) *stack.Metadata {
	t.Helper()
	meta, err := stack.ParseMetadata(rendered[stack.TemplateFile])
	if err != nil {
		t.Fatal(err)
	}
	return meta
}

// Unlike the golden files, this list is not refreshed by a command: a deployed stack depends on it.
func TestLogicalIDsOfStateAreFrozen(t *testing.T) {
	all := resources(t, mustRender(t, smallCluster+"worker: {nodePools: [{name: big-jobs}]}\n"))
	for id, kind := range map[string]string{
		"Vpc":                     "AWS::EC2::VPC",
		"SubnetDefault":           "AWS::EC2::Subnet",
		"Etcd0Volume":             "AWS::EC2::Volume",
		"Etcd0Interface":          "AWS::EC2::NetworkInterface",
		"Etcd0Group":              "AWS::AutoScaling::AutoScalingGroup",
		"ControllerGroup":         "AWS::AutoScaling::AutoScalingGroup",
		"PoolBigJobsGroup":        "AWS::AutoScaling::AutoScalingGroup",
		"InternalZone":            "AWS::Route53::HostedZone",
		"InternalApiLoadBalancer": "AWS::ElasticLoadBalancingV2::LoadBalancer",
		"ApiDefaultLoadBalancer":  "AWS::ElasticLoadBalancingV2::LoadBalancer",
	} {
		if all[id].Type != kind {
			t.Errorf("%s is %q, want %s", id, all[id].Type, kind)
		}
	}
}

func TestGroupsRollInOrder(t *testing.T) {
	const settings = "  nodePoolRollingStrategy: Sequential\netcd: {count: 3}\n"
	all := resources(t, mustRender(t, withPools(2, "count: 1")+settings))
	order := []string{"Etcd0Group", "Etcd1Group", "Etcd2Group", "ControllerGroup", "PoolP0Group", "PoolP1Group"}
	for i, id := range order[1:] {
		if !slices.Contains(all[id].DependsOn, order[i]) {
			t.Errorf("%s does not wait for %s", id, order[i])
		}
		if _, resets := all[id].Properties["DesiredCapacity"]; resets {
			t.Errorf("%s would reset its live size", id)
		}
	}
}

func TestEveryDependencyExists(t *testing.T) {
	eachGoldenCluster(t, func(t *testing.T, _ string, rendered stack.Rendered) {
		all := resources(t, rendered)
		for id, resource := range all {
			for _, needed := range resource.DependsOn {
				if _, exists := all[needed]; !exists {
					t.Errorf("%s depends on the missing %s", id, needed)
				}
			}
		}
	})
}

// The template's Metadata is written without yaml.v3's own rules for structs, and read back with them.
func TestMetadataReadsBackWhole(t *testing.T) {
	eachGoldenCluster(t, func(t *testing.T, _ string, rendered stack.Rendered) {
		var written struct {
			Metadata struct {
				KubeAws any `yaml:"KubeAws"`
			} `yaml:"Metadata"`
		}
		var readBack any
		text, err := yaml.Marshal(metadata(t, rendered))
		err = errors.Join(err, yaml.Unmarshal(text, &readBack), yaml.Unmarshal(rendered[stack.TemplateFile], &written))
		if err != nil || !reflect.DeepEqual(readBack, written.Metadata.KubeAws) {
			t.Errorf("got %v and\n%v\nwant\n%v", err, readBack, written.Metadata.KubeAws)
		}
	})
}

// CloudFormation refuses a null, and cfn-lint does not look for one.
func TestNoPropertyIsNull(t *testing.T) {
	eachGoldenCluster(t, func(t *testing.T, _ string, rendered stack.Rendered) {
		if found := regexp.MustCompile(`(?m)^.* null$`).Find(rendered[stack.TemplateFile]); found != nil {
			t.Errorf("%s", found)
		}
	})
}

func TestTemplateNamesNoAccountOrPartition(t *testing.T) {
	template := mustRender(t,
		withPools(1, "count: 1")+"addons: {ebsCsiDriver: {enabled: true}, ecr: {enabled: true}}\n")[stack.TemplateFile]
	if found := regexp.MustCompile(`arn:aws\S*|:\d{12}:`).Find(template); found != nil {
		t.Errorf("the template holds %s", found)
	}
}

func TestTagsStayText(t *testing.T) {
	values := []string{
		"yes", "0123", "1:30", "null", "${AWS::Region}", "a: b # c", "two\nlines", `"quoted" \`,
		"café 🚀", "!Ref Vpc", "", "a?b", "{x}, [y]",
	}
	tags := map[string]string{}
	for i, value := range values {
		tags[fmt.Sprint("Tag", i)] = value
	}
	settings, err := yaml.Marshal(map[string]any{"stackTags": tags, "controller": map[string]any{"instanceTags": tags}})
	if err != nil {
		t.Fatal(err)
	}
	rendered := mustRender(t, smallCluster+string(settings))

	if strings.ContainsFunc(string(rendered[stack.TemplateFile]), func(r rune) bool { return r > 127 }) {
		t.Error("the template is not ASCII")
	}
	if got := metadata(t, rendered).StackTags; !maps.Equal(got, tags) {
		t.Errorf("stack tags are %q, want %q", got, tags)
	}
	data, err := yaml.Marshal(resources(t, rendered)["ControllerLaunchTemplate"].Properties["LaunchTemplateData"])
	if err != nil {
		t.Fatal(err)
	}
	var launch struct {
		TagSpecifications []struct {
			Tags []map[string]any `yaml:"Tags"`
		} `yaml:"TagSpecifications"`
	}
	if err := yaml.Unmarshal(data, &launch); err != nil {
		t.Fatal(err)
	}
	for key, value := range tags {
		if !slices.ContainsFunc(launch.TagSpecifications[0].Tags,
			func(tag map[string]any) bool { return tag["Key"] == key && tag["Value"] == value }) {
			t.Errorf("no instance tag %s = %q", key, value)
		}
	}
	// YAML 1.1, which CloudFormation reads, takes these for a boolean and numbers.
	for _, bare := range []string{": yes", ": 1:30", ": 0123"} {
		if strings.Contains(string(rendered[stack.TemplateFile]), bare) {
			t.Errorf("%q is not quoted", bare)
		}
	}
}

func TestAWSLimitsAreCheckedAtRender(t *testing.T) {
	patch := func(text string) map[string][]byte { return map[string][]byte{"patches/big.yaml": []byte(text)} }
	var manyLabels strings.Builder
	for i := range 48 {
		fmt.Fprintf(&manyLabels, "label%d: x, ", i)
	}
	autoscaled := withPools(1,
		"autoScalingGroup: {minSize: 0, maxSize: 2}, autoscaling: {clusterAutoscaler: {enabled: true}}, nodeLabels: {"+
			manyLabels.String()+"}")
	longStatement := "controller: {iam: {role: {statements: [{effect: Allow, actions: ['s3:GetObject'], resources: [" +
		strings.Repeat("'arn:aws:s3:::"+strings.Repeat("a", 60)+"/*', ", 100) + "]}]}}}\n"

	for want, test := range map[string]struct {
		cluster   string
		overrides map[string][]byte
	}{
		"Resources and a stack holds 500": {
			cluster: withPools(120,
				"iam: {role: {managedPolicies: [{arn: 'arn:aws:iam::aws:policy/ReadOnlyAccess'}]}}"),
		},
		"tags and AWS allows 50":      {cluster: autoscaled + "addons: {clusterAutoscaler: {enabled: true}}\n"},
		"characters of inline policy": {cluster: smallCluster + longStatement},
		"user data and EC2 takes 16 KB": {smallCluster,
			patch("Resources: {ControllerLaunchTemplate: {Properties: {LaunchTemplateData: {UserData: " +
				strings.Repeat("x", 17_000) + "}}}}")},
		"CloudFormation takes 1000000": {
			smallCluster, patch("Resources: {Vpc: {Metadata: {Note: " + strings.Repeat("x", 1_000_000) + "}}}"),
		},
	} {
		t.Run(want, func(t *testing.T) {
			_, err := tryRender(t, test.cluster, test.overrides)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

// The latest release rendered this cluster, whose role has since gained statements.
func TestAFullRoleMovesTheCloudControllersStatementsOut(t *testing.T) {
	const policy = "ControllerCloudPolicy"
	addons := smallCluster + "addons: {ebsCsiDriver: {enabled: true}, clusterAutoscaler: {enabled: true}}\n"
	if _, exists := resources(t, mustRender(t, addons))[policy]; exists {
		t.Errorf("a role with room has %s", policy)
	}
	rendered := mustRender(t, addons+"controller: {iam: {role: {statements: [{actions: ['s3:GetObject'], resources: ["+
		strings.Repeat("'arn:aws:s3:::"+strings.Repeat("a", 60)+"/*', ", 20)+"]}]}}}\n")
	if _, exists := resources(t, rendered)[policy]; !exists {
		t.Errorf("a full role has no %s", policy)
	}
	if count := strings.Count(string(rendered[stack.TemplateFile]), "Sid: CloudRead"); count != 1 {
		t.Errorf("the cloud controller's statements appear %d times", count)
	}
}

func BenchmarkStack(b *testing.B) {
	for _, pools := range []int{1, 10, 100} {
		cluster := withPools(pools, "count: 2")
		b.Run(fmt.Sprint(pools, " pools"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustRender(b, cluster)
			}
		})
	}
}
