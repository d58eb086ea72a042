package tables

import (
	"context"
	"math/big"
	"strings"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Describer is a provider that can say what a new row of a table must satisfy.
type Describer interface {
	// Describe only reads.
	Describe(ctx context.Context, table *inventory.Group) (*TableRules, error)
}

// TableRules are the types and constraints of a table, in no engine's language.
type TableRules struct {
	Columns []ColumnRules
	// Unique lists the sets of columns in which no two rows may agree.
	Unique      [][]string
	ForeignKeys []ForeignKey
	// Orders are the checks that compare two columns.
	Orders []ColumnOrder
}

// ColumnRules say which values a column takes.
type ColumnRules struct {
	Name string
	// Type is the engine's name for it.
	Type string
	Kind DataKind

	NotNull bool
	// Generated columns are filled by the database: identities, computed columns.
	Generated bool
	// Default is true if the column has a value when a new row gives none.
	Default bool
	// Opaque is true if a check on the column is not among these rules.
	Opaque bool

	// Choices, if there are any, are the only values allowed; Excluded are not allowed.
	Choices, Excluded []providers.Cell
	// Min and Max bound a number, or a date or timestamp as seconds since 1970. Both
	// are allowed values, and nil is no bound.
	Min, Max *big.Rat
	// Scale is the number of digits after a number's point.
	Scale int
	// MinLength and MaxLength bound text in characters, or bytes. A MaxLength of 0 is no bound.
	MinLength, MaxLength int
	// Pattern, if set, is a LIKE pattern that text must match.
	Pattern string
}

// ForeignKey ties Columns to the ParentColumns of a row of Parent.
type ForeignKey struct {
	Columns       []string
	Parent        *inventory.Group
	ParentColumns []string
}

// ColumnOrder says that a row's Low column is less than its High one.
type ColumnOrder struct {
	Low, High string
}

// DataKind is a family of column types. A cell for a column is a number, a
// boolean, or text in the form that its kind names.
type DataKind uint8

// The kinds of data.
const (
	// DataOther is a type that no value can be made for, but for its Choices.
	DataOther DataKind = iota
	DataText
	DataInteger
	DataDecimal
	DataBool
	// DataDate is 2006-01-02, DataTime 15:04:05, and DataTimestamp both, with a space.
	DataDate
	DataTime
	DataTimestamp
	DataUUID
	DataJSON
	DataBytes
)

// Magnitude returns a value of this kind in the unit of [ColumnRules.Min], or nil if
// it has none. A moment is read as UTC and to the second.
func (k DataKind) Magnitude(text string) *big.Rat {
	switch k {
	case DataInteger, DataDecimal:
		value, _ := new(big.Rat).SetString(text)
		return value
	case DataDate, DataTimestamp:
		for _, layout := range []string{time.DateTime, time.DateOnly} {
			if moment, err := time.Parse(layout, strings.Replace(texts.Head(text, len(layout)), "T", " ", 1)); err == nil {
				return big.NewRat(moment.Unix(), 1)
			}
		}
	}
	return nil
}
