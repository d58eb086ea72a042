package exec

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/transfer"
)

// maxCaptured bounds what is read inside the transaction of a write, which holds the server meanwhile.
const maxCaptured = 8 << 20

// errRaced says that nothing was written, since another client got in between.
var errRaced = errors.New("raced")

// images gives the journal what one try at a write finds and leaves in one database.
type images struct {
	journal  providers.Journal
	database string
	db       int
	conn     *link.Conn
	reader   *transfer.Reader
	writes   []*providers.Write
	attempt  providers.Attempt
	// seen is what each key held when it was read for the attempt, and bytes their size.
	seen  map[string]providers.Fingerprint
	bytes int64
	// before and after are read inside the transaction, or nil. A key has an after for each type that it may have.
	before []*captured
	after  [][]*captured
}

// captured is a read that shares the write's transaction.
type captured struct {
	*transfer.Capture
	replies []link.Reply
}

func (c *captured) addTo(b *batch) {
	for _, cmd := range c.Commands {
		b.add(cmd, func(reply link.Reply) { c.replies = append(c.replies, reply) })
	}
}

// imageSet has the images of each database that a write reaches.
type imageSet []*images

// prepareImages puts the before-images on the disk. The set must be released, after an error too.
func (w *pendingWrite) prepareImages(ctx context.Context, found *inspection) (set imageSet, err error) {
	named := map[address]bool{}
	hasStream := false
	bytes := extent(w.call) + argumentBytes(w.call, "")
	for _, t := range found.targets {
		if t.Use == command.Reads {
			bytes += t.memory
		}
		if t.Use == command.Reads || named[t.address()] {
			continue
		}
		named[t.address()] = true
		hasStream = hasStream || (t.actual == inventory.TypeStream && t.memory <= maxWholeImage)
		if len(set) == 0 || set[len(set)-1].db != t.db {
			conn, err := w.link.Take(ctx, found.node, t.db)
			if err != nil {
				return set, err
			}
			set = append(set, &images{journal: w.options.Journal, database: strconv.Itoa(t.db), db: t.db,
				conn: conn, reader: transfer.NewReader(w.link, conn), seen: map[string]providers.Fingerprint{}})
		}
		write := &providers.Write{Record: providers.Record{Key: inventory.Key{Name: t.Name}}, When: providers.ByStatement}
		if t.byMember() && !w.options.WholeImages {
			write.Type, write.Members = t.Type, slices.Compact(slices.Sorted(slices.Values(t.Members)))
		}
		set[len(set)-1].writes = append(set[len(set)-1].writes, write)
	}
	for _, m := range set {
		if err := m.prepare(ctx, found.watched, hasStream); err != nil {
			return set, err
		}
		bytes += m.bytes
	}
	// What a key that is only deleted or loses members leaves is no larger than that.
	if !found.watched || bytes <= maxCaptured || w.deletes() {
		for _, m := range set {
			m.captureAfter(w.outcomes(found.targets))
		}
	}
	return set, nil
}

func (m *images) captureBefore(ctx context.Context) error {
	for _, write := range m.writes {
		capture, err := m.reader.CaptureBusy(ctx, write)
		if err != nil {
			return unreadable(err)
		}
		m.before = append(m.before, &captured{Capture: capture})
	}
	return nil
}

func (m *images) prepare(ctx context.Context, watched, hasStream bool) error {
	// WATCH does not see a stream's groups change, but has to do for one that is too large to capture.
	if !watched || hasStream {
		err := m.captureBefore(ctx)
		if watched && providers.CodeOf(err) == providers.CodeNoImage {
			m.before = nil
		} else if err != nil {
			return err
		}
	}
	attempt := m.journal.Begin(m.database, m.writes)
	err := m.reader.ReadImages(ctx, m.writes, func(record *providers.Record) error {
		sum := m.seen[record.Name]
		sum.Add(record)
		m.seen[record.Name], m.bytes = sum, m.bytes+int64(record.Bytes())
		return attempt.Before(record)
	})
	if err != nil {
		return unreadable(err)
	}
	if _, err := attempt.Prepare(); err != nil {
		return err
	}
	m.attempt = attempt
	return nil
}

// unreadable says what follows from a before-image that could not be read.
func unreadable(err error) error {
	switch providers.CodeOf(err) {
	case providers.CodeStale:
		return errRaced
	case providers.CodePermission, providers.CodeStatement, providers.CodeUnsupported:
		return providers.Errorf(providers.CodeNoImage, "%s", err)
	}
	return err
}

func (m *images) captureAfter(types []inventory.ValueType) {
	m.after = make([][]*captured, len(m.writes))
	for i, write := range m.writes {
		for _, valueType := range types {
			key := inventory.Key{Name: write.Name, Type: cmp.Or(write.Type, valueType)}
			m.after[i] = append(m.after[i], &captured{Capture: m.reader.Capture(key, write.Members)})
		}
	}
}

// outcomes are the types that the write is expected to leave in its keys.
func (w *pendingWrite) outcomes(targets []*target) (types []inventory.ValueType) {
	if w.call.Name == "SORT" {
		return []inventory.ValueType{inventory.TypeList}
	}
	for _, t := range targets {
		if valueType := cmp.Or(t.Type, t.actual); valueType != "" && !slices.Contains(types, valueType) {
			types = append(types, valueType)
		}
	}
	if len(types) == 0 || w.deletes() {
		return []inventory.ValueType{inventory.TypeString}
	}
	return types
}

func (set imageSet) addBefore(b *batch) {
	for _, m := range set {
		for _, c := range m.before {
			c.addTo(b.in(m.db))
		}
	}
}

func (set imageSet) addAfter(b *batch) {
	for _, m := range set {
		for _, c := range slices.Concat(m.after...) {
			c.addTo(b.in(m.db))
		}
	}
}

// abort says that nothing was written.
func (set imageSet) abort() {
	for _, m := range set {
		if m.attempt != nil {
			m.attempt.Abort()
		}
	}
}

func (set imageSet) release() {
	for _, m := range set {
		m.conn.Release()
	}
}

// commit follows a write that has run.
func (set imageSet) commit(ctx context.Context) (err error) {
	for _, m := range set {
		err = cmp.Or(err, m.correct(ctx), m.readAfter(ctx), m.attempt.Commit())
	}
	if err != nil {
		return providers.Errorf(providers.CodeOf(err), "The write was made, but its undo may be incomplete. %w", err)
	}
	return nil
}

// correct replaces the images that were read shortly before the write, if the keys had changed by then.
func (m *images) correct(ctx context.Context) error {
	var records []*providers.Record
	same := true
	for i, c := range m.before {
		record, err := c.Record(ctx, c.replies)
		if err != nil || record == nil {
			return err
		}
		var sum providers.Fingerprint
		sum.Add(record)
		records, same = append(records, record), same && sum == m.seen[record.Name]
		if record.Type == "" {
			m.writes[i].Members = nil // the members are all that the key has now
		}
	}
	if same {
		return nil
	}
	attempt, err := transfer.Corrected(m.journal, m.attempt, m.database, m.writes, records...)
	if err == nil {
		m.attempt = attempt
	}
	return err
}

// readAfter reads what the transaction has not: a large key, or one of a type that was not expected.
func (m *images) readAfter(ctx context.Context) error {
	for i, write := range m.writes {
		var record *providers.Record
		var err error
		for j := 0; m.after != nil && j < len(m.after[i]) && record == nil && err == nil; j++ {
			record, err = m.after[i][j].Record(ctx, m.after[i][j].replies)
		}
		if record != nil && err == nil {
			err = transfer.Emit(record, m.attempt.After)
		} else {
			err = m.reader.ReadImages(ctx, m.writes[i:i+1], m.attempt.After)
		}
		// An undo then takes the key to have changed since.
		if err != nil {
			if err := m.attempt.After(transfer.Unread(write.Name)); err != nil {
				return err
			}
		}
	}
	return nil
}
