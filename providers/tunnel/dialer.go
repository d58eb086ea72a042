// Package tunnel connects to servers for every engine: by TCP or a unix socket, with TLS, and
// through SSH as the ssh command would, with the user's ~/.ssh/config, agent, keys and known hosts.
package tunnel

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// connectTimeout bounds a direct connection, and a TLS handshake.
const connectTimeout = 10 * time.Second

// Dialer opens connections as a configuration asks. It is safe for concurrent use. Its
// connections take deadlines and give the dialled address as their remote one, through SSH too.
type Dialer struct {
	title, socket string
	tls           *tlsClient
	ssh           *sshTunnel
}

// NewDialer does no network I/O. title names the kind of server in messages. An engine
// whose driver makes the TLS handshake itself passes a configuration without TLS.
func NewDialer(title string, config providers.Config) (*Dialer, error) {
	if config.Port < 0 || config.Port > 65535 {
		return nil, providers.Errorf(providers.CodeInvalid, "%d is not a port. Give one from 1 to 65535.", config.Port)
	}
	d := &Dialer{title: title, socket: config.Socket}
	if config.TLS != nil {
		settings, err := TLSConfig(config.TLS)
		if err != nil {
			return nil, err
		}
		d.tls = &tlsClient{config: settings, host: Host(config)}
	}
	if config.SSH != nil {
		d.ssh = newSSHTunnel(*config.SSH, config.Secrets.SSH)
	}
	return d, nil
}

// Host returns a configuration's host without brackets, or localhost if it names none.
func Host(config providers.Config) string {
	return cmp.Or(strings.Trim(strings.TrimSpace(config.Host), "[]"), "localhost")
}

// Address returns a configuration's socket, or else its host and port.
func Address(config providers.Config, defaultPort int) string {
	return cmp.Or(config.Socket, net.JoinHostPort(Host(config), strconv.Itoa(cmp.Or(config.Port, defaultPort))))
}

// Open signs in to the SSH host now, if there is one, and not at the first Dial. It is for
// drivers that dial again after a failure, which would repeat a wrong password.
func (d *Dialer) Open(ctx context.Context) error {
	if d.ssh == nil {
		return nil
	}
	_, err := d.ssh.client(ctx)
	return cmp.Or(ctx.Err(), err)
}

// Dial connects to the configuration's socket if address is that, and otherwise to a host:port.
func (d *Dialer) Dial(ctx context.Context, address string) (net.Conn, error) {
	if address == d.socket {
		return d.DialContext(ctx, "unix", address)
	}
	return d.DialContext(ctx, "tcp", address)
}

// DialContext is Dial in the form that drivers take. Through SSH, the SSH host looks up
// the name. Its errors are a [providers.Error].
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := d.dialPlain(ctx, network, address)
	if err == nil && d.tls != nil {
		conn, err = d.tls.handshake(ctx, conn, address)
	}
	switch {
	case err == nil || ctx.Err() == nil:
		return conn, err
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, providers.Errorf(providers.CodeConnection, "The server at %s did not answer in time (%w). Try again.", texts.Name(address), ctx.Err())
	}
	return nil, providers.Errorf(providers.CodeStopped, "Stopped.%.0w", ctx.Err())
}

func (d *Dialer) dialPlain(ctx context.Context, network, address string) (net.Conn, error) {
	if d.ssh != nil {
		return d.ssh.Dial(ctx, network, address)
	}
	conn, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, network, address)
	if err == nil {
		return conn, nil
	}
	name := texts.Name(address)
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return nil, providers.Errorf(providers.CodeConnection, "The host of %s could not be looked up. Check its spelling and your network.", name)
	}
	return nil, providers.Errorf(providers.CodeConnection, "Could not connect to %s (%s). Check that %s is running there and that the address is right.", name, Cause(err), d.title)
}

// Close ends the SSH tunnel, if there is one, and every connection through it.
func (d *Dialer) Close() {
	if d.ssh != nil {
		d.ssh.Close()
	}
}

// Cause returns the innermost cause of a network error, fit to show, without the
// addresses that package net puts before it.
func Cause(err error) string {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "closed by the server"
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return texts.Escape(texts.Shorten(err.Error(), 200))
}
