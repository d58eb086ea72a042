package settings

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// unkept starts the account of passwords that the keyring never took.
const unkept = "unkept:"

// account is where a connection's passwords are.
func (p Profile) account() string { return cmp.Or(p.Account, "connection:"+p.Name) }

func (p Profile) inKeyring() bool { return p.HasSecrets && !strings.HasPrefix(p.Account, unkept) }

// Secrets returns the passwords of a saved connection, or none if they are not at hand.
func (s *Store) Secrets(profile Profile) (stored providers.Secrets) {
	encoded := s.secrets.remembered(profile.account())
	if encoded == "" && profile.inKeyring() {
		encoded = s.secrets.get(profile.account())
	}
	_ = json.Unmarshal([]byte(encoded), &stored) // "" holds none
	return stored
}

// SaveConnection saves a connection, in place of the one called replaces if that
// is not "". With [ErrNoKeyring] or [ErrStillInKeyring], all but its passwords was saved.
func (s *Store) SaveConnection(profile Profile, replaces string) error {
	if profile.Name == "" || strings.Contains(profile.Name, "://") || !texts.IsText(profile.Name) {
		return providers.Errorf(providers.CodeInvalid, "Give the connection a plain name, such as staging.")
	}
	if profile.Name == SampleName {
		return providers.Errorf(providers.CodeInvalid, "That is the name of the sample. Choose another name.")
	}
	if _, taken := s.Get().Connection(profile.Name); taken && replaces != profile.Name {
		return providers.Errorf(providers.CodeInvalid, "A connection named %s exists already. Choose another name.", texts.Name(profile.Name))
	}
	old, _ := s.Get().Connection(replaces)
	keyringErr := s.keepSecrets(&profile, old)
	err := s.Update(func(settings *Settings) {
		at := slices.IndexFunc(settings.Connections, func(p Profile) bool { return p.Name == replaces })
		if at < 0 {
			settings.Connections = append(settings.Connections, profile)
			return
		}
		settings.Connections[at] = profile
		if replaces != profile.Name {
			settings.RemoveRecent(replaces)
		}
	})
	// The old passwords go last, once the file no longer leads to them.
	if err == nil && old.account() != profile.Account {
		err = s.forgetSecrets(old)
	}
	return cmp.Or(err, keyringErr)
}

// keepSecrets moves a profile's passwords to an account. Those of the profile that
// it replaces are never lost to a keyring that is locked.
func (s *Store) keepSecrets(profile *Profile, old Profile) error {
	given := profile.Config.Secrets
	profile.Config.Secrets, profile.HasSecrets, profile.Account = providers.Secrets{}, false, ""
	if given == (providers.Secrets{}) {
		// The form was empty because the keyring did not fill it.
		if old.inKeyring() && s.secrets.wasUnread(old.account()) {
			profile.HasSecrets, profile.Account = true, old.account()
		}
		return nil
	}
	encoded, _ := json.Marshal(given) // cannot fail on strings
	profile.HasSecrets, profile.Account = true, "connection:"+profile.Name+":"+rand.Text()[:8]
	err := s.secrets.set(profile.Account, string(encoded))
	if err != nil {
		profile.Account = unkept + profile.Account
		if old.inKeyring() {
			profile.Account = old.account()
		}
		s.secrets.memory.Store(profile.Account, string(encoded))
	}
	return err
}

// ForgetConnection removes a saved connection, and then its passwords.
func (s *Store) ForgetConnection(name string) error {
	old, _ := s.Get().Connection(name)
	err := s.Update(func(settings *Settings) {
		settings.Connections = slices.DeleteFunc(settings.Connections, func(p Profile) bool { return p.Name == name })
		settings.RemoveRecent(name)
	})
	if err != nil {
		return err
	}
	s.dropKeptFiles(old)
	return s.forgetSecrets(old)
}

func (s *Store) forgetSecrets(profile Profile) error {
	s.secrets.memory.Delete(profile.account())
	if !profile.inKeyring() {
		return nil
	}
	return s.secrets.remove(profile.account())
}

// ModelKey returns the key that was set for an endpoint, or "".
func (s *Store) ModelKey(endpoint string) string {
	if key := s.secrets.remembered("model:" + endpoint); key != "" {
		return key
	}
	return s.secrets.get("model:" + endpoint)
}

// SetModelKey sets the key of an endpoint, or removes it if key is "".
func (s *Store) SetModelKey(endpoint, key string) error {
	account := "model:" + endpoint
	s.secrets.memory.Delete(account)
	if key == "" {
		_ = s.secrets.remove(account) // a key that stays goes to no endpoint but its own
		return nil
	}
	err := s.secrets.set(account, key)
	if err != nil {
		s.secrets.memory.Store(account, key)
	}
	return err
}

// JournalKey returns the key of the undo journal, and makes one if the keyring has none.
func (s *Store) JournalKey() (string, error) {
	const account = "journal"
	if key := s.secrets.get(account); key != "" {
		return key, nil
	}
	if s.secrets.wasUnread(account) {
		return "", ErrNoKeyring
	}
	key := rand.Text() + rand.Text()
	return key, s.secrets.set(account, key)
}
