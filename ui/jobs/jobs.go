// Package jobs owns the window's background work: starting it, stopping it,
// dropping answers that come too late, and handing the rest to the UI goroutine.
// Unless a comment says otherwise, everything here is called on that goroutine.
package jobs

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"keyplan/ui/guard"
)

// Patience is how long a job runs before its progress is shown.
const Patience = 200 * time.Millisecond

// Runner runs the jobs of one window.
type Runner struct {
	// Schedule runs a function on the UI goroutine. It is called from any goroutine.
	Schedule func(func())
	// OnChange follows all work that is posted, and so each answer and each tick of progress.
	OnChange func()

	pending int
}

// Idle reports whether no job is running, other than watchers and jobs that wait for the user.
func (r *Runner) Idle() bool { return r.pending == 0 }

// Post runs work on the UI goroutine. It may be called from any goroutine.
func (r *Runner) Post(work func()) {
	r.Schedule(func() {
		guard.Run(work)
		guard.Run(r.OnChange)
	})
}

// ErrPanicked is the error of a job whose work panicked.
var ErrPanicked = errors.New("an internal error stopped this. If it was a write, check whether it took effect")

// Group is the jobs that are stopped together, such as those of one tab.
type Group struct {
	*Runner
	running []*Job
	closed  bool
}

// Slot holds at most one job. Starting another stops the first and drops its
// answer: of two searches typed in a row, the slower must not win.
type Slot struct {
	job *Job
}

// Busy reports whether the slot's job is still running.
func (s *Slot) Busy() bool { return s.job != nil }

// Working is Busy, but false while the job waits for the user.
func (s *Slot) Working() bool { return s.job != nil && !s.job.waiting }

// Stop stops the job, which still gets to report that.
func (s *Slot) Stop() {
	if s.job != nil {
		s.job.cancel()
	}
}

// Drop stops the job and drops its answer.
func (s *Slot) Drop() {
	s.Stop()
	s.job = nil
}

// Job is one piece of background work, and its context.
type Job struct {
	context.Context
	cancel  context.CancelFunc
	group   *Group
	slot    *Slot
	label   string
	started time.Time
	// waiting is true for a watcher, and while the job waits for the user.
	waiting     bool
	done, total atomic.Int64
}

// Report tells how far the job is. It may be called from any goroutine.
func (j *Job) Report(done, total int64) {
	j.done.Store(done)
	j.total.Store(total)
}

// Post runs work on the UI goroutine, unless the job has been dropped by then. It
// may be called from any goroutine.
func (j *Job) Post(work func()) {
	j.group.Post(func() {
		if j.current() {
			work()
		}
	})
}

func (j *Job) current() bool { return j.slot.job == j && !j.group.closed }

// Settle waits for typing to pause. It is called by the job's work, which should
// return if it fails.
func (j *Job) Settle(pause time.Duration) error {
	select {
	case <-time.After(pause):
	case <-j.Done():
	}
	return j.Err()
}

func (j *Job) setWaiting(waiting bool) {
	if j.waiting == waiting {
		return
	}
	j.waiting, j.started = waiting, time.Now()
	if waiting {
		j.group.pending--
	} else {
		j.group.pending++
	}
}

// Start runs work in the background, then done on the UI goroutine. A job with a
// label shows its progress and is stopped by [Group.Stop]. An answer that is
// dropped is closed, if it has a Close method.
func Start[T any](g *Group, slot *Slot, label string, work func(*Job) (T, error), done func(T, error)) {
	slot.Drop()
	job := &Job{group: g, slot: slot, label: label, started: time.Now()}
	job.Context, job.cancel = context.WithCancel(context.Background())
	slot.job, g.running = job, append(g.running, job)
	g.pending++
	if label != "" {
		go job.tick()
	}
	go func() {
		var answer T
		err := ErrPanicked
		guard.Run(func() { answer, err = work(job) })
		g.Post(func() {
			current := job.finish()
			if current {
				done(answer, err)
			} else if closer, ok := any(answer).(interface{ Close() }); ok {
				go guard.Run(closer.Close)
			}
		})
	}()
}

// Do is [Start] for work that has no answer.
func Do(g *Group, slot *Slot, label string, work func(*Job) error, done func(error)) {
	Start(g, slot, label,
		func(job *Job) (struct{}, error) { return struct{}{}, work(job) },
		func(_ struct{}, err error) { done(err) })
}

// Go does blocking work whose outcome nobody waits for.
func (g *Group) Go(work func()) {
	Do(g, new(Slot), "", func(*Job) error { work(); return nil }, func(error) {})
}

// Watch is [Do] for work that goes on until it is stopped.
func Watch(g *Group, slot *Slot, work func(*Job) error, done func(error)) {
	Do(g, slot, "", work, done)
	slot.job.setWaiting(true)
}

// finish reports whether the job's answer is still wanted.
func (j *Job) finish() bool {
	current := j.current()
	if j.slot.job == j {
		j.slot.job = nil
	}
	j.cancel()
	j.group.running = slices.DeleteFunc(j.group.running, func(other *Job) bool { return other == j })
	j.setWaiting(true)
	return current
}

func (j *Job) tick() {
	for j.Settle(Patience) == nil {
		j.group.Post(func() {})
	}
}

// Ask is called by a job's work to put something to the user. show runs on the UI
// goroutine and returns a way to withdraw the question; it must call reply at most once.
func Ask[T any](job *Job, show func(reply func(T)) (withdraw func())) (answer T, err error) {
	replies := make(chan T, 1)
	var withdraw func()
	job.Post(func() {
		job.setWaiting(true)
		withdraw = show(func(answer T) {
			if job.Err() == nil {
				job.setWaiting(false)
			}
			replies <- answer
		})
	})
	select {
	case answer = <-replies:
		return answer, nil
	case <-job.Done():
		job.group.Post(func() {
			if withdraw != nil {
				withdraw()
			}
		})
		return answer, job.Err()
	}
}

// Progress describes the latest labelled job that has run for a while. total is 0
// or negative where it is not known.
func (g *Group) Progress() (label string, done, total int64) {
	for _, job := range slices.Backward(g.running) {
		if job.label != "" && !job.waiting && job.Err() == nil && time.Since(job.started) >= Patience {
			return job.label, job.done.Load(), job.total.Load()
		}
	}
	return "", 0, 0
}

// Stop stops the latest labelled job, and reports whether there was one.
func (g *Group) Stop() bool {
	for _, job := range slices.Backward(g.running) {
		if job.label != "" && job.Err() == nil {
			job.cancel()
			return true
		}
	}
	return false
}

// Close stops every job and drops all answers.
func (g *Group) Close() {
	g.closed = true
	for _, job := range g.running {
		job.cancel()
	}
}
