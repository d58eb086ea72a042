package workbench

import (
	"context"
	"os"
	"path/filepath"

	"keyplan/internal/files"
	"keyplan/internal/texts"
	"keyplan/providers"
)

// openInput opens a file that the user gave to be read, and returns its size.
func (w *Workbench) openInput(path string) (*os.File, int64, error) {
	if engine := w.engineHolding(path); engine != nil {
		return nil, 0, providers.Errorf(providers.CodeInvalid, "That file is the open %s database. Export from it, and use the export.", engine.Title)
	}
	info, err := os.Stat(path)
	if err != nil || !files.IsFile(info) {
		return nil, 0, providers.Errorf(providers.CodeNotFound, "There is no regular file %s. Check the path.", texts.Name(path))
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}

// NewDatabase makes an empty database of the engine that the name's extension claims.
func (w *Workbench) NewDatabase(path string) error {
	engine := w.engineByExtension(path)
	if engine == nil || engine.File.Create == nil {
		return providers.Errorf(providers.CodeInvalid, "Give the new database a name that ends in %s.", filepath.Ext(w.sample.FileName))
	}
	return engine.File.Create(path)
}

// Salvage saves the readable part of a corrupt file as a new one, and counts its keys.
func (w *Workbench) Salvage(ctx context.Context, from, to string) (int, error) {
	engine, err := w.engineOfFile(from)
	if err != nil {
		return 0, err
	}
	if engine.File.Salvage == nil {
		return 0, providers.Errorf(providers.CodeUnsupported, "Salvage is not available on %s.", engine.Title)
	}
	return engine.File.Salvage(ctx, from, to)
}
