package browse

import (
	"cmp"
	"slices"

	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// Pager reads a collection a page at a time, for the viewer and for export. Lists and
// sorted sets are read by position, so pages of one that changes may skip or repeat.
type Pager struct {
	inventory.Key
	// Count is how many elements the next page asks for, and Limit its upper bound.
	Count, Limit int
	// LastID, if set, is where a stream's pages end.
	LastID string
	// Newest reads a stream from its end.
	Newest bool
	// Done is set by the last page.
	Done bool

	// position is the cursor or the next id, and offset the elements read so far.
	position string
	offset   int
	seen     NameSet
}

// IsCollection reports whether a type has elements.
func IsCollection(t inventory.ValueType) bool { return link.Types[t].Width > 0 }

// Command asks for the next page.
func (g *Pager) Command() (command link.Command) {
	position, count := cmp.Or(g.position, "0"), itoa(g.Count)
	switch from, to := itoa(g.offset), itoa(g.offset+g.Count-1); g.Type {
	case inventory.TypeHash:
		command = link.Keyed("HSCAN", g.Name, position, "COUNT", count)
	case inventory.TypeSet:
		command = link.Keyed("SSCAN", g.Name, position, "COUNT", count)
	case inventory.TypeStream:
		command = link.Keyed("XRANGE", g.Name, position, cmp.Or(g.LastID, "+"), "COUNT", count)
		if g.Newest {
			command = link.Keyed("XREVRANGE", g.Name, cmp.Or(g.position, "+"), "-", "COUNT", count)
		}
	case inventory.TypeZSet:
		command = link.Keyed("ZRANGE", g.Name, from, to, "WITHSCORES")
	default:
		command = link.Keyed("LRANGE", g.Name, from, to)
	}
	command.Wide = true
	return command
}

// Take reads the reply to Command, and returns its new [Elements], which may be none.
func (g *Pager) Take(reply link.Reply) (elements [][]link.Reply) {
	if g.Type == inventory.TypeHash || g.Type == inventory.TypeSet {
		g.position, reply = reply.At(0).Text, reply.At(1)
		g.Done = g.position == "0" || g.position == ""
		elements = slices.DeleteFunc(Elements(g.Type, reply), func(element []link.Reply) bool {
			return !element[0].Cut() && !g.seen.Add(element[0].Text)
		})
	} else {
		elements = Elements(g.Type, reply)
		g.Done = len(elements) < g.Count
	}
	g.offset += len(elements)
	if len(elements) > 0 && !g.Done {
		g.Count = link.PageCount(reply.Bytes(), int64(len(elements)), g.Limit)
		if g.Type == inventory.TypeStream {
			next := idAfter
			if g.Newest {
				next = idBefore
			}
			g.position = next(elements[len(elements)-1][0].Text)
			g.Done = g.position == ""
		}
	}
	return elements
}

// Elements splits an array into the strings of each element: a value, a name and a
// value, or a stream entry's id and fields.
func Elements(t inventory.ValueType, reply link.Reply) [][]link.Reply {
	width := link.Types[t].Width
	elements := make([][]link.Reply, len(reply.Items)/width)
	for i := range elements {
		elements[i] = reply.Items[i*width : (i+1)*width]
		if t == inventory.TypeStream {
			elements[i] = []link.Reply{reply.Items[i].At(0), reply.Items[i].At(1)}
		}
	}
	return elements
}
