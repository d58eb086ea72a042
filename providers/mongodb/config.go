package mongodb

import (
	"cmp"
	"net"
	"net/url"
	"strconv"
	"strings"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"keyplan/providers"
)

// Options that are not the driver's own. Names of options are kept in lower case.
const (
	// srvOption is set if Host is a name to look up SRV records under.
	srvOption = "srv"
	// moreHostsOption lists the seeds after the first, with commas.
	moreHostsOption = "morehosts"
)

func badURL(why string) error {
	return providers.Errorf(providers.CodeInvalid, "This is not a MongoDB URL that Keyplan can use: %s.", why)
}

// parseURL does its own cutting, since net/url takes one host and the driver's parser asks DNS.
func parseURL(text string) (providers.Config, error) {
	malformed := badURL("write mongodb://user:password@host:27017/database, with any / ? # @ or % in the password percent-encoded")
	scheme, rest, _ := strings.Cut(strings.TrimSpace(text), "://")
	at := strings.LastIndexByte(rest, '@') + 1
	end := at + strings.IndexAny(rest[at:]+"/", "/?")
	parsed, err := url.Parse(scheme + "://" + rest[:at] + "seed" + rest[end:])
	if err != nil || parsed.Host != "seed" || strings.Contains(rest, "#") || (parsed.Scheme != "mongodb" && parsed.Scheme != "mongodb+srv") {
		return providers.Config{}, malformed
	}
	config := providers.Config{Engine: id, User: parsed.User.Username(), Database: strings.TrimPrefix(parsed.Path, "/"), Options: map[string]string{}}
	config.Secrets.Password, _ = parsed.User.Password()
	query, err := url.ParseQuery(parsed.RawQuery)
	if err != nil || !setHosts(&config, rest[at:end]) {
		return providers.Config{}, malformed
	}
	for name, values := range query {
		name, value := strings.ToLower(name), values[len(values)-1]
		if strings.Contains(name, "password") || strings.Contains(value, "SESSION_TOKEN") {
			return providers.Config{}, badURL("it holds a second secret, which could not be kept safe, so leave that parameter out")
		}
		config.Options[name] = value
	}
	if parsed.Scheme == "mongodb+srv" {
		config.Options[srvOption] = "true"
	} else if config.User != "" && config.Database != "" && config.Options["authsource"] == "" && !external(config.Options["authmechanism"]) {
		// The user stays in this database when another is opened.
		config.Options["authsource"] = config.Database
	}
	moveTLS(&config)
	if len(config.Options) == 0 {
		config.Options = nil
	}
	return config, nil
}

// external reports whether a mechanism's users are kept outside MongoDB.
func external(mechanism string) bool {
	return mechanism != "" && !strings.HasPrefix(strings.ToUpper(mechanism), "SCRAM")
}

func setHosts(config *providers.Config, list string) bool {
	first, more, _ := strings.Cut(list, ",")
	if more != "" {
		config.Options[moreHostsOption] = more
	}
	if socket, err := url.PathUnescape(first); err == nil && strings.HasPrefix(socket, "/") {
		config.Socket = socket
		return true
	}
	seed, err := url.Parse("//" + first)
	if err != nil {
		return false
	}
	port, err := strconv.ParseUint(cmp.Or(seed.Port(), "0"), 10, 16)
	config.Host, config.Port = seed.Hostname(), int(port)
	return err == nil && config.Host != ""
}

// moveTLS moves the options on TLS to their place in the Config.
func moveTLS(config *providers.Config) {
	take := func(name string) string {
		defer delete(config.Options, name)
		return config.Options[name]
	}
	asked := strings.ToLower(cmp.Or(take("tls"), take("ssl")))
	tls := providers.TLS{CAFile: take("tlscafile"), CertFile: take("tlscertificatekeyfile")}
	tls.SkipVerify = cmp.Or(take("tlsinsecure"), take("tlsallowinvalidcertificates")) == "true"
	if asked == "false" {
		config.Options["tls"] = asked
	} else if asked != "" || tls != (providers.TLS{}) || config.Options[srvOption] != "" {
		config.TLS = &tls
	}
}

// hosts returns the servers to try first.
func hosts(config providers.Config) string {
	host := cmp.Or(strings.Trim(config.Host, "[]"), "localhost")
	switch {
	case config.Socket != "":
		return config.Socket
	case config.Options[srvOption] != "":
		return host
	}
	return strings.TrimSuffix(net.JoinHostPort(host, strconv.Itoa(cmp.Or(config.Port, defaultPort)))+","+config.Options[moreHostsOption], ",")
}

func clientOptions(config providers.Config) (*options.ClientOptions, error) {
	if config.SSH != nil {
		return nil, providers.Errorf(providers.CodeUnsupported, "Keyplan has no SSH tunnel for MongoDB. Forward a port with ssh -L, and connect to that.")
	}
	query := url.Values{"appname": {"Keyplan"}, "serverselectiontimeoutms": {"10000"}, "connecttimeoutms": {"10000"}}
	// As in mongosh, one host means that host, and not the replica set that it names.
	if given := config.Options; given[srvOption]+given[moreHostsOption]+given["replicaset"]+given["loadbalanced"] == "" {
		query.Set("directconnection", "true")
	}
	for name, value := range config.Options {
		if name != srvOption && name != moreHostsOption {
			query.Set(name, value)
		}
	}
	if config.TLS != nil {
		setTLS(query, *config.TLS)
	}
	scheme, user := "mongodb", ""
	if config.Options[srvOption] != "" {
		scheme += "+srv"
	}
	if config.User != "" {
		user = strings.TrimSuffix(escape(config.User)+":"+escape(config.Secrets.Password), ":") + "@"
	}
	settings := options.Client().ApplyURI(scheme + "://" + user + strings.ReplaceAll(hosts(config), "/", "%2F") + "/?" + query.Encode())
	if err := settings.Validate(); err != nil {
		return nil, badSettings(config, err)
	}
	if config.TLS != nil && settings.TLSConfig != nil {
		settings.TLSConfig.ServerName = config.TLS.ServerName
	}
	return settings, nil
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func setTLS(query url.Values, tls providers.TLS) {
	query.Set("tls", "true")
	if tls.CAFile != "" {
		query.Set("tlscafile", tls.CAFile)
	}
	if tls.CertFile != "" {
		query.Set("tlscertificatefile", tls.CertFile)
		query.Set("tlsprivatekeyfile", cmp.Or(tls.KeyFile, tls.CertFile))
	}
	if tls.SkipVerify {
		query.Set("tlsinsecure", "true")
	}
}

func badSettings(config providers.Config, err error) error {
	return providers.Errorf(providers.CodeInvalid, "The connection's settings cannot be used: %s.", scrub(err.Error(), config.Secrets.Password, escape(config.Secrets.Password)))
}
