package grammar

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"keyplan/plan/internal/words"
	"keyplan/providers"
)

// amount is a number in the unit of a column. how says what was done to it, for a trait.
type amount struct {
	text  string
	words span
	how   string
}

// The units of an amount, each with its factor.
var (
	sizes = map[string]float64{"b": 1, "byte": 1, "character": 1, "char": 1, "kb": 1 << 10, "kib": 1 << 10,
		"kilobyte": 1 << 10,
		"mb":       1 << 20, "mib": 1 << 20, "meg": 1 << 20, "megabyte": 1 << 20, "gb": 1 << 30, "gib": 1 << 30, "gig": 1 << 30}
	money = map[string]float64{"dollar": 1, "euro": 1, "buck": 1, "pound": 1, "quid": 1, "usd": 1, "eur": 1, "gbp": 1,
		"cent": 0.01, "pence": 0.01, "minor": 0.01}
	distances = map[string]float64{"km": 1000, "kilometer": 1000, "kilometre": 1000, "m": 1, "meter": 1, "metre": 1,
		"mi": 1609.344, "mile": 1609.344}
	weights   = map[string]float64{"g": 1, "gram": 1, "kg": 1000, "kilo": 1000, "kilogram": 1000, "lb": 453.59237}
	allUnits  = []map[string]float64{sizes, money, distances, weights}
	multiples = map[string]float64{"k": 1e3, "grand": 1e3, "m": 1e6, "%": 1, "percent": 1, "x": 1}
)

func isUnit(word string) bool {
	return unitOf(word) != 0 || slices.ContainsFunc(allUnits, func(units map[string]float64) bool {
		return units[words.Stem(word)] > 0
	})
}

func isSameUnit(a, b string) bool {
	return slices.ContainsFunc([]map[string]float64{sizes, distances, weights}, func(units map[string]float64) bool {
		return units[a] > 0 && units[a] == units[b] && len(a) > 1 && units[a] != 1
	})
}

func numberOf(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil
}

// formatted writes a number without the noise that scaling leaves.
func formatted(n float64) string { return strconv.FormatFloat(math.Round(n*1e6)/1e6, 'f', -1, 64) }

// unitAt reads "5 kb" or "5kb" at i. The unit may be any word.
func (s *sentence) unitAt(i int) (number, unit string, place span) {
	word := s.word(i)
	if word != "" && s.tokens[i].number != "" || word == "a" && sizes[s.word(i+1)] > 1 {
		return cmp.Or(s.tokens[i].number, "1"), s.word(i + 1), run(i, i+2)
	}
	unit = strings.TrimLeft(word, "0123456789.,$€£")
	return decimal(word[:len(word)-len(unit)]), strings.TrimPrefix(unit, "-"), one(i)
}

// amountsAt returns what the number at i could be in a column.
func (r *reader) amountsAt(i int, c *column) (found []amount) {
	if i < 0 || i >= len(r.tokens) || r.tokens[i].date != "" {
		return nil
	}
	if length, place := r.durationAt(i); place != 0 && c.timeUnit() != 0 {
		return []amount{{formatted(float64(length) / float64(c.timeUnit())), place, "converted"}}
	} else if place != 0 {
		found = []amount{{formatted(length.Seconds()), place, "as seconds"},
			{formatted(float64(length / time.Millisecond)), place, "as ms"}}
	}
	if n := r.tokens[i].ordinal; n > 0 && closely(c.links).has(i+1) {
		return []amount{{strconv.FormatInt(n, 10), one(i), "ordinal"}}
	}
	number, unit, place := r.unitAt(i)
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || r.tokens[i].ordinal > 0 || place == one(i) && (len(unit) > 7 || strings.Contains(unit, ":")) {
		return found
	}
	return append(found, r.numbersAt(i, c, n, amount{number, place, unit})...)
}

// numbersAt returns what the number n at i may be. said has its unit in how.
func (r *reader) numbersAt(i int, c *column, n float64, said amount) (found []amount) {
	number, unit, place := said.text, said.how, said.words
	if strings.ContainsAny(r.word(i), "$€£") && !isUnit(unit) && multiples[unit] == 0 {
		unit, place = "usd", one(i)
	}
	if factor := multiples[unit]; factor > 0 {
		found = append(found, amount{formatted(n * factor), place, unit})
		if factor == 1 && c.high <= 1 {
			found = append(found, amount{formatted(n / 100), place, "fraction"})
		} else if factor > 1 && place == one(i) && !isUnit(unit) { // 50k is not 50
			return found
		}
	}
	scaled := c.scaled(n, amount{number, place, words.Stem(unit)}, one(i))
	// Where the objective has the column's own name, a bare number is in the unit that it gives.
	return append(found, slices.DeleteFunc(scaled, func(a amount) bool {
		return a.how == "bare as cents" && r.places[strings.ToLower(c.name)] != 0
	})...)
}

// inUnitOf returns the start of a range, which takes the unit of its end if it has none: "1 to 2 hours", but
// "500 to 2k".
func (r *reader) inUnitOf(start, end amount) string {
	number := func(text string) float64 { n, _ := numberOf(text); return n }
	said, _, _ := r.unitAt(end.words.first())
	from, to := number(r.tokens[start.words.first()].number), number(said)
	if !strings.HasPrefix(start.how, "bare") || end.how == "bare" || from > to && multiples[end.how] > 0 || to == 0 {
		return start.text
	}
	return formatted(from * number(end.text) / to)
}

// scaled converts a number whose unit is in said.how. digits is the number's own token.
func (c *column) scaled(n float64, said amount, digits span) []amount {
	for _, units := range allUnits {
		if from, to := units[said.how], c.unitIn(units); from > 0 && to > 0 {
			return []amount{{formatted(n * from / to), said.words, "converted"}}
		}
	}
	switch cents := formatted(n * 100); {
	case money[said.how] > 0:
		return []amount{{said.text, said.words, "money"}, {cents, said.words, "money as cents"}}
	case isUnit(said.how):
		return []amount{{said.text, said.words, "other unit"}}
	case c.unitIn(money) == money["cent"]:
		return []amount{{said.text, digits, "bare in cents"}, {cents, digits, "bare as cents"}}
	}
	return []amount{{said.text, digits, "bare"}}
}

// comparison is how some words compare with an amount. said is those words, for a trait.
type comparison struct {
	is    providers.Comparison
	words span
	said  string
}

var comparisons = []struct {
	is            providers.Comparison
	before, after cue
}{
	{providers.Greater, above + "|past|beyond|after|north of|upwards of|more then|bigger then|larger then|greater then|exceeded|in excess of", ""},
	{providers.GreaterOrEqual, atLeast + "|min|minimum|minimum of|from|reached|hit|starting at|starting from|since",
		orMore + "|onwards|onward|and later|and after|plus|or later|or longer|or newer|and higher|minimum"},
	{providers.Less, below + "|before|short of|prior to|" + excluding, ""},
	{providers.LessOrEqual, atMost + "|through|up to and including|max|maximum|within|within the|inside|inside of|within the next|in the next|in the|in", orLess + "|or earlier|or shorter|or cheaper|or older|or better|max|and lower"},
}

// comparisonsOf returns the ways to compare with the amount at some tokens, equality among them.
func (r *reader) comparisonsOf(place span) []comparison {
	found := []comparison{{is: providers.Equal, words: r.endsAt(place.first(), "exactly|=|==|equal to|equals")}}
	add := func(is providers.Comparison, words span) {
		if words != 0 {
			found = append(found, comparison{is, words, strings.ToLower(r.typed(words))})
		}
	}
	for _, c := range comparisons {
		// A word may stand between, as in "above level 50" and "5 stars or more".
		add(c.is, r.endsAt(place.first(), c.before))
		add(c.is, r.startsAt(place.end(), c.after))
		if r.plain.has(place.first()-1) || r.is(place.first()-1, "a") {
			add(c.is, r.endsAt(place.first()-1, c.before)&^r.places["in"])
		}
		if r.plain.has(place.end()) {
			add(c.is, r.startsAt(place.end()+1, c.after))
		}
	}
	add(providers.GreaterOrEqual, when0(r.is(place.end(), "on") && r.is(place.first()-1, "from"),
		one(place.end())|one(place.first()-1)))
	// Which way "cheaper than" goes is left to the weights.
	if than := place.first() - 1; r.is(than, "than") && than > 0 && !slices.ContainsFunc(found, func(c comparison) bool {
		return c.words.has(than)
	}) {
		add(providers.Greater, run(than-1, than+1))
		add(providers.Less, run(than-1, than+1))
	}
	return found
}

func numberCell(text string) providers.Cell {
	return providers.Cell{Kind: providers.KindNumber, Text: text}
}
