package workbench

import (
	"cmp"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"keyplan/internal/settings"
	"keyplan/providers"
)

// SampleTarget names a private copy of the embedded sample.
const SampleTarget = settings.SampleName

// Target is a database to open.
type Target struct {
	settings.Profile
	// Saved is true for a saved connection.
	Saved  bool
	Sample bool
	// bare is the host:port that the target was given as, if it was.
	bare string
}

// Text returns what [Workbench.Resolve] turns back into this target, or "" for a
// URL that was not saved, since that may hold a password.
func (t Target) Text() string {
	if t.Saved || t.Sample {
		return t.Name
	}
	return cmp.Or(t.Config.Path, t.bare)
}

// Equal reports whether two targets lead to the same place in the same way, with the same marks.
func (t Target) Equal(other Target) bool {
	return reflect.DeepEqual(t.Config, other.Config) &&
		t.Production == other.Production && t.Colour == other.Colour && t.Separator == other.Separator
}

// Resolve reads a target as people give it: a saved connection's name, "sample",
// a URL, a file, or host:port. Its errors never quote a URL.
func (w *Workbench) Resolve(text string) (Target, error) {
	_ = w.Settings.Reload() // a failure shows in the marks
	if profile, ok := w.Settings.Get().Connection(text); ok {
		profile.Config.Secrets = w.Settings.Secrets(profile)
		return Target{Profile: profile, Saved: true}, nil
	}
	if text == SampleTarget {
		engine := w.engineByExtension(w.sample.FileName)
		profile := settings.Profile{Name: text, Config: providers.Config{Engine: engine.ID}}
		return Target{Profile: profile, Sample: true}, nil
	}
	config, err := w.ParseAddress(text)
	target := w.TargetOf(config)
	if !strings.Contains(text, "://") {
		target.bare = w.address(config)
	}
	return target, err
}

// mayHoldPassword matches what no error may quote: credentials, a connection string, a client's options.
var mayHoldPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[@=]|\s-\S`) })

// ParseAddress reads a URL, a file's path or host:port.
func (w *Workbench) ParseAddress(text string) (providers.Config, error) {
	trimmed := strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if scheme, _, isURL := strings.Cut(trimmed, "://"); isURL {
		return w.parseURL(strings.ToLower(scheme), trimmed)
	}
	_, missing := os.Stat(text)
	if missing != nil && mayHoldPassword().MatchString(text) {
		return providers.Config{}, providers.Errorf(providers.CodeNotFound, "There is no such file. For a server with a user, a password or options, give a whole URL, such as redis://user:password@host:6379.")
	}
	if missing == nil || w.engineByExtension(text) != nil {
		return w.fileConfig(text)
	}
	host, port, err := net.SplitHostPort(trimmed)
	engine := w.findEngine(func(e *providers.Engine) bool { return e.Server != nil && e.Server.BareAddress })
	if err != nil || engine == nil || strings.ContainsAny(text, `/\`) {
		return w.fileConfig(text)
	}
	number, err := ParsePort(port)
	return providers.Config{Engine: engine.ID, Host: cmp.Or(host, "localhost"), Port: number}, err
}

// ParseHost reads the host and the port of a form. The host may come with its own
// port. A port that is not given is 0.
func ParseHost(hostText, portText string) (host string, port int, err error) {
	host, portText = strings.TrimSpace(hostText), strings.TrimSpace(portText)
	if name, own, err := net.SplitHostPort(host); err == nil && !strings.ContainsAny(host, "/@") {
		if own != "" && portText != "" && own != portText {
			return "", 0, providers.Errorf(providers.CodeInvalid, "The host ends in one port, and the port box holds another. Keep one of them.")
		}
		host, portText = name, cmp.Or(own, portText)
	}
	_, notIP := netip.ParseAddr(strings.Trim(host, "[]"))
	if notIP != nil && strings.ContainsAny(host, ":/@=, \t") {
		return "", 0, providers.Errorf(providers.CodeInvalid, "The host is a name or an address, such as db.example.com. A whole URL goes into the URL box.")
	}
	if portText != "" {
		port, err = ParsePort(portText)
	}
	return cmp.Or(host, "localhost"), port, err
}

// ParsePort reads a TCP port.
func ParsePort(text string) (int, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, providers.Errorf(providers.CodeInvalid, "The port must be a number from 1 to 65535.")
	}
	return int(port), nil
}

func (w *Workbench) parseURL(scheme, url string) (providers.Config, error) {
	var known []string
	for _, engine := range w.Engines {
		if engine.Server == nil {
			continue
		}
		if slices.Contains(engine.Server.Schemes, scheme) {
			config, err := engine.Server.ParseURL(url)
			config.Engine = engine.ID
			return config, err
		}
		known = append(known, engine.Server.Schemes[0]+"://")
	}
	return providers.Config{}, providers.Errorf(providers.CodeInvalid, "Keyplan does not know this kind of URL. It takes %s.", strings.Join(known, ", "))
}

// TargetOf names a database that was given by its address. If a saved connection
// leads to the same place and is marked production or keeps no history, so is this
// one. Read-only belongs to a connection alone: it is a way to look, not a place.
func (w *Workbench) TargetOf(config providers.Config) Target {
	config = anchored(config)
	target := Target{Profile: settings.Profile{Name: w.address(config), Config: config}}
	if config.Path != "" {
		target.Name = filepath.Base(config.Path)
	}
	for _, saved := range w.Settings.Get().Connections {
		if !w.samePlace(saved.Config, config) {
			continue
		}
		if saved.Production && !target.Production {
			target.Name, target.Production = saved.Name, true
		}
		target.NoHistory = target.NoHistory || saved.NoHistory
	}
	return target
}

// anchored makes the files that a configuration names independent of the working
// folder, as it may be saved and opened from another.
func anchored(config providers.Config) providers.Config {
	var paths []*string
	if config.TLS != nil {
		config.TLS = new(*config.TLS)
		paths = append(paths, &config.TLS.CAFile, &config.TLS.CertFile, &config.TLS.KeyFile)
	}
	if config.SSH != nil {
		config.SSH = new(*config.SSH)
		paths = append(paths, &config.SSH.KeyFile)
	}
	for _, path := range paths {
		if whole, err := filepath.Abs(*path); err == nil && *path != "" && !strings.HasPrefix(*path, "~") {
			*path = whole
		}
	}
	return config
}

// address is a server's host and port, or its socket.
func (w *Workbench) address(config providers.Config) string {
	engine := w.Engine(config.Engine)
	if engine == nil || engine.Server == nil || config.Socket != "" {
		return config.Socket
	}
	host := strings.Trim(cmp.Or(config.Host, "localhost"), "[]")
	return net.JoinHostPort(host, strconv.Itoa(cmp.Or(config.Port, engine.Server.DefaultPort)))
}

// Location says where a configuration leads, without any secret.
func (w *Workbench) Location(config providers.Config) string {
	location := cmp.Or(config.Path, w.address(config))
	if config.Sentinel != nil {
		location = config.Sentinel.Master + " at " + location
	}
	if config.SSH != nil {
		location += " through " + config.SSH.Host
	}
	return location
}

func (w *Workbench) samePlace(a, b providers.Config) bool {
	if a.Path != "" || b.Path != "" {
		return sameFile(a.Path, b.Path)
	}
	return a.Engine == b.Engine && canonicalAddress(w.Location(a)) == canonicalAddress(w.Location(b))
}

var loopback = strings.NewReplacer("127.0.0.1:", "localhost:", "[::1]:", "localhost:")

func canonicalAddress(location string) string { return loopback.Replace(strings.ToLower(location)) }
