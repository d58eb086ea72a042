package workbench

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/files"
	"keyplan/providers"
)

// SaveFile writes a file for the user, whole or not at all. It never replaces a database.
func (w *Workbench) SaveFile(path string, write func(io.Writer) error) error {
	if engine, err := w.engineOfFile(path); err == nil {
		return providers.Errorf(providers.CodeInvalid, "%s is the name of a %s database, which is never saved over. Choose another name.", providers.Name(path), engine.Title)
	}
	if err := files.Replace(path, write); err != nil {
		return providers.Errorf(providers.CodeOf(err), "%s %s was not written.", Message(err), providers.Name(path))
	}
	return nil
}

// SaveResult saves a result as JSON if the file's name ends so, and else as CSV.
// shown is what the user has before them. If that is only a part, all of it is read
// again with reread, which is nil where that would repeat a write.
func (w *Workbench) SaveResult(ctx context.Context, path string, shown *providers.Result, reread func(context.Context) (*providers.Result, error)) (rows int64, err error) {
	cut := slices.ContainsFunc(shown.Rows, func(row []providers.Cell) bool { return slices.ContainsFunc(row, providers.Cell.Partial) })
	if shown.Next != nil || cut {
		if reread == nil {
			return 0, providers.Errorf(providers.CodeUnsupported, "Only a part of this result is here, and reading it again would repeat a write. Load all of it first.")
		}
		if shown, err = reread(ctx); err != nil {
			return 0, err
		}
	}
	err = w.SaveFile(path, func(out io.Writer) (err error) {
		if strings.EqualFold(filepath.Ext(path), ".json") {
			rows, err = explorer.WriteJSON(ctx, out, shown)
			return err
		}
		// Without the mark, Excel takes the file for a legacy encoding.
		if _, err = io.WriteString(out, "\ufeff"); err == nil {
			rows, err = explorer.WriteCSV(ctx, out, shown)
		}
		return err
	})
	return rows, err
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
