//go:build linux

// Package nodes_test runs the nodes' scripts, as kube-aws deploys them, on the rig.
package nodes_test

import (
	"reflect"
	"strings"
	"testing"

	"kube-aws/e2e/nodes/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var stopped = rig.Unit{State: "inactive"}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %#v, want %#v", what, got, want)
	}
}

func contains(t *testing.T, what, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%s: %q is not in:\n%s", what, phrase, text)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
