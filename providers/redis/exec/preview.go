package exec

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

// previewCommands is about the most that one round trip of a long preview asks. Holding
// all the questions of a Run All at once would take hundreds of megabytes.
const previewCommands = 20_000

// previewer gathers, usually in one batch, what a list of statements would change.
type previewer struct {
	*Shared
	// at is where the session will stand when the next statement runs.
	at    connState
	batch *batch
	// everywhere is for every master of a cluster.
	everywhere batch
	transacts  *bool
	impact     providers.Impact

	// writes are those in the batch, and counted the keys that earlier ones change.
	writes  []previewed
	counted map[address]bool
	// detailed counts the keys whose size and text are asked for.
	detailed int
	// written holds what earlier statements write.
	written map[part]bool
	// flushes counts the keys that each flushed database holds, with all of them under allDatabases.
	flushes map[int]*int64
	// uncounted means that keys may change which were not counted.
	uncounted bool
	// listing means that the batch asks for the server's commands.
	listing bool
	// leavesDatabase means that a statement may reach any database.
	leavesDatabase bool
	growth         growth
	undo           undoPreview
}

// previewed is one statement that names keys to write.
type previewed struct {
	call    *command.Call
	targets []*target
	changes []*providers.Change
	// checked means that it runs unasked only if a last look finds nothing to lose.
	checked bool
}

// part is a key, or with a mark before its name, one member of it.
type part struct {
	address
	member string
}

const (
	anyPart    = "any"
	wholeKey   = "whole"
	memberMark = "."
)

func (s *Shared) preview(
	ctx context.Context, at connState, statements []providers.Statement,
) (*providers.Impact, error) {
	p := &previewer{Shared: s, at: at, batch: newBatch(at.db), growth: newGrowth(),
		written: map[part]bool{}, counted: map[address]bool{}, flushes: map[int]*int64{},
		undo: newUndoPreview(len(statements))}
	for _, statement := range statements {
		if call := command.Of(statement); call != nil {
			p.add(statement, call)
		}
		if len(p.batch.commands) >= previewCommands {
			if err := p.send(ctx); err != nil {
				return nil, err
			}
		}
	}
	if err := p.send(ctx); err != nil {
		return nil, err
	}
	if len(p.everywhere.commands) > 0 {
		answers, err := s.link.ReadAll(ctx, p.at.db, p.everywhere.commands...)
		if err != nil {
			return nil, err
		}
		for _, replies := range answers {
			p.everywhere.deliver(replies)
		}
	}
	if err := p.warnOfEviction(ctx); err != nil {
		return nil, err
	}
	p.impact.Affected = int64(len(p.counted))
	p.sumUpFlushes()
	if err := p.finishImages(ctx); err != nil {
		return nil, err
	}
	if p.uncounted {
		p.impact.Affected = providers.Unknown
	}
	return &p.impact, nil
}

// send reads what was asked so far, and takes it in.
func (p *previewer) send(ctx context.Context) error {
	if err := p.read(ctx, p.batch); err != nil {
		return err
	}
	p.sumUpWrites(p.batch.home)
	p.batch, p.writes = newBatch(p.batch.home), nil
	return nil
}

func (p *previewer) add(statement providers.Statement, call *command.Call) {
	switch {
	case call.Class == command.Session:
		p.at = p.at.after(call, p.link.DB())
		return
	case statement.ReadOnly:
		return
	case call.Class == command.Write && len(call.Keys) > 0:
		p.addWrite(statement, call)
		return
	case call.Name == "FLUSHDB" || call.Name == "FLUSHALL":
		p.addFlush(call)
	case call.Class == command.Script:
		p.uncounted = true
		p.warn("The effect of a script is unknown until it runs.")
	case call.Class == command.Unknown:
		p.uncounted = true
		p.warn(fmt.Sprintf("The effect of %s is unknown.", call.Verb()))
		p.learnCommands()
	case statement.Unbounded:
		p.uncounted = true
	}
	if call.MayLeaveDatabase() {
		p.askOfOthers(call)
	} else if statement.Unbounded {
		p.changesIn(p.at.db)
	}
	if len(statement.Writes) > 0 {
		p.addKeys(statement, call)
	}
	p.impact.Loses = p.impact.Loses || statement.Unbounded
	if statement.Flush == providers.NoFlush || p.at.transacting() || p.at.signedIn {
		p.noUndo(call.Verb() + " cannot be undone.")
	}
}

// changesIn notes that keys of a database are at stake.
func (p *previewer) changesIn(db int) {
	if db != p.link.DB() {
		p.noBackup(fmt.Sprintf("This changes keys in database %d", db))
	}
}

// askOfOthers refuses a backup if a database that the call may reach holds keys.
func (p *previewer) askOfOthers(call *command.Call) {
	if p.leavesDatabase {
		return
	}
	p.leavesDatabase = true
	p.askMasters(link.Cmd("INFO", "keyspace"), func(reply link.Reply) {
		others := link.KeyspaceSizes(reply.InfoFields())
		delete(others, p.link.DB())
		if len(others) > 0 {
			p.noBackup(call.Verb() + " can reach other databases, which hold keys")
		} else if reply.Kind == link.Error {
			p.noBackup(call.Verb() + " can reach other databases, the server does not tell whether they hold keys")
		}
	})
}

// askMasters has read called with each master's answer.
func (p *previewer) askMasters(cmd link.Command, read func(link.Reply)) {
	if p.link.Cluster() {
		p.everywhere.add(cmd, read)
	} else {
		p.batch.in(p.at.db).add(cmd, read)
	}
}

func (p *previewer) noBackup(reach string) {
	p.impact.NoBackup = cmp.Or(p.impact.NoBackup, fmt.Sprintf("%s, and a backup holds database %d alone. Export each database first.", reach, p.link.DB()))
}

func (p *previewer) warn(warning string) {
	const maxWarnings = 10
	if len(p.impact.Warnings) < maxWarnings && !slices.Contains(p.impact.Warnings, warning) {
		p.impact.Warnings = append(p.impact.Warnings, warning)
	}
}

const (
	uncheckedInTransaction      = "In a transaction, what the keys will hold when the write takes effect cannot be checked."
	uncheckedWithoutTransaction = "The server refuses WATCH or MULTI here, which make sure that nothing is lost."
)

func (p *previewer) addWrite(statement providers.Statement, call *command.Call) {
	if p.transacts == nil {
		p.transacts = p.probe(p.batch)
	}
	p.addKeys(statement, call)
	switch checked := statement.Risk == providers.IfPresent; {
	case call.Waits:
		p.impact.Loses = true
	case checked && p.at.transacting():
		p.impact.Loses = true
		p.warn(uncheckedInTransaction)
	case checked && len(call.Keys) > maxWatched:
		p.warn(tooManyToWatch)
	}
	if p.at.transacting() {
		p.noUndo("A write in a transaction cannot be undone.")
	}
}

func (p *previewer) addKeys(statement providers.Statement, call *command.Call) {
	write := previewed{call: call, targets: targetsOf(call, p.at.db), checked: statement.Risk == providers.IfPresent}
	for _, t := range write.targets {
		t.inspect(p.batch)
		t.measure(p.batch)
		write.changes = append(write.changes, p.describe(t))
		// What an earlier statement makes, the check before this one will find.
		if t.Use.Loses() && p.follows(t) {
			p.impact.Loses = true
			p.warn(fmt.Sprintf("%s is written more than once, so a later command changes what an earlier one stored.", texts.ShortName(t.Name)))
		}
	}
	for _, t := range write.targets {
		p.note(t)
	}
	p.writes = append(p.writes, write)
}

// follows reports whether an earlier statement may write what this target puts at stake.
func (p *previewer) follows(t *target) bool {
	if t.Members == nil {
		return p.written[part{t.address(), anyPart}]
	}
	return p.written[part{t.address(), wholeKey}] ||
		slices.ContainsFunc(t.Members, func(member string) bool { return p.written[part{t.address(), memberMark + member}] })
}

func (p *previewer) note(t *target) {
	if t.Use == command.Reads || t.Use == command.Deletes || t.Use == command.Takes || t.Use == command.Expires {
		return
	}
	p.written[part{t.address(), anyPart}] = true
	if t.Members == nil {
		p.written[part{t.address(), wholeKey}] = true
	}
	for _, member := range t.Members {
		p.written[part{t.address(), memberMark + member}] = true
	}
}

func (p *previewer) sumUpTarget(t *target, change *providers.Change, home int) {
	p.impact.Loses = p.impact.Loses || t.loses()
	if t.loses() && t.unsure() {
		p.uncounted = true
		p.warn(fmt.Sprintf("The server does not tell what %s holds. %v", texts.ShortName(t.Name), t.refused.Err()))
	}
	if t.loses() && t.db != home {
		p.warn(fmt.Sprintf("This also changes keys in database %d.", t.db))
	}
	if t.loses() || t.changes() {
		p.changesIn(t.db)
	}
	if t.changes() && !p.counted[t.address()] {
		p.counted[t.address()] = true
		if len(p.impact.Changes) < providers.MaxChanges {
			p.impact.Changes = append(p.impact.Changes, *change)
		}
	}
}

func (p *previewer) sumUpWrites(home int) {
	for _, write := range p.writes {
		for i, t := range write.targets {
			p.sumUpTarget(t, write.changes[i], home)
		}
		p.growth.add(p.link.NodeFor(write.targets[0].Name), write.call, write.targets)
		if write.checked && p.transacts != nil && !*p.transacts && !p.impact.Loses {
			p.warn(uncheckedWithoutTransaction)
		}
		p.sumUpImages(write)
	}
}

// learnCommands fetches the server's list of commands, the first time that one is unknown.
func (p *previewer) learnCommands() {
	if p.listing || p.listed.Load() {
		return
	}
	p.listing = true
	p.batch.add(link.Command{Args: []string{"COMMAND"}, MaxBytes: maxShownReply}, func(reply link.Reply) {
		var listed []command.Listed
		for _, entry := range reply.Items {
			for _, e := range append([]link.Reply{entry}, entry.At(9).Items...) {
				listed = append(listed, command.Listed{Name: e.At(0).Text, Arity: int(e.At(1).Int()),
					FirstKey: int(e.At(3).Int()), LastKey: int(e.At(4).Int()), Step: int(e.At(5).Int())})
			}
		}
		p.dialect.Learn(listed)
		p.listed.Store(true)
	})
}
