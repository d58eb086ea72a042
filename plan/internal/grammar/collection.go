package grammar

import (
	"strconv"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

const scoreWord cue = "score|scores|scored|scoring|points|point|pts|rating|rated"

// takeBounds accounts for "between 3 and 9", "over 5" and "10 or more".
func (a *attempt) takeBounds() (from, to providers.Bound, ok bool) {
	for i := range a.free().all() {
		if a.tokens[i].number == "" || !a.isFree(one(i)) {
			continue
		}
		bound := providers.Bound{Value: a.tokens[i].number}
		lead := a.before(i, "a score of|score") + 1
		switch next := a.after(i+1, scoreWord); {
		case a.is(lead-1, "between|from") && a.is(next, "and|to|through|-") && a.isNumber(next+1):
			a.used |= run(lead-1, next+2)
			from, to = bound, providers.Bound{Value: a.tokens[next+1].number}
			if less(to.Value, from.Value) {
				from, to = to, from
			}
			a.take("inclusive|inclusively")
			from.Exclusive = a.take("exclusive|exclusively")
			to.Exclusive = from.Exclusive
		case from.Value == "" && (a.claim(a.endsAt(lead, atLeast)) || a.claim(a.startsAt(next, orMore))):
			from = bound
		case to.Value == "" && (a.claim(a.endsAt(lead, atMost)) || a.claim(a.startsAt(next, orLess))):
			to = bound
		case from.Value == "" && a.claim(a.endsAt(lead, above)):
			from = providers.Bound{Value: bound.Value, Exclusive: true}
		case to.Value == "" && a.claim(a.endsAt(lead, below)):
			to = providers.Bound{Value: bound.Value, Exclusive: true}
		case from.Value+to.Value == "" && a.claim(a.endsAt(lead, "exactly")):
			from, to = bound, bound
		default:
			continue
		}
		a.used |= one(i)
	}
	return from, to, from.Value+to.Value != ""
}

func less(a, b string) bool {
	x, _ := strconv.ParseFloat(a, 64)
	y, _ := strconv.ParseFloat(b, 64)
	return x < y
}

func scoreRange(p *parse) bool {
	scored := p.peek(scoreWord) != 0
	// "From 3 to 6" alone could be places.
	if (!scored && p.peek("to|through") != 0 && p.peek("up to|equal to") == 0) ||
		(scored && !p.assume(inventory.TypeZSet)) || !p.holds(inventory.TypeZSet) {
		return false
	}
	var ok bool
	p.intent.From, p.intent.To, ok = p.takeBounds()
	if !ok {
		return false
	}
	p.takeElements()
	p.take(scoreWord + "|" + every + "|whose|having|where|but|anyone|range|by score|falls|fall")
	if p.take(howMany) {
		return p.do(providers.OpCountBetween)
	}
	return p.do(providers.OpBetween)
}

// idRange reads the entries of a stream between two ids, or the one with an id.
func idRange(p *parse) bool {
	if !p.holds(inventory.TypeStream) {
		return false
	}
	for i := range p.free().all() {
		if !isStreamID(p.tokens[i].text) {
			continue
		}
		bound, lead := providers.Bound{Value: p.tokens[i].text}, p.before(i, "id|ids|entry")+1
		switch {
		case p.claim(p.endsAt(lead, "after|newer than")):
			p.intent.From = providers.Bound{Value: bound.Value, Exclusive: true}
		case p.claim(p.endsAt(lead, "before|older than")):
			p.intent.To = providers.Bound{Value: bound.Value, Exclusive: true}
		case p.claim(p.endsAt(lead, "from|between|starting at|starting from")):
			p.intent.From = bound
		case p.claim(p.endsAt(lead, "to|up to|through")) || (p.find("between") != nil && p.claim(p.endsAt(lead, "and"))):
			p.intent.To = bound
		case lead < i && p.intent.From.Value == "":
			p.intent.From, p.intent.To = bound, bound
		default:
			return false
		}
		p.claim(one(i))
	}
	p.takeElements()
	p.take("id|ids|all|onwards|onward|inclusive")
	return p.intent.From.Value+p.intent.To.Value != "" && p.do(providers.OpBetween)
}

func isStreamID(text string) bool {
	millis, sequence, _ := strings.Cut(text, "-")
	return isDigits(millis) && isDigits(sequence) && (len(millis) != 4 || len(sequence) != 2)
}

func rank(p *parse) bool {
	if !p.take("rank|ranks|ranked|ranking|position|place|placed|standing|stand|stands") || !p.assume(inventory.TypeZSet) {
		return false
	}
	p.intent.Reverse = !p.take(ascending + "|from the bottom|from the lowest")
	p.take(descending + "|from the top|from the highest|where|counting|order")
	return p.takeMember() && !p.numberedPlace() && p.do(providers.OpRank)
}

// numberedPlace reports whether the member that was taken is a position: "rank 3", "third place".
func (p *parse) numberedPlace() bool {
	member := strings.ToLower(p.intent.Members[0])
	return ordinalOf(member) > 0 || (decimal(member) != "" && p.peek("who|which") != 0) ||
		p.find(cue("rank "+member+"|position "+member+"|place "+member+"|ranked "+member)) != nil && decimal(member) != ""
}

func score(p *parse) bool {
	if !p.take("how many points|"+scoreWord) || !p.assume(inventory.TypeZSet) {
		return false
	}
	p.take("how much")
	return p.takeMember() && !aggregate.has(strings.ToLower(p.intent.Members[0])) && p.do(providers.OpReadMembers)
}

// takePositions accounts for "the third", "index 2" or "ranks 2 to 4", and returns
// them counted from 0.
func (p *parse) takePositions() (places []int64, ok bool) {
	index := p.take("index|indexes|indices|offset|offsets")
	counted := p.take("position|positions|place|places|rank|ranks|ranked|spot|number|#")
	for i := range p.free().all() {
		n, isNumber := p.tokens[i].whole()
		switch {
		case p.tokens[i].ordinal > 0 && !index:
			n = p.tokens[i].ordinal - 1
		case !isNumber:
			continue
		case index || (p.holds(inventory.TypeList) && p.find("0|zero") != nil):
		case counted && n > 0 && p.holds(inventory.TypeZSet):
			n--
		case counted || p.is(i+1, "to|through") || p.is(i-1, "to|through"):
			p.ask("Positions can be counted from 0 or from 1. Which do you mean, as in \"index 2\" or \"the third\"?")
		default:
			return nil, false
		}
		if len(places) == 1 && !p.claim(p.endsAt(p.before(i, article)+1, "to|through|thru|-")) &&
			(!p.take("between") || !p.is(i-1, "and")) {
			return nil, false
		}
		p.claim(one(i))
		places = append(places, n)
	}
	p.take("inclusive")
	p.intent.Reverse = p.holds(inventory.TypeZSet) && !index
	return places, len(places) == 1 || len(places) == 2
}

func positions(p *parse) bool {
	// "The rank of 42" asks where a member is.
	if p.peek("rank of|position of|place of") != 0 {
		return false
	}
	if !p.holds(inventory.TypeList, inventory.TypeZSet) || p.peek(descending+"|"+ascending) != 0 {
		return false
	}
	places, ok := p.takePositions()
	if !ok || (p.takeElements() && len(places) == 1) {
		return false
	}
	if p.holds(inventory.TypeZSet) {
		p.take(scoreWord + "|came|finished|" + highest)
		p.intent.Reverse = !p.take(lowest) && p.intent.Reverse
	} else if len(places) == 1 {
		p.intent.N = places[0]
		if p.places["index"] == 0 && p.places["and"] == 0 && p.take("to last|last|from the end|from last|from the back") {
			p.intent.N = -places[0] - 1
		}
		return p.do(providers.OpElementAt)
	}
	p.intent.From.Value, p.intent.To.Value = strconv.FormatInt(places[0], 10), strconv.FormatInt(places[len(places)-1], 10)
	return p.do(providers.OpSlice)
}

const (
	front cue = "first|head|front|start|beginning|left|leftmost|next|top"
	back  cue = "last|tail|end|back|right|rightmost|final|bottom"
)

// takeEnd accounts for the words that pick an end of a collection, and sets Reverse.
func (p *parse) takeEnd() bool {
	p.take("right now")
	var low, high, unclear cue
	switch p.learnType(); p.kind {
	case inventory.TypeList:
		low, high, unclear = front, back, newest+"|"+oldest
	case inventory.TypeStream:
		low, high, unclear = oldest+"|first", newest+"|last|final|tail", "top"
	case inventory.TypeZSet:
		low, high, unclear = lowest+"|"+oldest+"|last place|is last|comes last|lowest-scoring|soonest", highest+
			"|"+newest+"|leader|leaders|leads|winning|winner|highest-scoring|high", "first|last"
		if kind := p.family().Score.Kind; kind == inventory.UnixSeconds || kind == inventory.UnixMillis {
			low, high = low+"|first|next", high+"|last"
			p.take("when|due")
		} else if len(p.family().Links) > 0 && p.family().Score.Seen > 0 && p.peek(newest+"|"+oldest) != 0 {
			low, high, unclear = "", "", newest+"|"+oldest // the scores are no times
		}
	default:
		return false
	}
	isLow, isHigh := p.take(low), p.take(high)
	p.intent.Reverse = isHigh
	if isLow || isHigh {
		return isLow != isHigh
	}
	if word := p.peek(unclear); p.claim(word) {
		p.unclear, p.offered = word, true
		return p.ask("The %s end of %s depends on how it was filled. Which do you mean, %s?", p.quote(word), shown(p.name),
			map[bool]string{true: "the first or the last", false: "the highest or the lowest"}[p.kind != inventory.TypeZSet])
	}
	return false
}

// ends reads "the top 5", "the last entry" and "highest first".
func ends(p *parse) bool {
	if p.peek("top|bottom") != 0 {
		p.assume(inventory.TypeZSet)
	}
	down := p.take(descending)
	sorted := (down || p.take(ascending)) && p.holds(inventory.TypeZSet, inventory.TypeStream)
	picked := p.takeEnd()
	if (!sorted && (!picked || down)) || (sorted && picked && down != p.intent.Reverse) {
		return false
	}
	p.intent.N, _ = p.count()
	plural := p.takeElements() || (p.plural(p.noun) && !p.spelled &&
		p.is(p.words.first()-1, front+"|"+back+"|"+newest+"|"+oldest+"|"+highest)) || p.places["leaders"] != 0
	return p.readEnd(picked, down, plural)
}

// readEnd reads from the end that was picked, or else all in the order that down gives.
func (p *parse) readEnd(picked, down, plural bool) bool {
	if p.holds(inventory.TypeZSet) {
		p.take(scoreWord + "|by score|by points|ranked|ranking")
		// "Drivers by mileage" is driver_mileage.
		if by := p.peek("by"); p.words.has(by.first()-1) && p.words.has(by.end()) {
			p.claim(by)
		}
	}
	p.take("sorted|ordered|order|added|logged|happened|with amounts|with their amounts|with totals|with counts|with points")
	switch {
	case !picked:
		p.take(every)
		p.intent.Reverse = down
		return p.intent.N == 0 && p.do(providers.OpFirst)
	case p.intent.N == 0 && plural && p.question == "":
		p.intent.N, p.offered = defaultLimit, true
		p.ask("The objective gives no number. How many should be read from %s?", shown(p.name))
	case p.intent.N == 0 && p.kind == inventory.TypeList:
		if p.intent.Reverse {
			p.intent.N, p.intent.Reverse = -1, false
		}
		return p.do(providers.OpElementAt)
	}
	p.intent.N = max(p.intent.N, 1)
	return p.do(providers.OpFirst)
}

func random(p *parse) bool {
	if !p.take("random|randomly|at random|sample") || !p.holds(inventory.TypeSet, inventory.TypeZSet, inventory.TypeHash) {
		return false
	}
	p.intent.N, _ = p.count()
	p.take("pick|choose|draw|field|fields")
	return (!p.takeElements() || p.intent.N > 0) && p.do(providers.OpRandom)
}
