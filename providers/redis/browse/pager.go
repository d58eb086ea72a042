package browse

import (
	"cmp"
	"slices"

	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// Pager reads a collection a page at a time, for the viewer, export and key queries. Lists and
// sorted sets are read by position, so pages of one that changes may skip or repeat.
type Pager struct {
	inventory.Key
	// Count is how many elements the next page asks for, and Limit its upper bound.
	Count, Limit int
	// FirstID and LastID, if set, bound a stream's pages.
	FirstID, LastID string
	// Match, if set, is a glob for fields or members. A sorted set is then read in no order.
	Match string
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

var scanVerbs = map[inventory.ValueType]string{
	inventory.TypeHash: "HSCAN", inventory.TypeSet: "SSCAN", inventory.TypeZSet: "ZSCAN",
}

// Scans reports whether the elements come in no order.
func (g *Pager) Scans() bool {
	return scanVerbs[g.Type] != "" && (g.Type != inventory.TypeZSet || g.Match != "")
}

// Command asks for the next page.
func (g *Pager) Command() (command link.Command) {
	count, first, last := itoa(g.Count), cmp.Or(g.FirstID, "-"), cmp.Or(g.LastID, "+")
	switch from, to := itoa(g.offset), itoa(g.offset+g.Count-1); {
	case g.Scans():
		command = link.Keyed(scanVerbs[g.Type], g.Name, cmp.Or(g.position, "0"), "COUNT", count)
		if g.Match != "" {
			command.Args = append(command.Args, "MATCH", g.Match)
		}
	case g.Type == inventory.TypeStream && g.Newest:
		command = link.Keyed("XREVRANGE", g.Name, cmp.Or(g.position, last), first, "COUNT", count)
	case g.Type == inventory.TypeStream:
		command = link.Keyed("XRANGE", g.Name, cmp.Or(g.position, first), last, "COUNT", count)
	case g.Type == inventory.TypeZSet:
		command = link.Keyed("ZRANGE", g.Name, from, to, "WITHSCORES")
	default:
		command = link.Keyed("LRANGE", g.Name, from, to)
	}
	command.Wide = true
	return command
}

// Take reads the reply to Command, and returns its new [Elements], which may be none.
func (g *Pager) Take(reply link.Reply) (elements [][]link.Reply) {
	if g.Scans() {
		g.position, reply = reply.At(0).Text, reply.At(1)
		g.Done = g.position == "0" || g.position == ""
		alone := g.Done && g.offset == 0 // only another page can repeat an element
		elements = slices.DeleteFunc(Elements(g.Type, reply), func(element []link.Reply) bool {
			return !alone && !element[0].Cut() && !g.seen.Add(element[0].Text)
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
