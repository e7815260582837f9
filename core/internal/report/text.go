package report

import (
	"strings"
	"unicode/utf8"

	"kube-aws/core/shared/words"
	"kube-aws/stack"
	"kube-aws/stack/plan"
)

// ANSI styles.
const (
	plain  = ""
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

func styleOf(action plan.Action) string {
	switch action {
	case plan.Create:
		return green
	case plan.Remove, plan.Replace, plan.MayReplace:
		return red
	case plan.Keep:
		return faint
	}
	return yellow
}

type textPage struct {
	strings.Builder
	color bool
}

// paint escapes and colours text. All of a plan's text must pass through it.
func (t *textPage) paint(style, text string) string {
	if text = words.Printable(text); t.color && style != plain {
		return "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	return text
}

func (t *textPage) line(indent int, painted ...string) {
	t.WriteString(strings.Repeat(" ", indent) + strings.Join(painted, "") + "\n")
}

func (t *textPage) heading(style, text string) {
	t.line(0)
	t.line(0, t.paint(style, text))
}

// cell pads text to its column.
func (t *textPage) cell(style, text string, width int) string {
	return t.paint(style, text) + strings.Repeat(" ", max(0, width-widthOf(text))+3)
}

func widthOf(text string) int { return utf8.RuneCountInString(words.Printable(text)) }

// textPlan puts the warnings and refusals last, where they stay visible on a terminal.
func textPlan(p *plan.Plan, options Options) string {
	t := &textPage{color: options.Color}
	t.line(0, t.paint(bold, headline(p)))
	t.summary(summaryRows(p, options.Detail))
	t.pace(p, options.Detail)
	if !p.Refused() || options.Detail == Full {
		t.list(accessList(p))
	}
	t.list(runsList(p))
	t.list(lostList(p))
	t.resources(p, options.Detail)
	if options.Detail == Full {
		t.files(p.Files)
	}
	t.verdict(p, options.Detail)
	return t.String()
}

func (t *textPage) verdict(p *plan.Plan, detail Detail) {
	if len(p.Warnings) > 0 {
		t.line(0)
	}
	for _, warning := range p.Warnings {
		t.line(0, t.paint(yellow, "warning: "), t.paint(plain, warning))
	}
	for _, allowed := range byRule(p.Allowed) {
		t.heading(bold+";"+yellow, allowed.title+":")
		for _, problem := range allowed.problems {
			t.line(2, t.paint(plain, problem))
		}
	}
	t.refusals(p.Refusals, detail)
}

func (t *textPage) summary(rows []row) {
	var action, name, nodes int
	for _, r := range rows {
		if action = max(action, len(r.action)); r.action != plan.Keep {
			name, nodes = max(name, widthOf(r.name)), max(nodes, widthOf(r.nodes))
		}
	}
	if len(rows) > 0 {
		t.line(0)
	}
	for _, r := range rows {
		text := t.cell(styleOf(r.action), string(r.action), action) +
			t.cell(plain, r.name, name) + t.cell(plain, r.nodes, nodes) + t.paint(plain, r.why)
		t.line(2, strings.TrimRight(text, " "))
	}
}

func (t *textPage) list(l list) {
	if len(l.entries) == 0 {
		return
	}
	t.heading(bold, l.title)
	kind, subject := len("network"), 0
	for _, e := range l.entries {
		kind, subject = max(kind, len(e.kind)), max(subject, widthOf(e.subject))
	}
	for _, e := range l.entries {
		t.line(2, t.cell(l.style, e.kind, kind), t.cell(plain, e.subject, subject), t.paint(plain, e.description))
	}
}

func (t *textPage) resources(p *plan.Plan, detail Detail) {
	limit := 72
	if detail == Full {
		limit = 0
	}
	if len(p.Resources) > 0 {
		t.heading(bold, "Resources: "+tally(p))
	}
	var shown []plan.Resource
	var action, id int
	for _, resource := range p.Resources {
		if worthListing(p, resource, detail) {
			shown = append(shown, resource)
			action, id = max(action, len(resource.Action)), max(id, widthOf(resource.LogicalID))
		}
	}
	for _, resource := range shown {
		verb := t.cell(styleOf(resource.Action), string(resource.Action), action)
		t.line(2, verb, t.cell(plain, resource.LogicalID, id), t.paint(faint, resource.Type))
		if detail > Short {
			t.changes(action+7, resource.Changes, limit)
		}
	}
	if len(p.Stack) > 0 && (detail > Short || len(p.Resources) == 0) {
		t.heading(bold, "Stack")
		t.changes(2, p.Stack, limit)
	}
}

// worthListing reports whether a resource gets a line. Below Full, a refused plan lists only the
// protected resources that would be lost, and a new stack lists none.
func worthListing(p *plan.Plan, resource plan.Resource, detail Detail) bool {
	lost := resource.Action != plan.Create && resource.Action != plan.Update
	switch {
	case detail == Full:
		return true
	case p.Refused():
		return resource.Protected && lost
	case resource.Type == stack.WaitType && detail == Short:
		return false // each change to the add-ons brings a new one
	}
	return lost || detail == Resources && !p.Create
}

func (t *textPage) changes(indent int, changes []plan.Change, limit int) {
	for _, change := range changes {
		t.line(indent, t.paint(plain, describe(change, limit)))
	}
}

func (t *textPage) files(files []plan.FileDiff) {
	for _, file := range files {
		t.line(0)
		if scope := fileScope(file); scope != "" {
			t.line(0, t.paint(bold, file.Path), t.paint(plain, " ("+scope+")"))
		} else {
			t.line(0, t.paint(bold, file.Path))
		}
		for _, line := range diffLines(file.Diff) {
			t.line(2, t.paint(map[byte]string{'+': green, '-': red, '@': cyan}[line[0]], line))
		}
	}
}

func (t *textPage) refusals(refusals []plan.Refusal, detail Detail) {
	if len(refusals) == 0 {
		return
	}
	title := "Refused by the guard"
	if detail == Short {
		title = "The guard would refuse"
	}
	t.heading(bold+";"+red, title+":")
	for _, fix := range byRemedy(refusals) {
		for _, problem := range fix.problems {
			t.line(2, t.paint(plain, problem))
		}
		t.line(4, t.paint(bold, "To fix: "+fix.remedy))
		for _, hint := range fix.hints {
			t.line(4, t.paint(plain, hint.text()))
		}
	}
}
