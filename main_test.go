package main

import (
	"image"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"keyplan/internal/apptest"
	"keyplan/internal/bench"
	"keyplan/providers/libredb"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/redistest"
)

// desk is a screen and a home on which the built program runs.
type desk struct {
	testing.TB
	screen *apptest.Screen
	env    []string
}

func newDesk(t testing.TB) *desk {
	bench.Program(t)
	screen, err := apptest.StartScreen()
	providertest.Must(t, err)
	t.Cleanup(screen.Stop)
	home := t.TempDir()
	return &desk{TB: t, screen: screen, env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "DISPLAY=" + screen.Display, "LANG=en_US.UTF-8", "FYNE_THEME=light", "FYNE_SCALE=1",
	}}
}

func (d *desk) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Env = d.env
	return command
}

func (d *desk) run(program string, args ...string) string {
	d.Helper()
	output, err := d.command(program, args...).CombinedOutput()
	if err != nil {
		d.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// launch starts a program, and returns it with a way to end it that the test's end also takes.
func (d *desk) launch(program string, args ...string) (process *os.Process, quit func()) {
	command := d.command(program, args...)
	providertest.Must(d, command.Start())
	quit = func() {
		_ = command.Process.Signal(syscall.SIGTERM) // it may have ended already
		// A plain Fyne program, such as the benchmarks' baseline, now and then hangs on quitting.
		defer time.AfterFunc(10*time.Second, func() { _ = command.Process.Kill() }).Stop()
		_ = command.Wait()
	}
	d.Cleanup(quit)
	return command.Process, quit
}

var wholeScreen = image.Rect(0, 0, 1280, 800)

// await waits until more than least pixels of an area have about a colour.
func (d *desk) await(what string, area image.Rectangle, colour uint32, least int) {
	d.Helper()
	near := func(value uint8, shift int) bool {
		return max(int(value), int(uint8(colour>>shift)))-min(int(value), int(uint8(colour>>shift))) < 24
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		count, err := d.screen.Count(area, func(r, g, b uint8) bool { return near(r, 16) && near(g, 8) && near(b, 0) })
		if providertest.Must(d, err); count > least {
			return
		}
	}
	d.Fatalf("waited in vain for %s", what)
}

// Colours of the light theme.
const (
	blue = 0x1f5fc4
	red  = 0xc22b2b
)

// awaitTree waits for the badge of the sample's users in the explorer.
func (d *desk) awaitTree() { d.await("the explorer", image.Rect(150, 130, 400, 260), blue, 3) }

func (d *desk) focus(title string) {
	d.run("xdotool", "search", "--sync", "--name", title, "windowfocus", "--sync")
}

func (d *desk) typeAndRun(text string) {
	d.run("xdotool", "key", "ctrl+2", "ctrl+a")
	d.run("xdotool", "type", "--", text)
	d.run("xdotool", "key", "ctrl+Return")
}

func TestTheStoryInARealWindow(t *testing.T) {
	d, program, shop := newDesk(t), bench.Program(t), apptest.Shop(t)
	d.launch(program, shop)
	d.awaitTree()
	d.focus("shop.libredb - Keyplan")
	recorded := func(what string) {
		redistest.Eventually(t, what, func() bool { return strings.Contains(d.run(program, "history"), what) })
	}

	d.run("xdotool", "type", "list every entry under the users prefix")
	d.run("xdotool", "key", "Return")
	recorded("prefix users:")
	d.await("the Run button", image.Rect(900, 100, 1280, 300), 0x0c7a70, 1500)
	d.run("xdotool", "key", "ctrl+Return")
	recorded("3 rows")
	d.await("the ages in the grid", image.Rect(400, 200, 900, 350), blue, 3)

	d.typeAndRun("delete users:1")
	d.await("the gate", wholeScreen, red, 1500)
	if rows := apptest.Elsewhere(t, libredb.Engine, shop, "get users:1"); len(rows) != 1 {
		t.Fatal("the key went before the gate was answered")
	}
	d.run("xdotool", "key", "Tab", "Return")
	redistest.Eventually(t, "the key is deleted", func() bool { return len(apptest.Elsewhere(t, libredb.Engine, shop, "get users:1")) == 0 })

	// A second start ends at once, and its file comes to the front of the first.
	d.run(program, apptest.File(t, "données 2.libredb", ""))
	d.focus("2.libredb - Keyplan")
}

// Shift is let go while the gate is in front, so the editor never sees that.
func TestShiftSelectsOnlyWhileItIsHeld(t *testing.T) {
	d, program, shop := newDesk(t), bench.Program(t), apptest.Shop(t)
	d.launch(program, shop)
	d.awaitTree()
	d.focus("shop.libredb - Keyplan")
	d.run("xdotool", "key", "ctrl+2")
	d.run("xdotool", "type", "delete users:1")
	d.run("xdotool", "keydown", "ctrl+shift", "key", "Return")
	d.await("the gate", wholeScreen, red, 1500)
	d.run("xdotool", "keyup", "ctrl+shift", "key", "Escape")
	d.await("the window behind it", image.Rect(10, 400, 20, 410), 0xf4f6f8, 50)
	d.run("xdotool", "key", "Home", "shift+Right", "shift+Right", "shift+Right", "g", "Right", "Delete", "Delete", "BackSpace", "e", "t", "ctrl+Return")
	redistest.Eventually(t, "the mended command has run", func() bool { return strings.Contains(d.run(program, "history"), "get users:1") })
}

func TestNoDisplayIsAMessage(t *testing.T) {
	gone := newDesk(t)
	gone.screen.Stop()
	for _, display := range []string{"", gone.screen.Display} {
		command := gone.command(bench.Program(t), "sample")
		command.Env = append(command.Env, "DISPLAY="+display)
		if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), "no display") || strings.Contains(string(output), "goroutine") {
			t.Errorf("with DISPLAY=%q it exits with %d:\n%s", display, command.ProcessState.ExitCode(), output)
		}
	}
}

// Fyne runs this hook as its loop ends, which now and then keeps the program from exiting.
func TestFyneHasNothingToDoOnStopping(t *testing.T) {
	// Fyne makes its folder again as soon as that is removed, which t.TempDir takes for a failure.
	home, err := os.MkdirTemp("", "keyplan-home-")
	providertest.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, home)
	}
	lifecycle, ok := newApp().Lifecycle().(interface{ OnStopped() func() })
	if !ok || lifecycle.OnStopped() != nil {
		t.Error("Fyne's hook is set, or its lifecycle has changed: see newApp")
	}
}

func TestThePackagesHaveThisVersion(t *testing.T) {
	if !strings.Contains(apptest.Read(t, "FyneApp.toml"), `Version = "`+version+`"`) {
		t.Errorf("FyneApp.toml is not at version %s", version)
	}
}
