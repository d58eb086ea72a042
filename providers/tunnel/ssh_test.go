package tunnel_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/tunnel"
	"keyplan/providers/tunnel/sshtest"
)

var must = providertest.Must

const (
	password = sshtest.Password
	// farAddress is the echo server under a name that only an SSH host knows.
	farAddress = "echo.invalid:7"
)

// fixture is an echo server, and a home directory with a key in ~/.ssh/work.
type fixture struct {
	t    *testing.T
	echo string
	dir  string
	key  ed25519.PrivateKey
}

func newFixture(t *testing.T) *fixture {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	f := &fixture{t: t, echo: serveEcho(t, listener), dir: sshtest.Home(t), key: newKey(t)}
	block, err := ssh.MarshalPrivateKey(f.key, "")
	must(t, err)
	f.append("work", string(pem.EncodeToMemory(block)))
	return f
}

func serveEcho(t *testing.T, listener net.Listener) (address string) {
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				_, _ = io.Copy(conn, conn)
				conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

func newKey(t *testing.T) ed25519.PrivateKey {
	_, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	return key
}

func signerOf(t *testing.T, key ed25519.PrivateKey) ssh.Signer {
	signer, err := ssh.NewSignerFromKey(key)
	must(t, err)
	return signer
}

func (f *fixture) append(name, text string) {
	old, _ := os.ReadFile(filepath.Join(f.dir, name))
	must(f.t, os.WriteFile(filepath.Join(f.dir, name), append(old, text...), 0o600))
}

func (f *fixture) startHost(name, address string) *sshtest.Server {
	return sshtest.Start(f.t, map[string]string{name: address}, signerOf(f.t, f.key).PublicKey())
}

func (f *fixture) knownHost(name, address string) *sshtest.Server {
	h := f.startHost(name, address)
	f.append("known_hosts", h.KnownHost())
	return h
}

func newDialer(t *testing.T, config providers.Config) *tunnel.Dialer {
	dialer, err := tunnel.NewDialer("Echo", config)
	must(t, err)
	t.Cleanup(dialer.Close)
	return dialer
}

func (f *fixture) dialer(through providers.SSH, secret string) *tunnel.Dialer {
	return newDialer(f.t, providers.Config{SSH: &through, Secrets: providers.Secrets{SSH: secret}})
}

func expectEcho(t *testing.T, dialer *tunnel.Dialer, address string) {
	t.Helper()
	conn, err := dialer.Dial(t.Context(), address)
	must(t, err)
	defer conn.Close()
	_, err = io.WriteString(conn, "ping")
	must(t, err)
	reply, err := io.ReadAll(io.LimitReader(conn, 4))
	if string(reply) != "ping" {
		t.Errorf("reply = %q, %v", reply, err)
	}
}

func expectError(t *testing.T, err error, code providers.Code, words string) {
	t.Helper()
	if providers.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
		t.Errorf("error = %v, want %s with %q", err, code, words)
	}
}

func (f *fixture) reaches(through providers.SSH, secret string) {
	f.t.Helper()
	expectEcho(f.t, f.dialer(through, secret), farAddress)
}

func (f *fixture) fails(through providers.SSH, secret string, code providers.Code, words string) {
	f.t.Helper()
	_, err := f.dialer(through, secret).Dial(f.t.Context(), farAddress)
	expectError(f.t, err, code, words)
}

func TestPasswordKeyAndAgent(t *testing.T) {
	f := newFixture(t)
	h := f.knownHost(farAddress, f.echo)
	ann := providers.SSH{Host: h.Address, User: "ann"}
	f.reaches(ann, password)
	f.reaches(providers.SSH{Host: "ann@" + h.Address, KeyFile: "~/.ssh/work"}, "")
	f.fails(ann, "wrong", providers.CodeAuth, "did not let ann@")

	// A test's own directory has too long a name for a socket.
	dir, err := os.MkdirTemp("", "agent")
	must(t, err)
	defer os.RemoveAll(dir)
	listener, err := net.Listen("unix", filepath.Join(dir, "s"))
	must(t, err)
	defer listener.Close()
	keyring := agent.NewKeyring()
	must(t, keyring.Add(agent.AddedKey{PrivateKey: f.key}))
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_ = agent.ServeAgent(keyring, conn)
		}
	}()
	t.Setenv("SSH_AUTH_SOCK", listener.Addr().String())
	f.reaches(ann, "")
}

func TestPassphraseIsNeverSent(t *testing.T) {
	f := newFixture(t)
	h := f.knownHost(farAddress, f.echo)
	block, err := ssh.MarshalPrivateKeyWithPassphrase(f.key, "", []byte("phrase"))
	must(t, err)
	f.append("locked", string(pem.EncodeToMemory(block)))
	through := providers.SSH{Host: h.Address, User: "ann", KeyFile: "~/.ssh/locked"}
	f.reaches(through, "phrase")
	f.fails(through, "", providers.CodeAuth, "is locked")
	f.fails(through, "phrsae", providers.CodeAuth, "not the passphrase")
	through.User = "bob"
	f.fails(through, "phrase", providers.CodeAuth, "did not let bob@")
	if h.Passwords.Load() != 0 {
		t.Error("the host was sent the passphrase")
	}
}

func TestAliasWithJumpHost(t *testing.T) {
	f := newFixture(t)
	inner := f.knownHost(farAddress, f.echo)
	outer := f.knownHost(inner.Address, inner.Address)
	port := func(h *sshtest.Server) string { return h.Address[len("127.0.0.1:"):] }
	f.append("config", fmt.Sprintf("\ufeffHost db\r\n  Port %s\r\n  ProxyJump gate\r\n\r\nHost gate\r\n  port %s\r\n  IdentityFile \"~/.ssh/work\"\r\n"+
		"Host loop\r\n  ProxyJump loop\r\nHost piped\r\n  ProxyCommand nc %%h %%p\r\nHost *\r\n  HostName 127.0.0.1\r\n  User ann\r\n", port(inner), port(outer)))
	f.reaches(providers.SSH{Host: "db"}, password)
	if outer.Passwords.Load() != 0 {
		t.Error("the jump host was sent the password")
	}
	f.fails(providers.SSH{Host: "gate"}, "", providers.CodeConnection, "could not reach")
	f.fails(providers.SSH{Host: "loop"}, "", providers.CodeInvalid, "circle")
	f.fails(providers.SSH{Host: "piped"}, "", providers.CodeUnsupported, "ProxyCommand")
}

func TestHostKeyIsChecked(t *testing.T) {
	f := newFixture(t)
	h := f.startHost(farAddress, f.echo)
	through := providers.SSH{Host: h.Address, User: "ann"}
	f.fails(through, password, providers.CodeConnection, "not in known_hosts; its key is "+ssh.FingerprintSHA256(h.Key))
	f.append("known_hosts", knownhosts.Line([]string{h.Address}, signerOf(t, newKey(t)).PublicKey())+"\n")
	f.fails(through, password, providers.CodeConnection, "has changed")
	if h.Passwords.Load() != 0 {
		t.Error("an unverified host was sent the password")
	}
}

func TestLostTunnelIsMadeAgain(t *testing.T) {
	f := newFixture(t)
	h := f.knownHost(farAddress, f.echo)
	dialer := f.dialer(providers.SSH{Host: h.Address, User: "ann"}, password)
	expectEcho(t, dialer, farAddress)
	h.HangUp()
	expectEcho(t, dialer, farAddress)
}

func TestForwardedConnectionTakesDeadlines(t *testing.T) {
	f := newFixture(t)
	h := f.knownHost(farAddress, f.echo)
	conn, err := f.dialer(providers.SSH{Host: h.Address, User: "ann"}, password).Dial(t.Context(), farAddress)
	must(t, err)
	defer conn.Close()
	must(t, conn.SetReadDeadline(time.Now()))
	_, err = conn.Read(make([]byte, 1))
	if !errors.Is(err, os.ErrDeadlineExceeded) || conn.RemoteAddr().String() != farAddress {
		t.Errorf("error = %v, remote address = %v", err, conn.RemoteAddr())
	}
}
