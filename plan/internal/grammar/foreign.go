package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// findForeignKeys is [view.findReferences] for tables.
func (v *view) findForeignKeys(s, other *source) {
	if other.table == s.table || other.words != 0 && other.words&^s.words == 0 {
		return
	}
	for _, to := range foreignKeys(s.table, other.table) {
		v.borrow(v.viewOf(other, oneTable), s, other, "of", to)
	}
	for _, from := range foreignKeys(other.table, s.table) {
		v.borrow(v.viewOf(other, oneTable), s, other, "with",
			providers.Related{Table: other.table, Here: from.There, There: from.Here})
	}
}

// foreignKeys returns the columns of child that point to a row of parent. A reading has only the table that a
// declared one points to, so the column there must be the only unique one of its name, or else of its type.
// One that is not declared must be named after it, as customer_id is after the id of customers.
func foreignKeys(child, parent *inventory.Group) (found []providers.Related) {
	targets := uniqueColumns(parent)
	for _, c := range child.Columns {
		name, declared := words.Form(c.Name), c.References == parent.Name
		for _, fits := range []func(inventory.Column) bool{
			func(to inventory.Column) bool {
				return (declared || c.References == "") && (name == words.Form(parent.Table+" "+to.Name) ||
					c.Name == to.Name && name != "id" && (declared || to.Primary && !c.Primary))
			},
			func(to inventory.Column) bool { return declared && strings.HasSuffix(name, words.Form(to.Name)) },
			func(to inventory.Column) bool {
				return declared && (len(targets) == 1 || strings.EqualFold(c.Type, to.Type))
			},
		} {
			if at := slices.IndexFunc(targets, fits); at >= 0 && !slices.ContainsFunc(targets[at+1:], fits) {
				found = append(found, providers.Related{Table: parent, Here: c.Name, There: targets[at].Name})
				break
			}
		}
	}
	return found
}

// uniqueColumns returns the columns that by themselves tell a table's rows apart.
func uniqueColumns(table *inventory.Group) []inventory.Column {
	primary := slices.DeleteFunc(slices.Clone(table.Columns), func(c inventory.Column) bool { return !c.Primary })
	return slices.DeleteFunc(slices.Clone(table.Columns), func(c inventory.Column) bool {
		return (!c.Primary || len(primary) > 1) && !slices.ContainsFunc(table.Indexes, func(index inventory.Index) bool {
			return index.Unique && slices.Equal(index.Columns, []string{c.Name})
		})
	})
}
