package ui

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/edit"
	"keyplan/ui/editor"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
	"keyplan/ui/planview"
	"keyplan/ui/sidebar"
)

// tab is one open connection. It holds the panes, and is the host of each.
type tab struct {
	app  *App
	env  *pane.Env
	root *fyne.Container

	sidebar *sidebar.View
	plan    *planview.View
	pages   *pages
	tools
	edit   *edit.Actions
	runner *editor.Runner
	banner *tabBanner
	// dividers are remembered by their names.
	dividers map[string]*kit.Split
	// message is the tab's line in the status bar.
	message string
	// wrote says that the message is the first since the change with the id latest.
	wrote  bool
	latest string
	// work is the objective above the pages.
	work *fyne.Container
	// results counts the results that were shown, to tell their pages apart.
	results int
}

func newTab(a *App, conn *workbench.Connection) *tab {
	t := &tab{app: a, banner: newTabBanner(conn)}
	t.env = &pane.Env{
		Conn: conn, Jobs: &jobs.Group{Runner: a.jobs.Runner}, Dialogs: a.env.Dialogs, Folder: a.env.Folder,
		Say: func(message string) {
			change, _ := conn.LatestChange()
			t.message, t.wrote, t.latest = message, change.ID != t.latest, change.ID
			a.refresh()
		},
		Focus: func(target kit.Focusable) {
			if a.current == t {
				a.env.Focus(target)
			}
		},
	}
	t.sidebar, t.edit, t.runner = sidebar.New(t, t.env), edit.New(t, t.env), editor.NewRunner(t, t.env)
	t.plan = planview.New(t, t.env, t.runner, a.bench)
	t.pages = newPages(t, t.plan.Welcome, t.toolPages())
	t.work = kit.Frame(t.plan.Root, t.pages.root, nil)
	split := kit.NewSplit(t.sidebar.Root, t.work, 0.25)
	t.root = kit.Frame(t.banner.root, split.Container, nil)
	t.dividers = map[string]*kit.Split{"sidebar": split, "beside": t.pages.split}
	for name, divider := range t.dividers {
		if offset := a.look.Splits[name]; offset > 0 && offset < 1 {
			divider.Offset = offset
		}
	}
	return t
}

// start makes the first reading, and follows what other programs write.
func (t *tab) start() {
	t.sidebar.ReadFirst()
	followed := func(change providers.Update) {
		t.banner.trouble = change.Err
		if change.Err == nil && (change.Everything || len(change.Keys) > 0) {
			t.Reload()
		}
	}
	jobs.Watch(t.env.Jobs, new(jobs.Slot), func(job *jobs.Job) error {
		t.env.Conn.Follow(job, func(change providers.Update) { job.Post(func() { followed(change) }) })
		return nil
	}, func(error) {})
}

// enter is called when the tab comes into view.
func (t *tab) enter() {
	t.pages.arrange()
	t.env.Focus(t.plan.Objective)
	t.focusPage()
}

// leave is called when the tab goes out of view.
func (t *tab) leave() {
	t.pages.setEntered(nil)
	for name, divider := range t.dividers {
		t.app.look.Splits[name] = divider.Offset
	}
}

// refresh brings what is around the panes up to date.
func (t *tab) refresh() {
	resized := t.banner.refresh()
	if resized {
		kit.Relayout(t.root)
	}
	kit.Relayout(t.work)
	t.pages.refresh()
}

// showPage brings an open page to the front, in place of the draft.
func (t *tab) showPage(id string) {
	t.plan.Fold()
	t.pages.choose(t.pages.find(id))
}

// run runs the editor that has the keyboard, or else the draft, or else the one in view.
func (t *tab) run(how func(*editor.Editor)) {
	chosen := t.plan.Editor()
	for _, shown := range t.pages.inView() {
		if shown.editor != nil && (chosen == nil || t.env.Dialogs.Canvas.Focused() == shown.editor().Box) {
			chosen = shown.editor()
		}
	}
	if chosen == nil {
		t.env.Say("There is nothing to run. Draft a statement, or type one in the console.")
		return
	}
	how(chosen)
}

// inherit takes over what was typed in a tab that this one replaces.
func (t *tab) inherit(old *tab) {
	t.plan.Objective.With(old.plan.Objective.Text)
	t.console.Inherit(old.console)
}

// unfinished is a sentence on what closing the tab would cut short, or "".
func (t *tab) unfinished() string {
	if t.runner.Working() || t.edit.Working() {
		return "Something is still running. Closing stops it, and what it has written so far stays."
	}
	if t.env.Conn.Status(workbench.Console).InTransaction {
		return "The console has an open transaction. Closing discards it."
	}
	for _, each := range t.pages.all {
		if each.unfinished != nil && each.unfinished() != "" {
			return each.unfinished()
		}
	}
	return ""
}

// close stops the tab's work. It returns the part that may block.
func (t *tab) close() (release func()) {
	t.env.Jobs.Close()
	var documents []*workbench.Document
	for _, each := range t.pages.all {
		if each.view != nil {
			documents = append(documents, each.view.Document())
		} else {
			call(each.close)
		}
	}
	return func() {
		for _, document := range documents {
			document.Close()
		}
		_ = t.env.Conn.Close() // the user has been asked about anything unfinished
	}
}

// tabBanner is the stripe in a connection's colour, and the notices below it.
type tabBanner struct {
	conn    *workbench.Connection
	root    *fyne.Container
	stripe  *kit.Holder
	ink     fyne.ThemeColorName
	notices *kit.Banner
	// trouble is why the database cannot be followed for now, or nil.
	trouble error
}

func newTabBanner(conn *workbench.Connection) *tabBanner {
	b := &tabBanner{conn: conn, stripe: kit.NewHolder(), ink: noInk, notices: kit.NewBanner(kit.WarningTint, 0)}
	b.root = kit.Column(b.stripe.Container, b.notices.Container)
	return b
}

// refresh reports whether the banner's height may have changed.
func (b *tabBanner) refresh() (changed bool) {
	notices := strings.Join(b.conn.Status(workbench.Shared).Notices, " ")
	if b.trouble != nil {
		notices = strings.TrimSpace(workbench.Message(b.trouble) + " " + notices)
	}
	before, ink := b.notices.Text(), inkOf(b.conn.Target.Colour, b.conn.Marks().Production)
	b.notices.Set(notices)
	if ink == b.ink {
		return b.notices.Text() != before
	}
	b.ink = ink
	b.stripe.Set(nil)
	if ink != noInk {
		b.stripe.Set(kit.Fill(ink, 0, kit.Sized(0, 0.25, container.NewStack())))
	}
	return true
}

// noInk is the colour of a connection that has none.
const noInk = theme.ColorNameInputBorder

// inkOf is a connection's own colour, or else red for production.
func inkOf(colour string, production bool) fyne.ThemeColorName {
	for _, known := range kit.Colours {
		if known.Name == colour {
			return known.Ink
		}
	}
	if production {
		return kit.Red
	}
	return noInk
}

// inkOfMarks is the colour of the words for a connection's marks.
func inkOfMarks(production bool) fyne.ThemeColorName {
	if production {
		return kit.Red
	}
	return kit.Blue
}
