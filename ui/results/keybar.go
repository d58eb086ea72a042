package results

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/grid"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// keyBar shows the facts and the actions of an open key.
type keyBar struct {
	view        *View
	root, tools *fyne.Container
	facts       *kit.Line
	counting    jobs.Slot
}

func newKeyBar(view *View) *keyBar {
	b := &keyBar{view: view, tools: container.NewHBox(), facts: kit.NewLine("", kit.Body, kit.Muted)}
	b.root = kit.Hidden(kit.Beside(b.facts, b.tools))
	return b
}

// show hides the bar if value is nil.
func (b *keyBar) show(value *providers.Value) {
	b.counting.Drop()
	kit.SetVisible(b.root, value != nil)
	if value == nil {
		return
	}
	v := b.view
	var tools []fyne.CanvasObject
	for _, item := range v.host.Menu(pane.KeyBar, v.Subject) {
		tools = append(tools, kit.NewQuiet(item.Label, item.Icon, item.Action))
	}
	if len(value.Details) > 0 {
		tools = append(tools, kit.NewQuiet(value.Details[0].Title, theme.ListIcon(), func() { b.showDetails(value) }))
	}
	if value.Exists {
		menu := func() []*fyne.MenuItem { return v.host.Menu(pane.KeyMenu, v.Subject) }
		tools = append(tools, kit.NewMenuButton("Key", menu))
	}
	b.tools.Objects = tools
	switch {
	case !value.Exists:
		b.facts.Set("This key does not exist.")
	case value.Page == nil:
		b.facts.Set(explorer.DescribeKey(value.KeyInfo) + ". Keyplan has no viewer for this type; use the console.")
	case v.env.Conn.Engine.Capabilities.PlainValues:
		b.facts.Set(explorer.Size(value.Size))
	default:
		b.facts.Set(explorer.DescribeKey(value.KeyInfo))
	}
	b.root.Refresh()
	if value.TTLMillis > 0 && value.Page != nil {
		b.countDown(value.KeyInfo)
	}
}

// countDown keeps a key's time left true, and reads the key again when that is up.
func (b *keyBar) countDown(key inventory.KeyInfo) {
	read := time.Now()
	jobs.Watch(b.view.env.Jobs, &b.counting, func(job *jobs.Job) error {
		for job.Settle(time.Second) == nil {
			now := key
			now.TTLMillis -= time.Since(read).Milliseconds()
			if now.TTLMillis <= 0 {
				break
			}
			job.Post(func() { b.facts.Set(explorer.DescribeKey(now)) })
		}
		return job.Err()
	}, func(error) { b.view.Reload() })
}

func (b *keyBar) showDetails(value *providers.Value) {
	tables := grid.NewTables(b.view.env)
	tables.Show(value.Details)
	b.view.env.Dialogs.Show(&kit.Dialog{
		Title: texts.Name(value.Name), Width: 60, Dismiss: "Close", Body: kit.Sized(0, 22, tables.Root),
	})
}
