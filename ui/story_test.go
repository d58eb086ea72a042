//go:build !realwindow

package ui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"

	"keyplan/internal/apptest"
	"keyplan/internal/desktop"
	"keyplan/plan/model/modeltest"
	"keyplan/providers/providertest"
	"keyplan/ui/guard"
	"keyplan/ui/kit"
)

func TestTheStory(t *testing.T) {
	for name, e := range map[string]struct{ target, noun, list, put, remove string }{
		"libredb": {apptest.Shop(t), "9 keys\nGrouped by key prefix", "prefix users:", `put user:3 '{"name":"Grace","age":45}'`, "delete users:1"},
		"redis":   {apptest.Redis(t).Address(), "3 keys\nGrouped by key pattern", "SCAN 0 MATCH users:* COUNT 50", `SET user:3 '{"name":"Grace","age":45}'`, "DEL users:1"},
	} {
		t.Run(name, func(t *testing.T) {
			u := start(t, e.target)
			u.sees(e.noun, "users", "writable")
			u.choose("Objective")
			u.write("list every entry under the users prefix")
			u.press(fyne.KeyReturn)
			u.sees(e.list, "read-only, names checked", "Drafted by: built-in")
			u.click("Run")
			u.sees("users:1", "users:3", "3 rows")

			u.run(e.put)
			u.sees("\nuser\n")
			u.run(e.remove)
			u.sees("Run this?", "1 existing key would change", "users:1")
			u.press(fyne.KeyReturn) // Cancel has the focus
			u.tap("users:")
			if !u.lists("users:1") {
				t.Fatal("Cancel deleted the key")
			}
			u.choose("Console")
			u.choose("Run")
			u.click("Run")
			if u.lists("users:1") || !u.lists("users:2") {
				t.Errorf("after the delete:\n%s", u.screen())
			}
			u.click("Undo write")
			u.sees("Undo this?", "does not exist")
			u.click("Undo")
			u.tap("users:1")
			u.sees("Mina")

			u.choose("History")
			u.tapTitle("Statements")
			u.sees("draft", "run", e.remove, e.list)
		})
	}
}

func TestFirstStartOffersTheSample(t *testing.T) {
	u := start(t)
	u.sees("Open a file", "localhost:6379")
	u.click("Try the sample")
	u.tap("users:")
	u.sees("prefix users:", "Tariq", "relational")
	if !strings.Contains(u.window.Title(), "Keyplan") {
		t.Errorf("title = %q", u.window.Title())
	}
}

func TestFindingsComeWhileTypingAndMendInOneClick(t *testing.T) {
	u := start(t, "sample")
	u.choose("Console")
	u.write("# get users:* was the plan\nget users:*\n\nget other")
	u.press(fyne.KeyUp, fyne.KeyUp)
	u.sees("1 warning")
	u.seesNo("wildcard-key")
	u.click("Use prefix users:")
	if text := u.console().Text(); text != "# get users:* was the plan\nprefix users:\n\nget other" {
		t.Errorf("the console holds %q", text)
	}
	u.choose("Run")
	u.sees("Mina", "Only the marked block ran")

	u.run("put a 1\nput b 2")
	u.sees("Nothing was sent")
	u.click("Run All")
	u.sees("Ran 2 commands")

	// The Space that answers the gate must not also land in the editor.
	u.console().SelectAll()
	u.choose("Run All")
	u.window.Canvas().FocusNext()
	u.press(fyne.KeySpace)
	u.window.Canvas().Focused().TypedRune(' ')
	u.settle()
	u.sees("Ran 2 commands", "put a 1", "put b 2")
	if text := u.console().Text(); text != "put a 1\nput b 2" || u.env.Dialogs.Front() != nil {
		t.Errorf("the console holds %q", text)
	}
}

func TestTypedTextOutlastsFailuresAndClicks(t *testing.T) {
	u := start(t, "sample")
	const typed = `put a "open`
	u.run(typed)
	u.sees("never closed")
	u.tap("users:", "users:2")
	u.click("Edit as put")
	if text := u.console().Text(); !strings.HasPrefix(text, `put users:2 '{"id":"2"`) || !strings.HasSuffix(text, "\n\n"+typed) {
		t.Errorf("the console holds %q", text)
	}
}

func TestConsoleCompletesAndRecalls(t *testing.T) {
	u := start(t, apptest.Redis(t).Address())
	u.run("PING")
	u.write("HGETA")
	u.press(fyne.KeyTab)
	box := u.console()
	u.write(strings.TrimSpace(box.Text()) + " users:3")
	u.sees("HGETALL key")
	for _, step := range []struct {
		key  fyne.KeyName
		want string
	}{{fyne.KeyUp, "PING"}, {fyne.KeyDown, "HGETALL users:3"}} {
		u.press(step.key)
		if box.Text() != step.want {
			t.Errorf("after %s the console holds %q", step.key, box.Text())
		}
	}
}

func TestAHugePasteIsHeldAndRuns(t *testing.T) {
	server := apptest.Redis(t)
	u := start(t, server.Address())
	u.run("SET big " + strings.Repeat("x", 2*kit.MaxEditorBytes))
	if length := server.Run("STRLEN big").Int(); length != 2*kit.MaxEditorBytes || len(u.console().Text()) > 200 {
		t.Errorf("%d bytes were stored", length)
	}
	u.run("RPUSH queue first")
	u.write(strings.Repeat("RPUSH queue "+strings.Repeat("x", 3000)+"\n", 2000))
	u.choose("Run All")
	if length := server.Run("LLEN queue").Int(); length != 2001 {
		t.Errorf("the list has %d elements", length)
	}
}

func TestOpeningFailuresNameTheCause(t *testing.T) {
	u := start(t, filepath.Join(t.TempDir(), "missing.libredb"))
	u.sees("Cannot open", "missing.libredb")
	u.press(fyne.KeyEscape)
	u.sees("Open a file")

	whole := apptest.Read(t, apptest.Shop(t))
	u.dropped(fyne.Position{}, []fyne.URI{storage.NewFileURI(apptest.File(t, "é bad.libredb", whole[:300]+"?"+whole[301:]))})
	u.settle()
	u.click("Save the readable part")
	u.click("Save")
	u.sees("é bad-salvaged.libredb", "users")
}

func TestAPasswordIsAskedForAndNotSaved(t *testing.T) {
	u := start(t, apptest.Redis(t, "CONFIG SET requirepass hunter2").Address())
	for _, password := range []string{"wrong", "hunter2"} {
		u.sees("Sign in")
		u.write(password)
		u.press(fyne.KeyReturn)
	}
	u.sees("3 keys")
	u.leave()
	if strings.Contains(u.home.Stored(t), "hunter2") {
		t.Error("the password is on the disk")
	}
}

func TestAProductionConnectionFromAPastedURL(t *testing.T) {
	server := apptest.Redis(t, "ACL SETUSER odd on >p@ss:w/rd#1% ~* +@all")
	u := start(t)
	u.choose("Connect to a Server…")
	u.sees("Username (ACL)")
	u.field("Paste a URL")
	u.write("redis://odd:p%40ss%3Aw%2Frd%231%25@" + server.Address() + "/0")
	u.seesNo("p%40ss")
	u.click("Test")
	u.sees("Connected: ")
	u.tick("Production")
	u.click("Connect")
	u.sees("production", "3 keys")

	u.run("FLUSHDB")
	u.sees("Run this on production?", "database 0", "3 existing keys")
	u.click("Run")
	if server.Run("DBSIZE").Int() != 3 {
		t.Fatal("the database was wiped without its name")
	}
	u.field("")
	u.write(u.current.env.Conn.Target.Name)
	u.click("Run")
	u.sees("0 keys")
}

func TestTheWindowIsRemembered(t *testing.T) {
	shop := apptest.Shop(t)
	u := start(t, shop, "sample", shop)
	u.choose("Zoom In")
	u.choose("Dark Theme")
	u.current.dividers["sidebar"].SetOffset(0.4)
	u.leave()

	again := startIn(t, u.home)
	if len(again.tabs) != 2 || again.current.env.Conn.Target.Config.Path != shop || again.look.Zoom != 1 || again.look.Theme != "dark" || again.current.dividers["sidebar"].Offset != 0.4 {
		t.Errorf("%d tabs, and %+v", len(again.tabs), again.look)
	}
	again.choose("Recent and Saved")
	again.sees("Recent", "shop.libredb")
}

func TestDamagedSettingsDoNotStopTheStart(t *testing.T) {
	home := apptest.NewHome(t)
	providertest.Must(t, os.MkdirAll(filepath.Join(string(home), "config"), 0o700))
	providertest.Must(t, os.WriteFile(filepath.Join(string(home), "config", "settings.json"), []byte("{oops"), 0o600))
	startIn(t, home, "sample").sees("set aside", "329 keys")
}

func TestAPanicIsReportedAndTextSurvivesACrash(t *testing.T) {
	server := apptest.Redis(t)
	u := start(t, server.Address())
	instance := &desktop.Instance{Base: filepath.Join(t.TempDir(), "window")}
	u.recovery.instance = instance
	u.choose("Console")
	u.write("AUTH hunter2\n\nGET precious")
	u.until("the text is saved", func() bool { return !u.recovery.slot.Busy() })

	guard.OnPanic(u.recovery.reportPanic)
	guard.Run(func() { panic("on purpose") })
	u.settle()
	u.sees("Something went wrong", "on purpose")

	next := startIn(t, u.home)
	next.recovery.start(instance)
	next.Open(server.Address())
	next.settle()
	if text := next.console().Text(); !strings.HasSuffix(text, "GET precious") || strings.Contains(text, "hunter2") || !strings.Contains(u.home.Stored(t), "on purpose") {
		t.Errorf("the console holds %q", text)
	}
	next.choose("Close Tab")
	next.leave()
	if len(instance.Drafts()) != 1 || !strings.HasSuffix(instance.Drafts()[0].Text, "GET precious") {
		t.Errorf("closing kept %+v", instance.Drafts())
	}
}

func TestThePaletteRunsAnyAction(t *testing.T) {
	u := start(t, "sample")
	u.choose("Command Palette…")
	u.write("keyb short")
	u.press(fyne.KeyReturn)
	u.sees("Keyboard shortcuts", "Ctrl+O")
	used := map[string]string{}
	for _, action := range u.actions {
		if other, taken := used[action.keys.String()]; taken && action.keys.Key != "" {
			t.Errorf("%s and %s share %s", action.label, other, action.keys.String())
		}
		used[action.keys.String()] = action.label
	}
}

func (u *user) setUpModel(server *modeltest.Server) {
	u.choose("Model Settings…")
	u.window.Canvas().Focused().(*kit.Select).SetSelected("Ollama")
	u.field("https://")
	u.write(server.Config("openai").URL)
	u.click("List models")
	u.sees(modeltest.Models[0])
	u.press(fyne.KeyDown, fyne.KeyReturn)
	u.click("Save")
	u.choose("Objective")
}

func TestAModelDraftsAndTakesAFollowUp(t *testing.T) {
	server := modeltest.New(t, modeltest.Reply{Text: "NO STATEMENT: Which user?"}, modeltest.Statement("libredb", "put fresh 1", "As asked."), modeltest.Reply{Text: "Let me think", Hang: true})
	u := start(t, "sample")
	u.setUpModel(server)
	u.write("change someone")
	u.press(fyne.KeyReturn)
	u.sees("No statement", "Which user?")
	u.field("Answer here")
	u.write("make a fresh one")
	u.press(fyne.KeyReturn)
	u.sees("put fresh 1", "Drafted by: "+modeltest.Models[0])
	u.click("What was sent")
	u.sees("You draft one statement")
	u.press(fyne.KeyEscape)
	u.choose("Run")
	u.sees("was drafted")
	u.press(fyne.KeyEscape)

	u.button("Draft").OnTapped()
	u.until("the reply streams in", func() bool { return strings.Contains(u.screen(), "Let me think") })
	u.seesNo("put fresh 1")
	u.choose("Stop")
	u.sees("change someone")
}

func TestAutoOpensOnTablesAlone(t *testing.T) {
	server := modeltest.New(t, modeltest.Query("SELECT count(*) AS n FROM users"), modeltest.Reply{Text: "There are three."})
	u := start(t, "sample", apptest.SQLite(t))
	u.setUpModel(server)
	ask := func() {
		allOf[*kit.Select](u.visible())[0].SetSelected("AUTO")
		u.write("how many users are there?")
		u.press(fyne.KeyReturn)
	}
	ask()
	u.sees("There are three.", "SELECT count(*)", "1 of 30 statements")

	u.showTabAt(0)
	ask()
	u.sees("engine-unsupported", "PLAN")
}

func TestAReadOnlyStartShowsAndHolds(t *testing.T) {
	shop := apptest.Shop(t)
	u := start(t, shop)
	u.openAll(desktop.Request{Targets: []string{shop}, ReadOnly: true}, func() {})
	u.settle()
	u.run("put fresh 1")
	u.sees("This connection is read-only")
	u.seesNo("writable")
}
