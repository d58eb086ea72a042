package ui

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"keyplan/internal/desktop"
	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/dialogs"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// Open opens each target in a tab, in order.
func (a *App) Open(targets ...string) { a.openAll(desktop.Request{Targets: targets}, func() {}) }

func (a *App) openSample() { a.Open(workbench.SampleTarget) }

// openAll calls then when every attempt is over.
func (a *App) openAll(request desktop.Request, then func()) {
	if len(request.Targets) == 0 {
		then()
		return
	}
	text, rest := request.Targets[0], desktop.Request{Targets: request.Targets[1:], ReadOnly: request.ReadOnly}
	a.open(dialogs.Opening{Then: func() { a.openAll(rest, then) }, Target: func() (workbench.Target, error) {
		target, err := a.bench.Resolve(text)
		target.Config.ReadOnly = target.Config.ReadOnly || request.ReadOnly
		return target, err
	}}, nil)
}

func (a *App) restoreTabs(request desktop.Request) {
	tabs, active := a.look.Tabs, a.look.Active
	request.Targets = tabs
	a.openAll(request, func() {
		if len(a.tabs) == len(tabs) && active >= 0 && active < len(tabs)-1 {
			a.showTabAt(active)
		}
	})
}

// connector is the host of a dialog that connects. replaces is as in [App.open].
type connector struct {
	app      *App
	replaces *tab
}

func (c connector) Connect(request dialogs.Opening) { c.app.open(request, c.replaces) }

func (a *App) askConnect(target workbench.Target, replaces *tab) {
	dialogs.Connect(connector{a, replaces}, a.env, a.bench, target)
}

// opened is the answer of an opening job.
type opened struct {
	target workbench.Target
	conn   *workbench.Connection
}

func (o opened) Close() {
	if o.conn != nil {
		_ = o.conn.Close() // nothing was written on it
	}
}

// open connects, and shows a tab. That takes the place and the text of replaces, which may be nil.
func (a *App) open(request dialogs.Opening, replaces *tab) {
	var owner *tab
	inventoryChanged := func() {
		if owner != nil {
			owner.sidebar.InventoryChanged()
			owner.plan.RefreshHint()
		}
	}
	options := workbench.OpenOptions{
		Undo: true, MaxCellBytes: providers.MaxValueBytes, OnInventory: func() { a.jobs.Post(inventoryChanged) },
	}
	slot := new(jobs.Slot)
	if request.From != nil {
		request.From.OnDismiss = slot.Stop
	}
	jobs.Start(a.jobs, slot, "Opening", func(job *jobs.Job) (o opened, err error) {
		o.target, err = request.Target()
		if err == nil {
			o.conn, err = a.bench.Open(job, o.target, options)
		}
		return o, err
	}, func(o opened, err error) {
		if err != nil {
			a.openFailed(request.From, o.target, replaces, err)
		} else {
			if request.From != nil {
				request.From.Close()
			}
			owner = a.addTab(o, replaces)
		}
		if request.Then != nil {
			request.Then()
		}
	})
}

// addTab gives a new connection its tab and starts reading it. It returns nil if
// the same database has a tab already.
func (a *App) addTab(o opened, replaces *tab) *tab {
	text := o.target.Text()
	same := func(t *tab) bool {
		mine, theirs := o.target.Config, t.env.Conn.Target.Config
		return t != replaces && text != "" && t.env.Conn.Target.Text() == text &&
			theirs.Database == mine.Database && theirs.ReadOnly == mine.ReadOnly
	}
	if at := slices.IndexFunc(a.tabs, same); at >= 0 {
		if a.tabs[at].env.Conn.Target.Equal(o.target) {
			a.jobs.Go(o.Close)
			a.show(a.tabs[at])
			return nil
		}
		replaces = cmp.Or(replaces, a.tabs[at]) // the saved connection has been edited
	}
	t := newTab(a, o.conn)
	t.start()
	if replaces != nil && replaces.unfinished() != "" {
		t.message, replaces = "The tab before stays open. "+replaces.unfinished(), nil
	}
	if at := slices.Index(a.tabs, replaces); at >= 0 {
		a.tabs = slices.Insert(a.tabs, at, t)
		t.inherit(replaces)
		a.show(t)
		a.removeTab(replaces)
	} else {
		a.tabs = append(a.tabs, t)
		a.show(t)
	}
	a.addRecent(o.target, replaces)
	a.recovery.restoreInto(t)
	return t
}

func (a *App) addRecent(target workbench.Target, replaces *tab) {
	text := target.Text()
	if text == "" || target.Sample || !utf8.ValidString(text) { // the settings hold only text
		return
	}
	a.jobs.Go(func() {
		a.bench.Remember(func(s *settings.Settings) {
			if replaces != nil {
				s.RemoveRecent(replaces.env.Conn.Target.Text())
			}
			s.AddRecent(text)
		})
	})
}

func (a *App) openFailed(from *kit.Dialog, target workbench.Target, replaces *tab, err error) {
	if a.page.Content() == nil {
		a.show(nil)
	}
	switch code := providers.CodeOf(err); {
	case code == providers.CodeStopped:
	case code == providers.CodeCorrupt:
		a.offerSalvage(target.Config.Path, err)
	case from != nil:
		from.Fail(workbench.Message(err))
	case code == providers.CodeAuth:
		dialogs.SignIn(connector{a, replaces}, a.env, target, err)
	default:
		a.env.Tell("Cannot open "+texts.Escape(cmp.Or(target.Name, "it")), workbench.Message(err))
	}
}
