package exec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

const (
	// maxWatched bounds one WATCH, whose time on the server grows with the square of its keys.
	maxWatched = 1000
	// maxMembers bounds the members that are looked up. With more, the whole key is at stake.
	maxMembers = 10_000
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
	// imageSize is about the memory of its image, or [providers.Unknown].
	imageSize int64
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

// losesWhole reports whether what is at stake is more than part of a collection.
func (t *target) losesWhole() bool {
	return t.loses() && (t.actual == inventory.TypeString || (t.Use != command.Changes && t.Use != command.Takes))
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
	b.add(link.MemoryUsage(t.Name), func(reply link.Reply) {
		t.memory, t.imageSize = reply.Int(), reply.Int()
		if reply.Kind == link.Error && t.actual != "" {
			t.imageSize = providers.Unknown
		}
	})
	if t.Type != "" && t.Type != inventory.TypeList {
		return
	}
	// A list packs its elements far more tightly than a reply does.
	b.add(link.Keyed("LLEN", t.Name), func(reply link.Reply) {
		if t.imageSize != providers.Unknown {
			t.imageSize += reply.Int() * itemOverhead
		}
	})
}

// abilities are what the user may do that a check or an undo rests on.
type abilities struct{ transacts, dumps bool }

// probe finds out the user's abilities as part of a batch, until it has seen them all.
func (s *Shared) probe(b *batch) *abilities {
	can := &abilities{true, true}
	if s.fullyAble.Load() {
		return can
	}
	b.add(link.Cmd("MULTI"), nil)
	b.add(link.Cmd("EXEC"), func(reply link.Reply) { can.transacts = reply.Kind == link.Array })
	b.add(link.Cmd("DUMP", "keyplan:no-such-key"), func(reply link.Reply) {
		// A refusal of the key alone does not name the command.
		can.dumps = !strings.Contains(strings.ToLower(reply.Text), "dump")
		s.fullyAble.Store(can.transacts && can.dumps)
	})
	return can
}

// Copying a key holds the server for as long as it takes. That is worth it for a
// key that is about to be lost whole, but not for each small change to a large one.
const (
	maxImageToAdd    = 1 << 20
	maxImageToChange = 8 << 20
)

// noUndo returns why a write cannot be taken back within a budget, or "" if it can.
func (s *Shared) noUndo(call *command.Call, targets []*target, can abilities, budget int64) string {
	if !can.transacts {
		return "The server refuses MULTI and EXEC here, so the write cannot be undone."
	}
	imageSize, limit := extent(call), int64(maxImageToAdd)
	counted := make(map[address]bool, len(targets))
	for _, t := range targets {
		switch {
		case t.unsure() || t.imageSize == providers.Unknown:
			return fmt.Sprintf("The server does not tell the type and size of %s, so the write cannot be undone.", texts.ShortName(t.Name))
		case t.byMember():
			continue
		case !can.dumps && (s.needsDump(t.actual) || s.needsDump(t.Type)):
			return "This user may not run DUMP, so the write cannot be undone."
		case t.losesWhole():
			limit = budget
		case t.loses():
			limit = max(limit, maxImageToChange)
		}
		if !counted[t.address()] {
			counted[t.address()] = true
			imageSize += keyOverhead + t.imageSize
		}
	}
	limit = min(limit, budget)
	if imageSize > limit {
		return fmt.Sprintf("The keys take about %s, and at most %s is copied for a write of this kind, so it cannot be undone.",
			humanize.IBytes(uint64(imageSize)), humanize.IBytes(uint64(limit)))
	}
	if call.Waits && !slices.ContainsFunc(targets, (*target).loses) {
		return "What it takes after waiting cannot be put back."
	}
	return ""
}
