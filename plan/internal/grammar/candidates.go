package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

const (
	owner cue = "user|customer|account|player|member|client|product|post|article"
	// owned things are stored under their owner's id, so "the cart of user 7" is cart:7.
	owned cue = "cart|basket|profile|wishlist|inbox|feed|timeline|wallet|balance|avatar|presence|follower|following|friend|setting|pref|preference|" +
		"favorite|like|view|stock|inventory|price|score|history|ratelimit|quota|credit|point|role|permission"
)

// attachIDs checks that each id stands with its noun, so that the 2 of "first 2 items
// of user 1" is no user. It takes in the words that link them.
func (f *finder) attachIDs(at path, kind inventory.ValueType) (path, bool) {
	for i, step := range at.steps {
		if step.words == 0 || i == 0 || step.words == at.steps[i-1].words {
			continue
		}
		place := step.words.first()
		noun := f.before(place, idLink)
		previous := at.steps[i-1].text
		if f.is(noun, owner) && !at.words.has(noun) &&
			(owned.has(words.Form(previous)) || (isCollection(kind) && words.Plural(previous))) {
			at.words |= run(noun, place)
			continue
		}
		if f.namesID(at, i, noun) {
			at.words |= run(noun+1, place)
			continue
		}
		if f.tokens[place].number == "" || f.namesID(at, i, f.before(place, "for|of")) {
			continue
		}
		for f.is(noun, joiner) && f.content(f.before(noun+1, joiner)) {
			noun = f.before(f.before(noun+1, joiner), idLink)
			at.listed = true
		}
		if !isDate(step.text) && (!at.listed || !f.namesID(at, i, noun)) {
			return at, false
		}
	}
	return at, slices.ContainsFunc(at.steps, func(s step) bool {
		return s.words != 0 && f.tokens[s.words.first()].number == "" && !f.tokens[s.words.first()].yearless
	})
}

// namesID reports whether the token at noun belongs to the segment before step i,
// or to another that has no id of its own.
func (f *finder) namesID(at path, i, noun int) bool {
	for j, step := range at.steps {
		if step.words.has(noun) && j != i {
			return j == i-1 || j+1 == len(at.steps) || !isDigits(at.steps[j+1].text)
		}
	}
	return false
}

func isCollection(kind inventory.ValueType) bool {
	return kind == inventory.TypeList || kind == inventory.TypeSet ||
		kind == inventory.TypeZSet || kind == inventory.TypeStream
}

func (f *finder) addKey(at path) {
	name := strings.TrimSuffix(at.prefix(), ":")
	key, presence := f.inventory.Lookup(name)
	if presence != inventory.Present {
		group := f.inventory.GroupOf(name)
		key.Type = f.likelyType(name)
		if group == nil || (!at.fresh && !group.Declared && group.ShapeOf(name) == nil && f.hasKeys(name+":")) {
			return
		}
		at.score -= absentCost
		if at.fresh {
			at.score -= freshCost - absentCost
		}
	}
	if family := f.inventory.FamilyOf(name); key.Type == "" && family != nil {
		key.Type = family.Type
	}
	if at, ok := f.attachIDs(at, key.Type); ok {
		f.add(target{
			name: name, kind: key.Type, presence: presence, words: at.words,
			noun: at.last().words, score: at.score + 1, assumptions: at.assumptions,
		})
	}
}

func (f *finder) addPrefix(at path) {
	prefix := at.prefix()
	from, to := inventory.Span(f.inventory.Keys, prefix)
	at, ok := f.attachIDs(at, "")
	if !ok || (from == to && (len(at.steps) > 1 || f.inventory.GroupOf(prefix) == nil)) {
		return
	}
	t := target{
		name: prefix, many: true, presence: inventory.Present, words: at.words,
		noun: at.last().words, score: at.score, assumptions: at.assumptions,
	}
	f.add(t)
	f.addSuffixes(at)

	// "The queue" is queue:emails where there is no other.
	if to-from == 1 && f.inventory.Complete && !f.inventory.Sampled && !f.plural(t.noun) && !isDigits(at.last().text) {
		key := f.inventory.Keys.At(from)
		if rest := key.Name[len(prefix):]; inventory.Classify(rest).Class == inventory.Literal &&
			isCollection(key.Type) && !qualifier.has(rest) {
			t.name, t.kind, t.many, t.implied = key.Name, key.Type, false, true
			f.add(t)
		}
	}
}

// addSuffixes finds the keys that end in a mentioned word: "all carts" for user:*:cart.
func (f *finder) addSuffixes(at path) {
	groups, depth := f.inventory.Groups, max(len(at.steps), 1)
	if len(at.steps) > 0 {
		group := f.inventory.GroupOf(at.prefix())
		if group == nil {
			return
		}
		groups = []inventory.Group{*group}
	}
	seen := map[string]bool{}
	for i := range groups {
		for _, shape := range groups[i].Shapes {
			last := shape.Segments[len(shape.Segments)-1]
			if len(shape.Segments) < depth+2 || last.Class != inventory.Literal {
				continue
			}
			for _, m := range f.mentions(last.Text) {
				t := target{name: at.prefix(), suffix: ":" + last.Text, many: true, presence: inventory.Present,
					words: at.words | m.words, noun: m.words,
					score: at.score + perWord*m.words.size() - m.cost, assumptions: at.assumptions}
				if len(at.steps) == 0 {
					t.name, t.score = groups[i].Prefix, t.score-absentCost
				}
				if m.words&at.words == 0 && !seen[t.name+t.suffix] {
					seen[t.name+t.suffix] = true
					f.add(t)
				}
			}
		}
	}
}

// addSoleRanking lets "the score of ada" name no key where there is one sorted set.
func (f *finder) addSoleRanking() {
	keys := f.inventory.Keys
	if len(f.find("score|scores|scorer|scorers|rank|ranked|players|player")) == 0 ||
		!f.inventory.Complete || f.inventory.Sampled || keys.Len() > maxChildren {
		return
	}
	var rankings []string
	for i := range keys.Len() {
		if key := keys.At(i); key.Type == inventory.TypeZSet {
			rankings = append(rankings, key.Name)
		}
	}
	if len(rankings) == 1 && slices.ContainsFunc(words.Split(rankings[0]), func(word string) bool {
		return cue("leaderboard|scoreboard|score|highscore|ranking|rank|lb").has(words.Stem(word))
	}) {
		f.add(target{
			name: rankings[0], kind: inventory.TypeZSet, presence: inventory.Present,
			score: -skipCost, assumptions: assumptions{implied: true},
		})
	}
}
