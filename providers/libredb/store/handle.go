package store

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// Handle is one user's access to a database. All the handles of one resolved path
// share one copy of it. A handle holds no descriptor and no lock between calls, and
// is safe for concurrent use.
type Handle struct {
	id   uint64
	file *file
	// locks are the lock files of the resolved path and of the name given.
	locks  []string
	closed atomic.Bool
}

// file is what the handles of one path share.
type file struct {
	path string
	// users is guarded by registry.
	users int
	// writing admits one writer, for the whole of its transaction.
	writing *semaphore.Weighted
	// current guards the fields below. latest may be loaded without it.
	current *semaphore.Weighted
	latest  atomic.Pointer[Snapshot]
	// seen describes the file as it was when latest was read.
	seen os.FileInfo
	// refusal is why the file could not be read when it was as refused describes it.
	refusal error
	refused os.FileInfo
	// failure is set for good by a failed write.
	failure error
	// disk gives the way to append to an open file. Tests make it fail.
	disk func(*os.File) appender
}

var registry = struct {
	sync.Mutex
	files map[string]*file
}{files: map[string]*file{}}

// Open reads a database that exists.
func Open(ctx context.Context, path string) (*Handle, error) {
	resolved, given, err := resolve(path)
	if err != nil {
		return nil, diskError("open", path, err)
	}
	h := &Handle{
		id: ids.Add(1), file: share(resolved), locks: slices.Compact([]string{resolved + ".lock", given + ".lock"}),
	}
	if _, err := h.Read(ctx); err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

// resolve returns the absolute path with every link resolved, and with only those
// of its folder resolved. LibreDB locks the name that it is given, so a link to a
// file has a lock of its own.
func resolve(path string) (resolved, given string, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return "", "", err
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return "", "", err
	}
	given = filepath.Join(dir, filepath.Base(path))
	info, err := os.Lstat(given)
	if err != nil {
		return "", "", err
	}
	// On Windows this also turns a short name, such as SHOP~1.LIB, into the one that is locked.
	resolved, err = filepath.EvalSymlinks(given)
	if info.Mode()&os.ModeSymlink == 0 {
		given = resolved
	}
	return resolved, given, err
}

func share(path string) *file {
	registry.Lock()
	defer registry.Unlock()
	f := registry.files[path]
	if f == nil {
		f = &file{path: path, writing: semaphore.NewWeighted(
			1), current: semaphore.NewWeighted(1), disk: func(f *os.File) appender { return f }}
		registry.files[path] = f
	}
	f.users++
	return f
}

// forget makes the next Open of the path start afresh. The caller holds registry.
func (f *file) forget() {
	if registry.files[f.path] == f {
		delete(registry.files, f.path)
	}
}

// Close ends the handle. Its snapshots stay valid.
func (h *Handle) Close() {
	if h.closed.Swap(true) {
		return
	}
	registry.Lock()
	defer registry.Unlock()
	h.file.users--
	if h.file.users == 0 {
		h.file.forget()
	}
}

// Path returns the resolved path.
func (h *Handle) Path() string { return h.file.path }

// Last returns the snapshot that was read last, without waiting or doing I/O.
func (h *Handle) Last() *Snapshot { return h.file.latest.Load() }

// Read returns the database as the file has it now. That costs one stat if nothing
// changed, and little more than reading the new bytes after an append.
func (h *Handle) Read(ctx context.Context) (*Snapshot, error) {
	if err := h.enter(ctx); err != nil {
		return nil, err
	}
	f := h.file
	defer f.current.Release(1)
	// Bytes that were read while a writer cut a tail off may look damaged.
	for range 3 {
		info, err := statRegular(f.path)
		switch {
		case err != nil:
			return nil, err
		case unchanged(f.refused, info):
			return nil, f.refusal
		case f.upToDate(info):
			return h.Last(), nil
		}
		src, err := openSource(f.path, openToRead)
		if err != nil {
			return nil, err
		}
		snapshot, err := f.catchUp(ctx, src)
		src.Close()
		if err == nil || ctx.Err() != nil || providers.CodeOf(err) == providers.CodeTooLarge {
			return snapshot, err
		}
		f.refusal, f.refused = err, src.info
	}
	return nil, f.refusal
}

// enter takes the file's current turn, unless the handle is no longer usable.
func (h *Handle) enter(ctx context.Context) error {
	if h.closed.Load() {
		return providers.Errorf(providers.CodeFailed, "%s is closed. Open it again.", texts.Name(h.Path()))
	}
	if err := h.file.current.Acquire(ctx, 1); err != nil {
		return err
	}
	failure := h.file.failure
	if failure != nil {
		h.file.current.Release(1)
	}
	return failure
}

func unchanged(before, now os.FileInfo) bool {
	return before != nil && before.Size() == now.Size() &&
		before.ModTime().Equal(now.ModTime()) && os.SameFile(before, now)
}

func (f *file) upToDate(now os.FileInfo) bool {
	// A commit may replace a tail of its own length within one tick of the file's clock.
	const coarsestTick = 2 * time.Second
	return unchanged(f.seen, now) && (f.latest.Load().Tail == 0 || time.Since(now.ModTime()).Abs() > coarsestTick)
}

// catchUp reads what is new in src, or all of it if it is no longer the same log.
func (f *file) catchUp(ctx context.Context, src source) (*Snapshot, error) {
	known := f.latest.Load()
	if known != nil && !src.continues(known.file, f.seen) {
		known = nil
	}
	next, damage, err := src.readAfter(ctx, known)
	if err != nil {
		return nil, err
	}
	if damage != "" {
		return nil, corrupt(f.path, next.End(), damage)
	}
	f.publish(next, src.info)
	return next, nil
}

func (f *file) publish(snapshot *Snapshot, seen os.FileInfo) {
	f.latest.Store(snapshot)
	f.seen, f.refusal, f.refused = seen, nil, nil
}
