package grammar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"keyplan/plan/internal/masking"
	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// What ranks a candidate, beside the cost of its links.
const (
	ignoredCost = 8
	doubtCost   = 2
	// queryCost lets a command come before a key query that says the same.
	queryCost = 2
	// margin is how much better than every other a candidate must be to become the draft.
	margin = 3
	// maxBranches bounds the runs of one rule on one source.
	maxBranches = 18
	maxChoices  = 3
)

// candidate is one thing that the objective could mean.
type candidate struct {
	Reading
	// ignored are the words that it does not account for, and about what it is about.
	ignored []string
	about   *source
	cost    int
}

func (c *candidate) certain() bool { return len(c.ignored) == 0 && c.Question == "" }

// reader finds the candidates of one framing.
type reader struct {
	framing
	Database
	inventory *inventory.Inventory
	sources   []*source
	found     []candidate
}

func (d Database) readerOf(f framing) *reader {
	r := &reader{framing: f, Database: d, inventory: d.inventory()}
	r.noteKnown(r.inventory)
	if d.Keyed {
		r.sources = r.keySources()
	} else {
		r.sources = r.tableSources()
	}
	return r
}

// candidates tries every rule on every source.
func (d Database) candidates(s *sentence) (found []candidate) {
	for _, f := range s.framings() {
		r := d.readerOf(f)
		if d.Keyed {
			r.apply(&source{}, false, (*query).server)
		}
		main := r.with(r.tokens[:r.mainEnd()])
		for _, s := range r.sources {
			r.applyAll(s)
			if s.key != "" && s.words != 0 {
				r.applyCommands(main, s)
			}
		}
		found = append(found, r.found...)
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return a.cost - b.cost })
	return found
}

func (r *reader) applyAll(s *source) {
	if s.key == "" {
		r.apply(s, false, (*query).deleteRows, (*query).expireRows, (*query).updateRows, (*query).insertRow,
			(*query).estimate, (*query).readRows)
		return
	}
	r.apply(s, false, (*query).estimate, (*query).bits, (*query).geography, (*query).consumerGroups, (*query).trim,
		(*query).expireRows, (*query).adjust, (*query).updateRows, (*query).toggle, (*query).setString, (*query).changeMember,
		(*query).askMember, (*query).readFields, (*query).clearKey)
	if kind := s.family().Type; isCollection(kind) || (kind == inventory.TypeHash && len(s.family().Fields) == 0) {
		r.apply(s, true, (*query).deleteRows, (*query).readRows)
	}
}

// apply runs rules on a source, each in every way that it branches.
func (r *reader) apply(s *source, elements bool, rules ...func(*query) bool) {
	start := query{attempt: attempt{sentence: r.sentence, used: s.words}, source: s, reader: r, elements: elements}
	start.columns = r.columnsOf(s, elements)
	// An opening "ban" is a verb, and no mention of banned.
	start.mentioned = slices.DeleteFunc(r.columnLinks(start.columns), func(l columnLink) bool {
		return l.words == one(0) && strings.HasSuffix(l.path[len(l.path)-1], "ed") && !strings.HasSuffix(r.word(0), "ed")
	})
	for _, rule := range rules {
		// An aside may hold a part of the request, or only talk about it.
		for _, hidden := range slices.Compact([]span{r.aside &^ s.words &^ r.background(s), 0}) {
			for b, n := new(branches), 0; n == 0 || (n < maxBranches && b.next()); n++ {
				q := start
				q.branches, q.used = b, q.used|hidden
				if rule(&q) {
					q.used &^= hidden
					r.offer(&q)
				}
			}
		}
	}
}

// background returns the asides that say which rows a request means, as in "some carts never expire, delete those".
func (r *reader) background(s *source) (clauses span) {
	if s.key != "" || s.noun&r.aside == 0 {
		return 0
	}
	for i := range (s.words & r.aside).all() {
		from, to := i, i
		for r.aside.has(from-1) && !r.tokens[from-1].mark {
			from--
		}
		for r.aside.has(to) && !r.tokens[to].mark {
			to++
		}
		clauses |= run(from, to)
	}
	return clauses
}

// applyCommands runs the rules of single commands on a key that was found by its links.
func (r *reader) applyCommands(main *sentence, s *source) {
	key, presence := r.inventory.Lookup(s.key)
	t := target{name: s.key, kind: cmp.Or(key.Type, s.family().Type), presence: presence, words: s.words &^ r.aside,
		noun: s.noun &^ r.aside, assumptions: assumptions{spelled: s.spelled}}
	for _, rule := range rulesFor(t) {
		p := parse{attempt: attempt{sentence: main, used: t.words}, target: t, inventory: r.inventory}
		if !rule(&p) {
			continue
		}
		doubt, ok := p.vet()
		q := query{attempt: p.attempt, source: s, reader: r, spent: 1, incomplete: p.question != "" && !p.offered}
		q.sentence, q.used, q.question = r.sentence, p.used|s.words, cmp.Or(p.question, p.ambiguity(), doubt)
		if doubt != "" {
			q.spent += margin
		}
		q.columns = r.columnsOf(s, false)
		if slices.ContainsFunc(p.intent.Members, func(m string) bool {
			return slices.Contains(p.fields(), m) || s.family().Member.Values[m] > 0
		}) {
			q.evidence++
		}
		// "Remove the lowest scores" is about more than one.
		if ok = ok && (p.intent.Op != providers.OpPop || p.intent.N > 0 || main.find("scores|"+things) == nil); ok {
			r.offer(&q)
		}
		if q.intent.Reverse = !q.intent.Reverse; ok && p.unclear != 0 {
			r.offer(&q)
		}
	}
}

// offer prices what a rule has left over, and keeps the candidate.
func (r *reader) offer(q *query) {
	writes := !reads(q.intent.Op) && !(q.incomplete && q.startsAt(0, writeVerb) == 0)
	if !r.settleSource(q, writes) {
		return
	}
	ignored, aside := r.leftOver(q, writes)
	c := candidate{ignored: r.wordsAt(ignored), about: q.source}
	c.cost = r.cost + q.cost + q.spent + aside + ignoredCost*ignored.size()
	if !writes && slices.ContainsFunc(r.find(deleteVerb), func(verb span) bool {
		return verb&r.aside&^q.words != 0 && q.words&r.aside != 0
	}) {
		q.suspect("The objective also speaks of deleting. Should %s only be read?", q.display())
	}
	if r.left != "" && writes {
		q.suspect("A draft is one statement, so this change would leave %q undone. Should it be drafted alone?", r.left)
	}
	if c.Question = q.question; c.Question != "" {
		c.cost += doubtCost
	}
	c.Intent, c.bySample = r.finished(q), ignored == 0 && q.key == "" && (q.evidence > 0 || q.ids != nil)
	if c.Intent.Key == "" && q.rows.Pattern != "" {
		c.cost += queryCost
	}
	for i := range ignored.all() {
		// A name or an id is seldom said in passing, and a verb that writes never.
		if r.isID(i) || strings.ContainsAny(r.word(i), ":*") || (i == 0 && r.is(0, writeVerb)) {
			c.cost += ignoredCost
		} else if r.namesGroup(i) {
			c.cost += margin
		}
	}
	c.Why = strings.TrimSpace(explain(c.Intent) + " " + q.note)
	if r.left != "" {
		c.Why += fmt.Sprintf(" That leaves %q, which is a second request: ask it next.", r.left)
	}
	if q.incomplete {
		c.Intent, c.answerLink = providers.Intent{}, q.answerLink
		if q.answerAt >= 0 {
			c.answerAt = q.tokens[q.answerAt].end
		}
	}
	if q.unclear != 0 {
		c.unexplained = q.typed(q.unclear)
	} else if ignored.size() == 1 {
		c.unexplained = q.typed(ignored)
	}
	r.found = append(r.found, c)
}

// settleSource holds a reading against what was assumed to reach its source.
func (r *reader) settleSource(q *query, writes bool) bool {
	server := q.table == nil && q.rows.Pattern == ""
	_, presence := r.inventory.Lookup(q.key)
	switch {
	case server:
	case q.words == 0 && q.evidence == 0 && (!q.subtree || !r.namesAllKeys(q)):
		return false
	case q.key != "" && presence == inventory.Absent && q.intent.Op != providers.OpExists &&
		q.intent.Op != providers.OpSet:
		q.question, q.spent = noSuchKey(q.key), q.spent+guessCost
	case q.key != "" && presence == inventory.Absent && !q.spelled && writes:
		q.suspect("There is no key %s. Should it be created?", q.display())
	case q.words == 0 && writes && q.key == "":
		q.suspect("The objective does not say what to change. Is %s meant?", q.display())
	case q.doubt != "":
		q.suspect("%s", q.doubt)
	case q.loose && q.evidence == 0:
		q.suspect("The objective does not give the whole name. Is %s meant?", q.display())
	case writes && q.writeDoubt != "" && (q.ids != nil || (q.evidence == 0 && q.startsAt(0, removeVerb) != 0)):
		q.suspect("%s", q.writeDoubt)
	}
	if q.subtree && q.peek(keysWord) != 0 {
		q.spent -= guessCost + 1
	} else if q.subtree && q.evidence > 0 && !q.spelled {
		q.spent += margin // the family that has the field comes first
	}
	return true
}

// namesAllKeys reports whether a reading of the whole database is about keys as such.
func (r *reader) namesAllKeys(q *query) bool {
	return q.peek("keys|key|everything|anything|keyspace") != 0 || q.incomplete ||
		slices.ContainsFunc(q.intent.Filters, func(f providers.Filter) bool { return f.Column == "type" })
}

func noSuchKey(key string) string {
	return fmt.Sprintf("There is no key %s. Which one do you mean?", shown(key))
}

// leftOver returns the words that could matter and are not accounted for, and the cost of the asides.
func (r *reader) leftOver(q *query, writes bool) (ignored span, cost int) {
	// Of many rows, these words are no small talk.
	meant := q.peek("out of")
	if q.intent.Op == providers.OpSelect && len(q.intent.Columns) > 0 {
		meant |= q.peek("total|in total|altogether|combined")
	}
	for i := range q.free().all() {
		if r.nouns.has(i) && r.tokens[i].root != "" &&
			!r.is(i, functionWord+"|"+thing+"|"+things+"|"+keyNouns+"|"+readVerb) && r.isGrammar(i) && !q.repeatsName(i) {
			meant |= one(i)
		}
	}
	q.takeFiller(filler + "|" + chatter)
	if q.key == "" && q.table == nil {
		q.take(keyNouns + "|" + keysWord)
	}
	if !writes {
		q.take(asking + "|" + readChatter)
	}
	if q.key == "" {
		q.used &^= meant &^ r.aside
	}
	background := r.background(q.source)
	for i := range q.free().all() {
		switch {
		case q.repeatsName(i):
		case r.aside.has(i) && !background.has(i):
			// A number in an aside may say whose rows are meant.
			owner := q.key == "" && (writes || r.refersBack) && (r.isID(i) || r.tokens[i].number != "" && r.is(i-1, person+"|"+thing) || r.nouns.has(i-1) && r.tokens[i].number != "")
			if (writes && r.is(i, restricts)) || (owner && !r.is(r.before(i, "#"), "ticket|issue|incident|pr")) {
				ignored |= one(i)
			}
			cost += r.asideCost(q, i)
		case background.has(i) && r.is(i, judgement):
		case r.isGeneric(q, i):
			cost += map[bool]int{true: margin}[r.nouns.has(i)]
		default:
			ignored |= one(i)
		}
	}
	return ignored, cost
}

// repeatsName reports whether a word is one more mention of a segment that the source has.
func (q *query) repeatsName(i int) bool {
	return !q.is(i-1, "by|per|of|each") && !q.isID(i+1) && decimal(q.word(i+1)) == "" && slices.ContainsFunc(q.places, func(p place) bool {
		return p.words != 0 && slices.ContainsFunc(q.links(p.Text), func(m mention) bool { return m.words == one(i) })
	})
}

// asideCost is what it costs to pass over a word of an aside.
func (r *reader) asideCost(q *query, i int) int {
	linked := slices.ContainsFunc(q.columns, func(c *column) bool {
		_, stored := q.storedAt(c, i)
		return stored && !r.isGrammar(i)
	})
	if (q.key == "" && linked) || r.isID(i) {
		return map[bool]int{true: margin + 1, false: synonymCost}[r.isID(i) || r.refersBack]
	}
	if r.nouns.has(i) || (r.known.has(i) && r.aside.size() <= 3) {
		return synonymCost
	}
	return 0
}

// isGeneric reports whether a word only says what kind of thing a row or an element is.
func (r *reader) isGeneric(q *query, i int) bool {
	elements := q.key != "" && (q.holdsElements() || q.family().Encoding != "")
	holds := func(link inventory.Link) bool {
		return words.SetOf(link.Prefix).Names(r.word(i))
	}
	switch {
	case q.table != nil:
		return r.is(i, rowNouns) || (q.words == 0 && r.is(i, anyone))
	case q.rows.Pattern == "" || r.is(i+1, "#") || (r.isID(i+1) && q.free().has(i+1)):
		return false
	case r.isHeadNoun(q, i):
		return true
	case elements:
		return r.is(i, thing+"|"+things+"|"+persons+"|"+anyone) || slices.ContainsFunc(q.family().Links, holds)
	case r.is(i, thing+"|"+things):
		return (q.words != 0 || q.evidence > 0) && !r.namesGroup(i)
	case r.is(i, persons):
		return q.evidence > 0 && !r.nouns.has(i) && q.intent.Op != providers.OpCountRows
	}
	return r.is(i, anyone) && (q.evidence > 0 || len(q.intent.Filters) > 0) ||
		slices.ContainsFunc(q.family().Segments, func(s inventory.Segment) bool {
			return r.is(i, classNouns[s.Class])
		})
}

// namesGroup reports whether a word is the prefix of some keys.
func (r *reader) namesGroup(i int) bool {
	return r.inventory.GroupOf(words.Stem(r.word(i))+":") != nil || r.inventory.GroupOf(r.word(i)+":") != nil
}

// isHeadNoun reports whether a word only completes a name that is no noun by itself, as "replies" does canned.
func (r *reader) isHeadNoun(q *query, i int) bool {
	before := r.word(i - 1)
	modifies := (strings.HasSuffix(before, "ed") && before != "feed") || (len(before) <= 4 && !masking.IsCommon(before))
	return q.words.has(i-1) && r.tokens[i-1].root != "" && modifies && r.tokens[i].root != "" && !r.namesGroup(i) &&
		!slices.ContainsFunc(q.mentioned, func(l columnLink) bool {
			return l.words.has(i)
		}) && !r.isGrammar(i) && !r.is(i, notElements) &&
		!strings.HasSuffix(r.word(i), "ed") && !strings.HasSuffix(r.word(i), "ly")
}

// classNouns are what people call the ids of a class.
var classNouns = map[inventory.Class]cue{
	inventory.ClassAddress: "ip|ips|address|addresses|hosts|clients", inventory.ClassDate: "day|days|date|dates",
	inventory.ClassEmail: "email|emails|addresses|accounts|users", inventory.ClassInt: "ids", inventory.ClassUUID: "ids",
	inventory.ClassID: "ids|tokens|codes",
}

// finished returns a query's intent with its source in it. Keys are listed by a scan where that finds just them.
func (r *reader) finished(q *query) providers.Intent {
	intent := q.intent
	if intent.Table = q.table; intent.Key != "" || q.rows.Pattern == "" {
		return intent
	}
	rows := q.rows
	rows.Elements = q.elements
	intent.Keys, intent.Filters = &rows, slices.Concat(r.narrowed(q.source), intent.Filters)
	prefix, suffix, _ := strings.Cut(rows.Pattern, "*")
	plain := len(intent.Filters) == 0 && rows.Via == "" && !q.elements && !strings.ContainsAny(prefix+suffix, `*?[\`)
	switch {
	case plain && intent.Op == providers.OpSelect && slices.Equal(intent.Columns, []string{"key"}) && intent.N == 0:
		return providers.Intent{Op: providers.OpScan, Prefix: prefix, Suffix: suffix}
	case q.elements && intent.Op == providers.OpSelect && intent.OrderBy == "score" &&
		len(intent.Filters)+len(intent.Columns) == 0:
		return providers.Intent{Op: providers.OpFirst, Key: q.key, Type: inventory.TypeZSet, N: intent.N,
			Reverse: intent.Reverse}
	case plain && intent.Op == providers.OpCountRows:
		return providers.Intent{Op: providers.OpCountKeys, Prefix: prefix, Suffix: suffix}
	}
	return intent
}

// written returns the best candidates that the engine can write, each statement once. It also
// returns why the very best cannot be written, if so.
func (d Database) written(all []candidate) (found []candidate, refusal string) {
	for i, c := range all {
		if len(found) > 2*maxChoices || c.cost > all[0].cost+3*ignoredCost {
			break
		}
		var err error
		if c.Intent.Op != "" {
			c.Statement, err = d.Compose(c.Intent)
		}
		if err != nil && i == 0 && c.certain() {
			refusal = err.Error()
		}
		if err == nil && !slices.ContainsFunc(found, func(other candidate) bool { return other.Statement == c.Statement }) {
			found = append(found, c)
		}
	}
	return found, refusal
}

// decide drafts the best candidate if it accounts for every word and no other comes near. Otherwise it asks.
func (d Database) decide(all []candidate) Reading {
	found, refusal := d.written(all)
	if len(found) == 0 || (refusal != "" && !found[0].certain()) {
		return Reading{Question: when(refusal != "", refusal+" What should be done instead?")}
	}
	best := found[0]
	rival := slices.IndexFunc(found[1:], func(c candidate) bool {
		lead := margin
		// A doubtful reading must be as good to count, and so must a search where one key answers.
		if c.Question != "" || (best.Intent.Key != "" && c.Intent.Key == "" && reads(c.Intent.Op)) {
			lead = 1
		}
		return len(c.ignored) == 0 && c.cost < best.cost+lead && c.Statement != ""
	})
	if best.certain() && rival < 0 {
		return best.Reading
	}
	reading := Reading{Question: best.Question, unexplained: best.unexplained, answerAt: best.answerAt,
		answerLink: best.answerLink,
		understood: len(best.ignored) == 0, bySample: best.bySample}
	switch {
	case len(best.ignored) > 0:
		reading.Question = d.askAboutIgnored(best)
	case rival >= 0 && best.about.display() != found[rival+1].about.display() &&
		!strings.HasPrefix(best.Question, "There is no"):
		reading.Question = eitherOf(best.about.display(), found[rival+1].about.display())
	case best.Question == "":
		reading.Question = fmt.Sprintf("That can be read in more than one way on %s. Which do you mean?", best.about.display())
	}
	for _, c := range found {
		// A write is offered only for an objective that is mostly understood.
		near := len(c.ignored) <= 2 && (reads(c.Intent.Op) || c.cost < best.cost+2*ignoredCost)
		if c.Statement != "" && near && len(reading.Choices) < maxChoices {
			reading.Choices = append(reading.Choices, Choice{c.Statement, c.Why, c.ignored})
		}
	}
	return reading
}

func (d Database) askAboutIgnored(c candidate) string {
	ignored := `"` + shownText(strings.Join(c.ignored, `", "`)) + `"`
	if _, presence := d.inventory().Lookup(c.about.key); c.about.key != "" && presence == inventory.Absent {
		return noSuchKey(c.about.key)
	}
	if c.about.rows.Pattern == "*" || (c.about.table == nil && c.about.rows.Pattern == "") {
		return ""
	}
	var names []string
	for _, field := range c.about.family().Fields {
		names = append(names, field.Name())
	}
	for i := 0; c.about.table != nil && i < len(c.about.table.Columns); i++ {
		names = append(names, c.about.table.Columns[i].Name)
	}
	return fmt.Sprintf("The built-in drafter found %s but does not understand %s here: it fits no name, field or sampled value.%s What does it stand for?",
		c.about.display(), ignored, when(len(names) > 0, " The fields are "+list(names[:min(len(names), 12)])+"."))
}
