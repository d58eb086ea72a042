package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"keyplan/internal/apptest"
)

func TestCompletionOffersCommandsFlagsNamesAndFiles(t *testing.T) {
	s, server := newShell(t), apptest.Redis(t)
	s.run(0, "save", server.Address(), "staging")
	t.Chdir(filepath.Dir(apptest.File(t, "stock.libredb", "")))
	before := server.Run("INFO stats").Text
	const orFiles, noFiles = ":0", ":4"
	for line, want := range map[string]string{
		"inv":                      "inventory " + orFiles,
		"st":                       "staging stock.libredb " + orFiles,
		"run s":                    "staging sample stock.libredb " + orFiles,
		"run ../":                  orFiles,
		"run staging ":             noFiles,
		"run staging x ":           noFiles,
		"run staging x --ba":       "--backup --batch " + noFiles,
		"run staging x --backup ":  orFiles,
		"run staging x --confirm ": "staging " + noFiles,
		"delete staging --prefix ": noFiles,
		"export staging ":          orFiles,
		"forget ":                  "staging " + noFiles,
		"completion z":             "zsh " + noFiles,
	} {
		out, _ := s.run(0, append(words(cobra.ShellCompNoDescRequestCmd), strings.Split(line, " ")...)...)
		if got := strings.Join(strings.Fields(out), " "); got != want {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
	connections := func(info string) string { return strings.Fields(info[strings.Index(info, "total_connections"):])[0] }
	if after := server.Run("INFO stats").Text; connections(after) != connections(before) {
		t.Errorf("%s, from %s", connections(after), connections(before))
	}
}

func TestCompletionScripts(t *testing.T) {
	s := newShell(t)
	for _, name := range words("bash", "zsh", "fish", "powershell") {
		if script, _ := s.run(0, "completion", name); !strings.Contains(script, cobra.ShellCompRequestCmd) {
			t.Errorf("the script for %s is %q", name, script)
		}
	}
	s.run(exitUsage, "completion", "csh")
}
