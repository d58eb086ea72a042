package workbench

import (
	"context"
	"slices"
	"strings"
	"time"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// CopyRequest says which keys to copy, and how.
type CopyRequest struct {
	BulkRequest
	Selection providers.Selection
	// Replace overwrites keys that exist.
	Replace bool
	// Revive gives the keys and fields that have expired since a snapshot the time that they had left in it.
	Revive bool
}

// CopyResult is what a copy did.
type CopyResult struct {
	BulkResult
	// Missing counts the listed keys that were not found in the source.
	Missing int64
}

// CopyTo stores keys in another database, as one change that passes the gate there.
func (s *Source) CopyTo(ctx context.Context, to *Source, request CopyRequest) (CopyResult, error) {
	if !to.live {
		return CopyResult{}, providers.Errorf(CodeReadOnly, "%s is a snapshot or an export, which is only read. Copy to a server or a database file, or use Export to save keys.", to.Name)
	}
	return to.Conn.copy(ctx, s, request)
}

func (c *Connection) copy(ctx context.Context, from *Source, request CopyRequest) (result CopyResult, err error) {
	switch {
	case from.Conn != nil && c.holdsSameData(from.Conn):
		return result, providers.Errorf(providers.CodeInvalid, "That would copy %s onto itself. Choose another connection or database. Nothing was changed.", from.Name)
	case request.Revive && !from.IsSnapshot():
		return result, providers.Errorf(providers.CodeInvalid, "Only a snapshot tells how much time its keys had left, and %s is none. Nothing was changed.", from.Name)
	}
	keys := newFixedKeys(from, request.Selection)
	records := keys.records(ctx)
	if request.Revive {
		records = revived(records, from.Origin.TakenAt)
	}
	s := &storing{
		records: withoutExpiredFields(records), replace: request.Replace,
		verb: "Copy", past: "Copied", source: DescribeSelection(request.Selection) + " from " + from.Name,
	}
	if from.Origin.Suspect {
		s.warnings = []string{from.Origin.Damage}
	}
	result.BulkResult, err = c.store(ctx, s, request.BulkRequest)
	switch absent := int64(len(keys.selection.Keys)) - s.keys; {
	case err != nil || absent <= 0:
	case request.Selection.Keys != nil:
		result.Missing = absent
		result.Notes = append(result.Notes, explorer.Count(absent, "key was", "keys were")+" not found in "+from.Name+".")
	default:
		result.Notes = append(result.Notes, explorer.Count(absent, "key has", "keys have")+" gone from "+from.Name+" since the check.")
	}
	result.Notes = append(result.Notes, from.caveats(ctx)...)
	return result, err
}

// DescribeSelection puts a selection into words: "the keys user:*".
func DescribeSelection(selection providers.Selection) string {
	switch {
	case len(selection.Keys) == 1:
		return "the key " + texts.ShortName(selection.Keys[0])
	case selection.Keys != nil:
		return "the chosen keys"
	case selection.Everything():
		return "all keys"
	}
	return "the keys " + texts.ShortName(selection.Glob())
}

// fixedKeys are the keys of a copy. In a live source the first whole reading fixes them,
// so that none is copied which the gate has not counted.
type fixedKeys struct {
	source    *Source
	selection providers.Selection
}

func newFixedKeys(source *Source, selection providers.Selection) *fixedKeys {
	if len(selection.Keys) > 1 {
		selection.Keys = slices.Compact(slices.Sorted(slices.Values(selection.Keys)))
	}
	return &fixedKeys{source, selection}
}

func (f *fixedKeys) records(ctx context.Context) providers.Records {
	return func(yield func(*providers.Record, error) bool) {
		if !f.source.live || f.selection.Keys != nil {
			f.source.records(ctx, f.selection)(yield)
			return
		}
		names := []string{}
		for record, err := range f.source.records(ctx, f.selection) {
			if err == nil && !record.Continues {
				names = append(names, strings.Clone(record.Name))
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
		f.selection = providers.Selection{Keys: names}
	}
}

// revived moves each expiry that has passed on by the snapshot's age.
func revived(records providers.Records, takenAt time.Time) providers.Records {
	return func(yield func(*providers.Record, error) bool) {
		var now int64
		revive := func(expiresAt *int64) {
			if hasPassed(*expiresAt, now) {
				*expiresAt += now - takenAt.UnixMilli()
			}
		}
		for record, err := range records {
			if err == nil {
				if !record.Continues {
					now = time.Now().UnixMilli()
				}
				revive(&record.ExpiresAt)
				for i := range record.Items {
					revive(&record.Items[i].ExpiresAt)
				}
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

// withoutExpiredFields leaves out the fields whose time has passed, so that a write is known by what it
// leaves. A hash that loses them all becomes one record of a key that has expired.
func withoutExpiredFields(records providers.Records) providers.Records {
	return func(yield func(*providers.Record, error) bool) {
		// emptied is the hash being read, for as long as none of its fields has been left.
		var emptied *providers.Record
		for record, err := range records {
			if err != nil {
				yield(nil, err)
				return
			}
			if emptied != nil && record.Continues {
				record.Continues = false
			} else if emptied != nil && !yield(emptied, nil) {
				return
			}
			emptied = nil
			if record.Type == inventory.TypeHash && len(record.Items) > 0 {
				first, now := record.Items[0], time.Now().UnixMilli()
				record.Items = slices.DeleteFunc(record.Items, func(field providers.Item) bool {
					return hasPassed(field.ExpiresAt, now)
				})
				if len(record.Items) == 0 && !record.Continues {
					emptied = &providers.Record{Key: record.Key, Line: record.Line, ExpiresAt: first.ExpiresAt,
						Items: []providers.Item{{Name: first.Name, Value: first.Value}}}
				}
				if len(record.Items) == 0 {
					continue
				}
			}
			if !yield(record, nil) {
				return
			}
		}
		if emptied != nil {
			yield(emptied, nil)
		}
	}
}

// hasPassed takes Unix milliseconds, and 0 for an expiry that never comes.
func hasPassed(expiresAt, now int64) bool { return expiresAt != 0 && expiresAt <= now }
