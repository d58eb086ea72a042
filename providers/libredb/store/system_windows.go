package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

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
