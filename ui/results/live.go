package results

import (
	"time"

	"fyne.io/fyne/v2/theme"

	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// livePause is the least time between two readings of a live view.
const livePause = time.Second

// live reads a view again and again while that is in sight.
type live struct {
	view    *View
	button  *kit.Button
	on      bool
	waiting jobs.Slot
	// changedAt is when a reading last differed from the one before, or zero.
	changedAt time.Time
}

func newLive(v *View) *live {
	l := &live{view: v}
	l.button = kit.NewTool("Live", theme.RadioButtonIcon(), v.ToggleLive)
	return l
}

// ToggleLive starts or ends reading the document again by itself.
func (v *View) ToggleLive() {
	v.live.set(!v.live.on)
	if v.live.on {
		v.keep()
		v.reread()
	} else {
		v.grid.Changes = nil
		v.grid.Rows.Refresh()
		v.header.show()
	}
}

func (l *live) set(on bool) {
	l.waiting.Drop()
	l.changedAt = time.Time{}
	if on == l.on {
		return
	}
	l.on = on
	if on {
		l.button.SetIcon(theme.NewSuccessThemedResource(theme.RadioButtonFillIcon()))
	} else {
		l.button.SetIcon(theme.RadioButtonIcon())
	}
}

// next arranges the next reading. One that took long is followed by a longer pause, so that
// the database spends at most a fifth of its time on it.
func (l *live) next(took time.Duration) {
	if !l.on || !l.view.inView {
		return
	}
	wait := func(job *jobs.Job) error { return job.Settle(max(livePause, 4*took)) }
	jobs.Watch(l.view.env.Jobs, &l.waiting, wait, func(err error) {
		if err == nil {
			l.view.reread()
		}
	})
}
