package journal

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// CodeJournal means that before-images could not be kept, so writing stopped.
const CodeJournal providers.Code = "JOURNAL_FAILED"

// Header describes a change. It holds no password.
type Header struct {
	Connection string      `json:"connection"`
	What       texts.Bytes `json:"what"`
	// The rest says where it was made.
	Engine   string      `json:"engine"`
	Location texts.Bytes `json:"location"`
	Database string      `json:"database,omitempty"`
	Identity []string    `json:"identity,omitempty"`
	// Undoes is the id of the change that this one takes back, or "".
	Undoes string `json:"undoes,omitempty"`
}

// Counts say what has come of the writes so far.
type Counts struct {
	// Changed keys were written. Same keys were as they were to become already.
	Changed, Same int64
	// Left keys did not meet their condition. LeftNames are the first [MaxLeftNames] of them.
	Left      int64
	LeftNames []string
	// Unsure keys may or may not have been written.
	Unsure int64
}

// MaxLeftNames bounds [Counts.LeftNames].
const MaxLeftNames = 1000

// Recorder is the [providers.Journal] of one change. The zero value decides and counts,
// and keeps no images.
type Recorder struct {
	// Compares makes it read every value that a write would replace, even if it keeps no images.
	Compares bool
	// OnChange, if set, is told of each key that is about to be written. Its calls do not overlap.
	OnChange func(database string, write *providers.Write)

	journal *Journal
	header  Header
	file    file
	// limit bounds the size of the file. It is 0 for none.
	limit    int64
	attempts atomic.Uint32

	mu     sync.Mutex
	frames *frameWriter
	counts Counts
	batch  batch
}

// Record starts a change. Its file is made when the first key is about to be written. A
// temporary change ends with the program, as does any where there is no lasting key.
// limit bounds its size, unless it is 0.
func (j *Journal) Record(header Header, temporary bool, limit int64) *Recorder {
	f := file{time: time.Now(), id: newID(), state: stateOpen, temporary: temporary}
	return &Recorder{journal: j, header: header, file: f, limit: limit}
}

// Keeps reports whether the recorder keeps images.
func (r *Recorder) Keeps() bool { return r.journal != nil }

// Counts returns the counts so far.
func (r *Recorder) Counts() Counts {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.counts
}

// writer makes the file if there is none yet.
func (r *Recorder) writer() (_ *frameWriter, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.frames != nil {
		return r.frames, nil
	}
	j := r.journal
	if r.file.owner, err = j.claim(); err != nil {
		return nil, err
	}
	var recipient publicKey
	lasts := false
	if !r.file.temporary {
		recipient, lasts = j.lastingKey()
	}
	if !lasts {
		recipient, r.file.temporary = j.keys.inMemory(), true
	}
	frames, key, err := createFile(j.path(r.file), recipient)
	if err != nil {
		return nil, err
	}
	j.keys.own.Store(r.file.id, key)
	header, _ := json.Marshal(r.header) // it cannot fail on this type
	r.frames = frames
	_, err = frames.append(frameHeader, 0, header)
	return frames, err
}

// append adds a frame, and with sync returns once that is on the disk.
func (r *Recorder) append(kind byte, attempt uint32, payload []byte, sync bool) error {
	frames, err := r.writer()
	var size int64
	if err == nil {
		size, err = frames.append(kind, attempt, payload)
	}
	if err == nil && r.limit > 0 && size > r.limit && (kind == frameImages || kind == framePlan) {
		return providers.Errorf(CodeJournal, "This change has outgrown the undo journal's limit of %s, so writing stopped.", humanize.IBytes(uint64(r.limit)))
	}
	if err == nil && sync {
		err = frames.sync(size)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err != nil {
		return providers.Errorf(CodeJournal, "The undo journal in %s cannot be written (%w), so writing stopped.", texts.Name(r.journal.Dir), err)
	}
	return nil
}

// Finish ends the change. It returns false if that changed nothing, or kept no images.
func (r *Recorder) Finish() (Change, bool) {
	if r.frames == nil {
		return Change{}, false
	}
	counts := r.Counts()
	change := Change{Header: r.header, Keys: counts.Changed + counts.Unsure}
	// A file without its end is read as far as it goes, like one that a crash has cut short.
	_, err := r.frames.append(frameEnd, 0, binary.BigEndian.AppendUint64(nil, uint64(change.Keys)))
	err = cmp.Or(err, r.frames.file.Close())
	j, open := r.journal, r.journal.path(r.file)
	if change.Keys == 0 {
		_ = os.Remove(open) // it is pruned in time otherwise
		return Change{}, false
	}
	r.file.state = stateKept
	if err != nil {
		r.file.state = stateCut
	}
	if os.Rename(open, j.path(r.file)) != nil {
		r.file.state = stateOpen
	}
	change.describe(r.file)
	return change, true
}

// Begin implements [providers.Journal].
func (r *Recorder) Begin(database string, writes []*providers.Write) providers.Attempt {
	a := &attempt{Recorder: r, number: r.attempts.Add(1), database: database, writes: writes, at: -1}
	a.before = make([]providers.Fingerprint, len(writes))
	return a
}

// attempt implements [providers.Attempt].
type attempt struct {
	*Recorder
	number   uint32
	database string
	writes   []*providers.Write
	before   []providers.Fingerprint
	// at is the write of the latest record.
	at int

	// images are the encoded records that are not in the file yet, and parts says whose they are.
	images []byte
	parts  []part

	goAhead []bool
	// pending is what Commit adds to the counts.
	pending Counts
	planned bool
	// after is nil unless the writes are a statement's.
	after []result
}

// part is one record in [attempt.images].
type part struct{ write, end int }

// imageFrameBytes is about the most that is held before it goes to the file.
const imageFrameBytes = 1 << 20

func (a *attempt) NeedsValue(write int) bool {
	when := a.writes[write].When
	return when == providers.IfUnchanged || (when != providers.IfAbsent && (a.Keeps() || a.Compares))
}

// find returns the write of a record. Records mostly come in the order of the writes.
func (a *attempt) find(record *providers.Record) int {
	if record.Continues {
		return a.at
	}
	for range a.writes {
		a.at = (a.at + 1) % len(a.writes)
		if a.writes[a.at].Name == record.Name {
			return a.at
		}
	}
	panic("journal: the engine gave a key that it was not asked for")
}

func (a *attempt) Before(record *providers.Record) error {
	i := a.find(record)
	a.before[i].Add(record)
	if !a.Keeps() || !a.NeedsValue(i) {
		return nil
	}
	a.images = appendValue(appendText(a.images, record.Name), record)
	a.parts = append(a.parts, part{i, len(a.images)})
	if len(a.images) < imageFrameBytes {
		return nil
	}
	images := a.images
	a.images, a.parts = a.images[:0], a.parts[:0]
	return a.append(frameImages, a.number, images, false)
}

// decide reports whether a write goes ahead, and counts it.
func (a *attempt) decide(i int, now int64) bool {
	write, before := a.writes[i], a.before[i]
	known := a.NeedsValue(i) || !before.Exists()
	switch {
	case write.When == providers.ByStatement:
	case known && before.Equal(write.Result):
		a.pending.Same++
		return false
	case write.When == providers.IfAbsent && before.Exists(),
		write.When == providers.IfUnchanged && !before.Equal(write.Expected) && before != write.Expected.At(now):
		a.pending.Left++
		a.pending.LeftNames = append(a.pending.LeftNames, write.Name)
		return false
	}
	return true
}

func (a *attempt) Prepare() ([]bool, error) {
	now := time.Now().UnixMilli()
	a.goAhead = make([]bool, len(a.writes))
	for i := range a.writes {
		a.goAhead[i] = a.decide(i, now)
	}
	a.mu.Lock()
	imaged, onDisk := a.batch.sift(a)
	a.mu.Unlock()
	for i, write := range a.writes {
		if imaged[i] {
			a.pending.Changed++
		}
		if write.When == providers.ByStatement && a.after == nil {
			a.after = make([]result, len(a.writes))
		}
	}
	if a.Keeps() && a.pending.Changed > 0 {
		if err := a.plan(imaged, !onDisk); err != nil {
			a.Abort()
			return nil, err
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.counts.Unsure += a.pending.Changed
	a.planned = true
	for i, write := range a.writes {
		if a.OnChange != nil && a.goAhead[i] {
			a.OnChange(a.database, write)
		}
	}
	if a.after == nil && a.batch.keys == nil {
		a.writes, a.before = nil, nil // an engine may hold many attempts until one commit
	}
	return a.goAhead, nil
}

// plan writes the images and the list of the chosen keys.
func (a *attempt) plan(chosen []bool, sync bool) error {
	images, start := a.images[:0], 0
	for _, part := range a.parts {
		if chosen[part.write] {
			images = append(images, a.images[start:part.end]...)
		}
		start = part.end
	}
	a.images, a.parts = nil, nil
	if len(images) > 0 {
		if err := a.append(frameImages, a.number, images, false); err != nil {
			return err
		}
	}
	plan := appendText(images[:0], a.database)
	for i, write := range a.writes {
		if !chosen[i] {
			continue
		}
		plan = appendFingerprint(appendTexts(appendText(plan, write.Name), write.Members), a.before[i])
		plan = appendFlag(plan, write.When != providers.ByStatement)
		if write.When != providers.ByStatement {
			plan = appendResult(plan, resultOf(write))
		}
	}
	return a.append(framePlan, a.number, plan, sync)
}

func resultOf(write *providers.Write) *result {
	start, cut := write.Head(ShownOfWrite)
	return &result{Fingerprint: write.Result, start: start, cut: cut || write.Rest != nil}
}

func (a *attempt) After(record *providers.Record) error {
	a.after[a.find(record)].add(record)
	return nil
}

func (a *attempt) Commit() error {
	planned := a.pending.Changed
	var results []byte
	a.mu.Lock()
	for i, write := range a.writes {
		repeated := a.goAhead[i] && a.batch.commit(a, i)
		if a.after != nil && !repeated {
			results = appendResult(appendText(results, write.Name), &a.after[i])
			if a.after[i].Equal(a.before[i]) {
				a.pending.Changed--
			}
		}
	}
	counts := &a.counts
	counts.Unsure -= planned
	counts.Changed += a.pending.Changed
	counts.Same += a.pending.Same
	counts.Left += a.pending.Left
	room := MaxLeftNames - len(counts.LeftNames)
	counts.LeftNames = append(counts.LeftNames, a.pending.LeftNames[:min(room, len(a.pending.LeftNames))]...)
	a.mu.Unlock()
	if !a.Keeps() || planned == 0 {
		return nil
	}
	return a.append(frameCommit, a.number, results, false)
}

func (a *attempt) Abort() {
	a.mu.Lock()
	if a.planned {
		a.counts.Unsure -= a.pending.Changed
	}
	a.mu.Unlock()
	if a.Keeps() && a.pending.Changed > 0 {
		// Without this frame, an undo finds the keys as they were, and leaves them.
		_ = a.append(frameAbort, a.number, nil, false)
	}
}
