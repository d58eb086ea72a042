//go:build !windows && !darwin

package desktop

import "os"

// HasDisplay reports whether a window could be opened.
func HasDisplay() bool { return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "" }

// UseConsole does nothing: the standard streams are already the terminal's.
func UseConsole() {}

// OnOpenFile does nothing: a file manager passes the file as an argument.
func OnOpenFile(func(path string)) {}
