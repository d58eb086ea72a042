// Package exec runs Redis statements: it previews them, checks them again as
// they run, gives the journal their images, and shapes their replies.
//
// A read costs one round trip. A write is previewed for the gate, looks at its keys
// and reads their before-images under WATCH, and runs in a transaction that also
// reads what it leaves.
package exec

import (
	"context"
	"sync/atomic"

	"keyplan/providers"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

// Shared runs statements on the pooled connections of a link, in the database that
// was configured. It is safe for concurrent use.
type Shared struct {
	link    *link.Link
	dialect *command.Dialect
	// transacts is set once the user is seen to be allowed transactions.
	transacts atomic.Bool
	// listed is set once the server has answered COMMAND, with its list or a refusal.
	listed atomic.Bool
}

var (
	_ providers.Runner        = (*Shared)(nil)
	_ providers.ConsoleOpener = (*Shared)(nil)
	_ providers.Editor        = (*Shared)(nil)
)

// New does no I/O. The link stays the caller's to close.
func New(l *link.Link, d *command.Dialect) *Shared {
	if l.Cluster() {
		d.UseSlots(link.Slot)
	}
	return &Shared{link: l, dialect: d}
}

// Status implements [providers.Runner].
func (s *Shared) Status() providers.Status { return s.link.Status() }

// Close implements [providers.Runner]. A Shared holds nothing between calls.
func (s *Shared) Close() error { return nil }

// Preview implements [providers.Runner].
func (s *Shared) Preview(ctx context.Context, statements []providers.Statement) (*providers.Impact, error) {
	return s.preview(ctx, connState{db: s.link.DB()}, statements)
}

// Run implements [providers.Runner]. It refuses what would change a pooled connection.
func (s *Shared) Run(
	ctx context.Context, statement providers.Statement, options providers.RunOptions,
) (*providers.Result, error) {
	r, err := newRequest(statement, options)
	if err != nil {
		return nil, err
	}
	if r.call.Class == command.Session {
		return nil, providers.Errorf(providers.CodeUnsupported, "%s changes the connection that it runs on. Run it in the console, which has one of its own.", r.call.Verb())
	}
	sess := s.newSession(s.link.DB())
	sess.noTimeout = r.call.Waits
	if r.call.Class == command.Unknown {
		defer sess.close() // It may be SELECT under another name.
	} else {
		defer sess.release()
	}
	result, err := sess.run(ctx, r)
	if statement.ReadOnly && link.Dropped(err) {
		return sess.run(ctx, r)
	}
	return result, err
}

// request is a statement to run.
type request struct {
	statement providers.Statement
	call      *command.Call
	options   providers.RunOptions
}

// newRequest refuses a statement that no session can send.
func newRequest(statement providers.Statement, options providers.RunOptions) (request, error) {
	call := command.Of(statement)
	if call == nil {
		return request{}, providers.Errorf(providers.CodeInvalid, "This is not a parsed Redis statement, so nothing was sent.")
	}
	var reason string
	switch {
	case call.Class == command.Feed:
		reason = "%s turns a connection into a stream of messages. Use the Monitor view, which has Pub/Sub and MONITOR."
	case call.Name == "HELLO" && len(call.Args) > 1 && call.Args[1] != "2":
		reason = "%s cannot change the protocol here. Keyplan speaks RESP2, and shows pairs in the server's order all the same."
	case call.Name == "CLIENT REPLY" || call.Name == "SCRIPT DEBUG":
		reason = "After %s, replies no longer match their commands. Use redis-cli for it."
	case call.Name == "SYNC" || call.Name == "PSYNC" || call.Name == "REPLCONF":
		reason = "%s is for replicas, and would make this connection one. To copy data, use Export."
	default:
		return request{statement, call, options}, nil
	}
	return request{}, providers.Errorf(providers.CodeUnsupported, reason, call.Verb())
}
