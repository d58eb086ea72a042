package explorer

import (
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// Action is something that the sidebar offers for a group. Its value is printed by --json.
type Action string

// The actions.
const (
	ScanKeys         Action = "scan-keys"
	SelectRows       Action = "select-rows"
	GenerateCommand  Action = "generate-command"
	GenerateCode     Action = "generate-code"
	ProfileTable     Action = "profile-table"
	GenerateTestData Action = "generate-test-data"
	ExportPrefix     Action = "export"
	DeletePrefix     Action = "delete-prefix"
)

// Actions returns what can be done with a group, by what the engine declares. A
// derived grouping has no rows to profile or to fill.
func Actions(engine *providers.Engine, canProfile, canBulk bool) []Action {
	actions := []Action{SelectRows, GenerateCommand, GenerateCode}
	if engine.Capabilities.TablesAreDerivedGroupings {
		actions[0] = ScanKeys
	} else if canProfile {
		actions = append(actions, ProfileTable, GenerateTestData)
	}
	if canBulk {
		actions = append(actions, ExportPrefix, DeletePrefix)
	}
	return actions
}

// Browse returns the intent that shows a table's rows, or the keys under a prefix.
func Browse(group *inventory.Group) providers.Intent {
	if group.Prefix != "" {
		return providers.Intent{Op: providers.OpScan, Prefix: group.Prefix}
	}
	return providers.Intent{Op: providers.OpSelect, Table: group}
}

// Statement returns the parsed statement for an intent.
func Statement(dialect providers.Dialect, intent providers.Intent) (providers.Statement, error) {
	text, err := dialect.Compose(intent)
	if err != nil {
		return providers.Statement{}, err
	}
	statement := providers.ParseBounded(dialect, text)[0]
	if statement.Problem != nil {
		return statement, providers.Errorf(providers.CodeInvalid, "%s", statement.Problem.Message)
	}
	return statement, nil
}

// Removal returns the statement that removes some rows of a collection's [providers.Value.Page].
func Removal(dialect providers.Dialect, key inventory.Key, rows [][]providers.Cell) (string, error) {
	names := make([]string, len(rows))
	for i, row := range rows {
		if row[0].Partial() || (key.Type == inventory.TypeList && row[1].Partial()) {
			return "", providers.Errorf(providers.CodeTooLarge,
				"Only the start of one of these rows is here, which is not enough to tell it from others.")
		}
		names[i] = row[0].Text
		if key.Type == inventory.TypeList {
			names[i] = keyquery.Text(row[0].Text + ":" + row[1].Text)
		}
	}
	if key.Type != inventory.TypeList {
		return dialect.Compose(providers.Intent{Op: providers.OpRemove, Key: key.Name, Type: key.Type, Members: names})
	}
	// A position alone would name another element once the list has moved.
	return "DELETE FROM elements(" + keyquery.Text(inventory.EscapeGlob(key.Name)) + ")" +
		" WHERE position || ':' || value IN (" + strings.Join(names, ", ") + ")", nil
}

type example struct {
	title  string
	intent providers.Intent
}

// Command is a statement to start from.
type Command struct {
	Title, Text string
}

// Commands returns the statements that the dialect has for a group, each made
// from its real names. Reads come first.
func Commands(dialect providers.Dialect, inv *inventory.Inventory, group *inventory.Group) []Command {
	examples := tableExamples(group)
	if group.Prefix != "" {
		examples = keyExamples(inv, group)
	}
	var commands []Command
	for _, example := range examples {
		if text, err := dialect.Compose(example.intent); err == nil {
			commands = append(commands, Command{Title: example.title, Text: text})
		}
	}
	return commands
}

func keyExamples(inv *inventory.Inventory, group *inventory.Group) []example {
	key := inventory.Key{Name: group.Prefix + "1", Type: inventory.TypeString}
	for key = range inventory.KeysUnder(inv.Keys, group.Prefix) {
		break
	}
	field := "field"
	if shape := group.ShapeOf(key.Name); shape != nil {
		if key.Type == "" {
			key.Type = shape.Type
		}
		if len(shape.Fields) > 0 {
			field = shape.Fields[0]
		}
	}
	on := func(op providers.Op) providers.Intent { return providers.Intent{Op: op, Key: key.Name, Type: key.Type} }
	write := on(providers.OpSetMembers)
	write.Members, write.Values = []string{field}, []string{"1"}
	switch key.Type {
	case inventory.TypeString:
		write = providers.Intent{Op: providers.OpSet, Key: group.Prefix + "new", Values: []string{exampleValue(group)}}
	case inventory.TypeList, inventory.TypeSet:
		write.Op, write.Members, write.Reverse = providers.OpAdd, []string{"value"}, true
	}
	return []example{
		{"List the keys", providers.Intent{Op: providers.OpScan, Prefix: group.Prefix}},
		{"Read one key", on(providers.OpRead)},
		{"Measure it", on(providers.OpLength)},
		{"See when it expires", on(providers.OpTTL)},
		{"Write", write},
		{"Delete one key", on(providers.OpDelete)},
	}
}

// exampleValue fits a declared schema, for a key that ends in "new".
func exampleValue(group *inventory.Group) string {
	if !group.Declared {
		return "value"
	}
	var members []string
	for _, column := range rowColumns(group) {
		value := [...]string{kindText: `""`, kindInteger: "0", kindNumber: "0", kindBool: "false", kindObject: "{}",
			kindBytes: `""`}[kindOf(column.Type)]
		if column.Primary {
			value = `"new"`
		}
		members = append(members, string(texts.AppendJSON(nil, column.Name))+":"+value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func tableExamples(table *inventory.Group) []example {
	examples := []example{
		{"Read the first rows", providers.Intent{Op: providers.OpSelect, Table: table, N: 100}},
		{"Count the rows", providers.Intent{Op: providers.OpCountRows, Table: table}},
	}
	if len(table.Columns) == 0 {
		return examples
	}
	var names []string
	var row []providers.Cell
	key := 0
	for i, column := range table.Columns {
		cell := providers.Text("value")
		if kind := kindOf(column.Type); kind == kindInteger || kind == kindNumber {
			cell = providers.Int(1)
		}
		names, row = append(names, column.Name), append(row, cell)
		if column.Primary && !table.Columns[key].Primary {
			key = i
		}
	}
	one, last := []providers.Filter{{Column: names[key], Is: providers.Equal, Value: row[key]}}, len(names)-1
	return append(examples,
		example{"Insert a row", providers.Intent{Op: providers.OpInsertRows, Table: table, Columns: names,
			Rows: [][]providers.Cell{row}}},
		example{"Update a row", providers.Intent{Op: providers.OpUpdateRows, Table: table, Columns: names[last:],
			Rows: [][]providers.Cell{row[last:]}, Filters: one}},
		example{"Delete a row", providers.Intent{Op: providers.OpDeleteRows, Table: table, Filters: one}})
}
