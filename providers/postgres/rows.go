package postgres

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/relational"
)

// rows reads values in the server's text form, so no number is rounded on the way.
type rows struct {
	*conn
	request relational.Request
	// after is what ends the statement's guard. The server skips it after an error.
	after    []string
	results  *pgconn.MultiResultReader
	reader   *pgconn.ResultReader
	columns  []string
	types    []uint32
	tag      pgconn.CommandTag
	finished bool
}

func (r *rows) Columns() []string { return r.columns }

func (r *rows) Next(row []providers.Cell) error {
	if !r.reader.NextRow() {
		r.tag, _ = r.reader.Close()
		// A deferred constraint fails only at the commit, after the last row.
		return cmp.Or(r.finish(), io.EOF)
	}
	for i, value := range r.reader.Values() {
		row[i] = r.cellOf(r.types[i], value)
	}
	return nil
}

func (r *rows) Notes() []string {
	if verb, _, _ := strings.Cut(strings.ToLower(r.tag.String()), " "); relational.ChangesRows(verb) || verb == "copy" {
		return append(r.notices, relational.Changed(r.tag.RowsAffected()))
	}
	return r.notices
}

func (r *rows) Close() {
	if !r.finished {
		_ = r.finish()
	}
}

// finish reads to the end of the server's answer, and leaves the session as the guard found it.
func (r *rows) finish() error {
	err := r.results.Close()
	r.finished = true
	if r.after != nil && !r.raw.IsClosed() && r.Transaction() == relational.FailedTransaction {
		r.execBriefly(strings.Join(r.after, "; "))
	}
	if verb := r.request.Verb; err == nil && (verb == "reset" || verb == "discard") {
		r.execBriefly(r.setup)
	}
	r.used = time.Now()
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil:
		return nil
	case refused && !r.raw.IsClosed():
		return r.failureOf(refusal)
	case r.request.Read || pgconn.SafeToRetry(err):
		return providers.Errorf(providers.CodeConnection, "The connection to PostgreSQL was lost (%s). Run the statement again.", texts.Escape(err.Error()))
	}
	return providers.Errorf(providers.CodeOutcomeUnknown,
		"The connection to PostgreSQL was lost after the statement was sent (%s). Check whether it took effect before you run it again.", texts.Escape(err.Error()))
}

func (r *rows) failureOf(refusal *pgconn.PgError) error {
	message := refusal.Message + " (SQLSTATE " + refusal.Code + "). " + refusal.Detail + " " + refusal.Hint
	failure := &relational.Failure{Code: providers.CodeStatement, Message: r.charset.decode(message), Offset: -1}
	if refusal.Position > 0 {
		failure.Offset = relational.OffsetOf(r.request.SQL, int(refusal.Position)-1)
	}
	const insufficientPrivilege, readOnlyTransaction = "42501", "25006"
	if refusal.Code == insufficientPrivilege || refusal.Code == readOnlyTransaction {
		failure.Code = providers.CodePermission
	}
	return failure
}

// The object ids of built-in types, which never change.
const (
	boolType, byteaType                   = 16, 17
	int8Type, int2Type, int4Type, oidType = 20, 21, 23, 26
	float4Type, float8Type, numericType   = 700, 701, 1700
	jsonType, jsonbType                   = 114, 3802
)

func (r *rows) cellOf(typeID uint32, value []byte) providers.Cell {
	if value == nil {
		return providers.Null
	}
	switch typeID {
	case boolType:
		return providers.Cell{Kind: providers.KindBool, Text: strconv.FormatBool(string(value) == "t")}
	case int8Type, int2Type, int4Type, oidType, float4Type, float8Type, numericType:
		return providers.Cell{Kind: providers.KindNumber, Text: string(value)}
	case jsonType, jsonbType:
		return providers.Cell{Kind: providers.KindJSON, Text: r.charset.decode(string(value))}
	case byteaType:
		return providers.Text(string(decodeBytea(value)))
	}
	return providers.Text(r.charset.decode(string(value)))
}

// decodeBytea reads both settings of bytea_output.
func decodeBytea(value []byte) (decoded []byte) {
	if digits, ok := bytes.CutPrefix(value, []byte(`\x`)); ok {
		decoded, _ = hex.AppendDecode(nil, digits)
		return decoded
	}
	for rest := string(value); rest != ""; {
		char, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil {
			return value
		}
		decoded, rest = append(decoded, byte(char)), tail
	}
	return decoded
}
