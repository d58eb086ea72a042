// Package sshtest starts a real SSH server, within the process, for tests.
package sshtest

import (
	"crypto/ed25519"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	sshd "github.com/gliderlabs/ssh"
	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"

	"keyplan/providers"
	"keyplan/providers/providertest"
)

// The one account of every server.
const (
	User     = "ann"
	Password = "ssh-secret"
)

// Server is an SSH server on a loopback port.
type Server struct {
	Address string
	Key     ssh.PublicKey
	// Passwords counts the passwords that it was sent, and Forwards the connections that it forwarded.
	Passwords, Forwards atomic.Int64

	routes map[string]string
	mu     sync.Mutex
	conns  []net.Conn
}

// Home gives the test a home directory of its own and no agent. It returns the empty ~/.ssh.
func Home(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("SSH_AUTH_SOCK", "")
	dir := filepath.Join(home, ".ssh")
	providertest.Must(t, os.Mkdir(dir, 0o700))
	return dir
}

// Start starts a server that lasts as long as the test. routes maps the only addresses that it
// forwards to, as clients name them, to where they lead. userKey may be nil.
func Start(t *testing.T, routes map[string]string, userKey ssh.PublicKey) *Server {
	_, key, err := ed25519.GenerateKey(nil)
	providertest.Must(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	providertest.Must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	providertest.Must(t, err)
	s := &Server{Address: listener.Addr().String(), Key: signer.PublicKey(), routes: routes}
	server := &sshd.Server{
		HostSigners:     []sshd.Signer{signer},
		ChannelHandlers: map[string]sshd.ChannelHandler{"direct-tcpip": s.forward},
		PublicKeyHandler: func(ctx sshd.Context, key sshd.PublicKey) bool {
			return ctx.User() == User && sshd.KeysEqual(key, userKey)
		},
		PasswordHandler: func(ctx sshd.Context, given string) bool {
			s.Passwords.Add(1)
			return ctx.User() == User && given == Password
		},
		ConnCallback: func(_ sshd.Context, conn net.Conn) net.Conn {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.conns = append(s.conns, conn)
			return conn
		},
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return s
}

// Through starts a server that a new home directory knows, and makes config go through it.
func Through(t *testing.T, config *providers.Config, routes map[string]string) *Server {
	s := Start(t, routes, nil)
	providertest.Must(t, os.WriteFile(filepath.Join(Home(t), "known_hosts"), []byte(s.KnownHost()), 0o600))
	config.SSH, config.Secrets.SSH = &providers.SSH{Host: s.Address, User: User}, Password
	return s
}

// KnownHost returns the server's line for known_hosts.
func (s *Server) KnownHost() string { return knownhosts.Line([]string{s.Address}, s.Key) + "\n" }

// HangUp closes the connections of all clients.
func (s *Server) HangUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.conns {
		conn.Close()
	}
}

func (s *Server) forward(_ *sshd.Server, _ *ssh.ServerConn, request ssh.NewChannel, _ sshd.Context) {
	var to struct {
		Host   string
		Port   uint32
		Origin []byte `ssh:"rest"`
	}
	_ = ssh.Unmarshal(request.ExtraData(), &to)
	address, routed := s.routes[net.JoinHostPort(to.Host, strconv.Itoa(int(to.Port)))]
	if !routed {
		_ = request.Reject(ssh.Prohibited, "no route")
		return
	}
	conn, err := net.Dial("tcp", address)
	if err != nil {
		_ = request.Reject(ssh.ConnectionFailed, err.Error())
		return
	}
	defer conn.Close()
	channel, requests, err := request.Accept()
	if err != nil {
		return
	}
	s.Forwards.Add(1)
	go ssh.DiscardRequests(requests)
	go func() {
		_, _ = io.Copy(channel, conn)
		channel.Close()
	}()
	_, _ = io.Copy(conn, channel)
}
