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
