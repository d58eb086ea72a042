package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// target is a key or a prefix that the objective could mean.
type target struct {
	// name is a whole key, or with many the text that keys start with.
	name, suffix string
	many         bool
	kind         inventory.ValueType
	presence     inventory.Presence
	// words are the tokens that name it, and noun those of its last segment.
	words, noun span
	score       int
	assumptions
}

// assumptions are what was guessed to reach a target. Each narrows what may be done to it.
type assumptions struct {
	// spelled is a key written out whole, which assumes nothing.
	spelled bool
	// skips counts the segments that the objective leaves out, as "theme" does config.
	skips int
	// fresh has a word that no key has: "user carol", but also "user passwords".
	fresh bool
	// implied has its last segment left out, being the only key there.
	implied bool
	// listed has its id later in a list: the 2 of "users 1 and 2".
	listed bool
}

// What a target's score gains and loses.
const (
	perWord    = 10
	skipCost   = 25
	freshCost  = 25
	absentCost = 12
	verbCost   = 15
)

// Bounds of the search, which keep its time apart from the size of the reading.
const (
	maxChildren     = 25000
	maxSkippedInto  = 400
	maxVisits       = 60000
	maxSkipsPerNode = 300
	maxTargets      = 200
)

// step is one segment of a path through the keys.
type step struct {
	text  string
	words span
}

type path struct {
	steps []step
	words span
	score int
	assumptions
}

func (p path) with(text string, m mention) path {
	if n := len(p.steps); n > 0 && m.words != 0 && m.words.first() == p.steps[n-1].words.end() {
		p.score++
	}
	p.steps = append(slices.Clip(p.steps), step{text, m.words})
	p.words |= m.words
	p.score += perWord*m.words.size() - m.cost
	return p
}

// prefix returns the path's segments, each with a colon after it.
func (p path) prefix() string {
	text := ""
	for _, step := range p.steps {
		text += step.text + ":"
	}
	return text
}

func (p path) last() step { return p.steps[len(p.steps)-1] }

// finder walks the keys as a tree of segments, down the branches that are mentioned.
type finder struct {
	*sentence
	inventory *inventory.Inventory
	targets   []target
	visits    int
	nodes     map[string]*node
}

// node is what lies directly under one prefix.
type node struct {
	mentioned []named
	// branches have keys under them. The list is dropped when it grows long.
	branches []string
	crowded  bool
}

// findTargets returns everything that the objective could mean, the likeliest first.
func findTargets(s *sentence, inv *inventory.Inventory) []target {
	f := &finder{sentence: s, inventory: inv, nodes: map[string]*node{}}
	for i := range s.tokens {
		f.spelledAt(i)
	}
	f.descend(path{})
	f.addSuffixes(path{})
	f.addSoleRanking()
	f.targets = append(f.targets, target{many: true, presence: inventory.Present})
	slices.SortStableFunc(f.targets, func(a, b target) int { return b.score - a.score })
	return f.targets
}

func (f *finder) add(t target) {
	if len(f.targets) < maxTargets {
		f.targets = append(f.targets, t)
	}
}

// spelledAt takes a token that is written as a key or a pattern.
func (f *finder) spelledAt(i int) {
	t := f.tokens[i]
	key, presence := f.inventory.Lookup(t.text)
	patterned := strings.Contains(t.text, "*") && presence != inventory.Present
	if t.mark || t.text == "" || (!strings.Contains(t.text, ":") && !patterned && !t.quoted && !f.isCalledKey(i)) ||
		(t.quoted && jsonLength(t.text) > 0) {
		return
	}
	whole := target{name: t.text, kind: key.Type, presence: presence, words: one(i), noun: one(i), score: 2 * perWord,
		assumptions: assumptions{spelled: true}}
	under := whole
	under.many, under.kind = true, ""
	switch {
	case patterned:
		under.name, under.suffix, _ = strings.Cut(t.text, "*")
		if !strings.ContainsAny(under.name+under.suffix, "*?[") {
			f.add(under)
		}
		return
	case strings.HasSuffix(t.text, ":") && presence != inventory.Present:
		f.add(under)
		return
	case presence != inventory.Present && !strings.Contains(t.text, ":"):
		whole.fresh, whole.score = true, -2*skipCost
	case presence != inventory.Present:
		whole.kind, whole.score = f.likelyType(t.text), whole.score-absentCost
	}
	f.add(whole)
	if strings.Contains(t.text, ":") {
		from := path{words: one(i), score: 2*perWord - 1}
		for segment := range strings.SplitSeq(t.text, ":") {
			from.steps = append(from.steps, step{segment, one(i)})
		}
		f.addPrefix(from)
		f.descend(from)
	}
}

// isCalledKey reports whether the sentence says that a word is the name of a key.
func (f *finder) isCalledKey(i int) bool {
	t := f.tokens[i]
	// Nobody writes max_retries or maxRetries but as a name.
	coined := i == 1 && f.is(0, "set") && t.number == "" && len(words.Split(t.text)) > 1 && !strings.Contains(t.text, "-")
	return coined || (f.is(f.before(i, "named|called"), "key|hash|list|zset|stream|counter") && f.content(i) && i > 1)
}

// likelyType is the type of the keys that an absent key would stand among.
func (f *finder) likelyType(key string) inventory.ValueType {
	group := f.inventory.GroupOf(key)
	if group == nil {
		return ""
	}
	if shape := group.ShapeOf(key); shape != nil {
		return shape.Type
	}
	if types := group.Types(); len(types) == 1 && len(group.Shapes[0].Segments) == strings.Count(key, ":")+1 {
		return types[0]
	}
	return ""
}

// node reads the segments under a prefix, at most limit of them.
func (f *finder) node(prefix string, limit int) *node {
	if n := f.nodes[prefix]; n != nil {
		return n
	}
	n, keys := &node{}, f.inventory.Keys
	f.nodes[prefix] = n
	seen := map[string]bool{}
	note := func(segment string) {
		if found := f.mentions(segment); len(found) > 0 && !seen[segment] {
			seen[segment] = true
			for _, m := range found {
				n.mentioned = append(n.mentioned, named{segment, m})
			}
		}
	}
	at, end := inventory.Span(keys, prefix)
	for ; at < end && limit > 0 && f.visits < maxVisits; limit-- {
		f.visits++
		name := keys.At(at).Name
		segment, _, deeper := strings.Cut(name[len(prefix):], ":")
		note(segment)
		at++
		if !deeper {
			continue
		}
		n.crowded = n.crowded || len(n.branches) == maxSkipsPerNode
		if !n.crowded {
			n.branches = append(n.branches, segment)
		}
		if branch := name[:len(prefix)+len(segment)+1]; at < end && strings.HasPrefix(keys.At(at).Name, branch) {
			_, at = inventory.Span(keys, branch)
		}
	}
	// What the limit cut off is still found under its plain spellings.
	n.crowded = n.crowded || at < end
	if at < end {
		for _, segment := range f.spelledUnder(prefix) {
			note(segment)
		}
	}
	for i := 0; prefix == "" && i < len(f.inventory.Groups); i++ {
		if group := &f.inventory.Groups[i]; group.Declared {
			note(strings.TrimSuffix(group.Prefix, ":"))
		}
	}
	return n
}

// spelledUnder returns the segments under a prefix that are plain spellings of the objective's words.
func (f *finder) spelledUnder(prefix string) (segments []string) {
	for _, t := range f.tokens {
		for _, segment := range []string{t.text, t.word, t.number, words.Stem(t.word), t.word + "s"} {
			if _, ok := inventory.FindKey(f.inventory.Keys, prefix+segment); segment != "" && (ok || f.hasKeys(prefix+segment+":")) {
				segments = append(segments, segment)
			}
		}
	}
	return segments
}

func (f *finder) hasKeys(prefix string) bool {
	return f.inventory.LookupPrefix(prefix) == inventory.Present
}

// qualifier words change what a key means, so they are never taken as understood.
const qualifier cue = "old|new|online|offline|active|inactive|pending|dead|backup|bak|tmp|temp|test|archive|trash|draft|lock|last|max|min|next|previous|top|recent|admin|vip"

func (f *finder) descend(from path) {
	if len(from.steps) >= 8 || len(f.targets) >= maxTargets {
		return
	}
	limit := maxChildren
	if from.words == 0 && len(from.steps) > 0 {
		limit = maxSkippedInto
	}
	n := f.node(from.prefix(), limit)
	var taken []string
	for _, child := range n.mentioned {
		if next, ok := f.step(from, child.name, child.mention); ok {
			taken = append(taken, child.name)
			f.arrive(next)
		}
	}
	if len(from.steps) > 0 && (from.words != 0 || !n.crowded) {
		f.extend(from, taken)
	}
	if n.crowded || from.skips == 2 {
		return
	}
	for _, branch := range n.branches {
		if !slices.Contains(taken, branch) &&
			inventory.Classify(branch).Class == inventory.Literal && !qualifier.has(branch) &&
			(!strings.HasSuffix(branch, "ed") || branch == "feed") {
			next := from.with(branch, mention{cost: skipCost})
			next.skips++
			f.descend(next)
		}
	}
}

// step goes on to a mentioned segment, unless the mention is plainly grammar.
func (f *finder) step(from path, segment string, m mention) (path, bool) {
	at := m.words.first()
	follows := len(from.steps) > 0 && from.last().words != 0 && f.after(from.last().words.end(), idLink) == at
	if m.words&from.words != 0 || (m.words.size() == 1 && f.is(at, functionWord+"|key|keys") && !follows) {
		return from, false
	}
	if at == 0 && len(f.tokens) > 1 && f.is(0, readVerb+"|"+deleteVerb+"|"+setVerb+"|"+addVerb+"|count|top") {
		m.cost += verbCost
	}
	return from.with(segment, m), true
}

func (f *finder) arrive(at path) {
	f.addKey(at)
	f.addPrefix(at)
	f.descend(at)
}

// extend goes where no key was seen: to an id of the right kind, to a part that
// other keys of the shape have, or to a word that no key has.
func (f *finder) extend(from path, taken []string) {
	group := f.inventory.GroupOf(from.prefix())
	if group == nil || from.fresh {
		return
	}
	depth := len(from.steps)
	try := func(segment string, m mention, fresh bool) {
		if next, ok := f.step(from, segment, m); ok && !slices.Contains(taken, segment) {
			taken, next.fresh = append(taken, segment), fresh
			f.arrive(next)
		}
	}
	wordy := group.Declared && depth == 1
	for _, shape := range group.Shapes {
		if len(shape.Segments) <= depth ||
			!(inventory.Shape{Segments: shape.Segments[:depth]}).Fits(strings.TrimSuffix(from.prefix(), ":")) &&
				!f.sameButForNames(shape, from) {
			continue
		}
		segment := shape.Segments[depth]
		wordy = wordy || slices.Contains([]inventory.Class{inventory.Literal, inventory.ClassName, inventory.ClassID},
			segment.Class)
		if segment.Class == inventory.Literal {
			for _, m := range f.mentions(segment.Text) {
				try(segment.Text, m, false)
			}
			continue
		}
		for i := range f.idPlaces(from).all() {
			if id := fitID(segment, f.tokens[i]); id != "" {
				try(id, mention{one(i), 1}, false)
			}
		}
	}
	for _, i := range f.wordsBeside(from.last().words) {
		isID := i >= from.last().words.end() && inventory.Classify(f.tokens[i].text).Class != inventory.Literal
		if wordy {
			try(f.tokens[i].text, mention{one(i), 1}, !isID || !group.Declared)
		}
	}
}

// wordsBeside returns the tokens next to a noun that could be a name which goes with it.
func (f *finder) wordsBeside(noun span) []int {
	return slices.DeleteFunc([]int{f.after(noun.end(), idLink+"|'s"), noun.first() - 1}, func(i int) bool {
		return noun == 0 || !f.content(i) || strings.ContainsAny(f.tokens[i].text, ":*{") || f.is(i, readVerb) ||
			(i == 0 && !f.tokens[i].quoted)
	})
}

// sameButForNames reports whether a shape such as user:alice:cart is a model for
// the path user:bob, which has real keys.
func (f *finder) sameButForNames(shape inventory.Shape, from path) bool {
	key := strings.TrimSuffix(from.prefix(), ":")
	_, exists := inventory.FindKey(f.inventory.Keys, key)
	return len(from.steps) == 2 && shape.Segments[1].Class == inventory.Literal && (exists || f.hasKeys(key+":"))
}

// idPlaces are the tokens after a noun that could be its id, or a list of ids.
func (f *finder) idPlaces(from path) span {
	var places span
	for _, step := range from.steps {
		if step.words == 0 {
			continue
		}
		for i := f.after(step.words.end(), idLink+"|for|of|"+owner); f.content(i); i = f.after(i+1, joiner) {
			places |= one(i)
			if !f.is(i+1, joiner) {
				break
			}
		}
	}
	return places
}

// fitID returns the segment that a token makes in a shape's varying place, or "".
func fitID(segment inventory.Segment, t token) string {
	text := t.text
	if t.inWords() {
		text = t.number
	}
	got := inventory.Classify(text)
	switch {
	case got.Class == inventory.Literal || strings.ContainsAny(text, ":*{ "):
	case got == segment && (got.Class != inventory.ClassDate || len(text) >= len("2006-01-02")):
		return text
	case got.Text == "" && got.Class == segment.Class && segment.Text != "":
		return segment.Text + text
	}
	return ""
}
