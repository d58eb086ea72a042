package postgres

import (
	"context"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/relational"
)

// agentQuery gives the session's user and what it could do that a READ ONLY transaction
// does not stop, or NULL. It counts every role that the user can become.
const agentQuery = `SELECT session_user, (
	SELECT CASE WHEN r.rolsuper AND r.rolname = session_user THEN 'is a superuser'
		WHEN r.rolsuper THEN 'can become the superuser ' || r.rolname
		WHEN p.proname IS NULL THEN 'is a member of ' || r.rolname
		ELSE 'may call ' || p.proname END
	FROM pg_catalog.pg_roles r
	LEFT JOIN pg_catalog.pg_proc p ON pg_catalog.has_function_privilege(r.oid, p.oid, 'EXECUTE') AND p.prolang IN (12, 13)
		AND p.proname IN ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'pg_stat_file', 'lo_import', 'lo_export',
			'pg_file_write', 'pg_file_rename', 'pg_file_unlink')
		AND p.proacl IS NOT NULL
	WHERE pg_catalog.pg_has_role(session_user, r.oid, 'MEMBER') AND (r.rolsuper OR p.proname IS NOT NULL
		OR r.rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))
	ORDER BY r.rolname <> session_user LIMIT 1)`

// checkAgent refuses a user who can reach the server's files or programs.
func (c *conn) checkAgent(ctx context.Context, config providers.Config) error {
	rows, err := c.exec(ctx, agentQuery)
	if err != nil {
		return connectError(config, err)
	}
	user, power := rows[0][0], rows[0][1]
	if power == nil {
		return nil
	}
	return providers.Errorf(providers.CodePermission, `The role %s %s, so a read-only transaction would not keep it from the server's files or programs. `+
		`Make a role that can only read, and set it as this connection's agent user:
CREATE ROLE keyplan_agent LOGIN PASSWORD 'choose one';
GRANT CONNECT ON DATABASE %s TO keyplan_agent;
GRANT USAGE ON SCHEMA public TO keyplan_agent;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO keyplan_agent;`,
		texts.Name(string(user)), texts.Escape(string(power)), texts.Escape(relational.QuoteName(databaseOf(config))))
}
