package keyquery

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery/internal/vtab"
)

// table is a source as SQLite reads it. It passes on to the engine what that can narrow,
// and leaves every comparison to SQLite.
type table struct {
	*source
	execution *execution
	tally
	// scanned says that a reading of all that the pattern matches has reached its end.
	scanned bool
	// supplied, unless it is nil, takes the place of the engine's keys.
	supplied []providers.KeyRow

	// The rest serves a join. scans are by their request, and all is the one that nothing narrows.
	// fetched has the rows of the keys that were looked up, and missing the names that are to be.
	// readWhole gives up looking up.
	scans     map[string]*scan
	all       *scan
	fetched   map[string]vtab.Rows
	missing   []string
	readWhole bool
}

// Columns implements [vtab.Table].
func (t *table) Columns() int { return len(t.columns) }

// Plan implements [vtab.Table].
func (t *table) Plan(request vtab.Request) vtab.Plan {
	_, exact := t.Start()
	joins := t.execution.joins
	if lookup, ok := t.lookupPlan(request, exact); joins && ok {
		return lookup
	}
	plan := vtab.Plan{Rows: 1e6}
	if exact {
		plan.Rows = 1e3
	}
	ordered, reverse := t.inOrder(request, exact)
	for _, c := range request.Constraints {
		if (c.Constant || !joins) && t.narrows(c, ordered) {
			plan.Uses, plan.Rows = append(plan.Uses, c), max(10, plan.Rows/10)
		}
	}
	byKey := slices.ContainsFunc(request.Order, func(o vtab.Order) bool { return o.Column < 1 })
	grouped := request.Grouping && !joins && !byKey
	plan.Ordered, plan.Cost = ordered || grouped, float64(plan.Rows)
	plan.Open = func(values [][]vtab.Value) (vtab.Reading, error) {
		wanted := t.request()
		wanted.Elements.Reverse = reverse
		for i, c := range plan.Uses {
			t.narrow(&wanted, c, values[i])
		}
		if joins && t.supplied == nil {
			return t.scan(wanted).reading(), nil
		}
		f := t.open(wanted)
		if grouped {
			defer f.close()
			return t.group(f, request.Order)
		}
		return vtab.Reading{Next: f.next, Close: f.close}, nil
	}
	return plan
}

// inOrder reports whether an engine has the rows in the order that is asked for, and from which end.
func (t *table) inOrder(request vtab.Request, exact bool) (ordered, reverse bool) {
	if !exact || len(request.Order) != 1 || request.Grouping || request.Order[0].Column < 0 || t.supplied != nil {
		return false, false
	}
	name := t.columns[request.Order[0].Column].builtIn
	ordered = name == Position || name == Score
	return ordered, ordered && request.Order[0].Descending
}

func (t *table) narrows(c vtab.Constraint, ordered bool) bool {
	switch name := t.columns[c.Column].builtIn; {
	case name == Key:
		return c.Op == vtab.Equal
	case c.List:
		return false
	case name == Member:
		return !ordered && !t.has(Position) && (matches(c.Op) || boundsBelow(c.Op) || boundsAbove(c.Op))
	case name == Position || name == Score:
		return boundsBelow(c.Op) || boundsAbove(c.Op)
	}
	return false
}

func matches(op vtab.Op) bool { return op == vtab.Equal || op == vtab.Like || op == vtab.Glob }

func boundsBelow(op vtab.Op) bool {
	return op == vtab.Equal || op == vtab.Greater || op == vtab.GreaterOrEqual
}

func boundsAbove(op vtab.Op) bool {
	return op == vtab.Equal || op == vtab.Less || op == vtab.LessOrEqual
}

// narrow leaves out of a request only what cannot meet a constraint.
func (t *table) narrow(request *providers.KeyRequest, c vtab.Constraint, values []vtab.Value) {
	switch elements := &request.Elements; t.columns[c.Column].builtIn {
	case Key:
		request.Names = t.matching(values)
	case Member:
		if values[0].Kind == vtab.Text {
			narrowMembers(elements, c.Op, values[0].Bytes)
		}
	case Position:
		elements.Positions = bounded(elements.Positions, c.Op, values[0])
	case Score:
		elements.Scores = bounded(elements.Scores, c.Op, values[0])
	}
}

func narrowMembers(elements *providers.ElementRange, op vtab.Op, text string) {
	if matches(op) {
		elements.Match = globOf(op, text)
	}
	if boundsBelow(op) {
		elements.From = text
	}
	if boundsAbove(op) {
		elements.To = text
	}
}

// matching returns the names among some values that the pattern matches, each once.
func (t *table) matching(values []vtab.Value) []string {
	names := []string{}
	for _, v := range values {
		if v.Kind == vtab.Text && inventory.MatchGlob(t.Pattern, v.Bytes) {
			names = append(names, v.Bytes)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// globOf returns a Redis glob that matches all that a comparison of SQL does. That works on
// characters, where Redis has bytes, so each wildcard becomes a star.
func globOf(op vtab.Op, pattern string) string {
	if op == vtab.Equal {
		return inventory.EscapeGlob(pattern)
	}
	var glob strings.Builder
	for i := range len(pattern) {
		switch c := pattern[i]; {
		case op == vtab.Glob && c == '[':
			return glob.String() + "*"
		case op == vtab.Glob && (c == '*' || c == '?'), op == vtab.Like && (c == '%' || c == '_'):
			glob.WriteByte('*')
		case op == vtab.Like && 'a' <= c|0x20 && c|0x20 <= 'z':
			fmt.Fprintf(&glob, "[%c%c]", c|0x20, c&^0x20)
		default:
			glob.WriteString(inventory.EscapeGlob(pattern[i : i+1]))
		}
	}
	return glob.String()
}

func bounded(within *providers.Interval, op vtab.Op, v vtab.Value) *providers.Interval {
	if v.Kind != vtab.Integer && v.Kind != vtab.Real {
		return within
	}
	if within == nil {
		within = &providers.Interval{Min: math.Inf(-1), Max: math.Inf(1)}
	}
	bound := v.Real() + float64(v.Integer())
	if boundsBelow(op) {
		within.Min = max(within.Min, bound)
	}
	if boundsAbove(op) {
		within.Max = min(within.Max, bound)
	}
	return within
}

// bucket is the rows of one group. The last starts at an offset.
type bucket struct {
	rows vtab.Rows
	last int
}

// mapEntryBytes is about what an entry of a map takes, beside its key and what it points to.
const mapEntryBytes = 96

// group puts the rows of each group together as they come, which spares SQLite a sort once all
// have. Rows that are the same are held once, so counting by a field takes next to no memory.
func (t *table) group(f *feed, by []vtab.Order) (vtab.Reading, error) {
	buckets, cells := map[string]*bucket{}, make([][]byte, len(t.columns))
	var name []byte
	for {
		rows, err := f.next()
		if rows == nil && err == nil {
			break
		}
		grown := 0
		for len(rows) > 0 {
			var row vtab.Rows
			row, rows = rows.Cut(cells)
			name = name[:0]
			for _, term := range by {
				name = append(name, cells[term.Column]...)
			}
			b := buckets[string(name)]
			if b == nil {
				b, grown = &bucket{}, grown+mapEntryBytes+len(name)
				buckets[string(name)] = b
			} else if b.rows[b.last:].Merge(row) {
				continue
			}
			b.rows, b.last, grown = append(b.rows, row...), len(b.rows), grown+len(row)
		}
		if err == nil {
			err = t.execution.hold(grown)
		}
		if err != nil {
			return vtab.Reading{}, err
		}
	}
	return readBuckets(buckets), nil
}

// readBuckets gives the groups in the order of their first column, which people expect of GROUP BY.
func readBuckets(buckets map[string]*bucket) vtab.Reading {
	names := slices.SortedFunc(maps.Keys(buckets), func(a, b string) int {
		first, _ := vtab.TextOf(a)
		second, _ := vtab.TextOf(b)
		return strings.Compare(first, second)
	})
	return vtab.Reading{Next: func() (rows vtab.Rows, _ error) {
		if len(names) > 0 {
			rows, names = buckets[names[0]].rows, names[1:]
		}
		return rows, nil
	}}
}
