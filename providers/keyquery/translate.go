package keyquery

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"keyplan/internal/texts"
)

// Bounds of a query.
const (
	maxQueryBytes = 1 << 20
	maxDepth      = 100
	maxChain      = 900
)

// translation is a key query as SQL that SQLite can run. No name in it is the user's own:
// tables and columns are numbered, and comparisons say how they compare.
type translation struct {
	sql     string
	columns []resultColumn
	sources []*source
	// conversions name what each call of _number and _compare reads as a number.
	conversions []string
	// joins says that SQLite may read a source once for each row of another.
	joins bool
	// blocks says that no row may come before all are read.
	blocks bool
	// volatile says that it reads the clock or draws lots, so that two runs may differ.
	volatile bool
	// stars are the sources whose fields a * stands for.
	stars []*source
	// write is nil for a read.
	write *write
}

// syntaxError is a fault at an offset of the query's text.
type syntaxError struct {
	offset  int
	message string
}

// translator reads tokens and writes SQL in one pass. It reports a fault by a panic with a
// [syntaxError], which [translate] recovers.
type translator struct {
	translation
	tokens tokens
	at     int
	depth  int
	// starred returns the columns that * gives of a source. It is nil before they are known.
	starred func(Source) []string

	scope *scope
	// common are the tables of WITH that are in sight, the innermost last.
	common []*relation
	named  int
}

func translate(ts tokens, starred func(Source) []string) (result *translation, fault *syntaxError) {
	t := &translator{tokens: ts, starred: starred}
	t.conversion("") // unlabelled
	defer func() {
		cause := recover()
		if fault, _ = cause.(*syntaxError); cause != nil && fault == nil {
			panic(cause)
		}
	}()
	with := t.with()
	if t.next().is("update", "delete") {
		t.writeStatement(with)
	} else {
		t.sql, t.columns = t.compound(nil)
		t.sql = with + t.sql
	}
	if t.next().kind != endOfText {
		t.expected("the end of the query (a ; or a blank line)")
	}
	return &t.translation, nil
}

func (t *translator) next() token { return t.tokens.at(t.at) }

func (t *translator) take() token {
	t.at++
	return t.tokens.at(t.at - 1)
}

// accept takes the given words if all of them come next.
func (t *translator) accept(words ...string) bool {
	for i, word := range words {
		if t.tokens.at(t.at+i).word != word {
			return false
		}
	}
	t.at += len(words)
	return true
}

// acceptOne takes one of the words and returns it, or else "".
func (t *translator) acceptOne(words ...string) string {
	if !t.next().is(words...) {
		return ""
	}
	return t.take().word
}

func (t *translator) expect(word string) {
	if !t.accept(word) {
		t.expected(strings.ToUpper(word))
	}
}

func (t *translator) fail(at token, format string, args ...any) {
	if at.kind == endOfText {
		at.start = t.tokens.at(len(t.tokens) - 1).end()
	}
	panic(&syntaxError{at.start, fmt.Sprintf(format, args...)})
}

// expected fails on the next token. It quotes no literal, as that may be a secret.
func (t *translator) expected(what string) {
	switch next := t.next(); {
	case next.kind == endOfText:
		t.fail(next, "the query ends where %s should follow.", what)
	case next.kind == unclosed:
		t.fail(next, "a quote or comment is opened and never closed.")
	case next.is("‘", "’", "“", "”"):
		t.fail(next, "curly quotes do not quote. Retype them as straight quotes.")
	case reserved[next.word]:
		t.fail(next, `%s should stand before %s. If that is a field, write "%s".`, what, strings.ToUpper(next.word), next.text)
	case next.kind == symbol:
		t.fail(next, "%s should stand before %s.", what, texts.Escape(next.text))
	default:
		t.fail(next, "%s should stand here.", what)
	}
}

func (t *translator) name(what string) token {
	if !t.next().isName() {
		t.expected(what)
	}
	return t.take()
}

// deeper counts a level of nesting, until the function that it returns is called.
func (t *translator) deeper() func() {
	t.depth++
	if t.depth > maxDepth {
		t.fail(t.next(), "the query is nested more than %d deep.", maxDepth)
	}
	return func() { t.depth-- }
}

// separated calls item for each of a list with commas.
func (t *translator) separated(item func()) {
	for more := true; more; more = t.accept(",") {
		item()
	}
}

// newName returns a name that nothing else in the translation has.
func (t *translator) newName() string {
	t.named++
	return "t" + strconv.Itoa(t.named)
}

// written returns the tokens from a position up to the next, as they were typed.
func (t *translator) written(from int) string {
	var text strings.Builder
	for i := from; i < t.at; i++ {
		if i > from && t.tokens[i].start > t.tokens[i-1].end() {
			text.WriteByte(' ')
		}
		text.WriteString(t.tokens[i].text)
	}
	return text.String()
}

// words gives the error with its place in the text, which starts at a line of the buffer.
func (e *syntaxError) words(text string, line int) string {
	before := text[:e.offset]
	column := len([]rune(before[strings.LastIndexByte(before, '\n')+1:])) + 1
	return fmt.Sprintf("At line %d, column %d: %s", cmp.Or(line, 1)+strings.Count(before, "\n"), column, e.message)
}
