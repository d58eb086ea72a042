package grammar

import (
	"cmp"
	"slices"
	"strings"

	"keyplan/providers"
)

// holders returns the sampled keys or rows that pass a condition, or nil where the sample cannot tell.
func (p *part) holders() map[string]bool {
	if p.passed != nil || p.role != condition || p.column == nil || p.column.sample.Holders == nil ||
		slices.ContainsFunc(p.filters, func(f providers.Filter) bool {
			return f.Value == providers.Null || f.OrNull || f.Versus != ""
		}) {
		return p.passed
	}
	p.passed = map[string]bool{}
	for value, holders := range p.column.sample.Holders {
		if passesAll(value, p.filters) {
			for _, holder := range holders {
				p.passed[holder] = true
			}
		}
	}
	return p.passed
}

func passesAll(value string, filters []providers.Filter) bool {
	return !slices.ContainsFunc(filters, func(f providers.Filter) bool { return !passes(value, f) })
}

// passes holds a sampled value against a filter.
func passes(value string, f providers.Filter) bool {
	switch text := f.Value.Text; f.Is {
	case providers.Contains, providers.Lacks:
		has := strings.Contains(strings.ToLower(value), strings.ToLower(strings.Trim(text, `"`)))
		return has == (f.Is == providers.Contains)
	case providers.StartsWith:
		return strings.HasPrefix(value, text)
	case providers.EndsWith:
		return strings.HasSuffix(value, text)
	}
	order := strings.Compare(value, f.Value.Text)
	switch {
	case slices.Contains(textsOf(f.Others), value),
		f.Value.Kind == providers.KindBool && (value == "1") == (f.Value.Text == "true") && isDigits(value):
		order = 0
	case f.Value.Kind == providers.KindNumber:
		have, isNumber := numberOf(value)
		want, _ := numberOf(f.Value.Text)
		if order = cmp.Compare(have, want); !isNumber {
			return false
		}
	}
	return strings.Contains(string(f.Is), [...]string{"<", "=", ">"}[order+1])
}

// passing says how many of the sampled keys or rows pass a candidate's conditions: "none", "one", "some", or "" if
// the sample cannot tell. spare is true if one of several conditions would do.
func (c *candidate) passing() (size string, spare bool) {
	var all []map[string]bool
	for _, p := range c.parts {
		if holders := p.holders(); holders != nil {
			all = append(all, holders)
		}
	}
	if all == nil {
		return "", false
	}
	fewest := slices.MinFunc(all, func(a, b map[string]bool) int { return len(a) - len(b) })
	n := len(fewest)
	if len(all) > 1 {
		for holder := range fewest {
			if slices.ContainsFunc(all, func(holders map[string]bool) bool { return !holders[holder] }) {
				n--
			}
		}
	}
	return [...]string{"none", "one", "some"}[min(n, 2)], len(all) > 1 && n == len(fewest)
}

// picksOne reports whether a part is a condition that at most one of the sampled rows passes.
func picksOne(p *part) bool {
	return p.role == condition && p.column != nil && p.filters[0].Is == providers.Equal && p.filters[0].Others == nil &&
		len(p.column.sample.Values) == p.column.sample.Seen && p.column.sample.Seen > 0
}
