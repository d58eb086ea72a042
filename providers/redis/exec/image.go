package exec

import (
	"hash/maphash"
	"slices"
	"strconv"
	"sync"
	"time"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// The memory of an element and of a key in an image, beside their bytes.
const (
	itemOverhead = 16
	keyOverhead  = 256
)

// image is what a key held at one moment.
//
// The core types are read with their own commands. Their DUMP cannot be compared,
// as it follows a hash table's order and the encoding of the moment, and it needs
// RESTORE, which the usual rule -@dangerous takes from a user.
type image struct {
	address
	// valueType is "" for a missing key.
	valueType inventory.ValueType
	// expiresAt is in Unix milliseconds, or 0.
	expiresAt int64
	// items are the string, or the elements as the type's reader gives them.
	items []string
	// dump is set for what has no reader, and for a hash with fields that expire.
	dump string
	// members, if set, are all that the image covers of a large collection.
	members []member
	// failed means that part of the key could not be read.
	failed bool
}

// member is one hash field, or member of a set or sorted set.
type member struct {
	name, value string
	exists      bool
	expiresAt   int64
}

// readers are the commands that read all of a key, with its name left out.
var readers = map[inventory.ValueType][]string{
	inventory.TypeString: {"GETRANGE", "0", strconv.Itoa(providers.MaxUndoBytes)},
	inventory.TypeList:   {"LRANGE", "0", "-1"},
	inventory.TypeSet:    {"SMEMBERS"},
	inventory.TypeHash:   {"HGETALL"},
	inventory.TypeZSet:   {"ZRANGE", "0", "-1", "WITHSCORES"},
}

func (s *Shared) needsDump(valueType inventory.ValueType) bool {
	_, core := readers[valueType]
	return valueType != "" && (!core || (valueType == inventory.TypeHash && s.link.FieldsExpire()))
}

// begin adds the reads of a key's type and expiry to a batch.
func (s *Shared) begin(b *batch, at address) *image {
	img := &image{address: at}
	b.in(at.db).add(link.Keyed("TYPE", at.name), func(reply link.Reply) {
		img.valueType, img.failed = link.TypeOf(reply), reply.Kind == link.Error
	})
	verb := "PEXPIRETIME"
	if !s.link.HasExpiryTimes() {
		verb = "PTTL"
	}
	b.add(link.Keyed(verb, at.name), func(reply link.Reply) {
		img.expiresAt, img.failed = max(0, reply.Int()), img.failed || reply.Kind == link.Error
		if verb == "PTTL" && reply.Int() >= 0 {
			img.expiresAt += time.Now().UnixMilli()
		}
	})
	return img
}

// capture adds the reads of a whole key to a batch. The image is whole if the key
// turns out to be missing or of one of the expected types.
func (s *Shared) capture(b *batch, at address, expected ...inventory.ValueType) *image {
	img := s.begin(b, at)
	for _, valueType := range expected {
		if reader, core := readers[valueType]; core {
			b.add(link.Keyed(slices.Insert(slices.Clone(reader), 1, at.name)...), func(reply link.Reply) {
				if img.valueType == valueType {
					img.take(reply)
				}
			})
		}
	}
	if slices.ContainsFunc(expected, s.needsDump) {
		b.add(link.Keyed("DUMP", at.name), func(reply link.Reply) {
			if s.needsDump(img.valueType) && (img.valueType != inventory.TypeHash || !isPlainHash(reply.Text)) {
				img.dump, img.failed = reply.Text, img.failed || reply.Kind != link.Bulk
			}
		})
	}
	return img
}

func (img *image) whole() bool {
	return !img.failed && (img.valueType == "" || img.items != nil || img.dump != "")
}

func (img *image) take(reply link.Reply) {
	img.items = reply.Strings()
	if reply.Kind == link.Bulk {
		img.items = []string{reply.Text}
	}
	img.failed = img.failed || reply.Kind == link.Error || len(reply.Text) > providers.MaxUndoBytes
}

// isPlainHash reports whether a dump starts with one of the RDB types of a hash
// whose fields do not expire: a table, a ziplist or a listpack.
func isPlainHash(dump string) bool {
	return dump != "" && (dump[0] == 4 || dump[0] == 13 || dump[0] == 16)
}

// byMember reports whether a key is so large that only the members at stake are copied.
func (t *target) byMember() bool {
	return t.Members != nil && t.actual == t.Type && t.imageSize > maxImageToAdd
}

// captureMembers is [Shared.capture] for some members of a collection, and its length.
func (s *Shared) captureMembers(b *batch, at address, valueType inventory.ValueType, names []string) *image {
	img := s.begin(b, at)
	img.members = make([]member, len(names))
	b.add(link.Keyed(link.Types[valueType].Length, at.name), func(reply link.Reply) {
		img.items, img.failed = []string{reply.Text}, img.failed || reply.Kind == link.Error
	})
	verb := memberVerbs[valueType]
	if valueType == inventory.TypeHash {
		verb = "HGET"
	}
	for i, name := range names {
		m := &img.members[i]
		b.add(link.Keyed(verb, at.name, name), func(reply link.Reply) {
			m.name, m.value, m.exists = name, reply.Text, reply.Kind == link.Bulk || reply.Text == "1"
			img.failed = img.failed || reply.Kind == link.Error
		})
	}
	if valueType == inventory.TypeHash && s.link.FieldsExpire() {
		b.add(link.OnFields("HPEXPIRETIME", at.name, names), func(reply link.Reply) {
			for i := range img.members {
				img.members[i].expiresAt = max(0, reply.At(i).Int())
			}
		})
	}
	return img
}

func (img *image) size() int64 {
	size := keyOverhead + len(img.name) + len(img.dump)
	for _, item := range img.items {
		size += itemOverhead + len(item)
	}
	for _, m := range img.members {
		size += 3*itemOverhead + len(m.name) + len(m.value)
	}
	return int64(size)
}

// fingerprint identifies the content of a key without holding it.
type fingerprint struct {
	valueType inventory.ValueType
	expiresAt int64
	sum       uint64
}

var fingerprintSeed = sync.OnceValue(maphash.MakeSeed)

// fingerprint adds up a hash of each element, so that their order counts only in a list.
func (img *image) fingerprint() fingerprint {
	type element struct {
		place       int
		name, value string
	}
	seed, p := fingerprintSeed(), fingerprint{valueType: img.valueType, expiresAt: img.expiresAt}
	for i, width := 0, max(1, link.Types[img.valueType].Width); i < len(img.items); i += width {
		e := element{name: img.items[i], value: img.items[min(i+width, len(img.items))-1]}
		if img.valueType == inventory.TypeList {
			e.place = i
		}
		p.sum += maphash.Comparable(seed, e)
	}
	for _, m := range img.members {
		p.sum += maphash.Comparable(seed, m)
	}
	if img.valueType != inventory.TypeHash {
		p.sum += maphash.String(seed, img.dump)
		return p
	}
	// The expiries of a hash's fields are only in its dump, in no fixed order, so
	// the bytes before its checksum are counted.
	const checksum = 8
	var counts [256]int
	for i := range len(img.dump) - checksum {
		counts[img.dump[i]]++
	}
	p.sum += maphash.Comparable(seed, counts)
	return p
}

// restore returns the commands that make the key what the image shows.
func (img *image) restore() []link.Command {
	var commands []link.Command
	switch {
	case img.members != nil:
		commands = img.restoreMembers()
	case img.dump != "":
		commands = []link.Command{link.Keyed("RESTORE", img.name, "0", img.dump, "REPLACE")}
	default:
		commands = []link.Command{link.Keyed("DEL", img.name)}
		const itemsPerCommand = 1000
		for items := range slices.Chunk(img.items, itemsPerCommand) {
			commands = append(commands, img.storing(items...))
		}
	}
	if img.expiresAt > 0 {
		commands = append(commands, link.Keyed("PEXPIREAT", img.name, strconv.FormatInt(img.expiresAt, 10)))
	}
	return commands
}

func (img *image) storing(items ...string) link.Command {
	args := append([]string{link.Types[img.valueType].Add, img.name}, items...)
	for i := 2; img.valueType == inventory.TypeZSet && i < len(args); i += 2 {
		args[i], args[i+1] = args[i+1], args[i]
	}
	return link.Keyed(args...)
}

// restoreMembers adds before it removes, so that the key never runs empty.
func (img *image) restoreMembers() []link.Command {
	var stores, removals []link.Command
	verbs := link.Types[img.valueType]
	for _, m := range img.members {
		if !m.exists {
			removals = append(removals, link.Keyed(verbs.Remove, img.name, m.name))
			continue
		}
		stores = append(stores, img.storing([]string{m.name, m.value}[:verbs.Width]...))
		if m.expiresAt > 0 {
			stores = append(stores, link.ExpireField(img.name, m.name, m.expiresAt))
		}
	}
	return append(stores, removals...)
}
