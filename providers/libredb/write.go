package libredb

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/libredb/store"
)

// An attempt ends at either bound, which limits the memory of its writes and images.
const attemptKeys, attemptBytes = 16_000, 4 << 20

// transaction is one commit, with the journal's attempts that wait for it.
type transaction struct {
	*store.Tx
	attempts []providers.Attempt
}

func entryOf(write *providers.Write) store.Entry {
	return store.Entry{Key: write.Name, Value: write.Value, Exists: write.Type != ""}
}

// write commits what change adds, or nothing, and returns notes for the user.
func (p *provider) write(ctx context.Context, change func(*transaction) error) ([]string, error) {
	defer p.lookAtLock()
	var tx transaction
	commit, err := p.file.Write(ctx, func(locked *store.Tx) error {
		tx.Tx = locked
		return change(&tx)
	})
	var journaled error
	for _, attempt := range tx.attempts {
		if err == nil {
			journaled = cmp.Or(journaled, attempt.Commit())
		} else if providers.CodeOf(err) != providers.CodeOutcomeUnknown {
			attempt.Abort()
		}
	}
	if commit.SavedTail == "" {
		return nil, cmp.Or(err, journaled)
	}
	return []string{fmt.Sprintf("The torn tail was cut off and saved as %s.", texts.Name(commit.SavedTail))}, journaled
}

// prepare gives the journal what the keys of some writes hold, and returns which of those go ahead.
func (tx *transaction) prepare(journal providers.Journal, writes []*providers.Write) ([]bool, error) {
	attempt, get := journal.Begin("", writes), tx.Getter()
	held := func(yield func(store.Slot) bool) {
		for i, write := range writes {
			slot := get(write.Name)
			if slot.Exists && !attempt.NeedsValue(i) {
				slot = slot.Part(0, 0)
			}
			if slot.Exists && !yield(slot) {
				return
			}
		}
	}
	var record providers.Record
	for entry, err := range tx.Entries(held) {
		record = providers.Record{Key: stringKey(entry.Key), Value: entry.Value}
		if err == nil {
			err = attempt.Before(&record)
		}
		if err != nil {
			return nil, err
		}
	}
	goAhead, err := attempt.Prepare()
	if err == nil {
		tx.attempts = append(tx.attempts, attempt)
	}
	return goAhead, err
}

// Apply makes one commit. It leaves a namespace's catalog entry, as LibreDB does when its last row goes.
func (p *provider) Apply(
	ctx context.Context, writes providers.Writes, options providers.ApplyOptions,
) ([]string, error) {
	return p.write(ctx, func(tx *transaction) error {
		var waiting []*providers.Write
		bytes := 0
		flush := func() error {
			goAhead, err := tx.prepare(options.Journal, waiting)
			for i := 0; i < len(waiting) && err == nil; i++ {
				if goAhead[i] {
					err = tx.Add(entryOf(waiting[i]))
				}
			}
			waiting, bytes = nil, 0
			return cmp.Or(err, ctx.Err())
		}
		for write, err := range writes {
			if err == nil && (len(waiting) == attemptKeys || bytes >= attemptBytes) {
				err = flush()
			}
			if err != nil {
				return err
			}
			waiting, bytes = append(waiting, write), bytes+write.Bytes()
		}
		return flush()
	})
}

// nameSums finds a key that a file names twice, in 8 bytes a key. A commit does not see its own
// ops, so the second write would be decided, and undone, by what the key held before the first.
type nameSums []uint64

func (s *nameSums) add(write *providers.Write) {
	if write.Line > 0 {
		*s = append(*s, xxhash.Sum64String(write.Name))
	}
}

// distinct reads the writes again only if two sums are equal.
func (s *nameSums) distinct(writes providers.Writes) error {
	slices.Sort(*s)
	repeated, seen := map[uint64]bool{}, map[string]bool{}
	for i := 1; i < len(*s); i++ {
		if (*s)[i] == (*s)[i-1] {
			repeated[(*s)[i]] = true
		}
	}
	if len(repeated) == 0 {
		return nil
	}
	for write, err := range writes {
		switch {
		case err != nil:
			return err
		case seen[write.Name]:
			return providers.Errorf(providers.CodeInvalid,
				"The key %s cannot be stored: it comes a second time. Correct the file or export it again.", write.Label())
		case repeated[xxhash.Sum64String(write.Name)]:
			seen[write.Name] = true
		}
	}
	return nil
}
