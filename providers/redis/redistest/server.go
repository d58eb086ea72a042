// Package redistest starts real Redis servers for tests, on free loopback ports,
// and puts network faults in front of them. The program is the one that
// KEYPLAN_TEST_REDIS_SERVER names, or else redis-server.
package redistest

import (
	"cmp"
	"context"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/process"
	"keyplan/providers/tokenizer"
)

// Server is a redis-server that ends with its test.
type Server struct {
	Port int

	t       testing.TB
	args    []string
	config  providers.Config
	process *process.Server
	link    *link.Link
	conn    *link.Conn
}

// Start runs an empty server with further arguments, such as "--databases", "32".
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	dir := t.TempDir()
	s := launch(t, func(port int) []string { return append(process.Args(dir, port), args...) })
	if i := slices.Index(args, "--requirepass"); i >= 0 {
		s.config.Secrets.Password = args[i+1]
	}
	if i := slices.Index(args, "--bind"); i >= 0 {
		s.config.Host = args[i+1]
	}
	return s
}

// launch tries again if it fails, since another test may take a port that was free.
func launch(t testing.TB, args func(port int) []string) *Server {
	t.Helper()
	s := &Server{t: t}
	var err error
	for range 4 {
		s.Port = freePort(t)
		s.args = args(s.Port)
		err = s.start()
		if err == nil {
			break
		}
	}
	providertest.Must(t, err)
	s.config = providers.Config{Engine: "redis", Host: "127.0.0.1", Port: s.Port}
	t.Cleanup(s.Kill)
	return s
}

func freePort(t testing.TB) int {
	port, err := process.FreePort()
	providertest.Must(t, err)
	return port
}

func (s *Server) start() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	s.process, err = process.Start(ctx, cmp.Or(os.Getenv("KEYPLAN_TEST_REDIS_SERVER"), "redis-server"), s.args...)
	return err
}

// Config connects to the server as its default user.
func (s *Server) Config() providers.Config { return s.config }

// Address is the server's host:port.
func (s *Server) Address() string { return net.JoinHostPort(s.config.Host, strconv.Itoa(s.Port)) }

// Kill ends the server as a crash would.
func (s *Server) Kill() {
	if s.link != nil {
		s.link.Close()
	}
	s.link, s.conn = nil, nil
	s.process.Kill()
}

// Restart kills the server and starts it again on the same port.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	providertest.Must(s.t, s.start())
}

// Send sends commands as another client would, always on the same connection, so
// SELECT lasts. A refusal is a reply. It is not safe for concurrent use.
func (s *Server) Send(commands ...link.Command) []link.Reply {
	s.t.Helper()
	var err error
	if s.link == nil {
		s.link, err = link.Dial(context.Background(), s.config)
		providertest.Must(s.t, err)
	}
	if s.conn == nil || s.conn.Broken() {
		s.conn, err = s.link.Take(context.Background(), s.Address(), 0)
		providertest.Must(s.t, err)
		s.conn.WaitForever()
	}
	replies, err := s.conn.Do(context.Background(), commands...)
	providertest.Must(s.t, err)
	return replies
}

// Do is [Server.Send] for one command, and ends the test if that is refused.
func (s *Server) Do(args ...string) link.Reply {
	s.t.Helper()
	return accepted(s.t, args, s.Send(link.Cmd(args...))[0])
}

// Run is [Server.Do] for lines as typed in redis-cli. It returns the last reply.
func (s *Server) Run(lines ...string) (last link.Reply) {
	s.t.Helper()
	for _, command := range tokenizer.SplitCommands(strings.Join(lines, "\n")) {
		last = s.Do(command.Args()...)
	}
	return last
}

func accepted(t testing.TB, args []string, reply link.Reply) link.Reply {
	t.Helper()
	if reply.Kind == link.Error {
		t.Fatalf("%.200q: %s", args, reply.Text)
	}
	return reply
}

// Dial returns a link that ends with the test.
func Dial(t testing.TB, config providers.Config) *link.Link {
	t.Helper()
	l, err := link.Dial(t.Context(), config)
	providertest.Must(t, err)
	t.Cleanup(l.Close)
	return l
}

// Eventually waits for a condition, and ends the test if it does not come.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
