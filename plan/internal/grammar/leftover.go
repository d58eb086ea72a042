package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// A word that no rule took is judged by where it stands. One that could pick other rows, or name
// another thing, is ignored, and keeps the reading from being the draft. The rest are passed over.

// leftovers are the words that a reading did not link to anything.
type leftovers struct {
	ignored, passed span
	cost            int
}

// operator words change a meaning wherever they stand.
const operator cue = negation + "|" + highest + "|" + lowest + "|" + newest + "|" + oldest + "|" +
	average + "|" + spread +
	"|sum|median|percent|percentage|ratio|rate|share|difference|than|over|under|above|below|before|after|since|until|between|or|if|unless|per|by|" +
	"vs|versus|exclusive|excluded|first|same|other|more|less|half|double|twice|duplicate|duplicates|empty|stale|unused|expired|week|month|year|hour|day|ago|soon|recently|often|why|should"

func (q *query) leftovers() (left leftovers) {
	q.takeSmallTalk()
	for i := range (q.free() &^ q.aside).all() {
		switch {
		case q.repeatsName(i):
		case !q.passes(i):
			left.ignored |= one(i)
		case q.isUnknown(i) || q.known.has(i):
			left.passed |= one(i)
		}
	}
	if left.passed.size() > 3 {
		left.ignored, left.passed = left.ignored|left.passed, 0
	}
	left.cost += q.unusedNames()
	for _, clause := range q.reader.asides {
		ignored, cost := q.weighAside(clause)
		left.ignored, left.cost = left.ignored|ignored, left.cost+cost
	}
	return left
}

// unusedNames prices the words that name something in this database and nothing in this reading,
// since another reading may have a use for them.
func (q *query) unusedNames() (cost int) {
	for i := range (q.known &^ q.words &^ q.referred).all() {
		used := q.linked.has(i) && (q.isField(i) || q.isValue(i))
		if !used && !q.is(i, functionWord+"|key|keys") && !q.repeatsName(i) && (!q.aside.has(i) || q.nouns.has(i)) {
			cost += synonymCost
		}
	}
	return cost
}

// takeSmallTalk accounts for the words that mean nothing, unless this database gives them a meaning.
func (q *query) takeSmallTalk() {
	var meant, values span
	if q.key == "" {
		meant = q.peek("out of")
		if q.intent.Op == providers.OpSelect && q.isTotalAsked() {
			meant |= q.peek(total + "|how much")
		}
		meant, values = meant|q.meantSmallTalk(), q.freeValues()
	}
	if !q.writes() && q.is(0, writeVerb+"|keep") && !q.is(0, "give") {
		meant |= one(0) & q.free()
	}
	if q.intent.Op == providers.OpLength {
		meant |= q.peek("each|across")
	}
	if !q.readsPart() {
		values |= q.peek("how many") & q.aside
	}
	for _, place := range q.find(software) {
		q.claim(place &^ q.nouns)
	}
	q.takeFiller(filler + "|" + chatter + "|#")
	if q.key == "" && q.table == nil {
		q.take(keyNouns + "|" + keysWord)
	}
	if !q.writes() {
		q.take(asking + "|" + readChatter)
	}
	q.used &^= meant&^q.aside | values
}

// meantSmallTalk returns the small words that may pick among many rows: names, and what could be another
// word for a state.
func (q *query) meantSmallTalk() (meant span) {
	const stateLike cue = "going on|going|happening|open|done|run|ran|gone|live|remaining|available|due|sent|flagged|registered|enqueued|" +
		"back|stuck|received|submitted|seen|held|saved|current|tracked|listed"
	stated := q.hasOpenState()
	for _, place := range q.find(stateLike) {
		if stated && place.first() > 0 && !q.linked.has(q.after(place.end(), article+"|on|in|to|by|for|from|at")) {
			meant |= place & q.free()
		}
	}
	for i := range q.free().all() {
		if q.nouns.has(i) && q.isGrammar(i) && !q.is(i, functionWord+"|"+thing+"|"+things+"|"+keyNouns+"|"+readVerb) {
			meant |= one(i)
		}
	}
	return meant
}

func (q *query) freeValues() (values span) {
	for i := range q.free().all() {
		if q.isValue(i) && !q.repeatsName(i) {
			values |= one(i)
		}
	}
	return values
}

func (q *query) isTotalAsked() bool {
	return q.intent.OrderBy == "" && q.peek("how much|total|in total|altogether|combined") != 0
}

// isUnknown reports whether a token is a word that means nothing to the grammar or in this database.
func (q *query) isUnknown(i int) bool {
	return q.tokens[i].root != "" && !q.isNumber(i) && !q.known.has(i) && !q.isGrammar(i) && !q.is(i, operator+"|"+thing+"|"+things) &&
		!q.isValue(i)
}

// isValue reports whether a token is in a value that the source's rows have.
func (q *query) isValue(i int) bool {
	return (!q.isGrammar(i) || (i > 0 && q.noun.has(i+1) && !q.is(i, functionWord))) &&
		slices.ContainsFunc(q.columns, func(c *column) bool {
			return slices.ContainsFunc(q.valueLinks(c.sample), func(v storedValue) bool { return v.words.has(i) && !v.piece })
		})
}

func (q *query) isField(i int) bool {
	return slices.ContainsFunc(q.mentioned, func(l columnLink) bool { return l.words.has(i) && !l.builtIn })
}

// repeatsName reports whether a word is one more mention of the source's name.
func (q *query) repeatsName(i int) bool {
	if q.is(i-1, "by|per|each") || (q.free().has(i+1) && (q.isID(i+1) || q.isNumber(i+1))) {
		return false
	}
	return slices.ContainsFunc(q.nameWords(), func(part string) bool {
		return slices.ContainsFunc(slices.Concat(q.wordLinks(part), q.initials(part)), func(m mention) bool {
			return m.words.has(i)
		})
	})
}

// nameWords returns the words in the fixed parts of the source's name.
func (q *query) nameWords() (parts []string) {
	if q.spelled {
		return words.Split(q.rows.Pattern)
	}
	for _, p := range slices.Concat(q.places, q.idPlaces) {
		parts = append(parts, words.Split(p.Text)...)
	}
	return parts
}

// passes reports whether a word of the request can be passed over.
func (q *query) passes(i int) bool {
	switch {
	case !q.isLoneWord(i) || (q.table == nil && q.rows.Pattern == ""):
		return false
	case q.namesRows(i), q.completesField(i), q.leadsToCondition(i), q.isSmallWord(i):
		return true
	case q.isValue(i) || q.isField(i) || q.fields.has(i) || q.nouns.has(i) && !q.isVerb(i):
		return false
	case q.is(i, operator+"|"+qualifier):
		return q.isSetting() && !q.is(i, negation)
	}
	if q.writes() {
		return q.paraphrases(i) || q.classifies(i) || (q.key == "" && strings.HasSuffix(q.word(i), "ed") && q.isVerb(i) && q.relates(i))
	}
	return q.paraphrases(i) || q.classifies(i) || q.passesInRead(i)
}

// isLoneWord reports whether a token is a word, and no label of an id that was left over too.
func (q *query) isLoneWord(i int) bool {
	return q.tokens[i].root != "" && !q.isNumber(i) && !q.is(i+1, "#") && (!q.isID(i+1) || !q.free().has(i+1))
}

// isSmallWord reports whether a word is an auxiliary or an adverb.
func (q *query) isSmallWord(i int) bool {
	word := q.word(i)
	adverb := len(word) > 6 && strings.HasSuffix(word, "ly") && q.isUnknown(i) && !q.is(i, "monthly|quarterly|nightly|previously|formerly|originally|partially|wrongly") &&
		(!q.writes() || q.intent.Op == providers.OpDelete || q.intent.Op == providers.OpDeleteRows)
	return adverb || q.is(i, "was|were|been|be|being|has|have|had|does|did|do|will|exactly|altogether|went|came|got|belonging|belong|belongs") ||
		(q.is(i, "to|with|under|over|against|through|via|about") && q.linked.has(q.after(i+1, article+"|to")) && !q.isNumber(i+1) && q.evidence > 0) ||
		(q.is(i, "over|during") && q.linked.has(i+1) && q.tokens[i+1].date != "") || (q.is(i, "cached") && !q.nouns.has(i))
}

// paraphrases reports whether a word stands beside a field's name that was said only in part, as
// "yearly" does in "yearly premium" for annualPremium. Beside a flag it could be a denial.
func (q *query) paraphrases(i int) bool {
	return slices.ContainsFunc(q.mentioned, func(l columnLink) bool {
		beside := (l.words.has(i+1) && !q.namesGroup(i+1)) || (l.words.has(i-1) && !q.isVerb(i))
		return beside && l.words&^(q.linked&^q.words) == 0 && !l.builtIn && (l.cost >= partCost || len(l.path) > 1) &&
			l.words.size() < len(words.Split(l.name)) &&
			(l.kind != inventory.Flag || q.is(i, "passed|completed|enabled|using"))
	})
}

// classifies reports whether a noun only says what the value or the name before it is: "cash rides", "the
// design channel".
func (q *query) classifies(i int) bool {
	switch {
	case !q.linked.has(i-1) || q.isVerb(i) || (q.content(i+1) && q.free().has(i+1)):
		return false
	case q.words.has(i - 1):
		return q.key != "" && len(q.intent.Members) > 0 && !q.plural(one(i))
	}
	return q.isValue(i-1) && q.noun != 0 && q.key == "" && (q.noun.first() < i-1 || !q.plural(one(i)))
}

func (q *query) passesInRead(i int) bool {
	switch {
	case q.readsPart() || q.isSetting():
		return i > 0 && !q.is(i+1, "of|and|,") && !q.isNumber(i+1) && !q.is(i-1, "and")
	case q.intent.Op == providers.OpRead && q.is(i-1, "their") && q.is(i-2, "and|with") && len(q.family().Links) == 0:
		return true
	case q.intent.Op == providers.OpFirst && q.is(i-1, highest+"|"+lowest):
		return strings.HasSuffix(q.word(i), "ing") || strings.HasSuffix(q.word(i), "ed") || q.is(i, "popular|active|frequent|common")
	}
	return q.isVerb(i) && q.relates(i) || q.isIdiom(i)
}

// isIdiom reports whether a word is in a phrase that picks nothing: "the biggest we ever made",
// "the default queue" where that is the only one, "waiting for a car".
func (q *query) isIdiom(i int) bool {
	if q.key == "" {
		return q.is(i-1, "ever") && q.is(i-2, "we|have") && q.intent.OrderBy != ""
	}
	return (q.is(i, "default|main") && q.words.has(i+1)) || (q.is(i-1, "a|an") && q.is(i-2, "for"))
}

// leadsToCondition reports whether a "by" only introduces a value: "cancelled by the system".
func (q *query) leadsToCondition(i int) bool {
	next := q.after(i+1, article)
	return q.is(i, "by") && q.linked.has(next) && len(q.intent.Filters) > 0 &&
		(q.isValue(next) || q.isID(next) || q.isID(next+1) || q.isNumber(next+1) || q.referred.has(next))
}

// isSetting reports whether the request reads one plain value whose name it gives in several words.
func (q *query) isSetting() bool {
	family := q.family()
	return q.key != "" && q.intent.Op == providers.OpRead && family.Value.Seen > 0 &&
		family.Type == inventory.TypeString &&
		!q.hasID() && q.noun.size() > 1
}

// readsPart reports whether the answer is one named part of one key, which no other word could narrow.
func (q *query) readsPart() bool {
	parts := []providers.Op{providers.OpReadMembers, providers.OpRank, providers.OpTTL, providers.OpPending,
		providers.OpPosition, providers.OpDistance, providers.OpRead}
	return q.key != "" && !q.loose && q.spent <= partCost+1 && (q.evidence > 0 || q.intent.Op == providers.OpTTL) &&
		!q.holdsElementsWhole() && slices.Contains(parts, q.intent.Op)
}

func (q *query) holdsElementsWhole() bool {
	return q.intent.Op == providers.OpRead && q.holdsElements()
}

// completesField reports whether a word only says what kind of thing the field beside it is: "battery level".
func (q *query) completesField(i int) bool {
	const kinds cue = "level|number|count|amount|code|name|type|types|value|values|status|flag|address|id|ids|time|date|metrics|stats|score|size|balance|string|message|field|fields|method|class|category|tier|reason|limit|rate|setting|url|page|version|versions|addresses|names|codes"
	beside := q.linked &^ q.words
	// "Course level" is a field of the course.
	return q.evidence > 0 && q.is(i, kinds) && (!q.known.has(i) || !q.namesGroup(i-1) || q.is(i, "id|ids")) &&
		(beside.has(i-1) && q.content(i-1) && !q.isNumber(i-1) || beside.has(i+1) && q.isField(i+1))
}

// namesRows reports whether a word only says what kind of thing a row or an element is.
func (q *query) namesRows(i int) bool {
	family := q.family()
	switch {
	case q.is(i, anyone):
		return q.words == 0 || q.key != "" || q.evidence > 0 || len(q.intent.Filters) > 0
	case q.table != nil:
		return q.is(i, rowNouns)
	case q.completesName(i), q.referred.has(q.before(i, article)) && q.plural(one(i)):
		return true
	case q.key != "" && (q.holdsElements() || family.Encoding != "" || family.Value.Kind == inventory.Number):
		return q.namesElements(i)
	}
	return q.namesKeys(i) || q.namesPeople(i) ||
		slices.ContainsFunc(family.Segments, func(s inventory.Segment) bool { return q.is(i, classNouns[s.Class]) })
}

// namesKeys reports whether a word is a general one for keys, or the only noun for keys that their fields point to.
func (q *query) namesKeys(i int) bool {
	switch {
	case q.is(i, "queue|stream|board"):
		return q.holdsElements() || q.ids != nil || (q.evidence > 0 && !q.nouns.has(i)) ||
			(q.linked.has(i-1) && q.words.size() > 1)
	case q.is(i, thing+"|"+things):
		return (q.words != 0 || q.evidence > 0) && (!q.namesGroup(i) || q.key != "")
	}
	return q.key == "" && q.noun == 0 && !q.writes() && q.isHead(i) && !q.namesGroup(i) &&
		(q.evidence > 1 || q.isRowID(i) || q.linksField())
}

// namesPeople reports whether a word for people fits rows that are people, or are each someone's.
func (q *query) namesPeople(i int) bool {
	if !q.is(i, person+"|"+persons) || q.namesGroup(i) {
		return false
	}
	counters := q.measure() != nil && len(q.intent.Filters) > 0
	return q.evidence > 0 && arePeople(q.family()) ||
		q.is(i, persons) && (q.referred != 0 || counters ||
			(q.noun == 0 && !q.writes() && (q.linksField() || q.evidence > 0 && len(q.family().Fields) == 0)))
}

// classNouns are what people call the ids of a class.
var classNouns = map[inventory.Class]cue{
	inventory.ClassAddress: "ip|ips|address|addresses|hosts|clients|domains|servers", inventory.ClassDate: "day|days|date|dates|daily|dailies",
	inventory.ClassEmail: "email|emails|addresses|accounts|users", inventory.ClassInt: "ids", inventory.ClassUUID: "ids",
	inventory.ClassID: "ids|token|tokens|codes",
}

// linksField reports whether the reading rests on a field that the objective calls by its very name.
func (q *query) linksField() bool {
	return slices.ContainsFunc(q.mentioned, func(l columnLink) bool {
		return l.words&^q.linked == 0 && !l.builtIn && !l.isGeneral() && !l.isID() &&
			(l.cost == 0 || l.cost == formCost && l.isTime() && !q.isValue(l.words.first()))
	})
}

// isRowID reports whether a word names a field that tells the rows apart, as "teams" does team_id.
func (q *query) isRowID(i int) bool {
	return slices.ContainsFunc(q.mentioned, func(l columnLink) bool {
		return l.words == one(i) && l.isID() && len(l.sample.Values) == l.sample.Seen
	})
}

// namesElements reports whether a word says what one key holds or counts.
func (q *query) namesElements(i int) bool {
	family := q.family()
	if slices.ContainsFunc(family.Links, func(link inventory.Link) bool {
		return words.SetOf(link.Prefix).Names(q.word(i))
	}) {
		return true
	}
	// The set of queues holds no jobs.
	if q.plural(one(i)) && q.plural(q.noun) && q.is(q.before(q.noun.first(), article), "all|across") {
		return false
	}
	if len(family.Links) > 0 && q.is(i, "messages|msgs|events") && arePeople(family.Links[0].To) {
		return false
	}
	if q.is(i, thing+"|"+things+"|"+persons) {
		// Elements have no expiry of their own.
		return !q.plural(one(i)) || (q.intent.Op != providers.OpExpire && q.intent.Op != providers.OpPersist)
	}
	return q.isOwnNoun(i)
}

// isOwnNoun reports whether a noun that is no general one can only mean a collection's elements.
func (q *query) isOwnNoun(i int) bool {
	family := q.family()
	// Where the sample tells what the elements are, another noun may mean only some of them.
	if len(family.Links)+len(family.ElementFields) > 0 || q.is(i, notElements) || q.namesGroup(i) && q.loose {
		return false
	}
	inside := q.within(run(i, q.words.end()), "in|on|inside|from|off") != 0
	// A name that has a plural says itself what the elements are.
	free := q.is(i, commonElements) || (q.holdsElements() && !q.loose && !slices.ContainsFunc(q.nameWords(), words.Plural))
	return free && q.isHead(i) && (inside || !q.hasID()) ||
		len(q.intent.Members) > 0 && q.linked.has(i-1) && !q.words.has(i-1) && (q.seen || q.tokens[i-1].quoted)
}

// arePeople reports whether some keys are those of people, going by their name and fields.
func arePeople(family *inventory.Family) bool {
	const personal cue = "email|username|handle|phone|firstname|nickname"
	return slices.ContainsFunc(family.Segments, func(s inventory.Segment) bool {
		return person.has(words.Form(s.Text))
	}) ||
		slices.ContainsFunc(family.Fields, func(f *inventory.Field) bool {
			name := words.Form(f.Name())
			return personal.has(name) || (name == "name" && !f.Repeats())
		})
}

// isHead reports whether a plural is what the request counts or lists.
func (q *query) isHead(i int) bool {
	lead := i - 1
	for q.is(lead, article) || (q.linked.has(lead) && q.content(lead) && !q.words.has(lead)) {
		lead--
	}
	return q.plural(one(i)) && !q.is(i, notElements) &&
		(lead < 0 || q.endsAt(lead+1, howMany+"|"+readVerb+"|"+every+"|"+highest+"|"+lowest+"|"+newest+"|"+oldest+"|which|what|me|any|last|first|unique|distinct|total|are") != 0)
}

// completesName reports whether a noun only ends the name before it: "task results", "worker processes".
func (q *query) completesName(i int) bool {
	switch {
	case !q.words.has(i-1) || q.tokens[i-1].root == "" || !q.isPlainNoun(i):
		return false
	case q.key == "" && q.plural(one(i-1)), q.key != "" && q.plural(one(i)) && slices.ContainsFunc(q.nameWords(), words.Plural):
		return false
	case q.key != "" && (q.is(i-1, thing) || (q.plural(one(i-1)) && q.noun.size() < 2) || (q.nouns.has(i) && !q.hasID())):
		return false
	// "Driver complaints" are no drivers, unless something else points to these rows.
	case len(q.family().Fields) > 0:
		return q.plural(one(i)) && len(q.intent.Filters)+q.evidence > 0 && (!q.writes() || q.isField(i))
	}
	return !q.writes() || q.words.size() > 1 || strings.HasSuffix(q.word(i-1), "ed")
}

func (q *query) isPlainNoun(i int) bool {
	return !q.isGrammar(i) && !q.isVerb(i) && !q.is(i, notElements+"|"+operator+"|"+qualifier) && !q.isValue(i) &&
		!q.namesGroup(i)
}

// namesGroup reports whether a word is the prefix of some keys.
func (q *query) namesGroup(i int) bool { return q.reader.namesGroup(i) }

func (r *reader) namesGroup(i int) bool {
	return r.inventory.GroupOf(words.Stem(r.word(i))+":") != nil || r.inventory.GroupOf(r.word(i)+":") != nil
}

// isVerb reports whether a word stands where a verb does, and not as an adjective.
func (q *query) isVerb(i int) bool {
	if q.is(i-1, "we|i|you|they|he|she|who") {
		return true
	}
	if word := q.word(i); strings.HasSuffix(word, "ed") || strings.HasSuffix(word, "ing") ||
		(q.is(i+1, "by") && !words.Plural(word)) {
		return !q.content(i+1) || q.isID(i+1) || ((q.is(i-1, finite) || q.noun.has(i-1)) && q.linked.has(i+1))
	}
	return q.within(run(0, i), "do|does|did") != 0 && q.linked.has(i-1) && !q.content(i+1)
}

// hasOpenState reports whether the rows have a state that no condition is about, for which an unknown word could stand.
func (q *query) hasOpenState() bool {
	return slices.ContainsFunc(q.columns, func(c *column) bool { return c.isState() && !q.isFiltered(c) })
}

// hasAnswer reports whether a record that is read whole has a field of the kind that the question asks for.
func (q *query) hasAnswer() bool {
	kinds := map[string]cue{"who": "by", "why": "reason|error|exception|message"}
	return q.intent.Op == providers.OpRead && slices.ContainsFunc(q.columns, func(c *column) bool {
		return !c.builtIn && c.lastWord() != "" && kinds[q.word(0)].has(c.lastWord())
	})
}

// relates reports whether a verb only ties the rows to something that was linked: "jobs handled by atlas".
func (q *query) relates(i int) bool {
	if q.key != "" && !q.holdsElements() {
		return !q.loose && (len(q.family().Fields) == 0 || q.hasAnswer())
	}
	object := q.after(i+1, article+"|up|out|by|on|in|at|to|for|from|with|into|under|via|through|our")
	if q.key != "" && len(q.intent.Filters) == 0 {
		return q.words.has(object) || (q.words>>object != 0 && object > i+1) || (q.is(i-1, "we|i") && q.words>>i == 0)
	}
	return q.relatesRows(i, object)
}

func (q *query) relatesRows(i, object int) bool {
	if i == 1 && q.is(0, "who") {
		return false // it asks for someone, and not for the rows
	}
	// The field says what is added up, whatever was done: "how many clicks did we get".
	if q.intent.Op == providers.OpSum && q.evidence > 0 && q.is(i-1, "we") && !q.hasOpenState() {
		return true
	}
	if q.is(i+1, "by|with|via") && q.linked.has(object) && q.isValue(object) && !q.writes() {
		return true
	}
	return q.linked.has(object) && (!q.isField(object) || q.isID(object+1) || q.isNumber(object+1)) && !q.hasOpenState()
}
