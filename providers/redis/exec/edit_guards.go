package exec

import (
	"strconv"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// guardsOf returns what must hold for an edit to do what its user saw it would.
func guardsOf(change providers.Edit) []guard {
	key := change.Key.Name
	if change.Kind == providers.EditCreate {
		return []guard{absent(key)}
	}
	guards := []guard{
		{[]string{"EXISTS", key}, says("1"), "The key " + texts.ShortName(key) + " is gone, and was not made again."},
		{[]string{"TYPE", key}, func(reply link.Reply) bool { return change.Type == "" || link.TypeOf(reply) == change.Type },
			"The key " + texts.ShortName(key) + " now holds another type. Refresh to see it."},
	}
	switch {
	case change.Kind == providers.EditRename || change.Kind == providers.EditDuplicate:
		return append(guards, absent(change.Name))
	case change.Kind == providers.EditAdd && (change.Type == inventory.TypeHash || change.Type == inventory.TypeZSet):
		return append(guards, guard{[]string{memberVerbs[change.Type], key, change.Name},
			func(reply link.Reply) bool { return reply.Kind != link.Bulk && reply.Text != "1" },
			texts.ShortName(key) + " already has " + texts.ShortName(change.Name) + ". Edit that row instead."})
	case change.Kind == providers.EditReplace || change.Kind == providers.EditRemove,
		change.Kind == providers.EditExpiry && change.Type == inventory.TypeHash && len(change.Row) > 1:
		row := guard{otherwise: texts.ShortName(key) + " has changed since it was shown. Refresh, and make the change again."}
		row.ask, row.holds = rowGuard(change)
		return append(guards, row)
	}
	return guards
}

func absent(key string) guard {
	return guard{[]string{"EXISTS", key}, says("0"),
		"There is already a key " + texts.ShortName(key) + ". Choose another name."}
}

func says(text string) func(link.Reply) bool {
	return func(reply link.Reply) bool { return reply.Kind != link.Null && reply.Text == text }
}

// rowGuard returns the read of the row that the user saw, and the test of its answer.
func rowGuard(change providers.Edit) ([]string, func(link.Reply) bool) {
	key, first := change.Key.Name, change.Row[0].Text
	switch change.Type {
	case inventory.TypeString:
		// One byte more than was shown tells whether the value has grown.
		return []string{"GETRANGE", key, "0", strconv.Itoa(len(first))}, says(first)
	case inventory.TypeJSON:
		return []string{"JSON.GET", key}, says(first)
	case inventory.TypeHash:
		return []string{"HGET", key, first}, says(change.Row[1].Text)
	case inventory.TypeList:
		return []string{"LINDEX", key, first}, says(change.Row[1].Text)
	case inventory.TypeSet:
		return []string{"SISMEMBER", key, first}, says("1")
	case inventory.TypeZSet:
		// ZSCAN and ZSCORE do not always spell a score alike.
		seen, _ := strconv.ParseFloat(change.Row[1].Text, 64)
		return []string{"ZSCORE", key, first}, func(reply link.Reply) bool {
			score, err := strconv.ParseFloat(reply.Text, 64)
			return err == nil && score == seen
		}
	}
	return []string{"XRANGE", key, first, first}, func(reply link.Reply) bool { return len(reply.Items) == 1 }
}
