package providers

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A geo set is a sorted set whose scores interleave 26 bits of longitude and of latitude.
const (
	geoBits     = 26
	maxLatitude = 85.05112878
	// minGeoScore leaves out counters and times in milliseconds, and of the Earth only a corner of Antarctica's sea.
	minGeoScore = 1 << 44
)

// IsGeoSet guesses from the first rows of a sorted set. Redis has no mark for it, and the
// scores of the eastern United States are also recent times in microseconds, so there the name decides.
func IsGeoSet(name string, rows [][]Cell) bool {
	const decade = 10 * 365 * 24 * time.Hour
	allTimes := true
	for _, row := range rows {
		score, err := strconv.ParseFloat(row[1].Text, 64)
		if err != nil || score < minGeoScore || score >= 1<<(2*geoBits) || score != math.Trunc(score) {
			return false
		}
		allTimes = allTimes && time.Since(time.UnixMicro(int64(score))).Abs() < decade
	}
	named := slices.ContainsFunc([]string{"geo", "location", "place", "position", "coord"}, func(word string) bool {
		return strings.Contains(strings.ToLower(name), word)
	})
	return len(rows) > 0 && (named || !allTimes)
}

// AddCoordinates adds the centre of each score's cell, which is what GEOPOS gives.
func AddCoordinates(page *Result) {
	page.Columns = []string{"member", "score", "longitude", "latitude"}
	degrees := func(cell uint64, limit float64) Cell {
		value := (2*(float64(cell)+0.5)/(1<<geoBits) - 1) * limit
		return Cell{Kind: KindNumber, Text: strconv.FormatFloat(value, 'f', 6, 64)}
	}
	for i, row := range page.Rows {
		score, _ := strconv.ParseFloat(row[1].Text, 64)
		if score < 0 || score >= 1<<(2*geoBits) {
			page.Rows[i] = append(row, Null, Null)
			continue
		}
		var longitude, latitude uint64
		for bit := range geoBits {
			latitude |= uint64(score) >> (2 * bit) & 1 << bit
			longitude |= uint64(score) >> (2*bit + 1) & 1 << bit
		}
		page.Rows[i] = append(row, degrees(longitude, 180), degrees(latitude, maxLatitude))
	}
}
