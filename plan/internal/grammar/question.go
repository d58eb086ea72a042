package grammar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// askAbout words the question where no candidate is likely enough.
func (r *reader) askAbout(found []*Candidate, reading *Reading) {
	best, rival, ignored := found[0], rivalOf(found), r.ignored(found[0])
	reading.understood = ignored == 0 && (best.source.words != 0 || best.roles != 0)
	switch sorted := best.find(order); {
	case best.source.words == 0 && best.used&r.plain == 0 && (r.plain&r.request != 0 || reading.Choices == nil):
		names := r.askAboutNames()
		reading.Question, reading.unexplained = names.Question, names.unexplained
	case r.asksAboutHealth() && (ignored != 0 || r.is(0, "why")):
		reading.Question = aboutHealth
	case slices.ContainsFunc(best.flaws, missesChange):
		reading.Question = fmt.Sprintf("That may ask for a change to %s. What exactly should be changed, and to what?", best.source.display())
	case ignored != 0:
		reading.Question = r.askAboutIgnored(best)
		if ignored.size() == 1 {
			reading.unexplained = r.typed(ignored)
		}
	case rival != nil && rival.source.display() != best.source.display():
		reading.Question = fmt.Sprintf("More than one name fits. Do you mean %s or %s?", best.source.display(),
			rival.source.display())
	case rival != nil && sorted.core != 0 && rival.find(order).reverse != sorted.reverse:
		reading.Question = fmt.Sprintf("Which end of %s do you mean, the highest or the lowest?", best.source.display())
		reading.unexplained = r.typed(sorted.core)
	case rival != nil:
		reading.Question = fmt.Sprintf("That can be read in more than one way on %s. Which do you mean?", best.source.display())
	default:
		reading.Question = fmt.Sprintf("The built-in drafter found %s but is not sure of the request. %s", best.source.display(),
			either(len(reading.Choices) > 0, "Is one of these meant?", "Which of it is meant, and what should be done?"))
		reading.understood = false
	}
}

// rivalOf returns the first candidate that differs from the best and is not far behind it, or nil.
func rivalOf(found []*Candidate) *Candidate {
	for _, c := range found[1:] {
		if !c.agrees(found[0]) && c.chance > found[0].chance/5 {
			return c
		}
	}
	return nil
}

func missesChange(f flaw) bool {
	return strings.Contains(f.name, "write")
}

func (r *reader) askAboutIgnored(c *Candidate) string {
	if ignored := r.ignored(c); ignored&r.plain&^c.view.columnWords == 0 {
		return fmt.Sprintf("The built-in drafter found %s but cannot fit %s into a statement. What exactly should be done?",
			c.source.display(), quoted(r.wordsAt(ignored)))
	}
	return fmt.Sprintf("The built-in drafter found %s but does not understand %s here.%s What does it stand for?",
		c.source.display(), quoted(r.wordsAt(r.ignored(c))), c.view.fieldList())
}

func (v *view) fieldList() string {
	var names []string
	for _, column := range v.columns {
		if !column.builtIn && len(names) < 12 {
			names = append(names, strings.Join(column.path, "."))
		}
	}
	return when(len(names) > 0, " The fields are "+list(names)+".")
}

const aboutHealth = "No one statement answers that. The Monitor view shows what the database holds and how it is doing. Or is there one key to look at?"

// asksAboutHealth reports whether a question is about size or speed as a whole.
func (r *reader) asksAboutHealth() bool {
	return r.inventory.Keys != nil && r.is(0, "why|what|which|where|who") &&
		r.find("memory|ram|space|slow|slowing|so large|so big|so full") != nil
}

// askAboutNames words the question where no word names anything.
func (r *reader) askAboutNames() (reading Reading) {
	inv, left := r.inventory, cmp.Or(r.plain&r.request, r.plain, r.request)
	if left.size() == 1 {
		reading.unexplained = r.typed(left)
	}
	const spelledOut = ", so only names that are spelled out in full can be used. Which exact name do you mean?"
	switch unknown := quoted(r.wordsAt(left)); {
	case left == 0:
		reading.Question = "The objective asks for nothing yet. What do you want to do?"
	case r.asksAboutHealth():
		reading.Question, reading.understood = aboutHealth, true
	case inv.ReadAt.IsZero() && inv.RowCount() == 0:
		reading.Question = "The database could not be read" + spelledOut
	case inv.Complete && inv.RowCount() == 0:
		reading.Question = "This database is empty" + spelledOut
	case inv.Complete:
		reading.Question = fmt.Sprintf("No name in this database fits %s. %s", unknown, r.suggest(left))
	default:
		reading.Question = fmt.Sprintf("No name that fits %s was seen in this partial reading. %s", unknown, r.suggest(left))
	}
	return reading
}

// suggest asks about the name that is nearest to some words, or else about the first few.
func (r *reader) suggest(left span) string {
	const most = 300
	var names, forms []string
	for row := range r.inventory.Rows() {
		if names, forms = append(names, shown(row.Name)), append(forms, words.Form(row.Name)); len(names) == most {
			break
		}
	}
	for i := range left.all() {
		if near := inventory.Nearest(words.Form(r.tokens[i].text), forms); near != "" {
			return fmt.Sprintf("Did you mean %s?", names[slices.Index(forms, near)])
		}
	}
	return "Which do you mean" + when(names != nil, ", such as "+strings.Join(names[:min(len(names), 3)], ", ")) + "?"
}
