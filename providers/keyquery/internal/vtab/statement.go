// Package vtab runs one SELECT in the embedded SQLite, over virtual tables and functions
// that Go provides. It has no database file, and spills nothing to the disk.
//
// The SQLite driver has virtual tables only under a build tag, which `go install` does not
// set, so this package calls the driver's copy of the library itself.
package vtab

// #include "bridge.h"
import "C"

import (
	"cmp"
	"errors"
	"runtime"
	"runtime/cgo"
	"slices"
	"unsafe"

	_ "github.com/mattn/go-sqlite3" // links the library
)

// Error is SQLite's own refusal of a statement.
type Error struct{ Message string }

func (e *Error) Error() string { return e.Message }

// ErrTooLarge means that SQLite could not get the memory for a value.
var ErrTooLarge = errors.New("a value is too large")

// Function is a function of SQL with up to three arguments.
type Function struct {
	Arguments int
	Call      func(arguments []Value) (Value, error)
}

// Schema is all that a statement can reach.
type Schema struct {
	Tables    map[string]Table
	Functions map[string]Function
	// MaxValueBytes bounds one value, of which SQLite may make several copies between two calls of Proceed.
	MaxValueBytes int
	// Proceed is called often while the statement runs, with the bytes by which SQLite has
	// grown since it was prepared. An error ends the statement.
	Proceed func(memory int64) error
}

// Statement is a prepared SELECT, for one goroutine at a time.
type Statement struct {
	db        *C.sqlite3
	statement *C.sqlite3_stmt
	proceed   func(memory int64) error
	baseline  int64
	handles   []cgo.Handle
	// err is why a callback failed.
	err error

	row    []C.bridge_value
	values []Value
	// arguments and answer serve the calls of functions.
	arguments [C.BRIDGE_MAX_ARGUMENTS]Value
	answer    []byte
	pinned    runtime.Pinner
}

// Prepare compiles a SELECT. It reads no table.
func Prepare(sql string, schema Schema) (*Statement, error) {
	s := &Statement{proceed: schema.Proceed, baseline: int64(C.sqlite3_memory_used())}
	if err := s.prepare(sql, schema); err != nil {
		s.Close()
		return nil, err
	}
	columns := C.sqlite3_column_count(s.statement)
	s.row, s.values = make([]C.bridge_value, columns), make([]Value, columns)
	return s, nil
}

// cText returns a text for the time of one call.
func cText(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s + "\x00"))) }

func (s *Statement) handle(state any) C.uintptr_t {
	s.handles = append(s.handles, cgo.NewHandle(state))
	return C.uintptr_t(s.handles[len(s.handles)-1])
}

func (s *Statement) prepare(sql string, schema Schema) error {
	var db *C.sqlite3
	status := C.sqlite3_open_v2(cText(""), &db, C.SQLITE_OPEN_READWRITE|C.SQLITE_OPEN_MEMORY|C.SQLITE_OPEN_NOMUTEX, nil)
	s.db = db
	if status != C.SQLITE_OK {
		return s.failure(status)
	}
	C.sqlite3_limit(db, C.SQLITE_LIMIT_ATTACHED, 0)
	C.sqlite3_limit(db, C.SQLITE_LIMIT_LENGTH, C.int(schema.MaxValueBytes))
	status = C.sqlite3_exec(db, cText("PRAGMA temp_store = MEMORY"), nil, nil, nil)
	for name, t := range schema.Tables {
		status = cmp.Or(status, C.bridge_add_table(db, cText(name), s.handle(&table{Table: t, owner: s})))
	}
	for name, f := range schema.Functions {
		status = cmp.Or(status, C.bridge_add_function(db, cText(name), C.int(f.Arguments), s.handle(&function{f, s})))
	}
	var statement *C.sqlite3_stmt
	if status == C.SQLITE_OK {
		status = C.sqlite3_prepare_v2(db, cText(sql), -1, &statement, nil)
	}
	s.statement = statement
	switch {
	case status != C.SQLITE_OK:
		return s.failure(status)
	case statement == nil || C.sqlite3_stmt_readonly(statement) == 0:
		return &Error{"not a SELECT"}
	}
	C.bridge_watch(db, s.handle(s))
	return nil
}

func (s *Statement) failure(status C.int) error {
	switch {
	case s.err != nil:
		return s.err
	case status == C.SQLITE_NOMEM || status == C.SQLITE_TOOBIG:
		return ErrTooLarge
	}
	return &Error{C.GoString(C.sqlite3_errmsg(s.db))}
}

// Next returns the next row, which is valid until the next call, or nil after the last.
func (s *Statement) Next() ([]Value, error) {
	switch status := C.bridge_step(s.statement, unsafe.SliceData(s.row), C.int(len(s.row))); status {
	case C.SQLITE_DONE:
		return nil, nil
	case C.SQLITE_ROW:
		for i := range s.row {
			s.values[i] = valueOf(&s.row[i])
		}
		return s.values, nil
	default:
		return nil, s.failure(status)
	}
}

// Reset closes the statement's cursors, and lets it run again.
func (s *Statement) Reset() {
	C.sqlite3_reset(s.statement)
	s.err = nil
}

// Close frees the statement, and closes its cursors.
func (s *Statement) Close() {
	C.sqlite3_finalize(s.statement)
	C.sqlite3_close(s.db)
	for _, handle := range s.handles {
		handle.Delete()
	}
	s.pinned.Unpin()
}

// succeeded tells C whether a callback did, and keeps its error for [Statement.Next].
func (s *Statement) succeeded(err error) C.int {
	if err == nil {
		return 1
	}
	s.err = cmp.Or(s.err, err)
	return 0
}

//export goProceed
func goProceed(handle C.uintptr_t, memory C.longlong) C.int {
	s := cgo.Handle(handle).Value().(*Statement)
	return s.succeeded(s.proceed(int64(memory) - s.baseline))
}

type function struct {
	Function
	owner *Statement
}

//export goCall
func goCall(handle C.uintptr_t, arguments *C.bridge_value, count C.int) *C.char {
	f := cgo.Handle(handle).Value().(*function)
	s, given := f.owner, unsafe.Slice(arguments, count)
	for i := range given {
		s.arguments[i] = valueOf(&given[i])
	}
	result, err := f.Call(s.arguments[:count])
	if s.succeeded(err) == 0 {
		return nil
	}
	if size := rowHeader + len(result.Bytes); size > cap(s.answer) {
		s.pinned.Unpin()
		s.answer = slices.Grow(s.answer[:0], size)
		s.pinned.Pin(unsafe.SliceData(s.answer))
	}
	return (*C.char)(unsafe.Pointer(unsafe.SliceData(result.Pack(s.answer[:0]))))
}
