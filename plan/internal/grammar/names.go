package grammar

import (
	"slices"
	"strings"
	"sync"

	"keyplan/plan/internal/words"
)

var synonymsOf = sync.OnceValue(func() map[string][]string {
	others := map[string][]string{}
	for _, group := range synonyms {
		for _, word := range group {
			others[word] = append(others[word], group...)
		}
	}
	return others
})

// mentions returns the places that have all of a name, in any spelling or by a synonym.
func (s *sentence) mentions(name string) (found []link) {
	add := func(place span, how likeness) {
		if place.size() == 1 && s.is(place.first(), functionWord) {
			how = small
		}
		if place != 0 && !slices.ContainsFunc(found, func(l link) bool { return l.words == place }) {
			found = append(found, link{words: place, how: how})
		}
	}
	for i := range s.tokens {
		if s.spells(i, name) {
			add(one(i), same)
		}
	}
	// In a number, a date or an address, every mark matters.
	if name[0] <= '9' && name[0] >= '-' && name[0] != '/' || strings.Contains(name, "@") {
		return found
	}
	parts := words.Split(name)
	form := words.Join(parts)
	for _, place := range s.forms[form] {
		add(place, same)
	}
	for _, other := range synonymsOf()[form] {
		for _, place := range s.forms[other] {
			add(place, synonym)
		}
	}
	if len(found) == 0 && len(parts) > 1 {
		add(s.scattered(parts), otherForm)
	}
	return found
}

// spells reports whether the token at i is a name, in any letter case. A date is also the words that it was typed in.
func (s *sentence) spells(i int, name string) bool {
	t := &s.tokens[i]
	return !t.mark && (t.number == name || len(t.text) == len(name) && strings.EqualFold(t.text, name) ||
		t.date != "" && strings.EqualFold(s.typed(one(i)), name))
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
