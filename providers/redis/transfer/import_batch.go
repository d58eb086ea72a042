package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// batch is one round trip of an import.
type batch struct {
	commands []link.Command
	steps    []step
	// records and bytes are what it holds, the latter as [storedBytes].
	records int
	bytes   int64
	// finished are whole once this batch has succeeded.
	finished []*Staging

	// answered is closed when the replies are in, and is nil once they have been counted.
	answered chan struct{}
	replies  []link.Reply
	err      error
}

// step says what a command's reply means for a key.
type step struct {
	role    role
	name    string
	staging *Staging
}

type role uint8

const (
	// building must not fail.
	building role = iota
	// storing makes the key unless it exists, and storingMany is an MSET or MSETNX.
	storing
	storingMany
)

func (b *batch) add(r role, name string, staging *Staging, commands ...link.Command) {
	for _, command := range commands {
		b.commands, b.steps = append(b.commands, command), append(b.steps, step{r, name, staging})
	}
}

// send waits for the batch on its way, then sends the one that is filled.
func (in *importer) send(ctx, writing context.Context) error {
	if err := in.receive(); err != nil {
		return err
	}
	in.addStrings()
	b := in.filling
	if len(b.commands) == 0 {
		in.filling = new(batch)
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !in.mayEvict && b.bytes > 0 {
		if err := in.evictions.prevent(ctx, b.bytes); err != nil {
			return err
		}
	}
	b.answered = make(chan struct{})
	in.sent, in.filling = b, &batch{commands: in.sent.commands[:0], steps: in.sent.steps[:0]}
	go func() {
		defer close(b.answered)
		b.replies, b.err = in.link.Write(writing, in.link.DB(), b.commands...)
	}()
	return nil
}

// receive counts what the batch on its way did, and queues what follows from that.
func (in *importer) receive() (err error) {
	b := in.sent
	if b.answered == nil {
		return nil
	}
	<-b.answered
	b.answered = nil
	unknown := 0
	for i, reply := range b.replies {
		if reply.Is(link.Unanswered) {
			unknown += in.noteWritten(b.steps[i], b.commands[i])
		} else {
			err = cmp.Or(err, in.count(b.steps[i], b.commands[i], reply))
		}
	}
	if unknown > 0 && link.Sent(b.err) {
		note := fmt.Sprintf("Up to %d more keys may have been written, each whole.", unknown)
		in.result.Notes = append(in.result.Notes, note)
	}
	in.options.Progress.Report(in.result.Done+in.result.Skipped+in.result.Expired, providers.Unknown)
	if err := cmp.Or(b.err, err); err != nil {
		return err
	}
	for _, staging := range b.finished {
		in.commit(staging)
	}
	return nil
}

func (in *importer) count(s step, command link.Command, reply link.Reply) error {
	declined := reply.Kind == link.Null || reply.Is("BUSYKEY") || (reply.Kind == link.Integer && reply.Text == "0")
	switch err := Failed(command, reply); {
	case s.role == storingMany && (declined || err != nil):
		// It stored none of them, so each is sent by itself to learn which is in the way.
		for pair := range slices.Chunk(command.Args[1:], 2) {
			record := providers.Record{Key: inventory.Key{Name: pair[0], Type: inventory.TypeString}, Value: pair[1]}
			in.filling.add(storing, record.Name, nil, storeAtOnce(in.link, &record, in.options.Replace))
		}
	case s.role == storing && s.staging != nil && isNoSuchKey(reply) && s.staging.mayExpire:
		in.result.Expired++
	case s.role == storing && declined:
		in.result.Skipped++
	case err != nil:
		return keyError(s.name, "imported", err)
	default:
		in.result.Done += int64(in.noteWritten(s, command))
	}
	return nil
}

// noteWritten takes in the keys that a command stores, and counts them.
func (in *importer) noteWritten(s step, command link.Command) int {
	switch s.role {
	case storing:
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

// discardStaged removes the staging keys that a failure may have left.
func (in *importer) discardStaged(ctx context.Context) {
	var commands []link.Command
	var last *Staging
	for _, s := range slices.Concat(in.sent.steps, in.filling.steps, []step{{staging: in.open}}) {
		if s.staging != nil && s.staging != last {
			commands, last = append(commands, s.staging.Discard()), s.staging
		}
	}
	// One that this fails to remove expires by itself.
	_, _ = in.link.Write(ctx, in.link.DB(), commands...)
}
