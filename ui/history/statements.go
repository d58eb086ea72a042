package history

import (
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/history"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/grid"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
	"keyplan/ui/viewer"
)

// statements lists what was drafted and run.
type statements struct {
	root fyne.CanvasObject

	env  *pane.Env
	log  history.Log
	slot jobs.Slot

	search         *kit.Entry
	everywhere     *kit.Check
	grid           *grid.View
	detail         *viewer.Text
	count          *kit.Line
	console, again *kit.Button

	// events are those that the grid shows, by the first cell of their row.
	events map[*providers.Cell]history.Event
}

func newStatements(host Host, env *pane.Env, log history.Log) *statements {
	v := &statements{
		env: env, log: log, search: kit.NewSearch("Search the statements…"),
		everywhere: kit.NewCheck("All connections", false),
		grid:       grid.New(env), detail: viewer.NewText(env.Jobs), count: kit.NewLine("", kit.Body, kit.Muted),
	}
	v.search.OnChanged = func(string) { v.load(pane.TypingPause) }
	v.search.OnSubmitted = func(string) { env.Focus(v.grid.Rows) }
	v.everywhere.OnChanged = func(bool) { v.load(0) }
	statement := func() string { return string(v.selected().Statement) }
	v.console = kit.NewButton("Open in console", nil, func() { host.ToConsole(statement()) })
	v.again = kit.NewPrimary("Run again", theme.MediaPlayIcon(), func() { host.RunInConsole(statement()) })
	v.grid.OnSelect = v.selectionChanged
	v.grid.Rows.OnActivate = func(int) { v.console.Tapped(nil) }

	keep := kit.NewCheck("Keep history here", env.Conn.KeepsHistory())
	keep.OnChanged = func(on bool) { env.Jobs.Go(func() { env.Conn.KeepHistory(on) }) }
	above := kit.Pad(8, 10, kit.Beside(v.search, v.everywhere, kit.NewButton("Clear…", theme.DeleteIcon(), v.askClear)))
	below := kit.Column(
		kit.Pad(4, 8, kit.Card(kit.Sized(0, 4.5, v.detail.Rows))),
		kit.Pad(4, 8, container.NewBorder(nil, nil, keep, container.NewHBox(v.console, v.again), v.count)))
	v.root = kit.Frame(above, v.grid.Rows, below)
	return v
}

func (v *statements) askClear() {
	const loss = "This removes the history of every connection. No database is touched."
	v.env.Confirm("Clear the history?", loss, "Clear", func() {
		jobs.Do(v.env.Jobs, &v.slot, "", func(*jobs.Job) error { return v.log.Clear() }, func(err error) {
			v.load(0)
			if err != nil {
				v.env.Fail(nil, err)
			}
		})
	})
}

// listing is the history as the grid shows it.
type listing struct {
	providers.Result
	events map[*providers.Cell]history.Event
}

func (v *statements) load(pause time.Duration) {
	query, everywhere := v.search.Text, v.everywhere.Checked
	jobs.Start(v.env.Jobs, &v.slot, "", func(job *jobs.Job) (found listing, err error) {
		if err := job.Settle(pause); err != nil {
			return found, err
		}
		found.Columns = []string{"time", "kind", "statement", "outcome"}
		if everywhere {
			found.Columns = append(found.Columns, "connection")
		}
		found.events = map[*providers.Cell]history.Event{}
		events, err := v.log.Events()
		for _, event := range slices.Backward(events) {
			// Each draft has a reading before it, so those show only when searched for.
			hidden := event.Kind == history.InventoryRead && query == ""
			if !hidden && (everywhere || v.env.Conn.Owns(event)) && event.Matches(query) {
				row := rowOf(event)[:len(found.Columns)]
				found.Rows, found.events[&row[0]] = append(found.Rows, row), event
			}
		}
		return found, err
	}, func(found listing, err error) {
		v.events = found.events
		v.grid.Reset(explorer.NewGrid(&found.Result, nil), slices.Index(found.Columns, "statement"))
		v.count.Set(explorer.Count(int64(len(found.Rows)), "entry", "entries"))
		if err != nil {
			v.count.Set(workbench.Message(err))
		}
	})
}

var kindWords = map[history.Kind]string{
	history.InventoryRead: "inventory", history.Drafted: "draft", history.Ran: "run",
	history.AgentStatement: "AUTO", history.BulkAction: "action",
}

func rowOf(event history.Event) []providers.Cell {
	statement, outcome := string(event.Statement), strings.ToLower(strings.ReplaceAll(event.Outcome, "_", " "))
	switch event.Kind {
	case history.InventoryRead:
		statement, outcome = outcome, "read"
	case history.Drafted:
		outcome = "by " + event.DraftedBy
	}
	return []providers.Cell{
		providers.Text(when(event.Time)), providers.Text(kindWords[event.Kind]),
		providers.Text(statement), providers.Text(outcome), providers.Text(event.Connection),
	}
}

// selected is the zero event if there is none.
func (v *statements) selected() history.Event {
	if row := v.grid.Row(); row != nil {
		return v.events[&row[0]]
	}
	return history.Event{}
}

func (v *statements) selectionChanged() {
	event, conn := v.selected(), v.env.Conn
	text := string(event.Statement)
	if event.Objective != "" {
		text += "\nObjective: " + event.Objective
	}
	if len(event.Findings) > 0 {
		text += "\nIt had " + explorer.Count(int64(len(event.Findings)), "warning", "warnings") + "."
	}
	if event.Altered {
		text += "\nA secret was hidden or the text was cut, so this cannot be run again."
	}
	v.detail.ShowPlain(text)
	fits := event.Runnable() && event.Dialect == conn.Engine.ID
	v.console.SetEnabled(fits)
	// What ran elsewhere, or was only drafted, is looked at in the console first.
	ranHere := event.Kind == history.Ran && conn.Owns(event) && event.Database == conn.Status(workbench.Console).Database
	v.again.SetEnabled(fits && ranHere)
}
