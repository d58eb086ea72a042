// Package compare is the pane that lists how two databases differ, and copies chosen keys
// from one to the other. It also has the dialog that asks for the other database.
package compare

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Host is what a comparison needs of the window.
type Host interface {
	// Reaches reports whether a source is still open, and tells the user if it is not.
	Reaches(*workbench.Source) bool
	// Changed tells a connection's tab of a write.
	Changed(conn *workbench.Connection, summary string)
}

// View is one comparison.
type View struct {
	Root *fyne.Container

	host      Host
	env       *pane.Env
	a, b      *workbench.Source
	selection providers.Selection

	comparing, explaining, writing jobs.Slot

	// found is the latest answer. Its Diff is nil before the first.
	found
	// prefixes and rows are those of the answer that are listed.
	prefixes []workbench.PrefixCounts
	rows     []*workbench.Difference

	summary             *kit.Prose
	notes               *kit.Banner
	states              *kit.Tabs
	prefixList, keyList *kit.Rows
	fields              *fieldTable
	bar                 *copyBar
}

type found struct {
	diff     *workbench.Diff
	byPrefix []workbench.PrefixCounts
}

// New starts to compare. The view closes both sources.
func New(host Host, env *pane.Env, a, b *workbench.Source, selection providers.Selection) *View {
	v := &View{
		host: host, env: env, a: a, b: b, selection: selection,
		summary: kit.Paragraph(""), notes: kit.NewBanner(kit.WarningTint, 0), fields: newFieldTable(a.Name, b.Name),
	}
	v.states = kit.NewTabs(func(int) { v.listPrefixes("") })
	v.prefixList, v.keyList = kit.NewRows(v.paintPrefix), kit.NewRows(v.paintKey)
	v.prefixList.OnSelect = func(int) { v.listKeys() }
	v.keyList.Multiple, v.keyList.OnSelection = true, v.refreshBar
	v.keyList.OnSelect = func(int) {
		v.refreshBar()
		v.explain()
	}
	v.keyList.OnCopy = func() string {
		return strings.Join(v.chosen(func(*workbench.Difference) bool { return true }), "\n")
	}
	v.bar = newCopyBar(v)

	again := kit.NewIconButton("Compare again", theme.ViewRefreshIcon(), v.Compare)
	above := kit.Column(kit.Pad(2, 4, kit.Beside(v.summary, container.NewVBox(again))), v.notes.Container, v.states)
	lists := kit.NewSplit(v.prefixList, v.keyList, 0.26)
	v.Root = kit.Frame(above, kit.NewStackedSplit(lists.Container, v.fields.rows, 0.6).Container, v.bar.root)
	v.Compare()
	return v
}

// Focus gives the list of keys the keyboard.
func (v *View) Focus() { v.env.Focus(v.keyList) }

// Unfinished is a sentence on what closing the view would cut short, or "".
func (v *View) Unfinished() string {
	if v.writing.Working() {
		return "A copy is still running. Closing stops it, and what it has written so far stays."
	}
	return ""
}

// Close stops all work.
func (v *View) Close() {
	v.comparing.Drop()
	v.explaining.Drop()
	v.writing.Stop()
	v.a.Close()
	v.b.Close()
}

func (v *View) reachesBoth() bool { return v.host.Reaches(v.a) && v.host.Reaches(v.b) }

// Compare reads both sides again.
func (v *View) Compare() {
	if !v.reachesBoth() {
		return
	}
	what := workbench.DescribeSelection(v.selection)
	v.say("Comparing " + what + " of " + v.a.Name + " with " + v.b.Name + "…")
	jobs.Start(v.env.Jobs, &v.comparing, "Comparing", func(job *jobs.Job) (f found, err error) {
		if f.diff, err = workbench.Compare(job, v.a, v.b, v.selection, job.Report); err == nil {
			f.byPrefix = f.diff.Prefixes()
		}
		return f, err
	}, func(f found, err error) {
		prefix := v.prefix()
		v.found = f
		switch {
		case err != nil:
			v.say("The comparison did not finish.", workbench.Message(err))
		case v.selection.Everything():
			v.say(f.diff.Summary(), f.diff.Notes()...)
		default:
			v.say("Of "+what+", "+f.diff.Summary(), f.diff.Notes()...)
		}
		v.listPrefixes(prefix)
	})
}

func (v *View) say(summary string, notes ...string) {
	v.summary.Set(summary)
	v.notes.Set(strings.Join(notes, " "))
	kit.Relayout(v.Root)
}

// filters are the tabs after the first, which lists every row.
var filters = []workbench.DiffState{workbench.OnlyA, workbench.OnlyB, workbench.Different}

// counted is how many of some keys the chosen tab lists.
func (v *View) counted(counts workbench.Counts) int64 {
	return countsByTab(counts)[max(0, v.states.Selected())]
}

func countsByTab(c workbench.Counts) [4]int64 {
	return [4]int64{c.Total(), c.OnlyA, c.OnlyB, c.Different}
}

// prefix is the label of the chosen prefix, or "" for all.
func (v *View) prefix() string {
	if at := v.prefixList.Selected() - 1; at >= 0 && at < len(v.prefixes) {
		return v.prefixes[at].Label()
	}
	return ""
}

func (v *View) total() (counts workbench.Counts) {
	if v.diff != nil {
		counts = v.diff.Counts
	}
	return counts
}

// listPrefixes fills both lists, and chooses the prefix with a label if that is still there.
func (v *View) listPrefixes(label string) {
	var tabs []kit.Tab
	for i, title := range []string{"All differences", "Only in " + short(v.a), "Only in " + short(v.b), "Different"} {
		tabs = append(tabs, kit.Tab{Title: title + "  " + explorer.Number(countsByTab(v.total())[i])})
	}
	v.states.Set(tabs, max(0, v.states.Selected()))
	v.prefixes = slices.DeleteFunc(slices.Clone(v.byPrefix), func(p workbench.PrefixCounts) bool {
		return v.counted(p.Counts) == 0
	})
	chosen := slices.IndexFunc(v.prefixes, func(p workbench.PrefixCounts) bool {
		return label != "" && p.Label() == label
	})
	v.prefixList.Reset(1+len(v.prefixes), 1+chosen)
	v.listKeys()
}

func short(source *workbench.Source) string { return explorer.Abridge(source.Name, 24) }

func (v *View) listKeys() {
	v.rows = nil
	tab, prefix := v.states.Selected(), v.prefixList.Selected()-1
	for i := range int(v.total().Total()) {
		row := &v.diff.Rows[i]
		if (tab <= 0 || row.State == filters[tab-1]) &&
			(prefix < 0 || inventory.PrefixOf(row.Name) == v.prefixes[prefix].Prefix) {
			v.rows = append(v.rows, row)
		}
	}
	v.keyList.Reset(len(v.rows), -1)
	v.refreshBar()
	v.explain()
}

// chosen returns the names of the selected rows that pass a test.
func (v *View) chosen(passes func(*workbench.Difference) bool) (names []string) {
	for _, at := range v.keyList.Selection() {
		if passes(v.rows[at]) {
			names = append(names, v.rows[at].Name)
		}
	}
	return names
}

// explain shows the fields of the selected key.
func (v *View) explain() {
	at := v.keyList.Selected()
	v.explaining.Drop()
	v.fields.say("")
	if at < 0 && len(v.rows) > 0 {
		v.fields.say("Select a key to see its fields. Shift and Ctrl select several.")
	}
	if at < 0 || !v.reachesBoth() {
		return
	}
	diff, row := v.diff, *v.rows[at]
	jobs.Start(v.env.Jobs, &v.explaining, "Reading the key", func(job *jobs.Job) ([]workbench.KeyDiff, error) {
		return diff.Explain(job, []workbench.Difference{row})
	}, func(explained []workbench.KeyDiff, err error) {
		if err != nil {
			v.fields.say(workbench.Message(err))
			return
		}
		v.fields.show(explained[0])
	})
}

const margin = 10

func (v *View) paintPrefix(p *kit.Painter, row int, _, y, height float32) {
	label, counts, face := "All prefixes", v.total(), kit.Bold
	if row > 0 {
		label, counts, face = explorer.Label(v.prefixes[row-1].Label()), v.prefixes[row-1].Counts, kit.Body
		if v.prefixes[row-1].Prefix == "" {
			label = v.prefixes[row-1].Label()
		}
	}
	right := p.TextBefore(p.Size.Width-margin, y, height, explorer.Number(v.counted(counts)), kit.Caption, kit.Muted)
	p.Text(margin, y, height, face.FitMiddle(label, right-2*margin), face, kit.Ink)
}

// inks tell the states apart, as in any diff from A to B.
var inks = [...]fyne.ThemeColorName{workbench.OnlyA: kit.Red, workbench.OnlyB: kit.Green,
	workbench.Different: kit.Amber}

func (v *View) paintKey(p *kit.Painter, at int, _, y, height float32) {
	row := v.rows[at]
	ink := inks[row.State]
	if row.Expired {
		ink = kit.Muted
	}
	p.Text(margin, y, height, row.State.Sign(), kit.Mono, ink)
	state := kit.Caption.Fit(v.diff.Describe(row), p.Size.Width/2)
	right := p.TextBefore(p.Size.Width-margin, y, height, state, kit.Caption, ink)
	right = p.TextBefore(right-margin, y, height, string(row.Type), kit.Caption, kit.Muted)
	left := margin + 2*kit.Advance()
	p.Text(left, y, height, kit.Mono.FitMiddle(explorer.Label(row.Name), right-left-margin), kit.Mono, kit.Ink)
}
