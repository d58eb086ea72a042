package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"
	"golang.org/x/sys/windows"
)

// alive is true unless the process is known to have ended.
func alive(pid int) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return !errors.Is(err, windows.ERROR_INVALID_PARAMETER)
	}
	defer windows.CloseHandle(process)
	state, err := windows.WaitForSingleObject(process, 0)
	return err != nil || state != windows.WAIT_OBJECT_0
}

// openToRead lets others rename or delete the file meanwhile, which os.Open does not.
// Looking at a lock must not keep its holder from releasing it.
func openToRead(path string) (*os.File, error) {
	const everyone = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	var handle windows.Handle
	name, err := windows.UTF16PtrFromString(path)
	if err == nil {
		handle, err = windows.CreateFile(name, windows.GENERIC_READ,
			everyone, nil, windows.OPEN_EXISTING, windows.FILE_ATTRIBUTE_NORMAL, 0)
	}
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// insist repeats a change to a name for half a second. That is refused while a virus
// scanner has the file open, or while a deleted file of that name is still open.
func insist(work func() error) error {
	for deadline := time.Now().Add(time.Second / 2); ; time.Sleep(5 * time.Millisecond) {
		err := work()
		busy := errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
		if !busy || time.Now().After(deadline) {
			return err
		}
	}
}

func diskFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL) ||
		errors.Is(err, windows.ERROR_DISK_QUOTA_EXCEEDED)
}

// queue orders Keyplan's own writers by a lock on a temporary file. A lock on the
// database itself would shut readers out here.
type queue struct{ lock *flock.Flock }

func newQueue(database *os.File) queue {
	name := fmt.Sprintf("keyplan-%016x.lock", xxhash.Sum64String(strings.ToLower(database.Name())))
	return queue{flock.New(filepath.Join(os.TempDir(), name))}
}

// busy tries for the turn. If that cannot be done, the lock file alone decides.
func (q queue) busy() bool {
	locked, err := q.lock.TryLock()
	return err == nil && !locked
}

func (q queue) leave() { q.lock.Close() }

// syncDir has nothing to do: Windows cannot sync a folder.
func syncDir(string) error { return nil }
