package postgres

import (
	"context"
	"slices"
	"sync/atomic"

	"keyplan/providers"
	"keyplan/providers/relational"
	"keyplan/providers/tunnel"
)

// server is the backend: one database of one server.
type server struct {
	config providers.Config
	dialer *tunnel.Dialer
	// latest is what the newest connection found, since an address may come to lead elsewhere.
	latest atomic.Pointer[identity]
}

type identity struct {
	ids     []string
	replica bool
}

var _ relational.Identifier = (*server)(nil)

func newServer(config providers.Config) (*server, error) {
	s := &server{config: config}
	s.latest.Store(&identity{})
	// TLS starts within PostgreSQL's protocol, so it is left to the driver.
	config.TLS = nil
	var err error
	s.dialer, err = tunnel.NewDialer(title, config)
	return s, err
}

func (s *server) Close() error {
	s.dialer.Close()
	return nil
}

func (s *server) Identify() (ids []string, replica bool) {
	latest := s.latest.Load()
	return latest.ids, latest.replica
}

// startQuery tells one run of a server from all others, to any role, by the microsecond of its start.
const startQuery = `SELECT pg_catalog.to_char(pg_catalog.pg_postmaster_start_time() AT TIME ZONE 'UTC',
	'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), pg_catalog.pg_is_in_recovery()`

// observe learns which server a new connection has reached, as far as that will tell.
func (s *server) observe(ctx context.Context, c *conn) {
	rows, err := c.exec(ctx, startQuery)
	if err != nil {
		return
	}
	start := "postmaster:" + string(rows[0][0])
	found := identity{ids: s.latest.Load().ids, replica: string(rows[0][1]) == "t"}
	if !slices.Contains(found.ids, start) {
		found.ids = []string{start}
		// This one outlasts a restart, and standbys share it. Some hosts keep it from ordinary roles.
		if rows, err := c.exec(ctx, "SELECT system_identifier FROM pg_catalog.pg_control_system()"); err == nil {
			found.ids = append(found.ids, "system:"+string(rows[0][0]))
		}
	}
	s.latest.Store(&found)
}

func (s *server) Connect(ctx context.Context, purpose relational.Purpose) (relational.Conn, error) {
	config := s.config
	if purpose == relational.ForAgent {
		config, _ = config.AsAgent()
	}
	c, err := dial(ctx, config, s.dialer)
	if err != nil {
		return nil, err
	}
	if purpose == relational.ForWriting && config.ReadOnly {
		c.setup += "; SET default_transaction_read_only = on"
	}
	if _, err = c.exec(ctx, c.setup); err != nil {
		err = connectError(config, err)
	} else if purpose == relational.ForAgent {
		c.onlyReads, err = true, c.checkAgent(ctx, config)
	}
	if err != nil {
		_ = c.Close()
		return nil, err
	}
	s.observe(ctx, c)
	return c, nil
}
