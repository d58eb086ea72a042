//go:build !realwindow

package ui

import (
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"keyplan/internal/apptest"
	"keyplan/internal/desktop"
	"keyplan/ui/kit"
)

func TestAStatementAddedToTheConsoleStandsApartInSQL(t *testing.T) {
	u := start(t, apptest.SQLite(t))
	u.choose("Console")
	u.write("SELECT 1")
	u.tap("users")
	u.act("Generate Command", "Count the rows")
	u.choose("Run")
	u.sees("1 row", "Only the marked block ran")
}

func TestKeptTextHoldsNoPasswordAndRunsNoStars(t *testing.T) {
	u := start(t, apptest.Redis(t).Address())
	instance := &desktop.Instance{Base: filepath.Join(t.TempDir(), "window")}
	u.recovery.instance = instance
	u.choose("Console")
	u.write("# AUTH hunter2\nAUTH hunter2\n\n# AUTH swordfish\nSET dsn postgres://u:hunter2@h\n\nGET plain")
	u.leave()
	kept := instance.Drafts()[0].Text
	statements := u.current.env.Conn.Dialect().Parse(kept)
	if strings.Contains(kept, "hunter2") || strings.Contains(kept, "swordfish") || !strings.Contains(kept, "SET dsn") || len(statements) != 1 || statements[0].Text != "GET plain" {
		t.Errorf("this was kept:\n%s", kept)
	}
}

func TestCopyingAPreviewSaysSo(t *testing.T) {
	u := start(t, apptest.Redis(t, "SETRANGE big 3000000 x").Address())
	u.tap("big")
	u.choose("Result")
	u.window.Canvas().Focused().(*kit.Rows).TypedShortcut(&fyne.ShortcutCopy{})
	u.sees("Only the start was copied")
}

func TestLargeJSONIsEditedInPlace(t *testing.T) {
	server, rest := apptest.Redis(t), strings.Repeat(`,{"price":1.50,"name":"Zoë"}`, 30_000)+"]"
	server.Do("SET", "catalog", "[0"+rest[:len(rest)-1]+`,"last"]`)
	u := start(t, server.Address())
	u.tap("catalog")
	u.click("Edit")
	u.choose("Filter")
	u.write(`"last"`)
	u.press(fyne.KeyEscape)
	test.Type(u.window.Canvas().Focused(), "tru")
	u.click("Save")
	u.sees("no longer valid JSON, at the cursor in line 120,003")
	test.Type(u.window.Canvas().Focused(), "e")
	u.seesNo("no longer valid")
	u.click("Save")
	u.sees(`"last"]`, "true]")
	u.click("Run")
	if value := server.Run("GET catalog").Text; value != "[0"+rest[:len(rest)-1]+",true]" {
		t.Errorf("the value starts %.40s and has %d bytes", value, len(value))
	}
}

func TestAStreamEntryShowsItsTime(t *testing.T) {
	u := start(t, apptest.Redis(t, "XADD events 1797336000123-0 kind login").Address())
	u.tap("events")
	u.sees("2026-12-1")
}

func TestTheVerdictIsAboutWhatRunWouldTake(t *testing.T) {
	u := start(t, "sample")
	u.choose("Console")
	u.write("get config:theme\n\ndelete config:theme")
	u.press(fyne.KeyUp, fyne.KeyUp)
	u.sees("read-only")
	u.console().Find("delete config:theme", false)
	u.settle()
	u.sees("writes")
	u.seesNo("read-only")
}

func TestTheSelectionFollowsAMemberThatAnEditMoves(t *testing.T) {
	u := start(t, apptest.Redis(t, "ZADD ranks 1 first 2 second 3 third").Address())
	u.tap("ranks")
	u.click("Edit")
	u.write("100")
	u.click("Save")
	u.click("Run")
	if row := u.subject().Row; row[0].Text != "first" || row[1].Text != "100" {
		t.Errorf("selected %v", row)
	}
}

func TestTabCompletesInsideALine(t *testing.T) {
	u := start(t, apptest.SQLite(t))
	u.choose("Console")
	box := u.console()
	for _, typed := range []string{"SELECT * FROM use|,other", "SELECT * FROM use|rs,other"} {
		box.Replace(strings.Replace(typed, "|", "", 1), strings.Index(typed, "|"))
		u.press(fyne.KeyTab)
		if box.Text() != "SELECT * FROM users,other" {
			t.Errorf("%s gave %s", typed, box.Text())
		}
	}
}
