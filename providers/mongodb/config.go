package mongodb

import (
	"net/url"
	"strings"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"keyplan/providers"
	"keyplan/providers/tunnel"
)

// hosts returns the servers to try first.
func hosts(config providers.Config) string {
	switch {
	case config.Socket != "":
		return config.Socket
	case config.Options[srvOption] != "":
		return tunnel.Host(config)
	}
	return strings.TrimSuffix(tunnel.Address(config, defaultPort)+","+config.Options[moreHostsOption], ",")
}

// namesOneHost reports whether a configuration means one host and, as in mongosh, not the
// replica set that the host belongs to.
func namesOneHost(config providers.Config) bool {
	given := config.Options
	return given[srvOption]+given[moreHostsOption]+given["replicaset"]+given["loadbalanced"] == "" &&
		given["directconnection"] == ""
}

func clientOptions(config providers.Config) (*options.ClientOptions, error) {
	query := url.Values{"appname": {"Keyplan"}, "serverselectiontimeoutms": {"10000"}, "connecttimeoutms": {"10000"}}
	if namesOneHost(config) {
		query.Set("directconnection", "true")
	}
	for name, value := range config.Options {
		if name == tagsOption {
			query[name] = strings.Split(value, "&")
		} else if name != srvOption && name != moreHostsOption {
			query.Set(name, value)
		}
	}
	scheme, user := "mongodb", ""
	if config.Options[srvOption] != "" {
		scheme += "+srv"
	}
	if config.User != "" {
		user = strings.TrimSuffix(escape(config.User)+":"+escape(config.Secrets.Password), ":") + "@"
	}
	seeds := strings.ReplaceAll(hosts(config), "/", "%2F")
	settings := options.Client().ApplyURI(scheme + "://" + user + seeds + "/?" + query.Encode())
	if err := settings.Validate(); err != nil {
		return nil, badSettings(config, err)
	}
	if config.TLS == nil {
		return settings, nil
	}
	tls, err := tunnel.TLSConfig(config.TLS)
	if err != nil {
		return nil, err
	}
	// The driver has options of its own for a certificate and its key in two files.
	if settings.TLSConfig != nil {
		tls.Certificates = append(tls.Certificates, settings.TLSConfig.Certificates...)
	}
	return settings.SetTLSConfig(tls), nil
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func badSettings(config providers.Config, err error) error {
	cause := scrub(err.Error(), config.Secrets.Password, escape(config.Secrets.Password))
	return providers.Errorf(providers.CodeInvalid, "The connection's settings cannot be used: %s.", cause)
}
