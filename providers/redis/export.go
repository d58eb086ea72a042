package redis

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// Bounds of one round trip of bulk work.
const (
	batchKeys  = 4000
	batchBytes = 4 << 20
	// A collection of up to lightBytes is read by one command, and so at one instant.
	lightBytes = 512 << 10
	// blindBytes is assumed of a key whose size the server will not tell.
	blindBytes = 2 << 10
	// A heavier collection is read in pages of up to partItems elements. The first has
	// heavyCount, and shows how large they are.
	partItems  = 4000
	heavyCount = 8
)

// exported is a key on its way out.
type exported struct {
	providers.Record
	// pager is nil unless it is a collection.
	pager *pager
	bytes int64
	// short means that it was not weighed, and is read only if it is a short string.
	short bool
}

const (
	// exportTries bounds how often a key that keeps changing its type is read. The
	// first try may be a guess.
	exportTries = 4
	// exportLanes is how many batches are on their way, which keeps both the server
	// and this side busy.
	exportLanes = 2
)

// exporter is one export. It learns types and sizes first, so that no round trip asks
// the server to buffer more than [batchBytes] beyond one value.
type exporter struct {
	*provider
	habits habits
	// emitting keeps the parts of a key together. Nothing is emitted after a failure.
	emitting sync.Mutex
	emit     func(*providers.Record) error
	failure  error
}

func (p *provider) Export(ctx context.Context, selection providers.Selection, emit func(*providers.Record) error) error {
	x := &exporter{provider: p, emit: emit}
	lanes, ctx := errgroup.WithContext(ctx)
	lanes.SetLimit(exportLanes)
	err := p.walkSelection(ctx, selection, func(names []string) error {
		keys := x.habits.guess(names)
		lanes.Go(func() error { return x.exportKeys(ctx, keys, exportTries) })
		return nil
	})
	return cmp.Or(lanes.Wait(), err)
}

func (p *provider) walkSelection(ctx context.Context, selection providers.Selection, visit func(names []string) error) error {
	if len(selection.Keys) == 0 {
		return p.walkDistinct(ctx, selection.Prefix, batchKeys, visit)
	}
	var seen nameSet
	for names := range slices.Chunk(slices.DeleteFunc(slices.Clone(selection.Keys), func(name string) bool { return !seen.add(name) }), batchKeys) {
		if err := visit(names); err != nil {
			return err
		}
	}
	return nil
}

// exportKeys tries a key again if it is not what it was taken for.
func (x *exporter) exportKeys(ctx context.Context, keys []exported, tries int) error {
	keys, err := x.weigh(ctx, keys)
	var again []exported
	for len(keys) > 0 && err == nil {
		n := 0
		for bytes := int64(0); n < len(keys) && bytes < batchBytes; n++ {
			bytes += keys[n].bytes
		}
		var missed []string
		missed, err = x.exportBatch(ctx, keys[:n])
		for _, name := range missed {
			x.habits.broken(name)
			again = append(again, exported{Record: providers.Record{Key: inventory.Key{Name: name}}})
		}
		clear(keys[:n])
		keys = keys[n:]
	}
	switch {
	case err != nil || len(again) == 0:
		return err
	case tries == 1:
		return changedMeanwhile(again[0].Name)
	}
	return x.exportKeys(ctx, again, tries-1)
}

// weigh asks for the types and sizes that were not guessed, and drops keys that have gone.
func (x *exporter) weigh(ctx context.Context, keys []exported) ([]exported, error) {
	var commands []link.Command
	for i := range keys {
		if key := &keys[i]; !key.short {
			if commands = append(slices.Grow(commands, 2*(len(keys)-i)), link.MemoryUsage(key.Name)); key.Type == "" {
				commands = append(commands, link.Keyed("TYPE", key.Name))
			}
		}
	}
	replies, err := x.read(ctx, commands...)
	if err != nil {
		return nil, err
	}
	for i := range keys {
		key := &keys[i]
		if !key.short {
			key.bytes, replies = replies[0].Int(), replies[1:]
		}
		if key.Type == "" {
			if err := replies[0].Err(); err != nil {
				return nil, keyError(key.Name, "exported", err)
			}
			key.Type, replies = link.TypeOf(replies[0]), replies[1:]
			x.habits.learn(key)
		}
		key.plan()
	}
	return slices.DeleteFunc(keys, func(key exported) bool { return key.Type == "" }), nil
}

func (e *exported) plan() {
	count, light := blindCount, false
	switch {
	case e.bytes == 0:
		e.bytes = blindBytes
	case e.bytes <= lightBytes:
		count, light = int(e.bytes), true // Every element takes more than a byte.
	default:
		count = heavyCount
	}
	if isCollection(e.Type) {
		e.pager = &pager{Key: e.Key, count: count, limit: partItems, ranked: light}
	}
}

// command asks for the key, or for its first page.
func (e *exported) command() link.Command {
	switch {
	case e.pager != nil:
		return e.pager.command()
	case e.short:
		return link.Keyed("GETRANGE", e.Name, "0", shortEnd)
	}
	return readWhole(e.Key)
}

func keyError(name, verb string, cause error) error {
	return providers.Errorf(providers.CodeOf(cause), "The key %s cannot be %s. %w", texts.Name(name), verb, cause)
}

// exportBatch returns the keys that turned out to be of another type, or longer.
func (x *exporter) exportBatch(ctx context.Context, keys []exported) (missed []string, err error) {
	expiryVerb, since := "PEXPIRETIME", int64(0)
	if !x.link.HasExpiryTimes() {
		expiryVerb, since = "PTTL", time.Now().UnixMilli()
	}
	commands := make([]link.Command, 0, 2*len(keys))
	for i := range keys {
		commands = append(commands, keys[i].command(), link.Keyed(expiryVerb, keys[i].Name))
	}
	replies, err := x.read(ctx, commands...)
	if err != nil {
		return nil, err
	}
	present := make([]*exported, 0, len(keys))
	for i := range keys {
		key, content, expiry := &keys[i], replies[2*i], replies[2*i+1].Int()
		// GETRANGE gives "" for a missing key too, and a user may have GET without it.
		if content.Is("WRONGTYPE") || (key.short && (content.Size == 0 || content.Size >= shortBytes)) {
			missed = append(missed, key.Name)
		} else if err := link.FirstErr(replies[2*i : 2*i+2]); err != nil {
			return nil, keyError(key.Name, "exported", err)
		} else if expiry != -2 && key.fill(content) {
			if present = append(present, key); expiry >= 0 {
				key.ExpiresAt = since + expiry
			}
		}
	}
	if err := x.complete(ctx, present); err != nil {
		return nil, err
	}
	x.emitting.Lock()
	defer x.emitting.Unlock()
	for i := 0; i < len(present) && x.failure == nil; i++ {
		x.failure = x.emitParts(ctx, present[i])
	}
	return missed, x.failure
}

// fill takes the first page, and reports whether the key was still there.
func (e *exported) fill(content link.Reply) bool {
	if e.pager == nil {
		e.Value = content.Text
		return content.Kind != link.Null
	}
	e.setItems(e.pager.take(content))
	return len(e.Items) > 0 || !e.pager.done || e.Type == inventory.TypeStream
}

func (e *exported) setItems(elements [][]link.Reply) {
	e.Items = make([]providers.Item, len(elements))
	for i, element := range elements {
		switch {
		case len(element) == 1:
			e.Items[i].Value = element[0].Text
		case e.Type == inventory.TypeStream:
			e.Items[i] = providers.Item{Name: element[0].Text, Fields: element[1].Strings()}
		default:
			e.Items[i] = providers.Item{Name: element[0].Text, Value: element[1].Text}
		}
	}
}

func (x *exporter) emitParts(ctx context.Context, key *exported) error {
	for {
		if key.pager == nil || len(key.Items) > 0 || key.Stream != nil {
			if err := x.emit(&key.Record); err != nil {
				return err
			}
			key.Continues = true
		}
		if key.pager == nil || key.pager.done {
			return nil
		}
		elements, err := x.nextPart(ctx, key)
		if err != nil {
			return err
		}
		key.setItems(elements)
		if err := x.complete(ctx, []*exported{key}); err != nil {
			return err
		}
	}
}

// nextPart reads on. The pages of a list overlap by one element, to see whether it
// has shifted, which would skip or repeat elements that never left it.
func (p *provider) nextPart(ctx context.Context, key *exported) ([][]link.Reply, error) {
	if key.Type != inventory.TypeList {
		elements, err := p.nextPage(ctx, key.pager, 0)
		if err == nil && key.pager.done {
			err = p.checkPresent(ctx, key.Name)
		}
		return elements, err
	}
	key.pager.offset--
	key.pager.count++
	elements, err := p.nextPage(ctx, key.pager, 0)
	if err != nil {
		return nil, err
	}
	if len(elements) == 0 || elements[0][0].Text != key.Items[len(key.Items)-1].Value {
		return nil, providers.Errorf(providers.CodeStale, "The large list %s moved while it was being exported, so its copy would be wrong. Export it while it is at rest.", texts.Name(key.Name))
	}
	return elements[1:], nil
}

// checkPresent tells the end of a collection from its removal, which reads the same.
func (p *provider) checkPresent(ctx context.Context, name string) error {
	reply, err := p.link.ReadOne(ctx, p.link.DB(), link.Keyed("TYPE", name))
	if err == nil && link.TypeOf(reply) == "" {
		return changedMeanwhile(name)
	}
	return err
}

// complete adds what a page lacks, in one round trip: the expiry of a hash's
// fields, and with a stream's last page, its state.
func (p *provider) complete(ctx context.Context, keys []*exported) error {
	var asked []*exported
	var commands []link.Command
	for _, key := range keys {
		if key.Type == inventory.TypeStream && key.pager.done {
			asked, commands = append(asked, key), append(commands, xinfo("STREAM", key.Name, "FULL", "COUNT", itoa(pendingInState)))
		} else if key.Type == inventory.TypeHash && len(key.Items) > 0 && p.link.FieldsExpire() {
			fields := make([]string, len(key.Items))
			for i := range fields {
				fields[i] = key.Items[i].Name
			}
			asked, commands = append(asked, key), append(commands, link.OnFields("HPEXPIRETIME", key.Name, fields))
		}
	}
	replies, err := p.read(ctx, commands...)
	for i := 0; i < len(asked) && err == nil; i++ {
		switch key, reply := asked[i], replies[i]; {
		case key.Type == inventory.TypeHash && isUnknownCommand(reply):
		case isNoSuchKey(reply):
			key.Items = nil
		case reply.Kind == link.Error:
			err = keyError(key.Name, "exported", reply.Err())
		case key.Type == inventory.TypeStream:
			key.Stream, err = p.streamState(ctx, key.Name, reply)
		default:
			key.Items = withExpiry(key.Items, reply)
		}
	}
	return err
}

// withExpiry drops the fields that have gone, which would otherwise come back for ever.
func withExpiry(items []providers.Item, times link.Reply) []providers.Item {
	kept := items[:0]
	for i, item := range items {
		if at := times.At(i).Int(); at != -2 {
			item.ExpiresAt = max(0, at)
			kept = append(kept, item)
		}
	}
	return kept
}
