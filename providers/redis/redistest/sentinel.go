package redistest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/link"
)

// masterName is what the sentinel calls its master.
const masterName = "main"

// Sentinel is a master, its replica, and a sentinel that watches them.
type Sentinel struct {
	Master, Replica *Server
	watcher         *Server
}

// StartSentinel runs the three, with no keys.
func StartSentinel(t testing.TB) *Sentinel {
	t.Helper()
	s := &Sentinel{Master: Start(t, "--repl-diskless-sync-delay", "0")}
	s.Replica = Start(t, "--replicaof", "127.0.0.1", strconv.Itoa(s.Master.Port))
	s.Replica.awaitSync()
	dir := t.TempDir()
	s.watcher = launch(t, func(port int) []string {
		path := filepath.Join(dir, "sentinel.conf")
		text := fmt.Appendf(nil, "bind 127.0.0.1\nport %d\ndir %q\nsentinel monitor %s 127.0.0.1 %d 1\n",
			port, dir, masterName, s.Master.Port)
		providertest.Must(t, os.WriteFile(path, text, 0o600))
		return []string{path, "--sentinel"}
	})
	return s
}

// Config reaches the master through the sentinel.
func (s *Sentinel) Config() providers.Config {
	config := s.watcher.Config()
	config.Sentinel = &providers.Sentinel{Master: masterName}
	return config
}

// Failover makes the replica the master, and ends the old one as a crash would.
func (s *Sentinel) Failover() {
	s.Promote()
	s.Master.Kill()
}

// Promote makes the replica the master. The old one takes writes for some seconds more.
func (s *Sentinel) Promote() {
	t := s.watcher.t
	t.Helper()
	// A link refuses a sentinel as its server, so one of the master's is borrowed.
	conn, err := Dial(t, s.Master.Config()).Take(t.Context(), s.watcher.Address(), 0)
	providertest.Must(t, err)
	ask := func(what string) link.Reply {
		replies, err := conn.Do(t.Context(), link.Cmd("SENTINEL", what, masterName))
		providertest.Must(t, err)
		return replies[0]
	}
	Eventually(t, "the failover starts", func() bool { return ask("FAILOVER").Kind != link.Error })
	Eventually(t, "the replica is the master", func() bool {
		return ask("get-master-addr-by-name").At(1).Int() == int64(s.Replica.Port)
	})
}
