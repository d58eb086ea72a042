package keyquery

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery/internal/vtab"
)

// Change is an UPDATE or DELETE on its way: [Change.Match] fixes what it applies to, and a
// [Rewriter] turns those keys into writes. It changes nothing itself.
type Change struct {
	// Shown describes the first keys that matched, at most [providers.MaxChanges].
	Shown []Match
	// Elements counts those that matched, where the query deletes elements.
	Elements int64
	Notes    []string

	query    *Query
	streamer providers.KeyStreamer
	options  Options
	*translation
	// matched are the hashes of the rows that matched, sorted.
	matched []uint64
	// members has the positions of the matching elements, by key and member.
	members map[string]map[string][]int64
	// unstored has the idle time and the memory of the matching keys, where the query reads
	// them. A key's content does not tell them, and reading it may reset the first.
	unstored map[string][2]int64
}

// Match is a key with what made it match, and with what it is to become. Either may be "".
type Match struct{ Key, Because, Becomes string }

// Change prepares a query that writes.
func (q *Query) Change(ctx context.Context, streamer providers.KeyStreamer, options Options) (*Change, error) {
	t, err := q.expanded(ctx, streamer, options)
	if err != nil {
		return nil, err
	}
	return &Change{query: q, streamer: streamer, options: options, translation: t,
		members: map[string]map[string][]int64{}, unstored: map[string][2]int64{}}, nil
}

// DeletesKeys reports whether the change removes whole keys.
func (c *Change) DeletesKeys() bool { return c.write.assignments == nil && !c.write.target.Elements }

// ByNameAlone reports whether it deletes keys whatever they hold, so that there is nothing to check again.
func (c *Change) ByNameAlone() bool {
	return c.DeletesKeys() && len(c.sources) == 1 &&
		!slices.ContainsFunc(c.write.target.columns, func(c column) bool { return c.builtIn != Key && c.piece == 0 })
}

// Match gives add each key that the query applies to, once.
func (c *Change) Match(ctx context.Context, add func(name string)) error {
	e := newExecution(c.translation, c.streamer, c.options)
	err := e.run(ctx, func(row []vtab.Value) error {
		name := strings.Clone(row[0].Bytes)
		c.matched = append(c.matched, c.hashOf(row))
		c.show(name, row)
		if !c.write.target.Elements {
			add(name)
			return e.hold(c.keepUnstored(name, row))
		}
		if c.members[name] == nil {
			c.members[name] = map[string][]int64{}
			add(name)
		}
		member := strings.Clone(row[1].Bytes)
		c.members[name][member] = append(c.members[name][member], row[2].Integer())
		c.Elements++
		return e.hold(mapEntryBytes + len(member))
	})
	slices.Sort(c.matched)
	c.Notes = e.notes(c.query)
	return c.query.explain(err)
}

func (c *Change) hashOf(row []vtab.Value) uint64 {
	hash := maphash.String(idSeed, row[0].Bytes)
	if c.write.target.Elements {
		hash = 31*hash + maphash.String(idSeed, row[1].Bytes)
	}
	return hash
}

// keepUnstored returns the memory that it has taken.
func (c *Change) keepUnstored(name string, row []vtab.Value) int {
	if !c.write.target.has(Idle) && !c.write.target.has(Memory) {
		return 0
	}
	var facts [2]int64
	for i, column := range c.columns {
		if at := slices.Index([]string{Idle, Memory}, column.builtIn()); at >= 0 {
			facts[at] = row[i].Integer()
		}
	}
	c.unstored[name] = facts
	return mapEntryBytes + len(name)
}

func (c *Change) show(name string, row []vtab.Value) {
	if c.write.target.Elements {
		at := slices.IndexFunc(c.Shown, func(m Match) bool { return m.Key == name })
		if at >= 0 && len(c.Shown[at].Because) < providers.MaxPreviewBytes {
			c.Shown[at].Because += "; " + c.describe(row, 1, 2) + c.reasons(row, 3)
		} else if at < 0 && len(c.Shown) < providers.MaxChanges {
			c.Shown = append(c.Shown, Match{Key: name, Because: c.describe(row, 1, 2) + c.reasons(row, 3)})
		}
	} else if len(c.Shown) < providers.MaxChanges {
		read := 1 + len(c.write.assignments)
		c.Shown = append(c.Shown, Match{name, c.describe(row, read, len(row)), c.describe(row, 1, read)})
	}
}

func (c *Change) reasons(row []vtab.Value, from int) string {
	if from == len(row) {
		return ""
	}
	return " (" + c.describe(row, from, len(row)) + ")"
}

// describe writes some cells of a row with their names.
func (c *Change) describe(row []vtab.Value, from, to int) string {
	var parts []string
	for i := from; i < to; i++ {
		name, text := c.columns[i].name, texts.Shorten(spell(row[i]), 200)
		if row[i].Kind == vtab.Null {
			text = "NULL"
		} else if texts.IsSecretName(name) {
			text = "***"
		}
		parts = append(parts, name+" = "+cmp.Or(c.columns[i].truthWord, text))
	}
	return strings.Join(parts, ", ")
}

// Arrived counts the keys, or the elements, that match now and did not before, as far as they can be read.
func (c *Change) Arrived(ctx context.Context) (arrived int64) {
	target := c.write.target
	rereads := slices.ContainsFunc(c.sources, func(s *source) bool { return s != target && s.Source == target.Source })
	if c.sql != c.write.recheck || rereads {
		return 0 // others are left on purpose by a LIMIT, or match only because of this change
	}
	options := c.options
	options.Progress = nil
	_ = newExecution(c.translation, c.streamer, options).run(ctx, func(row []vtab.Value) error {
		if _, before := slices.BinarySearch(c.matched, c.hashOf(row)); !before {
			arrived++
		}
		return nil
	})
	return arrived
}

// Rewriter checks keys again, and works out what they become. It is for one goroutine.
type Rewriter struct {
	// Whole keeps writes from being narrowed to some members, for a backup of whole keys.
	Whole bool

	change    *Change
	execution *execution
	statement *vtab.Statement
	target    *table
}

// Rewriter returns one, which must be closed. It reads the query's other sources once, within ctx.
func (c *Change) Rewriter(ctx context.Context) (*Rewriter, error) {
	t, options := *c.translation, c.options
	t.joins, options.Progress = len(t.sources) > 1, nil
	e := newExecution(&t, c.streamer, options)
	e.ctx = ctx
	r := &Rewriter{change: c, execution: e, target: e.tables[slices.Index(t.sources, t.write.target)]}
	r.target.supplied = []providers.KeyRow{}
	var err error
	r.statement, err = e.prepare(t.write.recheck)
	return r, c.query.explain(err)
}

// Close frees what it holds.
func (r *Rewriter) Close() { r.execution.close(r.statement) }

// Rewritten is what has come of some keys.
type Rewritten struct {
	// Writes go ahead only on a key that is still as it was given.
	Writes []*providers.Write
	// Elements counts what each of them removes of a collection.
	Elements []int64
	// Left keys no longer match, Same ones would not differ, and Unfit ones cannot have the fields.
	Left, Same, Unfit int64
}

// Rewrite takes whole keys, each in one record.
func (r *Rewriter) Rewrite(records []providers.Record) (done Rewritten, err error) {
	rows := make([]providers.KeyRow, len(records))
	for i, record := range records {
		facts := r.change.unstored[record.Name]
		rows[i] = providers.KeyRow{Record: record, Length: lengthOf(&record), Idle: facts[0], Memory: facts[1]}
	}
	r.target.supplied = rows
	matches := map[string][][]vtab.Value{}
	err = r.execution.each(r.statement, func(row []vtab.Value) error {
		row = kept(row)
		matches[row[0].Bytes] = append(matches[row[0].Bytes], row)
		return nil
	})
	for i := 0; i < len(records) && err == nil; i++ {
		err = r.rewrite(&records[i], matches[records[i].Name], &done)
	}
	return done, r.change.query.explain(err)
}

func lengthOf(record *providers.Record) int64 {
	switch {
	case record.Type == inventory.TypeString:
		return int64(len(record.Value))
	case isCollection(record.Type):
		return int64(len(record.Items))
	}
	return providers.Unknown
}

func (r *Rewriter) rewrite(old *providers.Record, rows [][]vtab.Value, done *Rewritten) error {
	c, next := r.change, *old
	var members []string
	switch {
	case len(rows) == 0:
		done.Left++
		return nil
	case c.DeletesKeys():
		next.Type = ""
	case c.write.target.Elements:
		next.Items, members = withoutElements(old, rows, c.members[old.Name])
		if len(next.Items) == len(old.Items) {
			done.Left++
			return nil
		}
	default:
		fits, err := c.write.update(&next, rows[0][1:], c.options.formatOf(old.Name))
		if err != nil {
			return err
		} else if !fits {
			done.Unfit++
			return nil
		}
		members = c.write.fields(old.Type)
	}
	if r.Whole {
		members = nil
	}
	write := writeOf(*old, next, members)
	if write.Result == write.Expected {
		done.Same++
		return nil
	}
	done.Writes, done.Elements = append(done.Writes, write), append(done.Elements, int64(len(old.Items)-len(next.Items)))
	return nil
}

// writeOf returns the write that turns a key into another, if it is unchanged by then. With
// members, only those are looked at and written, so that other programs can go on with the rest.
func writeOf(old, next providers.Record, members []string) *providers.Write {
	emptied := isCollection(next.Type) && next.Type != inventory.TypeStream && len(next.Items) == 0
	if next.Type == "" || emptied {
		next, members = providers.Record{Key: inventory.Key{Name: old.Name}}, nil
	}
	if members != nil {
		slices.Sort(members)
		members = slices.Compact(members)
		other := func(item providers.Item) bool {
			_, listed := slices.BinarySearch(members, memberText(old.Type, &item))
			return !listed
		}
		old.Items = slices.DeleteFunc(slices.Clone(old.Items), other)
		next.Items = slices.DeleteFunc(slices.Clone(next.Items), other)
	}
	write := &providers.Write{Record: next, Members: members, When: providers.IfUnchanged}
	write.Expected.Add(&old)
	write.Result.Add(&next)
	write.OnlyExpiry = members == nil && write.Result.Sum == write.Expected.Sum
	if members == nil && !write.OnlyExpiry {
		inParts(write)
	}
	return write
}

// inParts cuts a large write up, so that a server can take it without keeping others waiting.
func inParts(write *providers.Write) {
	const partItems = 2000
	whole := write.Record
	if len(whole.Items) <= partItems {
		return
	}
	write.Items, write.Stream = whole.Items[:partItems], nil
	write.Rest = func(yield func(*providers.Record, error) bool) {
		for at := partItems; at < len(whole.Items); at += partItems {
			part := providers.Record{Key: whole.Key, Continues: true, Items: whole.Items[at:min(at+partItems, len(whole.Items))]}
			if at+partItems >= len(whole.Items) {
				part.Stream = whole.Stream
			}
			if !yield(&part, nil) {
				return
			}
		}
	}
}

// withoutElements removes the elements that match now and were shown. It also returns their
// members, where a key of that type can be written by member.
func withoutElements(
	old *providers.Record, rows [][]vtab.Value, shown map[string][]int64,
) (rest []providers.Item, members []string) {
	if old.Type != inventory.TypeList {
		doomed := map[string]bool{}
		for _, row := range rows {
			if member := row[1].Bytes; shown[member] != nil {
				doomed[member], members = true, append(members, member)
			}
		}
		if old.Type == inventory.TypeStream {
			members = nil
		}
		isDoomed := func(item providers.Item) bool { return doomed[memberText(old.Type, &item)] }
		return slices.DeleteFunc(slices.Clone(old.Items), isDoomed), members
	}
	// A list may repeat a value, and may have shifted. As many of each go as were shown, first
	// those that are still in their places.
	places, taken, doomed := map[int64]string{}, map[string]int{}, map[int64]bool{}
	for member, positions := range shown {
		for _, position := range positions {
			places[position] = member
		}
	}
	for _, inPlace := range []bool{true, false} {
		for _, row := range rows {
			member, position := row[1].Bytes, row[2].Integer()
			was, had := places[position]
			if (had && was == member) == inPlace && taken[member] < len(shown[member]) {
				doomed[position], taken[member] = true, taken[member]+1
			}
		}
	}
	for i, item := range old.Items {
		if !doomed[int64(i)] {
			rest = append(rest, item)
		}
	}
	return rest, nil
}
