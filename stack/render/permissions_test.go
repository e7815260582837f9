package render_test

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/internal/feature"
	"kube-aws/stack/internal/nodepath"
	"kube-aws/stack/internal/policy"
)

var scriptAction = regexp.MustCompile(`\baws_call ([a-z0-9]+) ([A-Z][A-Za-z]+)`)

func loadGolden(t *testing.T, dir string) *config.Cluster {
	t.Helper()
	cluster, _, err := config.Load(dir + "/cluster.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return cluster
}

func allows(statements []policy.Statement, action string) bool {
	return slices.ContainsFunc(statements, func(s policy.Statement) bool {
		return s.Effect == "Allow" && slices.ContainsFunc(s.Action, func(pattern string) bool {
			matched, _ := path.Match(pattern, action)
			return matched
		})
	})
}

func TestEveryCallOfAScriptHasAStatement(t *testing.T) {
	eachGoldenCluster(t, func(t *testing.T, dir string, rendered stack.Rendered) {
		cluster := loadGolden(t, dir)
		features := feature.All(cluster)
		for _, g := range metadata(t, rendered).Groups {
			statements, calls := features.Statements(g.Role), 0
			library := string(rendered[stack.NodeTree(g.Name)+"/opt/kube-aws/lib/aws.sh"])
			for name, content := range rendered {
				if !strings.HasPrefix(name, stack.NodeTree(g.Name)+"/") {
					continue
				}
				if strings.Contains(name, nodepath.AlertScripts) && !cluster.Alerts.On() {
					continue
				}
				for _, call := range scriptAction.FindAllStringSubmatch(string(content), -1) {
					calls++
					if action := policy.Action(call[1], call[2]); !allows(statements, action) {
						t.Errorf("%s calls %s, which no feature allows the role %s", name, action, g.Role)
					}
					if !strings.Contains(library, "["+call[1]+"]=") {
						t.Errorf("%s calls %s, whose API version aws_call in lib/aws.sh lacks", name, call[1])
					}
				}
			}
			if calls == 0 {
				t.Errorf("found no call in the scripts of %s", g.Name)
			}
		}
	})
}

// Loading checks the VPC endpoints, so core/config lists their services, and it cannot import the features.
func TestEveryServiceOfAFeatureHasAnEndpoint(t *testing.T) {
	eachGoldenCluster(t, func(t *testing.T, dir string, _ stack.Rendered) {
		cluster := loadGolden(t, dir)
		cluster.VPCEndpoints = config.VPCEndpoints{Enabled: true}
		cluster.Etcd.OS = "flatcar" // every role may call SSM, and only Flatcar has its agent
		for _, role := range stack.Roles() {
			for _, statement := range feature.All(cluster).Statements(role) {
				for _, endpoint := range endpointsFor(statement) {
					if !hasEndpoint(cluster, endpoint) {
						t.Errorf("%s needs %s; add it to calledServices in core/config", statement.Sid, endpoint)
					}
				}
			}
		}
	})
}

func endpointsFor(statement policy.Statement) (endpoints []string) {
	if statement.Condition["StringLike"]["kms:ViaService"] != nil {
		return nil // another service makes the call
	}
	for _, action := range statement.Action {
		endpoints = append(endpoints, endpointsOf(policy.Service(action))...)
	}
	return slices.Compact(endpoints)
}
