// Package workbench is what the window and the command line share: open
// connections, their inventories, drafting, and the gate that every write passes.
// Its methods block and take a context; none of them draws or prints.
package workbench

import (
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/adrg/xdg"

	"keyplan/internal/history"
	"keyplan/internal/journal"
	"keyplan/internal/settings"
	"keyplan/providers"
)

// Codes of the workbench's own refusals.
const (
	// CodeUnparsed means that the buffer is not a statement, so nothing was sent.
	CodeUnparsed providers.Code = "PARSE_ERROR"
	CodeReadOnly providers.Code = "READ_ONLY"
	// CodeUnconfirmed means that a question was needed and nobody could be asked.
	CodeUnconfirmed providers.Code = "CONFIRMATION_REQUIRED"
	// CodeDeclined means that the answer was no.
	CodeDeclined providers.Code = "DECLINED"
)

// Workbench holds what all connections share.
type Workbench struct {
	Engines  []*providers.Engine
	Settings *settings.Store
	History  history.Log
	Journal  *journal.Journal
	// StateDir holds the history and other files that are not settings.
	StateDir string

	sample Sample

	mu      sync.Mutex
	notices []string
	told    int
	open    []*Connection
	// firstServer is the location of the first server that was opened.
	firstServer string
}

// Sample is the database that a first start has to try.
type Sample struct {
	FileName string
	Content  []byte
}

// Options set up a workbench.
type Options struct {
	Engines []*providers.Engine
	Sample  Sample
	// ConfigDir and StateDir default to the user's XDG folders.
	ConfigDir, StateDir string
}

// New loads the settings. It creates no file, and reports trouble through [Workbench.Notices].
func New(options Options) *Workbench {
	if options.ConfigDir == "" {
		options.ConfigDir = filepath.Join(xdg.ConfigHome, "keyplan")
		options.StateDir = filepath.Join(xdg.StateHome, "keyplan")
	}
	w := &Workbench{
		Engines:  options.Engines,
		History:  history.Log{Path: filepath.Join(options.StateDir, "history.jsonl")},
		StateDir: options.StateDir,
		sample:   options.Sample,
	}
	var err error
	w.Settings, err = settings.Open(filepath.Join(options.ConfigDir, "settings.json"))
	w.notify(err)
	w.Journal = &journal.Journal{
		Dir: filepath.Join(options.StateDir, "journal"), Limits: w.journalLimits, Secret: w.Settings.JournalKey,
	}
	if hidden := w.Settings.HiddenMarks(); hidden != "" {
		w.notify(errors.New(hidden))
	}
	w.notify(w.History.Check())
	return w
}

// Close drops the changes that could be undone only until now.
func (w *Workbench) Close() { w.Journal.Close() }

func (w *Workbench) journalLimits() journal.Limits {
	limits := w.Settings.Get().Journal.OrDefault()
	return journal.Limits{Age: time.Duration(limits.Days) * 24 * time.Hour, Bytes: int64(limits.MiB) << 20}
}

// notify keeps trouble that stops nothing, such as a history that cannot be
// written. The same trouble is kept once.
func (w *Workbench) notify(err error) {
	if err == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if notice := Message(err); !slices.Contains(w.notices, notice) {
		w.notices = append(w.notices, notice)
	}
}

// announce is notify for something that is news each time.
func (w *Workbench) announce(notice string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.notices = append(w.notices, notice)
}

// Notices returns the notices that it has not returned before.
func (w *Workbench) Notices() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	fresh := w.notices[w.told:]
	w.told = len(w.notices)
	return fresh
}

// Remember changes the settings, where failing to save them is no reason to stop.
func (w *Workbench) Remember(change func(*settings.Settings)) { w.notify(w.Settings.Update(change)) }

// Engine returns the engine with that id, or nil.
func (w *Workbench) Engine(id string) *providers.Engine {
	return w.findEngine(func(e *providers.Engine) bool { return e.ID == id })
}

func (w *Workbench) findEngine(fits func(*providers.Engine) bool) *providers.Engine {
	if i := slices.IndexFunc(w.Engines, fits); i >= 0 {
		return w.Engines[i]
	}
	return nil
}
