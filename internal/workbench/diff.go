package workbench

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Diff is how two sources differ.
type Diff struct {
	A, B *Source
	Counts
	Same int64
	// Unknown counts the keys of one side that were not read of the other, because that is damaged.
	Unknown int64
	// Rows are in order of name.
	Rows []Difference
}

// Counts are the keys that differ.
type Counts struct {
	Different, OnlyA, OnlyB int64
	// Expired counts those of OnlyA and OnlyB whose time has passed.
	Expired int64
}

// Total counts the keys that differ in any way.
func (c Counts) Total() int64 { return c.Different + c.OnlyA + c.OnlyB }

func (c *Counts) add(row *Difference) {
	switch row.State {
	case OnlyA:
		c.OnlyA++
	case OnlyB:
		c.OnlyB++
	default:
		c.Different++
	}
	if row.Expired {
		c.Expired++
	}
}

// DiffState is how a key differs.
type DiffState uint8

// The states.
const (
	Different DiffState = iota
	OnlyA
	OnlyB
)

// String is what --json prints.
func (s DiffState) String() string { return [...]string{"different", "only_a", "only_b"}[s] }

// Sign marks the state as a diff from A to B would.
func (s DiffState) Sign() string { return [...]string{"~", "-", "+"}[s] }

// Difference is a key that differs. Its Type is that in A, if it is there.
type Difference struct {
	inventory.Key
	State DiffState
	// Expired says that the key is on one side only, and that its time has passed.
	Expired bool
	// bytes is about its size on both sides together.
	bytes uint32
}

// Complete reports whether both sides were read to their ends.
func (d *Diff) Complete() bool { return d.A.Origin.Damage == "" && d.B.Origin.Damage == "" }

// Describe puts a row's state into words.
func (d *Diff) Describe(row *Difference) string {
	words := [...]string{Different: "different", OnlyA: "only in " + d.A.Name, OnlyB: "only in " + d.B.Name}[row.State]
	if row.Expired {
		words += ", expired since"
	}
	return words
}

// Summary gives the counts in words.
func (d *Diff) Summary() string {
	parts := []string{
		explorer.Count(d.Same, "key is", "keys are") + " the same", explorer.Count(d.Different, "differs", "differ"),
		explorer.Count(d.OnlyA, "is", "are") + " only in " + d.A.Name,
		"and " + explorer.Count(d.OnlyB, "is", "are") + " only in " + d.B.Name + ".",
	}
	summary := strings.Join(parts, ", ")
	if d.Expired > 0 {
		summary += " Of those on one side only, " + explorer.Count(d.Expired, "has", "have") + " expired since."
	}
	return summary
}

// Notes are sentences on a side that is damaged.
func (d *Diff) Notes() (notes []string) {
	for _, side := range []*Source{d.A, d.B} {
		if side.Origin.Damage != "" {
			notes = append(notes, side.Origin.Damage)
		}
	}
	if !d.Complete() {
		notes = append(notes, "So this comparison is not complete. "+
			explorer.Count(d.Unknown, "key", "keys")+" of the other side may or may not be in the part that was not read.")
	}
	return slices.Compact(notes)
}

// PrefixCounts are the differences under one prefix, which is "" for the keys that have none.
type PrefixCounts struct {
	Prefix string
	Counts
}

// Label names the prefix as the explorer does.
func (p *PrefixCounts) Label() string {
	if p.Prefix == "" {
		return "(no prefix)"
	}
	return p.Prefix + "*"
}

// Prefixes counts the rows by prefix, those with the most first.
func (d *Diff) Prefixes() []PrefixCounts {
	prefixes := []PrefixCounts{{}}
	for i := range d.Rows {
		at, prefix := 0, inventory.PrefixOf(d.Rows[i].Name)
		if prefix != "" {
			if prefixes[len(prefixes)-1].Prefix != prefix {
				prefixes = append(prefixes, PrefixCounts{Prefix: prefix})
			}
			at = len(prefixes) - 1
		}
		prefixes[at].add(&d.Rows[i])
	}
	slices.SortStableFunc(prefixes, func(a, b PrefixCounts) int { return cmp.Compare(b.Total(), a.Total()) })
	return slices.DeleteFunc(prefixes, func(p PrefixCounts) bool { return p.Total() == 0 })
}

// Compare reads both sources at once, and keeps only a summary of each key. A live source's
// keys that differ are then read again, as they may just have been written.
func Compare(
	ctx context.Context, a, b *Source, selection providers.Selection, progress providers.Progress,
) (*Diff, error) {
	m := &matcher{sides: [2]*Source{a, b}, progress: progress}
	m.table.traitOfType = map[inventory.ValueType]uint32{}
	err := m.read(ctx, selection, func(*Source) bool { return true })
	if err != nil {
		return nil, err
	}
	if names := m.forgetLive(); len(names) > 0 {
		if err := m.read(ctx, providers.Selection{Keys: names}, func(s *Source) bool { return s.live }); err != nil {
			return nil, err
		}
	}
	return m.diff(), nil
}

// matcher pairs the keys of two sides as they arrive.
type matcher struct {
	sides    [2]*Source
	progress providers.Progress

	mu    sync.Mutex
	table pairTable
	seen  int64
}

func (m *matcher) read(ctx context.Context, selection providers.Selection, wanted func(*Source) bool) error {
	readers, ctx := errgroup.WithContext(ctx)
	for side, source := range m.sides {
		if wanted(source) {
			readers.Go(func() error { return summarize(ctx, source, selection, func(keys []summary) { m.take(side, keys) }) })
		}
	}
	return readers.Wait()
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
	for name, pair := range m.table.differing() {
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
	d, now := &Diff{A: m.sides[0], B: m.sides[1]}, time.Now().UnixMilli()
	for name, pair := range m.table.differing() {
		row := Difference{bytes: pair.sides[0].bytes + pair.sides[1].bytes}
		held, other := &pair.sides[0], d.B
		if !held.exists() {
			held, other, row.State = &pair.sides[1], d.A, OnlyB
		} else if !pair.sides[1].exists() {
			row.State = OnlyA
		}
		if row.State != Different && other.Origin.Damage != "" {
			d.Unknown++
			continue
		}
		row.Key = inventory.Key{Name: name, Type: m.table.traits[held.traits].valueType}
		row.Expired = row.State != Different && held.expiresAt != 0 && held.expiresAt <= now
		d.Rows = append(d.Rows, row)
		d.add(&row)
	}
	// A key may have gone from both sides between the two readings.
	d.Same = int64(m.table.present()) - d.Total() - d.Unknown
	slices.SortFunc(d.Rows, func(a, b Difference) int { return strings.Compare(a.Name, b.Name) })
	return d
}
