//go:build !realwindow

package ui

import (
	"path/filepath"
	"testing"

	"fyne.io/fyne/v2"

	"keyplan/internal/apptest"
	"keyplan/providers/redis/redistest"
)

func TestBringBackWhatIsMissingSinceLastNight(t *testing.T) {
	server := apptest.Redis(t)
	night := apptest.Snapshot(t, server)
	server.Run("DEL users:1 users:3", "HSET users:2 age 45", "SET later 1")
	u := start(t, server.Address(), night)
	u.sees("Snapshot of", "read-only")

	u.choose("Compare With…")
	u.click("Compare")
	u.sees("2 are only in dump.rdb", "users:1", "later")
	u.press(fyne.KeyDown, fyne.KeyDown, fyne.KeyDown)
	u.sees("age", "44", "45")

	u.click("Select all")
	u.click("Copy 3 keys to")
	u.sees("Copied 2 keys. Left 1 existing key unchanged.", "0 are only in dump.rdb")
	if server.Do("HGET", "users:1", "name").Text != "Mina" || server.Do("HGET", "users:2", "age").Text != "45" {
		t.Error("the missing keys are not back, or another was replaced")
	}

	u.click("Undo the copy")
	u.agree()
	u.settle()
	u.sees("2 are only in dump.rdb")
}

func TestCopyToAServerThatIsNotOpen(t *testing.T) {
	from, to := apptest.Redis(t), redistest.Start(t)
	u := start(t, from.Address())
	u.tap("users:", "users:2")
	u.act("Copy To…")
	u.click("Copy")
	u.sees("That is this very database")
	u.field("A snapshot, an export")
	u.write(to.Address())
	u.click("Copy")
	u.sees("Copied 1 key.")
	if len(u.tabs) != 2 || u.current != u.tabs[1] || to.Do("EXISTS", "users:2").Int() != 1 {
		t.Errorf("%d tabs, and the key may be missing", len(u.tabs))
	}
}

func TestCompareWithAnExport(t *testing.T) {
	server, path := apptest.Redis(t), filepath.Join(t.TempDir(), "keys.jsonl")
	u := start(t, server.Address())
	u.choose("Export Everything…")
	u.write(path)
	u.press(fyne.KeyReturn)
	server.Run("DEL users:3")
	u.choose("Compare With…")
	u.field("A snapshot, an export")
	u.write(path)
	u.press(fyne.KeyReturn)
	u.sees("1 is only in keys.jsonl")
	u.click("Select all")
	u.click("Copy 1 key to")
	u.sees("3 keys are the same")
}

func TestASnapshotStandsStillAndOffersNoEdit(t *testing.T) {
	server := apptest.Redis(t, "SET token x EX 7290", "XADD jobs 1-1 a b", "XGROUP CREATE jobs mailers 0")
	u := start(t, server.Address(), apptest.Snapshot(t, server))
	u.tap("token")
	u.sees("had 2h 1m left at the snapshot")
	if u.button("Edit") != nil || u.button("Live") != nil {
		t.Errorf("a snapshot offers what it cannot do:\n%s", u.screen())
	}
	u.tap("jobs")
	u.click("Groups")
	u.sees("mailers")
	u.seesNo("Acknowledge")
	u.click("Compare…")
	u.click("Compare")
	u.sees("5 keys are the same")
}

func TestAQuerysKeysAreCopiedToAnotherDatabase(t *testing.T) {
	server := apptest.Redis(t)
	u := start(t, server.Address())
	u.query("SELECT key, name FROM keys('users:*') WHERE age > 30")
	u.click("All rows")
	u.pick("Copy To…")
	u.field("as in the connection")
	u.write("3")
	u.click("Copy")
	u.sees("Copied 2 keys.")
	if server.Run("SELECT 3", "EXISTS users:1 users:2").Int() != 2 {
		t.Error("the keys are not in database 3")
	}
}

func TestASnapshotsGeoSetShowsItsCoordinates(t *testing.T) {
	u := start(t, apptest.Snapshot(t, apptest.Redis(t, "GEOADD stores 13.361389 38.115556 Palermo")))
	u.tap("stores")
	u.sees("longitude", "13.361389", "38.115556")
}
