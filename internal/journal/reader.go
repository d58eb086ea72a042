package journal

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"

	"keyplan/providers"
)

// Reader reads one change. Several goroutines may read its entries at once.
type Reader struct {
	Change
	frames frameReader

	// indexed sets the rest, on its first call.
	indexed func() error

	// attempts are those that may have run, the latest first.
	attempts []*attemptFrames
	// results are what several statements left in one key.
	results map[address]*result
}

type attemptFrames struct {
	images       []frame
	plan, commit frame
}

// Entry is one key that a change wrote.
type Entry struct {
	Database string
	// Write would restore the key: it has the before-image, and expects what the change
	// left. Where that is not known, it expects nothing that a key can hold.
	providers.Write
	// After is the start of what the change left, and AfterCut says whether there is more.
	// It is nil where that is not known.
	After    *providers.Record
	AfterCut bool
}

// Close ends the reading. r may be nil.
func (r *Reader) Close() {
	if r != nil {
		r.frames.file.Close()
	}
}

func (r *Reader) read(offset int64, kind byte) ([]byte, error) {
	f, err := r.frames.frameAt(offset)
	if err != nil || f.kind != kind {
		return nil, errDamaged
	}
	return r.frames.payload(f)
}

func (r *Reader) decode(f frame) *decoder {
	payload, err := r.frames.payload(f)
	return &decoder{rest: string(payload), err: err}
}

// index finds the frames of each attempt.
func (r *Reader) index() error {
	attempts, results := map[uint32]*attemptFrames{}, map[address]*result{}
	for offset := int64(preambleSize); offset < r.frames.size; {
		f, err := r.frames.frameAt(offset)
		if err == nil && (r.Interrupted || f.kind == frameAbort) {
			_, err = r.frames.payload(f) // a power cut may leave anything after the last fsync
		}
		if r.Interrupted && (errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errDamaged)) {
			break
		}
		if err == nil {
			err = r.note(f, attempts, results)
		}
		if err != nil {
			return errDamaged
		}
		offset = f.end()
	}
	for _, a := range attempts {
		if a.plan.kind != 0 {
			r.attempts = append(r.attempts, a)
		}
	}
	slices.SortFunc(r.attempts, func(a, b *attemptFrames) int { return cmp.Compare(b.plan.offset, a.plan.offset) })
	r.results = results
	return nil
}

func (r *Reader) note(f frame, attempts map[uint32]*attemptFrames, results map[address]*result) error {
	a := attempts[f.attempt]
	if a == nil {
		a = &attemptFrames{}
		attempts[f.attempt] = a
	}
	switch f.kind {
	case frameImages:
		a.images = append(a.images, f)
	case framePlan:
		a.plan = f
	case frameCommit:
		a.commit = f
		if a.plan.kind == 0 {
			return errDamaged
		}
	case frameAbort:
		delete(attempts, f.attempt)
	case frameResults:
		d := r.decode(f)
		for database := d.text(); d.more(); {
			name := d.text()
			results[address{database, name}] = d.result(name)
		}
		return d.err
	case frameHeader, frameEnd:
	default:
		return errDamaged
	}
	return nil
}

// Entries yields the keys that the change wrote or may have written, the latest first.
// The caller may keep each entry, but read its Rest only until it asks for the next.
func (r *Reader) Entries() iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		if err := r.each(func(entry *Entry) bool { return yield(entry, nil) }); err != nil {
			yield(nil, problem(r.frames.file.Name(), err))
		}
	}
}

func (r *Reader) each(visit func(*Entry) bool) error {
	if err := r.indexed(); err != nil {
		return err
	}
	for _, a := range r.attempts {
		entries, err := r.plan(a)
		if err != nil {
			return err
		}
		images := imageReader{Reader: r, frames: a.images, decoder: &decoder{}}
		for entry := range images.join(entries) {
			if !visit(entry) {
				return nil
			}
		}
		if images.err != nil {
			return images.err
		}
	}
	return nil
}

// unknown is a state that no key is in.
var unknown = providers.Fingerprint{ExpiresAt: -1 << 40}

// plan returns the keys of an attempt that it did not leave as they were, without their images.
func (r *Reader) plan(a *attemptFrames) ([]*Entry, error) {
	committed := map[string]*result{}
	if a.commit.kind != 0 {
		d := r.decode(a.commit)
		for d.more() {
			name := d.text()
			committed[name] = d.result(name)
		}
		if d.err != nil {
			return nil, d.err
		}
	}
	var entries []*Entry
	d := r.decode(a.plan)
	for database := d.text(); d.more(); {
		entry := &Entry{Database: database}
		entry.Name, entry.Members, entry.Result = d.text(), d.texts(), d.fingerprint()
		entry.When, entry.Expected = providers.IfUnchanged, unknown
		after := committed[entry.Name]
		if d.flag() {
			after = d.result(entry.Name)
		}
		after = cmp.Or(r.results[address{database, entry.Name}], after)
		if after != nil {
			entry.Expected, entry.After, entry.AfterCut = after.Fingerprint, &after.start, after.cut
		}
		if !entry.Expected.Equal(entry.Result) {
			entries = append(entries, entry)
		}
	}
	return entries, d.err
}

// imageReader reads the records of an attempt's image frames.
type imageReader struct {
	*Reader
	frames []frame
	*decoder
	// next is the record that has been read and not used, if has is true.
	next providers.Record
	has  bool
}

func (i *imageReader) advance() {
	for !i.more() && i.err == nil && len(i.frames) > 0 {
		i.decoder, i.frames = i.decode(i.frames[0]), i.frames[1:]
	}
	i.has = i.more()
	if i.has {
		i.next = i.value(i.text())
		i.has = i.err == nil
	}
}

// join yields each entry with its image. The frames may hold further keys, which were not written.
func (i *imageReader) join(entries []*Entry) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		waiting := make(map[string]*Entry, len(entries))
		for _, entry := range entries {
			if entry.Result.Exists() {
				waiting[entry.Name] = entry
			} else if !yield(entry) {
				return
			}
		}
		for i.advance(); i.has; {
			first := i.next
			i.advance()
			entry := waiting[first.Name]
			if entry == nil || first.Continues || i.err != nil {
				continue
			}
			delete(waiting, first.Name)
			entry.Record = first
			if i.has && i.next.Continues {
				entry.Rest = i.rest
			}
			if !yield(entry) {
				return
			}
		}
		if len(waiting) > 0 && i.err == nil {
			i.fail()
		}
	}
}

func (i *imageReader) rest(yield func(*providers.Record, error) bool) {
	for ; i.has && i.next.Continues; i.advance() {
		if part := i.next; !yield(&part, nil) {
			return
		}
	}
	if i.err != nil {
		yield(nil, problem(i.Reader.frames.file.Name(), i.err))
	}
}
