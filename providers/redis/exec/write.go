package exec

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/transfer"
)

// maxAttempts bounds how often a write is tried. It is tried again only after the
// server has said that it did not run.
const maxAttempts = 4

// watchedAttempts of those take the before-image under WATCH. The others read it inside the transaction.
const watchedAttempts = 2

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
	// busy means that other clients keep getting in between.
	busy bool
}

// inspection is what was found just before a write.
type inspection struct {
	node      string
	targets   []*target
	transacts *bool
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
	journaled := w.options.Journal != nil
	switch {
	case !w.unasked && w.edit == nil && !journaled:
		return s.runPlain(ctx, r)
	case journaled && w.deletes() && len(w.call.Keys) > maxWatched:
		return w.deleteEach(ctx)
	}
	for try := range maxAttempts {
		w.busy = try >= watchedAttempts
		result, err := w.attempt(ctx)
		if providers.CodeOf(err) == providers.CodeNoImage && w.deletes() && !w.unasked && w.edit == nil {
			return w.deleteEach(ctx)
		} else if !errors.Is(err, errRaced) {
			return result, err
		}
	}
	code := providers.CodeChanged
	if w.edit != nil {
		code = providers.CodeStale
	} else if !w.unasked {
		code = providers.CodeNoImage
	}
	return nil, providers.Errorf(code, "Other clients keep changing %s, so it could not be checked and nothing was written.",
		texts.ShortName(w.call.Keys[0].Name))
}

const tooManyToWatch = "This names too many keys to make sure that none of them appears before it runs."

// attempt fails with errRaced if nothing ran and another try may succeed.
func (w *pendingWrite) attempt(ctx context.Context) (*providers.Result, error) {
	found, err := w.inspect(ctx)
	if err != nil {
		return nil, err
	}
	moved := slices.ContainsFunc(found.targets, func(t *target) bool { return t.refused.Is("MOVED") })
	err = w.precondition(found)
	if found.watched && (moved || err != nil || !*found.transacts) {
		w.unwatch(ctx, found.node)
	}
	switch {
	case moved:
		return nil, cmp.Or(w.link.Refresh(ctx), errRaced)
	case err != nil:
		return nil, err
	}

	if w.options.Journal == nil && (!*found.transacts || (!found.watched && len(found.commands) == 1)) {
		return w.runPlain(ctx, w.request)
	}
	return w.commit(ctx, found)
}

// watches reports whether the next attempt rests on WATCH.
func (w *pendingWrite) watches() bool {
	if w.edit != nil && !w.edit.guardsItself() || w.options.Journal != nil && !w.busy {
		return w.unasked || !w.pipelined
	}
	return w.unasked
}

func (w *pendingWrite) inspect(ctx context.Context) (*inspection, error) {
	b := newBatch(w.db)
	found := &inspection{node: w.nodeOf(w.call), targets: targetsOf(w.call, w.db), transacts: w.probe(b)}
	found.commands = []link.Command{link.Cmd(w.call.Args...)}
	for _, t := range found.targets {
		if w.watches() {
			b.in(t.db).add(link.Keyed("WATCH", t.Name), func(reply link.Reply) {
				if reply.Kind != link.Error {
					found.watched = true
				} else if found.watch.Kind != link.Error {
					found.watch = reply
				}
			})
		}
		t.inspect(b)
		if w.options.Journal != nil {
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
	case len(found.commands) > 1 && !*found.transacts:
		return errNoTransaction
	case w.options.Journal != nil && !*found.transacts:
		return providers.Errorf(providers.CodeNoImage, "The server refuses MULTI here.")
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
	if found.watch.Kind == link.Error || !*found.transacts {
		return errUnchecked
	}
	return nil
}

// commit runs the write in a transaction, with the journal's images around it.
func (w *pendingWrite) commit(ctx context.Context, found *inspection) (*providers.Result, error) {
	b, exec := newBatch(w.db), capped([]string{"EXEC"}, w.options)
	var set imageSet
	if w.options.Journal != nil {
		var err error
		set, err = w.prepareImages(ctx, found)
		defer set.release()
		if err != nil {
			set.abort()
			w.unwatch(ctx, found.node)
			return nil, err
		}
		exec = link.Cmd("EXEC")
	}
	set.addBefore(b)
	var answer link.Reply
	for _, cmd := range found.commands {
		b.in(w.db).add(cmd, func(reply link.Reply) {
			if answer.Kind != link.Error {
				answer = reply
			}
		})
	}
	set.addAfter(b)

	outcome, err := w.submit(ctx, found.node, b, exec)
	if providers.CodeOf(err) == providers.CodeOutcomeUnknown {
		return nil, err
	}
	// Nothing waits inside a transaction.
	if err != nil || outcome != committed || (w.call.Waits && answer.Kind == link.Null) {
		set.abort()
		if err != nil {
			return nil, err
		}
		return w.uncommitted(ctx, found, outcome, answer)
	}
	if err := set.commit(ctx); err != nil {
		return nil, err
	}
	return shape(w.call, answer, w.options)
}

// uncommitted says what follows from a transaction that wrote nothing.
func (w *pendingWrite) uncommitted(
	ctx context.Context, found *inspection, outcome txOutcome, answer link.Reply,
) (*providers.Result, error) {
	_, _, redirected := answer.Redirect(found.node)
	switch journaled := w.options.Journal != nil; {
	case outcome == raced:
		return nil, errRaced
	case (outcome == outOfMemory || outcome == acrossSlots) && len(found.commands) == 1:
		return nil, w.leaveTransaction(outcome, answer)
	case outcome == committed && journaled:
		return nil, providers.Errorf(providers.CodeNoImage, "There is nothing to take now, so this would wait.")
	case outcome == committed:
		return w.runPlain(ctx, w.request)
	case journaled && (answer.Kind != link.Error || redirected):
		return nil, providers.Errorf(providers.CodeNoImage, "The server refuses to read the keys along with the write.")
	}
	return nil, cmp.Or(refusal(w.call, answer), errNoTransaction)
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
	case w.call.Waits && w.options.Journal != nil:
		return providers.Errorf(providers.CodeNoImage, "The server refuses a transaction, and without one this may wait.")
	}
	w.pipelined = true
	return errRaced
}

func (w *pendingWrite) deletes() bool { return w.call.Name == "DEL" || w.call.Name == "UNLINK" }

// deleteEach serves a DEL whose keys are too many, or too large and busy, for one transaction.
func (w *pendingWrite) deleteEach(ctx context.Context) (*providers.Result, error) {
	options := providers.ApplyOptions{Database: strconv.Itoa(w.db), Journal: w.options.Journal}
	deleted, err := transfer.New(w.link).Delete(ctx, w.call.Name, w.statement.Writes, options)
	if err != nil {
		return nil, err
	}
	return shape(w.call, link.Reply{Kind: link.Integer, Text: strconv.FormatInt(deleted, 10)}, w.options)
}

// rehearse fails if the server would refuse a statement, which does not run.
func (s *session) rehearse(ctx context.Context, r request) (*providers.Result, error) {
	refused, err := transfer.Rehearse(ctx, s.link, s.link.Masters()[0], s.db, "", []link.Command{link.Cmd(r.call.Args...)})
	if err := cmp.Or(err, refused); err != nil {
		return nil, err
	}
	return shape(r.call, link.Reply{Kind: link.Status, Text: "OK"}, r.options)
}
