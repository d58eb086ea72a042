package journal

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"

	"golang.org/x/crypto/chacha20poly1305"
	"golang.org/x/crypto/nacl/box"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// Change is one thing that a person confirmed or ran.
type Change struct {
	Header
	ID   string
	Time time.Time
	// Keys counts the keys that it changed.
	Keys int64
	// Interrupted says that Keyplan ended, or could not write the journal, part of the way.
	Interrupted bool
	Undone      bool
	// Temporary says that it can be undone only until this program ends.
	Temporary bool
}

func (c *Change) describe(f file) {
	c.ID, c.Time, c.Undone, c.Temporary = f.id, f.time, f.state == stateUndone, f.temporary
}

func problem(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return providers.Errorf(CodeJournal, "%s cannot be read (%w), and is left alone.", texts.Name(path), failed.Err)
	}
	return providers.Errorf(CodeJournal, "%s %w, and is left alone.", texts.Name(path), err)
}

// List returns the changes, newest first, and an error for each file that cannot be used.
// It may wait for the keyring to be unlocked.
func (j *Journal) List(ctx context.Context) (changes []Change, problems []error) {
	found, foreign, err := j.files()
	if err != nil {
		problems = append(problems, problem(j.Dir, err))
	}
	for _, path := range foreign {
		problems = append(problems, problem(path, errForeign))
	}
	unlocked := false
	for _, f := range found {
		if j.inUse(f) || (f.temporary && !j.owns(f)) || time.Since(f.time) > j.Limits().Age || ctx.Err() != nil {
			continue
		}
		reader, err := j.open(f)
		if errors.Is(err, errOtherKey) && !unlocked {
			unlocked = j.unlock(ctx, f)
			reader, err = j.open(f)
		}
		switch {
		case err == nil && reader.Keys > 0:
			changes = append(changes, reader.Change)
		case err == nil, errors.Is(err, fs.ErrNotExist):
		case f.state == stateOpen && f.size < int64(preambleSize)+frameHeaderSize: // a crash before any key changed
		default:
			problems = append(problems, problem(j.path(f), err))
		}
		reader.Close()
	}
	return changes, problems
}

// Open opens a change, which the caller must close. It may wait for the keyring to be unlocked.
func (j *Journal) Open(ctx context.Context, id string) (*Reader, error) {
	found, _, _ := j.files() // what cannot be listed is not found
	for _, f := range found {
		if f.id != id || j.inUse(f) || (f.temporary && !j.owns(f)) {
			continue
		}
		reader, err := j.open(f)
		if errors.Is(err, errOtherKey) {
			j.unlock(ctx, f)
			reader, err = j.open(f)
		}
		if err != nil {
			return nil, problem(j.path(f), err)
		}
		return reader, nil
	}
	return nil, providers.Errorf(providers.CodeNotFound, "The journal has no change %s.", texts.ShortName(id))
}

// checkedWhole is the size up to which a file is checked through on opening. Damage
// inside a larger one shows when it is read, which an undo does before it writes.
const checkedWhole = 64 << 10

func (j *Journal) open(f file) (_ *Reader, err error) {
	handle, err := os.Open(j.path(f))
	if err != nil {
		return nil, err
	}
	r := &Reader{frames: frameReader{file: handle, size: f.size}}
	r.indexed = sync.OnceValue(r.index)
	r.describe(f)
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	key, err := j.fileKey(f, handle)
	if err != nil {
		return nil, err
	}
	r.frames.aead, _ = chacha20poly1305.New(key) // the key has the right size
	header, err := r.read(int64(preambleSize), frameHeader)
	if err != nil || json.Unmarshal(header, &r.Header) != nil {
		return nil, errDamaged
	}
	end, err := r.read(f.size-endSize, frameEnd)
	r.Interrupted = err != nil
	if r.Interrupted && f.state == stateKept {
		return nil, errDamaged
	}
	if !r.Interrupted && f.size > checkedWhole {
		r.Keys = int64(binary.BigEndian.Uint64(end))
		return r, nil
	}
	count := func(*Entry) bool {
		r.Keys++
		return true
	}
	if err := r.each(count); err != nil {
		return nil, err
	}
	return r, nil
}

func (j *Journal) fileKey(f file, handle *os.File) ([]byte, error) {
	recipient, sealedKey, err := readPreamble(handle)
	if err != nil {
		return nil, err
	}
	if own, ok := j.keys.own.Load(f.id); ok {
		return own.([]byte), nil
	}
	pair := j.keys.find(recipient)
	if pair == nil {
		return nil, errOtherKey
	}
	key, ok := box.OpenAnonymous(nil, sealedKey, &pair.public, &pair.private)
	if !ok {
		return nil, errDamaged
	}
	return key, nil
}
