//go:build linux

package nodes_test

import (
	"errors"
	"strings"
	"testing"

	"kube-aws/e2e/nodes/internal/rig"
)

func TestAddOnsArePrunedOnlyAfterTheyApply(t *testing.T) {
	t.Parallel()
	const (
		current = `{"kind":"Deployment","metadata":{"name":"coredns","namespace":"kube-system","uid":"1"}}`
		retired = `{"kind":"DaemonSet","metadata":{"name":"retired","namespace":"kube-system","uid":"2"}}`
	)
	c := rig.New(t, rig.Options{})
	n := c.Node("controller")
	var applied string
	refusal := errors.New("no matches for kind Widget")
	n.Fake("kubectl", func(command rig.Command) (string, error) {
		if command.Has("apply") {
			applied = command.Input
			return current, refusal
		}
		return `{"items":[` + current + `,` + retired + `]}`, nil
	})
	applying := n.Start("bin/apply-addons")
	applying.Said("no matches for kind Widget")
	equal(t, "deletions after a failed apply", n.Ran("kubectl delete"), nil)

	refusal = nil
	applying.Wait(0)
	tokenID, _, _ := strings.Cut(n.Read("/etc/kubernetes/pki/bootstrap-tokens"), ".")
	contains(t, "what was applied", applied, `"bootstrap-token-`+tokenID+`"`, `"kubelet-ca"`)
	equal(t, "deletions", n.Ran("kubectl delete"), []string{"kubectl delete --wait=false --ignore-not-found --namespace kube-system DaemonSet retired"})
	equal(t, "the mark", n.Has("/var/lib/kube-aws/addons-applied"), true)
}
