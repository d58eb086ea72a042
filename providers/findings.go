package providers

import (
	"fmt"
	"strings"
)

// MissingName returns the unknown-name finding for something that a reading
// lacks. what is its noun with the name: `prefix "usr:"`. near, if not "", is the
// name that was probably meant. The caller adds a Fix where that is certain.
func MissingName(what string, presence Presence, near string) Finding {
	message := fmt.Sprintf("There is no %s in this database.", what)
	if presence == NotSeen {
		message = fmt.Sprintf("The %s was not seen in this partial reading; it may lie beyond it.", what)
	}
	if near != "" {
		message += fmt.Sprintf(" Did you mean %s?", Name(near))
	}
	return Finding{Code: UnknownName, Message: message}
}

// NearestPrefix returns the one prefix of the reading that the given one is
// probably a slip for, or "".
func (inv *Inventory) NearestPrefix(prefix string) string {
	prefixes := make([]string, len(inv.Groups))
	for i := range inv.Groups {
		prefixes[i] = inv.Groups[i].Prefix
	}
	return Nearest(prefix, prefixes)
}

// Nearest returns the one candidate that differs from name only by letter case or
// by a slip of one letter. It returns "" if none does or several do.
func Nearest(name string, candidates []string) string {
	lower := strings.ToLower(name)
	found := ""
	for _, candidate := range candidates {
		if candidate == name || len(candidate) > len(name)+1 || len(candidate) < len(name)-1 {
			continue
		}
		if other := strings.ToLower(candidate); other == lower {
			return candidate
		} else if len(name) > 2 && oneSlip(lower, other) {
			if found != "" {
				return ""
			}
			found = candidate
		}
	}
	return found
}

// oneSlip reports whether a letter added, dropped, changed or swapped with its
// neighbour turns a into b.
func oneSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return (len(a) <= 1 && len(b) <= 1) || (len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0])
}
