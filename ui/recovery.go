package ui

import (
	"slices"
	"sync"
	"time"

	"keyplan/explorer"
	"keyplan/internal/desktop"
	"keyplan/providers"
	"keyplan/ui/guard"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// maxDrafts bounds how many closed connections keep their text.
const maxDrafts = 20

// recovery keeps text that has not run, through a crash or a restart, and reports a crash.
type recovery struct {
	app *App
	// instance is nil where there is no place to save to.
	instance *desktop.Instance
	// waiting is the text of connections that are not open, oldest first.
	waiting []draft
	slot    jobs.Slot
	// reports holds the site of each panic that was reported.
	reports map[string]bool

	// mu orders saving, which ends with finished.
	mu       sync.Mutex
	finished bool
}

// draft is a connection's text. Its dialect is nil once the passwords in it are hidden.
type draft struct {
	desktop.Draft
	dialect providers.Dialect
}

func (r *recovery) start(instance *desktop.Instance) {
	r.instance = instance
	for _, saved := range instance.Drafts() {
		r.waiting = append(r.waiting, draft{Draft: saved})
	}
	if report := instance.WatchForCrash(); report != "" {
		r.app.notice.Set("Keyplan crashed last time. Open a connection again to get back what you had typed there. " +
			"The report is in " + report + ".")
	}
}

// draftOf returns nothing if the tab has no text to keep, or may not keep any.
func draftOf(t *tab) []draft {
	conn := t.env.Conn
	typed, edited := t.console.Pending(), t.plan.Pending()
	if typed+edited == "" || !conn.KeepsHistory() {
		return nil
	}
	text := explorer.JoinBlocks(conn.Dialect(), typed, edited)
	return []draft{{desktop.Draft{Connection: conn.Target.Name, Text: text}, conn.Dialect()}}
}

// keepClosed keeps the text of a tab that is closing.
func (r *recovery) keepClosed(t *tab) {
	r.waiting = append(r.waiting, draftOf(t)...)
	r.waiting = r.waiting[max(0, len(r.waiting)-maxDrafts):]
}

func (r *recovery) restoreInto(t *tab) {
	name := t.env.Conn.Target.Name
	if at := slices.IndexFunc(r.waiting, func(d draft) bool { return d.Connection == name }); at >= 0 {
		text := r.waiting[at].Text
		r.waiting = slices.Delete(r.waiting, at, at+1)
		t.console.Add(text)
	}
}

func (r *recovery) drafts() []draft {
	drafts := slices.Clone(r.waiting)
	for _, t := range r.app.tabs {
		drafts = append(drafts, draftOf(t)...)
	}
	return drafts
}

// changed saves the text once typing pauses.
func (r *recovery) changed() {
	drafts := r.drafts()
	jobs.Watch(r.app.jobs, &r.slot, func(job *jobs.Job) error {
		if job.Settle(300*time.Millisecond) == nil {
			r.keep(drafts, false)
		}
		return nil
	}, func(error) {})
}

// finish saves the text for the last time.
func (r *recovery) finish() { r.keep(r.drafts(), true) }

func (r *recovery) keep(drafts []draft, last bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished || r.instance == nil {
		return
	}
	r.finished = last
	saved := make([]desktop.Draft, len(drafts))
	for i, draft := range drafts {
		saved[i] = draft.Draft
		if draft.dialect != nil {
			saved[i].Text = explorer.WithoutSecrets(draft.dialect, draft.Text)
		}
	}
	_ = r.instance.KeepDrafts(saved) // a courtesy, whose failure stops nothing
}

// reportPanic tells of a panic that the window survived. One in a painting comes back
// with every repaint, so the same site gets one dialog, and then the status bar.
func (r *recovery) reportPanic(p guard.Panic) {
	const again = "Keyplan hit the same internal error again."
	if r.reports[p.Site] {
		if *r.app.message() != again { // saying it may be what panics
			r.app.say(again)
		}
		return
	}
	r.reports[p.Site] = true
	message := "Keyplan hit an internal error. Your text is still here."
	if path, err := desktop.SaveReport(r.app.bench.StateDir, p.Report); err == nil {
		message += " The report is in " + path + "."
	}
	r.app.env.ShowText("Something went wrong", kit.Paragraph(message), p.Report)
}
