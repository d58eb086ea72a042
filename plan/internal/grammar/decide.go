package grammar

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

const maxChoices = 3

// Candidate is a statement that an objective may mean.
type Candidate struct {
	Intent    providers.Intent
	Statement string
	// Asks is true if it can only lead to a question, as a read of a key that does not exist does.
	Asks bool
	// Grave is true if a flaw keeps it from being the draft.
	Grave bool
	// Explained is set only for fitting. It grows with the words of the request that it finds in the database.
	Explained int
	// Conditions are its source and action, and then its conditions.
	Conditions []string
	// Ends are set only for fitting: the places in the trail at which its chains of traits end.
	Ends []int32

	*candidate
	// chance is how likely it is meant, where all the candidates and a question share 1.
	chance float64
	// essence is kept by [Candidate.gist].
	essence string
}

// rank weighs the candidates that the engine can write, and returns them best first. Past the
// usual number it takes only the wanted ones.
func (d Database) rank(r *reader, n int, wanted func(providers.Intent) bool) (found []*Candidate) {
	for _, c := range r.search() {
		if len(found) == n {
			break
		}
		r.weigh(c)
		intent := c.intent()
		if intent.Op == "" || len(found) >= Weighed && !wanted(intent) {
			continue
		}
		if intent, statement, err := d.write(c, intent); err == nil {
			found = append(found, &Candidate{Intent: intent, Statement: statement, Asks: r.isAbsent(c, intent), candidate: c,
				Grave: c.isGrave()})
		} else if !c.isGrave() && c.score > r.refused.score {
			r.refused.score, r.refused.used, r.refused.why = c.score, c.used, err.Error()
		}
	}
	slices.SortStableFunc(found, func(a, b *Candidate) int { return cmp.Compare(b.score, a.score) })
	return found
}

// write composes a candidate's intent, as the command that picks keys by name where the engine has one.
func (d Database) write(c *candidate, intent providers.Intent) (providers.Intent, string, error) {
	if listing := c.byName(intent); listing.Op != "" {
		if command, err := d.Compose(listing); err == nil {
			return listing, command, nil
		}
	}
	statement, err := d.Compose(intent)
	return intent, statement, err
}

// isAbsent reports whether an intent needs a key that does not exist.
func (r *reader) isAbsent(c *candidate, in providers.Intent) bool {
	_, presence := r.inventory.Lookup(in.Key)
	makes := in.Op == providers.OpSet || in.Op == providers.OpExists ||
		c.action.invents && (c.source.spelled || in.Op != providers.OpIncrement &&
			r.within(r.request, "create|new|add|insert|make|store|save|start") != 0) ||
		in.Op == providers.OpIncrement && len(in.Members) == 0 && r.within(r.all(), "increment|incr") != 0
	return in.Key != "" && presence == inventory.Absent && !makes
}

// pool gives the candidates their chances, and makes one of those that do the same.
func pool(all []*Candidate) (found []*Candidate) {
	if len(all) == 0 {
		return nil
	}
	top := math.Max(float64(all[0].score), 0)
	total := math.Exp(-top)
	for _, c := range all {
		total += math.Exp(float64(c.score) - top)
	}
	for _, c := range all {
		at := slices.IndexFunc(found, func(other *Candidate) bool {
			return other.Statement == c.Statement || other.isOnlyRow(c)
		})
		if at < 0 {
			at, found = len(found), append(found, c)
		}
		// Of two ways to one statement, one with no grave flaw speaks for it, unless it is far less likely.
		if first := found[at]; first.Grave && !c.Grave && first.Statement == c.Statement && c.score > first.score-3 {
			found[at], c.chance = c, first.chance
		}
		found[at].chance += math.Exp(float64(c.score)-top) / total
	}
	slices.SortStableFunc(found, func(a, b *Candidate) int { return cmp.Compare(b.chance, a.chance) })
	return found
}

// decide drafts the best candidate if it is sure enough and leaves nothing that could matter. Otherwise it asks.
func (r *reader) decide(found []*Candidate) Reading {
	switch {
	case r.refused.why != "" && (len(found) == 0 ||
		r.refused.score > found[0].score && (r.refused.used&r.request&^found[0].used != 0 || found[0].Grave)):
		return Reading{Question: r.refused.why + " What should be done instead?", understood: true}
	case len(found) == 0:
		return r.askAboutNames()
	}
	best := found[0]
	reading := r.doubt(best)
	reading.Chance = r.sureOf(r.sureTraits(found))
	if reading.Question == "" && !best.Grave && r.isSure(found, reading.Chance) {
		reading.Intent, reading.Statement, reading.Why = best.Intent, best.Statement, r.why(best, true)
		reading.understood, reading.Exact = true, r.isExact(best)
		return reading
	}
	if reading.Choices = r.choices(found); reading.Question == "" {
		r.askAbout(found, &reading)
	}
	return reading
}

// isExact reports whether the objective gives the whole name of a candidate's key, or a prefix to list.
func (r *reader) isExact(c *Candidate) bool {
	lists := c.Intent.Op == providers.OpScan && c.Intent.Suffix == "" && strings.HasSuffix(":"+c.Intent.Prefix, ":")
	isLoose := func(p place) bool {
		return p.link.how != same || p.link.missing > 0 ||
			p.id.words != 0 && !cue("same|fits|date").has(p.id.how)
	}
	return len(c.source.unsaid) == 0 && !slices.ContainsFunc(c.source.places, isLoose) &&
		(lists || c.Intent.Key != "" && (c.source.spelled || r.exists(c.Intent.Key)))
}

// ignored returns the words of the request that could matter and that a candidate does not use.
func (r *reader) ignored(c *Candidate) span {
	left, _ := c.graveWords()
	left |= r.unfamiliar(c)
	for i := range r.plain.all() {
		left |= when0(r.terms[i].side == "request" && c.leftovers[i].score < 0, one(i))
	}
	return left &^ c.used
}

// isExpected reports whether a negation is the action's own, as in "should never expire".
func (r *reader) isExpected(c *candidate, i int) bool {
	return cue("persist|only|remove|delete|pop|pop last|move").has(c.action.name) && r.is(i, "out|of|empty") || r.is(i, "out|of") && r.within(r.request, "run out|ran out") != 0 || c.action.name == "pending" || r.is(i, "zero|none") && c.roles&(condition|assignment) != 0 ||
		cue("persist|only|field values|field names").has(c.action.name) || c.find(assignment).what == "zero" || r.is(i-1, "or")
}

func (r *reader) why(c *Candidate, drafted bool) string {
	why := explain(c.Intent)
	if p := c.find(assignment); p.what == "new" && p.column.sample.Repeats() {
		why += " No sampled " + shown(p.column.name) + " has that value yet."
	}
	if left := r.undone(c); left != "" {
		why += fmt.Sprintf(" That leaves %q, which is a second request: ask it next.", left)
	}
	if passed := r.ignored(c) | r.plain&^(c.used|r.request|r.next); drafted && passed != 0 {
		why += " It passes over " + quoted(r.wordsAt(passed)) + "."
	}
	return why
}

// undone returns a second request that a candidate has no part in, or "".
func (r *reader) undone(c *Candidate) string {
	verb := r.after(r.next.first(), ",|and|then|also")
	writes := r.startsAt(verb, writeVerb) != 0 && r.startsAt(verb, "give me|give us|add up") == 0
	// In "I need it, so keep it", the first clause only gives the reason.
	reason := r.is(r.opening(r.request), "i|we|the|need|want") && !Reads(c.Intent.Op)
	if r.next == 0 || reason && writes || (writes && !Reads(c.Intent.Op) && r.next&r.plain&^c.used == 0) ||
		(!writes && r.next&c.used != 0) {
		return ""
	}
	return r.typed(run(verb, r.next.end()))
}

func quoted(phrases []string) string { return `"` + shownText(strings.Join(phrases, `", "`)) + `"` }

// choices returns the best candidates that differ. A write is offered only where it is likely and nothing narrows it.
func (r *reader) choices(found []*Candidate) (choices []Choice) {
	var offered []*Candidate
	for _, c := range found {
		unlikely := c.chance < 1e-6 || c.chance < found[0].chance/2000
		if !Reads(c.Intent.Op) {
			// A key that is missing is no reason to delete others.
			instead := found[0].Asks && c.Intent.Op == providers.OpDeleteRows && !r.plural(c.source.noun)
			unlikely = c.chance < 1e-3 || instead || r.isNarrowed(c) || r.isFarFetched(c)
		}
		if !unlikely && !c.Asks && (c.used != 0 || r.plain == 0) && len(choices) < maxChoices &&
			!slices.ContainsFunc(offered, func(other *Candidate) bool { return other.covers(c) }) {
			offered, choices = append(offered, c), append(choices, Choice{c.Statement, r.why(c, false), r.wordsAt(r.ignored(c))})
		}
	}
	return choices
}

// isFarFetched reports whether a delete of many rows ignores words and rests on no firm condition, or takes the
// "three" of "three matches" for a value.
func (r *reader) isFarFetched(c *Candidate) bool {
	guessed := func(p *part) bool {
		return p.what == "equal" && !p.named && (!p.column.isID() || p.core.first() != r.after(c.source.noun.end(), idLink))
	}
	firm := func(p *part) bool {
		return !guessed(p) && !cue("set|of any").has(p.what) &&
			(p.column == nil || p.column.place == 0 || c.source.kind != allKeys)
	}
	switch {
	case c.Intent.Op != providers.OpDeleteRows || c.parts == nil:
		return false
	case r.ignored(c) == 0 && (c.source.kind != allKeys || slices.ContainsFunc(c.parts, firm)):
		return slices.ContainsFunc(c.parts, func(p *part) bool { return guessed(p) && r.tokens[p.core.first()].inWords() })
	}
	return slices.ContainsFunc(c.parts, guessed) || !slices.ContainsFunc(c.parts, firm)
}
