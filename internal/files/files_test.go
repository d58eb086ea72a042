package files_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"keyplan/internal/files"
	"keyplan/providers/providertest"
)

func TestReplaceKeepsTheOldFileUnlessAllIsWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	providertest.Must(t, os.WriteFile(path, []byte("old"), 0o600))
	write := func(failure error) func(io.Writer) error {
		return func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return errors.Join(err, failure)
		}
	}
	expect := func(what, want string, err error) {
		t.Helper()
		data, _ := os.ReadFile(path)
		if entries, _ := os.ReadDir(filepath.Dir(path)); string(data) != want || (err == nil) != (want == "new") || len(entries) != 1 {
			t.Errorf("%s: %q, error %v, files %v", what, data, err, entries)
		}
	}
	expect("a failed write", "old", files.Replace(path, write(io.ErrShortWrite)))

	output, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	providertest.Must(t, err)
	stdout := os.Stdout
	os.Stdout = output
	err = files.Replace(path, write(nil))
	os.Stdout = stdout
	output.Close()
	expect("the program's own output", "old", err)
	expect("a whole write", "new", files.Replace(path, write(nil)))
}
