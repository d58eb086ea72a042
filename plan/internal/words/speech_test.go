package words_test

import (
	"strings"
	"testing"

	"keyplan/plan/internal/words"
)

func TestVerbsAreKnownInEveryForm(t *testing.T) {
	for word, want := range map[string]string{
		"freeze": "state", "frozen": "state-ed", "lives": "link-s", "carries": "link-s", "sitting": "link-ing", "replied": "say-ed",
		"reopen": "state", "unbanned": "undo-ed", "parcel": "", "unit": "", "ring": "say", "bed": "",
	} {
		classes, ending := words.Verb(word)
		if got := strings.Join(classes[:min(len(classes), 1)], "") + ending; got != want {
			t.Errorf("%s is %q, want %q", word, got, want)
		}
	}
}
