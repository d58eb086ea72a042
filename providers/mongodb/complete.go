package mongodb

import (
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

const (
	commandKeys = "cursor deletes documents filter key limit multi pipeline projection query skip sort updates upsert"
	operators   = `$and $avg $date $elemMatch $eq $exists $gt $gte $in $inc $lt $lte $max $min $ne $nin $oid $or
		$push $regex $sum`
)

func hint(name string) string {
	switch name {
	case "find":
		return `{"find": collection, "filter": {}, "projection": {}, "sort": {}, "limit": count}`
	case "aggregate":
		return `{"aggregate": collection, "pipeline": [stages]}`
	case "count":
		return `{"count": collection, "query": {}}`
	case "distinct":
		return `{"distinct": collection, "key": field, "query": {}}`
	case "insert":
		return `{"insert": collection, "documents": [documents]}`
	case "update":
		return `{"update": collection, "updates": [{"q": filter, "u": change, "multi": false}]}`
	case "delete":
		return `{"delete": collection, "deletes": [{"q": filter, "limit": 1}]}`
	}
	return ""
}

// Complete finishes the string that is being typed: a command, a collection, a field or an operator.
func (dialect) Complete(line string, inv *inventory.Inventory) providers.Completion {
	// With escapes blanked out, every odd part is the inside of a string.
	parts := strings.Split(strings.NewReplacer(`\\`, "  ", `\"`, "  ").Replace(line), `"`)
	completion := providers.Completion{From: len(line)}
	if len(parts) > 2 {
		completion.Hint = hint(parts[1])
	}
	if len(parts)%2 == 1 {
		return completion
	}
	typed, before := parts[len(parts)-1], strings.TrimSpace(parts[len(parts)-2])
	completion.From -= len(typed) + 1
	var groups []inventory.Group
	if inv != nil {
		groups = inv.Groups
	}
	var names []string
	switch {
	case len(parts) == 2 && strings.HasPrefix(line, "{"):
		names = strings.Fields(readCommands + " " + writeCommands)
	case len(parts) == 4 && before == ":":
		for _, group := range groups {
			names = append(names, group.Name)
		}
	case before != ":":
		names = append(fieldNames(groups, parts), strings.Fields(commandKeys+" "+operators+" "+readStages)...)
	}
	for _, name := range names {
		if strings.HasPrefix(strings.ToLower(name), strings.ToLower(typed)) &&
			len(completion.Candidates) < providers.MaxCandidates &&
			!slices.Contains(completion.Candidates, quote(name)) {
			completion.Candidates = append(completion.Candidates, quote(name))
		}
	}
	return completion
}

// fieldNames returns the fields of the collection that is among the strings of a line.
func fieldNames(groups []inventory.Group, parts []string) []string {
	var names []string
	for _, group := range groups {
		if slices.Contains(parts, group.Name) {
			for _, column := range group.Columns {
				names = append(names, column.Name)
			}
		}
	}
	return names
}
