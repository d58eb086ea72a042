package relational

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"keyplan/internal/files"
	"keyplan/internal/texts"
	"keyplan/providers"
)

// Labels returns the labels of a SQL engine.
func Labels(title, example string) providers.Labels {
	return providers.Labels{
		Entity: "Table", Entities: "Tables", Item: "row", Items: "rows", Browse: "Show Rows", Example: example,
		StatementLanguage: "A statement is one SQL statement in the dialect of " + title + ", with no second statement and no shell command. " +
			"Text goes in single quotes. A name goes in double quotes if it has a capital letter, a space or a sign in it, or is a keyword.",
	}
}

// ResolveFile returns the absolute path, with no links in it, of a file that exists.
func ResolveFile(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(resolved)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", providers.Errorf(providers.CodeNotFound, "There is no file %s. Check the path.", texts.Name(path))
	case err != nil:
		return "", providers.Errorf(providers.CodeFailed, "The file cannot be opened: %w.", err)
	case !files.IsFile(info):
		return "", providers.Errorf(providers.CodeNotADatabase, "%s is not a file. Choose a database file.", texts.Name(path))
	}
	return filepath.Abs(resolved)
}

// Float returns the cell of a floating-point number of 32 or 64 bits, in the
// shortest spelling that reads back as the same number and not as an integer.
func Float(value float64, bits int) providers.Cell {
	format := byte('f')
	if size := max(value, -value); size != 0 && (size < 1e-5 || size >= 1e16) {
		format = 'g'
	}
	text := strings.TrimPrefix(strconv.FormatFloat(value, format, -1, bits), "+")
	if !strings.ContainsAny(text, ".eIN") {
		text += ".0"
	}
	return providers.Cell{Kind: providers.KindNumber, Text: text}
}
