package grammar

import (
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// keyNouns are what people call the keys under a prefix.
const keyNouns cue = "keys|entries|entry|records|record|rows|items|documents|docs|values|data|contents|pairs|key names|names of the keys|" +
	"prefix|namespace|group|pattern|matching|match|matches|keyspace|table|collection|store|objects"

func countKeys(p *parse) bool {
	sized := p.name == "" && p.peek("database|db|keyspace") != 0 && p.take("size|how big|how large")
	if (!p.take(howMany+"|dbsize") && !sized) || p.suffix != "" ||
		(p.name == "" && !sized && p.peek(keyNouns) == 0 && p.find("dbsize|key count") == nil) {
		return false
	}
	p.take(keyNouns + "|" + every + "|" + asking + "|total|in total|altogether|overall|exist|instance")
	p.intent = providers.Intent{Op: providers.OpCountKeys, Prefix: p.name}
	return true
}

// scanning sets the intent of a rule that lists keys.
func (p *parse) scanning(prefix, suffix string) bool {
	p.intent = providers.Intent{Op: providers.OpScan, Prefix: prefix, Suffix: suffix}
	for _, noun := range typeNouns {
		for _, place := range p.find(noun.plural + "|" + noun.exact) {
			typed := p.plural(place) || p.is(place.end(), "keys|type") || p.is(place.first()-1, "type")
			if typed && place.first() > 0 && p.intent.Type == "" && p.claim(place) {
				p.intent.Type = noun.kind
				p.take("type")
			}
		}
	}
	if p.peek("values|contents|data|hold|holds|contain|contains") != 0 {
		p.intent.Columns = []string{"value"}
	}
	p.take(keyNouns + "|" + every + "|" + asking + "|scan|scan for|iterate over|iterate|through|any|anything|exist|exists|existing")
	return true
}

func scan(p *parse) bool {
	several := p.peek(keyNouns+"|"+every+"|under") != 0 || p.plural(p.noun) || p.spelled
	if p.name == "" && p.suffix == "" {
		whole := p.peek("keys|everything|keyspace|database|db|file|entries|records|data|every key|every entry") != 0
		return p.scanning("", "") && (whole || p.intent.Type != "")
	}
	// "The cart" or "a user" is one of them, and which one is not said.
	single := p.suffix != "" || p.is(p.words.first()-1, "a|an|this|that|my")
	if (!several && single) || (p.suffix != "" && p.peek("values|contents|items|in") != 0) {
		return false
	}
	if !several && !p.is(0, "list|scan|browse") && p.peek("in|inside") == 0 && p.looksLikeIDs() && len(p.tokens) > 1 {
		return false
	}
	return p.scanning(p.name, p.suffix)
}

// looksLikeIDs reports whether what follows the prefix is an id, so that its noun in
// the singular means one key.
func (p *parse) looksLikeIDs() bool { return p.childClass() != inventory.Literal }

// childClass is the class of the segment that follows the prefix in its first key.
func (p *parse) childClass() inventory.Class {
	for key := range inventory.KeysUnder(p.inventory.Keys, p.name) {
		segment, _, _ := strings.Cut(key.Name[len(p.name):], ":")
		return inventory.Classify(segment).Class
	}
	return inventory.Literal
}

// scanMatching reads "keys starting with x", "keys ending in y" and "orders in 2026-03".
func scanMatching(p *parse) bool {
	starts := startingWith
	if p.name == "" {
		starts += "|with prefix|with the prefix|under the prefix|under prefix"
	}
	head, tail := strings.TrimSuffix(p.takeAffix(starts), "*"), strings.TrimPrefix(p.takeAffix(endingWith), "*")
	if head == "" && p.name != "" && p.childClass() == inventory.ClassDate {
		head = p.takePeriod()
	}
	if head+tail == "" || p.suffix != "" || strings.Contains(head+tail, "*") {
		return false
	}
	prefix := p.name + strings.TrimPrefix(head, p.name)
	// "Users starting with A" may be about their names, so it must fit their keys.
	if p.name != "" && ((head != "" && p.inventory.LookupPrefix(prefix) != inventory.Present && !isDate(head)) ||
		(tail != "" && p.peek("keys|key") == 0)) {
		return false
	}
	p.take("whose key|whose keys|whose id|ids|id")
	if p.name == "" {
		p.take("whose|name|names")
	}
	if p.take(howMany) {
		p.scanning(prefix, tail)
		p.intent.Op = providers.OpCountKeys
		return tail == "" && p.intent.Type == ""
	}
	return p.scanning(prefix, tail)
}

// takeAffix accounts for a cue and returns the text after it, or "".
func (p *parse) takeAffix(c cue) string {
	place := p.peek(c)
	at := p.after(place.end(), article+"|prefix|letter|text")
	if place == 0 || at >= len(p.tokens) || p.tokens[at].mark || !p.claim(run(place.first(), at+1)) {
		return ""
	}
	return p.tokens[at].text
}

// takePeriod accounts for a year or a month that the prefix's dates start with, or returns "".
func (p *parse) takePeriod() string {
	for i := range p.free().all() {
		if _, whole := inventory.FindKey(p.inventory.Keys, p.name+p.word(i)); isDate(p.word(i)) && !whole {
			p.used |= one(i)
			p.take("during|dated|year|month")
			return p.word(i)
		}
	}
	return ""
}

// isDate reports whether text is a year, a month or a day as ISO 8601 writes them.
func isDate(text string) bool {
	return inventory.Classify(text).Class == inventory.ClassDate ||
		(len(text) == 4 && isDigits(text) && (text[:2] == "19" || text[:2] == "20"))
}

// rangeEnd is one end of a range of keys, as it was said.
type rangeEnd struct {
	key                string
	included, excluded bool
}

// takeLimit accounts for a cue and the key or id after it.
func (p *parse) takeLimit(c cue) (string, bool) {
	for _, place := range p.find(c) {
		at := p.after(place.end(), "key|id|the key")
		for _, other := range p.others {
			if other.many && other.name == p.name && other.words.has(at) && p.content(at+1) {
				at++
				break
			}
		}
		if key, ok := p.limitAt(at); ok && p.claim(run(place.first(), at+1)&^p.words) {
			return key, true
		}
	}
	return "", false
}

// limitAt returns the key that a token stands for, if it is of the kind that the prefix has.
func (p *parse) limitAt(i int) (string, bool) {
	if i >= len(p.tokens) || p.tokens[i].mark || p.words.has(i) {
		return "", false
	}
	text := p.tokens[i].text
	if p.name == "" {
		return text, strings.Contains(text, ":") || ((p.content(i) || len(text) == 1) && p.peek("keys|range") != 0)
	}
	if strings.HasPrefix(text, p.name) {
		return text, true
	}
	class, got := p.childClass(), inventory.Classify(text).Class
	switch class {
	case inventory.ClassDate:
		return p.name + text, isDate(text)
	case inventory.Literal:
		return p.name + text, got == class && (len(text) == 1 || p.inventory.LookupPrefix(p.name+text) == inventory.Present)
	}
	// "Users between 20 and 30" may be about age, unless those are their ids.
	_, exists := inventory.FindKey(p.inventory.Keys, p.name+text)
	return p.name + text, got == class && (exists || class != inventory.ClassInt || p.find("id|ids|keys") != nil)
}

// takeLimits accounts for the ends of a range, and reports whether they make one.
func (p *parse) takeLimits() (from, to rangeEnd, ok bool) {
	const excluding cue = "up to but not including|to but not including|up to but excluding|up to , but not including ,|up to , but not including|" +
		"up to , but excluding ,|up to , but excluding|and stopping before|stopping before|and ending before|and <|<|up to and not including|" +
		"until but not including|but before|and before|before|prior to|earlier than"
	to.key, to.excluded = p.takeLimit(excluding)
	if p.is(p.places["before"].first()-1, "or") {
		to.included, to.excluded = p.take("on or|at or"), false
	}
	if to.key == "" {
		to.key, to.included = p.takeLimit("up to and including|to and including|through|thru|up through")
	}
	from.key, from.excluded = p.takeLimit("after|later than")
	if from.excluded && p.take("on or|at or") {
		from.excluded = false
	}
	open := from.key != "" || p.peek("since|starting at|starting from") != 0 ||
		p.take("onwards|onward|and later|or later|and after|forward") || p.is(len(p.tokens)-1, "on")
	if from.key == "" {
		from.key, _ = p.takeLimit("from|between|since|starting at|starting from|range|range scan|>=")
	}
	if to.key == "" {
		to.key, _ = p.takeLimit("to|up to|until|till|up until")
	}
	if to.key == "" && p.places["between"] != 0 {
		to.key, _ = p.takeLimit("and")
	}
	if from.key == "" && to.key != "" && p.name != "" {
		if key, ok := p.limitAt(p.words.end()); ok && p.claim(one(p.words.end())) {
			from.key = key
		}
	}
	return from, to, to.key != "" || (from.key != "" && open)
}

func keyRange(p *parse) bool {
	from, to, ok := p.takeLimits()
	if !ok || p.suffix != "" {
		return false
	}
	if again, ok := p.takeLimit("excluding|not including|but not including|but not"); ok {
		to.excluded = true
		if again != to.key {
			return false
		}
	}
	to.excluded = p.take("exclusive|end exclusive|excluding the end|end excluded|half-open|excluded|not included") || to.excluded
	to.included = p.take("inclusive|inclusively|both included|included|including both") || to.included
	p.take("range|dated|ids|id")
	p.scanning("", "")
	return p.intent.Type == "" && p.between(from, to)
}

func (p *parse) between(from, to rangeEnd) bool {
	p.intent.Op = providers.OpKeyRange
	group := p.name
	if group == "" && (from.key == "" || to.key == "") && p.places["keys"] == 0 {
		group = inventory.PrefixOf(from.key + to.key)
	}
	// A month stands for all of its days, so the range passes every key that starts with it.
	past := func(key string) string {
		if _, whole := inventory.FindKey(p.inventory.Keys, key); whole && !p.hasKeysUnder(key) {
			return key
		}
		end, _ := inventory.PrefixEnd(key)
		return end
	}
	p.intent.From = providers.Bound{Value: from.key}
	if from.key == "" {
		p.intent.From.Value = group
	} else if from.excluded {
		p.intent.From = providers.Bound{Value: past(from.key), Exclusive: past(from.key) == from.key}
	}
	p.intent.To = providers.Bound{Value: to.key, Exclusive: true}
	switch {
	case to.key == "" && group != "":
		p.intent.To.Value, _ = inventory.PrefixEnd(group)
	case to.key == "":
		p.intent.To = providers.Bound{}
	case to.included && to.excluded:
		return false
	case to.included:
		p.intent.To = providers.Bound{Value: past(to.key), Exclusive: past(to.key) != to.key}
	case !to.excluded && p.inventory.LookupPrefix(to.key) != inventory.Absent:
		return p.ask("A range can stop before its end or include it. Is %s inclusive or exclusive?", shown(to.key))
	}
	if p.intent.To.Value != "" && p.intent.From.Value > p.intent.To.Value {
		return p.ask("%s comes after %s, so that range is empty. Where should it start and end?", shown(from.key), shown(to.key))
	}
	if p.mixesDigits(from.key, to.key) {
		return p.ask("Keys are in the order of their text, where 10 comes before 2, so no one range holds exactly those ids. Which one key, or which prefix, do you want?")
	}
	return true
}

func (p *parse) hasKeysUnder(key string) bool {
	return p.inventory.LookupPrefix(key+":") == inventory.Present
}

// mixesDigits reports whether the limits are numbers among ids of different lengths.
func (p *parse) mixesDigits(from, to string) bool {
	limit := max(from, to)
	prefix := strings.TrimRight(limit, "0123456789")
	if prefix == limit || isDate(lastSegment(limit)) {
		return false
	}
	if from != "" && to != "" && len(from) != len(to) {
		return true
	}
	seen := 0
	for key := range inventory.KeysUnder(p.inventory.Keys, prefix) {
		id, _, _ := strings.Cut(key.Name[len(prefix):], ":")
		seen++
		if seen > maxChildren || (isDigits(id) && len(id) != len(limit)-len(prefix)) {
			return true
		}
	}
	return false
}
