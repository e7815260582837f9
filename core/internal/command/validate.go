package command

import (
	"fmt"

	"github.com/urfave/cli/v2"
)

func validateCommand() *cli.Command {
	return &cli.Command{
		Name:  "validate",
		Usage: "check cluster.yaml, overrides/ and credentials/, and write nothing",
		Description: `Renders the stack in memory, verifies the credentials if there are any, and warns if
rendered/ is out of date. In a vendored folder it checks the rendered files. Only
--aws uses the network: it adds the read-only checks that "up" and "update" run.

Example:
  kube-aws validate
  kube-aws validate --aws`,
		Flags: append([]cli.Flag{
			dirFlag(), switchFlag("aws", "also check the account: zones, instance types, images, keys, bucket, VPC"),
		}, awsFlags()...),
		Action: validate,
	}
}

func validate(c *cli.Context) error {
	err := newSession(c).Validate(c.Context, c.Bool("aws"))
	if err == nil {
		fmt.Fprintln(c.App.Writer, "Validation passed.")
	}
	return err
}
