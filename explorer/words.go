// Package explorer turns inventories and results into what the window shows and
// offers: the key tree, the grid, actions, generated commands and code. It draws
// nothing and changes nothing.
package explorer

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Number writes n with thousands separators.
func Number(n int64) string { return humanize.Comma(n) }

// Count writes a number with its noun.
func Count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Number(n) + " " + many
}

// Keys writes a number of keys.
func Keys(n int64) string { return Count(n, "key", "keys") }

// Size writes a number of bytes.
func Size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

// Headline counts an inventory in the engine's noun: "3 key prefixes, 9 keys".
func Headline(engine *providers.Engine, inv *inventory.Inventory) string {
	rows := Count(inv.RowCount(), strings.ToLower(engine.Labels.Entity), strings.ToLower(engine.Labels.Entities))
	switch {
	case !engine.Capabilities.TablesAreDerivedGroupings:
		return rows
	case inv.Complete:
		return rows + ", " + Keys(inv.KeysSeen)
	}
	return rows + " so far"
}

// Reach says in a few words whether a reading is whole.
func Reach(inv *inventory.Inventory) string {
	switch {
	case inv.Complete:
		return "complete"
	case inv.Keys == nil:
		return "partial reading"
	}
	return "partial reading of " + Keys(inv.KeysSeen)
}

// GroupCount writes a group's count so that no part or estimate passes for a total.
func GroupCount(inv *inventory.Inventory, group *inventory.Group) string {
	switch {
	case group.Count == providers.Unknown:
		return ""
	case group.Estimated:
		return "~" + Number(group.Count)
	case group.Prefix != "" && !inv.Complete:
		return Number(group.Count) + "+"
	}
	return Number(group.Count)
}

// Outcome says in a few words what a statement gave: its rows, or where it has no
// columns, the engine's own account.
func Outcome(result *providers.Result) string {
	if len(result.Columns) == 0 && len(result.Notes) > 0 {
		return strings.TrimSuffix(result.Notes[0], ".")
	}
	return RowsOf(result)
}

// RowsOf says how many rows are at hand, and whether more follow.
func RowsOf(page *providers.Result) string {
	loaded := int64(len(page.Rows))
	rows := Count(loaded, "row", "rows")
	switch {
	case page.Next == nil:
		return rows
	case page.Total > 0:
		return fmt.Sprintf("%s of %s rows", Number(loaded), Number(page.Total))
	}
	return rows + " so far"
}

// DescribeKey writes a key's type, size and expiry: "hash, 3 fields, expires in 5m 10s".
func DescribeKey(info inventory.KeyInfo) string {
	if !info.Exists {
		return "does not exist"
	}
	if info.Type == "" {
		return strings.Join(factsOf(info), ", ")
	}
	return texts.Escape(string(info.Type)) + ", " + strings.Join(factsOf(info), ", ")
}

// KeyFacts writes the size and expiry of a key that exists: "3 fields · expires in 5m 10s".
func KeyFacts(info inventory.KeyInfo) string { return strings.Join(factsOf(info), " · ") }

func factsOf(info inventory.KeyInfo) (facts []string) {
	if info.Size != providers.Unknown {
		facts = append(facts, sizeOf(info))
	}
	if info.TTLMillis > 0 {
		return append(facts, "expires in "+TimeLeft(info.TTLMillis))
	}
	return append(facts, "no expiry")
}

// PastKeyFacts is [KeyFacts] for a key of a snapshot, whose time stands still.
func PastKeyFacts(info inventory.KeyInfo) string {
	facts := factsOf(info)
	if info.TTLMillis > 0 {
		facts[len(facts)-1] = "had " + TimeLeft(info.TTLMillis) + " left at the snapshot"
	}
	return strings.Join(facts, " · ")
}

// inMillis has the heading of each column of milliseconds, once [DurationText] writes its cells.
var inMillis = map[string]string{"ttl (ms)": "ttl", "idle ms": "idle"}

// Heading is a column's name above cells that [DurationText] writes.
func Heading(column string) string { return cmp.Or(inMillis[column], column) }

// DurationText writes a cell of a column of milliseconds. It reports whether the cell is one.
func DurationText(grid *Grid, row, at int) (string, bool) {
	column, cell := grid.Columns[at], grid.Cell(row, at)
	millis, err := strconv.ParseInt(cell.Text, 10, 64)
	switch {
	case inMillis[column] == "":
		return "", false
	case cell.Kind == providers.KindNull:
		return KeyCellText(inMillis[column], cell)
	}
	return TimeLeft(millis), err == nil && cell.Kind == providers.KindNumber
}

// KeyCellText writes the cells of a key query that are times or sizes, and an absent field as nothing.
// It reports whether the cell is one of those.
func KeyCellText(column string, cell providers.Cell) (string, bool) {
	n, err := strconv.ParseInt(cell.Text, 10, 64)
	switch expiry := column == "ttl"; {
	case cell.Kind == providers.KindNull && expiry:
		return "never", true
	case cell.Kind == providers.KindNull:
		return "", true
	case err != nil || cell.Kind != providers.KindNumber:
	case (expiry || column == "idle") && n > 0:
		return TimeLeft(n * 1000), true
	case column == "memory":
		return Size(n), true
	}
	return "", false
}

func sizeOf(info inventory.KeyInfo) string {
	switch info.Type {
	case inventory.TypeHash:
		return Count(info.Size, "field", "fields")
	case inventory.TypeList:
		return Count(info.Size, "element", "elements")
	case inventory.TypeSet, inventory.TypeZSet:
		return Count(info.Size, "member", "members")
	case inventory.TypeStream:
		return Count(info.Size, "entry", "entries")
	}
	return Size(info.Size)
}

// TimeLeft writes milliseconds in their two largest units.
func TimeLeft(millis int64) string {
	seconds := millis / 1000
	switch {
	case seconds == 0:
		return fmt.Sprintf("%d ms", millis)
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%dm %ds", seconds/60, seconds%60)
	case seconds < 86400:
		return fmt.Sprintf("%dh %dm", seconds/3600, seconds%3600/60)
	}
	if days := seconds / 86400; days >= 2*365 {
		return fmt.Sprintf("%d years", days/365)
	}
	return fmt.Sprintf("%dd %dh", seconds/86400, seconds%86400/3600)
}

// Elapsed writes how long something took.
func Elapsed(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// EntryTime writes the local time that a stream entry's id stands for, or else the
// id, as a program may choose its own.
func EntryTime(id string) string {
	first, _, _ := strings.Cut(id, "-")
	millis, _ := strconv.ParseInt(first, 10, 64)
	if at := time.UnixMilli(millis); at.Year() > 2000 && at.Year() < 2200 {
		return at.Format("2006-01-02 15:04:05.000 MST")
	}
	return id
}

// DescribeShape writes what is known of a shape beside its pattern: "hash, expiring {name, email}".
func DescribeShape(shape inventory.Shape) string {
	text := texts.Escape(string(shape.Type))
	switch {
	case shape.Expiring == shape.Count:
		text += ", expiring"
	case shape.Expiring > 0:
		text += ", some expiring"
	}
	if len(shape.Fields) > 0 {
		text += " {" + joinNames(shape.Fields) + "}"
	}
	return strings.TrimLeft(text, ", ")
}

// DescribeColumns lists columns in order, with the primary key marked.
func DescribeColumns(columns []inventory.Column) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = texts.Name(column.Name)
		if column.Primary {
			names[i] += " (primary)"
		}
	}
	return strings.Join(names, ", ")
}

func joinNames(names []string) string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = texts.Name(name)
	}
	return strings.Join(shown, ", ")
}

// CellText writes a cell on one line, from at most limit bytes of it. Null, the
// empty text and a value that was cut each look like nothing else.
func CellText(cell providers.Cell, limit int) string {
	switch {
	case cell.Kind == providers.KindNull:
		return "(null)"
	case cell.Text == "" && !cell.Partial():
		return `""`
	}
	cell = cell.Cut(limit)
	if cell.Partial() {
		return texts.Escape(cell.Text) + "… (" + Size(cell.Size) + ")"
	}
	return texts.Escape(cell.Text)
}

// Contrast writes the old and the new value of an overwrite, from shortly before
// where they first differ, so that the difference is in view. Either may be nil.
// Values are decoded first, and their formats named.
func Contrast(before, after *providers.Cell) (old, next string) {
	was, oldFormats := readable(before)
	will, nextFormats := readable(after)
	old, next = contrastTexts(was, will, 24)
	return old + oldFormats, next + nextFormats
}

// NarrowContrast is [Contrast] for two columns of a grid.
func NarrowContrast(before, after providers.Cell) (old, next string) {
	return contrastTexts(new(Decoded(before)), new(Decoded(after)), 10)
}

// contrastTexts shows up to lead bytes before the first difference.
func contrastTexts(before, after *providers.Cell, lead int) (old, next string) {
	if before != nil && after != nil && before.Text == after.Text && (before.Partial() || after.Partial()) {
		return CellText(*before, 200), "the same first " + Size(int64(len(after.Text))) + ", of " +
			Size(max(after.Size, int64(len(after.Text))))
	}
	skip := 0
	if before != nil && after != nil && before.Text != after.Text {
		for skip < min(len(before.Text), len(after.Text)) && before.Text[skip] == after.Text[skip] {
			skip++
		}
		skip = len(texts.Head(before.Text, max(0, skip-lead)))
		if skip < lead {
			skip = 0
		}
	}
	write := func(cell *providers.Cell) string {
		if cell == nil {
			return ""
		}
		if skip == 0 {
			return CellText(*cell, 200)
		}
		return "…" + texts.Escape(texts.Shorten(cell.Text[skip:], 200))
	}
	return write(before), write(after)
}

// maxLabelBytes bounds the text that a row hands to the screen.
const maxLabelBytes = 300

// Label is a name as a row shows it.
func Label(name string) string { return texts.Name(Abridge(name, maxLabelBytes)) }

// Abridge cuts the middle out of a name of over limit bytes.
func Abridge(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	return texts.Shorten(name, limit/2) + name[len(texts.Head(name, len(name)-limit/2)):]
}
