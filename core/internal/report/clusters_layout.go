package report

import (
	"strings"

	"kube-aws/core/internal/workflow/fleet"
)

// textClusters puts the table last, where it stays visible on a terminal. ClusterProblems prints the errors.
func textClusters(outcomes []fleet.Outcome, options Options) string {
	t := &textPage{color: options.Color}
	for _, s := range share(outcomes, options.Detail) {
		if body := textSection(s, options); body != "" {
			t.line(0, t.paint(bold+";"+cyan, "== "+s.title))
			t.line(0, body)
		}
	}
	rows := table(outcomes)
	for i, heading := range rows[0] {
		rows[0][i] = strings.ToUpper(heading)
	}
	for line := range strings.Lines(aligned(rows, 3)) {
		t.line(0, strings.TrimRight(line, " \n"))
	}
	t.heading(bold, totals(outcomes))
	return t.String()
}

func textSection(s *section, options Options) string {
	t := &textPage{color: options.Color}
	t.summary(s.rows)
	t.list(accessList(&s.Plan))
	t.list(runsList(&s.Plan))
	t.list(lostList(&s.Plan))
	t.resources(&s.Plan, options.Detail)
	t.files(s.Files)
	t.verdict(&s.Plan, options.Detail)
	if len(s.problems) > 0 {
		t.heading(bold+";"+yellow, "Needs attention:")
	}
	for _, problem := range s.problems {
		t.line(2, t.paint(plain, problem))
	}
	return t.String()
}

// markdownClusters puts errors and refusals first and details last, so that a comment that is too long loses details.
func markdownClusters(outcomes []fleet.Outcome, detail Detail) string {
	blocks := []string{"### " + totals(outcomes) + "\n"}
	for i, row := range table(outcomes) {
		if i == 0 {
			blocks = append(blocks, "\n"+tableRow(row...)+strings.Repeat("|---", len(row))+"|\n")
		} else {
			blocks = append(blocks, tableRow(row...))
		}
	}
	sections := share(outcomes, detail)
	add := func(s *section, kind string, parts []string) {
		if len(parts) > 0 {
			blocks = append(append(blocks, "\n#### "+kind+" "+escape(s.title)+"\n"), parts...)
		}
	}
	for _, s := range sections {
		var errors []string
		for _, message := range s.errors {
			errors = append(errors, "\n"+fenced("text", strings.Split(message, "\n")))
		}
		add(s, "Errors in", errors)
	}
	for _, s := range sections {
		s.Warnings = append(s.warnings, s.Warnings...)
		add(s, "To note in", markdownVerdict(&s.Plan))
	}
	for _, s := range sections {
		add(s, "Changes to", markdownSummary(&s.Plan, s.rows))
	}
	for _, s := range sections {
		add(s, "Details for", markdownDetails(&s.Plan, max(detail, Resources)))
	}
	return fit(blocks)
}
