//go:build !realwindow

package ui

import (
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"keyplan/internal/apptest"
	"keyplan/ui/kit"
)

// query runs a statement where a draft would be.
func (u *user) query(statement string) {
	u.current.EditStatement(statement)
	u.settle()
	u.choose("Run")
}

// goTo selects a column of the rows in front.
func (u *user) goTo(column string) {
	u.t.Helper()
	u.rows()
	columns := u.subject().Document.Grid.Columns
	u.press(slices.Repeat([]fyne.KeyName{fyne.KeyLeft}, len(columns))...)
	u.press(slices.Repeat([]fyne.KeyName{fyne.KeyRight}, slices.Index(columns, column))...)
}

func (u *user) hasColumns(want ...string) {
	u.t.Helper()
	if got := u.subject().Document.Grid.Columns; !slices.Equal(got, want) {
		u.t.Errorf("the columns are %q, want %q", got, want)
	}
}

func TestAFoldersTableHasItsFieldsExpiryAndSize(t *testing.T) {
	server := apptest.Redis(t)
	for _, target := range []string{server.Address(), apptest.Snapshot(t, server)} {
		u := start(t, target)
		u.tap("users:")
		u.hasColumns("key", "name", "age", "ttl", "length")
		u.leave()
	}
}

func TestAQuerysFieldNeverPassesForTheValueOfItsKey(t *testing.T) {
	u := start(t, apptest.Shop(t))
	for _, column := range []string{"name", "name AS value"} {
		u.query("SELECT key, " + column + " FROM keys('users:1')")
		u.hasColumns("key", strings.TrimPrefix(column, "name AS "))
		u.choose("Edit Value…")
		if text := u.console().Text(); !strings.HasPrefix(text, "put users:1 ") || !strings.Contains(text, `"name":`) {
			t.Errorf("after selecting %s, the edit is %s", column, text)
		}
		u.write("")
	}
}

func TestDeleteOnRowsOfElementsTakesNoWholeKey(t *testing.T) {
	u := start(t, apptest.Redis(t).Address())
	u.query("SELECT key, member FROM elements('users:*')")
	u.rows().SelectAll()
	u.press(fyne.KeyDelete)
	u.sees("These rows are parts of keys")
	u.press(fyne.KeyF10)
	u.seesNo("Delete")
}

func TestAMemberBecomesAColumnAndACellAFilter(t *testing.T) {
	u := start(t, apptest.Redis(t, `SET cart:1 '{"ship":{"city":"Lyon"}}'`, `SET cart:2 '{"ship":{"city":"Oslo"}}'`).Address())
	u.tap("cart:")
	u.goTo("ship")
	value := allOf[*kit.Rows](u.visible())[2]
	value.OnMenu(1, value.Below(1, 0))
	u.pick("Make Column")
	u.hasColumns("key", "$.ship.city", "ship", "ttl", "length")
	u.goTo("$.ship.city")
	u.press(fyne.KeyF10)
	u.pick("Only Where $.ship.city is Lyon")
	u.sees("1 row.")
	u.seesNo("Oslo")
	u.field("Filter rows")
	u.write("nowhere")
	u.sees("No row matches the filter.")
	u.press(fyne.KeyEscape)
	u.sees("cart:1", "1 row.")
}

func TestWhatTheFilterFindsIsATableToActOn(t *testing.T) {
	server := apptest.Redis(t, "MSET a:tmp*1 x b:tmp*2 y c:tmp3 z")
	u := start(t, server.Address())
	u.field("Filter keys")
	u.write("TMP")
	u.sees("No key matches")
	u.click("Filter options")
	u.pick("Literal text")
	u.field("Filter keys")
	u.write("tmp*")
	u.click("As table")
	u.click("All rows")
	u.pick("Delete Them")
	u.agree()
	u.settle()
	if left := server.Run("KEYS *tmp*").Strings(); !slices.Equal(left, []string{"c:tmp3"}) {
		t.Errorf("%q are left", left)
	}
}

func TestAnAnswerIsNamedByItsQuestion(t *testing.T) {
	u := start(t, apptest.Redis(t).Address())
	u.choose("Objective")
	u.write("count users by age")
	u.press(fyne.KeyReturn)
	u.choose("Run")
	u.hasTabs("count users by age")
	u.query("SELECT 1 FROM keys('users:1')")
	u.hasTabs("SELECT 1 FROM keys('users:1')")
}

func TestAWriteSaysWhatItDidAndLeadsToItsKeys(t *testing.T) {
	u := start(t, apptest.Redis(t).Address())
	u.query("UPDATE keys('users:*') SET age = 50 WHERE age > 30")
	u.agree()
	u.settle()
	u.sees("Updated 2 keys.", "Undo write")
	u.run("SET later 1")
	u.choose("Back")
	u.click("See each key")
	u.sees("users:1", "users:2", `"age": "50"`)
}

func TestHistoryShowsWhereALongValueChanged(t *testing.T) {
	u := start(t, apptest.Redis(t, "HSET doc about "+strings.Repeat("x", 200)+" state old").Address())
	u.run("HSET doc state new")
	u.agree()
	u.settle()
	u.choose("History")
	u.sees(`"state":"old"}`, `"state":"new"}`)
}

func TestATimeHasItsDateInAnyColumn(t *testing.T) {
	u := start(t, apptest.Redis(t, "HSET job:1 at 1760000000 state done", "HSET job:2 state new").Address())
	u.tap("job:")
	u.sees("2025-10-09 08:53:20 UTC")
}

func TestAColumnIsDraggedWider(t *testing.T) {
	u := start(t, apptest.Redis(t).Address())
	u.tap("users:")
	rows := u.rows()
	edge := fyne.NewPos(rows.Edges()[1], 5)
	rows.MouseMoved(&desktop.MouseEvent{PointEvent: fyne.PointEvent{Position: edge}})
	at := u.fyne.Driver().AbsolutePositionForObject(rows).Add(edge)
	grip := test.WidgetRenderer(rows).Objects()[3].(fyne.Draggable)
	grip.Dragged(&fyne.DragEvent{PointEvent: fyne.PointEvent{AbsolutePosition: at.AddXY(80, 0)}})
	grip.DragEnd()
	rows.OnTap(-1, 5) // a sort keeps it
	u.settle()
	if got := rows.Edges()[1]; got < edge.X+79 || got > edge.X+81 {
		t.Errorf("the edge went from %v to %v", edge.X, got)
	}
}

func TestAFolderFoldsOnASecondClickAndEnterKeepsItsTable(t *testing.T) {
	u := start(t, apptest.Redis(t, "SET lone 1").Address())
	u.tap("users:", "users:1", "users:")
	if !u.lists("users:1") {
		t.Error("coming back to the folder folded it")
	}
	u.tap("users:")
	if u.lists("users:1") {
		t.Error("a second click left it open")
	}
	u.press(fyne.KeyReturn)
	u.tap("lone")
	u.hasTabs("users:*", "lone")
}

func TestACellOfATableIsEditedAsItsKeyStoresIt(t *testing.T) {
	server := apptest.Redis(t, `SET cart:1 '{"items":3,"code":"007"}'`)
	u := start(t, server.Address())
	for _, edit := range [][3]string{{"users:", "age", "32"}, {"cart:", "items", `{"items": 4, "code": "007"}`}} {
		u.tap(edit[0])
		u.goTo(edit[1])
		u.press(fyne.KeyF10)
		u.pick("Edit…")
		u.write(edit[2])
		u.click("Save")
		u.click("Run")
	}
	if age, cart := server.Run("HGET users:1 age").Text, server.Run("GET cart:1").Text; age != "32" || cart != `{"items":4,"code":"007"}` {
		t.Errorf("they hold %s and %s", age, cart)
	}
}

func TestAStreamEntryIsAddedWithSeveralFields(t *testing.T) {
	server := apptest.Redis(t, "XADD jobs 1-0 kind mail to Mina")
	u := start(t, server.Address())
	u.tap("jobs")
	u.click("Add")
	u.write("sms")
	u.click("Another field")
	u.write("tries")
	u.window.Canvas().FocusNext()
	u.write("2")
	u.click("Add")
	if got := server.Run("XREVRANGE jobs + - COUNT 1").At(0).At(1).Strings(); !slices.Equal(got, []string{"kind", "sms", "tries", "2"}) {
		t.Errorf("the entry is %q", got)
	}
}

func TestTheFilterAndATableFindAKeyThatCameAfterTheScan(t *testing.T) {
	server := apptest.Redis(t, orders)
	u := start(t, server.Address())
	u.sees("3,003 keys")
	server.Run("HSET users:new name Zed")
	u.tap("users:")
	u.sees("Zed")
	u.field("Filter keys")
	u.write(":new")
	u.sees("1 key found", "In the whole database")
}

func TestAFoldersArrowReadsNoTable(t *testing.T) {
	u := start(t, apptest.Redis(t).Address())
	for _, open := range []bool{true, false} {
		u.explorer().Tapped(&fyne.PointEvent{Position: fyne.NewPos(12, 5)})
		u.settle()
		if u.lists("users:1") != open {
			t.Errorf("the folder is open: %v", !open)
		}
	}
	u.hasTabs()
}
