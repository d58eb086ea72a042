package ui

import (
	"cmp"
	"fmt"
	"slices"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/compare"
	"keyplan/ui/dialogs"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// CompareAll is [tab.compareWith] for every key.
func (t *tab) CompareAll() { t.compareWith(providers.Selection{}) }

// compareWith asks for another database, and opens a page on how the selected keys differ there.
func (t *tab) compareWith(selection providers.Selection) {
	ask := t.askOther(selection, func(*workbench.Source) bool { return true })
	compare.AskCompare(t.env, ask, func(other *workbench.Source, selection providers.Selection) {
		t.app.show(t)
		t.plan.Fold()
		own := t.env.Conn.Source()
		workbench.TellApart(own, other)
		v := compare.New(t, t.env, own, other, selection)
		t.pages.open(fmt.Sprintf("compare %p", v), func() *page {
			return &page{
				title: "Compared with " + other.Name, root: v.Root,
				close: v.Close, focus: v.Focus, reload: v.Compare, unfinished: v.Unfinished,
			}
		})
	})
}

// copyTo asks for another database, and copies the selected keys in that one's tab, which has the undo.
func (t *tab) copyTo(selection providers.Selection) {
	from, ask := t.env.Conn.Source(), t.askOther(selection, (*workbench.Source).Writable)
	compare.AskCopy(t.env, from, ask, func(to *workbench.Source, request workbench.CopyRequest) {
		defer to.Close()
		owner := cmp.Or(t.app.tabOf(to.Conn), t)
		t.app.show(owner)
		owner.edit.Copy(from, to, request)
	})
}

// askOther offers the other tabs that fit, then this server for another of its databases, then the saved connections.
func (t *tab) askOther(selection providers.Selection, fits func(*workbench.Source) bool) compare.Ask {
	ask := compare.Ask{Selection: selection, Reach: t.reach}
	others := slices.DeleteFunc(slices.Clone(t.app.tabs), func(other *tab) bool { return other == t })
	if t.env.Conn.Can.Databases && !t.env.Conn.Can.Snapshot {
		others = append(others, t)
	}
	for _, other := range others {
		if conn := other.env.Conn; conn.Can.Bulk && fits(conn.Source()) {
			ask.Places = append(ask.Places, compare.Place{Label: conn.Source().Name, Conn: conn})
		}
	}
	for _, saved := range t.app.bench.Settings.Get().Connections {
		engine := t.app.bench.Engine(saved.Config.Engine)
		isOpen := slices.ContainsFunc(t.app.tabs, func(other *tab) bool { return other.env.Conn.Target.Text() == saved.Name })
		if engine != nil && engine.Capabilities.TablesAreDerivedGroupings && !isOpen {
			ask.Places = append(ask.Places, compare.Place{Label: texts.Escape(saved.Name), Text: saved.Name})
		}
	}
	return ask
}

// resolved is a database to open, or else an export.
type resolved struct {
	target workbench.Target
	export *workbench.Source
}

// reach is as in [compare.Ask]. A database that is not open gets a tab.
func (t *tab) reach(place compare.Place, dialog *kit.Dialog, then func(*workbench.Source)) {
	a, slot := t.app, new(jobs.Slot)
	dialog.OnDismiss = slot.Stop
	jobs.Start(t.env.Jobs, slot, "Opening", func(*jobs.Job) (r resolved, err error) {
		if place.Conn != nil {
			r.target = place.Conn.Target
		} else {
			r.target, err = a.bench.Resolve(place.Text)
		}
		if providers.CodeOf(err) == providers.CodeNotADatabase {
			r.export, err = a.bench.OpenExport(place.Text)
		}
		r.target.Config.Database = cmp.Or(place.Database, r.target.Config.Database)
		return r, err
	}, func(r resolved, err error) {
		switch {
		case err != nil:
			t.env.Fail(dialog, err)
		case r.export != nil:
			dialog.Close()
			then(r.export)
		case place.Conn != nil && place.Conn.LeadsTo(r.target):
			t.reached(place.Conn, dialog, then)
		default:
			a.open(dialogs.Opening{Target: dialogs.Known(r.target), From: dialog, Then: func() {
				if front := a.current; front != nil && front.env.Conn.LeadsTo(r.target) {
					t.reached(front.env.Conn, dialog, then)
				}
			}}, nil)
		}
	})
}

func (t *tab) reached(conn *workbench.Connection, dialog *kit.Dialog, then func(*workbench.Source)) {
	switch {
	case conn == t.env.Conn:
		t.env.Fail(dialog, providers.Errorf(providers.CodeInvalid, "That is this very database. Choose another connection, or give another database's number."))
	case !conn.Can.Bulk:
		t.env.Fail(dialog, conn.Lacks("Comparing or copying keys"))
	default:
		dialog.Close()
		then(conn.Source())
	}
}

// tabOf returns nil for a connection that has been closed.
func (a *App) tabOf(conn *workbench.Connection) *tab {
	if at := slices.IndexFunc(a.tabs, func(t *tab) bool { return t.env.Conn == conn }); at >= 0 {
		return a.tabs[at]
	}
	return nil
}

func (t *tab) Reaches(source *workbench.Source) bool {
	closed := source.Conn != nil && t.app.tabOf(source.Conn) == nil
	if closed {
		t.env.Say(source.Name + " has been closed. Open it, and compare anew.")
	}
	return !closed
}

func (t *tab) Changed(conn *workbench.Connection, summary string) {
	if owner := t.app.tabOf(conn); owner != nil {
		owner.Reload()
		owner.Wrote(summary)
	}
}
