package cli

import (
	"encoding/json"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

func diffCommand(c *call) *cobra.Command {
	var selection providers.Selection
	cmd := &cobra.Command{
		Use:     "diff A B",
		Short:   "Compare the keys of two databases, snapshots or exports",
		Example: `keyplan diff dump.rdb live --match 'user:*'`,
		RunE:    c.between(&selection, func(a, b *workbench.Source) error { return c.diff(a, b, selection) }),
	}
	addSelection(cmd, &selection)
	return cmd
}

type diffCountsJSON struct {
	Different int64 `json:"different"`
	OnlyA     int64 `json:"only_a"`
	OnlyB     int64 `json:"only_b"`
	Expired   int64 `json:"expired"`
}

type diffJSON struct {
	Same int64 `json:"same"`
	diffCountsJSON
	Unknown  int64            `json:"unknown"`
	Complete bool             `json:"complete"`
	Prefixes []diffPrefixJSON `json:"prefixes"`
	Notes    []string         `json:"notes,omitempty"`
}

type diffPrefixJSON struct {
	Prefix texts.Bytes `json:"prefix"`
	diffCountsJSON
}

type diffRowJSON struct {
	Key        texts.Bytes         `json:"key"`
	State      string              `json:"state"`
	Type       inventory.ValueType `json:"type"`
	Expired    bool                `json:"expired,omitempty"`
	Fields     []diffFieldJSON     `json:"fields,omitempty"`
	MoreFields int64               `json:"more_fields,omitempty"`
}

type diffFieldJSON struct {
	Field texts.Bytes `json:"field"`
	// A side that lacks the field is left out.
	A *providers.Cell `json:"a,omitempty"`
	B *providers.Cell `json:"b,omitempty"`
}

func (c *call) diff(a, b *workbench.Source, selection providers.Selection) error {
	// What is kept of the keys is most of the heap and holds no pointers, so collecting often is cheap.
	debug.SetGCPercent(20)
	diff, err := workbench.Compare(c.ctx, a, b, selection, nil)
	if err != nil {
		return err
	}
	var different []workbench.Difference
	for i := 0; i < len(diff.Rows) && len(different) < providers.PageRows; i++ {
		if diff.Rows[i].State == workbench.Different {
			different = append(different, diff.Rows[i])
		}
	}
	explained, err := diff.Explain(c.ctx, different)
	notes := diff.Notes()
	switch {
	case providers.CodeOf(err) == providers.CodeStale:
		notes = append(notes, "No fields are shown. "+workbench.Message(err))
	case err != nil:
		return err
	case int64(len(explained)) < diff.Different:
		notes = append(notes, "Fields are shown for the first "+explorer.Keys(int64(len(explained)))+" of those that differ. Use --match or --key for the others.")
	}
	switch {
	case diff.Total() > 0:
		c.exit = exitDifferent
	case !diff.Complete():
		c.exit = exitFailed
	}
	// rows yields each row with its fields, if they were read.
	rows := func(yield func(*workbench.Difference, workbench.KeyDiff) bool) {
		for i := range diff.Rows {
			var fields workbench.KeyDiff
			if diff.Rows[i].State == workbench.Different && len(explained) > 0 {
				fields, explained = explained[0], explained[1:]
			}
			if !yield(&diff.Rows[i], fields) {
				return
			}
		}
	}
	if c.flags.json {
		c.printDiffJSON(diff, rows, notes)
		return nil
	}
	c.printDiff(diff, rows)
	for _, sentence := range slices.Insert(notes, 0, diff.Summary()) {
		c.say(sentence)
	}
	return nil
}

type diffRows = iter.Seq2[*workbench.Difference, workbench.KeyDiff]

func (c *call) printDiff(diff *workbench.Diff, rows diffRows) {
	if diff.Total() == 0 {
		return
	}
	c.say("- only in " + diff.A.Name + "   + only in " + diff.B.Name + "   ~ different\n")
	for row, key := range rows {
		line := row.State.Sign() + " " + texts.Name(row.Name)
		if row.Expired {
			line += " (expired since)"
		}
		c.say(line)
		for _, field := range key.Fields {
			a, b := field.Contrast()
			c.say("    " + texts.Escape(texts.Shorten(field.Field, 120)) + ": " + a + " → " + b)
		}
		if key.More > 0 {
			c.say("    and " + explorer.Count(key.More, "more field", "more fields"))
		}
	}
	var table [][]providers.Cell
	for _, counts := range diff.Prefixes() {
		table = append(table, []providers.Cell{
			providers.Text(counts.Label()), providers.Int(counts.OnlyA), providers.Int(counts.OnlyB),
			providers.Int(counts.Different),
		})
	}
	c.say("")
	c.printTable([]string{"prefix", "only in A", "only in B", "different"}, table)
	c.say("")
}

func (c *call) printDiffJSON(diff *workbench.Diff, rows diffRows, notes []string) {
	object := diffJSON{
		Same: diff.Same, diffCountsJSON: diffCountsJSON(diff.Counts), Unknown: diff.Unknown, Complete: diff.Complete(),
		Prefixes: []diffPrefixJSON{}, Notes: notes,
	}
	for _, counts := range diff.Prefixes() {
		object.Prefixes = append(object.Prefixes, diffPrefixJSON{texts.Bytes(counts.Prefix), diffCountsJSON(counts.Counts)})
	}
	present := func(cell providers.Cell) *providers.Cell {
		if cell == providers.Null {
			return nil
		}
		return &cell
	}
	// The rows may be millions, so each is written as it comes.
	c.printed = true
	members, _ := json.Marshal(object) // cannot fail on this type
	fmt.Fprintf(c.out, `%s,"rows":[`, members[:len(members)-1])
	separator := ""
	for row, key := range rows {
		printed := diffRowJSON{Key: texts.Bytes(row.Name), State: row.State.String(), Type: row.Type,
			Expired: row.Expired, MoreFields: key.More}
		for _, field := range key.Fields {
			printed.Fields = append(printed.Fields, diffFieldJSON{texts.Bytes(field.Field), present(field.A), present(field.B)})
		}
		members, _ = json.Marshal(printed)
		fmt.Fprintf(c.out, "%s%s", separator, members)
		separator = ","
	}
	fmt.Fprintln(c.out, "]}")
}
