package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"keyplan/internal/apptest"
)

func TestHelpListsEveryCommandWithAnExampleThatParses(t *testing.T) {
	s := newShell(t)
	help, _ := s.run(0, "--help")
	for _, cmd := range rootCommand(&call{}).Commands() {
		own, _ := s.run(0, cmd.Name(), "--help")
		same, _ := s.run(0, "help", cmd.Name())
		if !strings.Contains(help, usage(cmd)) || !strings.Contains(own, "--json") || own != same {
			t.Errorf("the help of %s is %q and %q", cmd.Name(), own, same)
		}
		err := cmd.ParseFlags(strings.Fields(cmd.Example))
		if err != nil || !strings.Contains(own[strings.Index(own, "Example:"):], "keyplan "+cmd.Name()) {
			t.Errorf("the example of %s is %q: %v", cmd.Name(), cmd.Example, err)
		}
	}
}

func TestVersion(t *testing.T) {
	s := newShell(t)
	if version, _ := s.run(0, "--version"); version != "keyplan 1.2.3\n" {
		t.Errorf("version = %q", version)
	}
	s.expect(0, words("--version"), "version", `"1.2.3"`)
}

func TestWithoutACommandTheWindowOpens(t *testing.T) {
	shop, s := apptest.Shop(t), newShell(t)
	s.run(0, "save", shop, "shop")
	for want, args := range map[string][]string{
		"[] false":                nil,
		"[shop sample] false":     {"shop", "sample"},
		"[sample] true":           {"--read-only", "sample"},
		"[" + shop + " run] true": {shop, "run", "--read-only"},
	} {
		var got string
		window := func(targets []string, readOnly bool) error {
			got = fmt.Sprint(targets, readOnly)
			return nil
		}
		exit := Run(t.Context(), Env{Workbench: s.home.Workbench, Window: window, Stdout: io.Discard, Stderr: io.Discard}, args)
		if exit != exitDone || got != want {
			t.Errorf("keyplan %q exits with %d, and opens %s", args, exit, got)
		}
	}
	s.run(exitUsage, "sample", "--yes")
	if cobra.MousetrapHelpText != "" {
		t.Error("a double click on Windows would not open the window")
	}
}
