package grammar

import (
	"cmp"
	"slices"
	"strings"

	"keyplan/plan/internal/masking"
	"keyplan/plan/internal/words"
)

// likeness is how a word resembles a name, the closest first.
type likeness int

const (
	same likeness = iota
	otherForm
	synonym
	shortened
	spelledOut
	akin
	slip
	piece
	// small is a name such as "to" or "from", which mostly is grammar.
	small
)

func (l likeness) String() string {
	return [...]string{"same", "form", "synonym", "short", "initials", "akin", "slip", "piece", "small"}[l]
}

// link is a place where a name or a value could be meant.
type link struct {
	words span
	how   likeness
	// missing counts the words of the name that are not said, and headless is true if the last is one.
	missing  int
	headless bool
	// opposite is true for "unpaid" as a link to paid.
	opposite bool
}

// cost ranks links. "Succeeded" is a synonym of SUCCESS before it is the opposite of FAILURE.
func (l link) cost() int {
	if l.opposite {
		l.how = max(l.how, shortened)
	}
	return int(min(l.how, akin)) + 2*l.missing
}

// wholeness says for a trait how much of the name is said.
func (l link) wholeness() string {
	switch {
	case l.missing == 0:
		return either(l.words.size() > 1, "all words", "whole")
	case l.headless:
		return either(l.missing > 1, "little", "start")
	}
	return either(l.missing > 1, "last word", "end")
}

func byCloseness(a, b link) int {
	return cmp.Or(b.words.size()-a.words.size(), a.cost()-b.cost(), a.words.first()-b.words.first())
}

// closeness has by token the least cost of a link that it is part of, from 1.
type closeness [maxTokens]int

func (c *closeness) add(links []link) {
	for _, l := range links {
		for i := range l.words.all() {
			c[i] = min(cmp.Or(c[i], l.cost()+1), l.cost()+1)
		}
	}
}

// noteCloser weighs a link against the closest that its last word has: "notes" is note before it is notebook.
func (r *reader) noteCloser(e *evidence, name string, l link, others closeness) {
	if least := others[l.words.end()-1]; least > 0 {
		r.note(e, "closer", name, few(l.cost()+1-least), few(least-1))
	}
}

// closely returns the tokens of the links that leave little doubt.
func closely(links []link) (all span) {
	for _, l := range links {
		if l.how <= spelledOut && l.missing <= 1 {
			all |= l.words
		}
	}
	return all
}

// affixes are the words of a name that people leave out when they say it.
const affixes cue = "at|on|is|has|id|ids|num|count|date|time|ts|ms|no|of|by|in|made|key|total|to|per|cents|pct|sec|usd|eur|s|n|flag"

// links returns the places that could mean a name, the longest and closest first.
func (r *reader) links(name string) []link {
	const maxParts = 12
	found, known := r.linked[name]
	if known || name == "" {
		return found
	}
	found = r.mentions(name)
	if parts := words.Split(name); len(parts) <= maxParts {
		found = slices.Concat(found, r.partLinks(parts), r.initials(strings.ToLower(name)))
	}
	found = closestLinks(found)
	r.linked[name] = found
	return found
}

// closestLinks keeps the closest link of each place.
func closestLinks(all []link) []link {
	return closest(all, func(l link) link { return l }, func(a, b link) bool { return a.words == b.words })
}

// closest sorts links, and keeps only the first of those that are alike.
func closest[T any](all []T, linkOf func(T) link, alike func(a, b T) bool) (kept []T) {
	slices.SortStableFunc(all, func(a, b T) int { return byCloseness(linkOf(a), linkOf(b)) })
	for _, next := range all {
		if !slices.ContainsFunc(kept, func(other T) bool { return alike(other, next) }) {
			kept = append(kept, next)
		}
	}
	return kept
}

// partLinks starts from each mention of a part of a name, and adds the words near it that link to the others.
func (r *reader) partLinks(parts []string) (found []link) {
	for from, part := range parts {
		if len(parts) == 1 || ((!affixes.has(part) || len(part) > 3) && !isDigits(part)) {
			for _, l := range r.wordLinks(part) {
				found = append(found, r.withParts(l, parts, run(from, from+1), 0), r.withParts(l, parts, run(from, from+1), 3))
			}
		}
		// One token may be several parts, as charge_card is of tasks.charge_card.
		for to := from + 2; to <= len(parts) && to-from < len(parts); to++ {
			for _, place := range r.forms[words.Join(parts[from:to])] {
				found = append(found, r.withParts(link{words: place}, parts, run(from, to), 3))
			}
		}
		for to := from + 2; to <= len(parts); to++ {
			for i := range r.acronyms(parts[from:to]).all() {
				found = append(found, r.withParts(link{words: one(i), how: spelledOut}, parts, run(from, to), 3))
			}
		}
	}
	return found
}

// acronyms returns the tokens that are the first letters of some words in capitals, as "MRs" is of merge requests.
func (r *reader) acronyms(parts []string) (found span) {
	letters := ""
	for _, part := range parts {
		letters += strings.ToUpper(part[:1])
	}
	for i, t := range r.tokens {
		found |= when0(strings.TrimSuffix(t.text, "s") == letters && t.number == "", one(i))
	}
	return found
}

// withParts adds to a link the words within reach that link to the other parts of its name.
func (r *reader) withParts(l link, parts []string, said span, reach int) link {
	for n, part := range parts {
		near := run(max(0, l.words.first()-reach), min(l.words.end()+reach, maxTokens)) &^ l.words
		beside := (one(l.words.end()) | one(l.words.first()-1)) & r.places[part] & near
		links := r.wordLinks(part)
		switch at := slices.IndexFunc(links, func(other link) bool { return other.words&^near == 0 }); {
		case said.has(n):
		case part == "not": // "responding" is the opposite of isNotResponding
			l.opposite = !l.opposite
		case part == "in" && r.is(l.words.end(), "out"): // "checking out" is not check_in
			l.missing, l.headless = l.missing+1, true
		case affixes.has(part) && part != "by", beside != 0 && cue("out|up|off").has(part):
			l.words |= beside
		case at >= 0:
			l.words, l.how, l.opposite = l.words|links[at].words, max(l.how, links[at].how), l.opposite != links[at].opposite
		case !affixes.has(part):
			l.missing, l.headless = l.missing+1, n >= said.end()
		}
	}
	return l
}

// wordLinks returns the words that could mean one lower-case word of a name.
func (r *reader) wordLinks(part string) []link {
	found, known := r.linked[" "+part]
	if known {
		return found
	}
	stem, root := words.Stem(part), words.Root(part)
	for i, t := range r.tokens {
		if t.number != "" || t.mark || r.is(i, functionWord) {
			continue
		}
		if how, ok := r.likeness(i, stem, root); (!ok || how > synonym) && isOpposite(t.word, stem) {
			found = append(found, link{words: one(i), how: otherForm, opposite: true})
		} else if ok {
			found = append(found, link{words: one(i), how: how})
		}
	}
	// "Rate limit" is one word of ratelimit/api.
	for _, place := range r.forms[stem] {
		if place.size() > 1 {
			found = append(found, link{words: place})
		}
	}
	for _, place := range r.find(phrases[stem]) {
		found = append(found, link{words: place, how: synonym})
	}
	if len(part) <= 3 {
		found = append(found, r.initials(part)...)
	}
	r.linked[" "+part] = found
	return found
}

// likeness reports whether the token at i could mean a word of a name, and how.
func (r *reader) likeness(i int, stem, root string) (likeness, bool) {
	switch t, said := &r.tokens[i], r.terms[i].stem; {
	case said == stem:
		return same, true
	case t.root == "":
		// "Month-end" is half of month_end_close.
		return piece, strings.Contains(t.word, "-") && len(stem) > 2 && !r.isID(i) && words.SetOf(t.word)[stem]
	case t.root == root:
		return otherForm, true
	case isSynonym(stem, said):
		return synonym, true
	case len(stem) == 1:
		return spelledOut, stem[0] == said[0] && (r.isNumber(i+1) || r.isID(i+1) || r.is(i, person+"|"+persons))
	case words.Shortens(stem, said) || cue("hi high|hi highest|lo low|lo lowest").has(stem+" "+said):
		return map[bool]likeness{false: shortened, true: akin}[masking.IsCommon(stem)], true
	case r.isAkin(i, stem):
		return akin, true
	case words.Misspells(said, stem) || words.Shortens(said, stem) || words.Shortens(strings.TrimSuffix(said, "o"), stem):
		return slip, !masking.IsCommon(said) && !words.IsEnglish(t.word)
	}
	return 0, false
}

// isAkin also takes the start of a name, and "reactivate" for active.
func (r *reader) isAkin(i int, stem string) bool {
	said := r.terms[i].stem
	return words.Akin(said, stem) || strings.HasPrefix(stem, said) && len(said) > 3 ||
		r.terms[i].speech == "do state" && words.Akin(strings.TrimPrefix(said, "re"), stem)
}

func isSynonym(a, b string) bool { return slices.Contains(synonymsOf()[a], b) || isSameUnit(a, b) }

// opposites are the pairs of roots that no prefix tells.
const opposites cue = "enabl disabl|activ disabl|onlin offlin|public privat|open clos|paus resum|open don|open complet|open resolv|open finish|deactivat enabl|fail succeed|fail success|visibl hid"

func isOpposite(word, stem string) bool {
	root := words.Root(stem)
	for _, prefix := range []string{"un", "un-", "in", "non", "non-", "dis", "de"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok && len(rest) > 2 &&
			(words.Root(rest) == root || words.Akin(words.Root(rest), root) ||
				prefix == "un" && (words.Shortens(root, rest) || slices.Contains(synonymsOf()[stem], rest))) {
			return true
		}
		if rest, ok := strings.CutPrefix(root, prefix); ok && prefix == "un" && len(rest) > 2 &&
			(words.Root(word) == rest || word == rest) {
			return true
		}
	}
	if rest, ok := strings.CutSuffix(word, "less"); ok && rest == stem {
		return true
	}
	return len(root) > 2 && strings.Contains(string(opposites), root) &&
		(opposites.has(words.Root(word)+" "+root) || opposites.has(root+" "+words.Root(word)))
}

// initials finds "rate limit" for rl and "frequency cap" for fcap: words whose starts make up a name.
func (r *reader) initials(name string) (found []link) {
	if len(name) < 2 || len(name) > 10 || masking.IsCommon(words.Stem(name)) {
		return nil
	}
	for from := range r.tokens {
		if end := r.spell(name, from); end > from+1 {
			found = append(found, link{words: run(from, end), how: spelledOut})
		}
	}
	return found
}

// spell returns where the words from i on end that start with the pieces of a name, or 0.
func (r *reader) spell(name string, i int) int {
	if name == "" {
		return i
	}
	word := r.word(i)
	for n := 1; n <= min(len(name), len(word)) && word[n-1] == name[n-1] && r.tokens[i].root != "" &&
		!r.is(i, functionWord); n++ {
		if end := r.spell(name[n:], i+1); end > 0 && (n > 1 || r.plain.has(i) ||
			r.is(i, person+"|"+persons+"|queue|time|list")) {
			return end
		}
	}
	return 0
}
