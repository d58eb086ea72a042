package workbench

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
)

// Question is what the user is asked before a write, or before a file is replaced. It
// has all of its words, so that the window and the command line say the same.
type Question struct {
	// Title is "Run this?", and Verb is what going ahead is called: "Run".
	Title, Verb string
	// Where names the connection and database. It is "" for a file.
	Where      string
	Production bool
	// What is the statement, with its secrets hidden, or the action in words.
	What string
	// Reasons are sentences on why it asks.
	Reasons []string
	// Findings are those that the reasons do not tell already.
	Findings []providers.Finding
	// Affected is a sentence on how many keys or rows would change, or "".
	Affected string
	// Keys describes some of them.
	Keys []ChangedKey
	// Undo is a sentence on whether the write can be taken back, and Undoable its gist.
	Undo     string
	Undoable bool
	// Name, unless it is "", must be typed to go ahead. NamePrompt asks for it.
	Name, NamePrompt string
	// Connection is the connection's own name.
	Connection string
}

// ChangedKey is a key that would change, fit to show.
type ChangedKey struct {
	Name, Facts string
	// Before and After are "" where the write does not replace or remove a text.
	Before, After string
}

// Answer is the user's reply to a [Question].
type Answer struct {
	Yes bool
	// Name is what they typed, where the question needs a name.
	Name string
}

// Asker puts a question to the user and waits. If there is nobody to ask, it
// fails with [CodeUnconfirmed].
type Asker func(ctx context.Context, question *Question) (Answer, error)

// put asks, and fails unless the user agrees.
func (q *Question) put(ctx context.Context, ask Asker) error {
	answer, err := ask(ctx, q)
	switch {
	case err != nil:
		return err
	case !answer.Yes:
		return providers.Errorf(CodeDeclined, "Cancelled. Nothing was changed.")
	case q.Name != "" && answer.Name != q.Name:
		return providers.Errorf(CodeDeclined, "That is not the production connection's name, which is %s. Nothing was changed.", texts.Name(q.Name))
	}
	return nil
}

// word puts an action into words. impact is nil for a read, or where no preview could be made.
func (c *Connection) word(a *action, marks Marks, reasons []string, impact *providers.Impact) *Question {
	verb := cmp.Or(a.verb, "Run")
	q := &Question{
		Title: verb + " this?", Verb: verb, Connection: c.Target.Name, Where: where(c.Target.Name, a.status),
		Production: marks.Production, What: a.what, Reasons: reasons,
	}
	if marks.Production {
		q.Title = verb + " this on production?"
	}
	if marks.Production && a.wipes {
		q.Name = marks.name
		q.NamePrompt = "This can wipe a production database. To go ahead, type the connection's name: " + marks.name
	}
	if a.checked != nil {
		findings, told := c.Dialect().Check(*a.checked, withPreviewed(c.Inventory(), impact)), strings.Join(reasons, " ")
		q.Findings = slices.DeleteFunc(findings, func(f providers.Finding) bool { return strings.Contains(told, f.Message) })
	}
	if impact != nil {
		q.Reasons = append(q.Reasons, impact.Remarks...)
		q.Affected, q.Keys = affected(impact, c.Engine.Labels, a.fate), changedKeys(impact.Changes)
	}
	q.Undo, q.Undoable = a.promise.sentence, a.promise.undoable
	return q
}

func where(connection string, status providers.Status) string {
	where := "On " + texts.Name(connection)
	// A connection that was saved without a name has its address and engine for one.
	if connection != status.Address && !strings.HasPrefix(connection, status.Address+" (") {
		where += " (" + texts.Escape(status.Address) + ")"
	}
	if status.Database != "" {
		where += ", database " + texts.Name(status.Database)
	}
	return where
}

func affected(impact *providers.Impact, labels providers.Labels, fate string) string {
	sentence := explorer.Count(impact.Affected, "existing "+labels.Item, "existing "+labels.Items)
	if impact.Bytes > 0 && impact.Affected > 1 {
		sentence += ", of about " + explorer.Size(impact.Bytes) + ","
	}
	sentence += " " + cmp.Or(fate, "would change")
	switch {
	case impact.Affected == providers.Unknown:
		return ""
	case impact.Affected == 0:
		return "No existing " + labels.Item + " changes."
	case len(impact.Changes) == 0:
		return sentence + "."
	case impact.Affected > int64(len(impact.Changes)):
		return sentence + ", among them:"
	}
	return sentence + ":"
}

func changedKeys(changes []providers.Change) []ChangedKey {
	keys := make([]ChangedKey, len(changes))
	for i, change := range changes {
		keys[i] = ChangedKey{Name: explorer.Label(change.Name), Facts: explorer.DescribeKey(change.KeyInfo)}
		keys[i].Before, keys[i].After = explorer.Contrast(change.Before, change.After)
	}
	return keys
}
