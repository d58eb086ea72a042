//go:build duckdb

package duckdb

import (
	"context"
	"io"

	duck "github.com/duckdb/duckdb-go-bindings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/relational"
)

type rows struct {
	*conn
	ctx     context.Context
	request relational.Request
	// guarded is true if a read-only transaction was begun for this statement.
	guarded bool

	statement duck.PreparedStatement
	result    duck.Result
	columns   []string
	notes     []string

	chunk    duck.DataChunk
	readers  []reader
	at, size int
}

// describe finds the columns. A statement that is not a query has only a count, or nothing.
func (r *rows) describe() {
	switch duck.ResultReturnType(r.result) {
	case duck.ResultTypeChangedRows:
		r.notes = []string{relational.Changed(int64(duck.RowsChanged(&r.result)))}
	case duck.ResultTypeQueryResult:
		for i := range duck.ColumnCount(&r.result) {
			r.columns = append(r.columns, duck.ColumnName(&r.result, i))
		}
	}
}

func (r *rows) Columns() []string { return r.columns }

func (r *rows) Notes() []string { return r.notes }

func (r *rows) Next(row []providers.Cell) error {
	if r.columns == nil {
		return io.EOF
	}
	for r.at == r.size {
		if err := r.fetch(); err != nil {
			return err
		}
	}
	for i, read := range r.readers {
		row[i] = read(r.at)
	}
	r.at++
	return nil
}

func (r *rows) fetch() error {
	duck.DestroyDataChunk(&r.chunk)
	r.at, r.size, r.readers = 0, 0, r.readers[:0]
	next := func() error { r.chunk = duck.FetchChunk(r.result); return nil }
	// Any other statement has been committed by now, and must not be reported as stopped.
	if !r.request.Read {
		_ = next()
	} else if err := r.interruptibly(next); err != nil {
		return err
	}
	if r.chunk.Ptr == nil {
		if message := duck.ResultError(&r.result); message != "" {
			return r.failure(r.request.SQL, message)
		}
		return io.EOF
	}
	for i, name := range r.columns {
		read := readerOf(duck.DataChunkGetVector(r.chunk, duck.IdxT(i)))
		if read == nil {
			return providers.Errorf(providers.CodeUnsupported,
				"The statement ran, but its column %s has a type that cannot be shown. Cast it to JSON or VARCHAR.", texts.Name(name))
		}
		r.readers = append(r.readers, read)
	}
	r.size = int(duck.DataChunkGetSize(r.chunk))
	return nil
}

func (r *rows) destroy() {
	duck.DestroyDataChunk(&r.chunk)
	duck.DestroyResult(&r.result)
	duck.DestroyPrepare(&r.statement)
}

func (r *rows) Close() {
	r.destroy()
	if r.guarded {
		r.exec("ROLLBACK")
	} else if r.request.Scope == relational.Transaction || r.transaction != relational.NoTransaction {
		r.learnTransaction()
	}
	r.detach()
}
