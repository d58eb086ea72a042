package view

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/providers/decode"
)

// maxTreeLines bounds the memory of JSON that was unpacked from a small value.
const maxTreeLines = 1 << 20

// jsonLine is a line of indented JSON: a member or an element, or the bracket that closes one.
type jsonLine struct {
	// name is quoted, and "" for an element. raw is all of the value.
	name, raw string
	// from names the formats of a string that is shown as the JSON which it holds.
	from string
	// parent is a line, or -1. end is the line that closes this one, or 0.
	parent, end int32
	// position counts from 0 in the parent, and size counts the children.
	position, size int32
	depth          int16
	closes, comma  bool
}

func (l *jsonLine) opens() bool { return l.end > 0 }

type treeParser struct {
	lines []jsonLine
	// room is how many more bytes strings may be decoded to.
	room int
}

// parseTree takes valid JSON.
func parseTree(text string) ([]jsonLine, error) {
	// A line ends at each comma and bracket, except within a string.
	estimate := 1 + strings.Count(text, ",") + 2*(strings.Count(text, "{")+strings.Count(text, "["))
	p := treeParser{room: decode.MaxBytes, lines: make([]jsonLine, 0, min(estimate, maxTreeLines))}
	if err := p.parse(text, jsonLine{parent: -1}); err != nil {
		return nil, err
	}
	return p.lines, nil
}

// parse adds the lines of a value, of which next is the first.
func (p *treeParser) parse(text string, next jsonLine) error {
	var starts []int
	at := 0
	for token := range jsonTokens(text) {
		at += len(token)
		switch token[0] {
		case ' ', '\t', '\r', '\n', ':':
			continue
		case ',':
			p.lines[len(p.lines)-1].comma = true
			continue
		case '}', ']':
			opener := next.parent
			p.close(opener, text[starts[len(starts)-1]:at])
			starts, next = starts[:len(starts)-1], jsonLine{parent: p.lines[opener].parent, depth: next.depth - 1}
		default:
			if len(starts) > 0 && next.name == "" && text[starts[len(starts)-1]] == '{' {
				next.name = token
				continue
			}
			if len(starts) > 0 {
				next.position = p.lines[next.parent].size
				p.lines[next.parent].size++
			}
			if err := p.add(token, next); err != nil {
				return err
			}
			next = jsonLine{parent: next.parent, depth: next.depth}
			if token == "{" || token == "[" {
				starts, next = append(starts, at-1), jsonLine{parent: int32(len(p.lines) - 1), depth: next.depth + 1}
			}
		}
	}
	return nil
}

func (p *treeParser) close(opener int32, raw string) {
	line := &p.lines[opener]
	line.raw = raw
	if line.size == 0 {
		line.raw = raw[:1] + raw[len(raw)-1:]
		return
	}
	line.end = int32(len(p.lines))
	p.lines = append(p.lines, jsonLine{raw: raw[len(raw)-1:], parent: opener, depth: line.depth, closes: true})
}

func (p *treeParser) add(token string, line jsonLine) error {
	if line.depth > decode.MaxDepth {
		return fmt.Errorf("it is nested deeper than %d levels", decode.MaxDepth)
	} else if len(p.lines) >= maxTreeLines {
		return errors.New("it has more than a million lines")
	}
	if inner, from := p.held(token); inner != "" {
		count, nested := len(p.lines), line
		nested.from = from
		if p.parse(inner, nested) == nil {
			return nil
		}
		p.lines, p.room = p.lines[:count], 0
	}
	line.raw = token
	p.lines = append(p.lines, line)
	return nil
}

// held returns the JSON object or array that a string holds, and how it holds it.
func (p *treeParser) held(token string) (text, from string) {
	const shortest, layerCost = len(`"[0]"`), 4 << 10
	if token[0] != '"' || len(token) < shortest || p.room <= 0 {
		return "", ""
	}
	value := decode.Auto(gjson.Parse(token).Str)
	if value.Problem != nil {
		p.room -= layerCost + len(value.Problem.Start)
		if value.Problem.PastLimit {
			p.room = 0
		}
	}
	isJSON := IsJSON(value.Text)
	if isJSON || value.Chain != nil {
		p.room -= len(value.Text) + layerCost*len(value.Chain)
	}
	switch {
	case !isJSON:
		return "", ""
	case value.Chain == nil:
		return value.Text, "JSON in a string"
	}
	return value.Text, value.Chain.String() + " in a string"
}

// withLetters spells the \u escapes of a JSON string as their characters, where those can be seen.
func withLetters(token string) string {
	if !strings.Contains(token, `\u`) {
		return token
	}
	unit := func(escape string) rune {
		if !strings.HasPrefix(escape, `\u`) || len(escape) < 6 {
			return 0
		}
		n, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return rune(n)
	}
	var out strings.Builder
	for at := strings.IndexByte(token, '\\'); at >= 0; at = strings.IndexByte(token, '\\') {
		out.WriteString(token[:at])
		r, size := unit(token[at:]), 6
		if utf16.IsSurrogate(r) {
			r, size = utf16.DecodeRune(r, unit(token[at+size:])), 12
		}
		if r == '"' || r == '\\' || r == '\ufffd' || !texts.IsText(string(r)) {
			size = 2
			out.WriteString(token[at : at+size])
		} else {
			out.WriteRune(r)
		}
		token = token[at+size:]
	}
	return out.String() + token
}

// Member is a member or an element of the JSON that is shown.
type Member struct {
	// Fold identifies it in [Folds], if it Opens lines below its own.
	Fold  int
	Opens bool

	lines []jsonLine
}

// Path leads to the member as a key query spells it: $.items[0]."unit.price".
func (m Member) Path() (path string) {
	for line := &m.lines[m.Fold]; line.parent >= 0; line = &m.lines[line.parent] {
		name := gjson.Parse(line.name).Str
		switch {
		case line.name == "":
			path = fmt.Sprintf("[%d]%s", line.position, path)
		case name == "" || strings.ContainsAny(name, `.["`):
			path = `."` + strings.ReplaceAll(name, `"`, `""`) + `"` + path
		default:
			path = "." + name + path
		}
	}
	return "$" + path
}

// Value is a string's own text, or else JSON.
func (m Member) Value() string {
	raw := m.lines[m.Fold].raw
	if raw[0] == '"' {
		return gjson.Parse(raw).Str
	}
	return raw
}
