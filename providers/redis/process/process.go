// Package process runs a private redis-server that keeps nothing on disk.
package process

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os/exec"
	"slices"
	"strconv"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// Server is a running redis-server.
type Server struct {
	command *exec.Cmd
	exited  chan struct{}
}

// FreePort returns a loopback port that nothing listens on at the moment.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}

// Args returns the arguments for a loopback server that works in dir. Later
// arguments override them.
func Args(dir string, port int) []string {
	return []string{"--bind", "127.0.0.1", "--port", strconv.Itoa(port), "--dir", dir, "--save", "", "--appendonly", "no"}
}

// Start runs program and waits until it says that it takes connections.
func Start(ctx context.Context, program string, args ...string) (*Server, error) {
	log := &startLog{ready: make(chan struct{})}
	s := &Server{command: exec.Command(program, args...), exited: make(chan struct{})}
	s.command.Stdout, s.command.Stderr = log, log
	dieWithParent(s.command)
	err := s.command.Start()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, providers.Errorf(providers.CodeNotFound, "A scratch database needs %s, which is not on the PATH. Install it and try again.", program)
	} else if err != nil {
		return nil, providers.Errorf(providers.CodeFailed, "%s did not start (%w). Check its installation.", program, err)
	}
	go func() {
		_ = s.command.Wait()
		close(s.exited)
	}()
	select {
	case <-log.ready:
		return s, nil
	case <-s.exited:
		said := texts.Escape(string(log.text[max(0, len(log.text)-400):]))
		return nil, providers.Errorf(providers.CodeFailed, "%s stopped as it started. It said: %s", program, said)
	case <-ctx.Done():
		s.Kill()
		return nil, ctx.Err()
	}
}

// Kill ends the server at once and waits until it is gone.
func (s *Server) Kill() {
	_ = s.command.Process.Kill()
	<-s.exited
}

// readyWords are what a server and a sentinel log once they listen.
var readyWords = []string{"ready to accept connections", "+monitor master"}

// startLog keeps a server's output until it is ready.
type startLog struct {
	text  []byte
	ready chan struct{}
}

func (l *startLog) Write(p []byte) (int, error) {
	select {
	case <-l.ready:
		return len(p), nil
	default:
	}
	l.text = append(l.text, bytes.ToLower(p)...)
	if slices.ContainsFunc(readyWords, func(words string) bool { return bytes.Contains(l.text, []byte(words)) }) {
		close(l.ready)
	}
	return len(p), nil
}
