package ui

import (
	"slices"
	"strings"
	"sync"
	"time"

	"keyplan/internal/desktop"
	"keyplan/providers"
	"keyplan/ui/jobs"
)

// recovery keeps the editors' text safe from a crash, and reports one.
type recovery struct {
	app *App
	// instance is nil where there is no place to save to.
	instance *desktop.Instance
	// waiting is text from before a crash whose connection is not open yet.
	waiting []desktop.Draft
	slot    jobs.Slot

	// mu orders saving, which ends with finished.
	mu       sync.Mutex
	finished bool
}

func (r *recovery) start(instance *desktop.Instance) {
	crash := instance.WatchForCrash()
	r.instance, r.waiting = instance, crash.Drafts
	var sentences []string
	if crash.Report != "" {
		sentences = append(sentences, "Keyplan crashed last time. The report is in "+crash.Report+".")
	}
	for _, draft := range crash.Drafts {
		sentences = append(sentences, "The text that you had typed for "+providers.Name(draft.Connection)+" comes back in its console when you open it.")
	}
	r.app.notice.Set(strings.Join(sentences, " "))
}

func (r *recovery) restoreInto(t *tab) {
	if at := slices.IndexFunc(r.waiting, func(d desktop.Draft) bool { return d.Connection == t.conn.Target.Name }); at >= 0 {
		text := r.waiting[at].Text
		r.waiting = slices.Delete(r.waiting, at, at+1)
		t.toConsole(text)
	}
}

// changed saves the editors' text once typing pauses.
func (r *recovery) changed() {
	if r.instance == nil {
		return
	}
	drafts, recovered := slices.Clone(r.waiting), len(r.waiting)
	var dialects []providers.Dialect
	for _, t := range r.app.tabs {
		if text := t.typedText(); text != "" && t.conn.KeepsHistory() {
			drafts, dialects = append(drafts, desktop.Draft{Connection: t.conn.Target.Name, Text: text}), append(dialects, t.conn.Provider.Dialect())
		}
	}
	jobs.Watch(r.app.jobs, &r.slot, func(job *jobs.Job) error {
		if err := job.Settle(300 * time.Millisecond); err != nil {
			return err
		}
		for i, dialect := range dialects {
			draft := &drafts[recovered+i]
			for _, statement := range dialect.Parse(draft.Text) {
				draft.Text = strings.Replace(draft.Text, statement.Text, statement.Redacted, 1)
			}
		}
		return r.keep(drafts, false)
	}, func(error) {}) // this is a courtesy, and its failure stops nothing
}

func (r *recovery) keep(drafts []desktop.Draft, last bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished {
		return nil
	}
	r.finished = last
	return r.instance.KeepDrafts(drafts)
}

// finish marks a good ending.
func (r *recovery) finish() {
	if r.instance != nil {
		_ = r.keep(nil, true) // at worst, the text is offered again
	}
}

// reportPanic tells of a panic that the window survived.
func (r *recovery) reportPanic(report string) {
	message := "Keyplan hit an internal error. Your text is still here."
	if path, err := desktop.SaveReport(r.app.bench.StateDir, report); err == nil {
		message += " The report is in " + path + "."
	}
	dialog, _ := r.app.textDialog("Something went wrong", prose(message), func() string { return report })
	r.app.dialogs.Show(dialog)
}
