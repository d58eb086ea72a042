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
		if name := strings.ToLower(month.String()); word == name || word == name[:3] {
			return int(month)
		}
	}
	return 0
}

// mergeDates makes one token of "March 2026", "15 March 2026" and "March 15, 2026".
func mergeDates(tokens []token) []token {
	dayAt := func(i int) int64 {
		if i < 0 || i >= len(tokens) {
			return 0
		}
		day, _ := tokens[i].whole()
		day = max(day, tokens[i].ordinal)
		if day > 31 {
			return 0
		}
		return day
	}
	for i := 0; i < len(tokens); i++ {
		month := monthOf(tokens[i].word)
		if month == 0 {
			continue
		}
		from, year, day := i, i+1, dayAt(i+1)
		if day > 0 {
			year++
		} else if day = dayAt(i - 1); day > 0 {
			from--
		}
		if year < len(tokens) && (tokens[year].word == "," || tokens[year].word == "of") {
			year++
		}
		if year >= len(tokens) || len(tokens[year].word) != 4 || !isDigits(tokens[year].word) {
			continue
		}
		date := fmt.Sprintf("%s-%02d", tokens[year].word, month)
		if day > 0 {
			date += fmt.Sprintf("-%02d", day)
		}
		tokens, i = slices.Replace(tokens, from, year+1,
			token{text: date, word: date, start: tokens[from].start, end: tokens[year].end}), from
	}
	return tokens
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
	case word == "a" || word == "an":
		return unitOf(s.word(i + 1)), 2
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
		if s.word(next) == "and" {
			next++
		}
	}
}
