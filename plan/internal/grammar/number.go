package grammar

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	smallNumbers = []string{"zero", "one", "two", "three", "four",
		"five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
		"thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"}
	tens     = []string{"twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"}
	ordinals = []string{"first", "second", "third", "fourth", "fifth",
		"sixth", "seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth",
		"thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth", "eighteenth", "nineteenth", "twentieth"}
	multipliers = map[string]int{"dozen": 12, "hundred": 100, "thousand": 1000, "million": 1000000}
)

// decimal returns the number that a word spells, or "".
func decimal(word string) string {
	if n := slices.Index(smallNumbers, word); n >= 0 {
		return strconv.Itoa(n)
	}
	ten, unit, _ := strings.Cut(word, "-")
	if t, u := slices.Index(tens, ten), slices.Index(smallNumbers[:10], unit); t >= 0 && (u > 0 || unit == "") {
		return strconv.Itoa(20 + 10*t + max(u, 0))
	}
	plain := strings.TrimLeft(word, "$€£+")
	whole, fraction, pointed := strings.Cut(strings.TrimPrefix(plain, "-"), ".")
	for i, group := range strings.Split(whole, ",") {
		if !isDigits(group) || (i > 0 && len(group) != 3) || (pointed && !isDigits(fraction)) {
			return ""
		}
	}
	return strings.ReplaceAll(plain, ",", "")
}

func ordinalOf(word string) int64 {
	if len(word) > 2 && slices.Contains([]string{"st", "nd", "rd", "th"}, word[len(word)-2:]) &&
		isDigits(word[:len(word)-2]) {
		n, _ := strconv.ParseInt(word[:len(word)-2], 10, 32)
		return n
	}
	return int64(slices.Index(ordinals, word) + 1)
}

// whole returns the token's value if it is a whole number.
func (t token) whole() (int64, bool) {
	n, err := strconv.ParseInt(t.number, 10, 64)
	return n, err == nil
}

// inWords reports whether the token is a number written in letters.
func (t token) inWords() bool { return t.number != "" && t.word[0] >= 'a' && t.word[0] <= 'z' }

// mergeNumbers makes one token of "twenty five", "two hundred" and "a dozen".
func mergeNumbers(tokens []token) []token {
	var merged []token
	for _, next := range tokens {
		if len(merged) > 0 {
			last := &merged[len(merged)-1]
			if n := len(merged) - 2; n >= 0 && merged[n].word == "no" && last.word == "." && next.word == "of" {
				merged[n].word, merged[n].root = "number", "number"
				*last = next
				continue
			}
			if times := slices.Index([]string{"once", "twice"}, next.word); times >= 0 && cue("least|most|than|exactly|only").has(last.word) {
				next.number = strconv.Itoa(times + 1)
			}
			if value, ok := joinNumbers(*last, next); ok {
				last.number, last.end = strconv.FormatInt(value, 10), next.end
				last.text, last.word = last.text+" "+next.text, last.word+" "+next.word
				continue
			}
		}
		merged = append(merged, next)
	}
	return merged
}

func joinNumbers(last, next token) (int64, bool) {
	left, counted := last.whole()
	if last.word == "a" {
		left, counted = 1, true
	}
	if factor := int64(multipliers[next.word]); factor > 0 {
		return left * factor, counted && left < factor
	}
	right, _ := next.whole()
	return left + right, last.inWords() && next.inWords() && right > 0 &&
		((left >= 20 && left%10 == 0 && right < 10) || (left >= 100 && left%100 == 0))
}

func monthOf(word string) int {
	for month := time.January; month <= time.December; month++ {
		if name := strings.ToLower(month.String()); word == name || word == name[:3] ||
			word == "sept" && month == time.September {
			return int(month)
		}
	}
	return 0
}

// mergeDates gives its date to each token that is one, and makes one token of "March 2026",
// "the 15th of March" and "Mar 15, 2026".
func mergeDates(tokens []token, now time.Time) []token {
	for i := 0; i < len(tokens); i++ {
		if from, to, date := (&sentence{tokens: tokens}).dateInWords(i, now); date != "" {
			merged := token{text: date, word: date, date: date, start: tokens[from].start, end: tokens[to-1].end,
				yearless: tokens[to-1].word != date[:4]}
			tokens, i = slices.Replace(tokens, from, to, merged), from
		} else {
			tokens[i].date = dateOf(tokens[i].word, now)
		}
		if step, ok := map[string]int{"last": -1, "this": 0, "next": 1}[tokens[max(i-1, 0)].word]; ok && tokens[i].word == "month" &&
			(i < 2 || tokens[i-2].word != "the") {
			date := now.AddDate(0, step, 1-now.Day()).Format("2006-01")
			tokens = slices.Replace(tokens, i-1, i+1, token{text: date, word: date, date: date, start: tokens[i-1].start,
				end: tokens[i].end})
			i--
		}
		// ISO 8601 writes week 7 as W07.
		if n, ok := tokens[i].whole(); ok && i > 0 && tokens[i-1].word == "week" && n <= 53 {
			week := fmt.Sprintf("W%02d", n)
			tokens = slices.Replace(tokens, i-1, i+1,
				token{text: week, word: strings.ToLower(week), start: tokens[i-1].start, end: tokens[i].end})
			i--
		}
	}
	return tokens
}

// dateOf returns the date that one word is, or "". Of 03/04/2026 that cannot be told.
func dateOf(word string, now time.Time) string {
	if days, ok := map[string]int{"today": 0, "yesterday": -1, "tomorrow": 1}[word]; ok {
		return now.AddDate(0, 0, days).Format(time.DateOnly)
	}
	if _, ok := periodOf(word); ok && len(word) > 4 {
		return word
	}
	var dates []string
	for _, layout := range []string{"1/2/2006", "2/1/2006", "2006/1/2", "2.1.2006"} {
		if date, err := time.Parse(layout, word); err == nil {
			dates = append(dates, date.Format(time.DateOnly))
		}
	}
	return when(len(slices.Compact(dates)) == 1, strings.Join(dates[:min(len(dates), 1)], ""))
}

// dateInWords reads the date around a month's name at i. Without a year it is the latest one
// that is not over a month ahead.
func (s *sentence) dateInWords(i int, now time.Time) (from, to int, date string) {
	month, day := monthOf(s.word(i)), 0
	from, to = i, i+1
	switch holiday := s.holidayAt(i); {
	case holiday.words != nil:
		month, day, to = holiday.month, holiday.day, i+len(holiday.words)
	case month == 0:
		return 0, 0, ""
	case s.dayAt(to) > 0:
		day, to = s.dayAt(to), to+1
	default:
		before := i - 1 - map[string]int{"of": 1}[s.word(i-1)]
		if day = s.dayAt(before); day > 0 {
			from = before - map[string]int{"the": 1}[s.word(before-1)]
		}
	}
	at := to + map[string]int{",": 1, "of": 1}[s.word(to)]
	year, _ := strconv.Atoi(s.word(at))
	switch {
	case len(s.word(at)) == 4 && year > 0:
		to = at + 1
	case day > 0 || len(s.word(i)) > 5 || cue("in|during|since|before|after|for|from|of|until|through|the|between|and|to").has(s.word(i-1)):
		ahead := now.AddDate(0, 1, 0)
		if year = ahead.Year(); time.Date(year, time.Month(month), max(day, 15), 0, 0, 0, 0, time.UTC).After(ahead) {
			year--
		}
	default:
		return 0, 0, ""
	}
	return from, to, fmt.Sprintf("%d-%02d", year, month) + when(day > 0, fmt.Sprintf("-%02d", day))
}

type holiday struct {
	words      []string
	month, day int
}

var holidays = []holiday{
	{[]string{"christmas", "eve"}, 12, 24}, {[]string{"christmas", "day"}, 12, 25}, {[]string{"christmas"}, 12, 25},
	{[]string{"xmas"}, 12, 25}, {[]string{"boxing", "day"}, 12, 26}, {[]string{"new", "year", "'s", "eve"}, 12, 31},
	{[]string{"new", "years", "eve"}, 12, 31}, {[]string{"new", "year", "'s", "day"}, 1, 1},
	{[]string{"new", "years", "day"}, 1, 1},
}

func (s *sentence) holidayAt(i int) holiday {
	for _, h := range holidays {
		if slices.EqualFunc(h.words, s.tokens[i:min(i+len(h.words), len(s.tokens))], func(word string, t token) bool {
			return word == t.word && t.text != strings.ToUpper(word) // XMAS is a code
		}) {
			return h
		}
	}
	return holiday{}
}

func (s *sentence) dayAt(i int) int {
	if s.word(i) == "" {
		return 0
	}
	day, _ := s.tokens[i].whole()
	if day = max(day, s.tokens[i].ordinal); day > 31 || cue("top|last|first|user|id").has(s.word(i-1)) {
		return 0
	}
	return int(day)
}

func unitOf(word string) time.Duration {
	switch word {
	case "ms", "millisecond", "milliseconds", "millis":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return 24 * time.Hour
	case "w", "week", "weeks":
		return 7 * 24 * time.Hour
	case "fortnight":
		return 14 * 24 * time.Hour
	case "month", "months":
		return 30 * 24 * time.Hour
	}
	return 0
}

// scaled multiplies, and gives 0 for anything that is not a time of up to 100 years.
func scaled(number string, unit time.Duration) time.Duration {
	n, _ := strconv.ParseFloat(number, 64)
	n *= float64(unit)
	if n > 0 && n < float64(100*365*24*time.Hour) {
		return time.Duration(n).Round(time.Millisecond)
	}
	return 0
}

// durationPart reads "10 minutes", "10m", "an hour" or "half an hour" at i.
func (s *sentence) durationPart(i int) (length time.Duration, size int) {
	word := s.word(i)
	switch {
	case word == "":
		return 0, 0
	case word == "half" && article.has(s.word(i+1)):
		return unitOf(s.word(i+2)) / 2, 3
	case word == "half":
		return unitOf(s.word(i+1)) / 2, 2
	case word == "a" || word == "an" || word == "next" && s.word(i-1) == "the" || word == "the" && s.word(i-1) == "within":
		return unitOf(s.word(i + 1)), 2
	// Without "only", "10 more minutes" lengthens a time.
	case s.tokens[i].number != "" && s.word(i+1) == "more" && s.places["only"] != 0:
		return scaled(s.tokens[i].number, unitOf(s.word(i+2))), 3
	case s.tokens[i].number != "":
		return scaled(s.tokens[i].number, unitOf(s.word(i+1))), 2
	}
	if length, err := time.ParseDuration(word); err == nil {
		return max(length, 0), 1
	}
	if number, unit, joined := strings.Cut(word, "-"); joined {
		return scaled(decimal(number), unitOf(unit)), 1
	}
	unit := strings.TrimLeft(word, "0123456789.")
	return scaled(word[:len(word)-len(unit)], unitOf(unit)), 1
}

// durationAt reads all the parts of "1 hour and 30 minutes".
func (s *sentence) durationAt(i int) (total time.Duration, words span) {
	for next := i; ; {
		length, size := s.durationPart(next)
		if length == 0 {
			return total, words
		}
		next += size
		total, words = total+length, run(i, next)
		if s.word(next) == "and" && !s.is(i-1, "between") {
			next++
		}
	}
}
