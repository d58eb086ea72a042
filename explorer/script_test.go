package explorer_test

import (
	"strings"
	"testing"

	"keyplan/explorer"
	"keyplan/internal/apptest"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/providertest"
)

func TestBlockAtTheCursor(t *testing.T) {
	bench := apptest.NewHome(t).Workbench()
	// | is the cursor, and the block is in brackets.
	for path, cases := range map[string][]string{
		apptest.Shop(t): {
			"put a 1\n\n[get a|]", "[put a 1]\n|\nget a", "put a 1\n\n# get a|\n[get a]", "[]put a 1\n\n# get a|",
			"\ufeffget a\r\n\r\n[get b\r\nget| c]\r\n", "[put a 'x\n\n|y']\n\nget a", "get a\n\n[get b]\n\n|",
		},
		apptest.SQLite(t): {
			"[SELECT 1;]| SELECT 2", "SELECT 1; [|SELECT 2]", "/* SELECT 1; */ [SELECT |1;] SELECT 1;",
			"[SELECT 1;] -- one|\nSELECT 2", "SELECT 1;\n\n[SELECT\n\n|2]",
		},
	} {
		target, err := bench.Resolve(path)
		providertest.Must(t, err)
		conn, err := bench.Open(t.Context(), target, workbench.OpenOptions{})
		providertest.Must(t, err)
		defer conn.Close()
		for _, c := range cases {
			before, after, _ := strings.Cut(strings.NewReplacer("[", "", "]", "").Replace(c), "|")
			text := before + after
			block := explorer.ParseScript(conn.Dialect(), text).BlockAt(len(before))
			got := text[:block.From] + "[" + text[block.From:block.To] + "]" + text[block.To:]
			if got != strings.Replace(c, "|", "", 1) {
				t.Errorf("%q gave %q", c, got)
			}
		}
	}
}

func TestStreamIDsSortAsIDs(t *testing.T) {
	want, result := []string{"9-1", "10-99", "10-809", "10-18446744073709551615"}, &providers.Result{}
	for _, at := range []int{2, 0, 3, 1} {
		result.Rows = append(result.Rows, []providers.Cell{providers.Text(want[at])})
	}
	sorted := explorer.NewGrid(result, nil).Arranged(explorer.Arrangement{SortBy: 1})
	for row, id := range want {
		if got := sorted.Cell(row, 0).Text; got != id {
			t.Errorf("row %d is %s, want %s", row, got, id)
		}
	}
}
