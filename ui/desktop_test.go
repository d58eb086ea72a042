//go:build !realwindow

package ui

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"keyplan/internal/apptest"
	"keyplan/internal/settings"
	"keyplan/providers/providertest"
)

func TestThePathBoxListsCompletesAndKeepsAName(t *testing.T) {
	shop := apptest.Shop(t)
	folder := filepath.Dir(shop)
	providertest.Must(t, os.Mkdir(filepath.Join(folder, "Saved here"), 0o700))
	t.Chdir(folder)
	u := start(t)
	u.choose("Open File…")
	u.sees("Saved here", "shop.libredb")
	u.write("SH")
	u.seesNo("Saved here")
	u.press(fyne.KeyTab, fyne.KeyReturn)
	u.sees("9 keys")

	u.choose("Export Everything…")
	u.write("out.jsonl")
	u.press(fyne.KeyDown, fyne.KeyDown, fyne.KeyReturn, fyne.KeyReturn)
	if saved := apptest.Read(t, filepath.Join(folder, "Saved here", "out.jsonl")); !strings.Contains(saved, "Mina") {
		t.Errorf("the export holds %s", saved)
	}

	other := apptest.File(t, "thesis.txt", "mine")
	u.choose("Export Everything…")
	u.write(other)
	u.press(slices.Repeat([]fyne.KeyName{fyne.KeyReturn}, 5)...)
	u.sees("Replace the file?")
	if apptest.Read(t, other) != "mine" {
		t.Fatal("holding Enter replaced a file")
	}
	u.click("Replace")
	if apptest.Read(t, other) == "mine" {
		t.Error("the file was not replaced")
	}
}

func TestAnEditedConnectionReplacesItsTab(t *testing.T) {
	old, moved, u := apptest.Redis(t, "SET old 1"), apptest.Redis(t, "SET moved 1"), start(t)
	providertest.Must(t, u.bench.Settings.SaveConnection(settings.Profile{Name: "staging", Config: old.Config()}, ""))
	u.Open("staging")
	u.settle()
	providertest.Must(t, u.bench.Settings.SaveConnection(settings.Profile{Name: "staging", Config: moved.Config(), Production: true}, "staging"))
	u.Open("staging")
	u.settle()
	u.sees("moved", "production")
	if len(u.tabs) != 1 {
		t.Errorf("%d tabs are open", len(u.tabs))
	}
}

func TestAnOpenTransactionIsNotDiscardedUnasked(t *testing.T) {
	u := start(t, apptest.SQLite(t))
	u.run("BEGIN")
	if u.env.Dialogs.Front() != nil {
		u.click("Run")
	}
	u.choose("Reconnect")
	u.sees("The tab before stays open.")
	if len(u.tabs) != 2 {
		t.Fatalf("%d tabs are open", len(u.tabs))
	}
	u.choose("Quit")
	u.sees("Quit now?", "open transaction")
}

func TestAFailedConnectionIsRenamedWithItsAddress(t *testing.T) {
	server, gone, u := apptest.Redis(t), apptest.Redis(t), start(t)
	gone.Kill()
	u.choose("Connect to a Server…")
	for _, port := range []int{gone.Port, server.Port} {
		u.field("6379")
		u.write(strconv.Itoa(port))
		u.press(fyne.KeyReturn)
	}
	if saved := u.bench.Settings.Get().Connections; len(saved) != 1 || !strings.Contains(saved[0].Name, strconv.Itoa(server.Port)) {
		t.Errorf("saved: %+v", saved)
	}
}

func TestQuitAsksOnceAboutAFormThatIsNotSaved(t *testing.T) {
	u := start(t, apptest.Redis(t).Address())
	u.choose("New Key…")
	u.write("precious")
	u.choose("Quit")
	u.choose("Quit")
	u.sees("is not saved")
	u.click("Cancel")
	u.sees("precious")
}
