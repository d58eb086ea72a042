package link

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/redis/go-redis/v9"

	"keyplan/internal/texts"
	"keyplan/providers"
)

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
	node := texts.Name(c.place.node)
	if c.socket.timedOut.Load() {
		return providers.Errorf(providers.CodeConnection, "The server at %s did not answer for %s. Check that it is running and not busy, then try again.%.0w", node, c.socket.patience, context.DeadlineExceeded)
	}
	return providers.Errorf(providers.CodeConnection, "The connection to %s was lost (%s). The server may have restarted or failed over; try again.", node, brief(err))
}

// refused explains a failure of the first exchange, in which go-redis signs in
// and selects the database. The server's words are not repeated where they could
// quote the password.
func (c *Conn) refused(err error) error {
	node := texts.Name(c.place.node)
	if said, ok := errors.AsType[redis.Error](err); ok {
		return signInError(Reply{Kind: Error, Text: said.Error()}, c.place.db)
	}
	_, isTLS := errors.AsType[*net.OpError](err)
	switch text := err.Error(); {
	case isTLS && strings.Contains(text, "tls:"):
		return providers.Errorf(providers.CodeConnection, "The server at %s refused the TLS connection (%s). Give a client certificate that it trusts.", node, brief(err))
	case errors.Is(err, errProtocol) || strings.HasPrefix(text, "redis: "):
		return providers.Errorf(providers.CodeNotADatabase, "What answers at %s is not a Redis server. Check the host and port.", node)
	case c.socket.timedOut.Load():
		return providers.Errorf(providers.CodeConnection, "%s accepted the connection but did not answer. Check that it is a Redis server, and whether it needs TLS.", node)
	}
	return providers.Errorf(providers.CodeConnection, "%s closed the connection without answering. Check that it is a Redis server, and whether it needs TLS or a client certificate.", node)
}

func signInError(said Reply, db int) error {
	switch text := strings.ToLower(said.Text); {
	case said.Is("NOAUTH"):
	case strings.Contains(text, "db index") || strings.Contains(text, "select"):
		return providers.Errorf(providers.CodeInvalid, "Database %d cannot be opened: %s. Choose another database.", db, texts.Escape(said.Text))
	case said.Is("DENIED"):
		return providers.Errorf(providers.CodeConnection, "The server is in protected mode and takes local connections only. Set a password on it, or use an SSH tunnel.")
	case strings.Contains(text, "max number of clients"):
		return providers.Errorf(providers.CodeConnection, "The server has reached its limit of clients. Try again when some have left.")
	case said.Is("ERR"):
		return providers.Errorf(providers.CodeAuth, "The server did not accept the sign-in. Check the username and password, and whether it needs any.")
	}
	return said.Err()
}

// brief returns the innermost cause, without the addresses that net puts before it.
func brief(err error) string {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "closed by the server"
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return texts.Escape(texts.Shorten(err.Error(), 200))
}

func dialError(address string, err error) error {
	name := texts.Name(address)
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return providers.Errorf(providers.CodeConnection, "The host of %s could not be looked up. Check its spelling and your network.", name)
	}
	return providers.Errorf(providers.CodeConnection, "Could not connect to %s (%s). Check that Redis is running there and that the address is right.", name, brief(err))
}

func handshakeError(address string, err error) error {
	name := texts.Name(address)
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return providers.Errorf(providers.CodeConnection, "The certificate of %s was not accepted (%s). Give the CA file that signed it, or the server name that it is for.", name, texts.Escape(bad.Err.Error()))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("no answer")
	}
	return providers.Errorf(providers.CodeConnection, "The TLS handshake with %s failed (%s). Check that this port uses TLS, and whether it needs a client certificate.", name, brief(err))
}
