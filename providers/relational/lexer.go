package relational

import "strings"

type tokenKind uint8

const (
	endOfText tokenKind = iota
	bareWord
	quotedName
	stringLiteral
	number
	symbol
	// unclosed is a quote or comment that runs to the end of the text.
	unclosed
)

type token struct {
	text string
	// word is the lower-case text of a bare word or a symbol, and "" otherwise.
	word  string
	start int32
	kind  tokenKind
	// afterBlank is true if a blank line stands between this token and the last.
	afterBlank bool
}

func (t token) end() int { return int(t.start) + len(t.text) }

func (t token) isName() bool { return t.kind == bareWord || t.kind == quotedName }

func (t token) opens() bool { return t.word == "(" || t.word == "[" || t.word == "{" }

func (t token) closes() bool { return t.word == ")" || t.word == "]" || t.word == "}" }

// unquoted returns a name or string without its quotes. It leaves escapes alone.
func (t token) unquoted() string {
	if t.kind != quotedName && t.kind != stringLiteral {
		return t.text
	}
	text := strings.TrimLeft(t.text, "eE")
	switch quote := text[:1]; quote {
	case "$":
		size := len(dollarTag(text))
		return text[size : len(text)-size]
	case "[":
		return text[1 : len(text)-1]
	default:
		return strings.ReplaceAll(text[1:len(text)-1], quote+quote, quote)
	}
}

// tokens is a run of tokens that can be read past either end.
type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

func (ts tokens) word(i int) string { return ts.at(i).word }

// match reports whether the given words start at i.
func (ts tokens) match(i int, words ...string) bool {
	for offset, word := range words {
		if ts.word(i+offset) != word {
			return false
		}
	}
	return true
}

// skip returns the position after any of the set's words that start at i.
func (ts tokens) skip(i int, set Words) int {
	for set(ts.word(i)) {
		i++
	}
	return i
}

// after returns the position that follows token i and, if that opens a bracket,
// all that it holds.
func (ts tokens) after(i int) int {
	for depth := 0; i < len(ts); i++ {
		if ts[i].opens() {
			depth++
		} else if ts[i].closes() {
			depth--
		}
		if depth <= 0 {
			break
		}
	}
	return i + 1
}

// find returns the first position from i, outside brackets, of a word of the set,
// or len(ts).
func (ts tokens) find(i int, set Words) int {
	for i < len(ts) && !set(ts[i].word) {
		i = ts.after(i)
	}
	return min(i, len(ts))
}

// split cuts at each separator outside brackets.
func (ts tokens) split(separator string) []tokens {
	var parts []tokens
	for from := 0; from <= len(ts); {
		to := ts.find(from, is(separator))
		parts, from = append(parts, ts[from:to]), to+1
	}
	return parts
}

// inside returns what the bracket at i holds.
func (ts tokens) inside(i int) tokens {
	return ts[min(i+1, len(ts)):max(min(ts.after(i)-1, len(ts)), min(i+1, len(ts)))]
}

func is(word string) Words { return func(other string) bool { return other == word } }

// lexer cuts text into tokens, and drops blanks and comments.
type lexer struct {
	text     string
	postgres bool
	at       int
	// escapes is true after an E string, which a string on the next line continues.
	escapes bool
}

func (s *Syntax) lexer(text string) *lexer { return &lexer{text: text, postgres: s.PostgresLexing} }

func (s *Syntax) tokens(text string) tokens {
	var all tokens
	for l := s.lexer(text); ; {
		t := l.next()
		if t.kind == endOfText {
			return all
		}
		all = append(all, t)
	}
}

func (l *lexer) next() token {
	from := l.at
	t := token{afterBlank: l.skipBlanks()}
	rest := l.text[l.at:]
	l.escapes = l.escapes && strings.HasPrefix(rest, "'") && strings.ContainsAny(l.text[from:l.at], "\n\r")

	var size int
	t.kind, size = l.scan(rest)
	if size < 0 {
		t.kind, size = unclosed, len(rest)
	}
	t.text, t.start = rest[:size], int32(l.at)
	if t.kind == bareWord || t.kind == symbol {
		t.word = lower(t.text)
	}
	l.at += size
	return t
}

// skipBlanks moves past blanks and closed comments, and reports a blank line among them.
func (l *lexer) skipBlanks() (blankLine bool) {
	for breaks := 0; l.at < len(l.text); {
		size := 1
		switch rest := l.text[l.at:]; {
		case rest[0] == '\n':
			breaks++
			blankLine = blankLine || breaks > 1
		case rest[0] == ' ' || ('\t' <= rest[0] && rest[0] <= '\r'):
		case strings.HasPrefix(rest, "\ufeff"):
			size = len("\ufeff")
		default:
			size, breaks = l.commentSize(rest), 0
			if size <= 0 {
				return blankLine
			}
		}
		l.at += size
	}
	return blankLine
}

// commentSize returns the length of the comment that starts s: 0 for none, and -1
// for one that is never closed.
func (l *lexer) commentSize(s string) int {
	if strings.HasPrefix(s, "--") {
		ends := "\n"
		if l.postgres {
			ends = "\n\r"
		}
		if end := strings.IndexAny(s, ends); end >= 0 {
			return end
		}
		return len(s)
	}
	if !strings.HasPrefix(s, "/*") {
		return 0
	}
	for i, depth := 2, 1; i+1 < len(s); i++ {
		if pair := s[i : i+2]; pair == "*/" {
			depth--
			if depth == 0 {
				return i + 2
			}
			i++
		} else if pair == "/*" && l.postgres {
			depth++
			i++
		}
	}
	return -1
}

// scan returns the kind and length of the token that starts s. The length is
// negative for a token that is never closed.
func (l *lexer) scan(s string) (tokenKind, int) {
	if s == "" {
		return endOfText, 0
	}
	switch c := s[0]; {
	case c == '\'':
		return stringLiteral, quotedSize(s, 0, l.escapes)
	case c == '"' || (c == '`' && !l.postgres):
		return quotedName, quotedSize(s, 0, false)
	case c == '[' && !l.postgres:
		return quotedName, sizeThrough(s, 1, "]")
	case l.postgres && (strings.HasPrefix(s, "e'") || strings.HasPrefix(s, "E'")):
		l.escapes = true
		return stringLiteral, quotedSize(s, 1, true)
	case l.postgres && c == '$' && dollarTag(s) != "":
		return stringLiteral, sizeThrough(s, len(dollarTag(s)), dollarTag(s))
	case strings.HasPrefix(s, "/*"):
		return unclosed, -1
	case startsNumber(s):
		return number, numberSize(s)
	case isLetter(c):
		return bareWord, span(s, 0, func(c byte) bool { return isLetter(c) || isDigit(c) || c == '$' })
	}
	switch pair := s[:min(2, len(s))]; pair {
	case "::", "<=", ">=", "<>", "!=", "==", "=>", ":=", "||":
		return symbol, 2
	}
	return symbol, 1
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func startsNumber(s string) bool {
	return isDigit(s[0]) || (s[0] == '.' && len(s) > 1 && isDigit(s[1]))
}

func isLetter(c byte) bool { return ('a' <= c|0x20 && c|0x20 <= 'z') || c == '_' || c >= 0x80 }

func span(s string, from int, within func(byte) bool) int {
	for from < len(s) && within(s[from]) {
		from++
	}
	return from
}

// numberSize leaves out letters that follow, since "1into t" is two words to an
// older PostgreSQL.
func numberSize(s string) int {
	end := span(s, 0, func(c byte) bool { return isDigit(c) || c == '.' })
	if end < len(s) && s[end]|0x20 == 'e' {
		digits := end + 1
		if digits < len(s) && (s[digits] == '+' || s[digits] == '-') {
			digits++
		}
		if last := span(s, digits, isDigit); last > digits {
			return last
		}
	}
	return end
}

func quotedSize(s string, open int, escapes bool) int {
	quote := s[open]
	for i := open + 1; i < len(s); i++ {
		switch {
		case escapes && s[i] == '\\', s[i] == quote && i+1 < len(s) && s[i+1] == quote:
			i++
		case s[i] == quote:
			return i + 1
		}
	}
	return -1
}

func sizeThrough(s string, from int, closer string) int {
	if i := strings.Index(s[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return -1
}

// dollarTag returns the $tag$ that starts s, or "".
func dollarTag(s string) string {
	end := span(s, 1, func(c byte) bool { return isLetter(c) || isDigit(c) })
	if end == len(s) || s[end] != '$' || isDigit(s[1]) {
		return ""
	}
	return s[:end+1]
}
