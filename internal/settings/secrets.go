package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/zalando/go-keyring"

	"keyplan/providers"
)

// ErrNoKeyring says that a secret is kept only until the program ends.
var ErrNoKeyring = errors.New("there is no OS keyring here, so the secret is kept only until Keyplan closes")

const keyringService = "keyplan"

// secrets is the OS keyring, with memory behind it for machines that have none.
type secrets struct {
	mu     sync.Mutex
	memory map[string]string
}

func (s *secrets) get(account string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if secret, ok := s.memory[account]; ok {
		return secret
	}
	// A missing secret shows when the server refuses, and is then asked for.
	secret, _ := keyring.Get(keyringService, account)
	return secret
}

// set forgets the account if secret is "".
func (s *secrets) set(account, secret string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.memory == nil {
		s.memory = map[string]string{}
	}
	s.memory[account] = secret
	if secret == "" {
		_ = keyring.Delete(keyringService, account) // fails only if there is nothing to delete it from
	} else if keyring.Set(keyringService, account, secret) != nil {
		return ErrNoKeyring
	}
	return nil
}

// Secrets returns the passwords of a saved connection, or none if they are not at hand.
func (s *Store) Secrets(profile Profile) (stored providers.Secrets) {
	if profile.HasSecrets {
		_ = json.Unmarshal([]byte(s.secrets.get("connection:"+profile.Name)), &stored)
	}
	return stored
}

// SaveConnection saves a connection, in place of the one called replaces if that
// is not "". With [ErrNoKeyring], all but its passwords was saved.
func (s *Store) SaveConnection(profile Profile, replaces string) error {
	if profile.Name == "" || strings.Contains(profile.Name, "://") || !providers.Printable(profile.Name) {
		return providers.Errorf(providers.CodeInvalid, "Give the connection a plain name, such as staging.")
	}
	if _, taken := s.Get().Connection(profile.Name); taken && replaces != profile.Name {
		return providers.Errorf(providers.CodeInvalid, "A connection named %s exists already. Choose another name.", providers.Name(profile.Name))
	}
	s.forgetSecrets(replaces)
	var keyringErr error
	if profile.HasSecrets = profile.Config.Secrets != (providers.Secrets{}); profile.HasSecrets {
		encoded, _ := json.Marshal(profile.Config.Secrets) // cannot fail on strings
		keyringErr = s.secrets.set("connection:"+profile.Name, string(encoded))
	}
	profile.Config.Secrets = providers.Secrets{}
	return cmp.Or(s.Update(func(settings *Settings) {
		at := slices.IndexFunc(settings.Connections, func(p Profile) bool { return p.Name == replaces })
		if at < 0 {
			settings.Connections = append(settings.Connections, profile)
			return
		}
		settings.Connections[at] = profile
		if replaces != profile.Name {
			settings.RemoveRecent(replaces)
		}
	}), keyringErr)
}

// ForgetConnection removes a saved connection and its passwords.
func (s *Store) ForgetConnection(name string) error {
	s.forgetSecrets(name)
	return s.Update(func(settings *Settings) {
		settings.Connections = slices.DeleteFunc(settings.Connections, func(p Profile) bool { return p.Name == name })
		settings.RemoveRecent(name)
	})
}

func (s *Store) forgetSecrets(name string) {
	if old, ok := s.Get().Connection(name); ok && old.HasSecrets {
		_ = s.secrets.set("connection:"+name, "") // forgetting cannot fail
	}
}

// ModelKey returns the key that was set for an endpoint, or "".
func (s *Store) ModelKey(endpoint string) string { return s.secrets.get("model:" + endpoint) }

// SetModelKey sets the key of an endpoint.
func (s *Store) SetModelKey(endpoint, key string) error { return s.secrets.set("model:"+endpoint, key) }
