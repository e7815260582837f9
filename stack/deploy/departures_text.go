package deploy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"kube-aws/stack/condition"
)

const (
	leavesByItself = "A blocked node stays, with its pods, and leaves by itself once they can move."
	keptAdvice     = "A node that is kept for its data never leaves by itself, even with rolling.forceDrain, and " +
		"cannot return to its group. To reach the data, reboot the instance or snapshot its volumes."
	waitAgain = "`kube-aws update stack` waits again, and `kube-aws nodes` shows how far they are."
)

// Cause returns a clause that says why the node is still there.
func (n Departure) Cause() string {
	switch {
	case n.Why != "":
		return n.Why
	case n.Step == StepEnding:
		return "Auto Scaling is ending it"
	case n.reported():
		return "the controllers are at work on it"
	case n.Retained:
		return "Auto Scaling retains it"
	}
	return "its termination hooks hold it"
}

func (m Move) cause() string { return cmp.Or(m.Why, "its pods are not Ready") }

// Problems describes each thing that needs the operator, in a sentence or two.
func (d Departures) Problems() (problems []string) {
	if d.unattended() {
		problems = append(problems, d.silence())
	} else {
		drains, kept := d.blocked().splitKept()
		problems = slices.Concat(drains.problem("A roll is blocked"), kept.problem("A failed node is kept"))
	}
	for _, node := range d.forgotten() {
		problems = append(problems, node.retention())
	}
	return problems
}

// problem returns one text about all the departures, or none if there are none.
func (d Departures) problem(heading string) []string {
	if d.Empty() {
		return nil
	}
	return []string{fmt.Sprintf("%s: %s. %s", heading, strings.Join(d.lines(), "; "), d.advice())}
}

// splitKept parts the nodes that are kept for their data from the drains and moves.
func (d Departures) splitKept() (drains, kept Departures) {
	return d.only(func(n Departure) bool { return !n.Kept }, func(Move) bool { return true }),
		d.only(func(n Departure) bool { return n.Kept }, func(Move) bool { return false })
}

func (d Departures) advice() string { return d.adviceWith(condition.BlockedDrainRemedy) }

// adviceWith takes the remedy for a node whose pods cannot move.
func (d Departures) adviceWith(drainRemedy string) string {
	var advice []string
	drains, kept := d.splitKept()
	switch {
	case drains.blocked().Empty():
	case len(drains.Leaving) == 0:
		advice = append(advice, "Fix the app, or give its pods nodes on which they can run.")
	default:
		advice = append(advice, leavesByItself, drainRemedy)
	}
	if !kept.Empty() {
		advice = append(advice, keptAdvice)
	}
	return strings.Join(advice, " ")
}

func (d Departures) silence() string {
	return fmt.Sprintf("No controller has reported on the drains since %s. The API or etcd may be down; "+
		"if not, read `journalctl -u 'kube-aws-*'` on a controller.", d.Reported.Format(time.RFC3339))
}

func (n Departure) retention() string {
	return fmt.Sprintf("Auto Scaling retains %s of %s, and no controller reports on it. Once its pods have moved, run "+
		"`aws autoscaling terminate-instance-in-auto-scaling-group --instance-id %[1]s "+
		"--no-should-decrement-desired-capacity`.", n.Instance, n.Group)
}

// lines names the first few nodes and apps, the blocked ones first.
func (d Departures) lines() []string {
	const named = 8
	var blocked, others []string
	for _, node := range d.Leaving {
		if name := "node " + node.Instance + " of " + node.Group; node.Blocked {
			blocked = append(blocked, name+" is blocked by "+node.Cause())
		} else {
			others = append(others, name+" is still there: "+node.Cause())
		}
	}
	for _, move := range d.Moving {
		if name := move.App + ", moved from " + move.Group + ","; move.Blocked {
			blocked = append(blocked, name+" does not run again: "+move.cause())
		} else {
			others = append(others, name+" is not back yet: "+move.cause())
		}
	}
	all := slices.Concat(blocked, others)
	if len(all) > named {
		return append(all[:named], fmt.Sprintf("and %d more", len(all)-named))
	}
	return all
}

// listed puts the lines between a heading and the advice.
func (d Departures) listed(heading string, advice ...string) string {
	return strings.Join(append([]string{heading}, d.lines()...), "\n  ") + "\n" + strings.Join(advice, "\n")
}
