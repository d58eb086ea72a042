// Package keyquery runs SQL over the keys of any engine that is a [providers.KeyStreamer].
//
// A [Dialect] finds key queries among the engine's own commands. Each is translated into SQL
// whose comparisons suit stored text, and the embedded SQLite runs that over virtual tables,
// which stream only what the query uses. docs/queries.md has the language.
package keyquery

import (
	"errors"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/keyquery/internal/vtab"
	"keyplan/providers/tokenizer"
)

// BadSQL is the finding of a key query that does not parse.
const BadSQL providers.FindingCode = "bad-sql"

// Dialect is an engine's language with key queries added.
type Dialect struct {
	providers.Dialect
	parts providers.KeyParts
}

// DialectOf returns a provider's language, with key queries if they can run on it.
func DialectOf(provider providers.Provider) providers.Dialect {
	if streamer, ok := provider.(providers.KeyStreamer); ok {
		return &Dialect{provider.Dialect(), streamer.KeyParts()}
	}
	return provider.Dialect()
}

// Query is the parsed form of a key query. It never changes.
type Query struct {
	*translation
	text   string
	tokens tokens
	line   int
}

// Of returns the key query that a statement is, or nil.
func Of(statement providers.Statement) *Query {
	query, _ := statement.Native.(*Query)
	return query
}

// Verb implements [providers.Native].
func (q *Query) Verb() string {
	switch {
	case q.write == nil:
		return "SELECT"
	case q.write.assignments == nil:
		return "DELETE"
	}
	return "UPDATE"
}

// Sources returns what the query reads, each once.
func (q *Query) Sources() (sources []Source) {
	for _, s := range q.sources {
		if !slices.Contains(sources, s.Source) {
			sources = append(sources, s.Source)
		}
	}
	return sources
}

// OfKeys reports whether the first column of the result is the key of keys(…), and not that of some element.
func (q *Query) OfKeys() bool {
	return q.columns[0].builtIn() == Key && !q.columns[0].of.source.Elements
}

// Parse implements [providers.Dialect].
func (d *Dialect) Parse(buffer string) []providers.Statement {
	if lower := strings.ToLower(buffer); !strings.Contains(lower, "keys") && !strings.Contains(lower, "elements") {
		return d.parseCommands(buffer)
	}
	s := splitter{dialect: d, text: tokenizer.CleanBuffer(buffer), line: 1}
	for at := 0; at < len(s.text); {
		at = s.step(at)
	}
	s.addCommands(len(s.text))
	return s.statements
}

func (d *Dialect) parseCommands(buffer string) []providers.Statement {
	statements := d.Dialect.Parse(buffer)
	for i, statement := range statements {
		if problem := statement.Problem; problem != nil && problem.Code == providers.UnknownCommand {
			statements[i].Problem = new(withQueryAsFix(*problem, statement.Text, nil))
		}
	}
	return statements
}

// splitter cuts a buffer into key queries, and the stretches between them that are the engine's.
type splitter struct {
	dialect    *Dialect
	text       string
	statements []providers.Statement
	// done is where the text that has been dealt with ends, at a line and in a block.
	done, line, block int
	// searched is how far a search for a source has been in vain.
	searched int
}

// step passes over one command, comment or blank line, and returns where the next starts.
func (s *splitter) step(at int) int {
	rest := strings.TrimLeft(s.text[at:], " \t\v\f\ufeff\u00a0")
	at = len(s.text) - len(rest)
	if rest != "" && at >= s.searched && strings.ContainsRune("sSwWuUdD-/", rune(rest[0])) {
		ts, after, isQuery := readQuery(rest)
		if isQuery {
			s.addCommands(at)
			return s.addQuery(ts, at, at+after)
		}
		s.searched = at + after
	}
	return at + tokenizer.CommandLength(rest) + 1
}

// readQuery reads as far as a key query would go. after is where the text that follows it starts.
func readQuery(text string) (ts tokens, after int, isQuery bool) {
	l, depth := lexer{text: text}, 0
	for t := l.next(); t.kind != endOfText; t = l.next() {
		if t.is(";") {
			return ts, t.end(), isQuery
		}
		if t.afterBlank && depth <= 0 && len(ts) > 0 {
			break
		}
		ts, after = append(ts, t), t.end()
		if len(ts) <= 3 && !mayBeQuery(ts, text) {
			return nil, 0, false
		}
		isQuery = isQuery || ts.sourceAt(len(ts)-2)
		if t.is("(") {
			depth++
		} else if t.is(")") {
			depth--
		}
		if t.start > maxQueryBytes {
			return ts, len(text), isQuery
		}
	}
	return ts, after, isQuery
}

// mayBeQuery judges the first tokens, so that `SELECT 2` and `delete k` stay commands whatever follows them.
func mayBeQuery(ts tokens, text string) bool {
	switch first, last := ts[0], ts[len(ts)-1]; {
	case len(ts) == 1:
		return first.is("select", "with", "update", "delete")
	case len(ts) == 2:
		return !first.is("delete") || last.is("from")
	default:
		alone := ts[1].kind == numberLiteral && strings.ContainsAny(text[ts[1].end():last.start], "\r\n")
		return !alone || last.is("from", ",", "as")
	}
}

func (s *splitter) addCommands(end int) {
	stretch := s.text[s.done:end]
	for _, statement := range s.dialect.parseCommands(stretch) {
		statement.Line, statement.Block = statement.Line+s.line-1, statement.Block+s.block
		s.statements = append(s.statements, statement)
	}
	for line := range strings.Lines(stretch) {
		if strings.TrimSpace(line) == "" && strings.HasSuffix(line, "\n") {
			s.block++
		}
	}
	s.advance(end)
}

func (s *splitter) advance(to int) {
	s.done, s.line = to, s.line+strings.Count(s.text[s.done:to], "\n")
}

// addQuery takes the query whose tokens were read from an offset, and returns where the next statement may start.
func (s *splitter) addQuery(ts tokens, from, after int) int {
	s.advance(from + ts[0].start)
	statement := s.dialect.parseQuery(s.text[s.done:from+ts[len(ts)-1].end()], s.line)
	statement.Block = s.block
	following := lexer{text: s.text, at: after}
	next := following.next()
	if !statement.ReadOnly && statement.Problem == nil && s.mayContinue(next) {
		statement = providers.Statement{Text: statement.Text, Redacted: statement.Redacted, Line: s.line, Block: s.block,
			Problem: &providers.Finding{Code: providers.NotOneCommand,
				Message: "This write ends at a blank line or a semicolon, but what follows looks like the rest of it. Join the two, so that its WHERE is not cut off."}}
	}
	s.statements = append(s.statements, statement)
	if next.afterBlank {
		s.block++
	}
	s.advance(next.start)
	return next.start
}

// mayContinue reports whether the text from a token on starts with no statement of its own.
func (s *splitter) mayContinue(next token) bool {
	if next.kind == endOfText || next.is("select", "with", "update", "delete") {
		return false
	}
	rest, engine := s.text[next.start:], s.dialect.Dialect
	commands := engine.Parse(rest[:tokenizer.CommandLength(rest)])
	isUnknown := func(f providers.Finding) bool { return f.Code == providers.UnknownCommand }
	return len(commands) > 0 &&
		(commands[0].Problem != nil || slices.ContainsFunc(engine.Check(commands[0], nil), isUnknown))
}

func (d *Dialect) parseQuery(text string, line int) providers.Statement {
	q := &Query{text: text, tokens: tokenize(text), line: line}
	statement := providers.Statement{Text: text, Redacted: redact(text, q.tokens), Line: line}
	if problem := d.compile(q); problem != nil {
		statement.Problem = problem
		return statement
	}
	statement.Native = q
	if q.write == nil {
		statement.ReadOnly, statement.Risk = true, providers.Safe
		return statement
	}
	statement.Risk, statement.Unbounded, statement.Why = providers.Always, true, "This changes every key that matches."
	switch {
	case q.write.target.Elements:
		statement.Why = "This removes every element that matches."
	case q.write.assignments == nil:
		statement.Why = "This removes every key that matches."
	}
	removes := q.write.assignments == nil || q.write.setsExpiry()
	statement.Wipes = removes && strings.Trim(q.write.target.Pattern, "*?") == ""
	return statement
}

// compile translates a query, and has SQLite check it.
func (d *Dialect) compile(q *Query) *providers.Finding {
	if len(q.text) > maxQueryBytes {
		return &providers.Finding{Code: BadSQL, Message: "A key query can be at most 1 MiB long."}
	}
	var fault *syntaxError
	if q.translation, fault = translate(q.tokens, nil); fault != nil {
		return &providers.Finding{Code: BadSQL, Message: fault.words(q.text, q.line)}
	}
	if lacking := q.lacking(d.parts); lacking != "" {
		return &providers.Finding{Code: providers.UnknownName, Message: lacking}
	}
	combines := func(t token) bool { return t.is("union", "intersect", "except") }
	if len(q.stars) > 0 && slices.ContainsFunc(q.tokens, combines) {
		return nil // whether both sides have as many columns is known only when it runs
	}
	statement, err := newExecution(q.translation, nil, Options{}).prepare(q.sql)
	if err != nil {
		return &providers.Finding{Code: BadSQL, Message: q.explain(err).Error()}
	}
	statement.Close()
	return nil
}

// lacking is a sentence on a column that the query needs and the engine does not have, or "".
func (q *Query) lacking(parts providers.KeyParts) string {
	for _, s := range q.sources {
		for _, name := range []string{Memory, Idle} {
			if s.has(name) && !parts.Has(partsOf[name]) {
				return "Keys have no column " + name + ` in this database. For a field of that name, write "$.` + name + `".`
			}
		}
	}
	setsTTL := q.write != nil && slices.ContainsFunc(q.write.assignments, func(a assignment) bool { return a.path == nil })
	if setsTTL && !parts.Has(providers.PartTTL) {
		return "Keys never expire in this database, so ttl cannot be set."
	}
	return ""
}

// explain words an error of SQLite, with the place of the function that it names.
func (q *Query) explain(err error) error {
	refusal, ok := errors.AsType[*vtab.Error](err)
	if errors.Is(err, vtab.ErrTooLarge) {
		return errTooLarge
	} else if !ok {
		return err
	}
	fault := syntaxError{message: texts.Escape(texts.Shorten(refusal.Message, 200)) + "."}
	named := tokenize(refusal.Message[strings.LastIndexByte(refusal.Message, ' ')+1:]).at(0).word
	for i, t := range q.tokens {
		if t.word == named && q.tokens.at(i+1).is("(") {
			fault.offset = t.start
			return providers.Errorf(providers.CodeStatement, "%s", fault.words(q.text, q.line))
		}
	}
	return providers.Errorf(providers.CodeStatement, "SQLite answered: %s", fault.message)
}
