package overrides

import (
	"fmt"
	"strings"

	"github.com/xrash/smetrics"
)

// suggest gives "; did you mean ...?" if a candidate is close to the word.
func suggest(word string, candidates []string) string {
	best, bestScore := "", 0.8
	for _, candidate := range candidates {
		if score := smetrics.JaroWinkler(strings.ToLower(word), strings.ToLower(candidate), 0.7, 4); score > bestScore {
			best, bestScore = candidate, score
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
