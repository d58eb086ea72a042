package jobs

import (
	"context"
	"errors"
	"testing"

	"keyplan/ui/guard"
)

// newGroup returns a group, and a way to run what it posts until no job is left.
func newGroup() (*Group, func()) {
	posted := make(chan func(), 100)
	g := &Group{Runner: &Runner{Schedule: func(work func()) { posted <- work }, OnChange: func() {}}}
	return g, func() {
		for len(g.running) > 0 {
			(<-posted)()
		}
	}
}

type answer chan struct{}

func (a answer) Close() { close(a) }

func TestALateAnswerIsDroppedAndClosed(t *testing.T) {
	g, finish := newGroup()
	slot, late, latest := new(Slot), make(answer), false
	Start(g, slot, "", func(job *Job) (answer, error) { <-job.Done(); return late, nil },
		func(answer, error) { t.Error("the replaced job was heard") })
	Do(g, slot, "", func(*Job) error { return nil }, func(error) { latest = true })
	finish()
	<-late
	if !latest || slot.Busy() || !g.Idle() {
		t.Error("the latest job did not end")
	}
}

func TestStopWithdrawsAQuestionAndIsReported(t *testing.T) {
	g, finish := newGroup()
	var failure error
	withdrawn := false
	Do(g, new(Slot), "Asking", func(job *Job) error {
		_, err := Ask(job, func(func(bool)) func() { g.Stop(); return func() { withdrawn = true } })
		return err
	}, func(err error) { failure = err })
	finish()
	if !withdrawn || !errors.Is(failure, context.Canceled) {
		t.Errorf("withdrawn: %v, error: %v", withdrawn, failure)
	}
}

func TestAPanicFailsItsJobAlone(t *testing.T) {
	g, finish := newGroup()
	var failure error
	reported := 0
	guard.OnPanic(func(guard.Panic) { reported++ })
	Do(g, new(Slot), "", func(*Job) error { panic("work") }, func(err error) { failure = err; panic("done") })
	finish()
	if reported != 2 || !errors.Is(failure, ErrPanicked) || !g.Idle() {
		t.Errorf("%d reports, error: %v", reported, failure)
	}
}
