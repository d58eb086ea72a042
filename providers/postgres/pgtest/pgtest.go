// Package pgtest starts a real PostgreSQL server for tests.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// The superuser that every server has.
const (
	User     = "postgres"
	Password = "pgtest-superuser"
)

// ErrNotInstalled is why [Launch] fails on a machine without PostgreSQL.
var ErrNotInstalled = errors.New("PostgreSQL is not installed: install Debian's postgresql package, or put initdb on PATH")

// Server is a running server on a loopback port. It asks for passwords over TCP, and
// trusts its socket.
type Server struct {
	Port int
	// Dir holds the socket, and the server may write to it.
	Dir string

	process   *exec.Cmd
	databases atomic.Int64
}

// Start starts a server that lasts as long as the test, which is skipped if
// PostgreSQL is not installed.
func Start(t testing.TB) *Server {
	t.Helper()
	server, err := Launch()
	Require(t, err)
	t.Cleanup(server.Stop)
	return server
}

// Require ends a test whose server did not start.
func Require(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNotInstalled) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
}

// Launch starts a server for several tests to share. The caller stops it.
func Launch() (*Server, error) { return launch(nil) }

// Standby starts a server that follows this one, and lasts as long as the test.
func (s *Server) Standby(t testing.TB) *Server {
	t.Helper()
	standby, err := launch(s)
	Require(t, err)
	t.Cleanup(standby.Stop)
	return standby
}

func launch(primary *Server) (*Server, error) {
	bin, err := binaries()
	if err != nil {
		return nil, err
	}
	server := &Server{}
	if server.Dir, err = os.MkdirTemp("", "pgtest"); err != nil {
		return nil, err
	}
	if err := server.launch(bin, primary); err != nil {
		server.Stop()
		return nil, err
	}
	return server, nil
}

func binaries() (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb)
		return filepath.Dir(initdb), err
	}
	// Debian keeps the server's programs off PATH.
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", ErrNotInstalled
}

func (s *Server) launch(bin string, primary *Server) error {
	account, err := unprivileged(s.Dir)
	if err != nil {
		return err
	}
	command := func(program string, args ...string) *exec.Cmd {
		c := exec.Command(filepath.Join(bin, program), append(args, "-D", filepath.Join(s.Dir, "data"))...)
		c.Dir, c.SysProcAttr = s.Dir, account
		return c
	}
	passwordFile := filepath.Join(s.Dir, "password")
	if err := os.WriteFile(passwordFile, []byte(Password), 0o644); err != nil {
		return err
	}
	create := command("initdb", "--no-sync", "--encoding=UTF8", "--locale=C", "--username="+User,
		"--pwfile="+passwordFile, "--auth-host=scram-sha-256", "--auth-local=trust")
	if primary != nil {
		create = command("pg_basebackup", "--no-sync", "--checkpoint=fast", "-R", "-d", primary.URL("postgres"))
	}
	if out, err := create.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", create.Path, err, out)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.Port = listener.Addr().(*net.TCPAddr).Port
	_ = listener.Close()
	process := command("postgres", "-F", "-h", "127.0.0.1", "-p", strconv.Itoa(s.Port), "-k", s.Dir, "-c", "timezone=UTC")
	if err := process.Start(); err != nil {
		return err
	}
	s.process = process
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if err := s.run("postgres", "SELECT 1"); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	if s.process != nil {
		if s.process.Process.Signal(os.Interrupt) != nil {
			_ = s.process.Process.Kill()
		}
		_ = s.process.Wait()
	}
	_ = os.RemoveAll(s.Dir)
}

// URL returns the superuser's URL for a database.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://%s:%s@127.0.0.1:%d/%s", User, Password, s.Port, database)
}

// Database creates a database, runs setup in it, and returns the superuser's way to it.
func (s *Server) Database(t testing.TB, setup ...string) providers.Config {
	t.Helper()
	config, err := s.NewDatabase(setup...)
	Require(t, err)
	return config
}

// NewDatabase is [Server.Database] outside a test.
func (s *Server) NewDatabase(setup ...string) (providers.Config, error) {
	name := fmt.Sprint("test", s.databases.Add(1))
	err := errors.Join(s.run("postgres", "CREATE DATABASE "+name), s.run(name, setup...))
	return providers.Config{Engine: "postgres", Host: "127.0.0.1", Port: s.Port, User: User, Database: name,
		Secrets: providers.Secrets{Password: Password}}, err
}

// WriteFile puts a private file of the server's in its data directory, and returns its path.
func (s *Server) WriteFile(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(s.Dir, "data", name)
	err := os.WriteFile(path, content, 0o600)
	if err == nil {
		_, err = unprivileged(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Exec runs SQL in a database as the superuser.
func (s *Server) Exec(t testing.TB, database string, statements ...string) {
	t.Helper()
	if err := s.run(database, statements...); err != nil {
		t.Fatal(err)
	}
}

func (s *Server) run(database string, statements ...string) error {
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, s.URL(database)+"?sslmode=disable")
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if err := conn.Exec(ctx, statement).Close(); err != nil {
			return fmt.Errorf("%s: %w", texts.Shorten(statement, 200), err)
		}
	}
	return nil
}
