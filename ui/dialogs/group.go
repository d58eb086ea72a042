package dialogs

import (
	"strconv"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers/inventory"
	"keyplan/providers/tables"
	"keyplan/ui/grid"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// GenerateCode shows the type of one row of a table or folder, in several languages.
func GenerateCode(env *pane.Env, folder *inventory.Group) {
	sample := func(job *jobs.Job) (*inventory.Group, error) { return env.Conn.RowType(job, folder) }
	pane.Load(env, new(jobs.Slot), "Reading a sample", sample, func(group *inventory.Group) {
		var names []string
		for _, language := range explorer.Languages {
			names = append(names, language.Name)
		}
		languages := kit.NewTabs(nil, names...)
		code := func() string { return explorer.Languages[languages.Selected()].Code(group) }
		above := kit.Column(kit.Pad(4, 0, languages))
		if env.Conn.Can.Keys && !group.Declared {
			above.Add(kit.Note("Its fields are those that recur in a sample of the keys, without any that look like data."))
		}
		dialog, lines := env.TextDialog("One row of "+texts.Escape(group.Name), above, code())
		languages.OnSelect = func(int) { lines.ShowPlain(code()) }
		dialog.Focus = languages
		env.Dialogs.Show(dialog)
	})
}

// TestData asks how many rows to make up. Their statement goes to the console, where it
// is reviewed and run like any other.
func TestData(env *pane.Env, table *inventory.Group, toConsole func(statement string)) {
	count, slot := kit.NewEntry("").With("20"), new(jobs.Slot)
	dialog := &kit.Dialog{Title: "Test data for " + texts.Escape(table.Name), Width: 34, Focus: count,
		OnDismiss: slot.Drop}
	generate := func() {
		rows, err := strconv.Atoi(count.Trimmed())
		if err != nil {
			dialog.Fail("Give the number of rows.")
			return
		}
		work := func(job *jobs.Job) (string, error) { return env.Conn.TestData(job, table, rows) }
		jobs.Start(env.Jobs, slot, "Generating", work, func(statement string, err error) {
			if err != nil {
				dialog.Fail(workbench.Message(err))
				return
			}
			dialog.Close()
			toConsole(statement)
			env.Say("Review the statement, then press Run. Nothing has been written.")
		})
	}
	dialog.Body = kit.Pad(4, 2, kit.Form(generate, kit.NewField("Rows", count)))
	dialog.Buttons = []*kit.Button{kit.NewPrimary("Generate", nil, generate)}
	env.Dialogs.Show(dialog)
	count.SelectAll()
}

// Profile profiles a table, and shows its columns above the histogram of the selected one.
func Profile(env *pane.Env, table *inventory.Group) {
	name := texts.Escape(table.Name)
	work := func(job *jobs.Job) (*tables.Profile, error) { return env.Conn.Profile(job, table, job.Report) }
	pane.Load(env, new(jobs.Slot), "Profiling "+name, work, func(profile *tables.Profile) {
		summary, columns, bars := explorer.ProfileTableOf(profile), grid.New(env), grid.NewBars()
		summary.Columns = summary.Columns[:len(summary.Columns)-1] // the histogram is drawn instead
		columns.OnSelect = func() {
			for _, column := range profile.Columns {
				if row := columns.Row(); row != nil && column.Name == row[0].Text {
					bars.Show(column.Histogram)
				}
			}
		}
		columns.ShowTable(summary)
		about := kit.Note(summary.Title + ". " + strings.Join(profile.Notes, " "))
		body := kit.Frame(about, kit.Sized(0, 34, kit.NewStackedSplit(columns.Rows, bars.Rows, 0.5).Container), nil)
		env.Dialogs.Show(&kit.Dialog{Title: "Profile of " + name, Width: 70, Dismiss: "Close", Focus: columns.Rows,
			Body: body})
	})
}
