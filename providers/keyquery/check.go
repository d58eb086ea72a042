package keyquery

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Check implements [providers.Dialect].
func (d *Dialect) Check(statement providers.Statement, inv *inventory.Inventory) (findings []providers.Finding) {
	q := Of(statement)
	if q == nil {
		findings = d.Dialect.Check(statement, inv)
		for i := range findings {
			if findings[i].Code == providers.UnknownCommand {
				findings[i] = withQueryAsFix(findings[i], statement.Text, inv)
			}
		}
		return findings
	}
	if inv == nil || inv.Keys == nil {
		return nil
	}
	const maxChecked = 20
	secret := secretTokens(q.tokens)
	for _, s := range q.sources[:min(len(q.sources), maxChecked)] {
		if finding, found := q.checkPattern(s, inv); found {
			findings = append(findings, finding)
		} else {
			findings = append(findings, q.checkFields(s, inv, secret)...)
		}
	}
	for i := 0; statement.Redacted != statement.Text && i < len(findings); i++ {
		findings[i].Fix = "" // findings are recorded
	}
	return findings
}

// replaced returns a text with something in the place of some of its tokens, which are in order.
func replaced(text string, old []token, with string) string {
	for _, t := range slices.Backward(old) {
		text = text[:t.start] + with + text[t.end():]
	}
	return text
}

// withQueryAsFix gives the finding of SQL on a table, such as SELECT * FROM users, the key query that was meant.
func withQueryAsFix(finding providers.Finding, text string, inv *inventory.Inventory) providers.Finding {
	if len(text) > maxQueryBytes || !(&lexer{text: text}).next().is("select", "update", "delete") {
		return finding
	}
	text = strings.TrimRight(text, "; ")
	ts := tokenize(text)
	at := slices.IndexFunc(ts, func(t token) bool { return t.is("from", "update") }) + 1
	table := ts.at(at)
	if at == 0 || (!table.isName() && table.kind != textLiteral) {
		return finding
	}
	name := table.value()
	for ; ts.at(at+1).start == table.end() && table.kind == bareWord; at++ {
		table.text += ts[at+1].text // users:*
		name = table.text
	}
	prefix := strings.TrimSuffix(strings.TrimSuffix(name, "*"), ":") + ":"
	if inv != nil && inv.LookupPrefix(prefix) != inventory.Present {
		prefix = cmp.Or(inv.NearestPrefix(prefix), prefix)
	}
	fix := replaced(text, []token{table}, Source{Pattern: inventory.EscapeGlob(prefix) + "*"}.String())
	fixed := tokenize(fix)
	if _, fault := translate(fixed, nil); fault == nil && redact(fix, fixed) == fix {
		finding.Fix = fix
	}
	finding.Message = "This database speaks no SQL, and has no tables. Keyplan runs SQL over the keys that match a pattern, as in SELECT * FROM keys('user:*')."
	return finding
}

func (q *Query) checkPattern(s *source, inv *inventory.Inventory) (providers.Finding, bool) {
	start, exact := s.Start()
	key, presence := inv.Lookup(start)
	what, meant := "key "+texts.ShortName(start), ""
	if !exact {
		what, presence = "key that starts with "+texts.ShortName(start), inv.LookupPrefix(start)
	}
	prefix := inventory.PrefixOf(start)
	switch {
	case presence == inventory.Present && exact && s.Elements && isText(key.Type):
		return providers.Finding{Code: providers.WrongType,
			Message: texts.ShortName(start) + " is a " + string(key.Type) + ", which has no elements. Read it with keys(…)."}, true
	case presence == inventory.Present || start == "":
		return providers.Finding{}, false
	case exact && inv.LookupPrefix(strings.TrimSuffix(start, ":")+":") == inventory.Present:
		meant = strings.TrimSuffix(s.Pattern, ":") + ":*"
	case prefix != "" && inv.LookupPrefix(prefix) != inventory.Present && strings.HasPrefix(s.Pattern, prefix):
		if near := inv.NearestPrefix(prefix); near != "" {
			meant = inventory.EscapeGlob(near) + s.Pattern[len(prefix):]
		}
	}
	if presence == inventory.NotSeen && meant == "" {
		return providers.Finding{}, false // the query itself will tell
	}
	finding := providers.MissingName(what, presence, meant)
	if meant != "" {
		finding.Fix = replaced(q.text, []token{s.at}, Text(meant))
	}
	return finding, true
}

// checkFields finds the fields that the reading can tell are slips. It knows only those
// that many keys have, so any other name passes unless it is close to one of them.
func (q *Query) checkFields(s *source, inv *inventory.Inventory, secret []bool) (findings []providers.Finding) {
	known, declared := knownFields(s.Source, inv)
	for _, c := range s.columns {
		if len(c.uses) == 0 || c.guessed || len(known) == 0 || slices.Contains(known, c.path[0]) {
			continue
		}
		uses := slices.Compact(slices.SortedFunc(slices.Values(c.uses), func(a, b token) int { return a.start - b.start }))
		at := slices.Index(q.tokens, uses[0])
		finding := providers.Finding{Code: providers.UnknownName, Message: fmt.Sprintf(
			"The field %s was not seen in the sampled keys of %s.", c.path[:1], texts.ShortName(s.Pattern))}
		switch near := inventory.Nearest(c.path[0], slices.Concat(known, s.Columns())); {
		case secret[at]:
			continue
		case near != "":
			finding.Message += " Did you mean " + texts.Name(near) + "?"
			if len(c.path) > 1 {
				near = pathOf(append([]string{near}, c.path[1:]...)...)
			} else if slices.Contains(known, near) {
				near = s.FieldColumn(near)
			}
			finding.Fix = replaced(q.text, uses, Name(near))
		case uses[0].kind == quotedName && q.tokens.at(at-1).is("=", "==", "<>", "!=", "like", "glob"):
			finding.Message += " Double quotes name a field: text stands in single quotes."
			finding.Fix = replaced(q.text, uses, Text(uses[0].value()))
		case !declared:
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}

// knownNames yields some of the names of a reading that a source matches. inv may be nil.
func knownNames(s Source, inv *inventory.Inventory, limit int) iter.Seq[string] {
	const maxTried = 20_000
	return func(yield func(string) bool) {
		if inv == nil {
			return
		}
		start, _ := s.Start()
		from, to := inventory.Span(inv.Keys, start)
		for at := range inventory.Spread(from, to, maxTried) {
			if name := inv.Keys.At(at).Name; inventory.MatchGlob(s.Pattern, name) {
				limit--
				if !yield(name) || limit == 0 {
					return
				}
			}
		}
	}
}

// knownFields returns the fields that a reading has of a source's keys, and whether a catalog declares them.
func knownFields(s Source, inv *inventory.Inventory) (fields []string, declared bool) {
	if s.Elements {
		return nil, false
	}
	add := func(names ...string) {
		for _, name := range names {
			if !slices.Contains(fields, name) {
				fields = append(fields, name)
			}
		}
	}
	declared = true
	for name := range knownNames(s, inv, 200) {
		add(inv.LoneFields[name]...)
		group := inv.GroupOf(name)
		declared = declared && group != nil && group.Kind == inventory.KindRelational
		if group == nil {
			continue
		}
		for i := 0; group.Kind == inventory.KindRelational && i < len(group.Columns); i++ {
			add(group.Columns[i].Name)
		}
		for _, shape := range group.Shapes {
			if shape.Fits(name) {
				add(shape.Fields...)
			}
		}
	}
	return fields, declared
}

// Seen estimates how many of the keys that a reading has seen a source matches.
func (s Source) Seen(inv *inventory.Inventory) int64 {
	const tried = 2000
	start, _ := s.Start()
	from, to := inventory.Span(inv.Keys, start)
	var matches float64
	for at := range inventory.Spread(from, to, tried) {
		if inventory.MatchGlob(s.Pattern, inv.Keys.At(at).Name) {
			matches += float64(to-from) / float64(min(to-from, tried))
		}
	}
	if group := inv.GroupOf(start); inv.Sampled && group != nil {
		from, to := inventory.Span(inv.Keys, group.Prefix)
		matches *= float64(group.Count) / float64(max(1, to-from))
	} else if inv.Sampled {
		matches *= float64(inv.KeysSeen) / float64(max(1, inv.Keys.Len()))
	}
	return int64(matches + 0.5)
}
