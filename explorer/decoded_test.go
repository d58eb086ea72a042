package explorer

import (
	"testing"

	"keyplan/providers"
)

func TestContrastShowsAChangeOfFormat(t *testing.T) {
	old, next := Contrast(new(providers.Text(`a:1:{s:1:"a";i:1;}`)), new(providers.Text(`{"a":1}`)))
	if old != `{"a":1} (PHP)` || next != `{"a":1}` {
		t.Errorf("it shows %s and %s", old, next)
	}
}

func TestAFormulaBehindUnseenCharactersStaysText(t *testing.T) {
	for _, text := range []string{"\u00a0=1+1", "\u200b@a", "\u3000\u200e-x"} {
		if got := spreadsheetText(text); got != "'"+text {
			t.Errorf("%q is written as %q", text, got)
		}
	}
}
