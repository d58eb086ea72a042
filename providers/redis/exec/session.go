package exec

import (
	"context"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

// session is the connections of one user at a time, all in one database. It takes
// each from the link when it is first needed.
type session struct {
	*Shared
	db    int
	conns map[string]*link.Conn
	// noTimeout lifts the limit on how long the server may stay silent.
	noTimeout bool
}

func (s *Shared) newSession(db int) *session {
	return &session{Shared: s, db: db, conns: map[string]*link.Conn{}}
}

// release gives the connections back. They must carry no state.
func (s *session) release() {
	for _, conn := range s.conns {
		conn.Release()
	}
	clear(s.conns)
}

func (s *session) close() {
	for _, conn := range s.conns {
		conn.Close()
	}
	clear(s.conns)
}

func (s *session) do(ctx context.Context, node string, commands ...link.Command) ([]link.Reply, error) {
	conn := s.conns[node]
	if conn == nil {
		var err error
		if conn, err = s.link.Take(ctx, node, s.db); err != nil {
			return nil, err
		}
		s.conns[node] = conn
		if s.noTimeout {
			conn.WaitForever()
		}
	}
	replies, err := conn.Do(ctx, commands...)
	if err != nil && conn.Broken() {
		delete(s.conns, node)
	}
	return replies, err
}

// nodeOf returns the master of the call's first key, or the default one.
func (s *session) nodeOf(call *command.Call) string {
	if len(call.Keys) == 0 {
		return s.link.DefaultNode()
	}
	return s.link.NodeFor(call.Keys[0].Name)
}

// send sends one command and follows a cluster's redirections, after which it has not run.
func (s *session) send(ctx context.Context, node string, cmd link.Command) (link.Reply, error) {
	commands := []link.Command{cmd}
	for redirects := 0; ; redirects++ {
		replies, err := s.do(ctx, node, commands...)
		if err != nil {
			return link.Reply{}, err
		}
		reply := replies[len(replies)-1]
		next, ask, ok := reply.Redirect(node)
		// A script can return any error, so only a cluster's word is followed.
		if !ok || !s.link.Cluster() || redirects == link.MaxRedirects {
			return reply, nil
		}
		node, commands = next, []link.Command{cmd}
		if ask {
			commands = []link.Command{link.Cmd("ASKING"), cmd}
		} else {
			_ = s.link.Refresh(ctx) // The redirection is followed whether or not the layout can be read.
		}
	}
}

// run runs a statement that leaves its connection as it was.
func (s *session) run(ctx context.Context, r request) (*providers.Result, error) {
	result, err := s.dispatch(ctx, r)
	if s.roleInDoubt(r.call, err) {
		_ = s.link.Reidentify(ctx) // The statement's own outcome is what counts.
	}
	return result, err
}

// roleInDoubt reports whether a statement shows that the server may have become a replica
// or a master, which does not end a connection.
func (s *session) roleInDoubt(call *command.Call, err error) bool {
	switch {
	case s.link.Cluster():
		return false
	case call.Class != command.Write:
		return err == nil && (call.Name == "REPLICAOF" || call.Name == "SLAVEOF")
	case err != nil:
		return providers.CodeOf(err) == providers.CodeStatement && !s.link.Status().Replica
	}
	return s.link.Status().Replica
}

func (s *session) dispatch(ctx context.Context, r request) (*providers.Result, error) {
	switch {
	case r.options.Rehearse:
		return s.rehearse(ctx, r)
	case slices.Contains(busyCommands, r.call.Name):
		return s.runWhileBusy(ctx, r)
	case isScan(r.call):
		return s.scan(ctx, r.call, r.options)
	case s.link.Cluster() && slices.Contains(clusterWide, r.call.Name):
		return s.runEverywhere(ctx, r)
	case r.call.Class == command.Write && len(r.call.Keys) > 0:
		return s.write(ctx, r)
	}
	return s.runPlain(ctx, r)
}

// busyCommands are those that a server takes while a script holds it.
var busyCommands = []string{"SCRIPT KILL", "FUNCTION KILL", "FUNCTION STATS", "SHUTDOWN"}

func (s *session) runWhileBusy(ctx context.Context, r request) (*providers.Result, error) {
	if len(s.conns) == 0 {
		// A new connection to any other database needs SELECT, which is not among them.
		s = s.newSession(0)
		defer s.release()
	}
	nodes := []string{s.link.DefaultNode()}
	if strings.HasSuffix(r.call.Name, "KILL") {
		nodes = s.link.Masters()
	}
	reply := link.Reply{Kind: link.Error, Text: "NOTBUSY"}
	for i := 0; i < len(nodes) && reply.Is("NOTBUSY"); i++ {
		var err error
		reply, err = s.send(ctx, nodes[i], capped(r.call.Args, r.options))
		if r.call.Name == "SHUTDOWN" && link.Dropped(err) {
			reply = link.Reply{Kind: link.Status, Text: "The server closed the connection, as it does when it shuts down."}
		} else if err != nil {
			return nil, lostReply(r, err)
		}
	}
	return shape(r.call, reply, r.options)
}

// runPlain sends the statement alone.
func (s *session) runPlain(ctx context.Context, r request) (*providers.Result, error) {
	node := s.nodeOf(r.call)
	reply, err := s.send(ctx, node, capped(r.call.Args, r.options))
	if err != nil {
		return nil, lostReply(r, err)
	}
	result, err := shape(r.call, reply, r.options)
	if err == nil && s.link.Cluster() && len(r.call.Keys) == 0 {
		result.Notes = append(result.Notes, "This went to "+texts.Name(node)+" alone, one master of the cluster.")
	}
	return result, err
}

// lostReply is the error for a statement that got no reply.
func lostReply(r request, err error) error {
	switch {
	case r.statement.ReadOnly:
		return err
	case r.call.Waits && link.Sent(err) && providers.CodeOf(err) == providers.CodeStopped:
		return providers.Errorf(providers.CodeStopped, "Stopped waiting. Data that arrives from now on is left alone.")
	}
	return link.WriteError(err)
}
