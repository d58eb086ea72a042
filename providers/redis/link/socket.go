package link

import (
	"net"
	"sync/atomic"
	"time"
)

// socket is the connection under a go-redis client. It adds what that lacks: a
// limit on silence, not on the length of a reply, and notice of a hang-up that
// comes between commands.
type socket struct {
	net.Conn
	// timeout is how long the server may stay silent, or 0 for ever.
	timeout time.Duration
	// closed is set once either side has hung up.
	closed atomic.Bool

	// ahead delivers the outcome of the read that waits between commands.
	ahead chan error
	// resting starts that read.
	resting *time.Timer
	first   [1]byte

	// wroteAt is when the last request left, and is zero once its reply has begun.
	wroteAt time.Time
	// wait is how long the last reply took to begin, and quickest the least of those.
	wait, quickest time.Duration
}

func newSocket(conn net.Conn, timeout time.Duration) *socket {
	return &socket{Conn: conn, timeout: timeout, quickest: time.Hour}
}

// rest soon starts a read that waits for the next reply. If that ends before a command
// is sent, the server has hung up. Commands in quick succession do without it, since
// handing each reply over from another goroutine takes as long as a local round trip.
func (s *socket) rest() {
	if s.ahead != nil {
		return
	}
	_ = s.Conn.SetReadDeadline(time.Time{})
	ahead := make(chan error, 1)
	s.ahead, s.resting = ahead, time.AfterFunc(2*time.Millisecond, func() {
		_, err := s.Conn.Read(s.first[:])
		if err != nil {
			s.closed.Store(true)
		}
		ahead <- err
	})
}

func (s *socket) dead() bool { return s.closed.Load() || len(s.ahead) > 0 }

func (s *socket) deadline() time.Time {
	if s.timeout == 0 {
		return time.Time{}
	}
	return time.Now().Add(s.timeout)
}

func (s *socket) Read(p []byte) (int, error) {
	_ = s.Conn.SetReadDeadline(s.deadline())
	n, err := s.read(p)
	if !s.wroteAt.IsZero() {
		s.wait, s.wroteAt = time.Since(s.wroteAt), time.Time{}
		s.quickest = min(s.quickest, s.wait)
	}
	return n, err
}

func (s *socket) read(p []byte) (int, error) {
	if s.ahead == nil {
		return s.Conn.Read(p)
	}
	err := <-s.ahead
	s.ahead = nil
	if err != nil {
		return 0, err
	}
	return copy(p, s.first[:]), nil
}

func (s *socket) Write(p []byte) (sent int, err error) {
	if s.ahead != nil && s.resting.Stop() {
		s.ahead = nil
	}
	for sent < len(p) && err == nil {
		_ = s.Conn.SetWriteDeadline(s.deadline())
		s.wroteAt = time.Now()
		var n int
		n, err = s.Conn.Write(p[sent:min(len(p), sent+256<<10)])
		sent += n
	}
	return sent, err
}

func (s *socket) Close() error {
	s.closed.Store(true)
	return s.Conn.Close()
}

// The deadlines are the socket's own, so those of go-redis are ignored.

func (s *socket) SetDeadline(time.Time) error      { return nil }
func (s *socket) SetReadDeadline(time.Time) error  { return nil }
func (s *socket) SetWriteDeadline(time.Time) error { return nil }
