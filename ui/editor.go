package ui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/tokenizer"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// typingPause is how long typing rests before the database is asked about it.
const typingPause = 150 * time.Millisecond

// editor is a box for statements that checks its text as that changes. The plan and
// the console each have one.
type editor struct {
	tab     *tab
	lane    workbench.Lane
	drafted bool

	box      *kit.Editor
	verdict  *kit.Line
	findings *findingList
	// held is a text too long for the box, which then only tells of it.
	held, heldLabel string
	checking        jobs.Slot
	// checked is what the verdict is about: what Run would take.
	checked string
	// unfinished says that the text is the start of a command's name, which is no mistake yet.
	unfinished bool

	// onChanged, which also follows the cursor, and onRan may be nil. whole says that all of the text ran, and well.
	onChanged func()
	onRan     func(buffer string, whole bool)
}

func newEditor(t *tab, lane workbench.Lane, placeholder string, rows int) *editor {
	e := &editor{tab: t, lane: lane, box: kit.NewEditor(placeholder, rows), verdict: kit.NewLine("", kit.Caption, kit.Muted), findings: newFindingList()}
	e.box.OnOverflow = func(text string) { e.set(strings.Replace(text, e.heldLabel, "", 1)) }
	e.box.OnChanged = func() {
		if e.box.Text() != e.heldLabel {
			e.held = ""
		}
		if e.onChanged != nil {
			e.onChanged()
		}
		e.check()
		t.app.recovery.changed()
	}
	e.box.OnMoved = func() {
		if e.onChanged != nil {
			e.onChanged()
		}
		if e.buffer() != e.checked {
			e.check()
		}
	}
	return e
}

// text is all that the editor stands for.
func (e *editor) text() string { return cmp.Or(e.held, e.box.Text()) }

// buffer is what Run takes: the selection, or else everything.
func (e *editor) buffer() string { return cmp.Or(e.held, e.box.SelectedText(), e.box.Text()) }

func (e *editor) set(text string) {
	if e.held = ""; len(text) > kit.MaxEditorBytes {
		e.held, e.heldLabel = text, "# "+explorer.Size(int64(len(text)))+" in "+explorer.Count(int64(strings.Count(text, "\n")+1), "line", "lines")+
			" is too long to edit here. It is held as it is for Run or Run All; typing here drops it."
		text = e.heldLabel
	}
	e.box.Replace(text, len(text))
	e.check()
}

func (e *editor) ran(buffer string, whole bool) {
	e.check()
	if e.onRan != nil {
		e.onRan(buffer, whole)
	}
}

func (e *editor) check() {
	text := e.buffer()
	if e.checked = text; strings.TrimSpace(text) == "" || e.unfinished {
		e.checking.Drop()
		e.verdict.Set("")
		e.findings.set(nil, nil)
		return
	}
	jobs.Start(e.tab.jobs, &e.checking, "", func(job *jobs.Job) (providers.Review, error) {
		if err := job.Settle(typingPause); err != nil {
			return providers.Review{}, err
		}
		return e.tab.conn.Review(job, e.lane, text), nil
	}, func(review providers.Review, err error) {
		if err == nil {
			e.showReview(review, e.tab.conn.Inventory() != nil)
		}
	})
}

// showReview shows what is known of the text. grounded says that names were checked.
func (e *editor) showReview(review providers.Review, grounded bool) {
	statement := review.Statement
	words, ink := []string{"writes"}, kit.Amber
	switch {
	case statement.Problem != nil:
		words, ink = []string{"does not run as it is"}, kit.Red
	case statement.ReadOnly:
		words, ink = []string{"read-only"}, kit.Green
	}
	switch {
	case statement.Problem != nil:
	case len(review.Findings) > 0:
		words, ink = append(words, explorer.Count(int64(len(review.Findings)), "finding", "findings")), kit.Amber
	case grounded:
		words = append(words, "names checked")
	default:
		words = append(words, "names not checked")
	}
	if review.Rest > 0 && statement.Problem == nil {
		words = append(words, "Run takes the first block")
	}
	e.verdict.SetInked(strings.Join(words, ", "), ink)
	e.findings.set(review.Findings, e.remedies(review))
}

// remedies returns the one-click answer to a finding, or nil.
func (e *editor) remedies(review providers.Review) func(providers.Finding) *kit.Button {
	return func(finding providers.Finding) *kit.Button {
		switch {
		case finding.Fix != "":
			return kit.NewButton("Use "+texts.Escape(texts.Shorten(finding.Fix, 44)), nil, func() { e.mend(review.Statement.Text, finding.Fix) })
		case finding.Code == providers.NotOneCommand && review.Rest > 0:
			return kit.NewButton("Run All", nil, func() { e.tab.runAll(e) })
		}
		return nil
	}
}

// mend replaces one statement, and leaves the text around it, comments included.
func (e *editor) mend(statement, fix string) {
	text := tokenizer.CleanBuffer(e.text())
	for _, parsed := range e.tab.conn.Dialect().Parse(text) {
		if parsed.Text == statement {
			lines := strings.SplitAfterN(text, "\n", parsed.Line)
			lines[len(lines)-1] = strings.Replace(lines[len(lines)-1], statement, fix, 1)
			e.set(strings.Join(lines, ""))
			e.tab.focus(e.box)
			return
		}
	}
	e.tab.toConsole(fix)
}

// findingList shows findings, each with its remedy.
type findingList struct {
	root  *fyne.Container
	shown []providers.Finding
}

func newFindingList() *findingList { return &findingList{root: kit.Hidden(kit.Column())} }

// maxFindings keeps the list from crowding out the editor.
const maxFindings = 3

func (l *findingList) set(findings []providers.Finding, remedy func(providers.Finding) *kit.Button) {
	if len(findings)+len(l.shown) == 0 {
		return
	}
	l.shown, l.root.Objects = slices.Clone(findings[:min(len(findings), maxFindings)]), nil
	for _, finding := range l.shown {
		var row fyne.CanvasObject = kit.NewProse(string(finding.Code)+": "+finding.Message, kit.Body, kit.Ink)
		if button := remedy(finding); button != nil {
			row = kit.Beside(row, kit.Pad(3, 3, kit.Column(button)))
		}
		l.root.Objects = append(l.root.Objects, kit.Pad(2, 0, kit.Fill(kit.WarningTint, 6, row)))
	}
	kit.SetVisible(l.root, len(findings) > 0)
	l.root.Refresh()
}
