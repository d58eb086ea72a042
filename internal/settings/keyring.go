package settings

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/zalando/go-keyring"

	"keyplan/internal/await"
)

// What came of a secret when the keyring failed. A locked keyring cannot be told
// from a missing one on every platform.
var (
	ErrNoKeyring      = errors.New("the OS keyring is locked or missing, so the secret is not saved: it lasts until Keyplan closes")
	ErrStillInKeyring = errors.New(`the OS keyring is locked or missing, so the secret is still in it; remove the entry for "keyplan" there`)
)

const keyringService = "keyplan"

// keyringWait leaves a person the time to unlock the keyring. The library itself
// waits without end for a prompt that nobody sees, or a service that hangs.
const keyringWait = time.Minute

// secrets is the OS keyring, with memory behind it for when that fails.
type secrets struct {
	// memory maps an account to the secret that the keyring did not take.
	memory sync.Map
	// unread holds the accounts that the keyring last refused to show.
	unread sync.Map
}

// callKeyring calls the keyring, and takes an account that is not there for an empty one.
func callKeyring(call func() (string, error)) (secret string, ok bool) {
	ctx, cancel := context.WithTimeout(context.Background(), keyringWait)
	defer cancel()
	secret, err := await.Call(ctx, call)
	return secret, err == nil || errors.Is(err, keyring.ErrNotFound)
}

// remembered returns the secret that the keyring did not take, or "".
func (s *secrets) remembered(account string) string {
	kept, _ := s.memory.Load(account)
	secret, _ := kept.(string)
	return secret
}

// get returns "" for a secret that is not at hand. That shows when the server
// refuses, and it is then asked for.
func (s *secrets) get(account string) string {
	secret, ok := callKeyring(func() (string, error) { return keyring.Get(keyringService, account) })
	s.unread.Store(account, !ok)
	return secret
}

func (s *secrets) wasUnread(account string) bool {
	unread, _ := s.unread.Load(account)
	return unread == true
}

func (s *secrets) set(account, secret string) error {
	if _, ok := callKeyring(func() (string, error) { return "", keyring.Set(keyringService, account, secret) }); !ok {
		return ErrNoKeyring
	}
	return nil
}

func (s *secrets) remove(account string) error {
	if _, ok := callKeyring(func() (string, error) { return "", keyring.Delete(keyringService, account) }); !ok {
		return ErrStillInKeyring
	}
	return nil
}
