// Package editor is the box for statements that the plan and the console each have.
// It checks its text as that changes, and runs it through the gate.
package editor

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Host is what editors need of their tab.
type Host interface {
	// ShowResult shows a document that is loaded, with a failure or findings above it.
	ShowResult(document *workbench.Document, failure error, findings ...Finding)
	ToConsole(statement string)
	// Reload reads the open documents again, as a statement may have changed them.
	Reload()
	// TextChanged says that the text which has not run may be different.
	TextChanged()
}

// Editor is a box, its verdict and its findings, which its owner lays out.
type Editor struct {
	Box      *kit.Editor
	Verdict  *kit.Line
	Findings *Findings
	// Drafted says that a drafter wrote the text.
	Drafted bool
	// Unfinished says that the text is the start of a command's name, which is no mistake yet.
	Unfinished bool
	// Hinted says that the syntax of the command being typed is in view, so that missing arguments need no warning.
	Hinted bool
	// OnChanged follows the text and the cursor.
	OnChanged func()
	// OnResult is given what a run gave. At first it is the host's ShowResult.
	OnResult func(document *workbench.Document, failure error, findings ...Finding)
	// Answers, if set, sees the text before Run does, and reports whether it has dealt with it.
	Answers func(text string) bool
	// OnRan may be nil. complete says that all of text ran, and well.
	OnRan func(text string, complete bool)

	runner *Runner
	env    *pane.Env
	lane   workbench.Lane
	// held is a text too long for the box, which then only tells of it.
	held, heldLabel string
	// script is nil until the text in the box has been parsed.
	script   *explorer.Script
	checking jobs.Slot
	// checked is the text that the verdict is about, and explained one whose findings the result shows.
	checked, explained string
}

// NewEditor returns an editor whose statements run in a lane.
func (r *Runner) NewEditor(lane workbench.Lane, placeholder string, onChanged func()) *Editor {
	e := &Editor{
		Box: kit.NewEditor(placeholder, 2), Verdict: kit.NewLine("", kit.Body, kit.Muted), Findings: NewFindings(),
		OnChanged: onChanged, OnResult: r.host.ShowResult, runner: r, env: r.env, lane: lane,
	}
	e.Box.OnOverflow = func(text string) { e.Set(strings.Replace(text, e.heldLabel, "", 1)) }
	e.Box.OnChanged, e.Box.OnMoved = e.changed, e.moved
	return e
}

// Text is all that the editor stands for.
func (e *Editor) Text() string { return cmp.Or(e.held, e.Box.Text()) }

// Held reports whether the text is too long for the box.
func (e *Editor) Held() bool { return e.held != "" }

// Set replaces the text, and puts the cursor at its end.
func (e *Editor) Set(text string) { e.SetAt(text, len(text)) }

// SetAt replaces the text, and puts the cursor at a byte offset in it.
func (e *Editor) SetAt(text string, cursor int) {
	e.held = ""
	if len(text) > kit.MaxEditorBytes {
		lines := explorer.Count(int64(strings.Count(text, "\n")+1), "line", "lines")
		e.held, e.heldLabel = text, "# "+explorer.Size(int64(len(text)))+" in "+lines+
			" is too long to edit here. It is held as it is for Run or Run All; typing here drops it."
		text, cursor = e.heldLabel, len(e.heldLabel)
	}
	e.Box.Replace(text, cursor)
	e.check()
}

func (e *Editor) changed() {
	if e.Box.Text() != e.heldLabel {
		e.held = ""
	}
	e.script, e.explained = nil, ""
	e.OnChanged()
	e.check()
	e.runner.host.TextChanged()
}

func (e *Editor) moved() {
	e.OnChanged()
	if e.script == nil {
		e.check()
		return
	}
	input := e.atCursor()()
	e.Box.Mark(input.from, input.to)
	if input.text == e.checked {
		e.checking.Drop()
	} else {
		e.check()
	}
}

// input is the part of the text that a run takes.
type input struct {
	text string
	// from and to mark it where it is one block of several, which lines precede.
	from, to, lines int
	// script is nil for a selection.
	script *explorer.Script
}

// buffer keeps the input on its line, so that an error names the line in the editor.
func (in input) buffer() string { return strings.Repeat("\n", in.lines) + in.text }

// everything is the selection, or else all of the text.
func (e *Editor) everything() func() input {
	all := input{text: cmp.Or(e.held, e.Box.SelectedText(), e.Box.Text())}
	return func() input { return all }
}

// atCursor is the selection, or else the block at the cursor. Finding that may take a
// while, so it returns a function that any goroutine can call.
func (e *Editor) atCursor() func() input {
	if e.Held() || e.Box.SelectedText() != "" {
		return e.everything()
	}
	text, cursor, script, dialect := e.Box.Text(), e.Box.Offset(), e.script, e.env.Conn.Dialect()
	return func() input {
		if script == nil {
			script = explorer.ParseScript(dialect, text)
		}
		block := script.BlockAt(cursor)
		if block.Only {
			return input{text: text, script: script}
		}
		lines := strings.Count(text[:block.From], "\n")
		return input{text: text[block.From:block.To], from: block.From, to: block.To, lines: lines, script: script}
	}
}

// reviewed is an input with what is known of it.
type reviewed struct {
	input
	providers.Review
	// outlook says what a key query is going to read, and is "" for other statements.
	outlook string
}

// check marks and reviews what Run would take, once typing pauses.
func (e *Editor) check() {
	if strings.TrimSpace(e.Text()) == "" || e.Unfinished {
		e.checking.Drop()
		e.show(reviewed{}, false)
		return
	}
	take := e.atCursor()
	jobs.Start(e.env.Jobs, &e.checking, "", func(job *jobs.Job) (reviewed, error) {
		if err := job.Settle(pane.TypingPause); err != nil {
			return reviewed{}, err
		}
		input := take()
		review := e.env.Conn.Review(job, e.lane, input.buffer())
		return reviewed{input, review, e.env.Conn.Outlook(job, e.lane, review.Statement)}, nil
	}, func(result reviewed, err error) {
		if err == nil {
			e.script = cmp.Or(result.script, e.script)
			e.show(result, e.env.Conn.Inventory() != nil)
		}
	})
}

// ShowReview shows a review of all of the text that was made elsewhere. grounded says that names were checked.
func (e *Editor) ShowReview(review providers.Review, grounded bool) {
	result := reviewed{input: input{text: e.Text()}, Review: review}
	e.show(result, grounded)
	look := func(job *jobs.Job) (string, error) { return e.env.Conn.Outlook(job, e.lane, review.Statement), nil }
	jobs.Start(e.env.Jobs, &e.checking, "", look, func(outlook string, _ error) {
		result.outlook = outlook
		e.Verdict.SetInked(result.verdict(grounded))
	})
}

func (e *Editor) show(result reviewed, grounded bool) {
	e.checked = result.text
	e.Box.Mark(result.from, result.to)
	if strings.TrimSpace(result.text) == "" {
		e.Verdict.Set("")
		e.Findings.Set(nil)
		return
	}
	if e.Hinted {
		isArity := func(finding providers.Finding) bool { return finding.Code == providers.WrongArity }
		result.Findings = slices.DeleteFunc(slices.Clone(result.Findings), isArity)
	}
	e.Verdict.SetInked(result.verdict(grounded))
	if result.text == e.explained {
		result.Findings = nil
	}
	e.Findings.Set(e.withRemedies(result))
}

func (r reviewed) verdict(grounded bool) (string, fyne.ThemeColorName) {
	if r.Statement.Problem != nil {
		return "does not run as it is", kit.Red
	}
	words, ink := []string{"writes"}, kit.Amber
	if r.Statement.ReadOnly {
		words, ink = []string{"read-only"}, kit.Green
	}
	if r.outlook != "" {
		return r.outlook, ink
	}
	switch {
	case len(r.Findings) > 0:
		words, ink = append(words, explorer.Count(int64(len(r.Findings)), "warning", "warnings")), kit.Amber
	case grounded:
		words = append(words, "names checked")
	default:
		words = append(words, "names not checked")
	}
	if r.Rest > 0 {
		words = append(words, "Run takes the first block")
	} else if r.to > 0 {
		words = append(words, "Run takes the marked block")
	}
	return strings.Join(words, ", "), ink
}
