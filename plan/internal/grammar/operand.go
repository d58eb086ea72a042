package grammar

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// typeNouns are what people call a key of each type. Longer names come first.
var typeNouns = []struct {
	kind inventory.ValueType
	// exact tell the type of a key that is not known. loose only agree with one.
	exact, plural, loose cue
}{
	{inventory.TypeZSet, "sorted set|zset|sorted-set", "sorted sets|zsets", "leaderboard|scoreboard|ranking|rankings|standings|board|set"},
	{inventory.TypeHash, "hash|hashmap|hash map", "hashes", "map|record|object|entry"},
	{inventory.TypeList, "list", "lists", "queue|stack|array"},
	{inventory.TypeSet, "set", "sets", "group|collection"},
	{inventory.TypeStream, "stream", "streams", "log|feed"},
	{inventory.TypeString, "string", "strings", "entry|record|document|row"},
	{inventory.TypeJSON, "json", "json documents", "entry|record|document|row"},
}

// learnType takes the type of a key that is not known from a noun beside it.
func (p *parse) learnType() {
	for _, noun := range typeNouns {
		beside := p.endsAt(p.before(p.words.first(), "named|called|key|at")+1,
			noun.exact) | p.startsAt(p.words.end(), noun.exact)
		if p.kind == "" && beside != 0 && !beside.has(0) {
			p.kind = noun.kind
		}
	}
}

// holds reports whether the key has one of some types.
func (p *parse) holds(kinds ...inventory.ValueType) bool {
	p.learnType()
	return slices.Contains(kinds, p.kind)
}

// assume is like holds, for a word that suits only one type. It also gives that type
// to a key whose type is not known.
func (p *parse) assume(kind inventory.ValueType) bool {
	if p.holds("") {
		p.kind = kind
	}
	return p.kind == kind
}

func (p *parse) takeTypeNoun() {
	p.learnType()
	for _, noun := range typeNouns {
		if noun.kind == p.kind {
			p.take(noun.exact + "|" + noun.loose)
			p.intent.Type = p.kind
		}
	}
	if p.holdsOneValue() && len(p.fields()) == 0 && !strings.ContainsAny(p.name, "0123456789") {
		p.take("counter|flag|setting|option|feature flag|variable")
	}
}

// holdsOneValue reports whether the key is read and written whole.
func (p *parse) holdsOneValue() bool { return p.holds(inventory.TypeString, inventory.TypeJSON, "") }

func (p *parse) shape() *inventory.Shape {
	if group := p.inventory.GroupOf(p.name); group != nil {
		return group.ShapeOf(p.name)
	}
	return nil
}

// fields returns the hash fields or JSON members that keys like the target have.
func (p *parse) fields() []string {
	group := p.inventory.GroupOf(p.name)
	var names []string
	for _, field := range p.family().Fields {
		names = append(names, field.Path[0])
	}
	if group == nil {
		return slices.Compact(slices.Sorted(slices.Values(append(names, p.inventory.LoneFields[p.name]...))))
	}
	for _, shape := range group.Shapes {
		// With ids that are words, each key has a shape of its own.
		if shape.Fits(p.name) || (p.shape() == nil && len(shape.Segments) == strings.Count(p.name, ":")+1) {
			names = append(names, shape.Fields...)
		}
	}
	if group.Declared && slices.ContainsFunc(group.Columns, func(c inventory.Column) bool { return c.Primary }) &&
		len(group.Columns) > 2 {
		for _, column := range group.Columns {
			names = append(names, column.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// takeFields accounts for the known fields among some tokens.
func (p *parse) takeFields(among span) []string {
	bound := p.bind(p.fields(), among&p.free())
	var names []string
	for _, field := range bound {
		p.claim(field.words)
		if !slices.Contains(names, field.name) {
			names = append(names, field.name)
		}
	}
	if len(names) > 0 {
		p.take(fieldWord)
	}
	return names
}

// takeOneField accounts for a known field, or else for the one word among some
// tokens that could be a new one.
func (p *parse) takeOneField(among span) (string, bool) {
	if known := p.takeFields(among); len(known) > 0 {
		return known[0], len(known) == 1
	}
	rest := *p
	rest.used |= ^among
	rest.takeTypeNoun()
	rest.take(filler + "|" + fieldWord + "|new|value")
	at := rest.free().first()
	if rest.free().size() != 1 || !p.content(at) || p.namesDeeperKey(at) ||
		inventory.Nearest(p.tokens[at].text, p.fields()) != "" {
		return "", false
	}
	p.used |= among
	return p.tokens[at].text, true
}

// isGroup reports whether a word names a prefix of the database.
func (p *parse) isGroup(word string) bool {
	stem := words.Stem(word)
	return word != "" && (p.inventory.GroupOf(stem+":") != nil ||
		p.inventory.GroupOf(stem+"s:") != nil || p.inventory.GroupOf(word+":") != nil)
}

// takeElements accounts for the noun that says what a collection holds, and reports
// whether it is a plural.
func (p *parse) takeElements() (plural bool) {
	plural = p.take(elements + "|" + commonElements)
	if p.holds(inventory.TypeZSet) {
		plural = p.take("scores") || plural
		p.take("with scores|with their scores|and scores|and their scores|withscores|along with|including")
	}
	if p.take(element+"|"+commonElement) || plural {
		return plural
	}
	for i := range p.free().all() {
		word := p.word(i)
		// Any plural will do where the sentence says that it is in the key: "how many songs are in".
		inside := p.is(p.after(i+1, "are|is|there|currently|stored|waiting|left|do i have|do we have|sit"), "in|on|inside|from|of") || p.peek("contain|hold") != 0
		counted := i > 0 &&
			(p.tokens[i-1].number != "" || p.endsAt(p.before(i, article)+1, howMany+"|all|which|what|"+readVerb) != 0)
		own := word != "" && slices.ContainsFunc(words.Split(p.name), func(part string) bool {
			return words.Stem(part) == words.Stem(word)
		})
		if own || (p.content(i) && !p.is(i, notElements) && words.Plural(word) && inside && counted &&
			!p.namesAnotherKey(i)) || (p.isGroup(word) && !p.is(i, notElements) && p.mentionsNoKey(i)) {
			p.claim(one(i))
			return words.Plural(word)
		}
	}
	return false
}

// namesAnotherKey reports whether a word is by itself the name of a collection, as
// doctors is in "which doctors are on call".
func (p *parse) namesAnotherKey(i int) bool {
	return slices.ContainsFunc(p.others, func(t target) bool {
		return t.noun == one(i) && isCollection(t.kind) && t.presence == inventory.Present && t.name != p.name
	})
}

// namesDeeperKey reports whether a word leads on to another key, as cart does from user:1.
func (p *parse) namesDeeperKey(i int) bool {
	return slices.ContainsFunc(p.others, func(t target) bool {
		return t.words.has(i) && !t.fresh && strings.HasPrefix(t.name, p.name+":")
	})
}

// mentionsNoKey reports whether a noun stands without an id after it.
func (p *parse) mentionsNoKey(i int) bool {
	return !slices.ContainsFunc(p.others, func(t target) bool {
		return !t.many && !t.fresh && t.words.has(i) && t.words&p.words == 0 && t.words.size() > 1
	})
}

// members reads a run of tokens as "a", "player a" or "a, b and c".
func (p *parse) members(tokens span) ([]string, bool) {
	if !p.isFree(tokens) {
		return nil, false
	}
	var members []string
	for from, end := tokens.first(), tokens.end(); from < end; {
		to := from + 1
		for to < end && !p.is(to, ",|and|&") {
			to++
		}
		member, ok := p.member(from, to)
		if !ok {
			return nil, false
		}
		members, from = append(members, member), p.after(to, ",|and|&")
	}
	p.used |= tokens
	return members, true
}

func (p *parse) member(from, to int) (string, bool) {
	// "A guard" and "one b" do not say which.
	if to-from > 1 &&
		(p.is(from, "one") || (p.is(from, "a|an") && !p.tokens[to-1].quoted && p.after(from+1, "new") == to-1)) {
		return "", false
	}
	for to-from > 1 && p.is(to-1, "'s|"+element) {
		to--
	}
	noun := ""
	for ; to-from > 1; from++ {
		if p.is(from, element+"|"+elements+"|"+commonElement+"|"+commonElements+"|tags") || p.isGroup(p.word(from)) {
			noun = p.word(from)
		} else if !p.is(from, article+"|new|named|called|both|#") {
			break
		}
	}
	if to-from > 1 {
		return p.typed(run(from, to)), p.properName(run(from, to))
	}
	return p.memberWord(from, noun)
}

// memberWord returns the member that one token is. noun is the word that introduced it, or "".
func (p *parse) memberWord(from int, noun string) (string, bool) {
	t := p.tokens[from]
	switch {
	// "The third" is a position, and "oncall" may stand for the members of that set.
	case t.ordinal > 0 ||
		(!strings.Contains(t.text, ":") && p.namesKey(one(from), inventory.TypeSet, inventory.TypeList, inventory.TypeZSet)):
		return "", false
	// "Add a friend to the friends" does not say which.
	case p.is(from-1, "a|an|new") && !t.quoted && words.SetOf(p.name).Names(t.text), p.isNewcomer(from):
		return "", false
	// "User 5" could be stored as 5 or as user:5, which only a sample tells.
	case t.number != "" && (t.inWords() || p.isGroup(noun)):
		members := append(p.family().Member.Common(), "")
		stem := members[0][:strings.LastIndex(members[0], ":")+1]
		return cmp.Or(storedID(members, stem, &t).value, stem+t.text), !t.inWords() &&
			strings.ContainsAny(members[0], "0123456789")
	case noun == "" && (p.is(from,
		commonElement+"|"+commonElements+"|"+notElements+"|inactive|invalid|unknown|failed|finished|completed") ||
		(words.Plural(t.word) && (p.isGroup(t.word) || p.namesAnotherKey(from)))):
		return "", false
	}
	return t.text, t.quoted || (!strings.Contains(t.text, "*") && (p.content(from) || t.word == "a"))
}

// isNewcomer reports whether a word only describes someone, as in "the new hire".
func (s *sentence) isNewcomer(i int) bool {
	return s.is(i-2, article) && s.is(i-1, "new") && s.tokens[i].root != "" && s.tokens[i].text == s.word(i)
}

// properName reports whether every word is capitalised, as in Ada Lovelace.
func (s *sentence) properName(tokens span) bool {
	for i := range tokens.all() {
		if t := s.tokens[i]; t.quoted || (!s.content(i) && t.text != "New") ||
			!unicode.IsUpper([]rune(t.text)[0]) || (t.text == strings.ToUpper(t.text) && len(t.text) > 1) {
			return false
		}
	}
	return true
}

// takeMember accounts for the one member that is left once all else is.
func (p *parse) takeMember() bool {
	rest := *p
	rest.takeTypeNoun()
	rest.take(filler + "|" + asking)
	left := rest.free()
	if left == 0 || left != run(left.first(), left.end()) {
		return false
	}
	// In "the passing score" and "the size of", the word is no member.
	if p.is(left.first()-1, article) && p.is(left.end(), scoreWord+"|rank|of") &&
		left.size() == 1 && !p.tokens[left.first()].quoted {
		return false
	}
	members, ok := p.members(left)
	p.intent.Members = members
	return ok && len(members) == 1
}

// computed words ask for a value that would have to be worked out.
const computed cue = "uppercase|lowercase|default|original|current|plus|minus|times|percent|unlimited|never|forever|expire|expires|expiring"

// value reads a run of tokens as one text to store. Unquoted words that could be a
// condition or a description are not taken for one.
func (a *attempt) value(tokens span) (string, bool) {
	if tokens.size() > 1 && a.tokens[tokens.first()].quoted && a.is(tokens.end()-1, "!") {
		a.claim(one(tokens.end() - 1))
		tokens &^= one(tokens.end() - 1)
	}
	if !a.claim(tokens) {
		return "", false
	}
	first, text := a.tokens[tokens.first()], a.typed(tokens)
	switch {
	case tokens.size() == 1 && first.quoted:
		return first.text, true
	case tokens.size() == 1 && first.inWords():
		return first.number, true
	// "1,000" may be meant as a number, and "visits+1" as a sum.
	case (first.number != "" && strings.Contains(text, ",")) || isArithmetic(text):
		return text, false
	case tokens.size() == 1:
		return text, (a.content(tokens.first()) || a.is(tokens.first(), "on|no|new|up|us|a")) &&
			!a.is(tokens.first(), computed)
	case !strings.ContainsFunc(text, unicode.IsSpace):
		return text, !strings.ContainsAny(text, `"'`)
	}
	return text, a.isPhrase(tokens)
}

// isPhrase reports whether several unquoted words can only be one text.
func (a *attempt) isPhrase(tokens span) bool {
	for i := range tokens.all() {
		closing := i == tokens.end()-1 && a.is(i, "!")
		if t := a.tokens[i]; t.quoted || (!a.content(i) && !closing && t.text != "New") ||
			a.is(i, computed) || unitOf(t.word) != 0 || strings.Contains(t.text, ":") {
			return false
		}
	}
	if last := a.word(tokens.end() - 1); strings.HasSuffix(last, "ly") && !a.properName(tokens) ||
		cue("later|soon|asap|tonight|first|back|once|anyway|mode").has(last) {
		return false
	}
	// "User 2" is a reference, and "5 dollars" has a unit that may not belong.
	return !a.isNumber(tokens.first()) && (!a.isNumber(tokens.end()-1) || unicode.IsUpper([]rune(a.typed(tokens))[0]))
}

func isArithmetic(text string) bool {
	at := strings.LastIndexAny(text, "+*")
	return at > 0 && decimal(text[at+1:]) != ""
}

// takeDuration accounts for the first free length of time.
func (a *attempt) takeDuration() (time.Duration, span) {
	for i := range a.free().all() {
		if length, place := a.durationAt(i); a.claim(place) {
			return length, place
		}
	}
	return 0, 0
}

// takeKeys accounts for further keys that are listed after the target, each with one
// of some words before it.
func (p *parse) takeKeys(link cue) []target {
	var keys []target
	for _, other := range p.others {
		own, mine := other.words&^p.words, p.words&^other.words
		if other.many || other.fresh || other.implied || other.skips > p.skips ||
			other.name == p.name || mine == 0 || own.first() < mine.end() || !p.isFree(own) {
			continue
		}
		if p.endsAt(p.before(own.first(), article+"|in|of|key|set|"+idLink)+1, link) != 0 || (other.spelled && p.spelled) {
			p.used |= own
			other.words = own
			keys = append(keys, other)
		}
	}
	slices.SortFunc(keys, func(a, b target) int { return a.words.first() - b.words.first() })
	return keys
}

func namesOf(keys []target) []string {
	var names []string
	for _, key := range keys {
		names = append(names, key.name)
	}
	return names
}
