// Package grammar reads an objective as a [providers.Intent], with no language model.
//
// It links each word to what it could be in this database: a segment of a key, a table, a field,
// a sampled value, a number, a date or an operation. It builds the candidates that those links
// allow, and weighs each by its traits: how closely its words link, where they stand, and what it
// leaves over. The weights are fitted to labelled objectives by "make fit". The best candidate is
// the draft if it has no grave flaw and is sure enough. Otherwise there is one question, and the
// best few are its choices.
//
// To read the source, follow one objective:
//
//   - token.go, number.go and sentence.go make tokens of it. reader.go and speech.go class them, and clause.go finds
//     the request.
//   - names.go, link.go and value.go find where a name or a stored value is mentioned.
//   - The source files list what it could be about. part.go sees each as rows, and column.go gives their columns.
//   - condition.go, text.go, range.go, modifier.go, element.go, assignment.go, related.go and foreign.go offer
//     parts: a condition, an order, a new value.
//   - search.go puts parts together under each action of action.go. intent.go turns that into an intent, which
//     command.go and listing.go make a native command where one does it all.
//   - weigh.go and rows.go have the traits of a whole candidate, and the flaw files what is amiss with it.
//   - sure.go says how sure the best one is, doubt.go and question.go word the question, and decide.go drafts or
//     asks.
package grammar

import (
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Reading is what an objective means, or the question that would settle it.
type Reading struct {
	Intent    providers.Intent
	Statement string
	// Why says what the intent does, and anything that was assumed.
	Why string
	// Question, if set, says what is missing and asks one thing. Choices may answer it.
	Question string
	Choices  []Choice
	// Exact is true if the objective gives the whole name of a key that exists, or a prefix to list.
	// No more of the database could change such a reading.
	Exact bool
	// Chance is how likely the best candidate is right.
	Chance float64

	// unexplained is the one word that named nothing, which a follow-up may replace.
	unexplained string
	// answerAt, if not 0, is the offset in the objective at which an answer belongs, after answerLink.
	answerAt   int
	answerLink string
	// understood is true if every word was accounted for, even if there is a question.
	understood bool
}

// Choice is a statement that an objective may mean.
type Choice struct {
	Statement, Why string
	// Ignored are the words that it does not account for.
	Ignored []string
}

// Database is what an objective is read against.
type Database struct {
	// Inventory may be nil.
	Inventory *inventory.Inventory
	// Keyed is true where the inventory is made of keys, not of tables.
	Keyed bool
	// Compose writes an intent in the engine's language.
	Compose func(providers.Intent) (string, error)
	// Now is what "yesterday" is counted from.
	Now time.Time
	// Weights, if set, replace the fitted ones.
	Weights Weights
}

func (d Database) inventory() *inventory.Inventory {
	if d.Inventory == nil {
		return &inventory.Inventory{Keys: inventory.KeyList{}}
	}
	return d.Inventory
}

func (d Database) read(objective string) Reading {
	s, question := d.prepare(objective)
	if s == nil {
		return Reading{Question: question}
	}
	r := d.readerOf(s, false)
	return r.decide(pool(d.rank(r, Weighed, nil)))
}

func shownText(text string) string { return texts.Escape(texts.Shorten(text, 80)) }

func shown(name string) string { return texts.Name(texts.Shorten(name, 80)) }
