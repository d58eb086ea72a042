package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

func (r *reader) flawsOfSource(c *candidate) (found []flaw) {
	s := c.source
	for _, p := range s.places {
		found = append(found, flaw{"half a name", when0(p.link.missing > 0, p.link.words), false},
			flaw{"opposite", when0(p.link.opposite && c.action.op == providers.OpAdd, p.link.words), true})
	}
	isOne := s.key == "" && !r.plural(s.noun) && r.is(s.words.first()-1, "a|an")
	isEmpty := s.kind == keysUnder && s.families == nil && r.inventory.Complete
	return holding(append(found,
		flaw{"one of many", when0(isOne && c.changesRows(), s.words), true},
		flaw{"another's name", when0(r.hasAnothersName(c), s.words), true},
		flaw{"one for many", when0(!Reads(c.action.op) && r.speaksOfMany(c), s.noun), true},
		flaw{"no such keys", when0(isEmpty && (c.roles != 0 || c.changesRows()), s.words), true},
		flaw{"part or whole", when0(c.action.op == providers.OpDelete && r.meansAPart(s), s.noun), true},
		flaw{"widening", when0(s.words.size() > 1 && r.widens(one(s.words.end()-1)), s.words), true},
		flaw{"other table", r.asksForOther(s), true},
		flaw{"one of many", r.oneRowOfMany(c), true},
		flaw{"no name", when0(c.action.name == "delete" && s.words == 0 && !slices.ContainsFunc(c.parts, isClose), r.request),
			true},
	)...)
}

func isClose(p *part) bool { return !p.vague && p.link.how <= synonym }

// hasAnothersName reports whether the words for what a candidate changes fit other keys better. "The parcels" are
// parcel:* before they are counter:parcels.
func (r *reader) hasAnothersName(c *candidate) bool {
	s := c.source
	assumes := c.action.name == "delete" && len(s.unsaid) > 0 && c.roles == 0
	return c.changesRows() && slices.ContainsFunc(r.sources, func(other *source) bool {
		// An id alone may be that of several keys.
		if assumes && s.noun == 0 && r.exists(other.key) {
			return other.words == s.words && other.key != s.key
		}
		return other.words == s.words && len(other.unsaid) == 0 && other.invented == "" &&
			!cue("under|server").has(other.kind) &&
			(assumes || s.key != "" && !r.isAsTyped(s) && r.isAsTyped(other))
	})
}

// isAsTyped reports whether a source's key exists, and has the very words that name it: member:2 and not members:2.
func (r *reader) isAsTyped(s *source) bool {
	return r.exists(s.key) && !slices.ContainsFunc(s.places, func(p place) bool {
		return p.link.words != 0 && !strings.EqualFold(r.typed(p.link.words), p.Text)
	})
}

// meansAPart reports whether a key is said in another number than its name has: "a trainer" for the set trainers,
// "the banners" for the string banner.
func (r *reader) meansAPart(s *source) bool {
	kind := s.family().Type
	return slices.ContainsFunc(s.places[max(0, len(s.places)-1):], func(p place) bool {
		whole := r.is(s.words.end(), "key|set|list|queue|stream")
		return p.link.words != 0 && kind != inventory.TypeHash && r.plural(p.link.words) != words.Plural(p.Text) &&
			words.Plural(p.Text) == isCollection(kind) && !whole
	})
}

// changesRows reports whether a candidate changes what is there, and so must pick it.
func (c *candidate) changesRows() bool {
	return !Reads(c.action.op) && c.action.op != providers.OpInsertRows
}

// oneRowOfMany returns the "it" of a write to a table whose conditions may pick several rows.
func (r *reader) oneRowOfMany(c *candidate) span {
	several := c.source.table != nil && c.roles&condition != 0 && !r.plural(c.source.noun) &&
		!slices.ContainsFunc(c.parts, picksOne)
	return when0(several && !Reads(c.action.op), r.within(r.request, "it"))
}

// speaksOfMany reports whether a candidate is about one of some keys, where the objective speaks of several.
func (r *reader) speaksOfMany(c *candidate) bool {
	s := c.source
	if c.view.shape != "key" || s.spelled || s.noun == 0 || c.roles&otherKey != 0 || len(s.family().Names) < 2 {
		return false
	}
	singular := slices.ContainsFunc(s.places, func(p place) bool {
		return p.link.words == s.noun && !words.Plural(p.Text)
	})
	each := r.within(r.request&run(0, s.noun.first()), "every") != 0 && len(s.family().Fields) == 0
	return s.ids == 0 && r.within(r.request, "all|every") != 0 ||
		!isCollection(s.family().Type) && (each || r.plural(s.noun) && singular && len(s.family().Fields) > 0)
}
