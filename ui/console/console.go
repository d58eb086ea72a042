// Package console is the pane where statements are typed, below the replies so far. It has a session of its own.
package console

import (
	"slices"
	"strings"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/explorer"
	"keyplan/internal/history"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/editor"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Host is what the console needs of its tab, beside its editor's runner.
type Host interface {
	// ShowResult shows a document that is loaded.
	ShowResult(document *workbench.Document, failure error, findings ...editor.Finding)
	// FocusResult keeps that in its tab, and gives it the keyboard.
	FocusResult()
	// Answered says that the database is reachable.
	Answered()
}

// View is the console of one connection.
type View struct {
	Root   *fyne.Container
	Editor *editor.Editor

	host       Host
	env        *pane.Env
	transcript *transcript
	// welcome stands in for an empty transcript, and findings are those of the latest reply.
	welcome  *kit.Prose
	findings *editor.Findings
	hint     *kit.Line
	session  *kit.Prose

	// explained is what the box held when the latest reply came.
	explained string

	// completion is what Tab would insert. While Tab goes round the candidates,
	// chosen is the one in the text.
	completion providers.Completion
	chosen     int
	completing bool

	// earlier are the commands that ran, and texts that a recall replaced, oldest
	// first. recalled is the one in the box.
	earlier  []string
	recalled int
	// loadEarlier reads them from the history, the first time that it is called.
	loadEarlier func()
	// lastRun is the text that last ran whole and well.
	lastRun string
}

const keysHelp = "Enter runs a complete command, and Shift+Enter adds a line. Tab completes, and Up recalls.\n" +
	"help and a command's name shows its syntax. clear empties this page."

// New returns an empty console.
func New(host Host, env *pane.Env, runner *editor.Runner, log history.Log) *View {
	c := &View{
		host: host, env: env, welcome: kit.Note(keysHelp), findings: editor.NewFindings(), chosen: -1,
		hint: kit.NewLine("", kit.Mono, kit.Muted), session: kit.NewProse("", kit.Body, kit.Amber),
	}
	c.transcript = newTranscript(env, func(document *workbench.Document) {
		host.ShowResult(document, nil)
		host.FocusResult()
	})
	c.transcript.rows.OnMenu = func(_ int, at fyne.Position) { kit.ShowMenu(c.transcript.rows, at, c.replyMenu()) }
	c.loadEarlier = sync.OnceFunc(func() { c.load(log) })
	c.Editor = runner.NewEditor(workbench.Console, env.Conn.Engine.Labels.Example, c.typed)
	c.Editor.OnRan, c.Editor.OnResult, c.Editor.Answers = c.ran, c.replied, c.answer
	box := c.Editor.Box
	box.OnKey, box.MostRows = c.typedKey, 12
	box.WantsTab = func() bool { return len(c.completion.Candidates) > 0 }

	buttons := kit.Beside(c.Editor.Verdict,
		kit.NewMenuButton("Saved", c.savedChoices), kit.NewButton("Run All", nil, c.Editor.RunAll), c.Editor.RunButton())
	prompt := kit.Column(c.findings.Root, c.Editor.Findings.Root, c.session, c.hint, box, kit.Pad(4, 0, buttons))
	replies := container.NewStack(container.New(c.transcript, c.transcript.rows), kit.Pad(8, 6, kit.Column(c.welcome)))
	c.Root = kit.Frame(nil, replies, kit.Column(kit.Rule(), kit.Pad(2, 10, prompt)))
	return c
}

// typed follows the text and the cursor. The findings of a reply go once another statement is begun.
func (c *View) typed() {
	if text := c.Editor.Box.Text(); text != "" && text != c.explained {
		c.findings.Set(nil)
	}
	c.complete()
}

// OpenReply shows the chosen reply, at first the latest, as a table in a tab.
func (c *View) OpenReply() { c.transcript.open() }

// Clear empties the transcript.
func (c *View) Clear() {
	c.transcript.clear()
	c.findings.Set(nil)
	c.welcome.Show()
}

func (c *View) replyMenu() []*fyne.MenuItem {
	chosen := c.transcript.chosen
	statement := chosen.document.Title
	return []*fyne.MenuItem{
		{Label: "Open as Table", Disabled: !chosen.opens(), Action: c.OpenReply},
		{Label: "Copy Reply", Disabled: !chosen.opens(), Action: func() { kit.Copy(c.transcript.copied()) }},
		{Label: "Copy Statement", Action: func() { kit.Copy(statement) }},
		{Label: "Save Statement…", Action: func() { c.askSave(statement) }},
		fyne.NewMenuItemSeparator(),
		{Label: "Clear", Action: c.Clear},
	}
}

func (c *View) replied(document *workbench.Document, failure error, findings ...editor.Finding) {
	c.welcome.Hide()
	c.findings.Set(findings)
	c.explained = c.Editor.Box.Text()
	c.transcript.add(document, failure)
	if failure == nil {
		c.host.Answered()
	}
}

// answer does what a text asks of the console itself, and reports whether it was such a text.
func (c *View) answer(text string) bool {
	topic, isHelp := explorer.HelpTopic(text)
	switch {
	case isClear(text):
		c.Clear()
	case !isHelp:
		return false
	case topic == "":
		c.replied(c.env.Conn.RowsDocument(text, &providers.Result{Notes: []string{keysHelp}}), nil)
	default:
		result, err := explorer.Help(c.env.Conn.Dialect(), topic)
		c.replied(c.env.Conn.RowsDocument(text, result), err)
	}
	c.ran(text, true)
	return true
}

func isClear(text string) bool { return strings.EqualFold(strings.TrimSpace(text), "clear") }

// enter runs a complete statement, and reports whether it has dealt with the key. If not, that adds a line.
func (c *View) enter() bool {
	text, selected := c.Editor.Text(), c.Editor.Box.SelectedText()
	_, isHelp := explorer.HelpTopic(text)
	switch {
	case strings.TrimSpace(text) == "":
	case selected != "" && selected != text:
		return false
	case isHelp || (len(text) <= maxRecalledBytes && explorer.IsComplete(c.env.Conn.Dialect(), text)):
		c.Editor.Box.SelectAll() // what is typed while it runs takes its place
		c.Editor.Run()
	default:
		c.env.Say("Nothing has run, as this is unfinished or holds several statements. Use Run or Run All.")
		return c.Editor.Held() || selected != ""
	}
	return true
}

// Enter is called when the console comes into view.
func (c *View) Enter() {
	c.loadEarlier()
	c.env.Focus(c.Editor.Box)
}

// Add puts a statement first, as a block of its own with the cursor in it, so that Run
// takes it and nothing that was typed is lost.
func (c *View) Add(statement string) {
	rest := c.Editor.Text()
	if strings.TrimSpace(rest) == "" {
		rest = ""
	}
	c.Editor.SetAt(explorer.JoinBlocks(c.env.Conn.Dialect(), statement, rest), len(statement))
}

// Pending is the text that was typed and has not run.
func (c *View) Pending() string {
	if c.Editor.Held() {
		return ""
	}
	return strings.TrimSpace(c.Editor.Text())
}

// Inherit takes over the text of a console that this one replaces.
func (c *View) Inherit(old *View) {
	c.lastRun = old.lastRun
	c.Editor.SetAt(old.Editor.Text(), old.Editor.Box.Offset())
}

// maxRecalledBytes bounds a command that Up recalls, or that is completed.
const maxRecalledBytes = 64 << 10

func (c *View) ran(text string, complete bool) {
	if text != "" && len(text) <= maxRecalledBytes {
		c.earlier = slices.Compact(append(c.earlier, text))
	}
	c.recalled = len(c.earlier)
	// What has failed stays in the box, to be mended.
	if complete {
		c.lastRun = text
		if text == c.Editor.Box.Text() {
			c.Editor.Set("")
		}
	}
	status, shared := c.env.Conn.Status(workbench.Console), c.env.Conn.Status(workbench.Shared)
	isShared := func(notice string) bool { return slices.Contains(shared.Notices, notice) }
	facts := slices.DeleteFunc(slices.Clone(status.Notices), isShared)
	if status.Database != shared.Database {
		facts = slices.Insert(facts, 0, "The console is in database "+status.Database+".")
	}
	c.session.Set(strings.Join(facts, " "))
	kit.Relayout(c.Root)
	c.transcript.toEnd()
}

func (c *View) typedKey(event *fyne.KeyEvent) bool {
	switch first, last := c.Editor.Box.OnEdge(); event.Name {
	case fyne.KeyTab:
		c.insertNext()
		return true
	case fyne.KeyReturn, fyne.KeyEnter:
		return c.enter()
	case fyne.KeyPageUp, fyne.KeyPageDown:
		if first && last {
			c.transcript.rows.TypedKey(event)
		}
		return first && last
	case fyne.KeyUp:
		return first && c.recall(-1)
	case fyne.KeyDown:
		return last && c.recall(+1)
	}
	return false
}
