package workbench

import (
	"context"
	"io"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Compose returns the parsed statement for an intent.
func (c *Connection) Compose(intent providers.Intent) (providers.Statement, error) {
	return explorer.Statement(c.Dialect(), intent)
}

// Write carries out an intent through the gate, and returns a sentence on what it did.
func (c *Connection) Write(ctx context.Context, intent providers.Intent, ask Asker) (string, error) {
	statement, err := c.Compose(intent)
	if err != nil {
		return "", err
	}
	return c.write(ctx, statement, RunRequest{Ask: ask})
}

// Edit is [Connection.Write] for a change made in the value viewer.
func (c *Connection) Edit(ctx context.Context, edit providers.Edit, ask Asker) (string, error) {
	if c.able.editor == nil {
		return "", c.Lacks("Editing in place")
	}
	statement, err := c.able.editor.Edit(edit)
	if err != nil {
		return "", err
	}
	return c.write(ctx, statement, RunRequest{Ask: ask, edit: &edit})
}

func (c *Connection) write(ctx context.Context, statement providers.Statement, request RunRequest) (string, error) {
	outcome, err := c.RunStatement(ctx, statement, request)
	outcome.Close()
	return "Ran " + strings.ReplaceAll(texts.Shorten(statement.Redacted, 200), "\n", ", then "), err
}

// EditedCell returns the cell that an edit of a row replaces.
func EditedCell(row []providers.Cell) providers.Cell { return row[min(1, len(row)-1)] }

// showWhole gives the gate both values of an edit where it has only their starts,
// so that it shows the place where they differ.
func showWhole(impact *providers.Impact, edit providers.Edit) {
	if edit.Kind != providers.EditReplace || len(impact.Changes) != 1 {
		return
	}
	change, seen := &impact.Changes[0], EditedCell(edit.Row)
	if change.Before == nil || change.After == nil {
		return
	}
	if change.Before.Size == int64(len(seen.Text)) && strings.HasPrefix(seen.Text, change.Before.Text) {
		change.Before, change.After = &seen, new(providers.Text(edit.Value))
	}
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
	_, err = c.Write(ctx, providers.Intent{Op: providers.OpSet, Key: key.Name, Type: key.Type,
		Values: []string{string(value)}}, ask)
	return err
}
