package keyquery

import (
	"slices"
	"strconv"
	"strings"

	"keyplan/internal/texts"
)

// What is known of SQLite's functions. Any other gives a value of [mixedKind].
var (
	// ofNumbers take numbers and give one.
	ofNumbers = setOf(`abs acos acosh asin asinh atan atan2 atanh avg ceil ceiling cos cosh degrees exp floor ln log log10
		log2 median mod pi pow power radians round sign sin sinh sqrt sum tan tanh total trunc`)
	toNumber = setOf(`contains count cume_dist dense_rank glob instr json_array_length json_valid julianday length like
		ntile octet_length percent_rank random rank row_number unicode unixepoch`)
	toText = setOf(`char concat concat_ws date datetime decoded format group_concat hex json_type lower ltrim part printf
		quote replace rtrim strftime string_agg substr substring time timediff trim typeof upper`)
	toJSON = setOf(`json json_array json_group_array json_group_object json_insert json_object json_patch json_quote
		json_remove json_replace json_set`)
	// toArgument give one of their arguments.
	toArgument = setOf("coalesce first_value ifnull last_value")
	aggregates = setOf("avg count group_concat json_group_array json_group_object max median min string_agg sum total")
	volatile   = setOf("date datetime julianday random strftime time timediff unixepoch")
	// withheld could load code, or fill the memory in one step.
	withheld = setOf("fts3_tokenizer load_extension randomblob zeroblob")
)

func (t *translator) call() expr {
	name, s := t.take(), t.scope
	if name.is("keys", "elements") {
		t.fail(name, "%s(…) is a source, so it stands after FROM or JOIN.", name.word)
	} else if withheld[name.word] || name.word[0] == '_' {
		t.fail(name, "a key query has no function %s.", texts.ShortName(name.text))
	}
	t.expect("(")
	t.volatile = t.volatile || volatile[name.word]
	wasInAggregate := s.inAggregate
	s.inAggregate = s.inAggregate || aggregates[name.word]
	distinct, order := t.acceptOne("distinct", "all"), ""
	var arguments []expr
	if !t.accept("*", ")") {
		arguments = t.expressions()
		if distinct == "distinct" && len(arguments) == 1 {
			arguments[0] = asText(arguments[0])
		}
		order = t.orderBy(t.expr)
		t.expect(")")
	}
	suffix := t.filter()
	s.inAggregate = wasInAggregate
	if t.accept("over") {
		suffix += " OVER " + t.window()
	} else if aggregates[name.word] && (len(arguments) < 2 || !name.is("min", "max")) {
		s.aggregates++
		t.blocks = true
	}
	return t.apply(name.word, arguments, func(arguments []expr) string {
		return name.word + "(" + distinct + " " + joined(arguments) + order + ")" + suffix
	})
}

func (t *translator) filter() string {
	if !t.accept("filter", "(") {
		return ""
	}
	sql := " FILTER (" + t.condition("where") + ")"
	t.expect(")")
	return sql
}

// apply gives a function its arguments as it should read them. written writes the call.
func (t *translator) apply(name string, arguments []expr, written func([]expr) string) expr {
	if special, ok := t.special(name, arguments, written); ok {
		return special
	}
	for i := 0; ofNumbers[name] && i < len(arguments); i++ {
		arguments[i] = t.number(arguments[i])
	}
	result := expr{sql: written(arguments), isJSON: toJSON[name]}
	switch {
	case ofNumbers[name] || toNumber[name]:
		result.kind = numberKind
	case toText[name] || toJSON[name]:
		result.kind = textKind
	case toArgument[name]:
		result.kind = commonKind(arguments...)
	}
	if name == "sum" || name == "total" {
		result.sql = "_tidy(" + result.sql + ")"
	}
	if len(arguments) > 0 {
		result.label = arguments[0].label
	}
	return result
}

// special writes the calls that compare, and the one that is a column.
func (t *translator) special(name string, arguments []expr, written func([]expr) string) (expr, bool) {
	switch count := len(arguments); {
	case name == "min" || name == "max":
		return extreme(name, arguments, written), true
	case name == "nullif" && count == 2:
		a := arguments[0]
		sql := "CASE WHEN " + t.compare(a, "=", arguments[1]).sql + " THEN NULL ELSE " + a.sql + " END"
		return expr{sql: sql, kind: a.kind, label: a.label}, true
	case (name == "iif" || name == "if") && (count == 2 || count == 3):
		arguments[0] = t.truth(arguments[0])
		return expr{sql: written(arguments), kind: commonKind(arguments[1:]...)}, true
	case name == "part" && count == 2 && arguments[0].builtIn() == Key:
		// As a column, it can be grouped and joined by without a sort or a scan for each row.
		if piece, err := strconv.ParseInt(arguments[1].digits, 10, 64); err == nil && piece > 0 {
			e := arguments[0].of.use(column{piece: piece})
			e.isName, e.label = false, "part(key, "+arguments[1].digits+")"
			return e, true
		}
	}
	return expr{}, false
}

// extreme writes min or max in the order of ORDER BY. It gives the text as it is stored.
func extreme(name string, arguments []expr, written func([]expr) string) expr {
	if len(arguments) == 0 || commonKind(arguments...) == numberKind || arguments[0].collated {
		return expr{sql: written(arguments), kind: commonKind(arguments...)}
	}
	ranks := make([]expr, len(arguments))
	for i, argument := range arguments {
		ranks[i].sql = rankOf(argument, name == "max", rankKeepsText)
	}
	result := expr{sql: "_ranked(" + written(ranks) + ")", kind: textKind, label: arguments[0].label}
	if slices.ContainsFunc(arguments, func(e expr) bool { return e.kind == numberKind }) {
		result = number("_number(" + result.sql + ", " + unlabelled + ")")
	}
	return result
}

// unlabelled is the first conversion, which every translation has.
const unlabelled = "0"

var frameWords = setOf("rows range groups between and unbounded preceding following current row exclude no others group ties")

// window reads the name of a window, or its definition.
func (t *translator) window() string {
	if !t.accept("(") {
		return t.windowName()
	}
	sql := "("
	if t.accept("partition", "by") {
		var terms []expr
		t.separated(func() { terms = append(terms, asText(t.expr())) })
		sql += "PARTITION BY " + joined(terms)
	}
	orderAt := t.at
	order := t.orderBy(t.expr)
	if t.next().is("range") && slices.ContainsFunc(t.tokens[t.at:min(t.at+7, len(t.tokens))], token.isLiteral) {
		t.at = orderAt // a distance needs numbers
		order = t.orderBy(func() expr { return t.number(t.expr()) })
	}
	sql += order
	for frameWords[t.next().word] || t.next().kind == numberLiteral {
		sql += " " + t.take().text
	}
	t.expect(")")
	return sql + ")"
}

func (t *translator) windowName() string {
	return `"` + strings.ReplaceAll("window "+t.name("a window").value(), `"`, `""`) + `"`
}

// windows reads a WINDOW clause, if one comes next.
func (t *translator) windows() string {
	if !t.accept("window") {
		return ""
	}
	var all []string
	t.separated(func() {
		name := t.windowName()
		t.expect("as")
		all = append(all, name+" AS "+t.window())
	})
	return " WINDOW " + strings.Join(all, ", ")
}
