package masking

import (
	"math"
	"slices"
	"strings"

	"keyplan/providers/inventory"
)

// maxAlike is how many different words may stand in one place before they count
// as the names of things, such as people, whatever they are. It also bounds the
// shapes and fields of a folded row.
const maxAlike = 24

// rowSet gathers rows, and makes one of those that look alike once masked.
type rowSet struct {
	rows   []row
	places map[string]int
}

func (f *rowSet) add(next row) {
	at, seen := f.places[next.name]
	if !seen {
		f.places[next.name], f.rows = len(f.rows), append(f.rows, next)
		return
	}
	r := &f.rows[at]
	shapes := next.group.Shapes
	if !r.merged {
		own := *r.group
		shapes, own.Shapes, r.group, r.merged = slices.Concat(own.Shapes, shapes), nil, &own, true
	}
	r.folded += next.folded
	r.group.Count += next.group.Count
	for _, shape := range shapes {
		if len(r.group.Shapes) < maxAlike {
			r.group.Shapes = addShape(r.group.Shapes, shape)
		}
	}
}

// prefixRows masks each prefix that has no reason to be sent: it is not declared, not
// a known word, and not shared by enough keys to be structure.
func (m *masker) prefixRows(inv *inventory.Inventory) []row {
	groups := append(slices.Clip(inv.Groups), m.unlisted(inv)...)
	texts := make([]string, len(groups))
	sameTail := map[string]int{}
	for i := range groups {
		texts[i] = strings.TrimSuffix(groups[i].Prefix, ":")
		for _, tail := range tails(&groups[i]) {
			sameTail[tail]++
		}
	}
	heads := inventory.ClassifyAll(texts, math.MaxInt)
	var largestToken int64
	for i := range groups {
		if heads[i].Class != inventory.Literal && !isWords(texts[i]) {
			largestToken = max(largestToken, groups[i].Count)
		}
	}
	// Prefixes with the same word after them may be the owners of something: alice:cart, bob:cart.
	owned := func(tail string) bool { return sameTail[tail] > 2 || (sameTail[tail] == 2 && m.known(tail)) }
	rows := rowSet{rows: make([]row, 0, len(groups)), places: make(map[string]int, len(groups))}
	for i := range groups {
		group, head := &groups[i], heads[i]
		// A word that only shares its length with some tokens is told from them by its size.
		large := group.Count >= enoughKeys && (head.Class == inventory.Literal || group.Count > 2*largestToken)
		switch {
		case group.Declared:
			head = inventory.Segment{Text: maskDeclared(texts[i])}
		case isWords(texts[i]) && (m.known(texts[i]) || (large && !slices.ContainsFunc(tails(group), owned))):
			head = inventory.Segment{Text: texts[i]}
		case !m.passes(head):
			head = m.mask(head)
		}
		rows.add(row{name: head.String() + ":*", head: head, group: group, folded: 1})
	}
	return rows.rows
}

// unlisted returns the prefixes that the objective names among those too small for
// [inventory.Inventory.Groups].
func (m *masker) unlisted(inv *inventory.Inventory) (named []inventory.Group) {
	if inv.RowCount() == int64(len(inv.Groups))+inv.LoneKeys {
		return nil
	}
	for group := range inv.Rows() {
		if group.Prefix == "" {
			break
		}
		same := func(listed inventory.Group) bool { return listed.Prefix == group.Prefix }
		if m.mentioned.Names(group.Prefix) && !slices.ContainsFunc(inv.Groups, same) {
			named = append(named, group)
		}
	}
	return named
}

func isWords(text string) bool { return inventory.Classify(text).Class == inventory.Literal }

// tails returns the words that follow a prefix, and none if an id does, as that
// makes the prefix a kind of thing.
func tails(group *inventory.Group) []string {
	var texts []string
	for _, shape := range group.Shapes {
		if len(shape.Segments) < 2 || shape.Segments[1].Class != inventory.Literal {
			return nil
		}
		if text := shape.Segments[1].Text; len(text) > 1 && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// loneRows folds keys with no prefix. Each type is judged apart, so that a few
// real names are not lost among a thousand tokens.
func (m *masker) loneRows(inv *inventory.Inventory) []row {
	var types []inventory.ValueType
	names := map[inventory.ValueType][]string{}
	for key := range inv.Lone() {
		if names[key.Type] == nil {
			types = append(types, key.Type)
		}
		names[key.Type] = append(names[key.Type], key.Name)
	}
	rows := rowSet{places: map[string]int{}}
	for _, kind := range types {
		heads := inventory.ClassifyAll(names[kind], maxAlike)
		here := place{keys: map[inventory.Segment]int{}}
		var order []inventory.Segment
		for i, name := range names[kind] {
			head := heads[i]
			if head.Class != inventory.Literal && m.mentioned.Names(name) && isWords(name) {
				head = inventory.Segment{Text: name}
			}
			here.keys[head]++
			if here.keys[head] == 1 {
				order = append(order, head)
			}
		}
		shown := m.shown(here)
		for _, head := range order {
			group := inv.LoneGroup(inventory.Key{Name: head.Text, Type: kind})
			group.Count = int64(here.keys[head])
			head = shown[head]
			if head.Class != inventory.Literal {
				group.Shapes[0].Fields = nil
			}
			rows.add(row{name: head.String(), head: head, group: &group, folded: int(group.Count)})
		}
	}
	return rows.rows
}

func tableRows(inv *inventory.Inventory) []row {
	rows := make([]row, len(inv.Groups))
	for i := range rows {
		rows[i] = row{name: maskDeclared(inv.Groups[i].Name), group: &inv.Groups[i], folded: 1}
	}
	return rows
}

// maskDeclared masks a table's or a column's name only where it is plainly data, as
// a sampled document's member can be. A statement needs names such as q1_2024 whole.
func maskDeclared(name string) string {
	segment := inventory.Classify(name)
	varying := name[len(segment.Text):]
	switch segment.Class {
	case inventory.ClassEmail, inventory.ClassUUID:
		return segment.String()
	case inventory.ClassID, inventory.ClassInt, inventory.ClassAddress:
		digits := 0
		for _, r := range varying {
			if '0' <= r && r <= '9' {
				digits++
			}
		}
		if digits > 8 || (digits > 2 && len(varying) >= 16 && !strings.Contains(varying, "_")) ||
			(digits > 3 && segment.Class == inventory.ClassAddress) {
			return segment.String()
		}
	}
	return name
}
