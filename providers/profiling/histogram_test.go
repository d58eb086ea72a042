package profiling

import (
	"fmt"
	"testing"

	"keyplan/providers"
	"keyplan/providers/tables"
)

func bars(scale float64, kind providers.CellKind, texts ...string) []providers.Bar {
	var column values
	for _, text := range texts {
		column.add(providers.Cell{Kind: kind, Text: text})
	}
	return column.bars(tables.ColumnProfile{}, scale)
}

func TestRangesHoldEveryFiniteNumber(t *testing.T) {
	got := bars(1, providers.KindNumber, "0", "0.1", "0.2", "0.3", "0.4", "0.5", "0.6", "0.7", "0.8", "0.95", "1", "NaN",
		"Infinity")
	total := 0.0
	for _, bar := range got {
		total += bar.Value
	}
	if len(got) != maxBars || total != 11 || got[9].Label != "0.900 to 1.000" {
		t.Errorf("bars = %v", got)
	}
}

func TestNumbersTooCloseForRangesAreListed(t *testing.T) {
	var texts []string
	for i := range 20 {
		texts = append(texts, fmt.Sprint(int64(1)<<62+int64(i)))
	}
	if got := bars(1, providers.KindNumber, texts...); len(got) != maxBars || got[0].Label != texts[0] {
		t.Errorf("bars = %v", got)
	}
}

func TestSampleIsScaledAndDropsLoneValues(t *testing.T) {
	if got := fmt.Sprint(bars(1000, providers.KindText, "a\n", "b", "a\n")); got != `[{"a\n" about 2,000 2000}]` {
		t.Errorf("bars = %s", got)
	}
}
