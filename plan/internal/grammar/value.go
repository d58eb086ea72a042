package grammar

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// valueLink is a sampled value and where the objective mentions it.
type valueLink struct {
	link
	text string
	// shared is true if text is only something that several values, or a long one, contain.
	shared bool
	// record is set where the words name a record whose id the value is: "kin" if the column is named after it.
	record string
}

// valueLinks returns the sampled values of a field that the objective mentions, the longest and closest first.
func (r *reader) valueLinks(field *inventory.Field) []valueLink {
	const most, fewValues = 24, 40
	found, known := r.stored[field]
	if known || (field.Kind != inventory.Text && field.Kind != inventory.List && len(field.Path) > 0) {
		return found
	}
	var exact span
	for value := range field.Values {
		for _, l := range r.spellings(value) {
			found, exact = append(found, valueLink{link: l, text: value}), exact|l.words
		}
		if len(field.Values) <= fewValues && value >= "A" && len(value) < 60 && strings.Count(value, " ") < 3 {
			for _, l := range r.links(value) {
				if l.how != piece || l.missing == 0 {
					found = append(found, valueLink{link: l, text: value})
				}
			}
		}
	}
	if field.Kind == inventory.Text || field.Kind == inventory.List {
		found = append(found, r.pieces(field, exact)...)
	}
	slices.SortFunc(found, func(a, b valueLink) int { return strings.Compare(a.text, b.text) })
	found = closest(found, func(v valueLink) link { return v.link }, func(a, b valueLink) bool {
		return a.words == b.words && a.shared == b.shared && (a.text == b.text || a.cost() < b.cost() || b.missing > 0)
	})
	r.stored[field] = found[:min(len(found), most)]
	return r.stored[field]
}

// spellings returns where a value is written out, as a country's name or as the number that ends it.
func (r *reader) spellings(value string) (found []link) {
	lower := strings.ToLower(value)
	for _, place := range r.runs[lower] {
		isSmall := place.size() == 1 && r.is(place.first(), functionWord) && (r.typed(place) != value || value == lower)
		found = append(found, link{words: place, how: map[bool]likeness{true: small}[isSmall]})
	}
	if names := places()[lower]; names != "" {
		for _, place := range r.find(names) {
			found = append(found, link{words: place, how: synonym})
		}
	}
	if stem := strings.TrimRight(value, "0123456789"); len(stem) < len(value) && len(value) < 24 &&
		!strings.ContainsAny(stem, "0123456789") {
		for _, digits := range slices.Compact([]string{value[len(stem):], strings.TrimLeft(value[len(stem):], "0")}) {
			for _, place := range r.runs[digits] {
				found = append(found, link{words: place, how: shortened})
			}
		}
	}
	return found
}

// pieces returns the words that some of a field's values contain, as an error does "deadlock". Where
// one short value alone has them, as a name has "Maria", they stand for that value.
func (r *reader) pieces(field *inventory.Field, taken span) (found []valueLink) {
	var values, lower []string
	for i := range (r.plain &^ taken).all() {
		if len(r.tokens[i].text) < 3 || r.tokens[i].date != "" {
			continue
		}
		for value := range field.Values {
			if len(values) < len(field.Values) {
				values, lower = append(values, value), append(lower, strings.ToLower(value))
			}
		}
		for end := i + 1; end <= min(i+5, len(r.tokens)); end++ {
			text := either(end == i+1, cmp.Or(r.terms[i].stem, r.tokens[i].text), r.typed(run(i, end)))
			having, last := countContaining(lower, strings.ToLower(text))
			if having == 0 || (having == len(values) && having > 1) || isDigits(text) && slices.ContainsFunc(values, isDigits) {
				break
			}
			if whole, _ := countContaining(lower, strings.ToLower(r.typed(run(i, end)))); whole == having {
				text = r.typed(run(i, end))
			}
			if at := strings.Index(lower[last], strings.ToLower(text)); at >= 0 && len(lower[last]) == len(values[last]) {
				text = values[last][at : at+len(text)]
			}
			l := valueLink{link: link{words: run(i, end), how: piece}, text: text, shared: true}
			asked := r.endsAt(r.before(i, article+"|word")+1, textTests[0].cue) != 0
			if having == 1 && len(values[last]) < 40 && len(values) > 1 && !asked {
				l.text, l.shared = values[last], false
			}
			found = append(found, l)
		}
	}
	return found
}

// countContaining counts the values that have a text at the start of a word, and returns the place of one.
func countContaining(values []string, text string) (n, last int) {
	for i, value := range values {
		at := strings.Index(value, text)
		// An id is no piece of a longer one.
		if end := at + len(text); at >= 0 && end < len(value) && isDigits(value[end-1:end+1]) {
			continue
		}
		if at == 0 || at > 0 && (len(text) > 4 || !unicode.IsLetter(rune(value[at-1])) && !isDigits(value[at-1:at])) {
			n, last = n+1, i
		}
	}
	return n, last
}

// entity is a record that the objective calls by a value which only it has, such as its name.
type entity struct {
	link
	id     string
	family *inventory.Family
	field  string
}

func (r *reader) findEntities() {
	for _, family := range r.contents.Families {
		at := idPlace(family)
		for _, field := range family.Fields {
			for _, value := range r.valueLinks(field) {
				holders := field.Holders[value.text]
				if at >= 0 && len(holders) == 1 && field.Whole && !field.Repeats() && !value.shared &&
					(value.how == same || value.how == piece) && !r.isNumber(value.words.first()) {
					r.entities = append(r.entities,
						entity{value.link, family.Split(holders[0])[at], family, words.Form(field.Path[len(field.Path)-1])})
				}
			}
		}
	}
}

// idPlace returns the place of a family's last varying segment, or -1.
func idPlace(family *inventory.Family) int {
	for at, segment := range slices.Backward(family.Segments) {
		if segment.Class != inventory.Literal {
			return at
		}
	}
	return -1
}

// sharesWord reports whether a name has a word of a family's name, as org_id has of org:*.
func sharesWord(name string, family *inventory.Family) bool {
	has := words.SetOf(strings.Join(words.Split(name), " "))
	return slices.ContainsFunc(family.Segments, func(s inventory.Segment) bool { return has.Shares(s.Text) > 0 })
}
