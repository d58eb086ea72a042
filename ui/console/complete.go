package console

import (
	"slices"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
)

// currentLine returns the cursor's line up to the cursor, and where it starts.
func (c *View) currentLine() (line string, start int) {
	before := c.Editor.Box.Text()[:c.Editor.Box.Offset()]
	start = strings.LastIndexByte(before, '\n') + 1
	return before[start:], start
}

func (c *View) complete() {
	completer, ok := c.env.Conn.Dialect().(providers.Completer)
	if !ok || c.completing {
		return
	}
	c.completion, c.chosen = providers.Completion{}, -1
	line, _ := c.currentLine()
	if strings.TrimSpace(line) != "" && len(line) <= maxRecalledBytes && c.Editor.Box.SelectedText() == "" {
		c.completion = completer.Complete(line, c.env.Conn.Inventory())
		if candidates := c.completion.Candidates; len(candidates) == 1 && candidates[0] == line[c.completion.From:] {
			c.completion.Candidates = nil
		}
	}
	text := c.Editor.Box.Text()
	_, isHelp := explorer.HelpTopic(text)
	startsName := len(c.completion.Candidates) > 0 && !strings.ContainsAny(text, " \n")
	c.Editor.Unfinished = isHelp || isClear(text) || startsName
	c.Editor.Hinted = c.completion.Hint != "" && line == text
	c.showHint()
}

func (c *View) showHint() {
	hint := c.completion.Hint
	if candidates := c.completion.Candidates; len(candidates) > 0 {
		next := (c.chosen + 1) % len(candidates)
		inTurn := strings.Join(slices.Concat(candidates[next:], candidates[:next]), "  ")
		hint = strings.TrimSpace(texts.Shorten(hint, 60) + "    Tab: " + inTurn)
	}
	c.hint.Set(hint)
}

// insertNext puts the next candidate in place of the word being typed.
func (c *View) insertNext() {
	box := c.Editor.Box
	_, start := c.currentLine()
	c.chosen = (c.chosen + 1) % len(c.completion.Candidates)
	head := box.Text()[:start+c.completion.From] + c.completion.Candidates[c.chosen]
	c.completing = len(c.completion.Candidates) > 1
	// Inside a word, its rest may already be what is added.
	rest := box.Text()[box.Offset():]
	box.Replace(head+strings.TrimPrefix(rest, head[min(len(head), box.Offset()):]), len(head))
	if c.completing {
		c.completing = false
		c.showHint()
	} else {
		c.complete()
	}
}
