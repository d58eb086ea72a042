package relational

import (
	"slices"

	"keyplan/internal/texts"
	"keyplan/providers/inventory"
)

// betweenTerms stand between one assignment, condition or column and the next.
var betweenTerms = WordsOf(`, and or where set from select on using having when then returning values limit offset order
	group union join valid`)

var compares = WordsOf("= == <> != < > <= >= := => like ilike glob in is")

// term is an assignment, a condition or a column that is being read.
type term struct {
	start int
	// named is true if it names a secret, and compared if it also does something with it.
	named, compared bool
	// yields is true if an earlier term in the same brackets was a secret's name alone, so that
	// the brackets stand for it, as in lower(password) or (name, password).
	yields bool
	// isCase is true within CASE, all of whose branches give one value.
	isCase bool
}

// secretTerms reports for each token whether it shares a term with a column that holds a secret.
func secretTerms(ts tokens) []bool {
	// edges counts the secret terms that start at each token, less those that end there.
	edges, open := make([]int32, len(ts)+1), []term{{}}
	end := func(t *term, i int) {
		if t.named {
			edges[t.start]++
			edges[i]--
		}
		*t = term{start: i + 1, yields: t.yields || (t.named && !t.compared)}
	}
	defines := ts.word(0) == "create"
	for i, t := range ts {
		switch top := &open[len(open)-1]; {
		case t.opens() || t.word == "case":
			open = append(open, term{start: i + 1, isCase: t.word == "case"})
		case len(open) > 1 && (t.closes() || (t.word == "end" && top.isCase)):
			end(top, i)
			open = open[:len(open)-1]
			outer := &open[len(open)-1]
			outer.named = outer.named || (top.yields && !defines)
		case ts.endsTerm(i) && !top.isCase:
			end(top, i)
		case compares(t.word):
			top.compared = true
		case ts.namesSecretColumn(i):
			top.named = true
		}
	}
	for i := range open {
		end(&open[i], len(ts))
	}
	within, depth := make([]bool, len(ts)), int32(0)
	for i := range ts {
		depth += edges[i]
		within[i] = depth > 0
	}
	return within
}

func (ts tokens) endsTerm(i int) bool {
	return betweenTerms(ts.word(i)) && !ts.followsIsDistinct(i) && !ts.match(i, "set", "default")
}

// namesSecretColumn also takes the member of a JSON column, as in data ->> 'password'.
func (ts tokens) namesSecretColumn(i int) bool {
	if t := ts[i]; t.kind == stringLiteral {
		return ts.word(i-1) == ">" && texts.IsSecretName(t.unquoted())
	}
	return ts.word(i+1) != "." && namesSecret(ts[i], false)
}

// secretRows returns the token after which an INSERT gives rows that hold a secret, or len(ts).
// For one that names no columns, only an earlier inventory can tell.
func (d *Dialect) secretRows(ts tokens) int {
	isSecret := func(t token) bool { return namesSecret(t, false) }
	for i := 0; i < len(ts); i++ {
		if ts[i].word != "insert" && !ts.match(i, "replace", "into") {
			continue
		}
		list := i
		for list < min(len(ts), i+maxInsertHead) && !startsRows(ts.word(list)) {
			list++
		}
		switch listsColumns := ts.word(list) == "(" && !queryStarts(ts.word(list+1)); {
		case listsColumns && slices.ContainsFunc(ts.inside(list), isSecret):
			return ts.after(list) - 1
		case listsColumns:
			i = ts.after(list) - 1
		case slices.ContainsFunc(ts[i:list], d.isSecretTable):
			return list - 1
		}
	}
	return len(ts)
}

// maxInsertHead is more tokens than stand between INSERT and its columns or rows.
const maxInsertHead = 16

var startsRows = WordsOf("( values select with from")

func (d *Dialect) isSecretTable(t token) bool {
	_, found := d.secretTables.Load(lower(t.unquoted()))
	return found && t.isName()
}

// noteSecretTables remembers the tables that have a column for a secret.
func (d *Dialect) noteSecretTables(groups []inventory.Group) {
	for _, group := range groups {
		if slices.ContainsFunc(group.Columns, func(c inventory.Column) bool { return texts.IsSecretName(c.Name) }) {
			d.secretTables.Store(lower(group.Table), true)
		}
	}
}
