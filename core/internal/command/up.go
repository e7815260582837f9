package command

import (
	"github.com/urfave/cli/v2"

	"kube-aws/core/internal/workflow"
)

func upCommand() *cli.Command {
	return &cli.Command{
		Name:  "up",
		Usage: "create the cluster from rendered/ and credentials/",
		Description: `Checks the account, uploads the assets, shows the plan, asks, and follows CloudFormation
to the end. Ctrl-C only detaches: run it again to reattach.

Example:
  kube-aws up`,
		Flags: append(rolloutFlags(), switchFlag("update", `an older spelling of "update stack"`)),
		Action: func(c *cli.Context) error {
			if c.Bool("update") {
				return deployAction((*workflow.Session).UpdateStack)(c)
			}
			return deployAction((*workflow.Session).Up)(c)
		},
	}
}
