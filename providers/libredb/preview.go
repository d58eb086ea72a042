package libredb

import (
	"context"
	"fmt"
	"time"

	"keyplan/providers"
	"keyplan/providers/libredb/store"
)

const (
	// maxViolations is how many values that break a schema a preview names.
	maxViolations = 5
	// appendGrace is how long a commit that is being written gets to stop looking torn.
	appendGrace = 50 * time.Millisecond
)

func (p *provider) Preview(ctx context.Context, statements []providers.Statement) (*providers.Impact, error) {
	snapshot, err := p.readSettled(ctx)
	if err != nil {
		return nil, err
	}
	var writes []command
	for _, statement := range statements {
		if c, ok := statement.Native.(command); ok && c.writes() {
			writes = append(writes, c)
		}
	}
	return impactOf(snapshot, writes)
}

// readSettled is Read for a preview, which must not mistake a commit in progress for a tear.
func (p *provider) readSettled(ctx context.Context) (*store.Snapshot, error) {
	snapshot, err := p.file.Read(ctx)
	if err != nil || snapshot.Tail == 0 {
		return snapshot, err
	}
	if p.lookAtLock().Lock != "" {
		time.Sleep(appendGrace)
	}
	return p.file.Read(ctx)
}

// impactOf follows writes that run one after another.
func impactOf(snapshot *store.Snapshot, writes []command) (*providers.Impact, error) {
	t := newImpactBuilder(snapshot)
	// exists is the state of the keys that earlier writes have named.
	exists := map[string]bool{}
	for _, c := range writes {
		after := store.Entry{Key: c.key, Value: c.value, Exists: c.verb == verbPut}
		if existed, repeated := exists[c.key]; repeated {
			t.impact.Loses = t.impact.Loses || existed
		} else {
			t.change(snapshot.Get(c.key), after)
		}
		t.checkSchema(after)
		exists[c.key] = after.Exists
	}
	return t.finish()
}

// impactBuilder builds the impact of many changes in bounded memory.
type impactBuilder struct {
	impact providers.Impact
	// befores are the slots of impact.Changes.
	befores    []store.Slot
	schemas    *schemas
	violations int64
	// writes is true once there is anything to write.
	writes bool
}

func newImpactBuilder(snapshot *store.Snapshot) *impactBuilder {
	return &impactBuilder{schemas: schemasOf(snapshot)}
}

func (t *impactBuilder) change(before store.Slot, after store.Entry) {
	t.writes, t.impact.Bytes = true, t.impact.Bytes+before.Size()
	if !before.Exists {
		return
	}
	t.impact.Loses = true
	t.impact.Affected++
	if t.impact.Affected > providers.MaxChanges {
		return
	}
	change := providers.Change{KeyInfo: describe(before)}
	if after.Exists {
		change.After = new(providers.Text(after.Value).Cut(providers.MaxPreviewBytes))
	}
	t.impact.Changes, t.befores = append(t.impact.Changes, change), append(t.befores, before)
}

func (t *impactBuilder) checkSchema(after store.Entry) {
	if !after.Exists {
		return
	}
	if message := t.schemas.violation(after); message != "" {
		t.violations++
		if t.violations <= maxViolations {
			t.warn(message)
		}
	}
}

func (t *impactBuilder) warn(sentence string) {
	t.impact.Warnings = append(t.impact.Warnings, sentence)
}

func (t *impactBuilder) finish() (*providers.Impact, error) {
	snapshot := t.schemas.snapshot
	if t.violations > maxViolations {
		t.warn(fmt.Sprintf("In all, %s do not fit their namespaces.", count(t.violations, "value")))
	}
	if snapshot.Tail > 0 && t.writes {
		t.warn(tornTail(snapshot) + " This write cuts it off, after saving it beside the file.")
	}
	values := snapshot.Values()
	defer values.Close()
	for i, slot := range t.befores {
		before, err := cellOf(values, slot, 0, providers.MaxPreviewBytes)
		if err != nil {
			return nil, err
		}
		t.impact.Changes[i].Before = &before
	}
	return &t.impact, nil
}
