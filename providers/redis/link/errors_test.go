package link

import (
	"net"
	"testing"
	"time"
)

func TestSilenceIsNoReasonToSendAgain(t *testing.T) {
	ours, theirs := net.Pipe()
	c := &Conn{link: new(Link), socket: newSocket(ours, time.Hour)}
	theirs.Close()
	if _, err := c.socket.Read(make([]byte, 1)); !Dropped(&sentError{c.lost(err)}) {
		t.Errorf("a hang-up gives %v", c.lost(err))
	}
	ours, _ = net.Pipe()
	c = &Conn{link: new(Link), socket: newSocket(ours, time.Millisecond)}
	if _, err := c.socket.Read(make([]byte, 1)); Dropped(&sentError{c.lost(err)}) {
		t.Errorf("silence gives %v", c.lost(err))
	}
}
