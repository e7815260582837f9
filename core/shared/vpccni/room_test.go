package vpccni

import (
	"net/netip"
	"strings"
	"testing"
)

func TestTakes(t *testing.T) {
	t.Parallel()
	var (
		t3Nano  = Limits{2, 2, 2, true}
		m5Large = Limits{3, 10, 2, true}
		m4Large = Limits{2, 10, 2, false}
	)
	for name, c := range map[string]struct {
		settings      Settings
		limits        Limits
		pods, maxPods int
		want          Use
	}{
		"an idle node":               {Settings{Prefixes: true}, m5Large, 0, 0, Use{1, 1, 1}},
		"one pod and a spare prefix": {Settings{Prefixes: true}, m5Large, 1, 0, Use{2, 1, 1}},
		"no spare once it is full":   {Settings{Prefixes: true}, m5Large, 110, 110, Use{7, 1, 1}},
		"a prefix on each interface": {Settings{Prefixes: true}, t3Nano, 110, 0, Use{2, 2, 2}},
		"pod subnets":                {Settings{Prefixes: true, PodSubnets: true}, m5Large, 20, 0, Use{3, 1, 2}},
		"single addresses":           {Settings{}, m5Large, 2, 0, Use{0, 12, 2}},
		"all its interfaces":         {Settings{}, m5Large, 110, 0, Use{0, 30, 3}},
		"a type without prefixes":    {Settings{Prefixes: true}, m4Large, 1, 0, Use{0, 19, 2}},
	} {
		if got := c.settings.Takes(c.limits, c.pods, c.maxPods); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestRoomIn(t *testing.T) {
	t.Parallel()
	for ranges, want := range map[string]Room{
		"10.0.0.0/28": {0, 11},
		"10.0.0.0/27": {0, 27},
		"10.0.0.0/24": {14, 251},
		"10.0.1.0/26 10.0.1.9/32 10.0.1.60/32 10.0.2.16/28": {2, 57},
		"10.0.1.0/26 10.0.1.16/28":                          {1, 43},
		"10.0.1.0/26 10.0.1.17/32 10.0.1.30/32":             {1, 57},
		// 29 addresses in a row are free, and hold no aligned prefix.
		"10.0.1.0/26 10.0.1.16/32 10.0.1.46/32": {0, 57},
	} {
		var parsed []netip.Prefix
		for text := range strings.FieldsSeq(ranges) {
			parsed = append(parsed, netip.MustParsePrefix(text))
		}
		if got := RoomIn(parsed[0], parsed[1:]); got != want {
			t.Errorf("%s: got %+v, want %+v", ranges, got, want)
		}
	}
}
