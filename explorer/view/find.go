package view

import "strings"

// Find returns the lines in which text starts, in any letter case. It may run on into the next line.
func (d *Document) Find(text string) (lines []int) {
	text = strings.ToLower(text)
	var previous string
	for i := 0; i <= d.Len && text != ""; i++ {
		var line string
		if i < d.Len {
			line = strings.TrimLeft(strings.ToLower(joinSpans(d.Line(i))), " ")
		}
		if at := strings.Index(previous+line, text); at >= 0 && at < len(previous) {
			lines = append(lines, i-1)
		}
		previous = line
	}
	return lines
}
