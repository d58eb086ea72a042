package inventory

import "strings"

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`)

// EscapeGlob returns the Redis pattern that matches s alone.
func EscapeGlob(s string) string { return globEscaper.Replace(s) }

// MatchGlob reports whether name matches a Redis pattern. Unlike path.Match it
// works on bytes, gives no meaning to a slash and accepts every pattern.
func MatchGlob(pattern, name string) bool {
	p, n := 0, 0
	star, resume := -1, 0
	for n < len(name) {
		if p < len(pattern) && pattern[p] == '*' {
			p++
			star, resume = p, n
			continue
		}
		if p < len(pattern) {
			if size, ok := matchByte(pattern[p:], name[n]); ok {
				p, n = p+size, n+1
				continue
			}
		}
		if star < 0 {
			return false
		}
		resume++
		p, n = star, resume
	}
	return strings.TrimLeft(pattern[p:], "*") == ""
}

// matchByte matches c against the element that starts pattern, and returns its length.
func matchByte(pattern string, c byte) (size int, ok bool) {
	switch {
	case pattern[0] == '?':
		return 1, true
	case pattern[0] == '\\' && len(pattern) > 1:
		return 2, pattern[1] == c
	case pattern[0] != '[':
		return 1, pattern[0] == c
	}
	negated := strings.HasPrefix(pattern, "[^")
	i := 1
	if negated {
		i++
	}
	for ; i < len(pattern) && pattern[i] != ']'; i++ {
		low, high := pattern[i], pattern[i]
		if low == '\\' && i+1 < len(pattern) {
			i++
			low, high = pattern[i], pattern[i]
		} else if i+2 < len(pattern) && pattern[i+1] == '-' {
			i += 2
			high = pattern[i]
		}
		ok = ok || (min(low, high) <= c && c <= max(low, high))
	}
	return min(i+1, len(pattern)), ok != negated
}
