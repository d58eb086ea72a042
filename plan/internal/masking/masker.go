package masking

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// enoughKeys is how many keys must share a word before that speaks for its being structure.
const enoughKeys = 8

// masker decides which words of keys and records a model may see. Spelling cannot
// tell user:alice from config:theme, so a word needs a reason to pass: the objective
// has it, it is a common word, or the other keys show it to be structure.
type masker struct {
	mentioned words.Set
	objective string
	// starts are the beginnings of the objective's words.
	starts map[string]bool
}

// A word is near one of the objective if they share a start of nearStart letters
// or more, and it has at most nearEnding besides: allergy and allergic.
const nearStart, nearEnding = 5, 2

func newMasker(objective string) *masker {
	m := &masker{mentioned: words.SetOf(objective), objective: strings.ToLower(objective), starts: map[string]bool{}}
	for _, word := range words.Split(objective) {
		for end := nearStart; end <= min(len(word), maxNameBytes); end++ {
			m.starts[word[:end]] = true
		}
	}
	return m
}

// has reports whether the objective holds a lower-case word, or one near it.
func (m *masker) has(word string) bool {
	// Scripts without letter case may have no spaces either.
	if first, _ := utf8.DecodeRuneInString(word); unicode.Is(unicode.Lo, first) {
		return strings.Contains(m.objective, word)
	}
	stem := words.Stem(word)
	return m.mentioned[stem] || (len(stem) >= nearStart && m.starts[stem[:max(nearStart, len(stem)-nearEnding)]])
}

// asked reports whether a name tells a model nothing that the objective does not.
func (m *masker) asked(name string) bool {
	return m.mentioned.Names(name) ||
		!slices.ContainsFunc(words.Split(name), func(word string) bool { return !m.has(word) })
}

// known reports whether each word of a name is common or in the objective.
func (m *masker) known(name string) bool {
	parts := words.Split(name)
	return m.mentioned.Names(name) || !slices.ContainsFunc(parts, func(word string) bool {
		return !IsCommon(word) && !m.has(word) && (len(parts) == 1 || !vocabulary().joining[word])
	})
}

// passes is [masker.known] for a segment, where a letter or two may lead an id: SH-<int>.
func (m *masker) passes(segment inventory.Segment) bool {
	return (segment.Class != inventory.Literal && len(segment.Text) <= len("SH-")) || m.known(segment.Text)
}

// mask keeps the known words that a segment starts with: cart_<name>.
func (m *masker) mask(segment inventory.Segment) inventory.Segment {
	kept := 0
	for i, r := range segment.Text {
		if !strings.ContainsRune("_-./ ", r) {
			continue
		}
		if !m.known(segment.Text[kept:i]) {
			break
		}
		kept = i + 1
	}
	if segment.Class != inventory.Literal {
		return inventory.Segment{Text: segment.Text[:kept], Class: inventory.ClassID}
	}
	return inventory.Segment{Text: segment.Text[:kept], Class: inventory.ClassName}
}

// shapes masks the words after the prefix, and merges the shapes that then look alike.
func (m *masker) shapes(head inventory.Segment, shapes []inventory.Shape) []inventory.Shape {
	masked := slices.Clone(shapes)
	all := make([]*inventory.Shape, len(masked))
	for i := range masked {
		masked[i].Segments, all[i] = append([]inventory.Segment{head}, masked[i].Segments[1:]...), &masked[i]
	}
	m.maskFrom(all, 1)
	var merged []inventory.Shape
	for _, shape := range masked {
		shape.Fields = m.fields(shape)
		merged = addShape(merged, shape)
	}
	return merged
}

// maskFrom takes shapes whose segments before depth are alike.
func (m *masker) maskFrom(shapes []*inventory.Shape, depth int) {
	shapes = slices.DeleteFunc(shapes, func(shape *inventory.Shape) bool { return len(shape.Segments) <= depth })
	if len(shapes) == 0 {
		return
	}
	here := place{after: shapes[0].Segments[depth-1], keys: map[inventory.Segment]int{}, beforeWords: true}
	for _, shape := range shapes {
		here.keys[shape.Segments[depth]] += shape.Count
		here.beforeWords = here.beforeWords && len(shape.Segments) > depth+1 &&
			shape.Segments[depth+1].Class == inventory.Literal
	}
	shown := m.shown(here)
	alike := map[inventory.Segment][]*inventory.Shape{}
	for _, shape := range shapes {
		segment := shown[shape.Segments[depth]]
		shape.Segments[depth], alike[segment] = segment, append(alike[segment], shape)
	}
	for _, next := range alike {
		m.maskFrom(next, depth+1)
	}
}

// place is one position in keys that start alike.
type place struct {
	// after is the masked segment before it.
	after inventory.Segment
	// keys counts the keys of each segment that stands there.
	keys map[inventory.Segment]int
	// beforeWords is true if every key goes on with a word.
	beforeWords bool
}

// shown returns what a model sees of each segment of a place.
func (m *masker) shown(p place) map[inventory.Segment]inventory.Segment {
	var plain, unknown int
	for segment := range p.keys {
		if !m.passes(segment) {
			unknown++
		} else if segment.Class == inventory.Literal && !m.asked(segment.Text) {
			plain++
		}
	}
	afterID := p.after.Class != inventory.Literal
	ofOwners := !afterID && namesAnOwner(p.after.Text)
	shown := make(map[inventory.Segment]inventory.Segment, len(p.keys))
	for segment, count := range p.keys {
		// The forms are cache:myapp:user, order:ORD-<int> and pet:<int>:allergies.
		constant := len(p.keys) == 1 && (afterID || segment.Class != inventory.Literal || (p.beforeWords && !ofOwners))
		structure := constant || (afterID && plain > unknown)
		switch {
		case ofOwners && unknown > 0 && segment.Class == inventory.Literal && !m.asked(segment.Text):
			// Beside user:alice, even user:admin is somebody.
			shown[segment] = inventory.Segment{Class: inventory.ClassName}
		case m.passes(segment) || (structure && count >= enoughKeys):
			shown[segment] = segment
		default:
			shown[segment] = m.mask(segment)
		}
	}
	return shown
}

// fields masks a shape's unknown fields, unless several keys have them among mostly
// common ones. Such keys are records; others may map names to values.
func (m *masker) fields(shape inventory.Shape) []string {
	var shown []string
	common := 0
	for _, field := range shape.Fields {
		if !slices.ContainsFunc(words.Split(field), func(word string) bool {
			return !IsCommon(word) && !vocabulary().joining[word]
		}) {
			common++
		}
	}
	record := shape.Count > 1 && 3*common > 2*len(shape.Fields)
	for _, field := range shape.Fields {
		segment := inventory.Classify(field)
		if len(field) > 1 && !m.passes(segment) && (!record || segment.Class != inventory.Literal) {
			segment = m.mask(segment)
		}
		shown = append(shown, segment.String())
	}
	return shown
}

// addShape adds a shape to a list, or counts it with one that has its type and its
// segments after the prefix. It changes no slice of the shapes that it is given.
func addShape(shapes []inventory.Shape, shape inventory.Shape) []inventory.Shape {
	at := slices.IndexFunc(shapes, func(other inventory.Shape) bool {
		return other.Type == shape.Type && slices.Equal(other.Segments[1:], shape.Segments[1:])
	})
	if at < 0 {
		at, shapes = len(shapes), append(shapes, inventory.Shape{Segments: shape.Segments, Type: shape.Type})
	}
	merged := &shapes[at]
	merged.Count, merged.Expiring = merged.Count+shape.Count, merged.Expiring+shape.Expiring
	for _, field := range shape.Fields {
		if len(merged.Fields) < maxAlike && !slices.Contains(merged.Fields, field) {
			merged.Fields = append(merged.Fields, field)
		}
	}
	return shapes
}
