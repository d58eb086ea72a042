package keyquery

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery/internal/vtab"
)

// maxMemory bounds what a query holds, in SQLite and beside it. Tests lower it.
var maxMemory = 1 << 30

// maxValueBytes leaves room for the copies of a value on its way through a query.
func maxValueBytes() int { return maxMemory / 4 }

var errTooLarge = providers.Errorf(providers.CodeTooLarge,
	"This query would hold over 1 GiB. Narrow its pattern or its WHERE, select fewer columns, or give its ORDER BY a LIMIT.")

// Options say how a query runs.
type Options struct {
	// Database and Gentle are as in [providers.KeyRequest].
	Database string
	Gentle   bool
	// Known, unless it is nil, is a reading whose names are read first, so that rows come
	// before a scan has found them.
	Known *inventory.Inventory
	// FormatOf, unless it is nil, returns the format that a user has chosen for a key's values. It is
	// called from several goroutines.
	FormatOf func(key string) decode.Choice
	// Progress counts the keys, or the elements, that were read.
	Progress providers.Progress
	// MaxCellBytes is as in [providers.RunOptions].
	MaxCellBytes int
	// FullPages makes a page wait until it is full. Otherwise it has the rows that have come.
	FullPages bool
}

func (o *Options) formatOf(key string) decode.Choice {
	if o.FormatOf == nil {
		return decode.Choice{}
	}
	return o.FormatOf(key)
}

// execution is one run of a translated query. All but its readings are on one goroutine.
type execution struct {
	*translation
	streamer providers.KeyStreamer
	options  Options
	ctx      context.Context

	tables    []*table
	functions functions
	// held is the memory beside SQLite's own.
	held int
	// read counts rows, of about so many as are expected.
	read     atomic.Int64
	expected int64
	// misses counts the keys that a join has asked for in this pass, and not got. The pass ends at budget.
	misses, budget int
}

func newExecution(t *translation, streamer providers.KeyStreamer, options Options) *execution {
	e := &execution{translation: t, streamer: streamer, options: options}
	e.functions.strays = make([]int64, len(t.conversions))
	for _, s := range t.sources {
		table := &table{source: s, execution: e, scans: map[string]*scan{}, fetched: map[string]vtab.Rows{}}
		table.had = make([]bool, len(s.columns))
		e.tables = append(e.tables, table)
	}
	if known := options.Known; known != nil && known.Complete && len(t.sources) == 1 && !t.sources[0].Elements {
		e.expected = t.sources[0].Seen(known)
	}
	return e
}

// report counts further rows. There is a total for as long as it holds.
func (e *execution) report(rows int64) {
	read, total := e.read.Add(rows), e.expected
	if read > total || total == 0 {
		total = providers.Unknown
	}
	e.options.Progress.Report(read, total)
}

func (e *execution) prepare(sql string) (*vtab.Statement, error) {
	schema := vtab.Schema{Tables: map[string]vtab.Table{}, Functions: e.functions.all(), Proceed: e.proceed}
	schema.MaxValueBytes = maxValueBytes()
	for _, t := range e.tables {
		schema.Tables[t.table] = t
	}
	return vtab.Prepare(sql, schema)
}

func (e *execution) proceed(inSQLite int64) error {
	if inSQLite+int64(e.held) > int64(maxMemory) {
		return errTooLarge
	}
	return e.ctx.Err()
}

func (e *execution) hold(bytes int) error {
	e.held += bytes
	return e.proceed(0)
}

// run gives emit the rows of the query.
func (e *execution) run(ctx context.Context, emit func([]vtab.Value) error) error {
	e.ctx = ctx
	statement, err := e.prepare(e.sql)
	if err != nil {
		return err
	}
	defer e.close(statement)
	return e.each(statement, emit)
}

func (e *execution) close(statement *vtab.Statement) {
	statement.Close()
	for _, t := range e.tables {
		for _, s := range t.scans {
			s.feed.close()
		}
	}
}

func (e *execution) each(statement *vtab.Statement, emit func([]vtab.Value) error) error {
	if e.joins {
		return e.eachJoined(statement, emit)
	}
	return eachRow(statement, emit)
}

func eachRow(statement *vtab.Statement, emit func([]vtab.Value) error) error {
	defer statement.Reset()
	for {
		row, err := statement.Next()
		if row == nil {
			return err
		}
		if err := emit(row); err != nil {
			return err
		}
	}
}

func count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(n) + " " + many
}

// notes tell what a finished query has passed over.
func (e *execution) notes(q *Query) (notes []string) {
	for _, t := range e.tables {
		notes = append(notes, t.notes(q)...)
	}
	// A field that is converted in several places has the same strays in each.
	most := map[string]int64{}
	for i, label := range e.conversions {
		most[label] = max(most[label], e.functions.strays[i])
	}
	for _, label := range e.conversions {
		of := ""
		if label != "" && !q.hides(label) {
			of = " of " + texts.ShortName(label)
		}
		if n := most[label]; n > 0 {
			notes = append(notes, count(n, "value"+of+" is no number, so it was", "values"+of+" are no numbers, so they were")+
				" left out of comparisons and sums.")
		}
		delete(most, label)
	}
	return slices.Compact(notes)
}

// hides reports whether a name is a secret that was put in the wrong quotes.
func (q *Query) hides(name string) bool {
	for i, secret := range secretTokens(q.tokens) {
		if secret && q.tokens[i].kind == quotedName && q.tokens[i].value() == name {
			return true
		}
	}
	return false
}

func (t *table) notes(q *Query) (notes []string) {
	pattern, row := texts.ShortName(t.Pattern), "key"
	if t.Elements {
		row = "element"
	}
	if t.keys == 0 && t.scanned {
		return []string{"No key matches " + pattern + "."}
	}
	named := false
	for i, c := range t.columns {
		named = named || (c.path != nil && !c.guessed)
		had := t.had[i] || (c.guessed && t.execution.someHad(c.path))
		if len(c.uses) > 0 && t.rows > 0 && !had && !q.hides(c.uses[0].value()) {
			notes = append(notes, fmt.Sprintf("No %s that was read of %s has the field %s.", row, pattern, c.path))
		}
	}
	if t.unparsed > 0 && (named || slices.Contains(t.execution.stars, t.source)) {
		notes = append(notes, count(t.unparsed, "value of "+pattern+" does not parse, so it has",
			"values of "+pattern+" do not parse, so they have")+" no fields.")
	}
	return notes
}

// someHad reports whether a row of any source had a field.
func (e *execution) someHad(field path) bool {
	for _, t := range e.tables {
		for i, c := range t.columns {
			if t.had[i] && slices.Equal(c.path, field) {
				return true
			}
		}
	}
	return false
}
