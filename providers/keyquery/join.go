package keyquery

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"keyplan/providers"
	"keyplan/providers/keyquery/internal/vtab"
)

// SQLite asks for the keys of a join one at a time, and a round trip for each would be too slow.
// So a join runs in passes. A key that has not been fetched is noted and counts as absent. The
// noted keys are then fetched together and the query runs again, from memory, until a pass has
// missed none. The rows before a pass's first miss are final, and the next pass starts with the same.
const (
	firstBudget = 1000
	// maxSmallPasses ends passes that find only a few keys each, as those of a chain do. All that
	// the pattern matches is then read.
	maxSmallPasses = 8
)

var errBudget = errors.New("the pass has missed enough keys")

func (e *execution) eachJoined(statement *vtab.Statement, emit func([]vtab.Value) error) error {
	e.budget = firstBudget
	given := 0
	for small := 0; ; {
		var err error
		if e.volatile {
			err = e.heldPass(statement, emit)
		} else {
			err = e.pass(statement, given, func(row []vtab.Value) error {
				given++
				return emit(row)
			})
		}
		if e.misses == 0 {
			return err
		}
		if e.misses < e.budget {
			small++
		} else {
			e.budget *= 4
		}
		for _, t := range e.tables {
			t.readWhole = t.readWhole || (small > maxSmallPasses && len(t.missing) > 0)
			if err := t.fetchMissing(); err != nil {
				return err
			}
		}
	}
}

// pass runs the query once. It gives emit the rows after some first ones, until it misses a key.
func (e *execution) pass(statement *vtab.Statement, skipped int, emit func([]vtab.Value) error) error {
	e.misses = 0
	clear(e.functions.strays)
	return eachRow(statement, func(row []vtab.Value) error {
		skipped--
		if e.misses > 0 || skipped >= 0 {
			return nil
		}
		return emit(row)
	})
}

// heldPass is for a query whose next pass may start with other rows. It gives all of them or none.
func (e *execution) heldPass(statement *vtab.Statement, emit func([]vtab.Value) error) error {
	var rows [][]vtab.Value
	held := 0
	defer func() { e.held -= held }()
	err := e.pass(statement, 0, func(row []vtab.Value) error {
		size := (len(row) + 1) * int(unsafe.Sizeof(row[0]))
		for i := range row {
			size += len(row[i].Bytes)
		}
		rows, held = append(rows, kept(row)), held+size
		return e.hold(size)
	})
	for i := 0; i < len(rows) && err == nil && e.misses == 0; i++ {
		err = emit(rows[i])
	}
	return err
}

// kept returns a copy of a row that outlasts the next.
func kept(row []vtab.Value) []vtab.Value {
	row = slices.Clone(row)
	for i := range row {
		row[i].Bytes = strings.Clone(row[i].Bytes)
	}
	return row
}

// lookupPlan finds rows by the key, or else by another column that equals one of the other side's.
func (t *table) lookupPlan(request vtab.Request, exact bool) (plan vtab.Plan, ok bool) {
	for _, c := range request.Constraints {
		switch {
		case c.Op != vtab.Equal || t.supplied != nil:
		case c.Column == 0 && !exact:
			return vtab.Plan{Uses: []vtab.Constraint{c}, Rows: 1, Cost: 1, Open: t.byKey}, true
		case !c.Constant && !c.List && t.columns[c.Column].kind() == textKind:
			ok, plan = true, vtab.Plan{Uses: []vtab.Constraint{c}, Rows: 5, Cost: 20}
			plan.Open = func(values [][]vtab.Value) (vtab.Reading, error) { return t.byColumn(c.Column, values[0]) }
		}
	}
	return plan, ok
}

func (t *table) byKey(values [][]vtab.Value) (reading vtab.Reading, err error) {
	e := t.execution
	for _, name := range t.matching(values[0]) {
		rows, asked := t.fetched[name]
		if !asked && t.readWhole {
			index, err := t.indexOf(0)
			if err != nil {
				return reading, err
			}
			rows = index[name]
		} else if !asked {
			t.fetched[name], t.missing = nil, append(t.missing, name)
			e.misses++
			e.held += mapEntryBytes + len(name)
		}
		reading.First = extended(reading.First, rows)
	}
	if e.misses >= e.budget {
		return reading, errBudget
	}
	return reading, nil
}

// extended appends rows. Where there were none before it spares the copy, and a later append
// still leaves the rows that it was given alone.
func extended(rows, more vtab.Rows) vtab.Rows {
	if rows == nil {
		return slices.Clip(more)
	}
	return append(rows, more...)
}

func (t *table) fetchMissing() error {
	request := t.request()
	request.Names, t.missing = t.missing, nil
	if len(request.Names) == 0 {
		return nil
	}
	f := t.open(request)
	defer f.close()
	return t.index(f.next, 0, t.fetched)
}

// index sorts rows into a map by the text of a column.
func (t *table) index(next func() (vtab.Rows, error), column int, into map[string]vtab.Rows) error {
	cells := make([][]byte, len(t.columns))
	for {
		rows, err := next()
		if rows == nil {
			return err
		}
		known, size := len(into), len(rows)
		for len(rows) > 0 {
			var row vtab.Rows
			row, rows = rows.Cut(cells)
			if text, ok := vtab.TextOf(cells[column]); ok {
				into[string(text)] = extended(into[string(text)], row)
			}
		}
		if err := t.execution.hold(size + (len(into)-known)*mapEntryBytes); err != nil {
			return err
		}
	}
}

// indexOf returns all that the pattern matches, by the text of a column.
func (t *table) indexOf(column int) (index map[string]vtab.Rows, err error) {
	if t.all == nil {
		t.all = t.scan(t.request())
	}
	if index = t.all.indexes[column]; index == nil {
		index = map[string]vtab.Rows{}
		if err := t.index(t.all.reading().Next, column, index); err != nil {
			return nil, err
		}
		t.all.indexes[column] = index
	}
	return index, nil
}

func (t *table) byColumn(column int, values []vtab.Value) (reading vtab.Reading, err error) {
	index, err := t.indexOf(column)
	if err != nil {
		return reading, err
	}
	for _, v := range values {
		if v.Kind == vtab.Text {
			reading.First = extended(reading.First, index[v.Bytes])
		}
	}
	return reading, nil
}

// scan is a reading that is kept as far as it has come, to be read again.
type scan struct {
	feed    *feed
	batches []vtab.Rows
	indexes map[int]map[string]vtab.Rows
}

func (t *table) scan(request providers.KeyRequest) *scan {
	elements := request.Elements
	name := fmt.Sprintf("%#v %v %v %v %q", request.Names,
		elements.Reverse, elements.Positions, elements.Scores, []string{elements.Match, elements.From, elements.To})
	if t.scans[name] == nil {
		t.scans[name] = &scan{feed: t.open(request), indexes: map[int]map[string]vtab.Rows{}}
	}
	return t.scans[name]
}

func (s *scan) reading() vtab.Reading {
	at := 0
	return vtab.Reading{Next: func() (vtab.Rows, error) {
		if at == len(s.batches) {
			rows, err := s.feed.next()
			if rows == nil {
				return nil, err
			}
			s.batches = append(s.batches, rows)
			if err := s.feed.table.execution.hold(cap(rows)); err != nil {
				return nil, err
			}
		}
		at++
		return s.batches[at-1], nil
	}}
}
