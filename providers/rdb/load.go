package rdb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"keyplan/internal/files"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/rdb/format"
)

// snapshot is an open file with the index of its keys. It never changes once loaded.
type snapshot struct {
	format.Summary
	file *os.File
	// opened is the file's state when it was read.
	opened    fs.FileInfo
	origin    providers.Origin
	databases map[uint64]*keyspace
	keys      int64
	// lapsed counts the keys that had expired, and that the server had not yet removed.
	lapsed int64
}

func load(ctx context.Context, path string) (*snapshot, error) {
	name := texts.Name(path)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, providers.Errorf(providers.CodeNotFound, "There is no file %s. Check the path.", name)
	} else if err == nil && !files.IsFile(info) {
		return nil, providers.Errorf(providers.CodeNotADatabase, "%s is a folder, pipe or device, not a snapshot. Choose a file.", name)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &snapshot{file: file}
	if s.opened, err = file.Stat(); err == nil {
		err = s.index(ctx)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return s, nil
}

func (s *snapshot) index(ctx context.Context) error {
	fault, err := s.scan(ctx, func(*format.Key) *format.Fault { return nil })
	if err != nil {
		return err
	}
	checksum := s.Checksum
	if fault != nil {
		checksum = format.VerifyEnd(s.file, s.opened.Size())
	}
	if checksum != format.Verified || s.Version.TooNew() {
		// Nothing vouches for the values, so only those are listed that can be decoded.
		if fault, err = s.scan(ctx, s.values().verify); err != nil {
			return err
		}
	}
	// A wrong length spoils values before it shows as a fault. A cut spoils none.
	cut := fault != nil && fault.Short && checksum == format.Unread
	s.Checksum = checksum
	s.origin.Suspect = checksum == format.Wrong || (fault != nil && !cut && checksum != format.Verified)
	if stopped := s.stopped(fault); stopped != nil {
		if s.keys == 0 {
			return providers.Errorf(providers.CodeOf(stopped), "%s No key was read before that.", stopped)
		}
		s.origin.Damage = fmt.Sprintf("%s Keys read before that: %d. There may be more.", stopped, s.keys)
	}
	for _, keys := range s.databases {
		if err := keys.sort(ctx); err != nil {
			return err
		}
	}
	return nil
}

// scan indexes the keys, up to the first fault of the file or of verify.
func (s *snapshot) scan(ctx context.Context, verify func(*format.Key) *format.Fault) (*format.Fault, error) {
	const mostExpected = 1 << 24
	scanner, ok := format.NewScanner(s.file, s.opened.Size())
	if !ok {
		return nil, providers.Errorf(providers.CodeNotADatabase, "%s does not start as a Redis snapshot does. Check that it is the right file.", texts.Name(s.file.Name()))
	}
	s.databases, s.keys, s.lapsed = map[uint64]*keyspace{}, 0, 0
	var (
		keys  *keyspace
		fault *format.Fault
	)
	for key := &scanner.Key; scanner.Next(); {
		if s.keys%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if fault = verify(key); fault != nil {
			break
		}
		if key.ExpiresAt != 0 && key.ExpiresAt <= scanner.TakenAt.UnixMilli() {
			s.lapsed++
			continue
		}
		if keys == nil || keys.number != key.Database {
			keys = s.keysOf(key.Database)
			s.databases[key.Database] = keys
			// Only the first is trusted with room, so that false counts cannot add up.
			if s.keys == 0 {
				keys.reserve(min(scanner.Expected, mostExpected))
			}
		}
		keys.add(key)
		s.keys++
	}
	s.Summary, s.origin.TakenAt = scanner.Summary, scanner.TakenAt
	if s.TakenAt.IsZero() {
		s.origin.TakenAt = s.opened.ModTime()
	}
	return cmp.Or(fault, scanner.Fault()), nil
}

// stopped says where and why reading stopped, or is nil for a file that is whole. fault may be nil.
func (s *snapshot) stopped(fault *format.Fault) error {
	size := s.opened.Size()
	code, problem, where := CodeDamaged, "is cut short or damaged", ""
	switch {
	case fault != nil:
		where = fmt.Sprintf("at byte %d of %d, where %s", fault.Offset, size, fault.Reason)
	case s.Checksum == format.Wrong:
		where = fmt.Sprintf("at byte %d, its end, where the checksum does not match", s.End)
	case s.Version.TooNew():
		where = fmt.Sprintf("at byte %d, its end", s.End)
	default:
		return nil
	}
	switch {
	case s.Version.TooNew():
		code, problem = providers.CodeUnsupportedVersion, "is of "+s.Version.String()+", a newer version than this Keyplan knows"
	case s.Checksum == format.Wrong:
		problem = "is damaged"
	case s.Checksum == format.Verified:
		code, problem = providers.CodeUnsupportedVersion, "is whole, but holds something that this Keyplan cannot read"
	case fault.Unknown:
		problem = "is damaged, or needs a newer Keyplan"
	}
	if s.origin.Suspect {
		where += ". Any of its keys may be wrong"
	}
	return providers.Errorf(code, "The snapshot %s %s. Reading stopped %s.", s.name(), problem, where)
}

// name is that of the file, fit to show.
func (s *snapshot) name() string { return texts.Name(s.opened.Name()) }

// keysOf returns an empty keyspace for a database that the file lacks.
func (s *snapshot) keysOf(database uint64) *keyspace {
	return cmp.Or(s.databases[database], newKeyspace(database))
}

// unchanged fails if the file was written in place. A server never does that: it renames
// a new file over the old, which stays readable.
func (s *snapshot) unchanged() error {
	now, err := s.file.Stat()
	if err == nil && (now.Size() != s.opened.Size() || !now.ModTime().Equal(s.opened.ModTime())) {
		return providers.Errorf(providers.CodeStale, "%s has changed since it was opened. Open it again.", texts.Name(s.file.Name()))
	}
	return err
}
