package workbench

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"keyplan/internal/files"
	"keyplan/internal/texts"
	"keyplan/providers"
)

// fileConfig also takes FILE/DATABASE, for a file that holds several.
func (w *Workbench) fileConfig(path string) (providers.Config, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return providers.Config{}, err
	}
	var database string
	if info, err := os.Stat(filepath.Dir(path)); err == nil && files.IsFile(info) {
		if engine, err := w.engineOfFile(filepath.Dir(path)); err == nil && engine.File.Databases {
			path, database = filepath.Dir(path), filepath.Base(path)
		}
	}
	engine, err := w.engineOfFile(path)
	if err != nil {
		return providers.Config{}, err
	}
	return providers.Config{Engine: engine.ID, Path: path, Database: database, ReadOnly: engine.Capabilities.ReadOnly}, nil
}

func (w *Workbench) engineByExtension(path string) *providers.Engine {
	return w.findEngine(func(e *providers.Engine) bool {
		return e.File != nil && e.File.Extension != "" && strings.EqualFold(filepath.Ext(path), e.File.Extension)
	})
}

// engineHolding returns the engine that has a file open, or nil. Such a file must
// not be opened again, as closing it would drop the POSIX locks that SQLite holds.
func (w *Workbench) engineHolding(path string) *providers.Engine {
	for _, c := range w.connections() {
		if sameFile(c.Target.Config.Path, path) {
			return c.Engine
		}
	}
	return nil
}

// engineOfFile knows a file by its extension, or else by its first bytes.
func (w *Workbench) engineOfFile(path string) (*providers.Engine, error) {
	if engine := cmp.Or(w.engineByExtension(path), w.engineHolding(path)); engine != nil {
		return engine, nil
	}
	name := texts.Name(path)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, providers.Errorf(providers.CodeNotFound, "There is no file %s, and no saved connection of that name. Give a file, a URL, host:port, a connection's name or \"sample\".", name)
	case err != nil:
		return nil, err
	case !files.IsFile(info):
		return nil, providers.Errorf(providers.CodeNotADatabase, "%s is a folder, pipe or device, not a database file. Choose a file.", name)
	}
	head, err := readHead(path, 64)
	if err != nil {
		return nil, err
	}
	var known []string
	for _, engine := range w.Engines {
		if engine.File == nil {
			continue
		}
		if engine.File.Sniff(head) {
			return engine, nil
		}
		known = append(known, engine.Title)
	}
	return nil, providers.Errorf(providers.CodeNotADatabase, "%s is not a database that Keyplan knows (%s). Check that it is the right file.", name, strings.Join(known, ", "))
}

func readHead(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
