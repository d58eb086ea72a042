package keyquery

import (
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

const usage = "SELECT columns FROM keys('pattern') WHERE … GROUP BY … ORDER BY … LIMIT n"

// Complete implements [providers.Completer].
func (d *Dialect) Complete(line string, inv *inventory.Inventory) providers.Completion {
	if ts := tokenize(line[:min(len(line), maxQueryBytes)]); len(line) <= maxQueryBytes && typesQuery(ts) {
		return complete(line, ts, inv)
	}
	if completer, ok := d.Dialect.(providers.Completer); ok {
		return completer.Complete(line, inv)
	}
	return providers.Completion{}
}

// typesQuery reports whether a line is the start of a key query, or one of its later lines.
func typesQuery(ts tokens) bool {
	if ts.at(0).is("select", "with", "delete") {
		return slices.ContainsFunc(ts[1:], func(t token) bool { return t.is("from") })
	}
	return ts.at(0).is("update", "from", "join")
}

func complete(line string, ts tokens, inv *inventory.Inventory) providers.Completion {
	completion, typed := providers.Completion{From: len(line), Hint: usage}, ""
	if last := ts[len(ts)-1]; last.end() == len(line) && (last.kind == bareWord || last.kind == unclosed) {
		completion.From, typed, ts = last.start, last.text, ts[:len(ts)-1]
	}
	var offered []string
	switch before := ts.at(len(ts) - 1); {
	case ts.sourceAt(len(ts) - 2):
		offered = patterns(ts[len(ts)-2].is("elements"), strings.TrimPrefix(typed, "'"), inv)
	case before.is("from", "join", "update"):
		offered = []string{"keys('", "elements('"}
	case before.isName() || before.isLiteral() || before.is(")"):
		offered = []string{"WHERE", "AND", "OR", "GROUP BY", "ORDER BY", "LIMIT", "JOIN", "SET", "DESC", "IS NULL"}
	default:
		offered = columnNames(ts, inv)
	}
	for _, candidate := range offered {
		fits := strings.HasPrefix(strings.ToLower(candidate), strings.ToLower(typed))
		hasRoom := len(completion.Candidates) < providers.MaxCandidates
		if fits && hasRoom && !slices.Contains(completion.Candidates, candidate) {
			completion.Candidates = append(completion.Candidates, candidate)
		}
	}
	return completion
}

// patterns offers what may follow in a pattern, a piece of the name at a time, with the closing bracket.
func patterns(elements bool, typed string, inv *inventory.Inventory) (offered []string) {
	if inv == nil {
		return nil
	}
	at, end := inventory.Span(inv.Keys, typed)
	for tried := 0; at < end && tried < 20*providers.MaxCandidates; tried++ {
		key := inv.Keys.At(at)
		if colon := strings.IndexByte(key.Name[len(typed):], ':'); colon >= 0 {
			folder := key.Name[:len(typed)+colon+1]
			offered = append(offered, Text(inventory.EscapeGlob(folder)+"*")+")")
			_, at = inventory.Span(inv.Keys, folder)
			continue
		}
		if !elements || !isText(key.Type) {
			offered = append(offered, Text(inventory.EscapeGlob(key.Name))+")")
		}
		at++
	}
	if len(offered) > 0 && !elements && (typed == "" || strings.HasSuffix(typed, ":")) {
		offered = slices.Insert(offered, 0, Text(inventory.EscapeGlob(typed)+"*")+")")
	}
	return offered
}

func columnNames(ts tokens, inv *inventory.Inventory) (names []string) {
	for i := range ts {
		if !ts.sourceAt(i) || ts.at(i+2).kind != textLiteral || len(names) > 1000 {
			continue
		}
		s := Source{Pattern: ts[i+2].value(), Elements: ts[i].is("elements")}
		fields, _ := knownFields(s, inv)
		for _, field := range fields {
			names = append(names, Name(s.FieldColumn(field)))
		}
		names = append(names, s.Columns()...)
	}
	return names
}
