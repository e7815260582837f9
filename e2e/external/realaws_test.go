//go:build e2e

package external_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kube-aws/e2e/internal/standin"
)

// The stand-in's instances run no Kubernetes, so this kubectl says only what the script reads, and heals and releases
// nodes as a controller would.
const fakeKubectl = `#!/bin/sh
case "$*" in
*kubeletVersion*) sed -n 's/^kubernetesVersion: //p' cluster.yaml ;;
'logs whoami') sed -n 's|.*role: {name: \([^,]*\),.*|assumed-role/\1/session|p' cluster.yaml ;;
*spec.nodeName*) kube-aws nodes | awk '/pool-general/ { print $1; exit }' | tee blocked ;;
*'"minAvailable": 1'*)
  aws autoscaling terminate-instance-in-auto-scaling-group --instance-id "$(cat blocked)" \
    --no-should-decrement-desired-capacity
  rm blocked
  ;;
'delete configmap early') touch cleared ;;
*'stop kube-aws-alerts'*) touch silent ;;
debug*) aws autoscaling set-instance-health --instance-id "${2#node/}" --health-status Unhealthy ;;
*'auth whoami') grep -q token login && kube-aws token >/dev/null && echo "iam:$ROLE" ;;
esac
`

const (
	trialKey    = "arn:aws:kms:us-west-2:" + standin.Account + ":key/11111111-2222-3333-4444-555555555555"
	trialIssuer = "https://own.tokens.sts.global.api.aws"
)

// imitateMeasures makes up for fake controllers, which send almost none. Once they have been silenced, the first look
// at the alarms finds that ControlPlaneUp has fired.
func imitateMeasures(account *standin.Server, silenced bool) {
	fired := slices.ContainsFunc(account.AlarmChanges(), func(change standin.AlarmChange) bool {
		return change.State == standin.InAlarm
	})
	for _, alarm := range account.Alarms() {
		state := standin.OK
		if silenced && !fired && alarm.Metric == "ControlPlaneUp" {
			state = standin.InAlarm
		}
		account.SetAlarmState(alarm.Alarm, state)
	}
}

func rehearseRealAWS(t *testing.T, kubectl, settings string, wantCode int, wantOutput ...string) string {
	s, account := onStandIn(t)
	s.check(os.WriteFile(filepath.Join(s.dir, "kubectl"), []byte(kubectl), 0o755))
	s.check(os.WriteFile(filepath.Join(s.dir, "sleep"), []byte("#!/bin/sh\nexec /bin/sleep 1\n"), 0o755))
	s.putOnPath(s.dir)
	account.Add("AWS::KMS::Key", trialKey, nil)
	account.Configure(standin.Settings{Issuer: trialIssuer})
	// Fake instances read neither the script's broken unit nor its bad manifest.
	has := func(file string) bool {
		found, _ := filepath.Glob(filepath.Join(s.dir, "*", file))
		return found != nil
	}
	account.PassTime(0)
	account.OnCall(func(call standin.Call) {
		if call.Action == "DescribeAlarms" {
			imitateMeasures(account, has("silent"))
		}
		if call.Action == "TerminateInstanceInAutoScalingGroup" && has("blocked") {
			account.SetDrains(standin.Drains{Held: map[string]standin.Leaving{"pool-general": {}}})
		}
		if call.Action != "ExecuteChangeSet" {
			return
		}
		account.SetDrains(standin.Drains{})
		account.RefuseAddons("")
		switch {
		case has("overrides/nodes/pool-general"):
			account.FailBoot("PoolGeneralGroup", 1)
		case has("overrides/nodes/pool-scaled"):
			account.FailBoot("PoolScaledGroup", 1)
		case has("overrides/manifests/refused.yaml"):
			account.RefuseAddons("no such type")
		case has("overrides/manifests/early.yaml") && !has("cleared"):
			account.RefuseAddons("field is immutable")
		case has("overrides/manifests/hook-false.yaml"):
			account.RefuseAddons("the hook failed")
		}
	})
	script := "TMPDIR=$PWD " + settings + " '" + repository + "/e2e/real-aws' "
	s.exits(1, script+"us-west-2", "usage:")
	output := s.exits(wantCode, script+"--spend-money us-west-2", wantOutput...)
	if vpcs := account.IDs("AWS::EC2::VPC"); vpcs != nil || account.Instances() != nil {
		t.Errorf("the cluster is left, in %v", vpcs)
	}
	return output
}

func TestRealAWSScriptOnTheStandIn(t *testing.T) {
	t.Parallel()
	settings := "KEY=" + trialKey + " ISSUER=" + trialIssuer + " ROLE=arn:aws:iam::" + standin.Account +
		":role/ops MIRROR=" + newMirror(t).URL
	output := rehearseRealAWS(t, fakeKubectl, settings, 0, "with sealed keys", "== log_in",
		"etcd-3 and etcd-4 now vote", "All passed")

	page, err := os.ReadFile(filepath.Join(repository, "docs", "untested.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range regexp.MustCompile(`(?m)^== (\w+): `).FindAllStringSubmatch(output, -1) {
		if !strings.Contains(string(page), "`"+step[1]+"`") {
			t.Errorf("docs/untested.md ties no assumption to the step %s", step[1])
		}
	}
}

func TestRealAWSScriptDestroysAfterAFailure(t *testing.T) {
	t.Parallel()
	rehearseRealAWS(t, strings.Replace(fakeKubectl, "esac", "*deployment*) exit 7 ;;\nesac", 1), "", 7,
		"Created trial-", "== Destroy")
}
