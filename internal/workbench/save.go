package workbench

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/files"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// SaveFile writes a file for the user, whole or not at all. It never replaces a database.
func (w *Workbench) SaveFile(path string, write func(io.Writer) error) error {
	if engine, err := w.engineOfFile(path); err == nil {
		return providers.Errorf(providers.CodeInvalid, "%s is the name of a %s database, which is never saved over. Choose another name.", texts.Name(path), engine.Title)
	}
	if err := files.Replace(path, write); err != nil {
		return providers.Errorf(providers.CodeOf(err), "%s %s was not written.", Message(err), texts.Name(path))
	}
	return nil
}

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

// maxLoadedValue leaves room for every byte to be spelled as an escape.
const maxLoadedValue = providers.MaxBufferBytes/4 - 1<<20

// LoadValue stores a file's bytes as the value of a key that exists, through the gate.
func (c *Connection) LoadValue(ctx context.Context, key inventory.Key, path string, ask Asker) error {
	file, size, err := c.workbench.openInput(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if size > maxLoadedValue {
		return providers.Errorf(providers.CodeTooLarge, "The file is over the limit of %s for one value. Use Import.", explorer.Size(maxLoadedValue))
	}
	value, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	statement, err := explorer.Statement(c.Provider.Dialect(), providers.Intent{Op: providers.OpSet, Key: key.Name, Type: key.Type, Values: []string{string(value)}})
	if err == nil {
		_, err = c.RunStatement(ctx, statement, RunRequest{Ask: ask})
	}
	return err
}

// SaveResult saves a result as JSON if the file's name ends so, and else as CSV.
// grid is what the user has before them. If that is only a part, all of it is read
// again with reread, which is nil where that would repeat a write.
func (w *Workbench) SaveResult(ctx context.Context, path string, grid *explorer.Grid, reread func(context.Context) (*providers.Result, error)) (rows int64, err error) {
	shown := grid.Source
	cut := slices.ContainsFunc(shown.Rows, func(row []providers.Cell) bool { return slices.ContainsFunc(row, providers.Cell.Partial) })
	if shown.Next != nil || cut {
		if reread == nil {
			return 0, providers.Errorf(providers.CodeUnsupported, "Only a part of this result is here, and reading it again would repeat a write. Load all of it first.")
		}
		if shown, err = reread(ctx); err != nil {
			return 0, err
		}
		defer shown.Close()
	}
	err = w.SaveFile(path, func(out io.Writer) (err error) {
		if strings.EqualFold(filepath.Ext(path), ".json") {
			rows, err = explorer.WriteJSON(ctx, out, shown)
			return err
		}
		// Without the mark, Excel takes the file for a legacy encoding.
		if _, err = io.WriteString(out, "\ufeff"); err == nil {
			rows, err = explorer.WriteCSV(ctx, out, grid.Flatten(shown))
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
