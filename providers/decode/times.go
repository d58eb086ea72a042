package decode

import (
	"fmt"
	"strings"
	"time"
)

// clock writes a time of day in ISO 8601.
func clock(hour, minute, second, nanos int64) string {
	return time.Date(0, 1, 1, int(hour), int(minute), int(second), int(nanos), time.UTC).Format("15:04:05.999999999")
}

// fraction writes the part of a second with its point, or nothing.
func fraction(nanos int64) string { return strings.TrimRight(fmt.Sprintf(".%09d", nanos), ".0") }

func zoneOffset(seconds int64) string {
	return time.Unix(0, 0).In(time.FixedZone("", int(seconds))).Format("Z07:00")
}
