package workbench

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Compare reads both sources at once, and keeps only a summary of each key. A live source's
// keys that differ are then read again, as they may just have been written.
func Compare(
	ctx context.Context, a, b *Source, selection providers.Selection, progress providers.Progress,
) (*Diff, error) {
	// For a prefix an engine may add keys of its own, which the other side would seem to lack.
	selection.Pattern = selection.Glob()
	m := &matcher{sides: [2]*Source{a, b}, progress: progress, table: newPairTable(), busy: map[string]bool{}}
	if err := m.read(ctx, selection, func(*Source) bool { return true }); err != nil {
		return nil, err
	}
	if names := m.forgetLive(); len(names) > 0 {
		if err := m.read(ctx, providers.Selection{Keys: names}, func(s *Source) bool { return s.live }); err != nil {
			return nil, err
		}
	}
	d := m.diff()
	d.caveats = a.caveats(ctx)
	if a.path != b.path {
		d.caveats = append(d.caveats, b.caveats(ctx)...)
	}
	return d, nil
}

// matcher pairs the keys of two sides as they arrive.
type matcher struct {
	sides    [2]*Source
	progress providers.Progress

	mu    sync.Mutex
	table *pairTable
	// busy has the keys that could not be read at one instant.
	busy map[string]bool
	seen int64
}

// busyError is how an engine's export tells which key kept changing.
type busyError interface {
	error
	BusyKey() string
}

func (m *matcher) read(ctx context.Context, selection providers.Selection, wanted func(*Source) bool) error {
	readers, ctx := errgroup.WithContext(ctx)
	for side, source := range m.sides {
		if wanted(source) {
			readers.Go(func() error { return m.readSide(ctx, side, selection) })
		}
	}
	return readers.Wait()
}

// readSide goes on past a key that keeps changing, with those that it has not read yet.
func (m *matcher) readSide(ctx context.Context, side int, selection providers.Selection) error {
	for source := m.sides[side]; ; {
		err := summarize(ctx, source, selection, func(keys []summary) { m.take(side, keys) })
		busy, isBusy := errors.AsType[busyError](err)
		if !isBusy {
			return err
		}
		m.mu.Lock()
		m.busy[busy.BusyKey()] = true
		m.mu.Unlock()
		unread := []string{}
		err = source.Conn.able.bulk.Names(ctx, selection, func(name string) error {
			m.mu.Lock()
			defer m.mu.Unlock()
			if !m.busy[name] && !m.table.pairOf(name).sides[side].exists() {
				unread = append(unread, name)
			}
			return nil
		})
		if err != nil {
			return err
		}
		selection = providers.Selection{Keys: unread}
	}
}

func (m *matcher) take(side int, keys []summary) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range keys {
		m.table.set(side, &keys[i])
	}
	m.seen += int64(len(keys))
	m.progress.Report(m.seen, providers.Unknown)
}

// forgetLive returns the names that differ, and drops what the live sides had under them.
func (m *matcher) forgetLive() (names []string) {
	for name, pair := range m.table.all() {
		if m.table.agrees(pair) || m.busy[name] {
			continue
		}
		names = append(names, name)
		for side, source := range m.sides {
			if source.live {
				pair.sides[side] = heldSummary{}
			}
		}
	}
	return names
}

func (m *matcher) diff() *Diff {
	d := &Diff{A: m.sides[0], B: m.sides[1], Unknown: int64(len(m.busy)), busy: slices.Sorted(maps.Keys(m.busy))}
	now := time.Now().UnixMilli()
	for name, pair := range m.table.all() {
		a, b := &pair.sides[0], &pair.sides[1]
		switch {
		case m.busy[name]:
		case !a.exists() && !b.exists(): // It has gone between the two readings.
		case m.table.agrees(pair):
			d.Same++
		case (!a.exists() && d.A.Origin.Damage != "") || (!b.exists() && d.B.Origin.Damage != ""):
			d.Unknown++
		default:
			d.Rows = append(d.Rows, m.rowOf(name, a, b, now))
			d.add(&d.Rows[len(d.Rows)-1])
		}
	}
	slices.SortFunc(d.Rows, func(a, b Difference) int { return strings.Compare(a.Name, b.Name) })
	return d
}

func (m *matcher) rowOf(name string, a, b *heldSummary, now int64) Difference {
	row, held := Difference{bytes: a.bytes + b.bytes}, a
	if !a.exists() {
		row.State, held = OnlyB, b
	} else if !b.exists() {
		row.State = OnlyA
	}
	traits := &m.table.traits[held.traits]
	row.Key = inventory.Key{Name: name, Type: traits.valueType}
	row.Expired = row.State != Different && (hasPassed(held.expiresAt, now) || traits.emptyAt(now))
	return row
}
