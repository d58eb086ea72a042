package desktop

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"time"
)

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

// WatchForCrash has the runtime write any fatal error to a file. If the window
// before this one ended so, it returns the path of that report.
func (i *Instance) WatchForCrash() (report string) {
	fatal := i.Base + ".fatal"
	if info, err := os.Stat(fatal); err == nil && info.Size() > 0 {
		if path := reportPath(filepath.Dir(i.Base)); os.Rename(fatal, path) == nil {
			report = path
		}
	}
	if file, err := os.OpenFile(fatal, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err == nil {
		defer file.Close()
		_ = debug.SetCrashOutput(file, debug.CrashOptions{}) // the error still goes to standard error
	}
	return report
}
