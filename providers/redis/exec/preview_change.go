package exec

import (
	"fmt"
	"strconv"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

// describe asks for what the gate shows of a key, and for only its expiry once
// enough keys were asked about.
func (p *previewer) describe(t *target) *providers.Change {
	if t.Use == command.Reads || len(p.impact.Changes) == providers.MaxChanges {
		return nil
	}
	change, detail := &providers.Change{}, link.TypeAndTTL
	p.detailed++
	if p.detailed <= providers.MaxChanges {
		detail = link.WithSizes
	}
	var replies []link.Reply
	for _, cmd := range detail.Append(nil, t.Name) {
		p.batch.add(cmd, func(reply link.Reply) {
			replies = append(replies, reply)
			if len(replies) == detail.Len() {
				change.KeyInfo, _ = detail.Parse(t.Name, replies) // The target has the refusal.
				replies = nil
			}
		})
	}
	if detail == link.WithSizes && t.Use.Loses() {
		p.compare(t, change)
	}
	return change
}

// compare asks for the start of the text that the write replaces or removes.
func (p *previewer) compare(t *target, change *providers.Change) {
	show := func(before providers.Cell) {
		change.Before = new(before.Cut(providers.MaxPreviewBytes))
		if len(t.Values) > 0 {
			change.After = new(providers.Text(t.Values[0]).Cut(providers.MaxPreviewBytes))
		}
	}
	switch {
	case t.Use == command.Expires || t.Use == command.Moves || t.Type == inventory.TypeSet && t.Use == command.Takes:
	case len(t.Members) > 1:
		p.compareMembers(t, change)
	case t.Members != nil || t.Index != "":
		cmd := link.Keyed("LINDEX", t.Name, t.Index)
		if t.Members != nil {
			cmd = t.readMember(0)
		}
		cmd.MaxText = providers.MaxPreviewBytes
		p.batch.add(cmd, func(reply link.Reply) {
			if reply.Kind == link.Bulk {
				show(reply.Cell())
			}
		})
	default:
		p.batch.add(link.Keyed("GETRANGE", t.Name, "0", strconv.Itoa(providers.MaxPreviewBytes)), func(reply link.Reply) {
			if before := providers.Text(reply.Text); t.actual == inventory.TypeString && reply.Kind == link.Bulk {
				if len(reply.Text) > providers.MaxPreviewBytes {
					before.Size = change.Size
				}
				show(before)
			}
		})
	}
}

// compareMembers lists the first few members that exist, each by its name.
func (p *previewer) compareMembers(t *target, change *providers.Change) {
	const maxCompared, maxText = 8, 60
	var before, after []string
	show := func(list []string) *providers.Cell {
		text := strings.Join(list, ", ")
		if more := len(t.Members) - maxCompared; more > 0 {
			text += fmt.Sprintf(", and up to %d more", more)
		}
		return new(providers.Text(text))
	}
	for i, member := range t.Members[:min(len(t.Members), maxCompared)] {
		cmd, label := t.readMember(i), texts.ShortName(member)+": "
		cmd.MaxText = 2 * maxText
		p.batch.add(cmd, func(reply link.Reply) {
			if reply.Kind != link.Bulk {
				return
			}
			before = append(before, label+texts.Shorten(reply.Text, maxText))
			change.Before = show(before)
			if i < len(t.Values) {
				after = append(after, label+texts.Shorten(t.Values[i], maxText))
				change.After = show(after)
			}
		})
	}
}

// readMember asks for the value or the score of one of the members.
func (t *target) readMember(i int) link.Command {
	if t.Type == inventory.TypeZSet {
		return link.Keyed("ZSCORE", t.Name, t.Members[i])
	}
	return link.Keyed("HGET", t.Name, t.Members[i])
}
