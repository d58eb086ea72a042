package tunnel

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"keyplan/internal/texts"
	"keyplan/providers"
)

const sshTimeout = 15 * time.Second

// sshTunnel is an SSH connection that is made on first use, and again once lost. It
// is safe for concurrent use.
type sshTunnel struct {
	target providers.SSH
	secret string

	// turn is held while connecting. It is a channel so that waiting can be cancelled.
	turn chan struct{}

	mu sync.Mutex
	// chain holds the jump hosts, then the target.
	chain  []*ssh.Client
	closed bool
}

// newSSHTunnel returns a tunnel. secret is the password or the key's passphrase.
func newSSHTunnel(target providers.SSH, secret string) *sshTunnel {
	return &sshTunnel{target: target, secret: secret, turn: make(chan struct{}, 1)}
}

// Dial connects to an address as the SSH host sees it.
func (t *sshTunnel) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	for retried := false; ; retried = true {
		client, err := t.client(ctx)
		if err != nil {
			return nil, err
		}
		bounded, cancel := context.WithTimeout(ctx, sshTimeout)
		conn, err := client.DialContext(bounded, network, address)
		cancel()
		if err == nil {
			return forward(conn, network, address), nil
		}
		_, answered := errors.AsType[*ssh.OpenChannelError](err)
		if !answered && ctx.Err() == nil {
			t.drop(client)
			if !retried {
				continue
			}
		}
		return nil, providers.Errorf(providers.CodeConnection, "The SSH host %s could not reach %s (%s). Check that address as the SSH host sees it, and that it allows forwarding.",
			texts.Name(t.target.Host), texts.Name(address), texts.Escape(err.Error()))
	}
}

func (t *sshTunnel) client(ctx context.Context) (*ssh.Client, error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	t.mu.Lock()
	chain := t.chain
	t.mu.Unlock()
	if len(chain) > 0 {
		return chain[len(chain)-1], nil
	}
	chain, err := t.connect(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && t.closed {
		err = providers.Errorf(providers.CodeStopped, "The SSH tunnel is closed. Open the connection again.")
	}
	if err != nil {
		closeAll(chain)
		return nil, err
	}
	t.chain = chain
	return chain[len(chain)-1], nil
}

// connect returns the clients that it has opened, even with an error.
func (t *sshTunnel) connect(ctx context.Context) (chain []*ssh.Client, err error) {
	hops, err := route(t.target)
	if err != nil {
		return nil, err
	}
	dial := new(net.Dialer).DialContext
	for i, hop := range hops {
		// The secret may unlock a key for any hop, but only the target is sent it.
		client, err := hop.connect(ctx, dial, signIn{secret: t.secret, asPassword: i == len(hops)-1})
		if err != nil {
			return chain, err
		}
		chain, dial = append(chain, client), client.DialContext
	}
	return chain, nil
}

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

func (h hop) connect(ctx context.Context, dial dialFunc, as signIn) (*ssh.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, sshTimeout)
	defer cancel()
	config := &ssh.ClientConfig{User: h.user}
	if err := h.checkHostKey(config); err != nil {
		return nil, err
	}
	if err := as.offer(ctx, h, config); err != nil {
		return nil, err
	}
	conn, err := dial(ctx, "tcp", h.address)
	if err != nil {
		return nil, providers.Errorf(providers.CodeConnection, "Could not connect to the SSH host %s (%s). Check its address and your network.", texts.Name(h.address), texts.Escape(err.Error()))
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	session, channels, requests, err := ssh.NewClientConn(conn, h.address, config)
	if coded, ok := errors.AsType[*providers.Error](err); ok {
		return nil, coded
	} else if err != nil {
		return nil, as.explain(fmt.Sprintf("%s@%s", h.user, h.address), err)
	}
	return ssh.NewClient(session, channels, requests), nil
}

// drop closes the chain that ends in client, unless it was already replaced.
func (t *sshTunnel) drop(client *ssh.Client) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if slices.Contains(t.chain, client) {
		closeAll(t.chain)
		t.chain = nil
	}
}

// Close ends the tunnel and every connection through it.
func (t *sshTunnel) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	closeAll(t.chain)
	t.chain, t.closed = nil, true
}

func closeAll(chain []*ssh.Client) {
	for _, client := range chain {
		client.Close()
	}
}
