package grammar

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// maxReferences bounds the ids that one condition lists.
const maxReferences = 200

// referenceAt reads other keys to which a column refers by id: "tickets of agent 3", or "tickets from
// Acme", where Acme is the name of org:7. Such ids are looked up in the sample, which must have all those keys.
func (q *query) referenceAt(i int) bool {
	if q.table != nil || !q.content(i) {
		return false
	}
	if q.words == 0 {
		q.spent += margin // the other keys themselves are more likely meant
	}
	for _, parent := range q.reader.sources {
		if (parent.key != "" && parent.words.first() != i) || len(parent.family().Fields) == 0 {
			continue
		}
		for _, c := range q.columns {
			if q.refers(c, parent) && q.try(func() bool {
				return q.referByID(c, parent) || q.referByList(c, parent) || q.referByValue(c, parent, i)
			}) {
				return true
			}
		}
	}
	return false
}

// refers reports whether a column has the ids that end the names of some records. It is named
// for them, or else has most of their ids and nothing else.
func (q *query) refers(c *column, parent *source) bool {
	n, family := len(parent.places), parent.family()
	if c.builtIn || n < 2 || parent.subtree || len(family.Fields) == 0 || family == q.family() ||
		q.family().Value.Seen > 0 {
		return false
	}
	name := slices.DeleteFunc(words.Split(c.path[len(c.path)-1]), func(word string) bool {
		return cue("id|no|nr|number|ref").has(word)
	})
	noun := cmp.Or(parent.places[n-2].Text, parent.places[0].Text)
	if words.Form(noun) == words.Join(name) || (len(noun) == 1 && len(name) == 1 && person.has(name[0])) {
		return true
	}
	return hasIDsOf(c, family)
}

func hasIDsOf(c *column, family *inventory.Family) bool {
	ids := len(c.sample.Values)
	// Whoever has done something is a person.
	doer := (strings.HasSuffix(c.lastWord(), "er") || cue("by|author|from").has(c.lastWord())) && arePeople(family)
	if ids < 8 || ids > len(family.Names) || (ids*10 < len(family.Names)*9 && !doer) || c.lastWord() == "id" {
		return false
	}
	prefix := strings.TrimSuffix(family.Names[0], lastSegment(family.Names[0]))
	for id := range c.sample.Values {
		if _, listed := slices.BinarySearch(family.Names, prefix+id); !listed {
			return false
		}
	}
	return true
}

func (q *query) referByID(c *column, parent *source) bool {
	if parent.key == "" || parent.noun == 0 || !parent.hasID() || !q.claim(parent.words) {
		return false
	}
	q.evidence, q.referred = q.evidence+1, q.referred|parent.words
	return q.filter(c, negate(providers.Equal, q.negated(parent.words.first())), providers.Text(lastSegment(parent.key)))
}

func (q *query) referByValue(c *column, parent *source, i int) bool {
	if parent.key != "" || parent.hasID() || parent.ids != nil {
		return false
	}
	inner := q.reader.start(parent, false)
	inner.used, inner.branches = q.used|parent.words, q.branches
	field, value := inner.storedColumn(i)
	if field == nil || value.piece || !field.sample.Whole || q.negated(i) {
		return false
	}
	inner.used |= value.words
	inner.takeColumn(func(l columnLink) bool { return l.column == field })
	ids := map[string]bool{}
	for _, key := range field.sample.Holders[value.text] {
		ids[lastSegment(key)] = true
	}
	if !q.among(c, slices.Sorted(maps.Keys(ids))) {
		return false
	}
	q.used, q.spent = inner.used, q.spent+value.cost
	q.referred |= parent.words | value.words
	q.note = strings.TrimSpace(q.note + " The ids are those of " + parent.display() +
		" whose " + field.label() + " is now " + shown(value.text) + ".")
	return true
}

// referByList reads "trips of the riders on the watchlist".
func (q *query) referByList(c *column, parent *source) bool {
	if parent.ids == nil || !parent.ids.Member.Whole || len(parent.ids.Names) > 1 || parent.rows.Prefix == "" ||
		wordsOf(parent.idPlaces) == 0 || q.peek(negation) != 0 || !q.claim(parent.words) {
		return false
	}
	q.referred |= parent.words
	q.note = strings.TrimSpace(q.note + " The ids are those that " + shown(parent.rows.Via) + " has now.")
	return q.among(c, slices.Sorted(maps.Keys(parent.ids.Member.Values)))
}

// among adds the condition that a column has one of some ids.
func (q *query) among(c *column, ids []string) bool {
	if len(ids) > maxReferences || q.isFiltered(c) || !slices.ContainsFunc(ids, c.has) {
		return false
	}
	filter := providers.Filter{Column: c.name, Is: providers.Equal, Value: providers.Text(ids[0])}
	for _, id := range ids[1:] {
		filter.Others = append(filter.Others, providers.Text(id))
	}
	q.intent.Filters = append(slices.Clip(q.intent.Filters), filter)
	q.evidence, q.spent = q.evidence+1, q.spent+formCost
	return true
}
