package browse_test

import (
	"testing"

	"keyplan/providers"
	"keyplan/providers/redis/browse"
)

func TestStreamsPageFromTheNewestAndPendingEntriesFromTheOldest(t *testing.T) {
	server, db := start(t, `EVAL "for i=1,2500 do redis.call('XADD','log',math.floor(i/3)..'-'..i%3,'n',i) end" 0`,
		"XGROUP CREATE log g 0", "XREADGROUP GROUP g ann COUNT 450 STREAMS log >")
	server.Run("XDEL log 0-1")
	read := func(result *providers.Result, order int) (rows [][]providers.Cell) {
		must(t, result.EachPage(t.Context(), func(page *providers.Result) error {
			rows = append(rows, page.Rows...)
			return nil
		}))
		for i := 1; i < len(rows); i++ {
			before, _ := browse.ParseStreamID(rows[i-1][0].Text)
			if id, _ := browse.ParseStreamID(rows[i][0].Text); id.Compare(before) != order {
				t.Fatalf("%s follows %s", id, before)
			}
		}
		return rows
	}
	value := readValue(t, db, "log")
	pending, err := db.(providers.Streams).PendingEntries(t.Context(), "log", "g")
	must(t, err)
	entries, waiting := read(value.Page, -1), read(pending, +1)
	if len(entries) != 2499 || len(waiting) != 450 || waiting[0][4] != providers.Null || waiting[1][4].Text != `[["n","2"]]` {
		t.Errorf("%d entries, and %d pending that start with %v", len(entries), len(waiting), waiting[:2])
	}
}
