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
		names = append(names, fmt.Sprintf("many:%d", i), fmt.Sprintf("lone%d", i), fmt.Sprintf("job-%d", i), fmt.Sprintf("job-%d:log", i))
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

func outline(rows []Row) (lines []string) {
	for _, row := range rows {
		if row.Kind <= KeyRow {
			lines = append(lines, strings.TrimRight(strings.Repeat(" ", row.Depth)+row.Label+" "+row.Count, " "))
		}
	}
	return lines
}

func TestTreeShowsSegmentsFoldersFirstAndMarksPartialCounts(t *testing.T) {
	lines := outline(expandAll(Tree{}, inventoryOf(false, "t:10:a", "t:10:b", "t:3:a", "t", "t:10", "t:2", "Z::1", ":1:x", "a")))
	want := []string{": 1+", " 1:x", "t 5+", " 10 2+", "  a", "  b", " 2", " 3:a", " 10", "Z 1+", " 1", "a", "t"}
	if !slices.Equal(lines, want) {
		t.Errorf("tree = %q, want %q", lines, want)
	}
}

func TestALongFolderStartsWithItsLowestNumbers(t *testing.T) {
	var names, want []string
	for i := range 5 * treePage {
		names = append(names, fmt.Sprint("n:", i))
		want = append(want, fmt.Sprint(" ", i))
	}
	rows := Tree{}.Opened("n:", true).Rows(inventoryOf(true, names...))
	if got := outline(rows)[1:]; !slices.Equal(got, want[:treePage]) || rows[len(rows)-1].Kind != MoreRow {
		t.Errorf("the folder shows %q", got)
	}
}

func TestFamiliesWithoutASeparatorFold(t *testing.T) {
	names := []string{"celery", "celery-task-meta-", "flag_a", "flag_blue", "flag_cold", "flag_dark", "flag_easy", "user_1", "job-1", "job-2"}
	for i := range 6 {
		names = append(names, fmt.Sprintf("celery-task-meta-%08x-1c2d-4e5f-8a9b-0c1d2e3f4a5b", 0x1f3a0000+i), fmt.Sprint("user_profile:", i))
	}
	rows := Tree{}.Rows(inventoryOf(true, names...))
	want := []string{"celery-task-meta-* 7", "user_profile 6", "celery", "flag_a", "flag_blue", "flag_cold", "flag_dark", "flag_easy", "job-1", "job-2", "user_1"}
	if !slices.Equal(outline(rows), want) || rows[0].Group.Prefix != "celery-task-meta-" {
		t.Errorf("tree = %q, want %q", outline(rows), want)
	}
}

func TestJavaNamesAreShownAsTheirText(t *testing.T) {
	const head = "\xac\xed\x00\x05t\x00"
	lines := outline(expandAll(Tree{}, inventoryOf(true, head+"\x06user:1", head+"\x06user:2", head+"\x04lone")))
	if want := []string{"user (Java, length 6) 2", " 1", " 2", "lone (Java)"}; !slices.Equal(lines, want) {
		t.Errorf("tree = %q, want %q", lines, want)
	}
}

func TestNamesSortAsPeopleDo(t *testing.T) {
	want := []string{"", "01", "1", "2", "10", "99999999999999999999999", "a", "a2b", "a10", "B", "b", "c"}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, CompareNames)
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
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
