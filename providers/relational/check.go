package relational

import (
	"fmt"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// maxFindings bounds the unknown names reported for one statement.
const maxFindings = 10

// Check implements [providers.Dialect].
func (d *Dialect) Check(statement providers.Statement, inv *inventory.Inventory) []providers.Finding {
	native, ok := statement.Native.(*parsed)
	if !ok {
		return nil
	}
	if !d.Queries(native.verb) && !d.Commands(native.verb) {
		return []providers.Finding{{Code: providers.UnknownCommand, Message: fmt.Sprintf(
			"This does not start like a %s statement. Write SQL, such as SELECT * FROM a table.", d.Title)}}
	}
	if inv == nil || d.redirected.Load() {
		return nil
	}
	var findings []providers.Finding
	seen := map[[2]string]bool{}
	for _, name := range native.tables {
		if key := [2]string{name.schema, name.table}; !seen[key] && len(findings) < maxFindings {
			seen[key] = true
			if !d.exists(name, inv) {
				findings = append(findings, d.missing(statement, native, name, inv))
			}
		}
	}
	return findings
}

// exists reports whether a table is in the inventory or could not be expected there.
func (d *Dialect) exists(name tableName, inv *inventory.Inventory) bool {
	_, temporary := d.temporary.Load(name.table)
	if temporary || d.System(name.schema, name.table) || d.lookup(name, inv) != nil {
		return true
	}
	// A virtual table keeps its data in tables that are named after it and not listed.
	if slices.ContainsFunc(inv.Groups, func(g inventory.Group) bool {
		return g.Kind == KindVirtual && strings.HasPrefix(name.table, d.foldExact(g.Table)+"_")
	}) {
		return true
	}
	if d.FilesAreTables && strings.Contains(name.table, ".") {
		return true
	}
	return d.Attaches && name.schema != "" && name.schema != "main" &&
		!slices.ContainsFunc(inv.Groups, func(g inventory.Group) bool { return d.foldExact(g.Schema) == name.schema })
}

func (d *Dialect) lookup(name tableName, inv *inventory.Inventory) *inventory.Group {
	for i := range inv.Groups {
		group := &inv.Groups[i]
		if len(group.Table) != len(name.table) || d.foldExact(group.Table) != name.table {
			continue
		}
		if (name.schema == "" && group.Name == group.Table) || name.schema == d.foldExact(group.Schema) ||
			group.Schema == "" {
			return group
		}
	}
	return nil
}

func (d *Dialect) missing(
	statement providers.Statement, native *parsed, name tableName, inv *inventory.Inventory,
) providers.Finding {
	presence := inv.Lacking()
	shown := name.written
	if name.schema != "" {
		shown = name.schema + "." + shown
	}
	what := "table " + texts.ShortName(shown)
	meant := meantTable(name, inv)
	if meant == nil {
		return providers.MissingName(what, presence, "")
	}
	finding := providers.MissingName(what, presence, meant.Name)
	// A write to a table that is merely spelled alike is not a certain fix.
	if statement.ReadOnly || strings.EqualFold(meant.Name, shown) {
		finding.Fix = d.renamed(statement.Text, native, name, meant)
	}
	return finding
}

// meantTable returns the one table that a wrong name probably stands for, or nil.
func meantTable(name tableName, inv *inventory.Inventory) *inventory.Group {
	tables := make([]string, len(inv.Groups))
	for i := range inv.Groups {
		tables[i] = inv.Groups[i].Table
	}
	near := name.written
	if !slices.Contains(tables, near) {
		near = inventory.Nearest(near, tables)
	}
	first := slices.Index(tables, near)
	if first < 0 || slices.Contains(tables[first+1:], near) {
		return nil
	}
	return &inv.Groups[first]
}

// renamed returns the statement with every use of a wrong name replaced, also
// where it qualifies a column.
func (d *Dialect) renamed(text string, native *parsed, wrong tableName, meant *inventory.Group) string {
	ends := map[int]int{}
	for _, name := range native.tables {
		if name.schema == wrong.schema && name.table == wrong.table {
			ends[name.from] = name.to
		}
	}
	var (
		fixed strings.Builder
		whole piece
	)
	whole.read(d.lexer(text))
	copied, ts := 0, whole.tokens
	for i, t := range ts {
		start := int(t.start)
		end, replacement := ends[start], ""
		switch {
		case end > 0:
			replacement = d.spellTable(meant)
		case start >= copied && t.isName() && ts.word(i+1) == "." && d.fold(t) == wrong.table:
			end, replacement = t.end(), d.spell(meant.Table)
		default:
			continue
		}
		fixed.WriteString(text[copied:start] + replacement)
		copied = end
	}
	return fixed.String() + text[copied:]
}

// remember notes what a console statement that ran has done to the meaning of names.
func (d *Dialect) remember(native *parsed) {
	ts := d.tokens(native.sql)
	switch {
	case native.verb == "create":
		name := ts.skip(ts.skip(0, createOptions)+1, WordsOf("if not exists"))
		d.temporary.Store(d.fold(ts.at(name)), true)
	case native.verb == "use", native.verb == "set" && ts.find(0, WordsOf("search_path schema")) < len(ts):
		d.redirected.Store(true)
	}
}
