// Package journal keeps what each change replaced, so that it can be undone: a file
// for each change, encrypted, in a folder that several Keyplans may share.
//
// A file's name is TIME-ID-OWNER.STATE. OWNER is the program that made it, which holds
// OWNER.lock for as long as it runs. STATE is "open" while the file is being written or
// if its owner crashed, then "change", or "cut" if the disk failed, and "undone" once
// all of it is taken back.
package journal

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Limits bound what a journal keeps.
type Limits struct {
	Age   time.Duration
	Bytes int64
}

// Journal is the folder of changes. It is safe for concurrent use, and does no I/O until it is used.
type Journal struct {
	Dir    string
	Limits func() Limits
	// Secret returns the key in the OS keyring, and makes one if there is none. It may block.
	Secret func() (string, error)

	keys keyStore

	mu sync.Mutex
	// owner and lock are set from the first change on.
	owner string
	lock  *flock.Flock
}

// The states of a file.
const (
	stateOpen   = "open"
	stateKept   = "change"
	stateCut    = "cut"
	stateUndone = "undone"
)

// file is a change as its name describes it.
type file struct {
	time             time.Time
	id, owner, state string
	// temporary says that only its owner has the key.
	temporary bool
	size      int64
}

var fileName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{16})-([0-9a-f]{8})-([0-9a-f]{8})(-temporary)?\.(open|change|cut|undone)$`)
})

func (j *Journal) path(f file) string {
	name := fmt.Sprintf("%016d-%s-%s", f.time.UnixMicro(), f.id, f.owner)
	if f.temporary {
		name += "-temporary"
	}
	return filepath.Join(j.Dir, name+"."+f.state)
}

func newID() string {
	var id [4]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// files lists the changes, newest first, and the names of files that do not belong here.
func (j *Journal) files() (found []file, foreign []string, err error) {
	entries, err := os.ReadDir(j.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	for _, entry := range slices.Backward(entries) {
		name := entry.Name()
		parts := fileName().FindStringSubmatch(name)
		info, gone := entry.Info()
		switch {
		case gone != nil || name == recipientFile || strings.HasSuffix(name, ".lock"):
		case parts == nil:
			foreign = append(foreign, filepath.Join(j.Dir, name))
		default:
			micros, _ := strconv.ParseInt(parts[1], 10, 64)
			found = append(found, file{time.UnixMicro(micros), parts[2], parts[3], parts[5], parts[4] != "", info.Size()})
		}
	}
	return found, foreign, err
}

// claim makes the folder and takes this program's lock in it.
func (j *Journal) claim() (owner string, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := os.MkdirAll(j.Dir, 0o700); err != nil {
		return "", err
	}
	if j.lock == nil {
		owner := newID()
		lock := flock.New(filepath.Join(j.Dir, owner+".lock"))
		if err := lock.Lock(); err != nil {
			return "", err
		}
		j.owner, j.lock = owner, lock
	}
	return j.owner, nil
}

func (j *Journal) owns(f file) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return f.owner == j.owner
}

// running reports whether the owner of a file has not ended. It removes the lock of one that has crashed.
func (j *Journal) running(f file) bool {
	if j.owns(f) {
		return true
	}
	lock := flock.New(filepath.Join(j.Dir, f.owner+".lock"), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	if free {
		lock.Close()
		_ = os.Remove(lock.Path()) // another Keyplan may have been quicker
	}
	return err == nil && !free
}

// Close removes the changes whose key was only in memory.
func (j *Journal) Close() {
	j.mu.Lock()
	lock := j.lock
	j.lock = nil
	j.mu.Unlock()
	if lock == nil {
		return
	}
	// What cannot be removed now, a later Keyplan prunes.
	found, _, _ := j.files()
	for _, f := range found {
		if f.temporary && j.owns(f) {
			_ = os.Remove(j.path(f))
		}
	}
	lock.Close()
	_ = os.Remove(lock.Path())
}

// Room makes sure that a change can be started, and returns how many bytes the disk has for it.
func (j *Journal) Room() (int64, error) {
	if _, err := j.claim(); err != nil {
		return 0, err
	}
	return freeBytes(j.Dir)
}

// Size counts the changes and their bytes.
func (j *Journal) Size() (changes int, bytes int64, err error) {
	found, _, err := j.files()
	for _, f := range found {
		bytes += f.size
	}
	return len(found), bytes, err
}

// Prune removes the changes that are past the limits, oldest first. It spares those with
// the given ids, those being written, and files that are damaged or under another key.
func (j *Journal) Prune(spared ...string) error {
	found, _, err := j.files()
	limits := j.Limits()
	var total int64
	for _, f := range found {
		total += f.size
		past := total > limits.Bytes || time.Since(f.time) > limits.Age
		switch {
		case f.temporary && !j.running(f):
			total -= f.size
		case !past || slices.Contains(spared, f.id) || j.inUse(f):
			continue
		case !f.temporary && !j.isOurs(f):
			total -= f.size
			continue
		}
		err = cmp.Or(err, remove(j.path(f)))
	}
	return err
}

func (j *Journal) inUse(f file) bool { return f.state == stateOpen && j.running(f) }

// Empty removes every change that is not being written, under whatever key.
func (j *Journal) Empty() error {
	found, _, err := j.files()
	for _, f := range found {
		if !j.inUse(f) {
			err = cmp.Or(err, remove(j.path(f)))
		}
	}
	return err
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// SetUndone records whether all of a change has been taken back. One that is gone is no error.
func (j *Journal) SetUndone(id string, undone bool) error {
	found, _, err := j.files()
	at := slices.IndexFunc(found, func(f file) bool { return f.id == id })
	if at < 0 {
		return err
	}
	next := found[at]
	if undone {
		next.state = stateUndone
	} else if next.state == stateUndone {
		next.state = stateCut // its end may be missing
	}
	return os.Rename(j.path(found[at]), j.path(next))
}
