package grammar

import (
	"strings"

	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// computed words ask for a value that would have to be worked out.
const computed cue = "uppercase|lowercase|default|original|current|wrong|incorrect|unlimited|later|permanently|forever"

// isUnsureText reports whether unquoted words may be other than a text to store or remove: the name of another key, a
// description, a position, a sum, or a text with more of the request after it.
func (r *reader) isUnsureText(c *candidate, p *part) bool {
	at := p.core.first()
	switch {
	case p.role&(assignment|member) == 0 || p.core == 0 || r.tokens[at].quoted && p.core.size() == 1:
		return false
	case p.role == member && cue("list|zset").has(c.view.shape) && r.is(at-1, "item|element|entry|row|line") && r.isNumber(at):
		return true
	case p.what != "new":
		return false
	}
	text := p.values[0].Text
	key, presence := r.inventory.Lookup(text)
	isKey := presence == inventory.Present &&
		(p.role == assignment && key.Type == c.source.family().Type || isCollection(key.Type))
	isSum := strings.IndexAny(text, "+*") > 0 && !strings.ContainsAny(text, "@ ")
	return isKey || isSum || !r.isPhrase(p.core)
}

// isPhrase reports whether some words can only be one text.
func (r *reader) isPhrase(place span) bool {
	for i := range place.all() {
		t := r.tokens[i]
		isGrammar := t.quoted || r.is(i, functionWord) && t.text == t.word || t.date != "" || t.word == "="
		if r.is(i, computed) || place.size() > 1 && isGrammar || place.size() == 1 && t.ordinal > 0 {
			return false
		}
	}
	return true
}

// restOf returns the words that a candidate leaves over of a longer text than its new value, or of a list of members.
func (r *reader) restOf(c *candidate, p *part) span {
	if p.role == member {
		return r.unlisted(p.words) &^ c.used
	}
	if p.role != assignment || p.core == 0 || p.column.kind != inventory.Text || r.tokens[p.core.first()].quoted {
		return 0
	}
	if end := p.core.end(); (r.plain &^ c.used).has(end) && (p.what == "new" || r.term(end).kind == "COMPOUND") {
		return one(end)
	}
	for _, text := range r.texts {
		if rest := text &^ p.core; text&p.core == p.core && rest&c.used == 0 && rest&r.plain != 0 {
			return rest
		}
	}
	return 0
}

// unlisted returns the words that stand in a list with some others.
func (r *reader) unlisted(item span) span {
	next, last := r.after(item.end(), ",|and"), r.before(item.first(), ",|and")
	goesOn := r.is(next+1, ",") || r.content(next) && r.is(next+1, "and|to|into|onto|from")
	return when0(next > item.end() && goesOn, one(next)) |
		when0(last < item.first()-1 && r.content(last) && r.is(item.end(), ",|and"), one(last))
}

// mayMerge reports whether a document that replaces another may be meant to change only some of its fields.
func (r *reader) mayMerge(c *candidate, p *part) bool {
	return p.role == assignment && c.view.isDocument(p.column) && r.exists(c.source.key) &&
		(r.is(r.opening(r.request), "add|insert|merge|patch") ||
			r.is(r.opening(r.request), "update|edit|modify") && r.is(p.core.first()-1, "with"))
}

// isKindOfMember reports whether a word that no member is rather describes some: "remove nurses", "add the new hire".
func (r *reader) isKindOfMember(c *candidate, p *part) bool {
	at := p.words.first()
	return p.role == member && p.what == "new" &&
		(r.term(at).kind == "-s" && (c.action.name == "remove" || r.nouns.has(at)) ||
			r.is(at-2, article) && r.is(at-1, "new") && r.tokens[at].root != "" && r.tokens[at].text == r.word(at))
}

// isNoValue reports whether a new value is rather grammar, as in "the right one" and "change the banner text".
// A string's "1,000" may be a text or a number.
func (r *reader) isNoValue(c *candidate, p *part) bool {
	at := p.core.first()
	if p.role == assignment && p.what == "number" && p.column.name == keyquery.Value && strings.Contains(r.word(at), ",") {
		return true
	}
	return p.role == assignment && p.core.size() == 1 && !r.is(at-1, "to|=|at|is|as") &&
		(r.is(at, "one") || r.is(at-1, "'s") && r.is(at+1, "to") ||
			p.what == "new" && r.term(at).kind == "WORD" && r.is(r.opening(r.request), "change|update|edit|fix|correct") &&
				c.source.words.has(at-1))
}
