package journal_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"keyplan/internal/journal"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
)

const century = 100 * 365 * 24 * time.Hour

func open(t *testing.T, dir, key string) *journal.Journal {
	t.Setenv(journal.KeyVariable, key)
	j := &journal.Journal{
		Dir: dir, Secret: func() (string, error) { return "", errors.New("no keyring") },
		Limits: func() journal.Limits { return journal.Limits{Age: century, Bytes: 1 << 30} },
	}
	t.Cleanup(j.Close)
	_, err := j.Room()
	providertest.Must(t, err)
	return j
}

// record keeps the deletion of a key, and returns the change's id and path.
func record(t *testing.T, j *journal.Journal, name string) (id, path string) {
	t.Helper()
	recorder, key := j.Record(journal.Header{What: "DEL"}, false, 0), inventory.Key{Name: name}
	attempt := recorder.Begin("0", []*providers.Write{{Record: providers.Record{Key: key}}})
	key.Type = inventory.TypeString
	providertest.Must(t, attempt.Before(&providers.Record{Key: key, Value: "value"}))
	_, err := attempt.Prepare()
	providertest.Must(t, errors.Join(err, attempt.Commit()))
	change, _ := recorder.Finish()
	paths, err := filepath.Glob(filepath.Join(j.Dir, "*-"+change.ID+"-*"))
	providertest.Must(t, err)
	return change.ID, paths[0]
}

func TestVersion1Opens(t *testing.T) {
	dir := t.TempDir()
	providertest.Must(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	j := open(t, dir, "example")
	changes, problems := j.List(t.Context())
	if len(changes) != 1 || len(problems) > 0 || changes[0].Keys != 6 {
		t.Fatalf("%+v, %v", changes, problems)
	}
	reader, err := j.Open(t.Context(), changes[0].ID)
	providertest.Must(t, err)
	defer reader.Close()
	held := map[string]string{}
	for entry, err := range reader.Entries() {
		providertest.Must(t, err)
		var sum providers.Fingerprint
		if sum.Add(&entry.Record); sum != entry.Result || entry.Expected.Exists() {
			t.Errorf("the fingerprint of %s has changed", entry.Name)
		}
		held[entry.Name] = fmt.Sprint(entry.Value, len(entry.Items), entry.ExpiresAt, entry.Stream != nil)
	}
	const want = "map[k:hash:2 0 false k:list:3 0 false k:set:1 0 false k:stream:1 0 true k:string:text0 4102444800000 false k:zset:1 0 false]"
	if fmt.Sprint(held) != want {
		t.Errorf("it holds %v", held)
	}
}

func TestUnusableFilesAreNamedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	_, otherKey := record(t, open(t, dir, "theirs"), "a")
	j := open(t, dir, "ours")
	bad := []string{otherKey, filepath.Join(dir, "notes.txt")}
	providertest.Must(t, os.WriteFile(bad[1], []byte("notes"), 0o600))
	for _, damage := range []func([]byte) []byte{
		func(data []byte) []byte { return data[:len(data)-9] },
		func(data []byte) []byte {
			return append(append(data[:len(data)-80:len(data)-80], ^data[len(data)-80]), data[len(data)-79:]...)
		},
		func(data []byte) []byte { return append([]byte("keyplan-journal\n\x02"), data[17:]...) },
	} {
		_, path := record(t, j, "b")
		data, err := os.ReadFile(path)
		providertest.Must(t, errors.Join(err, os.WriteFile(path, damage(data), 0o600)))
		bad = append(bad, path)
	}
	good, _ := record(t, j, "c")
	changes, problems := j.List(t.Context())
	if len(changes) != 1 || changes[0].ID != good {
		t.Errorf("the changes are %+v", changes)
	}
	for _, path := range bad {
		if _, err := os.Stat(path); err != nil || !strings.Contains(fmt.Sprint(problems), filepath.Base(path)) {
			t.Errorf("%s: %v, and the problems are %v", path, err, problems)
		}
	}
}

func TestTheOldestChangeGoesFirstWhoeverMadeIt(t *testing.T) {
	dir := t.TempDir()
	one, other := open(t, dir, "shared"), open(t, dir, "shared")
	record(t, one, "a")
	second, _ := record(t, other, "b")
	record(t, one, "c")
	_, bytes, err := one.Size()
	providertest.Must(t, err)
	one.Limits = func() journal.Limits { return journal.Limits{Age: century, Bytes: bytes - 1} }
	providertest.Must(t, one.Prune())
	if changes, _ := other.List(t.Context()); len(changes) != 2 || changes[1].ID != second {
		t.Errorf("after pruning: %+v", changes)
	}
	providertest.Must(t, other.Empty())
	if changes, _, _ := one.Size(); changes != 0 {
		t.Errorf("%d changes are left", changes)
	}
}

func TestALockedKeyringDelaysNoWriteAndLosesNoUndo(t *testing.T) {
	dir := t.TempDir()
	unlocked := func() (string, error) { return "secret", nil }
	first := open(t, dir, "")
	first.Secret = unlocked
	for !first.Lasts() {
		time.Sleep(time.Millisecond)
	}
	locked, answer := open(t, dir, ""), make(chan struct{})
	locked.Secret = func() (string, error) {
		<-answer
		return "", errors.New("locked")
	}
	id, _ := record(t, locked, "a")
	close(answer)
	locked.Close()
	later := open(t, dir, "")
	later.Secret = unlocked
	if changes, problems := later.List(t.Context()); len(changes) != 1 || changes[0].ID != id {
		t.Errorf("%+v, %v", changes, problems)
	}
}

func TestWithoutAKeyChangesEndWithTheProgram(t *testing.T) {
	j := open(t, t.TempDir(), "")
	_, path := record(t, j, "a")
	changes, _ := j.List(t.Context())
	j.Close()
	if _, err := os.Stat(path); len(changes) != 1 || !changes[0].Temporary || err == nil {
		t.Errorf("%+v, and after closing: %v", changes, err)
	}
}
