//go:build !realwindow

package ui

import (
	"strconv"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"keyplan/internal/apptest"
	"keyplan/internal/settings"
	"keyplan/providers/providertest"
)

func TestRunTakesTheBlockAtTheCursor(t *testing.T) {
	server := apptest.Redis(t)
	u := start(t, server.Address())
	u.run("rpush jobs a")
	u.write("rpush jobs a\n\n")
	test.Type(u.console(), "llen jobs")
	u.choose("Run")
	u.sees("read-only")
	if length := server.Run("LLEN jobs").Int(); length != 1 || u.console().MarkedText() != "llen jobs" {
		t.Errorf("the list has %d elements, and %q is marked", length, u.console().MarkedText())
	}
}

func TestStatusFollowsMarksAndReplicas(t *testing.T) {
	server := apptest.Redis(t, "REPLICAOF 127.0.0.1 "+strconv.Itoa(apptest.Redis(t).Port))
	u := start(t, server.Address())
	u.sees("replica")
	u.seesNo("writable")
	marked := settings.Profile{Name: "live", Config: server.Config(), Production: true}
	providertest.Must(t, u.home.Workbench().Settings.SaveConnection(marked, ""))
	u.until("the mark shows", func() bool { return strings.Contains(u.screen(), "production, replica") })
}

func TestAHostWithItsPortAndAPrefixThatMatchesNothing(t *testing.T) {
	server, u := apptest.Redis(t), start(t)
	u.choose("Connect to a Server…")
	u.write(server.Address())
	u.click("Connect")
	u.choose("Delete by Prefix…")
	u.write("nothing:")
	u.click("Count keys")
	u.sees("3 keys", "No key starts with nothing:")
}

func TestShortcutsArriveOnEverySystem(t *testing.T) {
	const altGr = fyne.KeyModifierControl | fyne.KeyModifierAlt
	for _, action := range start(t).actions {
		if action.keys.Modifier&altGr == altGr {
			t.Errorf("%s is AltGr on Windows", action.keys)
		}
	}
	if nextTabKeys("darwin").Key == fyne.KeyTab {
		t.Error("Tab with a modifier never arrives on macOS")
	}
}

func TestTheSampleOpensThoughAConnectionHadItsName(t *testing.T) {
	home := apptest.NewHome(t)
	old := settings.Profile{Name: "sample", Config: apptest.Redis(t).Config()}
	providertest.Must(t, home.Workbench().Settings.Update(func(s *settings.Settings) {
		s.Connections = append(s.Connections, old)
	}))
	u := startIn(t, home)
	u.click("More")
	u.pick("Try the Sample")
	u.sees("329 keys")
}
