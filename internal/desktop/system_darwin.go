package desktop

/*
#cgo LDFLAGS: -framework Cocoa
void keyplanListenForFiles(void);
*/
import "C"

// HasDisplay reports whether a window could be opened.
func HasDisplay() bool { return true }

// UseConsole does nothing: the standard streams are already the terminal's.
func UseConsole() {}

var openFile func(path string)

// OnOpenFile calls open for each file that the Finder opens with Keyplan, which it
// tells by an event and not by an argument. Call it before the first window is made.
func OnOpenFile(open func(path string)) {
	openFile = open
	C.keyplanListenForFiles()
}

//export keyplanOpenFile
func keyplanOpenFile(path *C.char) { openFile(C.GoString(path)) }
