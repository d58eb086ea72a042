//go:build !realwindow

package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	pointer "fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"keyplan/internal/apptest"
	"keyplan/internal/desktop"
	"keyplan/ui/guard"
	"keyplan/ui/kit"
)

// user drives the window with Fyne's test driver. The test's goroutine is the UI
// goroutine, and runs what the jobs post whenever it waits.
type user struct {
	*App
	t      *testing.T
	home   apptest.Home
	posted chan func()
	closed bool
	tapped string
}

func start(t *testing.T, targets ...string) *user { return startIn(t, apptest.NewHome(t), targets...) }

func startIn(t *testing.T, home apptest.Home, targets ...string) *user {
	u := &user{t: t, home: home, posted: make(chan func(), 100_000)}
	app := test.NewApp()
	app.Driver().AllWindows()[0].Close() // the test driver's own
	u.App = New(app, home.Workbench(), func(work func()) { u.posted <- work })
	guard.OnPanic(func(p guard.Panic) { t.Error(p.Report) })
	t.Cleanup(u.leave)
	u.Start(desktop.Request{Targets: targets})
	u.settle()
	return u
}

func (u *user) leave() {
	if !u.closed {
		u.closed = true
		u.Close()
		u.settle()
	}
}

// until runs the window until something holds.
func (u *user) until(what string, holds func() bool) {
	u.t.Helper()
	deadline := time.After(30 * time.Second)
	for len(u.posted) > 0 || !holds() {
		select {
		case work := <-u.posted:
			work()
		case <-time.After(20 * time.Millisecond):
		case <-deadline:
			u.t.Fatalf("waited in vain until %s", what)
		}
	}
}

func (u *user) settle() {
	u.t.Helper()
	u.until("the window is idle", u.jobs.Idle)
}

// choose picks from the main menu, as the item's shortcut also does.
func (u *user) choose(label string) {
	u.t.Helper()
	u.begin(label)
	u.settle()
}

// begin is choose without waiting.
func (u *user) begin(label string) {
	u.t.Helper()
	at := slices.IndexFunc(u.actions, func(action *action) bool { return action.label == label })
	if at < 0 {
		u.t.Fatalf("no menu has %q", label)
	}
	u.actions[at].item.Action()
}

// textBox is an entry or an editor.
type textBox interface {
	fyne.Focusable
	fyne.Shortcutable
	SelectAll()
}

// write replaces the text of whatever has the keyboard.
func (u *user) write(text string) {
	u.t.Helper()
	box, ok := u.window.Canvas().Focused().(textBox)
	if !ok {
		u.t.Fatalf("the keyboard is with %T", u.window.Canvas().Focused())
	}
	box.SelectAll()
	u.fyne.Clipboard().SetContent(text)
	if text == "" {
		box.TypedKey(&fyne.KeyEvent{Name: fyne.KeyBackspace})
	} else {
		box.TypedShortcut(&fyne.ShortcutPaste{Clipboard: u.fyne.Clipboard()})
	}
	u.settle()
}

func (u *user) press(keys ...fyne.KeyName) {
	u.t.Helper()
	for _, key := range keys {
		if focused := u.window.Canvas().Focused(); focused != nil {
			focused.TypedKey(&fyne.KeyEvent{Name: key})
		} else {
			u.typedKey(&fyne.KeyEvent{Name: key})
		}
		u.settle()
	}
}

// run types into the console and presses Run.
func (u *user) run(buffer string) {
	u.t.Helper()
	u.choose("Console")
	u.write(buffer)
	u.choose("Run")
}

func (u *user) sees(texts ...string) {
	u.t.Helper()
	screen := u.screen()
	for _, text := range texts {
		if !strings.Contains(screen, text) {
			u.t.Errorf("%q is not on the screen:\n%s", text, screen)
		}
	}
}

func (u *user) seesNo(text string) {
	u.t.Helper()
	if strings.Contains(u.screen(), text) {
		u.t.Errorf("%q is on the screen:\n%s", text, u.screen())
	}
}

// click presses the button in view whose label is, or else starts with, label.
func (u *user) click(label string) {
	u.t.Helper()
	found := u.button(label)
	if found == nil {
		u.t.Fatalf("there is no button %q:\n%s", label, u.screen())
	}
	test.Tap(found)
	u.settle()
}

// pick clicks an item of the open menu, or of one of its submenus.
func (u *user) pick(labels ...string) {
	u.t.Helper()
	if !u.pickItem(labels...) {
		u.t.Fatalf("the menu has no %q:\n%s", labels, u.screen())
	}
	u.settle()
}

// act picks from the actions of the explorer's selected row.
func (u *user) act(labels ...string) {
	u.t.Helper()
	u.click("Actions")
	u.pick(labels...)
}

// lists reports whether the explorer has a row for a folder or key.
func (u *user) lists(id string) bool { return u.rowOf(id) >= 0 }

// tap clicks rows of the explorer, which opens those that are folders.
func (u *user) tap(ids ...string) {
	u.t.Helper()
	for _, id := range ids {
		if id == u.tapped {
			time.Sleep(400 * time.Millisecond) // or it is a double click
		}
		u.tapped = id
		if !u.tapRow(id) {
			u.t.Fatalf("the explorer has no %q:\n%s", id, u.screen())
		}
		u.settle()
	}
}

// console is the console's box, which it brings into view.
func (u *user) console() *kit.Editor {
	u.choose("Console")
	return u.window.Canvas().Focused().(*kit.Editor)
}

// agree presses the front dialog's button, and does not wait.
func (u *user) agree() { u.env.Dialogs.Front().Buttons[0].OnTapped() }

// field gives the keyboard to the text box in view with that placeholder.
func (u *user) field(placeholder string) {
	u.t.Helper()
	for _, object := range u.visible() {
		if box, ok := object.(*kit.Entry); ok && strings.HasPrefix(box.PlaceHolder, placeholder) {
			kit.Focus(box)
			return
		}
		if box, ok := object.(*kit.Editor); ok && strings.HasPrefix(box.PlaceHolder, placeholder) {
			kit.Focus(box)
			return
		}
	}
	u.t.Fatalf("there is no box %q:\n%s", placeholder, u.screen())
}

func (u *user) tick(label string) {
	u.t.Helper()
	for _, object := range u.visible() {
		if check, ok := object.(*kit.Check); ok && strings.HasPrefix(check.Text, label) {
			check.SetChecked(!check.Checked)
			u.settle()
			return
		}
	}
	u.t.Fatalf("there is no tick box %q", label)
}

// pickItem clicks through the open menu.
func (u *user) pickItem(labels ...string) bool {
	for _, object := range u.visible() {
		item, hoverable := object.(interface {
			fyne.Tappable
			MouseIn(*pointer.MouseEvent)
		})
		texts := allOf[*canvas.Text](within(object))
		if _, isButton := object.(fyne.Focusable); !hoverable || isButton || len(texts) == 0 {
			continue
		}
		if !strings.Contains(fmt.Sprintf("%T", object), "menuItem") || !strings.HasPrefix(texts[0].Text, labels[0]) {
			continue
		}
		if len(labels) > 1 {
			item.MouseIn(nil)
			return u.pickItem(labels[1:]...)
		}
		item.Tapped(nil)
		return true
	}
	return false
}
