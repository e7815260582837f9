package overrides

import (
	"regexp"
	"strings"
)

// helmMessage matches what `helm template` prints before the objects: as it pulls a chart from a registry, as it
// verifies one, and as it updates a chart's dependencies.
var helmMessage = regexp.MustCompile(`^(` +
	`Pulled: |Digest: |Signed by: |Using Key With Fingerprint: |Chart Hash Verified: |` +
	`Getting updates for |Hang tight while |\.\.\.Successfully got an update |Update Complete\. |Saving \d+ charts|` +
	`(Downloading|Already downloaded|Archiving) \S+ from repo |` +
	`Dependency \S+ did not declare |Deleting outdated charts)`)

// hushHelm turns Helm's messages into comments. They stand before a line of ---, also where one chart's output follows
// another's.
func hushHelm(text string) string {
	lines := strings.SplitAfter(text, "\n")
	endsDocument := true
	for i := len(lines) - 1; i >= 0; i-- {
		if endsDocument && helmMessage.MatchString(lines[i]) {
			lines[i] = "# " + lines[i]
		} else if line := strings.TrimRight(lines[i], " \r\n"); line != "" {
			endsDocument = line == "---"
		}
	}
	return strings.Join(lines, "")
}
