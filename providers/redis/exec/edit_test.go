package exec

import (
	"slices"
	"strings"
	"testing"
	"time"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/redistest"
)

func row(texts ...string) (cells []providers.Cell) {
	for _, text := range texts {
		cells = append(cells, providers.Text(text))
	}
	return cells
}

func (f *fixture) edit(kind providers.EditKind, valueType inventory.ValueType, change providers.Edit) error {
	f.t.Helper()
	change.Kind, change.Key = kind, inventory.Key{Name: "k", Type: valueType}
	statement, err := f.shared.Edit(change)
	if err != nil {
		return err
	}
	_, err = f.shared.Preview(f.t.Context(), []providers.Statement{statement})
	must(f.t, err)
	_, err = f.shared.Run(f.t.Context(), statement, f.journaled(confirmed))
	return err
}

// Each edit keeps the expiry and can be undone, and is refused after another client's change.
func TestEdit(t *testing.T) {
	const doc = `{"id":9007199254740993,"z":1.10,"a":"<x>"}`
	f := start(t)
	for _, c := range []struct {
		setup, theirs string
		kind          providers.EditKind
		change        providers.Edit
		read, want    string
	}{
		{"SET k old", "DEL k", providers.EditReplace, providers.Edit{Row: row("old"), Value: ""}, "STRLEN k", "0"},
		{`SET k ""`, "APPEND k x", providers.EditReplace, providers.Edit{Row: row(""), Value: "new"}, "GET k", "new"},
		{"SET k '" + doc + "'", "APPEND k x", providers.EditReplace, providers.Edit{Row: row(doc), Value: strings.Replace(doc, "x", "y", 1)}, "GET k", strings.Replace(doc, "x", "y", 1)},
		{"HSET k a 1", "HSET k a 2", providers.EditReplace, providers.Edit{Row: row("a", "1"), Value: "9"}, "HGETALL k", "a 9"},
		{"RPUSH k 0 0 0 0", "LTRIM k 0 1", providers.EditReplace, providers.Edit{Row: row("2", "0"), Value: "7"}, "LRANGE k 0 -1", "0|0|7|0"},
		{"SADD k a", "SET k a", providers.EditReplace, providers.Edit{Row: row("a"), Value: "b"}, "SMEMBERS k", "b"},
		{"ZADD k 0.1 a", "ZADD k 2 a", providers.EditReplace, providers.Edit{Row: row("a", "0.1"), Value: "-inf"}, "ZSCORE k a", "-inf"},
		{"RPUSH k a b c", "LPOP k", providers.EditRemove, providers.Edit{Row: row("1", "b")}, "LRANGE k 0 -1", "a|c"},
		{"RPUSH k a b a", "RPOP k", providers.EditRemove, providers.Edit{Row: row("2", "a")}, "LRANGE k 0 -1", "a|b"},
		{"HSET k a 1 b 2", "HSET k a 2", providers.EditRemove, providers.Edit{Row: row("a", "1")}, "HKEYS k", "b"},
		{"SADD k a b", "SREM k a", providers.EditRemove, providers.Edit{Row: row("a")}, "SMEMBERS k", "b"},
		{"ZADD k 1 a 2 b", "ZADD k 3 a", providers.EditRemove, providers.Edit{Row: row("a", "1")}, "ZRANGE k 0 -1", "b"},
		{"XADD k 1-1 f v", "XDEL k 1-1", providers.EditRemove, providers.Edit{Row: row("1-1", "[]")}, "XLEN k", "0"},
		{"HSET k a 1", "HSET k b 0", providers.EditAdd, providers.Edit{Name: "b", Value: "2"}, "HGETALL k", "a 1|b 2"},
		{"RPUSH k a", "DEL k", providers.EditAdd, providers.Edit{Value: "b"}, "LRANGE k 0 -1", "a|b"},
		{"SADD k 1", "DEL k", providers.EditAdd, providers.Edit{Value: "2"}, "SMEMBERS k", "1|2"},
		{"ZADD k 1 a", "ZADD k 0 b", providers.EditAdd, providers.Edit{Name: "b", Value: "2"}, "ZRANGE k 0 -1", "a|b"},
		{"XADD k 1-1 f v", "DEL k", providers.EditAdd, providers.Edit{Name: "f", Value: "w"}, "XLEN k", "2"},
		{"SET k v", "SET other w", providers.EditDuplicate, providers.Edit{Name: "other"}, "GET other", "v"},
	} {
		f.Run("FLUSHALL", c.setup, "EXPIRE k 3600")
		before := f.contents()
		valueType := inventory.ValueType(before["0/k"].Type)
		err := f.edit(c.kind, valueType, c.change)
		if err != nil {
			t.Fatalf("%s: %v", c.setup, err)
		}
		if f.expect(c.read, c.want); f.contents()["0/k"].Expiry != before["0/k"].Expiry {
			t.Errorf("%s: the expiry changed", c.setup)
		}
		f.undo(f.last)
		f.expectContents(before)

		f.Run(c.theirs)
		theirs := f.contents()
		err = f.edit(c.kind, valueType, c.change)
		f.expectCode(err, providers.CodeStale)
		f.expectContents(theirs)
	}
}

func TestEdit_LosesNoRace(t *testing.T) {
	f := start(t, "RPUSH k a b c")
	f.proxy.Before("LSET", func() { f.Run("LPOP k") })
	err := f.edit(providers.EditRemove, inventory.TypeList, providers.Edit{Row: row("1", "b")})
	f.expectCode(err, providers.CodeStale)
	f.expect("LRANGE k 0 -1", "b|c")
}

func TestEdit_UndoTakesTheNewMemberOutOfALargeSet(t *testing.T) {
	f := start(t, fill(40_000, "'SADD','k','member'..i"))
	err := f.edit(providers.EditReplace, inventory.TypeSet, providers.Edit{Row: row("member7"), Value: "new"})
	must(t, err)
	f.undo(f.last)
	f.expect("SMISMEMBER k member7 new", "1|0")
}

func TestEditableTypes_HaveJSONWhereTheServerDoes(t *testing.T) {
	server := redistest.Start(t, "--rename-command", "SETNX", "JSON.SET")
	if types := New(redistest.Dial(t, server.Config()), nil).EditableTypes(); !slices.Contains(types, inventory.TypeJSON) {
		t.Errorf("types = %q", types)
	}
}

func TestEdit_WholeKeys(t *testing.T) {
	f := start(t)
	for _, valueType := range f.shared.EditableTypes() {
		f.Run("FLUSHALL")
		create := providers.Edit{Name: "n", Value: "1", TTL: time.Hour}
		err := f.edit(providers.EditCreate, valueType, create)
		if must(t, err); f.Run("TTL k").Int() < 3000 {
			t.Errorf("a new %s does not expire", valueType)
		}
		err = f.edit(providers.EditCreate, valueType, create)
		f.expectCode(err, providers.CodeStale)
		err = f.edit(providers.EditExpiry, valueType, providers.Edit{})
		must(t, err)
		err = f.edit(providers.EditRename, valueType, providers.Edit{Name: "other"})
		must(t, err)
		f.expect("TTL other", "-1")
	}
}

func TestEdit_KeepsTheExpiryOfAField(t *testing.T) {
	f := start(t, "HSET k a 1")
	if !f.has("HEXPIRE") {
		t.Skip("this server has no expiry for fields")
	}
	err := f.edit(providers.EditExpiry, inventory.TypeHash, providers.Edit{Row: row("a", "1"), TTL: time.Hour})
	must(t, err)
	expiry := f.Run("HPEXPIRETIME k FIELDS 1 a").At(0)
	err = f.edit(providers.EditReplace, inventory.TypeHash, providers.Edit{Row: row("a", "1"), Value: "2"})
	if must(t, err); expiry.Int() < 0 {
		t.Error("the field does not expire")
	}
	f.expect("HPEXPIRETIME k FIELDS 1 a", expiry.Text)
}

func TestEdit_Refuses(t *testing.T) {
	f := start(t)
	err := f.edit(providers.EditReplace, inventory.TypeString, providers.Edit{Row: []providers.Cell{{Text: "start", Size: 100}}})
	f.expectCode(err, providers.CodeTooLarge)
	err = f.edit(providers.EditAdd, inventory.TypeZSet, providers.Edit{Name: "a", Value: "XX"})
	f.expectCode(err, providers.CodeInvalid)
	err = f.edit(providers.EditRemove, inventory.TypeHash, providers.Edit{})
	f.expectCode(err, providers.CodeInvalid)
	err = f.edit(providers.EditReplace, inventory.TypeStream, providers.Edit{Row: row("1-1", "[]")})
	f.expectCode(err, providers.CodeUnsupported)
}

// No test server has the JSON module, so this looks at what would be sent.
func TestEdit_OfJSONSetsTheExpiryAgain(t *testing.T) {
	f := start(t, "SET doc {} PXAT 4102444800000")
	statement, err := f.shared.Edit(providers.Edit{Kind: providers.EditReplace, Key: inventory.Key{Name: "doc", Type: inventory.TypeJSON}, Row: []providers.Cell{providers.Text("{}")}, Value: "[]"})
	must(t, err)
	b, found := newBatch(0), new(inspection)
	statement.Native.(*edit).check(b, found)
	must(t, f.shared.read(t.Context(), b))
	if len(found.commands) != 2 || strings.Join(found.commands[1].Args, " ") != "PEXPIREAT doc 4102444800000" {
		t.Errorf("commands = %+v", found.commands)
	}
}

func TestEdit_ShowsTheListElementThatGoes(t *testing.T) {
	f := start(t, "RPUSH queue a b c")
	statement, err := f.shared.Edit(providers.Edit{Kind: providers.EditRemove, Key: inventory.Key{Name: "queue", Type: inventory.TypeList}, Row: row("1", "b")})
	must(t, err)
	impact, err := f.shared.Preview(t.Context(), []providers.Statement{statement})
	must(t, err)
	if change := impact.Changes[0]; change.Before == nil || change.Before.Text != "b" || change.After != nil || !strings.Contains(statement.Why, "element 1") {
		t.Errorf("%s %+v", statement.Why, change)
	}
}
