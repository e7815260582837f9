// Package cli_test plays the stories in testdata against the real command line.
// Each has a folder and a stand-in for AWS of its own.
package cli_test

import (
	"context"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"kube-aws/core"
	"kube-aws/e2e/internal/standin"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"kube-aws": func() { os.Exit(core.Run(context.Background(), os.Args, os.Stdin, os.Stdout, os.Stderr)) },
	})
}

// scriptCommands are the stories' commands beyond testscript's own. Other files add theirs from init.
var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"exits":   exits,
	"replace": replace,
	"crlf":    crlf,
	"same":    same,
}

func TestStories(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                "testdata",
		Setup:              setup,
		Cmds:               scriptCommands,
		RequireUniqueNames: true,
	})
}

type standInKey struct{}

// standIn is the story's AWS account.
func standIn(ts *testscript.TestScript) *standin.Server {
	return ts.Value(standInKey{}).(*standin.Server)
}

func setup(env *testscript.Env) error {
	account := standin.New(standin.Options{})
	server := httptest.NewServer(account)
	env.Defer(func() {
		account.Close()
		server.Close()
	})
	env.Values[standInKey{}] = account
	env.Vars = append(env.Vars, "AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL="+server.URL,
		"GIT_CONFIG_NOSYSTEM=1")
	env.Vars = append(env.Vars, "KUBE_AWS_FLATCAR_FEED="+server.URL, "KUBE_AWS_FEDORA_COREOS_FEED="+server.URL)
	for _, person := range []string{"AUTHOR", "COMMITTER"} {
		env.Vars = append(env.Vars, "GIT_"+person+"_NAME=test", "GIT_"+person+"_EMAIL=test@example.com")
	}
	env.Vars = append(env.Vars, standin.Env(server.URL)...)
	env.Setenv("GOGC", "600") // as in main.go
	return nil
}

// exits CODE PROGRAM ARG... runs a program and checks its exit code.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// replace FILE OLD NEW changes the first OLD in a file. In both, \n is a line break.
func replace(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: replace FILE OLD NEW")
	}
	content := ts.ReadFile(args[0])
	before, after := strings.ReplaceAll(args[1], `\n`, "\n"), strings.ReplaceAll(args[2], `\n`, "\n")
	if !strings.Contains(content, before) {
		ts.Fatalf("%s does not contain %q", args[0], before)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(content, before, after, 1)), 0o644))
}
