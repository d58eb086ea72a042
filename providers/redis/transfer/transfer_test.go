package transfer_test

import (
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"keyplan/providers"
	"keyplan/providers/providertest"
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
	wantCounts(t, importAll(t, target, file, providers.IfAbsent), 17, 0)
	wantCounts(t, importAll(t, target, file, providers.IfAbsent), 0, 17)
	to.Run("DEL h", "SET h other", "RPUSH big:l more", "EXPIRE {t}s 100")
	wantCounts(t, importAll(t, target, file, providers.Regardless), 3, 0)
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
	deleted, err := providertest.Unkept(t, db, deletes(t, db, providers.Selection{Prefix: "k:"}))
	must(t, err)
	wantLines(t, server.Run("KEYS *").Strings())
	check("delete", deleted.Changed)
	check("import", importAll(t, db, file, providers.IfAbsent).Counts().Changed)
}
