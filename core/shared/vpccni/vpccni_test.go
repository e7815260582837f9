package vpccni

import "testing"

func TestMaxPods(t *testing.T) {
	t.Parallel()
	var (
		t3Nano    = Limits{2, 2, 2, true}
		m5Large   = Limits{3, 10, 2, true}
		m4Large   = Limits{2, 10, 2, false}
		m5Largest = Limits{15, 50, 96, true}
	)
	for name, c := range map[string]struct {
		settings Settings
		limits   Limits
		want     int
	}{
		"single addresses":              {Settings{}, m5Large, 29},
		"pod subnets cost an interface": {Settings{PodSubnets: true}, m5Large, 20},
		"prefixes":                      {Settings{Prefixes: true}, t3Nano, 34},
		"prefixes in pod subnets":       {Settings{Prefixes: true, PodSubnets: true}, t3Nano, 18},
		"a type that takes no prefixes": {Settings{Prefixes: true}, m4Large, 20},
		"the cap":                       {Settings{Prefixes: true}, m5Large, 110},
		"the cap of a large type":       {Settings{}, m5Largest, 250},
	} {
		if got := c.settings.MaxPods(c.limits, WorkerHostPods); got != c.want {
			t.Errorf("%s: %d pods, want %d", name, got, c.want)
		}
	}
}
