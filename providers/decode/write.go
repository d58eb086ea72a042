package decode

import (
	"cmp"
	"sync"
	"unicode/utf8"

	"keyplan/internal/texts"
)

// scratch is memory that one small value after another is decoded in, as a key query decodes millions.
type scratch struct {
	nodes [256]node
	out   [4 << 10]byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// toJSON parses a whole value and writes it. If the value is one string, held has its bytes.
func toJSON(value string, room int, parse func(*reader) *node) (text, held string, problem *Problem) {
	s := scratches.Get().(*scratch)
	if len(value) <= len(s.out) { // else it would keep a large value alive
		defer scratches.Put(s)
	}
	var tooMuch string
	// What is referred to twice is written twice, unless that takes too much.
	for _, once := range []bool{false, true} {
		r := &reader{data: value, room: room, spare: s.nodes[:]}
		root := r.whole(parse)
		if !r.ok() {
			return "", "", r.problem
		} else if root.target().kind == textKind {
			held = root.target().text
		}
		limit := min(256<<10+32*(len(value)+r.unpacked), 2*MaxBytes)
		w := writer{out: s.out[:0], limit: limit, once: once}
		w.write(root, 0)
		if tooMuch = w.tooMuch; tooMuch == "" {
			return string(w.out), held, nil
		}
	}
	return "", "", &Problem{Offset: len(value), Reason: tooMuch, PastLimit: true}
}

type writer struct {
	out   []byte
	limit int
	// steps counts nodes, as aliases take time and write nothing.
	steps int
	// once marks what was written before, in the place of writing it again.
	once bool
	// tooMuch names the limit that was passed.
	tooMuch string
}

// maxRepeatedText is the longest text that is written again where all else is only marked.
const maxRepeatedText = 128

func (w *writer) write(n *node, depth int) {
	w.steps++
	switch {
	case w.tooMuch != "":
	case len(w.out) > w.limit || w.steps > w.limit:
		w.tooMuch = "it unfolds to too much text"
	case depth > MaxDepth:
		w.tooMuch = tooDeep
	case n.open:
		w.mark("__cycle__", n)
	case w.once && n.written && n.kind != aliasKind && (len(n.items) > 0 || len(n.text) > maxRepeatedText):
		w.mark("__repeated__", n)
	default:
		n.open, n.written = true, true
		w.content(n, depth+1)
		n.open = false
	}
}

// mark stands for a node, and says what kind of thing it is.
func (w *writer) mark(why string, n *node) {
	n = n.target()
	what := [...]string{"number", "text", "list", "map", "reference"}[n.kind]
	if n.kind == objectKind {
		what = cmp.Or(n.text, what)
	}
	w.out = append(texts.AppendJSON(append(w.out, `{"`+why+`":`...), what), '}')
}

func (w *writer) content(n *node, depth int) {
	switch n.kind {
	case literalKind:
		w.out = append(w.out, n.text...)
	case textKind:
		w.out = texts.AppendJSON(w.out, n.text)
	case aliasKind:
		w.write(n.items[0], depth)
	case listKind:
		w.out = append(w.out, '[')
		for i := 0; i < len(n.items) && w.tooMuch == ""; i++ {
			if i > 0 {
				w.out = append(w.out, ',')
			}
			w.write(n.items[i], depth)
		}
		w.out = append(w.out, ']')
	case objectKind:
		w.members(n, depth)
	}
}

func (w *writer) members(n *node, depth int) {
	w.out = append(w.out, '{')
	if n.text != "" {
		w.out = texts.AppendJSON(append(w.out, `"`+classMember+`":`...), n.text)
	}
	for i := 0; i+1 < len(n.items) && w.tooMuch == ""; i += 2 {
		if i > 0 || n.text != "" {
			w.out = append(w.out, ',')
		}
		w.name(n.items[i], depth)
		w.out = append(w.out, ':')
		w.write(n.items[i+1], depth)
	}
	w.out = append(w.out, '}')
}

// name writes a key of any kind as a string, since JSON takes no other.
func (w *writer) name(n *node, depth int) {
	if n = n.target(); n.kind == textKind {
		name := n.text
		if !utf8.ValidString(name) {
			name = texts.Escape(name)
		}
		w.out = texts.AppendJSON(w.out, name)
		return
	}
	start := len(w.out)
	w.write(n, depth)
	if w.tooMuch == "" {
		w.out = texts.AppendJSON(w.out[:start], string(w.out[start:]))
	}
}
