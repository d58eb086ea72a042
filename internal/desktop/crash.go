package desktop

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"keyplan/internal/files"
)

// Draft is text that was in an editor, with its passwords hidden.
type Draft struct {
	Connection string `json:"connection"`
	Text       string `json:"text"`
}

// Crash is what a window that ended badly left behind.
type Crash struct {
	// Report is the path of its crash report, or "" if it was killed.
	Report string
	Drafts []Draft
}

// SaveReport saves the account of a panic, and returns its path.
func SaveReport(stateDir, report string) (string, error) {
	path := reportPath(stateDir)
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, []byte(report), 0o600)
}

func reportPath(stateDir string) string {
	return filepath.Join(stateDir, "crash-"+time.Now().Format("20060102-150405.000")+".txt")
}

// WatchForCrash has the runtime write any fatal error to a file, and returns what
// the window before this one left behind.
func (i *Instance) WatchForCrash() (crash Crash) {
	fatal := i.Base + ".fatal"
	if info, err := os.Stat(fatal); err == nil && info.Size() > 0 {
		if path := reportPath(filepath.Dir(i.Base)); os.Rename(fatal, path) == nil {
			crash.Report = path
		}
	}
	if data, err := os.ReadFile(i.Base + ".drafts"); err == nil {
		_ = json.Unmarshal(data, &crash.Drafts) // the file is replaced whole, so it is whole or absent
	}
	if file, err := os.OpenFile(fatal, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err == nil {
		defer file.Close()
		_ = debug.SetCrashOutput(file, debug.CrashOptions{}) // the error still goes to standard error
	}
	return crash
}

// KeepDrafts saves the editors' text against a crash. With none, it removes what was saved.
func (i *Instance) KeepDrafts(drafts []Draft) error {
	if len(drafts) == 0 {
		return os.RemoveAll(i.Base + ".drafts")
	}
	return files.Replace(i.Base+".drafts", func(w io.Writer) error { return json.NewEncoder(w).Encode(drafts) })
}
