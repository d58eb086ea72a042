package browse_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"keyplan/internal/texts"
	"keyplan/providers"
)

func TestReadValueOfEveryType(t *testing.T) {
	server, db := start(t, `SET doc '{"id":9007199254740993,"z":1.10}' EX 100`, `SET empty ""`, "RPUSH l 0 0 7", "SADD s 2 1",
		"ZADD rank -inf low 0 zero 100000000060001 big +inf high", "HSET h b 2 a 1",
		`XADD log 1-1 f 1 f "\xff"`, "XGROUP CREATE log g 0", "XREADGROUP GROUP g ann STREAMS log >")
	wantHash := []string{"b|2", "a|1"}
	if hasFieldTTLs(server) {
		wantHash = []string{"b|2|", "a|1|"}
	}
	for name, want := range map[string][]string{
		"doc": {`{"id":9007199254740993,"z":1.10}`}, "empty": {""}, "l": {"0|0", "1|0", "2|7"}, "s": {"1", "2"}, "h": wantHash,
		"rank": {"low|-inf", "zero|0", "big|100000000060001", "high|inf"}, "log": {`1-1|[["f","1"],["f",{"base64":"/w=="}]]`},
	} {
		wantLines(t, rowsOf(t, readValue(t, db, name).Page), want...)
	}
	if doc := readValue(t, db, "doc"); doc.Size != 32 || doc.TTLMillis <= 0 || doc.Page.Rows[0][0].Partial() {
		t.Errorf("doc = %+v", doc)
	}
	if details := readValue(t, db, "log").Details; !strings.HasPrefix(joined(details[0].Rows)[0], "g|1|1|1-1") || !strings.HasPrefix(joined(details[1].Rows)[0], "g|ann|1|") {
		t.Errorf("details = %+v", details)
	}
	if missing := readValue(t, db, "none"); missing.Exists || missing.Page != nil {
		t.Errorf("missing = %+v", missing)
	}
}

func TestFieldTTLColumnNamesItsUnit(t *testing.T) {
	server, db := start(t, "HSET h f v")
	if !hasFieldTTLs(server) {
		t.Skip("fields cannot expire on this server")
	}
	server.Run("HEXPIRE h 100 FIELDS 1 f")
	page := readValue(t, db, "h").Page
	wantLines(t, page.Columns, "field", "value", "ttl (ms)")
	if len(page.Rows[0][2].Text) < len("99000") {
		t.Errorf("ttl = %s", page.Rows[0][2].Text)
	}
}

func TestPagesCoverLargeCollections(t *testing.T) {
	_, db := start(t, repeat("2500", "'HSET','h','f'..i,i"), repeat("2500", "'RPUSH','l',0"), repeat("2500", "'SADD','s','m'..i"),
		repeat("2500", "'ZADD','z',i,'m'..i"), repeat("2500", "'XADD','x','1-'..i,'f',i"))
	for _, name := range []string{"h", "l", "s", "z", "x"} {
		page := readValue(t, db, name).Page
		rows := rowsOf(t, page)
		if slices.Sort(rows); len(rows) != 2500 || len(slices.Compact(rows)) != 2500 || page.Total != 2500 || len(page.Rows) > 1200 {
			t.Errorf("%s: %d rows, %d on the first page, total %d", name, len(rows), len(page.Rows), page.Total)
		}
	}
}

func TestStoppedPageIsNotSkipped(t *testing.T) {
	_, proxy, db := proxied(t, repeat("3000", "'HSET','h','f'..i,i"))
	page := readValue(t, db, "h").Page
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	// Only a server whose fields can expire is asked a second time for one page.
	proxy.Before("HPTTL", stop)
	next, err := page.Next(ctx)
	if err != nil {
		next, err = page.Next(t.Context())
	}
	if must(t, err); len(page.Rows)+len(rowsOf(t, next)) != 3000 {
		t.Error("fields are missing")
	}
}

func TestHugeValuesComeAsLabelledPreviews(t *testing.T) {
	server, db := start(t, repeat("30", "'HSET','big:h','f'..i,string.rep('y',1100000)"))
	text := "x" + strings.Repeat("世", 1500000)
	server.Do("SET", "big:s", text)

	value := readValue(t, db, "big:s")
	var paged, saved strings.Builder
	must(t, value.Page.EachPage(t.Context(), func(page *providers.Result) error {
		if cell := page.Rows[0][0]; !cell.Partial() || cell.Size != int64(len(text)) || !texts.Printable(cell.Text) {
			t.Errorf("a page of %d bytes has size %d, or splits a character", len(cell.Text), cell.Size)
		}
		paged.WriteString(page.Rows[0][0].Text)
		return nil
	}))
	if must(t, db.SaveValue(t.Context(), "big:s", &saved)); paged.String() != text || saved.String() != text {
		t.Errorf("paged %d bytes and saved %d of %d", paged.Len(), saved.Len(), len(text))
	}
	server.Run("APPEND big:s more")
	_, err := value.Page.Next(t.Context())
	wantError(t, err, providers.CodeStale, "changed")

	// The least that HSCAN gives is a bucket, which on Valkey can hold a dozen fields.
	hash := readValue(t, db, "big:h")
	if cell := hash.Page.Rows[0][1]; hash.Size != 30 || len(hash.Page.Rows) > 24 || cell.Size != 1100000 || len(cell.Text) > providers.MaxValueBytes {
		t.Errorf("%d of %d rows, with %d bytes of %d", len(hash.Page.Rows), hash.Size, len(cell.Text), cell.Size)
	}
	wantError(t, db.SaveValue(t.Context(), "big:h", &saved), providers.CodeUnsupported, "Export it")
}

func TestOpeningWideHashSendsOnlyBoundedCommands(t *testing.T) {
	_, proxy, db := proxied(t, repeat("50000", "'HSET','wide','f'..i,i"))
	value := readValue(t, db, "wide")
	if sent := proxy.Sent(); value.Size != 50000 || len(value.Page.Rows) > 1200 || strings.Contains(sent, "SAMPLES") || strings.Contains(sent, "HGETALL") {
		t.Errorf("%d rows of %d after %.300q", len(value.Page.Rows), value.Size, sent)
	}
}
