package libredb

import (
	"regexp"
	"sync"

	"keyplan/internal/texts"
)

// redact returns the command's text without the secrets that it would store.
func (c command) redact(text string) string {
	if c.verb == verbPut && (texts.IsSecretName(c.key) || texts.HoldsSecret(c.value)) {
		text = texts.QuoteAll(c.verb, c.key, "***")
	}
	return texts.HideURLs(text)
}

var (
	// signIn finds the Redis commands that take passwords, in case one is pasted here.
	signIn = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?is)\b(auth2?|hello|acl|config|migrate|redis-cli|valkey-cli)["']?[\s,].*`)
	})
	possibleName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\s"'=,]+`) })
)

// maxUnparsedBytes is how much of a statement that did not parse is worth recording.
const maxUnparsedBytes = 16 << 10

// redactUnparsed cannot tell where a value ends, so it hides all that follows a secret's name.
func redactUnparsed(text string) string {
	text = signIn().ReplaceAllString(texts.Shorten(texts.HideURLs(text), maxUnparsedBytes), "$1 ***")
	for _, at := range possibleName().FindAllStringIndex(text, -1) {
		if at[1] < len(text) && texts.IsSecretName(text[at[0]:at[1]]) {
			return text[:at[1]] + " ***"
		}
	}
	return text
}
