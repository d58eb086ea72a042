package inventory

import (
	"strings"
)

// NearestPrefix returns the one prefix of the reading that the given one is
// probably a typo for, or "".
func (inv *Inventory) NearestPrefix(prefix string) string {
	prefixes := make([]string, len(inv.Groups))
	for i := range inv.Groups {
		prefixes[i] = inv.Groups[i].Prefix
	}
	return Nearest(prefix, prefixes)
}

// NearestLone is [Inventory.NearestPrefix] for a key without a prefix.
func (inv *Inventory) NearestLone(name string) string {
	// Lone keys can be millions of tokens. A typo seldom hits the first letter, so
	// a large reading is searched only around the name's own place.
	const reach = 2000
	var names []string
	if inv.RowCount() <= 2*reach {
		for key := range inv.Lone() {
			names = append(names, key.Name)
		}
		return Nearest(name, names)
	}
	at := inv.Keys.Search(name)
	for i := max(0, at-reach); i < min(at+reach, inv.Keys.Len()); i++ {
		names = append(names, inv.Keys.At(i).Name)
	}
	return Nearest(name, names)
}

// MatchesSomeKey reports whether a name with ? or [ in it matches a key when taken
// as a pattern. Real keys hold those too often to go by looks. inv may be nil.
func (inv *Inventory) MatchesSomeKey(pattern string) bool {
	const maxTried = 1000
	at := strings.IndexAny(pattern, "?[")
	if at < 0 || inv == nil {
		return false
	}
	from, to := Span(inv.Keys, pattern[:at])
	for i := from; i < min(to, from+maxTried); i++ {
		if MatchGlob(pattern, inv.Keys.At(i).Name) {
			return true
		}
	}
	return false
}

// Nearest returns the one candidate that differs from name only by letter case or
// by a typo of one letter. It returns "" if none does or several do.
func Nearest(name string, candidates []string) string {
	lower := strings.ToLower(name)
	found := ""
	for _, candidate := range candidates {
		if candidate == name || len(candidate) > len(name)+1 || len(candidate) < len(name)-1 {
			continue
		}
		if other := strings.ToLower(candidate); other == lower {
			return candidate
		} else if len(name) > 2 && oneTypo(lower, other) {
			if found != "" {
				return ""
			}
			found = candidate
		}
	}
	return found
}

// oneTypo reports whether a letter added, dropped, changed or swapped with its
// neighbour turns a into b.
func oneTypo(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return (len(a) <= 1 && len(b) <= 1) || (len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0])
}
