package redistest

import (
	"strconv"
	"testing"

	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/process"
)

// Cluster is three masters. Starting one takes over two seconds, for which Redis
// holds a new master back, so tests do well to share it.
type Cluster struct {
	Masters []*Server

	t    testing.TB
	link *link.Link
}

// StartCluster runs an empty cluster.
func StartCluster(t testing.TB) *Cluster {
	t.Helper()
	c := &Cluster{t: t}
	const masters, slots = 3, 16384
	for i := range masters {
		s := c.join()
		s.Do("CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(i*slots/masters), strconv.Itoa((i+1)*slots/masters-1))
		c.Masters = append(c.Masters, s)
	}
	for _, s := range c.Masters {
		s.awaitCluster()
	}
	c.link = Dial(t, c.Config())
	return c
}

func (c *Cluster) join() *Server {
	dir, bus := c.t.TempDir(), ""
	s := launch(c.t, func(port int) []string {
		bus = strconv.Itoa(freePort(c.t))
		return append(process.Args(dir, port), "--cluster-enabled", "yes", "--cluster-port", bus,
			"--repl-diskless-sync-delay", "0")
	})
	// Equal epochs are settled at random, which can undo a failover.
	s.Do("CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(len(c.Masters)+1))
	for _, master := range c.Masters {
		master.Do("CLUSTER", "MEET", "127.0.0.1", strconv.Itoa(s.Port), bus)
	}
	return s
}

// AddReplica gives a master a replica, and waits until that has its data.
func (c *Cluster) AddReplica(master *Server) *Server {
	c.t.Helper()
	s, id := c.join(), master.Do("CLUSTER", "MYID").Text
	Eventually(c.t, "the replica knows its master", func() bool {
		return s.Send(link.Cmd("CLUSTER", "REPLICATE", id))[0].Kind != link.Error
	})
	s.awaitSync()
	s.awaitCluster()
	return s
}

func (s *Server) awaitCluster() {
	Eventually(s.t, "the node knows every slot", func() bool {
		return s.Do("CLUSTER", "INFO").InfoFields()["cluster_state"] == "ok"
	})
}

func (s *Server) awaitSync() {
	Eventually(s.t, "the replica is in step", func() bool {
		return s.Do("INFO", "replication").InfoFields()["master_link_status"] == "up"
	})
}

// Config names one node.
func (c *Cluster) Config() providers.Config { return c.Masters[0].Config() }

// Do sends a command to the master of args[1], and ends the test if it is refused.
func (c *Cluster) Do(args ...string) link.Reply {
	c.t.Helper()
	replies, err := c.link.Write(c.t.Context(), 0, link.Keyed(args...))
	providertest.Must(c.t, err)
	return accepted(c.t, args, replies[0])
}

// Flush empties every master.
func (c *Cluster) Flush() {
	for _, master := range c.Masters {
		master.Do("FLUSHALL")
	}
}
