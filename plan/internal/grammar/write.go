package grammar

import (
	"slices"
	"strings"
	"time"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

const addVerb cue = "add|push|append|prepend|enqueue|insert|put|include|queue up|lpush|rpush|log|record"

func persist(p *parse) bool {
	switch {
	case !p.aboutExpiry():
		return false
	case p.opens("persist|unexpire"):
	case p.opens(deleteVerb + "|clear|cancel|disable|turn off|take off|take|strip|lift"):
		if !p.take(expiry) {
			return false
		}
		p.take("off")
	case p.opens("stop|prevent|keep"):
		if !p.take("expiring|forever|permanently|indefinitely") {
			return false
		}
		p.take("ever|around|alive")
	case p.opens("do not let|never let|never expire|do not expire"):
		p.take("expire|ever")
	case p.opens("make|set|mark|ensure|make sure") ||
		(!p.readsOnly && p.words.first() <= 1 && !p.is(0, yesOrNo+"|will") && p.take("should|must")):
		if !p.take("permanent|persistent|persist|never expire|never expires|not expire|does not expire|no longer expire|no longer expires|live forever|last forever|non-expiring") {
			return false
		}
		p.take("to|as|be|so|so that|it|anymore|any more")
	default:
		return false
	}
	p.take("so it never expires|so that it never expires|so it does not expire|so it stays|forever")
	return p.do(providers.OpPersist)
}

func expire(p *parse) bool {
	const lapses cue = "expire|expires|expiring|live|last|time out|disappear|go away|vanish"
	timed := false
	switch {
	// "Add an hour to its TTL" lengthens one, which takes more than one command.
	case !p.aboutExpiry() ||
		(p.is(0, "add|put") && p.peek("to|on|onto").first() < p.peek(expiry).first() && p.peek(expiry) != 0):
		return false
	case p.opens("expire|time out"):
		timed = true
	case p.opens(deleteVerb + "|keep"):
		if p.peek("in|after|for") == 0 || (p.is(0, "keep") != (p.peek("for") != 0)) {
			return false
		}
	case p.opens("set|make|let|have|give|put|add|change|update|reset|apply|schedule|i want|refresh|renew") ||
		(!p.readsOnly && p.words.first() <= 1 && !p.is(0, yesOrNo+"|will|should") && p.take("should|must|needs to")):
		timed = p.take(expiry)
		if !p.take(lapses) && !timed {
			return false
		}
	default:
		return false
	}
	return p.expireAfter(timed)
}

// expireAfter accounts for the time. With timed, a closing number may stand for seconds.
func (p *parse) expireAfter(timed bool) bool {
	p.intent.TTL, _ = p.takeDuration()
	if p.intent.TTL == 0 && timed {
		seconds, at := p.count()
		if at < 0 && p.is(0, "expire") {
			p.ask("The objective gives no time. How long should %s live?", shown(p.name))
		} else if p.intent.TTL = time.Duration(seconds) * time.Second; at != len(p.tokens)-1 ||
			seconds > 1e9 || p.is(at-1, "at|on|in|after|for") {
			// "At 10" may be a time of day, and "in 2030" a year.
			return false
		}
	}
	p.take("to|after|from now|so it|so that it|new|automatically|only|time")
	return (p.intent.TTL > 0 || p.question != "") && p.do(providers.OpExpire)
}

// rename also copies.
func rename(p *parse) bool {
	op := providers.OpRename
	if p.opens("copy|duplicate|clone|back up|backup|make a copy of|create a copy of") {
		op = providers.OpCopy
	} else if !p.opens("rename|move") {
		return false
	}
	link := p.startsAt(p.after(p.words.end(), "key|set|list|hash|stream|sorted set|counter|queue"),
		"to|as|into|->|=>|under")
	if !p.claim(link) {
		return false
	}
	at := p.after(link.end(), article+"|new|key|name|named|called")
	p.used |= run(link.end(), at)
	p.intent.Others = p.destination(at, p.is(0, "move") || p.word(link.first()) == "into")
	// "Rename user 3 to Bob" is more likely about a name than about the key.
	literal := at == len(p.tokens)-1 && p.content(at) && !p.is(0, "move") && !strings.Contains(p.tokens[at].text, "*")
	if strings.Contains(p.name, ":") && (len(p.intent.Others) == 0 || !strings.Contains(p.intent.Others[0], ":")) &&
		(!p.spelled || len(p.fields()) > 0) {
		p.used = p.all()
		return p.ask("The new name is not a whole key. What exactly should %s be called?", shown(p.name))
	}
	if len(p.intent.Others) == 0 && literal {
		p.intent.Others = []string{p.tokens[at].text}
	}
	return len(p.intent.Others) > 0 && p.claim(run(at, len(p.tokens))) && p.do(op)
}

// destination returns the key that the tokens from at on name, or nil. With merges, one that exists
// is none, since "move a to b" could then mean their elements.
func (p *parse) destination(at int, merges bool) []string {
	for _, other := range p.others {
		if !other.many && other.skips == 0 && !other.implied && other.words == run(at, len(p.tokens)) &&
			other.name != p.name && (!merges || other.presence != inventory.Present && !other.fresh) {
			return []string{other.name}
		}
	}
	return nil
}

func increment(p *parse) bool {
	amount, sign := "", ""
	switch {
	case p.opens("increment|increase|incr|incrby|bump|bump up|raise|boost|up"):
		amount = "1"
	case p.opens("decrement|decrease|decr|decrby|reduce|lower|lessen"):
		amount, sign = "1", "-"
	case p.opens("subtract|deduct|take away|take|dock"):
		sign = "-"
	case p.opens("add|give|award|credit"):
	default:
		return false
	}
	if stepped := amount != ""; stepped {
		if by := p.peek("by"); by != 0 {
			amount = p.number(by.end())
			p.claim(by)
		}
		if p.find("by") == nil && (p.is(0, "raise|boost|reduce|lower|lessen") || p.is(0, "bump") && p.holds(inventory.TypeHash)) {
			p.ask("The objective gives no amount. By how much should %s change?", shown(p.name))
		}
		p.take("once|up")
	} else {
		at := p.after(0, "subtract|deduct|take away|take|dock|add|another")
		if p.is(0, "give|award|credit") {
			at = p.before(p.peek("points|point").first(), "more|extra|bonus")
		}
		// "Take 5 visits" may only read, and "add 5 of visits" says no direction.
		if p.is(at+1, "of") || (p.is(0, "take") && p.peek("from|off|away") == 0 && !p.is(1, "away")) {
			return false
		}
		amount = p.number(at)
		p.take("to|off|more|extra|bonus|another")
	}
	if amount == "" || strings.HasPrefix(amount, "-") {
		return false
	}
	p.intent.Values = []string{sign + amount}
	return p.incrementPart()
}

// incrementPart finds the number that changes: a score, a field or the whole value.
func (p *parse) incrementPart() bool {
	switch {
	case p.holds(inventory.TypeZSet):
		if (!p.take(scoreWord) && p.is(0, "add|take")) || !p.takeMember() {
			return false
		}
	case p.holds(inventory.TypeHash):
		field, ok := p.takeOneField(p.free())
		if p.intent.Members = []string{field}; !ok || (len(p.fields()) > 0 && !slices.Contains(p.fields(), field)) {
			return false
		}
	case !p.holdsOneValue() || len(p.fields()) > 0:
		return false
	}
	p.take("value|count|counter")
	return p.do(providers.OpIncrement)
}

func pop(p *parse) bool {
	popped := p.opens("pop|dequeue|lpop|consume")
	if (!popped && !p.opens(deleteVerb+"|take")) || !p.holds(inventory.TypeList, inventory.TypeSet, inventory.TypeZSet) {
		return false
	}
	picked := p.takeEnd() || (p.kind == inventory.TypeSet && p.take("random|at random"))
	// "Take the first 3" only reads, unless they are taken off.
	if off := p.take("off|out of|out"); (!picked && (!popped || p.kind == inventory.TypeZSet)) ||
		(p.is(0, "take") && !off) {
		return false
	}
	// In "remove 5 from the end", the 5 may be the element.
	p.intent.N, _ = p.count()
	if !popped && p.intent.N > 1 && p.peek(elements+"|"+commonElements) == 0 {
		return false
	}
	if p.intent.N == 1 {
		p.intent.N = 0
	}
	p.take("and return|and show|it|scoring|score")
	return (!p.takeElements() || p.intent.N > 0) && p.do(providers.OpPop)
}

// beforeKey returns the words of a cue that lead to the key, as "from" does in "from the set x".
func (p *parse) beforeKey(c cue) span {
	return p.endsAt(p.before(p.words.first(), article+"|my|our|key|new|named|called|set|sorted set|zset|list|queue|hash|stream|string|leaderboard")+1, c)
}

func remove(p *parse) bool {
	if !p.opens(deleteVerb + "|take|kick|clear|pull") {
		return false
	}
	if p.peek(fieldWord) != 0 {
		p.assume(inventory.TypeHash)
	}
	link := p.beforeKey("from|out of|off|off of|in")
	if p.is(0, "take|pull") && (link == 0 || p.is(link.first(), "from|in")) {
		return false
	}
	if p.holds(inventory.TypeHash) {
		return p.removeFields(link)
	}
	if p.holdsOneValue() && len(p.takeFields(p.all())) > 0 {
		return p.askWhole()
	}
	if !isCollection(p.kind) || !p.claim(link) {
		return false
	}
	p.take("all occurrences of|every occurrence of|all instances of|all copies of")
	operand := run(p.free().first(), link.first())
	members, ok := p.members(operand)
	p.intent.Members = members
	if ok && p.describesMembers(operand) {
		p.ask("%s could be the text of a member, or a position or a kind of members. What is the exact text, in quotes?", p.quote(operand))
	}
	return ok && (p.kind != inventory.TypeStream || isStreamID(members[0])) && p.do(providers.OpRemove)
}

func (p *parse) removeFields(link span) bool {
	p.intent.Members = p.takeFields(p.all())
	if len(p.intent.Members) > 0 {
		p.take("and")
		return p.do(providers.OpRemove)
	}
	if !p.take(fieldWord) && (len(p.fields()) > 0 || link == 0) {
		return false
	}
	p.claim(link)
	field, ok := p.takeOneField(p.free())
	p.intent.Members = []string{field}
	return ok && !notElements.has(field) && p.do(providers.OpRemove)
}

// describesMembers reports whether tokens may pick members without being their text:
// a position, as in "item 2" or "1-3", or a kind, as in "nurses". Names such as tomas and
// carlos only look like plurals.
func (p *parse) describesMembers(tokens span) bool {
	for i := range tokens.all() {
		t := p.tokens[i]
		ordered := p.kind == inventory.TypeList || p.kind == inventory.TypeZSet
		numbered := t.number != "" && p.is(p.before(i, "#"), "item|element|entry|row|line")
		position := ordered && (numbered || (len(t.word) <= len("10-20") && isStreamID(t.word)))
		alone := !p.content(i+1) && !p.is(i-1, element+"|"+commonElement)
		kind := alone && t.word == t.text && words.Plural(t.word) && len(words.Split(t.word)) == 1 &&
			!strings.HasSuffix(t.word, "as") && !strings.HasSuffix(t.word, "os")
		if position || kind {
			return true
		}
	}
	return false
}

func (p *parse) askWhole() bool {
	p.used = p.all()
	return p.ask("%s is stored as one value, so no command changes a part of it. What should its whole new value be?", shown(p.name))
}

func deleteKeys(p *parse) bool {
	if !p.opens(deleteVerb+"|"+emptyVerb) &&
		(!p.opens("i want|i need|we want|we need") || !p.claim(p.endsAt(len(p.tokens), "deleted|removed|gone"))) {
		return false
	}
	// "Delete sessions" is not stats:sessions, and "delete 5 from the set" not set:5.
	if (p.skips > 0 && p.plural(p.noun)) || (p.is(0, "release") && !p.holdsOneValue()) {
		return false
	}
	// In "delete a:1 from b:1", the second key is a place.
	others := p.takeKeys(",|and|&")
	if slices.ContainsFunc(others, func(t target) bool {
		return p.is(p.before(t.words.first(), article+"|key"), within)
	}) {
		return false
	}
	p.intent.Others = namesOf(others)
	if len(others) > 0 {
		p.take("and|&|both|keys")
	}
	emptied := isCollection(p.kind) && p.take("everything|all items|all the items|all entries|all members|all the members|all elements|every item|every member|contents")
	if p.beforeKey(within) != 0 && !emptied && !p.is(p.beforeKey("of").first()-1, "rid") {
		return false
	}
	p.take("entire|whole|completely|entirely|permanently|for good|altogether|immediately")
	return p.do(providers.OpDelete)
}

func add(p *parse) bool {
	if !p.opens(addVerb) {
		return false
	}
	if p.holds(inventory.TypeStream) {
		return p.addEntry()
	}
	if p.peek("score") != 0 {
		p.assume(inventory.TypeZSet)
	}
	if p.holds(inventory.TypeZSet) && !p.takeScore() {
		return false
	}
	const into cue = "to|into|onto|on|in|on to|at"
	link, atFront := p.beforeKey(into), p.is(0, "prepend|lpush")
	if of := p.beforeKey("of"); of != 0 && (p.is(of.first()-1, front) || p.is(of.first()-1, back)) &&
		!p.holds(inventory.TypeSet, inventory.TypeZSet) {
		atFront = p.is(of.first()-1, front)
		lead := p.endsAt(p.before(of.first()-1, article)+1, into)
		link = run(lead.first(), of.end())
	}
	return p.claim(link) && p.addBefore(link, atFront)
}

// addBefore adds to the key what stands before the link that leads to it.
func (p *parse) addBefore(link span, atFront bool) bool {
	operand := p.free() & run(0, link.first())
	p.take("new")
	if p.is(0, "push|enqueue|prepend|lpush|rpush") || (p.holds("") && p.find("queue") != nil) {
		p.assume(inventory.TypeList)
	}
	if p.holdsOneValue() {
		text, ok := p.value(operand &^ p.startsAt(operand.first(), "the text|the string"))
		p.intent.Values = []string{text}
		return ok && !atFront && p.kind != "" && len(p.fields()) == 0 &&
			(p.is(0, "append") || link.size() > 2) && p.do(providers.OpAppend)
	}
	p.used &^= operand
	members, ok := p.members(operand)
	p.intent.Members = members
	if !ok || p.kind == inventory.TypeHash {
		return false
	}
	if p.kind == inventory.TypeZSet {
		return len(members) == 1 && p.do(providers.OpSetMembers)
	}
	if p.kind == inventory.TypeList {
		p.intent.Reverse = !atFront && !p.take("at the front|at the head|at the start|at the beginning")
		p.take("at the end|at the back|at the tail")
	}
	return p.do(providers.OpAdd)
}

// takeScore accounts for "with a score of 7" or "with 7 points".
func (p *parse) takeScore() bool {
	for i := range p.free().all() {
		lead := p.endsAt(i, "with score|with a score of|with the score|with score of|with a score|score|at score|scoring|with score =|with")
		if p.is(i+1, "points|point|pts") {
			lead = p.endsAt(i, "with|at") | one(i+1)
		}
		if lead != 0 && p.tokens[i].number != "" && p.claim(lead|one(i)) {
			p.intent.Values = []string{p.tokens[i].number}
			return true
		}
	}
	return false
}

// addEntry reads "add an entry to events with kind=login and user=7".
func (p *parse) addEntry() bool {
	p.take("new")
	p.claim(p.beforeKey("to|into|onto|on|in"))
	start := p.after(1, article+"|new|"+element+"|event|message")
	p.used |= run(0, start)
	p.take("with|fields|field|and|where|stream|,")
	for i := range p.free().all() {
		if !p.isFree(one(i)) || (!p.content(i) && !p.is(i+1, "=")) {
			continue
		}
		at := p.after(i+1, "=|set to|is|of|equal to|value")
		text, ok := p.value(one(at) & p.all())
		if !ok {
			return false
		}
		if p.is(i, "id") && (isStreamID(text) || !p.is(i+1, "=")) {
			p.ask("The built-in drafter lets the server choose an entry's id. Is id a field, as in id=7, or will you type the command with your own id?")
		}
		p.used |= run(i, at)
		p.intent.Members = append(p.intent.Members, strings.TrimSuffix(p.tokens[i].text, ":"))
		p.intent.Values = append(p.intent.Values, text)
	}
	introduced := p.find("with|=") != nil
	return introduced && len(p.intent.Members) > 0 && p.do(providers.OpSetMembers)
}
