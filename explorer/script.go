package explorer

import (
	"slices"
	"sort"
	"strings"

	"keyplan/providers"
	"keyplan/providers/tokenizer"
)

// Script is an editor's text, with the place of each statement in it.
type Script struct {
	text       string
	statements []placed
}

// placed is where a statement lies, in bytes.
type placed struct{ from, to, block int }

// Block is the part of a script that one Run takes. It is empty where there is none.
type Block struct {
	From, To int
	// Only says that the script has no other block.
	Only bool
}

// ParseScript finds the statements of a text as the dialect reads them.
func ParseScript(dialect providers.Dialect, text string) *Script {
	script := &Script{text: text}
	// A dialect drops these, which would move all that follows.
	text = strings.ReplaceAll(text, "\r\n", " \n")
	if rest, marked := strings.CutPrefix(text, "\ufeff"); marked {
		text = "   " + rest
	}
	end, line, lineStart := 0, 1, 0
	for _, statement := range dialect.Parse(text) {
		// Not every dialect ends a line at a lone CR, so this may stop short, but never late.
		for ; line < statement.Line; line++ {
			lineStart += strings.IndexAny(text[lineStart:], "\n\r") + 1
		}
		at := locate(dialect, text[end:], max(0, lineStart-end), statement.Text)
		if at < 0 {
			script.statements = append(script.statements, placed{end, len(text), statement.Block})
			break
		}
		from := end + at
		end = from + len(statement.Text)
		script.statements = append(script.statements, placed{from, end, statement.Block})
	}
	return script
}

// locate returns where the first statement of a text starts, which is at or after
// from, or -1. A comment before it may hold the same words.
func locate(dialect providers.Dialect, text string, from int, statement string) int {
	for ; from < len(text); from++ {
		at := strings.Index(text[from:], statement)
		if at < 0 {
			break
		}
		from += at
		if strings.TrimSpace(text[:from]) == "" {
			return from
		}
		if found := dialect.Parse(text[:from+len(statement)]); len(found) > 0 && found[0].Text == statement {
			return from
		}
	}
	return -1
}

// BlockAt returns the block that a cursor is in or belongs to.
func (s *Script) BlockAt(cursor int) Block {
	first := s.statementAt(cursor)
	if first < 0 {
		return Block{}
	}
	last, block := first, s.statements[first].block
	for first > 0 && s.statements[first-1].block == block {
		first--
	}
	for last+1 < len(s.statements) && s.statements[last+1].block == block {
		last++
	}
	return Block{From: s.statements[first].from, To: s.statements[last].to, Only: last-first+1 == len(s.statements)}
}

// statementAt gives the rest of a statement's line and the blank lines below it to that
// statement, and a comment to the statement that it touches, the one below first. A comment
// that stands alone may be a command that was switched off, and so gives -1.
func (s *Script) statementAt(cursor int) int {
	count := len(s.statements)
	next := sort.Search(count, func(i int) bool { return s.statements[i].to >= cursor })
	if next < count && (next == 0 || s.statements[next].from <= cursor) {
		return next
	}
	if count == 0 {
		return -1
	}
	end, lineStart := s.statements[next-1].to, strings.LastIndexByte(s.text[:cursor], '\n')+1
	restOfLine, _, _ := strings.Cut(s.text[cursor:], "\n")
	switch {
	case lineStart <= end:
		return next - 1
	case next < count && !hasBlankLine(s.text[lineStart-1:s.statements[next].from]):
		return next
	case !hasBlankLine(strings.TrimRight(s.text[end:cursor+len(restOfLine)], " \t\r\n")):
		return next - 1
	}
	return -1
}

// hasBlankLine looks at the lines between the first line end of a text and its last.
func hasBlankLine(text string) bool {
	lines := strings.Split(text, "\n")
	return len(lines) > 2 && slices.ContainsFunc(lines[1:len(lines)-1], func(line string) bool {
		return strings.TrimSpace(line) == ""
	})
}

// Find returns where a statement with that text lies: the last up to the cursor, or else the first.
func (s *Script) Find(statement string, cursor int) (from, to int, found bool) {
	for _, at := range s.statements {
		if tokenizer.CleanBuffer(s.text[at.from:at.to]) == statement && (!found || at.from <= cursor) {
			from, to, found = at.from, at.to, true
		}
	}
	return from, to, found
}
