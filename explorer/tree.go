package explorer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// RowKind is what a row of the tree stands for.
type RowKind uint8

// The kinds of row.
const (
	// FolderRow is a table, a group or a deeper prefix. It opens.
	FolderRow RowKind = iota
	KeyRow
	// DetailRow describes its folder: a shape, a column, an index.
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
	return r.Kind == other.Kind && r.ID == other.ID && (r.Kind != DetailRow || r.Label == other.Label)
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

// Rows flattens what is open. Its cost grows with the rows that it returns, not
// with the number of keys.
func (t Tree) Rows(inv *inventory.Inventory) []Row {
	b := builder{Tree: t, inventory: inv}
	b.Separator = cmp.Or(t.Separator, ":")
	switch {
	case inv.Keys == nil:
		b.tables(inv.Groups)
	case b.Separator == ":":
		b.groups()
	default:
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
	b.rows = append(b.rows, Row{Kind: FolderRow, Depth: depth, ID: id, Open: b.open[id], Label: name, Badge: Badge(group),
		Count: GroupCount(b.inventory, group), Group: group})
	return b.open[id]
}

func (b *builder) detail(id, text, badge, count string) {
	b.rows = append(b.rows, Row{Kind: DetailRow, Depth: 1, ID: id, Label: texts.Shorten(text, maxLabelBytes),
		Badge: badge, Count: count})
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
			b.detail(table.Name, DescribeColumns([]inventory.Column{column}), texts.Escape(strings.ToLower(column.Type)), "")
		}
		for _, index := range table.Indexes {
			b.detail(table.Name, texts.Name(index.Name)+" ("+joinNames(index.Columns)+")", "index", "")
		}
	}
}

// maxShapeRows bounds the shapes shown above a group's keys.
const maxShapeRows = 5

func (b *builder) groups() {
	shown := 0
	for row := range b.inventory.Rows() {
		shown++
		if shown > b.limit("") {
			b.more("", 0)
			return
		}
		if row.Prefix == "" {
			b.rows = append(b.rows, RowOfKey(inventory.Key{Name: row.Name, Type: row.Shapes[0].Type}))
			continue
		}
		group := row
		if !b.folder(group.Prefix, Label(group.Name), &group, 0) {
			continue
		}
		b.detail(group.Prefix, "columns: "+DescribeColumns(group.Columns), "", "")
		for _, shape := range group.Shapes[:min(len(group.Shapes), maxShapeRows)] {
			if slices.ContainsFunc(shape.Segments, func(s inventory.Segment) bool { return s.Class != inventory.Literal }) &&
				len(rowColumnsDeclared(&group)) == 0 {
				b.detail(group.Prefix, texts.Escape(shape.String())+"  "+DescribeShape(shape), "", b.shapeCount(&group, shape))
			}
		}
		b.children(group.Prefix, 1)
	}
}

// shapeCount is exact if the shapes were learned from every key, and else a share.
func (b *builder) shapeCount(group *inventory.Group, shape inventory.Shape) string {
	if int64(group.SampleSize) == group.Count && b.inventory.Complete {
		return Number(int64(shape.Count))
	}
	return "~" + Number(int64(max(1, 100*shape.Count/max(1, group.SampleSize)))) + "%"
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
	return Row{Kind: KeyRow, ID: key.Name, Label: Label(key.Name), Badge: texts.Escape(string(key.Type))}
}

// children adds what lies directly under a prefix, in byte order. A folder that
// would hold a single key is shown as that key.
func (b *builder) children(prefix string, depth int) {
	keys := b.inventory.Keys
	at, end := inventory.Span(keys, prefix)
	if !b.inventory.Complete && prefix != "" {
		b.rows = append(b.rows, Row{Kind: UnreadRow, Depth: depth, ID: prefix, Label: "Not all read: find every key here"})
	}
	for shown := 0; at < end; shown++ {
		if shown == b.limit(prefix) {
			b.more(prefix, depth)
			return
		}
		key := keys.At(at)
		cut := strings.Index(key.Name[len(prefix):], b.Separator)
		inner := key.Name[:min(len(key.Name), len(prefix)+cut+len(b.Separator))]
		if cut < 0 || at+1 == end || !strings.HasPrefix(keys.At(at+1).Name, inner) {
			row := RowOfKey(key)
			row.Depth, row.Label = depth, relativeLabel(key.Name, prefix)
			b.rows = append(b.rows, row)
			at++
			continue
		}
		_, next := inventory.Span(keys, inner)
		if b.folder(inner, relativeLabel(inner+"*", prefix),
			&inventory.Group{Name: inner + "*", Prefix: inner, Count: int64(next - at)}, depth) {
			b.children(inner, depth+1)
		}
		at = next
	}
}

// relativeLabel drops a long prefix, which would push the telling part out of view.
func relativeLabel(name, prefix string) string {
	if len(prefix) <= 12 || name == prefix {
		return Label(name)
	}
	return "…" + Label(name[len(prefix):])
}
