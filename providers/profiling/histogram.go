package profiling

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tables"
)

const (
	// sampleRows is about how many rows of a larger table the bars are drawn from.
	sampleRows = 10_000
	// LabelBytes is how much of a text tells it from others.
	LabelBytes = 200

	maxBars = 10
)

// values collects the values of one column. Its zero value is empty.
type values struct {
	// numbers are spelled out with spaces between them, as few need counting one by one.
	numbers []byte
	counts  map[string]int
}

// add takes in a value, unless it is null.
func (v *values) add(cell providers.Cell) {
	if cell.Kind == providers.KindNumber {
		v.numbers = append(append(v.numbers, cell.Text...), ' ')
	} else if cell.Kind != providers.KindNull {
		v.count(cell.Text)
	}
}

func (v *values) count(text string) {
	if v.counts == nil {
		v.counts = map[string]int{}
	}
	v.counts[texts.Shorten(text, LabelBytes)]++
}

// bars returns ranges for a column of many numbers, and else its commonest values.
// Each value that was added stands for scale rows.
func (v *values) bars(column tables.ColumnProfile, scale float64) []providers.Bar {
	mixed, numbers := len(v.counts) > 0, strings.Fields(string(v.numbers))
	for _, text := range numbers {
		v.count(text)
		if mixed || len(v.counts) <= maxBars {
			continue
		}
		if bars := ranges(finite(numbers...), column, scale); bars != nil {
			return bars
		}
		mixed = true
	}
	values := slices.Collect(maps.Keys(v.counts))
	if scale > 1 {
		// A value that a sample holds once says nothing of how common it is.
		values = slices.DeleteFunc(values, func(text string) bool { return v.counts[text] == 1 })
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(v.counts[b]-v.counts[a], cmp.Compare(a, b)) })
	var bars []providers.Bar
	for _, text := range values[:min(len(values), maxBars)] {
		bars = append(bars, bar(texts.Name(text), v.counts[text], scale))
	}
	return bars
}

// finite returns the texts that are finite numbers.
func finite(values ...string) []float64 {
	numbers := make([]float64, 0, len(values))
	for _, text := range values {
		if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(number, 0) && !math.IsNaN(number) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// ranges returns nil if the numbers are too close or too far apart to be divided.
func ranges(numbers []float64, column tables.ColumnProfile, scale float64) []providers.Bar {
	if len(numbers) == 0 {
		return nil
	}
	ends := append(finite(column.Min.Text, column.Max.Text), slices.Min(numbers), slices.Max(numbers))
	low, high := slices.Min(ends), slices.Max(ends)
	whole := !slices.ContainsFunc(numbers, func(number float64) bool { return number != math.Trunc(number) })
	width := (high - low) / maxBars
	if whole {
		width = math.Floor(width) + 1
	}
	if low+width == low || math.IsInf(width, 0) {
		return nil
	}
	counts := make([]int, min(int((high-low)/width)+1, maxBars))
	for _, number := range numbers {
		counts[min(int((number-low)/width), len(counts)-1)]++
	}
	decimals := 0
	if !whole {
		decimals = max(0, 2-int(math.Floor(math.Log10(width))))
	}
	bars := make([]providers.Bar, len(counts))
	for i, count := range counts {
		from, to := low+float64(i)*width, low+float64(i+1)*width
		if whole {
			to--
		}
		bars[i] = bar(fmt.Sprintf("%.*f to %.*f", decimals, from, decimals, min(to, high)), count, scale)
	}
	return bars
}

func bar(label string, count int, scale float64) providers.Bar {
	rows := math.Round(float64(count) * scale)
	text := humanize.Comma(int64(rows))
	if scale > 1 {
		text = "about " + text
	}
	return providers.Bar{Label: label, Text: text, Value: rows}
}

// sample is the values of every row of a small table, or else of some.
type sample struct {
	columns []values
	rows    int64
	partial bool
}

func (s *sample) read(ctx context.Context, queries Queries, tableRows int64) error {
	if tableRows == 0 {
		return nil
	}
	share := 1.0
	s.partial = tableRows > 2*sampleRows
	if s.partial {
		share = sampleRows / float64(tableRows)
	}
	return queries.Sample(ctx, share, func(row []providers.Cell) {
		for i, cell := range row {
			s.columns[i].add(cell)
		}
		s.rows++
	})
}

// draw sets the histogram of each column.
func (s *sample) draw(profile *tables.Profile) {
	scale := 1.0
	if s.partial && s.rows > 0 {
		scale = float64(profile.Rows) / float64(s.rows)
		profile.Notes = append(profile.Notes, "Histograms are estimated from a random sample of "+humanize.Comma(s.rows)+". The other figures are exact.")
	}
	for i := range profile.Columns {
		profile.Columns[i].Histogram = s.columns[i].bars(profile.Columns[i], scale)
	}
}
