package digest

import (
	"math"
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
)

// maxAlike is how many different words may stand in one place before they count
// as the names of things, such as people, and not as structure.
const maxAlike = 24

// folder gathers rows, and makes one of those that look alike once masked.
type folder struct {
	rows   []row
	places map[string]int
}

func (f *folder) add(head providers.Segment, tail string, group providers.Group) {
	name := head.String() + tail
	place, seen := f.places[name]
	if !seen {
		if f.places == nil {
			f.places = map[string]int{}
		}
		place, f.places[name] = len(f.rows), len(f.rows)
		blank := group
		blank.Count, blank.Shapes = 0, nil
		f.rows = append(f.rows, row{name: name, group: blank})
	}
	r := &f.rows[place]
	r.folded++
	r.group.Count += group.Count
	for _, shape := range group.Shapes {
		same := func(other providers.Shape) bool {
			return other.Type == shape.Type && slices.Equal(other.Segments[1:], shape.Segments[1:])
		}
		if (seen && len(r.group.Shapes) >= maxAlike) || slices.ContainsFunc(r.group.Shapes, same) {
			continue
		}
		shape.Segments = append([]providers.Segment{head}, shape.Segments[1:]...)
		r.group.Shapes = append(r.group.Shapes, shape)
	}
}

// prefixRows masks the prefixes that are themselves ids, addresses or names.
func prefixRows(inventory *providers.Inventory, mentioned words.Set) []row {
	texts := make([]string, len(inventory.Groups))
	sameTail := map[string]int{}
	for i, group := range inventory.Groups {
		texts[i] = strings.TrimSuffix(group.Prefix, ":")
		sameTail[fixedTail(group)]++
	}
	heads := providers.ClassifyAll(texts, math.MaxInt)
	var largestToken int64
	for i, group := range inventory.Groups {
		if heads[i].Class != providers.Literal && providers.Classify(texts[i]).Class != providers.Literal {
			largestToken = max(largestToken, group.Count)
		}
	}
	var rows folder
	for i, group := range inventory.Groups {
		head, tail := heads[i], fixedTail(group)
		switch {
		case group.Declared:
			head = providers.Segment{Text: maskDeclared(texts[i])}
		case isWords(texts[i]) && mentioned.Names(texts[i]):
			head = providers.Segment{Text: texts[i]}
		case head.Class != providers.Literal && group.Count > 2*largestToken && isWords(texts[i]):
			// A word that only shares its length with some tokens is told by its size.
			head = providers.Segment{Text: texts[i]}
		case tail != "" && sameTail[tail] > maxAlike && head.Text != "":
			head = providers.Segment{Class: providers.ClassName}
		}
		group.Shapes = maskRare(group.Shapes, inventory.Complete, mentioned)
		rows.add(head, ":*", group)
	}
	return rows.rows
}

// maskRare masks the words that only one key was seen to have, where they may be
// ids all the same: in a partial reading, which sees few of many, and where they
// are written as a code or a path, or stand beside ids.
func maskRare(shapes []providers.Shape, complete bool, mentioned words.Set) []providers.Shape {
	masked := slices.Clone(shapes)
	for i, shape := range shapes {
		for at, segment := range shape.Segments {
			if at == 0 || segment.Class != providers.Literal || shape.Count > 1 || mentioned.Names(segment.Text) {
				continue
			}
			keys, besideIDs := company(shapes, shape.Segments[:at+1])
			coded := strings.Contains(segment.Text, "/") || (len(segment.Text) > 4 && madeOfCapitals(segment.Text))
			if keys == 1 && (coded || ((!complete || besideIDs) && mentioned.Shares(segment.Text) == 0)) {
				masked[i].Segments = slices.Clone(masked[i].Segments)
				masked[i].Segments[at] = providers.Segment{Class: providers.ClassName}
			}
		}
	}
	return masked
}

// company counts the keys that start with some segments, and reports whether others
// have a token in the last one's place.
func company(shapes []providers.Shape, start []providers.Segment) (keys int, besideIDs bool) {
	last := len(start) - 1
	for _, shape := range shapes {
		if len(shape.Segments) <= last || !slices.Equal(shape.Segments[:last], start[:last]) {
			continue
		}
		if shape.Segments[last] == start[last] {
			keys += shape.Count
		}
		besideIDs = besideIDs || shape.Segments[last] == providers.Segment{Class: providers.ClassID}
	}
	return keys, besideIDs
}

func madeOfCapitals(text string) bool { return strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-") == "" }

func isWords(text string) bool { return providers.Classify(text).Class == providers.Literal }

// fixedTail returns the word that follows the prefix in the group's commonest
// shape. Many prefixes with one such word are the owners of something: alice:cart.
func fixedTail(group providers.Group) string {
	if len(group.Shapes) == 0 || len(group.Shapes[0].Segments) < 2 || group.Shapes[0].Segments[1].Class != providers.Literal {
		return ""
	}
	return group.Shapes[0].Segments[1].Text
}

// loneRows folds keys with no prefix. Each type is judged apart, so that a few
// real names are not lost among a thousand tokens.
func loneRows(inventory *providers.Inventory, mentioned words.Set) []row {
	var types []providers.ValueType
	names := map[providers.ValueType][]string{}
	for key := range inventory.Lone() {
		if names[key.Type] == nil {
			types = append(types, key.Type)
		}
		names[key.Type] = append(names[key.Type], key.Name)
	}
	var rows folder
	for _, kind := range types {
		for i, head := range providers.ClassifyAll(names[kind], maxAlike) {
			name := names[kind][i]
			if mentioned.Names(name) && isWords(name) {
				head = providers.Segment{Text: name}
			}
			rows.add(head, "", inventory.LoneGroup(providers.Key{Name: name, Type: kind}))
		}
	}
	return rows.rows
}

func tableRows(inventory *providers.Inventory) []row {
	rows := make([]row, len(inventory.Groups))
	for i, group := range inventory.Groups {
		rows[i] = row{name: maskDeclared(group.Name), group: group, folded: 1}
	}
	return rows
}

// maskDeclared masks a table's or a column's name only where it is plainly data, as
// a sampled document's member can be. A statement needs names such as q1_2024 whole.
func maskDeclared(name string) string {
	segment := providers.Classify(name)
	varying := name[len(segment.Text):]
	switch segment.Class {
	case providers.ClassEmail, providers.ClassUUID:
		return segment.String()
	case providers.ClassID, providers.ClassInt, providers.ClassAddress:
		digits := 0
		for _, r := range varying {
			if '0' <= r && r <= '9' {
				digits++
			}
		}
		if digits > 8 || (digits > 2 && len(varying) >= 16 && !strings.Contains(varying, "_")) || (digits > 3 && segment.Class == providers.ClassAddress) {
			return segment.String()
		}
	}
	return name
}

// Finding returns a finding as a model may be told it. Checks know the whole
// inventory, so any name that the conversation does not hold yet is left out.
func Finding(finding providers.Finding, conversation string) string {
	message := finding.Message
	if before, guess, ok := strings.Cut(message, " Did you mean "); ok {
		if name, _, _ := strings.Cut(guess, "?"); !strings.Contains(conversation, name) {
			message = before
		}
	}
	text := string(finding.Code) + ": " + withhold(message, conversation)
	if finding.Fix != "" && withhold(finding.Fix, conversation) == finding.Fix {
		text += " A correction: " + finding.Fix
	}
	return providers.Escape(providers.Shorten(text, 600))
}

func withhold(text, conversation string) string {
	parts := strings.Split(text, " ")
	for i, word := range parts {
		name := strings.Trim(word, `"'.,;:?()*`)
		harmless := isWords(strings.ReplaceAll(name, "'", "")) || (len(name) <= 3 && strings.Trim(name, "-+0123456789") == "")
		if !harmless && !strings.Contains(conversation, name) {
			parts[i] = strings.Replace(word, name, "<name>", 1)
		}
	}
	return strings.Join(parts, " ")
}
