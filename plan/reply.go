package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"keyplan/internal/texts"
	"keyplan/plan/model"
	"keyplan/providers/tokenizer"
)

// maxProseBytes bounds the reason that is kept from a reply.
const maxProseBytes = 2000

// reply is what a model's text holds.
type reply struct {
	// statements are the different blocks with the most fitting tag, in order.
	statements []string
	// prose is the text outside them, or with refused the text after the marker.
	prose   string
	refused bool
	// open is true if a block was never closed.
	open bool
}

type replyPatterns struct {
	refusal, fence, inline *regexp.Regexp
}

var patterns = sync.OnceValue(func() replyPatterns {
	return replyPatterns{
		refusal: regexp.MustCompile("^[\\s>#*_`-]*(?:(?i:NO[ _]STATEMENT)[*_`]*\\s*(?::|$)|NO[ _]STATEMENT[*_`]*\\s*[.—–-])[*_`]*\\s*"),
		fence:   regexp.MustCompile("^(?:[^`~]*[:.] *|\\s*)(`{3,}|~{3,})[ \\t]*([^\\s`]*)[^`]*$"),
		inline:  regexp.MustCompile("^\\s*```+([^`].*?)```+\\s*$"),
	}
})

// block is one fenced block.
type block struct {
	tag, text string
}

func readReply(text, engineID string) reply {
	text = model.WithoutReasoning(tokenizer.CleanBuffer(text))
	blocks, prose, open := splitBlocks(strings.Split(text, "\n"), engineID)

	statements := bestBlocks(blocks, engineID)
	for _, lines := range [][]string{prose, statements} {
		for i, line := range lines {
			if marker := patterns().refusal.FindString(line); marker != "" {
				question := strings.Trim(strings.Join(lines[i:], "\n")[len(marker):], "* \n")
				return reply{refused: true, prose: cmp.Or(texts.Shorten(question, maxProseBytes), "The model gave no reason. What should the statement do?")}
			}
		}
	}
	return reply{
		statements: statements, open: open, prose: texts.Shorten(strings.TrimSpace(strings.Join(prose, "\n")), maxProseBytes),
	}
}

func splitBlocks(lines []string, engineID string) (blocks []block, prose []string, open bool) {
	for i := 0; i < len(lines); i++ {
		if match := patterns().inline.FindStringSubmatch(lines[i]); match != nil {
			blocks = append(blocks, block{text: strings.TrimSpace(strings.TrimPrefix(match[1], engineID+" "))})
			continue
		}
		match := patterns().fence.FindStringSubmatch(lines[i])
		if match == nil {
			prose = append(prose, lines[i])
			continue
		}
		body, closed := blockBody(lines[i+1:], match[1])
		if !closed {
			return blocks, prose, true
		}
		blocks = append(blocks, block{tag: strings.ToLower(match[2]), text: strings.TrimSpace(strings.Join(body, "\n"))})
		i += len(body)
	}
	return blocks, prose, false
}

// blockBody returns the lines up to the closing fence, the last of them without it.
func blockBody(lines []string, fence string) (body []string, closed bool) {
	for i, line := range lines {
		line = strings.TrimRight(line, " \t")
		if strings.HasSuffix(line, fence) {
			return append(slices.Clone(lines[:i]), strings.TrimRight(line, fence[:1])), true
		}
	}
	return nil, false
}

// bestBlocks prefers the engine's own tag, since other blocks beside it tend to
// show sample output.
func bestBlocks(blocks []block, engineID string) []string {
	blocks = slices.DeleteFunc(blocks, func(b block) bool { return b.text == "" || b.tag == "inventory" })
	tagged := slices.ContainsFunc(blocks, func(b block) bool { return b.tag == engineID })
	var values []string
	for _, b := range blocks {
		if (!tagged || b.tag == engineID) && len(values) < 2 && !slices.Contains(values, b.text) {
			values = append(values, b.text)
		}
	}
	return values
}
