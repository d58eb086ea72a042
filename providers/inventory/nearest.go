package inventory

import (
	"slices"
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

// NearestKey returns the one key that differs from a name by a typo in one word, or "". Ids that
// differ in a digit are different things, and no typos.
func (inv *Inventory) NearestKey(name string) string {
	const maxSiblings = 500
	for start := 0; start < len(name); {
		word, _, _ := strings.Cut(name[start:], ":")
		prefix, rest := name[:start], name[start+len(word):]
		var siblings []string
		for at, end := Span(inv.Keys, prefix); at < end && len(siblings) < maxSiblings && Classify(word).Class == Literal; {
			sibling, _, deeper := strings.Cut(inv.Keys.At(at).Name[start:], ":")
			if siblings, at = append(siblings, sibling), at+1; deeper {
				_, at = Span(inv.Keys, prefix+sibling+":")
			}
		}
		if near := NearestWord(word, slices.Compact(siblings)); near != "" && !slices.Contains(siblings, word) {
			if _, presence := inv.Lookup(prefix + near + rest); presence == Present {
				return prefix + near + rest
			}
		}
		start += len(word) + 1
	}
	return ""
}

// NearestWord is [Nearest] for data, where short words and numbers differ by one character on purpose.
func NearestWord(word string, candidates []string) string {
	near := Nearest(word, candidates)
	if strings.EqualFold(near, word) || (max(len(word), len(near)) > 4 && !strings.ContainsAny(word+near, "0123456789")) {
		return near
	}
	return ""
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
