package relational

import (
	"slices"
	"strings"
)

// tableName is a table that a statement names.
type tableName struct {
	// schema and table are folded, and written is the table's name as spelled.
	schema, table, written string
	// from and to are where the whole name stands in the statement.
	from, to int
}

// names is what the names of a statement stand for.
type names struct {
	// tables must exist for the statement to work.
	tables []tableName
	// declared holds the positions of names that a list of columns may follow:
	// aliases, common table expressions, the target of an INSERT.
	declared map[int]bool
	// files is true if a file or URL is read as a table.
	files bool
}

// clause is the state of one level of brackets.
type clause struct {
	// query is true once a verb has shown that FROM starts a list of tables here, and
	// not the argument of a function such as extract.
	query bool
	// inFrom is true within that list, and inWith within a list of CTEs.
	inFrom, inWith bool
	// source is true if the brackets stand for a table, so an alias may follow.
	source bool
}

type nameWalker struct {
	*Syntax
	tokens
	names
	ctes  map[string]bool
	stack []clause
	// expects is the position at which a table may stand.
	expects int
}

var (
	endsFrom = WordsOf(`where group order having limit offset fetch window qualify union except intersect set
		returning values for when into do`)
	// notAliases may follow a table without naming it.
	notAliases = WordsOf(`on using join inner left right full cross natural asof positional semi anti tablesample
		pivot unpivot at with as not indexed select`)
	// queryStarts begin a subquery where a table could stand.
	queryStarts   = WordsOf("select with values table from pivot unpivot describe summarize show")
	tablePrefixes = WordsOf("only lateral")
	tableObjects  = WordsOf("table view")
	// unchecked objects have bodies whose names need not exist yet.
	unchecked  = WordsOf("function procedure trigger rule macro policy publication")
	checkVerbs = WordsOf("explain insert replace update delete merge truncate create alter drop")
)

func (s *Syntax) namesIn(ts tokens) names {
	verb := ts.word(ts.skip(0, is("(")))
	if (!s.Queries(verb) && !checkVerbs(verb)) || (verb == "create" && unchecked(ts.word(ts.skip(0, createOptions)))) {
		return names{}
	}
	w := nameWalker{Syntax: s, tokens: ts, stack: []clause{{}}, expects: firstTable(ts)}
	for i := 0; i < len(ts); i++ {
		if i == w.expects {
			i = w.table(i)
		}
		w.step(i)
	}
	w.tables = slices.DeleteFunc(w.tables, func(name tableName) bool { return name.schema == "" && w.ctes[name.table] })
	return w.names
}

// firstTable returns where a statement that is not a query names its table, or -1.
func firstTable(ts tokens) int {
	at := -1
	switch verb := ts.word(0); {
	case verb == "truncate":
		at = ts.skip(1, is("table"))
	case (verb == "drop" || verb == "alter") && tableObjects(ts.word(1)):
		at = 2
	case verb == "describe" || verb == "summarize" || verb == "pivot" || verb == "unpivot":
		at = 1
	case verb == "create" && ts.word(ts.skip(0, createOptions)) == "index":
		at = ts.find(0, is("on")) + 1
	}
	if ts.word(at) == "if" {
		return -1
	}
	return at
}

func (w *nameWalker) step(i int) {
	t, before, here := w.at(i), w.word(i-1), &w.stack[len(w.stack)-1]
	switch {
	case t.opens():
		w.stack = append(w.stack, clause{})
	case t.closes() && len(w.stack) > 1:
		w.stack = w.stack[:len(w.stack)-1]
		if here.source {
			w.alias(i + 1)
		}
	case before == "." || (before == "as" && !queryStarts(t.word)):
	case t.word == "with" && w.word(i+1) != "ordinality" && w.word(i+1) != "time":
		here.inWith = w.cte(w.skip(i+1, is("recursive")))
	case t.word == "," && here.inWith:
		w.cte(i + 1)
	default:
		if w.introducesTable(i, here) {
			w.expects = i + 1
		}
	}
}

// introducesTable follows the clauses of a query, and reports whether a table
// stands after token i.
func (w *nameWalker) introducesTable(i int, here *clause) bool {
	first := w.startsStatement(i, here)
	switch word := w.word(i); {
	case word == "select", word == "delete":
		here.query, here.inFrom, here.inWith = true, false, false
	case word == "update" && (first || w.followsExplain(i)):
		here.query, here.inWith = true, false
		if w.word(i+1) == "or" {
			w.expects = i + 3
			return false
		}
		return true
	case word == "into" && w.followsWriteVerb(i):
		here.inWith = false
		return true
	case word == "from" && (here.query || first) && !w.followsIsDistinct(i):
		here.query, here.inFrom, here.inWith = true, true, false
		return true
	case word == "table":
		return first
	case word == "join", word == ",":
		return here.inFrom
	case word == "using":
		return here.inFrom && w.word(i+1) != "(" && w.word(i+1) != "sample"
	case endsFrom(word):
		here.inFrom = false
	}
	return false
}

// startsStatement reports whether token i is the first of the statement, of a subquery, or of what follows a WITH.
func (ts tokens) startsStatement(i int, here *clause) bool {
	return i == 0 || ts.word(i-1) == "(" || (here.inWith && ts.word(i-1) == ")")
}

func (ts tokens) followsExplain(i int) bool {
	return explainOptions(ts.word(i-1)) || ts.word(i-1) == "explain"
}

// followsWriteVerb also takes SQLite's INSERT OR IGNORE and its kin.
func (ts tokens) followsWriteVerb(i int) bool {
	return writeVerbs(ts.word(i-1)) || ts.word(i-2) == "or"
}

func (ts tokens) followsIsDistinct(i int) bool {
	return ts.match(i-2, "is", "distinct") || ts.match(i-2, "not", "distinct")
}

// cte records the common table expression named at i, if there is one.
func (w *nameWalker) cte(i int) bool {
	next := i + 1
	if w.word(next) == "(" {
		for next++; w.at(next).isName() || w.word(next) == ","; {
			next++
		}
		next++
	}
	if !w.at(i).isName() || (w.word(next) != "as" && w.word(next) != "using") {
		return false
	}
	if w.ctes == nil {
		w.ctes = map[string]bool{}
	}
	w.ctes[w.fold(w.at(i))] = true
	w.declare(i)
	return true
}

// table reads what stands where a table may, and returns the position of the last
// token that it has dealt with, or of the first that it has not.
func (w *nameWalker) table(i int) int {
	target := w.word(i-1) == "into" || w.word(i-1) == "on"
	i = w.skip(i, tablePrefixes)
	if w.word(i+1) == ":" {
		i += 2
	}
	for w.word(i) == "(" {
		joined := !queryStarts(w.word(i + 1))
		w.stack = append(w.stack, clause{source: true, inFrom: joined})
		i++
		if !joined {
			return i
		}
	}
	w.files = w.files || (w.FilesAreTables && w.at(i).kind == stringLiteral)
	if !w.at(i).isName() || queryStarts(w.word(i)) || endsFrom(w.word(i)) || w.match(i, "rows", "from") {
		return i
	}
	last := i
	for w.word(last+1) == "." && w.at(last+2).isName() {
		last += 2
	}
	if w.word(last+1) == "(" && !target {
		w.stack = append(w.stack, clause{source: true})
		return last + 2
	}
	w.files = w.files || (w.FilesAreTables && namesFile(w.tokens[i:last+1]))
	w.declare(last)
	w.alias(last + 1)
	table := w.at(last)
	name := tableName{table: w.fold(table), written: table.unquoted(), from: int(w.at(i).start), to: table.end()}
	if last > i {
		name.schema = w.fold(w.at(last - 2))
	}
	w.tables = append(w.tables, name)
	return last + 1
}

var fileExtensions = WordsOf(`csv tsv json jsonl ndjson parquet gz zst xlsx avro arrow arrows vortex lance db
	ddb duckdb`)

// namesFile reports whether DuckDB would read a dotted name as a file or URL if no
// table has it.
func namesFile(name tokens) bool {
	last := lower(name[len(name)-1].unquoted())
	dot := strings.LastIndexByte(last, '.')
	return strings.Contains(name[0].text, "://") || (dot >= 0 && strings.Contains(last, "?")) ||
		((dot >= 0 || len(name) > 1) && fileExtensions(last[dot+1:]))
}

// alias records the name at i, which follows a table, unless it is a keyword.
func (w *nameWalker) alias(i int) {
	if w.match(i, "with", "ordinality") {
		i += 2
	}
	if word := w.word(i); w.at(i).isName() && !notAliases(word) && !endsFrom(word) {
		w.declare(i)
	}
}

func (w *nameWalker) declare(i int) {
	if w.word(i+1) != "(" {
		return
	}
	if w.declared == nil {
		w.declared = map[int]bool{}
	}
	w.declared[i] = true
}
