package history

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"keyplan/internal/texts"
	"keyplan/providers/providertest"
)

func logWith(t *testing.T, content string) Log {
	log := Log{Path: filepath.Join(t.TempDir(), "history.jsonl")}
	providertest.Must(t, os.WriteFile(log.Path, []byte(content), 0o600))
	return log
}

func contentOf(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	providertest.Must(t, err)
	return string(data)
}

func eventsOf(t *testing.T, log Log) []Event {
	events, err := log.Events()
	providertest.Must(t, err)
	return events
}

// Writing the events again gives the same bytes, so no field of the stored format is lost.
func TestVersion1OpensWhole(t *testing.T) {
	stored := contentOf(t, "testdata/v1.jsonl")
	for _, content := range []string{stored, "\ufeff" + strings.ReplaceAll(stored, "\n", "\r\n\r\n")} {
		again := logWith(t, "")
		providertest.Must(t, again.Append(eventsOf(t, logWith(t, content))...))
		if written := contentOf(t, again.Path); written != stored {
			t.Errorf("written again as\n%s", written)
		}
	}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	stored := contentOf(t, "testdata/v1.jsonl")
	log := logWith(t, stored[:len(stored)-20])
	providertest.Must(t, errors.Join(log.Check(), log.Append(Event{Kind: Ran, Statement: "GET next"})))
	if events := eventsOf(t, log); len(events) != 3 || !events[2].Matches("get NEXT") || events[1].Matches("next") {
		t.Errorf("events = %+v", events)
	}
}

func TestZerosThatACrashLeftCostNoEvent(t *testing.T) {
	if events := eventsOf(t, logWith(t, contentOf(t, "testdata/v1.jsonl")+strings.Repeat("\x00", MaxBytes+1))); len(events) != 3 {
		t.Errorf("events = %+v", events)
	}
}

func TestTwoWritersStayWholeAndBounded(t *testing.T) {
	log := logWith(t, "")
	const each = 400
	var group sync.WaitGroup
	for writer := range 2 {
		group.Go(func() {
			for i := range each {
				event := Event{Kind: Ran, Connection: fmt.Sprint(writer), Outcome: fmt.Sprint(i), Statement: texts.Bytes(strings.Repeat("x", 2*MaxStatementBytes))}
				if err := log.Append(event); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	next := map[string]string{}
	for _, event := range eventsOf(t, log) {
		if want, ok := next[event.Connection]; (ok && event.Outcome != want) || event.Runnable() {
			t.Fatalf("writer %s: event %s where %s was due; runnable %v", event.Connection, event.Outcome, want, event.Runnable())
		}
		var i int
		_, _ = fmt.Sscan(event.Outcome, &i)
		next[event.Connection] = fmt.Sprint(i + 1)
	}
	if size := len(contentOf(t, log.Path)); size > MaxBytes || size < MaxBytes/3 {
		t.Errorf("the log takes %d bytes", size)
	}
	if providertest.Must(t, log.Clear()); len(eventsOf(t, log)) > 0 {
		t.Error("Clear left events")
	}
}

func TestUnusableLogsAreNeverOverwritten(t *testing.T) {
	damaged := logWith(t, "\x00garbage")
	if notice := damaged.Check(); notice == nil || contentOf(t, damaged.Path+".damaged-1") != "\x00garbage" || damaged.Append(Event{Kind: Ran}) != nil {
		t.Errorf("notice = %v", notice)
	}
	const content = `{"keyplan_history":2}` + "\n"
	newer := logWith(t, content)
	if newer.Check() == nil || newer.Append(Event{Kind: Ran}) == nil || newer.Clear() == nil || contentOf(t, newer.Path) != content {
		t.Error("a newer log was not left alone")
	}
}
