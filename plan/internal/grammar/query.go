package grammar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// column is a column of a table, a field of some keys, or something that every key has.
type column struct {
	// name is as an intent has it, and path as people would say it.
	name string
	path []string
	kind inventory.FieldKind
	// sample has its sampled values, which may be none.
	sample *inventory.Field
	// builtIn is no stored field. sparse is missing from some rows. opaque cannot be compared.
	builtIn, sparse, opaque bool
}

func (c *column) label() string { return shown(strings.Join(c.path, ".")) }

func (c *column) isTime() bool {
	return c.kind == inventory.Date || c.kind == inventory.UnixSeconds || c.kind == inventory.UnixMillis
}

// isNumber also holds for a flag of 1 and 0, which may be a count that is still low.
func (c *column) isNumber() bool {
	return c.kind == inventory.Number || (c.kind == inventory.Flag && (c.has("0") || c.has("1")))
}

// lastWord is the word that ends the column's name, which often is its unit.
func (c *column) lastWord() string {
	parts := append([]string{""}, words.Split(c.path[len(c.path)-1])...)
	return parts[len(parts)-1]
}

func (c *column) isID() bool {
	return cue("id|pk|uid|uuid|pid|port|version|zip|code|no|nr|ref|owner|assignee|by").has(c.lastWord())
}

// isMeasure reports whether the column has amounts, and not ids.
func (c *column) isMeasure() bool { return c.kind == inventory.Number && !c.isID() }

// isGeneral reports whether rows of any kind might have the column.
func (c *column) isGeneral() bool {
	general := cue("status|state|type|name|id|total|amount|created|updated|at|is|date|time|count|active|email|price|user|customer")
	return !slices.ContainsFunc(words.Split(c.name), func(word string) bool { return !general.has(word) })
}

// isState reports whether the column tells what has happened to a row.
func (c *column) isState() bool {
	return !c.builtIn && cue("status|state|stage|phase|result|outcome|type|kind|event|action").has(c.lastWord())
}

func (c *column) has(value string) bool { return c.sample.Values[value] > 0 }

// closed reports whether the sample shows all the values that the column takes.
func (c *column) closed() bool { return c.sample.Whole || c.sample.Repeats() }

// example is one of the values, the same each time.
func (c *column) example() (example string) {
	for value := range c.sample.Values {
		example = max(example, value)
	}
	return example
}

func keyPart(at int) string { return keyquery.Part(at + 1) }

// noSample stands for the values of a column that was not sampled.
var noSample = &inventory.Field{}

func builtIn(name string, kind inventory.FieldKind, sample *inventory.Field) *column {
	return &column{name: name, path: []string{name}, kind: kind, builtIn: true, sample: sample}
}

// pooled returns one field with the values of several, the same each time.
func (s *sentence) pooled(fields []*inventory.Field) *inventory.Field {
	if len(fields) == 1 {
		return fields[0]
	}
	id := pool{fields[0], fields[len(fields)-1], len(fields)}
	if s.pools[id] != nil {
		return s.pools[id]
	}
	all := &inventory.Field{Path: fields[0].Path, Kind: inventory.Flag, Whole: true, Values: map[string]int{},
		Holders: map[string][]string{}}
	for _, field := range fields {
		if all.Kind == inventory.Flag {
			all.Kind = field.Kind
		}
		all.Seen, all.Whole = all.Seen+field.Seen, all.Whole && field.Whole
		for value, n := range field.Values {
			all.Values[value] += n
		}
		for value, keys := range field.Holders {
			all.Holders[value] = append(all.Holders[value], keys...)
		}
	}
	s.pools[id] = all
	return all
}

// pool tells one list of fields from another.
type pool struct {
	first, last *inventory.Field
	size        int
}

// maxPooled bounds the families whose samples make a source's columns.
const maxPooled = 30

// kinOf returns the families whose samples tell what a source's fields may hold. For tenant:acme
// those are all the tenants.
func (r *reader) kinOf(s *source) []*inventory.Family {
	kin, own := s.families, s.family()
	if len(own.Names) == 1 && s.key != "" && s.sibling == "" && s.words != 0 && len(own.Fields) > 0 &&
		len(own.Segments) > 1 {
		kin = slices.DeleteFunc(slices.Clone(contentsOf(r.inventory).Families), func(other *inventory.Family) bool {
			return other == own || len(other.Names) > 1 || len(other.Segments) != len(own.Segments) ||
				other.Segments[0] != own.Segments[0] || !alike(own, other)
		})
		kin = slices.Insert(kin, 0, own)
	}
	return kin[:min(len(kin), maxPooled)]
}

// columnsOf returns a source's columns, or with elements those of its elements.
func (r *reader) columnsOf(s *source, elements bool) (columns []*column) {
	if s.table != nil {
		return r.tableColumns(s.table)
	}
	from, read, samples := keyquery.Source{Elements: elements}, 0, map[string][]*inventory.Field{}
	for _, family := range r.kinOf(s) {
		fields := family.Fields
		if elements {
			fields = family.ElementFields
		}
		read += family.Read
		for _, field := range fields {
			name := from.FieldColumn(field.Path[0])
			if len(field.Path) > 1 {
				name = keyquery.Path(field.Path...)
			}
			if samples[name] == nil {
				columns = append(columns, &column{name: name, path: field.Path})
			}
			samples[name] = append(samples[name], field)
		}
	}
	for _, c := range columns {
		c.sample = r.pooled(samples[c.name])
		c.kind, c.sparse = c.sample.Kind, !elements && c.sample.Seen < read
	}
	return append(columns, r.builtInColumns(s, elements)...)
}

func (r *reader) builtInColumns(s *source, elements bool) (columns []*column) {
	family := s.family()
	if family.Value.Seen > 0 && elements == (family.Type == inventory.TypeHash) {
		var values []*inventory.Field
		for _, f := range s.families[:min(len(s.families), maxPooled)] {
			values = append(values, &f.Value)
		}
		sample := r.pooled(values)
		columns = append(columns, builtIn(keyquery.Value, sample.Kind, sample))
	}
	if s.ids != nil {
		family = s.ids
	}
	if family.Type == inventory.TypeZSet && family.Encoding == "" && (elements || s.ids != nil) {
		columns = append(columns, builtIn(keyquery.Score, max(family.Score.Kind, inventory.Number), &family.Score))
	}
	if elements && len(family.ElementFields) > 0 {
		return columns
	} else if elements {
		return append(columns, builtIn(keyquery.Member, family.Member.Kind, &family.Member))
	}
	for _, name := range []string{keyquery.TTL, keyquery.Memory, keyquery.Length, keyquery.Idle} {
		columns = append(columns, builtIn(name, inventory.Number, noSample))
	}
	return append(columns, builtIn(keyquery.Type, inventory.Text, noSample))
}

func (r *reader) tableColumns(table *inventory.Group) (columns []*column) {
	for _, declared := range table.Columns {
		c := &column{name: declared.Name, path: []string{declared.Name}, sample: noSample}
		for _, field := range contentsOf(r.inventory).Tables[table.Name] {
			if field.Path[0] == c.name {
				c.sample, c.kind = field, field.Kind
			}
		}
		has := func(parts cue) bool {
			return slices.ContainsFunc(strings.Split(string(parts), "|"), func(part string) bool {
				return strings.Contains(strings.ToLower(declared.Type), part)
			})
		}
		switch {
		case has("bool"):
			c.kind, c.sample = inventory.Flag, noSample
		case has("[|array|json|object") && !has("objectid"):
			c.kind, c.sample, c.opaque = inventory.Text, noSample, true
		case has("date|timestamp"):
			c.kind = inventory.Date
		case has("int|num|dec|real|float|double|long|serial") && !has("interval|point|enum|range"):
			c.kind = max(c.kind, inventory.Number)
		case c.kind == inventory.Number:
			c.kind = inventory.Text
		}
		columns = append(columns, c)
	}
	return columns
}

// columnLink is a column and where the objective mentions it.
type columnLink struct {
	*column
	mention
}

// builtInCues are the words for the columns that every key or element has.
var builtInCues = map[string]cue{
	keyquery.TTL: expiry + "|ttls|time left|expiries", keyquery.Memory: "memory|memory usage|ram|size|sizes|space|bytes",
	keyquery.Length: "length|lengths|cardinality|depth", keyquery.Idle: "idle|idle time|idle for|unused for|untouched for",
	keyquery.Type: "type|types|data type|data types|key type", keyquery.Value: "value|values",
	keyquery.Score: scoreWord, keyquery.Member: "member",
}

func (s *sentence) columnLinks(columns []*column) (found []columnLink) {
	for _, c := range columns {
		if c.builtIn {
			for _, place := range s.find(builtInCues[c.name]) {
				found = append(found, columnLink{c, mention{place, guessCost}})
			}
			continue
		}
		last := len(c.path) - 1
		for _, m := range s.links(c.path[last]) {
			if c.kind == inventory.Number {
				m.words |= s.startsAt(m.words.end(), "count") &^ s.startsAt(m.words.end()-1, "count")
			}
			found = append(found, columnLink{c, mention{m.words, m.cost + min(last, 1)}})
		}
		if last > 0 {
			for _, m := range s.links(strings.Join(c.path[last-1:], ".")) {
				// "User" may stand for user.id, but "data" for no one part of it.
				if m.words.size() > 1 || cue("id|name").has(c.path[last]) {
					found = append(found, columnLink{c, mention{m.words, m.cost + 1}})
				}
			}
		}
	}
	var stored span
	for _, link := range found {
		if !link.builtIn {
			stored |= link.words
		}
	}
	found = slices.DeleteFunc(found, func(l columnLink) bool {
		// A field takes a word from what every key has, and an opening "ban" is a verb and no mention of banned.
		return (l.builtIn && l.words&stored != 0 && !s.is(l.words.first(), "ttl|memory")) ||
			(l.words == one(0) && s.ordersState(l.name))
	})
	slices.SortStableFunc(found, func(a, b columnLink) int { return cmp.Or(b.words.size()-a.words.size(), a.cost-b.cost) })
	return found
}

// ordersState reports whether the opening word is a verb and a name has its participle, as "ban" and banned are.
func (s *sentence) ordersState(name string) bool {
	verb := s.word(0)
	return !strings.HasSuffix(verb, "ed") && !strings.HasSuffix(verb, "ing") && !words.Plural(verb) &&
		slices.ContainsFunc(words.Split(name), func(part string) bool {
			return strings.HasSuffix(part, "ed") && words.Root(part) == s.tokens[0].root
		})
}

// query is one rule's try at a source.
type query struct {
	attempt
	*source
	reader    *reader
	columns   []*column
	mentioned []columnLink
	// elements is true where the rows are the elements of the source.
	elements bool
	// spent is the cost of the links and assumptions so far, and evidence counts the fields and
	// members that were linked.
	spent, evidence int
	// linked are the tokens that the rule gave a meaning, and referred those that are about other keys.
	linked, referred span
	// versus is the column whose values are set against each other, or nil.
	versus *column
	// seen is true if the member that was taken is among those sampled.
	seen bool
	// incomplete is true if something is missing, so that there is a question and no statement.
	incomplete bool
	// answerAt is the token after which the answer to the question belongs, behind answerLink.
	answerAt   int
	answerLink string
	branches   *branches
}

// branches lets a rule go each of several ways: it is run once for each.
type branches struct {
	taken, counts []int
}

// branch returns which of n ways this run takes.
func (q *query) branch(n int) int {
	b := q.branches
	if n <= 1 {
		return 0
	}
	if len(b.counts) == len(b.taken) {
		b.taken = append(b.taken, 0)
	}
	b.counts = append(b.counts, n)
	return b.taken[len(b.counts)-1]
}

// next prepares the following run, and reports whether there is one.
func (b *branches) next() bool {
	for last := len(b.counts) - 1; last >= 0; last-- {
		if b.taken[last]+1 < b.counts[last] {
			b.taken, b.counts = append(b.taken[:last], b.taken[last]+1), nil
			return true
		}
	}
	return false
}

// try runs a step, and takes back all that it did if it fails.
func (q *query) try(step func() bool) bool {
	before := *q
	if step() {
		return true
	}
	*q = before
	return false
}

// suspect notes the question to ask before this reading is drafted.
func (q *query) suspect(format string, args ...any) {
	if q.question == "" {
		q.question = fmt.Sprintf(format, args...)
	}
}

// lacks ends a rule with the question for what is missing, whose answer belongs after a token.
func (q *query) lacks(after int, link, format string, args ...any) bool {
	q.incomplete, q.answerAt, q.answerLink = true, after, link
	return q.ask(format, args...)
}

func anyColumn(*column) bool { return true }

// takeColumn accounts for the best free mention that passes a test. Where several columns fit
// the same words about equally, each is tried.
func (q *query) takeColumn(fits func(columnLink) bool) (columnLink, bool) {
	var options []columnLink
	for _, link := range q.mentioned {
		rival := len(options) == 0 || (link.words == options[0].words && link.cost < options[0].cost+margin)
		if rival && len(options) < 3 && q.isFree(link.words) && fits(link) && !q.isPartOfLonger(link) &&
			!slices.ContainsFunc(options, func(o columnLink) bool { return o.column == link.column }) {
			options = append(options, link)
		}
	}
	if len(options) == 0 {
		return columnLink{}, false
	}
	// A column's very name is not doubted for another that only has the word in it.
	if options[0].cost == 0 && (len(options) == 1 || options[1].cost > 0) {
		options = options[:1]
	}
	link := options[q.branch(len(options))]
	q.used |= link.words
	if !link.builtIn {
		q.spent, q.evidence = q.spent+link.cost, q.evidence+1
	}
	return link, true
}

// isPartOfLonger reports whether a mention is only a piece of another free one of the same column.
func (q *query) isPartOfLonger(link columnLink) bool {
	return slices.ContainsFunc(q.mentioned, func(other columnLink) bool {
		return other.column == link.column && other.words != link.words && link.words&^other.words == 0 &&
			other.cost < link.cost && q.isFree(other.words)
	})
}

// columnFrom accounts for the column that is mentioned at i, or after small words and the source's own.
func (q *query) columnFrom(i int, suits func(*column) bool) (columnLink, bool) {
	for ; i < len(q.tokens); i++ {
		if link, ok := q.takeColumn(func(l columnLink) bool { return l.words.first() == i && suits(l.column) }); ok {
			return link, true
		}
		modifies := q.isUnknown(i) && q.isField(i+1)
		if !q.words.has(i) && !modifies && !q.is(i, article+"|of|their|its|'s|all|number|amount|"+fieldWord) {
			break
		}
	}
	return columnLink{}, false
}

// columnAfter accounts for a cue and the column that follows it.
func (q *query) columnAfter(c cue, suits func(*column) bool) (link columnLink, ok bool) {
	for _, place := range q.find(c) {
		if q.try(func() bool {
			if ok = q.claim(place); ok {
				link, ok = q.columnFrom(place.end(), suits)
			}
			return ok
		}) {
			break
		}
	}
	return link, ok
}

// named returns the column of a name, or nil.
func (q *query) named(name string) *column {
	for _, c := range q.columns {
		if c.name == name {
			return c
		}
	}
	return nil
}

// columnLike returns the first stored column that has one of some forms, or nil.
func (q *query) columnLike(forms cue) *column {
	for form := range strings.SplitSeq(string(forms), "|") {
		for _, c := range q.columns {
			if !c.builtIn && words.Form(c.path[len(c.path)-1]) == form {
				return c
			}
		}
	}
	// The name may go on with a unit, as price_cents does.
	for _, c := range q.columns {
		if parts := words.Split(c.path[len(c.path)-1]); c.isMeasure() && len(parts) == 2 && forms.has(parts[0]) {
			return c
		}
	}
	return nil
}

// guess returns one of the columns that suit, where the objective names none. Among several it is a choice.
func (q *query) guess(suits func(*column) bool, what string) *column {
	options := slices.DeleteFunc(slices.Clone(q.columns), func(c *column) bool { return !suits(c) })
	if len(options) == 0 {
		return nil
	}
	// What every row has, such as a status, is more often called by its own name.
	slices.SortStableFunc(options, func(a, b *column) int {
		return cmp.Compare(when(a.isGeneral(), "1"), when(b.isGeneral(), "1"))
	})
	var labels []string
	for _, c := range options[:min(len(options), 5)] {
		labels = append(labels, c.label())
	}
	if len(options) > 1 {
		q.suspect("The objective does not say %s. Which do you mean: %s?", what, strings.Join(labels, ", "))
	}
	q.spent += synonymCost
	return options[q.branch(min(len(options), 3))]
}

// measure returns the number that a row has beside its fields: its value or its score.
func (q *query) measure() *column {
	for _, name := range []string{keyquery.Score, keyquery.Value, keyquery.Member} {
		if c := q.named(name); c != nil && c.builtIn && c.isNumber() &&
			(name != keyquery.Member || q.family().Type == inventory.TypeList) {
			return c
		}
	}
	return nil
}

func (q *query) isFiltered(c *column) bool {
	return slices.ContainsFunc(q.intent.Filters, func(f providers.Filter) bool { return f.Column == c.name })
}
