package grammar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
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
	// effect is the same for candidates that differ only in how they name the same keys.
	effect string
	// op is the rule's own, before a listing or a count becomes a scan.
	op providers.Op
	// linked has the offsets of the words that it gives a meaning, and tied those of the names, fields
	// and stored values among them.
	linked, tied []int
	// left is a request that it leaves undone, and implicit is as in [framing].
	left     string
	implicit bool
	// narrowed is true if an ignored word plainly means fewer rows, or other ones.
	narrowed bool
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
		main, siblings := r.with(r.tokens[:r.mainEnd()]), map[string]int{}
		for _, s := range r.sources {
			// Of many keys that fit alike, a few are enough for the question.
			if siblings[s.sibling]++; s.sibling != "" && siblings[s.sibling] > maxChoices && !r.mentionsMember(s) {
				continue
			}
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
	family := s.family()
	if s.key == "" {
		r.apply(s, false, (*query).deleteRows, (*query).expireRows, (*query).updateRows, (*query).insertRow,
			(*query).estimate, (*query).readRows)
		if len(family.ElementFields) > 0 && s.ids == nil && !s.subtree {
			r.apply(s, true, (*query).readRows)
		}
		return
	}
	r.apply(s, false, (*query).estimate, (*query).bits, (*query).geography, (*query).consumerGroups, (*query).trim,
		(*query).expireRows, (*query).adjust, (*query).updateRows, (*query).toggle, (*query).setString, (*query).changeMember,
		(*query).askMember, (*query).readFields, (*query).clearKey)
	if s.holdsElements() {
		r.apply(s, true, (*query).deleteRows, (*query).readRows)
	} else if family.Type == inventory.TypeHash && family.Value.Seen > 0 {
		r.apply(s, true, func(q *query) bool { return q.readRows() && q.intent.Op != providers.OpCountRows })
	}
}

// start returns a query that has accounted for its source alone.
func (r *reader) start(s *source, elements bool) query {
	q := query{attempt: attempt{sentence: r.sentence, used: s.words}, source: s, reader: r, elements: elements}
	q.columns = r.columnsOf(s, elements)
	q.mentioned = r.columnLinks(q.columns)
	return q
}

// apply runs rules on a source, each in every way that it branches.
func (r *reader) apply(s *source, elements bool, rules ...func(*query) bool) {
	start := r.start(s, elements)
	if s.words == 0 && s.families != nil && !start.isPointedAt() {
		return
	}
	// Each aside may hold a part of the request, or only talk about it.
	hidings := []span{r.aside &^ s.words, 0}
	for _, clause := range r.asides {
		hidings = append(hidings, r.aside&^clause&^s.words)
	}
	slices.Sort(hidings)
	for _, rule := range rules {
		for _, hidden := range slices.Compact(slices.Clone(hidings)) {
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

func (r *reader) targetOf(s *source) target {
	key, presence := r.inventory.Lookup(s.key)
	return target{name: s.key, kind: cmp.Or(key.Type, s.family().Type), presence: presence, words: s.words &^ r.aside,
		noun: s.noun &^ r.aside, assumptions: assumptions{spelled: s.spelled}}
}

// isPointedAt reports whether a source that is not named has anything that the objective mentions.
func (q *query) isPointedAt() bool {
	return q.ids != nil || q.family().ConsumerGroups != nil || slices.ContainsFunc(q.columns, func(c *column) bool {
		return c.isNamedIn(q) || slices.ContainsFunc(q.mentioned, func(l columnLink) bool {
			return l.column == c && !c.builtIn
		})
	}) || q.hasOpenWords()
}

// hasOpenWords reports whether the objective has an id, an amount or a verb that may yet fit the source.
func (q *query) hasOpenWords() bool {
	for i := range q.tokens {
		if q.isID(i) || q.isNumber(i) {
			return true
		}
	}
	return q.key == "" || q.reader.mentionsMember(q.source)
}

func (r *reader) mentionsMember(s *source) bool {
	family := s.family()
	return slices.ContainsFunc(r.tokens, func(t token) bool { return family.Member.Values[t.text] > 0 }) ||
		slices.ContainsFunc(family.ConsumerGroups, func(group string) bool { return len(r.links(group)) > 0 })
}

// applyCommands runs the rules of single commands on a key that was found by its links.
func (r *reader) applyCommands(main *sentence, s *source) {
	t := r.targetOf(s)
	var others []target
	for _, other := range r.sources {
		if other.key != "" && other.words != 0 && other.cost <= s.cost+1 && other.family().Type == s.family().Type {
			others = append(others, r.targetOf(other))
		}
	}
	start := r.start(s, s.holdsElements())
	for _, rule := range rulesFor(t) {
		p := parse{attempt: attempt{sentence: main, used: t.words}, target: t, inventory: r.inventory, others: others}
		if !rule(&p) {
			continue
		}
		doubt, ok := p.vet()
		q := start
		q.attempt, q.spent, q.incomplete = p.attempt, 1, p.question != "" && !p.offered
		q.sentence, q.used, q.question = r.sentence, p.used|s.words, cmp.Or(p.question, p.ambiguity(), doubt)
		if doubt != "" || q.incomplete {
			q.spent += margin
		}
		if len(p.intent.Others) > 0 || slices.ContainsFunc(p.intent.Members, func(m string) bool {
			return slices.Contains(p.fields(), m) || s.family().Member.Values[m] > 0
		}) {
			q.evidence++
		}
		// "Remove the lowest scores" is about more than one.
		if !ok || (p.intent.Op == providers.OpPop && p.intent.N == 0 && main.find("scores|"+things) != nil) {
			continue
		}
		other := q
		complete := r.offer(&q)
		if p.unclear != 0 {
			other.intent.Reverse = !other.intent.Reverse
			r.offer(&other)
		}
		if complete {
			return // the rules are in order, the most particular first
		}
	}
}

// writes reports whether the reading changes something, or would once its question is answered.
func (q *query) writes() bool {
	return !reads(q.intent.Op) && (!q.incomplete || q.startsAt(0, writeVerb) != 0)
}

// offer prices what a rule has left over and keeps the candidate. It reports whether the rule used every word.
func (r *reader) offer(q *query) bool {
	q.linked = q.used
	if !q.settleSource() {
		return false
	}
	left := q.leftovers()
	c := candidate{ignored: r.wordsAt(left.ignored), about: q.source, left: r.left,
		implicit: r.implicit}
	c.cost = r.cost + q.cost + q.spent + left.cost + q.priceOf(left.ignored)
	if c.Question = q.question; c.Question != "" {
		c.cost += doubtCost
	} else if left.ignored == 0 {
		c.Question = q.doubtOfRest(left)
	}
	c.Intent, c.bySample = r.finished(q), left.ignored == 0 && q.key == "" && (q.evidence > 0 || q.ids != nil)
	if c.Intent.Key == "" && q.rows.Pattern != "" {
		c.cost += queryCost
	}
	q.intent.Type, c.narrowed = "", q.narrows(left.ignored)
	c.linked, c.tied = q.offsets()
	c.hasAside = r.aside != 0
	c.op, c.effect = q.intent.Op, fmt.Sprint(q.keysMeant(), q.elements, q.intent)
	c.Why = strings.TrimSpace(explain(c.Intent) + " " + q.note)
	if left.passed != 0 {
		c.Why += " It passes over " + quoted(r.wordsAt(left.passed)) + "."
	}
	if q.incomplete {
		c.Intent, c.answerLink = providers.Intent{}, q.answerLink
		if q.answerAt >= 0 {
			c.answerAt = q.tokens[q.answerAt].end
		}
	}
	if q.unclear != 0 {
		c.unexplained = q.typed(q.unclear)
	} else if left.ignored.size() == 1 {
		c.unexplained = q.typed(left.ignored)
	}
	r.found = append(r.found, c)
	return left.ignored|left.passed == 0
}

func quoted(phrases []string) string { return `"` + shownText(strings.Join(phrases, `", "`)) + `"` }

func (q *query) offsets() (linked, tied []int) {
	for i := range q.linked.all() {
		linked = append(linked, q.tokens[i].start)
		if q.content(i) && (q.words.has(i) || q.isValue(i) || q.isField(i)) {
			tied = append(tied, q.tokens[i].start)
		}
	}
	return linked, tied
}

func (q *query) narrows(ignored span) bool {
	for i := range ignored.all() {
		describes := q.noun.first() == i+1 && q.plural(q.noun) && len(q.intent.Filters) == 0
		if describes || q.isNumber(i) ||
			q.is(i, qualifier+"|"+vague+"|"+negation+"|"+highest+"|"+lowest+"|keep|stay|instead") {
			return true
		}
	}
	return false
}

// priceOf is what it costs to ignore some words. A name or an id is seldom said in passing, and a verb
// that writes never.
func (q *query) priceOf(ignored span) (cost int) {
	for i := range ignored.all() {
		switch cost += ignoredCost; {
		case q.isID(i) || strings.ContainsAny(q.word(i), ":*") || (i == 0 && q.is(0, writeVerb)):
			cost += ignoredCost
		case q.namesGroup(i):
			cost += margin
		}
	}
	// A word that means nothing here may be another for the part of the name that was not said.
	if (q.loose || q.noun == 0) && ignored&^(q.known|q.fields) != 0 && !q.subtree && q.sibling == "" && len(q.places) > 0 {
		cost -= unsaidCost
	}
	return cost
}

// settleSource holds a reading against what was assumed to reach its source, and reports whether it stands.
func (q *query) settleSource() bool {
	if q.table == nil && q.rows.Pattern == "" {
		return true
	}
	if !q.isAboutSource() {
		return false
	}
	_, presence := q.reader.inventory.Lookup(q.key)
	switch absent := q.key != "" && presence == inventory.Absent; {
	case absent && q.intent.Op != providers.OpExists && q.intent.Op != providers.OpSet:
		q.question, q.spent = noSuchKey(q.key), q.spent+guessCost+2*q.cost
	case absent && !q.spelled && q.writes():
		q.suspect("There is no key %s. Should it be created?", q.display())
	default:
		q.suspect("%s", cmp.Or(q.doubtOfWrite(), q.doubtOfName()))
	}
	if q.subtree && q.peek(keysWord) != 0 {
		q.spent -= guessCost + 1
	} else if q.subtree && q.evidence > 0 && !q.spelled {
		q.spent += 2 * margin // the family that has the field comes first
	}
	return true
}

// isAboutSource reports whether anything points to the source. Of several clauses, one without a verb must itself.
func (q *query) isAboutSource() bool {
	switch {
	case q.evidence > 0:
		return true
	case q.reader.verbless && q.aside != 0 && q.used&^q.aside&(q.words|q.known) == 0:
		return false
	}
	return q.words != 0 || (q.subtree && q.namesAllKeys())
}

func (q *query) doubtOfName() string {
	if q.nameless != "" && q.evidence == 0 {
		return q.nameless
	}
	if q.sibling != "" && !q.seen {
		return q.sibling
	}
	if q.doubt == "" && q.loose && q.evidence == 0 && !q.tellsCollection() {
		return fmt.Sprintf("The objective does not give the whole name. Is %s meant?", q.display())
	}
	if q.key == "" && q.noun == 0 && q.ids == nil && !q.subtree &&
		(slices.Contains(q.intent.Columns, keyquery.Memory) || q.onlyRefers()) {
		return fmt.Sprintf("The objective does not name the rows. Is %s meant?", q.display())
	}
	return q.doubt
}

// onlyRefers reports whether all that points to the rows is the id of something else, which many kinds of row may have.
func (q *query) onlyRefers() bool {
	return q.evidence == 1 && len(q.intent.Filters) == 1 && slices.ContainsFunc(q.tokens, func(t token) bool {
		return t.number != "" && t.number == q.intent.Filters[0].Value.Text
	}) && q.intent.Filters[0].Is == providers.Equal && q.linked&q.nouns != 0
}

// tellsCollection reports whether what is asked of a collection tells it from the other keys of its owner.
func (q *query) tellsCollection() bool {
	switch links := q.family().Links; {
	case q.intent.Key == "" || !q.holdsElements():
		return false
	case q.writes():
		return len(q.intent.Members) > 0 && len(links) > 0 && arePeople(links[0].To) && q.find(person) != nil
	}
	strange := slices.ContainsFunc(slices.Collect((q.linked &^ q.words).all()), func(i int) bool {
		return q.isUnknown(i) && q.plural(one(i))
	})
	return q.intent.Op == providers.OpFirst && !strange || q.find(things+"|"+persons+"|who|headcount") != nil
}

func (q *query) doubtOfWrite() string {
	removes := q.startsAt(0, removeVerb) != 0
	switch {
	case !q.writes():
		// "Agent 3 is back" tells something, and may want it stored.
		tells := q.key != "" && q.isStatement(run(0, q.mainEnd())) && !strings.Contains(q.text, "?") && q.find(relative) == nil
		return when(tells, fmt.Sprintf("The objective asks for nothing yet. Should %s be read, or changed?", q.display()))
	case q.words == 0 && q.key == "" && (q.evidence < 3 || removes):
		return fmt.Sprintf("The objective does not say what to change. Is %s meant?", q.display())
	case removes && q.guessed != 0 && len(q.intent.Members) == 0:
		return fmt.Sprintf("No name here is %s. Is %s meant?", q.quote(q.guessed), q.display())
	case q.ids != nil || (q.evidence == 0 && removes && q.writeDoubt != ""):
		return q.writeDoubt
	}
	return q.doubtOfWholeKey()
}

// doubtOfWholeKey asks before a change to all of one key where something else may be meant.
func (q *query) doubtOfWholeKey() string {
	switch {
	case q.intent.Key == "" || len(q.intent.Members) > 0 || q.intent.N != 0:
	case q.intent.Op == providers.OpDelete && q.noun == 0 && q.evidence == 0 && q.words.size() == 1:
		return fmt.Sprintf("The objective gives only an id. Should %s be deleted?", q.display())
	case len(q.intent.Others) == 0 && !q.holdsElements() && q.within(q.all()&^q.aside, "those|these") != 0:
		return fmt.Sprintf("The objective speaks of several, and %s is one key. Is it meant?", q.display())
	case len(q.family().Links) > 0 && (q.find(things) != nil || q.plural(one(q.after(1, article+"|all"))&^q.words)) &&
		q.find("from|in|queue|list|set") == nil:
		return fmt.Sprintf("That changes %s, and not the keys that it lists. Is that meant?", q.display())
	}
	return ""
}

// namesAllKeys reports whether a reading of the whole database is about keys as such.
func (q *query) namesAllKeys() bool {
	return q.find("keys|key|everything|anything|keyspace") != nil || q.incomplete ||
		slices.ContainsFunc(q.intent.Filters, func(f providers.Filter) bool { return f.Column == "type" })
}

func noSuchKey(key string) string {
	return fmt.Sprintf("There is no key %s. Which one do you mean?", shown(key))
}

// finished returns a query's intent with its source in it. Keys are listed by a scan where that finds just them.
func (r *reader) finished(q *query) providers.Intent {
	intent := q.intent
	if intent.Table = q.table; intent.Key != "" || q.rows.Pattern == "" {
		return intent
	}
	rows := q.rows
	rows.Pattern, rows.Elements = r.shortest(q.source), q.elements
	intent.Keys, intent.Filters = &rows, slices.Concat(r.narrowed(q.source, q.elements), intent.Filters)
	prefix, suffix, _ := strings.Cut(rows.Pattern, "*")
	plain := len(intent.Filters) == 0 && rows.Via == "" && !q.elements && !strings.ContainsAny(prefix+suffix, `*?[\`)
	switch {
	case plain && intent.Op == providers.OpSelect && slices.Equal(intent.Columns, []string{"key"}) && intent.N == 0:
		return providers.Intent{Op: providers.OpScan, Prefix: prefix, Suffix: suffix}
	case q.elements && q.key != "" && intent.Op == providers.OpSelect && intent.OrderBy == "score" &&
		len(intent.Filters)+len(intent.Columns) == 0:
		return providers.Intent{Op: providers.OpFirst, Key: q.key, Type: inventory.TypeZSet, N: intent.N,
			Reverse: intent.Reverse}
	case plain && intent.Op == providers.OpCountRows:
		return providers.Intent{Op: providers.OpCountKeys, Prefix: prefix, Suffix: suffix}
	}
	return intent
}
