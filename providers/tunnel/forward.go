package tunnel

import (
	"io"
	"net"
)

// forwardedConn adds what drivers need and an SSH channel lacks: deadlines, and the
// remote address, which PostgreSQL's driver dials again to cancel a statement.
type forwardedConn struct {
	net.Conn
	remote remoteAddr
}

func forward(channel net.Conn, network, address string) net.Conn {
	near, far := net.Pipe()
	go func() {
		_, _ = io.Copy(channel, far)
		channel.Close()
		// A client that writes to a server that has hung up must get to read its last words.
		_, _ = io.Copy(io.Discard, far)
	}()
	go func() {
		_, _ = io.Copy(far, channel)
		far.Close()
	}()
	return forwardedConn{Conn: near, remote: remoteAddr{network, address}}
}

func (c forwardedConn) RemoteAddr() net.Addr { return c.remote }

type remoteAddr struct{ network, address string }

func (a remoteAddr) Network() string { return a.network }
func (a remoteAddr) String() string  { return a.address }
