//go:build !realwindow

package ui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"

	"keyplan/internal/apptest"
	"keyplan/internal/settings"
	"keyplan/providers/libredb"
	"keyplan/providers/providertest"
	"keyplan/providers/sqlite"
	"keyplan/ui/kit"
)

const fill = `EVAL "for i=1,40000 do redis.call('SET','fill:'..i,1) end" 0`

func TestAPartialReadingSaysSoAndSearchGoesBeyondIt(t *testing.T) {
	home := apptest.NewHome(t)
	live := settings.Profile{Name: "live", Config: apptest.Redis(t, fill, "SET rare:one x").Config(), Production: true}
	providertest.Must(t, home.Workbench().Settings.SaveConnection(live, ""))
	u := startIn(t, home, "live")
	u.sees("1,000 of 40,004 keys read")
	u.choose("Filter")
	u.write("rare:*")
	u.sees("1 key found", "rare:one")
	u.write("")
	u.tap("fill:")
	u.sees("Find every key here")
	u.choose("Explorer")
	for _, text := range allOf[*canvas.Text](within(u.explorer())) {
		if strings.HasPrefix(text.Text, "Find every key here") {
			test.TapAt(u.explorer(), text.Position().AddXY(5, 5))
		}
	}
	u.settle()
	u.sees("fill:*", "keys found so far")
	u.choose("Filter")
	u.write("")
	u.click("Scan all")
	u.sees("40,004 keys", "40,000")
	u.seesNo("keys read")

	u.tap("fill:")
	u.act("Scan Keys")
	u.sees("SCAN 0 MATCH fill:* COUNT 50", "so far")
	u.seesNo("cursor")
	u.click("All pages")
	u.sees("40,000 rows")
}

func TestRefreshKeepsTheUsersPlace(t *testing.T) {
	server := apptest.Redis(t, `EVAL "for i=100,900 do redis.call('SET','k:'..i,1) end" 0`)
	u := start(t, server.Address())
	u.tap("k:", "k:400")
	place := u.explorer().Below(u.rowOf("k:400"), 0)
	server.Run("MSET k:0 1 k:00 1 k:400 changed")
	u.press(fyne.KeyF5)
	if now := u.explorer().Below(u.rowOf("k:400"), 0); now != place || u.explorer().OnCopy() != "k:400" {
		t.Errorf("the selection or the place has moved:\n%s", u.screen())
	}
	u.sees("changed")

	u.choose("Explorer")
	u.press(fyne.KeyEnd, fyne.KeyEnd, fyne.KeyUp)
	u.sees("k:900")
	u.press(fyne.KeyLeft, fyne.KeyLeft)
	if u.lists("k:899") {
		t.Error("the folder is still open")
	}
}

func TestOddNamesOpenAndGlobsStayLiteral(t *testing.T) {
	server := apptest.Redis(t, `MSET "bin:\xff\x00a" one "bin:\xfe\x00a" two "" blank job[1]:a 1 job1:keep 2`)
	u := start(t, server.Address())
	u.tap("")
	u.sees("blank")
	u.tap("bin:", "bin:\xff\x00a")
	u.sees(`"bin:\xff\x00a"`, `"\xfe\x00a"`, "one")
	u.act("Delete")
	u.click("Run")
	u.tap("job[1]:")
	u.act("Delete by Prefix")
	u.sees("job[1]:a")
	u.click("Delete")
	if left := server.Run(`EXISTS "bin:\xfe\x00a" job1:keep`).Int(); left != 2 || server.Run("DBSIZE").Int() != 6 {
		t.Errorf("the wrong keys went:\n%s", u.screen())
	}
}

func TestAnEditChangesOnlyWhatWasTypedAndKeepsTheExpiry(t *testing.T) {
	const value = `{"id":9007199254740993,"z":1.10,"a":"<x>"}`
	server := apptest.Redis(t, "SET doc '"+value+"' EX 3600", `SET raw "a\xff\r\n"`)
	u := start(t, server.Address())
	edit := func(key, from, to string) {
		u.tap(key)
		u.click("Edit")
		u.write(strings.Replace(u.window.Canvas().Focused().(*kit.Editor).Text(), from, to, 1))
		u.click("Save")
		u.click("Run")
	}
	edit("doc", "<x>", "<y>")
	u.sees("9007199254740993", "1.10", `"<y>"`, "expires in")
	edit("raw", "a", "b")
	if server.Run("GET doc").Text != strings.Replace(value, "x", "y", 1) || server.Run("TTL doc").Int() < 3500 || server.Run("GET raw").Text != "b\xff\r\n" {
		t.Errorf("doc = %q, raw = %q", server.Run("GET doc").Text, server.Run("GET raw").Text)
	}

	u.tap("doc")
	u.click("Edit")
	u.write(`{"mine":}`)
	u.click("Save")
	u.sees("no longer valid JSON")
	u.write(`{"mine":1}`)
	server.Run("SET doc theirs")
	u.click("Save")
	u.click("Run")
	if u.env.Dialogs.Front().Problem() == "" || server.Run("GET doc").Text != "theirs" {
		t.Error("a stale edit was not refused")
	}
	u.press(fyne.KeyEscape)
	u.sees("Edit doc", "mine", "not saved")
}

func TestCollectionsAndKeysAreEdited(t *testing.T) {
	server := apptest.Redis(t, "RPUSH zeros 0 0 0 0", "XADD events 1-1 k v", "XGROUP CREATE events workers 0")
	u := start(t, server.Address())
	u.tap("zeros")
	u.choose("Result")
	u.press(fyne.KeyDown, fyne.KeyDown, fyne.KeyReturn)
	u.write("7")
	u.choose("Run") // saves the dialog in front
	u.click("Run")
	u.click("Add")
	u.write("8")
	u.click("Save")
	u.act("Rename")
	u.write("numbers")
	u.press(fyne.KeyReturn)
	if u.env.Dialogs.Front() != nil {
		u.click("Run")
	}
	u.sees("numbers", "LIST", "5 elements")
	if got := server.Run("LRANGE numbers 0 -1").Strings(); !slices.Equal(got, []string{"0", "0", "7", "0", "8"}) {
		t.Errorf("the list is %q", got)
	}

	u.choose("New Key…")
	u.write("note")
	u.field("never")
	u.write("2h")
	u.click("Create")
	u.sees("Empty: a value of 0 bytes", "expires in ")

	u.tap("events")
	u.click("Groups")
	u.sees("workers")
}

func TestAHugeValueIsOnlyPreviewed(t *testing.T) {
	server := apptest.Redis(t, `EVAL "redis.call('SET','big',string.rep('x',12000000),'EX',9000)" 0`)
	u := start(t, server.Address())
	u.run("GET big")
	u.sees("The start of 11 MiB")
	u.choose("Open Reply as Table")
	u.sees("Preview: the first 1.0 MiB of 11 MiB")
	u.tap("big")
	u.sees("Preview: the first")
	u.click("Edit")
	u.sees("Too large to edit here")
	path := filepath.Join(t.TempDir(), "big.bin")
	u.click("Save to file")
	u.write(path)
	u.click("Save")
	if size := len(apptest.Read(t, path)); size != 12000000 {
		t.Errorf("%d bytes were saved", size)
	}
	u.act("Load Value")
	u.write(apptest.File(t, "small.bin", "\xff\r\n"))
	u.click("Load")
	u.click("Run")
	if value := server.Run("GET big").Text; value != "\xff\r\n" || server.Run("TTL big").Int() < 0 {
		t.Errorf("the value has %d bytes, and its expiry is %d", len(value), server.Run("TTL big").Int())
	}
}

func TestTheConsoleNeverDisturbsTheExplorer(t *testing.T) {
	server := apptest.Redis(t, "SET where zero")
	u := start(t, server.Address())
	u.run("SELECT 3")
	u.run("SET where three")
	u.run("MULTI")
	u.choose("Refresh")
	u.tap("where")
	u.sees("zero", "Database 0")
	u.choose("Console")
	u.sees("database 3")
	u.run("DISCARD")

	u.run("BLPOP jobs 0")
	u.agree()
	u.until("the command blocks", func() bool {
		return strings.Contains(server.Run("INFO clients").Text, "blocked_clients:1") && u.status.stop.Visible()
	})
	u.press(fyne.KeyEscape)
	u.until("the server has let go", func() bool { return strings.Contains(server.Run("INFO clients").Text, "blocked_clients:0") })

	u.click("Database 0")
	u.sees("(1 key)")
	u.press(fyne.KeyDown, fyne.KeyDown, fyne.KeyDown, fyne.KeyDown, fyne.KeyReturn)
	u.tap("where")
	u.sees("three", "Database 3")
	u.choose("Console")
	u.sees("BLPOP jobs 0")
}

func TestClosingAsksWhileSomethingRuns(t *testing.T) {
	server := apptest.Redis(t)
	u := start(t, server.Address())
	u.run("BLPOP jobs 0")
	u.agree()
	u.begin("Close Tab")
	u.sees("Something is still running.")
	u.env.Dialogs.Front().Cancel()
	if len(u.tabs) != 1 || !u.current.runner.Working() {
		t.Fatal("Cancel did not leave it running")
	}
	u.begin("Close Tab")
	u.click("Close")
	u.sees("New connection")
}

func TestAChangeThatComesWhileAPageLoadsIsShown(t *testing.T) {
	server := apptest.Redis(t, `EVAL "for i=1,3000 do redis.call('RPUSH','queue',i) end" 0`)
	u := start(t, server.Address())
	u.tap("queue")
	server.Run("LSET queue 0 changed")
	u.button("Next page").OnTapped()
	u.choose("Refresh")
	u.sees("changed")
}

func TestAFileIsFollowedAndItsPastRestored(t *testing.T) {
	path := apptest.Shop(t)
	longer := apptest.Shop(t)
	apptest.Elsewhere(t, libredb.Engine, longer, `put users:4 '{"id":"4","name":"Noor","age":52,"active":true}'`, "delete config:theme")
	u := start(t, path)
	u.tap("users:")

	providertest.Must(t, os.WriteFile(path+".lock", []byte("libredb-lock\n4242\nanother-host\n0123456789abcdef\n"), 0o600))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	providertest.Must(t, err)
	_, err = file.WriteString(apptest.Read(t, longer)[len(apptest.Read(t, path)):])
	providertest.Must(t, err)
	file.Close()
	u.until("the new row and the holder show", func() bool { return strings.Contains(u.screen(), "Noor") && strings.Contains(u.screen(), "4242") })
	u.sees("locked")
	providertest.Must(t, os.Remove(path+".lock"))

	u.choose("Deleted Keys")
	u.choose("Result")
	u.press(fyne.KeyReturn)
	u.press(fyne.KeyUp)
	u.sees("-light", "+dark")
	u.click("Restore")
	u.tap("config:", "config:theme")
	u.sees("config:theme", "dark")
}

func TestResultsSortFilterCopyAndSave(t *testing.T) {
	u := start(t, "sample")
	u.tap("users:")
	u.choose("Result")
	u.press(fyne.KeyRight, fyne.KeyRight, fyne.KeyRight)
	u.press(fyne.KeyF10)
	u.pick("Sort by")
	u.press(fyne.KeyLeft)
	u.window.Canvas().Focused().(*kit.Rows).TypedShortcut(&fyne.ShortcutCopy{})
	if u.fyne.Clipboard().Content() != "Tariq" {
		t.Errorf("the youngest is copied as %q", u.fyne.Clipboard().Content())
	}
	u.field("Filter rows")
	u.write("oluf")
	u.seesNo("Tariq")

	path := apptest.File(t, "users.csv", "earlier")
	u.choose("Save Result…")
	u.write(path)
	u.click("Save")
	if apptest.Read(t, path) != "earlier" {
		t.Fatal("a file was replaced unasked")
	}
	u.click("Replace")
	if !strings.Contains(apptest.Read(t, path), "users:2,2,Oluf,44,false,") {
		t.Errorf("saved %q", apptest.Read(t, path))
	}
}

func TestExportAndImport(t *testing.T) {
	u, path := start(t, apptest.Redis(t).Address(), "sample"), filepath.Join(t.TempDir(), "config.jsonl")
	u.tap("config:")
	u.act("Export")
	u.write(path)
	u.press(fyne.KeyReturn)
	u.showTabAt(0)
	u.choose("Import…")
	u.write(`"` + path + `"`)
	u.press(fyne.KeyReturn)
	u.sees("Imported 4 keys", "config")
}

func TestTableActionsAppearByCapability(t *testing.T) {
	u := start(t, "sample")
	u.tap("users:")
	u.click("Actions")
	if labels := strings.ReplaceAll(u.screen(), "\n", "|"); !strings.HasPrefix(labels, "Scan Keys|") || !strings.Contains(labels, "Generate Command|Generate Code") || strings.Contains(labels, "Profile") || strings.Contains(labels, "Test Data") {
		t.Errorf("a key prefix offers %s", labels)
	}
	u.pick("Generate Code")
	u.sees("type UsersRow struct")
	u.press(fyne.KeyRight)
	u.sees("export interface UsersRow")
	u.press(fyne.KeyEscape)
	u.tap("articles:")
	u.act("Generate Code")
	u.sees("    Title string ", "    Tags  json.RawMessage")
	u.press(fyne.KeyEscape)
	u.tap("users:")
	u.act("Generate Command", "Write")
	u.sees(`put users:new '{"id":"new"`, "names checked")

	u.Open(apptest.SQLite(t))
	u.settle()
	u.tap("users")
	u.sees("1 table", "Oluf", "(null)")
	u.act("Profile Table")
	u.sees("3 rows", "distinct", "Tariq")
	u.press(fyne.KeyEscape)
	u.act("Generate Test Data")
	u.click("Generate")
	u.choose("Run")
	u.click("Run")
	u.tap("users")
	u.sees("\n23\n", "Oluf")
}

func TestEveryMonitorPanelShows(t *testing.T) {
	server := apptest.Redis(t)
	u := start(t, server.Address(), "sample")
	u.choose("Monitor")
	u.until("the overview shows", func() bool { return strings.Contains(u.screen(), "Commits") })
	u.press(fyne.KeyLeft)
	u.sees("sessions")
	u.seesNo("REFUSAL")

	u.showTabAt(0)
	u.choose("Monitor")
	u.until("the overview shows", func() bool { return strings.Contains(u.screen(), "Hit ratio") })
	u.press(fyne.KeyLeft)
	u.click("Start")
	u.sees("users:*", "Largest keys")
	for _, panel := range u.current.env.Conn.Can.Panels {
		u.choose("Monitor")
		u.press(fyne.KeyRight)
		if panel.Manual {
			continue
		}
		u.until(panel.Title+" shows", func() bool { return len(allOf[*kit.Rows](u.visible())) > 1 })
	}
}

func TestHistoryIsSearchedRunAgainAndSwitchedOff(t *testing.T) {
	u := start(t, "sample")
	u.run("get config:theme")
	u.run("get config:locale")
	u.choose("History")
	u.tapTitle("Statements")
	u.field("Search")
	u.write("THEME")
	u.sees("1 entry")
	u.click("Run again")
	u.sees("dark")

	u.choose("History")
	u.tick("Keep history")
	u.run("get config:currency")
	u.choose("History")
	u.write("")
	u.sees("3 entries")
	u.click("Clear")
	u.click("Clear")
	u.sees("0 entries")
}

func TestATableIsPagedAndSavedWhole(t *testing.T) {
	path := apptest.SQLite(t)
	apptest.Elsewhere(t, sqlite.Engine, path, "WITH RECURSIVE n(i) AS (SELECT 4 UNION ALL SELECT i + 1 FROM n WHERE i < 30000) INSERT INTO users SELECT i, 'n', i FROM n")
	u := start(t, path)
	u.tap("users")
	u.click("Next page")
	u.sees("2,000")
	saved := filepath.Join(t.TempDir(), "users.json")
	u.choose("Save Result…")
	u.write(saved)
	u.click("Save")
	u.sees("Saved 30,000 rows")
	u.click("All pages")
	u.choose("Result")
	u.press(fyne.KeyEnd)
	u.sees("30,000 rows", "30000")
}

func TestTheWindowFollowsAnExpiryAndAServersRestart(t *testing.T) {
	server := apptest.Redis(t, "SET brief x EX 1000")
	u := start(t, server.Address())
	server.Run("PEXPIRE brief 1500")
	u.tap("brief")
	u.until("the key is seen to go", func() bool { return strings.Contains(u.screen(), "no longer exists") })

	server.Kill()
	u.choose("Refresh")
	u.choose("Monitor")
	u.until("the panel fails", func() bool { return strings.Count(u.screen(), server.Address()) > 2 })
	u.sees("not reachable", "F5 tries again")
	server.Restart()
	u.until("the panel is back", func() bool { return strings.Contains(u.screen(), "Hit ratio") })
	u.run("PING")
	u.seesNo("F5 tries again")
}

func TestWhatAFilterListsCanBeDeleted(t *testing.T) {
	server := apptest.Redis(t, "MSET a:tmp 1 b:tmp 2 b:keep 3")
	u := start(t, server.Address())
	u.choose("Filter")
	u.write("*:tmp")
	u.act("Select All Listed")
	u.act("Delete 2 Keys")
	u.click("Delete")
	u.sees("No key matches")
	if server.Run("DBSIZE").Int() != 4 || server.Run("EXISTS b:keep").Int() != 1 {
		t.Error("the wrong keys went")
	}
}
