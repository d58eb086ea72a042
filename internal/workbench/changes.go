package workbench

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"keyplan/explorer"
	"keyplan/internal/journal"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Change is one thing that a person confirmed or ran, as the journal has it.
type Change = journal.Change

// Title is what a change was, on one line.
func Title(change Change) string {
	first, rest, more := strings.Cut(string(change.What), "\n")
	if more && strings.Contains(rest, "\n") {
		return texts.Shorten(first, 200) + " and further commands"
	}
	return texts.Shorten(strings.ReplaceAll(string(change.What), "\n", ", then "), 200)
}

// State says in a word or two what has become of a change, or is "".
func State(change Change) string {
	switch {
	case change.Undone:
		return "undone"
	case change.Interrupted:
		return "interrupted"
	}
	return ""
}

// Changes lists the changes of every connection, newest first. Files that cannot be
// used become notices. It may wait for the keyring to be unlocked.
func (w *Workbench) Changes(ctx context.Context) ([]Change, error) {
	changes, problems := w.Journal.List(ctx)
	for _, problem := range problems {
		w.notify(problem)
	}
	return changes, ctx.Err()
}

// Changes lists the changes that were made on this server and database.
func (c *Connection) Changes(ctx context.Context) ([]Change, error) {
	changes, err := c.workbench.Changes(ctx)
	return slices.DeleteFunc(changes, func(change Change) bool { return !c.Made(change) }), err
}

// Made reports whether a change was made where this connection leads.
func (c *Connection) Made(change Change) bool {
	place := string(change.Location)
	samePlace := canonicalAddress(place) == canonicalAddress(string(c.place())) || overlap(change.Identity, c.identity())
	if c.Target.Config.Path != "" {
		samePlace = sameFile(place, c.Target.Config.Path)
	}
	return samePlace && change.Engine == c.Engine.ID && change.Database == c.Status(Shared).Database
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(id string) bool { return slices.Contains(b, id) })
}

// LatestChange returns the change that this connection has just made, if that can be undone. It does no I/O.
func (c *Connection) LatestChange() (Change, bool) {
	if latest := c.latest.Load(); latest != nil {
		return *latest, true
	}
	return Change{}, false
}

// openChange opens a change that was made here. id is as in [UndoRequest].
func (c *Connection) openChange(ctx context.Context, id string) (*journal.Reader, error) {
	if !c.Can.Bulk {
		return nil, c.Lacks("Undo")
	}
	if id == "" {
		changes, err := c.Changes(ctx)
		at := slices.IndexFunc(changes, func(change Change) bool { return !change.Undone && change.Undoes == "" })
		if err != nil || at < 0 {
			return nil, cmp.Or(err, providers.Errorf(providers.CodeNotFound, "There is no change to undo on this connection."))
		}
		id = changes[at].ID
	}
	reader, err := c.workbench.Journal.Open(ctx, strings.ToLower(strings.TrimSpace(id)))
	switch {
	case providers.CodeOf(err) == providers.CodeNotFound:
		return nil, providers.Errorf(providers.CodeNotFound, "%w %s", err, c.recentChanges(ctx))
	case err != nil:
		return nil, err
	case !c.Made(reader.Change):
		reader.Close()
		where := texts.Escape(string(reader.Location))
		if reader.Database != "" {
			where += ", database " + texts.Name(reader.Database)
		}
		return nil, providers.Errorf(providers.CodeInvalid, "That change was made on %s, and can be undone only there.", where)
	}
	return reader, nil
}

func (c *Connection) recentChanges(ctx context.Context) string {
	const listed = 5
	changes, _ := c.Changes(ctx)
	if len(changes) == 0 {
		return "It has none of this connection."
	}
	lines := []string{"The latest here are:"}
	for _, change := range changes[:min(len(changes), listed)] {
		lines = append(lines, fmt.Sprintf("  %s  %s  %s", change.ID, change.Time.Format(time.DateTime),
			texts.Escape(Title(change))))
	}
	return strings.Join(lines, "\n")
}

// ChangeDocument returns the keys of a change, each before and after it, not yet loaded.
func (c *Connection) ChangeDocument(change Change) *Document {
	read := func(ctx context.Context, maxCellBytes int) (*providers.Result, error) {
		reader, err := c.workbench.Journal.Open(ctx, change.ID)
		if err != nil {
			return nil, err
		}
		next, stop := iter.Pull2(reader.Entries())
		pages := changePages{next: next, maxCellBytes: maxCellBytes, total: change.Keys, release: func() {
			stop()
			reader.Close()
		}}
		return pages.page(ctx)
	}
	return &Document{conn: c, Title: Title(change), read: read, titled: true}
}

type changePages struct {
	next         func() (*journal.Entry, error, bool)
	release      func()
	maxCellBytes int
	total        int64
}

func (p changePages) page(context.Context) (*providers.Result, error) {
	const shownBytes, pageBytes = 64 << 10, 8 << 20
	page := &providers.Result{Columns: []string{"key", "before", "after"}, Release: p.release}
	for bytes := 0; len(page.Rows) < providers.PageRows && bytes < pageBytes; {
		entry, err, more := p.next()
		if !more || err != nil {
			p.release()
			return page, err
		}
		start, cut := entry.Head(shownBytes)
		before, after := valueCell(&start, cut || entry.Rest != nil),
			providers.Cell{Kind: providers.KindError, Text: "not known"}
		if entry.After != nil {
			after = valueCell(entry.After, entry.AfterCut)
			if entry.Type != "" && entry.After.Type != "" && entry.ExpiresAt != entry.After.ExpiresAt {
				before, after = withExpiry(before, entry.ExpiresAt), withExpiry(after, entry.After.ExpiresAt)
			}
		}
		page.Rows = append(page.Rows, []providers.Cell{providers.Text(entry.Name), before, after})
		bytes += len(before.Text) + len(after.Text)
	}
	page.Next, page.Total = p.page, p.total
	return page, nil
}

func withExpiry(cell providers.Cell, at int64) providers.Cell {
	if at == 0 {
		return providers.Text("(no expiry) " + cell.Text)
	}
	return providers.Text("(expires " + time.UnixMilli(at).Format(time.DateTime) + ") " + cell.Text)
}

// valueCell shows what a key holds: a string as it is, a collection as JSON, and no key as
// null. cut says that the record is only the start.
func valueCell(record *providers.Record, cut bool) providers.Cell {
	cell := providers.Text(record.Value)
	switch record.Type {
	case "":
		return providers.Null
	case inventory.TypeHash, inventory.TypeZSet, inventory.TypeSet, inventory.TypeList, inventory.TypeStream:
		cell = providers.Cell{Kind: providers.KindJSON, Text: string(appendItems(nil, record))}
	}
	if cut {
		return providers.Text(cell.Text + "…")
	}
	return cell
}

// appendItems sorts what has no order of its own, so that two images can be compared.
func appendItems(out []byte, record *providers.Record) []byte {
	items := slices.Clone(record.Items)
	if record.Type == inventory.TypeHash || record.Type == inventory.TypeSet {
		slices.SortFunc(items, func(a, b providers.Item) int {
			return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
		})
	}
	named, brackets := record.Type != inventory.TypeList && record.Type != inventory.TypeSet, "[]"
	if named {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		if named {
			out = append(texts.AppendJSON(out, texts.Escape(item.Name)), ':')
		}
		if record.Type == inventory.TypeStream {
			out = explorer.AppendColumns(out, item.Fields)
		} else {
			out = texts.AppendJSON(out, item.Value)
		}
	}
	return append(out, brackets[1])
}
