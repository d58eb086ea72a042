package settings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"keyplan/internal/files"
	"keyplan/internal/texts"
)

// Store is the settings file. It is safe for concurrent use, also by two programs.
type Store struct {
	path    string
	current atomic.Pointer[Settings]
	// writing orders updates; Get never waits for it.
	writing sync.Mutex
	// unsaved are the changes that the file does not have yet.
	unsaved []func(*Settings)
	// trouble is why the file could not be read the last time, or nil.
	trouble atomic.Pointer[error]
	secrets secrets
}

// Open reads the settings. It always returns a store that works; the error is a
// notice for the user on why that starts from the defaults.
func Open(path string) (*Store, error) {
	store := &Store{path: path}
	store.current.Store(&Settings{Version: Version})
	err := store.Reload()
	if err == nil {
		return store, nil
	}
	err = files.SetAsideIfDamaged(path, err)
	_ = store.Reload() // it fails again if the file is still in place
	return store, fmt.Errorf("%w. The defaults apply, so no saved connection is known", err)
}

// Reload takes in what another Keyplan has saved. If the file cannot be read, the
// settings stay as they were.
func (s *Store) Reload() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	settings, err := s.read()
	if err != nil {
		s.trouble.Store(&err)
		return err
	}
	for _, change := range s.unsaved {
		change(&settings)
	}
	s.trouble.Store(nil)
	s.current.Store(&settings)
	return nil
}

// HiddenMarks is a sentence on why the marks of connections are not known, and what
// the user can do about it. It is "" if they are known.
func (s *Store) HiddenMarks() string {
	const lead = "Every connection counts as production, as the marks in "
	if s.trouble.Load() != nil {
		return lead + texts.Name(s.path) + " cannot be read. Update Keyplan, or repair or remove that file."
	}
	if damaged := s.Get().Damaged; len(damaged) > 0 {
		return lead + texts.Name(damaged[0]) + " cannot be read. Repair that file and move it back, or delete it."
	}
	return ""
}

// read returns the defaults with any error.
func (s *Store) read() (Settings, error) {
	defaults := Settings{Version: Version}
	file, err := os.Open(s.path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		defaults.Damaged = files.SetAside(s.path)
		return defaults, nil
	}
	var data []byte
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	}
	if err != nil {
		return defaults, fmt.Errorf("the settings cannot be read: %w", err)
	}
	var settings Settings
	err = json.Unmarshal(data, &settings)
	switch {
	case settings.Version > Version:
		return defaults, fmt.Errorf("%s comes from a newer Keyplan and is left alone; update Keyplan to use it", s.path)
	case err != nil:
		return defaults, fmt.Errorf("%s is %w (%s)", s.path, files.ErrDamaged, fault(data, err))
	case settings.Version < 1:
		return defaults, fmt.Errorf("%s is %w (it has no version)", s.path, files.ErrDamaged)
	}
	settings.freeSampleName()
	settings.Damaged = slices.DeleteFunc(settings.Damaged, func(path string) bool {
		_, err := os.Lstat(path)
		return errors.Is(err, fs.ErrNotExist)
	})
	return settings, nil
}

// fault words an error of decoding data, with its line if that is known.
func fault(data []byte, err error) string {
	line := func(offset int64) int { return 1 + bytes.Count(data[:max(0, offset-1)], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf("line %d: %v", line(syntax.Offset), syntax)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf("line %d: %s cannot be a JSON %s", line(mismatch.Offset), cmp.Or(mismatch.Field, "the whole"), mismatch.Value)
	}
	return err.Error()
}

// Get returns the settings. The caller must not change their slices or maps.
func (s *Store) Get() Settings { return *s.current.Load() }

// Update changes the settings, on top of what any other Keyplan has saved. If they
// cannot be saved it says why, the change holds in this program, and the next
// Update tries again. So change may be called several times.
func (s *Store) Update(change func(*Settings)) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.unsaved = append(s.unsaved, change)
	var next Settings
	err := files.Locked(s.path, func() (err error) {
		if next, err = s.read(); err != nil {
			return err
		}
		for _, change := range s.unsaved {
			change(&next)
		}
		return files.Replace(s.path, func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", "  ")
			return encoder.Encode(next)
		})
	})
	if err == nil {
		s.unsaved = nil
		s.trouble.Store(nil)
	} else {
		next = s.copyOfCurrent()
		change(&next)
		err = fmt.Errorf("the settings were not saved: %w", err)
	}
	s.current.Store(&next)
	return err
}

func (s *Store) copyOfCurrent() (settings Settings) {
	// Neither call can fail on this type.
	data, _ := json.Marshal(s.Get())
	_ = json.Unmarshal(data, &settings)
	return settings
}
