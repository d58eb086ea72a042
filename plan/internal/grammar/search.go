package grammar

import (
	"cmp"
	"slices"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// Bounds of the search.
const (
	// beamWidth sets of parts are kept for each action on each view, out of its maxParts best parts.
	beamWidth, maxParts = 8, 36
	// Weighed is how many candidates are weighed in full.
	Weighed = 80
)

// candidate is one thing that the objective could mean.
type candidate struct {
	source *source
	view   *view
	action *action
	parts  []*part
	used   span
	roles  role
	// score is the weight of all its traits, and whole has those that only the whole candidate shows.
	score float32
	whole evidence
	// leftovers has by token the evidence for leaving it over.
	leftovers []evidence
	flaws     []flaw
	// rows is what [candidate.passing] says.
	rows string
}

// search returns the most promising candidates, by the weights of their source, parts and leftovers alone.
func (r *reader) search() (found []*candidate) {
	byAction := map[string][]evidence{}
	for _, s := range r.sources {
		for _, shape := range s.shapes() {
			v := r.viewOf(s, shape)
			parts := slices.DeleteFunc(slices.Concat(v.parts, v.related(s)), func(p *part) bool { return r.clashes(p, s) })
			for i := range actions {
				a := &actions[i]
				if !r.suits(a, s, shape) {
					continue
				}
				if byAction[a.name] == nil {
					byAction[a.name] = r.leftovers(a)
				}
				found = append(found, r.extend(candidate{source: s, view: v, action: a, used: s.words,
					leftovers: byAction[a.name]}, parts)...)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *candidate) int { return cmp.Compare(b.score, a.score) })
	return found
}

// suits reports whether an action could be done to a source. A key that is only guessed can only be made.
func (r *reader) suits(a *action, s *source, shape string) bool {
	return a.on.has(shape) && (Reads(a.op) || r.mayWrite) && (a.invents || s.invented == "" || s.invented == declared) &&
		(a.op != providers.OpEstimate || s.family().Encoding == inventory.HyperLogLog)
}

// clashes reports whether a part takes the words of a source, or tests a segment that the source fixes.
func (r *reader) clashes(p *part, s *source) bool {
	// The 2 of "device 2" is no new value for all the devices.
	isID := p.role == assignment && s.key == "" && s.noun != 0 && p.core.first() == s.noun.end() && !r.plural(s.noun) &&
		r.isNumber(p.core.first())
	return isID || p.words&s.words != 0 || p.column != nil && p.requires == nil && s.settles(p)
}

// settles reports whether a part tests what a source's pattern fixes, or what another source's would.
func (s *source) settles(p *part) bool {
	switch at := p.column.place; {
	case p.role != condition && at == 0:
		return false
	case p.column.builtIn && p.column.name == keyquery.Key:
		return p.what == "equal" && p.denial == 0
	case s.kind == allKeys && p.role == condition:
		return at > 0 && p.what != "piece" && p.denial == 0 && p.filters[0].Others == nil
	default:
		return at > 0 && at <= len(s.places) && !s.places[at-1].open
	}
}

// allowsChange is false for a question, and for a request that forbids a change.
func (r *reader) allowsChange() bool {
	verb := r.opening(r.request)
	asks := r.is(verb, "what|which|who|whose|how|when|where|why|is|are|was|were|did|does|has|should|shall|any|anyone") ||
		r.startsAt(verb, prohibition) != 0 && !r.is(r.startsAt(verb, prohibition).end(), "let")
	wonders := r.find("whether i should|if i should|whether we should|if we should|whether to|not sure yet|safely|safe to|wise to") != nil
	return !r.readsOnly && !wonders && (!asks || r.next != 0 ||
		r.is(verb, "any|anyone") && r.within(r.request, modal+"|gets") != 0)
}

// extend returns the best sets of parts for a candidate that has none yet.
func (r *reader) extend(start candidate, parts []*part) []*candidate {
	const needed = 100
	type option struct {
		*part
		gain float32
	}
	cost := func(words span) (sum float32) {
		for i := range words.all() {
			sum += start.leftovers[i].score + start.view.left[i].score
		}
		return sum
	}
	var options []option
	for _, p := range parts {
		if p.role&(start.action.needs|start.action.takes) != 0 {
			options = append(options, option{p, p.score - cost(p.words)})
		}
	}
	slices.SortStableFunc(options, func(a, b option) int {
		return cmp.Or(int(b.role&via)-int(a.role&via), cmp.Compare(b.gain, a.gain))
	})
	start.score = start.source.score + cost(r.all()&^start.used) + start.fit(r)
	worth := func(c *candidate) float32 { return c.score + needed*float32((span(c.roles&c.action.needs)).size()) }
	beam, taken := []*candidate{&start}, map[role]int{}
	for n, o := range options {
		if taken[o.role]++; n >= maxParts && (taken[o.role] > 3 || o.role&start.action.needs == 0) {
			continue
		}
		for _, c := range beam {
			next := *c
			next.used, next.roles, next.score = c.used|o.words, c.roles|o.role, c.score+o.gain
			if c.accepts(o.part) && (len(beam) < beamWidth || worth(&next) > worth(beam[beamWidth-1])) {
				longer := next
				longer.parts = append(slices.Clip(c.parts), o.part)
				beam = append(beam, &longer)
			}
		}
		slices.SortStableFunc(beam, func(a, b *candidate) int { return cmp.Compare(worth(b), worth(a)) })
		beam = beam[:min(len(beam), beamWidth)]
	}
	return slices.DeleteFunc(beam, func(c *candidate) bool { return c.action.needs&^c.roles != 0 })
}

func (c *candidate) accepts(p *part) bool {
	if p.words&c.used != 0 || c.action.op == providers.OpHasMember && c.roles&shownColumn != 0 ||
		p.role&c.roles&^repeatable != 0 ||
		(p.requires != nil && !slices.Contains(c.parts, p.requires)) {
		return false
	}
	if c.action.name == "remove" && p.role == shownColumn && (p.column == nil || p.column.builtIn) ||
		p.role == group && p.n > 0 && c.action.takes&grouping == 0 ||
		p.role == otherKey && p.other.invented != "" && c.action.needs != otherKey {
		return false
	}
	return !slices.ContainsFunc(c.parts, p.excludes)
}

// excludes reports whether two parts cannot stand together. Only one of a role may go unsaid, a column has one
// new value and equals only one, and no rows are grouped by, added up by or given what they all equal.
func (p *part) excludes(other *part) bool {
	filters := len(p.filters) + len(other.filters)
	switch {
	case other.column == p.column && filters == 1 && (other.role|p.role)&(group|measure|assignment) != 0:
		f, values := slices.Concat(p.filters, other.filters)[0], slices.Concat(p.values, other.values)
		return f.Is == providers.Equal && f.Others == nil && (values == nil || values[0] == f.Value)
	case other.role != p.role:
		return false
	case p.words == 0 || other.words == 0 || p.repeats(other):
		return true
	case other.column != p.column || p.column == nil || p.role == member:
		return false
	}
	bounds := (p.what == "range" || p.what == "time") && filters == 2 && p.filters[0].Is[0] != other.filters[0].Is[0]
	return p.role != condition || other.what != p.what || p.what != "piece" && !bounds
}

// repeats reports whether two parts of one role name the same key or member.
func (p *part) repeats(other *part) bool {
	return p.role == otherKey && p.other.key == other.other.key || p.role == member && p.values[0] == other.values[0]
}
