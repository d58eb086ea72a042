package results

import (
	"slices"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
	"keyplan/ui/jobs"
)

// spell writes the times and sizes of keys as people read them.
func (v *View) spell(shown *explorer.Grid, row, column int) (string, bool) {
	switch {
	case v.doc.IsQuery():
		return explorer.KeyCellText(shown.Columns[column], shown.Cell(row, column))
	case v.env.Conn.Can.Keys:
		return explorer.DurationText(shown, row, column)
	}
	return "", false
}

// selectionChanged shows the value of the selected row.
func (v *View) selectionChanged() {
	v.previewing.Drop()
	v.listed = nil
	if rows := v.grid.Selection(); len(rows) > 1 && v.namesKeys() && v.Document().HasKeys() {
		for _, row := range rows {
			v.listed = append(v.listed, row[0].Text)
		}
	}
	v.viewer.OnColumn = nil
	if v.doc.Table != nil && v.doc.Value == nil {
		v.viewer.OnColumn = v.makeColumn
	}
	v.layOut()
	shown, row := v.grid.Shown(), v.grid.Row()
	switch {
	case len(row) == 0 || !v.viewer.Root.Visible():
		v.viewer.Show("", providers.Null)
	case v.doc.IsText():
		v.viewer.ShowKey(v.doc.Value.Name, "value", explorer.JoinText(v.doc.Value, shown.Source.Rows))
	case v.namesKeys() && v.grid.Column() == 0 && !v.doc.Deleted:
		v.preview(row[0].Text)
	case v.doc.Value != nil && v.doc.Value.Type == inventory.TypeHash:
		v.viewer.ShowKey(v.doc.Value.Name, explorer.Label(decode.Name(row[0].Text)), v.grid.Cell())
	default:
		v.viewer.ShowKey(v.keyOf(row, v.grid.Column()), shown.Columns[v.grid.Column()], v.grid.Cell())
	}
}

// keyOf is the key whose value or element a cell is, or "" if it is only a part of one.
func (v *View) keyOf(row []providers.Cell, column int) string {
	switch {
	case v.doc.Value != nil:
		return v.doc.Value.Name
	case v.namesKeys() && v.grid.Shown().Columns[column] == keyquery.Value:
		return row[0].Text
	}
	return ""
}

// decode returns a cell's text in the format that was chosen for its key, or else as it is found to be.
func (v *View) decode(row []providers.Cell, column int, text string) string {
	var choice decode.Choice
	if key := v.keyOf(row, column); key != "" && v.grid.Shown().Columns[column] == keyquery.Value {
		choice = v.env.Conn.FormatOf(key)
	}
	return decode.Brief(text, choice)
}

// makeColumn adds a member of the value in the viewer to the table, by its path such as $.a.b.
func (v *View) makeColumn(path string) {
	if name := v.doc.Column(v.grid.Column()); v.grid.Column() > 0 && name != keyquery.Value {
		path = "$." + strings.TrimPrefix(name, "$.") + strings.TrimPrefix(path, "$")
	}
	v.filters.change(func(table *explorer.KeyTable) {
		if table.Columns == nil {
			for column := range v.doc.Grid.Columns {
				table.Columns = append(table.Columns, v.doc.Column(column))
			}
		}
		table.Columns = slices.Insert(slices.Clone(table.Columns), 1, path)
	})
}

// preview shows the start of a key that a result only names.
func (v *View) preview(name string) {
	title := explorer.Label(name)
	read := func(job *jobs.Job) (*providers.Value, error) { return v.env.Conn.ReadValue(job, name) }
	jobs.Start(v.env.Jobs, &v.previewing, "", read, func(value *providers.Value, err error) {
		if err != nil {
			v.viewer.Show(title, providers.Text(workbench.Message(err)))
			return
		}
		v.viewer.ShowKey(name, title, explorer.Preview(value))
		if value.Exists {
			v.viewer.Caption.Set(title + ": " + explorer.DescribeKey(value.KeyInfo))
		}
	})
}
