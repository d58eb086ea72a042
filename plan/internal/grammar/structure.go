package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// The rules here are about one key, and go by what the sample showed of it.

// onKey sets the intent's operation on the source's key.
func (q *query) onKey(op providers.Op) bool {
	q.intent.Op, q.intent.Key, q.intent.Type = op, q.key, q.family().Type
	for _, noun := range typeNouns {
		if noun.kind == q.intent.Type {
			q.take(noun.exact + "|" + noun.loose)
		}
	}
	return true
}

// takeMember accounts for the first member that the objective gives.
func (q *query) takeMember() bool {
	for _, seen := range []bool{true, false} {
		for i := range q.free().all() {
			if q.try(func() bool {
				member, ok := q.memberAt(i)
				q.intent.Members = append(slices.Clip(q.intent.Members), member)
				return ok && q.seen == seen
			}) {
				return true
			}
		}
	}
	return false
}

func (q *query) takeMembers(n int) bool {
	for len(q.intent.Members) < n && q.takeMember() {
	}
	return len(q.intent.Members) == n
}

// estimate reads a HyperLogLog, or several as one.
func (q *query) estimate() bool {
	if q.family().Encoding != inventory.HyperLogLog || q.startsAt(0, yesOrNo) != 0 {
		return false
	}
	if q.key != "" && q.orders("add|record|count in") {
		q.take("to")
		return q.takeMember() && q.onKey(providers.OpObserve)
	}
	names := q.takeKeysAlike()
	if len(names) == 0 || q.startsAt(0, writeVerb) != 0 && !q.is(0, "give") {
		return false
	}
	q.take(howMany + "|" + total + "|" + persons + "|unique|uniques|distinct|different|across|roughly|approximately|estimate|cardinality|size|hll|hyperloglog|active|both|over|between|value")
	q.onKey(providers.OpEstimate)
	q.intent.Key, q.intent.Others = names[0], names[1:]
	return true
}

// takeKeysAlike returns the source's key with others of its family that are listed, or its keys of some period.
func (q *query) takeKeysAlike() (names []string) {
	const most = 100
	family := q.family()
	if q.key != "" {
		names = []string{q.key}
		for _, other := range q.reader.sources {
			extra := other.words &^ q.words
			if other.key != "" && other.ids == nil && other.family().Encoding == family.Encoding &&
				extra.first() > q.words.first() &&
				q.is(q.before(extra.first(), article+"|on|for"), "and|,|or|plus|+") && q.peek("between") == 0 && q.claim(extra) {
				names = append(names, other.key)
			}
		}
		return names
	}
	q.takeConditions()
	bounds := q.intent.Filters
	q.intent.Filters = nil
	for _, name := range family.Names {
		if inventory.MatchGlob(q.rows.Pattern, name) && !slices.ContainsFunc(bounds, func(f providers.Filter) bool {
			at := slices.IndexFunc(strings.Split(name, ":"), func(part string) bool {
				return len(part) == len(f.Value.Text) && part[0] <= '9'
			})
			return at < 0 || (segmentAt(name, at) < f.Value.Text) != (f.Is == providers.Less)
		}) {
			names = append(names, name)
		}
	}
	if len(names) > most || q.peek("unique|distinct|uniques|across|different") == 0 || !q.reader.inventory.Complete {
		return nil
	}
	return names
}

// bits reads and sets a bitmap.
func (q *query) bits() bool {
	if q.family().Encoding != inventory.Bitmap {
		return false
	}
	q.take("bit|bits|bitmap|offset|active|" + persons)
	at := q.freeNumber()
	if at < 0 {
		q.take("set|unique|" + total)
		return q.take(howMany) && q.onKey(providers.OpCountBits)
	}
	q.intent.Members = []string{q.tokens[at].number}
	q.used |= run(q.before(at, "#|id|"+person)+1, at+1)
	if q.orders("set|mark|flag|record|clear|unset|unmark") {
		q.take("as")
		q.intent.Values = []string{map[bool]string{true: "0", false: "1"}[q.is(0, "clear|unset|unmark") ||
			q.take("not|to 0")]}
		return q.onKey(providers.OpSetBit)
	}
	q.take("set|" + whether)
	return q.peek(howMany) == 0 && q.onKey(providers.OpBit)
}

// geography reads where members are, how far apart, and what is near one.
func (q *query) geography() bool {
	if q.family().Encoding != inventory.Geo {
		return false
	}
	units := map[string]string{"km": "km", "kilometer": "km", "kilometre": "km", "m": "m", "meter": "m", "metre": "m",
		"mi": "mi", "mile": "mi", "ft": "ft", "foot": "ft"}
	for i := range q.free().all() {
		if number, unit, place := q.unitAt(i); number != "" && units[words.Stem(unit)] != "" && q.claim(place) {
			q.intent.Values = []string{number, units[words.Stem(unit)]}
			q.take("within|near|around|radius|nearby|close to|away|closest|nearest|less than|under|" + every)
			return (q.takeCoordinates() || q.takeMember()) && q.onKey(providers.OpNearby)
		}
	}
	if q.take("distance|how far") {
		q.intent.Values = []string{map[bool]string{true: "mi", false: "km"}[q.take("miles|mi")]}
		q.take("between|apart|away|km|kilometers|kilometres")
		return q.takeMembers(2) && q.onKey(providers.OpDistance)
	}
	asked := q.find("where|location|position|coordinates|coords|located|lat|latitude|gps") != nil
	q.take("where|location|position|coordinates|coords|located|lat|lon|lng|long|latitude|longitude|gps|last known")
	return asked && q.takeMember() && q.onKey(providers.OpPosition)
}

// takeCoordinates accounts for two numbers, which people write with the latitude first.
func (q *query) takeCoordinates() bool {
	first := q.freeNumber()
	second := q.after(first+1, ",|and|lon|lng|long|longitude|lat|latitude")
	if first < 0 || !strings.Contains(q.word(first), ".") || decimal(q.word(second)) == "" {
		return false
	}
	q.intent.Members = []string{q.tokens[second].number, q.tokens[first].number}
	if q.is(first-1, "lon|lng|long|longitude") {
		slices.Reverse(q.intent.Members)
	} else if !q.is(first-1, "lat|latitude") {
		q.note = "The latitude is taken to come first."
	}
	q.take("lon|lng|long|longitude|lat|latitude")
	q.used |= run(first, second+1)
	return true
}

// consumerGroups reads what a stream's groups have pending, their lag and their consumers.
func (q *query) consumerGroups() bool {
	groups := q.family().ConsumerGroups
	if q.family().Type != inventory.TypeStream || (len(groups) == 0 && q.words == 0) {
		return false
	}
	for _, group := range groups {
		if links := q.links(group); len(links) > 0 && q.claim(links[0].words) {
			q.intent.Members, q.evidence, q.seen = []string{group}, q.evidence+1, true
		}
	}
	op := providers.OpGroups
	switch {
	case q.take("pending|unacked|unacknowledged|not acked|not acknowledged|not been acked|stuck|un-acked|in flight"):
		op = providers.OpPending
	case q.take("lag|lagging|behind|how far behind|backlog|consumer groups|groups|caught up|keeping up"):
	case q.take("consumers|consuming|workers|readers"):
		op = providers.OpConsumers
	default:
		return false
	}
	q.take("group|consumer|consumers|consumer group|how much|" + howMany + "|reading|by")
	if len(groups) == 1 && op != providers.OpGroups {
		q.intent.Members = groups
	}
	if op == providers.OpGroups || len(q.intent.Members) == 0 {
		op, q.intent.Members = providers.OpGroups, nil
	}
	q.evidence += min(len(groups), 1)
	return q.onKey(op)
}

// trim keeps only one end of a collection.
func (q *query) trim() bool {
	kind := q.family().Type
	if !isCollection(kind) || kind == inventory.TypeSet || !q.orders("trim|cap|keep|truncate|shrink|cut|limit|prune|only keep") {
		return false
	}
	q.take("only|just|to|down|keep|keeping|at most|max|maxlen|about|length")
	head, tail := q.take("first|lowest|bottom"), q.take("last|top|highest|best")
	recent := q.take(newest)
	if q.intent.N, _ = q.count(); q.intent.N == 0 {
		return q.lacks(q.mainEnd()-1, "to", "How many entries should %s keep?", q.display())
	}
	q.intent.Reverse = !head
	if kind != inventory.TypeStream && !head && !tail && (kind == inventory.TypeList || !recent) {
		q.intent.Reverse = q.branch(2) == 0
		q.suspect("Which end of %s should be kept, the first or the last?", q.display())
	}
	return (!head || kind != inventory.TypeStream) && q.onKey(providers.OpTrim)
}

// adjust adds to or takes from a number: a field, a member's score, or the key's value.
func (q *query) adjust() bool {
	less := q.startsAt(0, lossVerb) != 0
	if !q.orders(gainVerb + "|" + lossVerb) {
		return false
	}
	link, isField := q.takeColumn(func(l columnLink) bool { return l.isNumber() && !l.builtIn && len(l.path) == 1 })
	at := q.amountPlace(link.words)
	if at < 0 || q.is(at-1, "to|from") || (q.is(0, "take") && q.find("from|off|away") == nil) || !q.claim(one(at)) {
		return false
	}
	amount := quantity{q.tokens[at].number, one(at)}
	if isField {
		amount = q.amountAt(at, link.column)
	}
	q.used, q.intent.Values = q.used|amount.words, []string{when(less, "-") + amount.text}
	q.take("with|to|by|more|extra|another|back|away|up|units|points|bonus")
	switch family := q.family(); {
	case isField:
		q.intent.Members = link.path
		return family.Type == inventory.TypeHash && q.onKey(providers.OpIncrement)
	case family.Type == inventory.TypeString:
		return family.Value.Kind == inventory.Number && q.onKey(providers.OpIncrement)
	case family.Type == inventory.TypeZSet || family.Value.Kind == inventory.Number:
		q.take(scoreWord)
		return q.takeMember() && q.seen && q.onKey(providers.OpIncrement)
	}
	return false
}

// amountPlace returns the free number that is an amount, and not an id: the one after "by", or the last before
// its noun.
func (q *query) amountPlace(noun span) int {
	at := -1
	for i := range (q.free() &^ q.aside).all() {
		labelled := q.is(q.before(i, idLink), person+"|"+thing)
		if q.tokens[i].number != "" && !labelled && (at < 0 || q.is(i-1, "by") || noun.has(i+1) || q.is(i+1, scoreWord)) {
			at = i
		}
	}
	return at
}

// changeMember adds a member or removes one. The verb may be the key's own word, as "block" is for blocked_ips.
func (q *query) changeMember() bool {
	op := q.takeMemberVerb()
	if op == "" {
		return false
	}
	q.intent.Op = op
	ok := q.takeMember()
	for ok && q.peek("and|,")&^q.aside != 0 && q.takeMember() {
		q.take("and")
	}
	if ok && op == providers.OpRemove && !q.seen && q.family().Member.Whole {
		q.suspect("%s has no member %s. Which one do you mean?", q.display(), list(q.intent.Members))
	}
	return ok && q.onKey(op)
}

// takeMemberVerb accounts for a verb that adds or removes a member, and returns which it does.
func (q *query) takeMemberVerb() providers.Op {
	kind, verb := q.family().Type, q.word(0)
	named := func(verb string) bool {
		return verb != "" && slices.ContainsFunc(words.Split(q.key), func(part string) bool {
			return part != q.word(0) && words.Root(strings.TrimSuffix(part, "list")) == words.Root(verb)
		})
	}
	switch undone, _ := strings.CutPrefix(verb, "un"); {
	case !q.holdsElements() || kind == inventory.TypeStream || q.readsOnly:
	case undone != verb && named(undone), verb == "stop" && named(q.word(1)):
		q.used, q.evidence, q.spent = q.used|one(0), q.evidence+1, q.spent-q.cost
		return providers.OpRemove
	case q.words == 0:
	case q.orders(deleteVerb + "|kick|take|pull|boot|lift"):
		q.take("off|out|out of")
		return providers.OpRemove
	case kind == inventory.TypeSet && (q.orders("add|put|start") || (named(verb) && !strings.HasSuffix(verb, "ed") && !words.Plural(verb))):
		q.take("to|into")
		if q.words.has(0) {
			q.evidence++
		}
		return providers.OpAdd
	}
	return ""
}

// askMember reads a member's rank, score or value, or whether it is there.
func (q *query) askMember() bool {
	if !q.holdsElements() || q.family().Type == inventory.TypeStream || q.isOrder() {
		return false
	}
	op := q.takeMemberQuestion()
	// "Rank 3" is a position.
	if op == "" || q.is(q.freeNumber()-1, "rank|position|place") || !q.takeMember() {
		return false
	}
	if !q.seen && op != providers.OpHasMember && q.family().Member.Whole {
		q.spent += margin
		q.suspect("%s has no member %s. Which one do you mean?", q.display(), list(q.intent.Members))
	}
	return (q.seen || q.words != 0) && q.onKey(op)
}

// isOrder reports whether the request opens with a verb that writes.
func (q *query) isOrder() bool {
	return q.startsAt(0, writeVerb) != 0 && q.startsAt(0, "give me|give us|add up") == 0 &&
		(!q.words.has(0) || q.startsAt(0, signOut) != 0)
}

func (q *query) takeMemberQuestion() providers.Op {
	kind := q.family().Type
	const ranked cue = "rank|ranks|ranked|ranking|position|place|standing|stand|where"
	op := providers.OpHasMember
	switch {
	case kind == inventory.TypeZSet && q.family().Encoding == "" && q.peek("who|which") == 0 && q.take(ranked):
		op, q.intent.Reverse = providers.OpRank, q.family().Score.Kind == inventory.Number
	case kind == inventory.TypeList && q.take(ranked):
		op = providers.OpRank
	case q.startsAt(q.after(0, "check|see|tell me"), yesOrNo+"|did|was|if|whether") != 0 && q.words != 0:
		q.take(whether + "|member|part|one")
	case kind == inventory.TypeZSet && (q.take(scoreWord+"|how many points") || q.words != 0 &&
		q.take("when|how many|how much")),
		kind == inventory.TypeHash && q.words != 0:
		op = providers.OpReadMembers
		q.take("how many|how much|value|quantity|qty|count")
	default:
		return ""
	}
	return op
}

// readFields reads some fields of a hash or a document, however the question about them is put.
func (q *query) readFields() bool {
	if q.isOrder() {
		return false
	}
	for i := range q.tokens {
		var c *column
		if q.is(0, yesOrNo+"|was|did") && q.free().has(i) {
			// "Is order 7 paid" is answered by its status.
			var value storedValue
			c, value = q.storedColumn(i)
			q.used |= value.words
		}
		if link, ok := q.takeColumn(func(l columnLink) bool { return l.words.first() == i && !l.builtIn }); ok {
			c = link.column
		}
		if c != nil && !slices.Contains(q.intent.Members, c.path[0]) {
			q.intent.Members = append(slices.Clip(q.intent.Members), c.path[0])
		}
	}
	if flag := q.soleFlag(); flag != nil && len(q.intent.Members) == 0 && q.is(0, yesOrNo) && q.take("on|off|enabled|disabled|turned on|live") {
		q.intent.Members = flag.path[:1]
	}
	q.take(howMany + "|" + whether + "|" + fieldWord + "|how much|how|why|when|where|kind of|sort of|kind|whose|value|set to|set|level|version|running|use|uses|using|left|many|times|enabled|or")
	if len(q.intent.Members) == 0 {
		return false
	}
	if q.family().Type == inventory.TypeHash {
		return q.onKey(providers.OpReadMembers)
	}
	q.note, q.intent.Members = "The value is read whole, and "+list(q.intent.Members)+" is part of it.", nil
	return q.onKey(providers.OpRead)
}

// toggle turns a string on or off, in the spelling that it has.
func (q *query) toggle() bool {
	family := q.family()
	if family.Type != inventory.TypeString || family.Value.Kind != inventory.Flag || !q.orders("turn|switch|flip|enable|disable|put|activate|deactivate") {
		return false
	}
	off := q.is(0, "disable|deactivate") || q.take("off")
	said := off || q.is(0, "enable|activate") || q.take("on")
	q.take("mode|flag|feature|back|setting")
	q.intent.Values = []string{q.truth(q.named("value"), !off).Text}
	q.storeString()
	return said
}

// storeString sets the intent that stores a value. It keeps the expiry unless no such key has one.
func (q *query) storeString() {
	q.onKey(providers.OpSet)
	if family := q.family(); family.Expiring == 0 && family.Read == len(family.Names) {
		q.intent.Type = ""
	}
}

// setString stores one word or number: "the timezone should be UTC", "change the limit to 30 days".
func (q *query) setString() bool {
	family := q.family()
	if q.readsOnly || family.Type != inventory.TypeString || len(family.Fields) > 0 || family.Encoding != "" {
		return false
	}
	at := q.takeValueLead()
	if at == 0 || at >= q.mainEnd() {
		return false
	}
	value, ok := q.value(one(at))
	// The name may hold the unit.
	if q.words.has(at+1) || words.SetOf(q.key).Names(q.word(at+1)) {
		q.used |= one(at + 1)
	}
	q.intent.Values = []string{value}
	q.storeString()
	q.take("value|setting|back|now")
	return ok && !q.known.has(at) && (family.Value.Kind != inventory.Number || decimal(value) != "")
}

// takeValueLead accounts for the words that lead to a new value, and returns its place or 0.
func (q *query) takeValueLead() int {
	link := q.peek(shouldBe + "|should come from|should go to|should point to")
	if q.orders(changeVerb) && !q.is(0, "rename|move") {
		link = q.peek("to|=")
		// A number needs no word before it: "make the limit 14".
		if at := q.freeNumber(); link == 0 && q.is(0, "make|set") && q.words.has(at-1) {
			return at
		}
	}
	q.used |= link
	return link.end()
}

// clearKey deletes a key that the objective names by what it is for: "reset the rate limit of".
func (q *query) clearKey() bool {
	// "Unban" undoes a key that says ban.
	verb, undoes := strings.CutPrefix(q.word(0), "un")
	if undoes = undoes && !q.holdsElements() && !q.readsOnly && slices.ContainsFunc(q.places, func(p place) bool {
		return p.Text != "" && words.Root(p.Text) == words.Root(verb)
	}); undoes {
		q.used, q.evidence, q.spent = q.used|one(0), q.evidence+1, q.spent-unsaidCost
	}
	if (!undoes && !q.orders(removeVerb)) || q.words == 0 || q.peek(things+"|"+thing) != 0 && q.holdsElements() &&
		q.peek(every) == 0 && !q.is(0, emptyVerb) {
		return false
	}
	if q.is(q.before(q.words.first(), article), "from|of|in|for") && !q.is(q.before(q.words.first(), article)-1, "rid") && q.peek(every) == 0 {
		return false
	}
	return (!q.is(0, "release|unlock|lift") || q.family().Type == inventory.TypeString) && q.deleteKey()
}

// deleteKey deletes the source's key, and asks where something less may be meant.
func (q *query) deleteKey() bool {
	if family := q.family(); q.is(0, "reset") && family.Expiring == 0 {
		q.suspect("To reset could mean to delete, or to set to some value. Which do you mean for %s?", q.display())
		if family.Value.Kind == inventory.Number && family.Type == inventory.TypeString && q.branch(2) == 0 {
			q.intent = providers.Intent{Op: providers.OpSet, Key: q.key, Values: []string{"0"}}
			return true
		}
	}
	// "The failed job" is one of jobs:failed.
	oneOfMany := slices.ContainsFunc(q.places, func(p place) bool {
		return p.words != 0 && q.is(p.words.end()-1, "job|task|message|event|item") && words.Plural(p.Text) &&
			p.words.end() == q.words.end()
	})
	if q.holdsElements() && (oneOfMany || q.is(q.words.first()-1, "a|an")) ||
		q.plural(q.noun) != words.Plural(q.nounText()) && !q.spelled {
		q.suspect("That could be all of %s or a part of it. Should the whole key go?", q.display())
	}
	q.take(every + "|away|out")
	return q.onKey(providers.OpDelete)
}

// nounText is the segment that the source's noun stands for.
func (q *query) nounText() string {
	for _, p := range slices.Backward(q.places) {
		if p.words != 0 {
			return p.Text
		}
	}
	return ""
}
