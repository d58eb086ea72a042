package export

import (
	"bytes"

	"github.com/tidwall/gjson"
)

// Sniff reports whether a file that starts with head is an export, and one with no keys.
func Sniff(head []byte) (isExport, isEmpty bool) {
	first, rest, _ := bytes.Cut(bytes.TrimLeft(head, "\ufeff \r\n"), []byte("\n"))
	return gjson.GetBytes(first, "format").Str == formatName, bytes.HasPrefix(rest, []byte(`{"end":true,`))
}
