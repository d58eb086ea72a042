package browse

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// StreamID is the time and the sequence number of a stream's entry.
type StreamID [2]uint64

// ParseStreamID reads an id in its full form, such as 1700000000000-0.
func ParseStreamID(text string) (id StreamID, ok bool) {
	ms, sequence, _ := strings.Cut(text, "-")
	var errs [2]error
	id[0], errs[0] = strconv.ParseUint(ms, 10, 64)
	id[1], errs[1] = strconv.ParseUint(sequence, 10, 64)
	return id, errs == [2]error{}
}

func (id StreamID) String() string {
	return strconv.FormatUint(id[0], 10) + "-" + strconv.FormatUint(id[1], 10)
}

// Compare orders ids as a stream does.
func (id StreamID) Compare(other StreamID) int { return slices.Compare(id[:], other[:]) }

// idAfter returns the least id above the given one, or "" if there is none. Redis
// has exclusive ranges only from 6.2.
func idAfter(text string) string {
	switch id, _ := ParseStreamID(text); {
	case id[1] < math.MaxUint64:
		return StreamID{id[0], id[1] + 1}.String()
	case id[0] < math.MaxUint64:
		return StreamID{id[0] + 1, 0}.String()
	}
	return ""
}

// idBefore returns the greatest id below the given one, or "" if there is none.
func idBefore(text string) string {
	switch id, _ := ParseStreamID(text); {
	case id[1] > 0:
		return StreamID{id[0], id[1] - 1}.String()
	case id[0] > 0:
		return StreamID{id[0] - 1, math.MaxUint64}.String()
	}
	return ""
}
