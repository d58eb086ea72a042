// Package grammar reads an objective as a [providers.Intent], with no model.
//
// It finds every key, prefix or table that the words could name, and tries each
// rule on each. A rule accounts for the words that it understands. A reading counts
// only if no word that could matter is left over, and only if no other reading is
// as good; otherwise the answer is one question.
package grammar

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Reading is what an objective means, or the question that would settle it.
type Reading struct {
	Intent providers.Intent
	// Why says what the intent does, and anything that was assumed.
	Why string
	// Question, if set, says what is missing and asks one thing.
	Question string

	// unexplained is the one word that named nothing, which a follow-up may replace.
	unexplained string
}

// Database is what an objective is read against.
type Database struct {
	// Inventory may be nil.
	Inventory *inventory.Inventory
	// Keyed is true where the inventory is made of keys, not of tables.
	Keyed bool
}

func (d Database) inventory() *inventory.Inventory {
	if d.Inventory == nil {
		return &inventory.Inventory{Keys: inventory.KeyList{}}
	}
	return d.Inventory
}

func (d Database) read(objective string) Reading {
	s, question := prepare(objective)
	switch {
	case s == nil:
		return Reading{Question: question}
	case d.Keyed:
		return readKeys(s, d.inventory())
	}
	return readTables(s, d.inventory())
}

// attempt is one rule's try at a sentence.
type attempt struct {
	*sentence
	// used are the tokens that are accounted for.
	used   span
	intent providers.Intent
	// note is a sentence on what was assumed, and question is set by [attempt.ask].
	note, question string
}

func (a *attempt) free() span { return a.all() &^ a.used }

func (a *attempt) isFree(place span) bool { return place != 0 && place&^a.free() == 0 }

// peek returns the longest free phrase of a cue, or 0.
func (a *attempt) peek(c cue) span {
	for _, place := range a.find(c) {
		if a.isFree(place) {
			return place
		}
	}
	return 0
}

// take accounts for every free phrase of a cue, and reports whether there was one.
func (a *attempt) take(c cue) bool {
	before := a.used
	for _, place := range a.find(c) {
		a.claim(place)
	}
	return a.used != before
}

// takeFiller accounts for the words that may be left over. An article that ends the
// sentence is none of them: it is the A of "name like A".
func (a *attempt) takeFiller(c cue) {
	last := a.free() & a.startsAt(len(a.tokens)-1, article)
	a.take(c)
	a.used &^= last
}

// claim accounts for tokens if all of them are free.
func (a *attempt) claim(place span) bool {
	free := a.isFree(place)
	if free {
		a.used |= place
	}
	return free
}

// opens accounts for a cue at the very start. Only an imperative may write, so
// that "should I delete it" never does.
func (a *attempt) opens(c cue) bool { return !a.readsOnly && a.claim(a.startsAt(0, c)) }

// ask ends a rule that understood the words and cannot act on them.
func (a *attempt) ask(format string, args ...any) bool {
	a.question = fmt.Sprintf(format, args...)
	return true
}

// number accounts for a free number at i.
func (a *attempt) number(i int) (string, bool) {
	if a.word(i) == "" || a.tokens[i].number == "" || !a.claim(one(i)) {
		return "", false
	}
	return a.tokens[i].number, true
}

// count accounts for the first free whole number above 0, and returns its place.
func (a *attempt) count() (n int64, at int) {
	for i := range a.free().all() {
		if n, ok := a.tokens[i].whole(); ok && n > 0 && a.claim(one(i)) {
			return n, i
		}
	}
	return 0, -1
}

// parse is an attempt on one key or prefix.
type parse struct {
	attempt
	target
	inventory *inventory.Inventory
	// others are all the targets, for a rule that takes several keys.
	others []target
}

// rule fills in the intent and reports whether the sentence is its kind.
type rule func(*parse) bool

// result is a rule's reading of one target.
type result struct {
	Reading
	target target
}

func readKeys(s *sentence, inv *inventory.Inventory) Reading {
	targets := findTargets(s, inv)
	var results []result
	nearest, nearestTarget := s.all(), target{}
	for _, t := range targets {
		if t.listed {
			continue
		}
		for _, rule := range rulesFor(t) {
			p := parse{attempt: attempt{sentence: s, used: t.words}, target: t, inventory: inv, others: targets}
			if !rule(&p) {
				continue
			}
			p.takeFiller(filler)
			if left := p.free(); left != 0 {
				if left.size() < nearest.size() && !t.fresh {
					nearest, nearestTarget = left, t
				}
			} else if p.fits() {
				results = append(results, result{p.reading(), t})
				break
			}
		}
	}
	if len(results) == 0 {
		return askAboutLeftovers(s, nearest, nearestTarget.display(), inv)
	}
	return choose(s, results)
}

func rulesFor(t target) []rule {
	if t.many {
		return []rule{deleteMany, writeMany, countKeys, keyRange, scanMatching, scan}
	}
	return []rule{
		persist, expire, rename, increment, pop, remove, deleteKeys, assign, store, add,
		hasMember, readFields, timeToLive, valueType, exists, memory, combine, scoreRange, idRange, length,
		rank, positions, ends, random, score, hashSides, readWhole, readUnlistedField,
	}
}

// fits reports whether the intent is allowed on a target that was partly guessed. A key
// with an unknown word may be created, for one, and an implied key is never deleted.
func (p *parse) fits() bool {
	op := p.intent.Op
	creates := op == providers.OpSet || op == providers.OpAdd || op == providers.OpSetMembers
	introduced := p.spelled || (p.noun != 0 && (p.tokens[p.noun.first()].quoted || p.is(p.noun.first()-1, "named|called")))
	switch {
	case p.fresh && !p.spelled && !creates && !p.couldBeID():
		return false
	case p.fresh && !introduced:
		hash, _ := p.hashAbove()
		return p.skips == 0 && ((creates && hash == nil) ||
			(op == providers.OpExists && p.noun.first() > p.words.first() && !p.plural(p.words&^p.noun)))
	case p.implied:
		return reads(op) || (op != providers.OpDelete && p.question == "" && p.words != 0)
	}
	return true
}

// couldBeID reports whether an unknown word could be an id. Among numbered users, or
// users that have a name, "the user named Mina" is a search by value.
func (p *parse) couldBeID() bool {
	siblings := *p
	siblings.name = p.name[:strings.LastIndexByte(p.name, ':')+1]
	class := siblings.childClass()
	byName := p.is(p.noun.first()-1, "named|called") &&
		slices.ContainsFunc(p.fields(), func(field string) bool { return strings.HasSuffix(words.Form(field), "name") })
	return !byName && (class == inventory.Literal || class == inventory.ClassID)
}

func (p *parse) reading() Reading {
	if p.question == "" {
		p.question = p.ambiguity()
	}
	if p.question != "" {
		return Reading{Question: p.question}
	}
	return Reading{Intent: p.intent, Why: strings.TrimSpace(explain(p.intent) + " " + p.note)}
}

// do sets the intent's operation on the target.
func (p *parse) do(op providers.Op) bool {
	p.intent.Op, p.intent.Key, p.intent.Type = op, p.name, p.kind
	p.takeTypeNoun()
	if reads(op) {
		p.take(asking)
	}
	return true
}

func (t target) display() string {
	switch {
	case t.name == "" && t.suffix == "":
		return ""
	case t.many:
		return shown(t.name + "*" + t.suffix)
	}
	return shown(t.name)
}

func shown(name string) string { return texts.Name(texts.Shorten(name, 80)) }

// choose takes the best reading, unless another is as good.
func choose(s *sentence, results []result) Reading {
	best := results[0]
	for _, rival := range results[1:] {
		if reflect.DeepEqual(rival.Intent, best.Intent) ||
			rival.target.words&best.target.words == 0 && rival.target.score < best.target.score {
			continue
		}
		// "The queue" is the one list under queue:, and "users" may be a set or a prefix.
		sameWords := rival.target.words == best.target.words
		if sameWords && rival.target.implied && best.target.many && rival.Question == "" {
			best = rival
			continue
		}
		mixed := sameWords && rival.Question == "" && rival.target.many != best.target.many &&
			s.plural(best.target.noun) && rival.target.skips == best.target.skips &&
			rival.target.presence == inventory.Present && best.target.presence == inventory.Present && !best.target.spelled
		if mixed || rival.target.score == best.target.score {
			return Reading{Question: eitherOf(best.target.display(), rival.target.display())}
		}
	}
	return best.Reading
}

// askAboutLeftovers asks about the words that the nearest reading left over.
func askAboutLeftovers(s *sentence, left span, about string, inv *inventory.Inventory) Reading {
	rest := attempt{sentence: s, used: s.all() &^ left}
	rest.take(filler + "|" + asking + "|" + every)
	if about == "" {
		rest.take(deleteVerb + "|" + emptyVerb + "|" + howMany)
	}
	if rest.free() != 0 {
		left = rest.free()
	}
	if left == 0 {
		return Reading{Question: "The objective asks for nothing yet. What do you want to do?"}
	}
	var reading Reading
	if about == "" && left.size() == 1 {
		reading.unexplained = s.typed(left)
	}
	switch {
	case inv.Keys != nil && asksAboutHealth(s):
		reading.Question = "No one command answers that. The Monitor view shows what the database holds and how it is doing. Or is there one key to look at?"
	case about != "":
		reading.Question = fmt.Sprintf("The built-in drafter found %s but does not understand %s here. What should be done with %[1]s, in other words and with any value in quotes?",
			about, s.quote(left))
	case inv.ReadAt.IsZero() && inv.RowCount() == 0:
		reading.Question = "The database could not be read, so only names that are spelled out in full can be used. Which exact name do you mean?"
	case inv.Complete:
		reading.Question = fmt.Sprintf("No name in this database fits %s. %s", s.quote(left), suggest(s, left, inv))
	default:
		reading.Question = fmt.Sprintf("No name that fits %s was seen in this partial reading. %s", s.quote(left), suggest(s, left, inv))
	}
	return reading
}

// asksAboutHealth reports whether a question is about size or speed as a whole.
func asksAboutHealth(s *sentence) bool {
	return s.is(0, "why|what|which|where|who") && s.find("memory|ram|space|slow|slowing|so large|so big|so full|biggest keys|largest keys|biggest key|largest key") != nil
}

func suggest(s *sentence, left span, inv *inventory.Inventory) string {
	var names, stems []string
	for row := range inv.Rows() {
		names = append(names, shown(row.Name))
		if len(names) > maxSkipsPerNode {
			break
		}
		stems = append(stems, words.Form(row.Name))
	}
	for i := range left.all() {
		if near := inventory.Nearest(words.Form(s.tokens[i].text), stems); near != "" {
			return fmt.Sprintf("Did you mean %s?", names[slices.Index(stems, near)])
		}
	}
	if len(names) == 0 {
		return "Which exact name do you mean?"
	}
	return fmt.Sprintf("Which do you mean, such as %s?", strings.Join(names[:min(len(names), 3)], ", "))
}
