package plan_test

import (
	"encoding/base64"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan"
)

const defaultSeed = 1

var mutationSeed = flag.Uint64("mutation-seed", defaultSeed,
	"chooses among similar resources, such as etcd's members, and among new values")

// randomFor returns each mutation its own random numbers, so that a new mutation changes no other's verdict.
func randomFor(name string) *rand.Rand {
	return rand.New(rand.NewPCG(*mutationSeed, uint64(crc32.ChecksumIEEE([]byte(name)))))
}

// harmlessClass excuses the mutations whose names it matches.
type harmlessClass struct {
	pattern, reason string
}

// judgeQuiet fails for a quiet mutation that no class excuses, and for a class that excuses none.
func judgeQuiet(t *testing.T, verdicts map[string]string, classes []harmlessClass) {
	t.Helper()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(verdicts)), func(name string) bool {
		return verdicts[name] != quiet
	})
	t.Logf("%d mutations, of which %d pass quietly", len(verdicts), len(names))
	for _, class := range classes {
		pattern, before := regexp.MustCompile(class.pattern), len(names)
		if names = slices.DeleteFunc(names, pattern.MatchString); len(names) == before {
			t.Errorf("no mutation needs the class %q", class.reason)
		}
		t.Logf("%3d harmless: %s", before-len(names), class.reason)
	}
	if len(names) > 0 {
		t.Errorf("the guard must notice these, or they must join a harmless class:\n%s", strings.Join(names, "\n"))
	}
}

// mutation removes or alters one part of one resource.
type mutation struct {
	deployed *plan.Plan
	id       string
	// change is nil to remove the resource.
	change func() cfn.Resource
}

func (m mutation) plan() *plan.Plan {
	resources := m.deployed.DeployedResources()
	if m.change != nil {
		resources[m.id] = m.change()
		return m.deployed.WithResources(resources)
	}
	// Rendering refuses a reference to nothing, so a patch would have to take those out too.
	delete(resources, m.id)
	for id, resource := range resources {
		resource.Properties, resource.Attributes = cfn.Map(unhooked(resource.Properties, m.id)),
			cfn.Map(unhooked(resource.Attributes, m.id))
		resources[id] = resource
	}
	return m.deployed.WithResources(resources)
}

func unhooked(value any, id string) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, item := range value {
			if item = unhooked(item, id); item != nil {
				kept[key] = item
			}
		}
		return kept
	case []any:
		kept := []any{}
		for _, item := range value {
			if item = unhooked(item, id); item != nil {
				kept = append(kept, item)
			}
		}
		return kept
	}
	if value == id ||
		slices.ContainsFunc(cfn.References(value), func(r cfn.Reference) bool { return r.Resource == id }) {
		return nil
	}
	return value
}

// eachPart visits all parts of a value.
// with returns the whole value with another in that part's place, or none for nil.
func eachPart(path string, value any, with func(any) any, visit func(path string, value any, with func(any) any)) {
	if path != "" {
		visit(path, value, with)
	}
	for _, key := range slices.Sorted(maps.Keys(cfn.Map(value))) {
		eachPart(strings.TrimPrefix(path+"."+key, "."), cfn.At(value, key), func(other any) any {
			changed := maps.Clone(cfn.Map(value))
			if changed[key] = other; other == nil {
				delete(changed, key)
			}
			return with(changed)
		}, visit)
	}
	list, _ := value.([]any)
	for i, item := range list {
		name := cfn.Text(cfn.At(item, "Key")) + cfn.Text(cfn.At(item, "Sid")) + cfn.Text(cfn.At(item, "PolicyName"))
		eachPart(path+"["+name+"]", item, func(other any) any {
			changed := slices.Clone(list)
			changed[i] = other
			return with(slices.DeleteFunc(changed, func(item any) bool { return item == nil }))
		}, visit)
	}
}

// altered returns a value that a person might put in another's place.
func altered(random *rand.Rand, value any, resources map[string]cfn.Resource) string {
	text := value.(string)
	if target, ok := cfn.Target(value); ok {
		others := slices.DeleteFunc(slices.Sorted(maps.Keys(resources)), func(id string) bool {
			// Every security group but etcd's admits the nodes on 443, and so would serve a VPC endpoint.
			serves := target.Resource == "VpcEndpointsSecurityGroup" && id != "EtcdSecurityGroup"
			return serves || kindOf(id) == kindOf(target.Resource) ||
				resources[id].Type != resources[target.Resource].Type
		})
		if len(others) == 0 {
			return text
		}
		other := others[random.IntN(len(others))]
		return cfn.Rename(value, func(string) string { return other }).(string)
	}
	if number, ok := cfn.Int(value); ok && number >= 0 {
		return fmt.Sprint(number + 1 + random.IntN(3))
	}
	if strings.HasPrefix(text, cfn.Base64Prefix) {
		return cfn.Base64Prefix + "#!/bin/sh"
	}
	if regexp.MustCompile(`^[0-9.]+/\d+$`).MatchString(text) {
		return "192.168.7.0/24"
	}
	for pair := range slices.Chunk([]string{
		"true", "false", "Allow", "Deny", "tcp", "udp", "TCP", "UDP", "HTTPS", "HTTP", "-1", "icmp",
		"internal", "internet-facing",
		"enabled", "disabled", "required", "optional", "network", "application", "instance", "ip", "A",
		"AAAA", "Delete", "Retain",
	}, 2) {
		if i := slices.Index(pair, text); i >= 0 {
			return pair[1-i]
		}
	}
	if strings.HasPrefix(text, "/") {
		return text + "x"
	}
	return "other" + strings.TrimSuffix(text, "*") + "x"
}

var namedID = regexp.MustCompile(`^(Etcd)\d+(.*)$|^(NatGateway).*?(Address)?$|` +
	`^(Subnet(?:Public|Private)?).*?(Association|RouteTable|Route)?$|` +
	`^(Pool).*?(Group|LaunchTemplate|Role|Profile)$|` +
	`^(Api).*?(LoadBalancer|TargetGroup|SecurityGroup|Listener|Record)$|` +
	`^(ControllerAllowsApiFromApi|VpcEndpointFor|AddonsWait|AlertsWait|AlertsEmail).*$|` +
	`^(AlarmControlPlaneUp|Alarm).*$`)

// kindOf is alike for resources that differ only in their member, zone, pool or endpoint.
func kindOf(id string) string {
	if match := namedID.FindStringSubmatch(id); match != nil {
		return strings.Join(match[1:], "")
	}
	return id
}

func goldenMutations(t *testing.T) map[string][]mutation {
	configs, err := filepath.Glob("../render/testdata/*/cluster.yaml")
	if err != nil || len(configs) == 0 {
		t.Fatalf("no golden clusters: %v", err)
	}
	// This one has three zones and members, and hides nothing in an existing VPC. The others add what it lacks.
	// Pods' subnets need no routes, and so must not stand for the other clusters' subnets.
	rank := func(config string) int {
		return strings.Count(config, "amazon-vpc") - strings.Count(config, "highly-available")
	}
	slices.SortStableFunc(configs, func(a, b string) int { return rank(a) - rank(b) })
	mutations := map[string][]mutation{}
	for _, config := range configs {
		text, err := os.ReadFile(config)
		if err != nil {
			t.Fatal(err)
		}
		deployed, err := plan.Deployed(rendered(t, string(text), nil))
		if err != nil {
			t.Fatal(err)
		}
		resources := deployed.DeployedResources()
		expect(t, verdict(deployed.WithResources(resources)))
		for _, id := range slices.Sorted(maps.Keys(resources)) {
			add := func(name string, change func() cfn.Resource) {
				name = strings.ReplaceAll(name, "/"+deployed.Cluster+"]", "/NAME]")
				if earlier := mutations[name]; earlier == nil || earlier[0].deployed == deployed {
					mutations[name] = append(earlier, mutation{deployed, id, change})
				}
			}
			add("remove "+kindOf(id), nil)
			resource := resources[id]
			whole := map[string]any{"Properties": resource.Properties}
			maps.Copy(whole, resource.Attributes)
			eachPart("", whole, func(changed any) any { return changed },
				func(path string, value any, with func(any) any) {
					to := func(other any) func() cfn.Resource {
						return func() cfn.Resource {
							attributes := cfn.Map(with(other))
							changed := cfn.Resource{
								Type:       resource.Type,
								Properties: cfn.Map(attributes["Properties"]),
								Attributes: attributes,
							}
							delete(attributes, "Properties")
							return changed
						}
					}
					if strings.HasSuffix(path, "].Key") {
						return // as good as removing the entry
					}
					path = kindOf(id) + "." + strings.TrimPrefix(path, "Properties.")
					if !strings.HasSuffix(path, ".Properties") {
						add("remove "+path, to(nil))
					}
					if _, isText := value.(string); isText {
						if other := altered(randomFor(path), value, resources); other != value {
							add("alter "+path, to(other))
						}
					}
				})
		}
	}
	return mutations
}

func TestEveryMutationOfTheTemplatesIsJudged(t *testing.T) {
	t.Parallel()
	verdicts := map[string]string{}
	for name, alike := range goldenMutations(t) {
		p := alike[randomFor(name).IntN(len(alike))].plan()
		verdicts[name] = gravestVerdict(p)
		checkNames(t, name, p)
	}
	judgeQuiet(t, verdicts, harmlessInTemplates)
	checkVerdicts(t, "verdicts-templates.txt", verdicts)
}

var flagLine = regexp.MustCompile(`(?m)^.*--([a-z-]+)=([^"\n]*).*\n`)

func TestEveryMutationOfTheBuiltInFlagsIsJudged(t *testing.T) {
	t.Parallel()
	before := edit{}.side(t)
	verdicts := map[string]string{}
	for _, program := range []struct{ name, group, path string }{
		{"etcd", fmt.Sprint("etcd-", randomFor("etcd").IntN(3)), "/etc/etcd/etcd.flags"},
		{"kube-apiserver", "controller", apiServerPod},
		{"kube-controller-manager", "controller", "/etc/kubernetes/manifests/kube-controller-manager.yaml"},
		{"kube-scheduler", "controller", schedulerPod},
	} {
		text := string(before.Rendered["nodes/"+program.group+program.path])
		lines := flagLine.FindAllStringSubmatch(text, -1)
		if len(lines) < 5 {
			t.Fatalf("%s has only the flags %q", program.name, lines)
		}
		for _, match := range lines {
			line, name, value := match[0], program.name+" --"+match[1], match[2]
			for verdicts["remove "+name] != "" {
				name += " (again)"
			}
			otherValue := strings.Replace(line, "="+value, "="+altered(randomFor(name), value, nil), 1)
			for verb, other := range map[string]string{"remove": "", "alter": otherValue} {
				changed := strings.Replace(text, line, other, 1)
				after := withNodeFile(t, before, program.group, program.path, text, changed)
				p := compare(t, before, after)
				verdicts[verb+" "+name] = gravestVerdict(p)
				checkNames(t, verb+" "+name, p)
			}
		}
	}
	judgeQuiet(t, verdicts, harmlessFlags)
	checkVerdicts(t, "verdicts-flags.txt", verdicts)
}

// withNodeFile changes one group's file as an override would, without the cost of a render.
func withNodeFile(t *testing.T, side plan.Side, group, path, old, content string) plan.Side {
	t.Helper()
	if old == content {
		t.Fatalf("%s stays as it is", path)
	}
	files, name := maps.Clone(side.Rendered), stack.NodeConfigFile(group)
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	files[name] = []byte(edits{encode(old), encode(content)}.applyTo(t, string(files[name])))
	files[stack.TemplateFile] = []byte(edits{stack.Hash(side.Rendered[name]), stack.Hash(files[name])}.applyTo(t,
		string(files[stack.TemplateFile])))
	return plan.Side{Rendered: files}
}
