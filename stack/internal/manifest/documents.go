package manifest

import (
	"iter"
	"strings"
)

// DocumentsIn cuts a text before each line that starts a YAML document.
func DocumentsIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, end := 0, 0
		for line := range strings.Lines(text) {
			if rest, marked := strings.CutPrefix(line, "---"); marked && (rest == "" || rest[0] <= ' ') {
				if !yield(text[start:end]) {
					return
				}
				start = end
			}
			end += len(line)
		}
		yield(text[start:])
	}
}
