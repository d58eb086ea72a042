package exec

import (
	"context"

	"keyplan/providers"
)

// Snapshot collects the before-images of a bulk write, batch by batch. Once it is
// over its budget, or a key cannot be read, it gives up and does no more I/O. It
// is not safe for concurrent use.
type Snapshot struct {
	undo   undo
	budget int64
	// open are the keys that were read and are not yet known to be written.
	open     map[string]*image
	openSize int64
}

// Snapshot starts one in the configured database. With a budget of 0 it does nothing.
func (s *Shared) Snapshot(budget int64) *Snapshot {
	return &Snapshot{undo: undo{shared: s}, budget: budget, open: map[string]*image{}}
}

// Before reads keys that are about to be written, in two round trips at most. A
// key that is given again keeps its first image.
func (s *Snapshot) Before(ctx context.Context, names []string) {
	for _, img := range s.read(ctx, names, s.budget-s.undo.size-s.openSize) {
		if s.open[img.name] == nil {
			s.open[img.name], s.openSize = img, s.openSize+img.size()
		}
	}
}

// Deleted records, with no I/O, that keys given to Before are gone.
func (s *Snapshot) Deleted(names []string) {
	for _, name := range names {
		s.seal(&image{address: address{s.undo.shared.link.DB(), name}})
	}
}

// Written reads what a write has left in keys given to Before, in two round trips.
// It is called once for a key, when that is whole.
func (s *Snapshot) Written(ctx context.Context, names []string) {
	for _, img := range s.read(ctx, names, s.budget) {
		s.seal(img)
	}
}

// Undo restores the keys that were Deleted or Written. It is nil if the snapshot gave up.
func (s *Snapshot) Undo() providers.Undo {
	done := s.undo
	return done.within(s.budget)
}

func (s *Snapshot) seal(after *image) {
	before := s.open[after.name]
	if before == nil {
		return
	}
	delete(s.open, after.name)
	s.openSize -= before.size()
	if !s.undo.add(before, after) {
		s.giveUp()
	}
}

func (s *Snapshot) giveUp() { s.budget, s.undo.changes, s.open = 0, nil, nil }

// read returns the images of keys, or none if they would take more than room.
func (s *Snapshot) read(ctx context.Context, names []string, room int64) []*image {
	room -= int64(len(names)) * keyOverhead
	if room < 0 || s.budget == 0 {
		s.giveUp()
		return nil
	}
	db := s.undo.shared.link.DB()
	b := newBatch(db)
	can := s.undo.shared.probe(b)
	targets := make([]*target, len(names))
	for i, name := range names {
		targets[i] = measured(b, address{db, name}, "")
	}
	readable := s.undo.shared.read(ctx, b) == nil && can.transacts

	b = newBatch(db)
	images := make([]*image, len(names))
	for i, t := range targets {
		room -= t.imageSize
		readable = readable && !t.unsure() && t.imageSize != providers.Unknown
		images[i] = &image{address: t.address()}
		if t.actual != "" {
			images[i] = s.undo.shared.capture(b, t.address(), t.actual)
		}
	}
	if !readable || room < 0 || s.undo.shared.read(ctx, b) != nil {
		s.giveUp()
		return nil
	}
	return images
}
