package command

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"kube-aws/core/internal/report"
	"kube-aws/stack/deploy"
)

func recoverCommand() *cli.Command {
	return &cli.Command{
		Name:  "recover",
		Usage: "explain why a stack is stuck, and repair it",
		Description: `After asking, it cancels a running update, starts or continues the rollback of a failed one, deletes
a stack whose first create failed, or repeats a failed delete. A resource that you --skip no longer
matches the template, or stays in the account. Without --yes and a terminal, it only explains.

Example:
  kube-aws recover
  kube-aws recover --skip PoolGeneralGroup`,
		Flags: append([]cli.Flag{
			dirFlag(), yesFlag(), forceFlag(),
			&cli.StringSliceFlag{Name: "skip", Usage: "the logical `ID` of a failed resource to skip in a rollback, or to leave behind in a delete"},
		}, awsFlags()...),
		Action: withStack(recoverStack),
	}
}

func recoverStack(r *remote, s *deploy.Stack) error {
	c := r.cli
	remedy, err := r.Diagnose(c.Context, s, c.StringSlice("skip"))
	if err != nil {
		return err
	}
	r.Note(fmt.Sprintf("Stack %s is %s.\n%s", r, s.Status, remedy.Explanation))
	for _, resource := range remedy.Failed {
		r.Note("  " + report.Printable(resource))
	}
	switch {
	case remedy.Action != "":
		r.Note("The way out: " + remedy.Action + ".")
		if err := confirm(c, "Go ahead"); err != nil {
			return err
		}
	case !s.Busy():
		return nil
	}
	operation, err := remedy.Start(c.Context)
	if err == nil {
		err = r.Follow(c.Context, operation)
	}
	if err == nil {
		r.Note("Done.")
	}
	return err
}
