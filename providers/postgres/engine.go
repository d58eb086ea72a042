// Package postgres is the engine for PostgreSQL servers.
package postgres

import (
	"context"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/relational"
)

const (
	id, title   = "postgres", "PostgreSQL"
	defaultPort = 5432
)

// Engine declares PostgreSQL.
var Engine = &providers.Engine{
	ID:     id,
	Title:  title,
	Labels: relational.Labels(title, "SELECT version()"),
	Server: &providers.ServerKind{
		Schemes: schemes, DefaultPort: defaultPort, DefaultDatabase: defaultDatabase,
		UserLabel: "Role", TLS: true, SSH: true, Socket: true, ParseURL: parseURL,
	},
	Open: open,
}

type provider struct{ *relational.Database }

var _ providers.DatabaseLister = provider{}

func open(ctx context.Context, config providers.Config) (providers.Provider, error) {
	backend, err := newServer(config)
	if err != nil {
		return nil, err
	}
	connected, err := backend.Connect(ctx, relational.ForReading)
	if err != nil {
		_ = backend.Close()
		return nil, err
	}
	first := connected.(*conn)
	rows, err := first.exec(ctx, pureQuery)
	if err != nil {
		return nil, errors.Join(connectError(config, err), first.Close(), backend.Close())
	}
	dialect := &relational.Dialect{Syntax: syntax}
	dialect.Pure, dialect.RiskyFields = namesIn(rows[0][0]), namesIn(rows[0][1])
	version, _, _ := strings.Cut(first.raw.ParameterStatus("server_version"), " ")
	status := providers.Status{Address: address(config), Database: databaseOf(config)}
	status.Version = title + " " + texts.Escape(version)
	return provider{relational.New(backend, first, dialect, status)}, nil
}

// pureQuery lists the names under which every function is harmless: built in or an
// extension's compiled code, and not volatile, or else volatile only in its answer.
// What a user's own function declares about itself proves nothing. It then lists the
// other names that can take one argument.
const pureQuery = `SELECT json_agg(proname) FILTER (WHERE pure), json_agg(proname) FILTER (WHERE unary AND NOT pure)
	FROM (
	SELECT proname, bool_or(pronargs > 0 AND pronargs - pronargdefaults <= 1
		AND proargtypes[0] <> 'internal'::regtype) AS unary,
	bool_and(CASE WHEN oid < 16384 THEN provolatile <> 'v' OR proname = ANY ('{
			array_sample, array_shuffle, clock_timestamp, current_query, currval, gen_random_uuid, lastval, pg_blocking_pids,
			pg_current_wal_flush_lsn, pg_current_wal_insert_lsn, pg_current_wal_lsn, pg_database_size, pg_indexes_size,
			pg_is_in_recovery, pg_last_wal_receive_lsn, pg_last_wal_replay_lsn, pg_last_xact_replay_timestamp,
			pg_partition_ancestors, pg_partition_tree, pg_relation_size, pg_sleep, pg_sleep_for, pg_table_size,
			pg_tablespace_size, pg_total_relation_size, random, random_normal, timeofday, uuidv4, uuidv7}')
		ELSE provolatile = 'i' AND prolang IN (12, 13) END) AS pure
	FROM pg_catalog.pg_proc GROUP BY proname) AS functions`

// namesIn returns the set of the strings in a JSON list.
func namesIn(list []byte) relational.Words {
	names := map[string]bool{}
	for _, name := range gjson.ParseBytes(list).ForEach {
		names[name.Str] = true
	}
	return func(name string) bool { return names[name] }
}

// Databases implements [providers.DatabaseLister].
func (p provider) Databases(ctx context.Context) ([]providers.Database, error) {
	rows, err := p.Read(ctx, `SELECT datname FROM pg_database
		WHERE datallowconn AND NOT datistemplate AND has_database_privilege(oid, 'CONNECT') ORDER BY datname`)
	databases := make([]providers.Database, len(rows))
	for i, row := range rows {
		databases[i] = providers.Database{Name: row[0].Text, Keys: providers.Unknown}
	}
	return databases, err
}
