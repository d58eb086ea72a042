package texts

import (
	"slices"
	"strings"
)

var (
	// secretEndings make a word a secret's, whatever is joined before them: "dbpassword".
	secretEndings = []string{"password", "passwords", "passwd", "passphrase", "passcode", "pwd", "secret", "secrets",
		"token", "apikey", "apikeys", "credential", "credentials", "privatekey", "secretkey", "accesskey", "passwordhash"}
	// secretLastWords have other meanings unless they end the name.
	secretLastWords = []string{"pass", "pw", "auth", "authorization", "otp", "jwt", "cvv", "cvc"}
	// secretKinds say that a key or a set of tokens is a secret.
	secretKinds = []string{"api", "access", "auth", "refresh", "session", "private", "secret", "signing", "encryption",
		"master", "license"}
	// factWords end the name of a fact about a secret: "password_changed_at".
	factWords = []string{"at", "on", "date", "time", "count", "attempts", "length", "type", "ttl", "expires", "expiry",
		"expiration", "enabled", "required", "limit", "policy", "id", "bucket", "usage"}
)

// IsSecretName reports whether a key, field or column of this name holds a password, a
// token or the like: "password_hash", "user:1:password", "apiKey", "$.db.secret".
func IsSecretName(name string) bool {
	const maxName = 512
	words := nameWords(name[max(0, len(name)-maxName):])
	if len(words) == 0 || slices.Contains(factWords, words[len(words)-1]) {
		return false
	}
	for i, word := range words {
		if slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(word, ending) }) {
			return true
		}
		if i > 0 && (word == "key" || word == "keys" || word == "tokens") && slices.Contains(secretKinds, words[i-1]) {
			return true
		}
	}
	// A number after the word is an id, as in "auth:1".
	last := words[len(words)-1]
	return slices.Contains(secretLastWords, last) && !strings.ContainsAny(name[len(name)-1:], "0123456789")
}

// nameWords returns the runs of ASCII letters in lower case, cut where camel case starts a word.
func nameWords(name string) []string {
	var words []string
	start := 0
	for i := 0; i <= len(name); i++ {
		letter := i < len(name) && isLetter(name[i])
		if letter && (i == start || name[i] >= 'a' || name[i-1] < 'a') {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		start = i
		if !letter {
			start++
		}
	}
	return words
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// HoldsSecret reports whether a value has a member for which [IsSecretName] holds, at any
// depth: "password": in JSON or the like, which may be escaped or cut short, or password=.
func HoldsSecret(value string) bool {
	for {
		end := strings.IndexAny(value, ":=")
		if end < 0 {
			return false
		}
		before := strings.TrimRight(value[:end], " \t\r\n")
		name := strings.TrimRight(before, `"'\`)
		// A bare word before a colon is part of a key's name, unless a space follows as in YAML.
		isMember := value[end] == '=' || name != before || strings.HasPrefix(value[end:], ": ")
		if isMember && IsSecretName(name[strings.LastIndexAny(name, "\"'{,&;?\n")+1:]) {
			return true
		}
		value = value[end+1:]
	}
}
