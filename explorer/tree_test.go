package explorer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

func inventoryOf(complete bool, names ...string) *inventory.Inventory {
	keys := make([]inventory.Key, len(names))
	for i, name := range names {
		keys[i].Name = name
	}
	return inventory.GroupKeys(inventory.NewKeyList(keys), inventory.Group{Columns: []inventory.Column{{Name: "key"}}}, complete)
}

// expandAll opens every folder and loads all of it.
func expandAll(tree Tree, inv *inventory.Inventory) []Row {
	for {
		rows := tree.Rows(inv)
		at := slices.IndexFunc(rows, func(row Row) bool { return row.Kind == MoreRow || (row.Kind == FolderRow && !row.Open) })
		switch {
		case at < 0:
			return rows
		case rows[at].Kind == MoreRow:
			tree = tree.Extended(rows[at].ID)
		default:
			tree = tree.Opened(rows[at].ID, true)
		}
	}
}

func TestEveryKeyIsReachedExactlyOnce(t *testing.T) {
	names := []string{"a::b", ":lead", "trail:", "a", "", "a:::", "a::c", "job[1]:a", "bin:\xff\x00a", "bin:\xfe\x00a", "x/y/1", "x/y/2", "x--y--1", "x--y--2", "x---z"}
	for i := range 1300 {
		names = append(names, fmt.Sprintf("many:%d", i), fmt.Sprintf("lone%d", i))
	}
	inv := inventoryOf(true, names...)
	slices.Sort(names)
	for _, separator := range []string{"", "/", "--"} {
		var reached []string
		for _, row := range expandAll(Tree{Separator: separator}, inv) {
			if row.Kind == KeyRow {
				reached = append(reached, row.ID)
			}
			if row.Label == "" || !texts.Printable(row.Label) {
				t.Errorf("the row of %q is labelled %q", row.ID, row.Label)
			}
		}
		if slices.Sort(reached); !slices.Equal(reached, names) {
			t.Errorf("with separator %q, %d of %d keys are reached", separator, len(reached), len(names))
		}
	}
}

func TestTreeNestsAndMarksPartialCounts(t *testing.T) {
	var lines []string
	for _, row := range expandAll(Tree{}, inventoryOf(false, "t:1:a", "t:1:b", "t:2:a", "t", "t:1")) {
		if row.Kind <= KeyRow {
			lines = append(lines, strings.TrimRight(strings.Repeat(" ", row.Depth)+row.Label+" "+row.Count, " "))
		}
	}
	if want := []string{"t:* 4+", " t:1", " t:1:* 2+", "  t:1:a", "  t:1:b", " t:2:a", "t"}; !slices.Equal(lines, want) {
		t.Errorf("tree = %q, want %q", lines, want)
	}
}

func TestFilterTakesOnlyTheStarAsWild(t *testing.T) {
	scan := inventoryOf(true, "job[1]:a", "job1:keep", "t*:a", "tax:keep")
	for _, c := range []struct {
		text string
		mode FilterMode
		want string
	}{{"job[1]:*", Wildcard, "job[1]:a"}, {"[1]", Wildcard, "job[1]:a"}, {"t*", Exact, "t*:a"}, {"job[1]:*", Glob, "job1:keep"}} {
		found, err := providers.SearchKeys(t.Context(), scan.Keys, Filter(c.text, c.mode, ""))
		if err != nil || len(found.Rows) != 1 || found.Rows[0][0].Text != c.want {
			t.Errorf("%q as %s finds %+v, %v; want %q", c.text, c.mode, found, err, c.want)
		}
	}
}

func TestLongLabelKeepsBothEnds(t *testing.T) {
	got := Label("user:" + strings.Repeat("语", 500) + ":17")
	if !strings.HasPrefix(got, "user:语") || !strings.HasSuffix(got, "语:17") || len(got) > maxLabelBytes+8 {
		t.Errorf("got %q", got)
	}
}
