// Command kube-aws runs self-managed Kubernetes on AWS through CloudFormation.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"kube-aws/core"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second interrupt ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(core.Run(ctx, os.Args, os.Stdin, os.Stdout, os.Stderr))
}
