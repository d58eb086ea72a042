package command

import (
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers/inventory"
)

const hidden = "***"

func inName(c byte) bool {
	return c == '_' || ('0' <= c && c <= '9') || ('a' <= c|0x20 && c|0x20 <= 'z')
}

// cueEnd returns where the first word ends that a password may go with, or 0.
func cueEnd(text string) int {
	for start, end := 0, 0; end <= len(text); end++ {
		if end < len(text) && (inName(text[end]) || strings.IndexByte(":.-", text[end]) >= 0) {
			continue
		}
		if end > start && isCue(text[start:end]) {
			return end
		}
		start = end + 1
	}
	return 0
}

func hasCue(text string) bool { return cueEnd(text) > 0 }

// isCue reports whether a word is the name of a secret, or of a command or setting that takes one.
func isCue(word string) bool {
	cues := []string{"AUTH2", "SETUSER", "SENTINEL", "-A", "MASTERAUTH", "PRIMARYAUTH"}
	return slices.Contains(cues, upper(word)) || strings.HasSuffix(upper(word), "PASS") || texts.IsSecretName(word)
}

// redactLoosely hides the passwords of text whose structure is in doubt, by
// dropping all that follows the first sign of one. args are what could be read of it.
func redactLoosely(text string, args []string) string {
	if text == "" {
		return ""
	}
	if len(args) > 1 {
		name := upper(args[0])
		if name == "AUTH" || inventory.Nearest(name, []string{"AUTH"}) != "" ||
			(name == "ACL" && upper(args[1]) != "SETUSER") {
			return texts.Quote(args[0]) + " " + hidden
		}
	}
	end := cueEnd(text)
	if end == 0 && slices.ContainsFunc(args, hasCue) {
		end = len(text) // An escape spells the cue, or stands right before it.
	}
	switch quote := strings.IndexAny(text[:end], `"'`); {
	case end == 0 || (end == len(text) && quote < 0):
		return texts.HideURLs(text)
	case text[0] == '{':
		return "{" + hidden + "}" // JSON may give the arguments before the command.
	case quote >= 0:
		end = quote // A script may spell its password before it uses it.
	}
	return strings.TrimSpace(texts.HideURLs(strings.TrimSpace(text[:end])) + " " + hidden)
}

// redact returns text, the call as it was written, with its passwords hidden.
func (c *Call) redact(text string) string {
	if c.secretCode {
		return c.Name + " " + hidden
	}
	args := c.redactedArgs()
	if !slices.Equal(args, c.Args) {
		text = texts.QuoteAll(args...)
	}
	if c.Class == Unknown || !c.WellFormed() || c.Name == "ACL DRYRUN" || strings.HasPrefix(c.Name, "COMMAND GETKEYS") {
		return redactLoosely(text, args)
	}
	return text
}

func (c *Call) redactedArgs() []string {
	args := make([]string, len(c.Args))
	for at, secret := range c.secretArgs() {
		if secret {
			args[at] = hidden
		} else {
			args[at] = texts.HideURLs(c.Args[at])
		}
	}
	return args
}

// holdsSecretCode reports whether the call carries or runs code, and there is a sign
// of a password in it. Code can take one from anywhere in its text or arguments.
func (c *Call) holdsSecretCode() bool {
	if c.Name == "FUNCTION RESTORE" {
		return len(c.Args) > 2 // Its code is compressed.
	}
	if c.Class != Script && c.Name != "SCRIPT LOAD" && c.Name != "FUNCTION LOAD" {
		return false
	}
	return slices.ContainsFunc(c.Args[1:], func(arg string) bool { return hasCue(arg) || texts.HideURLs(arg) != arg })
}

// isPassword reports whether the argument at a position is, or may be, a password.
func (c *Call) isPassword(at int) bool {
	switch c.Name {
	case "AUTH":
		return at > 0
	case "HELLO":
		return at > 1 && c.Option(at) != "AUTH" && c.Option(at) != "SETNAME" && c.Option(at-1) != "SETNAME"
	case "MIGRATE":
		return c.isPasswordOfMigrate(at)
	case "ACL SETUSER":
		return at > 1 && isSecretRule(c.Args[at], at > 2)
	case "CONFIG SET", "SENTINEL", "MODULE LOAD", "MODULE LOADEX":
		// All that follows goes too: an unquoted password may have spaces in it.
		return at > maxSettings || at > 0 && (slices.ContainsFunc(c.Args[1:at], isSecretSetting) ||
			strings.ContainsAny(c.Args[at], " =") && isSecretSetting(c.Args[at]))
	}
	return c.secretCode && at > strings.Count(c.Name, " ")
}

// isPasswordOfMigrate hides every option that is not one, as it may be a password that
// has lost its AUTH or its quotes.
func (c *Call) isPasswordOfMigrate(at int) bool {
	if at > 1 && (c.Option(at-1) == "AUTH" || c.Option(at-1) == "AUTH2" || c.Option(at-2) == "AUTH2") {
		return true
	}
	const firstOption = 6
	isKey := len(c.Keys) > 0 && c.Keys[0].at > firstOption && at >= c.Keys[0].at
	return at >= firstOption && !isKey &&
		!slices.Contains([]string{"COPY", "REPLACE", "AUTH", "AUTH2", "KEYS"}, c.Option(at))
}

// maxSettings bounds the search for a secret setting. Later words are all hidden.
const maxSettings = 200

func isSecretSetting(name string) bool {
	name = upper(name)
	return strings.Contains(name, "PASS") || strings.HasSuffix(name, "AUTH") || strings.Contains(name, "SECRET") ||
		hasCue(name) ||
		inventory.Nearest(name, []string{"REQUIREPASS", "MASTERAUTH", "PRIMARYAUTH"}) != ""
}

// isSecretRule hides every ACL rule that is not known to be harmless, since a
// password that lacks its > is still a password.
func isSecretRule(rule string, afterUser bool) bool {
	switch {
	case rule == "" || strings.IndexByte("+-~%&(", rule[0]) >= 0:
		return strings.ContainsAny(rule, "<>")
	case strings.ContainsAny(rule, "<>") || rule[0] == '#' || rule[0] == '!':
		return true
	}
	return afterUser && !slices.Contains([]string{"ON", "OFF", "NOPASS", "RESET", "RESETPASS", "ALLKEYS", "RESETKEYS",
		"ALLCHANNELS",
		"RESETCHANNELS", "ALLCOMMANDS", "NOCOMMANDS", "CLEARSELECTORS", "SANITIZE-PAYLOAD", "SKIP-SANITIZE-PAYLOAD"},
		upper(rule))
}

// safeName is the call's name without a password, which that of an unknown command
// may hold: it can be the start of any pasted line, such as REDISCLI_AUTH=password.
func (c *Call) safeName() string {
	if c.spec != nil {
		return c.Name
	}
	if variable, _, assigns := strings.Cut(c.Name, "="); assigns {
		return redactLoosely(variable, nil) + "=" + hidden
	}
	return redactLoosely(c.Name, strings.Fields(c.Name))
}

// Scrub returns a server's error message without the passwords that it echoes from the call.
func (c *Call) Scrub(message string) string {
	// The echo is cut at 128 bytes, so a password in it might not be recognised.
	message, _, _ = strings.Cut(message, ", with args beginning with")
	if quote := strings.IndexAny(message, "'`"); quote >= 0 && (c.secretCode || c.safeName() != c.Name) {
		message = message[:quote] + hidden
	}
	if c.secretCode {
		return c.scrubWords(texts.Shorten(message, 500))
	}
	oneLine := strings.NewReplacer("\r", " ", "\n", " ")
	for at, isSecret := range c.secretArgs() {
		if secret, _, _ := strings.Cut(c.Args[at], "\x00"); secret != "" && isSecret {
			secret = oneLine.Replace(secret)
			// A very short one is hidden only where it is quoted, or no word would survive.
			message = strings.ReplaceAll(message, "'"+secret+"'", "'"+hidden+"'")
			if len(secret) > 3 {
				message = strings.ReplaceAll(message, secret, hidden)
			}
		}
	}
	return texts.HideURLs(message)
}

// scrubWords hides each word of a script's error that it may have taken from its
// text or arguments, whole or in part.
func (c *Call) scrubWords(message string) string {
	echoed := func(part string) bool {
		return len(part) > 3 && slices.ContainsFunc(c.Args[1:], func(arg string) bool { return strings.Contains(arg, part) })
	}
	words := strings.Fields(message)
	for i, word := range words {
		parts := strings.FieldsFunc(word, func(r rune) bool { return r < 0x80 && !inName(byte(r)) })
		if echoed(word) || slices.ContainsFunc(parts, echoed) {
			words[i] = hidden
		}
	}
	return strings.Join(words, " ")
}
