// Package masking writes an inventory as a model is shown it: names and structure,
// with no value, no id and no way for a name to pass as anything but a name.
package masking

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Bounds of one row.
const (
	maxNameBytes = 80
	maxRowBytes  = 900
	// reserve is the room kept for the header, the fence and the closing sentences.
	reserve = 480
)

// row is one line of the inventory, which may stand for many look-alike groups.
type row struct {
	name string
	// head is the masked prefix or lone key. The rest of the group is not masked yet.
	head  inventory.Segment
	group *inventory.Group
	// merged is true once group is the row's own copy, which may be changed.
	merged bool
	// folded counts the inventory's rows behind this one.
	folded int
	rank   int
}

// Inventory returns the inventory in at most limit bytes, or in a few hundred if limit
// is less. The rows that the objective mentions come first.
func Inventory(engine *providers.Engine, inv *inventory.Inventory, objective string, limit int) string {
	if inv == nil {
		return "The database could not be read, so there is no inventory. Use only names that the objective spells out.\n"
	}
	m := newMasker(objective)
	var rows []row
	if engine.Capabilities.TablesAreDerivedGroupings {
		rows = append(m.prefixRows(inv), m.loneRows(inv)...)
	} else {
		rows = tableRows(inv)
	}
	for i := range rows {
		rows[i].rank = rank(&rows[i], m.mentioned)
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.rank, a.rank) })

	var lines strings.Builder
	left := inv.RowCount()
	for i := range rows {
		// A row may have most of the room that the rows after it do not need.
		const usualRowBytes = 150
		room := max(maxRowBytes, (limit-reserve-lines.Len()-usualRowBytes*(len(rows)-i))*2/3)
		line := rows[i].line(engine.Labels, inv.Complete, m, room)
		if lines.Len()+len(line) > limit-reserve {
			break
		}
		lines.WriteString(line)
		left -= int64(rows[i].folded)
	}
	noun := strings.ToLower(engine.Labels.Entity + "(" +
		strings.TrimPrefix(engine.Labels.Entities, engine.Labels.Entity) + ")")
	text := fmt.Sprintf("Inventory: %d %s, %s\n```inventory\n%s```\n", inv.RowCount(), noun, reach(inv), &lines)
	if left > 0 {
		text += fmt.Sprintf("%d more %s were left out for length; those nearest to the objective are shown.\n", left, noun)
	}
	return text
}

// Spellings returns a line with the sampled values that differ from words of the objective only in
// letter case and marks, or "". It tells a model nothing but how to spell what it was told.
func Spellings(inv *inventory.Inventory, objective string) string {
	const most = 8
	if inv == nil || inv.Contents == nil {
		return ""
	}
	fields := slices.Concat(slices.Collect(maps.Values(inv.Contents.Tables))...)
	for _, family := range inv.Contents.Families {
		fields = slices.Concat(fields, family.Fields, family.ElementFields)
	}
	said := " " + strings.Join(words.Split(objective), " ") + " "
	var found []string
	for _, field := range fields {
		for value := range field.Values {
			if field.Kind == inventory.Text && field.Repeats() && len(value) > 1 && !strings.Contains(objective, value) &&
				strings.Contains(said, " "+strings.Join(words.Split(value), " ")+" ") {
				found = append(found, show(value))
			}
		}
	}
	if found = slices.Compact(slices.Sorted(slices.Values(found))); len(found) == 0 {
		return ""
	}
	return "Words of the objective as they are stored in values: " + strings.Join(found[:min(len(found), most)], ", ") + "\n"
}

func reach(inv *inventory.Inventory) string {
	switch {
	case inv.Complete:
		return "from a complete reading."
	case inv.KeysSeen > 0:
		return fmt.Sprintf("from a partial reading that stopped at %d keys. What is not listed may still exist.", inv.KeysSeen)
	}
	return "from a partial reading. What is not listed may still exist."
}

func rank(r *row, mentioned words.Set) int {
	rank := 0
	if shared := mentioned.Shares(r.name); shared > 0 || mentioned.Names(r.name) {
		rank = 10 * shared
		if mentioned.Names(r.name) || mentioned.Names(r.group.Table) {
			rank += 100
		}
	}
	inner := 0
	for _, shape := range r.group.Shapes {
		inner += shapeRank(shape, mentioned)
	}
	if r.group.Declared || r.group.Table != "" {
		for _, column := range r.group.Columns {
			inner += mentioned.Shares(column.Name)
		}
	}
	return rank + min(inner, 9)
}

func shapeRank(shape inventory.Shape, mentioned words.Set) int {
	rank := 0
	for _, segment := range shape.Segments[1:] {
		rank += 2 * mentioned.Shares(segment.Text)
	}
	for _, field := range shape.Fields {
		rank += mentioned.Shares(field)
	}
	return rank
}

func (r *row) line(labels providers.Labels, complete bool, m *masker, room int) string {
	var facts []string
	if r.group.Kind != "" {
		facts = append(facts, show(r.group.Kind))
	}
	if r.folded > 1 {
		facts = append(facts, fmt.Sprintf("%d look-alike names folded", r.folded))
	}
	if count := r.group.Count; count != providers.Unknown {
		noun := labels.Items
		if count == 1 {
			noun = labels.Item
		}
		switch {
		case r.group.Estimated:
			facts = append(facts, fmt.Sprintf("about %d %s", count, noun))
		case !complete && r.group.Table == "":
			facts = append(facts, fmt.Sprintf("%d %s seen", count, noun))
		default:
			facts = append(facts, fmt.Sprintf("%d %s", count, noun))
		}
	}
	line := "- " + show(r.name)
	if len(facts) > 0 {
		line += " (" + strings.Join(facts, ", ") + ")"
	}
	if r.group.Declared || r.group.Table != "" {
		line += " columns: " + fit(m.columnTexts(r.group.Columns), ", ", room)
	}
	if len(r.group.Shapes) > 0 {
		line += " shapes: " + fit(shapeTexts(m.shapes(r.head, r.group.Shapes), m.mentioned), "; ", room)
	}
	return line + "\n"
}

// part is a column or a shape, which is dropped last if it is wanted.
type part struct {
	text   string
	wanted bool
}

// fit joins as many parts as a row has room for, in their own order.
func fit(parts []part, separator string, room int) string {
	kept := make([]bool, len(parts))
	for _, wanted := range []bool{true, false} {
		for i, p := range parts {
			if size := len(p.text) + len(separator); p.wanted == wanted && size <= room {
				kept[i], room = true, room-size
			}
		}
	}
	var values []string
	for i, p := range parts {
		if kept[i] {
			values = append(values, p.text)
		}
	}
	if left := len(parts) - len(values); left > 0 {
		values = append(values, fmt.Sprintf("and %d more, left out for length", left))
	}
	return strings.Join(values, separator)
}

func (m *masker) columnTexts(columns []inventory.Column) []part {
	var parts []part
	for _, column := range columns {
		// An enumeration's type may spell out its values.
		kind, _, _ := strings.Cut(column.Type, "('")
		text := show(maskDeclared(column.Name))
		if segment := inventory.Classify(column.Name); column.Rare && !m.passes(segment) {
			text = show(m.mask(segment).String())
		}
		if kind != "" {
			text += " " + show(kind)
		}
		if column.Primary {
			text += " (primary key)"
		}
		if column.References != "" {
			text += " -> " + show(maskDeclared(column.References))
		}
		parts = append(parts, part{text, column.Primary || m.mentioned.Shares(column.Name) > 0})
	}
	return slices.Compact(parts)
}

func shapeTexts(shapes []inventory.Shape, mentioned words.Set) []part {
	var parts []part
	slices.SortStableFunc(shapes, func(a, b inventory.Shape) int {
		return shapeRank(b, mentioned) - shapeRank(a, mentioned)
	})
	for _, shape := range shapes {
		text := show(shape.String())
		if shape.Type != "" {
			text += " " + show(string(shape.Type))
		}
		var fields []part
		for _, field := range shape.Fields {
			fields = append(fields, part{show(field), mentioned.Names(field)})
		}
		if len(fields) > 0 {
			text += " {" + texts.Shorten(fit(fields, ", ", maxRowBytes), maxRowBytes/2) + "}"
		}
		if shape.Expiring > 0 {
			text += " expiring"
		}
		parts = append(parts, part{text, shapeRank(shape, mentioned) > 0})
	}
	return parts
}

// show writes a name on one line, capped, with nothing that could close a fence.
func show(name string) string {
	shown := texts.Name(texts.Shorten(name, maxNameBytes))
	return texts.Shorten(strings.NewReplacer("`", `\x60`, "~~~", `\x7e\x7e\x7e`).Replace(shown), 2*maxNameBytes)
}
