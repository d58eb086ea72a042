package settings

import (
	"slices"

	"keyplan/providers/decode"
)

// Format is how the values of keys of one shape, such as order:<int>, are read.
type Format struct {
	Shape string `json:"shape"`
	decode.Choice
}

// FormatOf returns the choice for a shape, or the zero Choice.
func (s Settings) FormatOf(shape string) decode.Choice {
	if at := slices.IndexFunc(s.Formats, func(f Format) bool { return f.Shape == shape }); at >= 0 {
		return s.Formats[at].Choice
	}
	return decode.Choice{}
}

// SetFormat remembers a choice for a shape. The zero Choice forgets it.
func (s *Settings) SetFormat(shape string, choice decode.Choice) {
	s.Formats = slices.DeleteFunc(s.Formats, func(f Format) bool { return f.Shape == shape })
	if choice.Format != "" {
		s.Formats = append(s.Formats, Format{shape, choice})
	}
}
