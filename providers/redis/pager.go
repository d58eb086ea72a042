package redis

import (
	"context"
	"math"
	"strconv"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// pager reads a collection a page at a time, for the viewer and for export.
type pager struct {
	inventory.Key
	// count is how many elements the next page asks for, and limit its upper bound.
	count, limit int
	// ranked reads a sorted set in order, at the price of missing a member that
	// moves between two pages.
	ranked bool

	// position is the cursor or the next id, and offset the elements read so far.
	position string
	offset   int
	done     bool
	seen     nameSet
	// unshown is a page that was read, until the viewer has it. It may be asked for again.
	unshown [][]link.Reply
}

func isCollection(t inventory.ValueType) bool { return link.Types[t].Width > 0 }

// scanVerb is "" for a collection that is read by range.
func (g *pager) scanVerb() string {
	switch {
	case g.Type == inventory.TypeHash:
		return "HSCAN"
	case g.Type == inventory.TypeSet:
		return "SSCAN"
	case g.Type == inventory.TypeZSet && !g.ranked:
		return "ZSCAN"
	}
	return ""
}

// command asks for the next page.
func (g *pager) command() link.Command {
	if g.position == "" {
		g.position = "0"
	}
	switch verb := g.scanVerb(); {
	case verb != "":
		return link.Keyed(verb, g.Name, g.position, "COUNT", itoa(g.count))
	case g.Type == inventory.TypeStream:
		return link.Keyed("XRANGE", g.Name, g.position, "+", "COUNT", itoa(g.count))
	case g.Type == inventory.TypeZSet:
		return link.Keyed("ZRANGE", g.Name, itoa(g.offset), itoa(g.offset+g.count-1), "WITHSCORES")
	}
	return link.Keyed("LRANGE", g.Name, itoa(g.offset), itoa(g.offset+g.count-1))
}

// take reads the reply to command, and returns its new elements, each as its
// strings: a value, a name and a value, or a stream entry's id and fields.
func (g *pager) take(reply link.Reply) (elements [][]link.Reply) {
	width, scanned := link.Types[g.Type].Width, g.scanVerb() != ""
	if scanned {
		first := g.position == "0"
		g.position, reply = reply.At(0).Text, reply.At(1)
		g.done = g.position == "0" || g.position == ""
		// Only a further page can repeat an element.
		scanned = !first || !g.done
	} else {
		g.done = len(reply.Items) < g.count*width
	}
	elements = make([][]link.Reply, 0, len(reply.Items)/width)
	for i := 0; i+width <= len(reply.Items); i += width {
		if element := reply.Items[i : i+width]; g.Type == inventory.TypeStream {
			elements = append(elements, []link.Reply{element[0].At(0), element[0].At(1)})
		} else if !scanned || element[0].Cut() || g.seen.add(element[0].Text) {
			elements = append(elements, element)
		}
	}
	if g.offset += len(elements); len(elements) > 0 && !g.done {
		g.count = link.PageCount(reply.Bytes(), int64(len(elements)), g.limit)
		if g.Type == inventory.TypeStream {
			g.position = idAfter(elements[len(elements)-1][0].Text)
			g.done = g.position == ""
		}
	}
	return elements
}

// streamID is the time and the sequence number of an entry.
type streamID [2]uint64

func parseID(text string) (id streamID, ok bool) {
	ms, sequence, _ := strings.Cut(text, "-")
	var errs [2]error
	id[0], errs[0] = strconv.ParseUint(ms, 10, 64)
	id[1], errs[1] = strconv.ParseUint(sequence, 10, 64)
	return id, errs == [2]error{}
}

func (id streamID) String() string {
	return strconv.FormatUint(id[0], 10) + "-" + strconv.FormatUint(id[1], 10)
}

// idAfter returns the least id above the given one, or "" if there is none. Redis
// has exclusive ranges only from 6.2.
func idAfter(text string) string {
	switch id, _ := parseID(text); {
	case id[1] < math.MaxUint64:
		return streamID{id[0], id[1] + 1}.String()
	case id[0] < math.MaxUint64:
		return streamID{id[0] + 1, 0}.String()
	}
	return ""
}

// nextPage reads on until it has elements or the end.
func (p *provider) nextPage(ctx context.Context, g *pager, maxText int) (elements [][]link.Reply, err error) {
	for len(elements) == 0 && !g.done {
		command := g.command()
		command.MaxText, command.Wide = maxText, true
		reply, err := p.link.ReadOne(ctx, p.link.DB(), command)
		if reply.Is("WRONGTYPE") {
			return nil, changedMeanwhile(g.Name)
		} else if err != nil {
			return nil, err
		}
		elements = g.take(reply)
	}
	return elements, nil
}

func changedMeanwhile(name string) error {
	return providers.Errorf(providers.CodeStale, "The key %s changed while it was being read. Try again.", texts.Name(name))
}

func isUnknownCommand(reply link.Reply) bool {
	return reply.Kind == link.Error && strings.Contains(reply.Text, "unknown command")
}
