//go:build duckdb

package duckdb

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	duck "github.com/duckdb/duckdb-go-bindings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/relational"
	"keyplan/providers/tables"
)

// mode is how a file is open.
type mode uint8

const (
	// looking cannot change the file, and lets other programs read it.
	looking mode = iota
	// sealed is looking with no way to other files, and with its settings locked.
	sealed
	// writing keeps every other program out.
	writing
	// creating is writing, for a file that does not exist yet.
	creating
	// reading is whichever mode the file is in, or else looking.
	reading
)

const (
	// linger is how long a file stays open after its last statement.
	linger = 2 * time.Second
	// switchPatience is how long a change of mode waits for running statements.
	switchPatience = 5 * time.Second
	// threadMemory is the least that DuckDB asks for each of its threads.
	threadMemory = 128 << 20
)

// file is the one instance that this process may have of a database file.
//
// DuckDB fixes the access mode for a whole instance, and its lock on a file does not
// keep out a second instance in the same process, which could read half-written
// blocks. So the file is opened in the mode that a statement needs, reopened when
// another needs a different one, and closed when idle so that its owner can have it.
type file struct {
	path string

	mu     sync.Mutex
	db     duck.Database
	mode   mode
	spill  string
	closer *time.Timer
	// users counts the connections, and pinned those that outlast their statement.
	users, pinned int
}

// files maps resolved paths to their instances.
var files sync.Map

func fileAt(path string) *file {
	f, _ := files.LoadOrStore(path, &file{path: path})
	return f.(*file)
}

// acquire returns the instance in a mode that serves want, until release is called.
func (f *file) acquire(ctx context.Context, want mode) (duck.Database, error) {
	for deadline := time.Now().Add(switchPatience); ; {
		db, pinned, err := f.tryAcquire(want)
		switch {
		case db.Ptr != nil || err != nil:
			return db, err
		case pinned:
			return db, providers.Errorf(providers.CodeLocked, "A console has a transaction, a setting or a temporary object in %s, "+
				"and DuckDB can open a file in only one way at a time. End the transaction, or close that connection and open it again.", texts.Name(f.path))
		case time.Now().After(deadline):
			return db, providers.Errorf(providers.CodeLocked, "Another statement is using %s. Try again when it has finished.", texts.Name(f.path))
		}
		select {
		case <-ctx.Done():
			return db, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (f *file) tryAcquire(want mode) (db duck.Database, pinned bool, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if want == reading {
		// A sealed file is shared only while it must be, since a view may read other files.
		want = f.mode
		if f.db.Ptr == nil || (f.mode == sealed && f.users == 0) {
			want = looking
		}
	}
	if f.db.Ptr == nil || f.mode != want {
		if f.users > 0 {
			return db, f.pinned > 0, nil
		}
		f.close()
		if err := f.open(want); err != nil {
			return db, false, err
		}
	}
	f.users++
	return f.db, false, nil
}

func (f *file) pin() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pinned++
}

func (f *file) release(pinned bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.users--
	if pinned {
		f.pinned--
	}
	if f.closer != nil {
		f.closer.Stop()
	}
	f.closer = time.AfterFunc(linger, f.closeIfIdle)
}

func (f *file) closeIfIdle() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.users == 0 {
		f.close()
	}
}

func (f *file) close() {
	duck.Close(&f.db)
	if f.spill != "" {
		_ = os.RemoveAll(f.spill)
		f.spill = ""
	}
}

func (f *file) open(want mode) (err error) {
	// DuckDB would create a file that has gone since it was first opened.
	if want != creating {
		if _, err := relational.ResolveFile(f.path); err != nil {
			return err
		}
	}
	settings := [][2]string{{"autoinstall_known_extensions", "false"}}
	if want == sealed {
		// With no directory to spill to there is none that a query may reach either.
		settings = append(settings, [][2]string{
			{"temp_directory", ""}, {"autoload_known_extensions", "false"}, {"allow_persistent_secrets", "false"},
			{"memory_limit", fmt.Sprint(tables.MaxQueryMemory, "B")},
			{"threads", fmt.Sprint(min(runtime.NumCPU(), tables.MaxQueryMemory/threadMemory))},
		}...)
	} else {
		// A large query would otherwise spill into a new directory beside the file.
		if f.spill, err = os.MkdirTemp("", "keyplan-duckdb-"); err != nil {
			return err
		}
		settings = append(settings, [2]string{"temp_directory", filepath.Join(f.spill, "spill")})
	}
	if want < writing {
		settings = append(settings, [2]string{"access_mode", "READ_ONLY"})
	}
	err = f.openWith(settings)
	if err == nil && want == sealed {
		err = f.seal()
	}
	if err != nil {
		f.close()
	}
	f.mode = min(want, writing)
	return err
}

// seal makes the settings that would stop the file from opening if they came first.
func (f *file) seal() error {
	// With external access off, COPY could still overwrite the database's own file.
	const sql = `SET enable_external_access = false; SET disabled_filesystems = 'LocalFileSystem';
		SET lock_configuration = true`
	var c conn
	duck.Connect(f.db, &c.raw)
	defer duck.Disconnect(&c.raw)
	if message := c.exec(sql); message != "" {
		return providers.Errorf(providers.CodeFailed, "DuckDB refused its settings, so the file was not opened: %s", texts.Escape(message))
	}
	return nil
}

func (f *file) openWith(settings [][2]string) error {
	var config duck.Config
	duck.CreateConfig(&config)
	defer duck.DestroyConfig(&config)
	for _, setting := range settings {
		if duck.SetConfig(config, setting[0], setting[1]) == duck.StateError {
			return providers.Errorf(providers.CodeFailed, "DuckDB refused its setting %s, so the file was not opened.", setting[0])
		}
	}
	// The prefix keeps DuckDB from taking the file for CSV or Parquet by its name.
	var message string
	if duck.OpenExt("duckdb:"+f.path, &f.db, config, &message) == duck.StateSuccess {
		return nil
	}
	name, cause := texts.Name(f.path), texts.Escape(strings.Join(strings.Fields(message), " "))
	switch {
	case strings.Contains(message, "Could not set lock") || strings.Contains(message, "already open in"):
		return providers.Errorf(providers.CodeLocked, "Another program has %s open. Close it there and try again. %s", name, cause)
	case strings.Contains(message, "not a valid DuckDB database"):
		return providers.Errorf(providers.CodeNotADatabase, "%s is not a DuckDB database. Choose another file.", name)
	case strings.Contains(message, "version number"):
		return providers.Errorf(providers.CodeUnsupportedVersion, "%s was written by a DuckDB that this one cannot read. %s", name, cause)
	}
	return providers.Errorf(providers.CodeFailed, "DuckDB cannot open %s. %s", name, cause)
}
