package ui

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"fyne.io/fyne/v2/container"

	"keyplan/assets"
	"keyplan/explorer"
	"keyplan/internal/desktop"
	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// maxCellBytes is the most of one cell that the window holds.
const maxCellBytes = providers.MaxValueBytes

// opening is a request for a tab.
type opening struct {
	// target runs in the background, as it may wait for the keyring.
	target func() (workbench.Target, error)
	// from is the dialog that asked. It shows any failure, and closes on success.
	from *kit.Dialog
	// replaces is a tab whose place and console text the new one takes.
	replaces *tab
	// then, if set, runs when the attempt is over.
	then func()
}

// Open opens each target in a tab, in order.
func (a *App) Open(targets ...string) { a.openAll(desktop.Request{Targets: targets}, nil) }

// openAll calls then, which may be nil, when every attempt is over.
func (a *App) openAll(request desktop.Request, then func()) {
	if len(request.Targets) == 0 {
		if then != nil {
			then()
		}
		return
	}
	text, rest := request.Targets[0], desktop.Request{Targets: request.Targets[1:], ReadOnly: request.ReadOnly}
	a.open(opening{then: func() { a.openAll(rest, then) }, target: func() (workbench.Target, error) {
		target, err := a.bench.Resolve(text)
		target.Config.ReadOnly = target.Config.ReadOnly || request.ReadOnly
		return target, err
	}})
}

func known(target workbench.Target) func() (workbench.Target, error) {
	return func() (workbench.Target, error) { return target, nil }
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

func (a *App) open(request opening) {
	// The connection tells of new readings before its tab exists.
	var owner atomic.Pointer[tab]
	options := workbench.OpenOptions{Undo: true, MaxCellBytes: maxCellBytes, OnInventory: func() {
		if t := owner.Load(); t != nil {
			a.jobs.Post(t.inventoryChanged)
		}
	}}
	slot := new(jobs.Slot)
	if request.from != nil {
		request.from.OnDismiss = slot.Stop
	}
	a.opening++
	jobs.Start(a.jobs, slot, "Opening", func(job *jobs.Job) (o opened, err error) {
		if o.target, err = request.target(); err == nil {
			o.conn, err = a.bench.Open(job, o.target, options)
		}
		// An open file is read in no time, and its tab is then painted once, not three times.
		if err == nil && o.conn.Engine.Capabilities.ScanIsLocal {
			_, _ = o.conn.Read(job) // the tab reads again, and reports any failure
		}
		return o, err
	}, func(o opened, err error) {
		a.opening--
		if err != nil {
			if len(a.page.Objects) == 0 {
				a.show(nil)
			}
			a.openFailed(request, o.target, err)
		} else {
			if request.from != nil {
				request.from.Close()
			}
			owner.Store(a.adopt(o, request.replaces))
		}
		if request.then != nil {
			request.then()
		}
	})
}

// adopt gives a new connection its tab and starts reading it. It returns nil if
// the same database has a tab already.
func (a *App) adopt(o opened, replaces *tab) *tab {
	text := o.target.Text()
	same := func(t *tab) bool {
		mine, theirs := o.target.Config, t.conn.Target.Config
		return t != replaces && text != "" && t.conn.Target.Text() == text && theirs.Database == mine.Database && theirs.ReadOnly == mine.ReadOnly
	}
	if at := slices.IndexFunc(a.tabs, same); at >= 0 {
		if a.tabs[at].conn.Target.Equal(o.target) {
			a.later(o.Close)
			a.show(a.tabs[at])
			return nil
		}
		replaces = cmp.Or(replaces, a.tabs[at]) // the saved connection has been edited
	}
	t := newTab(a, o.conn)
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
	if text != "" && !o.target.Sample && utf8.ValidString(text) { // the settings hold only text
		a.later(func() {
			a.bench.Remember(func(s *settings.Settings) {
				if replaces != nil {
					s.RemoveRecent(replaces.conn.Target.Text())
				}
				s.AddRecent(text)
			})
		})
	}
	a.recovery.restoreInto(t)
	a.jobs.Post(t.start)
	return t
}

func (a *App) openFailed(request opening, target workbench.Target, err error) {
	switch code := providers.CodeOf(err); {
	case code == providers.CodeStopped:
	case code == providers.CodeCorrupt:
		a.offerSalvage(target.Config.Path, err)
	case code == providers.CodeAuth && request.from == nil:
		a.askPassword(request, target, err)
	case request.from != nil:
		request.from.Fail(workbench.Message(err))
	default:
		a.tell("Cannot open "+texts.Escape(cmp.Or(target.Name, "it")), workbench.Message(err))
	}
}

// askPassword asks for what the keyring does not hold. The answer is not saved.
func (a *App) askPassword(request opening, target workbench.Target, cause error) {
	secrets := &target.Config.Secrets
	var fields []kit.Field
	var collect []func()
	add := func(label string, secret *string) *kit.Entry {
		entry := kit.NewPassword("").With(*secret)
		fields, collect = append(fields, field(label, entry)), append(collect, func() { *secret = entry.Text })
		return entry
	}
	user := kit.NewEntry("optional").With(target.Config.User)
	fields, collect = append(fields, field("Username", user)), append(collect, func() { target.Config.User = trimmed(user) })
	password := add("Password", &secrets.Password)
	if target.Config.SSH != nil {
		fields[1].Label = "Database password"
		if tunnel := add("SSH password or passphrase", &secrets.SSH); strings.Contains(cause.Error(), "SSH") {
			password = tunnel
		}
	}
	if target.Config.Sentinel != nil {
		add("Sentinel password", &secrets.Sentinel)
	}
	if target.Config.AgentUser != "" {
		add("Agent password", &secrets.AgentPassword)
	}
	dialog := &kit.Dialog{Title: "Sign in to " + texts.Escape(target.Name), Width: 38, Focus: password}
	connect := func() {
		for _, read := range collect {
			read()
		}
		a.open(opening{target: known(target), from: dialog, replaces: request.replaces})
	}
	dialog.Body = container.NewVBox(note(workbench.Message(cause)), kit.Form(connect, fields...))
	dialog.Buttons = []*kit.Button{kit.NewPrimary("Connect", nil, connect)}
	a.dialogs.Show(dialog)
}

func (a *App) offerSalvage(path string, cause error) {
	dialog := &kit.Dialog{Title: "This file is damaged", Width: 40, Body: prose(workbench.Message(cause))}
	dialog.Buttons = []*kit.Button{kit.NewPrimary("Save the readable part…", nil, func() {
		dialog.Close()
		a.askSavePath(saving{title: "Save the readable part", suggested: besideFile(path, "-salvaged"), group: a.jobs, opens: true,
			work: func(job *jobs.Job, to string) (string, error) {
				keys, err := a.bench.Salvage(job, path, to)
				return "Saved " + explorer.Keys(int64(keys)) + ".", err
			}})
	})}
	a.dialogs.Show(dialog)
}

// besideFile returns a path next to a file, with a suffix before its extension.
func besideFile(path, suffix string) string {
	extension := filepath.Ext(path)
	return strings.TrimSuffix(path, extension) + suffix + extension
}

func (a *App) askOpenFile() {
	a.askOpenPath("Open a database file", "Open", nil, func(dialog *kit.Dialog, path string) {
		a.open(opening{target: func() (workbench.Target, error) { return a.bench.Resolve(path) }, from: dialog})
	})
}

func (a *App) askNewDatabase() {
	a.askSavePath(saving{title: "New database", suggested: "new" + filepath.Ext(assets.SampleName), group: a.jobs, opens: true,
		work: func(_ *jobs.Job, path string) (string, error) {
			return "Made an empty database.", a.bench.NewDatabase(path)
		}})
}
