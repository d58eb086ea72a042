package workbench

import (
	"context"
	"slices"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
)

const wouldBeDeleted = "would be deleted"

// Describe puts a selection into words: "every key that starts with user:".
func Describe(selection providers.Selection) string {
	switch {
	case len(selection.Keys) == 1:
		return "the key " + texts.ShortName(selection.Keys[0])
	case selection.Keys != nil:
		return explorer.Keys(int64(len(selection.Keys)))
	case selection.Everything():
		return "every key"
	case selection.Pattern != "":
		return "every key that matches " + texts.Name(selection.Pattern)
	}
	return "every key that starts with " + texts.Name(selection.Prefix)
}

// Delete deletes the selected keys that the gate shows, and no others.
func (c *Connection) Delete(
	ctx context.Context, selection providers.Selection, request BulkRequest,
) (result BulkResult, err error) {
	switch {
	case !c.Can.Bulk:
		return result, c.Lacks("Deleting many keys")
	case selection.Everything():
		return result, providers.Errorf(providers.CodeInvalid, "An empty prefix would delete every key, so it is refused. Give the start of the keys, such as \"session:\".")
	case request.Backup != "":
		if err := c.checkBackup(request.Backup); err != nil {
			return result, err
		}
	}
	a := &action{
		verb: "Delete", what: "Delete " + Describe(selection), why: []string{"This removes keys."}, fate: wouldBeDeleted,
		status: c.Status(Shared), risk: providers.IfPresent, onlyRemoves: true,
	}
	if selection.Keys == nil && selection.Pattern == "" {
		a.why[0] += " The prefix is literal text, not a pattern."
	}
	var names *nameList
	a.preview = func(ctx context.Context) (impact *providers.Impact, err error) {
		names, impact, err = c.previewDelete(ctx, selection, request.Progress)
		return impact, unrefused(err)
	}
	confirmed, err := c.pass(ctx, a, request.Ask)
	if err != nil {
		return result, err
	} else if !confirmed {
		return BulkResult{Notes: []string{nothingSelected(selection)}}, nil
	}
	ch, err := c.begin(ctx, a, request.Backup, selection)
	if err != nil {
		return result, err
	}
	err = ch.apply(ctx, a.status.Database, names.deletes(request.Progress), &result)
	if err == nil && selection.Keys == nil {
		result.Arrived = c.count(ctx, selection)
	}
	err = ch.finishBulk(ctx, "Deleted", &result, err)
	return result, err
}

// unrefused turns a refused preview into a failure. The gate would ask and go on, but
// keys that were not listed or checked must not be written.
func unrefused(err error) error {
	if previewRefused(err) {
		return providers.Errorf(providers.CodeFailed, "%s", Message(err))
	}
	return err
}

func nothingSelected(selection providers.Selection) string {
	switch {
	case selection.Keys != nil:
		return "None of these keys exists."
	case selection.Pattern != "":
		return "No key matches " + texts.Name(selection.Pattern) + "."
	}
	sentence := "No key starts with " + texts.Name(selection.Prefix) + "."
	if stem, starred := strings.CutSuffix(selection.Prefix, "*"); starred && stem != "" {
		sentence += " A prefix is literal text: did you mean " + texts.Name(stem) + " without the star?"
	}
	return sentence
}

// count counts the selected keys, as far as they can be read.
func (c *Connection) count(ctx context.Context, selection providers.Selection) (keys int64) {
	_ = c.able.bulk.Names(ctx, selection, func(string) error {
		keys++
		return nil
	})
	return keys
}

// previewDelete fixes the selected keys, and tells what deleting them would lose.
func (c *Connection) previewDelete(
	ctx context.Context, selection providers.Selection, progress providers.Progress,
) (*nameList, *providers.Impact, error) {
	names, bulk := &nameList{}, c.able.bulk
	err := bulk.Names(ctx, selection, func(name string) error {
		names.add(name)
		progress.Report(names.count, providers.Unknown)
		return nil
	})
	if err != nil || names.count == 0 {
		return names, &providers.Impact{}, err
	}
	impact, err := bulk.Check(ctx, selection.Database, names.deletes(nil))
	if err != nil {
		return nil, nil, err
	}
	slices.Sort(names.sample)
	bytes, shown, err := bulk.Measure(ctx, providers.Selection{Database: selection.Database, Keys: names.sample})
	if previewRefused(err) {
		impact.NoUndo, err = "The keys cannot be read, so this cannot be undone. "+Message(err), nil
	}
	impact.Loses, impact.Affected = true, names.count
	impact.Bytes = bytes * names.count / int64(len(names.sample))
	short := providers.Selection{Database: selection.Database, Keys: []string{}}
	for _, info := range shown {
		impact.Changes = append(impact.Changes, providers.Change{KeyInfo: info})
		if explorer.IsText(info.Type) && info.Size >= 0 && info.Size <= providers.MaxPreviewBytes {
			short.Keys = append(short.Keys, info.Name)
		}
	}
	// A value that cannot be read is not shown.
	_ = bulk.Export(ctx, short, func(record *providers.Record) error {
		at := slices.IndexFunc(impact.Changes, func(change providers.Change) bool { return change.Name == record.Name })
		impact.Changes[at].Before = new(providers.Text(record.Value).Cut(providers.MaxPreviewBytes))
		return nil
	})
	return names, impact, err
}
