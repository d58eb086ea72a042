package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

func inventoryCommand(c *call) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "inventory TARGET",
		Short:   "List the key groupings or tables",
		Example: `keyplan inventory localhost:6379 --all`,
		RunE:    c.connected(c.listInventory),
	}
	cmd.Flags().BoolVar(&c.flags.all, "all", false, "read every key")
	return cmd
}

// inventoryJSON is what comes before the groups.
type inventoryJSON struct {
	Engine   string            `json:"engine"`
	Entity   string            `json:"entity"`
	Derived  bool              `json:"derived"`
	Complete bool              `json:"complete"`
	KeysSeen int64             `json:"keys_seen"`
	Actions  []explorer.Action `json:"actions"`
	Notes    []string          `json:"notes"`
}

// groupJSON is what follows a group's name.
type groupJSON struct {
	// Count is null where it is not known.
	Count     *int64                `json:"count"`
	Estimated bool                  `json:"estimated,omitempty"`
	Kind      string                `json:"kind,omitempty"`
	Types     []inventory.ValueType `json:"types,omitempty"`
	Columns   []columnJSON          `json:"columns"`
	Shapes    []shapeJSON           `json:"shapes,omitempty"`
	Indexes   []indexJSON           `json:"indexes,omitempty"`
}

type columnJSON struct {
	Name       texts.Bytes `json:"name"`
	Primary    bool        `json:"primary"`
	Type       string      `json:"type,omitempty"`
	NotNull    bool        `json:"not_null,omitempty"`
	References string      `json:"references,omitempty"`
}

type shapeJSON struct {
	Pattern  texts.Bytes         `json:"pattern"`
	Type     inventory.ValueType `json:"type,omitempty"`
	Count    int                 `json:"count"`
	Sampled  int                 `json:"sampled"`
	Expiring int                 `json:"expiring"`
	Fields   []string            `json:"fields,omitempty"`
}

type indexJSON struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Unique  bool     `json:"unique"`
}

func known(count int64) *int64 {
	if count == providers.Unknown {
		return nil
	}
	return &count
}

func (c *call) readInventory(connection *workbench.Connection) (*inventory.Inventory, error) {
	if c.flags.all {
		return connection.ScanAll(c.ctx, providers.ScanOptions{CountsOnly: true})
	}
	return connection.Read(c.ctx)
}

func (c *call) listInventory(connection *workbench.Connection) error {
	reading, err := c.readInventory(connection)
	if err != nil {
		return err
	}
	engine := connection.Engine
	notes := connection.Status(workbench.Shared).Notices
	if reading.Bound != "" {
		notes = append(notes, reading.Bound)
	}
	notes = append(notes, reading.Notes...)
	if c.flags.json {
		object := inventoryJSON{
			Engine: engine.ID, Entity: engine.Labels.Entity, Derived: engine.Capabilities.TablesAreDerivedGroupings,
			Complete: reading.Complete, KeysSeen: reading.KeysSeen, Actions: connection.Can.Actions,
			Notes: list(notes),
		}
		return c.printGroupsJSON(object, reading)
	}

	c.say(explorer.Headline(engine, reading) + ": " + explorer.Reach(reading))
	columns := []string{strings.ToLower(engine.Labels.Entity), engine.Labels.Items, "kind", "columns"}
	listing := table{call: c, columns: columns}
	var rows [][]providers.Cell
	for group := range reading.Rows() {
		rows = append(rows, textRow(texts.Name(group.Name), explorer.GroupCount(reading, &group),
			explorer.Badge(&group), explorer.DescribeColumns(group.Columns)))
		if len(rows) == providers.PageRows {
			listing.print(rows)
			rows = rows[:0]
		}
	}
	listing.print(rows)
	if !reading.Complete && reading.Keys != nil && !c.flags.all {
		notes = append(notes, "These counts are of the keys seen, not totals. Add --all to read every key.")
	}
	for _, note := range notes {
		c.say(note)
	}
	return nil
}

// printGroupsJSON streams the groups, as there may be one for every key.
func (c *call) printGroupsJSON(head inventoryJSON, reading *inventory.Inventory) error {
	c.printed = true
	members, err := json.Marshal(head)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.out, `%s,"groups":[`, members[:len(members)-1])
	var before *inventory.Group
	for group := range reading.Rows() {
		line := c.out.AvailableBuffer()
		if before != nil {
			line = append(line, ',')
		}
		if before == nil || !plainAndAlike(before, &group) {
			if members, err = json.Marshal(groupOf(&group)); err != nil {
				return err
			}
			before = new(group)
		}
		line = texts.AppendJSON(append(line, `{"name":`...), group.Name)
		if _, err := c.out.Write(append(append(line, ','), members[1:]...)); err != nil {
			return err
		}
	}
	c.say("]}")
	return nil
}

// plainAndAlike reports whether two groups differ in JSON by their names alone, as
// most rows of a long inventory do.
func plainAndAlike(a, b *inventory.Group) bool {
	plain := func(g *inventory.Group) bool { return g.Table == "" && (g.Prefix == "" || len(g.Shapes) == 0) }
	return plain(a) && plain(b) && a.Count == b.Count && a.Kind == b.Kind && slices.Equal(a.Columns, b.Columns) &&
		slices.EqualFunc(a.Shapes, b.Shapes, func(x, y inventory.Shape) bool { return x.Type == y.Type })
}

func groupOf(group *inventory.Group) groupJSON {
	object := groupJSON{
		Count: known(group.Count), Estimated: group.Estimated, Kind: group.Kind, Types: group.Types(),
		Columns: []columnJSON{},
	}
	for _, column := range group.Columns {
		object.Columns = append(object.Columns,
			columnJSON{texts.Bytes(column.Name), column.Primary, column.Type, column.NotNull, column.References})
	}
	for _, index := range group.Indexes {
		object.Indexes = append(object.Indexes, indexJSON(index))
	}
	if group.Prefix != "" {
		for _, shape := range group.Shapes {
			object.Shapes = append(object.Shapes, shapeJSON{
				texts.Bytes(shape.String()), shape.Type, shape.Count, group.SampleSize, shape.Expiring, shape.Fields,
			})
		}
	}
	return object
}
