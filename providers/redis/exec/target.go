package exec

import (
	"strconv"

	"keyplan/providers/inventory"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

const (
	// maxWatched bounds one WATCH, whose time on the server grows with the square of its keys.
	maxWatched = 1000
	// maxMembers bounds the members that are looked up. With more, the whole key is at stake.
	maxMembers = 10_000
	// maxWholeImage is the size above which a write to some members copies those alone.
	maxWholeImage = 1 << 20
	// memberBytes is taken for a member whose size is not known.
	memberBytes = 128
)

// address is a key in a database.
type address struct {
	db   int
	name string
}

// target is one key of a statement, with what the server said of it.
type target struct {
	command.Key
	db int

	// actual is "" for a missing key.
	actual inventory.ValueType
	// refused is the server's answer if it would not tell.
	refused link.Reply
	// held is the position in Members of one that exists, or -1.
	held int
	// memory is what it takes on the server, or 0.
	memory int64
}

// targetsOf returns the keys that a call in a database touches.
func targetsOf(call *command.Call, db int) []*target {
	targets := make([]*target, len(call.Keys))
	for i, key := range call.Keys {
		if len(key.Members) > maxMembers {
			key.Members, key.Values = nil, nil
		}
		targets[i] = &target{Key: key, db: db, held: -1}
	}
	// The server rejects a database that is not a number.
	if other, err := strconv.Atoi(call.OtherDatabase); err == nil && other != db {
		if call.Name == "MOVE" {
			targets = append(targets, &target{Key: command.Key{Name: call.Keys[0].Name, Use: command.Creates}, held: -1})
		}
		targets[1].db = other
	}
	return targets
}

func (t *target) address() address { return address{t.db, t.Name} }

func (t *target) unsure() bool { return t.refused.Kind == link.Error }

// loses reports whether the statement would, or might, lose data of this key.
func (t *target) loses() bool {
	return t.Use.Loses() && (t.unsure() || (t.actual != "" && (t.Members == nil || t.held >= 0)))
}

// changes reports whether the key exists and the statement would change it.
func (t *target) changes() bool {
	return t.actual != "" && (t.loses() || t.Use == command.Adds || t.Use == command.Changes)
}

// memberVerbs ask whether a collection has a member.
var memberVerbs = map[inventory.ValueType]string{inventory.TypeHash: "HEXISTS", inventory.TypeSet: "SISMEMBER",
	inventory.TypeZSet: "ZSCORE"}

// inspect asks what the key is, and whether it has the members at stake.
func (t *target) inspect(b *batch) {
	b.in(t.db).add(link.Keyed("TYPE", t.Name), func(reply link.Reply) {
		t.actual = link.TypeOf(reply)
		if reply.Kind == link.Error {
			t.refused = reply
		}
	})
	if !t.Use.Loses() {
		return
	}
	for i, member := range t.Members {
		b.add(link.Keyed(memberVerbs[t.Type], t.Name, member), func(reply link.Reply) {
			switch {
			case reply.Kind == link.Error && !reply.Is("WRONGTYPE") && t.actual != "":
				t.refused = reply
			case t.held < 0 && (reply.Kind == link.Bulk || reply.Text == "1"):
				t.held = i
			}
		})
	}
}

// measure follows [target.inspect]. It asks how large the key is, without reading it.
func (t *target) measure(b *batch) {
	b.add(link.MemoryUsage(t.Name), func(reply link.Reply) { t.memory = reply.Int() })
	if t.Members == nil {
		return
	}
	b.add(link.Keyed(link.Types[t.Type].Length, t.Name), func(reply link.Reply) {
		if t.memory == 0 {
			t.memory = reply.Int() * memberBytes
		}
	})
}

// byMember reports whether a key is so large that only the members at stake are copied.
func (t *target) byMember() bool {
	return t.Members != nil && t.actual == t.Type && t.memory > maxWholeImage
}

// probe finds out, as part of a batch, whether the user may run transactions.
func (s *Shared) probe(b *batch) (transacts *bool) {
	transacts = new(s.transacts.Load())
	if !*transacts {
		b.add(link.Cmd("MULTI"), nil)
		b.add(link.Cmd("EXEC"), func(reply link.Reply) {
			*transacts = reply.Kind == link.Array
			s.transacts.Store(*transacts)
		})
	}
	return transacts
}
