// Package files writes files so that a crash, a full disk or a second Keyplan
// never leaves one half written.
package files

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// Replace gives path the bytes that write produces, all at once. If anything
// fails, path stays as it was. The file is readable by its owner alone, whoever
// could read the one that it replaces.
func Replace(path string, write func(io.Writer) error) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if info, err := os.Stat(path); err == nil && !IsFile(info) {
		return fmt.Errorf("%s is not a regular file", path)
	} else if err == nil && (isOpenAs(os.Stdout, info) || isOpenAs(os.Stderr, info)) {
		// /dev/stdout leads to the file that the shell appends to, which would be lost.
		return fmt.Errorf("%s takes this program's own output", path)
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".keyplan-*.tmp")
	if err != nil {
		return cannotWrite(path, err)
	}
	defer os.Remove(temporary.Name())
	buffered := bufio.NewWriterSize(temporary, 256<<10)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil {
		err = temporary.Sync()
	}
	if closeErr := temporary.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		return err
	}
	if err := atomic.ReplaceFile(temporary.Name(), path); err != nil {
		return err
	}
	// A backup must outlast a power cut that the delete after it outlasts.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync() // Windows and some file systems cannot, and the file is in place
		folder.Close()
	}
	return nil
}

func isOpenAs(stream *os.File, file fs.FileInfo) bool {
	info, err := stream.Stat()
	return err == nil && os.SameFile(info, file)
}

// cannotWrite names path's folder, as it was given, in place of a file that the user never chose.
func cannotWrite(path string, err error) error {
	folder, _ := filepath.Split(path)
	return fmt.Errorf("cannot write in %s: %w", cmp.Or(folder, "."), cmp.Or(errors.Unwrap(err), err))
}

// lockWait is how long another Keyplan may keep us waiting.
const lockWait = 5 * time.Second

// Locked runs work while no other Keyplan does for the same path. It makes the
// folder, for its owner alone, if that is missing.
func Locked(path string, work func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return cannotWrite(path, err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another Keyplan has held %s for over %v", path, lockWait)
	} else if err != nil {
		return cannotWrite(path, err)
	}
	defer lock.Close()
	return work()
}

// ErrDamaged is wrapped by the error of a file that no Keyplan can use.
var ErrDamaged = errors.New("damaged")

// SetAside lists the files that [SetAsideIfDamaged] has made of path.
func SetAside(path string) (paths []string) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // a folder that cannot be listed has none
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(path)+".damaged-") {
			paths = append(paths, filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
	return paths
}

// SetAsideIfDamaged is given the error of reading a file. If that is [ErrDamaged],
// it renames the file to a name that is not in use, and adds that to the error.
func SetAsideIfDamaged(path string, cause error) error {
	if !errors.Is(cause, ErrDamaged) {
		return cause
	}
	for n := 1; ; n++ {
		aside := fmt.Sprintf("%s.damaged-%d", path, n)
		_, err := os.Lstat(aside)
		if errors.Is(err, fs.ErrNotExist) && os.Rename(path, aside) == nil {
			return fmt.Errorf("%w; it was set aside as %s", cause, aside)
		} else if err != nil {
			return fmt.Errorf("%w; it is left as it is", cause)
		}
	}
}
