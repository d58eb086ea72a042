package console

import (
	"slices"
	"strings"

	"keyplan/internal/history"
	"keyplan/ui/jobs"
)

func (c *View) load(log history.Log) {
	read := func(*jobs.Job) ([]history.Event, error) { return log.Events() }
	jobs.Start(c.env.Jobs, new(jobs.Slot), "", read, func(events []history.Event, _ error) {
		var stored []string
		for _, event := range events {
			if event.Kind == history.Ran && event.Runnable() && c.env.Conn.Owns(event) {
				stored = append(stored, string(event.Statement))
			}
		}
		c.earlier = slices.Compact(append(stored, c.earlier...))
		c.recalled = len(c.earlier)
	})
}

// recall steps through the earlier commands. What was being typed becomes the latest of them.
func (c *View) recall(step int) bool {
	text, at := c.Editor.Text(), c.recalled+step
	if at >= 0 && at < len(c.earlier) && c.earlier[at] == text {
		at += step
	}
	if at < 0 || at > len(c.earlier) {
		return false
	}
	if strings.TrimSpace(text) != "" && !slices.Contains(c.earlier, text) {
		c.earlier = append(c.earlier, text)
	}
	c.recalled = at
	if at == len(c.earlier) {
		c.Editor.Set("")
	} else {
		c.Editor.Set(c.earlier[at])
	}
	return true
}
