//go:build !realwindow

package ui

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"keyplan/internal/apptest"
	"keyplan/internal/settings"
	"keyplan/ui/kit"
)

// tapTitle clicks a title in a strip of tabs.
func (u *user) tapTitle(title string) {
	u.t.Helper()
	for _, strip := range allOf[*kit.Tabs](u.visible()) {
		for _, text := range allOf[*canvas.Text](within(strip)) {
			if text.Text == title {
				strip.Tapped(&fyne.PointEvent{Position: text.Position().AddXY(2, 2)})
				u.settle()
				return
			}
		}
	}
	u.t.Fatalf("there is no tab %q:\n%s", title, u.screen())
}

func TestHistoryRestoresChosenKeysAndReplacesOnlyWhenAsked(t *testing.T) {
	server := apptest.Redis(t, "MSET a old-a b old-b c old-c")
	u := start(t, server.Address())
	u.console()
	u.write("DEL a\nDEL b\nSET c new-c")
	u.choose("Run All")
	u.pass()
	u.run("SET later 1")
	server.Run("SET b theirs")
	u.choose("History")
	lists := allOf[*kit.Rows](within(u.current.history.Root))
	if lists[0].Len() != 2 {
		t.Fatalf("%d changes are listed:\n%s", lists[0].Len(), u.screen())
	}
	lists[0].Select(1)
	u.settle()
	u.sees("3 keys", "old-c", "new-c")
	u.field("Filter these")
	u.write("old-a")
	u.sees("a was deleted")
	u.click("Restore this key")
	u.pass()
	values := func() string { return strings.Join(server.Run("MGET a b c later").Strings(), " ") }
	if values() != "old-a theirs new-c 1" {
		t.Errorf("after restoring one key: %s", values())
	}
	u.click("Undo change")
	u.pass()
	u.sees("1 key has changed since")
	if values() != "old-a theirs old-c 1" {
		t.Errorf("after the undo: %s", values())
	}
	u.click("Replace")
	u.pass()
	u.sees("undone")
	if values() != "old-a old-b old-c 1" {
		t.Errorf("after replacing: %s", values())
	}
}

func TestUndoSettingsShowLimitAndEmptyTheJournal(t *testing.T) {
	u := start(t, apptest.Redis(t).Address())
	u.run("SET a 1")
	u.choose("History")
	u.click("Undo settings")
	u.sees("1 change, ")
	u.enter("soon")
	u.sees("whole numbers")
	u.write("30")
	u.click("Empty")
	u.click("Empty")
	u.sees("0 changes")
	u.click("Save")
	u.sees("No change is kept")
	if limits := u.bench.Settings.Get().Journal; limits != (settings.Journal{Days: 30, MiB: 2048}) {
		t.Errorf("the limits are %+v", limits)
	}
}
