package grammar

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"keyplan/plan/internal/masking"
	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// reader holds what the words of one objective could be in one database.
type reader struct {
	*sentence
	scale
	inventory *inventory.Inventory
	contents  *inventory.Contents
	terms     []term
	// request is the clause that asks, and next what asks for something more.
	request, next   span
	leans, mayWrite bool
	// plain are the words that are in no class, and so may name something.
	plain span
	// nouns, fields and values are the tokens that link to such a thing, and pointers has the last two by family.
	nouns, fields, values span
	pointers              map[*inventory.Family]span
	// closestNoun and closestField have by token how close its best link to such a thing is.
	closestNoun, closestField closeness
	periods                   []dated
	texts                     []span
	entities                  []entity
	sources                   []*source
	// refused is the best candidate that the engine cannot write, if that is likelier than a question.
	refused struct {
		score float32
		used  span
		why   string
	}

	linked map[string][]link
	stored map[*inventory.Field][]valueLink
	views  map[viewID]*view
}

// term is a token as traits speak of it.
type term struct {
	// word is the token's kind where it is no word.
	word, stem string
	// kind is its class, or else its looks. tie is what it links to anywhere in the database.
	kind, tie string
	// speech is a plain word's part of speech, or else its kind.
	speech string
	// zone is the kind of its clause, and side only whether that is the request.
	zone, side string
	opens      bool
}

func (d Database) readerOf(s *sentence, tracing bool) *reader {
	r := &reader{sentence: s, scale: scale{weights: d.Weights, tracing: tracing}, inventory: d.inventory(),
		contents: cmp.Or(d.inventory().Contents, &inventory.Contents{}), terms: make([]term, len(s.tokens)),
		pointers: map[*inventory.Family]span{}, linked: map[string][]link{},
		stored: map[*inventory.Field][]valueLink{}, views: map[viewID]*view{}}
	if r.weights == nil {
		r.weights = Fitted()
	}
	r.findKinds()
	r.findTies()
	r.findZones()
	r.mayWrite = r.allowsChange()
	r.findPeriods()
	r.findTexts()
	r.findEntities()
	r.findSources(d.Keyed)
	return r
}

// term returns the term at i, which may lie outside the sentence.
func (r *reader) term(i int) term {
	if i < 0 || i >= len(r.terms) {
		return term{word: "EDGE", kind: "EDGE", speech: "EDGE"}
	}
	return r.terms[i]
}

// exists reports whether the reading has a key.
func (r *reader) exists(key string) bool {
	_, presence := r.inventory.Lookup(key)
	return presence == inventory.Present
}

func (r *reader) findKinds() {
	class, end := "", 0
	for i, t := range r.tokens {
		if next, size := r.classAt(i); i >= end {
			class, end = next, i+size
		}
		if t.date != "" || t.number != "" && (t.word != "one" || r.is(i-1, "than|least|exactly|by|just|only")) && t.word != "zero" {
			class = ""
		}
		looks := r.looks(i)
		r.terms[i] = term{word: t.word, stem: words.Stem(t.word), kind: cmp.Or(class, looks),
			speech: cmp.Or(class, when(looks != "NAME", r.speechAt(i)), looks)}
		if class == "" && t.root == "" && !t.mark || t.number != "" && class == "" {
			r.terms[i].word = looks
		}
		if class == "" && !t.mark {
			r.plain |= one(i)
		}
	}
}

// looks names the form of a token.
func (r *reader) looks(i int) string {
	switch t := r.tokens[i]; {
	case t.mark:
		return "MARK"
	case t.quoted:
		return "QUOTED"
	case t.date != "":
		return "DATE"
	case strings.ContainsAny(t.text, ":*"):
		return "KEY"
	case r.isID(i):
		return "ID"
	case t.number != "":
		return "NUMBER"
	case t.ordinal > 0:
		return "ORDINAL"
	case t.root == "":
		return either(strings.ContainsAny(t.word, "0123456789"), "AMOUNT", "COMPOUND")
	case unitOf(t.word) != 0:
		return "UNIT"
	case i > 0 && unicode.IsUpper([]rune(t.text)[0]) && !r.tokens[i-1].mark:
		return "NAME"
	}
	for _, ending := range []string{"ed", "ing", "ly", "est"} {
		if strings.HasSuffix(r.word(i), ending) && len(r.word(i)) > len(ending)+2 &&
			!r.is(i, "interest|digest|request|manifest|contest|harvest|forest|suggest|ingest|invest|protest|pretest|latest") {
			return "-" + ending
		}
	}
	if words.Plural(r.word(i)) {
		return "-s"
	}
	return either(masking.IsCommon(r.word(i)), "WORD", "RARE")
}

// isID reports whether a token is written as no word is: dev-0007, an address, a long number.
func (s *sentence) isID(i int) bool {
	if i < 0 || i >= len(s.tokens) || s.tokens[i].mark || s.tokens[i].ordinal > 0 {
		return false
	}
	t := s.tokens[i]
	if t.number != "" {
		return len(t.text) >= 6 && isDigits(strings.TrimPrefix(t.text, "+"))
	}
	if number, unit, _ := s.unitAt(i); number != "" && (isUnit(unit) || multiples[unit] > 0) {
		return false
	}
	_, length := s.durationAt(i)
	return length == 0 && (t.quoted || strings.ContainsAny(t.text, "0123456789_@") ||
		inventory.Classify(t.text).Class != inventory.Literal)
}

func (r *reader) findTies() {
	for _, family := range r.contents.Families {
		for _, segment := range family.Segments {
			r.nouns |= closely(r.links(segment.Text))
			r.closestNoun.add(r.links(segment.Text))
		}
		r.nouns |= closely(r.links(family.Tail))
		r.pointers[family] = r.tie(slices.Concat(family.Fields, family.ElementFields,
			[]*inventory.Field{&family.Member, &family.Value}))
		if len(family.Names) == 1 {
			r.pointers[family] |= r.pointInside(family)
		}
	}
	for i := 0; r.inventory.Keys == nil && i < len(r.inventory.Groups); i++ {
		table := &r.inventory.Groups[i]
		r.nouns |= closely(r.links(table.Name)) | closely(r.tableLinks(table))
		r.closestNoun.add(r.tableLinks(table))
		r.tie(r.contents.Tables[table.Name])
	}
	for i := range r.terms {
		r.terms[i].tie = cmp.Or(when(r.nouns.has(i), "noun"), when(r.fields.has(i), "field"), when(r.values.has(i), "value"))
	}
}

// pointInside returns the tokens that are members of a collection, numbers too, or that ask for the top of a ranking.
func (r *reader) pointInside(collection *inventory.Family) span {
	pointers := when0(collection.Type == inventory.TypeZSet && collection.Links != nil,
		r.within(r.all(), "top|best|leading"))
	for _, member := range r.valueLinks(&collection.Member) {
		pointers |= when0(member.how == same, member.words)
	}
	return pointers
}

// tie notes and returns the tokens that link to some fields or their values.
func (r *reader) tie(fields []*inventory.Field) span {
	var names, values span
	for _, field := range fields {
		if len(field.Path) > 0 {
			names |= closely(r.links(field.Path[len(field.Path)-1]))
			r.closestField.add(r.links(field.Path[len(field.Path)-1]))
		}
		for _, value := range r.valueLinks(field) {
			if value.how <= synonym && !r.isNumber(value.words.first()) {
				values |= value.words
			}
		}
	}
	r.fields, r.values = r.fields|names, r.values|values
	return names | values
}

// findZones tells the request from the clauses around it.
func (r *reader) findZones() {
	clauses := r.clauses()
	at := r.requestAmong(clauses)
	for i := range r.terms {
		r.terms[i].zone, r.terms[i].side = "chat", "aside"
	}
	if len(clauses) == 0 {
		return
	}
	r.request = clauses[at]
	if second := r.secondRequest(r.request.first(), r.request.end()); second > 0 {
		r.next = run(second, r.request.end())
		r.request &^= r.next
		r.mark(r.next, "next", "aside")
	}
	// A request that says little, or says "them", rests on the other clauses.
	r.leans = r.request&(r.nouns|r.fields|r.values) == 0 || r.within(r.request, backReference) != 0
	leans := when(r.leans, "*")
	for n, clause := range clauses {
		kind := either(r.isStatement(clause), "told", "bare")
		switch {
		case n == at:
			r.mark(r.request, "request", "request")
			continue
		case n > at && r.startsAt(clause.first(), excludes) != 0:
			kind = "spared"
		case r.orders(clause):
			kind = "asked"
			if r.startsAt(r.opening(clause), writeVerb) != 0 && r.next == 0 {
				r.next = clause
			}
		}
		// In "open tickets, how many", the first clause is as much the request as the second.
		side := either(kind == "bare" && r.request&r.plain == 0 && n == at-1, "request", "aside")
		r.mark(clause, kind+either(n < at, " before", " after")+leans, side)
	}
}

// requestAmong returns the place of the first clause that asks, unless that only leads up to a later one: "Does video
// do better? Sum the clicks per format".
func (r *reader) requestAmong(clauses []span) int {
	ties := func(clause span) int { return (clause & (r.nouns | r.fields | r.values)).size() }
	at := slices.IndexFunc(clauses, r.orders)
	if at < 0 {
		return max(0, slices.IndexFunc(clauses, func(clause span) bool { return !r.isStatement(clause) }))
	}
	for later := at + 1; later < len(clauses); later++ {
		verb, more := r.opening(clauses[at]), ties(clauses[later])-ties(clauses[at])
		wonders := r.is(verb, yesOrNo+"|why") || r.startsAt(verb, wish) != 0 || r.wishes(verb)
		answers := r.is(clauses[at].end(), "?") && r.within(clauses[later], backReference) == 0 &&
			cue("count|sum|average|show").has(r.term(r.opening(clauses[later])).kind)
		if r.orders(clauses[later]) && (more > 0 && (wonders || ties(clauses[at]) == 0) || more >= 0 && answers) {
			at = later
		}
	}
	return at
}

func (r *reader) mark(clause span, zone, side string) {
	for i := range clause.all() {
		r.terms[i].zone, r.terms[i].side, r.terms[i].opens = zone, side, i == r.opening(clause) &&
			(side == "aside" || zone == side)
	}
	for i := range (r.plain & run(clause.first(), r.opening(clause))).all() {
		r.terms[i].kind, r.terms[i].speech, r.plain = "chat", "chat", r.plain&^one(i)
	}
}

// orders also takes a clause that opens with any verb, as in "ban them".
func (r *reader) orders(clause span) bool {
	verb := r.opening(clause)
	return r.asks(clause) || strings.HasPrefix(r.term(verb).speech, "do ") ||
		r.term(verb).kind == "WORD" && !r.nouns.has(verb) && clause.has(verb+1) &&
			r.is(verb+1, "them|him|her|it|those|these|the|all|every|their|his")
}
