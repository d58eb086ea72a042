package transfer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

const (
	// batchBytes is the most that one round trip asks for, beyond one value.
	batchBytes = 4 << 20
	// A collection of up to smallBytes is read by one command, and a larger one in pages.
	smallBytes = 512 << 10
	// assumedBytes is taken for an element, or a module's value, where MEMORY USAGE is refused.
	assumedBytes = 512
	// partItems is the most elements of one record.
	partItems = 4000
	// readTries bounds how often a key that keeps changing is read.
	readTries = 12
)

// errChanged says that a key changed under the reading, none of which has been emitted.
var errChanged = errors.New("changed")

// emitter takes one record after another.
type emitter = func(*providers.Record) error

// Reader reads keys as records on one connection. It is not safe for concurrent use.
type Reader struct {
	link *link.Link
	conn *link.Conn
	// isolates is true if the reader itself uses WATCH and MULTI, as in an export.
	isolates bool
	*isolation
}

// isolation is what the readers of one export or change share.
type isolation struct {
	// emitting keeps the parts of a key together.
	emitting sync.Mutex
	// heavy lets only one of a change's many transactions hold large values at a time.
	heavy sync.Mutex
	// keysPerTransaction falls to 1, and then to 0 for no MULTI, as the server refuses.
	keysPerTransaction atomic.Int64
	// onlyStrings is true while the keys have been strings, whose type and size one command tells.
	onlyStrings atomic.Bool
}

// NewReader returns a reader that sends only plain reads, so that the caller's WATCH stays in
// force. That WATCH is what proves a record to be of one instant. It does not cover a stream's
// groups, which are read by one command but change without touching it.
func NewReader(l *link.Link, conn *link.Conn) *Reader {
	return &Reader{link: l, conn: conn, isolation: new(isolation)}
}

// source is a key being read.
type source struct {
	providers.Record
	bytes int64
	// fields are those of a hash whose expiry is asked along with its content.
	fields []string
	// entries is the length of a stream when its state was read.
	entries int64
	// lacksGroups says that a stream's state came without its groups, as it does on Kvrocks.
	lacksGroups bool
}

func (s *source) isLarge() bool { return s.bytes > smallBytes && browse.IsCollection(s.Type) }

// Read emits the records of those names that exist, in no set order. The names are distinct and
// belong to the connection's node. A few thousand small keys take two to four round trips.
//
// A collection may come in parts. Once those are joined, the same content gives the same record in
// any encoding, but for the order of a hash or set. emit may keep a copy of the record.
func (r *Reader) Read(ctx context.Context, names []string, emit func(*providers.Record) error) error {
	for try := 0; len(names) > 0; try++ {
		if try == readTries {
			return keptChanging(names[0])
		}
		keys, err := r.measure(ctx, names)
		if err != nil {
			return err
		}
		names = nil
		for len(keys) > 0 {
			n := leading(keys, len(keys), batchBytes)
			changed, err := r.readBatch(ctx, keys[:n], emit)
			if err != nil {
				return err
			}
			clear(keys[:n])
			names, keys = append(names, changed...), keys[n:]
		}
	}
	return nil
}

// leading counts the first keys that fit both bounds, which is at least one. A large key stands alone.
func leading(keys []source, count int, bytes int64) (n int) {
	for ; n < min(count, len(keys)) && !keys[n].isLarge() && keys[n].bytes <= bytes; n++ {
		bytes -= keys[n].bytes
	}
	return max(1, n)
}

func (r *Reader) readBatch(ctx context.Context, keys []source, emit emitter) (changed []string, err error) {
	if keys[0].isLarge() {
		err = r.readLarge(ctx, &keys[0], emit)
		if errors.Is(err, errChanged) {
			return []string{keys[0].Name}, nil
		}
		return nil, err
	}
	if !r.isolates && leading(keys, len(keys), smallBytes) < len(keys) || keys[0].bytes > batchBytes {
		r.heavy.Lock()
		defer r.heavy.Unlock()
	}
	changed, err = r.readWhole(ctx, keys)
	r.emitting.Lock()
	defer r.emitting.Unlock()
	for i := 0; i < len(keys) && err == nil; i++ {
		err = Emit(&keys[i].Record, emit)
	}
	return changed, err
}

func (r *Reader) measure(ctx context.Context, names []string) (keys []source, err error) {
	ask := func(commands ...link.Command) ([]link.Reply, error) { return r.conn.Do(ctx, commands...) }
	if r.onlyStrings.Load() {
		if keys, names, err = measureStrings(names, ask); err != nil || len(names) == 0 {
			return keys, err
		}
	}
	others, err := measure(names, ask)
	r.onlyStrings.Store(!slices.ContainsFunc(others, func(key source) bool { return key.Type != inventory.TypeString }))
	if len(keys) == 0 {
		return others, err
	}
	return append(keys, others...), err
}

// measureStrings returns those of the keys that are strings and not empty, and the names of the rest.
func measureStrings(
	names []string, ask func(...link.Command) ([]link.Reply, error),
) (keys []source, rest []string, err error) {
	commands := make([]link.Command, len(names))
	for i, name := range names {
		commands[i] = link.Keyed("STRLEN", name)
	}
	replies, err := ask(commands...)
	keys = make([]source, 0, len(replies))
	for i, reply := range replies {
		if key := (inventory.Key{Name: names[i], Type: inventory.TypeString}); reply.Int() > 0 {
			keys = append(keys, source{Record: providers.Record{Key: key}, bytes: int64(len(key.Name)) + reply.Int()})
		} else {
			rest = append(rest, key.Name)
		}
	}
	return keys, rest, err
}

// measure returns the keys that exist, with their types and sizes, the large ones last.
func measure(names []string, ask func(...link.Command) ([]link.Reply, error)) ([]source, error) {
	commands := make([]link.Command, 0, 2*len(names))
	for _, name := range names {
		commands = append(commands, link.Keyed("TYPE", name), link.MemoryUsage(name))
	}
	replies, err := ask(commands...)
	if err != nil {
		return nil, err
	}
	keys := make([]source, 0, len(names))
	var unmeasured []int
	commands = commands[:0]
	for i, name := range names {
		if err := replies[2*i].Err(); err != nil {
			return nil, keyError(name, "read", err)
		}
		key := inventory.Key{Name: name, Type: link.TypeOf(replies[2*i])}
		if key.Type == "" {
			continue
		}
		bytes := replies[2*i+1].Int()
		if bytes == 0 && link.Types[key.Type].Length != "" {
			unmeasured, commands = append(unmeasured, len(keys)), append(commands, lengthCommand(key))
		}
		keys = append(keys, source{Record: providers.Record{Key: key}, bytes: cmp.Or(bytes, assumedBytes)})
	}
	replies, err = ask(commands...)
	for i, reply := range replies {
		if key := &keys[unmeasured[i]]; key.Type == inventory.TypeString {
			key.bytes = int64(len(key.Name)) + reply.Int()
		} else {
			key.bytes *= max(1, reply.Int())
		}
	}
	return largeLast(keys), err
}

// largeLast reorders keys in place.
func largeLast(keys []source) []source {
	for i, small := len(keys)-1, len(keys); i >= 0; i-- {
		if keys[i].isLarge() {
			small--
			keys[i], keys[small] = keys[small], keys[i]
		}
	}
	return keys
}

func lengthCommand(key inventory.Key) link.Command {
	return link.Keyed(link.Types[key.Type].Length, key.Name)
}

// Emit emits a whole key in parts, and nothing for one that has no type.
func Emit(record *providers.Record, emit emitter) error {
	if record.Type == "" {
		return nil
	}
	for len(record.Items) > partItems {
		part := *record
		part.Items, part.Stream, part.StreamAhead = record.Items[:partItems], nil, record.Stream
		if err := emit(&part); err != nil {
			return err
		}
		record.Items, record.Continues = record.Items[partItems:], true
	}
	return emit(record)
}

func (r *Reader) expiryCommand(name string) link.Command {
	if r.link.HasExpiryTimes() {
		return link.Keyed("PEXPIRETIME", name)
	}
	return link.Keyed("PTTL", name)
}

// Both a key's expiry and a field's are told as missing for one that is not there.
const missing = -2

// expiryOf reads the reply to an expiryCommand, as [providers.Record] has it.
func (r *Reader) expiryOf(reply link.Reply) int64 {
	at := reply.Int()
	if at >= 0 && !r.link.HasExpiryTimes() {
		at += time.Now().UnixMilli()
	}
	return max(0, at)
}

// sameExpiry allows for a time that was worked out from what is left of it.
func (r *Reader) sameExpiry(a, b int64) bool {
	const slackMillis = 1000
	return a == b || (!r.link.HasExpiryTimes() && max(a-b, b-a) < slackMillis)
}

func itemsOf(t inventory.ValueType, elements [][]link.Reply) []providers.Item {
	items := make([]providers.Item, len(elements))
	for i, element := range elements {
		switch {
		case len(element) == 1:
			items[i].Value = element[0].Text
		case t == inventory.TypeStream:
			items[i] = providers.Item{Name: element[0].Text, Fields: element[1].Strings()}
		default:
			items[i] = providers.Item{Name: element[0].Text, Value: element[1].Text}
		}
	}
	return items
}

// refusal returns what the replies about one key hold against reading it, or nil.
func refusal(name string, replies ...link.Reply) error {
	for _, reply := range replies {
		if reply.Is("WRONGTYPE") || isNoSuchKey(reply) {
			return errChanged
		} else if reply.Kind == link.Error {
			return keyError(name, "read", reply.Err())
		}
	}
	return nil
}

// busyError is the failure to read a key at one instant.
type busyError struct {
	error
	name string
}

// BusyKey lets a caller go on without the key.
func (e busyError) BusyKey() string { return e.name }

func (e busyError) Unwrap() error { return e.error }

func keptChanging(name string) error {
	return busyError{providers.Errorf(providers.CodeStale, "The key %s changed while it was being read, so its copy would be of no one instant. Try again while it is at rest, or choose keys that leave it out.", texts.Name(name)), name}
}
