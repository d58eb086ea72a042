package grammar

import (
	"slices"
	"strings"
	"sync"

	"keyplan/plan/internal/words"
)

// mention is a place where a name could be meant.
type mention struct {
	words span
	// cost is 0 for the name's exact spelling, and grows with the difference from it.
	cost int
}

var synonymsOf = sync.OnceValue(func() map[string][]string {
	others := map[string][]string{}
	for _, group := range synonyms {
		for _, word := range group {
			others[word] = append(others[word], group...)
		}
	}
	return others
})

// mentions returns the places that could mean a name, the closest first.
func (s *sentence) mentions(name string) []mention {
	var found []mention
	add := func(place span, cost int) {
		if !slices.ContainsFunc(found, func(m mention) bool { return m.words == place }) {
			found = append(found, mention{place, cost})
		}
	}
	for i := range s.tokens {
		if t := &s.tokens[i]; t.mark {
			continue
		} else if t.text == name || t.number == name && name != "" {
			add(one(i), 0)
		} else if len(t.text) == len(name) && strings.EqualFold(t.text, name) {
			add(one(i), 1)
		}
	}
	// In a number, a date or an address, every mark matters.
	if name == "" || name[0] <= '9' && name[0] >= '-' && name[0] != '/' || strings.Contains(name, "@") {
		return found
	}
	parts := words.Split(name)
	form := words.Join(parts)
	for _, place := range s.forms[form] {
		add(place, 2)
	}
	for _, other := range synonymsOf()[form] {
		for _, place := range s.forms[other] {
			add(place, 5)
		}
	}
	if len(found) == 0 && len(parts) > 1 {
		if place := s.scattered(parts); place != 0 {
			add(place, 4)
		}
	}
	return found
}

// scattered finds each word of a name somewhere: "emails in the queue" for
// email_queue. A number must follow the word that it follows in the name.
func (s *sentence) scattered(parts []string) span {
	var all, last span
	for _, part := range parts {
		at := slices.IndexFunc(s.forms[words.Stem(part)], func(place span) bool {
			return place&all == 0 && (!isDigits(part) || place == last<<1) && !s.is(place.first(), functionWord)
		})
		if at < 0 {
			return 0
		}
		last = s.forms[words.Stem(part)][at]
		all |= last
	}
	return all
}

// phrases are ways to speak of a name without saying it.
var phrases = map[string]cue{
	"age": "how old|aged", "price": "cost|costs|costing|priced|how expensive",
	"name": "full name", "email": "email address|e-mail|e-mail address|email addresses",
	"phone": "phone number|telephone|telephone number", "weight": "weigh|weighs|weighing|how heavy",
	"author": "who wrote|written by", "owner": "who owns|owned by",
	"salary": "earn|earns|earning", "rating": "rated", "score": "scored|scoring", "title": "titled", "stock": "in stock",
	"login": "logged in|log in|logging in|signed in|sign in", "logout": "logged out|signed out", "timeout": "timed out|time out|timing out",
	"created": "signed up|registered|opened", "session": signOut, "sess": signOut, "expire": "runs out|run out|running out|lapses|lapse", "percentage": "percent",
}

// fieldMentions also takes a field without what programmers add to it: "created"
// for created_at, "active" for is_active, "logins" for login_count.
func (s *sentence) fieldMentions(name string) []mention {
	var found []mention
	for _, place := range s.find(phrases[words.Form(name)]) {
		found = append(found, mention{place, 3})
	}
	if last := len(s.tokens) - 1; words.Form(name) == "name" && s.is(last, "called|named") {
		found = append(found, mention{one(last), 3})
	}
	found = append(found, s.mentions(name)...)
	parts := words.Split(name)
	switch last := len(parts) - 1; {
	case last < 1:
	case cue("is|has|num").has(parts[0]):
		parts = parts[1:]
	case cue("at|on|count|date").has(parts[last]):
		parts = parts[:last]
	}
	for _, place := range s.forms[words.Join(parts)] {
		found = append(found, mention{place, 6})
	}
	// A field named "to", "a" or "in" is meant only where it is called a field.
	return slices.DeleteFunc(found, func(m mention) bool {
		at := m.words.first()
		return m.words.size() == 1 && s.is(at, functionWord) && !s.is(at-1, fieldWord) && !s.is(at+1, fieldWord)
	})
}

const fieldWord cue = "field|fields|attribute|attributes|property|properties|column|columns"

// named is a field or a column and where the objective mentions it.
type named struct {
	name string
	mention
}

// bind finds which of some names the free tokens mention, in the objective's order.
// Longer and closer mentions win. It finds none if two names fit one place equally.
func (s *sentence) bind(names []string, free span) []named {
	var options []named
	for _, name := range names {
		for _, m := range s.fieldMentions(name) {
			if m.words&^free == 0 {
				options = append(options, named{name, m})
			}
		}
	}
	slices.SortStableFunc(options, func(a, b named) int { return 100*(b.words.size()-a.words.size()) + a.cost - b.cost })
	var bound []named
	for _, option := range options {
		if option.words&^free == 0 {
			bound, free = append(bound, option), free&^option.words
		} else if slices.ContainsFunc(bound, func(b named) bool {
			return b.mention == option.mention && b.name != option.name
		}) {
			return nil
		}
	}
	slices.SortFunc(bound, func(a, b named) int { return a.words.first() - b.words.first() })
	return bound
}
