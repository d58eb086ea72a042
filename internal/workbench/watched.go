package workbench

import (
	"sync"

	"keyplan/providers"
)

// watchedJournal notes which keys are written.
type watchedJournal struct {
	providers.Journal
	mu      sync.Mutex
	written map[string]bool
}

func (j *watchedJournal) Begin(database string, writes []*providers.Write) providers.Attempt {
	names := make([]string, len(writes))
	for i, write := range writes {
		names[i] = write.Name
	}
	return &watchedAttempt{Attempt: j.Journal.Begin(database, writes), journal: j, names: names}
}

type watchedAttempt struct {
	providers.Attempt
	journal *watchedJournal
	names   []string
	goAhead []bool
}

func (a *watchedAttempt) Prepare() (_ []bool, err error) {
	a.goAhead, err = a.Attempt.Prepare()
	return a.goAhead, err
}

func (a *watchedAttempt) Commit() error {
	a.journal.mu.Lock()
	for i, went := range a.goAhead {
		a.journal.written[a.names[i]] = went
	}
	a.journal.mu.Unlock()
	return a.Attempt.Commit()
}
