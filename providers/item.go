package providers

import "keyplan/internal/texts"

// FieldsCell returns the fields of a stream's entry as a JSON list of name and value pairs.
func (i *Item) FieldsCell() Cell {
	out := []byte{'['}
	for at := 0; at+1 < len(i.Fields); at += 2 {
		if at > 0 {
			out = append(out, ',')
		}
		out = append(texts.AppendJSON(append(out, '['), i.Fields[at]), ',')
		out = append(texts.AppendJSON(out, i.Fields[at+1]), ']')
	}
	return Cell{Kind: KindJSON, Text: string(append(out, ']'))}
}
