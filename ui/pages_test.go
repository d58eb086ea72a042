//go:build !realwindow

package ui

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"keyplan/internal/apptest"
	"keyplan/ui/kit"
)

func (u *user) open(key string) {
	u.current.Open(u.current.env.Conn.KeyDocument(key))
	u.settle()
}

// rows is the grid in front, which it gives the keyboard.
func (u *user) rows() *kit.Rows {
	u.choose("Result")
	return u.window.Canvas().Focused().(*kit.Rows)
}

func (u *user) hasTabs(want ...string) {
	u.t.Helper()
	var titles []string
	for _, each := range u.current.pages.all {
		if !each.fixed {
			titles = append(titles, each.title)
		}
	}
	if !slices.Equal(titles, want) {
		u.t.Errorf("the tabs are %q, want %q", titles, want)
	}
}

func (u *user) awaits(text string) {
	u.t.Helper()
	u.until(text+" shows", func() bool { return strings.Contains(u.screen(), text) })
}

func TestAClickPreviewsAndAnEditKeeps(t *testing.T) {
	u := start(t, apptest.Redis(t, "MSET a alpha b beta c gamma").Address())
	u.tap("a", "b")
	u.hasTabs("b")
	u.click("Edit")
	u.press(fyne.KeyEscape)
	u.tap("c")
	u.hasTabs("b", "c")

	u.choose("Back")
	u.choose("Back")
	u.sees("alpha")
	u.hasTabs("b", "a")
	u.choose("Forward")
	u.sees("beta")

	u.choose("Side by Side")
	u.tap("c")
	u.sees("beta", "gamma")
	u.choose("Close Tab")
	u.seesNo("gamma")
	u.hasTabs("b")
}

func TestAWriteReachesATabThatIsOutOfSight(t *testing.T) {
	u := start(t, apptest.Redis(t, "RPUSH jobs first").Address())
	u.tap("jobs")
	u.choose("Keep Tab Open")
	u.run("RPUSH jobs second")
	u.current.showPage("key jobs")
	u.settle()
	u.sees("2 elements")
}

func TestAnIdLinksToItsKey(t *testing.T) {
	u := start(t, apptest.Redis(t, "ZADD bull:emails:failed 5 27 6 28", "HSET bull:emails:27 reason bounced user_id 3").Address())
	u.open("bull:emails:failed")
	u.rows()
	u.press(fyne.KeyDown, fyne.KeySpace)
	u.hasTabs("bull:emails:failed")
	u.press(fyne.KeyUp, fyne.KeySpace)
	u.sees("bounced")
	u.rows()
	u.press(fyne.KeyDown, fyne.KeySpace)
	u.hasTabs("bull:emails:failed", "bull:emails:27", "users:3")
}

func TestLiveKeepsTheSelectionAndWhatIsTyped(t *testing.T) {
	server := apptest.Redis(t, "ZADD ranks 1 first 2 second 3 third")
	u := start(t, server.Address())
	u.tap("ranks")
	u.click("Live")
	u.rows().Extend(1)
	server.Run("ZADD ranks 0 newcomer")
	u.awaits("newcomer")
	u.sees("changed at", "2 selected")
	if rows := u.subject().Rows; rows[0][0].Text != "first" || rows[1][0].Text != "second" {
		t.Errorf("selected %v", rows)
	}

	u.click("Add")
	u.write("typed")
	server.Run(`EVAL "redis.call('DEL','ranks') redis.call('RPUSH','ranks','x')" 0`)
	u.until("the type changes", func() bool { return u.subject().Key.Type == "list" })
	u.sees("typed")
	u.press(fyne.KeyEscape, fyne.KeyEscape)
	u.sees("was a zset, and is now a list")
	server.Run("DEL ranks")
	u.awaits("no longer exists")
}

func TestARemovalFarDownALargeHashReadsOnlyAPage(t *testing.T) {
	server := apptest.Redis(t, `EVAL "for i=1,20000 do redis.call('HSET','big','f'..i,i) end" 0`)
	u := start(t, server.Address())
	u.tap("big")
	u.click("All pages")
	u.rows().Select(15_000)
	gone := u.subject().Row[0].Text
	server.Run("CONFIG RESETSTAT")
	u.click("Remove")
	u.click("Run")
	u.sees("19,999 fields", "19,999 rows")
	stats := server.Run("INFO commandstats").Text
	if u.subject().Row[0].Text == gone || u.rows().Selected() != 15_000 || !strings.Contains(stats, "cmdstat_hget:") {
		t.Errorf("row %d is selected, after %s", u.rows().Selected(), stats)
	}
}

func TestSeveralElementsAreRemovedAsOneChange(t *testing.T) {
	server := apptest.Redis(t, "RPUSH list a b a b", "HSET hash a 1 b 2 c 3 d 4")
	u := start(t, server.Address())
	for _, key := range []string{"list", "hash"} {
		u.tap(key)
		u.rows().Select(1)
		u.rows().Toggle(2)
		u.press(fyne.KeyDelete)
		u.agree()
		u.settle()
		u.sees("Removed 2 rows")
	}
	list, fields := server.Run("LRANGE list 0 -1").Strings(), server.Run("HKEYS hash").Strings()
	if !slices.Equal(list, []string{"a", "b"}) || !slices.Equal(fields, []string{"a", "d"}) {
		t.Errorf("%q and %q are left", list, fields)
	}
}

const orders = `EVAL "for i=1,3000 do redis.call('HSET','order:'..i,'total',i,'state',i%3==0 and 'late' or 'paid') end" 0`

func TestAGroupIsATableThatSortsCountsAndDeletesWhole(t *testing.T) {
	server := apptest.Redis(t, orders)
	u := start(t, server.Address())
	u.tap("order:")
	u.sees("FROM keys('order:*')", "total", "never")
	column := func(name string) {
		u.rows()
		u.press(fyne.KeyLeft, fyne.KeyLeft, fyne.KeyLeft)
		for range slices.Index(u.subject().Document.Grid.Columns, name) {
			u.press(fyne.KeyRight)
		}
		u.press(fyne.KeyF10)
	}
	for range 2 {
		column("total")
		u.pick("Sort by")
	}
	if first := u.subject().Row[0].Text; first != "order:3000" {
		t.Errorf("the largest is %s", first)
	}
	column("state")
	u.pick("Count by Value")
	u.sees("2,000", "1,000")
	u.press(fyne.KeyDown, fyne.KeyDown, fyne.KeyReturn)
	u.sees("state is late")
	u.seesNo("paid")

	u.click("All rows")
	u.pick("Delete Them")
	u.sees("1,000")
	u.agree()
	u.settle()
	if server.Run("EXISTS order:3 order:2999").Int() != 1 || server.Run("DBSIZE").Int() != 2003 {
		t.Errorf("%d keys are left", server.Run("DBSIZE").Int())
	}
}

func TestAFilterCoversAllOfALargeKey(t *testing.T) {
	u := start(t, apptest.Redis(t, `EVAL "for i=1,5000 do redis.call('RPUSH','log','line '..i) end" 0`).Address())
	u.tap("log")
	u.field("Filter rows")
	u.write("line 4999")
	u.sees("4998", "1 row.", "5,000 elements")
	u.click("Edit")
	u.write("mended")
	u.click("Save")
	u.click("Run")
	u.sees("0 rows")
}

func TestTheRowsOfAFilteredResultAreAllThatIsDeleted(t *testing.T) {
	server := apptest.Redis(t)
	u := start(t, server.Address())
	u.current.EditStatement("SELECT key, type FROM keys('users:*')")
	u.settle()
	u.sees("Runs in Keyplan, and reads about 3 keys")
	u.choose("Run")
	u.field("Filter rows")
	u.write("users:2")
	u.click("All rows")
	u.pick("Delete Them")
	u.agree()
	u.settle()
	if server.Run("EXISTS users:1 users:3").Int() != 2 || server.Run("DBSIZE").Int() != 2 {
		t.Error("the wrong keys went")
	}
}

func TestTabsThatDoNotFitKeepTheirNamesInAMenu(t *testing.T) {
	u := start(t, apptest.Redis(t, `EVAL "for i=1,11 do redis.call('SET','settings:region-'..i,'value '..i) end" 0`).Address())
	for i := range 11 {
		u.open("settings:region-" + strconv.Itoa(i+1))
		u.choose("Keep Tab Open")
	}
	strip := u.current.pages.strip
	for _, text := range allOf[*canvas.Text](within(strip)) {
		if strings.HasSuffix(text.Text, " more") {
			strip.Tapped(&fyne.PointEvent{Position: text.Position()})
		}
	}
	u.pick("settings:region-2")
	u.sees("value 2")
}

func TestALiveViewBringsTheExplorerBackWithTheServer(t *testing.T) {
	server := apptest.Redis(t)
	u := start(t, server.Address())
	u.open("users:1")
	u.click("Live")
	server.Kill()
	u.choose("Refresh")
	u.sees("not reachable")
	server.Restart()
	u.until("the server is seen again", func() bool { return !strings.Contains(u.screen(), "not reachable") })
}
