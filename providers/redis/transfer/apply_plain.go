package transfer

import (
	"cmp"
	"context"
	"slices"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// keysPerCommand keeps one UNLINK or MSETNX well under a millisecond.
const keysPerCommand = 250

// plain carries out writes without a transaction. Each key is stored whole by one command, which
// for a write that expects no key declines if one has appeared. Such writes are then decided again.
func (a *applier) plain(ctx context.Context, writes []*providers.Write) (err error) {
	const rounds = 4
	for round := 0; len(writes) > 0 && err == nil; round++ {
		if round == rounds {
			return keyError(writes[0].Name, "written", keptChanging(writes[0].Name))
		}
		writes, err = a.plainRound(ctx, writes, round == 0 && !a.bySlot.Load())
	}
	return err
}

// pipeline is the commands of some writes. Those that put keys in place are its steps.
type pipeline struct {
	commands []link.Command
	steps    []step
	// builds must have succeeded before the commands are sent.
	builds []link.Command
}

// step is a command that writes some keys, and the commands from first that lead up to it.
type step struct {
	first, last int
	writes      []*providers.Write
}

func (p *pipeline) add(writes []*providers.Write, commands ...link.Command) {
	p.steps = append(p.steps, step{len(p.commands), len(p.commands) + len(commands) - 1, writes})
	p.commands = append(p.commands, commands...)
}

// plainRound returns the writes to decide again. With together, keys share commands.
func (a *applier) plainRound(
	ctx context.Context, writes []*providers.Write, together bool,
) (again []*providers.Write, err error) {
	attempt := a.options.Journal.Begin(a.options.Database, writes)
	held, err := a.look(ctx, writes, attempt)
	if err != nil {
		return nil, err
	}
	goAhead, err := attempt.Prepare()
	if err != nil {
		return nil, err
	}
	var chosen, left []*providers.Write
	for i, write := range writes {
		if goAhead[i] {
			chosen = append(chosen, write)
		} else {
			left = append(left, write)
		}
	}
	p := a.pipelineOf(chosen, together)
	if len(p.builds) > 0 {
		if err := a.build(ctx, chosen[0].Name, p.builds); err != nil {
			attempt.Abort()
			return nil, err
		}
	}
	replies, lost := a.link.Write(ctx, a.db, p.commands...)
	if link.Sent(lost) {
		return nil, lost
	}
	done, again, err := a.outcomeOf(p, replies)
	if len(done) == len(chosen) {
		return nil, attempt.Commit()
	}
	// The journal is told again, of only those that were written or left.
	return again, cmp.Or(lost, err, a.amend(attempt, done, left, held))
}

// look gives an attempt what the keys hold, and returns that too.
func (a *applier) look(
	ctx context.Context, writes []*providers.Write, attempt providers.Attempt,
) (map[string]providers.Fingerprint, error) {
	names := make([]string, len(writes))
	for i, write := range writes {
		names[i] = write.Name
	}
	found, err := existing(ctx, a.link, a.db, names)
	exists, valued := make(map[string]bool, len(found)), []string{}
	for _, name := range found {
		exists[name] = true
	}
	held := map[string]providers.Fingerprint{}
	before := func(record *providers.Record) error {
		sum := held[record.Name]
		sum.Add(record)
		held[record.Name] = sum
		return attempt.Before(record)
	}
	for i, write := range writes {
		switch {
		case err != nil || !exists[write.Name]:
		case attempt.NeedsValue(i):
			valued = append(valued, write.Name)
		default:
			err = before(Unread(write.Name))
		}
	}
	if err != nil || len(valued) == 0 {
		return held, err
	}
	err = a.Export(ctx, providers.Selection{Database: a.options.Database, Keys: valued}, before)
	if providers.CodeOf(err) != providers.CodeStale {
		return held, err
	}
	// A key that keeps changing is as no write wants it. It must not pass for absent, nor the rest.
	for _, name := range valued {
		if err := before(Unread(name)); err != nil {
			return nil, err
		}
	}
	return held, nil
}

// Unread stands for a key that exists, with a value that is not known.
func Unread(name string) *providers.Record {
	return &providers.Record{Key: inventory.Key{Name: name, Type: "unread"}}
}

// amend replaces an attempt with one of the writes that have run. Those that were left are counted with them.
func (a *applier) amend(
	earlier providers.Attempt, done, left []*providers.Write, held map[string]providers.Fingerprint,
) error {
	writes := slices.Concat(done, left)
	attempt := a.options.Journal.Begin(a.options.Database, writes)
	for i, write := range writes {
		if sum := held[write.Name]; i >= len(done) && sum.Equal(write.Result) {
			writes[i] = &providers.Write{Record: providers.Record{Key: inventory.Key{Name: write.Name}}} // it needed no write
		} else if sum.Exists() {
			if err := attempt.Before(Unread(write.Name)); err != nil {
				return err
			}
		}
	}
	if _, err := attempt.Prepare(); err != nil {
		return err
	}
	earlier.Abort()
	return attempt.Commit()
}

func (a *applier) pipelineOf(writes []*providers.Write, together bool) *pipeline {
	p := &pipeline{}
	shared := map[string][]*providers.Write{}
	for i, write := range writes {
		own, replace := writes[i:i+1], !expectsAbsent(write)
		switch {
		case write.OnlyExpiry:
			p.add(own, storeExpiry(&write.Record))
		case write.Type == "" && together:
			shared[a.verb] = append(shared[a.verb], write)
		case write.Type == "":
			p.add(own, link.Keyed(a.verb, write.Name))
		case write.Type == inventory.TypeString && write.ExpiresAt == 0 && together && !replace:
			shared["MSETNX"] = append(shared["MSETNX"], write)
		case isBuilt(write.Type):
			a.addBuilt(p, own, replace)
		default:
			p.add(own, storeAtOnce(a.link, &write.Record, replace))
		}
	}
	for verb, writes := range shared {
		for chunk := range slices.Chunk(writes, keysPerCommand) {
			args := append(make([]string, 0, 1+2*len(chunk)), verb)
			for _, write := range chunk {
				args = append(args, write.Name)
				if write.Type != "" {
					args = append(args, write.Value)
				}
			}
			p.add(chunk, link.Keyed(args...))
		}
	}
	return p
}

// addBuilt builds a collection under another name, so that RENAMENX decides at that instant whether the
// key exists. One that a single command builds needs no round trip for that: a failure leaves nothing to rename.
func (a *applier) addBuilt(p *pipeline, own []*providers.Write, replace bool) {
	write := own[0]
	if write.Rest != nil {
		// One that was not staged, since its key existed then, finds nothing to rename.
		p.add(own, cmp.Or(a.stagingOf(write), NewStaging(a.link, &write.Record, nil)).Commit(replace)...)
		return
	}
	staging := NewStaging(a.link, &write.Record, write.Stream)
	commands := staging.add(&write.Record)
	if len(commands) > 1 {
		a.staged.Store(write, staging)
		p.builds, commands = append(append(p.builds, commands...), staging.Finish()...), nil
	}
	p.add(own, append(commands, staging.Commit(replace)...)...)
}

// outcomeOf sorts the writes of a pipeline. err is the first refusal of a single key.
func (a *applier) outcomeOf(p *pipeline, replies []link.Reply) (done, again []*providers.Write, err error) {
	for _, s := range p.steps {
		reply, command, write := replies[s.last], p.commands[s.last], s.writes[0]
		refused := link.FirstErr(replies[s.first : s.last+1])
		declined := reply.Kind == link.Null || reply.Is("BUSYKEY") || (write.Type != "" && reply.Text == "0")
		renames := command.Args[0] == "RENAMENX" || command.Args[0] == "RENAME"
		if renames && (declined || refused != nil) {
			a.staged.Store(&providers.Write{}, &Staging{name: command.Args[1]})
		}
		switch {
		case declined || (refused != nil && len(s.writes) > 1):
			again = append(again, s.writes...)
		case renames && isNoSuchKey(reply) && link.FirstErr(replies[s.first:s.last]) == nil && hasPassed(write.ExpiresAt):
		case refused != nil:
			err = cmp.Or(err, keyError(write.Name, verbOf(write), refused))
		default:
			done = append(done, s.writes...)
			if renames {
				a.staged.Delete(write)
			}
		}
	}
	return done, again, err
}

func verbOf(write *providers.Write) string {
	if write.Type == "" {
		return "deleted"
	}
	return "written"
}
