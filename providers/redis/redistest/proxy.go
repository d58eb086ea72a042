package redistest

import (
	"bytes"
	"net"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"keyplan/providers"
)

// Proxy stands between a client and a server, to count and to disturb.
type Proxy struct {
	config providers.Config
	target string
	trips  atomic.Int64
	delay  atomic.Int64

	mu    sync.Mutex
	conns []net.Conn
	trap  *trap
	sent  []byte
	// rewrite changes the next request that it matches.
	rewrite     *regexp.Regexp
	replacement []byte
	rewritten   int
}

// trap waits for a request that holds a word.
type trap struct {
	word []byte
	// before runs before the request is passed on. If it is nil, the reply is dropped.
	before func()
}

// StartProxy listens until the test ends.
func StartProxy(t testing.TB, server *Server) *Proxy {
	t.Helper()
	p := &Proxy{config: server.Config(), target: server.Address()}
	t.Cleanup(p.Cut)
	p.config.Host, p.config.Port = "127.0.0.1", listen(t, p.serve)
	return p
}

// Config connects through the proxy.
func (p *Proxy) Config() providers.Config { return p.config }

// RoundTrips counts the times that a client has spoken first or after a reply,
// since the last call.
func (p *Proxy) RoundTrips() int { return int(p.trips.Swap(0)) }

// Sent returns the first MiB of what clients have sent since the last call.
func (p *Proxy) Sent() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	sent := string(p.sent)
	p.sent = nil
	return sent
}

// SetDelay adds to every round trip.
func (p *Proxy) SetDelay(delay time.Duration) { p.delay.Store(int64(delay)) }

// DropReply passes on the next request that holds word, and closes that connection
// when the server answers.
func (p *Proxy) DropReply(word string) { p.Before(word, nil) }

// Before calls do just before it passes on the next request that holds word.
func (p *Proxy) Before(word string, do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trap = &trap{[]byte(word), do}
}

// Rewrite replaces what a regular expression matches in the next request that has it.
func (p *Proxy) Rewrite(pattern, replacement string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rewrite, p.replacement = regexp.MustCompile(pattern), []byte(replacement)
}

// Rewritten counts the requests that were changed.
func (p *Proxy) Rewritten() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.rewritten
}

// Cut closes every connection.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		conn.Close()
	}
	p.conns = nil
}

// inspect records a request, and returns what to pass on and the trap that it springs.
func (p *Proxy) inspect(request []byte) (passed []byte, sprung *trap) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sent = append(p.sent, request[:min(len(request), 1<<20-len(p.sent))]...)
	if p.trap != nil && bytes.Contains(request, p.trap.word) {
		sprung, p.trap = p.trap, nil
	}
	if p.rewrite != nil && p.rewrite.Match(request) {
		request, p.rewrite = p.rewrite.ReplaceAll(request, p.replacement), nil
		p.rewritten++
	}
	return request, sprung
}

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()
	p.mu.Lock()
	p.conns = append(p.conns, client, server)
	p.mu.Unlock()

	var waiting, drop atomic.Bool
	go p.relay(client, server, func(reply []byte) ([]byte, bool) {
		waiting.Store(false)
		return reply, !drop.Load()
	})
	p.relay(server, client, func(request []byte) ([]byte, bool) {
		if !waiting.Swap(true) {
			p.trips.Add(1)
		}
		request, sprung := p.inspect(request)
		if sprung != nil && sprung.before != nil {
			sprung.before()
		} else if sprung != nil {
			drop.Store(true)
		}
		return request, true
	})
}

// relay copies while pass agrees. Each chunk waits half the delay from when it was
// read, so that the delay does not limit throughput.
func (p *Proxy) relay(to, from net.Conn, pass func([]byte) ([]byte, bool)) {
	type chunk struct {
		data []byte
		due  time.Time
	}
	chunks := make(chan chunk, 256)
	go func() {
		defer close(chunks)
		buffer := make([]byte, 1<<20)
		for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
			data, ok := pass(buffer[:n])
			if !ok {
				return
			}
			chunks <- chunk{bytes.Clone(data), time.Now().Add(time.Duration(p.delay.Load() / 2))}
		}
	}()
	for c := range chunks {
		time.Sleep(time.Until(c.due))
		_, _ = to.Write(c.data)
	}
	to.Close()
}
