package report

import (
	"fmt"
	"slices"
	"strings"

	"kube-aws/core/shared/words"
	"kube-aws/stack/plan"
)

// commentLimit keeps a plan within the 65,536 characters of a GitHub comment.
const commentLimit = 60000

// markdownPlan puts the verdict first, and drops detail from the end if the comment would be too long.
func markdownPlan(p *plan.Plan, detail Detail) string {
	blocks := slices.Concat(
		[]string{"### " + escape(headline(p)) + "\n"},
		markdownVerdict(p),
		markdownSummary(p, summaryRows(p, detail)),
		markdownPace(p, detail),
	)
	if len(p.Resources) > 0 {
		blocks = append(blocks, "\n**Resources:** "+tally(p)+"\n")
	}
	return fit(append(blocks, markdownDetails(p, detail)...))
}

func markdownVerdict(p *plan.Plan) (blocks []string) {
	if p.Refused() {
		blocks = append(blocks, "\n**Refused by the guard**\n\n")
	}
	for _, fix := range byRemedy(p.Refusals) {
		item := "- "
		for _, problem := range fix.problems {
			item += escape(problem) + "<br>"
		}
		item += "**To fix:** " + escape(fix.remedy)
		for _, hint := range fix.hints {
			item += "<br>" + hint.markdown()
		}
		blocks = append(blocks, item+"\n")
	}
	for _, allowed := range byRule(p.Allowed) {
		blocks = append(blocks, "\n**"+escape(allowed.title)+"**\n\n")
		for _, problem := range allowed.problems {
			blocks = append(blocks, "- "+escape(problem)+"\n")
		}
	}
	if len(p.Warnings) > 0 {
		blocks = append(blocks, "\n**Warnings**\n\n")
	}
	for _, warning := range p.Warnings {
		blocks = append(blocks, "- "+escape(warning)+"\n")
	}
	return blocks
}

func markdownSummary(p *plan.Plan, rows []row) (blocks []string) {
	for i, r := range rows {
		if i == 0 {
			blocks = append(blocks, "\n| Action | What | Size | Why |\n|---|---|---|---|\n")
		}
		blocks = append(blocks, tableRow(string(r.action), r.name, r.nodes, r.why))
	}
	return slices.Concat(blocks, markdownList(accessList(p)), markdownList(runsList(p)), markdownList(lostList(p)))
}

func markdownList(l list) (blocks []string) {
	row := func(e entry) string { return tableRow(e.kind, e.subject, e.description) }
	if len(l.entries) > 0 {
		blocks = append(blocks, "\n**"+l.title+"**\n\n"+row(l.headings)+"|---|---|---|\n")
	}
	for _, e := range l.entries {
		blocks = append(blocks, row(e))
	}
	return blocks
}

func markdownDetails(p *plan.Plan, detail Detail) (blocks []string) {
	if detail > Short {
		blocks = append(blocks, markdownResources(p)...)
	}
	if detail == Full {
		for _, file := range p.Files {
			title := file.Path
			if scope := fileScope(file); scope != "" {
				title += " (" + scope + ")"
			}
			blocks = append(blocks, folded(title, diffLines(file.Diff)))
		}
	}
	return blocks
}

func markdownResources(p *plan.Plan) []string {
	signs := map[plan.Action]string{
		plan.Create: "+", plan.Update: " ", plan.Remove: "-", plan.Replace: "!", plan.MayReplace: "!",
	}
	var lines []string
	for _, resource := range p.Resources {
		sign := signs[resource.Action]
		lines = append(lines, fmt.Sprintf("%s %s %s (%s)", sign, resource.Action, resource.LogicalID, resource.Type))
		for _, change := range resource.Changes {
			lines = append(lines, "      "+describe(change, 200))
		}
	}
	for _, change := range p.Stack {
		lines = append(lines, "  stack "+describe(change, 200))
	}
	if len(lines) == 0 {
		return nil
	}
	return []string{folded("Resources and properties", lines)}
}

// fit joins the blocks, leaving out those that would take the page over commentLimit.
func fit(blocks []string) string {
	var page strings.Builder
	left := 0
	for _, block := range blocks {
		if page.Len()+len(block) > commentLimit {
			left++
		} else {
			page.WriteString(block)
		}
	}
	if left > 0 {
		fmt.Fprintf(&page, "\n**%s left out** to fit a comment; `kube-aws diff` prints them all as text.\n",
			words.Count(left, "part"))
	}
	return page.String()
}

func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = escape(cell)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

// folded puts lines in a code block behind a summary.
func folded(summary string, lines []string) string {
	if len(lines) == 0 {
		return "\n<p>" + escape(summary) + "</p>\n"
	}
	return fmt.Sprintf("\n<details><summary>%s</summary>\n\n%s\n</details>\n", escape(summary), fenced("diff", lines))
}

// fenced puts lines in a code block that no line can end.
func fenced(language string, lines []string) string {
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(words.Printable(line) + "\n")
	}
	fence := "```"
	for strings.Contains(body.String(), fence) {
		fence += fence
	}
	return fence + language + "\n" + body.String() + fence + "\n"
}

// escape keeps text from being read as Markdown or HTML. GitHub finds mentions
// and links after it has decoded entities, so those also get a word joiner.
func escape(text string) string {
	text = words.Printable(text)
	var out strings.Builder
	for i, r := range text {
		switch {
		case r == '>' && strings.HasSuffix(text[:i], " -"):
			out.WriteRune(r)
		case startsLink(text, i):
			fmt.Fprintf(&out, "&#%d;&#8288;", r)
		case strings.ContainsRune("\\`*_[]<>&|~$", r):
			fmt.Fprintf(&out, "&#%d;", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// startsLink reports whether the character at i would make GitHub see a mention, an issue's number or a link.
func startsLink(text string, i int) bool {
	switch text[i] {
	case '@', '#':
		return true
	case ':':
		return strings.HasPrefix(text[i:], "://")
	case '.':
		return strings.EqualFold(text[max(0, i-3):i], "www")
	}
	return false
}
