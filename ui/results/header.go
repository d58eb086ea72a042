package results

import (
	"cmp"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// header says what a document is, and has its actions in sight.
type header struct {
	view *View
	root *fyne.Container
	// title paints badge, name and about.
	title              *kit.Drawing
	badge, name, about string
	// detail is a key's facts, and statement the statement behind other rows.
	detail, statement *kit.Line
	// icons are beside the title, and tools beside the detail. offered names them all.
	icons, tools *fyne.Container
	offered      string
	// memory is the bytes that a collection takes in the server. It is not above 0 unless that is known.
	memory              int64
	counting, measuring jobs.Slot
}

func newHeader(v *View) *header {
	h := &header{
		view: v, icons: kit.Row(), tools: kit.Row(),
		detail: kit.NewLine("", kit.Body, kit.Muted), statement: kit.NewName("", kit.Mono, kit.Muted),
	}
	h.title = kit.NewDrawing(func() fyne.Size { return fyne.NewSize(6*kit.Em(), 2.3*kit.Em()) }, h.paintTitle)
	second := kit.Toolbar(container.NewStack(h.detail, h.statement), 15, h.tools)
	h.root = kit.Column(kit.Toolbar(h.title, 20, h.icons), second)
	return h
}

func (h *header) paintTitle(p *kit.Painter) {
	x, height := theme.InnerPadding(), p.Size.Height
	if h.badge != "" {
		x = p.Badge(x, 0, height, strings.ToUpper(h.badge), kit.TypeInk(h.badge)) + 0.6*kit.Em()
	}
	name := kit.Bold.FitMiddle(h.name, p.Size.Width-x)
	p.Text(x, 0, height, name, kit.Bold, kit.Ink)
	x += kit.Bold.Width(name) + kit.Em()
	if room := p.Size.Width - x; room > 4*kit.Em() {
		p.Text(x, 0, height, kit.Body.Fit(h.about, room), kit.Body, kit.Muted)
	}
}

// NameOf is what a document's tab is called.
func NameOf(document *workbench.Document) string {
	switch {
	case document.Value != nil:
		return explorer.Label(decode.Name(document.Value.Name))
	case document.Objective != "":
		return texts.Escape(oneLine(document.Objective, 200))
	case document.Table != nil:
		return document.Table.Name
	case document.Group != nil:
		return explorer.Label(document.Group.Name)
	}
	return texts.Escape(oneLine(document.Title, 100))
}

func oneLine(text string, limit int) string {
	return strings.Join(strings.Fields(texts.Shorten(text, limit)), " ")
}

// show brings the header up to date with the view's document.
func (h *header) show() {
	doc, statement := h.view.doc, ""
	h.counting.Drop()
	h.badge, h.name, h.about = "", NameOf(doc), ""
	switch {
	case doc.Value != nil:
		h.showKey(doc.Value)
	case doc.Group != nil:
		h.about, statement = h.aboutGroup(doc.Group), doc.Title
	case doc.Table != nil, doc.Objective != "":
		statement = doc.Title
	case doc.HasStatement():
		h.name, statement = "Result", doc.Title
	}
	if !h.view.live.changedAt.IsZero() {
		h.about = "changed at " + h.view.live.changedAt.Format(time.TimeOnly)
	}
	h.statement.Set(explorer.Abridge(oneLine(statement, 1<<16), 500))
	kit.SetVisible(h.statement, statement != "")
	kit.SetVisible(h.detail, doc.Value != nil)
	h.title.Refresh()
	h.showActions()
}

// aboutGroup counts a group, and names the columns that are declared for it.
func (h *header) aboutGroup(group *inventory.Group) string {
	conn, facts := h.view.env.Conn, []string{}
	if inv := conn.Inventory(); inv != nil && group.Prefix != "" && inv.Complete {
		from, to := inventory.Span(inv.Keys, group.Prefix)
		facts = append(facts, explorer.Keys(int64(to-from)))
	}
	if group.Prefix == "" || group.Declared {
		h.badge = group.Kind
		facts = append(facts, explorer.DescribeColumns(group.Columns))
	} else if len(group.Shapes) == 1 {
		facts = append(facts, texts.Escape(group.Shapes[0].String()+" · "+string(group.Shapes[0].Type)))
	}
	return strings.Join(facts, " · ")
}

func (h *header) showKey(value *providers.Value) {
	plain := h.view.env.Conn.Engine.Capabilities.PlainValues
	if !plain && value.Exists {
		h.badge = texts.Escape(string(value.Type))
	}
	switch {
	case !value.Exists:
		h.detail.Set("")
	case plain:
		h.detail.Set(explorer.Size(value.Size))
	case h.view.env.Conn.Can.Snapshot:
		h.detail.Set(explorer.PastKeyFacts(value.KeyInfo))
	default:
		h.showFacts(value.KeyInfo)
		if value.TTLMillis > 0 && h.view.inView {
			h.countDown(value.KeyInfo, h.view.readAt)
		}
	}
}

func (h *header) showFacts(key inventory.KeyInfo) {
	facts := explorer.KeyFacts(key)
	if h.memory > 0 {
		facts += " · " + explorer.Size(h.memory) + " in memory"
	}
	h.detail.Set(facts)
}

// measure asks how much memory a collection takes. Its rows do not wait for that, and a server may refuse to say.
func (h *header) measure(how arrival) {
	doc, env := h.view.doc, h.view.env
	h.measuring.Drop()
	if how == replaced || doc.IsText() {
		h.memory = 0
	}
	if doc.Value == nil || !doc.Value.Exists || doc.IsText() || env.Conn.Can.Snapshot {
		return
	}
	measure := func(job *jobs.Job) (int64, error) { return env.Conn.MemoryOf(job, doc.Value.Name) }
	jobs.Start(env.Jobs, &h.measuring, "", measure, func(memory int64, _ error) {
		if memory != h.memory {
			h.memory = memory
			h.show()
		}
	})
}

// countDown keeps a key's time left true, and reads the key again when that is up.
func (h *header) countDown(key inventory.KeyInfo, read time.Time) {
	jobs.Watch(h.view.env.Jobs, &h.counting, func(job *jobs.Job) error {
		for pause := time.Duration(0); job.Settle(pause) == nil; pause = time.Second {
			now := key
			now.TTLMillis -= time.Since(read).Milliseconds()
			if now.TTLMillis <= 0 {
				break
			}
			job.Post(func() { h.showFacts(now) })
		}
		return job.Err()
	}, func(error) { h.view.Reload() })
}

// showActions makes the buttons anew only if others are offered, so that none loses the pointer or the keyboard.
func (h *header) showActions() {
	v, doc := h.view, h.view.doc
	var icons, tools []*fyne.MenuItem
	if doc.Value != nil {
		icons, tools = v.host.Menu(pane.KeyTools, v.Subject), v.host.Menu(pane.KeyBar, v.Subject)
	} else if doc.HasStatement() {
		edit := func() { v.keep(); v.host.EditStatement(v.doc.Title) }
		tools = []*fyne.MenuItem{{Label: "Edit query", Icon: theme.DocumentCreateIcon(), Action: edit}}
	}
	kit.SetVisible(v.live.button, doc.MayChange())
	kit.SetVisible(v.refresh, doc.MayChange())
	kit.SetVisible(v.views, len(v.viewItems()) > 0)
	kit.SetVisible(v.allRows, len(v.allRowsItems()) > 0)
	offered := "offers"
	for _, item := range append(icons[:len(icons):len(icons)], tools...) {
		offered += " " + item.Label
	}
	if offered != h.offered {
		h.offered = offered
		h.icons.Objects, h.tools.Objects = []fyne.CanvasObject{v.views, v.allRows, v.live.button, v.refresh}, nil
		for _, item := range icons {
			h.icons.Objects = append(h.icons.Objects, kit.NewIconButton(item.Label, item.Icon, item.Action))
		}
		for _, item := range tools {
			h.tools.Objects = append(h.tools.Objects, kit.NewTool(item.Label, item.Icon, func() { v.keep(); item.Action() }))
		}
		h.icons.Objects = append(h.icons.Objects, v.more)
		h.tools.Objects = append(h.tools.Objects, v.filters.tools)
	}
	h.root.Refresh()
}

// moreItems is the menu of all that can be done with the document.
func (v *View) moreItems() (items []*fyne.MenuItem) {
	if value := v.doc.Value; value != nil && value.Exists {
		items = append(v.host.Menu(pane.KeyMenu, v.Subject), fyne.NewMenuItemSeparator())
	}
	if v.source() == nil {
		return items
	}
	items = append(items, v.host.Menu(pane.DocumentMenu, v.Subject)...)
	if !v.grid.Rows.Visible() {
		return items
	}
	return append(items, kit.Choice("Always Show the Selected Cell", v.inspecting, func() {
		v.inspecting = !v.inspecting
		v.selectionChanged()
	}))
}

func (v *View) allRowsItems() []*fyne.MenuItem {
	if v.source() == nil || v.grid.Shown().Len() == 0 {
		return nil
	}
	return v.host.Menu(pane.AllRowsMenu, v.Subject)
}

// viewItems offers a group's shapes, and its ready-made views.
func (v *View) viewItems() (items []*fyne.MenuItem) {
	group := v.doc.Group
	if group == nil || group.Prefix == "" || !v.env.Conn.Can.Queries {
		return nil
	}
	add := func(label string, table explorer.KeyTable) {
		items = append(items, fyne.NewMenuItem(label, func() {
			v.keep()
			v.host.Open(v.env.Conn.TableDocument(table))
		}))
	}
	for _, table := range v.env.Conn.Views(group.Prefix) {
		add(table.Name, table)
	}
	whole := group
	if inv := v.env.Conn.Inventory(); inv != nil {
		whole = cmp.Or(inv.GroupOf(group.Prefix), group)
	}
	items = append(items, fyne.NewMenuItemSeparator())
	for _, shape := range whole.Shapes {
		if strings.HasPrefix(shape.String(), group.Prefix) || whole.Prefix == group.Prefix {
			about := texts.Shorten(explorer.DescribeShape(shape), 50)
			add(explorer.Label(shape.String())+"   "+about, explorer.ShapeTable(shape))
		}
	}
	return items
}
