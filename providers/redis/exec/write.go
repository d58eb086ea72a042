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

var errNoTransaction = providers.Errorf(providers.CodePermission, "This needs a transaction, and the server refused it. Connect as a user who may run MULTI and EXEC.")

// writing is one write on its way.
type writing struct {
	*seat
	statement providers.Statement
	call      *command.Call
	options   providers.RunOptions
	// edit is nil unless the statement came from the value viewer.
	edit *edit
	// unasked means that it may run only if it loses nothing.
	unasked bool
}

// sighting is what the look before a write found.
type sighting struct {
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

func (s *seat) write(ctx context.Context, statement providers.Statement, options providers.RunOptions) (*providers.Result, error) {
	w := &writing{seat: s, statement: statement, call: command.Of(statement), options: options}
	w.edit, _ = statement.Native.(*edit)
	w.unasked = statement.Risk == providers.IfPresent && !options.Confirmed
	if w.unasked && len(w.call.Keys) > maxWatched {
		return nil, providers.Errorf(providers.CodeChanged, "%s", tooManyToWatch)
	}
	if w.link.Cluster() && spansSlots(w.call) {
		return nil, crossSlot(w.call)
	}
	for range maxAttempts {
		if !w.unasked && w.edit == nil && w.options.UndoBytes == 0 {
			return s.runPlain(ctx, statement, options)
		}
		if result, err := w.attempt(ctx); result != nil || err != nil {
			return result, err
		}
	}
	code := providers.CodeChanged
	if w.edit != nil {
		code = providers.CodeStale
	}
	return nil, providers.Errorf(code, "Other clients keep changing %s, so it could not be checked and nothing was written.", texts.ShortName(w.call.Keys[0].Name))
}

const tooManyToWatch = "This names too many keys to make sure that none of them appears before it runs."

// attempt returns neither a result nor an error if nothing ran and another try may succeed.
func (w *writing) attempt(ctx context.Context) (*providers.Result, error) {
	found, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	moved := slices.ContainsFunc(found.targets, func(t *target) bool { return t.refused.Is("MOVED") })
	err = w.objection(found)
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
		return w.runPlain(ctx, w.statement, w.options)
	}
	return w.commit(ctx, found, undoable)
}

func (w *writing) look(ctx context.Context) (*sighting, error) {
	b := newBatch(w.db)
	found := &sighting{node: w.nodeOf(w.call), targets: targetsOf(w.call, w.db), can: w.probe(b), commands: []link.Command{link.Cmd(w.call.Args...)}}
	for _, t := range found.targets {
		if w.unasked || (w.edit != nil && !w.edit.guardsItself()) {
			b.in(t.db).add(link.Keyed("WATCH", t.Name), func(reply link.Reply) {
				if reply.Kind != link.Error {
					found.watched = true
				} else if found.watch.Kind != link.Error {
					found.watch = reply
				}
			})
		}
		if t.look(b); w.options.UndoBytes > 0 {
			t.weigh(b)
		}
	}
	if w.edit != nil {
		w.edit.check(b, found)
	}
	return found, w.exchange(ctx, found.node, b)
}

func spansSlots(call *command.Call) bool {
	return slices.ContainsFunc(call.Keys, func(key command.Key) bool { return link.Slot(key.Name) != link.Slot(call.Keys[0].Name) })
}

// objection returns why the write must not run now, or nil.
func (w *writing) objection(found *sighting) error {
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
		return providers.Errorf(providers.CodeChanged, "%s Confirm the write to run it without them.", uncheckedWithoutTransaction)
	}
	return nil
}

// commit runs the write in a transaction, between the images of its keys if it is undoable.
func (w *writing) commit(ctx context.Context, found *sighting, undoable bool) (*providers.Result, error) {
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

	verdict, err := w.transact(ctx, found.node, b, exec)
	_, _, redirected := answer.Redirect(found.node)
	switch {
	case err != nil || verdict == raced:
		return nil, err
	case verdict == rejected && undoable && (answer.Kind != link.Error || redirected):
		w.options.UndoBytes = 0 // The user may write the key but not read it.
		return nil, nil
	case verdict == rejected:
		return nil, cmp.Or(refusal(w.call, answer), errNoTransaction)
	case w.call.Waits && answer.Kind == link.Null:
		// Nothing waits inside a transaction, and nothing was taken.
		return w.runPlain(ctx, w.statement, w.options)
	}
	result, err := shape(w.call, answer, w.options)
	if err == nil {
		result.Undo = w.undoOf(before, after)
	}
	return result, err
}

func (w *writing) undoOf(before, after []*image) providers.Undo {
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

func (w *writing) captureAll(b *batch, targets []*target, expected func(*target) []inventory.ValueType) []*image {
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
func (w *writing) outcomes(targets []*target) []inventory.ValueType {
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
