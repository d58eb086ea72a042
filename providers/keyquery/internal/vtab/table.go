package vtab

// #include "bridge.h"
import "C"

import (
	"runtime"
	"runtime/cgo"
	"strconv"
	"strings"
	"unsafe"
)

// Table is a virtual table. Its columns are called c0, c1 and so on.
type Table interface {
	Columns() int
	// Plan offers one way to read the table. SQLite asks several times, and takes the cheapest.
	Plan(request Request) Plan
}

// Request is what SQLite would like of a reading.
type Request struct {
	// Constraints compare by bytes. SQLite checks them on every row, so a plan may give more.
	Constraints []Constraint
	Order       []Order
	// Grouping says that rows need not be in Order, so long as equal ones are together.
	Grouping bool
}

// Constraint compares a column with something that is known when the reading starts.
type Constraint struct {
	Column int
	Op     Op
	// List is true for IN, and Constant for a literal.
	List, Constant bool

	place C.int
}

// Op is how a [Constraint] compares. There are more than these.
type Op uint8

// The comparisons, by SQLite's numbers.
const (
	Equal          Op = 2
	Greater        Op = 4
	LessOrEqual    Op = 8
	Less           Op = 16
	GreaterOrEqual Op = 32
	Like           Op = 65
	Glob           Op = 66
)

// Order is one term of an ORDER BY or GROUP BY.
type Order struct {
	Column     int
	Descending bool
}

// Plan is one way to read a table.
type Plan struct {
	// Uses are the constraints whose values Open gets.
	Uses []Constraint
	// Ordered says that the rows come in the requested order.
	Ordered bool
	Rows    int64
	Cost    float64
	// Open starts a reading. It has the values of each of Uses: one, or those of a list.
	Open func(values [][]Value) (Reading, error)
}

// Reading is one pass over a table. Its functions are nil where First is all of it.
type Reading struct {
	First Rows
	// Next returns further rows, which must not change meanwhile, and nil after the last.
	Next  func() (Rows, error)
	Close func()
}

type table struct {
	Table
	owner *Statement
	plans []Plan
}

type cursor struct {
	table   *table
	reading Reading
	values  [][]Value
	pinned  runtime.Pinner
}

// ColumnName is what SQL calls a column of a table.
func ColumnName(column int) string { return "c" + strconv.Itoa(column) }

//export goDeclare
func goDeclare(handle C.uintptr_t, db *C.sqlite3, columns *C.int) C.int {
	names := make([]string, cgo.Handle(handle).Value().(*table).Columns())
	for i := range names {
		names[i] = ColumnName(i)
	}
	*columns = C.int(len(names))
	return C.sqlite3_declare_vtab(db, cText("CREATE TABLE t("+strings.Join(names, ",")+")"))
}

//export goPlan
func goPlan(handle C.uintptr_t, info *C.sqlite3_index_info) {
	t := cgo.Handle(handle).Value().(*table)
	request := Request{Grouping: C.sqlite3_vtab_distinct(info) == 1}
	for i, constraint := range unsafe.Slice(info.constraints, info.constraint_count) {
		place := C.int(i)
		if constraint.usable == 0 || constraint.column < 0 || C.GoString(C.sqlite3_vtab_collation(info, place)) != "BINARY" {
			continue
		}
		var literal *C.sqlite3_value
		request.Constraints = append(request.Constraints, Constraint{
			Column: int(constraint.column), Op: Op(constraint.op), place: place,
			List:     C.sqlite3_vtab_in(info, place, -1) != 0,
			Constant: C.sqlite3_vtab_rhs_value(info, place, &literal) == C.SQLITE_OK,
		})
	}
	for _, term := range unsafe.Slice(info.order, info.order_count) {
		request.Order = append(request.Order, Order{int(term.column), term.descending != 0})
	}
	plan := t.Plan(request)
	for i, constraint := range plan.Uses {
		unsafe.Slice(info.usage, info.constraint_count)[constraint.place].argument = C.int(i + 1)
		if constraint.List {
			C.sqlite3_vtab_in(info, constraint.place, 1)
		}
	}
	if plan.Ordered {
		info.ordered = 1
	}
	info.plan, info.rows, info.cost = C.int(len(t.plans)), C.longlong(plan.Rows), C.double(plan.Cost)
	t.plans = append(t.plans, plan)
}

//export goOpen
func goOpen(handle C.uintptr_t) C.uintptr_t {
	return C.uintptr_t(cgo.NewHandle(&cursor{table: cgo.Handle(handle).Value().(*table)}))
}

//export goClose
func goClose(handle C.uintptr_t) {
	cgo.Handle(handle).Value().(*cursor).stop()
	cgo.Handle(handle).Delete()
}

func (c *cursor) stop() {
	if c.reading.Close != nil {
		c.reading.Close()
	}
	c.reading = Reading{}
	c.pinned.Unpin()
}

//export goStart
func goStart(to *C.bridge_cursor, number, count C.int, values **C.sqlite3_value) C.int {
	c := cgo.Handle(to.state).Value().(*cursor)
	c.stop()
	plan := &c.table.plans[number]
	c.values = c.values[:0]
	for i, value := range unsafe.Slice(values, count) {
		c.values = append(c.values, valuesOf(value, plan.Uses[i].List))
	}
	var err error
	c.reading, err = plan.Open(c.values)
	c.give(to, c.reading.First, c.reading.Next == nil)
	return c.table.owner.succeeded(err)
}

// valuesOf returns a copy of a value, or of all those of a list.
func valuesOf(value *C.sqlite3_value, list bool) (values []Value) {
	add := func(value *C.sqlite3_value) {
		var read C.bridge_value
		C.bridge_read(value, &read)
		copied := valueOf(&read)
		copied.Bytes = strings.Clone(copied.Bytes)
		values = append(values, copied)
	}
	if !list {
		add(value)
		return values
	}
	var next *C.sqlite3_value
	for C.sqlite3_vtab_in_first(value, &next); next != nil; C.sqlite3_vtab_in_next(value, &next) {
		add(next)
	}
	return values
}

//export goFill
func goFill(to *C.bridge_cursor) C.int {
	c := cgo.Handle(to.state).Value().(*cursor)
	rows, err := c.reading.Next()
	c.give(to, rows, rows == nil)
	return c.table.owner.succeeded(err)
}

// give lends rows to the C side, until the next are given.
func (c *cursor) give(to *C.bridge_cursor, rows Rows, last bool) {
	to.at, to.size, to.last = 0, C.size_t(len(rows)), 0
	c.pinned.Unpin()
	if len(rows) > 0 {
		c.pinned.Pin(&rows[0])
		to.rows = C.uintptr_t(uintptr(unsafe.Pointer(&rows[0])))
	}
	if last {
		to.last = 1
	}
}
