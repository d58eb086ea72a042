package view

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"keyplan/providers/decode"
)

// Diff shows what changed between two values, line by line; both are decoded, and JSON is indented.
func Diff(before, after string, width int) *Document {
	var body []string
	for i, line := range strings.Split(strings.TrimSuffix(udiff.Unified("before", "after", diffLines(before),
		diffLines(after)), "\n"), "\n") {
		if i > 2 { // past the names and the first hunk's position
			body = append(body, line)
		}
	}
	if len(body) == 0 {
		body = []string{"@ The content is the same."}
		if before != after {
			body[0] += " The bytes differ."
		}
	}
	return styledLines(strings.Join(body, "\n"), width, func(line string) Style {
		return map[string]Style{"+": Added, "-": Removed, "@": Faint}[line[:min(1, len(line))]]
	})
}

// diffLines starts with a value's formats, so that a change of format shows.
func diffLines(value string) string {
	if value == "" {
		return ""
	}
	var formats string
	if decoded := decode.Auto(value); decoded.Chain != nil && decoded.Problem == nil {
		formats, value = "("+decoded.Chain.String()+")\n", decoded.Text
	}
	if IsJSON(value) {
		if indented, err := Indent(value); err == nil {
			value = indented
		}
	}
	return formats + value + "\n"
}
