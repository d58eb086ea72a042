package explorer

import (
	"slices"
	"strings"
	"testing"
	"time"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

func pairs(texts ...string) *providers.Result {
	result := &providers.Result{Columns: []string{"key", "value"}, Keyed: true}
	for pair := range slices.Chunk(texts, 2) {
		result.Rows = append(result.Rows, []providers.Cell{providers.Text(pair[0]), providers.Text(pair[1])})
	}
	return result
}

func columnOf(grid *Grid, column int) (texts []string) {
	for row := range grid.Len() {
		texts = append(texts, CellText(grid.Cell(row, column), 100))
	}
	return texts
}

func TestGridSpreadsSortsAndFiltersDeclaredRows(t *testing.T) {
	inv := &inventory.Inventory{Groups: []inventory.Group{{Prefix: "t:", Kind: "relational", Declared: true, Columns: []inventory.Column{{Name: "n"}, {Name: "a.b"}}}}}
	grid := NewGrid(pairs("t:1", `{"n":9007199254740993,"a.b":"X"}`, "t:2", `{"n":9007199254740992}`, "t:3", `{"n":10.0,"a.b":""}`, "t:4", "not json"), inv)
	for name, c := range map[string]struct{ got, want []string }{
		"columns":    {grid.Columns, []string{"key", "n", "a.b"}},
		"cells":      {columnOf(grid, 2), []string{"X", "(null)", `""`, "(null)"}},
		"sorted":     {columnOf(grid.Arranged(Arrangement{SortBy: 2}), 1), []string{"10.0", "9007199254740992", "9007199254740993", "not json"}},
		"descending": {columnOf(grid.Arranged(Arrangement{SortBy: 1, Descending: true, Filter: "9007"}), 0), []string{"t:2", "t:1"}},
		"filtered":   {columnOf(grid.Arranged(Arrangement{Filter: "x"}), 0), []string{"t:1"}},
		"mixed page": {grid.Extended(pairs("u:1", "plain")).Columns, []string{"key", "value"}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s = %q, want %q", name, c.got, c.want)
		}
	}
}

func TestSavedResults(t *testing.T) {
	result := pairs("=1+1", "-5", " @cmd", "-x", "a,\"b\"", "\t=x\xff\nnext")
	var csv, exact strings.Builder
	if _, err := WriteCSV(t.Context(), &csv, result); err != nil || csv.String() != "key,value\n'=1+1,-5\n' @cmd,'-x\n\"a,\"\"b\"\"\",\"\\t=x\\xff\nnext\"\n" {
		t.Errorf("CSV = %q, %v", csv.String(), err)
	}
	if _, err := WriteJSON(t.Context(), &exact, result); err != nil || !strings.Contains(exact.String(), `["a,\"b\"",{"base64":"CT14/wpuZXh0"}]`) {
		t.Errorf("JSON = %s, %v", exact.String(), err)
	}
	result.Rows[0][1].Size = 1 << 30
	if _, err := WriteJSON(t.Context(), &exact, result); providers.CodeOf(err) != providers.CodeTooLarge {
		t.Errorf("a preview was saved: %v", err)
	}
}

func TestEscapesKeepEveryByte(t *testing.T) {
	for _, value := range []string{"", "a\r\nb", "\xff\x00\"\\", "é 'x'"} {
		if back, err := FromEscapes(ToEscapes(value)); err != nil || back != value {
			t.Errorf("%q comes back as %q, %v", value, back, err)
		}
	}
	for _, text := range []string{`a" "b`, `a\`} {
		if _, err := FromEscapes(text); err == nil {
			t.Errorf("%s was taken", text)
		}
	}
}

func TestParseTTL(t *testing.T) {
	for text, want := range map[string]time.Duration{"": 0, "90": 90 * time.Second, "2H 30m": 150 * time.Minute, "1d12h": 36 * time.Hour, "0": -1, "-5s": -1, "soon": -1} {
		if got, err := ParseTTL(text); (err != nil) != (want < 0) || got != max(want, 0) {
			t.Errorf("ParseTTL(%q) = %v, %v", text, got, err)
		}
	}
}
