package store

import (
	"context"
	"io"
	"math"
	"sync"
	"sync/atomic"
)

// extent is how far a pass found the records whole.
type extent struct {
	end int64
	// commits counts the records before end that hold ops, and opBytes their payloads.
	commits, opBytes int64
	// damage says what is wrong with the record at end. Without it, whatever
	// follows is a torn tail.
	damage string
}

func (r *extent) pass(end, payload int64) {
	r.end, r.commits, r.opBytes = end, r.commits+min(payload, 1), r.opBytes+payload
}

// extended returns the snapshot that follows s once the whole records of a stretch
// are applied, by the rules of LibreDB's own recovery. The stretch runs from s.End
// to the end of the file. damage is not "" if they stop at more than a torn tail.
//
// Only the newest snapshot of a lineage may be extended, as they share one log.
func (s *Snapshot) extended(
	ctx context.Context, stretch *io.SectionReader, author uint64,
) (next *Snapshot, damage string, err error) {
	next = new(*s)
	c := &collector{log: s.log, author: author, holdAll: s.End()+stretch.Size() <= holdBytes}
	good, err := next.replay(ctx, stretch, c)
	if err != nil {
		return nil, "", err
	}
	if next.file, err = next.file.rewound(good.end, s.file, stretch); err != nil {
		return nil, "", diskError("read", s.path, err)
	}
	refs := c.keep(len(s.log), good.commits)
	next.log, next.Tail = c.log, s.End()+stretch.Size()-good.end
	next.Commits, next.Ops, next.OpBytes = s.Commits+good.commits, s.Ops+int64(len(refs)), s.OpBytes+good.opBytes
	if refs, err = next.log.latest(ctx, refs); err != nil {
		return nil, "", err
	}
	next.index = s.index.with(next.log, refs)
	return next, good.damage, nil
}

// replay adds a stretch to the fingerprint of s. The checksums are half of the
// work, so one goroutine verifies them while another collects the ops on trust.
func (s *Snapshot) replay(ctx context.Context, stretch *io.SectionReader, c *collector) (extent, error) {
	start, end := s.End(), s.End()+stretch.Size()
	toVerify, toCollect := newStream(start, end), newStream(start, end)
	feeding, stop := context.WithCancel(ctx)
	defer stop()
	var (
		verified, collected extent
		err, collectErr     error
		limit               atomic.Int64
	)
	limit.Store(math.MaxInt64)
	// A short stretch fits in the streams' queues, so it needs no goroutines.
	runAll(stretch.Size() > readChunk, func() {
		err = feed(feeding, stretch, &s.file, toVerify, toCollect)
	}, func() {
		verified = verify(toVerify, s.Format, &limit)
		stop()
		toVerify.drain()
	}, func() {
		collected, collectErr = c.collect(toCollect, s.Format)
		limit.Store(collected.end)
		toCollect.drain()
	})
	switch {
	case err != nil:
		return extent{}, diskError("read", s.path, err)
	case ctx.Err() != nil:
		return extent{}, ctx.Err()
	case collected.end < verified.end:
		// Only a record with right checksums is judged by its ops.
		return collected, collectErr
	}
	return verified, nil
}

// runAll runs jobs together or one after another, and waits for them.
func runAll(together bool, jobs ...func()) {
	var running sync.WaitGroup
	for _, job := range jobs {
		if together {
			running.Go(job)
		} else {
			job()
		}
	}
	running.Wait()
}

// begin moves a stream past the header, if it starts with one.
func begin(in *stream, format Format) extent {
	if in.at == 0 {
		in.skip(int64(len(format.header())))
	}
	return extent{end: in.at}
}
