package profiling

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"keyplan/providers"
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
	counts  map[string]int
	numbers []float64
	// mixed is true once a value is not a number.
	mixed bool
}

// add counts a value, unless it is null.
func (v *values) add(cell providers.Cell) {
	if cell.Kind == providers.KindNull {
		return
	}
	if cell.Kind != providers.KindNumber {
		v.mixed = true
	} else if number, err := strconv.ParseFloat(cell.Text, 64); err == nil && !math.IsInf(number, 0) && !math.IsNaN(number) {
		v.numbers = append(v.numbers, number)
	}
	if v.counts == nil {
		v.counts = map[string]int{}
	}
	v.counts[providers.Shorten(cell.Text, LabelBytes)]++
}

// bars returns ranges for a column of many numbers, and else its commonest values.
// Each value that was added stands for scale rows.
func (v *values) bars(column providers.ColumnProfile, scale float64) []providers.Bar {
	if !v.mixed && len(v.counts) > maxBars && len(v.numbers) > 0 {
		if bars := v.ranges(column, scale); bars != nil {
			return bars
		}
	}
	texts := slices.Collect(maps.Keys(v.counts))
	if scale > 1 {
		// A value that a sample holds once says nothing of how common it is.
		texts = slices.DeleteFunc(texts, func(text string) bool { return v.counts[text] == 1 })
	}
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(v.counts[b]-v.counts[a], cmp.Compare(a, b)) })
	var bars []providers.Bar
	for _, text := range texts[:min(len(texts), maxBars)] {
		bars = append(bars, bar(providers.Name(text), v.counts[text], scale))
	}
	return bars
}

// ranges returns nil if the numbers are too close or too far apart to be divided.
func (v *values) ranges(column providers.ColumnProfile, scale float64) []providers.Bar {
	low, high := slices.Min(v.numbers), slices.Max(v.numbers)
	for _, end := range []providers.Cell{column.Min, column.Max} {
		if number, err := strconv.ParseFloat(end.Text, 64); err == nil && !math.IsInf(number, 0) && !math.IsNaN(number) {
			low, high = min(low, number), max(high, number)
		}
	}
	whole := !slices.ContainsFunc(v.numbers, func(number float64) bool { return number != math.Trunc(number) })
	width := (high - low) / maxBars
	if whole {
		width = math.Floor(width) + 1
	}
	if low+width == low || math.IsInf(width, 0) {
		return nil
	}
	counts := make([]int, min(int((high-low)/width)+1, maxBars))
	for _, number := range v.numbers {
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
		bars[i] = bar(strconv.FormatFloat(from, 'f', decimals, 64)+" to "+strconv.FormatFloat(min(to, high), 'f', decimals, 64), count, scale)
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

// draw sets the histogram of each column: from every row of a small table, else from some.
func draw(ctx context.Context, profile *providers.Profile, queries Queries) error {
	if profile.Rows == 0 {
		return nil
	}
	share, scale := 1.0, 1.0
	if profile.Rows > 2*sampleRows {
		share = sampleRows / float64(profile.Rows)
	}
	columns, sampled := make([]values, len(profile.Columns)), int64(0)
	err := queries.Sample(ctx, share, func(row []providers.Cell) {
		for i, cell := range row {
			columns[i].add(cell)
		}
		sampled++
	})
	if share < 1 && sampled > 0 {
		scale = float64(profile.Rows) / float64(sampled)
		profile.Notes = append(profile.Notes, "Histograms are estimated from a random sample of "+humanize.Comma(sampled)+". The other figures are exact.")
	}
	for i := range profile.Columns {
		profile.Columns[i].Histogram = columns[i].bars(profile.Columns[i], scale)
	}
	return err
}
