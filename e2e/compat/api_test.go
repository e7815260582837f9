package compat_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kube-aws/e2e/internal/release"
)

func TestExportedPackagesStayCompatible(t *testing.T) {
	t.Parallel()
	source, tool := release.Need(t, release.Source), findAPIDiff(t)
	// The export format is that of the tool's version and Go's, both of which the tool's path stands for.
	released, err := release.Cached("api-"+filepath.Base(filepath.Dir(tool)), func(path string) error {
		output(t, source, tool, "-m", "-w", path, "kube-aws")
		return nil
	})
	check(t, err)
	if breaks := apiBreaks(t, tool, released, "../.."); len(breaks) > 0 {
		t.Errorf("a program written against the release may no longer build or work:\n%s", strings.Join(breaks, "\n"))
	}
}

func TestAPIDiffNoticesABreak(t *testing.T) {
	t.Parallel()
	tool, dir, released := findAPIDiff(t), t.TempDir(), filepath.Join(t.TempDir(), "api")
	write := func(name, content string) { check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644)) }
	write("go.mod", "module kube-aws\n")
	write("api.go", "package api\ntype Options struct{ Name string }\nfunc Run(Options) {}\nfunc Stop() {}\n")
	output(t, dir, tool, "-m", "-w", released, "kube-aws")
	write("api.go", "package api\ntype Options struct{ Name string; Allow []string }\nfunc Run(Options) {}\nfunc Added() {}\n")
	if breaks := apiBreaks(t, tool, released, dir); len(breaks) != 2 || !strings.Contains(breaks[0], "comparable") || !strings.Contains(breaks[1], "Stop: removed") {
		t.Errorf("got %q", breaks)
	}
}

// findAPIDiff builds the tool from a module of its own, which keeps it out of the product's go.mod.
func findAPIDiff(t *testing.T) string {
	return output(t, "../tools/apidiff", "go", "tool", "-n", "apidiff")
}

func apiBreaks(t *testing.T, tool, released, module string) []string {
	lines := strings.Split(output(t, module, tool, "-m", "-incompatible", released, "kube-aws"), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" || strings.HasPrefix(line, "- package kube-aws/e2e/") })
}

func output(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stderr = dir, &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}
