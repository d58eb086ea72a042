// Package console is the pane where statements are typed. It has a session of its own.
package console

import (
	"slices"
	"strings"
	"sync"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/internal/history"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/editor"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// View is the console of one connection. Its editor's runner is all that it needs of its tab.
type View struct {
	Root   fyne.CanvasObject
	Editor *editor.Editor

	env     *pane.Env
	hint    *kit.Line
	session *kit.Prose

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

// New returns an empty console.
func New(env *pane.Env, runner *editor.Runner, log history.Log) *View {
	c := &View{
		env: env, hint: kit.NewLine("", kit.Mono, kit.Muted), session: kit.NewProse("", kit.Body, kit.Amber), chosen: -1,
	}
	c.loadEarlier = sync.OnceFunc(func() { c.load(log) })
	c.Editor = runner.NewEditor(workbench.Console, env.Conn.Engine.Labels.Example, c.complete)
	c.Editor.OnRan = c.ran
	box := c.Editor.Box
	box.OnKey = c.typedKey
	box.WantsTab = func() bool { return len(c.completion.Candidates) > 0 }

	buttons := kit.Beside(c.Editor.Verdict, kit.NewButton("Run All", nil, c.Editor.RunAll), c.Editor.RunButton())
	c.Root = kit.Pad(8, 10, kit.Frame(nil, box, kit.Column(c.hint, c.session, c.Editor.Findings.Root, buttons)))
	return c
}

// Enter is called when the console comes into view.
func (c *View) Enter() {
	c.loadEarlier()
	c.env.Focus(c.Editor.Box)
}

// Add puts a statement first, as a block of its own with the cursor in it, so that Run
// takes it and nothing that was typed is lost. Text that has run is replaced: Up recalls it.
func (c *View) Add(statement string) {
	rest := c.Editor.Text()
	if strings.TrimSpace(rest) == "" || rest == c.lastRun {
		rest = ""
	}
	c.Editor.SetAt(explorer.JoinBlocks(c.env.Conn.Dialect(), statement, rest), len(statement))
}

// Pending is the text that was typed and has not run.
func (c *View) Pending() string {
	if c.Editor.Held() || c.Editor.Text() == c.lastRun {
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
	// As at a prompt, what is typed next replaces a command that has run.
	if complete && text == c.Editor.Box.Text() {
		c.lastRun = text
		c.Editor.Box.SelectAll()
	}
	status, shared := c.env.Conn.Status(workbench.Console), c.env.Conn.Status(workbench.Shared)
	isShared := func(notice string) bool { return slices.Contains(shared.Notices, notice) }
	facts := slices.DeleteFunc(slices.Clone(status.Notices), isShared)
	if status.Database != shared.Database {
		facts = slices.Insert(facts, 0, "The console is in database "+status.Database+".")
	}
	c.session.Set(strings.Join(facts, " "))
}

func (c *View) typedKey(event *fyne.KeyEvent) bool {
	switch first, last := c.Editor.Box.OnEdge(); event.Name {
	case fyne.KeyTab:
		c.insertNext()
		return true
	case fyne.KeyUp:
		// After a run all is selected, and the cursor is at its end.
		return (first || c.Editor.Box.SelectedText() == c.lastRun && c.lastRun != "") && c.recall(-1)
	case fyne.KeyDown:
		return last && c.recall(+1)
	}
	return false
}

func (c *View) load(log history.Log) {
	read := func(*jobs.Job) ([]history.Event, error) { return log.Events() }
	jobs.Start(c.env.Jobs, new(jobs.Slot), "", read, func(events []history.Event, _ error) {
		var stored []string
		for _, event := range events {
			if event.Kind == history.Ran && event.Runnable() && c.env.Conn.Owns(event) {
				stored = append(stored, string(event.Statement))
			}
		}
		c.earlier = slices.Compact(append(stored, c.earlier...))
		c.recalled = len(c.earlier)
	})
}

// recall steps through the earlier commands. What was being typed becomes the latest of them.
func (c *View) recall(step int) bool {
	text, at := c.Editor.Text(), c.recalled+step
	if at >= 0 && at < len(c.earlier) && c.earlier[at] == text {
		at += step
	}
	if at < 0 || at > len(c.earlier) {
		return false
	}
	if strings.TrimSpace(text) != "" && !slices.Contains(c.earlier, text) {
		c.earlier = append(c.earlier, text)
	}
	c.recalled = at
	if at == len(c.earlier) {
		c.Editor.Set("")
	} else {
		c.Editor.Set(c.earlier[at])
	}
	return true
}
