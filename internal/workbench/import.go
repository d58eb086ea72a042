package workbench

import (
	"context"
	"io"
	"time"

	"keyplan/explorer"
	"keyplan/internal/export"
	"keyplan/internal/journal"
	"keyplan/internal/texts"
	"keyplan/providers"
)

// Import stores the keys of an export file, through the gate. It checks the whole
// file first, and overwrites nothing without replace.
func (c *Connection) Import(ctx context.Context, path string, replace bool, request BulkRequest) (BulkResult, error) {
	if !c.Can.Bulk {
		return BulkResult{}, c.Lacks("Import")
	}
	// One open file serves every pass, so what was checked is what is written.
	file, size, err := c.workbench.openInput(path)
	if err != nil {
		return BulkResult{}, err
	}
	defer file.Close()
	s := &storing{records: recordsOf(file, size), replace: replace, verb: "Import", past: "Imported",
		source: texts.Name(path)}
	return c.store(ctx, s, request)
}

func recordsOf(file io.ReaderAt, size int64) providers.Records {
	return export.Read(func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(file, 0, size)), nil })
}

// storing is a change that stores whole keys.
type storing struct {
	records providers.Records
	replace bool
	// verb and past are "Import" and "Imported", and source names where the keys come from.
	verb, past, source string
	// warnings make the gate ask.
	warnings []string

	// These are the counts of the latest pass over the records.
	keys, expired, bytes int64
}

func (c *Connection) store(ctx context.Context, s *storing, request BulkRequest) (result BulkResult, err error) {
	a := &action{
		verb: s.verb, why: []string{"This replaces keys that exist."}, status: c.Status(Shared), risk: providers.IfPresent,
	}
	database := a.status.Database
	a.preview = func(ctx context.Context) (*providers.Impact, error) {
		impact, err := c.able.bulk.Check(ctx, database, s.writes(providers.IfAbsent, true, request.Progress))
		a.what = s.describe()
		if err == nil {
			impact.Warnings = append(impact.Warnings, s.warnings...)
		}
		switch {
		case err == nil && s.replace:
			compared := &comparison{conn: c, impact: impact}
			err = compared.compare(ctx, database, s.writes(providers.Regardless, false, request.Progress))
			// Another client may change such a key before it is written.
			if same := compared.recorder.Counts().Same; same > 0 {
				impact.Loses = true
				a.why = append(a.why[:1], explorer.Count(same, "key is", "keys are")+" the same already.")
			}
		case err == nil:
			impact.Bytes = s.bytes
		}
		return impact, unrefused(err)
	}
	confirmed, err := c.pass(ctx, a, request.Ask)
	if err != nil {
		return result, err
	}
	ch, err := c.begin(ctx, a, "", providers.Selection{})
	if err != nil {
		return result, err
	}
	// Unasked, it overwrites nothing, not even a key that has appeared since the preview.
	when := providers.IfAbsent
	if s.replace && confirmed {
		when = providers.Regardless
	} else if s.replace {
		when = providers.IfUnchanged
	}
	ch.recorder.Compares = s.replace
	err = ch.apply(ctx, database, s.writes(when, false, request.Progress), &result)
	result.Skipped, result.Expired = ch.recorder.Counts().Left, s.expired
	err = ch.finishBulk(ctx, s.past, &result, err)
	return result, err
}

func (s *storing) describe() string {
	what := s.verb + " " + s.source + " (" + explorer.Keys(s.keys)
	if s.expired > 0 {
		what += ", of which " + explorer.Count(s.expired, "has", "have") + " expired and will be left out"
	}
	return what + ")"
}

// writes returns a write for each key. Unless all is true, it leaves out what has expired.
func (s *storing) writes(when providers.Condition, all bool, progress providers.Progress) providers.Writes {
	return func(yield func(*providers.Write, error) bool) {
		var keys, expired, bytes int64
		defer func() { s.keys, s.expired, s.bytes = keys, expired, bytes }()
		now := time.Now().UnixMilli()
		for write, err := range providers.WritesOf(withoutExpiredFields(s.records), when) {
			if err == nil {
				keys++
				if keys%1024 == 0 {
					now = time.Now().UnixMilli()
					progress.Report(keys, max(s.keys, providers.Unknown))
				}
				bytes += int64(entryBytes + min(write.Bytes(), journal.ShownOfWrite))
				if !write.Result.At(now).Exists() {
					expired++
					if !all {
						continue
					}
				}
			}
			if !yield(write, err) {
				return
			}
		}
	}
}
