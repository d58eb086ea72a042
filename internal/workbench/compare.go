package workbench

import (
	"context"
	"time"

	"keyplan/internal/journal"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// comparison finds out which of some writes would make their keys differ.
type comparison struct {
	conn     *Connection
	impact   *providers.Impact
	recorder journal.Recorder
	// held is what the keys of the present chunk hold.
	held map[string]*heldKey
	// restores says that a key which does not exist counts as affected.
	restores bool
}

type heldKey struct {
	info  inventory.KeyInfo
	start providers.Record
	cut   bool
	bytes int64
}

// comparedKeys is how many keys are read together.
const comparedKeys = 4000

// compare adds to the impact the keys that writes to a database would change.
func (m *comparison) compare(ctx context.Context, database string, writes providers.Writes) error {
	m.recorder.Compares, m.recorder.OnChange = true, m.add
	var chunk []*providers.Write
	bytes := 0
	for write, err := range writes {
		// A write's result is whole only once the next has been asked for.
		if err == nil && (len(chunk) == comparedKeys || bytes > 4<<20) {
			err, chunk, bytes = m.compareChunk(ctx, database, chunk), nil, 0
		}
		if err != nil {
			return err
		}
		if write.Members != nil {
			m.held = nil // its members are compared when it is written
			m.add(database, write)
			continue
		}
		chunk, bytes = append(chunk, write), bytes+write.Bytes()
	}
	return m.compareChunk(ctx, database, chunk)
}

func (m *comparison) compareChunk(ctx context.Context, database string, writes []*providers.Write) error {
	names := make([]string, len(writes))
	for i, write := range writes {
		names[i] = write.Name
	}
	m.held = map[string]*heldKey{}
	attempt := m.recorder.Begin(database, writes)
	err := m.conn.able.bulk.Export(ctx, providers.Selection{Database: database, Keys: names},
		func(r *providers.Record) error {
			m.hold(r)
			return attempt.Before(r)
		})
	if providers.CodeOf(err) == providers.CodeStale {
		err = nil // a key that keeps changing differs
	}
	if err == nil {
		_, err = attempt.Prepare()
	}
	if err == nil {
		err = attempt.Commit()
	}
	return err
}

func (m *comparison) hold(record *providers.Record) {
	if !record.Continues {
		key := &heldKey{info: inventory.KeyInfo{Key: record.Key, Exists: true, Size: int64(len(record.Value))}}
		if record.ExpiresAt != 0 {
			key.info.TTLMillis = max(1, record.ExpiresAt-time.Now().UnixMilli())
		}
		if len(m.impact.Changes) < providers.MaxChanges {
			key.start, key.cut = record.Head(providers.MaxPreviewBytes)
		}
		m.held[record.Name] = key
	}
	key := m.held[record.Name]
	key.cut = key.cut || record.Continues
	key.info.Size += int64(len(record.Items))
	key.bytes += int64(record.Bytes())
}

// entryBytes is about what the journal needs for a key beside its name and values.
const entryBytes = 16

func (m *comparison) add(_ string, write *providers.Write) {
	impact, held := m.impact, m.held[write.Name]
	impact.Bytes += int64(entryBytes + min(write.Bytes(), journal.ShownOfWrite))
	change := providers.Change{KeyInfo: inventory.KeyInfo{Key: write.Key, Exists: write.Members != nil,
		Size: providers.Unknown}}
	if held != nil {
		impact.Loses = true
		impact.Bytes += held.bytes
	} else if !m.restores {
		return
	}
	impact.Affected++
	if len(impact.Changes) == providers.MaxChanges {
		return
	}
	if held != nil {
		change.KeyInfo, change.Before = held.info, new(valueCell(&held.start, held.cut))
	}
	if write.Type != "" {
		start, cut := write.Head(providers.MaxPreviewBytes)
		change.After = new(valueCell(&start, cut || write.Rest != nil))
	}
	impact.Changes = append(impact.Changes, change)
}
