package exec

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/transfer"
)

// undoPreview gathers what the before-images of some statements would take.
type undoPreview struct {
	// several is true for a batch, whose images are of whole keys.
	several bool
	imaged  map[address]bool
	// first are some of the keys of each database, and unmeasured those whose size the server did not tell.
	first, unmeasured map[int][]string
}

func newUndoPreview(statements int) undoPreview {
	return undoPreview{statements > 1, map[address]bool{}, map[int][]string{}, map[int][]string{}}
}

func (p *previewer) noUndo(why string) { p.impact.NoUndo = cmp.Or(p.impact.NoUndo, why) }

func (p *previewer) sumUpImages(write previewed) {
	call, u := write.call, &p.undo
	switch {
	case p.transacts != nil && !*p.transacts:
		p.noUndo(transfer.NoTransactions)
	case len(call.Keys) > maxWatched && (p.at.signedIn || (call.Name != "DEL" && call.Name != "UNLINK")):
		p.noUndo(fmt.Sprintf("One command with over %d keys cannot be undone. Split it, and use Run All.", maxWatched))
	case call.OtherDatabase != "" && u.several:
		p.noUndo(call.Verb() + " to another database can be undone only when it runs alone.")
	case call.Name == "XCFGSET" || call.Name == "XIDMPRECORD":
		p.noUndo("A change to a stream's idempotency state alone cannot be undone.")
	case call.Waits && (u.several || !slices.ContainsFunc(write.targets, (*target).loses)):
		p.noUndo("What it takes after waiting cannot be put back.")
	}
	p.weigh(write.targets)
}

// weigh adds the size of the images that have not been counted.
func (p *previewer) weigh(targets []*target) {
	u := &p.undo
	for _, t := range targets {
		if t.Use == command.Reads || u.imaged[t.address()] {
			continue
		}
		u.imaged[t.address()] = true
		if len(u.first[t.db]) < providers.MaxChanges {
			u.first[t.db] = append(u.first[t.db], t.Name)
		}
		switch {
		case t.unsure():
			p.noUndo(fmt.Sprintf("The server does not tell what %s holds, so the write cannot be undone.", texts.ShortName(t.Name)))
		case t.byMember() && !u.several:
			p.impact.Bytes += int64(len(t.Members)) * memberBytes
		case t.actual != "" && t.memory == 0:
			u.unmeasured[t.db] = append(u.unmeasured[t.db], t.Name)
		default:
			p.impact.Bytes += t.memory
		}
	}
}

func (p *previewer) finishImages(ctx context.Context) (err error) {
	for db, names := range p.undo.first {
		if p.impact.NoUndo == "" && err == nil {
			p.impact.NoUndo, err = transfer.MissingRight(ctx, p.link, db, names)
		}
		if unmeasured := p.undo.unmeasured[db]; len(unmeasured) > 0 && p.impact.NoUndo == "" && err == nil {
			var bytes int64
			bytes, err = transfer.Weigh(ctx, p.link, db, unmeasured)
			p.impact.Bytes += bytes
		}
	}
	return err
}
