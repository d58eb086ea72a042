package grammar

import (
	"cmp"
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
	v.followKeys(s, other, "of", v.foreignKeys(s.table, other.table))
	v.followKeys(s, other, "with", v.foreignKeys(other.table, s.table))
}

// followKeys borrows by the foreign key that the words pick. If they pick none of several, each is only a guess.
func (v *view) followKeys(s, other *source, how string, keys []providers.Related) {
	picked := slices.ContainsFunc(keys, func(to providers.Related) bool { return v.roleOf(to, keys, other) != 0 })
	for _, to := range keys {
		from, role := len(v.parts), v.roleOf(to, keys, other)
		if picked && role == 0 {
			continue
		}
		if how == "with" {
			to = providers.Related{Table: other.table, Here: to.There, There: to.Here}
		}
		// Of two conditions on the related rows, only one can have the word for their role.
		for _, words := range slices.Compact([]span{other.words, other.words | role}) {
			named := *other
			named.words = words
			v.borrow(v.viewOf(other, oneTable), s, &named, how, to)
		}
		for i := from; i < len(v.parts) && len(keys) > 1 && !picked; i++ {
			v.parts[i].among = keys
		}
	}
}

// roleOf returns the word that tells one foreign key from any others to its table, as "away" does away_team_id.
// Where the other table is named, it stands before that name.
func (r *reader) roleOf(key providers.Related, all []providers.Related, other *source) (role span) {
	for _, word := range words.Split(key.Here) {
		shared := slices.ContainsFunc(all, func(rival providers.Related) bool {
			return rival.Here != key.Here && slices.Contains(words.Split(rival.Here), word)
		})
		role |= when0(!shared && !affixes.has(word), closely(r.links(word)))
	}
	if role &^= closely(r.tableLinks(key.Table)); other.words != 0 {
		return role & one(r.before(other.words.first(), article+"|to|by|is"))
	}
	return role & one(role.end()-1)
}

// bareName returns a table's name without a prefix that most tables have, which people leave out, or else "".
func (r *reader) bareName(table *inventory.Group) string {
	prefix, name, _ := strings.Cut(table.Table, "_")
	tables, sharing := r.inventory.Groups[:min(len(r.inventory.Groups), 20)], 0
	for i := range tables {
		if strings.HasPrefix(tables[i].Table, prefix+"_") {
			sharing++
		}
	}
	return when(sharing > 2 && sharing*4 > len(tables)*3, name)
}

// tableLinks returns the places that could mean a table.
func (r *reader) tableLinks(table *inventory.Group) []link {
	return closestLinks(slices.Concat(r.links(r.bareName(table)), r.links(table.Table)))
}

// foreignKeys returns the columns of child that by themselves point to a row of parent. One that is not declared
// must be named as such: customer_id or cust_id for the id of customers, or customer_id for their customer_id.
func (r *reader) foreignKeys(child, parent *inventory.Group) (found []providers.Related) {
	primary := slices.DeleteFunc(slices.Clone(parent.Columns), func(c inventory.Column) bool { return !c.Primary })
	table := words.Form(cmp.Or(r.bareName(parent), parent.Table))
	for _, c := range child.Columns {
		there := when(c.References == parent.Name, child.Referenced[c.Name])
		if name := words.Form(c.Name); c.References == "" && len(primary) == 1 {
			sameID := c.Name == primary[0].Name && !c.Primary && name != "id" && strings.HasSuffix(name, "id")
			noun, ends := strings.CutSuffix(name, words.Form(primary[0].Name))
			named := noun == table || noun == words.Form(parent.Table) || isSynonym(noun, table) && words.Shortens(noun, table)
			there = when(sameID || ends && named, primary[0].Name)
		}
		if there != "" {
			found = append(found, providers.Related{Table: parent, Here: c.Name, There: there})
		}
	}
	return found
}

// misreadsRelated reports whether a condition on related rows says less than the words do: it is one of two of
// which one is denied, all of those rows must pass it, or it counts them and stands apart from another.
func (r *reader) misreadsRelated(c *candidate, p *part) bool {
	many := func(p *part) bool { return strings.HasPrefix(p.what, "with ") }
	beside := func(other *part) bool {
		apart := p.what == "with count" && other.words&^run(p.words.first(), p.words.end()) != 0
		return other != p && many(other) && (p.denial != 0 || apart)
	}
	return many(p) && (r.within(r.request, "only|are all|all are") != 0 || slices.ContainsFunc(c.parts, beside))
}

// asksForOther returns the name of another table whose rows a source's only describe: "customers with open orders".
func (r *reader) asksForOther(s *source) span {
	for _, other := range r.sources {
		if end := other.words.end(); s.table != nil && other.table != s.table && other.words != 0 && r.plural(other.words) &&
			r.request.has(end) && r.is(end, "with|without|whose|who") &&
			end < s.words.first() && s.words != 0 {
			return other.words
		}
	}
	return 0
}
