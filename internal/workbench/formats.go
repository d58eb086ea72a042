package workbench

import (
	"cmp"
	"strings"

	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
)

// FormatOf returns the format that the user chose for the shape of a key, or the zero Choice.
func (c *Connection) FormatOf(key string) decode.Choice {
	stored := c.workbench.Settings.Get()
	if len(stored.Formats) == 0 {
		return decode.Choice{}
	}
	own, sampled := c.shapesOf(key)
	return cmp.Or(stored.FormatOf(own), stored.FormatOf(sampled))
}

// ChooseFormat remembers a format for the shape of a key. The zero Choice forgets it.
func (c *Connection) ChooseFormat(key string, choice decode.Choice) {
	own, sampled := c.shapesOf(key)
	c.workbench.Remember(func(s *settings.Settings) {
		s.SetFormat(own, decode.Choice{})
		s.SetFormat(sampled, choice)
	})
}

// shapesOf returns the shape that a key has by itself, and the one that it has among its
// neighbours. They differ where only a sample shows that a word varies, as in user:alice.
func (c *Connection) shapesOf(key string) (own, sampled string) {
	var shape inventory.Shape
	for part := range strings.SplitSeq(decode.Name(key), ":") {
		shape.Segments = append(shape.Segments, inventory.Classify(part))
	}
	own = texts.Escape(shape.String())
	if inv := c.Inventory(); inv != nil {
		if group := inv.GroupOf(key); group != nil {
			if known := group.ShapeOf(key); known != nil && strings.Contains(known.String(), string(inventory.ClassName)+">") {
				return own, texts.Escape(known.String())
			}
		}
	}
	return own, own
}
