// Package streams is the pane with a stream's consumer groups and their pending entries.
// The entries themselves are in the key's own tab.
package streams

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/grid"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Host is what the pane needs of its tab.
type Host interface {
	// Reload reads the open documents again.
	Reload()
	// Wrote tells the user of a write.
	Wrote(summary string)
}

// View shows the groups of one stream.
type View struct {
	Root *fyne.Container

	host Host
	env  *pane.Env
	key  string

	groups, consumers, pending *grid.View
	problem                    *kit.Banner
	heading                    *kit.Line
	acknowledge, claim, more   *kit.Button

	// members are the consumers of every group, and group is the one whose entries are listed.
	members providers.Table
	group   *string

	reading, listing, writing jobs.Slot
}

// New returns a pane that reads nothing until [View.Reload].
func New(host Host, env *pane.Env, key string) *View {
	v := &View{
		host: host, env: env, key: key, groups: grid.New(env), consumers: grid.New(env), pending: grid.New(env),
		problem: kit.NewBanner(kit.WarningTint, 6), heading: kit.NewLine("", kit.Bold, kit.Ink),
	}
	v.acknowledge = kit.NewButton("Acknowledge", theme.ConfirmIcon(), v.askAcknowledge)
	v.claim = kit.NewButton("Claim…", nil, v.askClaim)
	v.more = kit.Hidden(kit.NewQuiet("Load more", nil, v.loadMore))
	v.groups.OnSelect, v.pending.OnSelect, v.pending.Rows.OnSelection = v.groupChosen, v.refreshButtons, v.refreshButtons
	v.pending.Rows.Multiple, v.pending.Spell, v.consumers.Spell = true, explorer.DurationText, explorer.DurationText
	v.pending.Rows.OnActivate = func(int) {
		row := v.pending.Row()
		env.ShowText("Entry "+row[0].Text, nil, explorer.CellText(row[len(row)-1], 0))
	}
	v.pending.Menu = func() []*fyne.MenuItem {
		return []*fyne.MenuItem{
			fyne.NewMenuItem("Acknowledge", v.askAcknowledge), fyne.NewMenuItem("Claim…", v.askClaim),
			fyne.NewMenuItemSeparator(),
		}
	}
	title := kit.Beside(kit.NewName("Consumer groups of "+explorer.Label(key), kit.Bold, kit.Ink),
		kit.NewIconButton("Read again", theme.ViewRefreshIcon(), v.Reload))
	above := kit.NewSplit(v.groups.Rows, v.consumers.Rows, 0.6)
	buttons := kit.Pad(6, 6, kit.Beside(v.heading, container.NewHBox(v.more, v.claim, v.acknowledge)))
	below := kit.Frame(buttons, v.pending.Rows, nil)
	kit.SetVisible(below, env.Conn.Can.Streams)
	split := kit.NewStackedSplit(above.Container, below, 0.28)
	v.Root = kit.Frame(kit.Pad(6, 6, kit.Column(title, v.problem.Container)), split.Container, nil)
	v.refreshButtons()
	return v
}

// Focus gives the keyboard to the groups.
func (v *View) Focus() { v.env.Focus(v.groups.Rows) }

// Close stops the readings.
func (v *View) Close() {
	v.reading.Drop()
	v.listing.Drop()
}

// Reload reads the groups, and the pending entries of the chosen one.
func (v *View) Reload() {
	read := func(job *jobs.Job) (*providers.Value, error) { return v.env.Conn.ReadValue(job, v.key) }
	jobs.Start(v.env.Jobs, &v.reading, "Reading", read, func(value *providers.Value, err error) {
		switch {
		case err != nil:
			v.fail(workbench.Message(err))
		case !value.Exists || value.Type != inventory.TypeStream:
			v.fail("This key is no longer a stream.")
		case len(value.Details) < 2:
			v.fail("No consumer group reads this stream.")
		default:
			v.problem.Set("")
			v.members = value.Details[1]
			v.groups.ShowTable(value.Details[0])
			v.list()
		}
		kit.Relayout(v.Root)
	})
}

func (v *View) fail(message string) {
	v.problem.Set(message)
	v.listing.Drop()
	v.group = nil
	for _, table := range []*grid.View{v.groups, v.consumers, v.pending} {
		table.Reset(nil, 0)
	}
}

func (v *View) groupChosen() {
	if row := v.groups.Row(); row != nil && (v.group == nil || *v.group != row[0].Text) {
		v.group = &row[0].Text
		v.pending.Reset(nil, 0)
		v.list()
	}
}

func (v *View) list() {
	if v.group == nil {
		return
	}
	group, own := *v.group, providers.Table{Columns: v.members.Columns[1:]}
	for _, row := range v.members.Rows {
		if row[0].Text == group {
			own.Rows = append(own.Rows, row[1:])
		}
	}
	v.consumers.ShowTable(own)
	if !v.env.Conn.Can.Streams {
		return
	}
	read := func(job *jobs.Job) (*providers.Result, error) { return v.env.Conn.PendingEntries(job, v.key, group) }
	pane.Load(v.env, &v.listing, "Reading", read, func(page *providers.Result) {
		v.pending.Update(explorer.NewGrid(page, nil))
	})
}

func (v *View) loadMore() {
	shown := v.pending.Shown()
	read := func(job *jobs.Job) (*providers.Result, error) { return shown.Source.Next(job) }
	pane.Load(v.env, &v.listing, "Reading", read, func(page *providers.Result) { v.pending.Update(shown.Extended(page)) })
}

// selected are the rows of the selected pending entries.
func (v *View) selected() (rows [][]providers.Cell) {
	if shown := v.pending.Shown(); shown != nil {
		for _, row := range v.pending.Rows.Selection() {
			rows = append(rows, shown.Row(row))
		}
	}
	return rows
}

func (v *View) refreshButtons() {
	shown, selected, heading := v.pending.Shown(), len(v.selected()), ""
	more := shown != nil && shown.Source.Next != nil
	if shown != nil && v.group != nil {
		heading = explorer.Count(int64(shown.Len()), "entry", "entries") + " pending in " + explorer.Label(*v.group)
		if more {
			heading = "The first " + heading
		}
		if selected > 1 {
			heading += ", " + explorer.Number(int64(selected)) + " selected"
		}
	}
	v.heading.Set(heading)
	kit.SetVisible(v.more, more)
	writable := selected > 0 && !v.env.Conn.Marks().ReadOnly
	v.acknowledge.SetEnabled(writable)
	v.claim.SetEnabled(writable)
}
