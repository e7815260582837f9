package command

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"kube-aws/core/internal/suggest"
)

// retired says what became of one of the original kube-aws's commands or flags.
func retired(word string) string {
	return map[string]string{
		"calculator": "; it is retired, and the AWS Pricing Calculator estimates costs",
		"--targets":  "; there is one stack, and only the groups that changed roll",
		"--s3-uri":   "; set s3URI in cluster.yaml",
		"--export":   "; `kube-aws render stack` writes the final template",
		"--color":    "; a terminal gets colour unless NO_COLOR is set",
		"--silent":   "; redirect standard output, since warnings and errors go to standard error",
		"--verbose":  "; commands that call AWS take --aws-debug",
	}[word]
}

// suggestCommand also knows a subcommand that was given without its parent.
func suggestCommand(word string, parent *cli.Command) string {
	var nested []string
	for _, command := range parent.VisibleCommands() {
		if command.Command(word) != nil {
			nested = append(nested, fmt.Sprintf("%q", command.Name+" "+word))
		}
	}
	if len(nested) > 0 {
		return "; did you mean " + strings.Join(nested, " or ") + "?"
	}
	return suggest.Hint(word, commandNames(parent))
}
