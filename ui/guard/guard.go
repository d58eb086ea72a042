// Package guard contains panics, so that one failed action does not end the window.
// Fyne's loop cannot be entered again once a panic has left it. So a panic is stopped
// where Fyne calls in, which is in package kit and the window's own hooks, and in each job.
package guard

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
)

// Panic is a panic that was contained.
type Panic struct {
	// Report has the cause and the stack.
	Report string
	// Site is the file and line that panicked.
	Site string
}

var handler atomic.Pointer[func(Panic)]

// OnPanic sets who is told of a panic, on the goroutine that had it. Until then none is contained.
func OnPanic(handle func(Panic)) { handler.Store(&handle) }

// Recover contains the panic of the function that defers it.
func Recover() {
	handle := handler.Load()
	if handle == nil {
		return
	}
	if cause := recover(); cause != nil {
		(*handle)(Panic{Report: fmt.Sprintf("panic: %v\n\n%s", cause, debug.Stack()), Site: site()})
	}
}

// Run runs work, and reports whether that ended without a panic.
func Run(work func()) (ok bool) {
	defer Recover()
	work()
	return true
}

// Func returns work as a callback that does not panic.
func Func(work func()) func() { return func() { Run(work) } }

// site finds the first caller of [Recover] that is not the runtime.
func site() string {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
	}
}
