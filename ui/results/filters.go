package results

import (
	"reflect"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/keyquery"
	"keyplan/ui/grid"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// filters sorts, filters and counts a view's rows. Where the document has a table of all its
// rows, that does the work. Other rows are arranged as they are loaded.
type filters struct {
	view *View
	// tools go into the header, and chips, one for each filter, below it.
	tools, chips *fyne.Container
	search       *kit.Entry
	add          *kit.Button
	// listed are the filters that chips shows.
	listed   []providers.Filter
	counting jobs.Slot
}

func newFilters(v *View) *filters {
	f := &filters{view: v, search: kit.NewSearch("Filter rows…"), chips: kit.Hidden(container.NewHBox())}
	f.search.OnChanged = f.searched
	f.search.OnSubmitted = func(string) { v.Focus() }
	f.add = kit.NewIconButton("Filter by a column", kit.FilterIcon, func() { f.ask(v.grid.Column()) })
	f.tools = kit.Row(kit.Pad(0, 4, kit.Sized(11, 0, f.search)), f.add)
	return f
}

// table returns the table to change, or nil if the rows at hand are all that there is to arrange.
func (f *filters) table() *explorer.KeyTable {
	v := f.view
	if v.wanted.Table != nil && v.loading.Busy() {
		return v.wanted.Whole()
	}
	if source := v.source(); v.doc.Table == nil && (source == nil || source.Next == nil) {
		return nil
	}
	return v.doc.Whole()
}

func (f *filters) searched(text string) {
	table := f.table()
	if table == nil {
		f.view.grid.Filter(text)
	} else if table.Search != text {
		table.Search = text
		f.view.narrow(*table, 2*pane.TypingPause)
	}
}

// sort goes round ascending, descending and the order in which rows are found.
func (f *filters) sort(column int) bool {
	table := f.table()
	if table == nil || f.view.doc.WholeColumn(column) == "" {
		return false
	}
	switch name := f.view.doc.WholeColumn(column); {
	case table.SortBy != name:
		table.SortBy, table.Descending = name, false
	case table.Descending:
		table.SortBy, table.Descending = "", false
	default:
		table.Descending = true
	}
	f.view.narrow(*table, 0)
	return true
}

func (f *filters) change(change func(*explorer.KeyTable)) {
	if table := f.view.doc.Whole(); table != nil {
		table.Search = f.search.Text
		change(table)
		f.view.narrow(*table, 0)
	}
}

func (f *filters) apply(filter providers.Filter) {
	f.change(func(table *explorer.KeyTable) { table.Filters = append(slices.Clip(table.Filters), filter) })
}

// show brings the chips and the sort's arrow up to date with a document that is about to be shown.
func (f *filters) show() {
	doc, v := f.view.doc, f.view
	var now []providers.Filter
	v.grid.SortedElsewhere = explorer.Arrangement{}
	if doc.Table != nil {
		now = doc.Table.Filters
	}
	for column := 0; doc.Table != nil && doc.Grid != nil && column < len(doc.Grid.Columns); column++ {
		if doc.Column(column) == doc.Table.SortBy {
			v.grid.SortedElsewhere = explorer.Arrangement{SortBy: column + 1, Descending: doc.Table.Descending}
		}
	}
	kit.SetVisible(f.add, doc.Grid != nil && doc.Whole() != nil)
	if reflect.DeepEqual(now, f.listed) {
		return
	}
	f.listed, f.chips.Objects = now, nil
	for i, filter := range now {
		f.chips.Add(kit.NewChip(describeFilter(filter), theme.CancelIcon(), func() {
			f.change(func(table *explorer.KeyTable) { table.Filters = slices.Delete(slices.Clone(now), i, i+1) })
		}))
	}
	kit.SetVisible(f.chips, len(now) > 0)
}

var comparisons = []providers.Comparison{
	providers.Equal, providers.NotEqual, providers.Contains, providers.StartsWith, providers.EndsWith,
	providers.Greater, providers.GreaterOrEqual, providers.Less, providers.LessOrEqual,
}

func wordOf(is providers.Comparison) string {
	return strings.NewReplacer("<>", "is not", "<=", "at most", ">=", "at least", "=", "is", "<", "less than",
		">", "more than", "-", " ").Replace(string(is))
}

func describeFilter(filter providers.Filter) string {
	value := explorer.CellText(providers.Text(texts.Shorten(filter.Value.Text, 30)), 0)
	if filter.Value.Kind == providers.KindNull {
		value = "absent"
	}
	return explorer.Label(texts.Shorten(filter.Column, 30)) + " " + wordOf(filter.Is) + " " + value
}

// ask asks for a column, a comparison and a value.
func (f *filters) ask(column int) {
	doc := f.view.doc
	var names, labels, words []string
	for at, label := range doc.Grid.Columns {
		if name := doc.WholeColumn(at); name != "" {
			names, labels = append(names, name), append(labels, explorer.Label(label))
		}
	}
	for _, is := range comparisons {
		words = append(words, wordOf(is))
	}
	columns, is := kit.NewSelect(labels, labels[min(column, len(labels)-1)]), kit.NewSelect(words, words[0])
	value := kit.NewEntry("a text or a number; empty for absent")
	dialog := &kit.Dialog{Title: "Filter " + NameOf(doc), Width: 36, Focus: value}
	submit := dialog.Closing(func() {
		f.apply(explorer.TypedFilter(names[columns.SelectedIndex()], comparisons[is.SelectedIndex()], value.Text))
	})
	dialog.Body = kit.Pad(4, 2, kit.Form(submit,
		kit.NewField("Column", columns), kit.NewField("Comparison", is), kit.NewField("Value", value)))
	dialog.Buttons = []*kit.Button{kit.NewPrimary("Filter", nil, submit)}
	f.view.env.Dialogs.Show(dialog)
}

func (f *filters) columnMenu(column int) []*fyne.MenuItem {
	if f.view.doc.Whole() == nil || f.view.doc.WholeColumn(column) == "" {
		return nil
	}
	return []*fyne.MenuItem{
		fyne.NewMenuItem("Filter by This Column…", func() { f.ask(column) }),
		fyne.NewMenuItem("Count by Value", func() { f.count(column) }),
	}
}

// cellMenu offers to keep the rows that have the selected cell's value.
func (f *filters) cellMenu() []*fyne.MenuItem {
	v := f.view
	cell, column := v.grid.Cell(), v.grid.Column()
	// A time left has moved on by now, and the time of a stream's id is not what is stored.
	if v.doc.Whole() == nil || column == 0 || cell.Partial() || len(cell.Text) > explorer.MaxIDBytes ||
		slices.Contains([]string{"", keyquery.TTL, keyquery.Idle, keyquery.Member}, v.doc.WholeColumn(column)) {
		return nil
	}
	filter := providers.Filter{Column: v.doc.WholeColumn(column), Is: providers.Equal, Value: cell}
	return []*fyne.MenuItem{fyne.NewMenuItem("Only Where "+describeFilter(filter), func() { f.apply(filter) })}
}

// count shows how many rows have each value of a column. A click on a bar keeps those rows.
func (f *filters) count(column int) {
	v := f.view
	table, name, label := v.doc.Whole(), v.doc.WholeColumn(column), explorer.Label(v.doc.Grid.Columns[column])
	table.Search = f.search.Text
	count := func(job *jobs.Job) ([]explorer.ValueCount, error) {
		return v.env.Conn.TableDocument(*table).CountBy(job, name, job.Report)
	}
	pane.Load(v.env, &f.counting, "Counting", count, func(counts []explorer.ValueCount) {
		chart, bars := grid.NewBars(), make([]providers.Bar, len(counts))
		for i, count := range counts {
			bars[i] = count.Bar
		}
		chart.Show(bars)
		about := kit.Note("The commonest values, counted over all rows. Pick one to see its rows.")
		body := kit.Frame(about, kit.Sized(0, 1.95*float32(max(3, min(len(bars), 14))), chart.Rows), nil)
		dialog := &kit.Dialog{Title: table.Name + " by " + label, Width: 56, Dismiss: "Close", Body: body, Focus: chart.Rows}
		chart.OnOpen = func(providers.Bar) {
			dialog.Close()
			f.apply(counts[chart.Rows.Selected()].Filter)
		}
		v.env.Dialogs.Show(dialog)
	})
}
