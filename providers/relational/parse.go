package relational

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tokenizer"
)

const (
	// maxNesting is the deepest that brackets may nest. The engines' own limits are lower.
	maxNesting = 1000
	// maxTokens bounds the tokens that are kept of one statement.
	maxTokens = 2_000_000
	// keptRowTokens is how far into an INSERT the tokens of its plain rows are kept.
	keptRowTokens = 1 << 14
)

// Dialect is SQL as one database speaks it.
type Dialect struct {
	Syntax
	// Catalog is the database's own name, where a schema of the same name would be
	// ambiguous without it.
	Catalog string

	// temporary holds the folded names of what a console made for its session, which
	// no inventory lists.
	temporary sync.Map
	// secretTables holds the names, in lower case, of the tables seen to have a column for a secret.
	secretTables sync.Map
	// redirected is set once a console has changed where bare names are looked up.
	redirected atomic.Bool
}

var (
	_ providers.Dialect   = (*Dialect)(nil)
	_ providers.Completer = (*Dialect)(nil)
)

// parsed is the Native form of a statement.
type parsed struct {
	// sql is what is sent: the statement without its semicolon.
	sql string
	// line is where it starts in the buffer.
	line int
	effect
	tables  []tableName
	secrets []string
}

func (p *parsed) Verb() string { return strings.ToUpper(p.verb) }

// piece is the tokens of one statement, with its semicolon if it has one. It leaves
// out the plain rows of a long INSERT, as it does comments.
type piece struct {
	tokens
	// fault is what is wrong with its brackets or its length, or "".
	fault string
}

// Parse implements [providers.Dialect].
func (d *Dialect) Parse(buffer string) []providers.Statement {
	buffer = tokenizer.CleanBuffer(buffer)
	var (
		statements []providers.Statement
		current    piece
		line       = 1
		counted    = 0
		paragraph  = 0
		// secretEnd is where the last statement with a secret in it ended.
		secretEnd = -1
	)
	for l := d.lexer(buffer); current.read(l); {
		first := current.tokens[0]
		if first.afterBlank {
			assignBlocks(statements, paragraph)
			paragraph = len(statements)
		}
		if first.word == ";" {
			continue
		}
		line, counted = line+strings.Count(buffer[counted:first.start], "\n"), int(first.start)
		statement := d.statement(buffer, current, line)
		// A stray quote in a password can cut it in two at a semicolon.
		if secretEnd == int(first.start) && !d.Queries(first.word) && !d.Commands(first.word) {
			statement.Redacted = hidden
		}
		if statement.Redacted != statement.Text {
			secretEnd = int(first.start) + len(statement.Text)
		}
		statements = append(statements, statement)
	}
	assignBlocks(statements, paragraph)
	return statements
}

// assignBlocks numbers statements[from:], which no blank line separates. Reads
// stand alone; with a write among them, running only the first could mislead.
func assignBlocks(statements []providers.Statement, from int) {
	shared := slices.ContainsFunc(statements[from:], func(s providers.Statement) bool { return !s.ReadOnly })
	for i := from; i < len(statements); i++ {
		statements[i].Block = i
		if shared {
			statements[i].Block = from
		}
	}
}

// read replaces the piece with the lexer's next, and reports whether there is one.
func (p *piece) read(l *lexer) bool {
	p.tokens, p.fault = p.tokens[:0], ""
	depth, inBody, comma := 0, false, 0
	for t := l.next(); t.kind != endOfText; t = l.next() {
		p.add(t)
		last := len(p.tokens) - 1
		switch {
		case t.opens():
			depth++
			if depth > maxNesting {
				p.fault = fmt.Sprintf("Brackets are nested more than %d deep. Simplify the statement.", maxNesting)
			}
		case t.closes() && depth == 0:
			p.fault = "A bracket is closed that was never opened. Remove it, or add the opening one."
		case t.closes():
			depth--
		case depth > 0:
		case t.word == ",":
			if p.endsSpareRow(comma, last) {
				p.tokens = p.tokens[:comma+1]
			} else {
				comma = last
			}
		case t.word == ";" && !inBody:
			return true
		case t.word == "end" && (p.word(last-1) == ";" || p.match(last-2, "begin", "atomic")):
			inBody = false
		case !inBody:
			inBody = p.startsBody(last, l.postgres)
		}
	}
	if depth > 0 && p.fault == "" {
		p.fault = "A bracket is opened and never closed. Close it."
	}
	return len(p.tokens) > 0
}

func (p *piece) add(t token) {
	switch size := len(p.tokens); size {
	case maxTokens:
		p.tokens = p.tokens[:size-1]
		p.fault = "The statement has more than 2,000,000 words and signs, plain rows of an INSERT aside. Split it into several."
	case cap(p.tokens):
		// For a long statement, append's own small steps would copy it five times over.
		p.tokens = slices.Grow(p.tokens, min(size, maxTokens-size))
	}
	p.tokens = append(p.tokens, t)
}

// endsSpareRow reports whether a row of a long INSERT that need not be kept stands between two commas.
func (p *piece) endsSpareRow(comma, last int) bool {
	return keptRowTokens < comma && comma < last && writeVerbs(p.word(0)) && plainRow(p.tokens[comma+1:last])
}

// plainRow reports whether tokens are one pair of brackets that names no table and no secret.
func plainRow(row tokens) bool {
	return row.word(0) == "(" && row.after(0) == len(row) && !slices.ContainsFunc(row, func(t token) bool {
		return t.kind == quotedName ||
			(t.kind == bareWord && (queryStarts(t.word) || namesSecret(t, false) || t.fault() != ""))
	})
}

var createOptions = WordsOf(`explain query plan create or replace temp temporary global local unique unlogged
	persistent materialized recursive virtual`)

// startsBody reports whether token i opens a list of statements that END closes.
func (p *piece) startsBody(i int, postgres bool) bool {
	if word := p.word(i); word != "begin" && word != "atomic" {
		return false
	}
	object := p.word(p.skip(0, createOptions))
	if postgres {
		return p.match(i-1, "begin", "atomic") && (object == "function" || object == "procedure")
	}
	return p.word(i) == "begin" && object == "trigger"
}

func (d *Dialect) statement(buffer string, p piece, line int) providers.Statement {
	start, all := int(p.tokens[0].start), p.tokens
	statement := providers.Statement{Text: strings.TrimRight(buffer[start:all[len(all)-1].end()], " \t\n"), Line: line}
	for i := range all {
		all[i].start -= int32(start)
	}
	if p.word(len(all)-1) == ";" {
		p.tokens = all[:len(all)-1]
	}
	statement.Problem = d.problem(statement.Text, p)
	var secrets []string
	statement.Redacted, secrets = d.redact(statement.Text, p.tokens, statement.Problem != nil)
	if statement.Problem != nil {
		return statement
	}

	native := &parsed{sql: statement.Text[:p.tokens[len(p.tokens)-1].end()], line: line, secrets: secrets}
	names := d.namesIn(p.tokens)
	native.effect, native.tables = d.classify(p.tokens, names), names.tables
	statement.Native, statement.Why, statement.Wipes = native, native.why, native.wipes
	if native.why == "" {
		statement.ReadOnly, statement.Risk = true, providers.Safe
	}
	statement.Unbounded = !statement.ReadOnly
	return statement
}

// problem returns why a statement cannot be sent, or nil.
func (d *Dialect) problem(text string, p piece) *providers.Finding {
	if fault := quotingFault(text, p); fault != "" {
		return &providers.Finding{Code: providers.BadQuoting, Message: fault}
	}
	switch first := p.tokens[0]; {
	case first.word == `\` || first.word == ".":
		return &providers.Finding{Code: providers.UnknownCommand,
			Message: "This is a command of the " + d.Title + " shell, not SQL. Write it as a SQL statement."}
	case first.kind != bareWord && first.word != "(":
		return &providers.Finding{Code: providers.NotOneCommand,
			Message: "A SQL statement starts with a word such as SELECT. Remove the numbering, prompt or other text in front."}
	}
	if d.Refuses == nil {
		return nil
	}
	var words []string
	for i := 0; i < len(p.tokens); i = p.after(i) {
		if p.tokens[i].kind == bareWord {
			words = append(words, p.word(i))
		}
	}
	if why := d.Refuses(words); why != "" {
		return &providers.Finding{Code: providers.UnknownCommand, Message: why}
	}
	return nil
}

func quotingFault(text string, p piece) string {
	// The engines take C strings, so they would run only what comes before it.
	if strings.IndexByte(text, 0) >= 0 {
		return "The statement holds a NUL byte. Save the text as UTF-8, and write binary values as literals."
	}
	for _, t := range p.tokens {
		if fault := t.fault(); fault != "" {
			return fault
		}
	}
	return p.fault
}

// fault returns what is wrong with a token, or "".
func (t token) fault() string {
	switch {
	case t.kind == unclosed && strings.HasPrefix(t.text, "/*"):
		return "A comment is opened and never closed. Close it with */."
	case t.kind == unclosed:
		return "A quote is opened and never closed. Close it, and double any quote that belongs to the text."
	case t.kind == bareWord && strings.ContainsAny(t.text, "“”‘’"):
		return "Curly quotes do not quote. Retype them as straight quotes."
	case t.kind == bareWord && !texts.Printable(t.text):
		return "A no-break space or an invisible character stands outside quotes. Retype that part of the statement."
	}
	return ""
}
