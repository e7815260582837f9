package report

import (
	"slices"

	"kube-aws/stack/plan"
)

// list is a section of a plan that says what the cluster gains, loses or runs.
type list struct {
	title string
	// style colours the kinds in text, and headings name the columns in Markdown.
	style    string
	headings entry
	entries  []entry
}

type entry struct{ kind, subject, description string }

func accessList(p *plan.Plan) list {
	l := list{title: "Wider access", style: yellow, headings: entry{"Kind", "Resource", "Access"}}
	if p.Create {
		l.title = "Open to addresses"
	}
	for _, widening := range p.Access {
		l.entries = append(l.entries, entry{widening.Kind, widening.Resource, widening.Description})
	}
	return l
}

func lostList(p *plan.Plan) list {
	l := list{title: "Lost", style: red, headings: entry{"Kind", "What", "Loss"}}
	for _, loss := range p.Lost {
		l.entries = append(l.entries, entry{string(loss.Kind), loss.Subject, loss.Description})
	}
	return l
}

// runsList leaves out the objects, such as roles, that only serve a hook's Job.
func runsList(p *plan.Plan) list {
	l := list{title: "Hooks and Jobs", style: yellow, headings: entry{"When", "What", "Manifest"}}
	for _, run := range p.Runs {
		servesJob := !run.Awaited && slices.ContainsFunc(p.Runs, func(other plan.Run) bool {
			return other.Awaited && other.Event == run.Event && other.Object.Manifest == run.Object.Manifest
		})
		if !servesJob {
			l.entries = append(l.entries, entry{run.Event, run.Object.String(), run.Object.Manifest})
		}
	}
	return l
}

// lostKinds names each kind of loss in a plan once.
func lostKinds(p *plan.Plan) (kinds []string) {
	for _, loss := range p.Lost {
		if kind := string(loss.Kind); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
