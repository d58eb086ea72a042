package relational

import (
	"math/big"
	"strconv"
	"strings"

	"keyplan/providers"
	"keyplan/providers/tables"
)

// rulesOf returns what a type's name says of its values.
func (s *Syntax) rulesOf(typeName string) tables.ColumnRules {
	rules := tables.ColumnRules{Type: typeName}
	ts := s.tokens(typeName)
	name := ts.word(0)
	var sizes []int
	var arguments []providers.Cell
	for _, t := range ts.inside(ts.find(0, is("("))) {
		if size, err := strconv.Atoi(t.text); err == nil {
			sizes = append(sizes, size)
		} else if t.kind == stringLiteral {
			arguments = append(arguments, providers.Text(t.unquoted()))
		}
	}
	switch {
	case strings.HasSuffix(typeName, "]"):
	case name == "enum":
		rules.Choices = arguments
	default:
		rules.Kind = kindOf(name)
		if rules.Kind == tables.DataOther {
			rules.Choices = examplesOf(name)
			if s.Untyped {
				rules.Kind, rules.Choices = affinityOf(lower(typeName)), nil
			}
		}
	}
	if !s.Untyped && rules.Kind == tables.DataInteger {
		rules.Min, rules.Max = integerRange(name)
	}
	applySizes(&rules, sizes)
	return rules
}

func kindOf(name string) tables.DataKind {
	switch name {
	case "text", "varchar", "character", "char", "bpchar", "nvarchar", "nchar", "name", "citext", "clob", "string":
		return tables.DataText
	case "tinyint", "smallint", "int", "integer", "bigint", "hugeint", "utinyint", "usmallint", "uinteger", "ubigint",
		"uhugeint", "bignum":
		return tables.DataInteger
	case "numeric", "decimal", "real", "float", "double":
		return tables.DataDecimal
	case "boolean", "bool":
		return tables.DataBool
	case "date":
		return tables.DataDate
	case "time", "time_ns":
		return tables.DataTime
	case "timestamp", "datetime", "timestamptz", "timestamp_s", "timestamp_ms", "timestamp_ns":
		return tables.DataTimestamp
	case "uuid":
		return tables.DataUUID
	case "json", "jsonb":
		return tables.DataJSON
	case "blob", "bytea":
		return tables.DataBytes
	}
	return tables.DataOther
}

// affinityOf follows SQLite's rules for a type that it does not know by name. A
// column with no type takes anything, so its values keep their own kind.
func affinityOf(typeName string) tables.DataKind {
	switch {
	case strings.Contains(typeName, "int"):
		return tables.DataInteger
	case strings.Contains(typeName, "char") || strings.Contains(typeName, "text") || strings.Contains(typeName, "clob"):
		return tables.DataText
	case typeName == "" || typeName == "any":
		return tables.DataOther
	}
	return tables.DataDecimal
}

// examplesOf returns some values of a type that has no kind.
func examplesOf(name string) []providers.Cell {
	var examples string
	switch name {
	case "interval":
		examples = "15 minutes|2 hours|1 day|30 days"
	case "inet", "cidr":
		examples = "192.0.2.1/32|192.0.2.44/32|198.51.100.7/32|203.0.113.9/32"
	case "macaddr", "macaddr8":
		examples = "00:00:5e:00:53:01|00:00:5e:00:53:02"
	case "money":
		examples = "5|20|120"
	case "point":
		examples = "(1,2)|(30,40)"
	case "xml":
		examples = "<sample/>"
	case "tsvector":
		examples = "sample|test"
	case "int4range", "int8range", "numrange":
		examples = "[1,10)|[20,50)"
	case "daterange", "tsrange", "tstzrange":
		examples = "[2024-01-01,2024-02-01)|[2024-06-01,2024-07-01)"
	default:
		return nil
	}
	var cells []providers.Cell
	for example := range strings.SplitSeq(examples, "|") {
		cells = append(cells, providers.Text(example))
	}
	return cells
}

// integerRange returns the bounds of an integer type, or of 64 bits for a wider one.
func integerRange(name string) (low, high *big.Rat) {
	signed, unsigned := strings.CutPrefix(name, "u")
	bits := 63
	switch signed {
	case "tinyint":
		bits = 7
	case "smallint":
		bits = 15
	case "int", "integer":
		bits = 31
	}
	limit := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	low = new(big.Rat).SetInt(new(big.Int).Neg(limit))
	if unsigned {
		low, limit = new(big.Rat), limit.Lsh(limit, 1)
	}
	return low, new(big.Rat).SetInt(limit.Sub(limit, big.NewInt(1)))
}

// maxDigits bounds the precision that is taken from a type's name.
const maxDigits = 1000

// applySizes applies the numbers in a type's brackets.
func applySizes(rules *tables.ColumnRules, sizes []int) {
	switch {
	case rules.Kind == tables.DataText && len(sizes) > 0:
		rules.MaxLength = sizes[0]
	case rules.Kind == tables.DataDecimal && (len(sizes) == 0 || max(sizes[0], sizes[len(sizes)-1]) > maxDigits):
		rules.Scale = 2
	case rules.Kind == tables.DataDecimal:
		if len(sizes) > 1 {
			rules.Scale = sizes[1]
		}
		digits := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(sizes[0])), nil)
		rules.Max = new(big.Rat).SetInt(digits.Sub(digits, big.NewInt(1)))
		rules.Max.Mul(rules.Max, stepOf(rules))
		rules.Min = new(big.Rat).Neg(rules.Max)
	}
}

// stepOf returns the distance between neighbouring values of a column.
func stepOf(rules *tables.ColumnRules) *big.Rat {
	if rules.Kind == tables.DataDate {
		return big.NewRat(24*60*60, 1)
	}
	return new(big.Rat).SetFrac(big.NewInt(1), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(rules.Scale)), nil))
}
