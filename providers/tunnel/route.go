package tunnel

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/kevinburke/ssh_config"

	"keyplan/internal/texts"
	"keyplan/providers"
)

const maxHops = 8

// hop is one SSH host, with what ~/.ssh/config says of it filled in.
type hop struct {
	address, user string
	// keyFile was chosen for this connection; identities come from the
	// configuration or are ssh's defaults, and need not exist.
	keyFile    string
	identities []string
	knownHosts []string
	// keyAlias is the name that the host's key is filed under, or "".
	keyAlias string
	// agent is the agent's socket, or "".
	agent string
}

// settings is the user's SSH configuration.
type settings struct {
	*ssh_config.Config
	home string
}

// route returns the jump hosts in order, then the target.
func route(target providers.SSH) ([]hop, error) {
	home, _ := os.UserHomeDir()
	path := filepath.Join(home, ".ssh", "config")
	text, err := os.ReadFile(path)
	s := settings{home: home}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		s.Config, err = ssh_config.DecodeBytes(bytes.TrimPrefix(text, []byte("\ufeff")))
	}
	if err != nil {
		return nil, providers.Errorf(providers.CodeInvalid, "%s cannot be read (%s). Correct it and try again.", texts.Name(path), texts.Escape(err.Error()))
	}
	return s.route(target, maxHops)
}

func (s settings) route(target providers.SSH, depth int) (hops []hop, err error) {
	if depth == 0 {
		return nil, providers.Errorf(providers.CodeInvalid, "The ProxyJump settings in ~/.ssh/config lead round in a circle. Correct them and try again.")
	}
	last, alias := s.hop(target)
	jumps := s.get(alias, "ProxyJump")
	if command := s.get(alias, "ProxyCommand"); jumps == "" && command != "" && command != "none" {
		return nil, providers.Errorf(providers.CodeUnsupported,
			"~/.ssh/config reaches %s by ProxyCommand, which Keyplan does not run. Use ProxyJump, or forward a port with ssh -L.", texts.Name(alias))
	}
	if jumps == "" || jumps == "none" {
		return []hop{last}, nil
	}
	for i, jump := range strings.Split(jumps, ",") {
		via := providers.SSH{Host: jump}
		// As with ssh, only the first jump host is reached by jumps of its own.
		if i > 0 {
			next, _ := s.hop(via)
			hops = append(hops, next)
		} else if hops, err = s.route(via, depth-1); err != nil {
			return nil, err
		}
	}
	return append(hops, last), nil
}

// hop resolves [user@]host[:port].
func (s settings) hop(target providers.SSH) (h hop, alias string) {
	alias = strings.TrimPrefix(strings.TrimSpace(target.Host), "ssh://")
	var named, port string
	if at := strings.LastIndexByte(alias, '@'); at >= 0 {
		named, alias = alias[:at], alias[at+1:]
	}
	if host, given, err := net.SplitHostPort(alias); err == nil {
		alias, port = host, given
	}
	alias = strings.Trim(alias, "[]")
	host := strings.ReplaceAll(cmp.Or(s.get(alias, "HostName"), alias), "%h", alias)
	port = cmp.Or(port, s.get(alias, "Port"), "22")
	h = hop{address: net.JoinHostPort(host, port), user: cmp.Or(target.User, named, s.get(alias, "User"), LocalUser())}
	h.keyAlias = s.get(alias, "HostKeyAlias")

	tokens := strings.NewReplacer("%%", "%", "%d", s.home, "%h", host, "%n", alias, "%p", port, "%r", h.user)
	expand := func(path string) string {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			return filepath.Join(s.home, tokens.Replace(rest))
		}
		return tokens.Replace(path)
	}
	h.keyFile = expand(target.KeyFile)
	identities, _ := s.GetAll(alias, "IdentityFile")
	if len(identities) == 0 {
		identities = []string{"~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"}
	}
	for _, path := range identities {
		h.identities = append(h.identities, expand(path))
	}
	own := cmp.Or(s.get(alias, "UserKnownHostsFile"), "~/.ssh/known_hosts ~/.ssh/known_hosts2")
	for path := range strings.FieldsSeq(own + " /etc/ssh/ssh_known_hosts") {
		h.knownHosts = append(h.knownHosts, expand(path))
	}
	switch agent := s.get(alias, "IdentityAgent"); agent {
	case "", "SSH_AUTH_SOCK":
		h.agent = os.Getenv("SSH_AUTH_SOCK")
	case "none":
	default:
		h.agent = expand(os.ExpandEnv(agent))
	}
	return h, alias
}

func (s settings) get(alias, key string) string {
	value, _ := s.Get(alias, key)
	return value
}

// LocalUser returns the name of the user who runs the program, or "".
func LocalUser() string {
	current, err := user.Current()
	if err != nil {
		return ""
	}
	// Windows puts the domain first.
	return current.Username[strings.LastIndexByte(current.Username, '\\')+1:]
}
