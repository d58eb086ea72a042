package grammar

import (
	"fmt"
	"slices"
	"strings"

	"keyplan/providers"
)

// questions has what to ask about some flaws, with a place for their words.
var questions = map[string]string{
	"unsure text":    "It is not certain that %s is meant as a text. What is the exact text, in quotes?",
	"cut short":      "%s may be a part of what is to be stored. What is the exact text, in quotes?",
	"kind as member": "%s could be the text of a member, or a kind of members. What is the exact text, in quotes?",
	"which count":    `Positions can be counted from 0 or from 1. Which is %s, as in "index 2" or "the third"?`,
	"part or whole":  "%s could be a whole key or a part of one. Which key, or which one thing in it, should go?",
	"merge":          "%s would replace the whole document. Is that meant, or only a change to some fields?",
	"spared":         `Some should %s. Which, as in "except the paid ones"?`,
}

// doubt returns the question that no chance can lift from a candidate, if there is one.
func (r *reader) doubt(c *Candidate) Reading {
	verb, s, reads := r.opening(r.request), c.source, Reads(c.Intent.Op)
	orders := r.startsAt(verb, writeVerb+"|"+keepVerb) != 0 && !cue("show|sum").has(r.term(verb).kind) && !c.used.has(verb)
	if at := slices.IndexFunc(c.parts, func(p *part) bool { return p.among != nil }); at >= 0 {
		keys := c.parts[at].among
		return Reading{understood: true, Question: fmt.Sprintf("Both %s and %s point to %s. Which is meant?",
			shown(keys[0].Here), shown(keys[1].Here), shown(keys[0].Table.Name))}
	}
	at := slices.IndexFunc(c.flaws, func(f flaw) bool { return questions[f.name] != "" })
	switch ofName := r.doubtOfName(c); {
	case c.Asks:
		return Reading{Question: noSuchKey(c.Intent.Key), understood: true}
	case at >= 0:
		return Reading{Question: fmt.Sprintf(questions[c.flaws[at].name], quoted(r.wordsAt(c.flaws[at].words))),
			understood: true}
	case (orders || !reads) && s.noun != 0 && !r.is(s.noun.first(), functionWord) && r.lacksID(c):
		return r.lacking(s.noun, "", fmt.Sprintf("No id is given. Which %s do you mean?", r.typed(s.noun)))
	case ofName != "":
		return Reading{Question: ofName, understood: true}
	case !reads:
		return Reading{Question: r.doubtOfWrite(c), understood: r.ignored(c) == 0}
	case orders:
		return r.askForValue(c, verb)
	}
	return Reading{}
}

// doubtOfName returns the question about a key that a candidate makes up, or that is taken already.
func (r *reader) doubtOfName(c *Candidate) string {
	s, in, verb := c.source, c.Intent, r.opening(r.request)
	moves := cue("rename|copy").has(c.action.name)
	switch {
	case s.invented == bare,
		!s.spelled && !r.exists(in.Key) && in.Op == providers.OpSet && r.is(verb, "mark|change|update|switch|turn"):
		return noSuchKey(s.key)
	case !r.exists(in.Key) && r.isField(in.Key):
		return fmt.Sprintf("There is no key %s, but the key above it has such a field. Is that meant?", s.display())
	case moves && r.exists(in.Others[0]):
		return fmt.Sprintf("%s exists already. Which unused name should %s get?", shown(in.Others[0]), s.display())
	case moves && strings.Contains(s.key, ":") && !strings.Contains(in.Others[0], ":") &&
		(!s.spelled || len(s.family().Fields) > 0):
		return fmt.Sprintf("The new name is not a whole key. What exactly should %s be called?", s.display())
	case c.action.name == "set" && r.is(verb, "create") && r.exists(in.Key):
		return fmt.Sprintf("%s exists already. Should it be set all the same, or is another key meant?", s.display())
	}
	return r.doubtOfPart(c)
}

// isField reports whether a name is that of a key and one of its fields, as user:1:age may be.
func (r *reader) isField(name string) bool {
	at := strings.LastIndexByte(name, ':')
	above := r.inventory.FamilyOf(name[:max(at, 0)])
	return above != nil && (&column{path: []string{name[at+1:]}}).isOf(above)
}

// doubtOfPart returns the question about a field or a member that a candidate's key lacks.
func (r *reader) doubtOfPart(c *Candidate) string {
	s, adds := c.source, r.is(r.opening(r.request), "add|create")
	for _, p := range c.parts {
		if p.column != nil && p.column.sort == likeField && len(s.family().Fields) > 0 && !adds {
			return fmt.Sprintf("%s has no field %s.%s Is a new one meant?", s.display(), shown(p.column.name), c.view.fieldList())
		}
		if p.role == member && p.what == "new" && p.column.sample.Whole &&
			cue("remove|move|rank|rank up|look up").has(c.action.name) {
			return fmt.Sprintf("%s has no member %s. Which one do you mean?", s.display(), shown(p.values[0].Text))
		}
	}
	return ""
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
	asks := (t.opens || c.action.name == "expire") && r.is(i, verbs[c.action.name].needed)
	return asks || t.opens && r.ordersChange(i) || r.picksNothing(c.candidate, i) ||
		r.weights[Trait{"left", t.word, t.side}]+r.weights[Trait{"with", c.action.name, t.word, t.side}] > 0.15
}

// lacksID reports whether a candidate is about all of some rows where the objective speaks of one.
func (r *reader) lacksID(c *Candidate) bool {
	s := c.source
	several := r.plural(s.noun) || s.spelled || s.ids != 0 || r.is(s.words.end()-1, "cache") ||
		r.is(s.words.end(), "cache|lists|sets|hashes|strings|streams") ||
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
			return f.grave && (all || !cue("describes|second guess|if|value left|read aside|pronoun|unsure text|merge|which count|kind as member").has(f.name))
		})
}

func noSuchKey(key string) string {
	return fmt.Sprintf("There is no key %s. Which one do you mean?", shown(key))
}
