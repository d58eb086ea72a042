package postgres

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"keyplan/internal/texts"
	"keyplan/providers"
)

const (
	defaultDatabase = "postgres"
	// socketPrefix starts the name of a server's socket, and its port ends it.
	socketPrefix = ".s.PGSQL."
)

func badURL(why string) error {
	return providers.Errorf(providers.CodeInvalid, "This is not a PostgreSQL URL that Keyplan can use: %s.", why)
}

func parseURL(text string) (providers.Config, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(text), "://")
	// libpq takes a socket's directory, escaped, as the host, which net/url does not.
	if at := strings.LastIndexByte(rest, '@') + 1; strings.HasPrefix(strings.ToUpper(rest[at:]), "%2F") {
		end := at + strings.IndexAny(rest[at:]+"/", "/?")
		rest = rest[:at] + strings.ReplaceAll(rest[at:end], "%", "%25") + rest[end:]
	}
	parsed, err := url.Parse(scheme + "://" + rest)
	if err != nil || strings.Contains(rest, "#") || cutsPassword(parsed) || (parsed.Scheme != "postgres" && parsed.Scheme != "postgresql") {
		return providers.Config{}, badURL("write postgres://user:password@host:5432/database, with any / ? # @ or % in the password percent-encoded")
	}
	query, err := url.ParseQuery(parsed.RawQuery)
	if err != nil {
		return providers.Config{}, badURL("its parameters are malformed")
	}
	host, _ := url.PathUnescape(parsed.Hostname())
	password, _ := parsed.User.Password()
	settings := map[string]string{"host": cmp.Or(host, parsed.Hostname()), "port": parsed.Port(), "user": parsed.User.Username(),
		"password": password, "dbname": strings.TrimPrefix(parsed.Path, "/")}
	for name, values := range query {
		settings[strings.ToLower(name)] = values[len(values)-1]
	}
	return configOf(settings)
}

// cutsPassword reports whether a bare / or ? in a password has ended the host early, which
// would put the rest of the password in the database's name or the options.
func cutsPassword(parsed *url.URL) bool {
	for parameter := range strings.SplitSeq(parsed.RawQuery, "&") {
		if name, _, _ := strings.Cut(parameter, "="); strings.Contains(name, "@") {
			return true
		}
	}
	return strings.Contains(parsed.EscapedPath(), "@")
}

// configOf moves libpq's settings to their places in a Config, and the rest to its Options.
func configOf(settings map[string]string) (config providers.Config, err error) {
	take := func(name string) string {
		defer delete(settings, name)
		return settings[name]
	}
	config = providers.Config{Engine: id, Host: take("host"), User: take("user"), Database: take("dbname")}
	// As in libpq, a URL that names no database means the one named after the user.
	config.Database = cmp.Or(config.Database, config.User)
	config.Secrets.Password = take("password")
	if port := take("port"); port != "" {
		if config.Port, err = strconv.Atoi(port); err != nil || config.Port < 1 || config.Port > 65535 {
			return providers.Config{}, badURL("its port is not a number from 1 to 65535")
		}
	}
	switch {
	case strings.Contains(config.Host, ","):
		return providers.Config{}, badURL("it lists several hosts, so keep one of them")
	case strings.HasPrefix(config.Host, "/"):
		config.Socket, config.Host = config.Host, ""
	}
	if take("ssl") == "true" && settings["sslmode"] == "" {
		settings["sslmode"] = "require"
	}
	if mode := settings["sslmode"]; mode == "require" || mode == "verify-ca" || mode == "verify-full" {
		config.TLS = &providers.TLS{CAFile: take("sslrootcert"), CertFile: take("sslcert"), KeyFile: take("sslkey")}
		config.TLS.SkipVerify = mode == "require" && config.TLS.CAFile == ""
		if settings["sslmode"] = "verify-ca"; mode == "verify-full" || config.TLS.SkipVerify {
			delete(settings, "sslmode")
		}
	}
	for name := range settings {
		if strings.Contains(name, "password") || strings.Contains(name, "secret") {
			return providers.Config{}, badURL("it holds a second secret, which could not be kept safe, so set PGSSLPASSWORD instead")
		}
	}
	if len(settings) > 0 {
		config.Options = settings
	}
	return config, nil
}

func databaseOf(config providers.Config) string { return cmp.Or(config.Database, defaultDatabase) }

// endpoint returns the host, or the directory of the socket, and the port.
func endpoint(config providers.Config) (host, port string) {
	port = strconv.Itoa(cmp.Or(config.Port, defaultPort))
	if number, ok := strings.CutPrefix(filepath.Base(config.Socket), socketPrefix); ok {
		return filepath.Dir(config.Socket), number
	}
	return cmp.Or(config.Socket, strings.Trim(config.Host, "[]"), "localhost"), port
}

func address(config providers.Config) string {
	host, port := endpoint(config)
	if config.Socket != "" {
		return filepath.Join(host, socketPrefix+port)
	}
	return net.JoinHostPort(host, port)
}

// driverConfig leaves what a Config does not say to libpq's environment and ~/.pgpass.
func driverConfig(config providers.Config) (*pgconn.Config, error) {
	if config.SSH != nil {
		return nil, providers.Errorf(providers.CodeUnsupported, "Keyplan has no SSH tunnel for PostgreSQL. Forward a port with ssh -L, and connect to that.")
	}
	settings := map[string]string{"application_name": "Keyplan", "connect_timeout": "10"}
	maps.Copy(settings, config.Options)
	settings["host"], settings["port"] = endpoint(config)
	settings["user"], settings["dbname"] = config.User, databaseOf(config)
	settings["client_encoding"], settings["standard_conforming_strings"] = "UTF8", "on"
	if tls := config.TLS; tls != nil {
		settings["sslrootcert"], settings["sslcert"], settings["sslkey"] = tls.CAFile, tls.CertFile, tls.KeyFile
		if tls.SkipVerify {
			settings["sslmode"], settings["sslrootcert"] = "require", ""
		} else if settings["sslmode"] != "verify-ca" {
			settings["sslmode"] = "verify-full"
		}
	}
	query := url.Values{}
	for name, value := range settings {
		if value != "" {
			query.Set(name, value)
		}
	}
	// The password is set afterwards, so that no error can quote it.
	parsed, err := pgconn.ParseConfig("postgres://?" + strings.ReplaceAll(query.Encode(), "+", "%20"))
	if err != nil {
		return nil, providers.Errorf(providers.CodeInvalid, "The connection's settings cannot be used: %s.", texts.Escape(lastClause(err)))
	}
	parsed.Password = cmp.Or(config.Secrets.Password, parsed.Password)
	if config.TLS != nil && config.TLS.ServerName != "" && parsed.TLSConfig != nil {
		parsed.TLSConfig.ServerName = config.TLS.ServerName
	}
	return parsed, nil
}

// lastClause returns a driver's error without the connection string that it starts with.
func lastClause(err error) string {
	message := err.Error()
	if _, cause, ok := strings.Cut(message, "`:"); ok {
		message = cause
	}
	lines := strings.Split(strings.TrimSpace(message), "\n")
	return strings.TrimSpace(lines[len(lines)-1])
}
