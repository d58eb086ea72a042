package texts

import (
	"encoding/json"
	"strconv"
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
			if encoded := AppendJSON(nil, text); json.Unmarshal(encoded, &back) != nil ||
				string(back) != text || !Printable(string(encoded)) {
				t.Fatalf("AppendJSON(%q) = %s", text, encoded)
			}
		}
	}
}

func TestSpacesAndJoinersAreTextButShowInNames(t *testing.T) {
	for _, text := range []string{
		"10\u00a0km", "1\u202f000", "a\u2009b", "全\u3000角", "می\u200cخواهم", "👩\u200d💻", "❤\ufe0f", "葛\U000e0100",
		"🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f", "Stra\u00adße", "שלום\u200f!", "ไป\u200bมา",
	} {
		if got := EscapeLines(text + "\n\x1b" + text); got != text+"\n"+`\x1b`+text || !IsText(text) {
			t.Errorf("%+q is escaped as %s", text, got)
		}
		back, err := strconv.Unquote(Name(text))
		if err != nil || back != text || !Printable(Name(text)) || Quote(text) != Name(text) {
			t.Errorf("%+q is named %s and quoted %s", text, Name(text), Quote(text))
		}
	}
}

func TestControlsAndOverridesAreEscaped(t *testing.T) {
	for _, r := range "\x00\x1b\x7f\u0085\u009b\u2028\u2029\u202a\u202d\u202e\u2066\u2069\u3164\ufeff" {
		if got := Escape(string(r)); !strings.HasPrefix(got, `\x`) {
			t.Errorf("%U is shown as %q", r, got)
		}
	}
	if got := Escape("\xa0\ufffd"); got != `\xa0`+"\ufffd" {
		t.Errorf("a byte that is no character is shown as %q", got)
	}
}
