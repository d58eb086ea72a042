package grammar

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"keyplan/providers/inventory"
)

const day = 24 * time.Hour

// period is the moments from one up to another. An end that is zero is open.
type period struct{ from, to time.Time }

// dated is a period and the words that say it. how names their form, for a trait.
type dated struct {
	period
	words span
	how   string
}

// isDate reports whether text is a year, a month or a day as ISO 8601 writes them.
func isDate(text string) bool {
	return inventory.Classify(text).Class == inventory.ClassDate ||
		len(text) == 4 && isDigits(text) && (text[:2] == "19" || text[:2] == "20")
}

// periodOf returns a year, a month or a day as ISO 8601 writes them.
func periodOf(text string) (period, bool) {
	if len(text) < 4 || len(text) > len(time.DateOnly) || !isDigits(text[:4]) || !isDate(text) {
		return period{}, false
	}
	start, err := time.Parse(time.DateOnly[:len(text)], text)
	step := map[int][3]int{4: {1, 0, 0}, 7: {0, 1, 0}, 10: {0, 0, 1}}[len(text)]
	return period{start, start.AddDate(step[0], step[1], step[2])}, err == nil && step != [3]int{}
}

// dateIn writes a date as an example segment has one after its stem. A month among days is only their start.
func dateIn(date, example, stem string) (value string, open bool) {
	example = strings.TrimPrefix(example, stem)
	for _, separator := range []string{"-", "", "_", ".", "/"} {
		for _, layout := range []string{time.DateOnly, "2006-01"} {
			layout = strings.ReplaceAll(layout, "-", separator)
			when, err := time.Parse(layout, example[:min(len(layout), len(example))])
			written := strings.ReplaceAll(date, "-", separator)
			if err == nil && when.Year() > 2000 && when.Year() < 2100 && len(written) <= len(example) {
				return stem + written, len(written) < len(example)
			}
		}
	}
	return "", false
}

// relations turn the period of a date into the one that is asked for.
var relations = []struct {
	before, after cue
	apply         func(period) period
}{
	{"since|since before|on or after|from|starting|starting at|starting from|starting on|>=",
		"on|onwards|onward|or later|or after|and later|or newer",
		func(p period) period { return period{from: p.from} }},
	{"on or before|up to|until|through|by|up to and including|no later than|<=", "or earlier|or before|and earlier|or older|and before",
		func(p period) period { return period{to: p.to} }},
	{"after|later than|newer than|past|beyond|>", "", func(p period) period { return period{from: p.to} }},
	{"before|earlier than|older than|prior to|from before|pre|<|" + excluding, "",
		func(p period) period { return period{to: p.from} }},
}

// findPeriods lists every way in which some words say when.
func (r *reader) findPeriods() {
	for i := range r.tokens {
		for _, d := range r.datesAt(i) {
			r.periods = append(r.periods, d)
			lead := r.before(i, "the|start of|beginning of") + 1
			for _, relation := range relations {
				before, after := r.endsAt(lead, relation.before), r.startsAt(d.words.end(), relation.after)
				if before|after != 0 {
					said := strings.ToLower(r.typed(max(before, after)))
					r.periods = append(r.periods, dated{relation.apply(d.period), before | d.words | after,
						said + strings.TrimPrefix(d.how, "date")})
				}
			}
			r.findRange(d)
			r.findDaysBefore(d)
		}
		r.findAgo(i)
	}
	for _, place := range r.find("expired|overdue|lapsed|past due|in the past|already passed|has passed|have passed|past their|past its") {
		r.periods = append(r.periods, dated{period{to: r.now}, place, "past"})
	}
	for _, place := range r.find("upcoming|in the future|future") {
		r.periods = append(r.periods, dated{period{from: r.now}, place, "future"})
	}
}

// findRange reads on from a date to the last one of a range, which may be only a day's number.
func (r *reader) findRange(first dated) {
	next, open := r.secondEnd(first.words.end())
	ends := r.datesAt(next)
	if n := r.dayAt(r.after(next, "the")); n > first.from.Day() && len(ends) == 0 {
		start := first.from.AddDate(0, 0, n-first.from.Day())
		ends = []dated{{period: period{start, start.Add(day)}, words: one(r.after(next, "the"))}}
	}
	for _, last := range ends {
		words, isExcluded := r.closing(last.words.end())
		if open || isExcluded {
			last.to = last.from
		}
		// In "between March and May 2025", the year is that of both.
		if r.tokens[first.words.first()].yearless && !r.tokens[last.words.first()].yearless && last.how == "date" {
			if first.from = first.from.AddDate(last.from.Year()-first.from.Year(), 0, 0); first.from.After(last.from) {
				first.from = first.from.AddDate(-1, 0, 0)
			}
		}
		if last.to.After(first.from) && (last.how != "date next year" || last.to.Before(first.from.AddDate(1, 0, 0))) {
			lead := r.endsAt(first.words.first(), "between|from|starting at|starting from")
			r.periods = append(r.periods, dated{period{first.from, last.to},
				lead | run(first.words.first(), last.words.end()) | words,
				"range " + either(lead == 0, r.word(first.words.end()), "said")})
		}
	}
}

// findDaysBefore reads back from a day to the number of an earlier one: "between 14 and 18 Dec".
func (r *reader) findDaysBefore(last dated) {
	at := last.words.first() - 2
	if at < 0 || !r.is(at+1, "and|to|through|-|–") || last.to.Sub(last.from) != day {
		return
	}
	if n, lead := r.dayAt(at), r.endsAt(r.before(at, "the")+1, "between|from"); n > 0 && n < last.from.Day() && lead != 0 {
		r.periods = append(r.periods, dated{period{last.from.AddDate(0, 0, n-last.from.Day()), last.to},
			lead | run(at, last.words.end()), "range said"})
	}
}

// datesAt returns the days, weeks, months or years that could be named at i.
func (r *reader) datesAt(i int) []dated {
	if i < 0 || i >= len(r.tokens) {
		return nil
	}
	t, today := r.tokens[i], r.now.Truncate(day)
	if p, ok := periodOf(either(t.date != "", t.date, t.text)); ok {
		found := []dated{{p, one(i), "date"}}
		if t.yearless && p.from.Before(r.now) {
			found = append(found, dated{period{p.from.AddDate(1, 0, 0), p.to.AddDate(1, 0, 0)}, one(i), "date next year"})
		}
		return found
	}
	if weekday := slices.Index([]string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"},
		t.word); weekday >= 0 {
		past := today.AddDate(0, 0, -(int(today.Weekday())-weekday+7)%7)
		return []dated{{period{past, past.Add(day)}, one(i), "date weekday"},
			{period{past.Add(7 * day), past.Add(8 * day)}, one(i), "date next weekday"}}
	}
	if quarter := slices.Index([]string{"q1", "q2", "q3", "q4"}, t.word); quarter >= 0 && r.isNumber(i+1) &&
		isDate(r.word(i+1)) {
		year, _ := periodOf(r.word(i + 1))
		start := year.from.AddDate(0, 3*quarter, 0)
		return []dated{{period{start, start.AddDate(0, 3, 0)}, run(i, i+2), "date"}}
	}
	step, counted := map[string]int{"last": -1, "this": 0, "next": 1}[t.word]
	switch {
	case !counted:
	case r.is(i+1, "year"):
		p, _ := periodOf(strconv.Itoa(r.now.Year() + step))
		return []dated{{p, run(i, i+2), "date"}}
	case r.is(i+1, "week"):
		monday := today.AddDate(0, 0, 7*step-(int(r.now.Weekday())+6)%7)
		return []dated{{period{monday, monday.AddDate(0, 0, 7)}, run(i, i+2), "date week"}}
	}
	return nil
}

// findAgo reads a time that is counted from now: "in the last 7 days", "older than a week".
func (r *reader) findAgo(i int) {
	const lead cue = "last|past|next|within|in|for|newer than|younger than|less than|under|older than|more than|over|at least|longer than"
	length, place := r.durationAt(i)
	if place == 0 && r.is(i-1, "last|past|next") && r.is(i-2, "the") {
		length, place = unitOf(r.word(i)), one(i)
	}
	before := r.endsAt(i, lead)
	if length == 0 || before == 0 {
		return
	}
	said, words := strings.ToLower(r.typed(before)), before|place|r.startsAt(place.end(), "ago|old")
	r.periods = append(r.periods, dated{period{from: r.now.Add(-length)}, words, said + " recent"},
		dated{period{to: r.now.Add(-length)}, words, said + " old"},
		dated{period{r.now, r.now.Add(length)}, words, said + " ahead"})
}
