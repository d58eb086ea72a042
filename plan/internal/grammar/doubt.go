package grammar

import (
	"fmt"
	"slices"
	"strings"

	"keyplan/providers"
)

// doubt returns the question that no chance can lift from a candidate, if there is one.
func (r *reader) doubt(c *Candidate) Reading {
	verb, s, reads := r.opening(r.request), c.source, Reads(c.Intent.Op)
	orders := r.startsAt(verb, writeVerb+"|"+keepVerb) != 0 && !cue("show|sum").has(r.term(verb).kind) && !c.used.has(verb)
	if at := slices.IndexFunc(c.parts, func(p *part) bool { return p.among != nil }); at >= 0 {
		keys := c.parts[at].among
		return Reading{understood: true, Question: fmt.Sprintf("Both %s and %s point to %s. Which is meant?",
			shown(keys[0].Here), shown(keys[1].Here), shown(keys[0].Table.Name))}
	}
	switch {
	case c.Asks:
		return Reading{Question: noSuchKey(c.Intent.Key), understood: true}
	case (orders || !reads) && s.noun != 0 && r.lacksID(c):
		return r.lacking(s.noun, "", fmt.Sprintf("No id is given. Which %s do you mean?", r.typed(s.noun)))
	case !reads:
		return Reading{Question: r.doubtOfWrite(c), understood: r.ignored(c) == 0}
	case orders:
		return r.askForValue(c, verb)
	}
	return Reading{}
}

// lacking returns a question whose answer belongs after some words, joined to them by link.
func (r *reader) lacking(after span, link, question string) Reading {
	return Reading{Question: question, answerAt: r.tokens[after.end()-1].end, answerLink: link, understood: true}
}

// askForValue asks what a change lacks, where a verb orders one and the best candidate only reads.
func (r *reader) askForValue(c *Candidate, verb int) Reading {
	switch s, column := c.source, c.find(shownColumn).column; {
	case s.words != 0 && r.is(verb, "trim|cap|shrink"):
		return r.lacking(r.request, "to", fmt.Sprintf("How many entries should %s keep?", s.display()))
	case s.words != 0 && r.within(r.request, expiry+"|expire|extend") != 0:
		return r.lacking(r.request, "in", fmt.Sprintf("After how long should %s expire?", s.display()))
	case column != nil && r.term(verb).kind != "remove":
		return r.lacking(r.request, "to", fmt.Sprintf("What should %s be set to?", shown(column.name)))
	}
	return Reading{}
}

func (r *reader) doubtOfWrite(c *Candidate) string {
	s, unfamiliar := c.source, r.unfamiliar(c)
	switch left := r.undone(c); {
	case left != "":
		return fmt.Sprintf("A draft is one statement, so this would leave %q undone. Should it be drafted alone?", left)
	case s.kind == allKeys && c.roles&picks == 0:
		return "The built-in drafter does not draft a change to a whole database. Which keys should be changed?"
	case s.key == "" && unfamiliar != 0, len(s.unsaid) > 0 && unfamiliar&^one(s.words.end()) != 0:
		return r.askAboutIgnored(c)
	case s.table != nil && c.roles&picks == 0 && c.Intent.Op != providers.OpInsertRows:
		return fmt.Sprintf("With no condition all of %s would be changed. Is that meant, or only some?", s.display())
	case r.isNarrowed(c) && r.ignored(c) != 0:
		return r.askAboutIgnored(c)
	}
	return ""
}

// unfamiliar returns the words of the request that a candidate leaves over, and that the weights do not know
// as harmless.
func (r *reader) unfamiliar(c *Candidate) (words span) {
	for _, f := range c.flaws {
		i := f.words.first()
		if r.term(i).side == "request" && (r.plain &^ c.used).has(i) && !cue("generic|repeated").has(f.name) && !r.isFamiliar(c, i) {
			words |= one(i)
		}
	}
	return words
}

func (r *reader) isFamiliar(c *Candidate, i int) bool {
	t := r.term(i)
	if t.speech == "kind" && c.Intent.Op == providers.OpDeleteRows && c.takesAll() {
		return r.picksNothing(c.candidate, i)
	}
	asks := (t.opens || c.action.name == "expire") && r.is(i, needs[c.action.name])
	return asks || t.opens && r.ordersChange(i) || r.picksNothing(c.candidate, i) ||
		r.weights[Trait{"left", t.word, t.side}]+r.weights[Trait{"with", c.action.name, t.word, t.side}] > 0.15
}

// lacksID reports whether a candidate is about all of some rows where the objective speaks of one.
func (r *reader) lacksID(c *Candidate) bool {
	s := c.source
	several := r.plural(s.noun) || s.spelled || s.ids != 0 || r.is(s.words.end()-1, "cache") ||
		r.within(r.request, emptyVerb) != 0 && !r.is(s.words.first()-1, "that|this|a|an") ||
		r.within(r.all(), every+"|keys|them|those|these|everywhere|any|anything|data|stuff|"+elements+"|"+persons) != 0
	for i := range (r.plain & map[bool]span{false: r.request, true: r.all()}[r.leans]).all() {
		several = several || r.plural(one(i))
	}
	return c.takesAll() && !several && c.action.op != providers.OpInsertRows
}

// isNarrowed reports whether a write is plainly for more rows than were meant, or for other ones.
func (r *reader) isNarrowed(c *Candidate) bool {
	all, unfamiliar := c.takesAll(), r.unfamiliar(c) != 0
	unasked := r.within(r.all(), writeVerb) == 0 && unfamiliar && len(c.source.unsaid) > 0
	return unasked || all && (c.source.kind == allKeys || unfamiliar) || c.source.noun != 0 && r.lacksID(c) ||
		slices.ContainsFunc(c.flaws, func(f flaw) bool {
			return f.grave && (all || !cue("describes|second guess|if|value left|read aside|pronoun").has(f.name))
		})
}

func noSuchKey(key string) string {
	return fmt.Sprintf("There is no key %s. Which one do you mean?", shown(key))
}

// askAbout words the question where no candidate is likely enough.
func (r *reader) askAbout(found []*Candidate, reading *Reading) {
	best, rival, ignored := found[0], rivalOf(found), r.ignored(found[0])
	reading.understood = ignored == 0 && (best.source.words != 0 || best.roles != 0)
	switch sorted := best.find(order); {
	case best.source.words == 0 && best.used&r.plain == 0:
	case slices.ContainsFunc(best.flaws, missesChange):
		reading.Question = fmt.Sprintf("That may ask for a change to %s. What exactly should be changed, and to what?", best.source.display())
	case ignored != 0:
		reading.Question = r.askAboutIgnored(best)
		if ignored.size() == 1 {
			reading.unexplained = r.typed(ignored)
		}
	case rival != nil && rival.source.display() != best.source.display():
		reading.Question = eitherOf(best.source.display(), rival.source.display())
	case rival != nil && sorted.core != 0 && rival.find(order).reverse != sorted.reverse:
		reading.Question = fmt.Sprintf("Which end of %s do you mean, the highest or the lowest?", best.source.display())
		reading.unexplained = r.typed(sorted.core)
	case rival != nil:
		reading.Question = fmt.Sprintf("That can be read in more than one way on %s. Which do you mean?", best.source.display())
	default:
		reading.Question = fmt.Sprintf("The built-in drafter found %s but is not sure of the request. %s", best.source.display(),
			either(len(reading.Choices) > 0, "Is one of these meant?", "Which of it is meant, and what should be done?"))
		reading.understood = false
	}
}

// rivalOf returns the first candidate that differs from the best and is not far behind it, or nil.
func rivalOf(found []*Candidate) *Candidate {
	for _, c := range found[1:] {
		if !c.agrees(found[0]) && c.chance > found[0].chance/5 {
			return c
		}
	}
	return nil
}

func missesChange(f flaw) bool {
	return strings.Contains(f.name, "write")
}

func (r *reader) askAboutIgnored(c *Candidate) string {
	if ignored := r.ignored(c); ignored&r.plain&^c.view.columnWords == 0 {
		return fmt.Sprintf("The built-in drafter found %s but cannot fit %s into a statement. What exactly should be done?",
			c.source.display(), quoted(r.wordsAt(ignored)))
	}
	var names []string
	for _, column := range c.view.columns {
		if !column.builtIn && len(names) < 12 {
			names = append(names, strings.Join(column.path, "."))
		}
	}
	return fmt.Sprintf("The built-in drafter found %s but does not understand %s here.%s What does it stand for?",
		c.source.display(), quoted(r.wordsAt(r.ignored(c))), when(len(names) > 0, " The fields are "+list(names)+"."))
}
