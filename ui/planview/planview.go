// Package planview is the pane that turns an objective into a draft, or in AUTO into an answer.
package planview

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/internal/workbench"
	"keyplan/plan"
	"keyplan/ui/editor"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Host is what the plan needs of its tab.
type Host interface {
	ShowResult(document *workbench.Document, failure error, findings ...editor.Finding)
	ShowModelSettings()
	// Open loads a document and shows it.
	Open(*workbench.Document)
}

// The modes.
const (
	planMode = "PLAN"
	autoMode = "AUTO"
)

// View is the plan of one connection.
type View struct {
	Root      fyne.CanvasObject
	Objective *kit.Entry
	// Welcome is for the tab to show while nothing is open.
	Welcome *fyne.Container

	host  Host
	env   *pane.Env
	bench *workbench.Workbench
	slot  jobs.Slot

	assistant         *assistant
	followUp          *kit.Entry
	mode              *kit.Select
	sent, setUp, fold *kit.Button
	// details is all that is below the objective.
	details           *fyne.Container
	editor            *editor.Editor
	privacy           *kit.Prose
	hint, reason      *kit.Prose
	credit            *kit.Line
	problem           *kit.Banner
	body, steps       *fyne.Container
	draftArea, footer *fyne.Container

	// turns are the objective and its follow-ups, with what each gave.
	turns []plan.Turn
}

// New returns an empty plan.
func New(host Host, env *pane.Env, runner *editor.Runner, bench *workbench.Workbench) *View {
	v := &View{
		host: host, env: env, bench: bench,
		Objective: kit.NewEntry("What do you want to know or change?"), followUp: kit.NewEntry(""),
		mode: kit.NewSelect([]string{planMode, autoMode}, planMode), hint: kit.Note(""), reason: kit.Paragraph(""),
		privacy: kit.NewProse("", kit.Caption, kit.Muted),
		credit:  kit.NewLine("", kit.Caption, kit.Muted), problem: kit.NewBanner(kit.ErrorTint, 6), steps: kit.Column(),
	}
	v.editor = runner.NewEditor(workbench.Shared, "", v.explain)
	v.editor.Box.LeastRows, v.editor.Box.MostRows = 1, 6
	v.editor.OnResult = func(document *workbench.Document, failure error, findings ...editor.Finding) {
		document.Objective = v.asked(document.Title)
		host.ShowResult(document, failure, findings...)
	}
	v.editor.OnRan = func(_ string, complete bool) {
		if complete {
			v.Fold()
		}
	}
	v.assistant = newAssistant(v)
	start := kit.NewButton("Draft", nil, v.submit)
	v.Objective.OnSubmitted = func(string) { v.submit() }
	v.Objective.OnOverflow = func(text string) { v.fail(plan.CheckObjective(text)) }
	v.followUp.OnSubmitted = func(text string) { v.draft(text, v.turns) }
	v.mode.OnChanged = func(mode string) {
		start.SetText(map[string]string{planMode: "Draft", autoMode: "Ask"}[mode])
		v.slot.Drop()
		v.clear()
		v.RefreshHint()
	}
	v.setUp = kit.NewQuiet("Set up a model…", nil, host.ShowModelSettings)
	v.sent = kit.NewQuiet("What was sent", nil, func() { env.ShowText("What was sent", nil, v.lastDraft().Sent) })

	draft := kit.Beside(v.editor.Box, kit.Column(v.editor.RunButton()))
	v.draftArea = kit.Hidden(kit.Column(draft, v.editor.Verdict, v.editor.Findings.Root))
	answer := kit.Across(kit.Sized(20, 0, v.followUp), v.credit, kit.Row(v.sent, v.setUp))
	v.footer = kit.Hidden(kit.Pad(4, 0, answer))
	v.body = kit.Column(v.problem.Container, v.draftArea, v.reason, v.steps, v.footer)
	v.details = kit.Hidden(kit.Capped(27, kit.Pad(2, 10, v.body)))
	v.fold = kit.Hidden(kit.NewIconButton("Show or hide the draft", theme.MenuDropUpIcon(), func() {
		v.setFolded(v.details.Visible())
	}))
	line := kit.Pad(7, 10, kit.Beside(v.assistant.root, v.fold, kit.Sized(5, 0, start), v.mode))
	v.Root = kit.Column(line, v.details, kit.Rule())
	v.Welcome = kit.Centred(38, kit.Column(
		kit.NewLine("Ask, or pick something on the left", kit.Large, kit.Ink), v.hint, v.assistant.list, v.privacy,
		v.viewButtons()))
	v.RefreshHint()
	return v
}

// viewButtons open the ready-made views of the whole database.
func (v *View) viewButtons() fyne.CanvasObject {
	buttons := container.NewHBox()
	for _, table := range v.env.Conn.Views("") {
		buttons.Add(kit.NewButton(table.Name, nil, func() { v.host.Open(v.env.Conn.TableDocument(table)) }))
	}
	views := kit.Pad(14, 0, kit.Column(kit.Note("Or see the keys of the whole database:"), kit.Pad(0, 6, kit.Wide(buttons))))
	kit.SetVisible(views, len(buttons.Objects) > 0)
	return views
}

// FocusObjective gives the objective the keyboard.
func (v *View) FocusObjective() {
	v.env.Focus(v.Objective)
	v.Objective.SelectAll()
}

// Fold puts away all but the objective.
func (v *View) Fold() { v.setFolded(true) }

// Unfold brings the draft back, and goes to the objective.
func (v *View) Unfold() {
	v.setFolded(!v.fold.Visible())
	v.env.Focus(v.Objective)
}

func (v *View) setFolded(folded bool) {
	if folded != v.details.Visible() {
		return
	}
	if focused, ok := v.env.Dialogs.Canvas.Focused().(fyne.CanvasObject); ok && folded && kit.Holds(v.details, focused) {
		v.env.Focus(v.Objective)
	}
	kit.SetVisible(v.details, !folded)
	v.fold.Show()
	if folded {
		v.fold.SetIcon(theme.MenuDropDownIcon())
	} else {
		v.fold.SetIcon(theme.MenuDropUpIcon())
	}
	v.Root.Refresh()
}

// Editor holds the draft. It is nil while there is none in view.
func (v *View) Editor() *editor.Editor {
	if !v.draftArea.Visible() || !v.details.Visible() {
		return nil
	}
	return v.editor
}

// Pending is the draft if the user has changed it, or else "".
func (v *View) Pending() string {
	if !v.edited() {
		return ""
	}
	return strings.TrimSpace(v.editor.Box.Text())
}

func (v *View) lastDraft() *plan.Draft { return v.turns[len(v.turns)-1].Draft }

func (v *View) edited() bool {
	return v.draftArea.Visible() && v.editor.Text() != v.lastDraft().Statement
}

// asked returns the objective with its follow-ups if a statement is their draft, or else "".
func (v *View) asked(statement string) string {
	var objectives []string
	for _, turn := range v.turns {
		objectives = append(objectives, turn.Objective)
	}
	if v.lastDraft().Statement != statement {
		return ""
	}
	return strings.Join(objectives, ", ")
}

// Edit puts a statement where a draft would be, to change it and run it.
func (v *View) Edit(statement string) {
	v.slot.Drop()
	v.clear()
	v.turns = []plan.Turn{{Draft: &plan.Draft{Statement: statement}}}
	v.draftArea.Show()
	v.editor.Drafted = false
	v.editor.Set(statement)
	v.body.Refresh()
	v.env.Focus(v.editor.Box)
}

// RefreshHint brings Welcome up to date with the database, the mode and the model.
func (v *View) RefreshHint() {
	hint, privacy := "Say it in plain words. You get one statement, checked against what is really here. "+
		"Nothing runs until you press Run.", "The built-in drafter is at work, so nothing leaves this machine."
	if config, ok := v.bench.Model(); ok {
		privacy = config.Model + " drafts, at " + config.Endpoint() + "."
	}
	if v.mode.Selected == autoMode {
		hint, privacy = "In AUTO a model answers your question by running read-only queries of its own, within a budget.",
			"The rows are sent to the model."
	}
	v.hint.Set(hint)
	v.privacy.Set(privacy)
	v.assistant.suggest()
}

func (v *View) clear() {
	v.setFolded(false)
	v.draftArea.Hide()
	v.footer.Hide()
	v.steps.RemoveAll()
	v.problem.Set("")
	v.say("", kit.Ink)
}

func (v *View) say(text string, ink fyne.ThemeColorName) {
	v.reason.SetInked(text, ink)
	v.body.Refresh()
}

// showWaiting takes the last draft away at once, so that Run can never take it for the new one.
func (v *View) showWaiting() {
	v.clear()
	if config, ok := v.bench.Model(); ok {
		v.say("Waiting for "+config.Model+"… Esc stops.", kit.Muted)
	}
}

func (v *View) fail(err error) {
	if err != nil {
		v.setFolded(false)
		v.problem.Set(workbench.Message(err))
		v.say("", kit.Ink)
	}
}

func (v *View) submit() {
	v.assistant.dismiss()
	if v.mode.Selected == autoMode {
		v.ask(v.Objective.Text)
	} else {
		v.draft(v.Objective.Text, nil)
	}
}
