package history

import (
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// changes lists what the journal has of this database, above the keys of the selected change.
type changes struct {
	root *fyne.Container
	env  *pane.Env
	slot jobs.Slot

	search *kit.Entry
	rows   *kit.Rows
	empty  *kit.Prose
	split  *kit.Split
	keys   *changedKeys
	shown  []workbench.Change
	// chosen is the id of the change to select. While it is "", the selection follows the latest.
	chosen string
}

func newChanges(host Host, env *pane.Env) *changes {
	c := &changes{env: env, search: kit.NewSearch("Search the changes…"), empty: kit.Note("")}
	c.keys = newChangedKeys(env, func(request workbench.UndoRequest) { host.Restore(request, func() { c.load(0) }) })
	c.rows = kit.NewRows(c.paintRow)
	c.rows.OnSelect = func(row int) {
		c.chosen = ""
		if row > 0 {
			c.chosen = c.shown[row].ID
		}
		c.keys.show(c.shown[row])
	}
	c.rows.OnActivate = func(int) { env.Focus(c.keys.grid.Rows) }
	c.rows.OnCopy = func() string { return string(c.keys.change.What) }
	c.search.OnChanged = func(string) { c.load(pane.TypingPause) }
	c.search.OnSubmitted = func(string) { env.Focus(c.rows) }
	c.split = kit.NewStackedSplit(c.rows, c.keys.root, 0.3)
	above := kit.Beside(c.search, kit.NewQuiet("Undo settings", theme.SettingsIcon(), host.ShowUndoSettings))
	c.root = kit.Frame(kit.Pad(8, 10, kit.Column(above, c.empty)), container.NewStack(kit.Hidden(c.split.Container)), nil)
	return c
}

func (c *changes) load(pause time.Duration) {
	query := strings.ToLower(c.search.Trimmed())
	jobs.Start(c.env.Jobs, &c.slot, "Reading the changes", func(job *jobs.Job) ([]workbench.Change, error) {
		if err := job.Settle(pause); err != nil {
			return nil, err
		}
		all, err := c.env.Conn.Changes(job)
		return slices.DeleteFunc(all, func(change workbench.Change) bool {
			return !strings.Contains(strings.ToLower(string(change.What)+" "+change.ID), query)
		}), err
	}, func(found []workbench.Change, err error) {
		switch {
		case err != nil:
			c.empty.Set(workbench.Message(err))
		case len(found) > 0:
			c.empty.Set("")
		case query != "":
			c.empty.Set("No change matches.")
		default:
			c.empty.Set("No change is kept for this database. Each write that can be undone appears here, with its keys before and after.")
		}
		at := max(0, slices.IndexFunc(found, func(change workbench.Change) bool { return change.ID == c.chosen }))
		if at == 0 {
			c.chosen = ""
		}
		c.shown = found
		c.rows.Update(len(found), at, 0)
		kit.SetVisible(c.split.Container, len(found) > 0)
		c.root.Refresh()
		if len(found) > 0 {
			c.keys.show(found[at])
		} else {
			c.keys.close()
		}
	})
}

func (c *changes) paintRow(p *kit.Painter, row int, _, y, height float32) {
	change, em := c.shown[row], kit.Em()
	p.Text(em, y, height, when(change.Time), kit.Body, kit.Muted)
	p.TextBefore(p.Size.Width-1.2*em, y, height, explorer.Keys(change.Keys), kit.Body, kit.Muted)
	left, right, ink := 10*em, p.Size.Width-9.5*em, kit.Ink
	state, stateInk := workbench.State(change), kit.Amber
	if change.Undone {
		ink, stateInk = kit.Muted, kit.Muted
	} else if state == "" && change.Temporary {
		state, stateInk = "until Keyplan closes", kit.Muted
	}
	if state != "" {
		right -= kit.BadgeWidth(state)
		p.Badge(right, y, height, state, stateInk)
	}
	p.Text(left, y, height, kit.Mono.Fit(texts.Escape(workbench.Title(change)), right-left-em), kit.Mono, ink)
}
