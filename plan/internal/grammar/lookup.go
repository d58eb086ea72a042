package grammar

import (
	"cmp"
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// maxNamedKeys bounds the lookup that precedes a plan.
const maxNamedKeys = 48

// NamedKeys returns the whole keys that an objective could mean and that the
// reading lacks, or has no type for. Even a whole reading may be out of date.
func (d Database) NamedKeys(objectives ...string) []string {
	// A follow-up such as "7" needs the noun before it.
	objective := objectives[len(objectives)-1]
	if len(objectives) > 1 {
		whole, _ := d.resolve(objectives)
		objective += " ; " + whole
	}
	s, _ := d.prepare(objective)
	if s == nil || !d.Keyed {
		return nil
	}
	inv := d.inventory()
	var linked, keys []string
	for _, source := range d.readerOf(s, false).sources {
		if source.key != "" && source.words != 0 {
			linked = append(linked, source.key)
		}
	}
	for _, name := range slices.Concat(linked, s.guessKeys()) {
		key, presence := inv.Lookup(name)
		untyped := presence == inventory.Present && key.Type == ""
		if (presence != inventory.Present || untyped) && len(keys) < maxNamedKeys &&
			len(name) < 1024 && !slices.Contains(keys, name) {
			keys = append(keys, name)
		}
	}
	return keys
}

// MissingWord returns the singular of the word that most likely names keys which the reading lacks,
// or "" if the objective is understood without.
func (d Database) MissingWord(objectives ...string) (missing string) {
	whole, reading := d.resolve(objectives)
	s, _ := d.prepare(whole)
	if s == nil || reading.Question == "" || reading.understood {
		return ""
	}
	r, best := d.readerOf(s, false), 0
	for i := range (r.plain &^ r.nouns).all() {
		// What is asked about is mostly a plural, or has an id after it.
		rank := len(s.word(i))
		if s.plural(one(i)) || s.isID(i+1) || s.isNumber(i+1) {
			rank += 100
		}
		if s.tokens[i].root != "" && len(s.word(i)) > 2 && rank > best {
			missing, best = words.Stem(s.word(i)), rank
		}
	}
	return missing
}

// NamedTables returns the tables that some objectives name and then those tied to them, or all if they name none.
func (d Database) NamedTables(objectives ...string) (tables []*inventory.Group) {
	var others []*inventory.Group
	s, _ := d.prepare(strings.Join(objectives, " ; "))
	if s == nil {
		return nil
	}
	r := d.readerOf(s, false)
	for i := range d.inventory().Groups {
		table := &d.Inventory.Groups[i]
		if len(r.links(table.Name)) > 0 {
			tables = append(tables, table)
		} else {
			others = append(others, table)
		}
	}
	if len(tables) == 0 {
		return others
	}
	return append(tables, slices.DeleteFunc(others, func(other *inventory.Group) bool {
		return !slices.ContainsFunc(tables, func(named *inventory.Group) bool {
			return r.foreignKeys(named, other) != nil || r.foreignKeys(other, named) != nil
		})
	})...)
}

// guessKeys makes keys of the words alone, since the reading may have missed a whole prefix, a key that has none,
// or a shape under a key.
func (s *sentence) guessKeys() []string {
	isName := func(i int) bool {
		return s.content(i) && !s.is(i, readVerb) && !strings.ContainsAny(s.tokens[i].text, ":*{")
	}
	var names, pairs, deeper []string
	parent := ""
	for i, t := range s.tokens {
		if !isName(i) || t.number != "" {
			continue
		}
		names = append(names, t.text)
		if id := s.after(i+1, idLink); isName(id) && t.word != "" {
			pairs = append(pairs, t.word+":"+s.tokens[id].text)
			if s.tokens[id].number != "" {
				pairs, parent = append(pairs, t.word+"s:"+s.tokens[id].text), cmp.Or(parent, pairs[len(pairs)-1])
			} else if s.word(id) != "" {
				pairs = append(pairs, s.word(id)+":"+t.text, t.word+"_"+s.word(id))
			}
		}
	}
	for i := 0; parent != "" && i < len(names); i++ {
		deeper = append(deeper, parent+":"+names[i])
	}
	return slices.Concat(names, pairs, deeper)
}
