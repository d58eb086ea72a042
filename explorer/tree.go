package explorer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
)

// RowKind is what a row of the tree stands for.
type RowKind uint8

// The kinds of row.
const (
	// FolderRow is a table, a group or a deeper prefix. It opens.
	FolderRow RowKind = iota
	KeyRow
	// DetailRow describes its table: a column or an index.
	DetailRow
	// MoreRow stands for the rest of a long folder.
	MoreRow
	// UnreadRow says that a partial reading may lack keys of its folder.
	UnreadRow
)

// Row is one line of the tree. Its texts are fit to show.
type Row struct {
	Kind  RowKind
	Depth int
	Open  bool
	// Starred marks a key among the favourites, which stand above the tree.
	Starred bool
	// ID is the key's name, the folder's prefix or the table's name. For
	// any other kind it is that of its folder, which is "" at the top.
	ID string
	// Label leads, Badge is a kind or type, and Count ends the line.
	Label, Badge, Count string
	// Group is set for a FolderRow. Below the top it has only a name and a prefix.
	Group *inventory.Group
}

// Same reports whether two rows, of different builds, are the same place.
func (r Row) Same(other Row) bool {
	return r.Kind == other.Kind && r.ID == other.ID && r.Starred == other.Starred &&
		(r.Kind != DetailRow || r.Label == other.Label)
}

// treePage is how many children a folder shows at first.
const treePage = 500

// Tree is the user's place in the explorer. It holds no keys, so it outlasts any
// refresh. The zero value has every folder closed.
type Tree struct {
	// Separator cuts keys into folders. "" means a colon.
	Separator string
	open      map[string]bool
	limits    map[string]int
}

// Opened returns the tree with a folder open or closed. t stays as it is, so a
// build in the background may go on reading it.
func (t Tree) Opened(id string, open bool) Tree {
	t.open = with(t.open, id, open)
	return t
}

// Extended returns the tree showing more of a folder.
func (t Tree) Extended(id string) Tree {
	t.limits = with(t.limits, id, 4*t.limit(id))
	return t
}

func with[V bool | int](old map[string]V, id string, value V) map[string]V {
	next := make(map[string]V, len(old)+1)
	maps.Copy(next, old)
	next[strings.Clone(id)] = value // a tree outlasts the reading that id was cut from
	return next
}

func (t Tree) limit(id string) int { return cmp.Or(t.limits[id], treePage) }

// Rows flattens what is open. Its memory grows with the rows that it returns, and its
// time with the children of the open folders.
func (t Tree) Rows(inv *inventory.Inventory) []Row {
	b := builder{Tree: t, inventory: inv}
	b.Separator = cmp.Or(t.Separator, ":")
	if inv.Keys == nil {
		b.tables(inv.Groups)
	} else {
		b.children("", 0)
	}
	return b.rows
}

// TableRows is Rows for the tables whose names pass a filter, in any letter case.
func (t Tree) TableRows(inv *inventory.Inventory, filter providers.KeyFilter) []Row {
	filter.Text = strings.ToLower(filter.Text)
	b := builder{Tree: t, inventory: inv}
	b.tables(slices.DeleteFunc(slices.Clone(inv.Groups),
		func(g inventory.Group) bool { return !filter.Matches(strings.ToLower(g.Name)) }))
	return b.rows
}

type builder struct {
	Tree
	inventory *inventory.Inventory
	rows      []Row
}

// folder adds a folder's row and reports whether it is open.
func (b *builder) folder(id, name string, group *inventory.Group, depth int) bool {
	b.rows = append(b.rows, Row{Kind: FolderRow, Depth: depth, ID: id, Open: b.open[id], Label: name,
		Badge: group.Kind, Count: GroupCount(b.inventory, group), Group: group})
	return b.open[id]
}

func (b *builder) detail(id, text, badge string) {
	b.rows = append(b.rows, Row{Kind: DetailRow, Depth: 1, ID: id, Label: texts.Shorten(text, maxLabelBytes),
		Badge: badge})
}

func (b *builder) more(id string, depth int) {
	b.rows = append(b.rows, Row{Kind: MoreRow, Depth: depth, ID: id, Label: "More…"})
}

func (b *builder) tables(tables []inventory.Group) {
	for i := range tables {
		table := &tables[i]
		if !b.folder(table.Name, texts.Escape(table.Name), table, 0) {
			continue
		}
		for _, column := range table.Columns {
			b.detail(table.Name, DescribeColumns([]inventory.Column{column}), texts.Escape(strings.ToLower(column.Type)))
		}
		for _, index := range table.Indexes {
			b.detail(table.Name, texts.Name(index.Name)+" ("+joinNames(index.Columns)+")", "index")
		}
	}
}

// Badge is a group's kind, or else the types of its values.
func Badge(group *inventory.Group) string {
	if group.Kind != "" {
		return group.Kind
	}
	types := group.Types()
	names := make([]string, len(types))
	for i, valueType := range types {
		names[i] = texts.Escape(string(valueType))
	}
	return strings.Join(names, ", ")
}

// RowOfKey returns the row of a key at the top of the tree.
func RowOfKey(key inventory.Key) Row {
	row := Row{Kind: KeyRow, ID: key.Name, Label: Label(key.Name), Badge: texts.Escape(string(key.Type))}
	if text := decode.Name(key.Name); text != key.Name {
		row.Label = Label(text) + javaMark
	}
	return row
}

// javaMark follows a name that Java has serialised, which would otherwise look like the plain one.
const javaMark = " (Java)"

// KeysRead says how much of a database a reading holds: "1,000 of 81,924 keys read". total may be unknown.
func KeysRead(inv *inventory.Inventory, total int64) string {
	switch {
	case inv.Complete:
		return Keys(inv.KeysSeen)
	case total > inv.KeysSeen:
		return Number(inv.KeysSeen) + " of " + Keys(total) + " read"
	}
	return Keys(inv.KeysSeen) + " read so far"
}
