// Package grammar reads an objective as a [providers.Intent], with no language model.
//
// It links each word to what it could be in this database: a segment of a key, a table, a field,
// a sampled value, a number, a date or an operation. It builds the candidates that those links
// allow, and weighs each by its traits: how closely its words link, where they stand, and what it
// leaves over. The weights are fitted to labelled objectives by "make fit". The best candidate is
// the draft if it has no grave flaw and is sure enough. Otherwise there is one question, and the
// best few are its choices.
//
// To read the source, follow one objective:
//
//   - token.go, number.go and sentence.go make tokens of it. reader.go and speech.go class them, and clause.go finds
//     the request.
//   - names.go, link.go and value.go find where a name or a stored value is mentioned.
//   - source.go lists what it could be about. part.go sees each source as rows, and column.go gives their columns.
//   - condition.go, modifier.go, related.go and foreign.go offer parts: a condition, an order, a new value.
//   - search.go puts parts together under each action of action.go, and intent.go turns that into an intent.
//   - weigh.go and rows.go have the traits of a whole candidate, and the flaw files what is amiss with it.
//   - sure.go says how sure the best one is, doubt.go words the question, and decide.go drafts or asks.
//
// An objective that is one command in the key's own words is also read literally, which needs no sample:
// target.go and candidates.go find the key, and read.go, write.go, assign.go, collection.go and
// keyspace.go have a rule for each command. That reading stands unless the candidates outrank it.
package grammar

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"keyplan/internal/texts"
	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Reading is what an objective means, or the question that would settle it.
type Reading struct {
	Intent    providers.Intent
	Statement string
	// Why says what the intent does, and anything that was assumed.
	Why string
	// Question, if set, says what is missing and asks one thing. Choices may answer it.
	Question string
	Choices  []Choice
	// Exact is true if the objective gives the whole name of a key that exists, or a prefix to list.
	// No more of the database could change such a reading.
	Exact bool
	// Chance is how likely the best ranked candidate is, if candidates were ranked.
	Chance float64

	// unexplained is the one word that named nothing, which a follow-up may replace.
	unexplained string
	// answerAt, if not 0, is the offset in the objective at which an answer belongs, after answerLink.
	answerAt   int
	answerLink string
	// understood is true if every word was accounted for, even if there is a question.
	understood bool
	// bySample is true if it is understood, and rests on a field, a value or the ids in a collection.
	bySample bool
}

// Choice is a statement that an objective may mean.
type Choice struct {
	Statement, Why string
	// Ignored are the words that it does not account for.
	Ignored []string
}

// Database is what an objective is read against.
type Database struct {
	// Inventory may be nil.
	Inventory *inventory.Inventory
	// Keyed is true where the inventory is made of keys, not of tables.
	Keyed bool
	// Compose writes an intent in the engine's language.
	Compose func(providers.Intent) (string, error)
	// Now is what "yesterday" is counted from.
	Now time.Time
	// Weights, if set, replace the fitted ones.
	Weights Weights
}

func (d Database) inventory() *inventory.Inventory {
	if d.Inventory == nil {
		return &inventory.Inventory{Keys: inventory.KeyList{}}
	}
	return d.Inventory
}

func (d Database) read(objective string) Reading {
	s, question := d.prepare(objective)
	if s == nil {
		return Reading{Question: question}
	}
	r := d.readerOf(s, false)
	return r.settle(d.readLiterally(s), pool(d.rank(r, Weighed, nil)))
}

// settle returns the literal reading or that of the candidates.
func (r *reader) settle(literal Reading, found []*Candidate) Reading {
	ranked := r.decide(found)
	// Only the links tell the users from the carts under their keys, or that "open" is a status.
	counts := literal.Intent.Op == providers.OpCountKeys && literal.Intent.Prefix != ""
	switch {
	case literal.Question != "":
	case isOutranked(literal, found) && ranked.Question+ranked.Statement != "":
		choices := append(ranked.Choices[:min(len(ranked.Choices), maxChoices-1)],
			Choice{Statement: literal.Statement, Why: literal.Why})
		if ranked.Question != "" && (Reads(literal.Intent.Op) || !ranked.understood) &&
			!slices.ContainsFunc(ranked.Choices, func(c Choice) bool {
				return c.Statement == literal.Statement
			}) {
			ranked.Choices = choices
		}
		return ranked
	case !counts && literal.Intent.Op != providers.OpScan:
		return literal
	}
	return better(literal, ranked)
}

// isOutranked reports whether the candidates find a literal reading unlikely and another likely, as they
// do with reading the valve for "open valve 2".
func isOutranked(literal Reading, found []*Candidate) bool {
	if slices.ContainsFunc(found, func(c *Candidate) bool {
		return c.Statement == literal.Statement && slices.ContainsFunc(c.flaws, missesChange)
	}) {
		return true
	}
	if len(found) == 0 || found[0].Grave || found[0].Statement == literal.Statement {
		return false
	}
	own := 0.0
	for _, c := range found {
		alike := c.Intent.Op == literal.Intent.Op && c.Intent.Key == literal.Intent.Key && c.Intent.Key != ""
		if c.Statement == literal.Statement || alike && c.roles&shownColumn == 0 {
			own = max(own, chanceOf(c.Statement, found))
		}
	}
	return own > 0 && own < 0.4 || own == 0 && !found[0].Asks && found[0].chance > 0.5
}

// better returns the literal reading or the ranked one.
func better(literal, ranked Reading) Reading {
	lists := literal.Intent.Op == providers.OpScan
	switch doubted := literal.understood && literal.Question != ""; {
	case literal.Question == "" && ((lists && !ranked.bySample) || (ranked.Statement == "" && len(ranked.Choices) == 0)):
		return literal
	case doubted && ranked.Intent.Key != "" && !Reads(ranked.Intent.Op) && ranked.Intent.Rows == nil:
		// The weights do not lift a doubt about what a write means.
		return Reading{Question: literal.Question, understood: true,
			Choices: []Choice{{Statement: ranked.Statement, Why: ranked.Why}}}
	case ranked.Statement != "":
	case ranked.Question == "" || (doubted && !ranked.understood):
		ranked.Question, ranked.unexplained = cmp.Or(literal.Question, ranked.Question), literal.unexplained
	}
	return ranked
}

// readLiterally reads an objective that is one command's worth and names its key in the key's own words.
func (d Database) readLiterally(s *sentence) Reading {
	if !d.Keyed {
		return askAboutLeftovers(s, s.all(), "", d.inventory())
	}
	reading := readKeys(s, d.inventory())
	if reading.Question != "" {
		return reading
	}
	var err error
	if reading.Statement, err = d.Compose(reading.Intent); err != nil {
		return Reading{Question: err.Error() + " What should be done instead?", understood: true}
	}
	return reading
}

// attempt is one rule's try at a sentence.
type attempt struct {
	*sentence
	// used are the tokens that are accounted for.
	used   span
	intent providers.Intent
	// note is a sentence on what was assumed, and question is set by [attempt.ask].
	note, question string
	// offered is true if the intent is a fair choice in spite of the question. With unclear, the
	// word for an end of a collection, so is the other end.
	offered bool
	unclear span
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

// number accounts for a free number at i, or returns "".
func (a *attempt) number(i int) string {
	if !a.isNumber(i) || !a.claim(one(i)) {
		return ""
	}
	return a.tokens[i].number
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
			} else if doubt, ok := p.vet(); ok && p.fits() {
				results = append(results, result{p.reading(doubt), t})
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
		return []rule{countKeys, keyRange, scanMatching, scan}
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
	creates := slices.Contains([]providers.Op{providers.OpSet, providers.OpAdd, providers.OpSetMembers}, op)
	introduced := p.spelled || (p.noun != 0 && (p.tokens[p.noun.first()].quoted || p.is(p.noun.first()-1, "named|called")))
	switch {
	case p.fresh && !p.spelled && !creates && !p.couldBeID():
		return false
	case p.fresh && !introduced:
		hash, _ := p.hashAbove()
		return p.skips == 0 && ((creates && hash == nil) ||
			(op == providers.OpExists && p.noun.first() > p.words.first() && !p.plural(p.words&^p.noun)))
	case p.implied:
		return Reads(op) || (op != providers.OpDelete && p.question == "" && p.words != 0)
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

func (p *parse) reading(doubt string) Reading {
	reading := Reading{Question: cmp.Or(p.question, p.ambiguity()), understood: true}
	if reading.Question != "" {
		return reading
	}
	reading.Intent, reading.Question = p.intent, doubt
	reading.Why = strings.TrimSpace(explain(p.intent) + " " + p.note)
	reading.Exact = doubt == "" && p.skips == 0 && !p.implied && (p.spelled || p.presence == inventory.Present) &&
		(!p.many || p.intent.Prefix == p.name)
	return reading
}

// do sets the intent's operation on the target.
func (p *parse) do(op providers.Op) bool {
	p.intent.Op, p.intent.Key, p.intent.Type = op, p.name, p.kind
	p.takeTypeNoun()
	if Reads(op) {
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

func shownText(text string) string { return texts.Escape(texts.Shorten(text, 80)) }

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
			return Reading{Question: eitherOf(best.target.display(), rival.target.display()), understood: true}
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
		reading.Question = "No one statement answers that. The Monitor view shows what the database holds and how it is doing. Or is there one key to look at?"
		reading.understood = true
	case about != "":
		reading.Question = fmt.Sprintf("The built-in drafter found %s but does not understand %s here. What should be done with %[1]s?",
			about, s.quote(left))
	case inv.ReadAt.IsZero() && inv.RowCount() == 0:
		reading.Question = "The database could not be read, so only names that are spelled out in full can be used. Which exact name do you mean?"
	case inv.Complete && inv.RowCount() == 0:
		reading.Question = "This database is empty, so only names that are spelled out in full can be used. Which exact name do you mean?"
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
