package command

import (
	"errors"

	"kube-aws/core/internal/workflow"
)

// exitError ends a command with a code other than 1.
type exitError struct {
	code    int
	message string
}

func (e exitError) Error() string { return e.message }

// differences ends a command with code 2. The message may be empty.
func differences(message string) error { return exitError{2, message} }

// refused ends a command with code 3: the guard does not allow the change.
func refused(message string) error { return exitError{3, message} }

func exitCode(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	switch {
	case errors.Is(err, workflow.ErrRefused):
		return 3
	case errors.Is(err, workflow.ErrOutOfDate):
		return 2
	}
	return 1
}
