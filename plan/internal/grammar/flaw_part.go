package grammar

import (
	"cmp"
	"slices"
	"strings"

	"keyplan/providers"
)

func (r *reader) flawsOfPart(c *candidate, p *part) []flaw {
	tests := p.role == condition
	found := holding(
		flaw{"condition aside", when0(tests && r.isAside(p.words) && !r.leans, p.words), false},
		flaw{"second guess", when0(r.isSecondGuess(c, p), p.words), true},
		flaw{"only ids", when0(p.what == "all" && c.listsIDs(), p.words), true},
		flaw{"widening", when0(tests && r.widens(p.words), p.words), true},
		flaw{"group as condition", when0(r.isGroupTested(p), p.words), true},
		flaw{"which reference", when0(p.among != nil, p.words), true},
		flaw{"some for all", when0(r.misreadsRelated(c, p), p.words), true},
		flaw{"other flag", when0(r.isOtherFlag(c, p), p.words), true},
		flaw{"which end", when0(r.isUnsureEnd(p), p.core), true},
		flaw{"which count", when0(p.role == position && r.isMiscounted(c, p), p.words), true},
		flaw{"vague value", when0(tests && !p.named && p.vague, p.words), false},
		flaw{"half a column", when0(p.named && p.link.headless, p.link.words), false},
	)
	if Reads(c.action.op) {
		return found
	}
	return append(found, r.flawsOfChange(c, p)...)
}

// stepVerb changes a number, and so no flag.
const stepVerb cue = "lower|raise|increase|decrease|reduce"

// flawsOfChange returns what is amiss with a part only where its candidate writes.
func (r *reader) flawsOfChange(c *candidate, p *part) []flaw {
	set := c.find(assignment)
	isNoun := p.named && p.link.how > synonym && r.closestNoun[p.link.words.end()-1] == 1
	remarked := p.role == assignment && !p.named && r.isAside(p.words) && p != set
	return holding(
		flaw{"no value", when0(r.isNoValue(c, p), p.core), true},
		flaw{"unsure text", when0(r.isUnsureText(c, p), p.core), true},
		flaw{"cut short", r.restOf(c, p), true},
		flaw{"merge", when0(r.mayMerge(c, p), p.core), true},
		flaw{"another's name", when0(isNoun, p.words), true},
		flaw{"any name", when0(p.vague && c.source.kind == allKeys, p.words), true},
		flaw{"denied aside", when0(!p.named && r.isAside(p.denial), p.denial), true},
		flaw{"denied change", when0(p.column != nil && p.column == set.column && set.words == 0, p.denial), true},
		flaw{"value aside", when0(remarked, p.words), true},
		flaw{"amount as value", when0(r.isAmount(c, p), p.words), true},
		flaw{"one of many", when0(p.role == condition && c.source.words == 0 && r.isSingle(p), p.words), true},
		flaw{"swapped", when0(c.source.key == "" && r.isSwapped(c, p), p.words), true},
		flaw{"amount as value", when0(p.what == "flag" && p.role == assignment, r.within(r.request&^c.used, stepVerb)), true},
		flaw{"kind as flag", when0(r.isKindSet(c, p), p.words), true},
		flaw{"needless test", when0(c.action.name == "set" && r.isNeedless(c, p), p.words), true},
		flaw{"kind as member", when0(r.isKindOfMember(c, p), p.words), true},
	)
}

func (r *reader) isAside(place span) bool {
	t := r.term(place.first())
	return t.side == "aside" && t.zone != "spared"
}

// isSwapped reports whether the new value of many rows stands where a condition does: before their noun, as in
// "mark unbilled orders as billed", before a "should", or in a remark.
func (r *reader) isSwapped(c *candidate, p *part) bool {
	if p.role != assignment || p.words == 0 || c.roles&condition == 0 {
		return false
	}
	t := r.term(p.words.first())
	led := func(of role, by cue) bool {
		return slices.ContainsFunc(c.parts, func(other *part) bool {
			return other.role == of && other.words&r.request != 0 &&
				r.is(r.before(cmp.Or(other.core, other.words).first(), article), by)
		})
	}
	if t.side == "aside" {
		return !r.is(p.core.first()-1, "to|as|=|now") || led(assignment, "to|as|=")
	}
	isSubject := r.within(r.request&^run(0, p.words.end()), "should|must") != 0 &&
		r.startsAt(r.opening(r.request), writeVerb) == 0
	return !t.opens && (c.source.words.has(p.words.end()) || isSubject ||
		p.words.end() < c.source.noun.end() && led(condition, "as|into"))
}

// isKindSet reports whether a flag is set from a plural that says which rows: "upgrade the islanders to silver".
func (r *reader) isKindSet(c *candidate, p *part) bool {
	return p.role == assignment && p.what == "flag" && c.source.key == "" && r.plural(p.words) && r.is(p.words.end(), "to|as")
}

// isNeedless reports whether a value tests a row that its id has picked, where it is rather a new value: "mark
// it sold".
func (r *reader) isNeedless(c *candidate, p *part) bool {
	return p.role == condition && p.what == "value" && slices.ContainsFunc(c.parts, func(id *part) bool {
		return id.what == "equal" && id.words.first() < p.words.first() && picksOne(id)
	})
}

// isUnsureEnd reports whether an order may be meant the other way: the worst of anything, or the first of a ranking
// as its lowest.
func (r *reader) isUnsureEnd(p *part) bool {
	return r.is(p.core.first(), "worst") || p.role == order && p.column.sort == "score number" &&
		r.is(p.core.first(), cue(either(p.reverse, "last", "first"))) && r.is(p.core.first()-1, "is|'s|dead|came|comes")
}

// isOtherFlag reports whether another word stands for the unsaid start of a flag's name: "full time" for part_time.
func (r *reader) isOtherFlag(c *candidate, p *part) bool {
	before := p.link.words.first() - 1
	return p.what == "flag" && p.link.missing > 0 && !p.link.headless && r.content(before) && !c.used.has(before) &&
		!r.term(before).opens
}

// widens reports whether some words add to the rows that were named: "cancelled ones too", "timers included".
func (r *reader) widens(place span) bool {
	return r.within(run(0, place.first()), "all|every|everything") != 0 &&
		r.startsAt(r.after(place.end(), "ones"), "too|included|as well") != 0
}

// isGroupTested reports whether a column to group by is compared with a value from another clause: "by psp, is
// it adyen?".
func (r *reader) isGroupTested(p *part) bool {
	at := p.link.words.first()
	return p.role == condition && p.named && p.core != 0 && (r.is(at-1, "by|per") || r.is(at-2, "per")) &&
		r.nextStop(p.words.first()) < p.words.end()
}

// isSecondGuess reports whether a condition is only a word in a remark: one whose subject is a condition already,
// or one that follows the request with a question or with examples of its groups.
func (r *reader) isSecondGuess(c *candidate, p *part) bool {
	if zone := r.term(p.core.first()).zone; p.role == condition && p.what == "value" &&
		(zone == "asked after" ||
			zone == "bare after" && p.column == c.find(group).column && p.filters[0].Is == providers.Equal) {
		return true
	}
	guessed := func(p *part) bool {
		return p.role == condition && !p.named && p.what == "value" && strings.HasPrefix(r.term(p.words.first()).zone, "told")
	}
	return guessed(p) && slices.ContainsFunc(c.parts, func(other *part) bool {
		return guessed(other) && other.words.end() < p.words.first()
	})
}

// isSingle reports whether a value that several rows have is said as one thing: "cancel the wedding".
func (r *reader) isSingle(p *part) bool {
	return p.what == "value" && !p.named && !picksOne(p) && r.is(p.words.first()-1, "the|that|this") &&
		!r.plural(p.core) && !r.request.has(p.words.end())
}

// isAmount reports whether a new number or lifetime is rather what to change it by, as in "add 10 to the
// stock", or an amount to take away has a sign of its own.
func (r *reader) isAmount(c *candidate, p *part) bool {
	before := p.core.first() - 1
	puts := r.is(before, "put") && r.within(run(p.core.end(), p.core.end()+2)&r.all(), "in|into|on|onto") != 0
	raises := c.action.name != "insert" && !r.is(r.opening(r.request), "insert|create") && !r.is(before, "score") &&
		cue("gain|lose").has(r.term(r.opening(r.request)).kind) &&
		r.within(run(0, p.core.first()), "to|=|at|with") == 0
	return p.role == lifetime && r.is(p.words.first()-1, "by") ||
		p.role == change && c.action.reverse && strings.HasPrefix(p.values[0].Text, "-") ||
		p.role == assignment && p.what == "number" &&
			(r.is(before, "by|extra|another|further|up|down") || r.endsAt(before+1, "and =|- =") != 0 || raises ||
				(r.is(before, "add|subtract|deduct") || puts) && r.term(before).opens)
}
