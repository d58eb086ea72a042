package sidebar

import (
	"cmp"
	"strings"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers/inventory"
	"keyplan/ui/kit"
)

func (v *View) setOpen(row explorer.Row, open bool) {
	if row.Kind == explorer.FolderRow && row.Open != open {
		v.tree = v.tree.Opened(row.ID, open)
		v.rebuild(false)
	}
}

func (v *View) selected(at int) {
	v.refreshHeader()
	v.chosen, v.again = v.shown[at], v.shown[at].Same(v.chosen)
	switch row := v.shown[at]; row.Kind {
	case explorer.FolderRow:
		v.host.Open(v.env.Conn.GroupDocument(row.Group))
	case explorer.KeyRow:
		v.host.Open(v.env.Conn.KeyDocument(row.ID))
	case explorer.DetailRow:
		v.env.Say(strings.TrimSpace(row.Label + "  " + row.Badge))
	case explorer.MoreRow, explorer.UnreadRow:
	}
}

// pressed opens or closes a folder on its arrow, which reads no table and leaves the tab in front alone.
func (v *View) pressed(at int, x float32) bool {
	row := v.shown[at]
	onArrow := row.Kind == explorer.FolderRow && x <= indentOf(row)+1.1*kit.Em()
	if onArrow {
		v.setOpen(row, !row.Open)
	}
	return onArrow
}

// tapped opens a folder. It closes one only if that was selected already, so that a click
// to come back to its table does not fold it away.
func (v *View) tapped(at int, _ float32) {
	row := v.shown[at]
	if row.Kind == explorer.UnreadRow {
		v.activated(at)
	}
	v.setOpen(row, !row.Open || !v.again)
}

func (v *View) activated(at int) {
	switch row := v.shown[at]; row.Kind {
	case explorer.FolderRow, explorer.KeyRow:
		v.host.FocusResult()
	case explorer.UnreadRow:
		text := row.ID
		v.filterMode = explorer.Wildcard
		if strings.Contains(text, "*") {
			v.filterMode, text = explorer.Glob, inventory.EscapeGlob(text)
		}
		v.filter.With(text + "*")
	case explorer.DetailRow, explorer.MoreRow:
	}
}

func (v *View) typedKey(event *fyne.KeyEvent) bool {
	at, row := v.rows.Selected(), v.selectedRow()
	switch {
	case at < 0:
		return false
	case event.Name == fyne.KeySpace:
		v.setOpen(row, !row.Open)
	case event.Name == fyne.KeyRight:
		v.setOpen(row, true)
	case event.Name == fyne.KeyLeft && row.Open:
		v.setOpen(row, false)
	case event.Name == fyne.KeyLeft:
		for at > 0 && v.shown[at].Depth >= max(1, row.Depth) {
			at--
		}
		v.rows.Select(at)
	case event.Name == fyne.KeyDelete && len(v.selectedKeys()) > 0:
		v.host.DeleteKeys(v.selectedKeys()...)
	default:
		return false
	}
	return true
}

func indentOf(row explorer.Row) float32 { return 8 + 0.9*kit.Em()*float32(min(row.Depth, 8)) }

// gone stands for the type of a key that no longer exists.
const gone = "gone"

// typeTag is a type in the four letters that a badge has room for.
func typeTag(name string) string {
	short := map[string]string{"string": "str", "stream": "strm"}
	return strings.ToUpper(texts.Escape(texts.Head(cmp.Or(short[name], name), 4)))
}

func (v *View) paintRow(p *kit.Painter, at int, _, y, height float32) {
	row, em := v.shown[at], kit.Em()
	left, face, ink, fit := indentOf(row), kit.Mono, kit.Ink, kit.Face.FitMiddle
	right := p.TextBefore(p.Size.Width-12, y, height, row.Count, kit.Caption, kit.Muted)
	if row.Kind == explorer.FolderRow {
		paintChevron(p, fyne.NewPos(left+0.45*em, y+height/2), row.Open)
	} else if row.Starred {
		p.Text(left, y, height, "★", kit.Caption, kit.Amber)
		if at+1 < len(v.shown) && !v.shown[at+1].Starred {
			p.Box(8, y+height-1, p.Size.Width-16, 1, 0, kit.Outline)
		}
	}
	if v.found == nil {
		left += 1.2 * em
	}
	switch row.Kind {
	case explorer.FolderRow:
		p.Folder(left, y, height, kit.Muted)
		left += 1.5 * em
	case explorer.KeyRow:
		valueType := cmp.Or(row.Badge, string(v.types[row.ID]))
		if valueType == gone {
			ink = kit.Muted
		}
		if !v.env.Conn.Engine.Capabilities.PlainValues {
			left = paintType(p, left, y, height, valueType)
		} else if row.Depth > 0 {
			left += 1.5 * em // past its folder's name
		}
		row.Badge = ""
	case explorer.DetailRow, explorer.MoreRow:
		face, ink, fit = kit.Caption, kit.Muted, kit.Face.Fit
	case explorer.UnreadRow:
		face, ink, fit = kit.Caption, kit.Accent, kit.Face.Fit
	}
	if row.Count != "" {
		right = min(right-0.6*em, p.Size.Width-12-1.6*em)
	}
	// The name comes first where there is no room for both.
	if spare := right - left - face.Width(row.Label) - em; spare >= min(4*em, kit.Caption.Width(row.Badge)) {
		right = p.TextBefore(right, y, height, kit.Caption.Fit(row.Badge, spare), kit.Caption, kit.TypeInk(row.Badge))
	}
	p.Text(left, y, height, fit(face, row.Label, right-left-4), face, ink)
}

// paintType draws a badge that is as wide for every type, so that names line up, and returns where those start.
func paintType(p *kit.Painter, left, y, height float32, valueType string) float32 {
	width, tall, tag := kit.BadgeWidth("HASH"), float32(int(1.3*kit.Em())), typeTag(valueType)
	if tag != "" {
		ink := kit.TypeInk(valueType)
		p.Box(left, y+(height-tall)/2, width, tall, 4, kit.Tint(ink))
		p.Text(left+(width-kit.Caption.Width(tag))/2, y, height, tag, kit.Caption, ink)
	}
	return left + width + 0.5*kit.Em()
}

func paintChevron(p *kit.Painter, centre fyne.Position, open bool) {
	long, short := 0.3*kit.Em(), 0.15*kit.Em()
	tip, ends := centre.AddXY(short, 0), []fyne.Position{centre.AddXY(-short, -long), centre.AddXY(-short, long)}
	if open {
		tip, ends = centre.AddXY(0, short), []fyne.Position{centre.AddXY(-long, -short), centre.AddXY(long, -short)}
	}
	for _, end := range ends {
		p.Line(end, tip, kit.Muted)
	}
}
