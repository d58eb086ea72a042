package relational

import (
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

const keywords = `ALTER AND AS ASC BEGIN BETWEEN BY CASE CAST COMMIT CREATE CROSS DEFAULT DELETE DESC DISTINCT
	DROP ELSE END EXCEPT EXISTS EXPLAIN FROM FULL GROUP HAVING IN INDEX INNER INSERT INTERSECT INTO IS JOIN LEFT
	LIKE LIMIT NOT NULL OFFSET ON OR ORDER OUTER OVER PARTITION PRIMARY REFERENCES RETURNING RIGHT ROLLBACK SELECT
	SET TABLE THEN UNION UNIQUE UPDATE USING VALUES VIEW WHEN WHERE WITH`

var (
	beforeTable = WordsOf("from join into update table truncate describe summarize")
	reserved    = WordsOf(lower(keywords) + ` all analyse analyze any array asymmetric authorization autoincrement
		binary both check collate column commit constraint current_date current_role current_time current_timestamp
		current_user deferrable describe do escape false fetch for foreign glob grant ilike initially isnull lateral
		leading localtime localtimestamp natural nothing notnull only overlaps pivot placing qualify session_user show
		similar some summarize symmetric to trailing transaction true unpivot user variadic verbose window`)
)

func hint(verb string) string {
	switch verb {
	case "select":
		return "SELECT columns FROM table [WHERE condition] [GROUP BY columns] [ORDER BY columns] [LIMIT count]"
	case "insert":
		return "INSERT INTO table (columns) VALUES (values) [RETURNING columns]"
	case "update":
		return "UPDATE table SET column = value [WHERE condition] [RETURNING columns]"
	case "delete":
		return "DELETE FROM table [WHERE condition] [RETURNING columns]"
	}
	return ""
}

// Complete implements [providers.Completer].
func (d *Dialect) Complete(line string, inv *inventory.Inventory) providers.Completion {
	ts := d.tokens(line)
	for i := len(ts) - 1; i >= 0; i-- {
		if ts[i].word == ";" {
			ts = ts[i+1:]
			break
		}
	}
	completion := providers.Completion{From: len(line), Hint: hint(ts.word(0))}
	typed, last := "", ts.at(len(ts)-1)
	switch {
	case last.kind == bareWord && last.end() == len(line), last.kind == unclosed && last.text[0] == '"':
		typed, completion.From, ts = strings.TrimPrefix(last.text, `"`), int(last.start), ts[:len(ts)-1]
	case last.kind == unclosed || strings.Contains(line[last.end():], "--"):
		return completion
	}
	if inv == nil {
		inv = &inventory.Inventory{}
	}
	offer := func(name, spelled string) {
		if len(completion.Candidates) < providers.MaxCandidates && len(name) >= len(typed) &&
			strings.EqualFold(name[:len(typed)], typed) &&
			!slices.Contains(completion.Candidates, spelled) {
			completion.Candidates = append(completion.Candidates, spelled)
		}
	}
	d.offerNames(ts, inv, offer)
	if before := ts.word(len(ts) - 1); typed != "" && before != "." && !beforeTable(before) {
		for keyword := range strings.FieldsSeq(keywords) {
			offer(keyword, keyword)
		}
	}
	return completion
}

// offerNames offers the tables or columns that may follow ts.
func (d *Dialect) offerNames(ts tokens, inv *inventory.Inventory, offer func(name, spelled string)) {
	last := len(ts) - 1
	qualifier := ""
	if ts.word(last) == "." {
		qualifier, last = d.fold(ts.at(last-1)), last-2
	}
	if beforeTable(ts.word(last)) {
		for i := range inv.Groups {
			if group := &inv.Groups[i]; qualifier == "" {
				offer(group.Name, d.spellTable(group))
			} else if d.foldExact(group.Schema) == qualifier {
				offer(group.Table, d.spell(group.Table))
			}
		}
		return
	}
	if len(ts) == 0 {
		return
	}
	for _, group := range d.tablesInScope(ts, qualifier, inv) {
		for _, column := range group.Columns {
			offer(column.Name, d.spell(column.Name))
		}
	}
}

// tablesInScope returns the table that a qualifier stands for, or else those that
// ts names, or else all.
func (d *Dialect) tablesInScope(ts tokens, qualifier string, inv *inventory.Inventory) []inventory.Group {
	var named []inventory.Group
	for _, name := range d.namesIn(ts).tables {
		group := d.lookup(name, inv)
		if group == nil {
			continue
		}
		after, _ := slices.BinarySearchFunc(ts, name.to, func(t token, at int) int { return int(t.start) - at })
		if qualifier != "" && (qualifier == name.table || qualifier == d.fold(ts.at(ts.skip(after, is("as"))))) {
			return []inventory.Group{*group}
		}
		named = append(named, *group)
	}
	if named == nil {
		return inv.Groups
	}
	return named
}

// spell returns a name as a person would type it, in quotes only if it needs them.
func (d *Dialect) spell(name string) string {
	if t := d.lexer(name).next(); t.kind == bareWord && t.text == name && !reserved(t.word) &&
		t.word == d.foldExact(name) && texts.Printable(name) {
		return name
	}
	return QuoteName(name)
}

func (d *Dialect) spellTable(table *inventory.Group) string {
	if table.Name == table.Table || table.Schema == "" {
		return d.spell(table.Table)
	}
	return d.spell(table.Schema) + "." + d.spell(table.Table)
}
