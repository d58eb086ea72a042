package relational

import (
	"math/big"
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/tables"
)

var (
	comparisons = WordsOf("= == <> != < <= > >=")
	lengths     = WordsOf("length char_length character_length len octet_length")
	// transparent functions leave the plain text that test data is made of as it is.
	transparent = WordsOf("trim btrim ltrim rtrim")
	typeWords   = WordsOf("varying precision with without time zone")
)

// checks applies every CHECK clause in ts.
func (r *ruleReader) checks(ts tokens) {
	for i := range ts {
		if ts.match(i, "check", "(") {
			check := withoutCasts(ts.inside(i + 1))
			r.refineScales(check)
			r.condition(check)
		}
	}
}

// refineScales gives the columns that have no fixed precision one digit more than any
// number in their check, so that there are values between its bounds.
func (r *ruleReader) refineScales(check tokens) {
	digits := 0
	for _, t := range check {
		if _, fraction, _ := strings.Cut(t.unquoted(), "."); span(fraction, 0, isDigit) == len(fraction) {
			digits = max(digits, min(len(fraction), maxDigits))
		}
	}
	for _, column := range r.mentioned(check) {
		if column.Kind == tables.DataDecimal && column.Max == nil {
			column.Scale = max(column.Scale, digits+1)
		}
	}
}

// withoutCasts drops the casts that an engine adds when it prints a check.
func withoutCasts(ts tokens) tokens {
	var bare tokens
	for i := 0; i < len(ts); i++ {
		switch {
		case ts[i].word == "::":
			i = ts.skip(i+2, typeWords)
			for ts.word(i) == "(" || ts.word(i) == "[" {
				i = ts.after(i)
			}
			i--
		case ts.match(i, "cast", "("):
			inner := ts.inside(i + 1)
			bare = append(bare, withoutCasts(inner[:inner.find(0, is("as"))])...)
			i = ts.after(i+1) - 1
		default:
			bare = append(bare, ts[i])
		}
	}
	return bare
}

func unwrapped(ts tokens) tokens {
	for ts.word(0) == "(" && ts.after(0) == len(ts) {
		ts = ts.inside(0)
	}
	return ts
}

// condition narrows the rules so that ts holds, or marks its columns as opaque.
func (r *ruleReader) condition(ts tokens) {
	ts = unwrapped(ts)
	if alternatives := ts.split("or"); len(alternatives) > 1 {
		r.either(alternatives)
		return
	}
	from := 0
	for i := ts.find(0, is("and")); i < len(ts); i = ts.find(i+1, is("and")) {
		if part := ts[from:i]; part.find(0, is("between")) == len(part) || part.find(0, is("and")) < len(part) {
			r.condition(part)
			from = i + 1
		}
	}
	if from > 0 {
		r.condition(ts[from:])
	} else if !r.simple(ts) {
		for _, column := range r.mentioned(ts) {
			column.Opaque = true
		}
	}
}

// either satisfies an OR: by all its values if it lists those of one column, and
// else by its first alternative that does not ask for a null.
func (r *ruleReader) either(alternatives []tokens) {
	var subject *tables.ColumnRules
	var choices []providers.Cell
	for _, alternative := range alternatives {
		ts := unwrapped(alternative)
		at := ts.find(0, is("="))
		column := r.subject(ts[:at])
		if value, ok := constant(ts[min(at+1, len(ts)):]); ok && column != nil && (subject == nil || subject == column) {
			subject, choices = column, append(choices, value)
		}
	}
	if len(choices) == len(alternatives) {
		subject.Choices = choices
		return
	}
	first := slices.IndexFunc(alternatives, func(ts tokens) bool {
		ts = unwrapped(ts)
		return !ts.match(len(ts)-2, "is", "null")
	})
	r.condition(alternatives[max(first, 0)])
}

// subject returns the column that ts stands for, or nil.
func (r *ruleReader) subject(ts tokens) *tables.ColumnRules {
	ts = unwrapped(ts)
	if ts.match(0, "main", ".") {
		ts = ts[2:]
	}
	if transparent(lower(ts.at(0).unquoted())) && ts.word(1) == "(" && ts.after(1) == len(ts) {
		inner := ts.inside(1)
		return r.subject(inner[inner.skip(0, WordsOf("both from")):])
	}
	if len(ts) != 1 {
		return nil
	}
	return r.named(ts[0])
}

func constant(ts tokens) (providers.Cell, bool) {
	ts = unwrapped(ts)
	switch t := ts.at(0); {
	case len(ts) == 1 && t.kind == stringLiteral:
		return providers.Text(t.unquoted()), true
	case len(ts) == 1 && t.kind == number:
		return providers.Cell{Kind: providers.KindNumber, Text: t.text}, true
	case len(ts) == 1 && (t.word == "true" || t.word == "false"):
		return providers.Cell{Kind: providers.KindBool, Text: t.word}, true
	case t.word == "-":
		value, ok := constant(ts[1:])
		value.Text = "-" + value.Text
		return value, ok
	}
	return providers.Cell{}, false
}

// constants reads (1, 2) and ANY (ARRAY[1, 2]).
func constants(ts tokens) ([]providers.Cell, bool) {
	if word := ts.word(0); word == "any" || word == "all" {
		ts = ts[1:]
	}
	ts = unwrapped(ts)
	if ts.match(0, "array", "[") {
		ts = ts.inside(1)
	}
	var values []providers.Cell
	for _, part := range ts.split(",") {
		value, ok := constant(part)
		if !ok {
			return nil, false
		}
		values = append(values, value)
	}
	return values, true
}

var relations = WordsOf("= == <> != < <= > >= in between like ~ is not")

// simple applies a condition with no AND or OR, and reports whether it understood it.
func (r *ruleReader) simple(ts tokens) bool {
	if ts.match(0, "json_valid", "(") && r.subject(ts[1:]) != nil {
		r.subject(ts[1:]).Kind = tables.DataJSON
		return true
	}
	at := ts.find(0, relations)
	if at == len(ts) {
		return false
	}
	left, operator, right := ts[:at], ts.word(at), ts[at+1:]
	column := r.subject(left)
	switch {
	case operator == "between":
		and := right.find(0, is("and"))
		return and < len(right) && r.compare(left, ">=", right[:and]) && r.compare(left, "<=", right[and+1:])
	case comparisons(operator) && right.word(0) != "any" && right.word(0) != "all":
		return r.compare(left, operator, right) ||
			r.compare(right, strings.NewReplacer("<>", "<>", "<", ">", ">", "<").Replace(operator), left)
	case column == nil:
		return false
	case operator == "is":
		column.NotNull = column.NotNull || right.match(0, "not", "null")
		return right.match(0, "not", "null")
	case operator == "like" || (operator == "~" && right.word(0) == "~"):
		pattern, ok := constant(right[right.skip(0, is("~")):])
		column.Pattern = pattern.Text
		return ok
	}
	return listed(column, operator, right)
}

// listed applies IN, NOT IN, = ANY and <> ALL.
func listed(column *tables.ColumnRules, operator string, right tokens) bool {
	excludes := (operator == "not" && right.word(0) == "in") || (operator == "<>" && right.word(0) == "all")
	values, ok := constants(right[right.skip(0, is("in")):])
	switch {
	case ok && excludes:
		column.Excluded = append(column.Excluded, values...)
	case ok && (operator == "in" || operator == "="):
		column.Choices = values
	default:
		return false
	}
	return true
}

func (r *ruleReader) compare(left tokens, operator string, right tokens) bool {
	left = unwrapped(left)
	value, isConstant := constant(right)
	if lengths(lower(left.at(0).unquoted())) && left.word(1) == "(" && isConstant {
		column := r.subject(left[1:])
		return column != nil && boundLength(column, operator, int(Integer(value)))
	}
	column, other := r.subject(left), r.subject(right)
	switch {
	case column == nil:
		return false
	case other != nil && operator[0] != '>' && operator[0] != '=':
		r.rules.Orders = append(r.rules.Orders, tables.ColumnOrder{Low: column.Name, High: other.Name})
	case !isConstant:
		return false
	case operator[0] == '=':
		column.Choices = []providers.Cell{value}
	case operator == "<>" || operator == "!=":
		column.Excluded = append(column.Excluded, value)
	default:
		return boundValue(column, operator, value.Text)
	}
	return true
}

func boundLength(column *tables.ColumnRules, operator string, length int) bool {
	switch operator {
	case "<>", "!=":
		column.MinLength = max(column.MinLength, 1)
		return length == 0
	case ">":
		length++
	case "<":
		length--
	}
	if operator[0] != '<' {
		column.MinLength = max(column.MinLength, length)
	}
	if operator[0] != '>' && (column.MaxLength == 0 || length < column.MaxLength) {
		column.MaxLength = length
	}
	return length >= 0
}

func boundValue(column *tables.ColumnRules, operator, text string) bool {
	bound := column.Kind.Magnitude(text)
	if bound == nil {
		return false
	}
	// The nearest allowed value is a whole number of steps from zero.
	step := stepOf(column)
	steps := new(big.Rat).Quo(bound, step)
	floor := new(big.Int).Div(steps.Num(), steps.Denom())
	if operator == ">" || (operator == ">=" && !steps.IsInt()) {
		floor.Add(floor, big.NewInt(1))
	} else if operator == "<" && steps.IsInt() {
		floor.Sub(floor, big.NewInt(1))
	}
	bound.Mul(new(big.Rat).SetInt(floor), step)
	if operator[0] == '>' && (column.Min == nil || bound.Cmp(column.Min) > 0) {
		column.Min = bound
	} else if operator[0] == '<' && (column.Max == nil || bound.Cmp(column.Max) < 0) {
		column.Max = bound
	}
	return true
}
