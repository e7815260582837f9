package command

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"
)

var errDeclined = errors.New("not confirmed, so nothing was changed")

// confirm asks a question that --yes answers.
func confirm(c *cli.Context, question string) error {
	return ask(c, question+"? [y/N] ", func(answer string) bool {
		return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
	})
}

// confirmByName guards what cannot be undone.
func confirmByName(c *cli.Context, action, cluster string) error {
	return ask(c, fmt.Sprintf("To %s, type the cluster's name (%s): ", action, cluster), func(answer string) bool { return answer == cluster })
}

// mayAsk fails where a question would wait for ever.
func mayAsk(c *cli.Context) error {
	if c.Bool("yes") || hasTerminal(c) {
		return nil
	}
	return errors.New("there is no terminal to ask on, so nothing was changed; pass --yes to go ahead")
}

func hasTerminal(c *cli.Context) bool {
	file, ok := c.App.Reader.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func ask(c *cli.Context, prompt string, accepts func(answer string) bool) error {
	if err := mayAsk(c); err != nil || c.Bool("yes") {
		return err
	}
	if !accepts(readAnswer(c, prompt)) {
		return errDeclined
	}
	return nil
}

// readAnswer gives "" after an interrupt.
func readAnswer(c *cli.Context, prompt string) string {
	fmt.Fprint(c.App.ErrWriter, prompt)
	answers := make(chan string, 1)
	go func() { // a read cannot be interrupted
		line, _ := bufio.NewReader(c.App.Reader).ReadString('\n')
		answers <- strings.TrimSpace(line)
	}()
	select {
	case answer := <-answers:
		return answer
	case <-c.Done():
		fmt.Fprintln(c.App.ErrWriter)
		return ""
	}
}
