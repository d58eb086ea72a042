package keyquery

import (
	"encoding/hex"
	"strings"

	"keyplan/internal/texts"
)

// Text writes any bytes as a literal of a key query.
func Text(value string) string {
	if !texts.IsText(value) || strings.ContainsAny(value, "\r\n") {
		return "x'" + hex.EncodeToString([]byte(value)) + "'"
	}
	return "'" + strings.ReplaceAll(value, "'", "''") + "'"
}

// Name writes the name of a column, a field or an alias, or a path. A field that may be named
// like a column goes through [Source.FieldColumn] first.
func Name(name string) string {
	written := tokenize(name).at(0)
	bare := written.kind == bareWord && written.text == name && written.isName() && texts.Printable(name)
	// Bare, these would be a column in another letter case, or a value.
	special := written.is(Key, Type, TTL, Length, Memory, Idle, Value, Position, Member, Score) && written.word != name
	if bare && !special && !written.is("true", "false", "current_date", "current_time", "current_timestamp") {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// Path returns the name of a nested field, as [Name] takes it.
func Path(steps ...string) string { return pathOf(steps...) }

// IsNumber reports whether a key query takes a text for a number, so that it can be written bare.
func IsNumber(text string) bool {
	_, ok := parseDecimal(text)
	return ok
}
