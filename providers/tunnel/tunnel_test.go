package tunnel_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	sshd "github.com/gliderlabs/ssh"
	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

var must = providertest.Must

const password = "ssh-secret"

// world is a Redis server, and a home directory with a key in ~/.ssh/work.
type world struct {
	t     *testing.T
	redis *redistest.Server
	dir   string
	key   ed25519.PrivateKey
}

func newWorld(t *testing.T) *world {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("SSH_AUTH_SOCK", "")
	w := &world{t: t, redis: redistest.Start(t), dir: filepath.Join(home, ".ssh"), key: newKey(t)}
	must(t, os.Mkdir(w.dir, 0o700))
	block, err := ssh.MarshalPrivateKey(w.key, "")
	must(t, err)
	w.append("work", string(pem.EncodeToMemory(block)))
	return w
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

func (w *world) append(name, text string) {
	old, _ := os.ReadFile(filepath.Join(w.dir, name))
	must(w.t, os.WriteFile(filepath.Join(w.dir, name), append(old, text...), 0o600))
}

// host is an SSH server that lets ann in, and forwards to one address.
type host struct {
	address string
	key     ssh.Signer

	mu        sync.Mutex
	passwords []string
	conns     []net.Conn
}

func (w *world) startHost(forwardsTo string) *host {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(w.t, err)
	h, userKey := &host{address: listener.Addr().String(), key: signerOf(w.t, newKey(w.t))}, signerOf(w.t, w.key).PublicKey()
	server := &sshd.Server{
		HostSigners:     []sshd.Signer{h.key},
		ChannelHandlers: map[string]sshd.ChannelHandler{"direct-tcpip": sshd.DirectTCPIPHandler},
		LocalPortForwardingCallback: func(_ sshd.Context, host string, port uint32) bool {
			return net.JoinHostPort(host, strconv.Itoa(int(port))) == forwardsTo
		},
		PublicKeyHandler: func(ctx sshd.Context, key sshd.PublicKey) bool {
			return ctx.User() == "ann" && sshd.KeysEqual(key, userKey)
		},
		PasswordHandler: func(ctx sshd.Context, given string) bool {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.passwords = append(h.passwords, given)
			return ctx.User() == "ann" && given == password
		},
		ConnCallback: func(_ sshd.Context, conn net.Conn) net.Conn {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.conns = append(h.conns, conn)
			return conn
		},
	}
	go func() { _ = server.Serve(listener) }()
	w.t.Cleanup(func() { server.Close() })
	return h
}

func (w *world) knownHost(forwardsTo string) *host {
	h := w.startHost(forwardsTo)
	w.append("known_hosts", knownhosts.Line([]string{h.address}, h.key.PublicKey())+"\n")
	return h
}

func (w *world) config(through providers.SSH, secret string) providers.Config {
	config := w.redis.Config()
	config.SSH, config.Secrets.SSH = &through, secret
	return config
}

func (w *world) ping(l *link.Link) {
	w.t.Helper()
	if reply, err := l.ReadOne(w.t.Context(), 0, link.Cmd("PING")); err != nil || reply.Text != "PONG" {
		w.t.Errorf("reply = %+v, %v", reply, err)
	}
}

func (w *world) reaches(through providers.SSH, secret string) {
	w.t.Helper()
	w.ping(redistest.Dial(w.t, w.config(through, secret)))
}

func (w *world) fails(through providers.SSH, secret string, code providers.Code, words string) {
	w.t.Helper()
	if _, err := link.Dial(w.t.Context(), w.config(through, secret)); providers.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
		w.t.Errorf("error = %v, want %s with %q", err, code, words)
	}
}

func (h *host) passwordsSeen() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.passwords)
}

func TestPasswordKeyAndAgent(t *testing.T) {
	w := newWorld(t)
	h := w.knownHost(w.redis.Address())
	ann := providers.SSH{Host: h.address, User: "ann"}
	w.reaches(ann, password)
	w.reaches(providers.SSH{Host: "ann@" + h.address, KeyFile: "~/.ssh/work"}, "")
	w.fails(ann, "wrong", providers.CodeAuth, "did not let ann@")

	// A test's own directory has too long a name for a socket.
	dir, err := os.MkdirTemp("", "agent")
	must(t, err)
	defer os.RemoveAll(dir)
	listener, err := net.Listen("unix", filepath.Join(dir, "s"))
	must(t, err)
	defer listener.Close()
	keyring := agent.NewKeyring()
	must(t, keyring.Add(agent.AddedKey{PrivateKey: w.key}))
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_ = agent.ServeAgent(keyring, conn)
		}
	}()
	t.Setenv("SSH_AUTH_SOCK", listener.Addr().String())
	w.reaches(ann, "")
}

func TestPassphraseIsNeverSent(t *testing.T) {
	w := newWorld(t)
	h := w.knownHost(w.redis.Address())
	block, err := ssh.MarshalPrivateKeyWithPassphrase(w.key, "", []byte("phrase"))
	must(t, err)
	w.append("locked", string(pem.EncodeToMemory(block)))
	through := providers.SSH{Host: h.address, User: "ann", KeyFile: "~/.ssh/locked"}
	w.reaches(through, "phrase")
	w.fails(through, "", providers.CodeAuth, "is locked")
	w.fails(through, "phrsae", providers.CodeAuth, "not the passphrase")
	through.User = "bob"
	if w.fails(through, "phrase", providers.CodeAuth, "did not let bob@"); h.passwordsSeen() != 0 {
		t.Error("the host was sent the passphrase")
	}
}

func TestAliasWithJumpHost(t *testing.T) {
	w := newWorld(t)
	inner := w.knownHost(w.redis.Address())
	outer := w.knownHost(inner.address)
	port := func(h *host) string { return h.address[len("127.0.0.1:"):] }
	w.append("config", fmt.Sprintf("\ufeffHost db\r\n  Port %s\r\n  ProxyJump gate\r\n\r\nHost gate\r\n  port %s\r\n  IdentityFile \"~/.ssh/work\"\r\n"+
		"Host loop\r\n  ProxyJump loop\r\nHost piped\r\n  ProxyCommand nc %%h %%p\r\nHost *\r\n  HostName 127.0.0.1\r\n  User ann\r\n", port(inner), port(outer)))
	if w.reaches(providers.SSH{Host: "db"}, password); outer.passwordsSeen() != 0 {
		t.Error("the jump host was sent the password")
	}
	w.fails(providers.SSH{Host: "gate"}, "", providers.CodeConnection, "could not reach")
	w.fails(providers.SSH{Host: "loop"}, "", providers.CodeInvalid, "circle")
	w.fails(providers.SSH{Host: "piped"}, "", providers.CodeUnsupported, "ProxyCommand")
}

func TestHostKeyIsChecked(t *testing.T) {
	w := newWorld(t)
	h := w.startHost(w.redis.Address())
	through := providers.SSH{Host: h.address, User: "ann"}
	w.fails(through, password, providers.CodeConnection, "not in known_hosts; its key is "+ssh.FingerprintSHA256(h.key.PublicKey()))
	w.append("known_hosts", knownhosts.Line([]string{h.address}, signerOf(t, newKey(t)).PublicKey())+"\n")
	if w.fails(through, password, providers.CodeConnection, "has changed"); h.passwordsSeen() != 0 {
		t.Error("an unverified host was sent the password")
	}
}

func TestLostTunnelIsMadeAgain(t *testing.T) {
	w := newWorld(t)
	h := w.knownHost(w.redis.Address())
	l := redistest.Dial(t, w.config(providers.SSH{Host: h.address, User: "ann"}, password))
	h.mu.Lock()
	h.conns[0].Close()
	h.mu.Unlock()
	w.ping(l)
}
