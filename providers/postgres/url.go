package postgres

import (
	"cmp"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgservicefile"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tunnel"
)

var schemes = []string{"postgres", "postgresql"}

// parameters are libpq's connection parameters, by name.
type parameters map[string]string

func (p parameters) take(name string) string {
	defer delete(p, name)
	return p[name]
}

// fallBack sets a parameter that was not given. One that was given empty stays so, as in libpq.
func (p parameters) fallBack(name, value string) {
	if _, given := p[name]; !given && value != "" {
		p[name] = value
	}
}

func badURL(why string) error {
	return providers.Errorf(providers.CodeInvalid, "This is not a PostgreSQL URL that Keyplan can use: %s.", why)
}

// parseURL takes the server, user and database that a URL leaves out from where psql would.
// They are fixed in the Config, so that a saved connection stays where it was made.
func parseURL(text string) (providers.Config, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(text), "://")
	// libpq takes a socket's directory, escaped, as the host, which net/url does not.
	if at := strings.LastIndexByte(rest, '@') + 1; strings.HasPrefix(strings.ToUpper(rest[at:]), "%2F") {
		end := at + strings.IndexAny(rest[at:]+"/", "/?")
		rest = rest[:at] + strings.ReplaceAll(rest[at:end], "%", "%25") + rest[end:]
	}
	parsed, err := url.Parse(scheme + "://" + rest)
	if err != nil || strings.Contains(rest, "#") || cutsPassword(parsed) || !slices.Contains(schemes, parsed.Scheme) {
		return providers.Config{}, badURL("write postgres://user:password@host:5432/database, with any / ? # @ or % in the password percent-encoded")
	}
	query, err := url.ParseQuery(parsed.RawQuery)
	if err != nil {
		return providers.Config{}, badURL("its parameters are malformed")
	}
	host, _ := url.PathUnescape(parsed.Hostname())
	password, _ := parsed.User.Password()
	settings := parameters{
		"host": cmp.Or(host, parsed.Hostname()), "port": parsed.Port(), "dbname": strings.TrimPrefix(parsed.Path, "/"),
		"user": parsed.User.Username(), "password": password,
	}
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	for name, values := range query {
		// The driver takes "database" for "dbname".
		name = strings.ToLower(name)
		if name == "database" {
			name = "dbname"
		}
		settings[name] = values[len(values)-1]
	}
	if err := settings.completePlace(); err != nil {
		return providers.Config{}, err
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

// completePlace fills in where to connect, and as whom: from the service, then the environment.
func (p parameters) completePlace() error {
	p.fallBack("service", os.Getenv("PGSERVICE"))
	service, err := p.readService()
	if err != nil {
		return err
	}
	for name, variable := range map[string]string{
		"host": "PGHOST", "hostaddr": "PGHOSTADDR", "port": "PGPORT", "dbname": "PGDATABASE", "user": "PGUSER",
	} {
		p.fallBack(name, cmp.Or(service[name], os.Getenv(variable)))
	}
	p["user"] = cmp.Or(p["user"], tunnel.LocalUser())
	p["dbname"] = cmp.Or(p["dbname"], p["user"])
	return nil
}

// readService returns the settings of the service, if one is named. It notes their file, in
// which the driver finds the password and the rest.
func (p parameters) readService() (map[string]string, error) {
	if p["service"] == "" {
		return nil, nil
	}
	home, _ := os.UserHomeDir()
	paths := []string{cmp.Or(p["servicefile"], os.Getenv("PGSERVICEFILE"), filepath.Join(home, ".pg_service.conf"))}
	if dir := os.Getenv("PGSYSCONFDIR"); dir != "" {
		paths = append(paths, filepath.Join(dir, "pg_service.conf"))
	}
	for _, path := range paths {
		file, err := pgservicefile.ReadServicefile(path)
		if os.IsNotExist(err) {
			continue
		} else if err != nil {
			return nil, badURL(texts.Name(path) + " cannot be read (" + tunnel.Cause(err) + ")")
		}
		if service, err := file.GetService(p["service"]); err == nil {
			p["servicefile"], err = filepath.Abs(path)
			return service.Settings, err
		}
	}
	return nil, badURL("the service " + texts.Name(p["service"]) + " is not in " + texts.Name(paths[0]))
}

// configOf moves the parameters to their places in a Config, and the rest to its Options.
func configOf(p parameters) (providers.Config, error) {
	config := providers.Config{Engine: id, User: p.take("user"), Database: p.take("dbname"), TLS: p.takeTLS()}
	config.Secrets.Password = p.take("password")
	// Host is where the connection goes. Beside a hostaddr, "host" only names the server for TLS and ~/.pgpass.
	config.Host = p.take("hostaddr")
	if config.Host == "" || strings.HasPrefix(p["host"], "/") {
		config.Host = cmp.Or(config.Host, p.take("host"))
	}
	switch {
	case strings.Contains(config.Host, ","):
		return providers.Config{}, badURL("it, its service or PGHOST lists several hosts, so name one of them")
	case strings.HasPrefix(config.Host, "/"):
		config.Socket, config.Host = config.Host, ""
	}
	if text := p.take("port"); text != "" {
		port, err := strconv.ParseUint(strings.TrimSpace(text), 10, 16)
		if err != nil || port == 0 {
			return providers.Config{}, badURL("the port that it, its service or PGPORT gives is not a number from 1 to 65535")
		}
		config.Port = int(port)
	}
	for name := range p {
		if strings.Contains(name, "password") || strings.Contains(name, "secret") || strings.HasPrefix(name, "scram_") {
			return providers.Config{}, badURL("it holds a second secret, which could not be kept safe, so set PGSSLPASSWORD instead")
		}
	}
	if len(p) > 0 {
		config.Options = p
	}
	return config, nil
}

// takeTLS returns nil unless the parameters insist on TLS.
func (p parameters) takeTLS() *providers.TLS {
	ssl, required := p.take("ssl"), p.take("requiressl")
	if ssl == "true" || required == "1" {
		p.fallBack("sslmode", "require")
	}
	mode := p["sslmode"]
	if mode != "require" && mode != "verify-ca" && mode != "verify-full" {
		return nil
	}
	tls := &providers.TLS{CertFile: p.take("sslcert"), KeyFile: p.take("sslkey")}
	tls.SkipVerify = mode == "require" && p["sslrootcert"] == ""
	// "system" is no file, but the system's roots.
	if p["sslrootcert"] != "system" {
		tls.CAFile = p.take("sslrootcert")
	}
	p["sslmode"] = "verify-ca"
	if mode == "verify-full" || tls.SkipVerify {
		delete(p, "sslmode")
	}
	return tls
}
