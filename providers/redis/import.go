package redis

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// stringsPerCommand is how many plain strings share one MSET.
const stringsPerCommand = 500

// importer writes records in batches, and fills the next while one is on its way.
//
// Whatever can be is stored by one command. Any other key is built under a draft
// name and then renamed, so that it is never seen half written and RENAMENX decides,
// at that instant, whether it exists.
type importer struct {
	p       *provider
	records providers.Records
	options providers.BulkOptions
	result  providers.BulkResult
	// written are the keys that were, or may have been, stored. Undo touches no other.
	written tally
	// token makes draft names unique, and drafts holds those that may exist.
	token  string
	serial int
	drafts map[string]bool

	filling, flying *batch
	// strings are names and values that wait for their MSET.
	strings []string
	// open is the collection that the next record may continue, or nil.
	open *draft
	// small is a collection for RESTORE, held until the next record shows it to be
	// whole. It has no Items when there is none.
	small providers.Record
	dump  []byte
	// mayRestore is nil until the server has been tried.
	mayRestore *bool
	// states are those of the streams that come in several parts, read on first need.
	states map[string]*providers.StreamState
}

// batch is one round trip.
type batch struct {
	commands []link.Command
	steps    []step
	// weight counts keys, and each KiB as one more.
	weight int
	// built are drafts that are whole once this batch has succeeded.
	built []*draft

	landed  chan struct{}
	replies []link.Reply
	err     error
}

// step says what a command's reply means for a key.
type step struct {
	role role
	name string
}

type role uint8

const (
	// building must not be refused.
	building role = iota
	// keeping extends a draft's life, and finds out if it was evicted.
	keeping
	// storing makes the key, unless it exists. storingTimed may find that the
	// draft has just expired.
	storing
	storingTimed
	storingMany
	tidying
)

func (b *batch) add(r role, name string, commands ...link.Command) {
	for _, command := range commands {
		b.commands, b.steps = append(b.commands, command), append(b.steps, step{r, name})
	}
}

func (p *provider) Import(ctx context.Context, records providers.Records, options providers.BulkOptions) (providers.BulkResult, error) {
	in := &importer{p: p, records: records, options: options, token: rand.Text()[:8], drafts: map[string]bool{}, filling: new(batch)}
	var names []string
	if options.UndoBytes > 0 {
		names = firstNames(records, maxUndoKeys+1)
	}
	snapshot := p.snapshot(ctx, names, options.UndoBytes)
	writing, cancel := withGrace(ctx)
	defer cancel()
	err := in.run(ctx, writing)
	if in.result.Done > 0 {
		snapshot.Written(writing, in.written.first)
		in.result.Undo = snapshot.Undo()
	}
	return in.result, err
}

func firstNames(records providers.Records, limit int) (names []string) {
	for record, err := range records {
		if err != nil || len(names) == limit {
			break
		}
		if !record.Continues {
			names = append(names, strings.Clone(record.Name))
		}
	}
	return names
}

// run stops between batches when ctx ends. writing bounds the batches themselves.
func (in *importer) run(ctx, writing context.Context) error {
	err := in.writeAll(ctx, writing)
	if err = cmp.Or(err, in.land()); err != nil && len(in.drafts) > 0 {
		// A draft that this fails to remove expires by itself.
		_, _ = in.p.link.Write(writing, in.p.link.DB(), perKey("UNLINK", slices.Collect(maps.Keys(in.drafts)))...)
	}
	return err
}

func (in *importer) writeAll(ctx, writing context.Context) error {
	now := time.Now().UnixMilli()
	for record, err := range in.records {
		if err == nil {
			err = in.take(ctx, record, now)
		}
		if err == nil && in.filling.weight >= batchKeys {
			err, now = in.launch(ctx, writing), time.Now().UnixMilli()
		}
		if err != nil {
			return err
		}
	}
	in.closeKey()
	for in.flying != nil || len(in.filling.commands)+len(in.filling.built)+len(in.strings) > 0 {
		if err := in.launch(ctx, writing); err != nil {
			return err
		}
	}
	return nil
}

func (in *importer) take(ctx context.Context, record *providers.Record, now int64) error {
	in.filling.weight += 1 + recordBytes(record)>>10
	if record.Continues {
		return in.continueKey(ctx, record, now)
	}
	in.closeKey()
	switch {
	case record.ExpiresAt != 0 && record.ExpiresAt <= now:
		in.result.Expired++
	case record.Type == inventory.TypeString && record.ExpiresAt == 0 && !in.p.link.Cluster():
		if in.strings == nil {
			in.strings = append(make([]string, 0, 1+2*stringsPerCommand), in.either("MSET", "MSETNX"))
		}
		if in.strings = append(in.strings, record.Name, record.Value); len(in.strings) == cap(in.strings) {
			in.addStrings()
		}
	case record.Type == inventory.TypeString:
		in.addString(record, now)
	case canDump(record) && in.restores(ctx, record):
		in.small = providers.Record{Key: record.Key, ExpiresAt: record.ExpiresAt, Items: append(in.small.Items, record.Items...)}
	case isCollection(record.Type) || record.Type == inventory.TypeJSON:
		return in.openDraft(record, now)
	default:
		in.addRestore(record, record.Value)
	}
	return nil
}

func (in *importer) continueKey(ctx context.Context, record *providers.Record, now int64) error {
	if len(in.small.Items) > 0 {
		if err := in.openDraft(&in.small, now); err != nil {
			return err
		}
		in.small.Items = nil
	}
	return in.continueDraft(ctx, record, now)
}

func (in *importer) closeKey() {
	if len(in.small.Items) > 0 {
		in.dump = appendDump(in.dump[:0], &in.small)
		in.addRestore(&in.small, string(in.dump))
		in.small.Items = in.small.Items[:0]
	}
	in.closeDraft()
}

// restores reports whether the server and the user's ACL take our dumps.
func (in *importer) restores(ctx context.Context, record *providers.Record) bool {
	if in.mayRestore == nil {
		refusal, err := in.p.tryRestore(ctx, record.Name, string(appendDump(nil, record)))
		in.mayRestore = new(err == nil && refusal == nil)
	}
	return *in.mayRestore
}

func (in *importer) addRestore(record *providers.Record, dump string) {
	args := append(make([]string, 0, 6), "RESTORE", record.Name, itoa(record.ExpiresAt), dump)
	if record.ExpiresAt != 0 {
		args = append(args, "ABSTTL")
	}
	if in.options.Replace {
		args = append(args, "REPLACE")
	}
	in.filling.add(storing, record.Name, link.Keyed(args...))
}

func recordBytes(record *providers.Record) int {
	const overhead = 32
	bytes := len(record.Name) + len(record.Value)
	for _, item := range record.Items {
		bytes += overhead + len(item.Name) + len(item.Value)
		for _, field := range item.Fields {
			bytes += overhead + len(field)
		}
	}
	return bytes
}

// either chooses between the verb that replaces and the one that does not.
func (in *importer) either(replacing, sparing string) string {
	if in.options.Replace {
		return replacing
	}
	return sparing
}

func (in *importer) addStrings() {
	if in.strings != nil {
		in.filling.add(storingMany, "", link.Keyed(in.strings...))
	}
	in.strings = nil
}

func (in *importer) addString(record *providers.Record, now int64) {
	args := append(make([]string, 0, 6), "SET", record.Name, record.Value)
	if record.ExpiresAt != 0 && in.p.link.AtLeast(6, 2) {
		args = append(args, "PXAT", itoa(record.ExpiresAt))
	} else if record.ExpiresAt != 0 {
		args = append(args, "PX", itoa(record.ExpiresAt-now))
	}
	if !in.options.Replace {
		args = append(args, "NX")
	}
	in.filling.add(storing, record.Name, link.Keyed(args...))
}

// launch waits for the batch on its way, then sends the one that is filled.
func (in *importer) launch(ctx, writing context.Context) error {
	if err := in.land(); err != nil {
		return err
	}
	if in.addStrings(); len(in.filling.commands)+len(in.filling.built) == 0 {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if in.open != nil {
		in.keep(in.open)
	}
	b := in.filling
	b.landed = make(chan struct{})
	in.flying, in.filling = b, &batch{commands: make([]link.Command, 0, len(b.commands)), steps: make([]step, 0, len(b.steps))}
	go func() {
		defer close(b.landed)
		b.replies, b.err = in.p.link.Write(writing, in.p.link.DB(), b.commands...)
	}()
	return nil
}

// land counts what the batch on its way did, and queues what follows from that.
func (in *importer) land() (err error) {
	b := in.flying
	if b == nil {
		return nil
	}
	<-b.landed
	in.flying = nil
	unknown := 0
	for i, reply := range b.replies {
		if !reply.Is(link.Unanswered) {
			err = cmp.Or(err, in.settle(b.steps[i], b.commands[i], reply))
		} else {
			unknown += in.noteWritten(b.steps[i], b.commands[i])
		}
	}
	if unknown > 0 && link.Sent(b.err) {
		in.result.Notes = append(in.result.Notes, fmt.Sprintf("Up to %d more keys may have been written, each whole.", unknown))
	}
	in.options.Progress.Report(in.result.Done+in.result.Skipped+in.result.Expired, providers.Unknown)
	if err = cmp.Or(b.err, err); err == nil {
		for _, d := range b.built {
			in.commit(d)
		}
	}
	return err
}

func (in *importer) settle(s step, command link.Command, reply link.Reply) error {
	declined := reply.Kind == link.Null || reply.Is("BUSYKEY") || (reply.Kind == link.Integer && reply.Text == "0")
	switch {
	case s.role == tidying:
		delete(in.drafts, command.Args[1])
	case s.role == storingMany && (declined || reply.Kind == link.Error):
		// It stored none of them, so each is sent by itself to learn which is in the way.
		for pair := range slices.Chunk(command.Args[1:], 2) {
			in.addString(&providers.Record{Key: inventory.Key{Name: pair[0]}, Value: pair[1]}, 0)
		}
	case s.role == storingTimed && isNoSuchKey(reply):
		in.result.Expired++
	case s.role >= storing && declined:
		in.result.Skipped++
	case reply.Kind == link.Error:
		return keyError(s.name, "imported", reply.Err())
	case s.role == keeping && declined:
		return providers.Errorf(providers.CodeFailed, "The key %s cannot be imported: the server dropped its first parts, as it does when short of memory. Free some and try again.", texts.Name(s.name))
	default:
		in.result.Done += int64(in.noteWritten(s, command))
	}
	return nil
}

// noteWritten takes in the keys that a command stores, and counts them.
func (in *importer) noteWritten(s step, command link.Command) int {
	switch s.role {
	case storing, storingTimed:
		in.written.add(s.name)
		return 1
	case storingMany:
		for pair := range slices.Chunk(command.Args[1:], 2) {
			in.written.add(pair[0])
		}
		return len(command.Args) / 2
	}
	return 0
}

func isNoSuchKey(reply link.Reply) bool {
	return reply.Kind == link.Error && strings.Contains(reply.Text, "no such key")
}
