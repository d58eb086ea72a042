package command

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"keyplan/providers"
)

const hidden = "***"

var (
	// A password may hold any character, so the credentials run to the word's last @.
	urlCredentials = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(:\\?/\\?/)([^\s:/@]*:)?\S*@`) })
	urlParameter   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)([?&;][a-z_]*(?:pass|pwd)[a-z]*=)[^\s&"']*`) })
	// secretCue matches a word after which a password may stand, in either form of a command.
	secretCue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|[^\w:.-])(?:auth2?|setuser|sentinel|-a|[\w.-]*(?:pass|password|secret)|masterauth|primaryauth|\w+_auth)["']?[\s,="']`)
	})
)

// hideURLs hides the passwords of the URLs in s.
func hideURLs(s string) string {
	if !strings.Contains(s, "://") && !strings.Contains(s, `:\/\/`) {
		return s
	}
	s = urlCredentials().ReplaceAllStringFunc(s, func(match string) string {
		parts := urlCredentials().FindStringSubmatch(match)
		if user, _, _ := strings.Cut(match[len(parts[1]):], "@"); parts[2] == "" && strings.Contains(user, "/") {
			return match // The @ is in the path.
		}
		return parts[1] + parts[2] + hidden + "@"
	})
	return urlParameter().ReplaceAllString(s, "${1}"+hidden)
}

// redactLoosely hides the passwords of text whose structure is in doubt, by
// dropping all that follows the first sign of one. args are what could be read of it.
func redactLoosely(text string, args []string) string {
	if text == "" {
		return ""
	}
	if len(args) > 1 {
		name := upper(args[0])
		if name == "AUTH" || providers.Nearest(name, []string{"AUTH"}) != "" || (name == "ACL" && upper(args[1]) != "SETUSER") {
			return providers.Quote(args[0]) + " " + hidden
		}
	}
	if cue := secretCue().FindStringIndex(text); cue != nil {
		// JSON may give the arguments before the command.
		if text[0] == '{' {
			return "{" + hidden + "}"
		}
		text = text[:cue[1]-1] + " " + hidden
	}
	return hideURLs(text)
}

// redact returns text, the call as it was written, with its passwords hidden.
func (c *Call) redact(text string) string {
	args := c.redactedArgs()
	if !slices.Equal(args, c.Args) {
		text = providers.QuoteAll(args...)
	}
	if c.Class == Unknown || !c.WellFormed() || c.Name == "ACL DRYRUN" || strings.HasPrefix(c.Name, "COMMAND GETKEYS") {
		return redactLoosely(text, args)
	}
	return text
}

func (c *Call) redactedArgs() []string {
	args := make([]string, len(c.Args))
	for at, arg := range c.Args {
		if args[at] = hideURLs(arg); c.isSecret(at) {
			args[at] = hidden
		}
	}
	return args
}

// isSecret reports whether the argument at a position is, or may be, a password.
func (c *Call) isSecret(at int) bool {
	switch c.Name {
	case "AUTH":
		return at > 0
	case "HELLO":
		return at > 1 && c.Option(at) != "AUTH" && c.Option(at) != "SETNAME" && c.Option(at-1) != "SETNAME"
	case "MIGRATE":
		return at > 1 && (c.Option(at-1) == "AUTH" || c.Option(at-1) == "AUTH2" || c.Option(at-2) == "AUTH2")
	case "ACL SETUSER":
		return at > 1 && isSecretRule(c.Args[at], at > 2)
	case "CONFIG SET", "SENTINEL", "MODULE LOADEX":
		// All that follows goes too: an unquoted password may have spaces in it.
		return at > 2 && slices.ContainsFunc(c.Args[2:min(at, maxSettings)], isSecretSetting) || at > maxSettings
	}
	return false
}

// maxSettings bounds the search for a secret setting. Later words are all hidden.
const maxSettings = 200

func isSecretSetting(name string) bool {
	name = upper(name)
	return strings.Contains(name, "PASS") || strings.HasSuffix(name, "AUTH") || strings.Contains(name, "SECRET") ||
		providers.Nearest(name, []string{"REQUIREPASS", "MASTERAUTH", "PRIMARYAUTH"}) != ""
}

// isSecretRule hides every ACL rule that is not known to be harmless, since a
// password that lacks its > is still a password.
func isSecretRule(rule string, afterUser bool) bool {
	switch {
	case rule == "" || strings.IndexByte("+-~%&(", rule[0]) >= 0:
		return strings.ContainsAny(rule, "<>")
	case strings.IndexByte("<>#!", rule[0]) >= 0:
		return true
	}
	return afterUser && !slices.Contains([]string{"ON", "OFF", "NOPASS", "RESET", "RESETPASS", "ALLKEYS", "RESETKEYS", "ALLCHANNELS",
		"RESETCHANNELS", "ALLCOMMANDS", "NOCOMMANDS", "CLEARSELECTORS", "SANITIZE-PAYLOAD", "SKIP-SANITIZE-PAYLOAD"}, upper(rule))
}

// isAssignment tells the start of a pasted shell line, such as REDISCLI_AUTH=password.
func isAssignment(name string) bool { return strings.Contains(name, "=") }

// Scrub returns a server's error message without the passwords that it echoes from the call.
func (c *Call) Scrub(message string) string {
	// The echo is cut at 128 bytes, so a password in it might not be recognised.
	message, _, _ = strings.Cut(message, ", with args beginning with")
	if isAssignment(c.Name) && strings.Contains(message, "unknown command") {
		return "ERR unknown command"
	}
	oneLine := strings.NewReplacer("\r", " ", "\n", " ")
	for at, arg := range c.Args {
		if secret, _, _ := strings.Cut(arg, "\x00"); secret != "" && c.isSecret(at) {
			secret = oneLine.Replace(secret)
			// A very short one is hidden only where it is quoted, or no word would survive.
			if message = strings.ReplaceAll(message, "'"+secret+"'", "'"+hidden+"'"); len(secret) > 3 {
				message = strings.ReplaceAll(message, secret, hidden)
			}
		}
	}
	return hideURLs(message)
}
