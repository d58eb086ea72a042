package link

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"

	"github.com/redis/go-redis/v9"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tunnel"
)

// errBusy marks the refusal of a server that is running a script.
var errBusy = errors.New("busy")

// finalError is a failure that is worded already, such as one of the caller's own writer.
type finalError struct{ error }

// sentError is a failure that came after commands had left.
type sentError struct{ error }

func (e *sentError) Unwrap() error { return e.error }

// Sent reports whether the commands of a failed call may have run. If not, the
// server never saw them.
func Sent(err error) bool {
	_, sent := errors.AsType[*sentError](err)
	return sent
}

// Dropped reports whether a call failed because its connection broke, so that a read is
// worth sending again. One that got no answer in time is not: it may still hold the server.
func Dropped(err error) bool {
	return Sent(err) && providers.CodeOf(err) == providers.CodeConnection && !errors.Is(err, context.DeadlineExceeded)
}

// WriteError is the error to report for a failed write: [providers.CodeOutcomeUnknown]
// if it was [Sent], and otherwise err itself.
func WriteError(err error) error {
	if !Sent(err) {
		return err
	}
	cause := "the connection was lost"
	if errors.Is(err, context.Canceled) {
		cause = "it was stopped"
	}
	return &sentError{providers.Errorf(providers.CodeOutcomeUnknown,
		"The write was sent, but %s before the reply came, so its outcome is unknown. It was not sent again: look at the data before you repeat it.", cause)}
}

func stopped(cause error) error {
	if errors.Is(cause, context.DeadlineExceeded) {
		return providers.Errorf(providers.CodeConnection, "The server did not answer in time (%w). Try again.", cause)
	}
	return providers.Errorf(providers.CodeStopped, "Stopped.%.0w", cause)
}

// lost explains a failure of an established connection.
func (c *Conn) lost(err error) error {
	node := texts.Name(c.address)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return providers.Errorf(providers.CodeConnection,
			"The server at %s did not answer for %s. Check that it is running and not busy, then try again.%.0w",
			node, c.socket.timeout, context.DeadlineExceeded)
	}
	advice := "The server may have restarted or failed over; try again."
	if c.link.server.proxy {
		advice = "This proxy hangs up on a command that it does not pass on, or that has the wrong number of arguments."
	}
	return providers.Errorf(providers.CodeConnection, "The connection to %s was lost (%s). %s",
		node, tunnel.Cause(err), advice)
}

var errCrowded = errors.New("has reached its limit of clients (maxclients)")

// refused explains a failure of the first exchange, in which go-redis signs in and selects
// the database. The server's words are not repeated where they could quote the password.
func (c *Conn) refused(err error, helloRefusal string) error {
	node := texts.Name(c.address)
	if strings.Contains(helloRefusal, "max number of clients") {
		return providers.Errorf(providers.CodeConnection,
			"The server at %s %w. Try again when some have left.", node, errCrowded)
	}
	if said := (Reply{Kind: Error, Text: helloRefusal}); said.Is("DENIED") {
		return signInError(said, c.pool.db)
	}
	if said, ok := errors.AsType[redis.Error](err); ok {
		return signInError(Reply{Kind: Error, Text: said.Error()}, c.pool.db)
	}
	_, isTLS := errors.AsType[*net.OpError](err)
	switch text := err.Error(); {
	case isTLS && strings.Contains(text, "tls:"):
		return providers.Errorf(providers.CodeConnection,
			"The server at %s refused the TLS connection (%s). Give a client certificate that it trusts.",
			node, tunnel.Cause(err))
	case errors.Is(err, errProtocol) || strings.HasPrefix(text, "redis: "):
		return providers.Errorf(providers.CodeNotADatabase,
			"What answers at %s is not a Redis server. Check the host and port.", node)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return providers.Errorf(providers.CodeConnection,
			"%s accepted the connection but did not answer. Check that it is a Redis server, and whether it needs TLS.", node)
	}
	return providers.Errorf(providers.CodeConnection,
		"%s closed the connection without answering. Check that it is a Redis server, and whether it needs TLS or a client certificate.%.0w",
		node, errHungUp)
}

func signInError(said Reply, db int) error {
	switch text := strings.ToLower(said.Text); {
	case said.Is("NOAUTH"):
	case strings.Contains(text, "db index") || strings.Contains(text, "select"):
		return providers.Errorf(providers.CodeInvalid,
			"Database %d cannot be opened: %s. Choose another database.", db, texts.Escape(said.Text))
	case said.Is("DENIED"):
		return providers.Errorf(providers.CodeConnection,
			"The server is in protected mode and takes local connections only. Set a password on it, or use an SSH tunnel.")
	case said.Is("ERR"):
		return providers.Errorf(providers.CodeAuth,
			"The server did not accept the sign-in. Check the username and password, and whether it needs any.")
	}
	return said.Err()
}
