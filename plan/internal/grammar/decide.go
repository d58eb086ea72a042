package grammar

import (
	"fmt"
	"slices"
	"strings"

	"keyplan/providers/inventory"
)

// written returns the best candidates that the engine can write, each effect once. It also
// returns why the very best cannot be written, if so.
func (d Database) written(all []candidate) (found []candidate, refusal string) {
	for i, c := range all {
		if len(found) > 2*maxChoices || c.cost > all[0].cost+3*ignoredCost {
			break
		}
		var err error
		if c.Intent.Op != "" {
			c.Statement, err = d.Compose(c.Intent)
		}
		if err != nil && i == 0 && c.certain() {
			refusal = err.Error()
		}
		same := slices.IndexFunc(found, func(other candidate) bool {
			return other.Statement == c.Statement || (other.effect == c.effect && c.effect != "")
		})
		switch {
		case err != nil:
		case same < 0:
			found = append(found, c)
		case c.certain() && c.left == "":
			found[same].left = "" // the second request only says the first again
		}
	}
	return found, refusal
}

// rivals reports whether another candidate is too good for the best to be drafted.
func (best *candidate) rivals(c candidate) bool {
	lead := margin
	onlyReads := reads(c.Intent.Op) && reads(best.Intent.Op)
	switch {
	case c.Statement == "":
		return false
	case len(c.ignored) > 0:
		return c.explainsMore(best)
	// "Failed jobs" may be those with that status, or those in a list of that name, which are the same.
	case onlyReads && c.about.family() == best.about.family() && (c.about.ids == nil) != (best.about.ids == nil):
		return false
	// An id in the name and the same id in a field pick the same keys.
	case c.about.family() == best.about.family() && c.about.hasID() != best.about.hasID() &&
		len(c.linked) == len(best.linked) &&
		c.op == best.op:
		return false
	// A doubtful reading must be as good to count. So must one that explains less, and a search where one key answers.
	case c.Question != "", onlyReads && len(c.linked) < len(best.linked), best.Intent.Key != "" && c.Intent.Key == "" && reads(c.Intent.Op):
		lead = 1
	}
	return c.cost < best.cost+lead
}

// explainsMore reports whether a candidate about other keys uses all the words that the best does,
// and finds one more in the database.
func (c *candidate) explainsMore(best *candidate) bool {
	beyond := func(some, others []int) bool {
		return slices.ContainsFunc(some, func(offset int) bool { return !slices.Contains(others, offset) })
	}
	return len(c.ignored) == 1 && c.about.family() != best.about.family() && c.cost < best.cost+2*ignoredCost &&
		beyond(c.tied, best.linked) && !beyond(best.linked, c.linked)
}

// decide drafts the best candidate if it accounts for every word and no other comes near. Otherwise it asks.
func (d Database) decide(all []candidate) Reading {
	found, refusal := d.written(all)
	if len(found) == 0 || (refusal != "" && !found[0].certain()) {
		return Reading{Question: when(refusal != "", refusal+" What should be done instead?")}
	}
	for i := range found {
		found[i].tellWhatIsLeft()
	}
	best := found[0]
	rival := slices.IndexFunc(found[1:], best.rivals)
	if best.certain() && rival < 0 {
		return best.Reading
	}
	reading := Reading{Question: best.Question, unexplained: best.unexplained, answerAt: best.answerAt,
		answerLink: best.answerLink, understood: len(best.ignored) == 0, bySample: best.bySample, Choices: choicesOf(found)}
	switch {
	case len(best.ignored) > 0:
		reading.Question = d.askAboutIgnored(best)
	case rival >= 0 && best.about.display() != found[rival+1].about.display() &&
		!strings.HasPrefix(best.Question, "There is no"):
		reading.Question = eitherOf(best.about.display(), found[rival+1].about.display())
	case best.Question == "":
		reading.Question = fmt.Sprintf("That can be read in more than one way on %s. Which do you mean?", best.about.display())
	}
	return reading
}

func (c *candidate) tellWhatIsLeft() {
	if c.left == "" {
		return
	}
	c.Why += fmt.Sprintf(" That leaves %q, which is a second request: ask it next.", c.left)
	if c.Question == "" && (!reads(c.Intent.Op) || c.implicit) {
		c.Question = fmt.Sprintf("A draft is one statement, so this would leave %q undone. Should it be drafted alone?", c.left)
	}
}

// choicesOf returns the best candidates. A write is offered only for an objective that is mostly understood.
func choicesOf(found []candidate) (choices []Choice) {
	for _, c := range found {
		near := len(c.ignored) <= 3
		if !reads(c.Intent.Op) {
			near = len(c.ignored) <= 2 && !c.narrowed && (found[0].Statement != "" || c.Intent.Key != "") &&
				c.cost < found[0].cost+2*ignoredCost
		}
		if c.Statement != "" && near && len(choices) < maxChoices {
			choices = append(choices, Choice{c.Statement, c.Why, c.ignored})
		}
	}
	return choices
}

func (d Database) askAboutIgnored(c candidate) string {
	if _, presence := d.inventory().Lookup(c.about.key); c.about.key != "" && presence == inventory.Absent {
		return noSuchKey(c.about.key)
	}
	if c.about.rows.Pattern == "*" || (c.about.table == nil && c.about.rows.Pattern == "") {
		return ""
	}
	var names []string
	for _, field := range c.about.family().Fields {
		names = append(names, field.Name())
	}
	for i := 0; c.about.table != nil && i < len(c.about.table.Columns); i++ {
		names = append(names, c.about.table.Columns[i].Name)
	}
	return fmt.Sprintf("The built-in drafter found %s but does not understand %s here.%s What does it stand for?",
		c.about.display(), quoted(c.ignored), when(len(names) > 0, " The fields are "+list(names[:min(len(names), 12)])+"."))
}
