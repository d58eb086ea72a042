package workbench

import (
	"context"
	"slices"
	"strings"
	"time"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/keyquery"
)

// queryWrite carries a key query's UPDATE or DELETE from the gate into the journal.
type queryWrite struct {
	conn     *Connection
	query    *keyquery.Query
	request  RunRequest
	database string
	// listed, unless it is nil, takes the place of the keys that the query would match.
	listed []string

	// The rest is set by preview. names are the keys that would change.
	change *keyquery.Change
	names  *nameList
	unfit  int64
}

// fateOf is as in [action].
func fateOf(query *keyquery.Query) string {
	switch {
	case query.Verb() != "DELETE":
		return ""
	case query.OfKeys():
		return wouldBeDeleted
	}
	return "would lose elements"
}

// preview fixes the keys, and tells what would come of them.
func (w *queryWrite) preview(ctx context.Context) (impact *providers.Impact, err error) {
	c, matched := w.conn, &nameList{}
	options := c.optionsOf(w.request)
	options.Known, w.database = nil, options.Database
	if w.change, err = w.query.Change(ctx, c.able.streamer, options); err != nil {
		return nil, err
	}
	for _, name := range w.listed {
		matched.add(name)
	}
	if w.listed == nil {
		if err := w.change.Match(ctx, matched.add); err != nil {
			return nil, err
		}
	}
	w.names = matched
	writes := matched.deletes(nil)
	if !w.change.DeletesKeys() {
		writes = w.differing(ctx, matched)
	}
	if impact, err = c.able.bulk.Check(ctx, w.database, writes); err != nil || w.names.count == 0 {
		return &providers.Impact{}, err
	}
	impact.Loses, impact.Affected = true, w.names.count
	impact.Remarks = w.remarks()
	if n := w.change.Elements; n > 0 {
		impact.Remarks = append(impact.Remarks, explorer.Count(n, "element matches.", "elements match."))
	}
	return impact, w.describe(ctx, impact)
}

// differing returns the writes to the matched keys as they are now, and narrows the change to those.
func (w *queryWrite) differing(ctx context.Context, matched *nameList) providers.Writes {
	return func(yield func(*providers.Write, error) bool) {
		w.names, w.unfit = &nameList{}, 0
		more := true
		err := w.rewrite(ctx, matched, func(done keyquery.Rewritten) error {
			w.unfit += done.Unfit
			for i := 0; i < len(done.Writes) && more; i++ {
				w.names.add(done.Writes[i].Name)
				more = yield(done.Writes[i], nil)
			}
			if !more {
				return context.Canceled
			}
			return nil
		})
		if err != nil && more {
			yield(nil, err)
		}
	}
}

// remarks are sentences on what the query passes over.
func (w *queryWrite) remarks() []string {
	remarks := slices.Clone(w.change.Notes)
	if w.unfit > 0 {
		remarks = append(remarks, explorer.Count(w.unfit, "matching key is", "matching keys are")+
			" left alone, having no place for that field, or a serialised object there.")
	}
	return remarks
}

// describe adds the size of the change, and some of its keys with what made them match.
func (w *queryWrite) describe(ctx context.Context, impact *providers.Impact) error {
	bulk, sample := w.conn.able.bulk, slices.Sorted(slices.Values(w.names.sample))
	bytes, infos, err := bulk.Measure(ctx, providers.Selection{Database: w.database, Keys: sample})
	impact.Bytes = bytes * w.names.count / int64(len(sample))
	shown, first := map[string]keyquery.Match{}, providers.Selection{Database: w.database}
	for name := range w.names.all() {
		at := slices.IndexFunc(w.change.Shown, func(match keyquery.Match) bool { return match.Key == name })
		if at < 0 {
			break // the names are in about the order in which they matched
		}
		shown[name], first.Keys = w.change.Shown[at], append(first.Keys, name)
	}
	if err == nil && first.Keys != nil {
		slices.Sort(first.Keys)
		_, infos, err = bulk.Measure(ctx, first)
	}
	if previewRefused(err) {
		impact.NoUndo, err = "The keys cannot be read, so this cannot be undone. "+Message(err), nil
	}
	for _, info := range infos {
		change, match := providers.Change{KeyInfo: info}, shown[info.Name]
		if match.Because != "" {
			change.Before = new(providers.Text(match.Because).Cut(providers.MaxPreviewBytes))
		}
		if match.Becomes != "" {
			change.After = new(providers.Text(match.Becomes).Cut(providers.MaxPreviewBytes))
		}
		impact.Changes = append(impact.Changes, change)
	}
	return err
}

// Bounds of the keys that are checked together.
const (
	rewriteKeys  = 4000
	rewriteBytes = 16 << 20
)

// rewrite reads keys whole, some at a time, and gives use what the query makes of them now.
func (w *queryWrite) rewrite(ctx context.Context, names *nameList, use func(keyquery.Rewritten) error) error {
	rewriter, err := w.change.Rewriter(ctx)
	if err != nil {
		return err
	}
	defer rewriter.Close()
	rewriter.Whole = w.request.Backup != ""
	var (
		batch []string
		done  int64
	)
	size := providers.MaxChanges
	for name := range names.all() {
		batch, done = append(batch, name), done+1
		if len(batch) < size && done < names.count {
			continue
		}
		records, bytes, err := w.export(ctx, batch)
		if err != nil {
			return err
		}
		rewritten, err := rewriter.Rewrite(records)
		if err != nil {
			return err
		}
		rewritten.Left += int64(len(batch) - len(records))
		if err := use(rewritten); err != nil {
			return err
		}
		w.request.Progress.Report(done, names.count)
		batch, size = nil, max(1, min(rewriteKeys, 10*size, len(batch)*rewriteBytes/(bytes+1)))
	}
	return nil
}

// export returns each key as one record.
func (w *queryWrite) export(ctx context.Context, names []string) (records []providers.Record, bytes int, err error) {
	const itemBytes, maxBytes = 64, 1 << 30
	selection := providers.Selection{Database: w.database, Keys: names}
	err = w.conn.able.bulk.Export(ctx, selection, func(part *providers.Record) error {
		if !part.Continues {
			records = append(records, providers.Record{Key: part.Key, ExpiresAt: part.ExpiresAt, Value: part.Value})
		}
		whole := &records[len(records)-1]
		whole.Stream, bytes = part.Stream, bytes+len(part.Value)
		for _, item := range part.Items {
			item.Fields = slices.Clone(item.Fields)
			whole.Items, bytes = append(whole.Items, item), bytes+itemBytes*(1+len(item.Fields))+len(item.Name)+len(item.Value)
		}
		if bytes > maxBytes {
			return providers.Errorf(providers.CodeTooLarge, "Checking %s again would hold over 1 GiB. Leave that key out, and change it with a command.", explorer.Label(part.Name))
		}
		return nil
	})
	return records, bytes, err
}

// maxRounds is how often a key is checked and tried, if others write it in between.
const maxRounds = 5

// apply writes the keys that the gate has shown and that still match.
func (w *queryWrite) apply(ctx context.Context, ch *change) (result BulkResult, elements int64, err error) {
	if w.change.ByNameAlone() {
		err = ch.apply(ctx, w.database, w.names.deletes(w.request.Progress), &result)
	}
	pending := w.names
	for round := 0; !w.change.ByNameAlone() && round < maxRounds && pending.count > 0 && err == nil; round++ {
		names := pending
		pending = &nameList{}
		err = w.rewrite(ctx, names, func(done keyquery.Rewritten) error {
			result.Conflicts, result.Same = result.Conflicts+done.Left+done.Unfit, result.Same+done.Same
			written, err := w.write(ctx, ch, done.Writes, &result)
			for i, write := range done.Writes {
				if written[write.Name] {
					elements += done.Elements[i]
				} else {
					pending.add(write.Name)
				}
			}
			return err
		})
	}
	if err == nil && !w.change.ByNameAlone() {
		result.Conflicts += pending.count
	}
	counts := ch.recorder.Counts()
	result.Done, result.Unsure, result.Notes = counts.Changed, counts.Unsure, slices.Compact(result.Notes)
	if err == nil && w.listed == nil {
		result.Arrived = w.change.Arrived(ctx)
	}
	return result, elements, err
}

// write carries out writes, and returns the keys that were still as expected.
func (w *queryWrite) write(
	ctx context.Context, ch *change, writes []*providers.Write, result *BulkResult,
) (written map[string]bool, err error) {
	if len(writes) == 0 {
		return nil, nil
	}
	watcher := &watchedJournal{Journal: ch.recorder, written: map[string]bool{}}
	options := providers.ApplyOptions{Database: w.database, Journal: watcher, Warned: ch.warned}
	notes, err := w.conn.able.bulk.Apply(ctx, func(yield func(*providers.Write, error) bool) {
		for i := 0; i < len(writes) && yield(writes[i], nil); i++ {
		}
	}, options)
	result.Notes = append(result.Notes, notes...)
	return watcher.written, err
}

// run is apply for a statement, whose result says what was done.
func (w *queryWrite) run(ctx context.Context, ch *change, confirmed bool) (*providers.Result, error) {
	if !confirmed {
		return &providers.Result{Notes: append([]string{"No key would change, so nothing was written."}, w.remarks()...)}, nil
	}
	result, elements, err := w.apply(ctx, ch)
	verb := "Updated"
	if w.change.DeletesKeys() {
		verb = "Deleted"
	} else if w.query.Verb() == "DELETE" {
		verb = "Removed " + explorer.Count(elements, "element", "elements") + " from"
		if result.Arrived > 0 {
			arrived := explorer.Count(result.Arrived, "element", "elements")
			result.Notes = append(result.Notes, "Left "+arrived+" that arrived after the preview.")
		}
		result.Arrived = 0
	}
	if err != nil {
		return nil, partly(err, verb, result)
	}
	return &providers.Result{Notes: append([]string{Summary(verb, result)}, w.remarks()...)}, nil
}

// Expire gives the selected keys an expiry as one change, or with 0 takes theirs away.
func (c *Connection) Expire(
	ctx context.Context, selection providers.Selection, ttl time.Duration, request BulkRequest,
) (result BulkResult, err error) {
	if !c.Can.Queries || !c.Can.Bulk || !c.able.streamer.KeyParts().Has(providers.PartTTL) {
		return result, c.Lacks("An expiry")
	}
	table := explorer.KeyTable{Source: keyquery.Source{Pattern: selection.Glob()}}
	statement := providers.ParseBounded(c.Dialect(), table.ExpireQuery(ttl))[0]
	w := &queryWrite{conn: c, query: keyquery.Of(statement), request: RunRequest{Progress: request.Progress}}
	if selection.Keys != nil {
		w.listed = append([]string{}, slices.Compact(slices.Sorted(slices.Values(selection.Keys)))...)
	}
	a := &action{
		verb: "Change", what: "Remove the expiry of " + Describe(selection), why: []string{"This replaces the expiry that each key has."},
		status: c.Status(Shared), risk: providers.Always, onlyRemoves: true, preview: w.checkedPreview,
	}
	if ttl > 0 {
		a.what = "Make " + Describe(selection) + " expire in " + explorer.TimeLeft(ttl.Milliseconds())
	}
	confirmed, err := c.pass(ctx, a, request.Ask)
	if err != nil {
		return result, err
	} else if !confirmed {
		return BulkResult{Notes: []string{"No key would change."}}, nil
	}
	ch, err := c.begin(ctx, a, "", selection)
	if err != nil {
		return result, err
	}
	result, _, err = w.apply(ctx, ch)
	err = ch.finishBulk(ctx, "Updated", &result, err)
	return result, err
}

func (w *queryWrite) checkedPreview(ctx context.Context) (*providers.Impact, error) {
	switch {
	case !w.conn.Can.Bulk:
		return nil, w.conn.Lacks(strings.ToUpper(w.query.Verb()))
	case w.conn.Status(w.request.Lane).InTransaction:
		return nil, providers.Errorf(providers.CodeInvalid, "A key query cannot be part of a transaction. End that first. Nothing was changed.")
	}
	impact, err := w.preview(ctx)
	return impact, unrefused(err)
}
