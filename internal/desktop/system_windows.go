package desktop

import (
	"os"

	"golang.org/x/sys/windows"
)

// HasDisplay reports whether a window could be opened.
func HasDisplay() bool { return true }

// UseConsole prints to the console that started the program. A program built for
// the desktop has no standard output, unless that was redirected.
func UseConsole() {
	const parentProcess = 0xffffffff
	if attached, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("AttachConsole").Call(parentProcess); attached == 0 {
		return
	}
	for _, stream := range []**os.File{&os.Stdout, &os.Stderr} {
		if _, err := (*stream).Stat(); err == nil {
			continue
		}
		if console, err := os.OpenFile("CONOUT$", os.O_RDWR, 0); err == nil {
			*stream = console
		}
	}
}

// OnOpenFile does nothing: Explorer passes the file as an argument.
func OnOpenFile(func(path string)) {}
