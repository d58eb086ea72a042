package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"keyplan/internal/files"
	"keyplan/internal/texts"
	"keyplan/providers"
)

const (
	lockSentinel = "libredb-lock"
	// maxLockBytes is far more than a lock's four lines take.
	maxLockBytes = 4096
	// queueLimit is how long a write waits for those of other Keyplan processes.
	queueLimit = 10 * time.Second
)

// Holder is whoever keeps writers out of a database. The zero value is nobody.
type Holder struct {
	// Lock is the path of the lock file.
	Lock string
	// PID is 0 if the lock file does not name a process.
	PID  int
	Host string
}

func (h Holder) String() string {
	if h.PID == 0 {
		return texts.Name(h.Lock) + ", which names no process"
	}
	return fmt.Sprintf("process %d on %s", h.PID, texts.Name(h.Host))
}

// ownLock is what this process writes in a lock file.
var ownLock = sync.OnceValue(func() string {
	return fmt.Sprintf("%s\n%d\n%s\n%s\n", lockSentinel, os.Getpid(), hostname(), randomHex(8))
})

func hostname() string {
	name, _ := os.Hostname() // Without one, no lock counts as stale.
	return name
}

func randomHex(size int) string {
	b := make([]byte, size)
	rand.Read(b)
	return hex.EncodeToString(b)
}

// readLock returns the contents of a lock file, which are "" for anything that is
// not a small, readable file.
func readLock(path string) (contents string, exists bool) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", false
	}
	if !files.IsFile(info) || info.Size() > maxLockBytes {
		return "", true
	}
	file, err := openToRead(path)
	if err != nil {
		return "", !errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	data, _ := io.ReadAll(file) // A part names no process.
	return string(data), true
}

// holderOf judges a lock file as LibreDB 0.2 does: it is void only if it names a
// process on this host that has ended. This process's own lock is void too, as its
// writes take turns before they get here.
func holderOf(path, contents string) Holder {
	if contents == ownLock() {
		return Holder{}
	}
	lines := strings.Split(strings.TrimSuffix(contents, "\n"), "\n")
	if len(lines) != 4 || lines[0] != lockSentinel {
		return Holder{Lock: path}
	}
	pid, err := strconv.ParseUint(lines[1], 10, 31)
	switch {
	case err != nil || pid == 0:
		return Holder{Lock: path}
	case lines[2] != "" && lines[2] == hostname() && !alive(int(pid)):
		return Holder{}
	}
	return Holder{Lock: path, PID: int(pid), Host: lines[2]}
}

// Holder returns who would keep a write out now.
func (h *Handle) Holder() Holder {
	for _, path := range h.locks {
		if contents, exists := readLock(path); exists {
			if holder := holderOf(path, contents); holder.Lock != "" {
				return holder
			}
		}
	}
	return Holder{}
}

func (h *Handle) locked(holder Holder) error {
	advice := "Close the database in that program and try again."
	switch {
	case holder.Lock == "":
		return providers.Errorf(providers.CodeLocked, "%s is kept busy by other writers, so nothing was written. Try again.", texts.Name(h.Path()))
	case holder.PID == 0:
		advice = "If no program has the database open, remove that file and try again."
	case holder.Host != hostname():
		advice = fmt.Sprintf("Close the database there, or remove %s if that process has ended.", texts.Name(holder.Lock))
	}
	return providers.Errorf(providers.CodeLocked, "%s is locked by %s, so nothing was written. %s", texts.Name(h.Path()), holder, advice)
}

// lock opens the file for appending, queues behind other Keyplan processes and
// takes the lock files. unlock undoes all that.
func (h *Handle) lock(ctx context.Context) (src source, unlock func(), err error) {
	if src, err = openSource(h.Path(), openToAppend); err != nil {
		return source{}, nil, err
	}
	queue := newQueue(src.File)
	var taken []string
	release := func() {
		for _, path := range taken {
			// A lock that someone has forced and taken is theirs.
			if contents, _ := readLock(path); contents == ownLock() {
				_ = remove(path) // A lock left behind is void for us, and for all once we have ended.
			}
		}
		queue.leave()
		src.Close()
	}
	err = h.waitFor(ctx, queue)
	for i := 0; err == nil && i < len(h.locks); i++ {
		err = h.acquire(h.locks[i])
		if err == nil {
			taken = h.locks[:i+1]
		}
	}
	if err != nil {
		release()
		return source{}, nil, err
	}
	return src, release, nil
}

func (h *Handle) waitFor(ctx context.Context, q queue) error {
	for deadline := time.Now().Add(queueLimit); q.busy(); time.Sleep(time.Millisecond) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return h.locked(h.Holder())
		}
	}
	return nil
}

func (h *Handle) acquire(path string) error {
	for range 3 {
		err := insist(func() error { return createLock(path, ownLock()) })
		if err == nil {
			return nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return diskError("create the lock file", path, err)
		}
		contents, exists := readLock(path)
		if !exists {
			continue
		}
		if holder := holderOf(path, contents); holder.Lock != "" {
			return h.locked(holder)
		}
		if err := reclaim(path, contents); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return diskError("remove the stale lock file", path, err)
		}
	}
	return h.locked(h.Holder())
}

// reclaim removes a lock file if it still has the stale contents. As LibreDB does,
// it moves the file aside to look, so that it cannot remove a lock that another
// program has put there meanwhile.
func reclaim(path, stale string) error {
	claim := fmt.Sprintf("%s.claim-%d-%s", path, os.Getpid(), randomHex(4))
	if err := insist(func() error { return os.Rename(path, claim) }); err != nil {
		return err
	}
	if contents, _ := readLock(claim); contents != stale {
		if err := moveWithoutReplacing(claim, path); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return remove(claim)
}

func remove(path string) error { return insist(func() error { return os.Remove(path) }) }

// createExclusive is LibreDB's own way to make a lock file.
func createExclusive(path, contents string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(contents)
	if err = cmp.Or(err, file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}
