package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

const (
	yesOrNo    cue = "is|are|does|do|has|have"
	whether    cue = "if|whether|whether or not|or not|verify|confirm|test|still|already"
	fieldNames cue = "field names|names of the fields|names of fields|names of all fields|names of all the fields|attribute names|property names"
	// contents are words for all that a key holds.
	contents cue = every + "|value|contents|content|data|details|detail|info|information|set to|equal to|say|says|json|raw|text|body|waiting"
)

// readFields reads "the email of user 2".
func readFields(p *parse) bool {
	if !p.holds(inventory.TypeHash) && !p.holdsOneValue() {
		return false
	}
	if p.peek("data type|redis type|key type|type of key|kind of key|type of value|"+fieldNames) != 0 {
		return false
	}
	fields := p.takeFields(p.all())
	if len(fields) == 0 {
		return false
	}
	form := strings.Join(words.Split(fields[0]), " ")
	if words.Plural(fields[0]) || strings.Contains(form, "count") ||
		strings.HasPrefix(form, "num") || cue("stock|quantity|qty").has(form) {
		p.take(howMany + "|left|units")
	}
	p.take("value|values|set to|how much|when|was|were|where|use|uses|using|running|live|lives|" + whether)
	// A word such as "level" only says what kind of thing the field before it is.
	if kind := p.peek("level|version|number|address|amount|code|setting|flag"); kind.first() > 0 &&
		(p.used &^ p.words).has(kind.first()-1) && p.content(kind.first()-1) {
		p.claim(kind)
	}
	if p.holds(inventory.TypeHash) {
		p.intent.Members = fields
		return p.do(providers.OpReadMembers)
	}
	p.note = "The value is read whole, and " + shown(strings.Join(fields, ", ")) + " is part of it."
	return p.do(providers.OpRead)
}

// readUnlistedField reads a field that the inventory does not list: one that is called
// a field, or any word of a hash whose fields were not learned.
func readUnlistedField(p *parse) bool {
	called := p.take(fieldWord)
	if (called && !p.assume(inventory.TypeHash)) || !p.holds(inventory.TypeHash) || p.is(0, yesOrNo) {
		return false
	}
	p.take("value|values|set to|how much")
	// A hash of amounts is asked how many of one thing it has.
	if cue("stock|inventory|count|counter|stat|vote|quantity").has(words.Form(p.name)) &&
		p.take("how many") && p.peek(elements+"|"+commonElements) != 0 {
		return false
	}
	p.do(providers.OpReadMembers)
	p.take(filler)
	return p.takeUnlistedFields(called)
}

// takeUnlistedFields takes every word that is left for a field. With called, the objective says that they are.
func (p *parse) takeUnlistedFields(called bool) bool {
	for i := range p.free().all() {
		t := p.tokens[i]
		isID := inventory.Classify(t.text).Class != inventory.Literal && t.number == ""
		placed := p.is(i+1, "of|in|from|for|and|,|field|setting") || p.is(i-1, "'s|of|for|and|,|field|much|many")
		if !p.content(i) || p.namesDeeperKey(i) ||
			(!called && !t.quoted && !isID && (len(p.fields()) > 0 || !placed || p.is(i, aggregate))) {
			return false
		}
		if len(p.intent.Members) > 0 && !p.is(p.before(i, article), ",|and") {
			return false
		}
		p.claim(one(i))
		p.intent.Members = append(p.intent.Members, t.text)
	}
	return len(p.intent.Members) > 0
}

const aggregate cue = "sum|total|average|mean|median|history|owner|encoding|size|length|age|maximum|minimum|max|min|copy|backup|summary|rank"

func timeToLive(p *parse) bool {
	asked := p.take(expiry + "|pttl|time left|time remaining|remaining time|time is left|time remains|how much longer|how much time|persistent|permanent")
	// A bare "expire it" is an order that lacks its time.
	if !p.is(0, "expire") && p.take("expire|expires|expiring|time out|times out|run out|runs out") {
		asked = true
	}
	if p.peek("how long|how many seconds") != 0 && p.take("left|live|last|valid|remaining|remain|alive|around|stay|good|held|kept|cached|locked") {
		asked = true
	}
	if !asked || p.is(0, "set") || (p.is(0, "lifetime") && p.content(1)) {
		return false
	}
	p.take("how long|how soon|how many seconds|seconds|when|until|till|til|before|will|left|remaining|remain|going to|set to|due to|ever|set|any|valid|live|gone|" + whether)
	return p.do(providers.OpTTL)
}

func valueType(p *parse) bool {
	if !p.take("type|data type|datatype|kind|data structure|structure|sort of") {
		// "Is it a list or a set" is answered by the type too.
		for _, noun := range typeNouns {
			if place := p.peek(noun.exact); place != 0 && p.is(0, "is") && p.is(place.first()-1, "a") && !p.is(1, "there") {
				p.take("or|hash|list|sorted set|set|zset|stream|string")
				return p.do(providers.OpType)
			}
		}
		return false
	}
	p.take("value|data|as|use|uses|thing|object")
	return p.do(providers.OpType)
}

func exists(p *parse) bool {
	asked := p.take("exist|exists|existence")
	if p.peek("anything|something|what|which|who|how") == 0 && (p.is(0, yesOrNo) || p.peek("if|whether") != 0) {
		asked = p.take("is there|there is|there|present|do we have|do i have|we have|have we got|defined|in the database|in the db|in redis|stored|around|alive") || asked
		asked = asked || (p.noun != p.words && p.endsAt(p.noun.first(), "have a|have an|has a|has an") != 0)
		asked = (p.holdsOneValue() && p.is(len(p.tokens)-1, "set") && p.take("set")) || asked
	}
	if !asked || p.peek("what|which|who") != 0 {
		return false
	}
	p.take(whether + "|such|yet")
	return p.do(providers.OpExists)
}

func memory(p *parse) bool {
	if !p.take("memory|ram|memory usage|memory footprint|footprint|how much space") {
		return false
	}
	p.take("how much|how many bytes|how big|how large|bytes|size|usage|use|uses|used|using|by|take|takes|taking|taken|occupy|occupies|consume|consumes|consuming|consumption")
	return p.do(providers.OpMemory)
}

func length(p *parse) bool {
	sized := p.take("length|len|how long|size|how big|how large|cardinality|depth|how deep|strlen|how backed up|backlog|how full")
	counted := p.peek(howMany) != 0
	if p.holdsOneValue() {
		return p.lengthOfValue(sized, counted)
	}
	// "How many jobs are in all the queues" does not count the queues.
	if !sized && !counted && (!p.is(0, "is") || !p.take("empty")) || p.peek("across") != 0 {
		return false
	}
	// "How many carts" does not ask what is in one.
	if last := lastSegment(p.name); last != p.name && p.plural(p.noun) &&
		!words.Plural(last) && p.endsAt(p.noun.first(), howMany) != 0 {
		return false
	}
	if p.holds(inventory.TypeHash) {
		// "How long did it take" asks a record for no length.
		sized = sized && (len(p.fields()) == 0 || p.find("how long") == nil)
		if !p.take(fieldWord+"|keys|entries|items|elements|pairs|values") && !sized && p.peek("count") == 0 {
			return false
		}
	} else {
		p.takeElements()
		p.take("waiting|left|queued|ranked|remaining|logged|been|were|sent|received|made|posted")
	}
	if p.holds(inventory.TypeSet, inventory.TypeZSet) {
		p.take("unique|distinct|different")
	}
	p.take(howMany + "|total|in total|altogether|all")
	return p.do(providers.OpLength)
}

// lengthOfValue reads a string's length, or the number that it holds.
func (p *parse) lengthOfValue(sized, counted bool) bool {
	inBytes := p.take("characters|chars|bytes|letters")
	p.take(howMany + "|value|long|text|total|so far")
	if shape := p.shape(); !inBytes && p.find("how long") != nil &&
		shape != nil && shape.Expiring > 0 && p.find("value") == nil {
		p.ask("%s expires, so that could be a length or a time. Do you want its length or its TTL?", shown(p.name))
	}
	if sized || (counted && inBytes) {
		return p.do(providers.OpLength) && p.kind != ""
	}
	// "How many visits" asks a counter for its value.
	p.take("had|been|were|counted|at|left|remaining")
	named := !p.spelled && (p.plural(p.noun) || p.plural(one(p.words.first())) || p.is(p.words.end(), "count"))
	return counted && len(p.fields()) == 0 && p.kind != "" && (named || p.family().Value.Kind == inventory.Number) &&
		p.do(providers.OpRead)
}

func hashSides(p *parse) bool {
	if !p.holds(inventory.TypeHash) && (!p.holds("") || p.peek("field names") == 0) {
		return false
	}
	names := p.take(fieldNames + "|keys|which fields|what fields")
	names = (p.peek("list the fields|list fields") != 0 && p.take("fields")) || names
	values := p.take("values|field values")
	if names == values || p.peek("under|fields") != 0 {
		return false
	}
	p.take("all|set")
	if names {
		p.take("without values|without the values|without their values|not the values|no values")
		return p.assume(inventory.TypeHash) && p.do(providers.OpFieldNames)
	}
	return p.do(providers.OpFieldValues)
}

// wantsWhole reports whether a key's whole value can be the answer.
func (p *parse) wantsWhole() bool {
	state := p.kind == inventory.TypeString && p.noun.end() == len(p.tokens) && strings.HasSuffix(p.name, "ed")
	if p.is(0, yesOrNo) && p.family().Value.Kind != inventory.Flag && !state && !p.take("anything") &&
		(!p.holdsOneValue() ||
			(!p.take("enabled|disabled|turned on|turned off|on or off|true|off") && !p.is(len(p.tokens)-1, "on"))) {
		return false
	}
	// "Who is only in staff" compares it with other sets, and "I want it on" is an order.
	if p.peek("only in") != 0 || (p.is(1, "want|need") && p.is(len(p.tokens)-1, "on")) {
		return false
	}
	// "All invoices" is not stats:invoices.
	return p.skips == 0 || !p.plural(p.noun) || (p.peek(every) == 0 && (!p.is(0, "list") || !p.holdsOneValue()))
}

func readWhole(p *parse) bool {
	if !p.wantsWhole() {
		return false
	}
	if others := p.takeKeys(",|and|&"); len(others) > 0 {
		p.take("both|keys|values|together|at once")
		p.intent.Others = namesOf(others)
		if !p.holdsOneValue() || slices.ContainsFunc(others, func(t target) bool { return t.kind != p.kind }) {
			p.ask("No one command reads several keys of this type. Which one should be read first?")
		}
	}
	if p.peek("members") != 0 && p.holds("") {
		p.kind = inventory.TypeSet
	}
	switch {
	case p.holds(inventory.TypeHash):
		p.take(fieldWord + "|values|entries|profile")
	case isCollection(p.kind):
		p.takeElements()
		p.take("in order")
	}
	p.take(contents)
	return p.do(providers.OpRead)
}

// hasMember reads "is ada in the set" and "does the cart contain sku1".
func hasMember(p *parse) bool {
	start := p.after(0, "check|see|tell me|find out|verify|confirm|test")
	opening := p.startsAt(start, yesOrNo+"|if|whether")
	if !p.claim(opening) || (p.holdsOneValue() && p.kind != "") {
		return false
	}
	p.take(whether)
	var member span
	const inside cue = "in|on|inside|among|one of|part of|a member of|member of|an element of|a field of|a field in|belong to|belongs to|exist in|exists in|exist on|listed in|included in|a"
	if verb := p.peek("contain|contains|include|includes|have|has|hold|holds"); verb.first() > p.words.first() &&
		verb != 0 {
		p.claim(verb)
		member = run(verb.end(), p.before(len(p.tokens), "in it|as a member|set|"+whether)+1)
	} else if at := p.before(p.words.first(), article+"|set|sorted set|list|hash|key") + 1; at > opening.end() {
		link := p.endsAt(at, inside)
		if link == 0 && !p.holds(inventory.TypeSet) {
			return false
		}
		p.claim(link)
		member = run(p.after(opening.end(), "there"), p.before(min(at, link.first()), "is|present|currently|still|already")+1)
	}
	if member == 0 || member&p.words != 0 {
		return false
	}
	if p.holds(inventory.TypeHash) {
		return p.hasField(member)
	}
	members, ok := p.members(member)
	p.intent.Members = members
	return ok && len(members) == 1 && !p.holds("", inventory.TypeStream) && p.do(providers.OpHasMember)
}

func (p *parse) hasField(tokens span) bool {
	called := tokens&p.peek(fieldWord) != 0 || p.peek("a field of|a field in") != 0 ||
		len(p.fields()) == 0 || p.tokens[tokens.end()-1].quoted
	field, ok := p.takeOneField(tokens)
	p.intent.Members = []string{field}
	p.take("set")
	return ok && (called || slices.Contains(p.fields(), field)) && p.do(providers.OpHasMember)
}

// combine reads the intersection, union or difference of sets.
func combine(p *parse) bool {
	const (
		both   cue = "both|in common|common|intersection|intersect|shared|share|also|overlap|mutual"
		either cue = "either|union|combined|combine|together|or|any of|merged|across"
		minus  cue = "but not|not|minus|except|without|excluding|missing from|are not|and not"
	)
	if !p.holds(inventory.TypeSet, "") {
		return false
	}
	others := p.takeKeys(",|and|&|with|are|" + both + "|" + either + "|" + minus)
	if len(others) == 0 || slices.ContainsFunc(others, func(t target) bool { return t.kind != p.kind }) {
		return false
	}
	p.kind, p.intent.Others = inventory.TypeSet, namesOf(others)
	p.takeElements()
	p.take(every + "|between|sets|appear|appears|by")
	if not := p.peek(minus); not != 0 {
		return not.first() > p.words.first() && not.end() <= others[0].words.first() &&
			p.claim(not) && p.do(providers.OpDifference)
	}
	switch {
	case p.take("difference|diff"):
		return p.do(providers.OpDifference)
	case p.take(either):
		return p.do(providers.OpUnion)
	}
	// "Which doctors are on call" needs no other word, but "who are in a and b" does.
	between := run(p.words.end(), others[0].words.first())
	return (p.take(both) || (p.peek("are")&between != 0 && p.peek("and")&between == 0)) && p.do(providers.OpIntersect)
}
