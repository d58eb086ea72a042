package mongodb

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"keyplan/providers"
)

// Options that are not the driver's own. Names of options are kept in lower case.
const (
	// srvOption is set if Host is a name to look up SRV records under.
	srvOption = "srv"
	// moreHostsOption lists the seeds after the first, with commas.
	moreHostsOption = "morehosts"
)

// tagsOption is the one option that a URL may repeat. Its values are kept in order, with & between them.
const tagsOption = "readpreferencetags"

var schemes = []string{"mongodb", "mongodb+srv"}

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
	if err != nil || parsed.Host != "seed" || strings.Contains(rest, "#") || !slices.Contains(schemes, parsed.Scheme) {
		return providers.Config{}, malformed
	}
	config := providers.Config{Engine: id, User: parsed.User.Username(), Options: map[string]string{}}
	config.Database = strings.TrimPrefix(parsed.Path, "/")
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
		if name == tagsOption {
			value = strings.Join(values, "&")
		}
		config.Options[name] = value
	}
	if parsed.Scheme == "mongodb+srv" {
		config.Options[srvOption] = "true"
	}
	pinAuthSource(config)
	moveTLS(&config)
	if len(config.Options) == 0 {
		config.Options = nil
	}
	return config, nil
}

// pinAuthSource keeps the user in the URL's database when another is opened. SRV records name
// their own, and the users of mechanisms other than SCRAM are kept outside MongoDB.
func pinAuthSource(config providers.Config) {
	given := config.Options
	scram := strings.HasPrefix(strings.ToUpper(cmp.Or(given["authmechanism"], "SCRAM")), "SCRAM")
	if scram && config.User != "" && config.Database != "" && given["authsource"]+given[srvOption] == "" {
		given["authsource"] = config.Database
	}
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
