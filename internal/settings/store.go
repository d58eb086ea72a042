package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"keyplan/internal/files"
)

// Store is the settings file. It is safe for concurrent use, also by two programs.
type Store struct {
	path    string
	current atomic.Pointer[Settings]
	// writing orders updates; Get never waits for it.
	writing sync.Mutex
	secrets secrets
}

var errDamaged = errors.New("damaged")

// Open reads the settings. It always returns a store that works; the error is a
// notice for the user on why that starts from the defaults.
func Open(path string) (*Store, error) {
	store := &Store{path: path}
	settings, err := store.read()
	store.current.Store(&settings)
	if !errors.Is(err, errDamaged) {
		return store, err
	}
	aside, renameErr := files.SetAside(path)
	if renameErr != nil {
		return store, fmt.Errorf("%w; it is left as it is, and the defaults apply", err)
	}
	return store, fmt.Errorf("%w; it was set aside as %s, and the defaults apply", err, aside)
}

// read returns the defaults with any error.
func (s *Store) read() (Settings, error) {
	defaults := Settings{Version: Version}
	data, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return defaults, nil
	} else if err != nil {
		return defaults, fmt.Errorf("the settings cannot be read: %w", err)
	}
	var settings Settings
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &settings)
	switch {
	case settings.Version > Version:
		return defaults, fmt.Errorf("%s comes from a newer Keyplan and is left alone; update Keyplan to use it", s.path)
	case err != nil:
		return defaults, fmt.Errorf("%s is %w (%w)", s.path, errDamaged, err)
	case settings.Version < 1:
		return defaults, fmt.Errorf("%s is %w (it has no version)", s.path, errDamaged)
	}
	return settings, nil
}

// Get returns the settings. The caller must not change their slices or maps.
func (s *Store) Get() Settings { return *s.current.Load() }

// Update changes the settings, on top of what any other Keyplan has saved. If they
// cannot be saved it says why, and the change lasts until the program ends.
// change may be called twice.
func (s *Store) Update(change func(*Settings)) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	var next Settings
	err := files.Locked(s.path, func() (err error) {
		if next, err = s.read(); err != nil {
			return err
		}
		change(&next)
		return files.Replace(s.path, func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", "  ")
			return encoder.Encode(next)
		})
	})
	if err != nil {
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
