package inventory

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func keysNamed(names ...string) KeyList {
	keys := make([]Key, len(names))
	for i, name := range names {
		keys[i] = Key{Name: name, Type: TypeString}
	}
	return NewKeyList(keys)
}

func rowsOf(inventory *Inventory) (rows []string) {
	for group := range inventory.Rows() {
		rows = append(rows, fmt.Sprintf("%s=%d", group.Name, group.Count))
	}
	return rows
}

func TestGroupKeysCutsAtTheFirstColon(t *testing.T) {
	inventory := GroupKeys(keysNamed("user:1", "user:1:cart", "user:", "user:1",
		"user", ":1:home", ":1:cart:7", "::", ":", "", "a:\xff", "a;"), Group{}, true)
	if got, want := rowsOf(inventory), []string{
		":*=4", "user:*=3", "a:*=1", "=1", "a;=1", "user=1",
	}; !slices.Equal(got, want) || inventory.KeysSeen != 11 {
		t.Errorf("rows = %q of %d keys, want %q", got, inventory.KeysSeen, want)
	}
}

// A reading that is kept up to date by With equals one made afresh.
func TestWithMatchesAFreshReading(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	name := func() string {
		return fmt.Sprint([]string{"a:", "b:", "c:x:", "lone"}[random.IntN(4)], random.IntN(12))
	}
	model := map[string]bool{}
	for range 20 {
		model[name()] = true
	}
	inventory := GroupKeys(keysNamed(slices.Collect(maps.Keys(model))...), Group{}, true)
	for range 500 {
		var changes []KeyInfo
		for _, key := range keysNamed(name(), name(), name()) {
			exists := random.IntN(2) == 0
			changes = append(changes, KeyInfo{Key: key, Exists: exists})
			model[key.Name] = true
			if !exists {
				delete(model, key.Name)
			}
		}
		inventory = inventory.With(changes)
		want := keysNamed(slices.Collect(maps.Keys(model))...)
		if got := KeyList(slices.Collect(KeysUnder(inventory.Keys, ""))); !slices.Equal(got, want) {
			t.Fatalf("keys = %v, want %v", got, want)
		}
		if probe := name(); inventory.Keys.Search(probe) != want.Search(probe) {
			t.Fatalf("Search(%q) differs", probe)
		}
		if got, fresh := rowsOf(inventory), rowsOf(GroupKeys(want, Group{}, true)); !slices.Equal(got, fresh) {
			t.Fatalf("rows = %q, want %q", got, fresh)
		}
	}
}

func TestAPartialReadingCallsAbsentOnlyWhatWasLookedUp(t *testing.T) {
	inventory := GroupKeys(keysNamed("a:1"), Group{}, false).With([]KeyInfo{{Key: Key{Name: "a:2"}}})
	for name, want := range map[string]Presence{"a:1": Present, "a:2": Absent, "a:3": NotSeen} {
		if _, got := inventory.Lookup(name); got != want {
			t.Errorf("Lookup(%q) = %v, want %v", name, got, want)
		}
	}
}

func TestClassifyMasksIDsAndKeepsWords(t *testing.T) {
	for text, want := range map[string]string{
		"cart": "cart", "lastLogin": "lastLogin", "rate_limit": "rate_limit", "v2": "v2", "用户": "用户", "": "",
		"42": "<int>", "ab12": "<id>", "sess_9f8e7d6c": "sess_<id>", "order-17": "order-<int>", "2026-01-15": "<date>",
		"ada@example.test": "<email>", "10.0.0.7": "<address>", "shop.example.com": "<address>",
		"123e4567-e89b-12d3-a456-426614174000": "<uuid>", "deadbeefcafe": "<id>", "xKqPzRtW": "<id>",
	} {
		if got := Classify(text).String(); got != want {
			t.Errorf("Classify(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestShapesSeparateStructureFromData(t *testing.T) {
	var samples []Sample
	for i := range 60 {
		person := string([]byte{'m', "aeiou"[i%5], "bdklmnprstvz"[i/5], 'a'})
		samples = append(samples,
			Sample{Key: Key{Name: fmt.Sprint("user:", i), Type: TypeHash}, Fields: []string{"name", "email", person}})
		if i < 40 {
			samples = append(samples, Sample{Key: Key{Name: fmt.Sprintf("user:%d:cart", i), Type: TypeList}, Expires: true})
		}
		if i < 30 {
			samples = append(samples, Sample{Key: Key{Name: "user:by-name:" + person, Type: TypeString}})
		}
	}
	var got []string
	for _, shape := range Shapes(samples) {
		got = append(got, fmt.Sprint(shape, " ", shape.Type, " ", shape.Count,
			" ", shape.Expiring, " ", strings.Join(shape.Fields, ",")))
	}
	if want := []string{
		"user:<int> hash 60 0 name,email", "user:<int>:cart list 40 40 ", "user:by-name:<name> string 30 0 ",
	}; !slices.Equal(got, want) {
		t.Errorf("shapes = %q, want %q", got, want)
	}
}

func TestNearestNeedsOneClearCandidate(t *testing.T) {
	for name, want := range map[string]string{
		"usres": "users", "USERS": "users", "user": "users", "cart": "", "invoices": "",
	} {
		if got := Nearest(name, []string{"users", "card", "carts"}); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestUnlistedGroupsAreStillRows(t *testing.T) {
	random, model := rand.New(rand.NewPCG(3, 4)), map[string]bool{"lone": true}
	name := func() string { return fmt.Sprintf("%d:%d", random.IntN(2*listedGroups), random.IntN(3)) }
	for range 3 * listedGroups {
		model[name()] = true
	}
	inventory := GroupKeys(keysNamed(slices.Collect(maps.Keys(model))...), Group{}, true)
	if len(inventory.Groups) != listedGroups {
		t.Fatalf("%d groups are listed", len(inventory.Groups))
	}
	for range 5 {
		counts := map[string]int64{}
		for key := range model {
			counts[PrefixOf(key)]++
		}
		delete(counts, "")
		var groups []Group
		for prefix, count := range counts {
			groups = append(groups, inventory.newGroup(prefix, count))
		}
		SortGroups(groups)
		want := append(rowsOf(&Inventory{Groups: groups}), "lone=1")
		if got := rowsOf(inventory); !slices.Equal(got, want) || inventory.RowCount() != int64(len(want)) {
			t.Fatalf("%d rows, counted as %d, differ from the %d wanted", len(got), inventory.RowCount(), len(want))
		}
		var changes []KeyInfo
		for range 300 {
			key := name()
			if group, count := inventory.GroupOf(key), counts[PrefixOf(key)]; (group == nil) != (count == 0) ||
				(group != nil && group.Count != count) {
				t.Fatalf("GroupOf(%s) = %+v, want %d keys", key, group, count)
			}
			changes = append(changes, KeyInfo{Key: Key{Name: key, Type: TypeString}, Exists: !model[key]})
		}
		for _, change := range changes {
			model[change.Name] = true
			if !change.Exists {
				delete(model, change.Name)
			}
		}
		inventory = inventory.With(changes)
	}
}

func TestMemberNamesOfAValueThatMayBeCut(t *testing.T) {
	long := `{"id":1,"bio":"` + strings.Repeat("x", SampleBytes)
	for head, want := range map[string]string{
		long[:SampleBytes]: "id,bio", "\ufeff {\"a\":{\"b\":1}}": "a", `{"a": oops`: "", `["a"]`: "",
	} {
		if got := strings.Join(MemberNames(head), ","); got != want {
			t.Errorf("MemberNames(%.20q) = %q, want %q", head, got, want)
		}
	}
}
