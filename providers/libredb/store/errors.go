package store

import (
	"errors"
	"io"
	"io/fs"
	"syscall"

	"keyplan/internal/texts"
	"keyplan/providers"
)

func notADatabase(path, why string) error {
	return providers.Errorf(providers.CodeNotADatabase, "%s is not a LibreDB database: %s. Choose another file.", texts.Name(path), why)
}

func corrupt(path string, offset int64, damage string) error {
	return providers.Errorf(providers.CodeCorrupt,
		"%s is damaged at byte offset %d: %s. The file was not changed. The readable part can be saved as a new file (on the command line: keyplan salvage FILE NEW).",
		texts.Name(path), offset, damage)
}

// diskError explains why something could not be done to a file. action is a verb.
func diskError(action, path string, err error) error {
	code, advice := providers.CodeFailed, "Check the disk and try again."
	switch {
	case errors.Is(err, fs.ErrNotExist):
		code, advice = providers.CodeNotFound, "Check the path."
	case errors.Is(err, fs.ErrExist):
		code, advice = providers.CodeInvalid, "Choose another name."
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		code, advice = providers.CodePermission, "Check the permissions of the file and of its folder, or work on a copy elsewhere."
	case diskFull(err):
		advice = "Free some space on the disk and try again."
	case errors.Is(err, io.EOF):
		advice = "Another program cut it short meanwhile; try again."
	}
	// The path inside the error would be repeated, and unescaped.
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return providers.Errorf(code, "Could not %s %s: %w. %s", action, texts.Name(path), err, advice)
}
