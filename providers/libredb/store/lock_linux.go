package store

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createLock makes a lock file that is never seen empty, where the file system
// allows: an empty one left by a killed process would block everyone for good.
func createLock(path, contents string) error {
	if err := linkUnnamed(path, contents); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	return createExclusive(path, contents)
}

func linkUnnamed(path, contents string) error {
	fd, err := unix.Open(filepath.Dir(path), unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if n, _ := unix.Write(fd, []byte(contents)); n != len(contents) {
		return unix.EIO
	}
	return unix.Linkat(unix.AT_FDCWD, "/proc/self/fd/"+strconv.Itoa(fd), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}
