package grammar

import (
	"encoding/json"
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

const (
	setVerb   cue = "set|change|update|modify|edit|switch|reset|overwrite|replace|make|create|turn|flip|mark|bump|correct|initialize|initialise"
	storeVerb cue = "store|save|put|write|insert|add|cache|assign|set"
)

// takeLifetime accounts for a closing "for 10 minutes" or "with a TTL of 1 hour".
func (p *parse) takeLifetime() {
	for i := range p.free().all() {
		length, place := p.durationAt(i)
		end := p.after(place.end(), expiry)
		if place == 0 || end != len(p.tokens) {
			continue
		}
		const lead cue = ",|and|with|a|an|of|for|in|after|it|to|that|which|make|let|have|set|expire|expires|expiring|valid|lasting|" + expiry
		from := p.before(i, lead) + 1
		said := run(from, i) | run(place.end(), end)
		if slices.ContainsFunc(p.find("for|expire|expires|expiring|lasting|"+expiry), func(word span) bool {
			return word&said != 0
		}) && p.claim(run(from, end)) {
			p.intent.TTL = length
		}
		return
	}
}

// assign reads "set PLACE to VALUE", and for a hash several of them.
func assign(p *parse) bool {
	verbs, last := setVerb+"|add|insert|put|store|save", len(p.tokens)-1
	if p.is(last-1, "to") && p.tokens[last].number != "" {
		verbs += "|raise|increase|lower|decrease|reduce"
	}
	if !p.opens(verbs) && (p.readsOnly || p.words.first() != 0 || !p.is(p.words.end(), "=")) {
		return false
	}
	p.takeLifetime()
	if p.peek(fieldWord) != 0 {
		p.assume(inventory.TypeHash)
	}
	if p.holds(inventory.TypeHash) {
		return p.intent.TTL == 0 && p.assignFields()
	}
	return p.assignValue()
}

// assignValue finds the one value of an assignment, which may stand before the key or after it.
func (p *parse) assignValue() bool {
	if p.is(0, "turn|switch") && p.is(1, "on|off") {
		return p.setWhole(one(1))
	}
	// In "from en to fr", the old value changes nothing.
	if at := p.words.end(); p.is(at, "from") && p.content(at+1) && p.is(at+2, "to") {
		p.claim(run(at, at+2))
	}
	link := p.nextLink(p.words.end(), assigns+"|set to|with|holding|containing|back to")
	end := p.free().end()
	if link == 0 && p.words.end() == end-1 && (p.tokens[end-1].quoted ||
		(p.is(0, "set|put") && len(p.tokens) == 3) || (p.is(0, "turn") && p.is(end-1, "on|off"))) {
		return p.setWhole(one(end - 1))
	}
	if link == 0 {
		// The value may come before the key: "set the score of ada to 5 in the ranking".
		link, end = p.nextLink(0, assigns), p.beforeKey("in|on|for|of").first()
	}
	if end > len(p.tokens) || !p.claim(link) {
		return false
	}
	if p.holdsOneValue() {
		return p.assignWhole(link, end)
	}
	return p.assignElement(run(link.end(), end))
}

// assignWhole stores the tokens between a link and end, unless something else may be meant.
func (p *parse) assignWhole(link span, end int) bool {
	if len(p.takeFields(run(0, link.first()))) > 0 {
		return p.askWhole()
	}
	// "Update user 1 with {...}" and "add" may mean a merge.
	merges := p.is(link.first(), "with") && link.size() == 1 &&
		(!p.tokens[end-1].quoted || p.is(0, "update|edit|modify")) && !p.is(0, "replace|overwrite")
	// "Save banner to backup" copies it.
	copies := p.is(0, "save|store") && p.presence == inventory.Present && !p.tokens[end-1].quoted &&
		(p.is(link.first(), "to") || strings.Contains(p.tokens[end-1].text, ":"))
	// In `add "milk" to groceries`, what is quoted is the value.
	reversed := p.is(0, storeVerb) && !p.is(0, "set") && p.fresh && p.words == one(1) && p.tokens[1].quoted
	adds := p.is(0, "add|insert") && p.presence == inventory.Present
	return link.first() >= p.words.end() && !slices.Contains([]bool{merges, copies, reversed, adds}, true) &&
		p.setWhole(run(link.end(), end))
}

// nextLink returns the first free phrase of a cue from position from on.
func (a *attempt) nextLink(from int, c cue) span {
	for i := from; i < len(a.tokens); i++ {
		if link := a.startsAt(i, c); a.isFree(link) {
			return link
		}
	}
	return 0
}

func (p *parse) assignElement(text span) bool {
	value, ok := p.value(text)
	p.intent.Values = []string{value}
	if !ok || p.intent.TTL != 0 || p.is(0, "add|insert|put|store|save") {
		return false
	}
	if p.holds(inventory.TypeZSet) {
		p.take(scoreWord)
		return decimal(p.intent.Values[0]) != "" && p.takeMember() && p.do(providers.OpSetMembers)
	}
	if !p.holds(inventory.TypeList) {
		return false
	}
	if p.take("last") {
		p.intent.N = -1
	} else if places, ok := p.takePositions(); ok && len(places) == 1 {
		p.intent.N = places[0]
	} else {
		return false
	}
	return !p.takeElements() && p.do(providers.OpSetElement)
}

// assignFields reads "set the name of user 4 to Ada and the age to 36".
func (p *parse) assignFields() bool {
	if p.is(0, "add") {
		p.claim(p.beforeKey("to"))
	}
	p.claim(p.startsAt(p.words.end(), "with|so that|so"))
	for from := 0; from < len(p.tokens); {
		link := p.nextLink(from, assigns+"|is|set to")
		if link == 0 && p.is(0, "create|add|update|save|store") {
			link = p.afterField(from)
		} else if !p.claim(link) {
			return false
		}
		start := link.end()
		if link == 0 || start >= len(p.tokens) {
			return false
		}
		field, ok := p.takeOneField(run(from, start) & p.free())
		end := start + 1
		for end < len(p.tokens) && !p.is(end, "and|,") && p.isFree(one(end)) && p.beforeKey("for|in|on|of").first() != end {
			end++
		}
		value, valid := p.value(run(start, end))
		if !ok || !valid {
			return false
		}
		p.intent.Members, p.intent.Values = append(p.intent.Members, field), append(p.intent.Values, value)
		from = p.after(end, "and|,")
		if from == end {
			break
		}
		p.used |= run(end, from)
	}
	return p.do(providers.OpSetMembers)
}

// afterField returns the next known field, which its value follows with no word between.
func (p *parse) afterField(from int) span {
	bound := p.bind(p.fields(), p.free()&^run(0, from))
	if len(bound) == 0 {
		return 0
	}
	return bound[0].words
}

// store reads "store VALUE as KEY".
func store(p *parse) bool {
	if !p.opens(storeVerb) || !p.holdsOneValue() {
		return false
	}
	p.takeLifetime()
	link := p.beforeKey("as|in|at|under|into|to|as the value of|as the value for|for")
	// "Add x to it" and "put x in it" would lose what a key already holds.
	if !p.claim(link) || (p.is(0, "add|insert|set") && !p.is(link.first(), "as|under")) ||
		(p.is(0, "add|insert") && p.presence == inventory.Present) {
		return false
	}
	from := p.after(1, "the value|the string|the text|the number|the json|value")
	p.used |= run(0, from)
	return p.setWhole(run(from, link.first()))
}

func (p *parse) setWhole(tokens span) bool {
	value, ok := p.value(tokens)
	if !p.holdsOneValue() || tokens == 0 || tokens&p.words != 0 {
		return false
	}
	p.take("value|new|contents|content")
	p.do(providers.OpSet)
	if p.kind != inventory.TypeJSON && (p.intent.TTL > 0 || !p.mayExpire()) {
		p.intent.Type = ""
	}
	p.intent.Values = []string{value}
	switch {
	case !ok || p.namesKey(tokens, p.kind):
		return p.ask("It is not certain that %s is the text to store. What is the exact value, in quotes?", p.quote(tokens))
	case p.presence == inventory.Absent && !p.spelled && p.is(0, "mark|change|update|modify|edit|switch|turn|flip|correct"):
		return p.ask("%s", noSuchKey(p.name))
	case p.kind == inventory.TypeJSON && !json.Valid([]byte(value)):
		return p.ask("%s holds JSON, and this value is not JSON. What should the whole document be?", shown(p.name))
	case len(p.fields()) > 0 && (!json.Valid([]byte(value)) || value[0] != '{'):
		return p.ask("Keys like %s hold JSON objects, and this value is not one. What should the whole object be?", shown(p.name))
	}
	return true
}
