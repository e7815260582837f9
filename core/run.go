package core

import (
	"context"
	"io"

	"kube-aws/core/internal/command"
)

// Run runs a command line, args[0] being the program's name, and returns the
// exit code: 0 done, 1 error, 2 differences found, 3 refused by the guard.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return command.Run(ctx, args, stdin, stdout, stderr)
}
