package grammar

import (
	"cmp"
	"slices"
	"strconv"

	"keyplan/providers/inventory"
)

// leftovers weighs each token as one that an action's source and parts do not use. That is how
// "how many" speaks for counting, and an unknown word against everything.
func (r *reader) leftovers(a *action) []evidence {
	all := make([]evidence, len(r.terms))
	for i, t := range r.terms {
		e := &all[i]
		r.note(e, "left", t.word, t.side)
		r.note(e, "left a", t.kind, t.tie, t.zone)
		r.note(e, "left by", a.mode(), t.kind, t.side)
		r.note(e, "left in", a.mode(), t.zone, either(r.plain.has(i), "plain "+t.tie, "class"))
		r.note(e, "with", a.name, t.word, t.side)
		r.note(e, "with a", a.name, t.kind, t.side)
		if r.plain.has(i) {
			r.note(e, "left speech", t.speech, t.tie, t.side)
			r.note(e, "with speech", a.name, t.speech, t.side)
			r.note(e, "speech in", a.mode(), t.speech, t.zone)
		}
		if t.side == "request" {
			r.note(e, "with both", a.name, r.term(i-1).word, t.word)
			r.note(e, "with kinds", a.name, r.term(i-1).kind, t.kind)
		}
		if t.opens {
			r.note(e, "opens", a.name, t.word)
			r.note(e, "opens a", a.name, t.kind, t.side)
			r.note(e, "opens for", a.mode(), t.kind, t.zone)
		}
	}
	return all
}

// weighLeftovers adds what only a view knows of a token that is left over.
func (v *view) weighLeftovers() {
	v.left = make([]evidence, len(v.terms))
	for i, t := range v.terms {
		if here := v.here(i); here != "" {
			v.note(&v.left[i], "left here", here, t.side, either(v.plain.has(i), "plain", "class"))
		}
	}
}

func (v *view) here(i int) string {
	return cmp.Or(when(v.columnWords.has(i), "column"), when(v.valueWords.has(i), "value"))
}

// form names a candidate's rows for a trait.
func (c *candidate) form() string {
	family := c.source.family()
	if c.view.shape != "key" && c.view.shape != "keys" {
		return c.view.shape
	}
	return c.view.shape + " of " + cmp.Or(string(family.Encoding), when(len(family.Fields) > 0, "record"),
		when(family.Value.Kind == inventory.Number && family.Type == inventory.TypeString, "number"), string(family.Type),
		"string")
}

// reach says for a trait whether a candidate is about one key, some rows or all.
func (c *candidate) reach() string {
	return cmp.Or(when(c.source.key != "", "key"), either(c.roles&picks == 0, "all", "some"))
}

// fit weighs an action against a source, and returns that weight.
func (c *candidate) fit(r *reader) float32 {
	s, name, e := c.source, c.action.name, &c.whole
	number := cmp.Or(when(s.noun == 0, "unnamed"), when(s.spelled, "spelled"),
		either(r.plural(s.noun), "plural", "singular"))
	r.note(e, "does", name, c.form())
	r.note(e, "does to", name, s.kind, number)
	r.note(e, "does by", c.action.mode(), s.kind, number+when(s.ids != 0, " with id"))
	if _, presence := r.inventory.Lookup(s.key); s.key != "" && presence == inventory.Absent {
		r.note(e, "absent", name)
	}
	if family := s.family(); family.Read > 0 && c.view.shape != "elements" {
		r.note(e, "expiring", name, cmp.Or(when(family.Expiring == 0, "none"), either(family.Expiring == family.Read, "all", "some")))
	}
	return e.score
}

// roles returns by token what a candidate uses it for, or "".
func (c *candidate) rolesByToken() (roles [maxTokens + 2]string) {
	for i := range c.source.words.all() {
		roles[i+1] = either(c.source.ids.has(i), "id", "name")
	}
	for _, p := range c.parts {
		for i := range p.words.all() {
			roles[i+1] = roleNames[p.role] + when(p.column != nil && !p.named, "?")
		}
	}
	return roles
}

// weigh adds the traits that only a whole candidate shows.
func (r *reader) weigh(c *candidate) {
	slices.SortStableFunc(c.parts, func(a, b *part) int { return a.words.first() - b.words.first() })
	before, name, e, s := c.whole.score, c.action.name, &c.whole, c.source
	r.note(e, "has", name, c.view.shape, strconv.Itoa(int(c.roles)))
	// senses are what the candidate assumes, which any word that is left may speak for.
	senses := slices.Clone(s.unsaid[max(0, len(s.unsaid)-2):])
	linked := 0
	for _, p := range c.parts {
		r.weighPart(c, p)
		if p.sense != "" {
			senses = append(senses, p.sense)
		}
		if p.column != nil && !p.named {
			senses = append(senses, p.column.word+when(p.what == "flag", " "+p.sense))
		}
		if p.column != nil && (p.named && !p.column.builtIn || p.what == "value") {
			linked++
		}
	}
	r.note(e, "points", few(linked), either(s.noun == 0, "unnamed", few(len(s.unsaid))), c.action.mode())
	var spare bool
	if c.rows, spare = c.passing(); c.rows != "" {
		r.note(e, "rows", name, c.rows, when(c.roles&order != 0, "sorted")+when(spare, "spare"))
		r.note(e, "rows named", c.rows, c.action.mode(), cmp.Or(when(s.noun == 0, "unnamed"), when(r.plural(s.noun), "plural")))
	}
	roles, unknown := c.rolesByToken(), 0
	for i, t := range r.terms {
		switch {
		case c.used.has(i) && t.opens:
			r.note(e, "opens as", name, roles[i+1], t.kind)
			r.note(e, "opens with", name, t.word)
		case !c.used.has(i):
			r.weighLeftover(c, i, roles[i], roles[i+2], senses)
			if r.plain.has(i) && t.side == "request" {
				unknown++
			}
		}
	}
	r.note(e, "unknown", few(unknown), c.action.mode(), when(len(s.unsaid) > 0 || s.noun == 0, "assumed"))
	c.flaws = r.flaws(c)
	for _, f := range c.flaws {
		r.note(e, "flaw", f.name, c.action.mode())
	}
	c.score += e.score - before
}

func (r *reader) weighPart(c *candidate, p *part) {
	name, e, noun := roleNames[p.role], &c.whole, c.source.noun
	r.note(e, "part of", c.action.name, name, p.what)
	r.note(e, "part on", c.form(), name, p.what+when(p.column != nil && !p.named, "?"))
	if p.column != nil && p.column.builtIn {
		r.note(e, "built in of", c.form(), name, p.column.sort+when(!p.named, "?"))
	}
	if p.words != 0 && noun != 0 {
		between := run(min(p.words.end(), noun.end()), max(p.words.first(), noun.first())) &^ c.used
		r.note(e, "beside", name+" "+p.what, either(p.words.first() < noun.first(), "before", "after"), few(between.size()))
	}
	// In "order 2" the number is the row's own id, which tables have first.
	if p.role == condition && p.column != nil && !p.named && r.after(noun.end(), idLink) == p.words.first() && noun != 0 {
		r.note(e, "labelled", either(p.column == c.view.columns[0], "first", "later"), c.view.shape, when(r.plural(noun), "plural"))
	}
	// A column that goes unnamed may have its word in another part: "failed last week" is about failed_at.
	if p.column != nil && !p.named && closely(p.column.links) != 0 {
		r.note(e, "word taken", name, p.what, either(closely(p.column.links)&c.used != 0, "used", "left"))
	}
	if sorted := c.find(order).words | c.find(extreme).words; p.role == limit {
		r.note(e, "limit", c.action.name, when(sorted != 0, "sorted"), when(sorted&(p.words<<1|p.words>>1) != 0, "beside"))
	}
	for _, other := range c.parts {
		if other.words.first() < p.words.first() && p.words != 0 {
			r.note(e, "then", roleNames[other.role], name, when(other.column == p.column, "same")+when(other.words.end() > p.words.first(), "crossed"))
		}
	}
}

// weighLeftover weighs a token by the roles of its neighbours and by what the candidate assumes.
func (r *reader) weighLeftover(c *candidate, i int, before, after string, senses []string) {
	t, e := r.terms[i], &c.whole
	if r.plain.has(i) {
		own := slices.ContainsFunc(c.source.places, func(p place) bool { return closely(r.links(p.Text)).has(i) }) ||
			slices.ContainsFunc(c.parts, func(p *part) bool { return p.column != nil && closely(p.column.links).has(i) })
		tie := cmp.Or(when(own, "own"), c.view.here(i), t.tie)
		r.note(e, "tie", tie, t.side, c.view.shape)
		if t.side == "request" {
			r.note(e, "tie of", tie, c.action.name, when(c.source.noun == 0, "unnamed"))
			r.note(e, "between", t.kind, cmp.Or(before, r.term(i-1).kind))
			r.note(e, "between and", t.kind, cmp.Or(after, r.term(i+1).kind))
			r.note(e, "tie between", tie, before, after)
			r.note(e, "speech after", t.speech, cmp.Or(before, r.term(i-1).speech))
			r.note(e, "speech before", t.speech, cmp.Or(after, r.term(i+1).speech))
			r.note(e, "speech on", t.speech, tie, c.reach())
		}
	}
	if t.side == "request" {
		r.note(e, "word on", t.word, c.form())
		r.note(e, "kind on", t.kind, c.action.name, c.form())
		r.note(e, "word to", t.word, c.source.kind, c.action.mode())
	}
	if after != "" {
		r.note(e, "leads", t.word, after)
	}
	if before != "" {
		r.note(e, "follows", t.word, before)
	}
	for _, sense := range senses {
		if t.side == "request" && t.kind != "article" && t.kind != "MARK" {
			r.note(e, "means", t.word, sense)
		}
	}
}
