package transfer_test

import (
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"keyplan/providers"
	"keyplan/providers/redis/redistest"
)

func TestExportAndImportLoseNothing(t *testing.T) {
	debug := []string{"--enable-debug-command", "local"}
	from, to := redistest.Start(t, debug...), redistest.Start(t, debug...)
	if from.Run(everyType...); hasFieldTTLs(from) {
		from.Run("HPEXPIRE big:h 9000000 FIELDS 2 f1 f8000", `HPEXPIRE h 8000000 FIELDS 1 ""`)
	}
	source, target := open(t, from.Config()), open(t, to.Config())
	file := exportFile(t, source)
	if result := importAll(t, target, file, providers.BulkOptions{}); result.Done != 17 {
		t.Errorf("result = %+v", result)
	}
	if again := importAll(t, target, file, providers.BulkOptions{}); again.Done != 0 || again.Skipped != 17 {
		t.Errorf("again = %+v", again)
	}
	to.Run("DEL h", "SET h other", "RPUSH big:l more", "EXPIRE {t}s 100")
	if replaced := importAll(t, target, file, providers.BulkOptions{Replace: true}); replaced.Done != 17 {
		t.Errorf("replaced = %+v", replaced)
	}
	// The server's own account of both, which owes nothing to the export.
	for _, line := range []string{"DEBUG DIGEST", "PEXPIRETIME timed", "PEXPIRETIME log", "PEXPIRETIME big:l", "XINFO GROUPS log", "XINFO GROUPS empty", "XPENDING log g", "XPENDING big:x g"} {
		wantLines(t, []string{to.Run(line).Cell().Text}, from.Run(line).Cell().Text)
	}
	if diff := gocmp.Diff(exportAll(t, source, providers.Selection{Keys: []string{"h", "log", "empty", "big:x"}}), exportAll(t, target, providers.Selection{Keys: []string{"h", "log", "empty", "big:x", "h", "none"}})); diff != "" {
		t.Error(diff)
	}
	if hasFieldTTLs(from) {
		const line = "HPEXPIRETIME big:h FIELDS 3 f1 f2 f8000"
		wantLines(t, to.Run(line).Strings(), from.Run(line).Strings()...)
	}
}

func TestExportHoldsEveryPendingEntry(t *testing.T) {
	_, db := start(t, repeat("4500", "'XADD','x',i..'-0','f',1"), "XGROUP CREATE x g 0", "XREADGROUP GROUP g ann STREAMS x >")
	if pending := exportAll(t, db, providers.Selection{})[0].Stream.Groups[0].Pending; len(pending) != 4500 || pending[4499].ID != "4500-0" || pending[4499].Deliveries != 1 {
		t.Errorf("%d pending entries", len(pending))
	}
}

func TestBulkWorkTakesFewRoundTrips(t *testing.T) {
	t.Parallel()
	const keys = 30000
	server, proxy, db := proxied(t, repeat("15000", "'SET','k:s'..i,i"), repeat("15000", "'HSET','k:h'..i,'f',i"))
	// Without a delay, replies overtake the end of a long request, which then counts again.
	proxy.SetDelay(30 * time.Millisecond)
	check := func(what string, done int64) {
		t.Helper()
		if trips := proxy.RoundTrips(); trips > keys/500 || done != keys {
			t.Errorf("%s: %d keys in %d round trips", what, done, trips)
		}
	}
	file := exportFile(t, db)
	check("export", keys)
	deleted, err := db.Delete(t.Context(), "k:", providers.BulkOptions{UndoBytes: providers.MaxUndoBytes})
	if must(t, err); deleted.Undo != nil || server.Do("DBSIZE").Int() != 0 {
		t.Errorf("deleted = %+v", deleted)
	}
	check("delete", deleted.Done)
	check("import", importAll(t, db, file, providers.BulkOptions{}).Done)
	if impact, err := db.PreviewImport(t.Context(), file, true); err != nil || impact.Affected != keys || len(impact.Changes) != providers.MaxChanges || impact.NoUndo == "" {
		t.Errorf("impact = %+v, %v", impact, err)
	}
}
