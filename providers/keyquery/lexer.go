package keyquery

import (
	"slices"
	"strings"
)

type tokenKind uint8

const (
	endOfText tokenKind = iota
	bareWord
	quotedName
	textLiteral
	// bytesLiteral is x'ff00'.
	bytesLiteral
	numberLiteral
	symbol
	// unclosed is a quote or comment that runs to the end of the text.
	unclosed
)

type token struct {
	text string
	// word is the lower-case text of a bare word or a symbol, and "" otherwise.
	word  string
	start int
	kind  tokenKind
	// afterBlank is true if a blank line stands before it.
	afterBlank bool
}

func (t token) end() int { return t.start + len(t.text) }

func (t token) is(words ...string) bool { return slices.Contains(words, t.word) }

func (t token) isLiteral() bool {
	return t.kind == textLiteral || t.kind == bytesLiteral || t.kind == numberLiteral
}

// isName reports whether it can stand for a field, a column or a table.
func (t token) isName() bool {
	return t.kind == quotedName || (t.kind == bareWord && !reserved[t.word])
}

// reserved words must be quoted to be names. SQLite's other keywords, such as index and
// plan, need not be, since no name reaches it as it was written.
var reserved = setOf(`all and as between by case cast collate cross distinct else escape except exists from full glob
	group having in inner intersect is isnull join left like limit natural not notnull null on or order right select
	set then union using values when where window with`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// value returns a name or a text without its quotes.
func (t token) value() string {
	if t.kind != quotedName && t.kind != textLiteral {
		return t.text
	}
	quote := t.text[:1]
	return strings.ReplaceAll(t.text[1:len(t.text)-1], quote+quote, quote)
}

// tokens is a run of tokens that can be read past either end.
type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// sourceAt reports whether keys( or elements( starts at a position.
func (ts tokens) sourceAt(i int) bool { return ts.at(i).is("keys", "elements") && ts.at(i+1).is("(") }

// lexer cuts SQL into tokens, and drops blanks and comments.
type lexer struct {
	text string
	at   int
}

func tokenize(text string) (all tokens) {
	l := lexer{text: text}
	for t := l.next(); t.kind != endOfText; t = l.next() {
		all = append(all, t)
	}
	return all
}

func (l *lexer) next() token {
	t := token{afterBlank: l.skipBlanks()}
	rest := l.text[l.at:]
	var size int
	t.kind, size = scanToken(rest)
	if size < 0 {
		t.kind, size = unclosed, len(rest)
	}
	t.text, t.start = rest[:size], l.at
	if t.kind == bareWord || t.kind == symbol {
		t.word = strings.ToLower(t.text)
	}
	l.at += size
	return t
}

// skipBlanks moves past blanks and comments, and reports a blank line among them. As
// between commands, a line that starts with # is a comment.
func (l *lexer) skipBlanks() (blankLine bool) {
	for breaks := 0; l.at < len(l.text); {
		size := 1
		switch rest := l.text[l.at:]; {
		case rest[0] == '\n' || (rest[0] == '\r' && !strings.HasPrefix(rest, "\r\n")):
			breaks++
			blankLine = blankLine || breaks > 1
		case rest[0] == ' ' || ('\t' <= rest[0] && rest[0] <= '\r'):
		case strings.HasPrefix(rest, "\ufeff"):
			size = len("\ufeff")
		case strings.HasPrefix(rest, "\u00a0"):
			size = len("\u00a0")
		case strings.HasPrefix(rest, "--") || (rest[0] == '#' && breaks > 0):
			size, breaks = span(rest, 0, func(c byte) bool { return c != '\n' && c != '\r' }), 0
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			size, breaks = strings.Index(rest[2:], "*/")+4, 0
		default:
			return blankLine
		}
		l.at += size
	}
	return blankLine
}

var longSymbols = []string{"->>", "->", "<=", ">=", "<>", "!=", "==", "||", "<<", ">>", "‘", "’", "“", "”"}

// scanToken returns the kind and length of the token that starts s. The length is negative
// for one that is never closed.
func scanToken(s string) (tokenKind, int) {
	if s == "" {
		return endOfText, 0
	}
	if i := slices.IndexFunc(longSymbols, func(long string) bool { return strings.HasPrefix(s, long) }); i >= 0 {
		return symbol, len(longSymbols[i])
	}
	switch c := s[0]; {
	case c == '\'':
		return textLiteral, quotedSize(s, 0)
	case c == '"' || c == '`':
		return quotedName, quotedSize(s, 0)
	case c|0x20 == 'x' && strings.HasPrefix(s[1:], "'"):
		return bytesLiteral, quotedSize(s, 1)
	case strings.HasPrefix(s, "/*"):
		return unclosed, -1
	case isDigit(c) || (c == '.' && len(s) > 1 && isDigit(s[1])):
		// Letters that follow are part of it, so that 5km is an error and not 5 AS km.
		_, size := scanDecimal(s)
		return numberLiteral, wordEnd(s, size)
	case isLetter(c):
		return bareWord, wordEnd(s, 1)
	}
	return symbol, 1
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return ('a' <= c|0x20 && c|0x20 <= 'z') || c == '_' || c >= 0x80 }

func wordEnd(s string, at int) int {
	for at < len(s) && (isLetter(s[at]) || isDigit(s[at])) && !strings.HasPrefix(s[at:], "\u00a0") {
		at++
	}
	return at
}

func span(s string, from int, within func(byte) bool) int {
	for from < len(s) && within(s[from]) {
		from++
	}
	return from
}

func quotedSize(s string, open int) int {
	for i := open + 1; i < len(s); i++ {
		if s[i] != s[open] {
			continue
		}
		i++
		if i == len(s) || s[i] != s[open] {
			return i
		}
	}
	return -1
}
