package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tunnel"
)

const (
	defaultDatabase = "postgres"
	// socketPrefix starts the name of a server's socket, and its port ends it.
	socketPrefix   = ".s.PGSQL."
	connectTimeout = 10 * time.Second
	// clientOnly are libpq's parameters that the driver does not know, and would send to the
	// server as settings. Those that applyClientOnly does not read have no bearing here.
	clientOnly = `fallback_application_name gssdelegation gssencmode gsslib hostaddr keepalives keepalives_count
		keepalives_idle keepalives_interval load_balance_hosts oauth_client_id oauth_issuer oauth_scope requirepeer
		ssl_max_protocol_version ssl_min_protocol_version sslcompression sslcrl sslcrldir sslkeylogfile tcp_user_timeout`
)

// variables are those of libpq's environment that the driver does not read, by parameter.
var variables = map[string]string{
	"client_encoding": "PGCLIENTENCODING", "datestyle": "PGDATESTYLE", "geqo": "PGGEQO", "gssencmode": "PGGSSENCMODE",
	"requirepeer": "PGREQUIREPEER", "sslcrl": "PGSSLCRL", "sslcrldir": "PGSSLCRLDIR",
	"ssl_min_protocol_version": "PGSSLMINPROTOCOLVERSION", "ssl_max_protocol_version": "PGSSLMAXPROTOCOLVERSION",
}

var tlsVersions = map[string]uint16{
	"": 0, "tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11,
	"tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13,
}

func databaseOf(config providers.Config) string { return cmp.Or(config.Database, defaultDatabase) }

// endpoint returns the host, or the directory of the socket, and the port.
func endpoint(config providers.Config) (host, port string) {
	if number, ok := strings.CutPrefix(filepath.Base(config.Socket), socketPrefix); ok {
		return filepath.Dir(config.Socket), number
	}
	port = strconv.Itoa(cmp.Or(config.Port, defaultPort))
	return cmp.Or(config.Socket, config.Options["hostaddr"], tunnel.Host(config)), port
}

func address(config providers.Config) string {
	host, port := endpoint(config)
	if config.Socket != "" {
		return filepath.Join(host, socketPrefix+port)
	}
	return net.JoinHostPort(host, port)
}

func badSettings(why string) error {
	return providers.Errorf(providers.CodeInvalid, "The connection's settings cannot be used: %s.", why)
}

// driverURL always names the server and the database, so the environment cannot change them.
// It holds no password, which an error could quote.
func driverURL(config providers.Config) string {
	p := parameters{}
	maps.Copy(p, config.Options)
	host, port := endpoint(config)
	if config.Socket != "" || p["host"] == "" {
		p["host"] = host
	}
	p["port"], p["user"], p["dbname"] = port, config.User, databaseOf(config)
	if tls := config.TLS; tls != nil {
		p["sslrootcert"], p["sslcert"], p["sslkey"] = cmp.Or(tls.CAFile, p["sslrootcert"]), tls.CertFile, tls.KeyFile
		if tls.SkipVerify {
			p["sslmode"], p["sslrootcert"] = "require", ""
		} else if p["sslmode"] != "verify-ca" {
			p["sslmode"] = "verify-full"
		}
	}
	query := url.Values{}
	for name, value := range p {
		if value != "" {
			query.Set(name, value)
		}
	}
	return "postgres://?" + strings.ReplaceAll(query.Encode(), "+", "%20")
}

// driverConfig leaves what a Config does not say of how to connect to libpq's environment and ~/.pgpass.
func driverConfig(config providers.Config, dialer *tunnel.Dialer) (*pgconn.Config, error) {
	parsed, err := pgconn.ParseConfig(driverURL(config))
	if err != nil {
		return nil, badSettings(texts.Escape(lastClause(err)))
	}
	parsed.Password = cmp.Or(config.Secrets.Password, parsed.Password)
	parsed.ConnectTimeout = cmp.Or(parsed.ConnectTimeout, connectTimeout)
	if config.TLS != nil && config.TLS.ServerName != "" && parsed.TLSConfig != nil {
		parsed.TLSConfig.ServerName = config.TLS.ServerName
	}
	if host, _ := endpoint(config); config.SSH != nil || host != parsed.Host {
		parsed.LookupFunc = func(context.Context, string) ([]string, error) { return []string{host}, nil }
	}
	p := parameters(parsed.RuntimeParams)
	for name, variable := range variables {
		p.fallBack(name, os.Getenv(variable))
	}
	p.fallBack("application_name", cmp.Or(p["fallback_application_name"], "Keyplan"))
	p["standard_conforming_strings"] = "on"
	err = applyClientOnly(parsed, dialer, config.Socket != "")
	for name := range strings.FieldsSeq(clientOnly) {
		delete(p, name)
	}
	return parsed, err
}

// applyClientOnly refuses a protection that it cannot give, since to go on without would mislead.
func applyClientOnly(parsed *pgconn.Config, dialer *tunnel.Dialer, socket bool) error {
	p := parsed.RuntimeParams
	least, knownLeast := tlsVersions[strings.ToLower(p["ssl_min_protocol_version"])]
	most, knownMost := tlsVersions[strings.ToLower(p["ssl_max_protocol_version"])]
	switch {
	case socket && p["requirepeer"] != "":
		return badSettings("Keyplan cannot check who runs the server, so leave out requirepeer and PGREQUIREPEER")
	case !socket && p["gssencmode"] == "require":
		return badSettings("Keyplan has no GSSAPI encryption, so use sslmode in place of gssencmode=require or PGGSSENCMODE")
	case parsed.TLSConfig != nil && p["sslcrl"]+p["sslcrldir"] != "":
		return badSettings("Keyplan does not check revocation lists, so leave out sslcrl, sslcrldir, PGSSLCRL and PGSSLCRLDIR")
	case !knownLeast || !knownMost:
		return badSettings("a TLS version is written as TLSv1.2 or TLSv1.3")
	}
	for _, attempt := range append([]*pgconn.FallbackConfig{{TLSConfig: parsed.TLSConfig}}, parsed.Fallbacks...) {
		if attempt.TLSConfig != nil {
			attempt.TLSConfig.MinVersion, attempt.TLSConfig.MaxVersion = least, most
		}
	}
	number := func(name string) int {
		value, _ := strconv.Atoi(p[name])
		return value
	}
	keepAlive := net.KeepAliveConfig{
		Enable:   p["keepalives"] != "0",
		Idle:     time.Duration(number("keepalives_idle")) * time.Second,
		Interval: time.Duration(number("keepalives_interval")) * time.Second,
		Count:    number("keepalives_count"),
	}
	parsed.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if tcp, ok := conn.(*net.TCPConn); ok {
			// As in libpq, what the system does not have is left out.
			_ = tcp.SetKeepAliveConfig(keepAlive)
		}
		return conn, err
	}
	return nil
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
