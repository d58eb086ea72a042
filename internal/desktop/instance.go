// Package desktop holds the habits of a desktop program that need no widgets: one
// window for all starts, crash reports, and what each operating system asks for.
package desktop

import (
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// handoverWait bounds how long a second start waits for the first.
const handoverWait = 3 * time.Second

// Instance is the claim to be the one window of this user on this display.
type Instance struct {
	// Base is the start of the name of each file that belongs to this window.
	Base     string
	lock     *flock.Flock
	listener net.Listener
}

// Claim hands targets to a window that is already open and returns true, or else
// makes this program that window. Where neither works, as in a read-only home
// folder, the instance is nil and the window simply stands alone.
func Claim(stateDir string, targets []string) (instance *Instance, handedOver bool) {
	display := sha256.Sum256([]byte(os.Getenv("DISPLAY") + "\n" + os.Getenv("WAYLAND_DISPLAY")))
	base := filepath.Join(stateDir, fmt.Sprintf("window-%x", display[:4]))
	if os.MkdirAll(stateDir, 0o700) != nil {
		return nil, false
	}
	lock := flock.New(base + ".lock")
	for deadline := time.Now().Add(handoverWait); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		first, err := lock.TryLock()
		if err != nil {
			break
		}
		if first {
			_ = os.Remove(base + ".sock") // left by a crash, if it is there
			listener, _ := net.Listen("unix", base+".sock")
			return &Instance{Base: base, lock: lock, listener: listener}, false
		}
		if handOver(base+".sock", targets) == nil {
			return nil, true
		}
	}
	return nil, false
}

// handOver uses gob, since a path need not be UTF-8.
func handOver(socket string, targets []string) error {
	conn, err := net.DialTimeout("unix", socket, handoverWait)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(handoverWait)); err != nil {
		return err
	}
	if err := gob.NewEncoder(conn).Encode(targets); err != nil {
		return err
	}
	_, err = conn.Read(make([]byte, 1))
	return err
}

// Serve calls open for each later start, until the instance is released.
func (i *Instance) Serve(open func(targets []string)) {
	for i.listener != nil {
		conn, err := i.listener.Accept()
		if err != nil {
			return
		}
		var targets []string
		if conn.SetDeadline(time.Now().Add(handoverWait)) == nil && gob.NewDecoder(conn).Decode(&targets) == nil {
			open(targets)
			_, _ = conn.Write([]byte{1}) // without it, the other start opens a window of its own
		}
		conn.Close()
	}
}

// Release gives the claim up.
func (i *Instance) Release() {
	if i.listener != nil {
		i.listener.Close()
	}
	_ = i.lock.Close() // the lock ends with the program in any case
}

// Absolute makes the targets that are files independent of the working folder.
func Absolute(targets []string) []string {
	absolute := make([]string, len(targets))
	for i, target := range targets {
		absolute[i] = target
		if info, err := os.Stat(target); err == nil && !info.IsDir() {
			absolute[i], _ = filepath.Abs(target) // Stat has shown that the working folder exists
		}
	}
	return absolute
}
