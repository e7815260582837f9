package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["build-module"] = buildModule }

// buildModule DIR PROGRAM builds a module that imports this one as the manual says. It starts
// from this module's requirements, in place of `go mod tidy`, so that it needs no network.
func buildModule(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: build-module DIR PROGRAM")
	}
	dir := ts.MkAbs(args[0])
	repository, err := filepath.Abs("../..")
	ts.Check(err)
	for _, name := range []string{"go.mod", "go.sum"} {
		ts.Check(os.WriteFile(filepath.Join(dir, name), []byte(ts.ReadFile(filepath.Join(repository, name))), 0o644))
	}
	for _, arguments := range [][]string{
		{"mod", "edit", "-module=example.com/platform", "-require=kube-aws@v0.0.0", "-replace=kube-aws=" + repository},
		{"build", "-buildvcs=false", "-ldflags=-w", "-o", ts.MkAbs(args[1])},
	} {
		command := exec.Command("go", arguments...)
		command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		if output, err := command.CombinedOutput(); err != nil {
			ts.Fatalf("go %s: %v\n%s", strings.Join(arguments, " "), err, output)
		}
	}
}
