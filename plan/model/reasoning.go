package model

import (
	"regexp"
	"sync"
)

var reasoning = sync.OnceValues(func() (block, end *regexp.Regexp) {
	const tags = `(?:think|thinking|thought|reasoning|analysis)`
	return regexp.MustCompile(`(?is)(?:(?:^|\n)\s*<` + tags + `>|<` + tags +
			`>\r?\n).*?(?:</` + tags + `>|$)|(?:^|\n)\s*\[think\].*?(?:\[/think\]|$)`),
		regexp.MustCompile(`(?is)^(?:.*</` + tags + `>[ \t]*\r?\n|.*\n</` + tags + `>)`)
})

// WithoutReasoning removes the thinking that some models write into their text. A
// block that never ends takes the rest of the text with it.
func WithoutReasoning(text string) string {
	block, end := reasoning()
	// Some chat templates open the block themselves, so only its end is seen.
	return end.ReplaceAllString(block.ReplaceAllString(text, "\n"), "")
}
