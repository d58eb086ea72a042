package journal

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/crypto/argon2"
	"golang.org/x/crypto/curve25519"

	"keyplan/internal/files"
)

// KeyVariable names the environment variable that takes the keyring's place.
const KeyVariable = "KEYPLAN_UNDO_KEY"

// recipientFile holds the public half of the keyring's key. Writing needs no more, so
// a keyring that is locked or slow costs neither time nor the undo.
const recipientFile = "recipient"

// keyringWait is how long the first write waits to learn whether the keyring still has that key.
const keyringWait = 200 * time.Millisecond

type (
	publicKey = [32]byte
	keyPair   struct {
		public  publicKey
		private [32]byte
	}
)

func pairOf(private [32]byte) *keyPair {
	public, _ := curve25519.X25519(private[:], curve25519.Basepoint) // it cannot fail on the base point
	return &keyPair{public: publicKey(public), private: private}
}

// keyStore holds the keys that this program has come by.
type keyStore struct {
	// own has the file key of each change that this program made, by its id.
	own sync.Map

	mu sync.Mutex
	// pairs are by their public half.
	pairs                       map[publicKey]*keyPair
	memory, environment, stored *keyPair
	// asked is closed when the keyring has answered, and nil until it is asked.
	asked chan struct{}
}

func (k *keyStore) add(pair *keyPair) *keyPair {
	if k.pairs == nil {
		k.pairs = map[publicKey]*keyPair{}
	}
	k.pairs[pair.public] = pair
	return pair
}

func (k *keyStore) inMemory() publicKey {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.memory == nil {
		k.memory = k.add(pairOf(sha256.Sum256([]byte(rand.Text()))))
	}
	return k.memory.public
}

// fromEnvironment returns nil if the variable is not set.
func (k *keyStore) fromEnvironment() *keyPair {
	k.mu.Lock()
	defer k.mu.Unlock()
	if text := os.Getenv(KeyVariable); text != "" && k.environment == nil {
		// The text may be a mere word, so each guess at it is made to cost.
		const passes, kibibytes = 1, 8 << 10
		k.environment = k.add(pairOf([32]byte(argon2.IDKey([]byte(text), []byte(magic), passes, kibibytes, 1, 32))))
	}
	return k.environment
}

func (k *keyStore) find(public publicKey) *keyPair {
	k.fromEnvironment()
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.pairs[public]
}

// askKeyring starts to fetch the keyring's key, unless that is under way or has been
// tried. With again, an attempt that failed is repeated. It reports whether it started.
func (j *Journal) askKeyring(again bool) (answered <-chan struct{}, started bool) {
	k := &j.keys
	k.mu.Lock()
	defer k.mu.Unlock()
	select {
	case <-k.asked:
		started = again && k.stored == nil
	default:
		started = k.asked == nil
	}
	if started {
		asked := make(chan struct{})
		k.asked = asked
		go func() {
			defer close(asked)
			_ = files.Locked(filepath.Join(j.Dir, recipientFile), j.fetchKey) // without it, the key is in memory
		}()
	}
	return k.asked, started
}

func (j *Journal) fetchKey() error {
	secret, err := j.Secret()
	if err != nil {
		return err
	}
	pair := pairOf(sha256.Sum256([]byte(secret)))
	j.keys.mu.Lock()
	j.keys.stored = j.keys.add(pair)
	j.keys.mu.Unlock()
	if public, _ := j.recipient(); public == pair.public {
		return nil
	}
	return files.Replace(filepath.Join(j.Dir, recipientFile), func(w io.Writer) error {
		_, err := w.Write(pair.public[:])
		return err
	})
}

func (j *Journal) recipient() (public publicKey, ok bool) {
	stored, _ := os.ReadFile(filepath.Join(j.Dir, recipientFile))
	return public, copy(public[:], stored) == len(public)
}

// lastingKey returns the key for changes that outlast this program, if there is one.
func (j *Journal) lastingKey() (publicKey, bool) {
	if pair := j.keys.fromEnvironment(); pair != nil {
		return pair.public, true
	}
	if answered, started := j.askKeyring(false); started {
		select {
		case <-answered:
		case <-time.After(keyringWait):
		}
	}
	return j.recipient()
}

// Lasts reports whether a change can outlast this program. It needs the folder, which [Journal.Room] makes.
func (j *Journal) Lasts() bool {
	_, ok := j.lastingKey()
	return ok
}

// unlock waits for the keyring if a file is under its key, and reports whether it is.
func (j *Journal) unlock(ctx context.Context, f file) bool {
	wanted, _ := recipientOf(j.path(f))
	if public, _ := j.recipient(); public != wanted {
		return false
	}
	answered, _ := j.askKeyring(true)
	select {
	case <-answered:
	case <-ctx.Done():
	}
	return true
}

// isOurs reports whether a file is under a key that this program has or writes with.
func (j *Journal) isOurs(f file) bool {
	public, err := recipientOf(j.path(f))
	stored, _ := j.recipient()
	return err == nil && (public == stored || j.keys.find(public) != nil)
}
