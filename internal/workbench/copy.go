package workbench

import (
	"context"
	"slices"
	"strings"
	"time"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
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
	s := &storing{
		records: from.fixed(ctx, request.Selection), replace: request.Replace,
		verb: "Copy", past: "Copied", source: DescribeSelection(request.Selection) + " from " + from.Name,
	}
	if request.Revive {
		s.records = revived(s.records, from.Origin.TakenAt)
	}
	if from.Origin.Suspect {
		s.warnings = []string{from.Origin.Damage}
	}
	result.BulkResult, err = c.store(ctx, s, request.BulkRequest)
	if listed := request.Selection.Keys; listed != nil && err == nil {
		result.Missing = int64(len(slices.Compact(slices.Sorted(slices.Values(listed))))) - s.keys
	}
	if result.Missing > 0 {
		result.Notes = append(result.Notes, explorer.Count(result.Missing, "key was",
			"keys were")+" not found in "+from.Name+".")
	}
	if from.Origin.Damage != "" {
		result.Notes = append(result.Notes, from.Origin.Damage)
	}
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

// fixed returns records whose first whole reading fixes the set of keys, so that none is
// copied which the gate has not counted.
func (s *Source) fixed(ctx context.Context, selection providers.Selection) providers.Records {
	if !s.live {
		return s.records(ctx, selection)
	}
	return func(yield func(*providers.Record, error) bool) {
		if selection.Keys != nil {
			s.records(ctx, selection)(yield)
			return
		}
		names := []string{}
		for record, err := range s.records(ctx, selection) {
			if err == nil && !record.Continues {
				names = append(names, strings.Clone(record.Name))
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
		selection = providers.Selection{Keys: names}
	}
}

// revived moves each expiry that has passed on by the snapshot's age.
func revived(records providers.Records, takenAt time.Time) providers.Records {
	return func(yield func(*providers.Record, error) bool) {
		var now int64
		revive := func(expiresAt *int64) {
			if *expiresAt != 0 && *expiresAt <= now {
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
