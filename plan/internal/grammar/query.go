package grammar

import (
	"fmt"
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// column is a column of a table, a field of some keys, or something that every key has.
type column struct {
	// name is as an intent has it, and path as people would say it.
	name string
	path []string
	kind inventory.FieldKind
	// samples are the sampled values, by family.
	samples []*inventory.Field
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

// isMeasure reports whether the column has amounts, and not ids.
func (c *column) isMeasure() bool {
	parts := words.Split(c.path[len(c.path)-1])
	return c.kind == inventory.Number && len(parts) > 0 && !cue("id|pk|uid|pid|port|version|zip").has(parts[len(parts)-1])
}

func (c *column) has(value string) bool {
	return slices.ContainsFunc(c.samples, func(f *inventory.Field) bool { return f.Values[value] > 0 })
}

// closed reports whether the sample shows all the values that the column takes.
func (c *column) closed() bool {
	return len(c.samples) > 0 && !slices.ContainsFunc(c.samples, func(f *inventory.Field) bool {
		return !f.Whole && !f.Repeats()
	})
}

// example is the commonest value.
func (c *column) example() string {
	if len(c.samples) == 0 || len(c.samples[0].Values) == 0 {
		return ""
	}
	return c.samples[0].Common()[0]
}

func keyPart(at int) string { return keyquery.Part(at + 1) }

func builtIn(name string, kind inventory.FieldKind, samples ...*inventory.Field) *column {
	return &column{name: name, path: []string{name}, kind: kind, builtIn: true, samples: samples}
}

// columnsOf returns a source's columns, or with elements those of its elements.
func (r *reader) columnsOf(s *source, elements bool) (columns []*column) {
	if s.table != nil {
		return r.tableColumns(s.table)
	}
	from, read := keyquery.Source{Elements: elements}, 0
	seen := map[string]int{}
	for _, family := range s.families[:min(len(s.families), 30)] {
		fields := map[bool][]*inventory.Field{false: family.Fields, true: family.ElementFields}[elements]
		read += family.Read
		for _, field := range fields {
			name := from.FieldColumn(field.Path[0])
			if len(field.Path) > 1 {
				name = keyquery.Path(field.Path...)
			}
			at := slices.IndexFunc(columns, func(c *column) bool { return c.name == name })
			if at < 0 {
				at, columns = len(columns), append(columns, &column{name: name, path: field.Path, kind: field.Kind})
			} else if columns[at].kind == inventory.Flag {
				columns[at].kind = field.Kind
			}
			columns[at].samples, seen[name] = append(columns[at].samples, field), seen[name]+field.Seen
		}
	}
	for _, c := range columns {
		c.sparse = !elements && seen[c.name] < read
	}
	return append(columns, builtInColumns(s, elements)...)
}

func builtInColumns(s *source, elements bool) (columns []*column) {
	family := s.family()
	if family.Value.Seen > 0 && elements == (family.Type == inventory.TypeHash) {
		value := builtIn(keyquery.Value, family.Value.Kind)
		for _, f := range s.families {
			value.samples = append(value.samples, &f.Value)
		}
		columns = append(columns, value)
	}
	if s.ids != nil {
		family = s.ids
	}
	if family.Type == inventory.TypeZSet && family.Encoding == "" && (elements || s.ids != nil) {
		columns = append(columns, builtIn(keyquery.Score, max(family.Score.Kind, inventory.Number), &family.Score))
	}
	if elements {
		return append(columns, builtIn(keyquery.Member, family.Member.Kind, &family.Member))
	}
	for _, name := range []string{keyquery.TTL, keyquery.Memory, keyquery.Length, keyquery.Idle} {
		columns = append(columns, builtIn(name, inventory.Number))
	}
	return append(columns, builtIn(keyquery.Type, inventory.Text))
}

func (r *reader) tableColumns(table *inventory.Group) (columns []*column) {
	for _, declared := range table.Columns {
		c := &column{name: declared.Name, path: []string{declared.Name}}
		for _, field := range contentsOf(r.inventory).Tables[table.Name] {
			if field.Path[0] == c.name {
				c.samples, c.kind = []*inventory.Field{field}, field.Kind
			}
		}
		has := func(parts cue) bool {
			return slices.ContainsFunc(strings.Split(string(parts), "|"), func(part string) bool {
				return strings.Contains(strings.ToLower(declared.Type), part)
			})
		}
		switch {
		case has("bool"):
			c.kind, c.samples = inventory.Flag, nil
		case has("[|array|json|object") && !has("objectid"):
			c.kind, c.samples, c.opaque = inventory.Text, nil, true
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
	slices.SortStableFunc(found, func(a, b columnLink) int {
		return 100*(b.words.size()-a.words.size()) + a.cost - b.cost
	})
	return found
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
		if rival && len(options) < 3 && q.isFree(link.words) && fits(link) &&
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

// columnFrom accounts for the column that is mentioned at i, or after small words and the source's own.
func (q *query) columnFrom(i int, suits func(*column) bool) (columnLink, bool) {
	for ; i < len(q.tokens); i++ {
		if link, ok := q.takeColumn(func(l columnLink) bool { return l.words.first() == i && suits(l.column) }); ok {
			return link, true
		}
		if !q.words.has(i) && !q.is(i, article+"|of|their|its|'s|all|number|amount|"+fieldWord) {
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

// holdsElements reports whether the source's keys are collections, and not records.
func (q *query) holdsElements() bool {
	family := q.family()
	return isCollection(family.Type) || (family.Type == inventory.TypeHash && len(family.Fields) == 0)
}
