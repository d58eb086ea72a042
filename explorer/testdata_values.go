package explorer

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tables"
)

// testColumn makes up the values of one column.
type testColumn struct {
	tables.ColumnRules
	// sourced columns take their values from existing rows.
	sourced bool
	// variety is how many different values a column of a unique key should draw from.
	variety int64
	// counts is true if the values run on from first, past all that exist.
	counts bool
	first  int64
}

// hard reports whether a made-up value might not be accepted.
func (c *testColumn) hard() bool {
	return !c.sourced && (c.Opaque || (c.Kind == tables.DataOther && len(c.Choices) == 0))
}

// countOn makes an integer key continue after the highest value, if there is room.
func (c *testColumn) countOn(highest [][]providers.Cell, rows int) {
	first := big.NewRat(1, 1)
	if len(highest) > 0 && highest[0][0].Kind != providers.KindNull {
		last := c.Kind.Magnitude(highest[0][0].Text)
		if last == nil {
			return
		}
		first.Add(first, last)
	}
	if c.Min != nil && c.Min.Cmp(first) > 0 {
		first = c.Min
	}
	end := new(big.Rat).Add(first, big.NewRat(int64(rows), 1))
	if len(c.Choices)+len(c.Excluded) == 0 && end.IsInt() && end.Num().IsInt64() && (c.Max == nil || end.Cmp(c.Max) <= 0) {
		c.counts, c.first = true, first.Num().Int64()
	}
}

func (c *testColumn) compare(a, b providers.Cell) int {
	if x, y := c.Kind.Magnitude(a.Text), c.Kind.Magnitude(b.Text); x != nil && y != nil {
		return x.Cmp(y)
	}
	return strings.Compare(a.Text, b.Text)
}

// value draws a value for the row that follows so many. try counts the draws for it
// that were turned down.
func (c *testColumn) value(made, try int) providers.Cell {
	const day = 24 * 60 * 60
	switch {
	case len(c.Choices) > 0:
		return c.Choices[rand.IntN(len(c.Choices))]
	case c.counts:
		return providers.Int(c.first + int64(made))
	}
	switch now := time.Now().Unix(); c.Kind {
	case tables.DataInteger, tables.DataDecimal:
		return c.number()
	case tables.DataBool:
		return providers.Cell{Kind: providers.KindBool, Text: strconv.FormatBool(rand.IntN(2) == 0)}
	case tables.DataDate:
		return providers.Text(time.Unix(day*c.steps(now/day-730, now/day, big.NewRat(day, 1)), 0).UTC().Format(time.DateOnly))
	case tables.DataTimestamp:
		return providers.Text(time.Unix(c.steps(now-730*day, now, big.NewRat(1, 1)), 0).UTC().Format(time.DateTime))
	case tables.DataTime:
		return providers.Text(time.Unix(rand.Int64N(day), 0).UTC().Format(time.TimeOnly))
	case tables.DataUUID:
		return providers.Text(madeUpUUID())
	case tables.DataJSON:
		return providers.Cell{Kind: providers.KindJSON, Text: fmt.Sprintf(`{"sample": %d}`, rand.Int64N(1000+c.variety))}
	case tables.DataBytes:
		return providers.Text(c.fitted(madeUpLetters(8)))
	}
	return providers.Text(c.text(try))
}

func (c *testColumn) number() providers.Cell {
	scale := min(c.Scale, 6)
	perUnit := int64(math.Pow10(scale))
	low, high := usualRange(strings.ToLower(c.Name))
	steps := c.steps(low*perUnit, high*perUnit, big.NewRat(1, perUnit))
	return providers.Cell{Kind: providers.KindNumber, Text: big.NewRat(steps, perUnit).FloatString(scale)}
}

// steps draws a whole number of steps from low to high, having moved that range
// inside the column's bounds.
func (c *testColumn) steps(low, high int64, step *big.Rat) int64 {
	// The limit keeps every sum below within 64 bits.
	const limit = 1 << 60
	within := func(bound *big.Rat, otherwise int64, round func(float64) float64) int64 {
		if bound == nil {
			return otherwise
		}
		steps, _ := new(big.Rat).Quo(bound, step).Float64()
		return int64(min(max(round(steps), -limit), limit))
	}
	least, most := within(c.Min, -limit, math.Ceil), within(c.Max, limit, math.Floor)
	span := max(high-low, c.variety)
	if low > most {
		low = most - span
	}
	low = max(low, least)
	high = min(low+span, most)
	if high-low < c.variety {
		low = max(least, high-c.variety)
	}
	return low + rand.Int64N(max(high-low, 0)+1)
}

func usualRange(name string) (low, high int64) {
	switch {
	case name == "age":
		return 18, 80
	case strings.HasSuffix(name, "year"):
		return 1990, 2025
	case strings.HasPrefix(name, "is_") || strings.HasPrefix(name, "has_") || name == "active":
		return 0, 1
	case strings.Contains(name, "quantity") || strings.Contains(name, "qty") || strings.Contains(name, "rating"):
		return 1, 5
	case strings.HasPrefix(name, "lat") || strings.HasPrefix(name, "lon") || name == "lng":
		return -80, 80
	}
	return 1, 500
}

func (c *testColumn) text(try int) string {
	mark := ""
	if c.variety > 0 {
		mark = strconv.FormatInt(1+rand.Int64N(100*c.variety), 10)
	}
	text := madeUpText(strings.ToLower(c.Name), mark)
	if c.Pattern != "" {
		return c.matching(madeUpLetters(4 + try%5))
	}
	if c.MaxLength > 0 && len(text) > c.MaxLength && (c.variety > 0 || c.MaxLength <= 3) {
		return strings.ToUpper(madeUpLetters(c.MaxLength))
	}
	return c.fitted(text)
}

// fitted cuts or extends ASCII text to a length that the column takes.
func (c *testColumn) fitted(text string) string {
	if c.MaxLength > 0 {
		text = strings.TrimSpace(texts.Head(text, c.MaxLength))
	}
	return text + madeUpLetters(max(c.MinLength-len(text), 0))
}

// matching fills in the column's LIKE pattern.
func (c *testColumn) matching(filler string) string {
	gaps := strings.Count(c.Pattern, "%")
	fixed := len(c.Pattern) - gaps
	if gaps > 0 && c.MaxLength > 0 {
		filler = texts.Head(filler, max(c.MaxLength-fixed, 0)/gaps)
	}
	first := filler + madeUpLetters(max(c.MinLength-fixed-gaps*len(filler), 0))
	text := strings.ReplaceAll(strings.Replace(c.Pattern, "%", first, 1), "%", filler)
	return strings.Map(func(r rune) rune {
		if r == '_' {
			return rune(madeUpLetters(1)[0])
		}
		return r
	}, strings.ReplaceAll(text, `\_`, "_"))
}

// madeUpText suits a column's name, and holds mark. Its addresses and numbers are
// those set aside for examples, so test data can never reach a person.
func madeUpText(name, mark string) string { //nolint:gocyclo // its one switch is a table
	has := func(part string) bool { return strings.Contains(name, part) }
	given, family := oneOf("Ada Bao Chidi Dana Emil Farah Goran Hana Ines Jun Kofi Lena Mina Noor"),
		oneOf("Adler Brandt Costa Diallo Evans Fujita Haddad Ito Kim Novak Okafor Silva")
	var text string
	switch {
	case has("mail"):
		return strings.ToLower(given+"."+family) + mark + "@example.com"
	case has("url") || has("website") || has("link"):
		return "https://example.com/" + oneOf(sampleWords) + mark
	case has("uuid") || has("guid"):
		return madeUpUUID()
	case has("user") || has("login") || has("slug") || has("handle"):
		return strings.ToLower(given) + mark
	case has("code") || has("sku") || strings.HasSuffix(name, "id"):
		return strings.ToUpper(madeUpLetters(6))
	case strings.HasSuffix(name, "_at") || has("date"):
		return time.Now().UTC().Add(-rand.N(730 * 24 * time.Hour)).Format(time.DateTime)
	case has("phone"):
		text = fmt.Sprintf("+1 202 555 01%02d", rand.IntN(100))
	case has("first") || has("given"):
		text = given
	case has("last") || has("surname") || has("family"):
		text = family
	case has("city"):
		text = oneOf("Accra Bergen Busan Cusco Lyon Osaka Porto Pune")
	case has("country"):
		text = oneOf("Brazil Canada Ghana India Japan Norway Portugal")
	case has("name") || has("author"):
		text = given + " " + family
	case has("status") || has("state"):
		text = oneOf("new active paused closed")
	default:
		text = oneOf(sampleWords) + " " + oneOf(sampleWords)
	}
	return strings.TrimSpace(text + " " + mark)
}

const sampleWords = "amber brook cedar delta ember fern grove harbor iris juniper kite lantern meadow north orchid pebble quartz river summit willow"

func oneOf(words string) string {
	list := strings.Fields(words)
	return list[rand.IntN(len(list))]
}

func madeUpLetters(count int) string {
	letters := make([]byte, count)
	for i := range letters {
		letters[i] = 'a' + rand.N[byte](26)
	}
	return string(letters)
}

func madeUpUUID() string {
	return fmt.Sprintf("%08x-%04x-4%03x-%04x-%012x", rand.Uint32(), rand.IntN(1<<16), rand.IntN(1<<12),
		0x8000|rand.IntN(1<<14), rand.Int64N(1<<48))
}
