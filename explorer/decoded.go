package explorer

import (
	"keyplan/providers"
	"keyplan/providers/decode"
)

// Decoded returns a cell as it reads: decoded, if it is all of a value in a format with a signature.
func Decoded(cell providers.Cell) providers.Cell {
	if cell.Kind == providers.KindText && !cell.Partial() {
		return providers.Text(decode.Text(cell.Text))
	}
	return cell
}

// readable is [Decoded] for a cell that may be nil. It also names the formats, to follow the text.
func readable(cell *providers.Cell) (decoded *providers.Cell, formats string) {
	if cell == nil || cell.Partial() {
		return cell, ""
	}
	value := decode.Auto(cell.Text)
	if value.Chain == nil || value.Problem != nil {
		return cell, ""
	}
	return new(providers.Text(value.Plain())), " (" + value.Chain.String() + ")"
}
