package texts

import (
	"regexp"
	"strings"
	"sync"
)

var (
	// A password may hold any character, so the credentials run to the word's last @.
	urlCredentials = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(:\\?/\\?/)([^\s:/@]*:)?\S*@`) })
	urlParameter   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)([?&;][a-z_]*(?:pass|pwd)[a-z]*=)[^\s&"']*`) })
)

// HideURLs hides the passwords of the URLs in s.
func HideURLs(s string) string {
	if !strings.Contains(s, "://") && !strings.Contains(s, `:\/\/`) {
		return s
	}
	s = urlCredentials().ReplaceAllStringFunc(s, func(match string) string {
		parts := urlCredentials().FindStringSubmatch(match)
		if user, _, _ := strings.Cut(match[len(parts[1]):], "@"); parts[2] == "" && strings.Contains(user, "/") {
			return match // The @ is in the path.
		}
		return parts[1] + parts[2] + "***@"
	})
	return urlParameter().ReplaceAllString(s, "${1}***")
}
