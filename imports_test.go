package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"keyplan/providers/providertest"
)

// mayImport says what each part may import of the others. Every part may import
// its own packages, and those in seam.
var mayImport = map[string][]string{
	"ui":                   {"assets", "explorer", "plan", "internal/workbench", "internal/settings", "internal/history", "internal/desktop", "fyne.io"},
	"internal/cli":         {"explorer", "plan", "internal/workbench", "internal/settings", "internal/history", "internal/await"},
	"internal/workbench":   {"explorer", "plan", "internal/settings", "internal/history", "internal/export", "internal/files", "internal/journal", "internal/connfile"},
	"internal/journal":     {"internal/export", "internal/files", "internal/await"},
	"internal/settings":    {"internal/files", "internal/await"},
	"internal/connfile":    {"internal/settings"},
	"internal/history":     {"internal/files"},
	"internal/desktop":     {"internal/files"},
	"providers/relational": {"providers/profiling", "internal/files"},
	"providers/libredb":    {"internal/files"},
	"providers/rdb":        {"providers/keyquery", "internal/files"},
	"providers/redis":      {"providers/tunnel", "providers/rdb"},
	"providers/mongodb":    {"providers/profiling", "providers/tunnel"},
	"providers/sqlite":     {"providers/relational"},
	"providers/postgres":   {"providers/relational", "providers/tunnel"},
	"providers/duckdb":     {"providers/relational"},
}

var seam = []string{"providers", "providers/inventory", "providers/tokenizer", "providers/tables", "providers/panels", "providers/keyquery", "providers/decode", "internal/texts"}

// uiLayers orders the window's packages. Each may import only those of earlier layers,
// so no pane imports another, or the shell.
var uiLayers = [][]string{
	{"ui/guard"}, {"ui/kit", "ui/jobs"}, {"ui/viewer"}, {"ui/pane"}, {"ui/grid", "ui/editor"},
	{"ui/sidebar", "ui/results", "ui/edit", "ui/planview", "ui/console", "ui/monitor", "ui/history", "ui/dialogs", "ui/compare", "ui/streams"},
	{"ui"},
}

// crossesWindowWall reports whether a package of the window may not import another package.
func crossesWindowWall(from, imported string) bool {
	layerOf := func(path string) int {
		return slices.IndexFunc(uiLayers, func(layer []string) bool { return slices.Contains(layer, path) })
	}
	to := strings.TrimPrefix(imported, "keyplan/")
	switch {
	case partOf(to) == "ui":
		return layerOf(to) < 0 || layerOf(to) >= layerOf(from)
	case to == "fyne.io/fyne/v2/widget":
		return from != "ui/kit" && !strings.Contains(from, "testdata") // only kit contains their panics
	}
	return layerOf(from) <= layerOf("ui/kit") && to != imported && to != "assets" && to != "explorer/view" &&
		to != "internal/texts"
}

// partOf names the part that a package belongs to. Each engine is a part of its own.
func partOf(path string) string {
	names := strings.Split(strings.TrimPrefix(path, "keyplan/"), "/")
	if len(names) > 1 && (names[0] == "internal" || names[0] == "providers") {
		return names[0] + "/" + names[1]
	}
	return names[0]
}

func TestImportsPointOneWay(t *testing.T) {
	checked := 0
	providertest.Must(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		dir := filepath.ToSlash(filepath.Dir(path))
		// The top folder wires everything, and packages named ...test serve tests.
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || dir == "." || strings.HasSuffix(dir, "test") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		checked++
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			from, to := partOf(dir), partOf(imported)
			if from == "ui" && crossesWindowWall(dir, imported) {
				t.Errorf("%s imports %s", path, imported)
			}
			if (strings.HasPrefix(imported, "keyplan/") || to == "fyne.io") && to != from && !slices.Contains(seam, to) && !slices.Contains(mayImport[from], to) {
				t.Errorf("%s imports %s", path, imported)
			}
		}
		return nil
	}))
	if checked == 0 {
		t.Error("no file was checked")
	}
}
