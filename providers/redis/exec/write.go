package exec

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

// maxAttempts bounds how often a write is tried. It is tried again only after the
// server has said that it did not run.
const maxAttempts = 4

var errNoTransaction = providers.Errorf(providers.CodePermission,
	"This needs a transaction, and the server refused it. It takes a user who may run MULTI and EXEC, and no proxy that withholds them.")

var errUnchecked = providers.Errorf(providers.CodeChanged,
	"%s Confirm the write to run it without them.", uncheckedWithoutTransaction)

// pendingWrite is one write on its way.
type pendingWrite struct {
	*session
	request
	// edit is nil unless the statement came from the value viewer.
	edit *edit
	// unasked means that it may run only if it loses nothing.
	unasked bool
	// pipelined means that the server refused the transaction, and gets the same commands without one.
	pipelined bool
}

// inspection is what was found just before a write.
type inspection struct {
	node    string
	targets []*target
	can     *abilities
	// watch is the first refusal of WATCH, and watched whether any succeeded.
	watch   link.Reply
	watched bool
	// stale says how the key differs from what an edit saw.
	stale error
	// commands are the write itself.
	commands []link.Command
}

func (s *session) write(ctx context.Context, r request) (*providers.Result, error) {
	w := &pendingWrite{session: s, request: r}
	w.edit, _ = r.statement.Native.(*edit)
	w.unasked = r.statement.Risk == providers.IfPresent && !r.options.Confirmed
	if w.unasked && len(w.call.Keys) > maxWatched {
		return nil, providers.Errorf(providers.CodeChanged, "%s", tooManyToWatch)
	}
	for range maxAttempts {
		if !w.unasked && w.edit == nil && w.options.UndoBytes == 0 {
			return s.runPlain(ctx, r)
		}
		result, err := w.attempt(ctx)
		if result != nil || err != nil {
			return result, err
		}
	}
	code := providers.CodeChanged
	if w.edit != nil {
		code = providers.CodeStale
	}
	return nil, providers.Errorf(code, "Other clients keep changing %s, so it could not be checked and nothing was written.",
		texts.ShortName(w.call.Keys[0].Name))
}

const tooManyToWatch = "This names too many keys to make sure that none of them appears before it runs."

// attempt returns neither a result nor an error if nothing ran and another try may succeed.
func (w *pendingWrite) attempt(ctx context.Context) (*providers.Result, error) {
	found, err := w.inspect(ctx)
	if err != nil {
		return nil, err
	}
	moved := slices.ContainsFunc(found.targets, func(t *target) bool { return t.refused.Is("MOVED") })
	err = w.precondition(found)
	if found.watched && (moved || err != nil || !found.can.transacts) {
		w.unwatch(ctx, found.node)
	}
	switch {
	case moved:
		return nil, w.link.Refresh(ctx)
	case err != nil:
		return nil, err
	}

	undoable := w.options.UndoBytes > 0 && w.noUndo(w.call, found.targets, *found.can, w.options.UndoBytes) == ""
	if !found.can.transacts || (!undoable && !found.watched && len(found.commands) == 1) {
		return w.runPlain(ctx, w.request)
	}
	return w.commit(ctx, found, undoable)
}

func (w *pendingWrite) inspect(ctx context.Context) (*inspection, error) {
	b := newBatch(w.db)
	found := &inspection{node: w.nodeOf(w.call), targets: targetsOf(w.call, w.db), can: w.probe(b)}
	found.commands = []link.Command{link.Cmd(w.call.Args...)}
	for _, t := range found.targets {
		if w.unasked || (w.edit != nil && !w.edit.guardsItself() && !w.pipelined) {
			b.in(t.db).add(link.Keyed("WATCH", t.Name), func(reply link.Reply) {
				if reply.Kind != link.Error {
					found.watched = true
				} else if found.watch.Kind != link.Error {
					found.watch = reply
				}
			})
		}
		t.inspect(b)
		if w.options.UndoBytes > 0 {
			t.measure(b)
		}
	}
	if w.edit != nil {
		w.edit.check(b, found)
	}
	return found, w.exchange(ctx, found.node, b)
}

// precondition returns why the write must not run now, or nil.
func (w *pendingWrite) precondition(found *inspection) error {
	switch {
	case found.stale != nil:
		return found.stale
	case len(found.commands) > 1 && !found.can.transacts:
		return errNoTransaction
	case !w.unasked:
		return nil
	}
	for _, t := range found.targets {
		if t.loses() && t.unsure() {
			return providers.Errorf(providers.CodeChanged, "The server does not tell what %s holds, so nothing was written. Confirm the write to run it anyway.", texts.ShortName(t.Name))
		} else if t.loses() {
			return providers.Errorf(providers.CodeChanged, "%s holds data that this would lose, so nothing was written. Confirm the write to run it.", texts.ShortName(t.Name))
		}
	}
	if found.watch.Kind == link.Error || !found.can.transacts {
		return errUnchecked
	}
	return nil
}

// commit runs the write in a transaction, between the images of its keys if it is undoable.
func (w *pendingWrite) commit(ctx context.Context, found *inspection, undoable bool) (*providers.Result, error) {
	b, exec := newBatch(w.db), capped([]string{"EXEC"}, w.options)
	var written []*target
	if undoable {
		written, exec = distinctWritten(found.targets), link.Cmd("EXEC")
	}
	before := w.captureAll(b, written, func(t *target) []inventory.ValueType { return []inventory.ValueType{t.actual} })
	var answer link.Reply
	for _, cmd := range found.commands {
		b.in(w.db).add(cmd, func(reply link.Reply) {
			if answer.Kind != link.Error {
				answer = reply
			}
		})
	}
	outcomes := w.outcomes(found.targets)
	after := w.captureAll(b, written, func(*target) []inventory.ValueType { return outcomes })

	outcome, err := w.submit(ctx, found.node, b, exec)
	_, _, redirected := answer.Redirect(found.node)
	switch {
	case err != nil || outcome == raced:
		return nil, err
	case (outcome == outOfMemory || outcome == acrossSlots) && len(found.commands) == 1:
		return nil, w.leaveTransaction(outcome, answer)
	case outcome == rejected && undoable && (answer.Kind != link.Error || redirected):
		w.options.UndoBytes = 0 // The user may write the key but not read it.
		return nil, nil
	case outcome != committed:
		return nil, cmp.Or(refusal(w.call, answer), errNoTransaction)
	case w.call.Waits && answer.Kind == link.Null:
		// Nothing waits inside a transaction, and nothing was taken.
		return w.runPlain(ctx, w.request)
	}
	result, err := shape(w.call, answer, w.options)
	if err == nil {
		result.Undo = w.undoOf(before, after)
	}
	return result, err
}

func (w *pendingWrite) submit(ctx context.Context, node string, b *batch, exec link.Command) (txOutcome, error) {
	if w.pipelined {
		return committed, link.WriteError(w.exchange(ctx, node, b))
	}
	return w.transact(ctx, node, b, exec)
}

// leaveTransaction makes the next attempt do without one, unless the write rests on WATCH.
func (w *pendingWrite) leaveTransaction(outcome txOutcome, answer link.Reply) error {
	switch {
	case outcome == outOfMemory && w.unasked && w.call.Stores():
		return cmp.Or(refusal(w.call, answer), errNoTransaction)
	case w.unasked:
		return errUnchecked
	case w.call.Waits:
		w.options.UndoBytes = 0 // Outside a transaction it may wait, long after its image was read.
	}
	w.pipelined = true
	return nil
}

func (w *pendingWrite) undoOf(before, after []*image) providers.Undo {
	u := &undo{shared: w.Shared}
	for i := range before {
		if !u.add(before[i], after[i]) {
			return nil
		}
	}
	return u.within(w.options.UndoBytes)
}

func distinctWritten(targets []*target) []*target {
	var written []*target
	seen := make(map[address]bool, len(targets))
	for _, t := range targets {
		if !seen[t.address()] && t.Use != command.Reads {
			seen[t.address()], written = true, append(written, t)
		}
	}
	return written
}

func (w *pendingWrite) captureAll(b *batch, targets []*target, expected func(*target) []inventory.ValueType) []*image {
	images := make([]*image, len(targets))
	for i, t := range targets {
		if t.byMember() {
			images[i] = w.captureMembers(b, t.address(), t.Type, t.Members)
		} else {
			images[i] = w.capture(b, t.address(), expected(t)...)
		}
	}
	return images
}

// outcomes are the types that the write can leave in its keys.
func (w *pendingWrite) outcomes(targets []*target) []inventory.ValueType {
	switch w.call.Name {
	case "DEL", "UNLINK":
		return nil
	case "SORT":
		return []inventory.ValueType{inventory.TypeList}
	case "RESTORE", "RESTORE-ASKING":
		return append(slices.Collect(maps.Keys(readers)), inventory.TypeStream) // What reads a stream reads any other type.
	}
	var types []inventory.ValueType
	for _, t := range targets {
		if valueType := cmp.Or(t.Type, t.actual); valueType != "" && !slices.Contains(types, valueType) {
			types = append(types, valueType)
		}
	}
	return types
}
