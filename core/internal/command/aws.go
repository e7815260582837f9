package command

import (
	"github.com/urfave/cli/v2"

	"kube-aws/core/internal/workflow"
	"kube-aws/stack/deploy"
)

// awsFlags are those of every command that calls AWS.
func awsFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "profile", Usage: "the AWS profile, by `NAME`, in place of AWS_PROFILE"},
		switchFlag("aws-debug", "describe each call to AWS on standard error, without headers or bodies"),
	}
}

func switchFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// remote is a command's connection to its stack.
type remote struct {
	*workflow.Remote
	cli *cli.Context
}

func connectToCluster(c *cli.Context) (*remote, error) {
	r, err := newSession(c).Connect(c.Context)
	return &remote{r, c}, err
}

// withStack makes an action of a function that works on the folder's deployed stack.
func withStack(action func(*remote, *deploy.Stack) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		r, err := connectToCluster(c)
		if err != nil {
			return err
		}
		s, err := r.Stack(c.Context)
		if err == nil {
			err = action(r, s)
		}
		return workflow.Explain(err)
	}
}
