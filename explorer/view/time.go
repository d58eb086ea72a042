package view

import (
	"strconv"
	"strings"
	"time"
)

// The span in which a number is taken for a Unix time: from September 2001 to 2041.
const earliestSeconds, latestSeconds = 1_000_000_000, 2_250_000_000

// TimeOf returns the date that a number plausibly is, in seconds, milliseconds,
// microseconds or nanoseconds since 1970. For any other text it returns "".
func TimeOf(number string) string {
	const secondsDigits, maxBytes = 10, 32
	if len(number) < secondsDigits || len(number) > maxBytes || strings.Trim(number, "0123456789.") != "" {
		return ""
	}
	whole, _, _ := strings.Cut(number, ".")
	if len(whole) < secondsDigits || len(whole) > secondsDigits+9 || (len(whole)-secondsDigits)%3 != 0 ||
		strings.Count(number, ".") > 1 {
		return ""
	}
	seconds, _ := strconv.ParseInt(whole[:secondsDigits], 10, 64)
	if seconds <= earliestSeconds || seconds > latestSeconds {
		return ""
	}
	return time.Unix(seconds, 0).UTC().Format("2006-01-02 15:04:05 UTC")
}
