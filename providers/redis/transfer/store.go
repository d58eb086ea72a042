package transfer

import (
	"crypto/rand"
	"slices"
	"sync/atomic"
	"time"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

// Store returns the commands that make a key hold exactly a record, which is not in parts. Several
// are atomic only within a MULTI. What the server has no commands for is in [Losses].
func Store(l *link.Link, record *providers.Record) []link.Command {
	if !isBuilt(record.Type) {
		return []link.Command{storeAtOnce(l, record, true)}
	}
	commands := slices.Concat([]link.Command{link.Keyed("UNLINK", record.Name)},
		openStream(l, record.Name, record.Stream), addContent(l, record.Name, record),
		closeStream(l, record.Name, record.Stream))
	if record.ExpiresAt != 0 {
		commands = append(commands, link.Keyed("PEXPIREAT", record.Name, itoa(record.ExpiresAt)))
	}
	return commands
}

// storeMembers adds before it removes, so that the key never runs empty.
func storeMembers(l *link.Link, write *providers.Write) []link.Command {
	commands := addContent(l, write.Name, &write.Record)
	kept := make(map[string]bool, len(write.Items))
	for _, item := range write.Items {
		if write.Type == inventory.TypeSet {
			item.Name = item.Value
		}
		kept[item.Name] = !hasPassed(item.ExpiresAt)
	}
	if gone := slices.DeleteFunc(slices.Clone(write.Members), func(name string) bool {
		return kept[name]
	}); len(gone) > 0 {
		commands = append(commands, link.Keyed(append([]string{link.Types[write.Type].Remove, write.Name}, gone...)...))
	}
	if write.ExpiresAt != 0 {
		commands = append(commands, link.Keyed("PEXPIREAT", write.Name, itoa(write.ExpiresAt)))
	}
	return commands
}

func storeExpiry(record *providers.Record) link.Command {
	if record.ExpiresAt == 0 {
		return link.Keyed("PERSIST", record.Name)
	}
	return link.Keyed("PEXPIREAT", record.Name, itoa(record.ExpiresAt))
}

// isBuilt reports whether a type lacks one command that stores it along with its expiry.
func isBuilt(t inventory.ValueType) bool { return browse.IsCollection(t) || t == inventory.TypeJSON }

func storeAtOnce(l *link.Link, record *providers.Record, replace bool) link.Command {
	if record.Type != inventory.TypeString {
		args := []string{"RESTORE", record.Name, itoa(record.ExpiresAt), record.Value, "ABSTTL"}
		if replace {
			args = append(args, "REPLACE")
		}
		return link.Keyed(args...)
	}
	args := append(make([]string, 0, 6), "SET", record.Name, record.Value)
	if record.ExpiresAt != 0 && l.Has("GETEX") { // PXAT came with it.
		args = append(args, "PXAT", itoa(record.ExpiresAt))
	} else if record.ExpiresAt != 0 {
		args = append(args, "PX", itoa(max(1, record.ExpiresAt-time.Now().UnixMilli())))
	}
	if !replace {
		args = append(args, "NX")
	}
	return link.Keyed(args...)
}

func expires(item providers.Item) bool { return item.ExpiresAt != 0 }

func hasPassed(expiresAt int64) bool { return expiresAt != 0 && expiresAt <= time.Now().UnixMilli() }

// addContent returns the commands that add a part to the named key. Fields that have expired are left out.
func addContent(l *link.Link, name string, part *providers.Record) (commands []link.Command) {
	switch part.Type {
	case inventory.TypeJSON:
		return []link.Command{link.Keyed("JSON.SET", name, "$", part.Value)}
	case inventory.TypeStream:
		for _, item := range part.Items {
			commands = append(commands, link.Keyed(append([]string{"XADD", name, item.Name}, item.Fields...)...))
		}
		return commands
	}
	verbs := link.Types[part.Type]
	for items := range slices.Chunk(part.Items, partItems) {
		args := append(make([]string, 0, 2+len(items)*verbs.Width), verbs.Add, name)
		var expiries []link.Command
		for _, item := range items {
			switch {
			case hasPassed(item.ExpiresAt):
				continue
			case part.Type == inventory.TypeHash:
				args = append(args, item.Name, item.Value)
			case part.Type == inventory.TypeZSet:
				args = append(args, item.Value, item.Name)
			default:
				args = append(args, item.Value)
			}
			if item.ExpiresAt != 0 {
				expiries = append(expiries, expireField(l, name, item))
			}
		}
		if len(args) > 2 {
			commands = append(append(commands, link.Keyed(args...)), expiries...)
		}
	}
	return commands
}

// expireField falls back on whole seconds from now, which is all that Dragonfly takes.
func expireField(l *link.Link, name string, field providers.Item) link.Command {
	if l.Has("HPEXPIREAT") {
		return link.ExpireField(name, field.Name, field.ExpiresAt)
	}
	seconds := max(1, (field.ExpiresAt-time.Now().UnixMilli()+999)/1000)
	return link.Keyed("HEXPIRE", name, itoa(seconds), "FIELDS", "1", field.Name)
}

// stagingMillis is how long a staging key outlives a program that died.
const stagingMillis = "3600000"

// Staging builds a collection under another name, so that it is never seen half written. Send the
// commands of Add for each part and then those of Finish, and see that none has [Failed]. Those of
// Commit then put the key in place, and may be part of a MULTI. Until then, no WATCH is touched.
type Staging struct {
	link      *link.Link
	key, name string
	expiresAt int64
	state     *providers.StreamState
	// commands counts those that have built it, and expiring is true once it has its own expiry.
	commands int
	expiring bool
}

var (
	stagingToken  = ":keyplan-import:" + rand.Text()[:8]
	stagingSerial atomic.Int64
)

// NewStaging begins the key whose first part is given. A stream needs its state from the start,
// though that comes with its last part.
func NewStaging(l *link.Link, first *providers.Record, state *providers.StreamState) *Staging {
	// RENAME needs a name in the key's own slot. ACL patterns look at its start, which is kept if it can be.
	plain := first.Name + stagingToken + itoa(stagingSerial.Add(1))
	name, slot := plain+"{"+first.Name+"}", link.Slot(first.Name)
	if link.Slot(name) != slot {
		name = plain
		if l.Cluster() {
			name = "{" + link.TagFor(slot) + "}" + plain
		}
	}
	return &Staging{link: l, key: first.Name, name: name, expiresAt: first.ExpiresAt, state: state}
}

// Add returns the commands that add a part, the first included.
func (s *Staging) Add(part *providers.Record) []link.Command {
	return append(s.add(part), s.keepAlive()...)
}

func (s *Staging) add(part *providers.Record) []link.Command {
	commands := addContent(s.link, s.name, part)
	if s.commands == 0 && s.state != nil {
		commands = append(openStream(s.link, s.name, s.state), commands...)
	}
	s.commands += len(commands)
	return commands
}

// keepAlive renews the staging key's expiry. If that is gone, the key was evicted and begun anew.
func (s *Staging) keepAlive() (commands []link.Command) {
	if s.Empty() {
		return nil
	}
	if s.expiring {
		commands = append(commands, link.Keyed("PTTL", s.name))
	}
	s.expiring = true
	return append(commands, link.Keyed("PEXPIRE", s.name, stagingMillis))
}

// Empty reports whether there is nothing to commit, because every field had expired.
func (s *Staging) Empty() bool { return s.commands == 0 }

// Finish returns the commands that follow the last part.
func (s *Staging) Finish() []link.Command {
	return append(closeStream(s.link, s.name, s.state), s.keepAlive()...)
}

// Commit returns the commands that give the key its expiry and, last, its name. Without replace,
// that one answers 0 if the key exists, and Discard is still due.
func (s *Staging) Commit(replace bool) (commands []link.Command) {
	if s.expiresAt != 0 {
		commands = append(commands, link.Keyed("PEXPIREAT", s.name, itoa(s.expiresAt)))
	} else if s.expiring {
		commands = append(commands, link.Keyed("PERSIST", s.name))
	}
	if replace {
		return append(commands, link.Keyed("RENAME", s.name, s.key))
	}
	return append(commands, link.Keyed("RENAMENX", s.name, s.key))
}

// Discard returns the command that removes the staging key.
func (s *Staging) Discard() link.Command { return link.Keyed("UNLINK", s.name) }

// Failed returns what the reply to a command of Add or Finish holds against the staging key, or nil.
func Failed(command link.Command, reply link.Reply) error {
	if command.Args[0] == "PTTL" && reply.Int() < 0 {
		return providers.Errorf(providers.CodeFailed, "The server dropped its first parts, as it does when short of memory. Free some and try again.")
	}
	return reply.Err()
}
