package grammar

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// sureness is by mode the chance that a candidate needs to become the draft. A question with the right
// choice costs one key press, which is far less than a wrong draft does.
var sureness = map[string]float64{"reads": 0.955, "writes": 0.97}

// isSure reports whether the best candidate may become the draft at a chance.
func (r *reader) isSure(found []*Candidate, chance float64) bool {
	best := found[0]
	// The chance was fitted to databases that were read. Without one, only the words can tell.
	spelledOut := r.inventory.ReadAt.IsZero() && best.source.spelled && rivalOf(found) == nil
	return chance >= sureness[best.action.mode()] || spelledOut && r.isPlain(best)
}

// sureTraits returns what speaks for the best candidate being right. Their weights are fitted to
// databases that the other weights had not seen, which is what makes the chance a fair one.
func (r *reader) sureTraits(found []*Candidate) (traits []Trait) {
	best, mode := found[0], found[0].action.mode()
	note := func(name string, fields ...string) {
		trait := Trait{"sure " + name}
		copy(trait[1:], fields)
		traits = append(traits, trait)
	}
	own, rivals := chanceOf(best.Statement, found), 0.0
	for _, c := range found {
		if !best.agrees(c) {
			rivals += c.chance
		}
	}
	for name, odds := range [...]float64{own / (1 - own + 1e-9), own / (rivals + 1e-9),
		own / (math.Abs(1-own-rivals) + 1e-9)} {
		for step := -6; step < 20 && float64(step)/2 < math.Log(odds); step++ {
			note("odds", strconv.Itoa(name), strconv.Itoa(step))
		}
	}
	note("plain", when(r.isPlain(best), "plain"), few(int(math.Log(own/(rivals+1e-9)))), when(own < 0.5, "low"))
	note("of", best.action.name, best.source.kind)
	whole := either(r.plain&^best.used == 0, "whole", "partly")
	note("key", when(best.Intent.Key != "" && len(best.source.unsaid) == 0, "named"), whole,
		mode+when(best.roles&picks != 0, " some"))
	if at := slices.IndexFunc(found, func(c *Candidate) bool { return !best.agrees(c) }); at > 0 {
		rival, odds := found[at], few(int(math.Log(own/(rivals+1e-9))))
		more := cmp.Compare((best.used & r.plain).size(), (rival.used & r.plain).size())
		note("rival", strconv.Itoa(more), when(rival.Grave || rival.Asks, "flawed"), odds)
		note("rival is", when(rival.source.pattern == best.source.pattern && rival.source.table == best.source.table,
			"same rows"),
			when(rival.action.name == best.action.name, "same action"), odds)
		note("rival does", best.action.name, rival.action.name)
	}
	note("on", mode, best.form())
	note("source", mode, few(len(best.source.unsaid)), when(best.source.noun == 0, "unnamed"))
	note("flaws", few(len(best.flaws)), mode)
	for _, f := range best.flaws {
		familiar := r.isFamiliar(best, f.words.first())
		note("flaw", f.name, when(familiar, "familiar"))
		if !familiar && r.plain.has(f.words.first()) {
			note("unfamiliar", mode)
		}
	}
	for _, p := range best.source.places {
		if p.link.words != 0 {
			note("name", p.link.how.String(), p.link.wholeness())
		}
	}
	r.noteParts(best, note)
	for i := range (r.all() &^ best.used).all() {
		t := r.terms[i]
		weight := few(int(-2 * (best.leftovers[i].score + best.view.left[i].score)))
		note("left", t.side, either(r.plain.has(i), "plain", "class"), weight)
		if r.plain.has(i) {
			note("tie", cmp.Or(best.view.here(i), t.tie), t.zone, mode)
			note("word", t.kind, t.side, when(t.opens, "opens"))
			note("word of", best.action.name, t.side, either(best.roles&picks == 0, "all", "some"))
		} else if t.side == "request" {
			note("class", t.kind, mode)
		}
	}
	return traits
}

// noteParts gives note what speaks for each of a candidate's parts.
func (r *reader) noteParts(best *Candidate, note func(string, ...string)) {
	for _, p := range best.parts {
		note("part", roleNames[p.role], p.what, when(p.column != nil && !p.named, "?")+when(p.words == 0, "unsaid"))
		note("part in", r.term(p.words.first()).side, either(p.score > 0, "likely", either(p.score > -2, "fair", "unlikely")))
		if p.named && p.role != shownColumn {
			note("column", p.link.how.String(), p.link.wholeness(), when(best.view.isTied(p), "tied"))
		} else if p.column != nil && !p.named {
			note("no column", roleNames[p.role]+" "+p.what, p.column.sort, few(best.view.rivals(p.column)))
		}
	}
}

// isPlain reports whether a candidate has every word of the objective as it is spelled, and assumes nothing.
func (r *reader) isPlain(c *Candidate) bool {
	s := c.source
	loose := func(l link) bool { return l.how != same || l.missing > 0 }
	return len(c.flaws) == 0 && r.plain&^c.used == 0 && r.request == r.all() && s.noun != 0 && len(s.unsaid) == 0 &&
		!slices.ContainsFunc(s.places, func(p place) bool { return loose(p.link) }) &&
		!slices.ContainsFunc(c.parts, func(p *part) bool {
			return p.words == 0 || p.vague || loose(p.link) || p.column != nil && !p.named && p.what != "value"
		})
}

// sureOf returns the chance that some traits give.
func (r *reader) sureOf(traits []Trait) float64 {
	var score float32
	for _, trait := range traits {
		score += r.weights[trait]
	}
	return 1 / (1 + math.Exp(-float64(score)))
}
