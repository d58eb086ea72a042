//go:build realwindow

package ui

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"keyplan/internal/apptest"
	"keyplan/internal/desktop"
	"keyplan/providers/providertest"
	"keyplan/ui/guard"
	"keyplan/ui/kit"
)

// The tests with this build tag run Fyne's real driver under Xvfb, inside the test
// program, where the race detector and the runtime's counters can see it.

var realApp fyne.App

func TestMain(m *testing.M) {
	screen, err := apptest.StartScreen()
	if err != nil {
		log.Fatal(err)
	}
	os.Setenv("DISPLAY", screen.Display)
	app.SetMetadata(fyne.AppMetadata{ID: "app.keyplan.Test", Migrations: map[string]bool{"fyneDo": true}})
	realApp = app.New()
	realApp.Lifecycle().SetOnStarted(func() {
		go func() {
			m.Run()
			fyne.Do(realApp.Quit)
		}()
	})
	realApp.Run()
	screen.Stop()
}

// driver works a real window from the test's goroutine.
type driver struct {
	*App
	t testing.TB
	// held is the longest that one piece of our work has kept the UI goroutine.
	held time.Duration
}

func drive(t testing.TB) *driver {
	d, bench := &driver{t: t}, apptest.NewHome(t).Workbench()
	fyne.DoAndWait(func() {
		d.App = New(realApp, bench, func(work func()) { fyne.Do(func() { d.timed(work) }) })
		guard.OnPanic(func(p guard.Panic) { t.Error(p.Report) })
		d.Start(desktop.Request{})
	})
	t.Cleanup(func() {
		fyne.DoAndWait(func() {
			d.Close()
			d.window.Hide()
		})
	})
	return d
}

func (d *driver) timed(work func()) {
	start := time.Now()
	work()
	d.held = max(d.held, time.Since(start))
}

// do acts on the UI goroutine, and waits until the window is idle again.
func (d *driver) do(act func()) {
	fyne.DoAndWait(func() { d.timed(act) })
	for calm, deadline := 0, time.Now().Add(5*time.Minute); calm < 2; time.Sleep(time.Millisecond) {
		fyne.DoAndWait(func() {
			calm++
			if !d.jobs.Idle() {
				calm = 0
			}
		})
		if time.Now().After(deadline) {
			d.t.Fatal("the window never came to rest")
		}
	}
}

// awaitFrame returns once the next frame is on the screen.
func (d *driver) awaitFrame() {
	painted := make(chan struct{})
	var hook *fyne.Animation
	hook = fyne.NewAnimation(time.Hour, func(float32) {
		hook.Stop()
		fyne.Do(func() { close(painted) })
	})
	fyne.Do(hook.Start)
	<-painted
}

func (d *driver) tap(id string) {
	d.do(func() {
		if !d.tapRow(id) {
			d.t.Errorf("the explorer has no %q", id)
		}
	})
}

// chosen returns what an item of the main menu does.
func (d *driver) chosen(label string) func() {
	return d.actions[slices.IndexFunc(d.actions, func(a *action) bool { return a.label == label })].item.Action
}

// write sets the text of the box with that placeholder.
func (d *driver) write(placeholder, text string) {
	d.do(func() {
		for _, box := range allOf[*kit.Entry](d.visible()) {
			if strings.HasPrefix(box.PlaceHolder, placeholder) {
				box.SetText(text)
			}
		}
	})
}

func (d *driver) filter(text string) { d.write("Filter keys", text) }

func (d *driver) click(label string) {
	d.do(func() {
		if button := d.button(label); button != nil {
			button.Tapped(nil)
		} else {
			d.t.Errorf("there is no button %q", label)
		}
	})
}

func (d *driver) draft(objective string) {
	d.do(d.chosen("Plan"))
	d.write("What do you want", objective)
	d.click("Draft")
}

func (d *driver) openKey(name string) { d.current.Open(d.current.env.Conn.KeyDocument(name)) }

func TestPanicsLeaveTheRealWindowAlive(t *testing.T) {
	d := drive(t)
	d.do(d.openSample)
	var causes []string
	guard.OnPanic(func(p guard.Panic) { causes = append(causes, p.Report) })
	box, editor := kit.NewEntry(""), kit.NewEditor("", 1)
	box.OnChanged, editor.OnChanged = func(string) { panic("entry") }, func() { panic("editor") }
	rows := kit.NewRows(func(*kit.Painter, int, float32, float32, float32) { panic("paint") })
	rows.OnKey = func(*fyne.KeyEvent) bool { panic("key") }
	d.do(func() {
		rows.Reset(1, 0)
		button := kit.NewButton("Fail", nil, func() { panic("button") })
		d.env.Dialogs.Show(&kit.Dialog{Width: 30, Focus: box, Body: kit.Column(box, editor, rows, button)})
	})
	const keys = "search --sync --name Keyplan windowfocus --sync key --window 0 a Tab b Tab c Tab Return Escape"
	providertest.Must(t, exec.Command("xdotool", strings.Fields(keys)...).Run())
	for open, tries := true, 0; open && tries < 200; tries++ {
		d.awaitFrame()
		d.do(func() { open = d.env.Dialogs.Front() != nil })
	}
	d.tap("users:")
	d.do(func() {
		for _, cause := range []string{"entry", "editor", "paint", "key", "button"} {
			if !strings.Contains(strings.Join(causes, ""), "panic: "+cause) || !strings.Contains(d.screen(), "Tariq") {
				t.Errorf("after a panic in the %s:\n%s", cause, d.screen())
			}
		}
	})
}

// agree answers the gate, if it is asking.
func (d *driver) agree() {
	d.do(func() {
		if gate := d.env.Dialogs.Front(); gate != nil {
			gate.Buttons[0].OnTapped()
		}
	})
}

func (d *driver) run(format string, args ...any) {
	d.do(func() {
		d.current.showPage(consolePage)
		d.current.console.Editor.Set(fmt.Sprintf(format, args...))
		d.chosen("Run")()
	})
	d.agree()
}
