package relational

import (
	"fmt"
	"slices"
	"strings"

	"keyplan/internal/texts"
)

// effect is what a statement does.
type effect struct {
	verb string
	// why says what is at stake, and is "" for a proven read.
	why   string
	wipes bool
	scope Scope
}

// Scope is how far a statement's effect reaches into its session.
type Scope uint8

// The scopes.
const (
	// OneStatement leaves the session as it was.
	OneStatement Scope = iota
	// Transaction starts or ends a transaction, or works within one.
	Transaction
	// Session changes what later statements see: a setting, a temporary table.
	Session
)

var (
	transactionVerbs = WordsOf("begin start commit end rollback abort savepoint release lock")
	sessionVerbs     = WordsOf(`set reset use attach detach prepare deallocate declare fetch move close listen
		unlisten discard load pragma`)
	writeVerbs     = WordsOf("insert replace update delete merge")
	explainOptions = WordsOf("analyze analyse verbose query plan")
	isTemporary    = WordsOf("temp temporary")
	lockStrengths  = WordsOf("update share no key")

	// bracketWords may stand before a bracket without calling a function.
	bracketWords = WordsOf(`all and any array as asymmetric at between by case cast coalesce columns cube decimal
		distinct else escape except exclude exists extract filter first for from glob greatest group grouping having
		ilike in intersect interval is join lateral least like limit match materialized next not nullif offset on only
		or over overlaps overlay pivot position qualify regexp rename repeatable replace reservoir rollup row rows
		sample select sets some substring symmetric then to trim try_cast union unpivot using values varying when
		where zone bernoulli system describe summarize explain analyze char character varchar numeric bit time
		timestamp current_time current_timestamp localtime localtimestamp`)
)

func (s *Syntax) classify(ts tokens, names names) effect {
	first := ts.skip(0, is("("))
	e := effect{verb: ts.word(first)}
	switch {
	case e.verb == "explain":
		e.why = s.explainRisk(ts, first+1, names)
	case e.verb == "pragma" && s.readingPragma(ts[first+1:]):
	case s.Queries(e.verb):
		e.why = s.queryRisk(ts, first, names)
	default:
		e = s.command(ts, e.verb)
	}
	return e
}

// explainRisk judges the EXPLAIN whose options start at i.
func (s *Syntax) explainRisk(ts tokens, i int, names names) string {
	inner := i
	if ts.word(i) == "(" && !s.Queries(ts.word(ts.skip(i, is("(")))) {
		inner = ts.after(i)
	}
	inner = ts.skip(ts.skip(inner, explainOptions), is("("))
	runs := false
	for _, option := range ts[min(i, len(ts)):min(inner, len(ts))] {
		runs = runs || strings.HasPrefix(lower(option.unquoted()), "analy") || option.kind == quotedName
	}
	switch verb := ts.word(inner); {
	case !runs && (s.Queries(verb) || (writeVerbs(verb) && !s.ExplainWrites)):
		// Planning alone can evaluate a function.
		return s.callRisk(ts, inner, names)
	case s.Queries(verb):
		return s.queryRisk(ts, inner, names)
	case runs:
		return "EXPLAIN ANALYZE runs the statement that it explains, and that is not a read."
	}
	return "This EXPLAIN is not known to change nothing."
}

// readingPragma reports whether the tokens after PRAGMA only ask for something.
func (s *Syntax) readingPragma(ts tokens) bool {
	if s.BarePragmas == nil {
		return false
	}
	if ts.word(1) == "." {
		ts = ts[2:]
	}
	name := lower(ts.at(0).unquoted())
	if len(ts) == 1 {
		return s.BarePragmas(name) || s.QueryPragmas(name)
	}
	return s.QueryPragmas(name) && len(ts) == 4 && (ts.word(1) == "(" && ts.word(3) == ")")
}

// queryRisk returns why the query that starts at from is not a proven read, or "".
func (s *Syntax) queryRisk(ts tokens, from int, names names) string {
	into, unpivots := false, false
	for i := from; i < len(ts); i++ {
		// A label or a qualified name may be any word.
		if before := ts.word(i - 1); before == "." || (before == "as" && ts.word(i) != "into") {
			continue
		}
		switch word, next := ts.word(i), ts.word(i+1); {
		case word == "for" && lockStrengths(next):
			return "This query locks the rows that it reads."
		case word == "update", word == "delete" && next == "from", writeVerbs(word) && (next == "into" || next == "or"):
			return fmt.Sprintf("This query holds %s, which changes rows.", strings.ToUpper(word))
		case word == "unpivot":
			unpivots = true
		case word == "into" && (!unpivots || next != "name"):
			into = true
		}
	}
	if into {
		return "SELECT INTO creates a table."
	}
	return s.callRisk(ts, from, names)
}

// callRisk returns why a function or file named from that position on is not
// known to be harmless, or "".
func (s *Syntax) callRisk(ts tokens, from int, names names) string {
	if names.files {
		return "This query reads a file or a URL outside the database."
	}
	for i := from; i < len(ts); i++ {
		t, before := ts[i], ts.word(i-1)
		if before == "." && ts.word(i+1) != "(" && s.RiskyFields != nil && s.RiskyFields(s.fold(t)) &&
			!slices.ContainsFunc(names.tables, func(table tableName) bool { return table.to == t.end() }) {
			return fmt.Sprintf("After a dot, %s may call the function of that name, which is not known to change nothing.", texts.ShortName(t.unquoted()))
		}
		if !t.isName() || ts.word(i+1) != "(" || names.declared[i] || before == "as" || before == "::" {
			continue
		}
		keyword := before != "." && (bracketWords(t.word) || t.word == "conflict" || t.word == "set")
		if !keyword && !s.Pure(s.fold(t)) {
			return fmt.Sprintf("The function %s is not known to change nothing.", texts.ShortName(t.unquoted()))
		}
	}
	return ""
}

// command returns the effect of a statement that is not a query.
func (s *Syntax) command(ts tokens, verb string) effect {
	e, name := effect{verb: verb}, strings.ToUpper(verb)
	switch {
	case verb == "delete" || verb == "truncate":
		e.why = name + " removes rows."
	case verb == "update" || verb == "merge" || verb == "replace":
		e.why = name + " overwrites rows."
	case verb == "insert":
		e.why = "INSERT adds rows, and a conflict clause or a trigger may change others."
	case verb == "drop":
		e.why = "DROP removes an object with all that it holds."
		e.wipes = ts.word(1) == "database" || ts.word(1) == "schema" || ts.word(1) == "owned"
	case verb == "create" || verb == "alter":
		e.why = name + " changes how the database is defined."
		if ts.find(0, isTemporary) < ts.skip(0, createOptions) || ts.word(ts.skip(0, createOptions)) == "secret" {
			e.scope = Session
		}
		// DuckDB replaces a schema by dropping it.
		e.wipes = ts.match(1, "or", "replace", "schema")
	case verb == "do" && s.Commands(verb):
		e.why, e.wipes = "DO runs a script, whose effect cannot be known beforehand.", true
	case transactionVerbs(verb):
		e.why, e.scope = name+" controls a transaction, which decides whether its writes are kept.", Transaction
	case sessionVerbs(verb):
		e.why, e.scope = name+" may change the session or the database's settings.", Session
	case s.Commands(verb):
		e.why = name + " may change the database."
	default:
		e.why = "This is not a statement that Keyplan knows, so its effect is unknown."
	}
	return e
}
