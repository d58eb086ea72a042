package redis

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"keyplan/providers"
	"keyplan/providers/redis/link"
	"keyplan/providers/tokenizer"
)

var schemes = []string{
	"redis", "rediss", "valkey", "valkeys", "unix", "redis+unix",
	"redis+sentinel", "rediss+sentinel", "redis-sentinel", "rediss-sentinel", "sentinel",
}

// badURL never quotes the URL, any part of which may be a misplaced password.
func badURL(fault string) error {
	return providers.Errorf(providers.CodeInvalid, "This URL %s. The form is redis://user:password@host:port/database, with characters such as @ / # ? %% in a password percent-encoded.", fault)
}

func parseURL(text string) (providers.Config, error) {
	config := providers.Config{Engine: engineID}
	scheme, rest, _ := strings.Cut(strings.TrimSpace(tokenizer.CleanBuffer(text)), "://")
	scheme = strings.ToLower(scheme)
	if !slices.Contains(schemes, scheme) {
		return config, badURL("is not one of Redis")
	}
	// net/url takes one host, and a sentinel URL lists several.
	end := strings.IndexAny(rest+"/", "/?#")
	at := strings.LastIndexByte(rest[:end], '@') + 1
	hosts := rest[at:end]
	u, err := url.Parse("redis://" + rest[:at] + "host" + rest[end:])
	if err != nil {
		return config, badURL("cannot be read")
	}
	if password, ok := u.User.Password(); ok {
		config.User, config.Secrets.Password = u.User.Username(), password
	} else {
		// As redis-cli has it, a lone word before the @ is the password.
		config.Secrets.Password = u.User.Username()
	}
	if strings.HasPrefix(scheme, "rediss") || scheme == "valkeys" {
		config.TLS = &providers.TLS{}
	}
	switch {
	case strings.HasSuffix(scheme, "unix"):
		err = readSocket(&config, hosts, u)
	case strings.Contains(u.EscapedPath()+u.EscapedFragment(), "@") || (at == 0 && strings.Contains(u.RawQuery, "@")):
		err = badURL("has an @ after its host")
	case strings.HasSuffix(scheme, "sentinel"):
		err = readSentinels(&config, hosts, u)
	default:
		err = readServer(&config, hosts, u)
	}
	if err == nil {
		err = readParameters(&config, u.RawQuery)
	}
	if err = cmp.Or(err, checkURL(config)); err != nil {
		return providers.Config{}, err
	}
	return config, nil
}

func checkURL(config providers.Config) error {
	if config.Database != "" && !isNumber(config.Database) {
		return badURL("has a database that is not a number")
	}
	if config.Sentinel != nil && config.Sentinel.Master == "" {
		return badURL("names no master, as redis+sentinel://host:26379/master does")
	}
	return nil
}

func isNumber(text string) bool {
	_, err := strconv.ParseUint(text, 10, 31)
	return err == nil
}

func readSocket(config *providers.Config, hosts string, u *url.URL) error {
	config.Socket = u.Path
	if hosts != "" || u.Path == "" || u.Fragment != "" {
		return badURL("needs the socket's whole path, as in unix:///run/redis.sock")
	}
	return nil
}

func readServer(config *providers.Config, hosts string, u *url.URL) (err error) {
	if strings.Contains(hosts, ",") {
		return badURL("lists several hosts, where one node is enough to find a cluster")
	}
	if u.Fragment != "" {
		return badURL("has a # after its host")
	}
	config.Database = strings.Trim(u.Path, "/")
	config.Host, config.Port, err = splitAddress(hosts, link.DefaultPort)
	return err
}

// readSentinels takes /master/database, and Lettuce's /database#master.
func readSentinels(config *providers.Config, hosts string, u *url.URL) error {
	config.Sentinel = &providers.Sentinel{Master: u.Fragment}
	config.Database = strings.Trim(u.Path, "/")
	if u.Fragment == "" && !isNumber(config.Database) {
		config.Sentinel.Master, config.Database, _ = strings.Cut(config.Database, "/")
	}
	for i, address := range strings.Split(hosts, ",") {
		host, port, err := splitAddress(address, link.DefaultSentinelPort)
		if err != nil {
			return err
		}
		if i == 0 {
			config.Host, config.Port = host, port
		} else {
			config.Sentinel.Others = append(config.Sentinel.Others, net.JoinHostPort(host, strconv.Itoa(port)))
		}
	}
	return nil
}

func splitAddress(address string, defaultPort int) (host string, port int, err error) {
	u, err := url.Parse("//" + address)
	if err != nil || (strings.Contains(u.Hostname(), ":") && address[0] != '[') {
		return "", 0, badURL("has a host or port that cannot be read (an IPv6 address goes in brackets)")
	}
	port, err = strconv.Atoi(cmp.Or(u.Port(), strconv.Itoa(defaultPort)))
	if err != nil || port < 1 || port > 65535 {
		return "", 0, badURL("has a port outside 1 to 65535")
	}
	return cmp.Or(u.Hostname(), "localhost"), port, nil
}

func readParameters(config *providers.Config, query string) error {
	parameters, err := url.ParseQuery(query)
	if err != nil {
		return badURL("has parameters that cannot be read")
	}
	var secure providers.TLS
	var sentinel providers.Sentinel
	wantsTLS := config.TLS != nil
	for name, values := range parameters {
		name, value := strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name)), values[len(values)-1]
		on, notBool := strconv.ParseBool(value)
		switch field := textParameter(name, config, &secure, cmp.Or(config.Sentinel, &sentinel)); {
		case field != nil:
			*field = value
		case (name == "ssl" || name == "tls") && notBool == nil:
			wantsTLS = wantsTLS || on
		case (name == "skipverify" || name == "insecure") && notBool == nil:
			secure.SkipVerify = on
		case name == "sslcertreqs":
			secure.SkipVerify = strings.HasSuffix(strings.ToLower(value), "none")
		case !tunesAnotherClient(name):
			return badURL("has a parameter that Keyplan does not know")
		}
	}
	if wantsTLS || secure != (providers.TLS{}) {
		config.TLS = &secure
	}
	if sentinel.Master != "" {
		config.Sentinel = &sentinel
	}
	return nil
}

// textParameter knows the spellings of redis-cli, go-redis, redis-py and Lettuce.
func textParameter(name string, config *providers.Config, secure *providers.TLS, sentinel *providers.Sentinel) *string {
	switch name {
	case "db", "database":
		return &config.Database
	case "user", "username":
		return &config.User
	case "password":
		return &config.Secrets.Password
	case "cacert", "sslcacerts":
		return &secure.CAFile
	case "cert", "sslcertfile":
		return &secure.CertFile
	case "key", "sslkeyfile":
		return &secure.KeyFile
	case "sni":
		return &secure.ServerName
	case "master", "mastername", "sentinelmasterid":
		return &sentinel.Master
	case "sentinelusername":
		return &sentinel.User
	case "sentinelpassword":
		return &config.Secrets.Sentinel
	}
	return nil
}

// tunesAnotherClient reports whether a parameter of an application's URL has no
// bearing on which database is reached, or how safely.
func tunesAnotherClient(name string) bool {
	return slices.ContainsFunc([]string{"timeout", "pool", "retr", "conn", "keepalive", "protocol", "clientname",
		"healthcheck", "decode", "encoding", "family"},
		func(word string) bool { return strings.Contains(name, word) })
}
