//go:build !realwindow

package ui

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"keyplan/internal/apptest"
	"keyplan/ui/kit"
)

// enter types a line and presses Enter.
func (u *user) enter(text string) {
	u.t.Helper()
	u.write(text)
	u.press(fyne.KeyReturn)
}

// pass answers the gate if it asks.
func (u *user) pass() {
	if front := u.env.Dialogs.Front(); front != nil && strings.HasSuffix(front.Title, "?") {
		u.agree()
		u.settle()
	}
}

func TestConnectionsAreImportedSearchedCopiedAndExported(t *testing.T) {
	u := start(t)
	u.click("Import")
	u.enter(apptest.File(t, "notes.txt", "not connections"))
	u.sees("not an export of connections", "Nothing was imported")
	path, _ := filepath.Abs("../internal/connfile/testdata/connections.yaml")
	u.enter(path)
	u.sees("Imported 3 connections from Tiny RDM", `"behind a proxy" was left out`, "keyring is locked or missing")
	u.click("Close")
	u.sees("Shop", "127.0.0.1:6379", "Redis · db 3")
	u.field("Search")
	u.write("shop ORDERS")
	u.seesNo("socket")
	u.press(fyne.KeyF10)
	u.pick("Duplicate")
	u.click("Save")
	copied, err := u.bench.Resolve("Zürich orders copy")
	if err != nil || copied.Group != "Shop" || copied.Config.Secrets.Password != "master-secret" || len(u.tabs) > 0 {
		t.Errorf("the copy is %+v, %v, and %d tabs are open", copied, err, len(u.tabs))
	}
	u.click("Close")
	u.choose("Export Connections…")
	u.enter(filepath.Join(t.TempDir(), "all.json"))
	u.sees("Exported 4 connections")
}

func TestTheStartListOpensASavedConnectionOrWhatIsTyped(t *testing.T) {
	server, u := apptest.Redis(t), start(t)
	u.choose("Connect to a Server…")
	u.write(server.Address())
	u.click("Save")
	u.enter("redis")
	u.sees("3 keys")
	u.choose("Recent and Saved")
	u.enter(apptest.Shop(t))
	u.sees("9 keys")
}

func TestASmallDatabaseIsScannedByItself(t *testing.T) {
	server := apptest.Redis(t, `EVAL "for i=1,3000 do redis.call('SET','task-'..i,1) end" 0`)
	u := start(t, server.Address())
	u.sees("3,003 keys", "task-*", "3,000")
	u.seesNo("Scan all")
}

func TestSeveralKeysAreSelectedAndDeletedAndOthersStarred(t *testing.T) {
	server := apptest.Redis(t, "SET lone 1")
	u := start(t, server.Address())
	u.tap("lone")
	u.act("Add to Favourites")
	u.tap("users:", "users:1")
	u.explorer().Toggle(u.rowOf("users:3"))
	u.choose("Refresh")
	u.sees("2 keys selected")
	u.act("Set the Expiry")
	u.enter("2h")
	u.pass()
	if server.Run("TTL users:3").Int() < 7000 || server.Run("TTL users:2").Int() != -1 {
		t.Errorf("the wrong keys expire:\n%s", u.screen())
	}
	u.choose("Explorer")
	u.press(fyne.KeyDelete)
	u.pass()
	if left := server.Run("KEYS *").Strings(); len(left) != 2 || !slices.Contains(left, "users:2") {
		t.Errorf("these keys are left: %q", left)
	}
	u.click("Recent keys")
	u.pick("lone")
	u.leave()
	if again := startIn(t, u.home, server.Address()); again.rowOf("lone") != 0 {
		t.Errorf("the favourite is not at the top:\n%s", again.screen())
	}
}

func TestEnterRunsOnlyACompleteCommand(t *testing.T) {
	server := apptest.Redis(t)
	u := start(t, server.Address())
	box := u.console()
	u.enter("hget users:1 name")
	u.enter("INFO server")
	u.enter("clear")
	u.enter("hget users:2 name")
	u.enter("help set")
	u.sees("Oluf", "SET key value")
	u.seesNo("Mina")
	for _, waiting := range []string{`SET a "open`, "SET a 1\nSET b 2", "DELETE FROM keys('users:*')", "SELECT key FROM"} {
		u.enter(waiting)
		if box.Text() != waiting+"\n" || server.Run("DBSIZE").Int() != 3 || u.env.Dialogs.Front() != nil {
			t.Errorf("Enter on %q leaves %q", waiting, box.Text())
		}
	}
	u.enter("CLIENT LIST")
	u.choose("Open Reply as Table")
	if columns := u.subject().Document.Grid.Columns; !slices.Contains(columns, "addr") {
		t.Errorf("the columns are %q", columns)
	}
}

func TestAStatementIsSavedUnlessItHoldsAPassword(t *testing.T) {
	u := start(t, apptest.Redis(t).Address())
	u.console()
	u.write("AUTH hunter2")
	u.choose("Save Statement…")
	u.enter("sign in")
	u.sees("holds a password")
	u.click("Cancel")
	u.console()
	u.enter("hlen users:1")
	u.choose("Save Statement…")
	u.enter("Fields")
	u.click("Saved")
	u.pick("Fields")
	if text := u.console().Text(); text != "hlen users:1" || strings.Contains(u.home.Stored(t), "hunter2") {
		t.Errorf("the box holds %q", text)
	}
}

func TestAStreamsPendingEntriesAreClaimedAcknowledgedAndTrimmed(t *testing.T) {
	server := apptest.Redis(t, "XADD jobs 1-0 kind mail", "XADD jobs 2-0 kind sms to Mina", "XADD jobs 3-0 kind push",
		"XGROUP CREATE jobs workers 0", "XREADGROUP GROUP workers ann STREAMS jobs >")
	u := start(t, server.Address())
	u.tap("jobs")
	if grid := u.subject().Document.Grid; grid.Cell(0, 0).Text != "3-0" || grid.Columns[3] != "to" || grid.Cell(1, 3).Text != "Mina" {
		t.Errorf("the entries are %q: %v", grid.Columns, grid.Source.Rows)
	}
	u.click("Groups")
	u.sees("3 entries pending in workers", "ann", "sms")
	lists := allOf[*kit.Rows](within(u.current.pages.main.root))
	lists[len(lists)-1].Extend(1)
	u.click("Claim")
	u.enter("bob")
	u.pass()
	u.sees("Gave 2 entries to bob")
	lists[len(lists)-1].Select(2)
	u.click("Acknowledge")
	u.pass()
	u.sees("Acknowledged 1 entry", "2 entries pending")
	if owners := server.Run("XPENDING jobs workers").At(3); len(owners.Items) != 1 || owners.At(0).At(0).Text != "bob" {
		t.Errorf("pending are %v", owners)
	}
	u.choose("Back")
	u.click("Trim")
	u.enter("1")
	u.sees("XTRIM jobs MAXLEN 1")
	u.pass()
	u.sees("Trimmed 2 entries")
}

func TestPubSubListensOutOfViewAndPublishes(t *testing.T) {
	server := apptest.Redis(t)
	u := start(t, server.Address())
	u.choose("Monitor")
	u.press(fyne.KeyRight, fyne.KeyRight, fyne.KeyRight)
	u.field("Channels")
	u.enter("news")
	u.until("it listens", func() bool { return server.Run("PUBSUB NUMSUB news").At(1).Int() == 1 })
	u.tap("users:")
	server.Run("PUBLISH news meanwhile")
	u.choose("Monitor")
	u.until("the message shows", func() bool { return strings.Contains(u.screen(), "meanwhile") })
	for _, box := range allOf[*kit.Entry](u.visible()) {
		if box.PlaceHolder == "Channel" {
			box.With("news")
		}
	}
	u.field("Message")
	u.enter("hello there")
	u.pass()
	u.sees("Published to 1 subscriber")
}
