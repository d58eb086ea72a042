package explorer

import (
	"cmp"
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// RowType returns a group whose columns are what one row of a table or folder
// consists of. Where nothing declares them, they are the fields that recur, typed by
// the first key that has them. store is nil where the rows are tables.
func RowType(
	ctx context.Context, store providers.KeyStore, inv *inventory.Inventory, folder *inventory.Group,
) (*inventory.Group, error) {
	if store == nil {
		return folder, nil
	}
	group := *cmp.Or(inv.GroupOf(folder.Prefix), &inv.Plain)
	group.Name, group.Prefix = folder.Name, folder.Prefix
	if rowColumnsDeclared(&group) != nil {
		return &group, nil
	}
	from, to := inventory.Span(inv.Keys, folder.Prefix)
	for at := from; at < min(to, from+providers.PageRows); at++ {
		name := inv.Keys.At(at).Name
		shape := group.ShapeOf(name)
		if shape == nil || len(shape.Fields) == 0 {
			continue
		}
		group.Columns = columnsOfShape(*shape)
		value, err := store.ReadValue(ctx, name)
		if err == nil && value.Page != nil && IsText(value.Type) {
			typeColumns(group.Columns, gjson.Parse(value.Page.Rows[0][0].Text))
		}
		return &group, err
	}
	return &group, nil
}

func typeColumns(columns []inventory.Column, sample gjson.Result) {
	types := map[providers.CellKind]string{providers.KindText: "string", providers.KindNumber: "number",
		providers.KindBool: "boolean", providers.KindJSON: "json"}
	for name, member := range sample.ForEach {
		if at := slices.IndexFunc(columns, func(column inventory.Column) bool { return column.Name == name.Str }); at >= 0 {
			columns[at].Type = types[cellOfJSON(member).Kind]
		}
	}
}

// rowColumnsDeclared returns the columns of a namespace whose values have a schema.
// A document namespace has none: its columns stand for the key and the whole value.
func rowColumnsDeclared(group *inventory.Group) []inventory.Column {
	if !group.Declared || group.Kind != inventory.KindRelational {
		return nil
	}
	return group.Columns
}

// rowColumns returns what one value of a group consists of: its declared columns,
// or else the fields that recur in its commonest shape that has any.
func rowColumns(group *inventory.Group) []inventory.Column {
	if declared := rowColumnsDeclared(group); declared != nil {
		return declared
	}
	if at := slices.IndexFunc(group.Shapes, func(shape inventory.Shape) bool { return len(shape.Fields) > 0 }); at >= 0 {
		return columnsOfShape(group.Shapes[at])
	}
	return nil
}

func columnsOfShape(shape inventory.Shape) []inventory.Column {
	columns := make([]inventory.Column, len(shape.Fields))
	for i, name := range shape.Fields {
		columns[i] = inventory.Column{Name: name, Type: "json"}
		if shape.Type == inventory.TypeHash {
			columns[i].Type = "string"
		}
	}
	return columns
}
