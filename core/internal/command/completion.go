package command

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"kube-aws/builtin"
)

func shells() []string { return []string{"bash", "zsh", "fish"} }

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands and flags in your shell",
		ArgsUsage: strings.Join(shells(), "|"),
		Description: `The script gets the commands and flags from kube-aws itself, so it keeps working after an upgrade.

Example:
  source <(kube-aws completion bash)   # in ~/.bashrc
  source <(kube-aws completion zsh)    # in ~/.zshrc, after compinit
  kube-aws completion fish > ~/.config/fish/completions/kube-aws.fish`,
		Flags: []cli.Flag{dirFlag()},
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 || !slices.Contains(shells(), c.Args().First()) {
				return errors.New("kube-aws completion: name one shell: " + strings.Join(shells(), ", "))
			}
			script, err := fs.ReadFile(builtin.Files(), "completion/kube-aws."+c.Args().First())
			if err == nil {
				_, err = c.App.Writer.Write(script)
			}
			return err
		},
	}
}

// candidatesCommand serves the completion scripts. Unlike the cli package's own
// completion flag, it can never run the line that is being typed.
func candidatesCommand() *cli.Command {
	return &cli.Command{
		Name: "__complete", Hidden: true, ArgsUsage: "-- WORD...", HideHelp: true,
		Action: func(c *cli.Context) error {
			for _, candidate := range candidates(c.Args().Slice()) {
				fmt.Fprintln(c.App.Writer, candidate)
			}
			return nil
		},
	}
}

// candidates completes the last of the words. With none, the shell offers file names.
func candidates(words []string) []string {
	if len(words) == 0 {
		words = []string{""}
	}
	line, typed := splitLine(newApp(), words[:len(words)-1]), words[len(words)-1]
	var all []string
	switch command := line.command(); {
	case line.awaiting != "":
		if flag, ok := findFlag(command, flagName(line.awaiting)).(*cli.StringFlag); ok && flag.Name == "output" {
			_, formats, _ := strings.Cut(flag.Usage, ": ")
			all = strings.Split(formats, ", ")
		}
	case strings.HasPrefix(typed, "-"):
		all = flagNames(command)
	case len(line.arguments) > 0:
	case command.Name == "completion":
		all = shells()
	default:
		all = commandNames(command)
	}
	return slices.DeleteFunc(all, func(candidate string) bool { return !strings.HasPrefix(candidate, typed) })
}
