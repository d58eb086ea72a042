package texts

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestEveryByteIsFoundInEveryPlace(t *testing.T) {
	for b := range 256 {
		for at := range 20 {
			text := strings.Repeat("~", at) + string([]byte{byte(b)}) + strings.Repeat(" ", 19-at)
			if got, want := Printable(text), b >= ' ' && b < 0x7f; got != want {
				t.Fatalf("Printable(%q) = %v", text, got)
			}
			var back Bytes
			if encoded := AppendJSON(nil, text); json.Unmarshal(encoded, &back) != nil || string(back) != text || !Printable(string(encoded)) {
				t.Fatalf("AppendJSON(%q) = %s", text, encoded)
			}
		}
	}
}
