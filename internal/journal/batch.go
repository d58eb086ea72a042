package journal

import (
	"slices"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// batch is what a recorder knows of a change that is a list of statements. A key that
// several of them write gets one image, from before the first, as a copy for each push
// to a list would take quadratic time.
type batch struct {
	// keys has every name that the statements write. It is nil for any other change.
	keys map[string]bool
	// imaged are the keys that have their image.
	imaged map[address]*imagedKey
	// preloaded is what keys held when their images were put on the disk in advance.
	preloaded map[address]providers.Fingerprint
}

type address struct{ database, name string }

type imagedKey struct {
	before providers.Fingerprint
	// rewritten says that a later statement may have changed it again.
	rewritten bool
}

// sift returns which of the attempt's keys need an image, and whether all of those are on the disk already.
func (b *batch) sift(a *attempt) (needed []bool, onDisk bool) {
	if b.keys == nil {
		return a.goAhead, false
	}
	needed, onDisk = slices.Clone(a.goAhead), true
	for i, write := range a.writes {
		at := address{a.database, write.Name}
		needed[i] = needed[i] && b.imaged[at] == nil
		if needed[i] {
			preloaded, ok := b.preloaded[at]
			onDisk = onDisk && ok && preloaded == a.before[i]
		}
	}
	return needed, onDisk
}

// commit notes that a key was written, and reports whether it had its image from an earlier attempt.
func (b *batch) commit(a *attempt, i int) bool {
	write := a.writes[i]
	at := address{a.database, write.Name}
	if earlier := b.imaged[at]; earlier != nil {
		earlier.rewritten = true
		return true
	}
	after := write.Result
	if a.after != nil {
		after = a.after[i].Fingerprint
	}
	// A reader drops the image of a key that was left as it was, so the next statement takes a new one.
	if b.keys[write.Name] && !after.Equal(a.before[i]) {
		b.imaged[at] = &imagedKey{before: a.before[i]}
	}
	return false
}

// Expect says that the change is a list of statements, which write keys of these names.
// It ends with [Recorder.Settle].
func (r *Recorder) Expect(names []string) {
	r.batch = batch{keys: make(map[string]bool, len(names)), imaged: map[address]*imagedKey{}}
	for _, name := range names {
		r.batch.keys[name] = true
	}
}

// Rewrite reports whether all of the keys have their image, so that a statement can
// write them without the journal. It takes it that the statement then does.
func (r *Recorder) Rewrite(database string, names []string) bool {
	lacks := func(name string) bool { return r.batch.imaged[address{database, name}] == nil }
	if slices.ContainsFunc(names, lacks) {
		return false
	}
	for _, name := range names {
		r.batch.imaged[address{database, name}].rewritten = true
	}
	return true
}

// Written lists the keys of a database that the statements so far have written.
func (r *Recorder) Written(database string) (names []string) {
	for at := range r.batch.imaged {
		if at.database == database {
			names = append(names, at.name)
		}
	}
	return names
}

// Source streams the records of the selected keys.
type Source func(selection providers.Selection, emit func(*providers.Record) error) error

// Preload puts the images of keys on the disk with one fsync, so that the statements which
// write them need none unless the key has changed by then. Call release after those.
func (r *Recorder) Preload(selection providers.Selection, read Source) (release func(), err error) {
	var writes []*providers.Write
	for _, name := range selection.Keys {
		if r.batch.imaged[address{selection.Database, name}] == nil {
			key := providers.Record{Key: inventory.Key{Name: name}}
			writes = append(writes, &providers.Write{Record: key, When: providers.ByStatement})
		}
	}
	selection.Keys = make([]string, len(writes))
	for i, write := range writes {
		selection.Keys[i] = write.Name
	}
	a := r.Begin(selection.Database, writes).(*attempt)
	if err := read(selection, a.Before); err != nil {
		return nil, err
	}
	if _, err := a.Prepare(); err != nil {
		return nil, err
	}
	r.batch.preloaded = make(map[address]providers.Fingerprint, len(writes))
	for i, write := range writes {
		r.batch.preloaded[address{selection.Database, write.Name}] = a.before[i]
	}
	return a.Abort, nil
}

// Settle records what the statements have left in the keys that several of them wrote.
func (r *Recorder) Settle(read Source) error {
	selections := map[string][]string{}
	for at, key := range r.batch.imaged {
		if key.rewritten {
			selections[at.database] = append(selections[at.database], at.name)
		}
	}
	for database, names := range selections {
		results := make(map[string]*result, len(names))
		for _, name := range names {
			results[name] = &result{}
		}
		err := read(providers.Selection{Database: database, Keys: names}, func(record *providers.Record) error {
			results[record.Name].add(record)
			return nil
		})
		if err != nil {
			return err
		}
		payload := appendText(nil, database)
		for name, result := range results {
			payload = appendResult(appendText(payload, name), result)
			r.recount(r.batch.imaged[address{database, name}], result.Fingerprint)
		}
		if err := r.append(frameResults, 0, payload, false); err != nil {
			return err
		}
	}
	return nil
}

func (r *Recorder) recount(key *imagedKey, after providers.Fingerprint) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if key.before.Equal(after) {
		r.counts.Changed--
	}
}
