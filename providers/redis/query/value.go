package query

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

const (
	maxPageElements = 2000
	// blindElementBytes makes the first page of elements of unknown size one of about 100.
	blindElementBytes = 20 << 10
)

// value is a string or a collection that is being read, a page at a time.
type value struct {
	row providers.KeyRow
	// pager reads what has a cursor: a scan or a stream. The rest is read by position, from either end.
	pager   browse.Pager
	reverse bool
	// from and to are the half-open positions, or bytes, that are left.
	from, to int64
	// asked is how many of them the latest command is for.
	asked int64
	// seen are the members of a sorted set, whose pages may repeat one if it changes.
	seen browse.NameSet
	text strings.Builder
	// gone says that the key has vanished, or is of another type now.
	done, gone bool
}

func newValue(row providers.KeyRow, elements providers.ElementRange, from, to int64) *value {
	v := &value{row: row, reverse: elements.Reverse, from: from, to: to}
	v.pager = browse.Pager{Key: row.Key, Match: elements.Match, Newest: v.reverse, Limit: maxPageElements}
	if within := elements.Positions; within != nil && browse.IsCollection(row.Type) && !v.pager.Scans() {
		// A stream can be read only from one of its ends.
		if row.Type != inventory.TypeStream || v.reverse {
			v.from = int64(min(max(float64(from), math.Ceil(within.Min)), float64(to)))
		}
		if row.Type != inventory.TypeStream || !v.reverse {
			v.to = int64(max(min(float64(to), math.Floor(within.Max)+1), 0))
		}
	}
	return v
}

// idBounds returns the times between which lie all the ids that are within a range as bytes. That needs
// times of one length, so it gives none unless those of a stream's oldest and newest ids are.
func idBounds(elements providers.ElementRange, oldest, newest string) (first, last string) {
	digits := strings.IndexByte(oldest, '-')
	if digits < 0 || digits != strings.IndexByte(newest, '-') {
		return "", ""
	}
	bound := func(text, pad string) string {
		start := text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
		millis := (start + strings.Repeat(pad, digits))[:digits]
		if _, err := strconv.ParseUint(millis, 10, 64); err != nil {
			return ""
		}
		return millis
	}
	return bound(elements.From, "0"), bound(elements.To, "9")
}

func itoa(n int64) string { return strconv.FormatInt(n, 10) }

func score(f float64) string { return strings.ToLower(strconv.FormatFloat(f, 'g', -1, 64)) }

// command asks for the next page, and tells about how many bytes that has.
func (v *value) command(elementBytes int64) (link.Command, int64) {
	name, left := v.row.Name, max(0, v.to-v.from)
	switch v.row.Type {
	case inventory.TypeJSON:
		return link.Keyed("JSON.GET", name), elementBytes
	case inventory.TypeString:
		v.asked = min(left, tripBytes)
		if v.row.Length <= tripBytes {
			return link.Keyed("GET", name), left
		}
		return link.Keyed("GETRANGE", name, itoa(v.from), itoa(v.from+v.asked-1)), v.asked
	}
	count := int64(link.PageCount(elementBytes, 1, maxPageElements))
	v.asked = min(left, count)
	first, last := v.from, v.from+v.asked-1
	if v.reverse {
		first, last = v.to-v.asked, v.to-1
	}
	var args []string
	switch t := v.row.Type; {
	case v.pager.Scans():
		v.pager.Count = int(count)
		args = v.pager.Command().Args
	case v.asked == 0:
		args = []string{"TYPE", name} // no element is wanted
	case t == inventory.TypeStream:
		v.pager.Count = int(v.asked)
		args = v.pager.Command().Args
	case t == inventory.TypeZSet:
		args = []string{"ZRANGE", name, itoa(first), itoa(last), "WITHSCORES"}
	default:
		args = []string{"LRANGE", name, itoa(first), itoa(last)}
	}
	return link.Command{Args: args, KeyAt: 1, Wide: true}, v.asked * elementBytes
}

// take reads the reply to the latest command into the row.
func (v *value) take(reply link.Reply) {
	v.row.Items = nil
	switch {
	case reply.Kind == link.Error || reply.Kind == link.Null:
		v.done, v.gone = true, true
	case !browse.IsCollection(v.row.Type):
		v.takeText(reply.Text)
	case v.pager.Scans():
		v.setItems(v.pager.Take(reply))
		v.done = v.pager.Done
	default:
		v.takeRange(reply)
	}
}

func (v *value) takeText(text string) {
	if v.row.Length <= tripBytes {
		v.row.Value, v.row.Length, v.done = text, int64(len(text)), true
		return
	}
	v.text.Grow(int(v.to - v.from))
	v.text.WriteString(text)
	v.from += v.asked
	v.row.Value, v.gone = v.text.String(), int64(len(text)) < v.asked
	v.done = v.gone || v.from == v.to
}

func (v *value) takeRange(reply link.Reply) {
	if v.reverse {
		v.row.Position, v.to = v.to-1, v.to-v.asked
	} else {
		v.row.Position, v.from = v.from, v.from+v.asked
	}
	if v.row.Type == inventory.TypeStream {
		v.setItems(v.pager.Take(reply))
		v.done = v.from >= v.to || v.pager.Done
		return
	}
	elements := browse.Elements(v.row.Type, reply)
	v.done = v.from >= v.to || (int64(len(elements)) < v.asked && !v.reverse)
	if v.row.Type == inventory.TypeZSet && (v.row.Continues || !v.done) {
		elements = slices.DeleteFunc(elements, func(element []link.Reply) bool { return !v.seen.Add(element[0].Text) })
	}
	if v.reverse {
		slices.Reverse(elements)
	}
	v.setItems(elements)
}

func (v *value) setItems(elements [][]link.Reply) {
	v.row.Items = make([]providers.Item, len(elements))
	for i, element := range elements {
		switch first := element[0].Text; {
		case v.row.Type == inventory.TypeStream:
			v.row.Items[i] = providers.Item{Name: first, Fields: element[1].Strings()}
		case len(element) == 2:
			v.row.Items[i] = providers.Item{Name: first, Value: element[1].Text}
		default:
			v.row.Items[i] = providers.Item{Value: first}
		}
	}
}

// readValues emits the values of some keys. The first pages of many share a round trip, and
// one that has more is then read to its end.
func (r *stream) readValues(ctx context.Context, values []*value) error {
	for len(values) > 0 {
		read, err := r.readPages(ctx, values)
		if err != nil {
			return err
		}
		var rows []providers.KeyRow
		for _, v := range values[:read] {
			if rows, err = r.finish(ctx, v, rows); err != nil {
				return err
			}
		}
		if err := r.emit(rows); err != nil {
			return err
		}
		clear(values[:read])
		values = values[read:]
	}
	return nil
}

// finish adds a value's rows to those that wait to be emitted, and returns those that still do.
func (r *stream) finish(ctx context.Context, v *value, rows []providers.KeyRow) ([]providers.KeyRow, error) {
	for !v.done {
		if browse.IsCollection(v.row.Type) {
			if err := r.emit(append(rows, v.row)); err != nil {
				return nil, err
			}
			rows, v.row.Continues = nil, true
		}
		if _, err := r.readPages(ctx, []*value{v}); err != nil {
			return nil, err
		}
	}
	if v.gone {
		return rows, nil
	}
	return append(rows, v.row), nil
}

// readPages reads the next page of as many values as fit a round trip, and returns how many that is.
func (r *stream) readPages(ctx context.Context, values []*value) (int, error) {
	var commands []link.Command
	for expected := int64(0); len(commands) < len(values) && expected < tripBytes; {
		command, bytes := values[len(commands)].command(r.elementBytes.Load())
		commands, expected = append(commands, command), expected+bytes
	}
	replies, err := r.read(ctx, commands)
	if err != nil {
		return 0, err
	}
	a := &answers{replies: replies}
	var bytes, elements int64
	for _, v := range values[:len(commands)] {
		reply := a.next()
		v.take(*reply)
		if v.row.Type != inventory.TypeString {
			bytes, elements = bytes+reply.Bytes(), elements+int64(max(1, len(v.row.Items)))
		}
	}
	if elements > 0 {
		r.elementBytes.Store(64 + bytes/elements)
	}
	return len(commands), a.err
}
