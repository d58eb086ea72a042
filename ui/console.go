package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/history"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// consoleView is where statements are typed. It has a session of its own.
type consoleView struct {
	tab     *tab
	root    fyne.CanvasObject
	editor  *editor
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
	// spent is the text that last ran whole and well.
	spent   string
	loading jobs.Slot
}

func newConsoleView(t *tab) *consoleView {
	c := &consoleView{tab: t, hint: kit.NewLine("", kit.Mono, kit.Muted), session: kit.NewProse("", kit.Body, kit.Amber), chosen: -1}
	c.editor = newEditor(t, workbench.Console, t.conn.Engine.Labels.Example, 2)
	c.editor.onChanged, c.editor.onRan = c.complete, c.ran
	box := c.editor.box
	box.OnKey = c.typedKey
	box.WantsTab = func() bool { return len(c.completion.Candidates) > 0 }

	buttons := kit.Beside(c.editor.verdict, kit.NewButton("Run All", nil, func() { t.runAll(c.editor) }),
		kit.NewPrimary("Run   "+runKeys, theme.MediaPlayIcon(), func() { t.run(c.editor) }))
	c.root = kit.Pad(8, 10, kit.Frame(nil, box, kit.Column(c.hint, c.session, c.editor.findings.root, buttons)))

	jobs.Start(t.jobs, &c.loading, "", func(*jobs.Job) ([]history.Event, error) { return t.app.bench.History.Events() }, func(events []history.Event, _ error) {
		var stored []string
		for _, event := range events {
			if event.Kind == history.Ran && event.Runnable() && t.conn.Owns(event) {
				stored = append(stored, string(event.Statement))
			}
		}
		c.earlier = slices.Compact(append(stored, c.earlier...))
		c.recalled = len(c.earlier)
	})
	return c
}

// add puts a statement first, as a block of its own, so that Run takes it and
// nothing that was typed is lost. Text that has run is replaced: Up recalls it.
func (c *consoleView) add(statement string) {
	rest := c.editor.text()
	if strings.TrimSpace(rest) == "" || rest == c.spent {
		c.editor.set(statement)
		return
	}
	c.editor.set(explorer.JoinBlocks(c.tab.conn.Dialect(), statement, rest))
	if c.editor.held == "" {
		c.editor.box.Replace(c.editor.box.Text(), len(statement))
	}
}

// maxRecalledBytes bounds a command that Up recalls, or that is completed.
const maxRecalledBytes = 64 << 10

func (c *consoleView) ran(buffer string, whole bool) {
	if len(buffer) <= maxRecalledBytes {
		c.earlier = slices.Compact(append(c.earlier, buffer))
	}
	c.recalled = len(c.earlier)
	// As at a prompt, what is typed next replaces a command that has run.
	if whole && buffer == c.editor.box.Text() {
		c.spent = buffer
		c.editor.box.SelectAll()
		c.tab.app.recovery.changed()
	}
	status, shared := c.tab.conn.Status(workbench.Console), c.tab.conn.Status(workbench.Shared)
	facts := slices.DeleteFunc(slices.Clone(status.Notices), func(notice string) bool { return slices.Contains(shared.Notices, notice) })
	if status.Database != shared.Database {
		facts = slices.Insert(facts, 0, "The console is in database "+status.Database+".")
	}
	c.session.Set(strings.Join(facts, " "))
}

func (c *consoleView) typedKey(event *fyne.KeyEvent) bool {
	switch first, last := c.editor.box.OnEdge(); event.Name {
	case fyne.KeyTab:
		c.insertNext()
		return true
	case fyne.KeyUp:
		// After a run all is selected, and the cursor is at its end.
		return (first || c.editor.box.SelectedText() == c.spent && c.spent != "") && c.recall(-1)
	case fyne.KeyDown:
		return last && c.recall(+1)
	}
	return false
}

// recall steps through the earlier commands. What was being typed becomes the latest of them.
func (c *consoleView) recall(step int) bool {
	text, at := c.editor.text(), c.recalled+step
	if at >= 0 && at < len(c.earlier) && c.earlier[at] == text {
		at += step
	}
	if at < 0 || at > len(c.earlier) {
		return false
	}
	if strings.TrimSpace(text) != "" && !slices.Contains(c.earlier, text) {
		c.earlier = append(c.earlier, text)
	}
	if c.recalled = at; at == len(c.earlier) {
		c.editor.set("")
	} else {
		c.editor.set(c.earlier[at])
	}
	return true
}

// currentLine returns the cursor's line up to the cursor, and where it starts.
func (c *consoleView) currentLine() (line string, start int) {
	before := c.editor.box.Text()[:c.editor.box.Offset()]
	start = strings.LastIndexByte(before, '\n') + 1
	return before[start:], start
}

func (c *consoleView) complete() {
	completer, ok := c.tab.conn.Dialect().(providers.Completer)
	if !ok || c.completing {
		return
	}
	c.completion, c.chosen = providers.Completion{}, -1
	if line, _ := c.currentLine(); strings.TrimSpace(line) != "" && len(line) <= maxRecalledBytes && c.editor.box.SelectedText() == "" {
		c.completion = completer.Complete(line, c.tab.conn.Inventory())
		if candidates := c.completion.Candidates; len(candidates) == 1 && candidates[0] == line[c.completion.From:] {
			c.completion.Candidates = nil
		}
	}
	c.editor.unfinished = len(c.completion.Candidates) > 0 && !strings.ContainsAny(c.editor.box.Text(), " \n")
	c.showHint()
}

func (c *consoleView) showHint() {
	hint := c.completion.Hint
	if candidates := c.completion.Candidates; len(candidates) > 0 {
		next := (c.chosen + 1) % len(candidates)
		hint = strings.TrimSpace(texts.Shorten(hint, 60) + "    Tab: " + strings.Join(slices.Concat(candidates[next:], candidates[:next]), "  "))
	}
	c.hint.Set(hint)
}

// insertNext puts the next candidate in place of the word being typed.
func (c *consoleView) insertNext() {
	box := c.editor.box
	_, start := c.currentLine()
	c.chosen = (c.chosen + 1) % len(c.completion.Candidates)
	head := box.Text()[:start+c.completion.From] + c.completion.Candidates[c.chosen]
	c.completing = len(c.completion.Candidates) > 1
	// Inside a word, its rest may already be what is added.
	rest := box.Text()[box.Offset():]
	box.Replace(head+strings.TrimPrefix(rest, head[min(len(head), box.Offset()):]), len(head))
	if c.completing {
		c.completing = false
		c.showHint()
	} else {
		c.complete()
	}
}
