// Package ui is the window's shell: its tabs, its actions and its start page. Each pane
// is a package below it. They show state and forward intent: what may be done is decided
// by the workbench, and what is shown is worked out by the explorer. Everything runs on
// the UI goroutine, but for the work given to package jobs.
package ui

import (
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"

	"keyplan/internal/desktop"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/guard"
)

// codeNoDisplay means that no window can be opened.
const codeNoDisplay providers.Code = "NO_DISPLAY"

// Run opens the window on the targets of a request, or on the tabs that were open last time,
// and returns when it closes. If a window is open already, that one gets them.
func Run(newApp func() fyne.App, bench *workbench.Workbench, request desktop.Request) (err error) {
	noDisplay := providers.Errorf(codeNoDisplay, "There is no display to open a window on. "+
		"Check DISPLAY and OpenGL, or use the command line: see keyplan --help.")
	if !desktop.HasDisplay() {
		return noDisplay
	}
	instance, handedOver := desktop.Claim(bench.StateDir, request)
	if handedOver {
		return nil
	}
	// Fyne panics where the display that is named does not answer.
	defer func() {
		if cause := recover(); cause != nil {
			if failure, ok := cause.(error); !ok || !strings.Contains(failure.Error(), "GLFW") {
				panic(cause)
			}
			err = noDisplay
		}
	}()

	app := newApp()
	var ended atomic.Bool
	// Once its loop has ended, Fyne would run the work on the caller's goroutine, beside Close.
	schedule := func(work func()) {
		if !ended.Load() {
			fyne.Do(work)
		}
	}
	var a *App
	// The file that starts the program comes from within New. Until its loop runs,
	// Fyne does at once what the UI goroutine schedules, and queues for any other.
	desktop.OnOpenFile(func(path string) { go schedule(guard.Func(func() { a.Open(path) })) })
	a = New(app, bench, schedule)
	if instance != nil {
		defer instance.Release()
		a.recovery.start(instance)
		go instance.Serve(func(later desktop.Request) {
			a.jobs.Post(func() {
				a.openAll(later, func() {})
				a.window.RequestFocus()
			})
		})
	}
	a.Start(request)
	// Parsing the fonts leaves garbage, which an idle program would keep for minutes.
	time.AfterFunc(2*time.Second, debug.FreeOSMemory)
	app.Run()
	ended.Store(true)
	if instance != nil {
		instance.StopServing() // a later start then waits its turn, and its file is not lost
	}
	a.Close()
	return nil
}
